//! Critical values for the fit's tests.

use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::stats::elo::rounded;

/// A quantile of the chi-squared distribution. It is rounded, because its last digits depend on the
/// platform. With no degrees of freedom there is nothing to test, and it is infinite.
pub fn chi_squared_quantile(degrees: usize, probability: f64) -> f64 {
    match ChiSquared::new(degrees as f64) {
        Ok(distribution) => rounded(distribution.inverse_cdf(probability), 2),
        Err(_) => f64::INFINITY,
    }
}
