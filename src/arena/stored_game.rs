//! A game of a run as it is shown afterwards, and the position that it ended in.

use serde::{Deserialize, Serialize};

use super::{GameRecord, PairRecord, Termination, Winner};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{Count, GameState, Referee, split_moves};
use crate::seed::fingerprint;

/// The most characters that a run keeps of each text of a [`LastPosition`].
const MAX_KEPT_CHARS: usize = 10_000;

/// What it takes to set up each position of a finished game.
pub struct StoredGame<'a> {
    pub opening: &'a str,
    /// The seed of its pair.
    pub seed: u64,
    /// Its index in the pair, whose games may have the same moves.
    pub index_in_pair: usize,
    pub record: &'a GameRecord,
}

/// The end of a game, for a terminal. `boards.json` holds these, so the fields are a stored format.
#[derive(Clone, Serialize, Deserialize)]
pub struct LastPosition {
    /// The moves with which an outside referee made the opening.
    pub opening_moves: String,
    pub position: String,
    pub diagram: String,
}

impl LastPosition {
    /// Cuts each text to the length that a run keeps.
    pub fn shorten(&mut self) {
        for text in [&mut self.opening_moves, &mut self.position, &mut self.diagram] {
            if let Some((end, _)) = text.char_indices().nth(MAX_KEPT_CHARS) {
                text.replace_range(end.., "…");
            }
        }
    }
}

impl<'a> StoredGame<'a> {
    pub fn of(pair: &'a PairRecord, index_in_pair: usize) -> Self {
        let record = &pair.games[index_in_pair];
        Self { opening: &pair.opening, seed: pair.seed, index_in_pair, record }
    }

    /// A name for the game among those of the run with this hash, whichever folder holds it.
    pub fn key(&self, run_id: &str) -> String {
        let place = format!("{} {}", self.seed, self.index_in_pair);
        format!("{:016x}", fingerprint([run_id, self.opening, &place, &self.record.moves]))
    }

    /// The count that decided a game of Go, whose last position is set up in `end`.
    pub fn count(&self, end: &dyn GameState) -> Option<Count> {
        let is_counted = matches!(self.record.termination, Termination::Rules(_));
        end.hooks().count(&self.record.dead_stones).filter(|_| is_counted)
    }

    /// Plays the game through. Fails if an outside referee does not end it as the record does.
    pub fn last_position(
        &self,
        referee: &dyn Referee,
        cancel: &Cancellation,
    ) -> Result<LastPosition> {
        let (position, book_moves) = split_moves(self.opening);
        let mut state = referee.set_up_game(position, self.seed, cancel)?;
        let opening_moves = state.history().map(|history| history.moves).unwrap_or_default();
        for mv in book_moves.split_whitespace().chain(self.record.moves.split_whitespace()) {
            state.play(mv)?;
        }

        let ends_alike = match state.outcome() {
            Some(outcome) => Winner::from(outcome.winner) == self.record.winner(),
            None => !matches!(self.record.termination, Termination::Rules(_)),
        };
        if referee.is_outside() && !ends_alike {
            return Err(Error::input("the referee does not end the game as it did in the run"));
        }
        Ok(LastPosition {
            opening_moves: opening_moves.trim().to_owned(),
            position: state.write_position(),
            diagram: state.diagram(),
        })
    }
}
