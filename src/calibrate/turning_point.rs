//! Finds a peak or a trough in the curve of strength.

use super::search::{Curve, RungSearch};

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
    /// The curve's peak or trough, if it has one. Both the rise and the fall must be significant, and
    /// each large enough for a step of the ladder.
    pub fn find(search: &RungSearch, curve: &Curve) -> Option<Self> {
        let last = search.settings() - 1;
        let by_strength = |&one: &usize, &other: &usize| curve.gap(one, other).total_cmp(&0.0);
        let strongest = (0..=last).max_by(by_strength)?;
        let weakest = (0..=last).min_by(by_strength)?;

        let is_well_above = |upper: usize, lower: usize| {
            let noise = MIN_SIGMAS * curve.gap_error(upper, lower);
            curve.gap(upper, lower) > search.limits.min.max(noise)
        };
        if is_well_above(strongest, 0) && is_well_above(strongest, last) {
            Some(Self::Peak(strongest))
        } else if is_well_above(0, weakest) && is_well_above(last, weakest) {
            Some(Self::Trough(weakest))
        } else {
            None
        }
    }
}
