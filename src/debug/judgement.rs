//! Whether a program that was fed a session has the stored engine's fault.

use std::time::Duration;

use super::feeding::FeedingEnd;
use super::stored::{EngineFailure, FailedGame};
use crate::arena::Termination;
use crate::error::Result;
use crate::protocol::{Fault, ProtocolEntry, Reply, shift_ranks};
use crate::stats::Verdict;
use crate::text::number::{counted, grouped};

/// One feeding of a failure's session to a program.
pub struct Attempt<'a> {
    pub game: &'a FailedGame,
    pub failure: &'a EngineFailure<'a>,
    pub protocol: &'a ProtocolEntry,
    /// How many commands the program was sent.
    pub sent: u64,
    /// How many of its earlier moves were not the stored engine's.
    pub other_moves: u64,
    /// The lines that it printed after the last of those commands.
    pub printed: &'a [String],
    pub move_timeout: Duration,
}

impl Attempt<'_> {
    /// The verdict on the program, and the reason for it, in which `describe` words any fault.
    pub fn judge(
        &self,
        ending: &FeedingEnd,
        describe: impl Fn(&Fault) -> String,
    ) -> Result<(Verdict, String)> {
        let place = self.place();
        Ok(match ending {
            FeedingEnd::Failed(fault) => (Verdict::Fail, format!("{place}, {}.", describe(fault))),
            FeedingEnd::Hung => {
                let seconds = self.move_timeout.as_secs_f64();
                (Verdict::Fail, format!("{place}, it gave no answer in {seconds} s."))
            }
            FeedingEnd::RepeatedRefusal => self.same_wrong_answer(),
            FeedingEnd::Diverged => cannot_tell(format!(
                "{place}, it answered otherwise than the stored engine, so the rest of the session \
                 is not its game."
            )),
            FeedingEnd::Answered(replies) if self.failure.gave_wrong_answer() => {
                self.judge_last_answer(replies)?
            }
            FeedingEnd::Answered(_) if self.failure.forfeit == Some(&Termination::TimeForfeit) => {
                cannot_tell("It answered every command, but no clock ran here.".to_owned())
            }
            FeedingEnd::Answered(_) => self.passed("It answered every command"),
        })
    }

    /// Where in the session the program stopped.
    fn place(&self) -> String {
        let commands = self.failure.session.command_count();
        let sent = grouped(self.sent);
        if self.sent == commands {
            format!(
                "At the last of {}, where the stored engine failed",
                counted(commands, "command")
            )
        } else {
            format!("At command {sent} of {}", grouped(commands))
        }
    }

    /// Judges the `replies` to the command that the stored engine answered wrongly.
    fn judge_last_answer(&self, replies: &[Reply]) -> Result<(Verdict, String)> {
        let stored_output = self.failure.session.exchanges().last().map(|last| last.output);
        let stored_output = stored_output.unwrap_or_default();
        let is_printed = |line: &&str| self.printed.iter().any(|printed| printed == line);
        if !stored_output.is_empty() && stored_output.iter().all(is_printed) {
            return Ok(self.same_wrong_answer());
        }
        let Some(reply @ Reply::Move(mv)) = replies.last() else {
            return Ok(cannot_tell("Its last answer is not the stored engine's.".to_owned()));
        };
        let stored_reply =
            stored_output.iter().rev().find_map(|line| (self.protocol.read_reply)(line));
        if stored_reply.as_ref() == Some(reply) {
            return Ok(self.same_wrong_answer());
        }

        let ours = if self.numbers_ranks_from_one() { shift_ranks(mv, -1) } else { mv.clone() };
        Ok(match self.game.allows_as_next_move(&ours)? {
            Some(true) => self.passed(&format!("Its last move, {mv}, is legal")),
            Some(false) => (Verdict::Fail, format!("{}, `{mv}` is no legal move.", self.place())),
            None => cannot_tell(format!("Its last move, {mv}, is not the stored engine's.")),
        })
    }

    /// Whether the engine plays xiangqi over UCI with ranks from 1. If the user did not say so, its
    /// first move does: that of a general on the back rank, which the handshake asked for.
    fn numbers_ranks_from_one(&self) -> bool {
        let options = &self.failure.engine.options;
        if self.game.game_name() != "xiangqi" || options.protocol != "uci" {
            return false;
        }
        if let Some(first_rank) = options.first_rank {
            return first_rank == 1;
        }
        let mut output = self.failure.session.exchanges().flat_map(|exchange| exchange.output);
        output
            .find_map(|line| line.strip_prefix("bestmove "))
            .is_some_and(|mv| mv.starts_with("e1"))
    }

    fn same_wrong_answer(&self) -> (Verdict, String) {
        (Verdict::Fail, format!("{}, it gave the same wrong answer.", self.place()))
    }

    /// The verdict on a program that did not fail. `evidence` is a sentence without its full stop.
    fn passed(&self, evidence: &str) -> (Verdict, String) {
        if self.failure.session.has_gap() {
            return cannot_tell(format!(
                "{evidence}, but the transcript lacks the earliest games, which the fault may need."
            ));
        }
        let mut message = format!("{evidence}, so the fault did not come again.");
        if self.other_moves > 0 {
            message += &format!(
                " It chose {} otherwise than the stored engine, so its search may only have missed \
                 the fault. A new run would show that.",
                counted(self.other_moves, "move")
            );
        }
        (Verdict::Pass, message)
    }
}

fn cannot_tell(reason: String) -> (Verdict, String) {
    (Verdict::Inconclusive, reason + " Only a new run can judge this program.")
}
