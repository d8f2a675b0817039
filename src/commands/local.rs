//! What this machine plays for a run folder: new pairs, and stored ones again.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Event, Observer};
use crate::analysis::{PairingFaults, Tally, Warning};
use crate::cancel::lock;
use crate::error::{Error, ErrorKind, Result};
use crate::play::PairRecord;
use crate::runner::{self, Keeper, Stage, Workers};
use crate::spec::Inputs;
use crate::store::{Folder, Manifest, journal};

pub const FRESH: &str = "run with --fresh to set those games aside and play again";

#[derive(Clone, Copy)]
pub struct Local<'a> {
    pub stage: &'a Stage<'a>,
    pub workers: &'a Workers,
    pub folder: &'a Folder,
    pub observe: Observer<'a>,
}

impl Local<'_> {
    /// Plays until every tally has ended.
    pub fn play(self, tallies: &mut [Tally], keeper: &mut Keeper) -> Result<()> {
        let is_slow = || {
            if self.stage.declared.driver.is_some() {
                (self.observe)(Event::DriverIsSlow);
            }
        };
        let played = runner::play(self.stage, self.workers, tallies, keeper, is_slow);
        played.map_err(|error| match (error.kind(), error.advice()) {
            (ErrorKind::Broken, Some(help)) if self.stage.declared.driver.is_some() => {
                let help = format!("{help}. The games so far are kept");
                error.help(help)
            }
            _ => error,
        })
    }

    /// Asks a driver for a stored pair again, since nothing else shows that it ignores its seeds.
    /// The run is whole by now, so a failure here is only a warning.
    pub fn driver_varies(self, stored: &PairRecord) -> bool {
        let declared = self.stage.declared;
        if declared.driver.is_none() || !declared.should_replay(stored) {
            return false;
        }
        let again = self.stage.play_again(stored, &self.workers.cancel());
        if again.as_ref().is_err_and(|error| error.kind() != ErrorKind::Interrupted) {
            let message = "The driver failed when it was asked for a stored pair again, so this \
                 run may not resume or replay. Its games are kept. `rungs replay` shows the fault.";
            let warning = Warning { code: "driver-unchecked", message: message.to_owned() };
            (self.observe)(Event::Warning(&warning));
        }
        again.is_ok_and(|again| runner::difference(declared, stored, &again).is_some())
    }

    /// Plays `records` again, and refuses them if one comes out otherwise. Unless programs
    /// `may_fail`, as they did in the stored games, a second failure of one is refused too.
    pub fn confirm(
        self,
        records: impl Iterator<Item = Result<PairRecord>> + Send,
        may_fail: bool,
    ) -> Result<()> {
        let Self { stage, workers, folder, observe } = self;
        let (declared, failures) = (stage.declared, AtomicU64::new(0));
        let mismatch = runner::play_again(stage, workers, records, |stored, mut replayed| {
            observe(Event::Confirmed);
            if let Some(warning) = failed_in_replay(&replayed) {
                if failures.fetch_add(1, Ordering::Relaxed) > 0 && !may_fail {
                    let first_failure = first_failure(&replayed).unwrap_or_default();
                    return Ok(Some(format!(
                        "no program failed in them, but now one keeps failing: {first_failure}"
                    )));
                }
                observe(Event::Warning(&warning));
                // A forfeit that does not recur says nothing of how the program plays.
                if replayed.has_forfeit() {
                    replayed = stage.play_again(&stored, &workers.cancel())?;
                }
            }
            Ok(runner::difference(declared, &stored, &replayed))
        })?;
        let Some(mismatch) = mismatch else { return Ok(()) };
        let mut help = FRESH.to_owned();
        if (0..declared.pairings.len()).any(|pairing| declared.has_program(pairing)) {
            help += "; or, if a program is unchanged but varies by itself, set `replayable = false` \
                 on it to keep them. List the files behind a script in its `inputs`, and a \
                 change to one makes a new run by itself";
        }
        let changed =
            format!("a player has changed since the games in {}", folder.path().display());
        Err(Error::input(mismatch).context(changed).help(help))
    }

    /// Plays each stored pair that has a forfeit or a restart again, and puts the new pair in its
    /// place. The manifest goes on counting the failures that were replaced.
    pub fn retry_forfeits(self, manifest: &mut Manifest, inputs: &Inputs) -> Result<u64> {
        let Self { stage, workers, folder, observe } = self;
        let failed = journal::filter_ok(
            journal::all_pairs(folder.path(), manifest)?,
            PairRecord::has_failure,
        );
        observe(Event::Retrying);
        let retried = Mutex::new((BTreeMap::new(), &mut manifest.retried));
        runner::play_again(stage, workers, failed, |old, new| {
            folder.write_transcripts(new.key(), &new.games)?;
            let mut faults = PairingFaults::default();
            faults.add(&old);
            let (pairs, counts) = &mut *lock(&retried);
            let parties = faults.by_party(stage.declared.names(old.pairing));
            for (party, faults) in parties.filter(|(_, faults)| faults.failures() > 0) {
                *counts.entry(party).or_default() += faults.failures();
            }
            pairs.insert(new.key(), new);
            Ok(None::<()>)
        })?;
        inputs.check()?;
        let mut retried = std::mem::take(&mut lock(&retried).0);
        let games = 2 * retried.len() as u64;
        folder.remove_outputs()?;
        folder.write_manifest(manifest)?;
        let renew = |old: PairRecord| retried.remove(&old.key()).unwrap_or(old);
        journal::rewrite(folder, manifest, renew).map(|()| games)
    }
}

/// The sentence that heads the transcript of a pair's first forfeit or restart.
pub fn first_failure(pair: &PairRecord) -> Option<&str> {
    pair.games.iter().find_map(|game| game.transcript.0.as_deref()?.lines().next())
}

/// Says that a program failed in a pair that was only played to confirm a stored one.
pub fn failed_in_replay(pair: &PairRecord) -> Option<Warning> {
    let message = format!("While a stored pair was replayed: {}", first_failure(pair)?);
    Some(Warning { code: "restarted", message })
}
