//! The interval of a rating, which a clean sweep leaves open at one end.

use serde::Serialize;

use crate::report::standings::with_error;
use crate::stats::elo::rounded;
use crate::stats::ratings::{Limits, Rating};

/// The ends of a 95% interval. An end is `None` if the games set no limit on that side.
#[derive(Clone, Copy, Serialize)]
pub struct Interval {
    pub elo_lower: Option<f64>,
    pub elo_upper: Option<f64>,
}

impl Interval {
    pub fn new(elo: f64, error: f64, limits: Limits) -> Self {
        Self {
            elo_lower: limits.has_lower.then(|| rounded(elo - error, 2)),
            elo_upper: limits.has_upper.then(|| rounded(elo + error, 2)),
        }
    }
}

/// A rating with its error, or after a sweep the one limit that it has. A positive figure gets a plus
/// sign unless the scale `is_anchored`.
pub fn show_rating(rating: &Rating, interval: Interval, is_anchored: bool) -> String {
    let exact = |elo| with_error(&Rating { elo, ..Rating::default() }, is_anchored);
    match (interval.elo_lower, interval.elo_upper) {
        (Some(_), Some(_)) => with_error(rating, is_anchored),
        (Some(lower), None) => format!("> {} *", exact(lower)),
        (None, Some(upper)) => format!("< {} *", exact(upper)),
        (None, None) => "? *".to_owned(),
    }
}
