//! What a host program needs to know to launch the kernels of a binary.

use serde::{Deserialize, Serialize};

pub use spirel_words::reflect::*;

use crate::{Error, ErrorKind, Result};

/// The kernels of a binary. Its JSON is a stored format: later releases read what this one writes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reflection {
    /// The version of the format; [`Reflection::VERSION`] when written by this release.
    pub version: u32,
    /// One for each entry point, in the order of the source.
    pub kernels: Vec<Kernel>,
    /// What a device must have to take the binary; empty in a file that does not say.
    #[serde(default)]
    pub requirements: Requirements,
}

impl Reflection {
    /// The version of the format that this release writes.
    pub const VERSION: u32 = 1;

    pub(crate) fn new(kernels: Vec<Kernel>) -> Self {
        Self { version: Self::VERSION, kernels, requirements: Requirements::default() }
    }

    /// The kernel with this entry point.
    pub fn kernel(&self, entry_point: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.entry_point == entry_point)
    }

    /// As JSON, with a line break at the end.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("reflection has only strings as keys") + "\n"
    }

    /// Reads what [`Reflection::to_json`] wrote, in this release or an earlier one.
    pub fn from_json(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let unreadable = |error| {
            Error::new(format!("this is no reflection JSON: {error}")).with_kind(ErrorKind::Parse)
        };
        match serde_json::from_str::<Header>(json).map_err(unreadable)?.version {
            Self::VERSION => serde_json::from_str(json).map_err(unreadable),
            other => Err(Error::new(format!(
                "this reflection has version {other}, which this release does not know"
            ))
            .with_kind(ErrorKind::Parse)),
        }
    }
}

/// What a device must have to take the binary `words`.
pub(crate) fn requirements_of(words: &[u32]) -> Requirements {
    let required = spirel_words::shader::Requirements::of(words);
    required.map(|required| spirel_words::describe::requirements(&required)).unwrap_or_default()
}
