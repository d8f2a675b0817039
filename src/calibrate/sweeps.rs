//! Finds where the search has seen only sweeps: matches in which one side won every game.
//!
//! A sweep shows that a gap is large, but not how large. The fit still gives such a gap a finite
//! size, which comes from the prior, so a rating beyond it is only a bound.

use super::outcome::Bound;
use super::search::{Curve, MatchResult, RungSearch};

/// The parts of the grid that only sweeps have measured.
pub struct Sweeps {
    /// For each setting but the last, whether only sweeps have crossed the interval above it.
    is_interval_swept: Vec<bool>,
    /// The setting that ratings count from or, if that is an anchor, the one nearest to it.
    origin_setting: usize,
    /// What every rating is, if they count from an anchor that won or lost all of its games.
    bound_from_anchor: Option<Bound>,
}

impl Sweeps {
    pub fn find(search: &RungSearch, curve: &Curve) -> Self {
        let settings = search.settings();
        let (of_settings, of_anchor): (Vec<MatchResult>, Vec<MatchResult>) =
            search.observations.results().partition(|result| result.matchup.upper < settings);

        let is_swept = |interval: usize| {
            let crossing = of_settings
                .iter()
                .filter(|result| (result.matchup.lower..result.matchup.upper).contains(&interval));
            winner(crossing).is_some()
        };
        let distance = |setting: usize| curve.gap(setting, search.origin).abs();
        let origin_setting = if search.origin < settings {
            search.origin
        } else {
            (0..settings).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
        };
        Self {
            is_interval_swept: (0..settings - 1).map(is_swept).collect(),
            origin_setting,
            bound_from_anchor: winner(of_anchor.iter()).map(|side| match side {
                Side::Upper => Bound::AtMost,
                Side::Lower => Bound::AtLeast,
            }),
        }
    }

    /// Whether the gap between two settings rests on sweeps, in whole or in part.
    pub fn lie_between(&self, one: usize, other: usize) -> bool {
        self.is_interval_swept[one.min(other)..one.max(other)].contains(&true)
    }

    /// What kind of bound a setting's rating is, if it is one.
    pub fn bound(&self, setting: usize, curve: &Curve) -> Option<Bound> {
        if self.bound_from_anchor.is_some() || !self.lie_between(setting, self.origin_setting) {
            self.bound_from_anchor
        } else if curve.gap(setting, self.origin_setting) >= 0.0 {
            Some(Bound::AtLeast)
        } else {
            Some(Bound::AtMost)
        }
    }
}

/// One of the two players of a matchup.
enum Side {
    Upper,
    Lower,
}

/// The side that won every game of all these matches, if there are any and one side did.
fn winner<'a>(results: impl Iterator<Item = &'a MatchResult>) -> Option<Side> {
    let scores: Vec<f64> = results.map(|result| result.score).collect();
    if scores.is_empty() {
        None
    } else if scores.iter().all(|&score| score == 1.0) {
        Some(Side::Upper)
    } else if scores.iter().all(|&score| score == 0.0) {
        Some(Side::Lower)
    } else {
        None
    }
}
