//! Sends a stored session to a program, in step with its replies.

use std::time::{Duration, Instant};

use super::session::{Exchange, StoredSession};
use crate::protocol::{Fault, Feeder, ProtocolEntry, Reply};

/// How long to wait for an answer that an engine need not give.
const OPTIONAL_WAIT: Duration = Duration::from_secs(1);

/// How far a program got.
pub enum FeedingEnd {
    /// It answered every command. These are its replies to the last.
    Answered(Vec<Reply>),
    /// It printed once more the line for which the stored engine forfeited.
    RepeatedRefusal,
    /// It exited, or stopped reading.
    Failed(Fault),
    /// It gave no reply in time, and is still running.
    Hung,
    /// It gave another reply than the stored engine, to which the later commands do not fit.
    Diverged,
}

/// A session that is being fed.
pub struct Feeding<'a> {
    pub feeder: Feeder<'a>,
    protocol: &'static ProtocolEntry,
    move_timeout: Duration,
    /// How many commands have been sent.
    pub commands: u64,
    /// How many replies have come.
    pub replies: u64,
    /// How many moves before the last were not the stored engine's.
    pub other_moves: u64,
}

impl<'a> Feeding<'a> {
    pub fn new(
        feeder: Feeder<'a>,
        protocol: &'static ProtocolEntry,
        move_timeout: Duration,
    ) -> Self {
        Self { feeder, protocol, move_timeout, commands: 0, replies: 0, other_moves: 0 }
    }

    /// Feeds `session`, whose engine either `gave_wrong_answer` at the end or gave none. `observe` is
    /// told how many commands have been sent.
    pub fn feed(
        &mut self,
        session: &StoredSession,
        gave_wrong_answer: bool,
        observe: &dyn Fn(u64),
    ) -> FeedingEnd {
        let mut exchanges = session.exchanges().peekable();
        while let Some(exchange) = exchanges.next() {
            if exchanges.peek().is_none() {
                return match self.feed_last(&exchange, gave_wrong_answer) {
                    Ok(replies) => FeedingEnd::Answered(replies),
                    Err(ending) => ending,
                };
            }
            if let Err(ending) = self.feed_earlier(&exchange) {
                return ending;
            }
            observe(self.commands);
        }
        FeedingEnd::Answered(Vec::new())
    }

    /// Sends a command that the stored engine got past, and waits for as many replies as that gave.
    fn feed_earlier(&mut self, exchange: &Exchange) -> Result<(), FeedingEnd> {
        self.send(&exchange.command)?;
        if Some(exchange.command.as_str()) == self.protocol.optional_question {
            self.feeder.line_before(Instant::now() + OPTIONAL_WAIT).map_err(FeedingEnd::Failed)?;
        }
        for stored in self.stored_replies(exchange) {
            let reply = self.next_reply(None)?;
            if reply == stored {
                continue;
            }
            if self.protocol.keeps_own_moves {
                return Err(FeedingEnd::Diverged);
            }
            self.other_moves += 1;
        }
        Ok(())
    }

    /// Sends the command at which the stored engine failed, and returns the program's replies.
    fn feed_last(
        &mut self,
        exchange: &Exchange,
        gave_wrong_answer: bool,
    ) -> Result<Vec<Reply>, FeedingEnd> {
        self.send(&exchange.command)?;
        let stored = self.stored_replies(exchange);
        let had_moved = stored.iter().any(|reply| matches!(reply, Reply::Move(_)));
        let had_finished = had_moved || (gave_wrong_answer && !stored.is_empty());
        let awaited = if had_finished { stored.len() } else { stored.len() + 1 };
        // A wrong answer that was no reply, such as `Illegal move`, is all that the engine will say.
        let refusal = exchange.output.last().filter(|_| gave_wrong_answer && stored.is_empty());

        let mut replies = Vec::new();
        for _ in 0..awaited {
            replies.push(self.next_reply(refusal.copied())?);
        }
        Ok(replies)
    }

    fn send(&mut self, command: &str) -> Result<(), FeedingEnd> {
        self.commands += 1;
        self.feeder
            .send(&format!("{command}{}", self.protocol.line_end))
            .map_err(FeedingEnd::Failed)
    }

    fn stored_replies(&self, exchange: &Exchange) -> Vec<Reply> {
        exchange.output.iter().filter_map(|line| (self.protocol.read_reply)(line)).collect()
    }

    /// Waits for the program's next reply, or for the line `refusal`.
    fn next_reply(&mut self, refusal: Option<&str>) -> Result<Reply, FeedingEnd> {
        let deadline = Instant::now() + self.move_timeout;
        loop {
            let line = self.feeder.line_before(deadline).map_err(FeedingEnd::Failed)?;
            let line = line.ok_or(FeedingEnd::Hung)?;
            if Some(line.as_str()) == refusal {
                return Err(FeedingEnd::RepeatedRefusal);
            }
            if let Some(reply) = (self.protocol.read_reply)(&line) {
                self.replies += 1;
                return Ok(reply);
            }
        }
    }
}
