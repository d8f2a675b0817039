//! One refereed game, from its opening to its record.

use super::adjudication::{self, LastMove};
use super::game_spec::GameSpec;
use super::player::GamePlayer;
use super::record::{GameRecord, Winner};
use super::searches::SearchLog;
use super::settling;
use super::syzygy::Syzygy;
use super::termination::Termination;
use super::turn::{Forfeit, MoveError, Turn};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{GameState, History, Seat, Settlement};
use crate::option::MAX_MOVES;
use crate::text::number::grouped;

/// No game is this long unless its rules never end it.
const MAX_PLIES: u32 = 100_000;

/// The limit in place of [`MAX_PLIES`] where a program takes part, unless `max_moves` ends the game.
/// Referees and most engines are sent the whole game for each move, so a longer one takes minutes.
const MAX_PLIES_WITH_PROGRAM: u32 = 10_000;

/// A game that has been played to its end once.
pub struct PlayedOut {
    /// The record has only the restarts over dead stones yet, with their transcript.
    pub record: GameRecord,
    /// The fault that ended the game, if one did.
    pub forfeit: Option<Forfeit>,
}

/// Plays the game in `state` to its end. `history` is its opening, and `players` are by seat.
pub fn play(
    state: &mut dyn GameState,
    mut history: History,
    mut players: [GamePlayer; 2],
    game: &GameSpec,
    tables: Option<&Syzygy>,
    cancel: &Cancellation,
) -> Result<PlayedOut> {
    let opening_length = history.moves.len();
    // Under an outside referee a seat may move twice in a row, so the record says who made each move.
    let records_movers = state.history().is_some();
    let has_engine = players.iter_mut().any(|player| player.engine().is_some());
    let max_plies = if (records_movers || has_engine) && game.adjudication.max_moves.is_none() {
        MAX_PLIES_WITH_PROGRAM
    } else {
        MAX_PLIES
    };
    let mut adjudicators = adjudication::adjudicators(game.adjudication, tables, &history);
    let mut adjudicated = adjudicators.iter().find_map(|rule| rule.before_first_move(state));
    let mut record = GameRecord::new(Winner::Draw);
    let mut plies = 0;
    let mut forfeit = None;
    let mut final_count = None;

    let (winner, termination) = loop {
        if let Some(outcome) = state.outcome() {
            let termination = Termination::from(outcome.termination.into_owned());
            match settling::settle(state, &mut players, &history, game, &mut record, cancel)? {
                None => break (outcome.winner, termination),
                Some(Settlement::Counted(count)) => {
                    break (final_count.insert(count).winner(), termination);
                }
                Some(Settlement::PlayOn) => state.play_on(),
            }
        }
        if let Some(ending) = adjudicated {
            break (ending.winner, ending.termination);
        }
        check_may_go_on(plies, max_plies, cancel)?;

        let seat = state.turn();
        let opponent = seat.other();
        let opponent_clock = players[opponent.index()].clock();
        let turn =
            Turn { history: &history, game_seed: game.seed, opponent_clock, cancel, control: None };
        let played = match players[seat.index()].play(state, &turn) {
            Ok(played) => played,
            // The failure of an outside referee is not the player's.
            Err(MoveError::Aborted(error)) if state.has_failed() => return Err(error),
            Err(MoveError::Aborted(error)) => return Err(error.about(game.names[seat.index()])),
            Err(MoveError::GameOver(winner, termination)) => break (winner, termination),
            Err(MoveError::Forfeit(fault)) => {
                let termination = fault.termination.clone();
                forfeit = Some(fault);
                break (Some(opponent), termination);
            }
        };

        plies += 1;
        history.moves.extend([" ", &played.mv]);
        if let Some(milliseconds) = played.data.time_ms
            && let Some(clock) = players[opponent.index()].clock_mut()
        {
            clock.opponent_spent(milliseconds);
        }
        record.add_move_data(seat, &played.data);
        if records_movers {
            record.movers.push(if seat == Seat::First { '0' } else { '1' });
        }
        let last = LastMove { seat, data: &played.data, plies };
        adjudicated = adjudicators.iter_mut().find_map(|rule| rule.after_move(state, &last));
    };

    for adjudicator in &adjudicators {
        adjudicator.note_doubts(&mut record);
    }
    if let Some(count) = final_count {
        settling::record_count(count, &mut record, &mut players, &history, cancel)?;
    }
    for (seat, player) in [Seat::First, Seat::Second].into_iter().zip(&mut players) {
        if let Some(engine) = player.engine() {
            engine.lease.tell_result(seat, winner);
        }
    }
    record.searches = take_search_logs(&mut players);
    record.scores = Winner::from(winner).into();
    record.termination = termination;
    record.forfeit = forfeit.is_some();
    record.overruns = players
        .each_ref()
        .map(|player| player.clock().map(|clock| clock.overruns()).unwrap_or_default());
    record.plies = Some(plies);
    record.moves = history.moves[opening_length..].trim_start().to_owned();
    Ok(PlayedOut { record, forfeit })
}

/// Fails if the game has been cancelled, or is still going after `max_plies`.
fn check_may_go_on(plies: u32, max_plies: u32, cancel: &Cancellation) -> Result<()> {
    if cancel.is_cancelled() {
        return Err(Error::interrupted());
    }
    if plies == max_plies {
        let limit = grouped(max_plies.into());
        let message = format!("the game is not over after {limit} plies, which is the limit");
        let help =
            format!("give its rules a way to end every game, or draw long games with {MAX_MOVES}");
        return Err(Error::broken(message).help(help));
    }
    Ok(())
}

/// Each seat's log of searches, if either player kept one.
fn take_search_logs(players: &mut [GamePlayer; 2]) -> Option<Box<[SearchLog; 2]>> {
    let logs = players.each_mut().map(|player| player.engine()?.searches.take());
    if logs.iter().all(Option::is_none) {
        return None;
    }
    Some(Box::new(logs.map(Option::unwrap_or_default)))
}
