//! The [`Client`] trait that each protocol implements, and the table of protocols.

use super::pipes::Pipes;
use super::{Clock, EngineOptions, Fault, Timing};
use crate::error::Error;
use crate::game::{History, Limits, Protocol, Score, Seat};
use crate::text::unknown;

/// Performs the handshake with a new process: identifies the engine and sets its options.
///
/// It must pass the user's options through `DeclaredOptions::settings`, even if the protocol has
/// none, so that an unknown option is refused and not ignored.
type Handshake = fn(&mut Pipes, &EngineOptions, Protocol) -> Connected;

/// The protocols. A new one needs a file with its handshake and its [`Client`], and a row here.
/// A game offers it by naming it in `Game::protocols`.
const PROTOCOLS: &[(&str, Handshake)] = &[
    ("uci", super::uci::handshake),
    ("ucci", super::ucci::handshake),
    ("xboard", super::xboard::handshake),
    ("gomocup", super::gomocup::handshake),
];

/// Performs the handshake of `protocol`.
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
    /// The opponent's clock, or `own` if the opponent has none, because engines expect two clocks.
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

/// The GUI side of a protocol, for one engine process.
pub(super) trait Client: Send {
    /// The name that the engine reports.
    fn name(&self) -> &str;

    /// Returns an error if the engine does not support these limits.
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

    /// Starts a new game, and waits until the engine is ready.
    fn new_game(&mut self, pipes: &mut Pipes, history: &History) -> Result<(), Fault>;

    /// Sends the position and starts the search, without waiting for it. `history` need not begin at
    /// the game's usual start.
    fn go(&mut self, pipes: &mut Pipes, history: &History, go: &Go) -> Result<(), Fault>;

    /// Adds the data in `line` to `answer`, and returns whether the line ends the search, with a
    /// move, with no move or with a resignation.
    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<bool, Fault>;
}

pub(super) type Connected = Result<Box<dyn Client>, Fault>;

/// The fault of an engine that does not support what the user asks of it.
pub(super) fn unsupported(message: impl Into<String>, help: impl Into<String>) -> Fault {
    Fault::Unsupported(Error::input(message).help(help))
}
