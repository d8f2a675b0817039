//! The statistics that both formats report, and numbers written as the tools write them.

use crate::fastchess::scoreboard::Counts;
use crate::fastchess::settings::ReportSettings;
use crate::stats::elo::{Estimate, unregularized_estimate};

/// What is reported of one side's results.
pub struct Figures {
    pub estimate: Estimate,
    /// The share of the pairs that were even. Without pairs, the share of the games that were drawn.
    pub draw_ratio: f64,
}

impl Figures {
    pub fn new(counts: &Counts, report: &ReportSettings) -> Self {
        let samples = counts.samples(report);
        let even = samples[samples.len() / 2];
        let total: u64 = samples.iter().sum();
        Self { estimate: unregularized_estimate(&samples), draw_ratio: even as f64 / total as f64 }
    }
}

/// Where an SPRT stands.
pub struct SprtProgress {
    pub llr: f64,
    pub lower_bound: f64,
    pub upper_bound: f64,
    /// How far the LLR has come towards the bound on its side. Negative towards the lower bound.
    pub percent: f64,
}

impl SprtProgress {
    /// `None` without an SPRT.
    pub fn new(counts: &Counts, report: &ReportSettings) -> Option<Self> {
        let llr = counts.llr(report)?;
        let (lower_bound, upper_bound) = report.sprt?.bounds();
        let distance = if llr < 0.0 { -lower_bound } else { upper_bound };
        Some(Self { llr, lower_bound, upper_bound, percent: 100.0 * llr / distance })
    }
}

/// `number` with this many decimals, as C's `printf` writes it.
pub fn fixed(number: f64, decimals: usize) -> String {
    if !number.is_nan() {
        format!("{number:.decimals$}")
    } else if number.is_sign_negative() {
        "-nan".to_owned()
    } else {
        "nan".to_owned()
    }
}

/// A share as a percentage, without the sign `%`.
pub fn percent(share: f64, decimals: usize) -> String {
    fixed(100.0 * share, decimals)
}

pub fn with_error(number: f64, error: f64) -> String {
    format!("{} +/- {}", fixed(number, 2), fixed(error, 2))
}
