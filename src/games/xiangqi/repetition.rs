//! Rulings on repeated play: perpetual check, perpetual chase and forbidden cycles.

use super::Move;
use super::board::Board;
use super::geometry::across_river;
use super::piece::{Kind, Piece};
use crate::game::{Outcome, Seat};
use crate::search::MoveList;

/// A repetition that is nobody's fault, or both sides'.
pub fn drawn() -> Outcome {
    Outcome::draw("repetition")
}

/// The Asian ruling on `span`, the moves without a capture that brought `board` back.
pub fn judge(board: &Board, span: &[Move]) -> Outcome {
    let mut board = board.clone();
    let mut always_checks = [true; 2];
    // For each side, the slots of the enemy pieces that every one of its moves has chased.
    let mut always_chased = [u16::MAX; 2];
    for &mv in span.iter().rev() {
        let mover = board.turn.other();
        let side = mover.index();
        always_checks[side] &= board.in_check(board.turn);
        let after = (always_chased[side] != 0).then(|| threats(&board, mover));
        board.unmake(mv, Piece::NONE);
        if let Some(after) = after {
            let before = threats(&board, mover);
            let new =
                after.iter().zip(before).fold(0, |new, (after, before)| new | after & !before);
            always_chased[side] &= new;
        }
    }
    let (offends, offence) = if always_checks.contains(&true) {
        (always_checks, "perpetual-check")
    } else {
        (always_chased.map(|victims| victims != 0), "perpetual-chase")
    };
    match offends {
        [true, false] => Outcome::win(Seat::Second, offence),
        [false, true] => Outcome::win(Seat::First, offence),
        _ => drawn(),
    }
}

/// For each slot of `seat`, the slots of the enemy pieces that it threatens as a chase does.
fn threats(board: &Board, seat: Seat) -> [u16; 16] {
    let mut board = board.clone();
    board.turn = seat;
    // A check only postpones a threat, which is not new once the check has been answered.
    let postponed = board.in_check(seat);
    let mut captures = MoveList::default();
    board.captures(&mut captures);
    let mut threats = [0; 16];
    for mv in captures.as_slice().iter().copied().map(Move) {
        let (attacker, victim) = (board.at(mv.source()), board.at(mv.target()));
        if may_be_chase(attacker, victim, mv)
            && (postponed || board.is_safe(mv))
            && gains(&mut board, mv)
        {
            threats[attacker.slot()] |= 1 << victim.slot();
        }
    }
    threats
}

/// Generals and soldiers chase freely. Generals and soldiers at home are never victims.
fn may_be_chase(attacker: Piece, victim: Piece, mv: Move) -> bool {
    match (attacker.kind(), victim.kind()) {
        (Kind::General | Kind::Soldier, _) | (_, Kind::General) => false,
        (_, Kind::Soldier) => across_river(victim.seat(), mv.target()),
        _ => true,
    }
}

/// Whether a capture wins something, and is neither a sacrifice nor an offer to exchange.
fn gains(board: &mut Board, capture: Move) -> bool {
    let (from, to) = (capture.source(), capture.target());
    match (board.at(from).kind(), board.at(to).kind()) {
        (Kind::Horse | Kind::Cannon, Kind::Chariot)
        | (Kind::Advisor | Kind::Elephant, Kind::Chariot | Kind::Cannon | Kind::Horse) => {
            return true;
        }
        (attacker, victim) if attacker == victim => {
            let mut reversed = board.clone();
            reversed.turn = board.turn.other();
            if is_legal(&mut reversed, Move::new(to, from)) {
                return false;
            }
        }
        _ => {}
    }
    let victim = board.make(capture);
    let mut replies = MoveList::default();
    board.captures(&mut replies);
    let recaptured =
        replies.as_slice().iter().any(|&mv| Move(mv).target() == to && board.is_safe(Move(mv)));
    board.unmake(capture, victim);
    !recaptured
}

fn is_legal(board: &mut Board, mv: Move) -> bool {
    board.is_candidate(mv) && board.is_safe(mv)
}

/// Whether `mv`, after the moves `played`, ends a third run of the same 2, 3 or 4 own moves.
pub fn completes_third_run(played: &[Move], mv: Move) -> bool {
    let own_move_ago = |ago: usize| match ago {
        0 => Some(mv),
        _ => played.len().checked_sub(2 * ago).map(|at| played[at]),
    };
    (2..=4).any(|run| {
        (0..2 * run)
            .all(|ago| own_move_ago(ago + run).is_some_and(|mv| own_move_ago(ago) == Some(mv)))
    })
}
