//! How a game is shown to people: its record format, and the board that the HTML report draws.

use serde::Serialize;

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
    #[doc(hidden)]
    GoSgf { size: u8, half_points_of_komi: i16 },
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
    /// The letters of a FEN.
    Chess,
    Xiangqi,
    /// `b` and `w`.
    Gomoku {
        size: usize,
    },
    Go {
        size: usize,
    },
    /// The first seat's grid and then the second's: `o` a miss, `x` a hit and `#` sunk. A ship is
    /// the indices of its cells.
    Battleship {
        width: usize,
        height: usize,
        ships: Vec<Vec<usize>>,
    },
    /// The game's own diagram, shown as text.
    Text,
}

impl Picture {
    /// Without the other seat's ships that are still afloat. `None` unless it is of battleship.
    pub fn seen_by(mut self, seat: super::Seat) -> Option<Self> {
        let BoardKind::Battleship { width, height, ships } = &mut self.board else { return None };
        let is_known = |&cell: &usize| {
            cell / (*width * *height) == seat.index() || self.cells.as_bytes()[cell] == b'#'
        };
        ships.retain(|ship| ship.iter().all(is_known));
        Some(self)
    }

    /// The pieces of a FEN.
    pub fn of_fen(board: BoardKind, fen: &str) -> Self {
        let letters = fen.chars().take_while(|&c| c != ' ').filter(|&c| c != '/');
        let run = |c: char| c.to_digit(10).map_or((c, 1), |gap| ('.', gap as usize));
        let cells = letters.map(run).flat_map(|(cell, times)| std::iter::repeat_n(cell, times));
        Self { board, cells: cells.collect() }
    }
}
