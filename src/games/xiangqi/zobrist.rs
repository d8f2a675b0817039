//! Zobrist keys, updated incrementally. A 32-bit or 64-bit key is the low bits of the 128-bit one.

use super::Move;
use super::board::Board;
use super::piece::{CLASSES, Piece};
use crate::game_api::Seat;
use crate::search::Key;
use crate::seed::{Purpose, derive};

const fn random_key(index: usize) -> u128 {
    (derive(1, Purpose::Zobrist, index as u64) as u128) << 64
        | derive(0, Purpose::Zobrist, index as u64) as u128
}

const BLACK_TO_MOVE: u128 = random_key(0);

/// By class and point. The keys for an empty point are zero, so a quiet move needs no branch.
static KEYS: [[u128; 256]; CLASSES] = {
    let mut keys = [[0; 256]; CLASSES];
    let mut index = 256;
    while index < 256 * CLASSES {
        keys[index / 256][index % 256] = random_key(index);
        index += 1;
    }
    keys
};

pub fn key(board: &Board) -> u128 {
    let turn = if board.turn == Seat::Second { BLACK_TO_MOVE } else { 0 };
    board.pieces().fold(turn, |key, (piece, at)| key ^ KEYS[piece.class()][usize::from(at)])
}

/// The value to XOR into a key when `piece` plays `mv` and takes `captured`.
#[inline(always)]
pub fn change<K: Key>(piece: Piece, mv: Move, captured: Piece) -> K {
    let of = |piece: Piece, at: u8| K::truncate(KEYS[piece.class()][usize::from(at)]);
    of(piece, mv.source()) ^ of(piece, mv.target()) ^ of(captured, mv.target()) ^ side_to_move()
}

/// The value to XOR into a key when only the side to move changes.
#[inline(always)]
pub fn side_to_move<K: Key>() -> K {
    K::truncate(BLACK_TO_MOVE)
}
