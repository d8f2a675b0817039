//! Chooses the commit that a candidate is checked against.
//!
//! If the trunk has moved on since a change branched off, its tip differs from the change by other
//! people's work too. Their gain would fail a sound change, and their loss would hide a bad one.

use std::env;

use super::repository::{Commit, Repository, shallow_error};
use super::source::Source;
use crate::error::{Error, Result};

/// The usual names of the branch that changes are merged into.
const TRUNK_NAMES: [&str; 4] = ["main", "master", "trunk", "develop"];

/// The variables in which CI systems name the branch that a change is to be merged into.
const TARGET_VARIABLES: [&str; 2] = ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"];

/// What follows a name to ask for the branch point, as in `git diff`.
const BRANCH_POINT: &str = "...";

pub struct Base {
    pub commit: Commit,
    /// The name that the user gave, without any dots after it.
    pub name: String,
    pub relation: Relation,
}

/// How the base stands to the commit that the user named.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Named,
    /// It is the named commit, although that is a branch with commits that the candidate lacks.
    Diverged,
    /// It is where the candidate branched off the named commit's history.
    BranchPoint,
}

impl Base {
    /// The base for `typed`. That is the branch point if it names the trunk or ends in three dots, and
    /// otherwise the very commit.
    pub fn choose(repository: &Repository, typed: &str, candidate: &Source) -> Result<Self> {
        let name = typed.strip_suffix(BRANCH_POINT).unwrap_or(typed);
        let is_asked_for = name != typed;
        let tip = repository.resolve(name)?;
        let base = |commit: Commit, relation| Self { commit, name: name.to_owned(), relation };

        // In a shallow clone, git sees no link between a commit and a parent that was fetched apart.
        let head = &candidate.commit.id;
        let branch_point = repository.git().text_if_any(&["merge-base", &tip.id, head])?;
        if branch_point.as_ref() == Some(&tip.id) || repository.parents(head)?.contains(&tip.id) {
            return Ok(base(tip, Relation::Named));
        }
        // A candidate with nothing of its own is an older version, and would only play itself.
        let is_older = branch_point.as_ref() == Some(head) && candidate.changed_files().is_empty();
        if !is_asked_for {
            match branch_name(repository, name)? {
                Some(branch) if !is_older && is_trunk(repository, &branch)? => {}
                Some(_) if !is_older => return Ok(base(tip, Relation::Diverged)),
                _ => return Ok(base(tip, Relation::Named)),
            }
        }

        let Some(id) = branch_point else {
            if repository.is_shallow() {
                return Err(shallow_error(&format!(
                    "does not show where the change left `{name}`"
                )));
            }
            return Err(Error::input(format!(
                "`{name}` and the candidate have no commit in common"
            ))
            .help(format!("to play that very commit, give its id, {}", tip.short())));
        };
        Ok(base(repository.commit(&id)?, Relation::BranchPoint))
    }
}

/// The name of the branch that `name` stands for, without that of its remote. `None` if it is no branch.
fn branch_name(repository: &Repository, name: &str) -> Result<Option<String>> {
    let is_own = repository.id_of(name)?.is_some();
    let spelling = if is_own { name.to_owned() } else { format!("origin/{name}") };
    let full = repository.git().text_if_any(&["rev-parse", "--symbolic-full-name", &spelling])?;
    let full = full.unwrap_or_default();
    let on_remote = || Some(full.strip_prefix("refs/remotes/")?.split_once('/')?.1);
    Ok(full.strip_prefix("refs/heads/").or_else(on_remote).map(String::from))
}

fn is_trunk(repository: &Repository, branch: &str) -> Result<bool> {
    let is_target = TARGET_VARIABLES.into_iter().flat_map(env::var).any(|target| target == branch);
    let default = repository.git().text_if_any(&["symbolic-ref", "refs/remotes/origin/HEAD"])?;
    let is_default = default == Some(format!("refs/remotes/origin/{branch}"));
    Ok(TRUNK_NAMES.contains(&branch) || is_target || is_default)
}
