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
    let first = MIN_PAIRS.max(cores.div_ceil(tallies.len() as u64));
    let range = |tally: &Tally| {
        let wanted = first.max(tally.certain_pairs()).max(2 * tally.played);
        let end = wanted.min(tally.max_pairs).min(tally.played + MAX_PAIRS_PER_CORE * cores);
        tally.played..if tally.end.is_some() { tally.played } else { end }
    };
    tallies.iter().map(range).collect()
}

/// Distributes the pairs round-robin among at most `tasks` tasks, so that each gets an even share
/// of every pairing.
pub fn distribute(wave: &[Range<u64>], tasks: u64) -> Vec<Share> {
    let stride = tasks.min(wave.iter().map(|range| range.end - range.start).sum());
    let share = |task: u64| {
        let mut assigned = 0;
        let own = |range: &Range<u64>| {
            let first = range.start + (task + stride - assigned) % stride;
            assigned = (assigned + range.end - range.start) % stride;
            first..range.end
        };
        Share { stride, pairs: wave.iter().map(own).collect() }
    };
    (0..stride).map(share).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    #[test]
    fn every_pair_is_assigned_once_and_evenly() {
        let mut rng = Rng::new(1);
        for _ in 0..300 {
            let mut below = |limit| u64::from(rng.below(limit) as u32);
            let mut wave = vec![3..4, 9..9];
            for _ in 0..below(5) {
                let start = below(50);
                wave.push(start..start + below(40));
            }
            let shares = distribute(&wave, 1 + below(60));
            for (pairing, range) in wave.iter().enumerate() {
                let of = |share: &Share| -> Vec<u64> {
                    (0..share.count(pairing)).map(|nth| share.pair(pairing, nth)).collect()
                };
                let mut pairs: Vec<u64> = shares.iter().flat_map(of).collect();
                pairs.sort_unstable();
                assert_eq!(pairs, range.clone().collect::<Vec<_>>());
            }
            let totals = || shares.iter().map(Share::total);
            assert!(totals().min() >= Some(1) && totals().max() <= totals().min().map(|n| n + 1));
        }
    }
}
