//! The [`Client`] trait, which each protocol implements.

use super::fault::Fault;
use super::options::DeclaredOptions;
use super::pipes::Pipes;
use super::search::{Answer, GameLimits, Go};
use super::setup::EngineSetup;
use crate::game_api::{Count, History, Opinion};

/// What an engine says of itself in the handshake.
#[derive(Clone, Default)]
pub struct EngineInfo {
    pub name: String,
    pub author: String,
    /// `None` if the client of the engine's protocol does not keep them.
    pub options: Option<DeclaredOptions>,
}

impl EngineInfo {
    /// The information of an engine that gives only its name.
    pub(super) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub(super) fn is_fairy_stockfish(&self) -> bool {
        self.name.starts_with("Fairy-Stockfish")
    }

    pub(super) fn is_sjaak(&self) -> bool {
        self.name.starts_with("Sjaak")
    }
}

/// What to do after reading a line of a search.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Next {
    Read,
    /// Send these lines, and read on.
    Send(String),
    /// The search has ended, with or without a move.
    Done,
}

/// How a game ended for one engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GameResult {
    Won,
    Lost,
    Drawn,
}

/// The result of a handshake.
pub(super) type Connected = Result<Box<dyn Client>, Fault>;

/// The GUI's side of a protocol, for one engine process.
///
/// A game calls `new_game`, then `prepare`, `go` and `parse_line` for each move, and then
/// `tell_result` and `end_game`. A game that is abandoned has no `tell_result`.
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

    /// Whether a move is sure to answer the latest request, and cannot be a late copy of an earlier
    /// move.
    fn answers_once(&self) -> bool {
        false
    }

    /// Gives the tuned options their values in `setup`, before a new game. The tuner has checked
    /// their names and their ranges.
    fn set_tuned_options(&mut self, pipes: &mut Pipes, setup: &EngineSetup) -> Result<(), Fault>;

    /// Starts a new game, and waits until the engine is ready. Refuses limits that the engine cannot
    /// take.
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

    /// Lets the engine think on its opponent's time. `moves` follow `history`: the engine's own move,
    /// and the reply that it expects.
    fn ponder(&mut self, _: &mut Pipes, _: &History, _: &Go, _moves: [&str; 2]) {}

    /// The stones that the engine takes for dead at the end of `history`.
    fn dead_stones(&mut self, _: &mut Pipes, _: &History) -> Result<Opinion, Fault> {
        Ok(Opinion::Silent)
    }

    /// The first seat's lead at the end of `history`, by the engine's own count, if that can be
    /// compared with our count.
    fn final_margin(
        &mut self,
        _: &mut Pipes,
        _: &History,
        _: &Count,
    ) -> Result<Option<f64>, Fault> {
        Ok(None)
    }

    /// Tells the engine how its game has ended, without waiting.
    fn tell_result(&mut self, _: &mut Pipes, _: GameResult) {}

    /// Stops any pondering, without waiting.
    fn end_game(&mut self, _: &mut Pipes) {}
}
