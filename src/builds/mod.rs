//! Builds of a git repository's commits and of its working tree, and the players that run them.
//!
//! A [`Source`] is what is built. The [`Builder`] checks it out in a new folder of its cache and runs
//! the user's command there, so the user's checkout is only read, and no build sees another's files.

mod base;
mod builder;
mod checkout;
mod environment;
mod git;
mod players;
mod product;
mod recipe;
mod repository;
mod shell;
mod snapshot;
mod source;

pub use base::{Base, Relation};
pub use builder::{Build, BuildEvent, Builder, Built};
pub use players::{with_players, with_rungs};
pub use recipe::Recipe;
pub use repository::{Commit, Repository};
pub use source::Source;
