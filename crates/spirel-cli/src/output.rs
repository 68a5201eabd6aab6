//! Writing outputs whole or not at all.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use crate::failure::Failure;
use crate::files;

/// A file, or standard output. A file that was there stays as it was until [`Output::finish`], or
/// until the [`Outputs`] that it is staged in are committed.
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

/// The outputs of one command, which change together or not at all. To drop it changes nothing.
///
/// What goes to standard output, a pipe or a device cannot be taken back: write that last.
#[derive(Default)]
pub struct Outputs {
    drafts: Vec<Draft>,
}

/// A whole output under a temporary name, beside the file that it is to replace.
struct Draft {
    written: TempPath,
    target: PathBuf,
    /// The target as the user named it.
    path: PathBuf,
}

/// Writes all of a file, or of standard output.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<(), Failure> {
    let mut outputs = Outputs::default();
    outputs.write(path, bytes)?;
    outputs.commit()
}

/// Whether `path` stands for standard output, and that is a terminal.
pub fn is_terminal(path: Option<&Path>) -> bool {
    files::file(path).is_none() && io::stdout().is_terminal()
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

    /// Puts it in place, for a command that has no other output.
    pub fn finish(self) -> Result<(), Failure> {
        let mut outputs = Outputs::default();
        outputs.stage(self)?;
        outputs.commit()
    }
}

/// No write fails: a failure is reported when the output is staged or finished.
impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Outputs {
    /// Stages all of a file, or writes all of standard output.
    pub fn write(&mut self, path: Option<&Path>, bytes: &[u8]) -> Result<(), Failure> {
        let mut output = Output::new(path);
        output.add(bytes);
        self.stage(output)
    }

    /// Takes an output that is complete.
    pub fn stage(&mut self, output: Output) -> Result<(), Failure> {
        let stream = output.stream.unwrap_or_else(|| Stream::open(output.path));
        match (stream.and_then(Stream::close), output.path) {
            (Ok(Some((written, target))), Some(path)) => {
                self.drafts.push(Draft { written, target, path: path.to_owned() });
                Ok(())
            }
            (Ok(_), _) => Ok(()),
            (Err(error), Some(path)) => Err(cannot_write(path, &error)),
            // A reader such as `head` has all that it wants.
            (Err(error), None) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            (Err(error), None) => {
                Err(Failure::input(format!("cannot write to standard output: {error}")))
            }
        }
    }

    /// Puts all files in place. If one cannot be, those before it are put back as they were.
    pub fn commit(mut self) -> Result<(), Failure> {
        // Nothing can fail after the last one, so it needs no backup.
        let Some(last) = self.drafts.pop() else { return Ok(()) };
        let mut replaced = Vec::new();
        let replace = |draft: Draft| {
            let backup = draft.back_up().map_err(|error| cannot_write(&draft.path, &error))?;
            replaced.push((draft.put_in_place()?, backup));
            Ok(())
        };
        let outcome = self.drafts.into_iter().try_for_each(replace);
        let outcome = outcome.and_then(|()| last.put_in_place().map(drop));
        if outcome.is_err() {
            // The first failure is the one to report, whatever happens here.
            for (target, backup) in replaced.into_iter().rev() {
                match backup {
                    Some(backup) => _ = backup.persist(target),
                    None => _ = fs::remove_file(target),
                }
            }
        }
        outcome
    }
}

impl Draft {
    /// A second name for the file that it is to replace, if there is one.
    fn back_up(&self) -> io::Result<Option<TempPath>> {
        if !self.target.exists() {
            return Ok(None);
        }
        let link_or_copy = |backup: &Path| match fs::hard_link(&self.target, backup) {
            // Some file systems have no links.
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                fs::copy(&self.target, backup).map(drop)
            }
            linked => linked,
        };
        Ok(Some(make_beside(&self.target, link_or_copy)?.into_temp_path()))
    }

    /// Returns the target.
    fn put_in_place(self) -> Result<PathBuf, Failure> {
        let renamed = self.written.persist(&self.target);
        renamed.map(|()| self.target).map_err(|failed| cannot_write(&self.path, &failed.error))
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
        // A file is replaced and never edited in place, since it may be the input, and be mapped.
        let target =
            if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
        let draft = make_beside(&target, |path| File::create_new(path))?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Self::Draft(draft, target))
    }

    /// Of a draft, returns its temporary name and its target.
    fn close(self) -> io::Result<Option<(TempPath, PathBuf)>> {
        match self {
            Self::Direct(mut out) => out.flush().map(|()| None),
            Self::Draft(draft, target) => Ok(Some((draft.into_temp_path(), target))),
        }
    }
}

/// Has `make` make a temporary file in the folder of `target`, from where a rename is atomic.
fn make_beside<T>(
    target: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().make_in(target.parent().unwrap_or(target), make)
}

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::input(format!("cannot write {}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commit_that_fails_halfway_puts_all_back() {
        let folder = tempfile::tempdir().unwrap();
        let [old, new, blocked] = ["old", "new", "blocked"].map(|name| folder.path().join(name));
        fs::write(&old, "before").unwrap();
        let mut outputs = Outputs::default();
        for path in [&old, &new, &blocked] {
            outputs.write(Some(path), b"after").unwrap();
        }
        // No file can be renamed over a folder.
        fs::create_dir(&blocked).unwrap();

        outputs.commit().unwrap_err();
        assert_eq!(fs::read_to_string(&old).unwrap(), "before");
        assert!(!new.exists());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }
}
