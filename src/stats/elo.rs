//! The Elo difference of one match. These figures are only reported: no verdict depends on them.

use std::f64::consts::{LN_10, SQRT_2};

use super::{Counts, moments, regularized, sum};

/// Elo per unit of log-odds.
pub const SCALE: f64 = 400.0 / LN_10;

/// The ratings that a user may state.
pub const RATINGS: std::ops::RangeInclusive<f64> = -100_000.0..=100_000.0;

/// The half-width of a 95% interval, in standard errors.
pub const Z95: f64 = 1.959_963_984_540_054;

/// The Elo difference that gives `score`, clamped to about ±1,200.
pub fn from_score(score: f64) -> f64 {
    let score = score.clamp(0.001, 0.999);
    SCALE * libm::log(score / (1.0 - score))
}

/// The score that an Elo difference gives.
pub fn to_score(elo: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-elo / SCALE))
}

/// Rounds an Elo to `places` decimal places. The last digits of a fit depend on the processor's
/// matrix instructions, and outputs must be the same on every machine.
pub fn rounded(elo: f64, places: u32) -> f64 {
    let scale = f64::from(10u32.pow(places));
    (elo * scale).round() / scale + 0.0
}

/// The statistics of a match, computed as Fishtest computes them.
pub struct Estimate {
    pub elo: f64,
    /// Half of the 95% interval.
    pub error: f64,
    /// The likelihood of superiority.
    pub los: f64,
    /// Normalized Elo.
    pub normalized: f64,
    pub normalized_error: f64,
}

pub fn estimate(counts: &(impl Counts + ?Sized)) -> Estimate {
    Estimate::new(&regularized(counts), counts.games_per_sample(), from_score)
}

/// As [`estimate`], but as fastchess computes it. Its figures are not finite after a clean sweep.
pub fn unregularized_estimate(counts: &[u64]) -> Estimate {
    Estimate::new(&counts.weights(), counts.games_per_sample(), |score| {
        -400.0 * (1.0 / score - 1.0).log10()
    })
}

impl Estimate {
    fn new(weights: &[f64], games_per_sample: u64, to_elo: fn(f64) -> f64) -> Self {
        let (mean, variance) = moments(weights);
        let error = (variance / sum(weights, |_| 1.0)).sqrt();
        let deviation = (games_per_sample as f64 * variance).sqrt();
        Self {
            elo: to_elo(mean),
            error: (to_elo(mean + Z95 * error) - to_elo(mean - Z95 * error)) / 2.0,
            los: libm::erfc((0.5 - mean) / error / SQRT_2) / 2.0,
            normalized: 2.0 * SCALE * (mean - 0.5) / deviation,
            normalized_error: 2.0 * SCALE * Z95 * error / deviation,
        }
    }
}

/// A lower bound on the half-width of a 95% interval from this many independent `results`, by the
/// rule of three. An outcome with a probability of about `3 / results` goes unseen in one sample of
/// twenty, and that outcome could be the worst or the best.
pub fn min_error(score: f64, results: u64) -> f64 {
    let seen_probability = libm::pow(0.05, 1.0 / results.max(1) as f64);
    let leading = score.max(1.0 - score);
    from_score(leading) - from_score(leading * seen_probability)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::Pentanomial;

    fn conservative_error(pairs: &Pentanomial) -> f64 {
        crate::analysis::Figures::new(pairs, 0.05).conservative_elo_error()
    }

    /// Exact coverage, where a pair is either even or won twice.
    #[test]
    fn the_conservative_interval_keeps_its_coverage_where_fishtests_does_not() {
        let coverage = |count: u64, chance: f64, error: fn(&Pentanomial) -> f64| -> f64 {
            let binomial = |won: u64| {
                let ways: f64 = (0..won).map(|at| (count - at) as f64 / (at + 1) as f64).product();
                ways * chance.powi(won as i32) * (1.0 - chance).powi((count - won) as i32)
            };
            assert!(((0..=count).map(binomial).sum::<f64>() - 1.0).abs() < 1e-9);
            let covers = |&won: &u64| {
                let pairs = [0, 0, count - won, 0, won];
                (estimate(&pairs).elo - from_score(0.5 + chance / 2.0)).abs() <= error(&pairs)
            };
            (0..=count).filter(covers).map(binomial).sum()
        };
        for count in [1, 2, 5, 10, 30, 100] {
            for chance in [0.01, 0.03, 0.1, 0.2, 0.5] {
                let covered = coverage(count, chance, conservative_error);
                assert!(covered > 0.92, "{count} pairs, {chance}: {covered}");
            }
        }
        assert!(coverage(10, 0.1, |pairs| estimate(pairs).error) < 0.7);
    }
}
