//! The generalised sequential probability ratio test (GSPRT) on pentanomial counts, which are the
//! numbers of pairs with each of the five scores.

mod equal_time;

use std::ops::RangeInclusive;

use libm::{log, log1p};
use serde::{Deserialize, Serialize};

pub use self::equal_time::{ELO_PER_DOUBLING, EqualTime};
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
    /// Set if the hypotheses are about the strength at equal time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub equal_time: Option<EqualTime>,
}

impl Default for Sprt {
    /// A non-regression test: a loss of 10 Elo fails, and an unchanged strength passes.
    fn default() -> Self {
        Self {
            elo0: -10.0,
            elo1: 0.0,
            model: Model::Logistic,
            alpha: DEFAULT_RISK,
            beta: DEFAULT_RISK,
            max_forfeits: None,
            equal_time: None,
        }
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
        if let Some(equal_time) = &self.equal_time {
            return equal_time.llr(self, counts);
        }
        let weights = regularized(counts);
        let games = counts.games_per_sample() as f64;
        self.divergence(&weights, games, self.elo0) - self.divergence(&weights, games, self.elo1)
    }

    /// Whether the test is undecided because the speed is not known well enough, so that more games
    /// would not help.
    pub fn lacks_speed(&self, counts: &(impl Counts + ?Sized)) -> bool {
        self.equal_time.is_some_and(|equal_time| equal_time.prevents_verdict(self, counts))
            && self.verdict(self.llr(counts)) == Verdict::Inconclusive
    }

    /// The log-likelihood ratio of losses, draws and wins, with the hypotheses taken as BayesElo.
    pub fn bayes_elo_llr(&self, counts: [u64; 3]) -> f64 {
        let [losses, _, wins] = counts;
        if wins == 0 || losses == 0 {
            return 0.0;
        }
        let total: f64 = regularized(&counts).iter().sum();
        let log_odds_against = |count: u64| log(total / count as f64 - 1.0);
        let draw_elo = elo::SCALE * log_odds_against(wins).midpoint(log_odds_against(losses));
        let to_logistic = |bayes_elo: f64| {
            let wins = elo::to_score(bayes_elo - draw_elo);
            let wins_or_draws = elo::to_score(bayes_elo + draw_elo);
            elo::from_score(wins.midpoint(wins_or_draws))
        };
        let elo0 = to_logistic(self.elo0);
        let elo1 = to_logistic(self.elo1);
        Self { elo0, elo1, model: Model::Logistic, ..*self }.llr(&counts)
    }

    /// The scores that correspond to `elo0` and `elo1`. For normalized Elo, they depend on the
    /// variance of `pairs`.
    pub fn scores(&self, pairs: &impl Counts) -> [f64; 2] {
        let (_, variance) = moments(&regularized(pairs));
        let deviation = (pairs.games_per_sample() as f64 * variance).sqrt();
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
        let (to_fail, to_pass) = self.bounds();
        if llr <= to_fail {
            Verdict::Fail
        } else if llr >= to_pass {
            Verdict::Pass
        } else {
            Verdict::Inconclusive
        }
    }

    /// Estimates the total games needed for a verdict. The log-likelihood ratio is treated as a
    /// random walk, which reaches a bound by its drift so far or by diffusion, whichever is sooner.
    pub fn games_to_decide(&self, pairs: &impl Counts) -> Option<u64> {
        let games_per_pair = pairs.games_per_sample();
        let so_far = games(pairs) as f64;
        let llr = self.llr(pairs);
        let (lower, upper) = self.bounds();

        let growth_to_bound = if llr < 0.0 { lower / llr } else { upper / llr.abs() };
        let by_drift = so_far * growth_to_bound;
        // A walk with no drift needs the product of its distances to the two bounds, divided by the
        // variance of a step.
        let step_variance = self.llr_variance_per_pair(pairs);
        let by_diffusion =
            so_far + games_per_pair as f64 * (upper - llr) * (llr - lower) / step_variance;

        let total = by_drift.min(by_diffusion).max(so_far);
        let is_known = so_far > 0.0 && total < 1e9;
        is_known.then(|| (total.ceil() as u64).next_multiple_of(games_per_pair))
    }

    /// The variance of what one more pair adds to the log-likelihood ratio.
    fn llr_variance_per_pair(&self, pairs: &impl Counts) -> f64 {
        let games_per_pair = pairs.games_per_sample() as f64;
        match self.model {
            Model::Logistic => {
                let (_, variance) = moments(&regularized(pairs));
                // The floor is for the first few pairs, whose sample variance may be zero.
                let variance = variance.max(0.04 / games_per_pair);
                let score_gap = elo::to_score(self.elo1) - elo::to_score(self.elo0);
                score_gap.powi(2) / variance
            }
            Model::Normalized => {
                let gap = (self.elo1 - self.elo0) / elo::SCALE;
                gap.powi(2) * games_per_pair / 4.0
            }
        }
    }

    /// The log-likelihood that is lost by constraining the distribution to have this Elo. It is the
    /// number of pairs times the Kullback-Leibler divergence of the constrained fit from the
    /// observed frequencies.
    fn divergence(&self, weights: &[f64], games_per_sample: f64, elo: f64) -> f64 {
        let tilts = match self.model {
            Model::Logistic => {
                let expected = elo::to_score(elo);
                let constraint = cell_scores(weights.len()).map(|score| score - expected);
                tilts(weights, constraint.collect())
            }
            Model::Normalized => {
                let ratio = games_per_sample.sqrt() * elo / (2.0 * elo::SCALE);
                normalized_tilts(weights, ratio)
            }
        };
        weights.iter().zip(tilts).map(|(weight, tilt)| weight * log1p(tilt)).sum()
    }
}

/// Fits the maximum likelihood distribution under which `constraint` has mean zero, as in empirical
/// likelihood. That distribution divides each count by 1 plus its tilt, which is the Lagrange
/// multiplier times its value of `constraint`.
fn tilts(weights: &[f64], mut constraint: Vec<f64>) -> Vec<f64> {
    let multiplier = lagrange_multiplier(weights, &constraint);
    for value in &mut constraint {
        *value *= multiplier;
    }
    constraint
}

/// The multiplier at which the slope of the log-likelihood is zero, found by Newton's method.
///
/// The slope has a pole at each end of the bracket, so the step is computed with both poles
/// multiplied out. A step that would leave the bracket is replaced by bisection.
fn lagrange_multiplier(weights: &[f64], constraint: &[f64]) -> f64 {
    let highest = constraint.iter().copied().fold(f64::MIN, f64::max);
    let lowest = constraint.iter().copied().fold(f64::MAX, f64::min);
    let mut low = -1.0 / highest;
    let mut high = -1.0 / lowest;
    let mut multiplier = 0.0;
    for _ in 0..100 {
        let tilted = move |value: f64| value / (1.0 + multiplier * value);
        let mut slope = 0.0;
        let mut curvature = 0.0;
        for (weight, &value) in weights.iter().zip(constraint) {
            let ratio = tilted(value);
            slope += weight * ratio;
            curvature += weight * ratio * ratio;
        }
        if slope > 0.0 {
            low = multiplier;
        } else {
            high = multiplier;
        }

        let at_highest = tilted(highest);
        let at_lowest = tilted(lowest);
        let newton = multiplier + slope / (curvature - slope * (at_highest + at_lowest));
        let has_converged = (slope / curvature).abs() * (at_highest - at_lowest) < 1e-12;
        if has_converged || newton == multiplier {
            break;
        }

        let next = if low < newton && newton < high { newton } else { low.midpoint(high) };
        if next == low || next == high {
            break;
        }
        multiplier = next;
    }
    multiplier
}

/// The tilts for a normalized Elo, which fixes the `ratio` of the mean score minus a half to the
/// standard deviation. That constraint is not linear, so it is linearised at the latest fit and
/// solved again, ten times.
fn normalized_tilts(weights: &[f64], ratio: f64) -> Vec<f64> {
    let mut fitted = vec![1.0; weights.len()];
    let mut found = Vec::new();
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
