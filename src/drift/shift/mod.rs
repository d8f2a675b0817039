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
/// more pairs the e-value has enough power alone. It grows with the steps of the score too, so there
/// are fewer where those are over four.
const MAX_PERMUTED_PAIRS: u64 = 2000;

/// The results of one step in two runs.
#[derive(Clone, Debug)]
pub struct PairedResults {
    /// A contingency table of pair indices, by the result in the earlier run and then by the result
    /// in the later one. `None` is a pair that a run did not play, or that does not count.
    counts: BTreeMap<[Option<usize>; 2], u64>,
    /// The result of a pair with a score of 1.
    steps: usize,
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
    /// `fixed_pairs` is the number of pairs that both runs play whatever their results.
    pub fn new(fixed_pairs: u64, steps: usize) -> Self {
        let fixed_pairs = fixed_pairs.min(MAX_PERMUTED_PAIRS * 2 / steps.isqrt().max(2) as u64);
        Self { counts: BTreeMap::new(), steps, fixed_pairs, differences: Vec::new() }
    }

    /// Adds the next pair of both runs, each as its score times the steps.
    pub fn add(&mut self, before: Option<usize>, now: Option<usize>) {
        *self.counts.entry([before, now]).or_default() += 1;
        if self.fixed_pairs > 0 {
            self.fixed_pairs -= 1;
            self.differences
                .extend(before.zip(now).map(|(before, now)| now as i64 - before as i64));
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
        let (mut distribution, mut observed) = (vec![1.0], 0);
        for &difference in self.differences.iter().filter(|&&difference| difference != 0) {
            let size = difference.unsigned_abs() as usize;
            observed += if (difference > 0) == (shift == Shift::Up) { size } else { 0 };
            distribution.resize(distribution.len() + size, 0.0);
            for at in (0..distribution.len()).rev() {
                let if_positive = at.checked_sub(size).map_or(0.0, |rest| distribution[rest]);
                distribution[at] = f64::midpoint(distribution[at], if_positive);
            }
        }
        distribution[observed..].iter().sum()
    }

    /// Whether the e-value reaches the threshold. The wealth at the pooled score is a cheap and
    /// close upper bound on it, so most calls need no minimisation.
    fn e_value_reaches(&self, shift: Shift, ln_threshold: f64) -> bool {
        let all = || {
            self.counts.iter().flat_map(|(cells, &count)| {
                cells.iter().flatten().map(move |&it| (it as u64, count))
            })
        };
        let (earned, pairs) =
            all().fold((0, 0), |sums, (cell, count)| (sums.0 + cell * count, sums.1 + count));
        let pooled = earned as f64 / (self.steps as u64 * pairs).max(1) as f64;
        self.ln_wealth(shift, pooled.clamp(0.001, 0.999)) >= ln_threshold
            && self.ln_e_value(shift) >= ln_threshold
    }

    /// The logarithm of the e-value. The log wealth is convex in the common score, so bisection on
    /// the sign of its slope finds the minimum.
    fn ln_e_value(&self, shift: Shift) -> f64 {
        const STEP: f64 = 1e-9;
        let at = |score| self.ln_wealth(shift, score);
        at(bisect(STEP, 1.0 - 2.0 * STEP, |score| at(score + STEP) < at(score)))
    }

    /// The logarithm of the wealth if both runs have `null_score`, averaged over the [`stakes`].
    fn ln_wealth(&self, shift: Shift, null_score: f64) -> f64 {
        let score = |cell: Option<usize>| cell.map(|cell| cell as f64 / self.steps as f64);
        let above = |cell| score(cell).map_or(0.0, |s| s / null_score - 1.0);
        let below = |cell| score(cell).map_or(0.0, |s| (null_score - s) / (1.0 - null_score));
        let gains = Vec::from_iter(self.counts.iter().map(|(&[before, now], &count)| {
            let (low, high) = if shift == Shift::Up { (before, now) } else { (now, before) };
            (count as f64, above(high), below(low))
        }));
        let (mut logs, mut weights) = (Vec::new(), 0.0);
        for (up, down, weight) in stakes() {
            let ln: f64 = gains.iter().map(|(n, a, b)| n * log(1.0 + up * a + down * b)).sum();
            logs.push((ln, weight));
            weights += weight;
        }
        let max_ln = logs.iter().map(|(ln, _)| *ln).fold(f64::MIN, f64::max);
        max_ln
            + log(logs.iter().map(|(ln, weight)| weight * exp(ln - max_ln)).sum::<f64>() / weights)
    }
}

/// The mixture of betting strategies: the stake on each of the two bets, and the strategy's weight.
/// Every total stake has the same weight, except that the largest has as much as all the others
/// together. Most steps have few pairs, and only large stakes can win much in a few pairs.
fn stakes() -> impl Iterator<Item = (f64, f64, f64)> {
    let share = |parts: usize| (parts as f64 + 1.0 / 3.0) / STAKE_GRID as f64;
    (0..STAKE_GRID).flat_map(move |total| {
        let weight = if total == STAKE_GRID - 1 { total as f64 } else { 1.0 } / (total + 1) as f64;
        (0..=total).map(move |up| (share(up), share(total - up), weight))
    })
}

#[cfg(test)]
mod tests;
