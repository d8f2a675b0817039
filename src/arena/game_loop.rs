//! One refereed game, from its opening to its record.

use super::player::{Forfeit, GamePlayer, MoveError, PlayedMove, Turn};
use super::syzygy::Syzygy;
use super::{GameRecord, GameSpec, Termination, Winner, adjudication};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{GameState, History};
use crate::text::number::grouped;

/// No game is this long unless its rules never end it.
const MAX_PLIES: u32 = 100_000;

/// Plays the game out. The record has no restarts and no transcript yet.
pub fn play(
    state: &mut dyn GameState,
    mut history: History,
    mut players: [GamePlayer; 2],
    game: &GameSpec,
    tables: Option<&Syzygy>,
    cancel: &Cancellation,
) -> Result<(GameRecord, Option<Forfeit>)> {
    let (opening_length, mut record) = (history.moves.len(), GameRecord::new(Winner::Draw));
    let mut adjudicators = adjudication::adjudicators(game.adjudication, tables, &history);
    let mut adjudicated = adjudicators.iter().find_map(|it| it.before_first_move(state));
    let (mut plies, mut forfeit, is_outside) = (0, None, state.history().is_some());
    let (winner, termination) = loop {
        if let Some(outcome) = state.outcome() {
            break (outcome.winner, Termination::from(outcome.termination.into_owned()));
        } else if let Some(ending) = adjudicated {
            break ending;
        } else if cancel.is_cancelled() {
            return Err(Error::interrupted());
        } else if plies == MAX_PLIES {
            let message = format!("the game is not over after {} plies", grouped(MAX_PLIES.into()));
            return Err(Error::broken(message).help("its rules need a way to end every game"));
        }
        let seat = state.turn();
        let opponent_clock = players[seat.other().index()].clock();
        let turn =
            Turn { history: &history, game_seed: game.seed, opponent_clock, cancel, control: None };
        let PlayedMove { mv, data, .. } = match players[seat.index()].play(state, &turn) {
            Ok(played) => played,
            Err(MoveError::Aborted(error)) if state.has_failed() => return Err(error),
            Err(MoveError::Aborted(error)) => return Err(error.about(game.names[seat.index()])),
            Err(MoveError::GameOver(winner, termination)) => break (winner, termination),
            Err(MoveError::Forfeit(fault)) => {
                break (Some(seat.other()), forfeit.insert(fault).termination.clone());
            }
        };
        plies += 1;
        history.moves.extend([" ", &mv]);
        if let Some((clock, ms)) = players[seat.other().index()].clock_mut().zip(data.time_ms) {
            clock.opponent_spent(ms);
        }
        record.add_move_data(seat, &data);
        record.movers.extend(is_outside.then_some(['0', '1'][seat.index()]));
        let last = adjudication::LastMove { seat, data: &data, plies };
        adjudicated = adjudicators.iter_mut().find_map(|it| it.after_move(state, &last));
    };
    adjudicators.iter().for_each(|it| it.note_doubts(&mut record));
    if let Some(ours) = state.final_margin() {
        let theirs = players.each_mut().map(|it| it.engine()?.lease.final_margin(&history, cancel));
        record.disputed_margins = theirs.map(|margin| margin.filter(|&it| it != ours));
        if cancel.is_cancelled() {
            return Err(Error::interrupted());
        }
    }
    let searches = players.each_mut().map(|it| it.engine().and_then(|it| it.searches.take()));
    let record = GameRecord {
        searches: searches
            .iter()
            .any(Option::is_some)
            .then(|| Box::new(searches.map(Option::unwrap_or_default))),
        scores: Winner::from(winner).into(),
        termination,
        forfeit: forfeit.is_some(),
        overruns: players
            .each_ref()
            .map(|it| it.clock().map(|it| it.overruns()).unwrap_or_default()),
        plies: Some(plies),
        moves: history.moves[opening_length..].trim_start().to_owned(),
        ..record
    };
    Ok((record, forfeit))
}
