//! Where the pieces stand, and whether a general is in check.

use super::Move;
use super::geometry::{
    FILE_RAYS, HORSE_LEG, OFF_BOARD, Point, RANK_RAYS, file, forward, points, rank,
};
use super::piece::{Kind, Piece};
use crate::game_api::Seat;

/// The pieces and the side to move. It has no history, so it knows no draw and no repetition.
#[derive(Clone, Debug)]
pub struct Board {
    cells: [Piece; 256],
    /// Where each piece is, by [`Piece::index`].
    piece_list: [Point; 64],
    /// The occupied points of each rank, a bit a file.
    ranks: [u16; 16],
    /// The occupied points of each file, a bit a rank.
    files: [u16; 16],
    pub turn: Seat,
}

/// What lies along the four rays from a point: left, right, down and up.
pub struct Rays {
    /// The nearest piece, or an off-board point if there is none.
    pub first: [Point; 4],
    /// The second nearest piece, or an off-board point if there is none.
    pub second: [Point; 4],
    /// How many empty points come before the nearest piece or the edge.
    pub free: [u8; 4],
}

/// For each of the four [`Rays`], the offsets of its points, nearest first.
pub const SLIDES: [[i16; 9]; 4] = {
    let mut slides = [[0; 9]; 4];
    let mut at = 0;
    while at < 4 * 9 {
        slides[at / 9][at % 9] = [-1, 1, -16, 16][at / 9] * (at as i16 % 9 + 1);
        at += 1;
    }
    slides
};

impl Board {
    pub fn empty(turn: Seat) -> Self {
        let mut cells = [Piece::BORDER; 256];
        points().for_each(|point| cells[usize::from(point)] = Piece::NONE);
        Self { cells, piece_list: [OFF_BOARD; 64], ranks: [0; 16], files: [0; 16], turn }
    }

    /// Puts a piece on an empty point, or returns false if its side has all of that kind already.
    pub fn add(&mut self, seat: Seat, kind: Kind, point: Point) -> bool {
        let mut pieces = kind.slots().map(|slot| Piece::new(seat, slot));
        let unused = pieces.find(|&piece| self.point_of(piece) == OFF_BOARD);
        unused.map(|piece| self.set(point, piece)).is_some()
    }

    #[inline(always)]
    pub fn at(&self, point: Point) -> Piece {
        self.cells[usize::from(point)]
    }

    #[inline(always)]
    pub fn is_empty(&self, point: Point) -> bool {
        self.at(point) == Piece::NONE
    }

    #[inline(always)]
    pub fn point_of(&self, piece: Piece) -> Point {
        self.piece_list[piece.index()]
    }

    /// Where the pieces of one kind and side stand.
    #[inline(always)]
    pub fn points_of(&self, seat: Seat, kind: Kind) -> impl Iterator<Item = Point> {
        kind.slots()
            .map(move |slot| self.point_of(Piece::new(seat, slot)))
            .filter(|&at| at != OFF_BOARD)
    }

    #[inline(always)]
    pub fn general(&self, seat: Seat) -> Point {
        self.point_of(Piece::new(seat, Kind::General.slots().start))
    }

    /// Every piece on the board, with its point.
    pub fn pieces(&self) -> impl Iterator<Item = (Piece, Point)> {
        [Seat::First, Seat::Second]
            .into_iter()
            .flat_map(|seat| (0..16).map(move |slot| Piece::new(seat, slot)))
            .map(|piece| (piece, self.point_of(piece)))
            .filter(|&(_, point)| point != OFF_BOARD)
    }

    /// How many pieces, of both sides, could ever give check.
    pub fn attacker_count(&self) -> u8 {
        self.pieces().filter(|(piece, _)| piece.kind().is_attacker()).count() as u8
    }

    #[inline(always)]
    fn set(&mut self, point: Point, piece: Piece) {
        let (file, rank) = (usize::from(file(point)), usize::from(rank(point)));
        let changed = u16::from(self.is_empty(point) != (piece == Piece::NONE));
        self.ranks[rank] ^= changed << file;
        self.files[file] ^= changed << rank;
        self.cells[usize::from(point)] = piece;
        self.piece_list[piece.index()] = point;
    }

    /// Moves a piece, switches the side to move and returns what was captured.
    #[inline(always)]
    pub fn make(&mut self, mv: Move) -> Piece {
        let (piece, captured) = (self.at(mv.source()), self.at(mv.target()));
        self.set(mv.source(), Piece::NONE);
        self.set(mv.target(), piece);
        self.piece_list[captured.index()] = OFF_BOARD;
        self.turn = self.turn.other();
        captured
    }

    #[inline(always)]
    pub fn unmake(&mut self, mv: Move, captured: Piece) {
        self.set(mv.source(), self.at(mv.target()));
        self.set(mv.target(), captured);
        self.turn = self.turn.other();
    }

    #[inline(always)]
    pub fn rays(&self, from: Point) -> Rays {
        let (file, rank) = (usize::from(file(from)), usize::from(rank(from)));
        let across = &RANK_RAYS[file][usize::from(self.ranks[rank]) % 512];
        let along = &FILE_RAYS[rank][usize::from(self.files[file]) % 1024];
        let (row, column) = (from & 0xf0, from & 0x0f);
        let join = |x: [u8; 2], y: [u8; 2]| [row | x[0], row | x[1], column | y[0], column | y[1]];
        Rays {
            first: join(across.first, along.first),
            second: join(across.second, along.second),
            free: [across.free[0], across.free[1], along.free[0], along.free[1]],
        }
    }

    /// The point that must be empty for a horse to jump from `from` to `to`: its leg. If that is
    /// not a horse's move, returns `from`, which the horse itself occupies.
    #[inline(always)]
    pub fn horse_leg(from: Point, to: Point) -> Point {
        from.wrapping_add_signed(HORSE_LEG[usize::from(to.wrapping_sub(from))])
    }

    /// Whether the general of `seat` is attacked, or faces the other.
    #[inline(always)]
    pub fn in_check(&self, seat: Seat) -> bool {
        let (general, enemy) = (self.general(seat), seat.other());
        let rays = self.rays(general);
        let mut checked = false;
        for ray in 0..4 {
            checked |= self.at(rays.first[ray]).is(enemy, Kind::Chariot);
            checked |= self.at(rays.second[ray]).is(enemy, Kind::Cannon);
        }
        checked |= rays.first[3 - seat.index()] == self.general(enemy);
        for horse in self.points_of(enemy, Kind::Horse) {
            checked |= self.is_empty(Self::horse_leg(horse, general));
        }
        for step in [forward(seat), 1, -1] {
            checked |= self.at(general.wrapping_add_signed(step)).is(enemy, Kind::Soldier);
        }
        checked
    }
}
