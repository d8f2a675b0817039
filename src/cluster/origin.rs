//! Where a journal comes from, which decides what is said when its pairs differ from another's.

use std::path::Path;

use crate::error::Error;
use crate::store::SHARDS;

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The run folder that is being merged into.
    Out,
    /// Another run folder.
    Run,
    /// A shard, or a task of a job.
    Share,
    /// A shard that began with `--fresh`, and so disowns what was played before it.
    Fresh,
}

impl Origin {
    /// How to merge without the games in `folder`, and lose no shard that is inside it.
    fn way_without(self, folder: &Path) -> String {
        let (name, shards) = (folder.display(), folder.join(SHARDS));
        match self {
            Self::Out => {
                format!("`rungs merge --fresh` sets the run in {name} aside, and keeps its shards")
            }
            Self::Run if shards.is_dir() => format!("give {} in place of {name}", shards.display()),
            _ => format!("move {name} away"),
        }
    }
}

/// The refusal of two copies of a pair that should be alike, and differ as `how` says.
pub fn disagreement(how: String, copies: [(Origin, &Path); 2]) -> Error {
    let [one, two] = copies.map(|(_, folder)| folder.display());
    let ways = copies.map(|(origin, folder)| origin.way_without(folder)).join("\n");
    Error::input(how).context(format!("{one} and {two} disagree")).help(format!(
        "a player has changed, or plays otherwise on another machine. If a program varies by \
         itself, set `replayable = false` on it and play on. Otherwise do without the one that \
         you do not trust:\n{ways}"
    ))
}

/// The refusal of the `older` folders, whose games would count in place of those in `fresh`.
pub fn outdated(fresh: &Path, older: &[(Origin, &Path)]) -> Error {
    let names: Vec<String> = older.iter().map(|(_, it)| it.display().to_string()).collect();
    let ways: Vec<String> = older.iter().map(|(origin, it)| origin.way_without(it)).collect();
    Error::input(format!(
        "{} was played with --fresh, and its games differ from those in {}",
        fresh.display(),
        names.join(", "),
    ))
    .help(format!(
        "a player may have changed in between, so do without the older games:\n{}",
        ways.join("\n"),
    ))
}
