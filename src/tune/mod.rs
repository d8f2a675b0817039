//! `rungs tune`: finds better values for a player's numeric options, and tests them on fresh games.
//!
//! `list` reads what the user asks to tune, and `subject` checks that against the player. `method`
//! and `parabola` choose the values, which `search` has played through `games` and keeps in
//! `journal`. `trials` are the games that test the player itself. `stages` runs all that in a
//! folder, and then the confirmation, which is an ordinary check. `outcome` and `page` are the
//! reports.

mod games;
mod journal;
mod list;
mod method;
mod outcome;
mod page;
mod parabola;
mod search;
mod stages;
mod subject;
mod trials;

pub use list::ParameterList;
pub use outcome::NO_BETTER_VALUES;
pub use page::write_page;
pub use stages::{FinishedTuning, Tuning, repeated_confirmation};
pub use subject::Subject;

// The files that the benchmark shares take `Rng` from their parent.
use crate::seed::Rng;
