//! The board of a game under an outside referee: a grid, and what its pieces look like.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What the pages need in order to draw a referee's cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The label of each column, from the left. A square's name is its column's label and its row's.
    pub columns: Vec<String>,
    /// The label of each row, from the top.
    pub rows: Vec<String>,
    pub style: GridStyle,
    /// The piece that each character of the cells and of the hands stands for.
    pub pieces: BTreeMap<char, Piece>,
    pub has_hands: bool,
    /// Whether the second seat sees the board from the other side.
    pub flips: bool,
    /// What the game calls its seats, if the referee says.
    pub seats: Option<[String; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GridStyle {
    /// Lined squares of one colour, as in shogi.
    #[default]
    Squares,
    #[serde(alias = "chequered")]
    Checkered,
    /// Pieces stand where the lines cross, as in Go.
    Points,
    /// An upright frame with round holes, as in Connect Four.
    Holes,
    /// A table without lines or coordinates, as for cards.
    Plain,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Piece {
    /// The piece in words, such as `white knight`.
    pub name: String,
    pub shape: Shape,
    #[serde(alias = "color", skip_serializing_if = "Option::is_none")]
    pub colour: Option<Colour>,
    /// The owner's index. A wedge points away from its owner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seat: Option<u8>,
    /// What is written on the piece.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// What is written in small letters under the text.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub promoted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    #[default]
    #[serde(alias = "disk")]
    Disc,
    Tile,
    /// A piece of shogi.
    Wedge,
    /// A square that is not part of the board, or is blocked.
    Wall,
    King,
    Queen,
    Rook,
    Bishop,
    Knight,
    Pawn,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Colour {
    White,
    Black,
    Red,
    Yellow,
    Green,
    Blue,
    Wood,
}

impl Grid {
    /// The name of each square, by rows from the top.
    pub fn square_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for row in &self.rows {
            for column in &self.columns {
                names.push(format!("{column}{row}"));
            }
        }
        names
    }

    /// The `cells` with their coordinates and the `hands`, drawn for a terminal.
    pub fn diagram(&self, cells: &str, hands: &[String; 2]) -> String {
        let widest = |labels: &[String]| labels.iter().map(|label| label.chars().count()).max();
        let margin = widest(&self.rows).unwrap_or(0);
        let width = widest(&self.columns).unwrap_or(0) + 1;

        let mut text = String::new();
        let mut cells = cells.chars();
        for row in &self.rows {
            text += &format!("{row:>margin$}");
            for cell in cells.by_ref().take(self.columns.len()) {
                text += &format!("{cell:>width$}");
            }
            text.push('\n');
        }
        text += &" ".repeat(margin);
        for column in &self.columns {
            text += &format!("{column:>width$}");
        }

        let seats = self.seats.clone().unwrap_or(["First", "Second"].map(String::from));
        for (seat, hand) in seats.iter().zip(hands) {
            if !hand.is_empty() {
                text += &format!("\n{seat} holds {hand}");
            }
        }
        text
    }
}
