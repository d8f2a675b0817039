//! Rulings on repeated play: perpetual check, perpetual chase and forbidden cycles.

use super::Move;
use super::board::Board;
use super::geometry::across_river;
use super::piece::{Kind, Piece};
use crate::game_api::{Outcome, Seat};
use crate::search::MoveList;

/// The outcome of a repetition in which neither side offends, or both do.
pub fn drawn() -> Outcome {
    Outcome::draw("repetition")
}

/// Judges a repetition under the Asian rule. `cycle` holds the moves, none a capture, that led from
/// an earlier occurrence of `board` back to it.
pub fn judge(board: &Board, cycle: &[Move]) -> Outcome {
    let mut board = board.clone();
    let mut always_checks = [true; 2];
    // For each side, the slots of the enemy pieces that every one of its moves has chased.
    let mut always_chased = [u16::MAX; 2];
    for &mv in cycle.iter().rev() {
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

/// For each piece of `seat`, by slot, a bit for each enemy piece that it threatens in a way that
/// could count as a chase.
fn threats(board: &Board, seat: Seat) -> [u16; 16] {
    let mut board = board.clone();
    board.turn = seat;
    // A check only postpones a threat. Count the threat anyway, so that it does not look new once
    // the check has been answered.
    let postponed = board.in_check(seat);
    let mut captures = MoveList::default();
    board.captures(&mut captures);
    let mut threats = [0; 16];
    for mv in captures.as_slice().iter().copied().map(Move) {
        let (attacker, victim) = (board.at(mv.source()), board.at(mv.target()));
        if may_be_chase(attacker, victim, mv)
            && (postponed || board.leaves_general_safe(mv))
            && wins_material(&mut board, mv)
        {
            threats[attacker.slot()] |= 1 << victim.slot();
        }
    }
    threats
}

/// Generals and soldiers are allowed to chase. An attack on a general, or on a soldier that has not
/// crossed the river, is never a chase.
fn may_be_chase(attacker: Piece, victim: Piece, mv: Move) -> bool {
    match (attacker.kind(), victim.kind()) {
        (Kind::General | Kind::Soldier, _) | (_, Kind::General) => false,
        (_, Kind::Soldier) => across_river(victim.seat(), mv.target()),
        _ => true,
    }
}

/// Whether a capture wins something, and is neither a sacrifice nor an offer to exchange.
fn wins_material(board: &mut Board, capture: Move) -> bool {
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
    let recaptured = replies
        .as_slice()
        .iter()
        .any(|&mv| Move(mv).target() == to && board.leaves_general_safe(Move(mv)));
    board.unmake(capture, victim);
    !recaptured
}

fn is_legal(board: &mut Board, mv: Move) -> bool {
    board.is_pseudo_legal(mv) && board.leaves_general_safe(mv)
}

/// Whether `mv`, after the moves `played`, completes the same sequence of 2, 3 or 4 own moves for
/// the third time in a row.
pub fn completes_third_cycle(played: &[Move], mv: Move) -> bool {
    let own_move_ago = |ago: usize| match ago {
        0 => Some(mv),
        _ => played.len().checked_sub(2 * ago).map(|at| played[at]),
    };
    (2..=4).any(|length| {
        (0..2 * length)
            .all(|ago| own_move_ago(ago + length).is_some_and(|mv| own_move_ago(ago) == Some(mv)))
    })
}
