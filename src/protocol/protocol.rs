//! The [`Client`] trait that each protocol implements, and the table of protocols.

use super::pipes::Pipes;
use super::{Clock, DeclaredOptions, EngineSetup, Fault, Timing};
use crate::error::Error;
use crate::game_api::{History, Limits, Score, Seat};
use crate::text::unknown;

/// Performs the handshake with a new process: identifies the engine and sets its options.
///
/// It must refuse an option that the engine would ignore, as `DeclaredOptions::settings` does.
type Handshake = fn(&mut Pipes, &EngineSetup) -> Connected;

/// The protocols. A new one needs a file with its handshake and its [`Client`], and a row here.
/// A game offers it by naming it in `Game::protocols`.
const PROTOCOLS: &[(&str, Handshake)] = &[
    ("uci", super::uci::handshake),
    ("ucci", super::ucci::handshake),
    ("xboard", super::xboard::handshake),
    ("gomocup", super::gomocup::handshake),
    ("usi", super::usi::handshake),
    ("gtp", super::gtp::handshake),
    ("json", super::json::handshake),
];

/// Sends the user's `initstr`, and performs the handshake of the engine's protocol.
pub(super) fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let protocol = setup.protocol.name;
    let Some((_, handshake)) = PROTOCOLS.iter().find(|(name, _)| *name == protocol) else {
        let names = Vec::from_iter(PROTOCOLS.iter().map(|(name, _)| name));
        return Err(Fault::Unsupported(unknown("protocol", protocol, &names)));
    };
    setup.options.initstr.iter().for_each(|line| pipes.send(&format!("{line}\n")));
    handshake(pipes, setup)
}

/// The limits that hold for all of one game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GameLimits {
    pub search: Limits,
    pub timing: Option<Timing>,
}

/// The limits of one search.
#[derive(Clone, Copy, Debug)]
pub struct Go<'a> {
    pub seat: Seat,
    pub limits: Limits,
    pub clock: Option<Clock>,
    pub opponent: Option<Clock>,
    pub ban: Option<&'a Ban>,
    /// How many of its best moves the engine is to score.
    pub lines: usize,
    /// Set for a protocol that is told no history.
    pub view: Option<&'a View>,
    pub seed: u64,
}

/// What the side to move may know.
#[derive(Debug)]
pub struct View {
    pub position: serde_json::Value,
    pub legal_moves: Vec<String>,
}

/// Moves that the engine would think legal, and that the run's rules forbid.
#[derive(Debug)]
pub struct Ban {
    pub banned: Vec<String>,
    pub legal: Vec<String>,
}

impl Go<'_> {
    /// The opponent's clock, or `own` if the opponent has none, because engines expect two clocks.
    pub(super) fn opponent_or(&self, own: Clock) -> Clock {
        self.opponent.filter(|clock| clock.control().is_some()).unwrap_or(own)
    }

    pub(super) fn clocks_by_seat(&self, own: Clock) -> [Clock; 2] {
        let other = self.opponent_or(own);
        if self.seat == Seat::First { [own, other] } else { [other, own] }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    /// Empty if the engine gave no move.
    pub mv: String,
    /// The reply that it expects. Read only from an engine that may ponder.
    pub ponder: Option<String>,
    pub resigns: bool,
    /// A result that it announced. It counts only if no move came.
    pub claim: Option<Claim>,
    /// An error that it reported. It counts only if no move came.
    pub error: Option<String>,
    pub nodes: Option<u64>,
    pub depth: Option<u32>,
    pub seldepth: Option<u32>,
    /// The last exact score, as the engine gave it.
    pub score: Option<Score>,
    /// The last score that was only a bound.
    pub bound: Option<Score>,
    /// The latest first move and exact score of each `multipv` line.
    pub lines: Vec<Option<(String, Score)>>,
}

/// An engine's claim that the game is over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// `None` is a draw.
    pub winner: Option<Seat>,
    pub line: String,
}

/// What to do after a line of a search.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Next {
    Read,
    /// Send these lines, and read on.
    Send(String),
    /// The search has ended, with or without a move.
    Done,
}

/// What an engine says of itself in the handshake.
#[derive(Clone, Default)]
pub struct EngineInfo {
    pub name: String,
    pub author: String,
    /// `None` if its protocol's client does not keep them.
    pub options: Option<DeclaredOptions>,
}

impl EngineInfo {
    pub(super) fn is_fairy_stockfish(&self) -> bool {
        self.name.starts_with("Fairy-Stockfish")
    }

    pub(super) fn is_sjaak(&self) -> bool {
        self.name.starts_with("Sjaak")
    }
}

/// The GUI side of a protocol, for one engine process.
pub(super) trait Client: Send {
    fn info(&self) -> EngineInfo;

    /// Whether the process can play another game.
    fn is_reusable(&self) -> bool {
        true
    }

    /// Whether limits are settings of the engine, which may outlive a game. Such a process never
    /// plays under other limits than its first.
    fn keeps_limits(&self) -> bool {
        false
    }

    /// Whether a move is sure to answer the latest request, and cannot be a late copy of an earlier one.
    fn answers_once(&self) -> bool {
        false
    }

    /// The first seat's lead at the end of `history`, by the engine's own count.
    fn final_margin(&mut self, _: &mut Pipes, _: &History) -> Result<Option<f64>, Fault> {
        Ok(None)
    }

    /// The line that tells the engine to exit.
    fn quit_command(&self) -> &'static str {
        "quit\n"
    }

    /// Starts a new game, and waits until the engine is ready. Refuses limits that it cannot take.
    fn new_game(
        &mut self,
        pipes: &mut Pipes,
        history: &History,
        limits: GameLimits,
    ) -> Result<(), Fault>;

    /// How many plies were played only to set up this game's opening. The engine counts them
    /// towards its time control.
    fn setup_plies(&self) -> u32 {
        0
    }

    /// Does what must come before a search and is not charged to the engine's clock. Returns what is
    /// known of the answer already. No earlier output may be left unread.
    fn prepare(&mut self, pipes: &mut Pipes, history: &History, go: &Go) -> Result<Answer, Fault>;

    /// Starts the search, without waiting for it. `history` need not begin at the game's usual start.
    fn go(&mut self, pipes: &mut Pipes, history: &History, go: &Go);

    /// Adds the data in `line` to `answer`.
    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<Next, Fault>;

    /// Lets the engine think on its opponent's time. `moves` follow `history`: its own move, and the
    /// reply that it expects.
    fn ponder(&mut self, _: &mut Pipes, _: &History, _: &Go, _moves: [&str; 2]) {}

    /// Stops any pondering, without waiting.
    fn end_game(&mut self, _: &mut Pipes) {}
}

pub(super) type Connected = Result<Box<dyn Client>, Fault>;

/// The fault of an engine that does not support what the user asks of it.
pub(super) fn unsupported(message: impl Into<String>, help: impl Into<String>) -> Fault {
    Fault::Unsupported(Error::input(message).help(help))
}
