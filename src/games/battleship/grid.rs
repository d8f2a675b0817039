//! The geometry of a board: its cells as bits, and every place where a ship can lie.

use super::bitboard::{Bitboard, MAX_WORDS, SMALL_WORDS};
use super::cell::Cell;
use super::ship::Ship;
use crate::error::{Error, Result};

/// Whether two ships of a fleet may lie next to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Touching {
    /// Ships may touch.
    Allowed,
    /// Ships may not touch, even at a corner.
    Forbidden,
}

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

/// A board's size, and whether ships on it may touch. A cell's index counts row by row from `a1`.
#[derive(PartialEq, Eq)]
pub struct Grid {
    pub width: usize,
    pub height: usize,
    pub touching: Touching,
    /// Every cell of the board.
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

    /// Whether the board fits in bitboards of [`SMALL_WORDS`].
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
        // Division is faster in 32 bits.
        let column = index as u32 % self.width as u32;
        let row = index as u32 / self.width as u32;
        Cell::at(column as usize, row as usize)
    }

    /// The cells of `ship`.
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

    /// `cells`, and the cells to their left and right.
    fn dilate_horizontally(&self, cells: Bitboard) -> Bitboard {
        let right = (cells & self.has_right).shift_up(1);
        let left = cells.shift_down(1) & self.has_right;
        cells | left | right
    }

    /// `cells`, and the cells above and below them.
    fn dilate_vertically(&self, cells: Bitboard) -> Bitboard {
        let below = cells.shift_up(self.width) & self.all;
        let above = cells.shift_down(self.width);
        cells | above | below
    }

    /// Every placement of ships with the lengths in `fleet`.
    pub fn placements(&self, fleet: &[usize]) -> Placements {
        if self.is_small() {
            Placements::Small(self.placements_by_length(fleet))
        } else {
            Placements::Large(self.placements_by_length(fleet))
        }
    }

    fn placements_by_length<const W: usize>(&self, fleet: &[usize]) -> Vec<Vec<Placement<W>>> {
        let longest = fleet.iter().copied().max().unwrap_or(0);
        let mut by_length = Vec::new();
        for length in 0..=longest {
            let is_in_fleet = fleet.contains(&length);
            by_length.push(if is_in_fleet { self.placements_of(length) } else { Vec::new() });
        }
        by_length
    }

    /// Every placement of a ship of `length`: the horizontal ones, and then the vertical ones.
    fn placements_of<const W: usize>(&self, length: usize) -> Vec<Placement<W>> {
        // How far the stern is from the bow. A ship of one cell lies the same either way.
        let mut stern_offsets = vec![(length - 1, 0)];
        if length > 1 {
            stern_offsets.push((0, length - 1));
        }

        let mut placements = Vec::new();
        for (right, down) in stern_offsets {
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
