//! The opening generator.
//!
//! Its output must stay the same, so it does not depend on the bots. Any change to its output needs
//! a new `OPENINGS_VERSION`.

use super::Move;
use super::board::Board;
use super::geometry::{across_river, file, relative_rank};
use super::piece::Kind;
use crate::search::MoveList;
use crate::seed::Rng;

/// Long enough that duplicates are rare among a million openings.
const PLIES: usize = 12;

/// Plays developing moves at random until it has a position where neither side can win material.
pub fn generate(start: &Board, seed: u64) -> Board {
    let mut rng = Rng::new(seed);
    loop {
        if let Some(board) = attempt(start.clone(), &mut rng) {
            return board;
        }
    }
}

fn attempt(mut board: Board, rng: &mut Rng) -> Option<Board> {
    let mut list = MoveList::default();
    for _ in 0..PLIES {
        board.legal_moves(&mut list);
        list.retain(|mv| is_developing(&board, Move(mv)));
        let mut moves = list.as_slice().to_vec();
        moves.sort_unstable();
        // Pick the piece first, or else the cannons, which have many moves, would make half of
        // them.
        let by_piece: Vec<&[u16]> =
            moves.chunk_by(|&a, &b| Move(a).source() == Move(b).source()).collect();
        let piece_moves = *rng.pick(&by_piece)?;
        board.make(Move(*rng.pick(piece_moves)?));
    }
    let mut after_null_move = board.clone();
    after_null_move.turn = board.turn.other();
    let is_quiet = !board.in_check(board.turn)
        && !wins_material(&mut board)
        && !wins_material(&mut after_null_move);
    is_quiet.then_some(board)
}

/// Whether a move is quiet, stays in the mover's own half, and is neither a retreat nor an obvious
/// mistake.
fn is_developing(board: &Board, mv: Move) -> bool {
    let (from, to) =
        (relative_rank(board.turn, mv.source()), relative_rank(board.turn, mv.target()));
    let sensible = match board.at(mv.source()).kind() {
        Kind::General => false,
        Kind::Advisor => to == 1,
        Kind::Elephant => to == 2 && file(mv.target()) == 4,
        Kind::Horse => to >= 2,
        Kind::Soldier => file(mv.source()) != 4,
        Kind::Chariot | Kind::Cannon => true,
    };
    sensible && to >= from && board.is_empty(mv.target()) && !across_river(board.turn, mv.target())
}

/// Whether the side to move gains more than a soldier by a short run of captures.
fn wins_material(board: &mut Board) -> bool {
    gains_more_than(board, value(Kind::Soldier), 4)
}

fn gains_more_than(board: &mut Board, margin: i32, plies: u32) -> bool {
    if margin < 0 || plies == 0 {
        return margin < 0;
    }
    let mut captures = MoveList::default();
    board.captures(&mut captures);
    captures.as_slice().iter().copied().map(Move).any(|mv| {
        let mover = board.turn;
        let victim = board.make(mv);
        let gains = !board.in_check(mover)
            && !gains_more_than(board, value(victim.kind()) - margin - 1, plies - 1);
        board.unmake(mv, victim);
        gains
    })
}

fn value(kind: Kind) -> i32 {
    match kind {
        Kind::Soldier => 1,
        Kind::Advisor | Kind::Elephant => 2,
        Kind::Horse | Kind::Cannon => 4,
        Kind::Chariot => 9,
        Kind::General => 100,
    }
}
