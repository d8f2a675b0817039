//! The opening generator.
//!
//! Its output must stay the same, so it does not depend on the bots. Any change to its output needs
//! a new `OPENINGS_VERSION`.

use cozy_chess::{BitBoard, Board, File, Piece, Square, get_pawn_attacks};

use super::Variant;
use super::board::{BoardMove, after, has_legal_move, in_check, is_castling};
use crate::seed::Rng;

/// Long enough that duplicates are rare among a million openings.
const PLIES: usize = 16;

/// Plays developing moves at random until it has a position where neither side can win material.
pub fn generate(variant: Variant, seed: u64) -> Board {
    let mut rng = Rng::new(seed);
    let start = match variant {
        Variant::Standard => Board::startpos(),
        Variant::Chess960 => Board::chess960_startpos(rng.below(960) as u32),
    };
    loop {
        if let Some(board) = attempt(start.clone(), &mut rng) {
            return board;
        }
    }
}

fn attempt(mut board: Board, rng: &mut Rng) -> Option<Board> {
    let mut candidates = Vec::with_capacity(32);
    for _ in 0..PLIES {
        candidates.clear();
        board.generate_moves(|moves| {
            // A piece's move is listed twice, or else pawn moves would make up most of the opening.
            let copies = if moves.piece == Piece::Pawn { 1 } else { 2 };
            for mv in moves.into_iter().filter(|&mv| is_developing(&board, moves.piece, mv)) {
                candidates.extend(std::iter::repeat_n(mv, copies));
            }
            false
        });
        candidates.sort_unstable_by_key(|mv| (mv.from, mv.to));
        board.play_unchecked(*rng.pick(&candidates)?);
    }
    let after_null_move = board.null_move()?;
    let threatens = |board: &Board| gains_more_than(board, 0, 4) || has_mate_in_one(board);
    (!threatens(&board) && !threatens(&after_null_move)).then_some(board)
}

/// Whether a move castles, or is a quiet move from the piece's starting rank that stays in its own
/// half and is not an obvious mistake.
fn is_developing(board: &Board, piece: Piece, mv: BoardMove) -> bool {
    let side = board.side_to_move();
    let relative_rank = |square: Square| square.rank().relative_to(side) as usize;
    let (from, to, file) = (relative_rank(mv.from), relative_rank(mv.to), mv.to.file());
    let sensible = match piece {
        Piece::King => return is_castling(board, mv),
        Piece::Pawn => from == 1 && (to == 2 || !matches!(file, File::F | File::G)),
        Piece::Knight => from == 0 && !matches!(file, File::A | File::H),
        Piece::Bishop => from == 0 && to <= 3,
        Piece::Queen => from == 0 && to == 1,
        Piece::Rook => false,
    };
    let pawn_attackers = get_pawn_attacks(mv.to, side) & board.colored_pieces(!side, Piece::Pawn);
    sensible && !board.occupied().has(mv.to) && (piece == Piece::Pawn || pawn_attackers.is_empty())
}

/// Whether the side to move gains more than `margin` pawns by a short run of captures.
fn gains_more_than(board: &Board, margin: i32, plies: u32) -> bool {
    if margin < 0 || plies == 0 {
        return margin < 0;
    }
    any_move(board, board.colors(!board.side_to_move()), |mv| {
        let value = board.piece_on(mv.to).map_or(0, |piece| [1, 3, 3, 5, 9, 0][piece as usize]);
        !gains_more_than(&after(board, mv), value - margin - 1, plies - 1)
    })
}

fn has_mate_in_one(board: &Board) -> bool {
    any_move(board, BitBoard::FULL, |mv| {
        let next = after(board, mv);
        in_check(&next) && !has_legal_move(&next)
    })
}

fn any_move(board: &Board, targets: BitBoard, test: impl Fn(BoardMove) -> bool) -> bool {
    board.generate_moves(|mut moves| {
        moves.to &= targets;
        moves.into_iter().any(&test)
    })
}
