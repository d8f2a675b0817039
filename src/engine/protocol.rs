//! What every protocol does, and the table of them.

use serde::{Deserialize, Serialize};

use super::pipes::Pipes;
use super::{Clock, Fault, Timing, gomocup, ucci, uci, xboard};
use crate::error::Error;
use crate::game::{Family, Limits, Seat};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    Uci,
    Ucci,
    Xboard,
    Gomocup,
}

impl Protocol {
    /// The protocols of a game with their names, the default first.
    pub fn of(family: Family) -> &'static [(&'static str, Self)] {
        match family {
            Family::Chess => &[("uci", Self::Uci), ("xboard", Self::Xboard)],
            Family::Chess960 => &[("uci", Self::Uci)],
            Family::Xiangqi => {
                &[("uci", Self::Uci), ("ucci", Self::Ucci), ("xboard", Self::Xboard)]
            }
            Family::Gomoku { .. } => &[("gomocup", Self::Gomocup)],
        }
    }

    pub(super) fn greet(
        self,
        pipes: &mut Pipes,
        manner: &EngineOptions,
        family: Family,
    ) -> Greeted {
        match self {
            Self::Uci => uci::greet(pipes, manner, family),
            Self::Ucci => ucci::greet(pipes, manner),
            Self::Xboard => xboard::greet(pipes, manner, family),
            Self::Gomocup => gomocup::greet(pipes, manner, family),
        }
    }

    pub(super) fn farewell(self) -> &'static str {
        if self == Self::Gomocup { "END\r\n" } else { "quit\n" }
    }
}

/// How an engine is spoken to. Players that agree on this and on the program can share processes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EngineOptions {
    pub protocol: Protocol,
    /// In the order that they are set.
    pub options: Vec<(String, String)>,
    /// The number of Red's back rank in UCI xiangqi. Without it, the engine is asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_rank: Option<u8>,
}

/// A game so far, in the game's own notation.
#[derive(Clone, Debug)]
pub struct History {
    pub start: String,
    pub is_usual_start: bool,
    /// Who moves in `start`.
    pub opener: Seat,
    /// Every move since, each after a space. It only ever grows.
    pub moves: String,
}

impl Default for History {
    fn default() -> Self {
        Self {
            start: String::new(),
            is_usual_start: true,
            opener: Seat::First,
            moves: String::new(),
        }
    }
}

impl History {
    /// The moves after the first `known` bytes, which then count as known too.
    pub(super) fn since(&self, known: &mut usize) -> impl Iterator<Item = &str> + use<'_> {
        self.moves[std::mem::replace(known, self.moves.len())..].split_ascii_whitespace()
    }
}

/// The limits of one search.
#[derive(Clone, Copy, Debug)]
pub struct Go {
    pub seat: Seat,
    pub limits: Limits,
    pub clock: Option<Clock>,
    pub opponent: Option<Clock>,
}

impl Go {
    /// The opponent's clock. One that has none is given ours, as engines expect two.
    pub(super) fn opponent_or(&self, own: Clock) -> Clock {
        self.opponent.filter(|clock| clock.control().is_some()).unwrap_or(own)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    /// Empty if the engine says that it has no move.
    pub mv: String,
    pub resigns: bool,
    pub nodes: Option<u64>,
    pub depth: Option<u32>,
    /// The last exact score, for the engine's side.
    pub score: Option<i32>,
}

/// The score that stands for a forced mate.
pub const MATE: i32 = 100_000;

/// Our end of a conversation with one process.
pub(super) trait Dialogue: Send {
    /// What the engine calls itself.
    fn name(&self) -> &str;

    /// Refuses limits that the engine cannot be given.
    fn check(&self, _limits: Limits, _timing: Option<Timing>) -> Result<(), Error> {
        Ok(())
    }

    /// Whether the process can play another game.
    fn is_reusable(&self) -> bool {
        true
    }

    /// Makes the engine forget its last game, and waits until it has.
    fn new_game(&mut self, pipes: &mut Pipes, history: &History) -> Result<(), Fault>;

    /// Tells the engine the moves that it has not seen, and starts its search.
    fn go(&mut self, pipes: &mut Pipes, history: &History, go: &Go) -> Result<(), Fault>;

    /// Adds what `line` says to `answer`, and tells whether the line was the reply.
    fn hear(&mut self, line: &str, answer: &mut Answer) -> Result<bool, Fault>;
}

pub(super) type Greeted = Result<Box<dyn Dialogue>, Fault>;

/// The fault of an engine that cannot do what the user asks.
pub(super) fn unfit(message: impl Into<String>, help: impl Into<String>) -> Fault {
    Fault::Unfit(Error::input(message).help(help))
}
