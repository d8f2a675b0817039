//! Plays stored pairs again, to confirm that today's players are the ones that played them.

use std::path::Path;
use std::sync::Mutex;

use super::workers::Workers;
use super::{Event, Observer, PairRunner};
use crate::analysis::{FaultTotals, Faults, PairingFaults, Warning};
use crate::arena::{GameRecord, PairRecord};
use crate::cancel::lock;
use crate::error::{Error, ErrorKind, Result};
use crate::option::{FRESH, SAME_PLAYERS};
use crate::seed::Rng;
use crate::spec::RunSpec;
use crate::stats::stopping_rule::{FORFEIT_LIMIT, StoppingRule};
use crate::store::{Manifest, journal};
use crate::text::number::counted;

/// The advice for stored games that cannot be kept.
pub fn advise_fresh() -> String {
    format!("run with {FRESH} to set those games aside and play again")
}

/// The most stored pairs that are played again on a machine that only submits jobs or merges shards.
pub const SMALL_SAMPLE: u64 = 100;

/// Each pairing's share of [`SMALL_SAMPLE`].
pub fn small_sample(pairings: usize) -> u64 {
    (SMALL_SAMPLE / pairings as u64).max(1)
}

/// What a journal holds of one pairing.
#[derive(Clone, Copy, Default)]
pub struct StoredPairs {
    pub all: u64,
    /// The highest index of a stored pair, plus one.
    pub end: u64,
    /// How many of the pairs must come out the same when they are replayed.
    pub replayable: u64,
    pub faults: PairingFaults,
}

impl StoredPairs {
    pub fn add(&mut self, spec: &RunSpec, record: &PairRecord) {
        self.all += 1;
        self.end = self.end.max(record.pair + 1);
        self.replayable += u64::from(spec.should_replay(record));
        self.faults.add(record);
    }

    /// Counts `records`, and returns the counts of each pairing.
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

/// Replays the stored pairs of one run.
#[derive(Clone, Copy)]
pub struct Verifier<'a> {
    pub pairs: &'a PairRunner<'a>,
    pub workers: &'a Workers,
    /// The folder that holds the stored pairs.
    pub folder: &'a Path,
    pub observe: Observer<'a>,
}

/// Evidence that the stored games are not those of today's players.
pub struct Mismatch {
    /// What differs, in words.
    how: String,
    /// Whether a program also differs from itself, so that it may not have changed at all.
    pub is_by_chance: bool,
}

/// What came of playing stored pairs again.
struct Replays {
    /// Each pairing's faults in the replays.
    faults: Vec<PairingFaults>,
    mismatch: Option<Mismatch>,
}

impl Verifier<'_> {
    /// As [`Self::find_mismatch`], but a mismatch is an error.
    pub fn verify_sample(
        self,
        manifest: &Manifest,
        stored: &[StoredPairs],
        counts: &[u64],
        new_build: bool,
    ) -> Result<()> {
        match self.find_mismatch(manifest, stored, counts, new_build)? {
            Some(mismatch) => Err(self.changed(mismatch)),
            None => Ok(()),
        }
    }

    /// Replays `counts[pairing]` of each pairing's replayable pairs, drawn at random, to see whether
    /// one comes out differently or a program has begun to fail.
    pub fn find_mismatch(
        self,
        manifest: &Manifest,
        stored: &[StoredPairs],
        counts: &[u64],
        new_build: bool,
    ) -> Result<Option<Mismatch>> {
        let sample = self.replay_sample(manifest, stored, counts, new_build)?;
        if sample.mismatch.is_some() {
            return Ok(sample.mismatch);
        }

        // One failure in the sample may be the machine's fault. So all the pairs of such a pairing
        // are replayed, to measure its rate of failures.
        let mut counts = Vec::new();
        for (pairs, faults) in stored.iter().zip(&sample.faults) {
            counts.push(if faults.most_failures() > 0 { pairs.replayable } else { 0 });
        }
        let all = self.replay_sample(manifest, stored, &counts, false)?;
        let new_failures = (0..counts.len()).find_map(|pairing| {
            self.new_failures(pairing, &stored[pairing], &all.faults[pairing], counts[pairing])
        });
        Ok(all.mismatch.or(new_failures))
    }

    /// A mismatch if a program was within the limit on failures in the `stored` pairs, and is over
    /// it with the `faults` of this number of `replays`.
    fn new_failures(
        self,
        pairing: usize,
        stored: &StoredPairs,
        faults: &PairingFaults,
        replays: u64,
    ) -> Option<Mismatch> {
        let spec = self.pairs.spec;
        let limit = spec.stopping_rule.map_or(FORFEIT_LIMIT, StoppingRule::forfeit_limit);
        let is_over = |faults: Faults, pairs: u64| {
            faults.failures() as f64 > limit * (spec.games_per_pair() * pairs) as f64
        };
        let mut parties = faults.each().into_iter().zip(stored.faults.each());
        let has_begun_to_fail =
            parties.any(|(now, before)| is_over(now, replays) && !is_over(before, stored.all));
        if !has_begun_to_fail {
            return None;
        }
        let totals: FaultTotals = faults.by_party(spec.names(pairing)).collect();
        let how = format!(
            "they were within the limit on failures, but now a program keeps failing: in {} played \
             again, {}",
            counted(spec.games_per_pair() * replays, "game"),
            totals.in_words(),
        );
        Some(Mismatch { how, is_by_chance: false })
    }

    /// Replays `counts[pairing]` of each pairing's replayable pairs, drawn at random.
    fn replay_sample(
        self,
        manifest: &Manifest,
        stored: &[StoredPairs],
        counts: &[u64],
        new_build: bool,
    ) -> Result<Replays> {
        let spec = self.pairs.spec;
        let games = spec.games_per_pair() * counts.iter().sum::<u64>();
        if games == 0 {
            let faults = vec![PairingFaults::default(); counts.len()];
            return Ok(Replays { faults, mismatch: None });
        }
        (self.observe)(Event::Checking { games, new_build });

        // Selection sampling: each pair is drawn with the chance `wanted / candidates`, of those that
        // are left. A fixed stride could fall on one opening of a book, time after time.
        let stored_pairs: u64 = stored.iter().map(|pairs| pairs.all).sum();
        let mut rng = Rng::new(spec.seed ^ stored_pairs);
        let mut candidates: Vec<u64> = stored.iter().map(|pairs| pairs.replayable).collect();
        let mut wanted = counts.to_vec();
        let is_sampled = |record: &PairRecord| {
            let pairing = record.pairing;
            if wanted.get(pairing).is_none_or(|&count| count == 0) || !spec.should_replay(record) {
                return false;
            }
            let is_drawn = rng.below(candidates[pairing]) < wanted[pairing];
            candidates[pairing] -= 1;
            if is_drawn {
                wanted[pairing] -= 1;
            }
            is_drawn
        };
        let records = journal::all_pairs(self.folder, manifest)?;
        self.replay(journal::filter_ok(records, is_sampled))
    }

    /// Plays `records` again, and refuses them if one comes out differently. Returns each pairing's
    /// faults in the replays.
    pub fn verify(
        self,
        records: impl Iterator<Item = Result<PairRecord>> + Send,
    ) -> Result<Vec<PairingFaults>> {
        let replays = self.replay(records)?;
        match replays.mismatch {
            Some(mismatch) => Err(self.changed(mismatch)),
            None => Ok(replays.faults),
        }
    }

    fn replay(self, records: impl Iterator<Item = Result<PairRecord>> + Send) -> Result<Replays> {
        let Self { pairs, workers, observe, .. } = self;
        let spec = pairs.spec;
        let faults = Mutex::new(vec![PairingFaults::default(); spec.pairings.len()]);
        let differing = play_again(pairs, workers, records, |stored, mut replayed| {
            observe(Event::Verified(stored.games.len() as u64));
            lock(&faults)[replayed.pairing].add(&replayed);
            if let Some(warning) = failed_in_replay(&replayed) {
                observe(Event::Warning(&warning));
            }
            // A forfeit that does not recur says nothing of how the program plays.
            if replayed.has_forfeit() {
                replayed = pairs.play_again(&stored, &workers.cancellation())?;
            }
            Ok(difference(spec, &stored, &replayed).map(|how| (how, replayed)))
        })?;

        let faults = lock(&faults).clone();
        let Some((how, replayed)) = differing else {
            return Ok(Replays { faults, mismatch: None });
        };
        let is_by_chance = self.differs_from_itself(&replayed)?;
        Ok(Replays { faults, mismatch: Some(Mismatch { how, is_by_chance }) })
    }

    /// Whether new processes play a pair differently from those that have just `replayed` it.
    fn differs_from_itself(self, replayed: &PairRecord) -> Result<bool> {
        let spec = self.pairs.spec;
        if !spec.has_program(replayed.pairing) || replayed.has_forfeit() {
            return Ok(false);
        }
        self.pairs.restart_programs();
        let again = self.pairs.play_again(replayed, &self.workers.cancellation())?;
        Ok(!again.has_forfeit() && difference(spec, replayed, &again).is_some())
    }

    /// The error that refuses the stored games.
    pub fn changed(self, mismatch: Mismatch) -> Error {
        let spec = self.pairs.spec;
        let mut help = advise_fresh();
        if (0..spec.pairings.len()).any(|pairing| spec.has_program(pairing)) {
            help += &format!(
                "; or, if a program is unchanged but varies by itself, set `replayable = false` on \
                 it and add {SAME_PLAYERS} to keep them. List the files behind a script in its \
                 `inputs`, and a change to one makes a new run by itself"
            );
        }
        let changed = format!("a player has changed since the games in {}", self.folder.display());
        Error::input(mismatch.how).context(changed).help(help)
    }

    /// Finds out early whether a check's engines repeat themselves, by playing its first game again:
    /// in the same processes, which may remember it, and then in new ones, which may have new seeds.
    pub fn engines_of_check_vary(self) -> Result<bool> {
        let spec = self.pairs.spec;
        let last_pairing = spec.pairings.len() - 1;
        let has_engine = spec.players.iter().any(|player| player.engine().is_some());
        if !spec.is_check() || !has_engine || !spec.is_replayable(last_pairing) {
            return Ok(false);
        }
        // A game with a failure shows nothing here. The run itself will count such failures.
        let cancel = self.workers.cancellation();
        let first = self.pairs.play_first_game(last_pairing, &cancel)?;
        if first.has_failure() {
            return Ok(false);
        }
        let differs_now = || -> Result<bool> {
            let again = self.pairs.play_first_game(last_pairing, &cancel)?;
            Ok(!again.has_failure() && difference_in_play(&first, &again).is_some())
        };
        if differs_now()? {
            return Ok(true);
        }
        self.pairs.restart_programs();
        differs_now()
    }

    /// Asks a driver for a stored pair again, since nothing else shows that it ignores its seeds.
    /// The run is complete by now, so a failure here is only a warning.
    pub fn driver_varies(self, stored: &PairRecord) -> bool {
        let spec = self.pairs.spec;
        if spec.driver().is_none() || !spec.should_replay(stored) {
            return false;
        }
        match self.pairs.play_again(stored, &self.workers.cancellation()) {
            Ok(again) => difference(spec, stored, &again).is_some(),
            Err(error) if error.kind() == ErrorKind::Interrupted => false,
            Err(_) => {
                let message = "The driver failed when it was asked for a stored pair again, so \
                    this run may not resume or replay. Its games are kept. `rungs replay` shows \
                    the fault.";
                let warning = Warning { code: "driver-unchecked", message: message.to_owned() };
                (self.observe)(Event::Warning(&warning));
                false
            }
        }
    }
}

/// Plays each of `records` again, and calls `compare` with the stored pair and the new one. Returns
/// the first error, or the first `Some` that `compare` returns.
pub fn play_again<T: Send>(
    pairs: &PairRunner,
    workers: &Workers,
    records: impl Iterator<Item = Result<PairRecord>> + Send,
    compare: impl Fn(PairRecord, PairRecord) -> Result<Option<T>> + Sync,
) -> Result<Option<T>> {
    let cancel = workers.cancellation();
    let replay_and_compare = |stored: Result<PairRecord>| {
        let stored = stored?;
        let replayed = pairs.play_again(&stored, &cancel)?;
        compare(stored, replayed)
    };
    let first = workers.find_first(records, |stored| replay_and_compare(stored).transpose())?;
    first.transpose()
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
    let has_same_start = stored.seed == replayed.seed && stored.opening == replayed.opening;
    let how = if has_same_start {
        difference_in_games(spec, stored, replayed)?
    } else {
        "its seed or its opening is different".to_owned()
    };
    let [a, b] = spec.names(stored.pairing);
    Some(format!("pair {} of `{a}` against `{b}` does not replay: {how}", stored.pair + 1))
}

/// Says which game of a pair is the first to differ, and how.
fn difference_in_games(
    spec: &RunSpec,
    stored: &PairRecord,
    replayed: &PairRecord,
) -> Option<String> {
    let compares_searches = !spec.has_program(stored.pairing);
    for (game, stored_game) in stored.games.iter().enumerate() {
        let replayed_game = &replayed.games[game];
        let how = match difference_in_play(stored_game, replayed_game) {
            Some(how) => how,
            None if compares_searches && stored_game != replayed_game => {
                "the moves are the same but the searches behind them are not".to_owned()
            }
            None => continue,
        };
        return Some(match game {
            0 => format!("in its first game, {how}"),
            1 => format!("in its second game, {how}"),
            _ => format!("in its game {}, {how}", game + 1),
        });
    }
    None
}

/// Says how the moves or the endings of two games differ, if they do.
fn difference_in_play(stored: &GameRecord, replayed: &GameRecord) -> Option<String> {
    let moves = stored.moves.split(' ').zip(replayed.moves.split(' '));
    for (index, (was, now)) in moves.enumerate() {
        if was != now {
            return Some(format!("ply {} was {was} and is now {now}", index + 1));
        }
    }
    let ends_alike = stored.scores == replayed.scores
        && stored.termination == replayed.termination
        && stored.plies == replayed.plies
        && stored.moves == replayed.moves;
    if ends_alike { None } else { Some("the ending is different".to_owned()) }
}
