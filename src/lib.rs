//! Validates and calibrates the difficulty levels of a game bot with seeded matches that replay.
//!
//! A **rung** is a budget in nodes. A [`Ladder`] lists rungs from the weakest up, with the bar that
//! each must clear against the one below.
//!
//! - [`Levels`] plays a ladder's rungs in a game that you ship, and [`Adaptive`] chooses each
//!   player's next one.
//! - [`Game`], [`Player`] and [`Catalog`] add a game or a bot of your own, and [`conformance`] tests
//!   it.
//! - `Runner` plays a [`RunSpec`]: a ladder, a check or a match, read from a file or built in code.
//!   It calibrates too.
//! - `cli::main` gives your own games the whole command line.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | none | The games, the bots, [`Ladder`] and [`Levels`]. This much builds for WebAssembly |
//! | `harness` | `Runner`, engines and drivers, run folders, reports, calibration and `statistics` |
//! | `cli`, the default | `cli::main` and the `rungs` program |

// Each feature's code calls helpers in the modules that are always built.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// Each module uses only those in the groups above its own.

mod cancel;
mod error;
mod option;
mod seed;

mod text;

mod clock;
mod game_api;
mod program;
mod stats;

mod adaptive;
mod search;

pub mod games;

mod catalog;

mod spec;

mod levels;
#[cfg(feature = "harness")]
mod protocol;

#[cfg(feature = "harness")]
mod arena;

#[cfg(feature = "harness")]
mod analysis;
#[cfg(feature = "cli")]
mod engine;

#[cfg(feature = "harness")]
mod store;

#[cfg(feature = "harness")]
mod report;

#[cfg(feature = "cli")]
mod builds;
#[cfg(feature = "cli")]
mod rate;
#[cfg(feature = "harness")]
mod run;

#[cfg(feature = "harness")]
mod calibrate;
#[cfg(feature = "cli")]
mod debug;
#[cfg(feature = "cli")]
mod doctor;
#[cfg(feature = "cli")]
mod drift;
#[cfg(feature = "cli")]
mod export;
#[cfg(feature = "cli")]
mod history;
#[cfg(feature = "cli")]
mod play;
#[cfg(feature = "cli")]
mod review;
#[cfg(feature = "cli")]
mod speed;

#[cfg(feature = "cli")]
mod fastchess;
#[cfg(feature = "cli")]
mod people;
#[cfg(feature = "cli")]
mod tune;

#[cfg(feature = "cli")]
pub mod cli;

pub use adaptive::{Adaptive, PlayerState};
#[cfg(feature = "harness")]
pub use analysis::{
    Faults, Figures, PairingFaults, PairingSummary, PlayerSummary, Summary, TableFigures, Warning,
};
#[cfg(feature = "harness")]
pub use arena::MoveData;
#[cfg(feature = "harness")]
pub use calibrate::{CalibrateOptions, Calibrated, CalibratedRung};
pub use cancel::Stop;
pub use catalog::Catalog;
pub use error::{Error, ErrorKind, Result};
pub use game_api::{
    Bot, Choice, Game, Limits, Outcome, Player, Protocol, RecordFormat, Request, Score,
};
pub use game_api::{Seat, Settings, conformance, tiebreak_seed};
pub use levels::{Level, Levels, Seeded};
#[cfg(feature = "harness")]
pub use run::{PlayedGame, Run, RunEvent, RunOptions, Runner};
pub use seed::Rng;
pub use spec::{Keys, Ladder, RunSpec, SpecBuilder};
pub use stats::Verdict;
#[cfg(feature = "harness")]
pub use stats::statistics;
