//! Points of the board, and tables of where a piece can go from each.
//!
//! The board is in the corner of a 16 by 16 mailbox that wraps round. Any step off the board lands
//! on the border. A point is a byte, so it indexes a table of 256 without a bounds check.

use crate::game_api::Seat;

/// A point: the rank in the high four bits and the file in the low four.
pub type Point = u8;

pub const FILES: u8 = 9;
pub const RANKS: u8 = 10;

/// A point on the border. It is also the point of a captured piece.
pub const OFF_BOARD: Point = 0xff;

#[inline(always)]
pub const fn point(file: u8, rank: u8) -> Point {
    rank << 4 | file
}

#[inline(always)]
pub const fn file(point: Point) -> u8 {
    point & 15
}

#[inline(always)]
pub const fn rank(point: Point) -> u8 {
    point >> 4
}

/// Every point, from Red's left corner.
pub fn points() -> impl Iterator<Item = Point> {
    (0..RANKS).flat_map(|rank| (0..FILES).map(move |file| point(file, rank)))
}

/// The rank of `point` counted from the back rank of `seat`.
#[inline(always)]
pub const fn relative_rank(seat: Seat, point: Point) -> u8 {
    match seat {
        Seat::First => rank(point),
        Seat::Second => (RANKS - 1).wrapping_sub(rank(point)),
    }
}

#[inline(always)]
pub const fn across_river(seat: Seat, point: Point) -> bool {
    relative_rank(seat, point) >= RANKS / 2
}

/// The step towards the other side.
#[inline(always)]
pub const fn forward(seat: Seat) -> i8 {
    [16, -16][seat.index()]
}

pub const fn in_a_palace(point: Point) -> bool {
    matches!(file(point), 3..=5) && matches!(rank(point), 0..=2 | 7..=9)
}

/// A horse's four legs, each with the two jumps that it blocks.
pub const HORSE_JUMPS: [(i8, [i8; 2]); 4] =
    [(16, [31, 33]), (-16, [-33, -31]), (1, [18, -14]), (-1, [14, -18])];

/// The offset of a horse's leg, indexed by the offset of its target. It is 0 if that is not a
/// horse's move.
pub static HORSE_LEG: [i8; 256] = {
    let mut legs = [0; 256];
    let mut at = 0;
    while at < 8 {
        let (leg, jumps) = HORSE_JUMPS[at / 2];
        legs[jumps[at % 2] as u8 as usize] = leg;
        at += 1;
    }
    legs
};

pub const DIAGONALS: [i8; 4] = [17, 15, -15, -17];
pub const ORTHOGONALS: [i8; 4] = [16, 1, -1, -16];

/// Where each step leads from each point, or [`OFF_BOARD`] where it is not allowed.
pub type Steps = [[Point; 4]; 256];

pub static GENERAL_STEPS: Steps = steps(ORTHOGONALS, 1);
pub static ADVISOR_STEPS: Steps = steps(DIAGONALS, 1);
pub static ELEPHANT_STEPS: Steps = steps(DIAGONALS, 2);

/// Single steps stay in the palace, and double steps on their side of the river.
const fn steps(directions: [i8; 4], length: i8) -> Steps {
    let mut table = [[OFF_BOARD; 4]; 256];
    let mut at = 0;
    while at < 256 * 4 {
        let from = (at / 4) as Point;
        let to = from.wrapping_add_signed(directions[at % 4] * length);
        let allowed = match length {
            1 => in_a_palace(to),
            _ => across_river(Seat::First, from) == across_river(Seat::First, to),
        };
        if allowed {
            table[at / 4][at % 4] = to;
        }
        at += 1;
    }
    table
}

/// What lies on each side of a point along a rank or a file: towards lower coordinates, then
/// towards higher ones.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub struct RayLookup {
    /// The nearest piece, as the file bits or the rank bits of its point. Off the board if none.
    pub first: [u8; 2],
    /// The piece behind that one.
    pub second: [u8; 2],
    /// How many empty points come before the nearest piece or the edge.
    pub free: [u8; 2],
}

/// By file, then by the occupied points of the rank.
pub static RANK_RAYS: [[RayLookup; 512]; 9] = ray_table(0);
/// By rank, then by the occupied points of the file.
pub static FILE_RAYS: [[RayLookup; 1024]; 10] = ray_table(4);

const fn ray_table<const LENGTH: usize, const PATTERNS: usize>(
    shift: u8,
) -> [[RayLookup; PATTERNS]; LENGTH] {
    let none = [15 << shift; 2];
    let mut table = [[RayLookup { first: none, second: none, free: [0; 2] }; PATTERNS]; LENGTH];
    let mut case = 0;
    while case < LENGTH * PATTERNS * 2 {
        let (from, occupied, direction) = (case / 2 / PATTERNS, case / 2 % PATTERNS, case % 2);
        let lookup = &mut table[from][occupied];
        let step = direction as isize * 2 - 1;
        let mut at = from.wrapping_add_signed(step);
        let mut seen = 0;
        while at < LENGTH && seen < 2 {
            match (occupied >> at & 1, seen) {
                (0, 0) => lookup.free[direction] += 1,
                (0, _) => {}
                (_, 0) => lookup.first[direction] = (at as u8) << shift,
                _ => lookup.second[direction] = (at as u8) << shift,
            }
            seen += occupied >> at & 1;
            at = at.wrapping_add_signed(step);
        }
        case += 1;
    }
    table
}
