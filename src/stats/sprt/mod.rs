//! The generalised sequential probability ratio test on the five pair counts.

use std::f64::consts::SQRT_2;
use std::ops::RangeInclusive;

use libm::{log, log1p};
use serde::{Deserialize, Serialize};

use super::bar::DEFAULT_RISK;
use super::{PAIR_SCORES, Pairs, Verdict, Weights, elo, games, moments, padded};
use crate::error::{Error, Result};

/// The Elo differences that may be tested.
pub const HYPOTHESES: RangeInclusive<f64> = -1000.0..=1000.0;

/// Further from 0 than this, the fit of a normalized Elo may find no distribution that has it.
const MAX_NORMALIZED: f64 = 200.0;

/// The scale that the hypotheses are on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Model {
    Logistic,
    Normalized,
}

impl Model {
    pub const ALL: [Self; 2] = [Self::Logistic, Self::Normalized];

    pub fn name(self) -> &'static str {
        match self {
            Self::Logistic => "logistic",
            Self::Normalized => "normalized",
        }
    }
}

/// A test of "the difference is `elo1`" against "it is `elo0`".
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
    pub model: Model,
    pub alpha: f64,
    pub beta: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_forfeits: Option<f64>,
}

impl Default for Sprt {
    /// A gate against regressions: a loss of 10 Elo fails, and no loss passes.
    fn default() -> Self {
        let (alpha, beta) = (DEFAULT_RISK, DEFAULT_RISK);
        Self { elo0: -10.0, elo1: 0.0, model: Model::Logistic, alpha, beta, max_forfeits: None }
    }
}

impl Sprt {
    /// Refuses a test that could not decide, or that would without evidence.
    pub fn checked(self) -> Result<Self> {
        let Self { elo0, elo1, .. } = self;
        if elo0 >= elo1 {
            return Err(Error::input(format!("elo1, {elo1}, is not above elo0, {elo0}"))
                .help("elo0 should fail and elo1 should pass, as with -10 and 0"));
        }
        if self.model == Model::Normalized && elo0.abs().max(elo1.abs()) > MAX_NORMALIZED {
            return Err(Error::input("that normalized Elo is too far from 0 to be tested").help(
                format!("keep elo0 and elo1 within {MAX_NORMALIZED}, or use the logistic model"),
            ));
        }
        if self.alpha + self.beta >= 1.0 {
            return Err(Error::input("with such an alpha and beta, the test is a toss of a coin")
                .help("lower them; 0.05 is usual"));
        }
        // Adding zero turns -0 into 0, which would otherwise be another declaration.
        Ok(Self { elo0: elo0 + 0.0, elo1: elo1 + 0.0, ..self })
    }

    /// The test of one of `pairings`, all of which must pass. Any of them can fail the whole, so
    /// they share beta. A weakened one has only to be caught once, so each keeps all of alpha.
    pub fn for_one_of(self, pairings: usize) -> Self {
        Self { beta: self.beta / pairings as f64, ..self }
    }

    /// The log-likelihood ratio.
    pub fn llr(&self, pairs: &Pairs) -> f64 {
        let weights = padded(pairs);
        self.divergence(&weights, self.elo0) - self.divergence(&weights, self.elo1)
    }

    /// The scores that `elo0` and `elo1` stand for, among results that scatter as `pairs` do.
    pub fn scores(&self, pairs: &Pairs) -> [f64; 2] {
        let deviation = (2.0 * moments(&padded(pairs)).1).sqrt();
        [self.elo0, self.elo1].map(|elo| match self.model {
            Model::Logistic => elo::to_score(elo),
            Model::Normalized => 0.5 + deviation * elo / (2.0 * elo::SCALE),
        })
    }

    /// The ratios at which the test fails and passes.
    pub fn bounds(&self) -> (f64, f64) {
        (log(self.beta / (1.0 - self.alpha)), log((1.0 - self.beta) / self.alpha))
    }

    pub fn verdict(&self, llr: f64) -> Verdict {
        match self.bounds() {
            (lower, _) if llr <= lower => Verdict::Fail,
            (_, upper) if llr >= upper => Verdict::Pass,
            _ => Verdict::Inconclusive,
        }
    }

    /// About how many games in all would decide. The ratio gets to a bound by its trend so far, or
    /// else by wandering.
    pub fn games_to_decide(&self, pairs: &Pairs) -> Option<u64> {
        let (llr, (lower, upper), so_far) = (self.llr(pairs), self.bounds(), games(pairs) as f64);
        let by_trend = so_far * if llr < 0.0 { lower / llr } else { upper / llr.abs() };
        // The first few pairs may show no spread at all.
        let variance = moments(&padded(pairs)).1.max(0.02);
        let pair_variance = match self.model {
            Model::Logistic => {
                (elo::to_score(self.elo1) - elo::to_score(self.elo0)).powi(2) / variance
            }
            Model::Normalized => ((self.elo1 - self.elo0) / elo::SCALE).powi(2) / 2.0,
        };
        let by_wandering = so_far + 2.0 * (upper - llr) * (llr - lower) / pair_variance;
        let total = by_trend.min(by_wandering).max(so_far);
        (so_far > 0.0 && total < 1e9).then(|| (total.ceil() as u64).next_multiple_of(2))
    }

    /// How much less likely the counts are under the best distribution that has this Elo.
    fn divergence(&self, weights: &Weights, elo: f64) -> f64 {
        let tilts = match self.model {
            Model::Logistic => tilts(weights, PAIR_SCORES.map(|score| score - elo::to_score(elo))),
            Model::Normalized => normalized_tilts(weights, SQRT_2 * elo / (2.0 * elo::SCALE)),
        };
        weights.iter().zip(tilts).map(|(weight, tilt)| weight * log1p(tilt)).sum()
    }
}

/// The likeliest distribution under which `constraint` averages zero divides each count by 1 plus
/// its tilt.
fn tilts(weights: &Weights, constraint: [f64; 5]) -> [f64; 5] {
    let highest = constraint.into_iter().fold(f64::MIN, f64::max);
    let lowest = constraint.into_iter().fold(f64::MAX, f64::min);
    let (mut low, mut high, mut x) = (-1.0 / highest, -1.0 / lowest, 0.0);
    // Newton's method, on the slope with its two poles multiplied out, and kept between them.
    for _ in 0..100 {
        let shares = constraint.map(|c| c / (1.0 + x * c));
        let slope: f64 = weights.iter().zip(shares).map(|(weight, s)| weight * s).sum();
        let fall: f64 = weights.iter().zip(shares).map(|(weight, s)| weight * s * s).sum();
        *(if slope > 0.0 { &mut low } else { &mut high }) = x;
        let [up, down] = [highest, lowest].map(|c| c / (1.0 + x * c));
        let next = x + slope / (fall - slope * (up + down));
        if (slope / fall).abs() * (up - down) < 1e-12 || next == x {
            break;
        }
        let next = if low < next && next < high { next } else { low.midpoint(high) };
        if next == low || next == high {
            break;
        }
        x = next;
    }
    constraint.map(|c| x * c)
}

/// The constraint on the ratio of lead to deviation is not linear, so it is met by iteration.
fn normalized_tilts(weights: &Weights, ratio: f64) -> [f64; 5] {
    let (mut fitted, mut found) = ([1.0; 5], [0.0; 5]);
    for _ in 0..10 {
        let (mean, variance) = moments(&fitted);
        let constraint = PAIR_SCORES.map(|score| {
            let spread = 1.0 + (score - mean) * (score - mean) / variance;
            score - 0.5 - ratio * variance.sqrt() * spread / 2.0
        });
        found = tilts(weights, constraint);
        fitted = std::array::from_fn(|cell| weights[cell] / (1.0 + found[cell]));
    }
    found
}

#[cfg(test)]
mod tests;
