//! Looks up what a chariot or a cannon sees along its rank and its file, in tables that are indexed
//! by which points of the line are occupied.

use super::geometry::{Point, RANK_STEP, file, rank};

/// The indices of the four rays from a point, as Red sees the board.
pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;
pub const DOWN: usize = 2;
pub const UP: usize = 3;

/// The most points in a ray.
const MAX_LENGTH: usize = 9;

/// For each ray, the offsets of its points, nearest first. A negative offset is in two's
/// complement, so add it with wrapping.
pub const RAY_OFFSETS: [[u16; MAX_LENGTH]; 4] =
    [multiples(-1), multiples(1), multiples(-RANK_STEP), multiples(RANK_STEP)];

const fn multiples(step: i8) -> [u16; MAX_LENGTH] {
    let mut offsets = [0; MAX_LENGTH];
    let mut index = 0;
    while index < MAX_LENGTH {
        let distance = index as i16 + 1;
        offsets[index] = (step as i16 * distance).cast_unsigned();
        index += 1;
    }
    offsets
}

/// What lies along each of the four rays from a point: [`LEFT`], [`RIGHT`], [`DOWN`] and [`UP`].
pub struct Rays {
    /// The point of the nearest piece, or an off-board point if there is none.
    pub first: [Point; 4],
    /// The point of the second nearest piece, or an off-board point if there is none.
    pub second: [Point; 4],
    /// How many empty points come before the nearest piece or the edge.
    pub free: [u8; 4],
}

impl Rays {
    /// The rays from the point `from`. `rank_occupancy` has a bit for each occupied point of its
    /// rank, and `file_occupancy` for each of its file.
    #[inline(always)]
    pub fn new(from: Point, rank_occupancy: u16, file_occupancy: u16) -> Self {
        // The remainders change nothing, and spare the bounds checks.
        let in_rank = &RANK_RAYS[usize::from(file(from))][usize::from(rank_occupancy) % 512];
        let in_file = &FILE_RAYS[usize::from(rank(from))][usize::from(file_occupancy) % 1024];

        // The tables hold the coordinate that changes along a ray. The other is that of `from`.
        let own_rank = from & 0xf0;
        let own_file = from & 0x0f;
        let points = |[left, right]: [u8; 2], [down, up]: [u8; 2]| {
            [own_rank | left, own_rank | right, own_file | down, own_file | up]
        };
        Self {
            first: points(in_rank.first, in_file.first),
            second: points(in_rank.second, in_file.second),
            free: [in_rank.free[0], in_rank.free[1], in_file.free[0], in_file.free[1]],
        }
    }
}

/// The two rays from a point along one rank or one file: towards lower coordinates, then towards
/// higher ones.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct LineRays {
    /// The coordinate of the nearest piece, shifted to its place in a [`Point`]. It is off the
    /// board if there is no piece.
    first: [u8; 2],
    /// The coordinate of the second nearest piece, in the form of `first`.
    second: [u8; 2],
    /// How many empty points come before the nearest piece or the edge.
    free: [u8; 2],
}

/// By file, then by the occupied points of the rank.
static RANK_RAYS: [[LineRays; 512]; 9] = ray_table(0);

/// By rank, then by the occupied points of the file.
static FILE_RAYS: [[LineRays; 1024]; 10] = ray_table(4);

/// The rays from each point of a line of `LENGTH` points, under each of its `OCCUPANCIES`. `shift`
/// is the place of the line's coordinate in a [`Point`].
const fn ray_table<const LENGTH: usize, const OCCUPANCIES: usize>(
    shift: u8,
) -> [[LineRays; OCCUPANCIES]; LENGTH] {
    let off_board = [15 << shift; 2];
    let unscanned = LineRays { first: off_board, second: off_board, free: [0; 2] };
    let mut table = [[unscanned; OCCUPANCIES]; LENGTH];

    let mut from = 0;
    while from < LENGTH {
        let mut occupancy = 0;
        while occupancy < OCCUPANCIES {
            scan::<LENGTH>(&mut table[from][occupancy], from, occupancy, -1, shift);
            scan::<LENGTH>(&mut table[from][occupancy], from, occupancy, 1, shift);
            occupancy += 1;
        }
        from += 1;
    }
    table
}

/// Walks away from `from` by `step`, which is -1 or 1, and fills in that side of `rays`.
const fn scan<const LENGTH: usize>(
    rays: &mut LineRays,
    from: usize,
    occupancy: usize,
    step: isize,
    shift: u8,
) {
    let side = if step < 0 { 0 } else { 1 };
    let mut has_seen_a_piece = false;
    let mut coordinate = from.wrapping_add_signed(step);
    while coordinate < LENGTH {
        let is_occupied = (occupancy >> coordinate) & 1 == 1;
        if is_occupied && has_seen_a_piece {
            rays.second[side] = (coordinate as u8) << shift;
            return;
        } else if is_occupied {
            rays.first[side] = (coordinate as u8) << shift;
            has_seen_a_piece = true;
        } else if !has_seen_a_piece {
            rays.free[side] += 1;
        }
        coordinate = coordinate.wrapping_add_signed(step);
    }
}
