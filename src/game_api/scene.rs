//! A position and its moves as the pages show them, alike for built-in games and those of an outside
//! referee. A cell is an index into the picture's `cells`.

use serde::{Deserialize, Serialize};

use super::{BoardKind, Count, Picture, Seat};

/// All that is drawn of a position.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scene {
    pub board: BoardKind,
    /// As in a [`Picture`].
    pub cells: String,
    /// Each seat's pieces in hand, a character for each.
    pub hands: [String; 2],
    /// Whether the side to move is in check.
    pub is_check: bool,
    /// The cells of the pieces that are in check.
    pub checked: Vec<usize>,
    /// A line to show under the board, such as the komi.
    pub caption: String,
}

/// A legal move, as a person makes it and is told of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownMove {
    /// The move as the game writes it.
    #[serde(rename = "move")]
    pub mv: String,
    /// The move as people write it, such as `Nf3`.
    pub text: String,
    /// The piece of the mover's hand that is chosen before any square.
    pub hand: Option<char>,
    /// The cells to click, in order. A move without any, such as a pass, needs a button.
    pub squares: Vec<usize>,
    /// Cells that stand for the last of `squares`, as the rest of a column does in Connect Four.
    pub also: Vec<usize>,
    /// What tells the move from others with the same squares, such as `Queen` or `Promote`.
    pub choice: String,
}

/// A move that a person may try, and the rule that forbids it. The other fields are those of a
/// [`ShownMove`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RefusedMove {
    #[serde(rename = "move")]
    pub mv: String,
    pub hand: Option<char>,
    pub squares: Vec<usize>,
    pub also: Vec<usize>,
    pub reason: String,
}

/// A [`Count`] with cells in place of the names of points. Arrays are by seat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownCount {
    pub dead: Vec<usize>,
    pub territories: [Vec<usize>; 2],
    pub points: [f64; 2],
    /// The part of the second seat's points that is komi, or makes up for handicap stones.
    pub compensation: f64,
}

impl From<Picture> for Scene {
    fn from(Picture { board, cells }: Picture) -> Self {
        Self {
            board,
            cells,
            hands: Default::default(),
            is_check: false,
            checked: Vec::new(),
            caption: String::new(),
        }
    }
}

impl Scene {
    /// Marks the king of `seat` as in check. The cells must be the letters of a FEN.
    pub(super) fn mark_check(&mut self, seat: Seat) {
        let king = if seat == Seat::First { 'K' } else { 'k' };
        self.is_check = true;
        self.checked = self.cells.find(king).into_iter().collect();
    }
}

impl ShownMove {
    /// A move that touches no square.
    pub(super) fn without_squares(mv: &str, text: &str) -> Self {
        Self {
            mv: mv.to_owned(),
            text: text.to_owned(),
            hand: None,
            squares: Vec::new(),
            also: Vec::new(),
            choice: text.to_owned(),
        }
    }

    /// A move of a built-in game, which `mover` makes in `picture`. Such a game writes a move as the
    /// names of its squares.
    pub(super) fn of_built_in(mv: &str, text: &str, picture: &Picture, mover: Seat) -> Self {
        let mut shown = Self::without_squares(mv, text);
        shown.squares = picture.board.cells_named_in(mv);
        match picture.board {
            BoardKind::Chess => shown.add_chess_details(picture),
            // A shot falls on the opponent's grid.
            BoardKind::Battleship { width, height, .. } => {
                for cell in &mut shown.squares {
                    *cell += mover.other().index() * width * height;
                }
            }
            BoardKind::Go { .. } if shown.squares.is_empty() => shown.choice = "Pass".to_owned(),
            _ => {}
        }
        shown
    }

    /// Names the piece of a promotion, and lets a click on the rook castle.
    fn add_chess_details(&mut self, picture: &Picture) {
        let promotions = [('q', "Queen"), ('r', "Rook"), ('b', "Bishop"), ('n', "Knight")];
        if let Some((_, name)) = promotions.iter().find(|(letter, _)| self.mv.ends_with(*letter)) {
            self.choice = (*name).to_owned();
        }

        // In Chess960 the last square is the rook's already.
        if let [from, to] = self.squares[..]
            && self.text.starts_with("O-O")
            && picture.cells.as_bytes()[to] == b'.'
        {
            let a_file = to - to % 8;
            self.also.push(if to > from { a_file + 7 } else { a_file });
        }
    }
}

impl ShownCount {
    /// The `count` of a game of Go on `board`.
    pub fn new(count: &Count, board: &BoardKind) -> Self {
        let cells = |points: &Vec<String>| -> Vec<usize> {
            points.iter().flat_map(|point| board.cells_named_in(point)).collect()
        };
        Self {
            dead: cells(&count.dead_stones),
            territories: count.territories.each_ref().map(cells),
            points: [Seat::First, Seat::Second].map(|seat| count.points(seat)),
            compensation: count.compensation,
        }
    }
}
