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
    use std::collections::BTreeMap;

    use super::*;
    use crate::seed::Rng;
    use crate::stats::Sample;
    use crate::stats::bar::{Finding, LnWealths};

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

    /// How the pairs of a level against its old self turn out.
    #[derive(Clone, Copy, Debug)]
    enum Games {
        /// Independent games that one side wins.
        NoDraws,
        /// Every game is drawn, apart from the fewest that make up the score.
        NearlyAllDraws,
        /// Every pair is even, apart from the fewest that one side wins twice. The first pairs then
        /// have no variance at all, which fools a test that estimates it.
        RareSweeps,
    }

    const KINDS: [Games; 3] = [Games::NoDraws, Games::NearlyAllDraws, Games::RareSweeps];

    impl Games {
        /// The chance of each pair score for a level that has gained `elo`. One that has not moved
        /// still wins and loses 2% of its games or pairs.
        fn chances(self, elo: f64) -> [f64; 5] {
            let score = to_score(elo);
            let noise = if elo == 0.0 { 0.02 } else { 0.0 };
            let (loss, win) = match self {
                Self::NoDraws => (1.0 - score, score),
                _ => ((1.0 - 2.0 * score).max(noise), (2.0 * score - 1.0).max(noise)),
            };
            let draw = 1.0 - loss - win;
            if let Self::RareSweeps = self {
                return [loss, 0.0, draw, 0.0, win];
            }
            let even = draw * draw + 2.0 * loss * win;
            [loss * loss, 2.0 * loss * draw, even, 2.0 * win * draw, win * win]
        }
    }

    /// Whether a level with these `chances` passes within `max_pairs`, and after how many games.
    fn play(test: &Test, chances: [f64; 5], max_pairs: u64, rng: &mut Rng) -> (bool, u64) {
        let gains = [0.0, 0.25, 0.5, 0.75, 1.0].map(|score| test.gains(Sample::whole(score)));
        let mut wealths = LnWealths::default();
        for pair in 1..=max_pairs {
            let mut roll = rng.below(1 << 40) as f64 / (1u64 << 40) as f64;
            let mut cell = 0;
            while cell < 4 && roll >= chances[cell] {
                roll -= chances[cell];
                cell += 1;
            }
            wealths.add(&gains[cell]);
            if let Some(finding) = test.finding(&wealths) {
                return (finding == Finding::Clears, 2 * pair);
            }
        }
        (false, 2 * max_pairs)
    }

    /// How many of so many `runs` pass a level that has gained `elo`.
    fn passes(games: Games, elo: f64, runs: u64, max_pairs: u64) -> u64 {
        let test = LOCK.test(8, 5);
        let chances = games.chances(elo);
        (0..runs).filter(|&seed| play(&test, chances, max_pairs, &mut Rng::new(seed)).0).count()
            as u64
    }

    /// The chance that a level passes within `max_pairs`, if all of its change of `elo` is in rare
    /// sweeps. It is summed over every number of sweeps, and so has no sampling error.
    fn chance_of_pass_with_rare_sweeps(elo: f64, max_pairs: u64) -> f64 {
        /// A number of sweeps that is less likely than this is counted as a pass.
        const NEGLIGIBLE: f64 = 1e-10;
        let test = LOCK.test(8, 5);
        let swept_cell = if elo < 0.0 { 0 } else { 4 };
        let sweep = Games::RareSweeps.chances(elo)[swept_cell];

        let mut passed = 0.0;
        let mut still_playing = BTreeMap::from([(0, 1.0)]);
        for pairs in 1..=max_pairs {
            let mut next = BTreeMap::<u64, f64>::new();
            for (sweeps, chance) in still_playing {
                *next.entry(sweeps).or_default() += chance * (1.0 - sweep);
                *next.entry(sweeps + 1).or_default() += chance * sweep;
            }
            still_playing = BTreeMap::new();
            for (sweeps, chance) in next {
                let mut counts = [0, 0, pairs - sweeps, 0, 0];
                counts[swept_cell] = sweeps;
                let finding = test.judge(&counts, false);
                if finding == Some(Finding::Clears) || chance < NEGLIGIBLE {
                    passed += chance;
                } else if finding.is_none() {
                    still_playing.insert(sweeps, chance);
                }
            }
        }
        passed
    }

    #[test]
    fn a_level_whose_whole_change_is_in_rare_sweeps_seldom_passes() {
        for elo in [-LOCK.within, LOCK.within] {
            let chance = chance_of_pass_with_rare_sweeps(elo, 100);
            assert!((0.01..=LOCK.alpha).contains(&chance), "{chance}");
        }
    }

    #[test]
    #[ignore = "a long computation"]
    fn a_level_that_moved_by_rare_sweeps_passes_at_most_alpha_of_the_time() {
        for elo in [-LOCK.within, LOCK.within] {
            let chance = chance_of_pass_with_rare_sweeps(elo, 10_000);
            println!("RareSweeps {elo:+}: {:.2}% pass", 100.0 * chance);
            assert!(chance <= LOCK.alpha);
        }
    }

    #[test]
    #[ignore = "a long simulation"]
    fn a_level_that_moved_by_the_margin_passes_at_most_alpha_of_the_time() {
        for games in [Games::NoDraws, Games::NearlyAllDraws] {
            for elo in [-LOCK.within, LOCK.within] {
                let passed = passes(games, elo, 1000, 10_000);
                println!("{games:?} {elo:+}: {passed} of 1,000 pass");
                assert!(passed <= 50);
            }
        }
    }

    #[test]
    #[ignore = "a long simulation"]
    fn an_unchanged_ladder_of_eight_passes_nine_times_in_ten() {
        let test = LOCK.test(8, 5);
        for games in KINDS {
            let mut passed = 0;
            let mut all_games = 0;
            for seed in 0..1000 {
                let mut rng = Rng::new(seed);
                let levels = [(); 8].map(|()| play(&test, games.chances(0.0), 10_000, &mut rng));
                passed += u64::from(levels.iter().all(|&(has_passed, _)| has_passed));
                all_games += levels.iter().map(|&(_, games)| games).sum::<u64>();
            }
            println!("{games:?}: {passed} of 1,000 pass, in {} games a level", all_games / 8000);
            assert!(passed >= 900);
        }
    }
}
