//! One running engine: how it is started, readied for a game and shut down.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::protocol::{Client, handshake};
use super::{Fault, GameLimits, Process, ProcessLog, Program};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{History, Protocol};
use crate::option::{START_TIMEOUT, THREADS};
use crate::spec::{Conventions, EngineOptions, Rulings};

/// Everything that is needed to start an engine.
#[derive(Debug, PartialEq)]
pub struct EngineSetup {
    pub program: Program,
    pub options: EngineOptions,
    pub protocol: Protocol,
    /// The file that its stderr is appended to.
    pub stderr: Option<PathBuf>,
    pub rulings: Rulings,
    pub conventions: Conventions,
    /// Whether its player has `temperature` or `max_loss`.
    pub uses_multipv: bool,
}

impl EngineSetup {
    /// `timeout`, multiplied by the engine's `tscale`.
    pub(super) fn scaled(&self, timeout: Duration) -> Duration {
        let scale = |by| Duration::try_from_secs_f64(timeout.as_secs_f64() * by).unwrap_or(timeout);
        self.options.tscale.map_or(timeout, scale)
    }
}

pub(super) struct Engine {
    pub setup: Arc<EngineSetup>,
    pub process: Process,
    pub client: Box<dyn Client>,
    /// The limits of its latest game.
    pub limits: GameLimits,
    /// The thread that used it last. That thread gets it again if possible, as its core's cache is
    /// probably still warm.
    pub last_thread: ThreadId,
}

impl Engine {
    pub fn start(
        setup: &Arc<EngineSetup>,
        log: Option<ProcessLog>,
        cancel: &Cancellation,
    ) -> Result<Self> {
        let open = |path: &PathBuf| {
            File::options().create(true).append(true).open(path).map_err(|cause| {
                Error::input(format!("cannot write to {}: {cause}", path.display()))
                    .help("give `stderr` a file in a folder that exists")
            })
        };
        let stderr = setup.stderr.as_ref().map(open).transpose()?;
        let mut process = Process::start(&setup.program, stderr, log).map_err(|cause| {
            Error::broken(format!("cannot start {}: {cause}", setup.program.path.display())).help(
                format!(
                    "check that it runs by hand; if the system is short of files or memory, lower \
                 {THREADS}"
                ),
            )
        })?;
        let timeout = setup.scaled(cancel.timeouts.start);
        let client = process.exchange(cancel, timeout, |pipes| handshake(pipes, setup));
        let client = client.map_err(|fault| failure(&process, setup, fault))?;
        let (limits, last_thread) = (GameLimits::default(), thread::current().id());
        Ok(Self { setup: Arc::clone(setup), process, client, limits, last_thread })
    }

    /// Whether a player may use it without inheriting anything from the one before.
    pub fn suits(&self, setup: &Arc<EngineSetup>, limits: GameLimits) -> bool {
        self.setup == *setup
            && self.process.suits_this_thread()
            && (self.limits == limits || !self.client.keeps_limits())
    }

    pub fn is_reusable(&self) -> bool {
        // In a game with drops, Fairy-Stockfish's moves depend on the games that the process has
        // played before. An outside referee does not say whether its game has drops.
        let keeps_state =
            self.setup.protocol.has_outside_referee && self.client.info().is_fairy_stockfish();
        self.client.is_reusable() && !self.setup.options.restart && !keeps_state
    }

    pub fn new_game(
        &mut self,
        history: &History,
        limits: GameLimits,
        cancel: &Cancellation,
    ) -> Result<(), Fault> {
        (self.limits, self.last_thread) = (limits, thread::current().id());
        self.process.pipes.transcript.clear();
        let begin = |pipes: &mut _| self.client.new_game(pipes, history, limits);
        self.process.exchange(cancel, self.setup.scaled(cancel.timeouts.start), begin)
    }
}

pub(super) fn shut_down(engines: Vec<Engine>) {
    let send_quit = |mut engine: Engine| {
        engine.process.pipes.send_nonblocking(engine.client.quit_command());
        engine.process
    };
    Process::shut_down(engines.into_iter().map(send_quit).collect());
}

/// The error for an engine that failed before its game began.
pub(super) fn failure(process: &Process, setup: &EngineSetup, fault: Fault) -> Error {
    let help = match fault {
        Fault::Cancelled => return Error::interrupted(),
        Fault::Unsupported(error) => return error,
        Fault::Silent(_) => {
            format!("check `protocol`; if it is only slow to start, raise {START_TIMEOUT}")
        }
        _ => "check that it runs by hand, speaks this `protocol`, and plays this game".to_owned(),
    };
    let path = setup.program.path.display();
    Error::broken(format!("{path} did not get ready: {fault}. {}", process.last_output()))
        .help(help)
}
