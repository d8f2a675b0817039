//! A pool of running engines, each leased for one game at a time.

use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::protocol::{Client, handshake};
use super::{Answer, EngineOptions, Fault, Go, Process, Program, Timing};
use crate::cancel::{Cancellation, lock};
use crate::error::{Error, Result};
use crate::game::{History, Limits, Protocol};
use crate::option::{START_TIMEOUT, THREADS};

/// How many engines the pool may keep in addition to the peak number in use at once.
const SPARE_ENGINES: usize = 2;

/// Everything that is needed to start an engine.
#[derive(Debug, PartialEq)]
pub struct EngineSetup {
    pub program: Program,
    pub options: EngineOptions,
    pub protocol: Protocol,
}

struct Engine {
    setup: Arc<EngineSetup>,
    process: Process,
    client: Box<dyn Client>,
    /// The thread that used it last. That thread gets it again if possible, as its core's cache is
    /// probably still warm.
    last_thread: ThreadId,
}

#[derive(Default)]
pub struct Pool(Mutex<PoolState>);

#[derive(Default)]
struct PoolState {
    /// The longest idle first.
    idle: Vec<Engine>,
    leased: usize,
    peak_leased: usize,
}

/// An engine that is in use for one game. It returns to its pool on drop, unless it has failed.
pub struct Lease<'a> {
    pool: &'a Pool,
    engine: Option<Engine>,
    last_reply: String,
    /// If the idle engine taken from the pool had failed and was replaced by a new process: the old
    /// engine's fault and transcript.
    pub replaced: Option<(Fault, String)>,
}

impl Pool {
    /// Leases an engine that is ready to play from `history`. A failure to get ready is an error,
    /// never a forfeit.
    pub fn lease(
        &self,
        setup: &Arc<EngineSetup>,
        history: &History,
        cancel: &Cancellation,
    ) -> Result<Lease<'_>> {
        let engine = self.take(setup);
        let mut lease = Lease { pool: self, engine, last_reply: String::new(), replaced: None };
        // An engine that failed while idle does not forfeit this game. It is replaced.
        if let Some(engine) = &mut lease.engine {
            let Err(fault) = engine.new_game(history, cancel) else { return Ok(lease) };
            let transcript = lease.kill();
            if let Fault::Cancelled = fault {
                return Err(Error::interrupted());
            }
            lease.replaced = Some((fault, transcript));
        }
        let mut engine = Engine::start(setup, cancel)?;
        engine.new_game(history, cancel).map_err(|fault| failure(&engine.process, setup, fault))?;
        lease.engine = Some(engine);
        Ok(lease)
    }

    /// Takes an idle engine with this setup. If there is none, shuts down surplus idle engines to
    /// make room for a new one.
    fn take(&self, setup: &Arc<EngineSetup>) -> Option<Engine> {
        let mut state = lock(&self.0);
        state.leased += 1;
        state.peak_leased = state.peak_leased.max(state.leased);
        let matching = state.idle.iter().enumerate().filter(|(_, engine)| engine.setup == *setup);
        let thread = thread::current().id();
        if let Some((at, _)) = matching.max_by_key(|(_, engine)| engine.last_thread == thread) {
            return Some(state.idle.remove(at));
        }
        let excess =
            (state.idle.len() + state.leased).saturating_sub(state.peak_leased + SPARE_ENGINES);
        let evicted = state.idle.drain(..excess).collect();
        drop(state);
        shut_down(evicted);
        None
    }

    pub fn shut_down(&self) {
        let idle = std::mem::take(&mut lock(&self.0).idle);
        shut_down(idle);
    }
}

fn shut_down(engines: Vec<Engine>) {
    let send_quit = |mut engine: Engine| {
        engine.process.pipes.send_nonblocking(engine.client.quit_command());
        engine.process
    };
    Process::shut_down(engines.into_iter().map(send_quit).collect());
}

impl Engine {
    fn start(setup: &Arc<EngineSetup>, cancel: &Cancellation) -> Result<Self> {
        let mut process = Process::start(&setup.program).map_err(|cause| {
            Error::broken(format!("cannot start {}: {cause}", setup.program.path.display())).help(
                format!(
                    "check that it runs by hand; if the system is short of files or memory, lower \
                 {THREADS}"
                ),
            )
        })?;
        let EngineSetup { options, protocol, .. } = &**setup;
        let connect = |pipes: &mut _| handshake(pipes, options, *protocol);
        let client = process.exchange(cancel, cancel.timeouts.start, connect);
        let client = client.map_err(|fault| failure(&process, setup, fault))?;
        Ok(Self { setup: Arc::clone(setup), process, client, last_thread: thread::current().id() })
    }

    fn new_game(&mut self, history: &History, cancel: &Cancellation) -> Result<(), Fault> {
        self.last_thread = thread::current().id();
        self.process.pipes.transcript.clear();
        let begin = |pipes: &mut _| self.client.new_game(pipes, history);
        self.process.exchange(cancel, cancel.timeouts.start, begin)
    }
}

/// The error for an engine that failed before its game began.
fn failure(process: &Process, setup: &EngineSetup, fault: Fault) -> Error {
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

impl Lease<'_> {
    /// The name that the engine reports.
    pub fn name(&self) -> &str {
        self.engine.as_ref().map_or("", |engine| engine.client.name())
    }

    /// Returns an error if the engine does not support these limits.
    pub fn check(&self, limits: Limits, timing: Option<Timing>) -> Result<()> {
        self.engine.as_ref().map_or(Ok(()), |engine| engine.client.check(limits, timing))
    }

    /// The engine's answer, and the time that it took.
    pub fn search(
        &mut self,
        history: &History,
        go: &Go,
        cancel: &Cancellation,
        is_legal: impl Fn(&str) -> bool,
    ) -> Result<(Answer, Duration), Fault> {
        let Engine { process, client, .. } = self.engine.as_mut().ok_or(Fault::Ended(None))?;
        let limit = go.clock.map_or(cancel.timeouts.answer, |clock| clock.allowance());
        let mut repeated = None;
        let answered = process.exchange(cancel, limit, |pipes| {
            pipes.discard()?;
            client.go(pipes, history, go)?;
            let mut answer = Answer::default();
            loop {
                if !client.parse_line(&pipes.line()?, &mut answer)? {
                    continue;
                }
                // If the engine repeats its previous move and that move is now illegal, this is
                // probably a duplicate line that arrived after `discard`. Keep reading.
                if answer.mv.is_empty() || answer.mv != self.last_reply || is_legal(&answer.mv) {
                    return Ok(answer);
                }
                repeated = Some(answer.clone());
                answer.mv.clear();
            }
        });
        match (answered, repeated) {
            (Ok(answer), _) => {
                self.last_reply.clone_from(&answer.mv);
                Ok((answer, process.time_taken()))
            }
            // No other move came, so the repeated move was the engine's real answer.
            (Err(Fault::Silent(_)), Some(answer)) if go.clock.is_none() => Ok((answer, limit)),
            (Err(fault), _) => Err(fault),
        }
    }

    /// Kills the engine, which has failed, and returns its transcript.
    pub fn kill(&mut self) -> String {
        self.engine.take().map(|engine| engine.process.transcript()).unwrap_or_default()
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        shut_down(Vec::from_iter(self.engine.take_if(|engine| !engine.client.is_reusable())));
        let mut state = lock(&self.pool.0);
        state.leased -= 1;
        state.idle.extend(self.engine.take());
    }
}
