//! The traits that a game and its bots implement. Code outside a game's module uses only these.

pub mod conformance;
mod control;
mod display;
mod notation;
mod one_move;
pub(crate) mod outside;
mod player;
mod points;
mod polyglot;
mod protocol;
mod referee;
mod settings;
mod softmax;
mod strength;

use std::borrow::Cow;
use std::fmt::Debug;

pub(crate) use control::SearchControl;
pub use display::RecordFormat;
pub(crate) use display::{BoardKind, Picture};
pub(crate) use notation::{START, book_lines, play_word, set_up, walk, with_moves};
pub(crate) use one_move::{loses_in_one, winning_move};
pub(crate) use player::BoxedPlayer;
pub use player::{Bot, Choice, Limits, Player, Request, Score};
pub(crate) use points::{GO_COLUMNS, PASS, go_point, gomoku_point_name, gomoku_points};
pub(crate) use polyglot::Polyglot;
pub(crate) use protocol::History;
pub use protocol::Protocol;
pub(crate) use referee::{
    BotId, BotInfo, GameState, RANDOM_BOT, Referee, RefereeOf, Versions, random_move_for,
};
pub use settings::Settings;
pub(crate) use settings::{
    Files, OPTIONS, Values, read_boolean, read_count, read_number, read_text,
};
pub(crate) use softmax::Softmax;
pub(crate) use strength::{MoveSource, Strength};

use crate::error::{Error, Result};
use crate::seed::{Purpose, SEED_MASK, derive};
use crate::text::span_of;

/// One of a game's two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Seat {
    /// The side that starts under the rules, such as Red in xiangqi.
    First,
    /// The other side.
    Second,
}

impl Seat {
    /// The opponent's seat.
    #[must_use]
    pub const fn other(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }

    /// 0 for the first seat and 1 for the second.
    pub const fn index(self) -> usize {
        self as usize
    }
}

/// The seed that breaks ties between a seat's equal moves, and decides which of its moves are random.
///
/// It always differs between the seats, so two bots of the same rung make independent choices.
///
/// ```
/// use rungs::{Seat, tiebreak_seed};
///
/// assert_ne!(tiebreak_seed(7, Seat::First), tiebreak_seed(7, Seat::Second));
/// assert_eq!(tiebreak_seed(7, Seat::First), tiebreak_seed(7, Seat::First));
/// ```
pub fn tiebreak_seed(seed: u64, seat: Seat) -> u64 {
    seat_seed(seed, seat.index())
}

/// The same for a seat of a larger table.
pub(crate) fn seat_seed(seed: u64, seat: usize) -> u64 {
    let index = seat as u64;
    (derive(seed, Purpose::Seat, index) << 1 | index & 1) & SEED_MASK
}

/// How a game ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// `None` is a draw.
    pub winner: Option<Seat>,
    /// Why the game ended, such as `checkmate`.
    pub termination: Cow<'static, str>,
}

impl Outcome {
    /// A win for `winner`.
    pub fn win(winner: Seat, termination: &'static str) -> Self {
        Self { winner: Some(winner), termination: termination.into() }
    }

    /// A draw.
    pub fn draw(termination: &'static str) -> Self {
        Self { winner: None, termination: termination.into() }
    }
}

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
        book_lines(text).try_for_each(|line| add(line).map_err(|e| e.inside(span_of(line, text))))
    }

    /// As [`Game::read_book`], with each opening cut to `plies` moves after its position.
    #[doc(hidden)]
    fn read_book_to(
        rules: &Self::Rules,
        text: &str,
        plies: u32,
        add: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        Self::read_book(rules, text, &mut |opening| add(notation::cut(opening, plies)))
    }

    /// The position's key in a Polyglot book, if the game has such books.
    #[doc(hidden)]
    fn polyglot_key(&self) -> Option<u64> {
        None
    }

    /// The move that a Polyglot book stores as `bits`, unless it is illegal or repeats a position.
    #[doc(hidden)]
    fn polyglot_move(&self, _bits: u16) -> Option<Self::Move> {
        None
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

    /// The plies since the last move that restarts the count towards a draw, such as a capture.
    #[doc(hidden)]
    fn halfmove_clock(&self) -> Option<u32> {
        None
    }

    /// False if no sequence of legal moves could win for `seat`. Its opponent then cannot lose on
    /// time.
    #[doc(hidden)]
    fn can_win(&self, _: Seat) -> bool {
        true
    }

    /// The moves that an engine would think legal, and that the choices under `[rules]` forbid.
    #[doc(hidden)]
    fn banned_moves(&self) -> Vec<Self::Move> {
        Vec::new()
    }

    /// Whether the rules make the illegal move `mv` a plain loss, and no fault of the program.
    #[doc(hidden)]
    fn is_foul(&self, mv: Self::Move) -> bool {
        self.banned_moves().contains(&mv)
    }

    /// Whether rules that engines commonly follow have drawn this game, which goes on under ours.
    #[doc(hidden)]
    fn is_drawn_for_some_engines(&self) -> bool {
        false
    }

    /// In a game that has ended by counting points, the first seat's lead.
    #[doc(hidden)]
    fn final_margin(&self) -> Option<f64> {
        None
    }

    /// Lets a game go on after an ending that a GUI need not enforce, such as a repetition.
    #[doc(hidden)]
    fn play_on(&mut self) {}

    /// The format in which a run writes its games, besides `games.csv`.
    fn record_format(_: &Self::Rules) -> Option<RecordFormat> {
        None
    }

    /// The position for the HTML report, which can draw only the built-in games' boards.
    #[doc(hidden)]
    fn picture(&self) -> Picture {
        Picture { board: BoardKind::Text, cells: self.diagram() }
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
        let lines_after = |mv| {
            let mut next = self.clone();
            next.play(mv).map_or(0, |()| next.perft(depth - 1))
        };
        match depth {
            0 => 1,
            1 => self.legal_moves().len() as u64,
            _ => self.legal_moves().into_iter().map(lines_after).sum(),
        }
    }
}
