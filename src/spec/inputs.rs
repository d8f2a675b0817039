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

/// The files and the folders that are watched for changes.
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
    /// The input files, relative to `root`.
    files: BTreeSet<PathBuf>,
    /// The stamp of `root` and of each folder below it. A new file changes its folder's stamp.
    folders: Vec<(PathBuf, Option<Stamp>)>,
}

struct Input {
    digest: String,
    stamp: Option<Stamp>,
    usage: Usage,
}

/// How the games use an input file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    /// A program may read the file at any time.
    ReadFromDisk,
    /// The games use a copy in memory, as they do of a book, so the file may be deleted.
    Loaded,
}

/// What the file system says of a file. While the stamp stays the same, so do the contents.
#[derive(PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    #[cfg(unix)]
    inode: u64,
    /// When the inode last changed. A copy that keeps the file's dates still alters this time.
    #[cfg(unix)]
    changed_seconds: i64,
    #[cfg(unix)]
    changed_nanoseconds: i64,
}

impl Stamp {
    /// `None` if there is no such file.
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let metadata = path.metadata().ok()?;
        Some(Self {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: metadata.ino(),
            #[cfg(unix)]
            changed_seconds: metadata.ctime(),
            #[cfg(unix)]
            changed_nanoseconds: metadata.ctime_nsec(),
        })
    }
}

impl Inputs {
    /// The SHA-256 of a file that a program reads. From this call on, the file is watched.
    pub fn digest(&self, path: &Path) -> io::Result<String> {
        self.watch(path, Usage::ReadFromDisk)
    }

    /// The files in a folder and below it, relative to it. From this call on, no other file may
    /// appear there, unless it is among the `outputs`.
    pub fn watch_folder(&self, path: &Path, outputs: Vec<PathBuf>) -> Result<BTreeSet<PathBuf>> {
        let root = path::absolute(path).map_err(|cause| Error::unreadable(path, &cause))?;
        let mut listings = lock(&self.folders);
        let known = listings.iter().find(|known| known.root == root && known.outputs == outputs);
        if let Some(known) = known {
            return Ok(known.files.clone());
        }
        let listing = Listing::read(root, outputs)?;
        let files = listing.files.clone();
        listings.push(listing);
        Ok(files)
    }

    /// Lets a file that rungs itself writes appear in a watched folder.
    pub fn allow_new_file(&self, path: &Path) {
        let path = real_path(&path::absolute(path).unwrap_or_default());
        let mut listings = lock(&self.folders);
        for listing in &mut *listings {
            listing.outputs.push(path.clone());
        }
    }

    /// Watches a file that has been read into memory. A pipe cannot be watched, and need not be.
    pub fn add_loaded(&self, path: &Path) {
        let _ = self.watch(path, Usage::Loaded);
    }

    /// Starts to watch a file, unless it is watched already, and returns its digest.
    fn watch(&self, path: &Path, usage: Usage) -> io::Result<String> {
        let path = path::absolute(path)?;
        let mut files = lock(&self.files);
        if let Some(known) = files.get_mut(&path) {
            if usage == Usage::ReadFromDisk {
                known.usage = usage;
            }
            return Ok(known.digest.clone());
        }
        // The stamp comes first, so that an edit during the read shows as a change.
        let stamp = Stamp::of(&path);
        let digest = file::digest(&path)?;
        files.insert(path, Input { digest: digest.clone(), stamp, usage });
        Ok(digest)
    }

    /// Stops watching the loaded files that have changed since they were read. A program may load a
    /// ladder, reuse its book's file, and run the ladder later.
    pub fn forget_stale_loaded_files(&self) {
        lock(&self.files)
            .retain(|path, input| input.usage != Usage::Loaded || input.is_unchanged(path));
    }

    /// Fails if a file's contents have changed, or a folder has a new file. The check is quick
    /// while nothing has been touched.
    pub fn check(&self) -> Result<()> {
        let Some(change) = self.first_change() else { return Ok(()) };
        Err(Error::broken(format!("{change} since the run began")).help(
            "no game played since is kept. Undo the change to resume, or run again to test the \
             new one. If a player writes this file itself, list it in that player's `outputs`",
        ))
    }

    /// Describes the first change that is found.
    fn first_change(&self) -> Option<String> {
        let mut files = lock(&self.files);
        for (path, input) in &mut *files {
            if !input.is_unchanged(path) {
                return Some(format!("{} has changed", path.display()));
            }
        }
        let added = lock(&self.folders).iter_mut().find_map(Listing::new_file)?;
        Some(format!("{} has been added", added.display()))
    }
}

impl Listing {
    fn read(root: PathBuf, outputs: Vec<PathBuf>) -> Result<Self> {
        let mut listing = Self { root, outputs, files: BTreeSet::new(), folders: Vec::new() };
        listing.add_folder(Path::new(""), MAX_NESTING)?;
        Ok(listing)
    }

    /// Adds the files of the folder `relative`, and of the folders in it, to a depth of `nesting`.
    fn add_folder(&mut self, relative: &Path, nesting: usize) -> Result<()> {
        let folder = self.root.join(relative);
        let unreadable = |cause| Error::unreadable(&folder, &cause);
        self.folders.push((folder.clone(), Stamp::of(&folder)));
        for entry in folder.read_dir().map_err(unreadable)? {
            let name = entry.map_err(unreadable)?.file_name();
            let path = folder.join(&name);
            let is_hidden = name.to_string_lossy().starts_with('.');
            let is_output = is_within_any(&path, &self.outputs);
            if is_hidden || is_output || name == "__pycache__" || is_run_folder(&path) {
                continue;
            }
            if nesting > 1 && path.is_dir() {
                self.add_folder(&relative.join(name), nesting - 1)?;
            } else {
                self.files.insert(relative.join(name));
            }
        }
        Ok(())
    }

    /// A file that has appeared since the listing was read, if there is one.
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

/// Whether `path` holds a run, a shard of one, or a calibration.
pub fn is_run_folder(path: &Path) -> bool {
    let has = |file: &str| path.join(file).is_file();
    has("shard.json") || (has(".lock") && (has("manifest.json") || has("search.json")))
}

/// Whether `path` is one of the `real_paths`, or inside one.
pub fn is_within_any(path: &Path, real_paths: &[PathBuf]) -> bool {
    real_paths.iter().any(|outer| real_path(path).starts_with(outer))
}

/// `path` with its links resolved, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((parent, name)) => real_path(parent).join(name),
        None => path.to_owned(),
    })
}

impl Input {
    /// Whether the contents are the same. If only the stamp differs, the new one is remembered, so
    /// that the file is not read again.
    fn is_unchanged(&mut self, path: &Path) -> bool {
        let stamp = Stamp::of(path);
        let is_same = stamp == self.stamp
            || (self.usage == Usage::Loaded && stamp.is_none())
            || file::digest(path).is_ok_and(|digest| digest == self.digest);
        if is_same {
            self.stamp = stamp;
        }
        is_same
    }
}
