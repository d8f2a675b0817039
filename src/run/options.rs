//! [`RunOptions`]: how a run is played. No option changes a game.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::executor::Executor;
use crate::cancel::{Stop, Timeouts};
use crate::protocol::ProtocolLog;

/// How to play a run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// The run folder. The default is `results/NAME/HASH` under the current folder.
    pub out: Option<PathBuf>,
    /// How many games to play at once. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// How long an engine without a clock may take over a move, or a driver over a game. The
    /// default is a minute.
    pub move_timeout: Option<Duration>,
    /// How long an engine may take to get ready. The default is ten seconds.
    pub start_timeout: Option<Duration>,
    /// Whether to play the stored pairs that have a forfeit or a restart again.
    pub retry_forfeits: bool,
    /// Whether to set a stored run aside and play again.
    pub fresh: bool,
    /// Whether to take it on trust that the players are those of the stored games, where no replay
    /// can show it, as on a clock. Otherwise those games never decide a verdict.
    pub same_players: bool,
    /// Keep a clone of this to interrupt the run.
    pub stop: Stop,
    /// Where the new games are played.
    pub(crate) executor: Executor,
    /// The CPUs to pin the games to. If it is empty, they are not pinned.
    pub(crate) cpus: Vec<usize>,
    /// Where the lines to and from the engines are written, if anywhere.
    pub(crate) log: Option<Arc<ProtocolLog>>,
    /// Whether each game's record is to have all that its engines printed.
    pub(crate) keeps_searches: bool,
    /// Whether the command will add a gate to the verdict once the games are played.
    pub(crate) awaits_gate: bool,
}

impl RunOptions {
    pub(super) fn timeouts(&self) -> Timeouts {
        let default = Timeouts::default();
        Timeouts {
            start: self.start_timeout.unwrap_or(default.start),
            answer: self.move_timeout.unwrap_or(default.answer),
        }
    }
}
