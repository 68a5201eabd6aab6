//! What precedes the sections: the version, and the name of the program that wrote the file.

use spirel_ir::{BYTECODE_MAGIC, Diagnostic, Loc, Result, ensure};

use super::Cursor;
use crate::format::NEWEST_VERSION;

/// The release of MLIR whose ops and attributes are those that are known here.
const MLIR_RELEASE: u32 = 22;

pub struct Header {
    pub version: u64,
    /// Such as `MLIR22.1.8`, and fit for a message.
    producer: String,
}

impl Header {
    pub fn read(file: &mut Cursor) -> Result<Self> {
        const LONGEST_SHOWN: usize = 80;
        file.split(BYTECODE_MAGIC.len() as u64)?;
        let version = file.number()?;
        let length = file.rest().iter().take_while(|&&byte| byte != 0).count();
        let producer = file.rest()[..length.min(LONGEST_SHOWN)].escape_ascii().to_string();
        ensure!(
            version <= NEWEST_VERSION,
            Loc::UNKNOWN,
            "this bytecode from `{producer}` has version {version}, but spirel reads up to \
             {NEWEST_VERSION}; write it with `--emit-bytecode-version={NEWEST_VERSION}`, or as text"
        );
        file.split(length as u64 + 1)?;
        Ok(Self { version, producer })
    }

    /// Releases of MLIR add properties and encodings under the same version of the format. So what
    /// looks like damage in a file from another release is most likely that.
    pub fn explain(&self, error: Diagnostic) -> Diagnostic {
        let release = self.producer.strip_prefix("MLIR").and_then(|rest| rest.split('.').next());
        match release.and_then(|release| release.parse().ok()) {
            None | Some(MLIR_RELEASE) => error,
            Some(_) => error.loc().error(format!(
                "cannot read this bytecode from `{}`, since spirel knows that of MLIR \
                 {MLIR_RELEASE}; export the module as text ({})",
                self.producer,
                error.message()
            )),
        }
    }
}
