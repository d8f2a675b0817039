//! What is built: a commit, or the working tree.

use std::fmt;
use std::path::{self, PathBuf};

use super::repository::{Commit, Repository};
use super::snapshot::Snapshot;
use crate::error::{Error, Result};
use crate::option::HEAD;
use crate::spec::real_path;
use crate::text::number::counted;

/// The most changed files that a source's description names.
const MAX_FILES_NAMED: usize = 3;

pub struct Source {
    /// The commit, or the working tree's HEAD.
    pub commit: Commit,
    pub(super) snapshot: Snapshot,
}

impl Source {
    pub fn of(repository: &Repository, commit: &Commit) -> Self {
        Self { commit: commit.clone(), snapshot: Snapshot::of_commit(repository, &commit.id) }
    }

    /// The working tree as it is now. `outputs` are the files that the command itself
    /// writes, which would otherwise make each run a new one.
    pub fn working_tree(repository: &Repository, outputs: &[PathBuf]) -> Result<Self> {
        let Some(top) = &repository.top else {
            return Err(Error::input("there is no working tree here")
                .help(format!("name the candidate's commit with {HEAD}")));
        };
        let commit = repository.resolve("HEAD")?;

        let real = |path: &PathBuf| {
            let real = real_path(&path::absolute(path).ok()?);
            Some(dunce::simplified(&real).to_owned())
        };
        let outputs: Vec<PathBuf> = outputs.iter().filter_map(real).collect();
        let snapshot = Snapshot::of_working_tree(repository, top, &commit.id, &outputs)?;
        Ok(Self { commit, snapshot })
    }

    /// The paths at which it differs from its commit.
    pub fn changed_files(&self) -> Vec<String> {
        let paths = self.snapshot.changes.keys();
        paths.map(|path| path.to_string_lossy().replace(char::is_control, " ")).collect()
    }
}

/// The commit's id, and any files that differ from it.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = self.changed_files();
        f.write_str(self.commit.short())?;
        match files.len() {
            0 => Ok(()),
            1..=MAX_FILES_NAMED => write!(f, " with changes to {}", files.join(", ")),
            count => write!(f, " with changes to {}", counted(count as u64, "file")),
        }
    }
}
