//! Rulings on repeated play: perpetual check, perpetual chase and forbidden cycles.

use super::board::Board;
use super::geometry::across_river;
use super::moves::Move;
use super::piece::{ALL_SLOTS, Kind, Piece, SLOTS, SlotSet};
use crate::game_api::{Outcome, Seat};
use crate::search::MoveList;

/// The outcome of a repetition in which neither side offends, or both do.
pub fn drawn() -> Outcome {
    Outcome::draw("repetition")
}

/// What one side did with every one of its moves in a cycle.
#[derive(Clone, Copy)]
struct Conduct {
    always_checks: bool,
    /// The enemy pieces that every move chased.
    always_chased: SlotSet,
}

/// Judges a repetition under the Asian rule. `cycle` holds the moves, none a capture, that led from
/// an earlier occurrence of `board` back to it.
pub fn judge(board: &Board, cycle: &[Move]) -> Outcome {
    let [red, black] = conduct_by_seat(board.clone(), cycle);
    if red.always_checks || black.always_checks {
        ruling("perpetual-check", red.always_checks, black.always_checks)
    } else {
        ruling("perpetual-chase", red.always_chased != 0, black.always_chased != 0)
    }
}

/// A side loses by `offence` if it alone commits it.
fn ruling(offence: &'static str, red_offends: bool, black_offends: bool) -> Outcome {
    if red_offends == black_offends {
        return drawn();
    }
    let winner = if red_offends { Seat::Second } else { Seat::First };
    Outcome::win(winner, offence)
}

/// Takes back the moves of `cycle` one by one, and notes what each did.
fn conduct_by_seat(mut board: Board, cycle: &[Move]) -> [Conduct; 2] {
    let mut by_seat = [Conduct { always_checks: true, always_chased: ALL_SLOTS }; 2];
    for &mv in cycle.iter().rev() {
        let mover = board.turn.other();
        let conduct = &mut by_seat[mover.index()];
        conduct.always_checks &= board.in_check(board.turn);

        // Finding threats is slow, so skip it once the side is known not to be chasing.
        if conduct.always_chased == 0 {
            board.unmake(mv, Piece::NONE);
            continue;
        }
        let threats_after = threats(&board, mover);
        board.unmake(mv, Piece::NONE);
        let threats_before = threats(&board, mover);

        // A move chases the pieces that an attacker threatens after it and did not before.
        let mut chased = 0;
        for (after, before) in threats_after.into_iter().zip(threats_before) {
            chased |= after & !before;
        }
        conduct.always_chased &= chased;
    }
    by_seat
}

/// For each piece of `seat`, by slot, the enemy pieces that it threatens in a way that could count
/// as a chase.
fn threats(board: &Board, seat: Seat) -> [SlotSet; SLOTS] {
    let mut board = board.clone();
    board.turn = seat;
    // A check only postpones a threat. Count the threat anyway, so that it does not look new once
    // the check has been answered.
    let is_postponed = board.in_check(seat);

    let mut captures = MoveList::default();
    board.captures(&mut captures);
    let mut threats = [0; SLOTS];
    for mv in captures.as_slice().iter().copied().map(Move) {
        let attacker = board.at(mv.source());
        let victim = board.at(mv.target());
        if may_be_chase(attacker, victim, mv)
            && (is_postponed || board.leaves_general_safe(mv))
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
    let attacker = board.at(capture.source()).kind();
    let victim = board.at(capture.target()).kind();
    let victim_is_worth_more = match attacker {
        Kind::Horse | Kind::Cannon => victim == Kind::Chariot,
        Kind::Advisor | Kind::Elephant => {
            matches!(victim, Kind::Chariot | Kind::Cannon | Kind::Horse)
        }
        _ => false,
    };
    if victim_is_worth_more {
        return true;
    }

    let offers_exchange = attacker == victim && victim_can_capture_first(board, capture);
    !offers_exchange && !can_be_recaptured(board, capture)
}

/// Whether the victim of `capture` could legally take the attacker, if it were its turn.
fn victim_can_capture_first(board: &Board, capture: Move) -> bool {
    let mut board = board.clone();
    board.turn = board.turn.other();
    let reverse = Move::new(capture.target(), capture.source());
    board.is_pseudo_legal(reverse) && board.leaves_general_safe(reverse)
}

/// Whether the piece that makes `capture` can legally be taken in reply.
fn can_be_recaptured(board: &mut Board, capture: Move) -> bool {
    let victim = board.make(capture);
    let mut list = MoveList::default();
    board.captures(&mut list);
    let mut replies = list.as_slice().iter().copied().map(Move);
    let is_recaptured =
        replies.any(|reply| reply.target() == capture.target() && board.leaves_general_safe(reply));
    board.unmake(capture, victim);
    is_recaptured
}

/// Whether `mv`, after the moves `played`, completes the same sequence of 2, 3 or 4 own moves for
/// the third time in a row.
pub fn completes_third_cycle(played: &[Move], mv: Move) -> bool {
    let own_move = |turns_ago: usize| {
        if turns_ago == 0 { mv } else { played[played.len() - 2 * turns_ago] }
    };
    let own_move_count = played.len() / 2 + 1;

    // In three equal cycles, each move of the last two equals the move one cycle before it.
    (2..=4).any(|length| {
        3 * length <= own_move_count
            && (0..2 * length).all(|turns_ago| own_move(turns_ago) == own_move(turns_ago + length))
    })
}
