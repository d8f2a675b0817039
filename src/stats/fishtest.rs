//! The Elo of a match, with its error and its likelihood of superiority, by Fishtest's formulas.
//!
//! They take the variance from the scatter of the results, so they are far too sure of a few results
//! that happen to agree. [`Figures`](super::Figures) corrects that.

use statrs::distribution::{ContinuousCDF, Normal};

use super::elo::{SCALE, Z95, from_score, rounded};
use super::{Counts, moments, regularized, sum};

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
    let to_elo = |score: f64| -400.0 * (1.0 / score - 1.0).log10();
    Estimate::new(&counts.weights(), counts.games_per_sample(), to_elo)
}

/// The likelihood of superiority of a lead of this many standard errors. It is rounded, since its
/// last digits depend on the platform.
pub(super) fn likelihood_of_superiority(standard_errors: f64) -> f64 {
    if standard_errors.is_nan() {
        // fastchess prints the sign of a NaN, so it is passed on as it is.
        return standard_errors;
    }
    rounded(Normal::standard().cdf(standard_errors), 8)
}

impl Estimate {
    fn new(weights: &[f64], games_per_sample: u64, to_elo: fn(f64) -> f64) -> Self {
        let (mean, variance) = moments(weights);
        let error = (variance / sum(weights, |_| 1.0)).sqrt();
        let deviation = (games_per_sample as f64 * variance).sqrt();
        Self {
            elo: to_elo(mean),
            error: (to_elo(mean + Z95 * error) - to_elo(mean - Z95 * error)) / 2.0,
            los: likelihood_of_superiority((mean - 0.5) / error),
            normalized: 2.0 * SCALE * (mean - 0.5) / deviation,
            normalized_error: 2.0 * SCALE * Z95 * error / deviation,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn the_interval_is_that_of_the_normal_distribution() {
        assert!((Normal::standard().inverse_cdf(0.975) - Z95).abs() < 1e-9);
    }

    #[test]
    fn the_figures_are_those_that_fishtest_gave() {
        let mut file = csv::Reader::from_reader(&include_bytes!("../../tests/data/elo.csv")[..]);
        let rows: Vec<BTreeMap<String, f64>> = file.deserialize().map(Result::unwrap).collect();
        assert_eq!(rows.len(), 31);
        for row in rows {
            let pairs = ["ll", "ld", "dd_wl", "wd", "ww"].map(|column| row[column] as u64);
            let Estimate { elo, error, los, normalized, .. } = estimate(&pairs);
            let figures = [(elo, "elo"), (error, "elo95"), (los, "los"), (normalized, "nelo")];
            for (figure, column) in figures {
                let tolerance = 1e-6 * row[column].abs().max(1.0);
                assert!((figure - row[column]).abs() <= tolerance, "{column} is {figure}: {row:?}");
            }
        }
    }
}
