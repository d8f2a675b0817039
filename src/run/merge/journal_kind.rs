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

/// A journal that takes part in a merge, as messages name it.
#[derive(Clone, Copy)]
pub struct JournalSource<'a> {
    pub kind: JournalKind,
    pub folder: &'a Path,
}

impl JournalSource<'_> {
    /// Advice on how to merge without this journal, while keeping any shards inside its folder.
    fn how_to_exclude(&self) -> String {
        let name = self.folder.display();
        let shards = self.folder.join(SHARDS);
        match self.kind {
            JournalKind::Destination => {
                format!("`rungs merge {FRESH}` sets the run in {name} aside, and keeps its shards")
            }
            JournalKind::Run if shards.is_dir() => {
                format!("give {} in place of {name}", shards.display())
            }
            _ => format!("move {name} away"),
        }
    }
}

/// The error for two copies of a pair that should be identical. `how` describes their difference.
pub fn disagreement(how: String, sources: [JournalSource; 2]) -> Error {
    let [one, two] = sources.map(|source| source.folder.display());
    let options = sources.map(|source| source.how_to_exclude()).join("\n");
    Error::input(how).context(format!("{one} and {two} disagree")).help(format!(
        "a player has changed, or plays differently on another machine. If a program is not \
         deterministic, set `replayable = false` on it and continue. Otherwise leave out the \
         folder that you do not trust:\n{options}"
    ))
}

/// The error for `older` journals whose games differ from those in `fresh`, and would replace them.
pub fn outdated(fresh: &Path, older: &[JournalSource]) -> Error {
    let names: Vec<_> = older.iter().map(|source| source.folder.display().to_string()).collect();
    let options: Vec<_> = older.iter().map(JournalSource::how_to_exclude).collect();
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
