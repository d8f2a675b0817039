//! The files of a commit or of a working tree, as a commit and the changes to it.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::git::{Git, path_from};
use super::repository::Repository;
use crate::error::{Error, Result};
use crate::spec::is_run_folder;
use crate::text::file;

/// The most that the untracked files of a working tree may hold, in MiB. Each build gets a copy.
const UNTRACKED_MIB: u64 = 1024;

/// How deep repositories may lie within each other.
const MAX_NESTING: usize = 16;

/// The extensions of logs, and of what compilers leave behind. A stale object file could be linked in
/// place of its source.
const LEFTOVER_EXTENSIONS: [&str; 9] =
    ["log", "o", "obj", "class", "pyc", "gch", "pch", "gcda", "profraw"];

/// The names of other files that no build reads. A run that was killed at its start leaves only a lock,
/// or the draft of a manifest.
const LEFTOVER_NAMES: [&str; 3] = ["nohup.out", ".lock", ".manifest.json.draft"];

/// The files that mark a folder as one that cargo or CMake builds in.
const BUILD_FOLDER_MARKS: [&str; 2] = ["CACHEDIR.TAG", "CMakeCache.txt"];

#[derive(Clone)]
pub struct Snapshot {
    pub repository: Repository,
    pub commit: String,
    pub changes: Changes,
}

/// What differs from a commit, by its path from the top of the working tree.
pub type Changes = BTreeMap<PathBuf, Change>;

#[derive(Clone)]
pub enum Change {
    Deleted,
    File(ChangedFile),
    Link(PathBuf),
    /// A submodule that is checked out with other files than the commit records, or an untracked
    /// repository.
    Repository(Box<Snapshot>),
    /// A submodule that is not checked out, and for which the index has this other commit.
    SubmoduleCommit(String),
}

#[derive(Clone)]
pub struct ChangedFile {
    /// The user's file.
    pub original: PathBuf,
    pub digest: String,
    pub is_executable: bool,
    pub is_tracked: bool,
}

impl Snapshot {
    pub fn of_commit(repository: &Repository, commit: &str) -> Self {
        Self { repository: repository.clone(), commit: commit.to_owned(), changes: Changes::new() }
    }

    /// The working tree at `top`, whose HEAD is `commit`: its tracked files as they are on disk, and the
    /// untracked ones that git does not ignore. The untracked files `outputs` are left out.
    pub fn of_working_tree(
        repository: &Repository,
        top: &Path,
        commit: &str,
        outputs: &[PathBuf],
    ) -> Result<Self> {
        Survey { repository, top, outputs, nesting: 0 }.snapshot(commit)
    }

    /// All that decides its files.
    pub fn identity(&self) -> Value {
        json!([self.commit, identity_of(&self.changes)])
    }
}

/// All that decides the files which `changes` make.
pub fn identity_of(changes: &Changes) -> Value {
    let identity = |change: &Change| match change {
        Change::Deleted => Value::Null,
        Change::File(file) => json!(["file", file.digest, file.is_executable]),
        Change::Link(target) => json!(["link", target.as_os_str().as_encoded_bytes()]),
        Change::Repository(snapshot) => snapshot.identity(),
        Change::SubmoduleCommit(commit) => json!(["submodule", commit]),
    };
    let entries = changes.iter();
    entries
        .map(|(path, change)| json!([path.as_os_str().as_encoded_bytes(), identity(change)]))
        .collect()
}

/// Compares one working tree with its HEAD.
struct Survey<'a> {
    repository: &'a Repository,
    top: &'a Path,
    outputs: &'a [PathBuf],
    /// How many repositories this one lies within.
    nesting: usize,
}

impl Survey<'_> {
    fn snapshot(&self, commit: &str) -> Result<Snapshot> {
        // A new index makes git read every file. The user's may tell it to trust some unread.
        let scratch = tempfile::tempdir();
        let scratch = scratch.map_err(|cause| Error::unusable(&std::env::temp_dir(), &cause))?;
        let at_head = self.repository.git().clone().with_index(&scratch.path().join("index"));
        at_head.text(&["read-tree", "--no-recurse-submodules", commit])?;
        let committed = at_head.index_entries()?.into_iter();
        let mut committed: BTreeMap<_, _> =
            committed.map(|entry| (entry.path, entry.submodule)).collect();

        let mut changes = self.edits(&at_head)?;
        for entry in self.repository.git().index_entries()? {
            let path = entry.path;
            let in_commit = committed.get_mut(&path);
            if let Some(staged) = entry.submodule {
                let recorded = in_commit.and_then(Option::take);
                changes.remove(&path);
                if let Some(change) = self.submodule(&path, staged, recorded.as_deref())? {
                    changes.insert(path, change);
                }
            } else if entry.is_skipped && self.top.join(&path).symlink_metadata().is_err() {
                changes.remove(&path);
            } else if in_commit.is_none_or(|submodule| submodule.is_some()) {
                let added = Change::read(&self.top.join(&path), true)?;
                changes.insert(path, added);
            }
        }
        // The loop took the commit of each submodule that the index still has.
        for (path, _) in committed.iter().filter(|(_, submodule)| submodule.is_some()) {
            changes.entry(path.clone()).or_insert(Change::Deleted);
        }

        for path in self.untracked()? {
            let is_committed_file = matches!(committed.get(&path), Some(None));
            let change = match self.nested(&path)? {
                Some(snapshot) => Change::Repository(Box::new(snapshot)),
                None if is_committed_file => continue,
                None => Change::read(&self.top.join(&path), false)?,
            };
            changes.insert(path, change);
        }
        Ok(Snapshot { changes, ..Snapshot::of_commit(self.repository, commit) })
    }

    /// The committed files that differ on disk. `at_head` has an index of the commit.
    fn edits(&self, at_head: &Git) -> Result<Changes> {
        let flags = ["--untracked-files=no", "--ignore-submodules=all", "--no-renames"];
        let mut changes = Changes::new();
        for record in at_head.records(&[&["status", "--porcelain", "-z"], &flags[..]].concat())? {
            let [_, state, b' ', path @ ..] = &record[..] else { continue };
            let path = path_from(path);
            let change = match state {
                b'D' => Change::Deleted,
                _ => Change::read(&self.top.join(&path), true)?,
            };
            changes.insert(path, change);
        }
        Ok(changes)
    }

    /// How a submodule differs from the commit that HEAD has `recorded` for it, if it does.
    fn submodule(
        &self,
        path: &Path,
        staged: String,
        recorded: Option<&str>,
    ) -> Result<Option<Change>> {
        let Some(snapshot) = self.nested(path)? else {
            return Ok((recorded != Some(&staged)).then_some(Change::SubmoduleCommit(staged)));
        };
        let is_unchanged = snapshot.changes.is_empty() && recorded == Some(&snapshot.commit);
        Ok((!is_unchanged).then(|| Change::Repository(Box::new(snapshot))))
    }

    /// The working tree of the repository at `path`, if one is there and has a commit.
    fn nested(&self, path: &Path) -> Result<Option<Snapshot>> {
        let top = self.top.join(path);
        if top.is_symlink() || !top.join(".git").exists() || self.nesting == MAX_NESTING {
            return Ok(None);
        }
        let repository = Repository::around(&top)?;
        let Some(commit) = repository.id_of("HEAD")? else { return Ok(None) };
        let nesting = self.nesting + 1;
        let survey = Survey { repository: &repository, top: &top, outputs: self.outputs, nesting };
        survey.snapshot(&commit).map(Some)
    }

    /// The untracked files and repositories that a build may need.
    fn untracked(&self) -> Result<Vec<PathBuf>> {
        let listing = ["ls-files", "-z", "--others", "--exclude-standard"];
        let mut paths = Vec::new();
        for record in self.repository.git().records(&listing)? {
            let path = path_from(record.strip_suffix(b"/").unwrap_or(&record));
            if !self.is_leftover(&path) {
                paths.push(path);
            }
        }

        let size =
            |path: &&PathBuf| self.top.join(path).symlink_metadata().map_or(0, |of| of.len());
        let total: u64 = paths.iter().map(|path| size(&path)).sum();
        if let Some(largest) = paths.iter().max_by_key(size)
            && total > UNTRACKED_MIB << 20
        {
            let message = format!(
                "the untracked files hold over {UNTRACKED_MIB} MiB, and the largest is {}",
                self.top.join(largest).display()
            );
            let help = "list those that the build does not need in .gitignore or .git/info/exclude";
            return Err(Error::input(message).help(help));
        }
        Ok(paths)
    }

    /// Whether an untracked file was written by a build, by rungs or by the shell that runs rungs.
    fn is_leftover(&self, path: &Path) -> bool {
        let has_extension = |wanted: &&str| path.extension().is_some_and(|own| own == *wanted);
        let is_written_folder = |folder: PathBuf| {
            is_run_folder(&folder)
                || BUILD_FOLDER_MARKS.iter().any(|mark| folder.join(mark).is_file())
        };
        let folders = path.ancestors().skip(1).filter(|folder| *folder != Path::new(""));
        let absolute = self.top.join(path);

        LEFTOVER_EXTENSIONS.iter().any(has_extension)
            || LEFTOVER_NAMES.iter().any(|name| path.ends_with(name))
            || self.outputs.contains(&absolute)
            || is_own_output(&absolute)
            || folders.map(|folder| self.top.join(folder)).any(is_written_folder)
    }
}

impl Change {
    /// The change that puts the user's file or link at `original` into a build. Anything else, such as
    /// a folder or a pipe, is no file to git.
    pub fn read(original: &Path, is_tracked: bool) -> Result<Self> {
        let unreadable = |cause| Error::unreadable(original, &cause);
        let Ok(metadata) = original.symlink_metadata() else { return Ok(Self::Deleted) };
        if metadata.is_symlink() {
            return fs::read_link(original).map(Self::Link).map_err(unreadable);
        }
        if !metadata.is_file() {
            return Ok(Self::Deleted);
        }
        Ok(Self::File(ChangedFile {
            original: original.to_owned(),
            digest: file::digest(original).map_err(unreadable)?,
            is_executable: is_executable(&metadata),
            is_tracked,
        }))
    }
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}

/// Whether the shell has sent this process's standard output or error to the file at `path`.
#[cfg(unix)]
fn is_own_output(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    let identity = |path: &Path| path.metadata().ok().map(|of| (of.dev(), of.ino()));
    let file = identity(path);
    file.is_some() && ["/dev/fd/1", "/dev/fd/2"].iter().any(|own| identity(own.as_ref()) == file)
}

#[cfg(not(unix))]
fn is_own_output(_: &Path) -> bool {
    false
}
