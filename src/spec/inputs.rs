//! The files that a run's hash covers, which must not change until its verdict is in.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use crate::cancel::lock;
use crate::error::{Error, Result};
use crate::text::file;

/// How deep a folder in `inputs` is followed. Only a loop of links goes deeper.
const MAX_NESTING: usize = 32;

#[derive(Default)]
pub struct Inputs {
    files: Mutex<BTreeMap<PathBuf, Input>>,
    folders: Mutex<Vec<Listing>>,
}

/// The input files in a folder and below it. One that appears later is a change too.
struct Listing {
    root: PathBuf,
    /// The real paths of what the program writes.
    outputs: Vec<PathBuf>,
    /// Relative to `root`.
    files: BTreeSet<PathBuf>,
    folders: Vec<(PathBuf, Option<Stamp>)>,
}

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

    /// The files in a folder and below it, relative to it. From now on no other may appear.
    pub fn watch_folder(&self, path: &Path, outputs: Vec<PathBuf>) -> Result<BTreeSet<PathBuf>> {
        let root = path::absolute(path).map_err(|cause| Error::unreadable(path, &cause))?;
        let mut folders = lock(&self.folders);
        if let Some(known) = folders.iter().find(|it| it.root == root && it.outputs == outputs) {
            return Ok(known.files.clone());
        }
        folders.push(Listing::read(root, outputs)?);
        Ok(folders[folders.len() - 1].files.clone())
    }

    /// Lets a file that rungs itself writes appear in a watched folder.
    pub fn allow_new_file(&self, path: &Path) {
        let path = real_path(&path::absolute(path).unwrap_or_default());
        lock(&self.folders).iter_mut().for_each(|listing| listing.outputs.push(path.clone()));
    }

    /// Watches a file that has been read into memory. A pipe cannot be watched, and need not be.
    pub fn add_loaded(&self, path: &Path) {
        let _ = self.watch(path, true);
    }

    fn watch(&self, path: &Path, is_loaded: bool) -> io::Result<String> {
        let (path, mut files) = (path::absolute(path)?, lock(&self.files));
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
        lock(&self.files).retain(|path, input| !input.is_loaded || input.is_unchanged(path));
    }

    /// Fails if any file's contents have changed. It is quick while none has been touched.
    pub fn check(&self) -> Result<()> {
        let mut files = lock(&self.files);
        let edited = files.iter_mut().find_map(|(path, input)| {
            (!input.is_unchanged(path)).then(|| format!("{} has changed", path.display()))
        });
        let added = || {
            let path = lock(&self.folders).iter_mut().find_map(Listing::new_file)?;
            Some(format!("{} has been added", path.display()))
        };
        let Some(change) = edited.or_else(added) else { return Ok(()) };
        Err(Error::broken(format!("{change} since the run began")).help(
            "no game played since is kept. Undo the change to resume, or run again to test the \
             new one. If a player writes this file itself, list it in that player's `outputs`",
        ))
    }
}

impl Listing {
    fn read(root: PathBuf, outputs: Vec<PathBuf>) -> Result<Self> {
        let mut listing = Self { root, outputs, files: BTreeSet::new(), folders: Vec::new() };
        listing.add(Path::new(""), MAX_NESTING).map(|()| listing)
    }

    /// Leaves out hidden files, Python's caches, run folders and the program's outputs.
    fn add(&mut self, relative: &Path, nesting: usize) -> Result<()> {
        let folder = self.root.join(relative);
        let unreadable = |cause| Error::unreadable(&folder, &cause);
        self.folders.push((folder.clone(), Stamp::of(&folder)));
        for entry in folder.read_dir().map_err(unreadable)? {
            let name = entry.map_err(unreadable)?.file_name();
            let path = folder.join(&name);
            let has = |file: &str| path.join(file).is_file();
            let is_run =
                has("shard.json") || (has(".lock") && (has("manifest.json") || has("search.json")));
            let is_output = self.outputs.iter().any(|it| real_path(&path).starts_with(it));
            if name.to_string_lossy().starts_with('.')
                || name == "__pycache__"
                || is_run
                || is_output
            {
                continue;
            } else if nesting > 1 && path.is_dir() {
                self.add(&relative.join(name), nesting - 1)?;
            } else {
                self.files.insert(relative.join(name));
            }
        }
        Ok(())
    }

    fn new_file(&mut self) -> Option<PathBuf> {
        if self.folders.iter().all(|(path, stamp)| Stamp::of(path) == *stamp) {
            return None;
        }
        // If the folder is gone, so are its files, and that is reported.
        let now = Self::read(self.root.clone(), self.outputs.clone()).ok()?;
        let new = now.files.difference(&self.files).next().map(|file| self.root.join(file));
        if new.is_none() {
            self.folders = now.folders;
        }
        new
    }
}

/// `path` with its links resolved, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((parent, name)) => real_path(parent).join(name),
        None => path.to_owned(),
    })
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
