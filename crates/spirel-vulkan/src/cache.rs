//! What the driver has made of each pipeline, kept on disk for the next process.
//!
//! A pipeline has a file of its own, so threads and processes share the folder with no lock. The
//! cache only saves time: whatever goes wrong with it, the pipeline is built anew.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Once;

use spirel_words::Checksum;

/// How a file begins: a name and a version. The checksum of the driver's data follows.
const MAGIC: &[u8] = b"spirel pipeline 1\n";
const EXTENSION: &str = "pipeline";

/// The data of a driver that has stored nothing: `VkPipelineCacheHeaderVersionOne` alone.
const EMPTY_DATA_BYTES: usize = 32;

const MOST_FOLDER_BYTES: u64 = 256 << 20;

pub(crate) struct DiskCache {
    folder: PathBuf,
    /// The folder is looked through only by a process that adds to it, and only once.
    pruning: Once,
}

impl DiskCache {
    /// The one in `SPIREL_CACHE_DIR`, or else in the user's folder for caches. There is none if
    /// that variable is empty.
    pub fn of_user() -> Option<Self> {
        let root = match env::var_os("SPIREL_CACHE_DIR") {
            Some(named) if named.is_empty() => return None,
            Some(named) => PathBuf::from(named),
            None => user_caches()?.join("spirel"),
        };
        Some(Self::new(root.join("pipelines")))
    }

    fn new(folder: PathBuf) -> Self {
        Self { folder, pruning: Once::new() }
    }

    /// Drivers trust their data, so a file that is damaged or half written counts as missing.
    pub fn read(&self, key: Checksum) -> Option<Vec<u8>> {
        let file = fs::read(self.path(key)).ok()?;
        let (checksum, data) = file.strip_prefix(MAGIC)?.split_first_chunk()?;
        (Checksum::of(data).0 == u64::from_le_bytes(*checksum)).then(|| data.to_vec())
    }

    pub fn write(&self, key: Checksum, data: &[u8]) {
        if data.len() <= EMPTY_DATA_BYTES {
            return;
        }
        self.pruning.call_once(|| prune(&self.folder, MOST_FOLDER_BYTES));
        let file = [MAGIC, &Checksum::of(data).0.to_le_bytes(), data].concat();
        _ = fs::create_dir_all(&self.folder).and_then(|()| fs::write(self.path(key), file));
    }

    fn path(&self, key: Checksum) -> PathBuf {
        self.folder.join(format!("{:016x}.{EXTENSION}", key.0))
    }
}

fn user_caches() -> Option<PathBuf> {
    let named = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    if cfg!(windows) {
        named("LOCALAPPDATA")
    } else if cfg!(target_os = "macos") {
        Some(named("HOME")?.join("Library/Caches"))
    } else {
        named("XDG_CACHE_HOME").or_else(|| Some(named("HOME")?.join(".cache")))
    }
}

/// Removes the oldest of the cache's files, until the others have at most `most_bytes`.
fn prune(folder: &Path, most_bytes: u64) {
    let describe = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), entry.path()))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.filter_map(describe).collect();
    files.retain(|(.., path)| path.extension().is_some_and(|found| found == EXTENSION));
    files.sort_unstable();
    let mut newer_bytes = 0;
    for (_, bytes, path) in files.into_iter().rev() {
        newer_bytes += bytes;
        if newer_bytes > most_bytes {
            _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_file_opens_unless_it_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let cache = DiskCache::new(folder.path().into());
        let path = folder.path().join("0000000000000007.pipeline");
        let stored = b"spirel pipeline 1\n\xe8\x67\x39\xf7\x71\x41\x94\x85foobar";
        fs::write(&path, stored).unwrap();
        assert_eq!(cache.read(Checksum(7)).unwrap(), b"foobar");
        fs::write(&path, &stored[..stored.len() - 1]).unwrap();
        assert_eq!(cache.read(Checksum(7)), None);
    }

    #[test]
    fn pruning_keeps_what_fits_and_all_that_is_not_the_caches() {
        let folder = tempfile::tempdir().unwrap();
        let cache = DiskCache::new(folder.path().into());
        let other = folder.path().join("notes.txt");
        fs::write(&other, [0; 4000]).unwrap();
        for key in 0..5 {
            cache.write(Checksum(key), &[1; 1000]);
        }
        prune(folder.path(), 2500);
        assert_eq!((0..5).filter_map(|key| cache.read(Checksum(key))).count(), 2);
        assert!(other.exists());
    }
}
