//! Moves in ICCS, and the board drawn in text.

use std::fmt;
use std::str::FromStr;

use super::board::Board;
use super::fen::letter;
use super::geometry::{FILES, Point, RANKS, file, point, rank};
use crate::error::Error;

/// A move from one point to another. It reads and writes ICCS, such as `h2e2`: files `a` to `i`
/// from Red's left, ranks 0 to 9 from Red's side. `H2-E2` is read too.
///
/// Chinese notation and WXF need the position: see [`Game::read_move`](crate::Game::read_move).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Move(pub(super) u16);

impl Move {
    #[inline(always)]
    pub(super) const fn new(from: Point, to: Point) -> Self {
        Self((from as u16) << 8 | to as u16)
    }

    #[inline(always)]
    pub(super) const fn source(self) -> Point {
        (self.0 >> 8) as Point
    }

    #[inline(always)]
    pub(super) const fn target(self) -> Point {
        self.0 as Point
    }
}

/// A point's name, such as `e0`.
pub fn point_name(point: Point) -> String {
    point_letters(point).iter().collect()
}

fn point_letters(point: Point) -> [char; 2] {
    [char::from(b'a' + file(point)), char::from(b'0' + rank(point))]
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = [self.source(), self.target()].map(point_letters);
        letters.as_flattened().iter().try_for_each(|&letter| fmt::Write::write_char(f, letter))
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

impl Move {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let read = |file: u8, rank: u8| {
            let (file, rank) =
                (file.to_ascii_lowercase().wrapping_sub(b'a'), rank.wrapping_sub(b'0'));
            (file < FILES && rank < RANKS).then(|| point(file, rank))
        };
        let points = match *text.as_bytes() {
            [a, b, c, d] | [a, b, b'-', c, d] => read(a, b).zip(read(c, d)),
            _ => None,
        };
        points.map(|(from, to)| Self::new(from, to))
    }
}

/// The board from Red's side, with Red's pieces in capitals.
pub fn diagram(board: &Board) -> String {
    let mut text = String::new();
    for rank in (0..RANKS).rev() {
        text.push(char::from(b'0' + rank));
        text.push(' ');
        for file in 0..FILES {
            text.push(' ');
            text.push(letter(board.at(point(file, rank))).unwrap_or('.'));
        }
        text.push_str(if rank == RANKS / 2 { "\n   ~~~~~~~~~~~~~~~~~\n" } else { "\n" });
    }
    text + "   a b c d e f g h i"
}
