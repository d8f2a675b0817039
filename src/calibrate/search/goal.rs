//! What a search aims at: the ladder that the user asked for, and the steps that its bar allows.

use super::retuning::RetuningGoal;
use crate::stats::elo::from_score;

/// A step is designed to score this much above the bar, so that the confirmation run passes it
/// reliably.
const MARGIN: f64 = 0.10;

/// The margin is at least this large, however close the bar and its ceiling are.
const MIN_MARGIN: f64 = 0.005;

/// A step that clears a limit by less than this share of the margin takes too many games to
/// confirm.
const MIN_MARGIN_SHARE: f64 = 0.2;

/// The ladder that the user asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    /// This many rungs, evenly spaced in Elo.
    Even(usize),
    /// As many even rungs as will clear the bar.
    Most,
    /// One rung at each of these Elo differences from the player that ratings count from. With
    /// several anchors, they are ratings on the anchors' scale.
    Targets(Vec<f64>),
    /// One rung at each of these places, which are evenly spaced for people.
    ForPeople(Vec<InterpolatedRating>),
    /// One rung that is even with each level of an old ladder.
    Like(RetuningGoal),
}

impl Goal {
    /// How many rungs were asked for. `None` if the search is to choose.
    pub fn rungs(&self) -> Option<usize> {
        match self {
            Self::Even(rungs) => Some(*rungs),
            Self::Most => None,
            Self::Targets(targets) => Some(targets.len()),
            Self::ForPeople(places) => Some(places.len()),
            Self::Like(goal) => Some(goal.guesses.len()),
        }
    }
}

/// The rating that lies a `share` of the way from the rating of setting `low` to that of `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InterpolatedRating {
    pub low: usize,
    pub high: usize,
    pub share: f64,
}

/// The sizes of step that a bar allows, in Elo.
#[derive(Clone, Copy)]
pub struct StepLimits {
    /// The smallest step that can be confirmed.
    pub min: f64,
    /// The largest step that can be confirmed. Infinite if the bar has no ceiling.
    pub max: f64,
    /// The size to design for, which clears the bar by the whole margin.
    pub safe: f64,
}

impl StepLimits {
    /// The limits for a bar of `score` with a ceiling of `max_score`.
    pub fn new(score: f64, max_score: Option<f64>) -> Self {
        // Even under a bar below 50%, the upper rung must be the stronger.
        let floor = score.max(0.5);
        let halfway_to_ceiling = (max_score.unwrap_or(1.0) - floor).abs() / 2.0;
        let margin = MARGIN.min(halfway_to_ceiling).max(MIN_MARGIN);
        let clearance = MIN_MARGIN_SHARE * margin;
        Self {
            min: from_score(floor + clearance),
            max: max_score.map_or(f64::INFINITY, |ceiling| from_score(ceiling - clearance)),
            safe: from_score(floor + margin),
        }
    }

    /// Whether a step of `gap` Elo is allowed, with both limits widened by `leeway`.
    pub fn allows(self, gap: f64, leeway: f64) -> bool {
        (self.min - leeway..self.max + leeway).contains(&gap)
    }
}
