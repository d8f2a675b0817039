//! The opening generator.
//!
//! Its output must stay the same, so it does not depend on the bots. Any change to its output needs
//! a new `OPENINGS_VERSION`.

use cozy_chess::{BitBoard, Board, File, Piece, Rank, get_pawn_attacks};

use super::Variant;
use super::board::{BoardMove, after, has_legal_move, in_check, is_castling};
use crate::seed::Rng;

/// Long enough that duplicates are rare among a million openings.
const PLIES: usize = 16;

/// How long a run of captures is looked at, to tell whether a side can win material.
const CAPTURE_PLIES: u32 = 4;

/// The value of each of [`Piece::ALL`], in pawns.
const VALUES: [i32; Piece::NUM] = [1, 3, 3, 5, 9, 0];

/// Plays developing moves at random until they give a position where neither side can win material.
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

/// Plays [`PLIES`] random developing moves. `None` if they run out, or if the side to move is then
/// in check, or either side has a threat.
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
    let is_quiet = !has_threat(&board) && !has_threat(&after_null_move);
    is_quiet.then_some(board)
}

/// Whether the side to move can win material or mate at once.
fn has_threat(board: &Board) -> bool {
    gains_more_than(board, 0, CAPTURE_PLIES) || has_mate_in_one(board)
}

/// Whether a move castles, or is a quiet move from the piece's starting rank that stays in its own
/// half and is not an obvious mistake.
fn is_developing(board: &Board, piece: Piece, mv: BoardMove) -> bool {
    let side = board.side_to_move();
    let from = mv.from.rank().relative_to(side);
    let to = mv.to.rank().relative_to(side);
    let file = mv.to.file();

    let is_sensible = match piece {
        Piece::King => return is_castling(board, mv),
        Piece::Pawn => {
            from == Rank::Second && (to == Rank::Third || !matches!(file, File::F | File::G))
        }
        Piece::Knight => from == Rank::First && !matches!(file, File::A | File::H),
        Piece::Bishop => from == Rank::First && to <= Rank::Fourth,
        Piece::Queen => from == Rank::First && to == Rank::Second,
        Piece::Rook => false,
    };
    let is_quiet = !board.occupied().has(mv.to);
    let pawn_attackers = get_pawn_attacks(mv.to, side) & board.colored_pieces(!side, Piece::Pawn);
    let is_safe = piece == Piece::Pawn || pawn_attackers.is_empty();
    is_sensible && is_quiet && is_safe
}

/// Whether the side to move gains more than `margin` pawns by a run of at most `plies` captures.
fn gains_more_than(board: &Board, margin: i32, plies: u32) -> bool {
    // Capturing nothing gains 0.
    if margin < 0 {
        return true;
    }
    if plies == 0 {
        return false;
    }
    let enemies = board.colors(!board.side_to_move());
    any_move(board, enemies, |capture| {
        let gain = board.piece_on(capture.to).map_or(0, |victim| VALUES[victim as usize]);
        // The capture is enough unless the opponent wins back `gain - margin` or more.
        !gains_more_than(&after(board, capture), gain - margin - 1, plies - 1)
    })
}

fn has_mate_in_one(board: &Board) -> bool {
    any_move(board, BitBoard::FULL, |mv| {
        let next = after(board, mv);
        in_check(&next) && !has_legal_move(&next)
    })
}

/// Whether `test` is true of any legal move to one of the `targets`.
fn any_move(board: &Board, targets: BitBoard, test: impl Fn(BoardMove) -> bool) -> bool {
    board.generate_moves(|mut moves| {
        moves.to &= targets;
        moves.into_iter().any(&test)
    })
}
