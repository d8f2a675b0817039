//! The levels' ratings for people, from people's games.
//!
//! `games.rs` sorts the games that `rate/` has read into each person's history, and `fit/` rates the
//! levels from those. [`LevelReport`] is for levels that the user names, and [`rank`] finds the levels
//! by itself.

mod among_bots;
mod calibration;
mod felt_wrong;
mod field;
mod fit;
mod games;
mod history;
mod html;
mod lost_results;
mod offers;
mod report;
mod scale;
mod steps;
mod text;
mod warnings;

pub use self::calibration::rate_for_calibration;
pub use self::felt_wrong::MarkedMoves;
pub use self::field::rank;
pub use self::report::LevelReport;
