//! Chooses the pairs of the next wave, and divides them among its tasks.

use std::ops::Range;

use crate::analysis::Tally;
use crate::store::Share;

/// The minimum number of pairs of a pairing in the first wave. Fewer are not worth the wait in the
/// queue.
const MIN_PAIRS: u64 = 30;

/// The maximum number of pairs of a pairing for each core in one wave. It bounds how many pairs can
/// be waiting for those of a lost task.
const MAX_PAIRS_PER_CORE: u64 = 1000;

/// The pairs of each pairing that the next wave plays, given the total number of `cores`.
///
/// The first wave has the pairs that are certain to be needed, and at least one for each core. Each
/// later wave doubles the pairs of every undecided pairing, so it plays at most twice as many as
/// that pairing needs.
pub fn next(tallies: &[Tally], cores: u64) -> Vec<Range<u64>> {
    let first_wave = MIN_PAIRS.max(cores.div_ceil(tallies.len() as u64));
    let next_pairs = |tally: &Tally| {
        if tally.end.is_some() {
            return tally.played..tally.played;
        }
        let wanted = first_wave.max(tally.certain_pairs()).max(2 * tally.played);
        let allowed = tally.max_pairs.min(tally.played + MAX_PAIRS_PER_CORE * cores);
        tally.played..wanted.min(allowed)
    };
    tallies.iter().map(next_pairs).collect()
}

/// Distributes the pairs round-robin among at most `tasks` tasks, so that each gets an even share
/// of every pairing.
pub fn distribute(wave: &[Range<u64>], tasks: u64) -> Vec<Share> {
    let total_pairs = wave.iter().map(|range| range.end - range.start).sum();
    let tasks = tasks.min(total_pairs);
    (0..tasks).map(|task| share_of(wave, task, tasks)).collect()
}

/// The pairs that `task` gets when those of `wave` are dealt to `tasks` tasks in turn. The deal goes
/// on from one pairing to the next.
fn share_of(wave: &[Range<u64>], task: u64, tasks: u64) -> Share {
    let mut pairs = Vec::new();
    let mut next_task = 0;
    for range in wave {
        let first = range.start + (task + tasks - next_task) % tasks;
        pairs.push(first..range.end);
        next_task = (next_task + range.end - range.start) % tasks;
    }
    Share { stride: tasks, pairs }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    #[test]
    fn every_pair_is_assigned_once_and_evenly() {
        let mut rng = Rng::new(1);
        for _ in 0..300 {
            let mut wave = vec![3..4, 9..9];
            for _ in 0..rng.below(5) {
                let start = rng.below(50);
                wave.push(start..start + rng.below(40));
            }
            let shares = distribute(&wave, 1 + rng.below(60));

            for (pairing, range) in wave.iter().enumerate() {
                let mut pairs: Vec<u64> =
                    shares.iter().flat_map(|share| share.pairs_of(pairing)).collect();
                pairs.sort_unstable();
                assert_eq!(pairs, range.clone().collect::<Vec<_>>());
            }

            let smallest = shares.iter().map(Share::total).min().unwrap();
            let largest = shares.iter().map(Share::total).max().unwrap();
            assert!(smallest >= 1 && largest <= smallest + 1);
        }
    }
}
