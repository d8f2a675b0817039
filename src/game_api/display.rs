//! How a game is shown to people: its record format, and the board that the HTML report draws.

use serde::Serialize;

use super::Seat;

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
#[derive(Serialize)]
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
    /// The game's own diagram, shown as text.
    Text,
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
