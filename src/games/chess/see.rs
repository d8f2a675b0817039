//! Static exchange evaluation (SEE): whether a capture loses material after the recaptures on its
//! square.

use cozy_chess::{
    BitBoard, Board, Color, Piece, Square, get_bishop_moves, get_king_moves, get_knight_moves,
    get_pawn_attacks, get_rook_moves,
};

use super::board::BoardMove;

/// The value of each of [`Piece::ALL`], in pawns. The padding to 8 spares a bounds check, since
/// an index has three bits.
const VALUES: [i32; 8] = [1, 3, 3, 5, 9, 100, 0, 0];

/// Whether the legal capture of a `victim` by an `attacker`, both indices of [`Piece::ALL`], loses
/// material when each side recaptures with its cheapest piece for as long as that pays. Pins are
/// ignored.
#[inline(always)]
pub fn loses_material(board: &Board, mv: BoardMove, attacker: usize, victim: usize) -> bool {
    let at_risk = VALUES[attacker];
    let gain = VALUES[victim];
    // A king's capture is legal only if nothing can recapture.
    at_risk > gain && attacker != Piece::King as usize && exchange_loses(board, mv, at_risk, gain)
}

/// Plays out the recaptures after `mv`, which has won `gain` with a piece worth `at_risk`.
fn exchange_loses(board: &Board, mv: BoardMove, mut at_risk: i32, gain: i32) -> bool {
    let mover = board.side_to_move();
    let mut occupied = board.occupied() ^ mv.from.bitboard();
    // What the mover has won so far, less what it has lost.
    let mut balance = gain;
    loop {
        let Some(theirs) = take_cheapest_attacker(board, !mover, mv.to, &mut occupied) else {
            return false;
        };
        balance -= at_risk;
        if balance >= 0 {
            return false;
        }
        if balance + theirs < 0 {
            // Even taking the recapturing piece would not make up the loss.
            return true;
        }

        let Some(ours) = take_cheapest_attacker(board, mover, mv.to, &mut occupied) else {
            return true;
        };
        balance += theirs;
        at_risk = ours;
    }
}

/// Removes `side`'s cheapest attacker of `target` from `occupied`, and returns its value.
#[inline(always)]
fn take_cheapest_attacker(
    board: &Board,
    side: Color,
    target: Square,
    occupied: &mut BitBoard,
) -> Option<i32> {
    let diagonal = get_bishop_moves(target, *occupied);
    let straight = get_rook_moves(target, *occupied);
    // The squares from which each of `Piece::ALL` would attack `target`.
    let attacks = [
        get_pawn_attacks(target, !side),
        get_knight_moves(target),
        diagonal,
        straight,
        diagonal | straight,
        get_king_moves(target),
    ];
    let own = board.colors(side) & *occupied;
    for piece in Piece::ALL {
        let attackers = attacks[piece as usize] & board.pieces(piece) & own;
        if let Some(square) = attackers.next_square() {
            *occupied ^= square.bitboard();
            return Some(VALUES[piece as usize]);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::chess::board::piece_index_on;

    #[test]
    fn x_ray_attackers_recapture() {
        let cases = [
            ("k7/8/8/3p4/8/8/3R4/K7", false),
            ("k2r4/8/8/3p4/8/8/3R4/K7", true),
            ("k2r4/8/8/3p4/8/8/3R4/K2R4", false),
            ("k2r4/3r4/8/3p4/8/8/3R4/K2R4", true),
            ("k7/8/4p3/3n4/8/8/3R4/K2R4", true),
            ("8/8/4k3/3p4/8/8/3R4/K7", true),
            ("8/8/4k3/3p4/8/8/3R4/K2R4", false),
        ];
        for (placement, expected) in cases {
            let board: Board = format!("{placement} w - - 0 1").parse().unwrap();
            let mv: BoardMove = "d2d5".parse().unwrap();
            let attacker = piece_index_on(&board, mv.from);
            let victim = piece_index_on(&board, mv.to);
            assert_eq!(loses_material(&board, mv, attacker, victim), expected, "{placement}");
        }
    }
}
