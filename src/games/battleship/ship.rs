//! A ship and its location.

use std::fmt;
use std::str::FromStr;

use super::cell::Cell;
use crate::error::{Error, Result};

/// A straight run of cells. It reads and writes as its ends, such as `c3-c7`, or as its one cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ship {
    /// The top or left end.
    pub(super) bow: Cell,
    /// The bottom or right end.
    pub(super) stern: Cell,
}

impl Ship {
    /// The ship between two ends, in either order. They must share a row or a column.
    pub fn new(one: Cell, other: Cell) -> Result<Self> {
        if one.row() != other.row() && one.column() != other.column() {
            return Err(Error::input(format!("the ship {one}-{other} is not straight"))
                .help("put both ends in one row or in one column"));
        }
        Ok(Self { bow: one.min(other), stern: one.max(other) })
    }

    /// How many cells it has.
    pub fn length(self) -> usize {
        (self.stern.row() - self.bow.row()) + (self.stern.column() - self.bow.column()) + 1
    }

    /// The ship's cells, from the top or the left.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let column = self.bow.column();
        let row = self.bow.row();
        let is_vertical = self.is_vertical();
        (0..self.length()).map(move |along| {
            if is_vertical { Cell::at(column, row + along) } else { Cell::at(column + along, row) }
        })
    }

    /// Whether `cell` is one of its cells.
    pub fn covers(self, cell: Cell) -> bool {
        (self.bow.row()..=self.stern.row()).contains(&cell.row())
            && (self.bow.column()..=self.stern.column()).contains(&cell.column())
    }

    pub(super) fn is_vertical(self) -> bool {
        self.bow.row() != self.stern.row()
    }
}

impl fmt::Display for Ship {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bow, stern } = self;
        if bow == stern { write!(f, "{bow}") } else { write!(f, "{bow}-{stern}") }
    }
}

impl fmt::Debug for Ship {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Ship {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (one, other) = text.split_once('-').unwrap_or((text, text));
        if let Ok(one) = one.parse()
            && let Ok(other) = other.parse()
        {
            return Self::new(one, other);
        }
        Err(Error::input(format!("`{text}` is not a ship"))
            .help("write its two ends, as in c3-c7, or its one cell; spaces separate ships"))
    }
}
