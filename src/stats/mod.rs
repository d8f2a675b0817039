//! Statistics on pairs of games, independent of any game's rules.
//!
//! Logarithms and exponentials come from `libm`, so a test stops at the same pair on any platform.

pub mod bar;
#[cfg(feature = "harness")]
pub mod early_stopping;
pub mod elo;
#[cfg(feature = "harness")]
mod figures;
#[cfg(feature = "harness")]
mod fishtest;
mod histogram;
pub mod lock;
pub mod points;
#[cfg(feature = "harness")]
pub mod ratings;
#[cfg(feature = "cli")]
pub mod sequential_t;
pub mod sprt;
#[cfg(feature = "harness")]
pub mod statistics;
pub mod stopping_rule;

use std::fmt;

use serde::{Deserialize, Serialize};

#[cfg(feature = "harness")]
pub use self::figures::Figures;
pub use self::histogram::{Counts, Histogram, Sample};

/// How many pairs were lost twice, lost and drawn, even, won and drawn, and won twice.
pub type Pentanomial = [u64; 5];

/// The judgement of a step or of a whole ladder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The bar is cleared.
    Pass,
    /// The bar is missed.
    Fail,
    /// The games ran out before the evidence decided.
    Inconclusive,
}

impl Verdict {
    /// The verdict of a whole whose parts must all pass.
    pub(crate) fn worst(parts: impl IntoIterator<Item = Self>) -> Self {
        let severity = |verdict: &Self| match verdict {
            Self::Pass => 0,
            Self::Inconclusive => 1,
            Self::Fail => 2,
        };
        parts.into_iter().max_by_key(severity).unwrap_or(Self::Pass)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Inconclusive => "inconclusive",
        })
    }
}

/// The number of games.
pub fn games(counts: &(impl Counts + ?Sized)) -> u64 {
    counts.games_per_sample() * counts.samples()
}

/// The share of the points, or a half before any game.
pub fn score(counts: &(impl Counts + ?Sized)) -> f64 {
    if counts.samples() == 0 { 0.5 } else { mean(&counts.weights(), |score| score) }
}

/// The sum of the samples' squared distances from `centre`. If their weights differ, it is that of as
/// many equal samples whose mean is as uncertain.
pub fn squared_residuals(counts: &(impl Counts + ?Sized), centre: f64) -> f64 {
    let weights = counts.weights();
    let effective_samples = weights.iter().sum::<f64>();
    if effective_samples == 0.0 {
        return 0.0;
    }
    let scale = (counts.samples() as f64 / effective_samples).powi(2);
    scale * sum(&weights, |score| (score - centre) * (score - centre))
}

/// The score of each of so many `cells`, from 0 to 1 in even steps.
fn cell_scores(cells: usize) -> impl Iterator<Item = f64> + Clone {
    (0..cells).map(move |cell| cell as f64 / (cells - 1) as f64)
}

/// The counts with each empty cell replaced by 0.001, as Fishtest does for small samples. With
/// more than five cells the floor is lower, so that all of them together get at most 0.005.
fn regularized(counts: &(impl Counts + ?Sized)) -> Vec<f64> {
    let weights = counts.weights();
    let least = 0.001 * (5.0 / weights.len() as f64).min(1.0);
    weights.iter().map(|weight| weight.max(least)).collect()
}

/// The sum of `value` over the samples' scores.
fn sum(weights: &[f64], value: impl Fn(f64) -> f64) -> f64 {
    weights
        .iter()
        .zip(cell_scores(weights.len()))
        .map(|(weight, score)| weight * value(score))
        .sum()
}

/// The mean of `value` over the samples' scores.
fn mean(weights: &[f64], value: impl Fn(f64) -> f64) -> f64 {
    sum(weights, value) / sum(weights, |_| 1.0)
}

/// The mean and the variance of a sample's score.
fn moments(weights: &[f64]) -> (f64, f64) {
    let centre = mean(weights, |score| score);
    (centre, mean(weights, |score| (score - centre) * (score - centre)))
}

/// Finds by bisection the largest point in `low..high` at which `holds` is true. `holds` must be
/// true up to some point and false beyond it.
pub fn bisect(mut low: f64, mut high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..100 {
        let middle = low.midpoint(high);
        if middle == low || middle == high {
            break;
        }
        if holds(middle) {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}
