//! Plays stored pairs again, to confirm that today's players are the ones that played them.

use std::path::Path;
use std::sync::Mutex;

use super::workers::Workers;
use super::{Event, Observer, PairRunner};
use crate::analysis::{PairingFaults, Warning};
use crate::arena::{GameRecord, PairRecord};
use crate::cancel::lock;
use crate::error::{Error, ErrorKind, Result};
use crate::option::FRESH;
use crate::seed::Rng;
use crate::spec::RunSpec;
use crate::stats::stopping_rule::{FORFEIT_LIMIT, StoppingRule};
use crate::store::{Manifest, journal};
use crate::text::number::counted;

pub fn advise_fresh() -> String {
    format!("run with {FRESH} to set those games aside and play again")
}

/// The most stored pairs that are played again on a machine that only submits jobs or merges shards.
pub const SMALL_SAMPLE: u64 = 100;

/// The share of those that each pairing gets.
pub fn small_sample(pairings: usize) -> u64 {
    (SMALL_SAMPLE / pairings as u64).max(1)
}

/// What a journal holds of one pairing.
#[derive(Clone, Copy, Default)]
pub struct StoredPairs {
    pub all: u64,
    /// How many of them must come out the same again.
    pub replayable: u64,
    pub faults: PairingFaults,
}

impl StoredPairs {
    pub fn add(&mut self, spec: &RunSpec, record: &PairRecord) {
        self.all += 1;
        self.replayable += u64::from(spec.should_replay(record));
        self.faults.add(record);
    }

    /// By pairing.
    pub fn count(
        spec: &RunSpec,
        records: impl Iterator<Item = Result<PairRecord>>,
    ) -> Result<Vec<Self>> {
        let mut stored = vec![Self::default(); spec.pairings.len()];
        for record in records {
            let record = record?;
            stored[record.pairing].add(spec, &record);
        }
        Ok(stored)
    }
}

#[derive(Clone, Copy)]
pub struct Verifier<'a> {
    pub pairs: &'a PairRunner<'a>,
    pub workers: &'a Workers,
    /// The folder that holds the stored pairs.
    pub folder: &'a Path,
    pub observe: Observer<'a>,
}

impl Verifier<'_> {
    /// Replays `counts[pairing]` of each pairing's replayable pairs, drawn at random, and refuses the
    /// stored games if one comes out differently or a program has begun to fail.
    pub fn verify_sample(
        self,
        manifest: &Manifest,
        stored: &[StoredPairs],
        counts: &[u64],
        new_build: bool,
    ) -> Result<()> {
        let faults = self.replay_sample(manifest, stored, counts, new_build)?;
        // One failure may be the machine's. All of the pairing's pairs then give its rate afresh.
        let all_if_failed = |(stored, faults): (&StoredPairs, PairingFaults)| {
            if faults.most_failures() > 0 { stored.replayable } else { 0 }
        };
        let counts = Vec::from_iter(stored.iter().zip(faults).map(all_if_failed));
        let faults = self.replay_sample(manifest, stored, &counts, false)?;
        let spec = self.pairs.spec;
        let limit = spec.stopping_rule.map_or(FORFEIT_LIMIT, StoppingRule::forfeit_limit);
        for (at, now) in faults.iter().enumerate() {
            let is_over = |failures: u64, pairs: u64| {
                failures as f64 > limit * (spec.games_per_pair() * pairs) as f64
            };
            let mut parties = now.each().into_iter().zip(stored[at].faults.each());
            if parties.any(|(now, was)| {
                is_over(now.failures(), counts[at]) && !is_over(was.failures(), stored[at].all)
            }) {
                let had = now.by_party(spec.names(at)).collect::<crate::analysis::FaultTotals>();
                let games = counted(spec.games_per_pair() * counts[at], "game");
                return Err(self.changed(format!(
                    "they were within the limit on failures, but now a program keeps failing: in \
                     {games} played again, {}",
                    had.in_words(),
                )));
            }
        }
        Ok(())
    }

    fn replay_sample(
        self,
        manifest: &Manifest,
        stored: &[StoredPairs],
        counts: &[u64],
        new_build: bool,
    ) -> Result<Vec<PairingFaults>> {
        let (spec, pairs) = (self.pairs.spec, counts.iter().sum::<u64>());
        if pairs == 0 {
            return Ok(vec![PairingFaults::default(); counts.len()]);
        }
        (self.observe)(Event::Checking { games: spec.games_per_pair() * pairs, new_build });
        // Selection sampling. A fixed stride could fall on one opening of a book, time after time.
        let mut rng = Rng::new(spec.seed ^ stored.iter().map(|it| it.all).sum::<u64>());
        let mut left =
            Vec::from_iter(stored.iter().map(|it| it.replayable).zip(counts.iter().copied()));
        let is_sampled = |record: &PairRecord| {
            let Some((candidates, wanted)) = left.get_mut(record.pairing) else { return false };
            if *wanted == 0 || !spec.should_replay(record) {
                return false;
            }
            let is_drawn = rng.below(*candidates) < *wanted;
            (*candidates, *wanted) = (*candidates - 1, *wanted - u64::from(is_drawn));
            is_drawn
        };
        self.verify(journal::filter_ok(journal::all_pairs(self.folder, manifest)?, is_sampled))
    }

    /// Plays `records` again, and refuses them if one comes out differently. Returns each pairing's
    /// faults in the replays.
    pub fn verify(
        self,
        records: impl Iterator<Item = Result<PairRecord>> + Send,
    ) -> Result<Vec<PairingFaults>> {
        let Self { pairs, workers, observe, .. } = self;
        let faults = Mutex::new(vec![PairingFaults::default(); pairs.spec.pairings.len()]);
        let mismatch = play_again(pairs, workers, records, |stored, mut replayed| {
            observe(Event::Verified(stored.games.len() as u64));
            lock(&faults)[replayed.pairing].add(&replayed);
            failed_in_replay(&replayed).iter().for_each(|it| observe(Event::Warning(it)));
            // A forfeit that does not recur says nothing of how the program plays.
            if replayed.has_forfeit() {
                replayed = pairs.play_again(&stored, &workers.cancellation())?;
            }
            Ok(difference(pairs.spec, &stored, &replayed))
        })?;
        mismatch.map_or_else(|| Ok(lock(&faults).clone()), |how| Err(self.changed(how)))
    }

    fn changed(self, how: String) -> Error {
        let (spec, mut help) = (self.pairs.spec, advise_fresh());
        if (0..spec.pairings.len()).any(|pairing| spec.has_program(pairing)) {
            help += "; or, if a program is unchanged but varies by itself, set `replayable = false` \
                 on it to keep them. List the files behind a script in its `inputs`, and a \
                 change to one makes a new run by itself";
        }
        let changed = format!("a player has changed since the games in {}", self.folder.display());
        Error::input(how).context(changed).help(help)
    }

    /// Asks a driver for a stored pair again, since nothing else shows that it ignores its seeds.
    /// The run is complete by now, so a failure here is only a warning.
    pub fn driver_varies(self, stored: &PairRecord) -> bool {
        let spec = self.pairs.spec;
        if spec.driver.is_none() || !spec.should_replay(stored) {
            return false;
        }
        let again = self.pairs.play_again(stored, &self.workers.cancellation());
        if again.as_ref().is_err_and(|error| error.kind() != ErrorKind::Interrupted) {
            let message = "The driver failed when it was asked for a stored pair again, so this \
                 run may not resume or replay. Its games are kept. `rungs replay` shows the fault.";
            let warning = Warning { code: "driver-unchecked", message: message.to_owned() };
            (self.observe)(Event::Warning(&warning));
        }
        again.is_ok_and(|again| difference(spec, stored, &again).is_some())
    }
}

/// Hands each of `records` to `judge` with its replay, and returns the first objection.
pub fn play_again<T: Send>(
    pairs: &PairRunner,
    workers: &Workers,
    records: impl Iterator<Item = Result<PairRecord>> + Send,
    judge: impl Fn(PairRecord, PairRecord) -> Result<Option<T>> + Sync,
) -> Result<Option<T>> {
    let cancel = workers.cancellation();
    let check =
        |stored| pairs.play_again(&stored, &cancel).and_then(|replayed| judge(stored, replayed));
    workers.find_first(records, |record| record.and_then(check).transpose())?.transpose()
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

/// Which game differs, and where, if one does.
///
/// Only a program's moves and results are compared, because what it reports of its searches may
/// depend on timing.
pub fn difference(spec: &RunSpec, stored: &PairRecord, replayed: &PairRecord) -> Option<String> {
    let is_exact = !spec.has_program(stored.pairing);
    let in_game = |game: usize| {
        let how = in_game(&stored.games[game], &replayed.games[game], is_exact)?;
        Some(format!("in its {} game, {how}", ["first", "second"][game]))
    };
    let how = if (stored.seed, &stored.opening) == (replayed.seed, &replayed.opening) {
        (0..stored.games.len()).find_map(in_game)?
    } else {
        "its seed or its opening is different".to_owned()
    };
    let [a, b] = spec.names(stored.pairing);
    Some(format!("pair {} of `{a}` against `{b}` does not replay: {how}", stored.pair + 1))
}

fn in_game(stored: &GameRecord, replayed: &GameRecord, is_exact: bool) -> Option<String> {
    let moves = stored.moves.split(' ').zip(replayed.moves.split(' '));
    if let Some(((was, now), ply)) = moves.zip(1..).find(|((was, now), _)| was != now) {
        Some(format!("ply {ply} was {was} and is now {now}"))
    } else if (&stored.scores, &stored.termination, stored.plies, &stored.moves)
        != (&replayed.scores, &replayed.termination, replayed.plies, &replayed.moves)
    {
        Some("the ending is different".to_owned())
    } else {
        let searches_differ = is_exact && stored != replayed;
        searches_differ
            .then(|| "the moves are the same but the searches behind them are not".to_owned())
    }
}
