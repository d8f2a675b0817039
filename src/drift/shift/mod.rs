//! Tests whether a step's true score differs between two runs.
//!
//! A test for two independent samples of fixed size would not hold its alpha here: each run stopped
//! at a time that depended on its results, and under one seed the n-th pairs of the two runs are
//! correlated. So two tests match up the n-th pairs of both runs, and each gets half of alpha.
//!
//! The first is an exact paired permutation test. It uses only the pairs that both runs had to play
//! whatever their results, because that sample has a fixed size.
//!
//! The second is a test by betting, and uses every pair. For a supposed common score, a wealth of 1
//! is split between a bet that one run scores above it, a bet that the other scores below it, and
//! cash. If that score is the true one, the wealth is a nonnegative martingale, however the two
//! runs' pairs depend on each other and wherever each run stops. By Ville's inequality, it then
//! reaches `1/p` with probability at most `p`. The e-value is the least wealth over all common
//! scores.

use std::collections::BTreeMap;

use libm::{exp, log};

use crate::stats::bisect;

/// Stakes lie on a grid that divides the wealth into this many parts.
const STAKE_GRID: usize = 16;

/// The most pairs that the permutation test uses. Its time is quadratic in their number, and with
/// more pairs the e-value has enough power alone. Its time also grows with the number of results
/// that a pair can have, so a table of many seats gets fewer.
const MAX_PERMUTED_PAIRS: u64 = 2000;

/// The results of one step in two runs.
#[derive(Clone, Debug)]
pub struct PairedResults {
    /// A contingency table of pair indices, by the result in the earlier run and then by the result
    /// in the later one. `None` is a pair that a run did not play, or that does not count.
    counts: BTreeMap<[Option<usize>; 2], u64>,
    /// The result of a pair with a score of 1.
    full_marks: usize,
    /// How many of the pairs still to be added belong to the sample of fixed size.
    fixed_pairs: u64,
    /// For each index in that sample so far, the later run's half points minus the earlier run's.
    differences: Vec<i64>,
}

/// Which way a true score has moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Up,
    Down,
}

impl PairedResults {
    /// Starts with no pairs. `fixed_pairs` is the number of pairs that both runs play whatever
    /// their results.
    pub fn new(fixed_pairs: u64, full_marks: usize) -> Self {
        let most_permuted = MAX_PERMUTED_PAIRS * 2 / full_marks.isqrt().max(2) as u64;
        Self {
            counts: BTreeMap::new(),
            full_marks,
            fixed_pairs: fixed_pairs.min(most_permuted),
            differences: Vec::new(),
        }
    }

    /// Adds the next pair of both runs, each as its score times the full marks.
    pub fn add(&mut self, before: Option<usize>, now: Option<usize>) {
        *self.counts.entry([before, now]).or_default() += 1;
        if self.fixed_pairs == 0 {
            return;
        }
        self.fixed_pairs -= 1;
        if let Some(before) = before
            && let Some(now) = now
        {
            self.differences.push(now as i64 - before as i64);
        }
    }

    /// The direction of a significant shift, for one step in a ladder of `steps`. A Bonferroni
    /// correction over the steps, the two directions and the two tests keeps the family-wise error
    /// rate at most `alpha`.
    pub fn shift(&self, alpha: f64, steps: usize) -> Option<Shift> {
        let level = alpha / (4 * steps) as f64;
        let is_significant = |&shift: &Shift| {
            self.permutation_p_value(shift) <= level || self.e_value_reaches(shift, -log(level))
        };
        [Shift::Up, Shift::Down].into_iter().find(is_significant)
    }

    /// The exact one-sided p-value: the probability of a sum of differences at least this far in
    /// the direction of `shift`, if each difference had a random sign.
    fn permutation_p_value(&self, shift: Shift) -> f64 {
        // The chance of each total size of those differences that point in the direction of `shift`.
        let mut distribution = vec![1.0];
        let mut observed = 0;
        for &difference in self.differences.iter().filter(|&&difference| difference != 0) {
            let size = difference.unsigned_abs() as usize;
            let direction = if difference > 0 { Shift::Up } else { Shift::Down };
            if direction == shift {
                observed += size;
            }
            distribution.resize(distribution.len() + size, 0.0);
            for total in (0..distribution.len()).rev() {
                let if_included = total.checked_sub(size).map_or(0.0, |rest| distribution[rest]);
                distribution[total] = f64::midpoint(distribution[total], if_included);
            }
        }
        distribution[observed..].iter().sum()
    }

    /// Whether the e-value reaches the threshold. The wealth at the pooled score is a cheap and
    /// close upper bound on it, so most calls need no minimisation.
    fn e_value_reaches(&self, shift: Shift, ln_threshold: f64) -> bool {
        let upper_bound = self.ln_wealth(shift, self.pooled_score().clamp(0.001, 0.999));
        upper_bound >= ln_threshold && self.ln_e_value(shift) >= ln_threshold
    }

    /// The score over the pairs of both runs together.
    fn pooled_score(&self) -> f64 {
        let mut earned = 0;
        let mut pairs = 0;
        for (results, &count) in &self.counts {
            for &result in results.iter().flatten() {
                earned += result as u64 * count;
                pairs += count;
            }
        }
        earned as f64 / (self.full_marks as u64 * pairs).max(1) as f64
    }

    /// The logarithm of the e-value. The log wealth is convex in the common score, so bisection on
    /// the sign of its slope finds the minimum.
    fn ln_e_value(&self, shift: Shift) -> f64 {
        const STEP: f64 = 1e-9;
        let ln_wealth = |score| self.ln_wealth(shift, score);
        let is_falling = |score| ln_wealth(score + STEP) < ln_wealth(score);
        ln_wealth(bisect(STEP, 1.0 - 2.0 * STEP, is_falling))
    }

    /// The logarithm of the wealth if both runs have `null_score`, as a weighted mean over the
    /// [`strategies`].
    fn ln_wealth(&self, shift: Shift, null_score: f64) -> f64 {
        let payoffs = self.payoffs(shift, null_score);
        let ln_wealths: Vec<f64> =
            strategies().map(|strategy| strategy.ln_wealth(&payoffs)).collect();

        // The largest term is factored out of the mean, so that no exponential overflows.
        let largest = ln_wealths.iter().copied().fold(f64::MIN, f64::max);
        let mut weighted_sum = 0.0;
        let mut total_weight = 0.0;
        for (strategy, ln_wealth) in strategies().zip(ln_wealths) {
            weighted_sum += strategy.weight * exp(ln_wealth - largest);
            total_weight += strategy.weight;
        }
        largest + log(weighted_sum / total_weight)
    }

    /// What the two bets pay in each cell of the contingency table. A missing pair pays nothing.
    fn payoffs(&self, shift: Shift, null_score: f64) -> Vec<Payoff> {
        let score = |result: usize| result as f64 / self.full_marks as f64;
        let gain_above = |result| score(result) / null_score - 1.0;
        let gain_below = |result| (null_score - score(result)) / (1.0 - null_score);

        let mut payoffs = Vec::new();
        for (&[before, now], &count) in &self.counts {
            let of_higher_run = if shift == Shift::Up { now } else { before };
            let of_lower_run = if shift == Shift::Up { before } else { now };
            payoffs.push(Payoff {
                count: count as f64,
                above: of_higher_run.map_or(0.0, gain_above),
                below: of_lower_run.map_or(0.0, gain_below),
            });
        }
        payoffs
    }
}

/// The net gains, for a stake of 1, in one cell of the contingency table.
struct Payoff {
    /// How many pair indices the cell has.
    count: f64,
    /// The gain of the bet that one run scores above the common score.
    above: f64,
    /// The gain of the bet that the other run scores below the common score.
    below: f64,
}

/// The shares of the wealth that a bettor stakes on each of the two bets.
struct Strategy {
    stake_above: f64,
    stake_below: f64,
    /// The strategy's weight in the mixture.
    weight: f64,
}

impl Strategy {
    fn ln_wealth(&self, payoffs: &[Payoff]) -> f64 {
        let ln_gain = |payoff: &Payoff| {
            let factor = 1.0 + self.stake_above * payoff.above + self.stake_below * payoff.below;
            payoff.count * log(factor)
        };
        payoffs.iter().map(ln_gain).sum()
    }
}

/// The mixture of betting strategies. Every total stake has the same weight, except that the largest
/// has as much as all the others together. Most steps have few pairs, and only large stakes can win
/// much in a few pairs.
fn strategies() -> impl Iterator<Item = Strategy> {
    let share = |parts: usize| (parts as f64 + 1.0 / 3.0) / STAKE_GRID as f64;
    (0..STAKE_GRID).flat_map(move |total| {
        let weight_of_total = if total == STAKE_GRID - 1 { total as f64 } else { 1.0 };
        let ways_to_split = total + 1;
        (0..=total).map(move |above| Strategy {
            stake_above: share(above),
            stake_below: share(total - above),
            weight: weight_of_total / ways_to_split as f64,
        })
    })
}

#[cfg(test)]
mod tests;
