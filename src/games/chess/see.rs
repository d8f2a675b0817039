//! Static exchange evaluation (SEE): whether a capture loses material after the recaptures on its
//! square.

use cozy_chess::{
    BitBoard, Board, Color, Piece, Square, get_bishop_moves, get_king_moves, get_knight_moves,
    get_pawn_attacks, get_rook_moves,
};

use super::board::BoardMove;

/// In pawns, by [`Piece::ALL`].
const VALUES: [i32; 8] = [1, 3, 3, 5, 9, 100, 0, 0];

/// Whether the legal capture of a `victim` by an `attacker`, both indices of [`Piece::ALL`], loses
/// material when each side recaptures with its cheapest piece for as long as that pays. Pins are
/// ignored.
#[inline(always)]
pub fn loses_material(board: &Board, mv: BoardMove, attacker: usize, victim: usize) -> bool {
    let (at_risk, gain) = (VALUES[attacker], VALUES[victim]);
    at_risk > gain && attacker != Piece::King as usize && exchange_loses(board, mv, at_risk, gain)
}

fn exchange_loses(board: &Board, mv: BoardMove, mut at_risk: i32, gain: i32) -> bool {
    let (mover, mut occupied) = (board.side_to_move(), board.occupied() ^ mv.from.bitboard());
    let mut balance = gain;
    loop {
        let Some(next) = take_cheapest_attacker(board, !mover, mv.to, &mut occupied) else {
            return false;
        };
        balance -= at_risk;
        if balance >= 0 || balance + next < 0 {
            return balance < 0;
        }
        let Some(ours) = take_cheapest_attacker(board, mover, mv.to, &mut occupied) else {
            return true;
        };
        (balance, at_risk) = (balance + next, ours);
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
    let (diagonal, straight) =
        (get_bishop_moves(target, *occupied), get_rook_moves(target, *occupied));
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
            let [attacker, victim] = [mv.from, mv.to].map(|square| piece_index_on(&board, square));
            assert_eq!(loses_material(&board, mv, attacker, victim), expected, "{placement}");
        }
    }
}
