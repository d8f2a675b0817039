//! The user's git repository: its folders, and the commits that names and ranges stand for.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::git::Git;
use crate::error::{Error, Result};

/// The most commits of a range.
const MAX_COMMITS: usize = 100_000;

/// How many digits of a commit's id are shown.
const SHORT_ID: usize = 10;

/// What makes a clone fetch every branch, even if it was made for one.
const ALL_BRANCHES: &str = "\"+refs/heads/*:refs/remotes/origin/*\"";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    /// The first line of its message, with no control characters.
    pub subject: String,
    /// When it was committed, in ISO 8601.
    pub date: String,
    pub tags: Vec<String>,
}

impl Commit {
    /// The format of `git log` that [`Self::parse`] reads.
    const FORMAT: &str = "--format=%H%n%cI%n%D%n%s";

    fn parse(record: &[u8]) -> Self {
        let text = String::from_utf8_lossy(record);
        let mut lines = text.splitn(4, '\n');
        let mut next = || lines.next().unwrap_or_default();
        let id = next().to_owned();
        let date = next().to_owned();
        let tags = next().split(", ").filter_map(|name| name.strip_prefix("tag: "));
        let tags = tags.map(String::from).collect();
        Self { id, date, tags, subject: next().replace(char::is_control, " ") }
    }

    pub fn short(&self) -> &str {
        self.id.get(..SHORT_ID).unwrap_or(&self.id)
    }
}

#[derive(Clone)]
pub struct Repository {
    git: Git,
    pub(super) git_dir: PathBuf,
    /// The folder of the objects and the refs, which all worktrees share.
    pub(super) common_dir: PathBuf,
    /// The top of the working tree. A bare repository has none.
    pub(super) top: Option<PathBuf>,
    /// The folder that the repository was found from, relative to `top`.
    pub(super) subfolder: PathBuf,
}

impl Repository {
    /// The repository of the current folder.
    pub fn discover() -> Result<Self> {
        Self::around(Path::new("."))
    }

    pub(super) fn around(folder: &Path) -> Result<Self> {
        let folder =
            dunce::canonicalize(folder).map_err(|cause| Error::unreadable(folder, &cause))?;
        let git = Git::in_folder(&folder);
        let git_dir = git.path(&["rev-parse", "--git-dir"]).map_err(|error| {
            if error.advice().is_some() {
                return error;
            }
            error.help("run this inside the git repository of the engine")
        })?;
        let common_dir = git.path(&["rev-parse", "--git-common-dir"])?;
        if git.text(&["rev-parse", "--is-inside-work-tree"])? != "true" {
            return Ok(Self { git, git_dir, common_dir, top: None, subfolder: PathBuf::new() });
        }

        let top = git.path(&["rev-parse", "--show-toplevel"])?;
        let subfolder = folder.strip_prefix(&top).unwrap_or(Path::new("")).to_owned();
        Ok(Self { git: Git::in_folder(&top), git_dir, common_dir, top: Some(top), subfolder })
    }

    /// The repository that git keeps in `git_dir` for a submodule, which need not be checked out.
    pub(super) fn of_submodule(git_dir: PathBuf) -> Self {
        // Its settings may name a working tree that is gone, in which git would fail to start.
        let git = Git::in_folder(&git_dir)
            .with_variable("GIT_DIR", &git_dir)
            .with_variable("GIT_WORK_TREE", &git_dir);
        Self { git, common_dir: git_dir.clone(), git_dir, top: None, subfolder: PathBuf::new() }
    }

    pub fn git(&self) -> &Git {
        &self.git
    }

    /// The commit that `name` stands for. A branch that only `origin` has needs no `origin/`.
    pub fn resolve(&self, name: &str) -> Result<Commit> {
        for spelling in [name.to_owned(), format!("origin/{name}")] {
            if let Some(id) = self.id_of(&spelling)? {
                return self.commit(&id);
            }
        }
        if self.is_shallow() {
            return Err(shallow_error(&format!("has no commit `{name}`")));
        }
        Err(Error::input(format!("this repository has no commit `{name}`")).help(format!(
            "give a branch, a tag or a commit's id. If it is on the remote, run: git fetch --tags \
             origin {ALL_BRANCHES}"
        )))
    }

    /// The id of the commit that git takes `name` for, if it has one.
    pub(super) fn id_of(&self, name: &str) -> Result<Option<String>> {
        // Git would read `-x` as a flag, and print `^x` as the id of x behind a caret.
        if name.is_empty() || name.starts_with(['-', '^']) {
            return Ok(None);
        }
        // A name such as `:/fix` takes in any suffix, so the object is found before it is peeled.
        let verify = |name: &str| self.git.text_if_any(&["rev-parse", "--quiet", "--verify", name]);
        match verify(name)? {
            Some(object) => verify(&format!("{object}^{{commit}}")),
            None => Ok(None),
        }
    }

    pub(super) fn commit(&self, id: &str) -> Result<Commit> {
        let found = self.log(&["--max-count=1", id])?.pop();
        found.ok_or_else(|| Error::input(format!("git shows no commit {id}")))
    }

    /// The commits of `A..B` or `A..` along first parents, oldest first, and beginning with A itself.
    /// A lone name stands for all of its history.
    pub fn range(&self, text: &str) -> Result<Vec<Commit>> {
        if text.contains("...") {
            return Err(Error::input(format!("`{text}` is not one line of history"))
                .help("write two dots, as in v1.0..main"));
        }
        let resolve = |name: &str| self.resolve(if name.is_empty() { "HEAD" } else { name });
        let (first, last) = match text.split_once("..") {
            Some((first, last)) => (Some(resolve(first)?), resolve(last)?),
            None => (None, resolve(text)?),
        };

        let limit = format!("--max-count={}", MAX_COMMITS + 1);
        let excluded = first.as_ref().map(|first| format!("^{}", first.id));
        let mut args = vec!["--first-parent", &limit, &last.id];
        args.extend(excluded.as_deref());
        let mut commits = self.log(&args)?;
        if commits.len() > MAX_COMMITS {
            return Err(Error::input(format!("`{text}` has over {MAX_COMMITS} commits"))
                .help("give a shorter range, such as v1.0..main"));
        }
        if let Some(oldest) = commits.last()
            && self.is_cut_before(&oldest.id, first.as_ref())?
        {
            return Err(shallow_error(&format!("has only a part of `{text}`")));
        }

        commits.extend(first);
        commits.reverse();
        Ok(commits)
    }

    /// Whether a shallow clone lacks the commits between `first`, or the root, and the commit `id`.
    fn is_cut_before(&self, id: &str, first: Option<&Commit>) -> Result<bool> {
        if !self.shallow_commits().contains(id) {
            return Ok(false);
        }
        let parents = self.parents(id)?;
        Ok(!parents.is_empty() && first.is_none_or(|first| !parents.contains(&first.id)))
    }

    /// The commits that have a tag which matches `pattern`, oldest first.
    pub fn tags(&self, pattern: &str) -> Result<Vec<Commit>> {
        // Without a wildcard, git would take the pattern for a folder of tags.
        if !pattern.contains(['*', '?', '[']) {
            let id = self.id_of(&format!("refs/tags/{pattern}"))?;
            return id.iter().map(|id| self.commit(id)).collect();
        }
        self.log(&["--no-walk", "--reverse", &format!("--tags={pattern}")])
    }

    fn log(&self, args: &[&str]) -> Result<Vec<Commit>> {
        let flags = ["--no-show-signature", "--no-color", "--encoding=UTF-8", "--decorate=short"];
        let only_tags = "--decorate-refs=refs/tags/";
        let args = [&["log", "-z", Commit::FORMAT, only_tags], &flags[..], args, &["--"]].concat();
        Ok(self.git.records(&args)?.iter().map(|record| Commit::parse(record)).collect())
    }

    /// The parents that a commit names, even those that a shallow clone lacks.
    pub(super) fn parents(&self, id: &str) -> Result<Vec<String>> {
        let object = self.git.text(&["cat-file", "commit", id])?;
        let header = object.lines().take_while(|line| !line.is_empty());
        Ok(header.filter_map(|line| line.strip_prefix("parent ")).map(String::from).collect())
    }

    pub(super) fn is_shallow(&self) -> bool {
        !self.shallow_commits().is_empty()
    }

    /// The commits at which the history of a shallow clone ends.
    fn shallow_commits(&self) -> BTreeSet<String> {
        let listed = fs::read_to_string(self.common_dir.join("shallow")).unwrap_or_default();
        listed.lines().map(String::from).collect()
    }
}

/// The error for a shallow clone that lacks something. `lack` can follow "this clone is shallow, and".
pub(super) fn shallow_error(lack: &str) -> Error {
    Error::input(format!("this clone is shallow, and {lack}")).help(format!(
        "give actions/checkout `fetch-depth: 0`, or run: git fetch --unshallow --tags origin \
         {ALL_BRANCHES}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::mutate::mutants;

    #[test]
    fn a_subject_is_one_line_of_text_whatever_it_holds() {
        let record =
            "0123456789abcdef\n2026-01-01T00:00:00Z\ntag: v1, tag: a,b\n\x1b[1m$(x)\rtag: y";
        let commit = Commit::parse(record.as_bytes());
        assert_eq!((commit.short(), &*commit.subject), ("0123456789", " [1m$(x) tag: y"));
        assert_eq!(commit.tags, ["v1", "a,b"]);

        for text in mutants(&[record], 2000) {
            let commit = Commit::parse(text.as_bytes());
            assert!(commit.id.starts_with(commit.short()));
            assert!(!commit.subject.contains(char::is_control));
        }
    }
}
