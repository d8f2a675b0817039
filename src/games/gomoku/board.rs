//! The stones, kept as a bitboard for each *line*: each row, column and diagonal.
//!
//! Tables are indexed modulo their sizes, which are powers of two. That changes no index, and
//! spares the bounds checks.

use crate::game_api::Seat;

/// The side of the smallest board.
pub const MIN_SIZE: u8 = 5;

/// The side of the largest board.
pub const MAX_SIZE: u8 = 22;

/// `32 * y + x`, counted from `a1`.
pub type Point = u16;

/// The size of a table that is indexed by [`Point`].
pub const POINTS: usize = 1024;

/// Rows, columns, rising diagonals and falling diagonals, in that order.
pub const DIRECTIONS: usize = 4;

/// Two diagonals that lie this far apart share a bitboard, with ten off-board bits between them.
pub const LINES_PER_DIRECTION: usize = 32;

/// The number of line bitboards.
pub const LINES: usize = DIRECTIONS * LINES_PER_DIRECTION;

/// Unused bits at the low end of each bitboard, so that looking five points back needs no bounds
/// check.
const MARGIN: u32 = 5;

pub const fn point(x: u8, y: u8) -> Point {
    32 * y as Point + x as Point
}

/// A point's `x` and `y`.
pub const fn coordinates(point: Point) -> (u8, u8) {
    ((point % 32) as u8, (point / 32 % 32) as u8)
}

/// The index of a line among all [`LINES`], from its direction and its number in that direction.
#[inline(always)]
pub const fn line_index(direction: usize, number: usize) -> usize {
    direction * LINES_PER_DIRECTION + number % LINES_PER_DIRECTION
}

#[inline(always)]
pub const fn direction_of(line: usize) -> usize {
    line / LINES_PER_DIRECTION % DIRECTIONS
}

/// A point, given as one of its four lines and its bit in that line's bitboard.
#[derive(Clone, Copy)]
pub struct LinePoint {
    pub line: usize,
    pub bit: u32,
}

impl LinePoint {
    #[inline(always)]
    pub fn point(self) -> Point {
        // By direction, how a point changes from one line to the next, and along a line.
        const ACROSS: [i32; DIRECTIONS] = [32, 1, -32, 32];
        const ALONG: [i32; DIRECTIONS] = [1, 32, 33, -31];

        let direction = direction_of(self.line);
        let number = (self.line % LINES_PER_DIRECTION) as i32;
        let steps_along = self.bit as i32 - MARGIN as i32;
        let offset = ACROSS[direction] * number + ALONG[direction] * steps_along;
        // A diagonal's offset may be negative or too large, since diagonals wrap round.
        offset as Point % POINTS as Point
    }
}

/// The point on each of its lines: its row, its column and its two diagonals.
#[inline(always)]
pub const fn line_points(point: Point) -> [LinePoint; DIRECTIONS] {
    let x = point as usize % 32;
    let y = point as usize / 32 % 32;
    let x_bit = x as u32 + MARGIN;
    let y_bit = y as u32 + MARGIN;
    [
        LinePoint { line: line_index(0, y), bit: x_bit },
        LinePoint { line: line_index(1, x), bit: y_bit },
        LinePoint { line: line_index(2, LINES_PER_DIRECTION + x - y), bit: x_bit },
        LinePoint { line: line_index(3, x + y), bit: x_bit },
    ]
}

/// The numbers of the bits that are set, from the lowest.
#[inline(always)]
pub fn bits(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        if word == 0 {
            return None;
        }
        let lowest = word.trailing_zeros();
        word &= word - 1;
        Some(lowest)
    })
}

/// The points that `word` marks on `line`.
#[inline(always)]
pub fn points_of(line: usize, word: u32) -> impl Iterator<Item = Point> {
    bits(word).map(move |bit| LinePoint { line, bit }.point())
}

/// The [`on_board_bits`] of each size.
static ON_BOARD: [[u32; LINES]; MAX_SIZE as usize + 1] = {
    let mut by_size = [[0; LINES]; MAX_SIZE as usize + 1];
    let mut size = MIN_SIZE;
    while size <= MAX_SIZE {
        by_size[size as usize] = on_board_bits(size as usize);
        size += 1;
    }
    by_size
};

/// The bits of each line that are on a board of `size`.
const fn on_board_bits(size: usize) -> [u32; LINES] {
    let mut lines = [0; LINES];
    let mut index = 0;
    while index < size * size {
        let x = (index % size) as u8;
        let y = (index / size) as u8;
        let mut direction = 0;
        while direction < DIRECTIONS {
            let LinePoint { line, bit } = line_points(point(x, y))[direction];
            lines[line] |= 1 << bit;
            direction += 1;
        }
        index += 1;
    }
    lines
}

/// An unbroken row of one side's stones.
pub struct Run {
    pub length: u32,
    /// Whether the points at both ends are empty.
    pub open: bool,
}

#[derive(Clone, Debug)]
pub struct Board {
    size: u8,
    /// By seat and line.
    stones: [[u32; LINES]; 2],
    /// By line, the points that are on the board and have no stone.
    empty: [u32; LINES],
}

impl Board {
    /// An empty board, of the allowed size that is nearest to `size`.
    pub fn new(size: u8) -> Self {
        let size = size.clamp(MIN_SIZE, MAX_SIZE);
        Self { size, stones: [[0; LINES]; 2], empty: ON_BOARD[usize::from(size)] }
    }

    pub fn size(&self) -> u8 {
        self.size
    }

    #[inline(always)]
    pub fn stones(&self, seat: Seat, line: usize) -> u32 {
        self.stones[seat.index()][line % LINES]
    }

    #[inline(always)]
    pub fn empty(&self, line: usize) -> u32 {
        self.empty[line % LINES]
    }

    /// Whether `point` is on the board and has no stone.
    #[inline(always)]
    pub fn is_empty(&self, point: Point) -> bool {
        let [row, ..] = line_points(point);
        (self.empty(row.line) >> row.bit) & 1 == 1
    }

    /// The side that has a stone on `point`.
    pub fn at(&self, point: Point) -> Option<Seat> {
        let [row, ..] = line_points(point);
        let has_stone = |&seat: &Seat| (self.stones(seat, row.line) >> row.bit) & 1 == 1;
        [Seat::First, Seat::Second].into_iter().find(has_stone)
    }

    /// The empty points, row by row from `a1`.
    pub fn empty_points(&self) -> impl Iterator<Item = Point> {
        (0..usize::from(self.size)).flat_map(|row| points_of(row, self.empty(row)))
    }

    /// Puts a stone on an empty point, or takes it off again.
    #[inline(always)]
    pub fn toggle(&mut self, seat: Seat, point: Point) {
        for LinePoint { line, bit } in line_points(point) {
            self.stones[seat.index()][line] ^= 1 << bit;
            self.empty[line] ^= 1 << bit;
        }
    }

    /// The run that a stone of `seat` at this point is in, or would be in.
    #[inline]
    pub fn run(&self, seat: Seat, LinePoint { line, bit }: LinePoint) -> Run {
        let own = self.stones(seat, line);
        let after = (own >> (bit + 1)).trailing_ones();
        let before = (own << (32 - bit)).leading_ones();
        let ends = (1 << (bit + after + 1)) | (1 << (bit - before - 1));
        Run { length: before + 1 + after, open: self.empty(line) & ends == ends }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_bits_are_neighbouring_points() {
        let board = Board::new(MAX_SIZE);
        assert_eq!(board.empty_points().count(), 22 * 22);
        for point in board.empty_points() {
            let (x, y) = coordinates(point);
            let directions = [(1, 0), (0, 1), (1, 1), (1, -1)];
            for (line_point, (dx, dy)) in line_points(point).into_iter().zip(directions) {
                assert_eq!(line_point.point(), point);
                for step in 1..=5 {
                    let next_x = i32::from(x) + dx * step;
                    let next_y = i32::from(y) + dy * step;
                    let on_board = (0..22).contains(&next_x) && (0..22).contains(&next_y);
                    let bit = line_point.bit + step as u32;
                    assert_eq!((board.empty(line_point.line) >> bit) & 1 == 1, on_board);
                }
            }
        }
    }
}
