//! Position keys that are updated move by move. A narrow key is the low bits of a wide one.

use super::Move;
use super::board::Board;
use super::piece::{CLASSES, Piece};
use crate::game::Seat;
use crate::search::Key;
use crate::seed::{Purpose, derive};

const fn draw(index: usize) -> u128 {
    (derive(1, Purpose::Zobrist, index as u64) as u128) << 64
        | derive(0, Purpose::Zobrist, index as u64) as u128
}

const BLACK_TO_MOVE: u128 = draw(0);

/// By class and point. The row of no piece is zero, so a quiet move needs no branch.
static KEYS: [[u128; 256]; CLASSES] = {
    let mut keys = [[0; 256]; CLASSES];
    let mut index = 256;
    while index < 256 * CLASSES {
        keys[index / 256][index % 256] = draw(index);
        index += 1;
    }
    keys
};

pub fn key(board: &Board) -> u128 {
    let turn = if board.turn == Seat::Second { BLACK_TO_MOVE } else { 0 };
    board.pieces().fold(turn, |key, (piece, at)| key ^ KEYS[piece.class()][usize::from(at)])
}

/// What a key changes by when `piece` plays `mv` and takes `captured`.
#[inline(always)]
pub fn change<K: Key>(piece: Piece, mv: Move, captured: Piece) -> K {
    let of = |piece: Piece, at: u8| K::narrow(KEYS[piece.class()][usize::from(at)]);
    of(piece, mv.source()) ^ of(piece, mv.target()) ^ of(captured, mv.target()) ^ pass()
}

/// What a key changes by when only the turn changes.
#[inline(always)]
pub fn pass<K: Key>() -> K {
    K::narrow(BLACK_TO_MOVE)
}
