//! Positions and moves as Polyglot books store them.

use cozy_chess::{Board, Color, Piece, Rank, Square, get_pawn_attacks};

use super::polyglot_keys::KEYS;
use super::{Chess, Move, Variant, board};

/// Where each part of [`KEYS`] after the pieces starts.
const CASTLING: usize = 768;
const EN_PASSANT: usize = 772;
const WHITE_TO_MOVE: usize = 780;

pub fn key(board: &Board) -> u64 {
    let (mut key, turn) = (0, board.side_to_move());
    for side in Color::ALL {
        for piece in Piece::ALL {
            let first = 64 * (2 * piece as usize + usize::from(side == Color::White));
            let squares = board.colored_pieces(side, piece);
            squares.iter().for_each(|square| key ^= KEYS[first + square as usize]);
        }
        let rights = board.castle_rights(side);
        for (at, right) in [rights.short, rights.long].into_iter().enumerate() {
            key ^= right.map_or(0, |_| KEYS[CASTLING + 2 * side as usize + at]);
        }
    }
    // The file counts if a pawn stands ready to capture, even if that pawn is pinned.
    let is_attacked = |&file: &_| {
        let target = Square::new(file, Rank::Sixth.relative_to(turn));
        !(get_pawn_attacks(target, !turn) & board.colored_pieces(turn, Piece::Pawn)).is_empty()
    };
    key ^=
        board.en_passant().filter(is_attacked).map_or(0, |file| KEYS[EN_PASSANT + file as usize]);
    if turn == Color::White { key ^ KEYS[WHITE_TO_MOVE] } else { key }
}

/// The move of a book's entry, unless it is illegal or repeats a position.
pub fn read_move(game: &Chess, variant: Variant, bits: u16) -> Option<Move> {
    // Polyglot packs a move as we do, with castling as the king taking its rook. Some books have
    // `e1g1` instead.
    let mv = Move::from_bits(bits)?.to_board_move(&game.board, variant);
    let is_new = || !game.keys.contains(&board::zobrist_key(&board::after(&game.board, mv)));
    (game.board.is_legal(mv) && is_new()).then(|| game.move_from_board(mv))
}

#[cfg(test)]
mod tests {
    use crate::game_api::{Game, set_up};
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
            assert_eq!(game.polyglot_key(), Some(key), "{moves}");
        }
    }
}
