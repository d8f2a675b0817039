//! The reasons to give up a game that is under way.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// How long a program may take over one answer, unless the user says otherwise.
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// Stops a run from another thread. Its clones share one switch.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// Makes the run return as interrupted once the moves being searched are made.
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// What a game is played under.
#[derive(Clone, Debug)]
pub(crate) struct Watch {
    /// The user's switch, for the whole run.
    pub run: Stop,
    /// The runner's switch, for games whose results are no longer needed.
    pub unneeded: Stop,
    /// How long a program may take over one answer. Built-in bots have no clock.
    pub timeout: Duration,
}

impl Watch {
    pub fn is_called_off(&self) -> bool {
        self.run.is_requested() || self.unneeded.is_requested()
    }
}
