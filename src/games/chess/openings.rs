//! The opening generator.
//!
//! It is frozen: it uses nothing of the bots, and any change to its output needs a new
//! `OPENINGS_VERSION`.

use cozy_chess::{BitBoard, Board, File, Piece, Square, get_pawn_attacks};

use super::Variant;
use super::board::{Step, after, can_move, castles, in_check};
use crate::seed::Rng;

/// Enough for a repeat to be rare among a million openings.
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
    let mut steps = Vec::with_capacity(32);
    for _ in 0..PLIES {
        steps.clear();
        board.generate_moves(|moves| {
            // Pieces get two lots a move, or the pawns would make most of the opening.
            let lots = if moves.piece == Piece::Pawn { 1 } else { 2 };
            for step in moves.into_iter().filter(|&step| develops(&board, moves.piece, step)) {
                steps.extend(std::iter::repeat_n(step, lots));
            }
            false
        });
        steps.sort_unstable_by_key(|step| (step.from, step.to));
        board.play_unchecked(*rng.pick(&steps)?);
    }
    let waiting = board.null_move()?;
    let threatens = |board: &Board| gains_over(board, 0, 4) || mates(board);
    (!threatens(&board) && !threatens(&waiting)).then_some(board)
}

/// Castling, or a piece's first move if it is quiet, in its own half and no plain mistake.
fn develops(board: &Board, piece: Piece, step: Step) -> bool {
    let side = board.side_to_move();
    let advance = |square: Square| square.rank().relative_to(side) as usize;
    let (from, to, file) = (advance(step.from), advance(step.to), step.to.file());
    let sensible = match piece {
        Piece::King => return castles(board, step),
        Piece::Pawn => from == 1 && (to == 2 || !matches!(file, File::F | File::G)),
        Piece::Knight => from == 0 && !matches!(file, File::A | File::H),
        Piece::Bishop => from == 0 && to <= 3,
        Piece::Queen => from == 0 && to == 1,
        Piece::Rook => false,
    };
    let hit_by = get_pawn_attacks(step.to, side) & board.colored_pieces(!side, Piece::Pawn);
    sensible && !board.occupied().has(step.to) && (piece == Piece::Pawn || hit_by.is_empty())
}

/// Whether the side to move gains more than `margin` pawns by a short run of captures.
fn gains_over(board: &Board, margin: i32, plies: u32) -> bool {
    if margin < 0 || plies == 0 {
        return margin < 0;
    }
    any_step(board, board.colors(!board.side_to_move()), |step| {
        let value = board.piece_on(step.to).map_or(0, |piece| [1, 3, 3, 5, 9, 0][piece as usize]);
        !gains_over(&after(board, step), value - margin - 1, plies - 1)
    })
}

fn mates(board: &Board) -> bool {
    any_step(board, BitBoard::FULL, |step| {
        let next = after(board, step);
        in_check(&next) && !can_move(&next)
    })
}

fn any_step(board: &Board, targets: BitBoard, test: impl Fn(Step) -> bool) -> bool {
    board.generate_moves(|mut moves| {
        moves.to &= targets;
        moves.into_iter().any(&test)
    })
}
