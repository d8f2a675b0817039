//! Plays a tuning's pairs on all workers, and adds their results to the [`Tuner`] in index order.
//!
//! A pair's values depend only on pairs well before it. So workers seldom wait, and neither their
//! number nor an interruption changes any value.

use std::sync::{Condvar, Mutex, PoisonError};

use super::Rng;
use super::games::Games;
use super::journal::{Journal, PairResult};
use super::method::{Sides, Tuner};
use crate::arena::PairRecord;
use crate::cancel::{Cancellation, lock};
use crate::error::{Error, ErrorKind, Result};
use crate::option::{FRESH, MOVE_TIMEOUT};
use crate::run::Observer;
use crate::seed::{Purpose, derive};
use crate::store::Folder;

/// A tuning is given up if, after this many pairs, over nine in ten have had a forfeit.
const PAIRS_TO_GIVE_UP: u64 = 200;

/// The most pairs whose failures get transcripts, each time that a tuning is played on.
const MAX_TRANSCRIPTS: u32 = 50;

/// A tuning as far as its journal goes without a gap.
pub struct TuningSearch {
    pub tuner: Tuner,
    pub journal: Journal,
    /// The lowest value of each parameter that was played, and the highest.
    pub extremes: Sides,
    /// How many of the tuner's pairs had a forfeit.
    pub forfeits: u64,
    seed: u64,
    /// How many pairs the tuning is to have. The journal may have more.
    wanted: u64,
}

/// The values of the pair with this index, or `None` until the `tuner` has enough results.
pub fn sides_of(tuner: &Tuner, seed: u64, pair: u64) -> Option<Sides> {
    tuner.sides(pair, &mut Rng::new(derive(seed, Purpose::Search, pair)))
}

impl TuningSearch {
    pub fn new(games: &Games, journal: Journal, wanted: u64) -> Result<Self> {
        let start = games.subject.start_values();
        let mut search = Self {
            tuner: games.subject.new_tuner(),
            journal,
            extremes: [start.clone(), start],
            forfeits: 0,
            seed: games.spec().seed,
            wanted,
        };
        search.add_stored()?;
        Ok(search)
    }

    pub fn sides(&self, pair: u64) -> Option<Sides> {
        sides_of(&self.tuner, self.seed, pair)
    }

    /// Adds to the tuner each stored result that is next in order.
    fn add_stored(&mut self) -> Result<()> {
        while self.tuner.pairs() < self.wanted
            && let Some(result) = self.journal.results.get(&self.tuner.pairs())
            && let Some(sides) = self.sides(result.pair)
        {
            self.tuner.add(&sides, result.score);
            self.forfeits += u64::from(result.forfeit);
            let [lowest, highest] = &mut self.extremes;
            for (index, &value) in sides.iter().flat_map(|side| side.iter().enumerate()) {
                lowest[index] = lowest[index].min(value);
                highest[index] = highest[index].max(value);
            }

            let pairs = self.tuner.pairs();
            if pairs >= PAIRS_TO_GIVE_UP && 10 * self.forfeits > 9 * pairs {
                let message = format!("{} of {pairs} pairs had a forfeit", self.forfeits);
                return Err(Error::broken(message).help(format!(
                    "tuning/forfeits/ in the run folder has transcripts. Mend the player, narrow \
                     the ranges, or raise {MOVE_TIMEOUT} and add {FRESH}"
                )));
            }
        }
        Ok(())
    }

    /// Plays the missing pairs. `progress` is told now and then how many pairs the tuner has.
    pub fn play(
        self,
        games: &Games,
        folder: &Folder,
        observe: Observer,
        progress: &dyn Fn(u64),
    ) -> Result<Self> {
        let workers = &games.runner.workers;
        let state = State { next: self.tuner.pairs(), search: self, transcripts: 0, error: None };
        let shared = Shared {
            games,
            folder,
            observe,
            cancel: workers.cancellation(),
            state: Mutex::new(state),
            changed: Condvar::new(),
        };
        let tick = || {
            let pairs = lock(&shared.state).search.tuner.pairs();
            progress(pairs);
        };
        workers.each(|| shared.work(), tick)?;

        let State { mut search, error, .. } =
            shared.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        progress(search.tuner.pairs());
        search.journal.sync()?;
        // A file that has changed may be the cause of any other error, so it is reported first.
        games.spec().sources.inputs.check()?;
        error.map_or(Ok(search), Err)
    }
}

struct State {
    search: TuningSearch,
    /// The first pair that no worker has taken.
    next: u64,
    /// How many pairs have had their transcripts written.
    transcripts: u32,
    error: Option<Error>,
}

/// What all workers share.
struct Shared<'a> {
    games: &'a Games<'a>,
    folder: &'a Folder,
    observe: Observer<'a>,
    cancel: Cancellation,
    state: Mutex<State>,
    /// Wakes the workers whose next pair had no values yet.
    changed: Condvar,
}

impl Shared<'_> {
    /// The loop of one worker. It holds the lock except while it plays or waits.
    fn work(&self) {
        let mut state = lock(&self.state);
        while state.error.is_none() && state.next < state.search.wanted {
            let pair = state.next;
            if state.search.journal.results.contains_key(&pair) {
                state.next += 1;
                continue;
            }
            let Some(sides) = state.search.sides(pair) else {
                state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            state.next += 1;
            drop(state);

            let played = self.play(pair, &sides);

            state = lock(&self.state);
            if state.error.is_none()
                && let Err(error) = played.and_then(|played| self.store(&mut state, played))
            {
                state.error = Some(error);
                self.cancel.unneeded.request();
            }
            self.changed.notify_all();
        }
    }

    fn store(&self, state: &mut State, played: Played) -> Result<()> {
        let spec = self.games.spec();
        spec.sources.inputs.check()?;
        let result = match played {
            Played::Games(record) => {
                if record.has_failure() && state.transcripts < MAX_TRANSCRIPTS {
                    state.transcripts += 1;
                    self.folder.write_transcripts(record.key(), &record.games)?;
                }
                PairResult::of(&record, spec.seating())
            }
            Played::Walkover(result) => result,
        };
        state.search.journal.append(result)?;
        state.search.add_stored()
    }

    /// Plays a pair. If a program breaks down only at a side's values, as an engine that then fails to
    /// start, that side loses. An error would stop the tuning at this pair each time that it is resumed.
    fn play(&self, pair: u64, [first, second]: &Sides) -> Result<Played> {
        let error = match self.games.play(pair, [first, second], &self.cancel, self.observe) {
            Ok(record) => return Ok(Played::Games(record)),
            Err(error) if error.kind() == ErrorKind::Broken => error,
            Err(error) => return Err(error),
        };

        let start = &self.games.subject.start_values();
        let can_play =
            |values: &[f64]| match self.games.play(pair, [values, start], &self.cancel, &|_| {}) {
                Ok(_) => Ok(true),
                Err(error) if error.kind() == ErrorKind::Broken => Ok(false),
                Err(error) => Err(error),
            };
        let score = match (can_play(first)?, can_play(second)?) {
            (true, true) => return Err(error),
            _ if !can_play(start)? => return Err(error),
            (true, false) => 1.0,
            (false, true) => 0.0,
            (false, false) => 0.5,
        };
        Ok(Played::Walkover(PairResult { pair, score, forfeit: true, moves: 0 }))
    }
}

enum Played {
    Games(PairRecord),
    /// A side could not play at its values.
    Walkover(PairResult),
}
