//! The commits that the players of a check were built from.

use serde::{Deserialize, Serialize};

/// The field `commits` of a manifest and of a summary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commits {
    pub head: BuiltCommit,
    pub base: BuiltCommit,
    /// The command that built both.
    pub build: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BuiltCommit {
    pub id: String,
    pub subject: String,
    /// What the user called it. `None` for the working tree.
    pub name: Option<String>,
    /// Whether it is where the candidate branched off `name`, which has moved on since.
    pub is_branch_point: bool,
    /// How many files of the working tree differ from the commit.
    pub changed_files: u64,
    /// The folder in which it was built.
    pub checkout: String,
}
