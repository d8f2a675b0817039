//! What a GUI may ask of a search, besides its limits.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::cancel::lock;

/// Shared between the search and the thread that reads the GUI's commands.
#[derive(Debug, Default)]
pub struct SearchControl {
    /// Set to end the search at once.
    pub stop: AtomicBool,
    /// The moves that may not be chosen, as the game writes them. They are never all the legal ones.
    pub excluded: Mutex<Vec<String>>,
}

impl SearchControl {
    /// Whether the GUI has asked the search to end.
    pub(super) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Whether the GUI has ruled out `mv`.
    pub(super) fn excludes(&self, mv: &str) -> bool {
        lock(&self.excluded).iter().any(|excluded| excluded == mv)
    }
}
