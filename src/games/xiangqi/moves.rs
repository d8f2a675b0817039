//! A move, packed into 16 bits.

use super::geometry::Point;

/// A move from one point to another. It reads and writes ICCS, such as `h2e2`: files `a` to `i`
/// from Red's left, ranks 0 to 9 from Red's side. `H2-E2` is read too.
///
/// Chinese notation and WXF need the position: see [`Game::read_move`](crate::Game::read_move).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Move(pub(super) u16);

impl Move {
    #[inline(always)]
    pub(super) const fn new(from: Point, to: Point) -> Self {
        Self(((from as u16) << 8) | to as u16)
    }

    #[inline(always)]
    pub(super) const fn source(self) -> Point {
        (self.0 >> 8) as Point
    }

    #[inline(always)]
    pub(super) const fn target(self) -> Point {
        self.0 as Point
    }
}
