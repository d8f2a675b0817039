//! Why an action was not carried out.

use serde::Serialize;

use crate::error::{Error, ErrorKind};

/// What the person is told.
#[derive(Clone)]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
}

/// Decides where and how the page shows a problem.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    /// The rules forbid the move. The message starts with the move as it was typed.
    Illegal,
    /// The action makes no sense now, or its page was out of date.
    Refused,
    /// Only other browsers have played under the name.
    NameTaken,
    /// A program or the disk has failed, and another try may work.
    Failed,
    /// The action was carried out, and its result is not on disk yet.
    Unstored,
}

impl Problem {
    pub fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(ProblemKind::Refused, message)
    }
}

/// Why an action has ended early.
pub enum Setback {
    /// The game is none the worse for it.
    Problem(Problem),
    /// The game cannot go on until the referee works.
    Referee(Error),
    /// The game cannot go on until the level's bot or engine works.
    Level(Error),
    /// The search was ended on purpose.
    Interrupted,
}

impl Setback {
    pub fn refused(message: impl Into<String>) -> Self {
        Self::Problem(Problem::refused(message))
    }

    pub fn of_referee(error: Error) -> Self {
        match error.kind() {
            ErrorKind::Interrupted => Self::Interrupted,
            _ => Self::Referee(error),
        }
    }

    /// For an error in a level's turn, during which an outside referee is asked too.
    pub fn of_level(error: Error) -> Self {
        if error.kind() == ErrorKind::Interrupted || error.message().starts_with("the referee") {
            return Self::of_referee(error);
        }
        Self::Level(error)
    }
}
