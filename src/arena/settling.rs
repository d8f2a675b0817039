//! Asks the players of a game of Go about its end: which stones are dead, and what the score is.

use super::game_spec::GameSpec;
use super::player::GamePlayer;
use super::record::GameRecord;
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{Count, GameState, History, Opinion, Settlement};

/// Asks both `players` for the dead stones. `None` unless `state` has ended in a count. An
/// engine that had to be restarted is noted in `record`.
pub fn settle(
    state: &dyn GameState,
    players: &mut [GamePlayer; 2],
    history: &History,
    game: &GameSpec,
    record: &mut GameRecord,
    cancel: &Cancellation,
) -> Result<Option<Settlement>> {
    if state.hooks().count(&[]).is_none() {
        return Ok(None);
    }
    let mut opinions = [Opinion::Silent, Opinion::Silent];
    for (seat, player) in players.iter_mut().enumerate() {
        let name = game.names[seat];
        opinions[seat] = opinion(player, history, cancel).map_err(|error| error.about(name))?;

        if let Some(replaced) = player.engine().and_then(|engine| engine.lease.replaced.take()) {
            let fault = replaced.fault;
            let heading =
                format!("`{name}` failed over the dead stones, and was restarted: {fault}.");
            record.transcript.add(&heading, &replaced.transcript);
            record.restarts[seat] += 1;
        }
    }
    Ok(state.hooks().settle(&opinions))
}

/// What `player` says of the dead stones at the end of `history`.
pub fn opinion(
    player: &mut GamePlayer,
    history: &History,
    cancel: &Cancellation,
) -> Result<Opinion> {
    match player.engine() {
        Some(engine) => engine.lease.dead_stones(history, cancel),
        None => Ok(Opinion::Silent),
    }
}

/// Adds our `count` to `record`, with each engine's own score where that differs.
pub fn record_count(
    count: Count,
    record: &mut GameRecord,
    players: &mut [GamePlayer; 2],
    history: &History,
    cancel: &Cancellation,
) -> Result<()> {
    for (disputed, player) in record.disputed_margins.iter_mut().zip(players) {
        let Some(engine) = player.engine() else { continue };
        let margin = engine.lease.final_margin(history, &count, cancel);
        *disputed = margin.filter(|&margin| margin != count.lead());
    }
    record.dead_stones = count.dead_stones;
    if cancel.is_cancelled() { Err(Error::interrupted()) } else { Ok(()) }
}
