//! What a GUI may ask of a search, besides its limits.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Game, Request};
use crate::cancel::lock;

/// Shared between the search and the thread that reads the GUI's commands.
#[derive(Debug, Default)]
pub struct SearchControl {
    /// Set to end the search at once.
    pub stop: AtomicBool,
    /// The moves that may not be chosen, as the game writes them. They are never all the legal ones.
    pub excluded: Mutex<Vec<String>>,
}

impl Request {
    pub(crate) fn is_stopped(&self) -> bool {
        self.control.is_some_and(|control| control.stop.load(Ordering::Relaxed))
    }

    pub(crate) fn excluded_moves(&self) -> Vec<String> {
        self.control.map(|control| lock(&control.excluded).clone()).unwrap_or_default()
    }

    /// Whether `mv` may be chosen in `game`.
    pub(crate) fn allows<G: Game>(&self, game: &G, mv: G::Move) -> bool {
        self.control.is_none_or(|control| !lock(&control.excluded).contains(&game.write_move(mv)))
    }
}
