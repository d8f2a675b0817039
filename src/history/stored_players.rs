//! Whether today's builds and files are those that played a ledger's games.

use serde_json::json;

use super::ledger::{StoredBatch, StoredPair};
use crate::error::Result;
use crate::run::{PairRunner, Runner};
use crate::spec::RunSpec;
use crate::text::digest;

/// How many stored pairs are played again when the programs' files differ from the stored ones.
const PAIRS_TO_REPLAY: usize = 4;

/// A digest of all that decides a spec's games, apart from its programs.
pub fn conditions(spec: &RunSpec) -> String {
    let RunSpec { game, versions, rules, files, openings, adjudication, .. } = &spec.comparable();
    let conditions = json!([game, versions, rules, files, openings, adjudication, spec.rulings()]);
    digest(conditions.to_string())
}

/// Whether the players of `spec`, which is that of the `stored` batch, are shown to be others than
/// played it. Files that differ do not show that, since a commit that is built again may get other bytes.
pub fn have_changed(spec: &RunSpec, stored: &StoredBatch, runner: &Runner) -> Result<bool> {
    let has_forfeit = stored.forfeits_of_older > 0 || stored.forfeits_of_newer > 0;
    if spec.id() == stored.run || has_forfeit || !spec.is_replayable(0) {
        return Ok(false);
    }
    let pair_runner = PairRunner::new(spec, &runner.processes)?;
    let cancel = runner.workers.cancellation();
    let play = |index: u64| -> Result<StoredPair> {
        Ok(StoredPair::of(&pair_runner.play(0, index, &cancel)?, spec.seating()))
    };
    for (pair, index) in stored.pairs.iter().zip(0..).take(PAIRS_TO_REPLAY) {
        let replayed = play(index)?;
        if replayed != *pair {
            // An engine that differs from itself need not have changed.
            pair_runner.restart_programs();
            return Ok(play(index)? == replayed);
        }
    }
    Ok(false)
}
