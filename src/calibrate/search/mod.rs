//! The search for rungs, as a sequential experimental design: fit a curve of strength, place the
//! rungs on it, choose the next games, and decide when to stop.
//!
//! The search does not depend on the game or on which budget is varied. Its words:
//!
//! - A *setting* is one point on the grid of budgets. Settings are numbered from the weakest up.
//! - The *players* are the settings, followed by any opponents: anchors, whose ratings are known, or
//!   the old levels of a retuning.
//! - A *gap* is the Elo difference between two players.
//! - The *span* is the gap between the last setting and the first.

mod curve;
mod design;
mod feasibility;
mod fit;
mod goal;
mod observations;
mod placement;
mod prior;
mod retuning;
mod rung_search;
mod scale;
#[cfg(test)]
#[path = "../../../tests/common/shapes.rs"]
mod shapes;
#[cfg(test)]
mod simulation_tests;
#[cfg(test)]
mod synthetic;
#[cfg(test)]
mod tests;

pub use curve::Curve;
pub use design::{RoundPlan, planned_games};
pub use goal::{Goal, InterpolatedRating, StepLimits};
pub use observations::{MatchResult, Matchup, OVERHEAD, Observations};
pub use placement::Placement;
pub use prior::PRIORS;
pub use retuning::{LevelFit, RetuningGoal};
pub use rung_search::{METHOD, RungSearch, SearchState, TOLERANCE};
pub use scale::{AnchorOffLine, AnchorScale, Mismatch, StatedRating};
