//! The generalised sequential probability ratio test (GSPRT) on pentanomial counts, which are the
//! numbers of pairs with each of the five scores.

use std::ops::RangeInclusive;

use libm::{log, log1p};
use serde::{Deserialize, Serialize};

use super::bar::DEFAULT_RISK;
use super::{Counts, Verdict, cell_scores, elo, games, moments, regularized};
use crate::error::{Error, Result};

/// The Elo differences that may be tested.
pub const HYPOTHESES: RangeInclusive<f64> = -1000.0..=1000.0;

/// The largest normalized Elo, in absolute value, that may be tested. Beyond it, the constrained
/// fit may find no distribution with that Elo.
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
    /// A non-regression test: a loss of 10 Elo fails, and an unchanged strength passes.
    fn default() -> Self {
        let (alpha, beta) = (DEFAULT_RISK, DEFAULT_RISK);
        Self { elo0: -10.0, elo1: 0.0, model: Model::Logistic, alpha, beta, max_forfeits: None }
    }
}

impl Sprt {
    /// Refuses parameters with which the test could never decide, or would decide without evidence.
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
            return Err(Error::input("alpha and beta add up to 1 or more")
                .help("such a test is no better than chance; lower them, usually to 0.05 each"));
        }
        // Adding zero turns -0 into 0. Otherwise the two would give a run different hashes.
        Ok(Self { elo0: elo0 + 0.0, elo1: elo1 + 0.0, ..self })
    }

    /// The test for one of several `pairings` that must all pass. A false failure of any one fails
    /// the whole, so beta is divided among them (Bonferroni). A false pass of the whole needs the
    /// weakened pairing itself to pass, so each keeps all of alpha.
    pub fn for_one_of(self, pairings: usize) -> Self {
        Self { beta: self.beta / pairings as f64, ..self }
    }

    /// The log-likelihood ratio.
    pub fn llr(&self, counts: &(impl Counts + ?Sized)) -> f64 {
        let (weights, games) = (regularized(counts), counts.games_per_sample() as f64);
        self.divergence(&weights, games, self.elo0) - self.divergence(&weights, games, self.elo1)
    }

    /// The log-likelihood ratio of losses, draws and wins, with the hypotheses taken as BayesElo.
    pub fn bayes_elo_llr(&self, counts @ [losses, _, wins]: [u64; 3]) -> f64 {
        if wins == 0 || losses == 0 {
            return 0.0;
        }
        let total: f64 = regularized(&counts).iter().sum();
        let log_odds_against = |count: u64| log(total / count as f64 - 1.0);
        let draw_elo = elo::SCALE * log_odds_against(wins).midpoint(log_odds_against(losses));
        let [elo0, elo1] = [self.elo0, self.elo1].map(|it| {
            elo::from_score(elo::to_score(it - draw_elo).midpoint(elo::to_score(it + draw_elo)))
        });
        Self { elo0, elo1, model: Model::Logistic, ..*self }.llr(&counts)
    }

    /// The scores that correspond to `elo0` and `elo1`. For normalized Elo, they depend on the
    /// variance of `pairs`.
    pub fn scores(&self, pairs: &impl Counts) -> [f64; 2] {
        let deviation = (pairs.games_per_sample() as f64 * moments(&regularized(pairs)).1).sqrt();
        [self.elo0, self.elo1].map(|elo| match self.model {
            Model::Logistic => elo::to_score(elo),
            Model::Normalized => 0.5 + deviation * elo / (2.0 * elo::SCALE),
        })
    }

    /// Wald's bounds: the log-likelihood ratios at which the test fails and passes.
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

    /// Estimates the total games needed for a verdict. The log-likelihood ratio is treated as a
    /// random walk, which reaches a bound by its drift so far or by diffusion, whichever is sooner.
    pub fn games_to_decide(&self, pairs: &impl Counts) -> Option<u64> {
        let each = pairs.games_per_sample();
        let (llr, (lower, upper), so_far) = (self.llr(pairs), self.bounds(), games(pairs) as f64);
        let by_drift = so_far * if llr < 0.0 { lower / llr } else { upper / llr.abs() };
        // The floor is for the first few pairs, whose sample variance may be zero.
        let variance = moments(&regularized(pairs)).1.max(0.04 / each as f64);
        let llr_variance_per_pair = match self.model {
            Model::Logistic => {
                (elo::to_score(self.elo1) - elo::to_score(self.elo0)).powi(2) / variance
            }
            Model::Normalized => ((self.elo1 - self.elo0) / elo::SCALE).powi(2) * each as f64 / 4.0,
        };
        let by_diffusion =
            so_far + each as f64 * (upper - llr) * (llr - lower) / llr_variance_per_pair;
        let total = by_drift.min(by_diffusion).max(so_far);
        (so_far > 0.0 && total < 1e9).then(|| (total.ceil() as u64).next_multiple_of(each))
    }

    /// The log-likelihood that is lost by constraining the distribution to have this Elo. It is the
    /// number of pairs times the Kullback-Leibler divergence of the constrained fit from the
    /// observed frequencies.
    fn divergence(&self, weights: &[f64], games_per_sample: f64, elo: f64) -> f64 {
        let cells = weights.len();
        let tilts = match self.model {
            Model::Logistic => {
                tilts(weights, cell_scores(cells).map(|score| score - elo::to_score(elo)).collect())
            }
            Model::Normalized => {
                normalized_tilts(weights, games_per_sample.sqrt() * elo / (2.0 * elo::SCALE))
            }
        };
        weights.iter().zip(tilts).map(|(weight, tilt)| weight * log1p(tilt)).sum()
    }
}

/// Fits the maximum likelihood distribution under which `constraint` has mean zero, as in empirical
/// likelihood. That distribution divides each count by 1 plus its tilt, which is the Lagrange
/// multiplier times its value of `constraint`.
fn tilts(weights: &[f64], mut constraint: Vec<f64>) -> Vec<f64> {
    let highest = constraint.iter().copied().fold(f64::MIN, f64::max);
    let lowest = constraint.iter().copied().fold(f64::MAX, f64::min);
    let (mut low, mut high, mut multiplier) = (-1.0 / highest, -1.0 / lowest, 0.0);
    // Newton's method finds the multiplier at which the slope is zero. The slope has a pole at each
    // end of the bracket, so the step is computed with both poles multiplied out. A step that would
    // leave the bracket is replaced by bisection.
    for _ in 0..100 {
        let (mut slope, mut curvature) = (0.0, 0.0);
        for (weight, c) in weights.iter().zip(&constraint) {
            let ratio = c / (1.0 + multiplier * c);
            (slope, curvature) = (slope + weight * ratio, curvature + weight * ratio * ratio);
        }
        *(if slope > 0.0 { &mut low } else { &mut high }) = multiplier;
        let [up, down] = [highest, lowest].map(|c| c / (1.0 + multiplier * c));
        let next = multiplier + slope / (curvature - slope * (up + down));
        if (slope / curvature).abs() * (up - down) < 1e-12 || next == multiplier {
            break;
        }
        let next = if low < next && next < high { next } else { low.midpoint(high) };
        if next == low || next == high {
            break;
        }
        multiplier = next;
    }
    constraint.iter_mut().for_each(|c| *c *= multiplier);
    constraint
}

/// The tilts for a normalized Elo, which fixes the `ratio` of the mean score minus a half to the
/// standard deviation. That constraint is not linear, so it is linearised at the latest fit and
/// solved again, ten times.
fn normalized_tilts(weights: &[f64], ratio: f64) -> Vec<f64> {
    let (mut fitted, mut found) = (vec![1.0; weights.len()], Vec::new());
    for _ in 0..10 {
        let (mean, variance) = moments(&fitted);
        let constraint = cell_scores(weights.len()).map(|score| {
            let spread = 1.0 + (score - mean) * (score - mean) / variance;
            score - 0.5 - ratio * variance.sqrt() * spread / 2.0
        });
        found = tilts(weights, constraint.collect());
        fitted = weights.iter().zip(&found).map(|(weight, tilt)| weight / (1.0 + tilt)).collect();
    }
    found
}

#[cfg(test)]
mod tests;
