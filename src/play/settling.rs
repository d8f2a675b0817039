//! Settles the dead stones of a person's game of Go. The person is asked nothing: the rung gives up
//! the stones of its own that it takes for dead, and must capture the person's.

use super::saved::SavedGame;
use crate::arena::RefereedGames;
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::game_api::{GameState, Opinion, Settlement};

/// If the latest move of `game` has ended `state` in a count, corrects the winner for the dead
/// stones, or takes the ending back so that play goes on.
pub fn settle(
    game: &mut SavedGame,
    state: &dyn GameState,
    games: &RefereedGames,
    top_level: usize,
    cancel: &Cancellation,
) -> Result<()> {
    if state.hooks().count(&[]).is_none() {
        return Ok(());
    }

    // The top rung answers for one that cannot. If neither can, play goes on, so that the person
    // may capture what is dead before it is counted as alive.
    let position = game.position();
    let mut of_rung = Opinion::Unclear;
    for level in [game.level, top_level] {
        let opinion = games.dead_stones(level, &position, cancel)?;
        if opinion != Opinion::Silent {
            of_rung = opinion;
            break;
        }
    }

    let mut opinions = [Opinion::Silent, Opinion::Silent];
    opinions[game.seat().other().index()] = of_rung;
    match (state.hooks().settle(&opinions), &mut game.ending) {
        (Some(Settlement::Counted(count)), Some(ending)) => ending.winner = count.winner().into(),
        _ => game.ending = None,
    }
    Ok(())
}
