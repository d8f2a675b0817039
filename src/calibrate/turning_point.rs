//! Finds a peak or a trough in the curve of strength.

use super::search::{Curve, Search};

/// A rise or a fall must exceed this many standard errors. Two would be too few, because the
/// maximum of about a hundred fitted ratings is biased upwards.
const MIN_SIGMAS: f64 = 3.0;

/// A setting where a ladder should end or start, because strength turns there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurningPoint {
    /// Strength rises up to this setting, and falls after it.
    Peak(usize),
    /// Strength falls down to this setting, and rises after it.
    Trough(usize),
}

impl TurningPoint {
    /// Both the rise and the fall must be significant, and each large enough for a step of the
    /// ladder.
    pub fn find(search: &Search, curve: &Curve) -> Option<Self> {
        let last = search.x.len() - 1;
        let is_above = |a: usize, b: usize| {
            curve.gap(a, b) > search.limits.min.max(MIN_SIGMAS * curve.gap_error(a, b))
        };
        let by_strength = |a: &usize, b: &usize| curve.gap(*a, *b).total_cmp(&0.0);
        let (peak, trough) = ((0..=last).max_by(by_strength)?, (0..=last).min_by(by_strength)?);
        if is_above(peak, 0) && is_above(peak, last) {
            Some(Self::Peak(peak))
        } else {
            (is_above(0, trough) && is_above(last, trough)).then_some(Self::Trough(trough))
        }
    }
}
