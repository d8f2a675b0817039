//! Where the pieces stand, and whether a general is in check.

use super::geometry::{OFF_BOARD, Point, file, forward, horse_leg, points, rank};
use super::moves::Move;
use super::piece::{Kind, Piece, SLOTS};
use super::rays::{Rays, UP};
use crate::game_api::Seat;

/// The pieces and the side to move. It has no history, so it knows no draw and no repetition.
#[derive(Clone, Debug)]
pub struct Board {
    /// What is on each point of the mailbox, its border included.
    cells: [Piece; 256],
    /// Where each piece is, by [`Piece::index`].
    piece_list: [Point; 64],
    /// The occupied points of each rank, with a bit for each file.
    rank_occupancy: [u16; 16],
    /// The occupied points of each file, with a bit for each rank.
    file_occupancy: [u16; 16],
    pub turn: Seat,
}

impl Board {
    pub fn empty(turn: Seat) -> Self {
        let mut cells = [Piece::BORDER; 256];
        for point in points() {
            cells[usize::from(point)] = Piece::NONE;
        }
        Self {
            cells,
            piece_list: [OFF_BOARD; 64],
            rank_occupancy: [0; 16],
            file_occupancy: [0; 16],
            turn,
        }
    }

    /// Puts a piece on an empty point, or returns false if its side has all of that kind already.
    pub fn add(&mut self, seat: Seat, kind: Kind, point: Point) -> bool {
        for slot in kind.slots() {
            let piece = Piece::new(seat, slot);
            if self.point_of(piece) == OFF_BOARD {
                self.set(point, piece);
                return true;
            }
        }
        false
    }

    #[inline(always)]
    pub fn at(&self, point: Point) -> Piece {
        self.cells[usize::from(point)]
    }

    #[inline(always)]
    pub fn is_empty(&self, point: Point) -> bool {
        self.at(point) == Piece::NONE
    }

    /// Where `piece` stands, or [`OFF_BOARD`] if it is not on the board.
    #[inline(always)]
    pub fn point_of(&self, piece: Piece) -> Point {
        self.piece_list[piece.index()]
    }

    /// Where the pieces of one kind and side stand.
    #[inline(always)]
    pub fn points_of(&self, seat: Seat, kind: Kind) -> impl Iterator<Item = Point> {
        kind.slots()
            .map(move |slot| self.point_of(Piece::new(seat, slot)))
            .filter(|&point| point != OFF_BOARD)
    }

    /// Where the general of `seat` stands.
    #[inline(always)]
    pub fn general(&self, seat: Seat) -> Point {
        self.point_of(Piece::new(seat, Kind::General.slots().start))
    }

    /// Every piece on the board, with its point.
    pub fn pieces(&self) -> impl Iterator<Item = (Piece, Point)> {
        [Seat::First, Seat::Second]
            .into_iter()
            .flat_map(|seat| (0..SLOTS as u8).map(move |slot| Piece::new(seat, slot)))
            .map(|piece| (piece, self.point_of(piece)))
            .filter(|&(_, point)| point != OFF_BOARD)
    }

    /// How many pieces, of both sides, could ever give check.
    pub fn attacker_count(&self) -> u8 {
        self.pieces().filter(|(piece, _)| piece.kind().is_attacker()).count() as u8
    }

    /// Puts `piece`, which may be [`Piece::NONE`], on `point` in place of what is there.
    #[inline(always)]
    fn set(&mut self, point: Point, piece: Piece) {
        let file = usize::from(file(point));
        let rank = usize::from(rank(point));
        let occupancy_changes = self.is_empty(point) != (piece == Piece::NONE);
        self.rank_occupancy[rank] ^= u16::from(occupancy_changes) << file;
        self.file_occupancy[file] ^= u16::from(occupancy_changes) << rank;

        self.cells[usize::from(point)] = piece;
        self.piece_list[piece.index()] = point;
    }

    /// Moves a piece, switches the side to move and returns what was captured.
    #[inline(always)]
    pub fn make(&mut self, mv: Move) -> Piece {
        let piece = self.at(mv.source());
        let captured = self.at(mv.target());
        self.set(mv.source(), Piece::NONE);
        self.set(mv.target(), piece);
        self.piece_list[captured.index()] = OFF_BOARD;
        self.turn = self.turn.other();
        captured
    }

    /// Takes back `mv`, given what [`Board::make`] returned for it.
    #[inline(always)]
    pub fn unmake(&mut self, mv: Move, captured: Piece) {
        self.set(mv.source(), self.at(mv.target()));
        self.set(mv.target(), captured);
        self.turn = self.turn.other();
    }

    /// What lies to the left of `from`, to its right, below it and above it.
    #[inline(always)]
    pub fn rays(&self, from: Point) -> Rays {
        let rank_occupancy = self.rank_occupancy[usize::from(rank(from))];
        let file_occupancy = self.file_occupancy[usize::from(file(from))];
        Rays::new(from, rank_occupancy, file_occupancy)
    }

    /// Whether the general of `seat` is attacked, or faces the other general.
    #[inline(always)]
    pub fn in_check(&self, seat: Seat) -> bool {
        let general = self.general(seat);
        let enemy = seat.other();
        let rays = self.rays(general);

        // Every test is made, since a branch after each would cost more than the tests it saves.
        let mut checked = false;
        for ray in 0..4 {
            checked |= self.at(rays.first[ray]).is(enemy, Kind::Chariot);
            checked |= self.at(rays.second[ray]).is(enemy, Kind::Cannon);
        }

        // Red faces up the board and Black faces down, which is the ray before `UP`.
        let ahead = UP - seat.index();
        checked |= rays.first[ahead] == self.general(enemy);

        for slot in Kind::Horse.slots() {
            let horse = self.point_of(Piece::new(enemy, slot));
            if horse != OFF_BOARD {
                checked |= self.is_empty(horse_leg(horse, general));
            }
        }
        for step in [forward(seat), 1, -1] {
            checked |= self.at(general.wrapping_add_signed(step)).is(enemy, Kind::Soldier);
        }
        checked
    }
}
