//! Whether a step's true score differs between two runs.
//!
//! Both runs stopped when their results said so, and under one seed their n-th pairs are alike, so
//! a test for two independent samples of fixed sizes would not hold its alpha. Two tests that read
//! the n-th pairs of both runs together have half of it each.
//!
//! The first reads the pairs that both runs had to play whatever their results. That sample has a
//! fixed size, so it asks how often swapping pairs between the runs would give as large a lead.
//!
//! The second reads every pair. For a supposed common score it splits a wealth three ways: a bet
//! that one run is above that score, a bet that the other is below it, and cash. If the score is
//! right, the wealth is a fair game however the two pairs depend on each other and wherever each
//! run stops, so it ever reaches `1/p` with probability at most `p`. The evidence is the wealth at
//! the score that fits best.

use libm::{exp, log};

use super::{PAIR_SCORES, bisect, score};

/// A wealth is split in sixteenths.
const PARTS: usize = 16;

/// Stands for a pair that a run did not play, or that does not count.
const ABSENT: usize = PAIR_SCORES.len();

/// The work of counting swaps grows with the square of the pairs, and beyond this the bet is
/// enough.
const MAX_SWAPS: u64 = 2000;

/// The results of one step in two runs.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// How many indices had each result in the earlier run and in the later one.
    counts: [[u64; ABSENT + 1]; ABSENT + 1],
    /// How many more indices both runs had to play.
    certain: u64,
    /// By how many half points the later run did better in each of those so far.
    leads: Vec<i64>,
}

/// Which way a true score has moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Up,
    Down,
}

impl Table {
    /// Both runs play `certain` pairs whatever their results.
    pub fn new(certain: u64) -> Self {
        Self { certain: certain.min(MAX_SWAPS), ..Self::default() }
    }

    /// Adds the two runs' pairs of the next index, each as a place in [`PAIR_SCORES`].
    pub fn add(&mut self, before: Option<usize>, now: Option<usize>) {
        self.counts[before.unwrap_or(ABSENT)][now.unwrap_or(ABSENT)] += 1;
        if self.certain > 0 {
            self.certain -= 1;
            self.leads.extend(before.zip(now).map(|(before, now)| now as i64 - before as i64));
        }
    }

    /// The shift of one of `steps`. If none has moved, any shows one with probability at most
    /// `alpha`, which the steps, the two directions and the two tests share.
    pub fn shift(&self, alpha: f64, steps: usize) -> Option<Shift> {
        let risk = alpha / (4 * steps) as f64;
        let is_shown = |&shift: &Shift| {
            self.chance_of_lead(shift) <= risk || self.bet_reaches(shift, -log(risk))
        };
        [Shift::Up, Shift::Down].into_iter().find(is_shown)
    }

    /// The chance of at least this lead, if each index's two pairs went to the runs by a coin.
    fn chance_of_lead(&self, shift: Shift) -> f64 {
        let (mut chances, mut won) = (vec![1.0], 0);
        for &lead in self.leads.iter().filter(|&&lead| lead != 0) {
            let size = lead.unsigned_abs() as usize;
            won += if (lead > 0) == (shift == Shift::Up) { size } else { 0 };
            chances.resize(chances.len() + size, 0.0);
            for at in (0..chances.len()).rev() {
                let if_won = at.checked_sub(size).map_or(0.0, |rest| chances[rest]);
                chances[at] = f64::midpoint(chances[at], if_won);
            }
        }
        chances[won..].iter().sum()
    }

    /// The wealth at the mean of all the pairs is near the least, which settles most calls.
    fn bet_reaches(&self, shift: Shift, ln_goal: f64) -> bool {
        let pooled = std::array::from_fn(|cell| {
            (0..=ABSENT).map(|other| self.counts[cell][other] + self.counts[other][cell]).sum()
        });
        self.ln_wealth(shift, score(&pooled).clamp(0.001, 0.999)) >= ln_goal
            && self.ln_evidence(shift) >= ln_goal
    }

    /// The logarithm of the wealth is convex in the common score, so its slope leads to the least.
    fn ln_evidence(&self, shift: Shift) -> f64 {
        const STEP: f64 = 1e-9;
        let at = |score| self.ln_wealth(shift, score);
        at(bisect(STEP, 1.0 - 2.0 * STEP, |score| at(score + STEP) < at(score)))
    }

    fn ln_wealth(&self, shift: Shift, common: f64) -> f64 {
        let above = |cell: usize| PAIR_SCORES.get(cell).map_or(0.0, |s| s / common - 1.0);
        let below =
            |cell: usize| PAIR_SCORES.get(cell).map_or(0.0, |s| (common - s) / (1.0 - common));
        let cells = || (0..=ABSENT).flat_map(|low| (0..=ABSENT).map(move |high| (low, high)));
        let count = |low: usize, high: usize| match shift {
            Shift::Up => self.counts[low][high],
            Shift::Down => self.counts[high][low],
        };
        let gains: Vec<(f64, f64, f64)> = cells()
            .filter(|&(low, high)| count(low, high) > 0)
            .map(|(low, high)| (count(low, high) as f64, above(high), below(low)))
            .collect();
        let (mut logs, mut weights) = (Vec::new(), 0.0);
        for (up, down, weight) in stakes() {
            let ln: f64 = gains.iter().map(|(n, a, b)| n * log(1.0 + up * a + down * b)).sum();
            logs.push((ln, weight));
            weights += weight;
        }
        let top = logs.iter().map(|(ln, _)| *ln).fold(f64::MIN, f64::max);
        top + log(logs.iter().map(|(ln, weight)| weight * exp(ln - top)).sum::<f64>() / weights)
    }
}

/// The stakes on the two bets, and the weight of each such split. Every total has the same weight,
/// but for the boldest, which has that of all the others: most steps are short, and only bold bets
/// win much in a few pairs.
fn stakes() -> impl Iterator<Item = (f64, f64, f64)> {
    let share = |parts: usize| (parts as f64 + 1.0 / 3.0) / PARTS as f64;
    (0..PARTS).flat_map(move |total| {
        let weight = if total == PARTS - 1 { total as f64 } else { 1.0 } / (total + 1) as f64;
        (0..=total).map(move |up| (share(up), share(total - up), weight))
    })
}

#[cfg(test)]
mod tests;
