//! Writing an output whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::Failure;
use crate::files;

/// A file, or standard output. A file that was there stays as it was until [`Output::finish`].
pub struct Output<'a> {
    path: Option<&'a Path>,
    /// It is opened for the first bytes, and a failure is kept for the end.
    stream: Option<io::Result<Stream>>,
}

enum Stream {
    Direct(Box<dyn Write + Send>),
    /// A new file, and the one that it is to replace.
    Draft(NamedTempFile, PathBuf),
}

/// Writes all of a file, or of standard output.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<(), Failure> {
    let mut output = Output::new(path);
    output.add(bytes);
    output.finish()
}

impl<'a> Output<'a> {
    pub fn new(path: Option<&'a Path>) -> Self {
        Self { path: files::file(path), stream: None }
    }

    pub fn add(&mut self, bytes: &[u8]) {
        let stream = self.stream.take().unwrap_or_else(|| Stream::open(self.path));
        self.stream = Some(stream.and_then(|mut stream| {
            match &mut stream {
                Stream::Direct(out) => out.write_all(bytes)?,
                Stream::Draft(draft, _) => draft.write_all(bytes)?,
            }
            Ok(stream)
        }));
    }

    pub fn finish(self) -> Result<(), Failure> {
        let stream = self.stream.unwrap_or_else(|| Stream::open(self.path));
        match (stream.and_then(Stream::close), self.path) {
            (Ok(()), _) => Ok(()),
            (Err(error), Some(path)) => {
                Err(Failure::input(format!("cannot write {}: {error}", path.display())))
            }
            // A reader such as `head` has all that it wants.
            (Err(error), None) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            (Err(error), None) => {
                Err(Failure::input(format!("cannot write to standard output: {error}")))
            }
        }
    }
}

impl Stream {
    fn open(path: Option<&Path>) -> io::Result<Self> {
        let Some(path) = path else { return Ok(Self::Direct(Box::new(io::stdout()))) };
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            // A device or a pipe, such as /dev/null, must not be renamed over.
            return Ok(Self::Direct(Box::new(File::create(path)?)));
        }
        let target =
            if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
        let create = |path: &Path| File::create_new(path);
        let draft = tempfile::Builder::new().make_in(target.parent().unwrap_or(path), create)?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Self::Draft(draft, target))
    }

    fn close(self) -> io::Result<()> {
        match self {
            Self::Direct(mut out) => out.flush(),
            Self::Draft(draft, target) => Ok(draft.persist(target).map(drop)?),
        }
    }
}
