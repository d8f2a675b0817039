//! The stones, kept as a bitboard for each row, column and diagonal.

use crate::game_api::Seat;

/// The side of the smallest board.
pub const MIN_SIZE: u8 = 5;

/// The side of the largest board.
pub const MAX_SIZE: u8 = 22;

/// `32 * y + x`, counted from `a1`.
pub type Point = u16;

/// The size of a table that is indexed by [`Point`].
pub const POINTS: usize = 1024;

/// The number of line bitboards: 32 for each of the four directions. Two diagonals that lie 32
/// apart share a bitboard, with ten off-board bits between them.
pub const LINES: usize = 128;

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

/// A point, given as one of its four lines and its bit in that line's bitboard.
#[derive(Clone, Copy)]
pub struct LinePoint {
    pub line: usize,
    pub bit: u32,
}

impl LinePoint {
    #[inline(always)]
    pub fn point(self) -> Point {
        const ACROSS: [i32; 4] = [32, 1, -32, 32];
        const ALONG: [i32; 4] = [1, 32, 33, -31];
        let (direction, number) = (self.line / 32 % 4, (self.line % 32) as i32);
        let along = self.bit as i32 - MARGIN as i32;
        (ACROSS[direction] * number + ALONG[direction] * along) as Point % POINTS as Point
    }
}

/// The point on each of its lines: its row, its column and its two diagonals.
#[inline(always)]
pub const fn line_points(point: Point) -> [LinePoint; 4] {
    let (x, y) = (point as usize % 32, point as usize / 32 % 32);
    let bit = x as u32 + MARGIN;
    [
        LinePoint { line: y, bit },
        LinePoint { line: 32 + x, bit: y as u32 + MARGIN },
        LinePoint { line: 64 + (32 + x - y) % 32, bit },
        LinePoint { line: 96 + (x + y) % 32, bit },
    ]
}

/// The numbers of the bits that are set, from the lowest.
#[inline(always)]
pub fn bits(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros());
        word &= word.wrapping_sub(1);
        bit
    })
}

/// The points that `word` marks on `line`.
#[inline(always)]
pub fn points_of(line: usize, word: u32) -> impl Iterator<Item = Point> {
    bits(word).map(move |bit| LinePoint { line, bit }.point())
}

/// The bits of each line that are on the board, by the board's size.
static ON_BOARD: [[u32; LINES]; MAX_SIZE as usize + 1] = {
    let mut on_board_bits = [[0; LINES]; MAX_SIZE as usize + 1];
    let mut size = MIN_SIZE as usize;
    while size <= MAX_SIZE as usize {
        let mut index = 0;
        while index < 4 * size * size {
            let (x, y) = (index / 4 % size, index / 4 / size);
            let line_point = line_points(point(x as u8, y as u8))[index % 4];
            on_board_bits[size][line_point.line] |= 1 << line_point.bit;
            index += 1;
        }
        size += 1;
    }
    on_board_bits
};

/// An unbroken row of one side's stones.
pub struct Run {
    pub length: u32,
    /// Whether the points at both ends are empty.
    pub open: bool,
}

#[derive(Clone, Debug)]
pub struct Board {
    size: u8,
    stones: [[u32; LINES]; 2],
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
        self.empty(row.line) >> row.bit & 1 == 1
    }

    pub fn at(&self, point: Point) -> Option<Seat> {
        let [row, ..] = line_points(point);
        let holds = |&seat: &Seat| self.stones(seat, row.line) >> row.bit & 1 == 1;
        [Seat::First, Seat::Second].into_iter().find(holds)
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
        let ends = 1 << (bit + after + 1) | 1 << (bit - before - 1);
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
            for (line_point, (dx, dy)) in
                line_points(point).into_iter().zip([(1, 0), (0, 1), (1, 1), (1, -1)])
            {
                assert_eq!(line_point.point(), point);
                for step in 1..=5 {
                    let there = [(x, dx), (y, dy)].map(|(at, by)| i32::from(at) + by * step);
                    let on_board = there.iter().all(|at| (0..22).contains(at));
                    let bit = line_point.bit + step as u32;
                    assert_eq!(board.empty(line_point.line) >> bit & 1 == 1, on_board);
                }
            }
        }
    }
}
