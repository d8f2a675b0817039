//! The bots' evaluation: piece-square tables, which a ladder file calls `piece_points`. They give
//! a value for each piece on each point.

use super::geometry::{self, Point, file, relative_rank};
use super::piece::{CLASSES, Kind, Piece, sign};
use crate::game_api::Seat;

/// A win counts for this many of the most valuable piece, whatever the scale of the tables.
const WIN_IN_PIECES: i32 = 8;

pub struct PiecePoints {
    /// By [`Kind::class`] and point, with Black's negated.
    values: Box<[[i32; 256]; CLASSES]>,
    win_points: i32,
}

impl PiecePoints {
    /// Builds the tables from `value`, which is what a piece on a point is worth to its own side.
    pub fn from_fn(value: impl Fn(Seat, Kind, Point) -> i32) -> Self {
        let mut values = Box::new([[0; 256]; CLASSES]);
        let mut greatest_value = 1;
        for seat in [Seat::First, Seat::Second] {
            for kind in Kind::ALL {
                for point in geometry::points() {
                    let value = value(seat, kind, point);
                    values[kind.class(seat)][usize::from(point)] = sign(seat) * value;
                    if seat == Seat::First && kind != Kind::General {
                        greatest_value = greatest_value.max(value.abs());
                    }
                }
            }
        }
        Self { values, win_points: WIN_IN_PIECES * greatest_value }
    }

    pub fn built_in() -> Self {
        Self::from_fn(|seat, kind, point| {
            let rank = usize::from(relative_rank(seat, point));
            let edge_distance = usize::from(4 - file(point).abs_diff(4));
            let terms = ValueTerms::built_in(kind, geometry::across_river(seat, point));
            terms.base + terms.by_rank[rank] + terms.by_edge_distance[edge_distance]
        })
    }

    /// The value to Red of `piece` on `point`: negative for Black's pieces, and 0 for no piece.
    #[inline(always)]
    pub fn value_on(&self, piece: Piece, point: Point) -> i32 {
        self.values[piece.class()][usize::from(point)]
    }

    /// What a win counts for: see [`Position::win_points`](crate::search::Position::win_points).
    pub fn win_points(&self) -> i32 {
        self.win_points
    }
}

/// The three terms whose sum is a piece's built-in value.
struct ValueTerms {
    base: i32,
    /// A bonus for the piece's rank, counted from its own back rank.
    by_rank: [i32; 10],
    /// A bonus for its file's distance from the nearer edge.
    by_edge_distance: [i32; 5],
}

impl ValueTerms {
    fn built_in(kind: Kind, is_across_river: bool) -> Self {
        let terms = |base, by_rank, by_edge_distance| Self { base, by_rank, by_edge_distance };
        match kind {
            Kind::Chariot => terms(600, [0, 5, 4, 7, 12, 13, 15, 12, 16, 12], [-6, 4, 2, 8, 6]),
            Kind::Cannon => terms(285, [0, 1, 3, 0, 1, 1, 2, 1, 2, 4], [0, 1, 1, 3, 8]),
            Kind::Horse => terms(270, [-6, -4, 4, 7, 12, 16, 20, 22, 20, 4], [-6, 1, 7, 8, 4]),
            Kind::Elephant => terms(120, [0, 0, 1, 0, -2, 0, 0, 0, 0, 0], [-4, 0, 0, 0, 4]),
            Kind::Advisor => terms(120, [0, 3, -3, 0, 0, 0, 0, 0, 0, 0], [0; 5]),
            Kind::General => terms(6000, [0, -14, -24, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, -5, 0]),
            Kind::Soldier if is_across_river => {
                terms(30, [0, 0, 0, 0, 0, 22, 34, 42, 46, 2], [0, 6, 16, 26, 30])
            }
            Kind::Soldier => terms(30, [0, 0, 0, 0, 3, 0, 0, 0, 0, 0], [-2, 0, 1, 0, 8]),
        }
    }
}
