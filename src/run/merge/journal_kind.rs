//! The kinds of journal that are merged, and the errors for when their copies of a pair differ.

use std::path::Path;

use crate::error::Error;
use crate::option::FRESH;
use crate::store::SHARDS;

#[derive(Clone, Copy, PartialEq)]
pub enum JournalKind {
    /// The run folder that is being merged into.
    Destination,
    /// Another run folder.
    Run,
    /// A shard, or a task of a Slurm job.
    Shard,
    /// A shard that was started with `--fresh`. Earlier games that differ from its own are refused.
    FreshShard,
}

impl JournalKind {
    /// Advice on how to merge without the games in `folder`, while keeping any shards inside it.
    fn how_to_exclude(self, folder: &Path) -> String {
        let (name, shards) = (folder.display(), folder.join(SHARDS));
        match self {
            Self::Destination => {
                format!("`rungs merge {FRESH}` sets the run in {name} aside, and keeps its shards")
            }
            Self::Run if shards.is_dir() => format!("give {} in place of {name}", shards.display()),
            _ => format!("move {name} away"),
        }
    }
}

/// The error for two copies of a pair that should be identical. `how` describes their difference.
pub fn disagreement(how: String, copies: [(JournalKind, &Path); 2]) -> Error {
    let [one, two] = copies.map(|(_, folder)| folder.display());
    let options = copies.map(|(kind, folder)| kind.how_to_exclude(folder)).join("\n");
    Error::input(how).context(format!("{one} and {two} disagree")).help(format!(
        "a player has changed, or plays differently on another machine. If a program is not \
         deterministic, set `replayable = false` on it and continue. Otherwise leave out the \
         folder that you do not trust:\n{options}"
    ))
}

/// The error for `older` folders whose games differ from those in `fresh`, and would replace them.
pub fn outdated(fresh: &Path, older: &[(JournalKind, &Path)]) -> Error {
    let names: Vec<String> = older.iter().map(|(_, it)| it.display().to_string()).collect();
    let options: Vec<String> = older.iter().map(|(kind, it)| kind.how_to_exclude(it)).collect();
    Error::input(format!(
        "{} was played with {FRESH}, and its games differ from those in {}",
        fresh.display(),
        names.join(", "),
    ))
    .help(format!(
        "a player may have changed in between, so leave out the older games:\n{}",
        options.join("\n"),
    ))
}
