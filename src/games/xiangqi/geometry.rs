//! Points of the board, and tables of where a piece can go from each.
//!
//! The board is in the corner of a 16 by 16 mailbox that wraps round. Any step off the board lands
//! on the border. A point is a byte, so it indexes a table of 256 without a bounds check.

use crate::game_api::Seat;

/// A point: the rank in the high four bits and the file in the low four.
pub type Point = u8;

pub const FILES: u8 = 9;
pub const RANKS: u8 = 10;

/// The offset from a point to the one above it, a rank nearer to Black.
pub const RANK_STEP: i8 = 16;

/// A point on the border. It is also the point of a captured piece.
pub const OFF_BOARD: Point = 0xff;

#[inline(always)]
pub const fn point(file: u8, rank: u8) -> Point {
    (rank << 4) | file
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

/// Whether `point` is in the half of the board that belongs to the opponent of `seat`.
#[inline(always)]
pub const fn across_river(seat: Seat, point: Point) -> bool {
    relative_rank(seat, point) >= RANKS / 2
}

/// The offset of one step towards the opponent of `seat`.
#[inline(always)]
pub const fn forward(seat: Seat) -> i8 {
    [RANK_STEP, -RANK_STEP][seat.index()]
}

pub const fn in_a_palace(point: Point) -> bool {
    matches!(file(point), 3..=5) && matches!(rank(point), 0..=2 | 7..=9)
}

/// One of the four points next to a horse, and the two jumps that a piece on it blocks. All are
/// offsets from the horse.
pub struct HorseLeg {
    pub leg: i8,
    pub jumps: [i8; 2],
}

pub const HORSE_LEGS: [HorseLeg; 4] = [
    HorseLeg { leg: 16, jumps: [31, 33] },
    HorseLeg { leg: -16, jumps: [-33, -31] },
    HorseLeg { leg: 1, jumps: [18, -14] },
    HorseLeg { leg: -1, jumps: [14, -18] },
];

/// The offset of a horse's leg, indexed by the offset of its jump as a byte. It is 0 for an offset
/// that is not a horse's move.
static LEG_OF_JUMP: [i8; 256] = {
    let mut legs = [0; 256];
    let mut index = 0;
    while index < HORSE_LEGS.len() {
        let HorseLeg { leg, jumps } = HORSE_LEGS[index];
        legs[jumps[0] as u8 as usize] = leg;
        legs[jumps[1] as u8 as usize] = leg;
        index += 1;
    }
    legs
};

/// The point that must be empty for a horse to jump from `from` to `to`: its leg. If that is not a
/// horse's move, returns `from`, which the horse itself occupies.
#[inline(always)]
pub fn horse_leg(from: Point, to: Point) -> Point {
    let jump = to.wrapping_sub(from);
    from.wrapping_add_signed(LEG_OF_JUMP[usize::from(jump)])
}

const DIAGONALS: [i8; 4] = [17, 15, -15, -17];
const ORTHOGONALS: [i8; 4] = [16, 1, -1, -16];
const ELEPHANT_JUMPS: [i8; 4] = [34, 30, -30, -34];

/// Where each of a piece's four steps leads from each point. A step that the piece may not take
/// leads off the board.
pub type Steps = [[Point; 4]; 256];

pub static GENERAL_STEPS: Steps = steps(ORTHOGONALS, Territory::Palace);
pub static ADVISOR_STEPS: Steps = steps(DIAGONALS, Territory::Palace);
pub static ELEPHANT_STEPS: Steps = steps(ELEPHANT_JUMPS, Territory::OwnHalf);

/// The part of the board that a piece may not leave.
enum Territory {
    Palace,
    OwnHalf,
}

const fn steps(offsets: [i8; 4], territory: Territory) -> Steps {
    let mut table = [[OFF_BOARD; 4]; 256];
    let mut index = 0;
    while index < table.len() {
        let from = index as Point;
        let mut direction = 0;
        while direction < offsets.len() {
            let to = from.wrapping_add_signed(offsets[direction]);
            let is_allowed = match territory {
                Territory::Palace => in_a_palace(to),
                Territory::OwnHalf => {
                    across_river(Seat::First, from) == across_river(Seat::First, to)
                }
            };
            if is_allowed {
                table[index][direction] = to;
            }
            direction += 1;
        }
        index += 1;
    }
    table
}
