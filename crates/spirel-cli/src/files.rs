//! Reading inputs, and writing outputs whole or not at all.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use spirel_ir::Source;

use crate::failure::Failure;

/// `path`, unless it stands for a standard stream.
fn file(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| *path != Path::new("-"))
}

/// What messages call the input at `path`.
pub fn input_name(path: Option<&Path>) -> String {
    file(path).map_or("<stdin>".to_owned(), |path| path.display().to_string())
}

/// The bytes of a file, or of standard input.
pub fn read(path: Option<&Path>) -> Result<Vec<u8>, Failure> {
    let read_stdin = || {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = file(path).map_or_else(read_stdin, fs::read);
    bytes.map_err(|error| Failure::input(format!("cannot read {}: {error}", input_name(path))))
}

/// The text of a file, or of standard input.
pub fn read_source(path: Option<&Path>) -> Result<Source, Failure> {
    let name = input_name(path);
    Source::decode(&name, read(path)?)
        .map_err(|error| Failure::rendered(format!("{name}: error: {}\n", error.message())))
}

/// Writes a file, or standard output. If that fails, a file that was there stays as it was.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<(), Failure> {
    write_parts(path, &[bytes])
}

/// The same for contents that are in several parts.
pub fn write_parts(path: Option<&Path>, parts: &[impl AsRef<[u8]>]) -> Result<(), Failure> {
    let write =
        |out: &mut dyn Write| parts.iter().try_for_each(|part| out.write_all(part.as_ref()));
    let Some(path) = file(path) else {
        let mut out = io::stdout().lock();
        return match write(&mut out).and_then(|()| out.flush()) {
            // A reader such as `head` has all that it wants.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::input(format!("cannot write to standard output: {error}")))
            }
            _ => Ok(()),
        };
    };
    replace(path, write)
        .map_err(|error| Failure::input(format!("cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, write: impl Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A device or a pipe, such as /dev/null, must not be renamed over.
        return write(&mut fs::File::create(path)?);
    }
    let target =
        if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let create = |path: &Path| fs::File::create_new(path);
    let mut draft = tempfile::Builder::new().make_in(target.parent().unwrap_or(path), create)?;
    write(&mut draft)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.persist(target)?;
    Ok(())
}
