//! What this machine plays for a run folder: new pairs, and stored ones again.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Event, Observer};
use crate::analysis::{Tally, Warning};
use crate::arena::PairRecord;
use crate::error::{Error, ErrorKind, Result};
use crate::runner::{self, Keeper, Stage, Workers};
use crate::store::{Folder, Manifest, journal};
use crate::watch::lock;

pub const FRESH: &str = "run with --fresh to set those games aside and play again";

#[derive(Clone, Copy)]
pub struct Local<'a> {
    pub stage: &'a Stage<'a>,
    pub workers: &'a Workers,
    pub folder: &'a Folder,
    pub observe: Observer<'a>,
}

impl Local<'_> {
    /// Plays until every tally has ended. Returns the last pair of the first to end.
    pub fn play(self, tallies: &mut [Tally], keeper: &mut Keeper) -> Result<Option<PairRecord>> {
        let (mut sample, has_played) = (None, AtomicBool::new(false));
        let keep = |pair: &PairRecord, tally: &Tally| {
            has_played.store(true, Ordering::Relaxed);
            if tally.end.is_some() {
                sample.get_or_insert_with(|| pair.clone());
            }
            keeper.keep(pair, tally)
        };
        let nudge = || {
            if self.stage.declared.driver.is_some() && !has_played.load(Ordering::Relaxed) {
                (self.observe)(Event::DriverIsSlow);
            }
        };
        let played = (self.workers.watch())
            .if_slow(nudge, || runner::play(self.stage, self.workers, tallies, keep));
        played.and(keeper.sync()).map_err(|error| match (error.kind(), error.advice()) {
            (ErrorKind::Broken, Some(help)) if self.stage.declared.driver.is_some() => {
                let help = format!("{help}. The games so far are kept");
                error.help(help)
            }
            _ => error,
        })?;
        Ok(sample)
    }

    /// Asks a driver for a stored pair again, since nothing else shows that it ignores its seeds.
    /// The run is whole by now, so a failure here is only a warning.
    pub fn driver_varies(self, stored: &PairRecord) -> bool {
        let declared = self.stage.declared;
        if declared.driver.is_none() || !declared.should_replay(stored) {
            return false;
        }
        let again = self.stage.play_again(stored, &self.workers.watch());
        if again.as_ref().is_err_and(|error| error.kind() != ErrorKind::Interrupted) {
            let message = "The driver failed when it was asked for a stored pair again, so this \
                 run may not resume or replay. Its games are kept. `rungs replay` shows the fault.";
            let warning = Warning { code: "driver-unchecked", message: message.to_owned() };
            (self.observe)(Event::Warning(&warning));
        }
        again.is_ok_and(|again| runner::difference(declared, stored, &again).is_some())
    }

    /// Plays `records` again, and refuses them if one comes out otherwise.
    pub fn confirm(self, records: impl Iterator<Item = Result<PairRecord>> + Send) -> Result<()> {
        let Self { stage, workers, folder, observe } = self;
        let declared = stage.declared;
        let mismatch = runner::play_again(stage, workers, records, |stored, replayed| {
            observe(Event::Confirmed);
            let Some(mismatch) = runner::difference(declared, &stored, &replayed) else {
                return Ok(None);
            };
            if !declared.has_program(stored.pairing) {
                return Ok(Some(mismatch));
            }
            // A program may have had a passing fault, which says nothing of its play.
            let again = stage.play_again(&stored, &workers.watch())?;
            Ok(runner::difference(declared, &stored, &again).map(|_| mismatch))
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

    /// Plays each stored pair that has a forfeit again, and puts the new pair in its place.
    pub fn retry_forfeits(self, manifest: &Manifest) -> Result<u64> {
        let Self { stage, workers, folder, observe } = self;
        let forfeited =
            journal::Reader::open(folder.path(), manifest)?.only(PairRecord::has_forfeit);
        observe(Event::Retrying);
        let retried = Mutex::new(BTreeMap::new());
        runner::play_again(stage, workers, forfeited, |_, record| {
            folder.keep_transcripts(&record)?;
            lock(&retried).insert((record.pairing, record.pair), record);
            Ok(None::<()>)
        })?;
        let mut retried = std::mem::take(&mut *lock(&retried));
        let games = 2 * retried.len() as u64;
        folder.remove_outputs()?;
        let renew = |old: PairRecord| retried.remove(&(old.pairing, old.pair)).unwrap_or(old);
        journal::rewrite(folder, manifest, renew).map(|()| games)
    }
}
