//! The schedules that were quickest on one device.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use spirel_ir::{Attr, Context};

use crate::{Error, ErrorKind, Result};

/// The version of the format that this release writes.
const FORMAT_VERSION: u32 = 1;

/// A schedule for each of some kernels, as `spirel tune` finds them. [`Compiler::tuning`](crate::Compiler::tuning)
/// takes it.
///
/// It changes only speed and the order of sums. A kernel that it does not name, or for which its
/// schedule is none of the compiler's, gets the usual one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tuning {
    pub(crate) device: String,
    /// By the key of a kernel.
    pub(crate) schedules: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    device: String,
    schedules: BTreeMap<String, String>,
}

impl Tuning {
    /// Reads what [`Self::to_json`] wrote, in this release or an earlier one.
    pub fn from_json(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let json = json.strip_prefix('\u{feff}').unwrap_or(json);
        let refuse = |reason: String| Error::new(reason).with_kind(ErrorKind::Parse);
        // The version comes first, since a later format may have fields that this one refuses.
        let Header { version } =
            serde_json::from_str(json).map_err(|error| refuse(error.to_string()))?;
        if version != FORMAT_VERSION {
            return Err(refuse(format!(
                "it has version {version}, which this release does not know"
            )));
        }
        let File { device, schedules, .. } =
            serde_json::from_str(json).map_err(|error| refuse(error.to_string()))?;
        Ok(Self { device, schedules })
    }

    /// As JSON, with a line break at the end.
    pub fn to_json(&self) -> String {
        let file = File {
            version: FORMAT_VERSION,
            device: self.device.clone(),
            schedules: self.schedules.clone(),
        };
        serde_json::to_string_pretty(&file).expect("it has only strings as keys") + "\n"
    }

    /// The name of the device that it was found on.
    pub fn device(&self) -> &str {
        &self.device
    }

    pub(crate) fn to_attr(&self, cx: &Context) -> Attr {
        cx.dict(
            self.schedules
                .iter()
                .filter(|(key, _)| !key.is_empty())
                .map(|(key, schedule)| cx.named(key, cx.string(schedule))),
        )
    }
}
