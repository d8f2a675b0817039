//! One running engine: how it is started, readied for a game and told to exit.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::client::{Client, Next};
use super::fault::Fault;
use super::handshake::ProtocolEntry;
use super::log::ProcessLog;
use super::pool::Pooled;
use super::process::Process;
use super::search::{Answer, GameLimits, Go};
use super::setup::EngineSetup;
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{History, Protocol};
use crate::option::{START_TIMEOUT, THREADS};

/// An engine's process after its handshake.
pub struct RunningEngine {
    pub(super) setup: Arc<EngineSetup>,
    protocol: &'static ProtocolEntry,
    pub(super) process: Process,
    pub(super) client: Box<dyn Client>,
    /// The limits of the engine's latest game.
    pub(super) limits: GameLimits,
    /// Whether the program has shown that its start-up is over. A bot that speaks JSON has no
    /// handshake, and shows it only by its first answer.
    pub(super) has_started: bool,
}

impl RunningEngine {
    /// Starts the program, and performs its handshake.
    pub(super) fn start(
        setup: &Arc<EngineSetup>,
        log: Option<ProcessLog>,
        cancel: &Cancellation,
    ) -> Result<Self> {
        let protocol = ProtocolEntry::named(setup.protocol.name)?;
        let stderr = setup.stderr.as_deref().map(open_stderr_file).transpose()?;
        let mut process = Process::start(&setup.program, stderr, log).map_err(|cause| {
            let help = format!(
                "check that it runs by hand; if the system is short of files or memory, lower \
                 {THREADS}"
            );
            Error::broken(format!("cannot start {}: {cause}", setup.program.path.display()))
                .help(help)
        })?;

        let timeout = setup.scaled(cancel.timeouts.start);
        let connected = process.exchange(cancel, timeout, |pipes| protocol.connect(pipes, setup));
        let client = connected.map_err(|fault| not_ready(&process, setup, fault))?;
        process.pipes.traffic.end_handshake();
        Ok(Self {
            setup: Arc::clone(setup),
            protocol,
            process,
            client,
            limits: GameLimits::default(),
            has_started: setup.protocol.name != Protocol::JSON.name,
        })
    }

    /// Waits for the start-up of a program without a handshake, so that no clock runs during it.
    ///
    /// A move is all that such a program can be asked for. So it is asked for the move of `go`, its
    /// answer is dropped, and its game starts anew.
    pub(super) fn wait_until_started(
        &mut self,
        history: &History,
        go: &Go,
        search_timeout: Duration,
        cancel: &Cancellation,
    ) -> Result<(), Fault> {
        let timeout = self.setup.scaled(cancel.timeouts.start) + search_timeout;
        let answered = self.process.exchange(cancel, timeout, |pipes| {
            self.client.go(pipes, history, go);
            let mut answer = Answer::default();
            while self.client.parse_line(&pipes.line()?, &mut answer)? != Next::Done {}
            self.client.new_game(pipes, history, self.limits)
        });
        if let Err(fault @ Fault::Silent(_)) = answered {
            // A program that is slow to start has not lost on time.
            return Err(Fault::Unsupported(not_ready(&self.process, &self.setup, fault)));
        }
        self.has_started = answered.is_ok();
        answered
    }

    /// Whether a player may use this engine without inheriting anything from the player before.
    pub(super) fn suits(&self, setup: &Arc<EngineSetup>, limits: GameLimits) -> bool {
        let has_setup = Arc::ptr_eq(&self.setup, setup) || self.setup.can_become(setup);
        has_setup && (self.limits == limits || !self.client.keeps_limits())
    }

    /// Whether the process may play another game.
    pub(super) fn is_reusable(&self) -> bool {
        // In a game with drops, Fairy-Stockfish's moves depend on the games that the process has
        // played before. An outside referee does not say whether its game has drops.
        let keeps_state =
            self.setup.protocol.has_outside_referee && self.client.info().is_fairy_stockfish();
        self.client.is_reusable() && !self.setup.options.restart && !keeps_state
    }

    /// Starts a game from `history`, and waits until the engine is ready.
    pub(super) fn new_game(
        &mut self,
        history: &History,
        limits: GameLimits,
        cancel: &Cancellation,
    ) -> Result<(), Fault> {
        self.limits = limits;
        self.process.pipes.traffic.drop_output();
        let timeout = self.setup.scaled(cancel.timeouts.start);
        self.process.exchange(cancel, timeout, |pipes| {
            if self.setup.options.tuned > 0 {
                self.client.set_tuned_options(pipes, &self.setup)?;
            }
            self.client.new_game(pipes, history, limits)
        })
    }
}

impl Pooled for RunningEngine {
    fn process(&self) -> &Process {
        &self.process
    }

    fn quit(mut self) -> Process {
        self.process.pipes.send_nonblocking(self.protocol.quit_command);
        self.process
    }
}

fn open_stderr_file(path: &Path) -> Result<File> {
    File::options().create(true).append(true).open(path).map_err(|cause| {
        Error::input(format!("cannot write to {}: {cause}", path.display()))
            .help("give `stderr` a file in a folder that exists")
    })
}

/// The error for an engine that failed before its game began.
pub(super) fn not_ready(process: &Process, setup: &EngineSetup, fault: Fault) -> Error {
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
