//! The end of a person's game of Go. A level names the dead stones, and the person accepts the count
//! or plays on. No count is stored that they have not seen.

use super::PlayTest;
use super::problem::Setback;
use super::thinking::{Thinking, own_cancellation};
use crate::game_api::{Count, GameState, Opinion, Settlement};
use crate::play::store::{CountDoubt, GameEnding, OfferedCount, SavedGame};

/// The count to offer in `state`, which is the end of the moves of `game`.
pub fn offer(
    test: &PlayTest,
    thinking: &Thinking,
    game: &SavedGame,
    state: &dyn GameState,
) -> Result<OfferedCount, Setback> {
    // The top level is the best judge of life and death, so it is asked first.
    let mut judges = vec![test.top_level(), game.level];
    judges.dedup();

    let position = game.position();
    let cancel = own_cancellation(&test.cancel);
    for level in judges {
        let opinion =
            thinking.run(&cancel, || test.games.dead_stones(level, &position, &cancel))?;
        if let Opinion::Dead(points) = &opinion
            && let Some(count) = state.hooks().count(points)
        {
            let doubt = is_disputed(game, state, opinion, &count).then_some(CountDoubt::Disputed);
            return Ok(OfferedCount { dead_stones: count.dead_stones, doubt });
        }
    }
    Ok(OfferedCount { dead_stones: Vec::new(), doubt: Some(CountDoubt::Unjudged) })
}

/// Whether a run would give this game another winner than `count` does. That is so once both sides
/// have passed again, since a run then leaves the person's stones on the board.
fn is_disputed(game: &SavedGame, state: &dyn GameState, of_level: Opinion, count: &Count) -> bool {
    let mut opinions = [Opinion::Silent, Opinion::Silent];
    opinions[game.seat().other().index()] = of_level;
    match state.hooks().settle(&opinions) {
        Some(Settlement::Counted(agreed)) => agreed.winner() != count.winner(),
        _ => false,
    }
}

/// The count that `game` has on offer, or has ended with.
pub fn count(game: &SavedGame, state: &dyn GameState) -> Option<Count> {
    state.hooks().count(&game.count.as_ref()?.dead_stones)
}

/// How `game` ends if the person accepts the count.
pub fn ending(game: &SavedGame, state: &dyn GameState) -> Option<GameEnding> {
    let winner = count(game, state)?.winner().into();
    Some(GameEnding { winner, termination: state.outcome()?.termination.into_owned().into() })
}

/// Refuses the count. The side that passed first is then to move.
pub fn play_on(game: &mut SavedGame, state: &dyn GameState) {
    // The rules end a game for good at four passes in a row, so the last two are taken back.
    let taken_back = if state.hooks().may_resume() { 0 } else { 2 };
    game.rewind(game.moves.len().saturating_sub(taken_back));
    game.resumed_at = Some(game.moves.len());
}
