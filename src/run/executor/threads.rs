//! Plays pairs on this process's threads, and decides which worker plays which pair next.
//!
//! There is no coordinating thread: a worker that ends a pair takes the lock, stores the pair, and
//! picks its own next one.

use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Instant;

use crate::analysis::Tally;
use crate::arena::PairRecord;
use crate::cancel::{Cancellation, lock};
use crate::error::{Error, ErrorKind, Result};
use crate::run::pair_runner::Unfinished;
use crate::run::recorder::Recorder;
use crate::run::workers::Workers;
use crate::run::{Event, Observer, PairRunner};
use crate::store::journal;

/// How many pairs for each thread a pairing may be ahead of its slowest pair, before its pairs
/// become a last resort.
const USUAL_LEAD: u64 = 32;

/// How many it may be ahead at the most. Each pair that waits takes about 80 bytes of memory.
const MAX_LEAD: u64 = 4096;

/// How likely the next pair of a pairing is to be used, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Certain,
    /// The test may stop before it.
    Likely,
    /// So many pairs before it are waiting for a slow one that the test has probably stopped.
    Doubtful,
}

/// A pairing's place in the queue. The least is played next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    need: Need,
    running: u64,
    next: u64,
    pairing: usize,
}

/// The progress of one pairing. Its pairs are counted within the share that this process plays.
struct PairingState<'a> {
    tally: &'a mut Tally,
    /// The next pair to start, and how many are being played.
    next: u64,
    running: u64,
    /// The earliest pair that could not be played. Its error waits for its turn, since past the
    /// stopping point it must change nothing.
    failure: Option<(u64, Error)>,
    /// Set while it has a pair to start.
    priority: Option<Priority>,
}

struct State<'a, 'k> {
    pairs: &'a PairRunner<'a>,
    recorder: &'a mut Recorder<'k>,
    cancellations: &'a [Cancellation],
    threads: u64,
    pairings: Vec<PairingState<'a>>,
    queue: BTreeSet<Priority>,
    /// How many pairings have not ended.
    open: usize,
    error: Option<Error>,
    sleepers: usize,
}

/// Plays until every tally has ended.
pub fn play(
    pairs: &PairRunner,
    workers: &Workers,
    tallies: &mut [Tally],
    recorder: &mut Recorder,
    observe: Observer,
) -> Result<()> {
    let cancellations: Vec<_> = tallies.iter().map(|_| workers.cancellation()).collect();
    let state =
        Mutex::new(State::new(pairs, recorder, &cancellations, workers.count() as u64, tallies));
    let changed = Condvar::new();
    let work = || {
        let (mut guard, mut last, mut line) = (lock(&state), None, Vec::new());
        while guard.error.is_none() && guard.open > 0 {
            let Some((pairing, nth)) = guard.start_next(last) else {
                guard.sleepers += 1;
                guard = changed.wait(guard).unwrap_or_else(PoisonError::into_inner);
                guard.sleepers -= 1;
                continue;
            };
            let pair = pairs.index(pairing, nth);
            let first_game = guard.recorder.half_pairs.get(&(pairing, pair)).cloned();
            drop(guard);
            last = Some(pairing);
            let result =
                pairs.play_rest((pairing, pair), first_game, &cancellations[pairing], observe);
            // Encoding before the lock is taken keeps the other workers from waiting.
            line.clear();
            result.iter().for_each(|record| journal::encode(&mut line, record));
            guard = lock(&state);
            guard.finish(pairing, nth, result, &line);
            if guard.sleepers > 0 {
                changed.notify_all();
            }
        }
    };
    let (began, has_driver) = (Instant::now(), pairs.spec.driver.is_some());
    let mut slow_after = has_driver.then(|| workers.cancellation().slow_answer());
    let tick = || {
        let mut guard = lock(&state);
        if let Err(error) = guard.recorder.flush_if_due() {
            guard.fail(error);
            changed.notify_all();
        } else if guard.recorder.games == 0
            && slow_after.take_if(|it| began.elapsed() >= *it).is_some()
        {
            observe(Event::DriverIsSlow);
        }
    };
    let started = workers.each(work, tick);
    let State { error, recorder, .. } = state.into_inner().unwrap_or_else(PoisonError::into_inner);
    if error.is_none() && started.is_ok() {
        recorder.half_pairs.clear();
    }
    let error = error.map(|error| match (error.kind(), error.advice()) {
        (ErrorKind::Broken, Some(help)) if has_driver && recorder.has_folder() => {
            let help = format!("{help}. The games so far are kept");
            error.help(help)
        }
        _ => error,
    });
    // A changed file comes first, since it may be why a program failed.
    recorder.sync().and(started).and(error.map_or(Ok(()), Err))
}

impl<'a, 'k> State<'a, 'k> {
    fn new(
        pairs: &'a PairRunner<'a>,
        recorder: &'a mut Recorder<'k>,
        cancellations: &'a [Cancellation],
        threads: u64,
        tallies: &'a mut [Tally],
    ) -> Self {
        // A shard may have no pair of some pairing.
        let open =
            tallies.iter().filter(|tally| tally.end.is_none() && tally.max_pairs > 0).count();
        let state_of = |tally: &'a mut Tally| PairingState {
            next: tally.played,
            tally,
            running: 0,
            failure: None,
            priority: None,
        };
        let (pairings, queue) = (tallies.iter_mut().map(state_of).collect(), BTreeSet::new());
        let mut state = Self {
            pairs,
            recorder,
            cancellations,
            threads,
            pairings,
            queue,
            open,
            error: None,
            sleepers: 0,
        };
        (0..state.pairings.len()).for_each(|pairing| state.requeue(pairing));
        state
    }

    /// Puts a pairing at its place in the queue, or takes it out if it has no pair to start.
    fn requeue(&mut self, pairing: usize) {
        let PairingState { tally, next, running, failure, priority } = &mut self.pairings[pairing];
        if let Some(old) = priority.take() {
            self.queue.remove(&old);
        }
        while self.recorder.holds(pairing, self.pairs.index(pairing, *next)) {
            *next += 1;
        }
        let lead = next.saturating_sub(tally.played);
        if tally.end.is_some() || failure.is_some() || *next >= tally.max_pairs {
            return;
        }
        let need = match lead / self.threads {
            MAX_LEAD.. => return,
            _ if *next < tally.certain_pairs() => Need::Certain,
            USUAL_LEAD.. => Need::Doubtful,
            _ => Need::Likely,
        };
        let new = Priority { need, running: *running, next: *next, pairing };
        self.queue.insert(*priority.insert(new));
    }

    /// Takes the first pairing of the queue, or the worker's `last` one if that is needed as much,
    /// since its engines are running.
    fn start_next(&mut self, last: Option<usize>) -> Option<(usize, u64)> {
        let first = *self.queue.first()?;
        let last = last.and_then(|pairing| self.pairings[pairing].priority);
        let Priority { pairing, next, .. } =
            last.filter(|it| it.need == first.need).unwrap_or(first);
        self.pairings[pairing].next += 1;
        self.pairings[pairing].running += 1;
        self.requeue(pairing);
        Some((pairing, next))
    }

    /// Takes in the `nth` pair of a pairing, with its `line` of the journal. Even after an error, what was finished is stored.
    fn finish(
        &mut self,
        pairing: usize,
        nth: u64,
        result: Result<PairRecord, Box<Unfinished>>,
        line: &[u8],
    ) {
        let PairingState { tally, running, failure, .. } = &mut self.pairings[pairing];
        *running -= 1;
        if tally.end.is_some() {
            return;
        }
        let stored = match result.map_err(|unfinished| *unfinished) {
            Ok(record) => self.recorder.record(record, Some(line), tally),
            Err(Unfinished { error, first_game }) => {
                if failure.as_ref().is_none_or(|(earlier, _)| nth < *earlier) {
                    *failure = Some((nth, error));
                }
                let pair = (pairing, self.pairs.index(pairing, nth));
                first_game.map_or(Ok(()), |game| self.recorder.record_half(pair, game))
            }
        };
        let due = failure.as_ref().filter(|(nth, _)| *nth == tally.played && tally.end.is_none());
        let error = stored.err().or(due.map(|(_, error)| error.clone()));
        if tally.end.is_some() {
            self.open -= 1;
            self.cancellations[pairing].unneeded.request();
        }
        error.into_iter().for_each(|error| self.fail(error));
        self.requeue(pairing);
    }

    /// Ends the run with its first error.
    fn fail(&mut self, error: Error) {
        if self.error.is_none() {
            self.error = Some(error);
            self.cancellations.iter().for_each(|cancel| cancel.unneeded.request());
        }
    }
}
