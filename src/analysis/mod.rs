//! From records to verdicts, ratings and warnings. All of it is a pure function of the journal.

mod advice;
mod check;
pub(crate) mod drift;
mod faults;
mod judge;
mod repeats;
mod rulings;
mod seats;
#[cfg(all(test, unix))]
mod seats_tests;
pub(crate) mod settings;
#[cfg(test)]
mod simulation_tests;
mod speed;
mod spot_check;
pub(crate) mod standings;
mod summary;
mod tally;
mod warnings;

pub(crate) use faults::FaultTotals;
pub use faults::{Faults, PairingFaults};
pub(crate) use repeats::{PlayedOpenings, Variety};
pub(crate) use seats::SeatSummary;
pub use seats::TableFigures;
pub(crate) use speed::Speed;
pub(crate) use spot_check::{is_sample_blind, pairs_to_replay, usual_pairs_to_replay};
pub use standings::PlayerSummary;
pub use summary::{Figures, PairingSummary, Summary};
pub(crate) use tally::{Tally, UNKNOWN_ENDING};
pub use warnings::Warning;
pub(crate) use warnings::{before_any_game, few_distinct_games, small_book};
