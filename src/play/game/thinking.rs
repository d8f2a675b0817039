//! Lets a person's action end the search that their game is waiting for.

use std::sync::Mutex;
use std::sync::atomic::Ordering;

use super::problem::Setback;
use crate::cancel::{Cancellation, Stop, lock};
use crate::error::Result;
use crate::game_api::SearchControl;

/// Shared between a table's thread and those that send it requests.
pub struct Thinking {
    /// Stops a built-in bot. It is leaked, once for each table, since a search wants it for ever.
    pub control: &'static SearchControl,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// How many actions that interrupt are waiting or being carried out.
    interruptions: usize,
    /// Stops the engine that is searching now, if any is.
    search: Option<Stop>,
}

impl Default for Thinking {
    fn default() -> Self {
        Self { control: Box::leak(Box::default()), state: Mutex::default() }
    }
}

impl Thinking {
    /// Ends any search, and lets none begin until [`Self::resume`] is called as often as this.
    pub fn interrupt(&self) {
        let mut state = lock(&self.state);
        state.interruptions += 1;
        if let Some(search) = &state.search {
            search.request();
            self.control.stop.store(true, Ordering::Relaxed);
        }
    }

    pub fn resume(&self) {
        lock(&self.state).interruptions -= 1;
    }

    pub fn is_interrupted(&self) -> bool {
        lock(&self.state).interruptions > 0
    }

    /// Runs a `search` that obeys `cancel` and [`Self::control`]. What an interrupted one has found
    /// is thrown away, since it is not what the level would play.
    pub(super) fn run<T>(
        &self,
        cancel: &Cancellation,
        search: impl FnOnce() -> Result<T>,
    ) -> Result<T, Setback> {
        let mut state = lock(&self.state);
        if state.interruptions > 0 {
            return Err(Setback::Interrupted);
        }
        self.control.stop.store(false, Ordering::Relaxed);
        state.search = Some(cancel.unneeded.clone());
        drop(state);

        let found = search();
        lock(&self.state).search = None;
        if cancel.is_cancelled() {
            return Err(Setback::Interrupted);
        }
        found.map_err(Setback::of_level)
    }
}

/// A cancellation that follows that of the whole play-test, and has a flag of its own besides.
pub(super) fn own_cancellation(of_test: &Cancellation) -> Cancellation {
    Cancellation { unneeded: Stop::default(), ..of_test.clone() }
}
