//! An engine during one game, and how it is asked for a move.

use std::time::Duration;

use super::protocol::Next;
use super::running::Engine;
use super::{Answer, Fault, Go, Pool};
use crate::cancel::Cancellation;
use crate::game::History;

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

    /// The name that the engine reports.
    pub fn name(&self) -> &str {
        self.engine.as_ref().map_or("", |engine| engine.client.name())
    }

    /// How many plies were played only to set up the opening.
    pub fn setup_plies(&self) -> u32 {
        self.engine.as_ref().map_or(0, |engine| engine.client.setup_plies())
    }

    /// The engine's answer, and the time that it took.
    pub fn search(
        &mut self,
        history: &History,
        go: &Go,
        cancel: &Cancellation,
        is_legal: impl Fn(&str) -> bool,
    ) -> Result<(Answer, Duration), Fault> {
        let Engine { process, client, setup, .. } =
            self.engine.as_mut().ok_or(Fault::Ended(None))?;
        let untimed = setup.scaled(cancel.timeouts.answer);
        let limit = go.clock.map_or(untimed, |clock| clock.allowance());
        let prepare_limit = go.clock.map_or(untimed, |_| setup.scaled(cancel.timeouts.start));
        let prepare = |pipes: &mut _| client.prepare(pipes, history, go);
        let mut answer = process.exchange(cancel, prepare_limit, prepare)?;
        let mut repeated = None;
        let searched = process.exchange(cancel, limit, |pipes| {
            client.go(pipes, history, go);
            loop {
                match client.parse_line(&pipes.line()?, &mut answer)? {
                    Next::Read => {}
                    Next::Send(lines) => pipes.send(&lines),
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

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let Some(Engine { process, client, .. }) = &mut self.engine {
            client.end_game(&mut process.pipes);
        }
        self.pool.give_back(self.engine.take());
    }
}
