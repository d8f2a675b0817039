//! The files that a run's hash covers, which must not change until its verdict is in.

use std::collections::BTreeMap;
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use crate::cancel::lock;
use crate::error::{Error, Result};
use crate::text::file;

#[derive(Default)]
pub struct Inputs(Mutex<BTreeMap<PathBuf, Input>>);

struct Input {
    digest: String,
    stamp: Option<Stamp>,
    /// Whether the games use a copy in memory, as they do of a book. Such a file may be deleted.
    is_loaded: bool,
}

/// What the file system says of a file. While it stays the same, so do the contents.
#[derive(PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// The inode and the time of its last change, which a copy that keeps dates still alters.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|file| Self {
            length: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode: (file.ino(), file.ctime(), file.ctime_nsec()),
        })
    }
}

impl Inputs {
    /// The SHA-256 of a file that a program reads. From now on the file is watched.
    pub fn digest(&self, path: &Path) -> io::Result<String> {
        self.watch(path, false)
    }

    /// Watches a file that has been read into memory. A pipe cannot be watched, and need not be.
    pub fn add_loaded(&self, path: &Path) {
        let _ = self.watch(path, true);
    }

    fn watch(&self, path: &Path, is_loaded: bool) -> io::Result<String> {
        let (path, mut files) = (path::absolute(path)?, lock(&self.0));
        if let Some(known) = files.get_mut(&path) {
            known.is_loaded &= is_loaded;
            return Ok(known.digest.clone());
        }
        // The stamp comes first, so that an edit during the read shows as a change.
        let (stamp, digest) = (Stamp::of(&path), file::digest(&path)?);
        files.insert(path, Input { digest: digest.clone(), stamp, is_loaded });
        Ok(digest)
    }

    /// Stops watching the loaded files that have changed since they were read. A program may load a
    /// ladder, reuse its book's file, and run the ladder later.
    pub fn forget_stale_loaded_files(&self) {
        lock(&self.0).retain(|path, input| !input.is_loaded || input.is_unchanged(path));
    }

    /// Fails if any file's contents have changed. It is quick while none has been touched.
    pub fn check(&self) -> Result<()> {
        let mut files = lock(&self.0);
        let changed =
            files.iter_mut().find_map(|(path, input)| (!input.is_unchanged(path)).then_some(path));
        let Some(path) = changed else { return Ok(()) };
        Err(Error::broken(format!("{} has changed since the run began", path.display())).help(
            "no game played since is kept. Put the file back to resume, or run again to test the \
             new one. If a player writes this file itself, list it in that player's `outputs`",
        ))
    }
}

impl Input {
    fn is_unchanged(&mut self, path: &Path) -> bool {
        let stamp = Stamp::of(path);
        let is_same = stamp == self.stamp
            || (self.is_loaded && stamp.is_none())
            || file::digest(path).is_ok_and(|digest| digest == self.digest);
        if is_same {
            self.stamp = stamp;
        }
        is_same
    }
}
