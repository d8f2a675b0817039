//! Who plays which pair next, and the one fold that reads the results in index order.
//!
//! There is no coordinating thread: a worker that ends a pair takes the lock, folds whatever has
//! become next in order, and picks its own next pair.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError};

use super::{Stage, Workers};
use crate::analysis::Tally;
use crate::arena::PairRecord;
use crate::error::{Error, Result};
use crate::watch::lock;

/// How many pairs each thread may run ahead of the fold. It bounds memory behind a slow pair.
const LEAD_PER_THREAD: u64 = 32;

/// One pairing's pairs that have been started and not yet folded.
struct Lane<'a> {
    tally: &'a mut Tally,
    started: u64,
    /// An error waits its turn too: in a pair past the stopping point it must change nothing.
    ended: BTreeMap<u64, Result<PairRecord>>,
}

struct State<'a, F> {
    lanes: Vec<Lane<'a>>,
    keep: F,
    error: Option<Error>,
    sleepers: usize,
}

/// Plays until every tally has ended. `keep` gets each pair that is folded, in order.
pub fn play<F>(stage: &Stage, workers: &Workers, tallies: &mut [Tally], keep: F) -> Result<()>
where
    F: FnMut(&PairRecord, &Tally) -> Result<()> + Send,
{
    let watches: Vec<_> = tallies.iter().map(|_| workers.watch()).collect();
    let lanes = tallies.iter_mut();
    let lanes =
        lanes.map(|tally| Lane { started: tally.played, ended: BTreeMap::new(), tally }).collect();
    let state = Mutex::new(State { lanes, keep, error: None, sleepers: 0 });
    let changed = Condvar::new();
    let lead = LEAD_PER_THREAD * workers.count() as u64;

    workers.each(|| {
        let (mut guard, mut last) = (lock(&state), None);
        while !guard.is_over() {
            let Some((pairing, pair)) = guard.start_next(lead, last) else {
                guard.sleepers += 1;
                guard = changed.wait(guard).unwrap_or_else(PoisonError::into_inner);
                guard.sleepers -= 1;
                continue;
            };
            drop(guard);
            last = Some(pairing);
            let result = stage.play(pairing, pair, &watches[pairing]);
            guard = lock(&state);
            guard.lanes[pairing].ended.insert(pair, result);
            if guard.error.is_none() {
                guard.error = guard.fold(pairing).err();
            }
            if guard.error.is_some() {
                watches.iter().for_each(|watch| watch.unneeded.request());
            } else if guard.lanes[pairing].tally.end.is_some() {
                watches[pairing].unneeded.request();
            }
            if guard.sleepers > 0 {
                changed.notify_all();
            }
        }
    });
    lock(&state).error.take().map_or(Ok(()), Err)
}

impl<F: FnMut(&PairRecord, &Tally) -> Result<()>> State<'_, F> {
    fn is_over(&self) -> bool {
        // A shard may have no pair of some pairing.
        let is_done = |Lane { tally, .. }: &Lane| tally.end.is_some() || tally.cap == 0;
        self.error.is_some() || self.lanes.iter().all(is_done)
    }

    /// Prefers pairs that are sure to be needed, then the worker's `last` pairing, whose engines
    /// are running, and then the pairing with the fewest under way.
    fn start_next(&mut self, lead: u64, last: Option<usize>) -> Option<(usize, u64)> {
        let has_room = |Lane { tally, started, .. }: &Lane| {
            tally.end.is_none() && *started < tally.cap.min(tally.played + lead)
        };
        let lanes = self.lanes.iter_mut().enumerate().filter(|(_, lane)| has_room(lane));
        let (pairing, lane) = lanes.min_by_key(|(pairing, Lane { tally, started, .. })| {
            (
                *started >= tally.certain_pairs(),
                last != Some(*pairing),
                started - tally.played,
                *started,
            )
        })?;
        lane.started += 1;
        Some((pairing, lane.started - 1))
    }

    fn fold(&mut self, pairing: usize) -> Result<()> {
        let Lane { tally, ended, .. } = &mut self.lanes[pairing];
        while tally.end.is_none()
            && let Some(result) = ended.remove(&tally.played)
        {
            let record = result?;
            tally.add(&record);
            (self.keep)(&record, tally)?;
        }
        Ok(())
    }
}
