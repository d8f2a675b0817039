//! From records to verdicts, ratings and warnings. Nothing here reads or writes a file.

mod advice;
mod check;
mod faults;
mod gates;
mod judge;
mod recurring_fault;
mod repeats;
mod rulings;
mod seats;
#[cfg(all(test, unix))]
mod seats_tests;
pub(crate) mod settings;
#[cfg(test)]
mod simulation_tests;
mod spot_check;
pub(crate) mod standings;
mod summary;
mod tally;
mod warnings;

pub use crate::stats::Figures;

pub(crate) use faults::FaultTotals;
pub use faults::{Faults, PairingFaults};
pub(crate) use gates::{Gate, GateRow, Gates};
pub(crate) use judge::End;
pub(crate) use repeats::{PlayedOpenings, Variety};
pub(crate) use seats::SeatSummary;
pub use seats::TableFigures;
pub(crate) use spot_check::{is_sample_blind, pairs_to_replay, usual_pairs_to_replay};
pub use standings::PlayerSummary;
pub use summary::{PairingSummary, Summary};
pub(crate) use tally::{Tally, UNKNOWN_ENDING};
pub use warnings::Warning;
pub(crate) use warnings::{before_any_game, few_distinct_games, small_book};
