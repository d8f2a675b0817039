//! A cell of the board, which is also a move.

use std::fmt;
use std::str::FromStr;

use crate::error::Error;

/// The longest side of a board: there is a letter for each column.
pub const MAX_SIDE: usize = 26;

/// A cell, and the move that shoots at it. It reads and writes as in `c7`: columns from `a` on the
/// left, rows from 1 at the top.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    row: u8,
    column: u8,
}

impl Cell {
    /// The cell at a column and a row, both counted from 0. Returns `None` if either is 26 or more.
    pub fn new(column: usize, row: usize) -> Option<Self> {
        (column < MAX_SIDE && row < MAX_SIDE).then(|| Self::at(column, row))
    }

    /// The cell at a column and a row that are known to fit in a byte.
    pub(super) fn at(column: usize, row: usize) -> Self {
        Self { row: row as u8, column: column as u8 }
    }

    /// Reads a column's letter, in either case, and a row's number.
    fn parse(text: &str) -> Option<Self> {
        let (letter, digits) = text.split_at_checked(1)?;
        if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let column = letter.as_bytes()[0].to_ascii_lowercase().checked_sub(b'a')?;
        let row_number: usize = digits.parse().ok()?;
        Self::new(column.into(), row_number.checked_sub(1)?)
    }

    /// The cell's column, counted from 0 on the left.
    pub fn column(self) -> usize {
        self.column.into()
    }

    /// The cell's row, counted from 0 at the top.
    pub fn row(self) -> usize {
        self.row.into()
    }
}

/// The letter of a column.
pub fn letter(column: usize) -> char {
    char::from(b'a' + column as u8)
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", letter(self.column()), self.row + 1)
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Cell {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text).ok_or_else(|| {
            Error::input(format!("`{text}` is not a cell"))
                .help("write a column's letter and a row's number, as in c7; a1 is the top left")
        })
    }
}
