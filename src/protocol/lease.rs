//! An engine during one game, and how it is asked for a move.

use std::time::Duration;

use super::protocol::Next;
use super::running::Engine;
use super::{Answer, EngineInfo, Fault, Go, Pool};
use crate::cancel::Cancellation;
use crate::game_api::History;

/// About the most that is kept of one search's output, in bytes.
const MAX_OUTPUT: usize = 1 << 17;

/// An engine that is in use for one game. It returns to its pool on drop, unless it has failed.
pub struct Lease<'a> {
    pool: &'a Pool,
    pub(super) engine: Option<Engine>,
    last_reply: String,
    /// If the idle engine taken from the pool had failed and was replaced by a new process: the old
    /// engine's fault and transcript.
    pub replaced: Option<(Fault, String)>,
}

impl<'a> Lease<'a> {
    pub(super) fn new(pool: &'a Pool, engine: Option<Engine>) -> Self {
        Self { pool, engine, last_reply: String::new(), replaced: None }
    }

    pub fn info(&self) -> EngineInfo {
        self.engine.as_ref().map(|engine| engine.client.info()).unwrap_or_default()
    }

    /// The ids of the engine's process and of its descendants.
    pub fn process_ids(&self) -> Vec<i32> {
        self.engine.as_ref().map(|engine| engine.process.ids()).unwrap_or_default()
    }

    /// How long the latest search took, even if it failed.
    pub fn time_taken(&self) -> Duration {
        self.engine.as_ref().map(|engine| engine.process.time_taken()).unwrap_or_default()
    }

    /// How many plies were played only to set up the opening.
    pub fn setup_plies(&self) -> u32 {
        self.engine.as_ref().map_or(0, |engine| engine.client.setup_plies())
    }

    /// The engine's answer, and the time that it took. Its lines are appended to any `output`.
    pub fn search(
        &mut self,
        history: &History,
        go: &Go,
        cancel: &Cancellation,
        is_legal: impl Fn(&str) -> bool,
        mut output: Option<&mut String>,
    ) -> Result<(Answer, Duration), Fault> {
        let Engine { process, client, setup, .. } =
            self.engine.as_mut().ok_or(Fault::Ended(None))?;
        let untimed = setup.scaled(cancel.timeouts.answer);
        let limit = go.clock.map_or(untimed, |clock| clock.allowance());
        let prepare_limit = go.clock.map_or(untimed, |_| setup.scaled(cancel.timeouts.start));
        let prepare = |pipes: &mut _| client.prepare(pipes, history, go);
        let mut answer = process.exchange(cancel, prepare_limit, prepare)?;
        let (mut repeated, start) = (None, output.as_ref().map_or(0, |it| it.len()));
        let searched = process.exchange(cancel, limit, |pipes| {
            client.go(pipes, history, go);
            loop {
                let line = pipes.line()?;
                output.iter_mut().for_each(|output| keep_line(output, start, &line));
                match client.parse_line(&line, &mut answer)? {
                    Next::Read => {}
                    Next::Send(lines) => pipes.send(&lines),
                    Next::Done if client.answers_once() => return Ok(()),
                    // If the engine repeats its previous move and that move is now illegal, this is
                    // probably a duplicate line that came late. Keep reading.
                    Next::Done if answer.mv == self.last_reply && !answer.mv.is_empty() => {
                        if is_legal(&answer.mv) {
                            return Ok(());
                        }
                        repeated = Some(answer.clone());
                        answer.mv.clear();
                    }
                    Next::Done => return Ok(()),
                }
            }
        });
        match (searched, repeated, answer.error.take()) {
            (Ok(()), ..) => {
                self.last_reply.clone_from(&answer.mv);
                Ok((answer, process.time_taken()))
            }
            // No other move came, so the repeated move was the engine's real answer.
            (Err(Fault::Silent(_)), Some(answer), _) if go.clock.is_none() => Ok((answer, limit)),
            (Err(Fault::Silent(_)), _, Some(error)) => {
                Err(Fault::Refused(format!("it gave no move after this: {error}")))
            }
            (Err(fault), ..) => Err(fault),
        }
    }

    /// Starts another game under the same limits.
    pub fn new_game(&mut self, history: &History, cancel: &Cancellation) -> Result<(), Fault> {
        let engine = self.engine.as_mut().ok_or(Fault::Ended(None))?;
        engine.new_game(history, engine.limits, cancel)
    }

    /// The first seat's lead by the engine's own count. The game is over, so a failure forfeits nothing.
    pub fn final_margin(&mut self, history: &History, cancel: &Cancellation) -> Option<f64> {
        let Engine { process, client, setup, .. } = self.engine.as_mut()?;
        let limit = setup.scaled(cancel.timeouts.answer);
        let margin = process.exchange(cancel, limit, |pipes| client.final_margin(pipes, history));
        margin.inspect_err(|_| self.engine = None).ok()?
    }

    /// Lets the engine ponder. `moves` follow `history`: its own move, and the reply that it expects.
    pub fn ponder(&mut self, history: &History, go: &Go, moves: [&str; 2]) {
        if let Some(Engine { process, client, .. }) = &mut self.engine {
            client.ponder(&mut process.pipes, history, go, moves);
        }
    }

    /// Kills the engine, which has failed, and returns its transcript.
    pub fn kill(&mut self) -> String {
        self.engine.take().map(|engine| engine.process.transcript()).unwrap_or_default()
    }
}

/// Adds a line to the output of a search that begins at `start`. A flood loses its older half.
fn keep_line(output: &mut String, start: usize, line: &str) {
    if output.len() - start > MAX_OUTPUT {
        let half = start.midpoint(output.len());
        let end =
            memchr::memchr(b'\n', &output.as_bytes()[half..]).map_or(start, |at| half + at + 1);
        output.drain(start..end);
    }
    output.extend([line, "\n"]);
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let Some(Engine { process, client, .. }) = &mut self.engine {
            client.end_game(&mut process.pipes);
        }
        self.pool.give_back(self.engine.take());
    }
}
