//! From records to verdicts, ratings and warnings. All of it is a pure function of the journal.

mod advice;
pub(crate) mod calibration;
mod check;
pub(crate) mod drift;
mod judge;
pub(crate) mod standings;
mod summary;
mod tally;
mod warnings;

pub use standings::PlayerSummary;
pub use summary::{Figures, PairingSummary, Summary};
pub(crate) use tally::{Seen, Tally, UNKNOWN_ENDING};
pub use warnings::Warning;
pub(crate) use warnings::before_any_game;
