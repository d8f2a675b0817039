//! Checks the boards of an outside referee, which no game between engines asks for.

use super::diagnosis::Finding;
use super::examination::Examination;
use crate::error::Result;
use crate::game_api::{BoardKind, GameState, Seat};
use crate::seed::Rng;

const CHECK: &str = "board";

/// How many positions are drawn. Games are played at random until there have been so many.
const POSITIONS: u64 = 40;

/// A finding on the referee's boards, unless it describes none.
pub fn check(examination: &Examination) -> Result<Option<Finding>> {
    if !examination.games.referee().is_outside() {
        return Ok(None);
    }
    let advice = "Mend it as docs/reference/boards.md says, or leave out `has_board`.";
    draw_random_games(examination)
        .or_else(|error| Finding::unfinished(CHECK, error, advice).map(Some))
}

fn draw_random_games(examination: &Examination) -> Result<Option<Finding>> {
    let referee = examination.games.referee();
    let start = |seed| -> Result<_> {
        referee.set_up_game(&referee.usual_start(seed)?, seed, &examination.cancel)
    };
    let mut rng = Rng::new(1);
    let mut state = start(0)?;
    let mut hides_moves = false;
    for position in 0..POSITIONS {
        if !is_drawn_for_both_seats(&*state)? && position == 0 {
            return Ok(None);
        }
        match rng.pick(&state.legal_moves()) {
            Some(mv) if state.outcome().is_none() => {
                hides_moves |= state.plies() > 0 && state.hides_moves();
                state.play(mv)?;
            }
            _ => state = start(position + 1)?,
        }
    }

    let message = format!("The referee's boards of {POSITIONS} positions can be drawn.");
    if !hides_moves {
        return Ok(Some(Finding::ok(CHECK, message)));
    }
    let advice = "Its replies have no `history`, so people are not told their opponent's moves. \
                  Add that, unless moves are secret.";
    Ok(Some(Finding::note(CHECK, message, advice)))
}

/// Whether the referee describes this position's board for each seat. A wrong board is an error.
fn is_drawn_for_both_seats(state: &dyn GameState) -> Result<bool> {
    let mut is_drawn = true;
    for seat in [Seat::First, Seat::Second] {
        let scene = state.scene(Some(seat))?;
        is_drawn &= scene.is_some_and(|scene| matches!(scene.board, BoardKind::Grid(_)));
    }
    Ok(is_drawn)
}
