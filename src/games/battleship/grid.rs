//! The geometry of a board: its cells as bits, and every place where a ship can lie.

use super::bitboard::{Bitboard, MAX_WORDS, SMALL_WORDS};
use super::{Cell, Ship, Touching};
use crate::error::{Error, Result};

/// One way to place a ship on the board.
pub struct Placement<const W: usize> {
    pub body: Bitboard<W>,
    /// The cells that no other ship may use: its own, and those around it if ships may not touch.
    pub exclusion_zone: Bitboard<W>,
    pub ship: Ship,
}

/// Every placement, indexed by the ship's length. A length that is not in the fleet has none.
///
/// Their order must not change, because the opening generator picks from them by index.
pub enum Placements {
    Small(Vec<Vec<Placement<SMALL_WORDS>>>),
    Large(Vec<Vec<Placement<MAX_WORDS>>>),
}

#[derive(PartialEq, Eq)]
pub struct Grid {
    pub width: usize,
    pub height: usize,
    pub touching: Touching,
    pub all: Bitboard,
    /// The cells that have a neighbour to their right.
    pub has_right: Bitboard,
}

impl Grid {
    pub fn new(width: usize, height: usize, touching: Touching) -> Self {
        let all = (0..width * height).collect();
        let has_right = (0..width * height).filter(|index| index % width + 1 < width).collect();
        Self { width, height, touching, all, has_right }
    }

    pub fn is_small(&self) -> bool {
        self.width * self.height <= SMALL_WORDS * 64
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

    pub fn body(&self, ship: Ship) -> Bitboard {
        ship.cells().map(|cell| self.index(cell)).collect()
    }

    /// `cells`, and the cells around them if ships may not touch.
    pub fn exclusion_zone(&self, cells: Bitboard) -> Bitboard {
        match self.touching {
            Touching::Allowed => cells,
            Touching::Forbidden => self.dilate_vertically(self.dilate_horizontally(cells)),
        }
    }

    /// `cells`, and the cells that share a side with them.
    pub fn with_neighbours(&self, cells: Bitboard) -> Bitboard {
        self.dilate_horizontally(cells) | self.dilate_vertically(cells)
    }

    fn dilate_horizontally(&self, cells: Bitboard) -> Bitboard {
        cells | (cells & self.has_right).shift_up(1) | (cells.shift_down(1) & self.has_right)
    }

    fn dilate_vertically(&self, cells: Bitboard) -> Bitboard {
        (cells | cells.shift_up(self.width) | cells.shift_down(self.width)) & self.all
    }

    pub fn placements(&self, fleet: &[usize]) -> Placements {
        if self.is_small() {
            Placements::Small(self.placements_by_length(fleet))
        } else {
            Placements::Large(self.placements_by_length(fleet))
        }
    }

    fn placements_by_length<const W: usize>(&self, fleet: &[usize]) -> Vec<Vec<Placement<W>>> {
        let longest = fleet.iter().copied().max().unwrap_or(0);
        let placements =
            |length| if fleet.contains(&length) { self.placements_of(length) } else { vec![] };
        (0..=longest).map(placements).collect()
    }

    fn placements_of<const W: usize>(&self, length: usize) -> Vec<Placement<W>> {
        let mut placements = Vec::new();
        // A ship of one cell lies the same either way.
        let stern_offsets = [(length - 1, 0), (0, length - 1)];
        for &(right, down) in &stern_offsets[..length.min(2)] {
            for bow in self.all.indices().map(|index| self.cell(index)) {
                let stern = Cell::at(bow.column() + right, bow.row() + down);
                if self.contains(stern) {
                    let ship = Ship { bow, stern };
                    let body = self.body(ship);
                    placements.push(Placement {
                        body: body.truncate(),
                        exclusion_zone: self.exclusion_zone(body).truncate(),
                        ship,
                    });
                }
            }
        }
        placements
    }
}
