//! The trait that the engine's side of each protocol implements, and the text helpers they share.

use std::fmt::Display;
use std::time::Duration;

use super::player::ServedPlayer;
use super::search::{SearchResult, SearchTask};
use crate::arena::PlayedMove;
use crate::error::Error;

/// The most characters of an error that are sent to the GUI.
const MAX_ERROR_LENGTH: usize = 500;

/// The engine's side of a protocol. Each method appends what it has to say to `out`.
pub trait Server: Send {
    /// Obeys a command while no search is running.
    fn command(&mut self, served: &mut ServedPlayer, line: &str, out: &mut Reply) -> Next;

    /// Looks at a command that comes during a search. Unless the command is answered here, it also
    /// goes to [`Server::command`] after the search.
    fn during_search(&mut self, line: &str, out: &mut Reply) -> SearchEffect;

    /// Whether the current search runs until the GUI ends it.
    fn waits_for_stop(&self) -> bool {
        false
    }

    /// Shows the depth, score and node count of a search that has run for `elapsed`.
    fn report(&self, played: &PlayedMove, elapsed: Duration, out: &mut Reply);

    /// Announces the move that a search found, or why there is none.
    fn finish(&mut self, served: &ServedPlayer, result: SearchResult, out: &mut Reply);
}

/// What the engine does after a command.
pub enum Next {
    /// Reads another command.
    Command,
    Search(SearchTask),
    Quit,
}

/// What a command means for the search that is running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SearchEffect {
    /// The command has been dealt with, and the search goes on.
    Answered,
    /// The command waits for the end of the search.
    Later,
    /// The command starts another search. The commands after it are about that one, so they are not
    /// read yet.
    NextSearch,
    /// The search must end within this time.
    StopWithin(Duration),
}

impl SearchEffect {
    pub const STOP: Self = Self::StopWithin(Duration::ZERO);

    /// The effect of a command that leaves the game, such as `quit`. A script may send one right after
    /// asking for a move and still want that move, so the search gets a second to finish.
    pub const LEAVE: Self = Self::StopWithin(Duration::from_secs(1));
}

/// The lines that are to be sent to the GUI.
#[derive(Default)]
pub struct Reply {
    text: String,
}

impl Reply {
    /// Adds a line that ends in LF.
    pub fn line(&mut self, line: impl Display) {
        self.text.push_str(&format!("{line}\n"));
    }

    /// Adds a line that ends in CR LF, as Gomocup's do.
    pub fn crlf_line(&mut self, line: impl Display) {
        self.text.push_str(&format!("{line}\r\n"));
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.text.as_bytes()
    }
}

/// The first word of a command, and the rest. Any white space may separate them.
pub fn split_first_word(line: &str) -> (&str, &str) {
    match line.split_once(char::is_whitespace) {
        Some((word, rest)) => (word, rest.trim()),
        None => (line, ""),
    }
}

/// An error and its advice, as text that fits within one protocol line.
pub fn one_line(error: &Error) -> String {
    let text = match error.advice() {
        Some(advice) => format!("{}; {advice}", error.message()),
        None => error.message().to_owned(),
    };
    format!("{text:.MAX_ERROR_LENGTH$}").replace(char::is_control, " ")
}
