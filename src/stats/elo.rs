//! The Elo of one match, as Fishtest reports it. These figures describe; they never decide.

use std::f64::consts::LN_10;

use statrs::distribution::{ContinuousCDF, Normal};

use super::{Pairs, moments, padded, sum};

/// Elo per unit of log-odds.
pub const SCALE: f64 = 400.0 / LN_10;

/// The ratings that a user may state.
pub const RATINGS: std::ops::RangeInclusive<f64> = -100_000.0..=100_000.0;

/// The half-width of a 95% interval, in standard errors.
pub const Z95: f64 = 1.959_963_984_540_054;

/// The Elo difference that gives `score`, held within about 1,200 either way.
pub fn from_score(score: f64) -> f64 {
    let score = score.clamp(0.001, 0.999);
    SCALE * libm::log(score / (1.0 - score))
}

/// The score that an Elo difference gives.
pub fn to_score(elo: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-elo / SCALE))
}

pub struct Estimate {
    pub elo: f64,
    /// Half of the 95% interval.
    pub error: f64,
    /// The likelihood of superiority.
    pub los: f64,
    /// Normalized Elo.
    pub normalized: f64,
}

pub fn estimate(pairs: &Pairs) -> Estimate {
    let weights = padded(pairs);
    let (mean, variance) = moments(&weights);
    let error = (variance / sum(&weights, |_| 1.0)).sqrt();
    Estimate {
        elo: from_score(mean),
        error: (from_score(mean + Z95 * error) - from_score(mean - Z95 * error)) / 2.0,
        los: Normal::standard().cdf((mean - 0.5) / error),
        normalized: 2.0 * SCALE * (mean - 0.5) / (2.0 * variance).sqrt(),
    }
}
