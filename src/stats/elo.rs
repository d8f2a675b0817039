//! The Elo scale. Estimates of Elo are only reported: verdicts are on scores.

use std::f64::consts::LN_10;

/// Elo per unit of log-odds.
pub const SCALE: f64 = 400.0 / LN_10;

/// The ratings that a user may state.
pub const RATINGS: std::ops::RangeInclusive<f64> = -100_000.0..=100_000.0;

/// The half-width of a 95% interval, in standard errors. It is written out, so that it is the same
/// on every platform.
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

/// Rounds a figure to `places` decimal places. The last digits of a fit depend on the processor's
/// matrix instructions, and outputs must be the same on every machine.
pub fn rounded(figure: f64, places: u32) -> f64 {
    let scale = f64::from(10u32.pow(places));
    // Adding zero turns -0 into 0.
    (figure * scale).round() / scale + 0.0
}

/// A lower bound on the half-width of a 95% interval from this many independent `results`, by the
/// rule of three. An outcome with a probability of about `3 / results` goes unseen in one sample of
/// twenty, and that outcome could be the worst or the best.
pub fn min_error(score: f64, results: u64) -> f64 {
    let seen_probability = libm::pow(0.05, 1.0 / results.max(1) as f64);
    let leading = score.max(1.0 - score);
    from_score(leading) - from_score(leading * seen_probability)
}

/// A range of Elo differences, as in `-40 to +25`. An end is `None` if there is no limit.
#[cfg(feature = "harness")]
pub fn describe_range(lower: Option<f64>, upper: Option<f64>) -> String {
    let signed = |elo: f64| if elo == 0.0 { "0".to_owned() } else { format!("{elo:+}") };
    match (lower, upper) {
        (Some(lower), Some(upper)) if lower == upper => signed(lower),
        (Some(lower), Some(upper)) => format!("{} to {}", signed(lower), signed(upper)),
        (Some(lower), None) => format!("{} or more", signed(lower)),
        (None, Some(upper)) => format!("{} or less", signed(upper)),
        (None, None) => "unknown".to_owned(),
    }
}

#[cfg(feature = "harness")]
pub use super::fishtest::{Estimate, estimate, unregularized_estimate};
