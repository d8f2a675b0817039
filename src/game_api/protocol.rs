//! How engines play a game: the protocols that it names, and what they are told of it.

use super::Seat;

/// An engine protocol that a game can be played over. See [`Game::protocols`](super::Game::protocols).
///
/// ```
/// let protocol = rungs::Protocol::new("uci").with_variant("breakthrough");
/// assert_eq!(protocol.name(), "uci");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Protocol {
    pub(crate) name: &'static str,
    pub(crate) variant: Option<&'static str>,
    pub(crate) board_size: Option<u8>,
    /// In Go, twice the komi.
    pub(crate) half_points_of_komi: Option<i16>,
    /// In Go, the stones that Black starts with. A position lists them first, with passes between.
    pub(crate) handicap: u8,
    /// Under an outside referee, moves and positions are sent as they are, whatever the variant.
    pub(crate) has_outside_referee: bool,
}

impl Protocol {
    pub(crate) const NAMES: [&'static str; 7] =
        ["json", "uci", "usi", "ucci", "xboard", "gtp", "gomocup"];
    pub(crate) const JSON: Self = Self::new("json");

    /// The protocol `uci`, `usi`, `ucci`, `xboard`, `gtp` or `gomocup`, for its standard game.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            variant: None,
            board_size: None,
            half_points_of_komi: None,
            handicap: 0,
            has_outside_referee: false,
        }
    }

    /// Names the variant that an engine is told to play: the value of UCI's `UCI_Variant`, or of
    /// XBoard's `variant`. For Gomocup it is `freestyle`, `standard` or `renju`.
    #[must_use]
    pub const fn with_variant(self, variant: &'static str) -> Self {
        Self { variant: Some(variant), ..self }
    }

    /// Sets the side of the square board, for a protocol that sends it, as Gomocup does.
    #[must_use]
    pub const fn with_board_size(self, size: u8) -> Self {
        Self { board_size: Some(size), ..self }
    }

    /// What `protocol` is set to in a ladder file.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The number that Gomocup and SGF have for the variant.
    pub(crate) fn gomocup_rule(&self) -> u8 {
        match self.variant {
            Some("standard") => 1,
            Some("renju") => 4,
            _ => 0,
        }
    }

    /// Whether the game is our own implementation of `variant`, whose notation a client may adapt
    /// to its engine.
    pub(crate) fn is_variant(&self, variant: &str) -> bool {
        self.variant == Some(variant) && !self.has_outside_referee
    }
}

/// A game so far, as an engine is told of it.
#[derive(Clone, Debug)]
pub struct History {
    /// The position before the first of the moves.
    pub start: String,
    /// Whether `start` is the position that an engine sets up for a new game.
    pub is_usual_start: bool,
    /// The side to move in `start`.
    pub first_to_move: Seat,
    /// The moves from `start` on, with a space before each, as in ` e2e4 e7e5`. It only ever grows.
    pub moves: String,
}

impl Default for History {
    fn default() -> Self {
        Self {
            start: String::new(),
            is_usual_start: true,
            first_to_move: Seat::First,
            moves: String::new(),
        }
    }
}

impl History {
    /// How many moves have been played since `start`.
    pub fn plies(&self) -> u32 {
        self.moves.split_ascii_whitespace().count() as u32
    }

    /// The number of the move in `start`, which a FEN ends with.
    pub fn first_move_number(&self) -> u32 {
        self.start.rsplit(' ').next().and_then(|number| number.parse().ok()).unwrap_or(1)
    }

    /// How many moves the side to move has made since `start`.
    pub fn own_moves(&self) -> u32 {
        self.plies() / 2
    }

    /// Returns the moves after byte `*sent`, and advances `*sent` to the end.
    pub fn since(&self, sent: &mut usize) -> impl Iterator<Item = &str> + use<'_> {
        let unsent = &self.moves[*sent..];
        *sent = self.moves.len();
        unsent.split_ascii_whitespace()
    }
}
