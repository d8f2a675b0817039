//! From records to verdicts, ratings and warnings. Nothing here reads or writes a file.

mod advice;
mod check;
mod doubts;
pub(crate) mod draws;
mod effort;
mod faults;
mod forfeits;
mod gates;
mod judge;
mod lock;
mod pairing_summary;
mod recurring_fault;
mod repeats;
mod rulings;
mod score_doubts;
mod seat_totals;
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
mod warning;
mod warnings;

pub use crate::stats::Figures;

pub(crate) use doubts::Doubts;
pub(crate) use faults::FaultTotals;
pub use faults::{Faults, PairingFaults};
pub(crate) use forfeits::Forfeits;
pub(crate) use gates::{Gate, GateRow, Gates};
pub(crate) use judge::End;
pub(crate) use lock::Change;
pub use pairing_summary::PairingSummary;
pub(crate) use repeats::{PlayedOpenings, Variety};
pub(crate) use seats::SeatSummary;
pub use seats::TableFigures;
pub(crate) use spot_check::{is_sample_blind, pairs_to_replay, usual_pairs_to_replay};
pub use standings::PlayerSummary;
pub use summary::Summary;
pub(crate) use tally::{Tally, UNKNOWN_ENDING};
pub use warning::Warning;
pub(crate) use warnings::{before_any_game, few_distinct_games, small_book};
