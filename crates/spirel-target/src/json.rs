//! Target files: a description as JSON.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Description, Environment};

/// The version of the format that this release writes.
pub const FORMAT_VERSION: u32 = 1;

impl Description {
    /// As JSON, with a line break at the end.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a description has only strings as keys") + "\n"
    }

    /// The environment with this name, or else the description in the file with this path.
    pub fn find(name_or_path: &str) -> Result<Self, String> {
        let unknown = match Environment::find(name_or_path) {
            Ok(environment) => return Ok(environment.description()),
            Err(unknown) => unknown,
        };
        let bytes = std::fs::read(name_or_path)
            .map_err(|error| format!("{unknown}; nor can a file of that name be read: {error}"))?;
        // PowerShell saves the output of a command as UTF-16, with a byte order mark.
        let (json, _, _) = encoding_rs::UTF_8.decode(&bytes);
        Self::from_json(&json).map_err(|error| format!("{name_or_path} is no target file: {error}"))
    }

    /// Reads what [`Self::to_json`] wrote, in this release or an earlier one.
    pub fn from_json(json: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        // The version comes first, since a later format may have fields that this one refuses.
        match serde_json::from_str::<Header>(json)?.version {
            FORMAT_VERSION => serde_json::from_str(json),
            other => Err(Error::custom(format!(
                "it has version {other}, which this release does not know"
            ))),
        }
    }
}

/// A version as `"1.3"`.
pub(crate) mod spirv_version {
    use spirel_grammar::Version;

    use super::*;

    pub fn serialize<S: Serializer>(version: &Version, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(version)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Version, D::Error> {
        let text = String::deserialize(from)?;
        let mut versions = (0..=Version::V1_6.0).map(Version);
        versions
            .find(|version| version.to_string() == text)
            .ok_or_else(|| Error::custom(format!("SPIR-V has versions 1.0 to 1.6, not `{text}`")))
    }
}

/// Capabilities by their names in the specification.
pub(crate) mod capabilities {
    use spirel_grammar::Capability;

    use super::*;
    use crate::capability_named;

    pub fn serialize<S: Serializer>(all: &[Capability], to: S) -> Result<S::Ok, S::Error> {
        let names: Vec<_> = all.iter().map(|capability| format!("{capability:?}")).collect();
        names.serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Capability>, D::Error> {
        let names = Vec::<String>::deserialize(from)?;
        names.iter().map(|name| capability_named(name).map_err(Error::custom)).collect()
    }
}
