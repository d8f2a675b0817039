//! [`RunSpec`], and the ways to fill one: from a file, from flags or in code.
//!
//! All three first become a [`Section`], a tree of keys and values, so that one [`SpecReader`]
//! checks them. Every error in the user's input is raised here. `keys.rs` lists the keys.

mod adjudication;
mod bar;
#[cfg(feature = "harness")]
mod baseline;
mod book;
mod builder;
mod check;
mod commits;
mod engine;
#[cfg(feature = "cli")]
pub(crate) mod engine_words;
mod finish;
#[cfg(feature = "cli")]
pub(crate) mod flags;
mod inputs;
mod key;
mod keys;
mod ladder;
mod naming;
#[cfg(feature = "harness")]
mod old_ladder;
#[cfg(feature = "harness")]
mod paths;
mod played_by;
mod program;
mod reader;
#[cfg(feature = "harness")]
mod relative_path;
pub(crate) mod review;
mod rulings;
mod run_spec;
mod schema;
mod seating;
pub(crate) mod section;
mod softmax;
mod sources;
mod sprt;
pub(crate) mod stored;
mod style;
mod tablebases;
mod tournament;

pub(crate) use adjudication::{Adjudication, Draw, Resign};
#[cfg(feature = "harness")]
pub(crate) use baseline::Baselines;
pub(crate) use book::Book;
pub use builder::{Keys, SpecBuilder};
pub(crate) use commits::{BuiltCommit, Commits};
pub(crate) use engine::{EngineOptions, EngineSpec};
pub(crate) use inputs::{Inputs, is_run_folder, real_path};
pub(crate) use keys::MAX_SEATS;
pub use ladder::Ladder;
#[cfg(feature = "harness")]
pub(crate) use old_ladder::OldLadder;
#[cfg(feature = "harness")]
pub(crate) use paths::PathRewriter;
pub(crate) use program::ProgramSpec;
use reader::SpecReader;
pub(crate) use reader::folder_of;
#[cfg(feature = "harness")]
pub(crate) use relative_path::RelativePath;
pub(crate) use rulings::{Conventions, Rulings};
pub use run_spec::RunSpec;
pub(crate) use run_spec::{Openings, Order, Pairing, PlayerKind, PlayerSpec};
pub(crate) use schema::schema;
pub(crate) use seating::Seating;
pub(crate) use section::Section;
pub(crate) use tablebases::Tablebases;
