//! The geometry of a board: its cells as bits, and every place where a ship can lie.

use super::bits::{Bits, NARROW, WIDE};
use super::{Cell, Ship, Touching};
use crate::error::{Error, Result};

/// A place for a ship.
pub struct Berth<const W: usize> {
    pub body: Bits<W>,
    /// Where it leaves no room for another ship.
    pub zone: Bits<W>,
    pub ship: Ship,
}

/// Indexed by length: the berths of that length, or none if the fleet has no such ship.
///
/// Their order is frozen, because the generator draws from them.
pub enum Berths {
    Narrow(Vec<Vec<Berth<NARROW>>>),
    Wide(Vec<Vec<Berth<WIDE>>>),
}

#[derive(PartialEq, Eq)]
pub struct Grid {
    pub width: usize,
    pub height: usize,
    pub touching: Touching,
    pub all: Bits,
    /// The cells that have a neighbour to their right.
    pub has_right: Bits,
}

impl Grid {
    pub fn new(width: usize, height: usize, touching: Touching) -> Self {
        let all = (0..width * height).collect();
        let has_right = (0..width * height).filter(|index| index % width + 1 < width).collect();
        Self { width, height, touching, all, has_right }
    }

    pub fn is_narrow(&self) -> bool {
        self.width * self.height <= NARROW * 64
    }

    pub fn contains(&self, cell: Cell) -> bool {
        cell.column() < self.width && cell.row() < self.height
    }

    /// Refuses a cell that is off the board.
    pub fn check(&self, cell: Cell) -> Result<()> {
        if self.contains(cell) {
            return Ok(());
        }
        let last = Cell::at(self.width - 1, self.height - 1);
        Err(Error::input(format!("{cell} is off the board"))
            .help(format!("the board runs from a1 to {last}")))
    }

    pub fn index(&self, cell: Cell) -> usize {
        cell.row() * self.width + cell.column()
    }

    pub fn cell(&self, index: usize) -> Cell {
        let (index, width) = (index as u32, self.width as u32);
        Cell::at((index % width) as usize, (index / width) as usize)
    }

    pub fn body(&self, ship: Ship) -> Bits {
        ship.cells().map(|cell| self.index(cell)).collect()
    }

    /// `cells`, and the cells around them if ships may not touch.
    pub fn zone(&self, cells: Bits) -> Bits {
        match self.touching {
            Touching::Allowed => cells,
            Touching::Forbidden => self.lengthen(self.widen(cells)),
        }
    }

    /// `cells`, and the cells that share a side with them.
    pub fn with_neighbours(&self, cells: Bits) -> Bits {
        self.widen(cells) | self.lengthen(cells)
    }

    fn widen(&self, cells: Bits) -> Bits {
        cells | (cells & self.has_right).forward(1) | (cells.back(1) & self.has_right)
    }

    fn lengthen(&self, cells: Bits) -> Bits {
        (cells | cells.forward(self.width) | cells.back(self.width)) & self.all
    }

    pub fn berths(&self, fleet: &[usize]) -> Berths {
        if self.is_narrow() {
            Berths::Narrow(self.berths_by_length(fleet))
        } else {
            Berths::Wide(self.berths_by_length(fleet))
        }
    }

    fn berths_by_length<const W: usize>(&self, fleet: &[usize]) -> Vec<Vec<Berth<W>>> {
        let longest = fleet.iter().copied().max().unwrap_or(0);
        let berths = |length| if fleet.contains(&length) { self.berths_of(length) } else { vec![] };
        (0..=longest).map(berths).collect()
    }

    fn berths_of<const W: usize>(&self, length: usize) -> Vec<Berth<W>> {
        let mut berths = Vec::new();
        // A ship of one cell lies the same either way.
        let reaches = [(length - 1, 0), (0, length - 1)];
        for &(right, down) in &reaches[..length.min(2)] {
            for bow in self.all.indices().map(|index| self.cell(index)) {
                let stern = Cell::at(bow.column() + right, bow.row() + down);
                if self.contains(stern) {
                    let ship = Ship { bow, stern };
                    let body = self.body(ship);
                    berths.push(Berth { body: body.cut(), zone: self.zone(body).cut(), ship });
                }
            }
        }
        berths
    }
}
