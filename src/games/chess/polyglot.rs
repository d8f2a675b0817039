//! Positions and moves as Polyglot books store them.

use cozy_chess::{Board, Color, Piece, Square};

use super::board::{BoardMove, Wing, attacking_pawns, passed_square};
use super::polyglot_keys::KEYS;
use super::{Move, Variant};

/// Where each part of [`KEYS`] after the pieces starts.
const CASTLING: usize = 768;
const EN_PASSANT: usize = 772;
const WHITE_TO_MOVE: usize = 780;

/// The position's key in a Polyglot book.
pub fn key(board: &Board) -> u64 {
    let mut key = 0;
    for side in Color::ALL {
        for piece in Piece::ALL {
            // The kinds go black pawn, white pawn, black knight, and so on.
            let kind = 2 * piece as usize + usize::from(side == Color::White);
            for square in board.colored_pieces(side, piece) {
                key ^= KEYS[Square::NUM * kind + square as usize];
            }
        }
        for wing in Wing::BOTH {
            if wing.castling_right(board, side).is_some() {
                key ^= KEYS[CASTLING + 2 * side as usize + wing as usize];
            }
        }
    }

    // The en passant file counts if a pawn stands ready to capture, even if that pawn is pinned.
    if let Some(passed) = passed_square(board)
        && !attacking_pawns(board, passed).is_empty()
    {
        key ^= KEYS[EN_PASSANT + passed.file() as usize];
    }
    if board.side_to_move() == Color::White {
        key ^= KEYS[WHITE_TO_MOVE];
    }
    key
}

/// The move that a book's entry stores as `bits`, unless it is illegal.
pub fn read_move(board: &Board, variant: Variant, bits: u16) -> Option<BoardMove> {
    // Polyglot packs a move as we do, with castling as the king taking its rook. Some books have
    // `e1g1` instead.
    let mv = Move::from_bits(bits)?.to_board_move(board, variant);
    board.is_legal(mv).then_some(mv)
}

#[cfg(test)]
mod tests {
    use crate::game_api::set_up;
    use crate::games::chess::{Chess, Rules};

    #[test]
    fn keys_match_the_examples_published_with_the_format() {
        for (moves, key) in [
            ("", 0x463b_9618_1691_fc9c),
            ("e4", 0x823c_9b50_fd11_4196),
            ("e4 d5", 0x0756_b944_61c5_0fb0),
            ("e4 d5 e5", 0x662f_afb9_65db_29d4),
            ("e4 d5 e5 f5", 0x22a4_8b5a_8e47_ff78),
            ("e4 d5 e5 f5 Ke2", 0x652a_607c_a3f2_42c1),
            ("e4 d5 e5 f5 Ke2 Kf7", 0x00fd_d303_c946_bdd9),
            ("a4 b5 h4 b4 c4", 0x3c81_23ea_7b06_7637),
            ("a4 b5 h4 b4 c4 bxc3 Ra3", 0x5c3f_9b82_9b27_9560),
        ] {
            let game: Chess =
                set_up(&Rules::default(), &format!("startpos moves {moves}")).unwrap();
            assert_eq!(super::key(&game.board), key, "{moves}");
        }
    }
}
