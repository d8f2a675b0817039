//! How a game is shown to people: its record format, and the board that the HTML report draws.

use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::{Seat, go_point};

/// The format in which a run writes its games for other tools to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RecordFormat {
    /// `games.pgn`, for standard chess.
    Pgn,
    /// `games.pgn`, with this `Variant` tag and each game's starting position.
    PgnVariant(&'static str),
    /// `games.pgn`, with the tags that xiangqi programs expect.
    XiangqiPgn,
    /// `games.sgf`, for gomoku.
    GomokuSgf {
        /// The side of the board.
        size: u8,
        /// Gomocup's number for the rule: 0 freestyle, 1 standard, 4 renju.
        rule: u8,
    },
    /// `games.sgf`, for the built-in Go.
    GoSgf {
        /// The side of the board.
        size: u8,
        /// Twice the komi.
        half_points_of_komi: i16,
    },
}

/// A position for the HTML report to draw.
pub struct Picture {
    pub board: BoardKind,
    /// A character for each cell, by rows from the top, with `.` for an empty one.
    pub cells: String,
}

/// Which of the report's drawing functions shows a [`Picture`], and what its characters mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum BoardKind {
    /// The cells are the letters of a FEN.
    Chess,
    /// The cells are the letters of a FEN.
    Xiangqi,
    /// `b` is a black stone, and `w` a white one.
    Gomoku { size: usize },
    /// `b` is a black stone, and `w` a white one.
    Go { size: usize },
    /// The first seat's grid and then the second's: `o` a miss, `x` a hit and `#` sunk. A ship is
    /// the indices of its cells.
    Battleship { width: usize, height: usize, ships: Vec<Vec<usize>> },
    /// The board of an outside referee, which says what each character means.
    Grid(Grid),
    /// The game's own diagram, shown as text.
    Text,
}

impl BoardKind {
    /// The cells of the squares that a built-in game names in `text`, such as `e2e4`. In battleship
    /// they are cells of the first grid.
    pub(super) fn cells_named_in(&self, text: &str) -> Vec<usize> {
        let names = text.match_indices(|c: char| c.is_ascii_alphabetic()).map(|(start, _)| {
            let digits = text[start + 1..].bytes().take_while(u8::is_ascii_digit).count();
            &text[start..start + 1 + digits]
        });
        names.filter_map(|name| self.cell_named(name)).collect()
    }

    /// The cell of a square whose `name` is a letter and a number.
    fn cell_named(&self, name: &str) -> Option<usize> {
        let number: usize = name[1..].parse().ok()?;
        let column = match self {
            Self::Go { .. } => go_point(name)?.0,
            _ => name.as_bytes()[0].to_ascii_lowercase() - b'a',
        };
        let row_start = match *self {
            Self::Chess => 8 * 8_usize.checked_sub(number)?,
            Self::Xiangqi => 9 * 9_usize.checked_sub(number)?,
            Self::Gomoku { size } | Self::Go { size } => size * size.checked_sub(number)?,
            Self::Battleship { width, .. } => width * number.checked_sub(1)?,
            Self::Grid(_) | Self::Text => return None,
        };
        Some(row_start + usize::from(column))
    }
}

impl Picture {
    /// A game's own `diagram`, shown as text.
    pub fn of_text(diagram: String) -> Self {
        Self { board: BoardKind::Text, cells: diagram }
    }

    /// The picture without the other seat's ships that are still afloat. `None` unless it is of
    /// battleship.
    pub fn seen_by(mut self, seat: Seat) -> Option<Self> {
        let BoardKind::Battleship { width, height, ships } = &mut self.board else {
            return None;
        };
        let cells_per_grid = *width * *height;
        let is_own = |cell: usize| cell / cells_per_grid == seat.index();
        let is_sunk = |cell: usize| self.cells.as_bytes()[cell] == b'#';
        ships.retain(|ship| ship.iter().all(|&cell| is_own(cell) || is_sunk(cell)));
        Some(self)
    }

    /// The pieces of a FEN.
    pub fn of_fen(board: BoardKind, fen: &str) -> Self {
        let mut cells = String::new();
        for symbol in fen.chars() {
            match symbol {
                ' ' => break,
                '/' => {}
                '0'..='9' => cells.push_str(&".".repeat(symbol as usize - '0' as usize)),
                piece => cells.push(piece),
            }
        }
        Self { board, cells }
    }
}
