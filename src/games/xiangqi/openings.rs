//! The opening generator.
//!
//! The openings must stay the same, so they do not depend on the bots. Any change to them needs
//! a new `OPENINGS_VERSION`.

use super::board::Board;
use super::geometry::{across_river, file, relative_rank};
use super::moves::Move;
use super::piece::Kind;
use crate::search::MoveList;
use crate::seed::Rng;

/// Long enough that duplicates are rare among a million openings.
const PLIES: usize = 12;

/// The longest run of captures that is tried to see whether a side can win material.
const EXCHANGE_PLIES: u32 = 4;

const CENTRE_FILE: u8 = 4;

/// Plays developing moves at random until it has a position where neither side can win material.
pub fn generate(start: &Board, seed: u64) -> Board {
    let mut rng = Rng::new(seed);
    loop {
        if let Some(board) = attempt(start.clone(), &mut rng) {
            return board;
        }
    }
}

/// Plays [`PLIES`] developing moves, and returns the position if it is quiet.
fn attempt(mut board: Board, rng: &mut Rng) -> Option<Board> {
    for _ in 0..PLIES {
        let mv = random_developing_move(&mut board, rng)?;
        board.make(mv);
    }

    let mut after_null_move = board.clone();
    after_null_move.turn = board.turn.other();
    let is_quiet = !board.in_check(board.turn)
        && !wins_material(&mut board)
        && !wins_material(&mut after_null_move);
    is_quiet.then_some(board)
}

fn random_developing_move(board: &mut Board, rng: &mut Rng) -> Option<Move> {
    let mut list = MoveList::default();
    board.legal_moves(&mut list);
    list.retain(|mv| is_developing(board, Move(mv)));
    let mut moves = list.as_slice().to_vec();
    moves.sort_unstable();

    // Pick the piece first, or else the cannons, which have many moves, would make half of them.
    let by_piece: Vec<&[u16]> =
        moves.chunk_by(|&one, &other| Move(one).source() == Move(other).source()).collect();
    let piece_moves = *rng.pick(&by_piece)?;
    rng.pick(piece_moves).copied().map(Move)
}

/// Whether a move is quiet, stays in the mover's own half, and is neither a retreat nor an obvious
/// mistake.
fn is_developing(board: &Board, mv: Move) -> bool {
    let from_rank = relative_rank(board.turn, mv.source());
    let to_rank = relative_rank(board.turn, mv.target());
    let is_sensible = match board.at(mv.source()).kind() {
        Kind::General => false,
        Kind::Advisor => to_rank == 1,
        Kind::Elephant => to_rank == 2 && file(mv.target()) == CENTRE_FILE,
        Kind::Horse => to_rank >= 2,
        Kind::Soldier => file(mv.source()) != CENTRE_FILE,
        Kind::Chariot | Kind::Cannon => true,
    };
    is_sensible
        && to_rank >= from_rank
        && board.is_empty(mv.target())
        && !across_river(board.turn, mv.target())
}

/// Whether the side to move gains more than a soldier by a short run of captures.
fn wins_material(board: &mut Board) -> bool {
    gains_more_than(board, value(Kind::Soldier), EXCHANGE_PLIES)
}

/// Whether the side to move gains more than `margin` within `plies`, if each side captures for as
/// long as that pays.
fn gains_more_than(board: &mut Board, margin: i32, plies: u32) -> bool {
    // A side that captures nothing gains 0.
    if margin < 0 {
        return true;
    }
    if plies == 0 {
        return false;
    }

    let mover = board.turn;
    let mut captures = MoveList::default();
    board.captures(&mut captures);
    for mv in captures.as_slice().iter().copied().map(Move) {
        let victim = board.make(mv);
        // The opponent may win back this much, and the mover still gain more than `margin`.
        let affordable_loss = value(victim.kind()) - margin - 1;
        let gains = !board.in_check(mover) && !gains_more_than(board, affordable_loss, plies - 1);
        board.unmake(mv, victim);
        if gains {
            return true;
        }
    }
    false
}

/// The material value of a piece, in soldiers.
fn value(kind: Kind) -> i32 {
    match kind {
        Kind::Soldier => 1,
        Kind::Advisor | Kind::Elephant => 2,
        Kind::Horse | Kind::Cannon => 4,
        Kind::Chariot => 9,
        Kind::General => 100,
    }
}
