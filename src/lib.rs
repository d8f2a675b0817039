//! Validates and calibrates the difficulty levels of a game bot with seeded matches that replay.
//!
//! A **rung** is a budget in nodes. A [`Ladder`] lists rungs from the weakest up, with the bar that
//! each must clear against the one below.
//!
//! - [`Ladder::run`] plays the matches and returns the verdict.
//! - [`Levels`] plays those same rungs in a game that you ship.
//! - [`Game`], [`Player`] and [`Catalog`] add a game or a bot of your own, and [`cli::main`] gives
//!   it the whole command line.

// Each module uses only those in the groups above its own.

mod cancel;
mod error;
mod seed;

mod text;

mod game;
mod stats;

mod engine;
mod search;

pub mod games;

mod play;

mod spec;

mod analysis;
mod levels;
mod serve;
mod store;

mod report;
mod runner;

mod cluster;
mod rate;

mod commands;

mod calibrate;

pub mod cli;

pub use analysis::{
    Faults, Figures, PairingFaults, PairingSummary, PlayerSummary, Summary, Warning,
};
pub use cancel::Stop;
pub use commands::{Run, RunOptions};
pub use error::{Error, ErrorKind, Result};
pub use game::{
    Bot, Choice, Game, Limits, Outcome, Player, Request, Seat, Settings, tiebreak_seed,
};
pub use levels::{Level, Levels, Seeded};
pub use play::Catalog;
pub use seed::Rng;
pub use spec::Ladder;
pub use stats::Verdict;
