//! Piece-square tables, which a ladder file calls `piece_points`: a value for each piece on each
//! point.

use super::geometry::{self, RANKS, file, rank};
use super::piece::{CLASSES, Kind, Piece};
use super::position::Evaluation;
use crate::game_api::Seat;

/// A win counts for this many of the most valuable piece, whatever the scale of the tables.
const WIN_IN_PIECES: i32 = 8;

pub struct PiecePoints {
    /// By class and point, with Black's negated.
    values: Box<[[i32; 256]; CLASSES]>,
    win_points: i32,
}

impl Evaluation for PiecePoints {
    #[inline(always)]
    fn value_on(&self, piece: Piece, point: u8) -> i32 {
        self.values[piece.class()][usize::from(point)]
    }

    fn win_points(&self) -> i32 {
        self.win_points
    }
}

impl PiecePoints {
    /// Builds the tables from `value(seat, kind, row, file)`, where row 0 is Black's back rank.
    pub fn from_fn(value: impl Fn(Seat, Kind, usize, usize) -> i32) -> Self {
        let mut table = Box::new([[0; 256]; CLASSES]);
        for (seat, sign) in [(Seat::First, 1), (Seat::Second, -1)] {
            for kind in Kind::ALL {
                for at in geometry::points() {
                    let (row, file) = (usize::from(RANKS - 1 - rank(at)), usize::from(file(at)));
                    table[kind.class(seat)][usize::from(at)] = sign * value(seat, kind, row, file);
                }
            }
        }
        let kinds = Kind::ALL.into_iter().filter(|&kind| kind != Kind::General);
        let values = kinds.flat_map(|kind| table[kind.class(Seat::First)]);
        let win_points = WIN_IN_PIECES * values.map(i32::abs).fold(1, i32::max);
        Self { values: table, win_points }
    }

    pub fn built_in() -> Self {
        Self::from_fn(|seat, kind, row, file| {
            let relative_rank = if seat == Seat::Second { row } else { 9 - row };
            built_in_value(kind, relative_rank, 4 - file.abs_diff(4))
        })
    }
}

/// A piece's base value, plus a bonus for its rank and a bonus for its file's distance from the
/// edge.
fn built_in_value(kind: Kind, relative_rank: usize, edge_distance: usize) -> i32 {
    let (base, by_rank, by_file): (i32, [i32; 10], [i32; 5]) = match kind {
        Kind::Chariot => (600, [0, 5, 4, 7, 12, 13, 15, 12, 16, 12], [-6, 4, 2, 8, 6]),
        Kind::Cannon => (285, [0, 1, 3, 0, 1, 1, 2, 1, 2, 4], [0, 1, 1, 3, 8]),
        Kind::Horse => (270, [-6, -4, 4, 7, 12, 16, 20, 22, 20, 4], [-6, 1, 7, 8, 4]),
        Kind::Elephant => (120, [0, 0, 1, 0, -2, 0, 0, 0, 0, 0], [-4, 0, 0, 0, 4]),
        Kind::Advisor => (120, [0, 3, -3, 0, 0, 0, 0, 0, 0, 0], [0; 5]),
        Kind::General => (6000, [0, -14, -24, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, -5, 0]),
        Kind::Soldier if relative_rank < 5 => {
            (30, [0, 0, 0, 0, 3, 0, 0, 0, 0, 0], [-2, 0, 1, 0, 8])
        }
        Kind::Soldier => (30, [0, 0, 0, 0, 0, 22, 34, 42, 46, 2], [0, 6, 16, 26, 30]),
    };
    base + by_rank[relative_rank] + by_file[edge_distance]
}
