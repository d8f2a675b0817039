//! Zobrist keys, updated incrementally. A 32-bit or 64-bit key is the low bits of the 128-bit one.

use super::board::Board;
use super::geometry::Point;
use super::moves::Move;
use super::piece::{CLASSES, Piece};
use crate::game_api::Seat;
use crate::search::Key;
use crate::seed::{Purpose, derive};

const fn random_key(index: usize) -> u128 {
    let high = derive(1, Purpose::Zobrist, index as u64) as u128;
    let low = derive(0, Purpose::Zobrist, index as u64) as u128;
    (high << 64) | low
}

const BLACK_TO_MOVE: u128 = random_key(0);

/// By [`Piece::class`] and point. The keys of class 0, which is no piece, are zero, so a quiet move
/// needs no branch.
static KEYS: [[u128; 256]; CLASSES] = {
    let mut keys = [[0; 256]; CLASSES];
    let mut index = 256;
    while index < 256 * CLASSES {
        keys[index / 256][index % 256] = random_key(index);
        index += 1;
    }
    keys
};

#[inline(always)]
fn piece_key<K: Key>(piece: Piece, point: Point) -> K {
    K::truncate(KEYS[piece.class()][usize::from(point)])
}

/// The key of a position, computed from scratch.
pub fn key(board: &Board) -> u128 {
    let mut key = if board.turn == Seat::Second { BLACK_TO_MOVE } else { 0 };
    for (piece, point) in board.pieces() {
        key ^= piece_key::<u128>(piece, point);
    }
    key
}

/// The value to XOR into a key when `piece` plays `mv` and takes `captured`.
#[inline(always)]
pub fn change<K: Key>(piece: Piece, mv: Move, captured: Piece) -> K {
    let lifted: K = piece_key(piece, mv.source());
    let landed: K = piece_key(piece, mv.target());
    let removed: K = piece_key(captured, mv.target());
    lifted ^ landed ^ removed ^ side_to_move()
}

/// The value to XOR into a key when only the side to move changes.
#[inline(always)]
pub fn side_to_move<K: Key>() -> K {
    K::truncate(BLACK_TO_MOVE)
}
