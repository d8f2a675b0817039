//! The lock: an anytime-valid equivalence test of a level against its old self.
//!
//! It is two one-sided tests by betting, one at each end of the margin. They assume only that a
//! pair's score lies between 0 and 1. So the error rates also hold where the scores' variance is
//! misleadingly small, as when nearly all pairs are even and the rest are won twice.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::bar::{Bar, Opponents, Rule, Test};
use super::elo::to_score;

/// The margins that a user may give, in Elo. The bets cannot resolve much less than the smallest.
pub const MARGINS: RangeInclusive<f64> = 10.0..=400.0;

/// The margin of a retuning for which the user gives none.
pub const DEFAULT_MARGIN: f64 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    /// How many Elo a level may have moved, either way.
    pub within: f64,
    /// The most that the chance of a pass may be, if a level has moved by `within` or more.
    pub alpha: f64,
    /// The most that the chance of a fail may be, if no level has moved by more than `within`.
    pub beta: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_forfeits: Option<f64>,
}

impl Lock {
    /// The same demand as a bar and a ceiling on a level's score against its old self.
    pub fn as_bar(self) -> Bar {
        Bar {
            score: to_score(-self.within),
            max_score: Some(to_score(self.within)),
            alpha: self.alpha,
            rule: Rule::Sequential { beta: self.beta, min_games: 0 },
            max_forfeits: self.max_forfeits,
            opponents: Opponents::Next,
            points: None,
        }
    }

    /// The test of one of so many `levels`, on histograms of so many `cells`.
    pub fn test(self, levels: usize, cells: usize) -> Test {
        Test::between(self.as_bar(), levels, 1, cells)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;
    use crate::stats::bar::Finding;

    const LOCK: Lock = Lock { within: 50.0, alpha: 0.05, beta: 0.05, max_forfeits: None };

    #[test]
    fn identical_play_passes_after_the_same_few_pairs_in_a_ladder_of_any_size() {
        for levels in [1, 8, 100] {
            let test = LOCK.test(levels, 5);
            let decides = |even: &u64| test.judge(&[0, 0, *even, 0, 0], false).is_some();
            assert_eq!((1..100).find(decides), Some(29));
            assert_eq!(test.judge(&[0, 0, 29, 0, 0], false), Some(Finding::Clears));
        }
    }

    /// Such a level has no variance at all in its first pairs, which is what fools a test that
    /// estimates the variance.
    #[test]
    fn a_level_whose_whole_change_is_in_rare_sweeps_seldom_passes() {
        const RUNS: u64 = 400;
        let test = LOCK.test(1, 5);
        let sweeps_per_million = (2e6 * (to_score(LOCK.within) - 0.5)).ceil() as u64;
        for swept_cell in [0, 4] {
            let passes = |seed: &u64| {
                let mut rng = Rng::new(*seed);
                let mut pairs = [0; 5];
                for _ in 0..100 {
                    let is_sweep = rng.below(1_000_000) < sweeps_per_million;
                    pairs[if is_sweep { swept_cell } else { 2 }] += 1;
                    if let Some(finding) = test.judge(&pairs, false) {
                        return finding == Finding::Clears;
                    }
                }
                false
            };
            let passed = (0..RUNS).filter(passes).count() as u64;
            assert!((1..=RUNS / 20).contains(&passed), "{passed}");
        }
    }
}
