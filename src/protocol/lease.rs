//! An engine during one game: how it is taken from the pool, and how it is asked for a move.

use std::sync::Arc;
use std::time::Duration;

use super::client::{Client, EngineInfo, GameResult, Next};
use super::fault::Fault;
use super::log::ProcessLog;
use super::pipes::Pipes;
use super::pool::{Loan, Pool, Pooled};
use super::process::Process;
use super::running::{RunningEngine, not_ready};
use super::search::{Answer, GameLimits, Go};
use super::setup::EngineSetup;
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{Count, History, Opinion, Seat};

/// About the most that is kept of one search's output, in bytes.
const MAX_OUTPUT: usize = 1 << 17;

/// An engine that is in use for one game. It returns to its pool on drop, unless it has failed.
pub struct Lease<'a> {
    loan: Loan<'a, RunningEngine>,
    /// The move of the engine's latest search.
    last_move: String,
    /// Set if the engine failed while idle or over the dead stones, and a new process took its place.
    pub replaced: Option<ReplacedEngine>,
    /// Set if the engine failed to get ready, and forfeits the game for that. It has been killed.
    pub unready: Option<ReplacedEngine>,
    /// What an engine that failed to get ready had said of itself.
    info_of_unready: EngineInfo,
    /// The cancellation of the game, for the lines that the engine is sent between its searches.
    cancel: Cancellation,
}

/// What is left of an engine that failed when no move was asked of it.
pub struct ReplacedEngine {
    pub fault: Fault,
    pub transcript: String,
}

impl<'a> Lease<'a> {
    /// Leases an engine that is ready to play from `history`. A failure to get ready is an error,
    /// unless the conventions make it a forfeit.
    pub fn new(
        pool: &'a Pool<RunningEngine>,
        setup: &Arc<EngineSetup>,
        log: Option<ProcessLog>,
        history: &History,
        limits: GameLimits,
        cancel: &Cancellation,
    ) -> Result<Self> {
        let loan = pool.lend(|engine| engine.suits(setup, limits));
        let mut lease = Self {
            loan,
            last_move: String::new(),
            replaced: None,
            unready: None,
            info_of_unready: EngineInfo::default(),
            cancel: cancel.clone(),
        };
        let forfeits_when_unready = setup.conventions.forfeits_when_unready;
        if forfeits_when_unready && lease.engine().is_none() {
            lease.loan.member = Some(Box::new(RunningEngine::start(setup, log.clone(), cancel)?));
        }

        if let Some(engine) = lease.engine_mut() {
            engine.setup = Arc::clone(setup);
            if let Some(log) = &log {
                engine.process.log_under_name_of(log);
            }
            match engine.new_game(history, limits, cancel) {
                Ok(()) => return Ok(lease),
                Err(fault @ (Fault::Cancelled | Fault::Unsupported(_))) => {
                    let error = not_ready(&engine.process, setup, fault);
                    lease.kill();
                    return Err(error);
                }
                Err(fault) if forfeits_when_unready => {
                    lease.info_of_unready = lease.info();
                    lease.unready = Some(ReplacedEngine { fault, transcript: lease.kill() });
                    return Ok(lease);
                }
                // An engine that failed while idle does not forfeit this game. It is replaced.
                Err(fault) => {
                    let transcript = lease.kill();
                    lease.replaced = Some(ReplacedEngine { fault, transcript });
                }
            }
        }

        lease.start(setup, log, history, limits, cancel)?;
        Ok(lease)
    }

    /// Starts a new process for this lease, and readies it to play from `history`.
    fn start(
        &mut self,
        setup: &Arc<EngineSetup>,
        log: Option<ProcessLog>,
        history: &History,
        limits: GameLimits,
        cancel: &Cancellation,
    ) -> Result<()> {
        let mut engine = RunningEngine::start(setup, log, cancel)?;
        if let Err(fault) = engine.new_game(history, limits, cancel) {
            return Err(not_ready(&engine.process, setup, fault));
        }
        self.loan.member = Some(Box::new(engine));
        Ok(())
    }

    /// The engine, unless it has been killed.
    fn engine(&self) -> Option<&RunningEngine> {
        self.loan.member.as_deref()
    }

    fn engine_mut(&mut self) -> Option<&mut RunningEngine> {
        self.loan.member.as_deref_mut()
    }

    pub fn info(&self) -> EngineInfo {
        self.engine().map_or_else(|| self.info_of_unready.clone(), |engine| engine.client.info())
    }

    /// The ids of the engine's process and of its descendants.
    pub fn process_ids(&self) -> Vec<u32> {
        self.engine().map(|engine| engine.process.ids()).unwrap_or_default()
    }

    /// Whether the engine's start-up is known to be over, so that its next search can be timed.
    pub fn has_started(&self) -> bool {
        self.engine().is_none_or(|engine| engine.has_started)
    }

    /// How long the latest search took, even if it failed.
    pub fn time_taken(&self) -> Duration {
        self.engine().map(|engine| engine.process.time_taken()).unwrap_or_default()
    }

    /// How many plies were played only to set up the opening.
    pub fn setup_plies(&self) -> u32 {
        self.engine().map_or(0, |engine| engine.client.setup_plies())
    }

    /// Has the engine search, and returns its answer. Every line that it prints is appended to any
    /// `output`.
    pub fn search(
        &mut self,
        history: &History,
        go: &Go,
        cancel: &Cancellation,
        is_legal: impl Fn(&str) -> bool,
        mut output: Option<&mut String>,
    ) -> Result<Answer, Fault> {
        let engine = self.loan.member.as_deref_mut().ok_or(Fault::Ended(None))?;
        if let Some(clock) = go.clock
            && !engine.has_started
        {
            engine.wait_until_started(history, go, clock.allowance(), cancel)?;
        }

        let RunningEngine { process, client, setup, has_started, .. } = engine;
        let mut move_timeout = setup.scaled(cancel.timeouts.answer);
        if !std::mem::replace(has_started, true) {
            move_timeout += setup.scaled(cancel.timeouts.start);
        }
        let search_timeout = go.clock.map_or(move_timeout, |clock| clock.allowance());
        let prepare_timeout =
            if go.clock.is_some() { setup.scaled(cancel.timeouts.start) } else { move_timeout };

        let mut answer = process
            .exchange(cancel, prepare_timeout, |pipes| client.prepare(pipes, history, go))?;

        // If the engine repeats its previous move and that move is now illegal, the line is probably
        // a duplicate that came late. It is set aside, and reading goes on.
        let expects_duplicates = !client.answers_once() && !setup.conventions.takes_first_answer;
        let may_be_duplicate = |mv: &str| !mv.is_empty() && mv == self.last_move && !is_legal(mv);
        let mut set_aside = None;
        let output_start = output.as_deref().map_or(0, String::len);
        let searched = process.exchange(cancel, search_timeout, |pipes| {
            client.go(pipes, history, go);
            loop {
                let line = pipes.line()?;
                if let Some(output) = &mut output {
                    keep_line(output, output_start, &line);
                }
                match client.parse_line(&line, &mut answer)? {
                    Next::Read => {}
                    Next::Send(lines) => pipes.send(&lines),
                    Next::Done if expects_duplicates && may_be_duplicate(&answer.mv) => {
                        set_aside = Some(answer.clone());
                        answer.mv.clear();
                    }
                    Next::Done => return Ok(()),
                }
            }
        });

        let reported_error = answer.error.take();
        let Err(fault) = searched else {
            self.last_move.clone_from(&answer.mv);
            return Ok(answer);
        };
        if let Fault::Silent(_) = fault {
            // No other move came, so the repeated move was the engine's real answer.
            if let Some(repeated) = set_aside
                && go.clock.is_none()
            {
                return Ok(repeated);
            }
            if let Some(error) = reported_error {
                return Err(Fault::Refused(format!("it gave no move after this: {error}")));
            }
        }
        Err(fault)
    }

    /// Starts another game under the same limits.
    pub fn new_game(&mut self, history: &History, cancel: &Cancellation) -> Result<(), Fault> {
        let engine = self.engine_mut().ok_or(Fault::Ended(None))?;
        engine.new_game(history, engine.limits, cancel)
    }

    /// The stones that the engine takes for dead. Both sides have passed, so an engine that fails
    /// here forfeits nothing. It is replaced, since the game may yet go on.
    pub fn dead_stones(&mut self, history: &History, cancel: &Cancellation) -> Result<Opinion> {
        let Some(engine) = self.engine_mut() else { return Ok(Opinion::Silent) };
        let RunningEngine { process, client, setup, limits, .. } = engine;
        let timeout = setup.scaled(cancel.timeouts.answer);
        let asked = process.exchange(cancel, timeout, |pipes| client.dead_stones(pipes, history));
        let fault = match asked {
            Ok(opinion) => return Ok(opinion),
            Err(fault) => fault,
        };

        let setup = Arc::clone(setup);
        let limits = *limits;
        let log = process.pipes.log.clone();
        let transcript = self.kill();
        if let Fault::Cancelled = fault {
            return Err(Error::interrupted());
        }
        self.replaced = Some(ReplacedEngine { fault, transcript });
        self.start(&setup, log, history, limits, cancel)?;
        Ok(Opinion::Unclear)
    }

    /// The first seat's lead by the engine's own count. The game is over, so an engine that fails
    /// here is dropped and forfeits nothing.
    pub fn final_margin(
        &mut self,
        history: &History,
        count: &Count,
        cancel: &Cancellation,
    ) -> Option<f64> {
        let RunningEngine { process, client, setup, .. } = self.engine_mut()?;
        let timeout = setup.scaled(cancel.timeouts.answer);
        match process.exchange(cancel, timeout, |pipes| client.final_margin(pipes, history, count))
        {
            Ok(margin) => margin,
            Err(_) => {
                self.loan.member = None;
                None
            }
        }
    }

    /// Lets the engine ponder. `moves` follow `history`: the engine's own move, and the reply that it
    /// expects.
    pub fn ponder(&mut self, history: &History, go: &Go, moves: [&str; 2]) {
        // The engine's next search reports any fault.
        let _ = self.tell(|client, pipes| client.ponder(pipes, history, go, moves));
    }

    /// Sends lines that need no answer. An engine that has stopped reading could make that last for
    /// ever, so it is killed after the timeout of a move.
    fn tell(&mut self, send: impl FnOnce(&mut dyn Client, &mut Pipes)) -> Result<(), Fault> {
        let Some(engine) = self.loan.member.as_deref_mut() else { return Ok(()) };
        let RunningEngine { process, client, setup, .. } = engine;
        process.exchange(&self.cancel, setup.scaled(self.cancel.timeouts.answer), |pipes| {
            send(&mut **client, pipes);
            Ok(())
        })
    }

    /// Tells the engine, which played in `seat`, how its game has ended.
    pub fn tell_result(&mut self, seat: Seat, winner: Option<Seat>) {
        let result = match winner {
            Some(winner) if winner == seat => GameResult::Won,
            Some(_) => GameResult::Lost,
            None => GameResult::Drawn,
        };
        // An engine that fails here is dropped when the lease ends.
        let _ = self.tell(|client, pipes| client.tell_result(pipes, result));
    }

    /// Kills the engine, which has failed, and returns its transcript.
    pub fn kill(&mut self) -> String {
        let Some(engine) = self.loan.member.take() else { return String::new() };
        engine.process.into_transcript()
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if self.tell(|client, pipes| client.end_game(pipes)).is_err() {
            self.loan.member = None;
        }
        if let Some(spent) = self.loan.member.take_if(|engine| !engine.is_reusable()) {
            Process::shut_down(vec![spent.quit()]);
        }
    }
}

/// Appends `line` to `output`, in which the current search begins at `start`. If that search's
/// output has grown too long, its older half is dropped first.
fn keep_line(output: &mut String, start: usize, line: &str) {
    if output.len() - start > MAX_OUTPUT {
        let middle = start.midpoint(output.len());
        if let Some(line_end) = memchr::memchr(b'\n', &output.as_bytes()[middle..]) {
            output.drain(start..=middle + line_end);
        }
    }
    output.push_str(line);
    output.push('\n');
}
