//! The trait that the rules of a game implement.

use std::fmt::Debug;

use super::notation::read_book_lines;
use super::{Bot, Outcome, Protocol, RecordFormat, Seat, Settings};
use crate::error::{Error, Result};

/// The full state of a two-player game, including anything that is hidden from the players.
///
/// Every method must be a pure function of its arguments, or games will not replay.
pub trait Game: Clone + Send + Sync + 'static {
    /// The value of `game` that selects this game in a ladder file.
    const NAME: &'static str;
    /// The display names of the first and the second seat, such as White and Black.
    const SEAT_NAMES: [&'static str; 2] = ["First", "Second"];
    /// Raise this when the rules change, so that stored runs are not resumed under new rules.
    const RULES_VERSION: u32 = 1;
    /// Raise this when [`Game::opening`] changes.
    const OPENINGS_VERSION: u32 = 1;

    /// The choices made under `[rules]`.
    type Rules: Clone + Send + Sync;
    /// One move.
    type Move: Copy + Eq + Debug;
    /// What one seat may know. It is `Self` in a game with nothing hidden.
    type View;

    /// Reads the `[rules]` of a ladder file.
    fn rules(settings: &mut Settings) -> Result<Self::Rules>;

    /// The game's own bots, the default first. Every game also has the bot `random`.
    fn bots() -> Vec<Bot<Self>>;

    /// The game before its first move.
    fn new(rules: &Self::Rules) -> Self;

    /// A roughly balanced, unfinished position. Different seeds should give different positions.
    fn opening(rules: &Self::Rules, seed: u64) -> Self;

    /// Reads a position that [`Game::write_position`] wrote.
    fn read_position(rules: &Self::Rules, text: &str) -> Result<Self>;

    /// Hands each opening of a book to `add`, as `POSITION` or `POSITION moves MOVE...`.
    ///
    /// `add` checks the opening, and may return an error. The default implementation reads one
    /// opening per line, and skips blank lines and comments, which start with `#`.
    fn read_book(
        _: &Self::Rules,
        text: &str,
        add: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        read_book_lines(text, add)
    }

    /// The position on one line, such as a FEN.
    fn write_position(&self) -> String;

    /// Whose move it is.
    fn turn(&self) -> Seat;

    /// How many moves have been played on this value.
    fn plies(&self) -> u32;

    /// What `seat` may know.
    fn view(&self, seat: Seat) -> &Self::View;

    /// The legal moves, in a fixed order. There are none exactly when the game is over.
    fn legal_moves(&self) -> Vec<Self::Move>;

    /// Plays a legal move, or refuses an illegal one and changes nothing.
    fn play(&mut self, mv: Self::Move) -> Result<()>;

    /// How the game ended, if it has.
    fn outcome(&self) -> Option<Outcome>;

    /// Writes a move of this position as one word, with no spaces.
    fn write_move(&self, mv: Self::Move) -> String;

    /// Reads a move of this position. [`Game::play`] may still refuse it.
    fn read_move(&self, text: &str) -> Result<Self::Move> {
        self.legal_moves()
            .into_iter()
            .find(|&mv| self.write_move(mv).eq_ignore_ascii_case(text))
            .ok_or_else(|| Error::input(format!("`{text}` is not a legal move here")))
    }

    /// Writes a move of this position in the notation of printed game records, such as SAN in
    /// chess.
    fn write_move_for_people(&self, mv: Self::Move) -> String {
        self.write_move(mv)
    }

    /// The protocols over which engines can play the game, the default first. The default
    /// implementation returns none. A game that hides nothing can always be played over `json` too.
    ///
    /// An engine is sent [`Game::write_position`] and [`Game::write_move`], and its
    /// answers are read by [`Game::read_move`].
    fn protocols(_: &Self::Rules) -> Vec<Protocol> {
        Vec::new()
    }

    /// The format in which a run writes its games, besides `games.csv`.
    fn record_format(_: &Self::Rules) -> Option<RecordFormat> {
        None
    }

    /// The position drawn for a terminal.
    fn diagram(&self) -> String {
        self.write_position()
    }

    /// In a game of hidden information, how likely each cell is to hold a target of the side to
    /// move, such as a ship, as rows of weights. `rungs position` shows it.
    fn probability_map(&self) -> Option<Vec<Vec<u64>>> {
        None
    }

    /// Counts the sequences of exactly `depth` legal moves: the usual check of a move generator.
    fn perft(&self, depth: u32) -> u64 {
        if depth == 0 {
            return 1;
        }
        let moves = self.legal_moves();
        if depth == 1 {
            return moves.len() as u64;
        }

        let mut sequences = 0;
        for mv in moves {
            let mut next = self.clone();
            if next.play(mv).is_ok() {
                sequences += next.perft(depth - 1);
            }
        }
        sequences
    }
}
