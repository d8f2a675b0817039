//! One refereed game, from its opening to its record.

use super::adjudication::Adjudicator;
use super::contestant::{Forfeit, Mishap, Seated};
use super::record::{Depths, Transcript};
use super::{GameRecord, GameSpec};
use crate::cancel::Cancellation;
use crate::engine::History;
use crate::error::{Error, Result};
use crate::game::{Game, Outcome, walk};
use crate::games;
use crate::text::number::grouped;

/// No game is this long unless its rules never end it.
const MAX_PLIES: u32 = 100_000;

/// The game that `position` describes, with its history as an engine needs it.
pub fn begin<G: Game>(rules: &G::Rules, position: &str) -> Result<(G, History)> {
    let (mut start, mut moves) = (None, String::new());
    let game = walk(rules, position, |game: &G, mv| {
        start.get_or_insert_with(|| (game.write_position(), game.turn()));
        moves.extend([" ", &game.write_move(mv)]);
    })?;
    let (start, opener) = start.unwrap_or_else(|| (game.write_position(), game.turn()));
    let is_usual_start =
        games::family::<G>(rules).is_some() && start == G::new(rules).write_position();
    Ok((game, History { start, is_usual_start, opener, moves }))
}

/// The restarts that a game has needed so far.
#[derive(Default)]
pub struct Restarts {
    /// By seat.
    pub counts: [u32; 2],
    pub transcript: Transcript,
}

/// Plays the game out. A forfeit comes with the record that it gives, which has no restarts and no
/// transcript yet.
pub fn play<G: Game>(
    mut game: G,
    mut history: History,
    mut seats: [Seated<G>; 2],
    game_spec: &GameSpec,
    cancel: &Cancellation,
) -> Result<(GameRecord, Option<Forfeit>)> {
    let (opening_length, mut judge) = (history.moves.len(), Adjudicator::default());
    let (mut nodes_used, mut depths) = ([None; 2], <[Depths; 2]>::default());
    let (mut plies, mut adjudicated, mut forfeit) = (0, None, None);
    let outcome = loop {
        if let Some(outcome) = game.outcome().or(adjudicated.take()) {
            break outcome;
        } else if cancel.is_cancelled() {
            return Err(Error::interrupted());
        } else if plies == MAX_PLIES {
            let message = format!("the game is not over after {} plies", grouped(MAX_PLIES.into()));
            return Err(Error::broken(message).help("its rules need a way to end every game"));
        }
        let (seat, side) = (game.turn(), game.turn().index());
        let opponent = seats[1 - side].clock;
        let played = match seats[side].play(&mut game, &history, opponent, cancel) {
            Ok(played) => played,
            Err(Mishap::Error(error)) => return Err(error.about(game_spec.names[side])),
            Err(Mishap::Resigns) => break Outcome::win(seat.other(), "resignation"),
            Err(Mishap::Forfeits(fault)) => {
                break Outcome::win(seat.other(), forfeit.insert(fault).termination);
            }
        };
        plies += 1;
        history.moves.extend([" ", &played.mv]);
        if let Some(nodes) = played.nodes {
            nodes_used[side] = Some(nodes.saturating_add(nodes_used[side].unwrap_or(0)));
        }
        if let Some(depth) = played.depth {
            *depths[side].entry(depth).or_default() += 1;
        }
        adjudicated = judge.after(game_spec.adjudication, seat, played.score);
    };
    let record = GameRecord {
        termination: outcome.termination.into(),
        forfeit: forfeit.is_some(),
        overruns: seats.each_ref().map(|it| it.clock.map(|it| it.overruns()).unwrap_or_default()),
        plies: Some(plies),
        nodes_used,
        depths,
        moves: history.moves[opening_length..].trim_start().to_owned(),
        ..GameRecord::new(outcome.winner.into())
    };
    Ok((record, forfeit))
}
