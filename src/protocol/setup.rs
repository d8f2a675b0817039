//! The settings that an engine's process is started with.

use std::path::PathBuf;
use std::time::Duration;

use crate::game_api::Protocol;
use crate::program::Program;
use crate::spec::{Conventions, EngineOptions};

/// Everything that is needed to start an engine. Players with equal setups can share a process.
#[derive(Clone, Debug, PartialEq)]
pub struct EngineSetup {
    pub program: Program,
    pub options: EngineOptions,
    pub protocol: Protocol,
    /// The file that the engine's stderr is appended to.
    pub stderr: Option<PathBuf>,
    /// A `variants.ini` for the engine to load, if it can.
    pub variants_file: Option<PathBuf>,
    pub conventions: Conventions,
    /// Whether the engine must score several moves, as `temperature` and `max_loss` need.
    pub uses_multipv: bool,
    /// Whether the engine is asked to score its moves, as for `opening_temperature`, even though it
    /// may play with a score for only its own.
    pub asks_for_scores: bool,
    /// Whether a bot that speaks JSON is asked for its prior, for `prior_weight`.
    pub asks_for_priors: bool,
}

impl EngineSetup {
    /// Whether a process that has this setup can take on `other`. Only tuned values may differ.
    pub(super) fn can_become(&self, other: &Self) -> bool {
        if self.options.tuned == 0 || other.options.tuned == 0 {
            return self == other;
        }
        self.without_tuned_values() == other.without_tuned_values()
    }

    fn without_tuned_values(&self) -> Self {
        let mut setup = self.clone();
        for (_, value) in setup.options.values.iter_mut().rev().take(self.options.tuned) {
            value.clear();
        }
        setup
    }

    /// `timeout`, multiplied by the engine's `tscale`.
    pub(super) fn scaled(&self, timeout: Duration) -> Duration {
        let Some(factor) = self.options.tscale else { return timeout };
        Duration::try_from_secs_f64(timeout.as_secs_f64() * factor).unwrap_or(timeout)
    }
}
