//! The [`Client`] trait that each protocol implements, and the table of protocols.

use super::pipes::Pipes;
use super::{Clock, EngineOptions, Fault, Timing, gomocup, ucci, uci, xboard};
use crate::error::Error;
use crate::game::{History, Limits, Protocol, Score, Seat};
use crate::text::unknown;

/// Starts the conversation with a new process: finds out what it is, and sets its options.
type Handshake = fn(&mut Pipes, &EngineOptions, Protocol) -> Connected;

/// The protocols. A new one needs a file with its handshake and its [`Client`], and a row here.
const PROTOCOLS: &[(&str, Handshake)] = &[
    ("uci", uci::handshake),
    ("ucci", ucci::handshake),
    ("xboard", xboard::handshake),
    ("gomocup", gomocup::handshake),
];

/// Makes the handshake of the `protocol` that a game has named.
pub(super) fn handshake(
    pipes: &mut Pipes,
    options: &EngineOptions,
    protocol: Protocol,
) -> Connected {
    let Some((_, handshake)) = PROTOCOLS.iter().find(|(name, _)| *name == protocol.name) else {
        let names = Vec::from_iter(PROTOCOLS.iter().map(|(name, _)| name));
        return Err(Fault::Unsupported(unknown("protocol", protocol.name, &names)));
    };
    handshake(pipes, options, protocol)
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
    pub seldepth: Option<u32>,
    /// The last exact score, for the engine's side.
    pub score: Option<Score>,
}

/// Our end of a protocol, for one engine process.
pub(super) trait Client: Send {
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

    /// The line that tells the engine to exit.
    fn quit_command(&self) -> &'static str {
        "quit\n"
    }

    /// Makes the engine forget its last game, and waits until it has.
    fn new_game(&mut self, pipes: &mut Pipes, history: &History) -> Result<(), Fault>;

    /// Tells the engine the moves that it has not seen, and starts its search.
    fn go(&mut self, pipes: &mut Pipes, history: &History, go: &Go) -> Result<(), Fault>;

    /// Adds what `line` says to `answer`, and tells whether the line was the reply.
    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<bool, Fault>;
}

pub(super) type Connected = Result<Box<dyn Client>, Fault>;

/// The fault of an engine that does not support what the user asks of it.
pub(super) fn unsupported(message: impl Into<String>, help: impl Into<String>) -> Fault {
    Fault::Unsupported(Error::input(message).help(help))
}
