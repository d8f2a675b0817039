//! Moves in ICCS, and the board drawn in text.

use std::fmt::{self, Write};
use std::str::FromStr;

use super::board::Board;
use super::geometry::{FILES, Point, RANKS, file, point, rank};
use super::moves::Move;
use crate::error::Error;

/// A point's name, such as `e0`.
pub fn point_name(point: Point) -> String {
    format!("{}{}", file_letter(file(point)), rank_digit(rank(point)))
}

fn file_letter(file: u8) -> char {
    char::from(b'a' + file)
}

fn rank_digit(rank: u8) -> char {
    char::from(b'0' + rank)
}

/// The point that a file's letter and a rank's digit name, if it is on the board.
fn read_point(letter: u8, digit: u8) -> Option<Point> {
    let file = letter.to_ascii_lowercase().checked_sub(b'a')?;
    let rank = digit.checked_sub(b'0')?;
    (file < FILES && rank < RANKS).then(|| point(file, rank))
}

impl Move {
    /// Reads ICCS, with or without a hyphen between the points.
    pub(super) fn parse(text: &str) -> Option<Self> {
        match *text.as_bytes() {
            [from_file, from_rank, to_file, to_rank]
            | [from_file, from_rank, b'-', to_file, to_rank] => {
                let from = read_point(from_file, from_rank)?;
                let to = read_point(to_file, to_rank)?;
                Some(Self::new(from, to))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for point in [self.source(), self.target()] {
            f.write_char(file_letter(file(point)))?;
            f.write_char(rank_digit(rank(point)))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Move {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text).ok_or_else(|| {
            Error::input(format!("`{text}` is not an ICCS move"))
                .help("write two points, as in h2e2: files a to i, ranks 0 to 9 from Red's side")
        })
    }
}

/// The board from Red's side, with Red's pieces in capitals.
pub fn diagram(board: &Board) -> String {
    let mut text = String::new();
    for rank in (0..RANKS).rev() {
        text.push(rank_digit(rank));
        text.push(' ');
        for file in 0..FILES {
            let piece = board.at(point(file, rank));
            text.push(' ');
            text.push(piece.letter().unwrap_or('.'));
        }
        text.push('\n');

        let is_above_the_river = rank == RANKS / 2;
        if is_above_the_river {
            text.push_str("   ~~~~~~~~~~~~~~~~~\n");
        }
    }
    text + "   a b c d e f g h i"
}
