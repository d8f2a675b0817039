//! Whether a capture survives the recaptures on its square.

use cozy_chess::{
    BitBoard, Board, Color, Piece, Square, get_bishop_moves, get_king_moves, get_knight_moves,
    get_pawn_attacks, get_rook_moves,
};

use super::board::Step;

/// In pawns, by [`Piece::ALL`].
const VALUES: [i32; 8] = [1, 3, 3, 5, 9, 100, 0, 0];

/// Whether the legal capture of a `victim` by an `attacker`, both indices of [`Piece::ALL`], loses
/// material when each side recaptures with its cheapest piece for as long as that pays. Pins are
/// ignored.
#[inline(always)]
pub fn loses(board: &Board, step: Step, attacker: usize, victim: usize) -> bool {
    let (stake, gain) = (VALUES[attacker], VALUES[victim]);
    stake > gain && attacker != Piece::King as usize && ends_behind(board, step, stake, gain)
}

fn ends_behind(board: &Board, step: Step, mut stake: i32, gain: i32) -> bool {
    let (mover, mut occupied) = (board.side_to_move(), board.occupied() ^ step.from.bitboard());
    let mut balance = gain;
    loop {
        let Some(next) = recapture(board, !mover, step.to, &mut occupied) else { return false };
        balance -= stake;
        if balance >= 0 || balance + next < 0 {
            return balance < 0;
        }
        let Some(ours) = recapture(board, mover, step.to, &mut occupied) else { return true };
        (balance, stake) = (balance + next, ours);
    }
}

/// Lifts `side`'s cheapest piece that attacks `target`, and returns its value.
#[inline(always)]
fn recapture(board: &Board, side: Color, target: Square, occupied: &mut BitBoard) -> Option<i32> {
    let (diagonal, straight) =
        (get_bishop_moves(target, *occupied), get_rook_moves(target, *occupied));
    let reaches = [
        get_pawn_attacks(target, !side),
        get_knight_moves(target),
        diagonal,
        straight,
        diagonal | straight,
        get_king_moves(target),
    ];
    let own = board.colors(side) & *occupied;
    for piece in Piece::ALL {
        let attackers = reaches[piece as usize] & board.pieces(piece) & own;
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
    use crate::games::chess::board::kind_on;

    #[test]
    fn recaptures_are_counted_through_the_pieces_in_front() {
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
            let step: Step = "d2d5".parse().unwrap();
            let [attacker, victim] = [step.from, step.to].map(|square| kind_on(&board, square));
            assert_eq!(loses(&board, step, attacker, victim), expected, "{placement}");
        }
    }
}
