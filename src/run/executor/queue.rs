//! Decides which pair a free worker plays next, and takes in the pairs that have ended.
//!
//! A tally takes its pairs in index order, so later pairs wait for a slow one. Workers play on past
//! it, and prefer the pairs that are most likely to be needed.

use std::collections::BTreeSet;

use crate::analysis::Tally;
use crate::arena::PairRecord;
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::run::PairRunner;
use crate::run::pair_runner::Unfinished;
use crate::run::recorder::Recorder;

/// How many pairs for each thread a pairing may be ahead of its slowest pair, before its pairs
/// become a last resort.
const USUAL_LEAD: u64 = 32;

/// How many pairs for each thread a pairing may be ahead at the most. Each pair that waits takes
/// about 80 bytes of memory.
const MAX_LEAD: u64 = 4096;

/// How likely the next pair of a pairing is to be used, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// The stopping rule cannot decide before this pair.
    Certain,
    /// The stopping rule may decide before this pair.
    Likely,
    /// The stopping rule will probably decide on the earlier pairs that wait behind a slow one.
    Doubtful,
}

/// A pairing's place in the queue. The fields are compared in order, and the least is played next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    need: Need,
    running: u64,
    next: u64,
    pairing: usize,
}

/// A pair that a worker has been given.
#[derive(Clone, Copy)]
pub struct StartedPair {
    pub pairing: usize,
    /// The pair's place among those of its pairing that this process plays.
    pub nth: u64,
}

/// A pair that could not be played.
struct FailedPair {
    nth: u64,
    error: Error,
}

/// The progress of one pairing. Its pairs are counted within the share that this process plays.
struct PairingState<'a> {
    tally: &'a mut Tally,
    /// The next pair to start.
    next: u64,
    /// How many pairs are being played.
    running: u64,
    /// The earliest pair that could not be played. Its error counts only once the tally reaches it,
    /// since a pair past the stopping point must change nothing.
    failure: Option<FailedPair>,
    /// The pairing's entry in the queue, while it has a pair to start.
    priority: Option<Priority>,
}

impl<'a> PairingState<'a> {
    fn new(tally: &'a mut Tally) -> Self {
        Self { next: tally.played, tally, running: 0, failure: None, priority: None }
    }

    /// How much the next pair is needed, or `None` if it may not be started.
    fn need(&self, threads: u64) -> Option<Need> {
        let tally = &self.tally;
        if tally.end.is_some() || self.failure.is_some() || self.next >= tally.max_pairs {
            return None;
        }
        let lead_per_thread = self.next.saturating_sub(tally.played) / threads;
        if lead_per_thread >= MAX_LEAD {
            None
        } else if self.next < tally.certain_pairs() {
            Some(Need::Certain)
        } else if lead_per_thread >= USUAL_LEAD {
            Some(Need::Doubtful)
        } else {
            Some(Need::Likely)
        }
    }

    /// The error of the pair that the tally needs next, if that pair failed.
    fn blocking_error(&self) -> Option<Error> {
        let failure = self.failure.as_ref()?;
        let is_needed = failure.nth == self.tally.played && self.tally.end.is_none();
        is_needed.then(|| failure.error.clone())
    }
}

pub struct PairQueue<'a, 'r> {
    pub recorder: &'a mut Recorder<'r>,
    /// How many workers are waiting for a pair to start.
    pub idle_workers: usize,
    pairs: &'a PairRunner<'a>,
    cancellations: &'a [Cancellation],
    threads: u64,
    pairings: Vec<PairingState<'a>>,
    /// The pairings that have a pair to start.
    ready: BTreeSet<Priority>,
    /// How many pairings have not ended.
    open_pairings: usize,
    /// The first error, which ends the run.
    error: Option<Error>,
}

impl<'a, 'r> PairQueue<'a, 'r> {
    pub fn new(
        pairs: &'a PairRunner<'a>,
        recorder: &'a mut Recorder<'r>,
        cancellations: &'a [Cancellation],
        threads: u64,
        tallies: &'a mut [Tally],
    ) -> Self {
        // A shard may have no pair of some pairing.
        let open_pairings =
            tallies.iter().filter(|tally| tally.end.is_none() && tally.max_pairs > 0).count();
        let mut queue = Self {
            recorder,
            idle_workers: 0,
            pairs,
            cancellations,
            threads,
            pairings: tallies.iter_mut().map(PairingState::new).collect(),
            ready: BTreeSet::new(),
            open_pairings,
            error: None,
        };
        for pairing in 0..queue.pairings.len() {
            queue.requeue(pairing);
        }
        queue
    }

    /// Whether the run has failed, or every pairing has ended.
    pub fn is_over(&self) -> bool {
        self.error.is_some() || self.open_pairings == 0
    }

    pub fn into_error(self) -> Option<Error> {
        self.error
    }

    /// Starts a pair of the first pairing in the queue. If the worker's `last_pairing` is needed as
    /// much, it stays with that one, since its engines are running.
    pub fn start_next(&mut self, last_pairing: Option<usize>) -> Option<StartedPair> {
        let first = *self.ready.first()?;
        let chosen = match last_pairing.and_then(|pairing| self.pairings[pairing].priority) {
            Some(last) if last.need == first.need => last,
            _ => first,
        };
        let state = &mut self.pairings[chosen.pairing];
        state.next += 1;
        state.running += 1;
        self.requeue(chosen.pairing);
        Some(StartedPair { pairing: chosen.pairing, nth: chosen.next })
    }

    /// Takes in the `result` of a pair, with its `line` of the journal. Finished games are stored even
    /// after the run has failed.
    pub fn finish(
        &mut self,
        StartedPair { pairing, nth }: StartedPair,
        result: Result<PairRecord, Box<Unfinished>>,
        line: &[u8],
    ) {
        let state = &mut self.pairings[pairing];
        state.running -= 1;
        if state.tally.end.is_some() {
            return;
        }

        let stored = match result {
            Ok(record) => self.recorder.record(record, Some(line), state.tally),
            Err(unfinished) => {
                let Unfinished { error, first_game } = *unfinished;
                if state.failure.as_ref().is_none_or(|known| nth < known.nth) {
                    state.failure = Some(FailedPair { nth, error });
                }
                let key = (pairing, self.pairs.index(pairing, nth));
                match first_game {
                    Some(game) => self.recorder.record_half(key, game),
                    None => Ok(()),
                }
            }
        };

        if state.tally.end.is_some() {
            self.open_pairings -= 1;
            self.cancellations[pairing].unneeded.request();
        }
        if let Some(error) = stored.err().or_else(|| state.blocking_error()) {
            self.fail(error);
        }
        self.requeue(pairing);
    }

    /// Ends the run with `error`, unless it has failed already.
    pub fn fail(&mut self, error: Error) {
        if self.error.is_some() {
            return;
        }
        self.error = Some(error);
        for cancel in self.cancellations {
            cancel.unneeded.request();
        }
    }

    /// Puts a pairing at its place in the queue, or takes it out if it has no pair to start.
    fn requeue(&mut self, pairing: usize) {
        let state = &mut self.pairings[pairing];
        if let Some(old) = state.priority.take() {
            self.ready.remove(&old);
        }
        // A resumed run may have stored pairs after a gap.
        while self.recorder.holds(pairing, self.pairs.index(pairing, state.next)) {
            state.next += 1;
        }
        if let Some(need) = state.need(self.threads) {
            let priority = Priority { need, running: state.running, next: state.next, pairing };
            state.priority = Some(priority);
            self.ready.insert(priority);
        }
    }
}
