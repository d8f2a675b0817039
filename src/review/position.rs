//! A position of a stored game or of a person's, as the judge and the levels are asked about it.

use crate::arena::{MoveRequest, PlayedMove, RefereedGames};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{GameState, Limits, Referee, with_moves};

#[derive(Clone)]
pub struct Position {
    /// `POSITION` or `POSITION moves MOVE...`.
    opening: String,
    /// The moves since. They are known to be legal, and are as the game writes them.
    pub moves: String,
    /// The seed of the game. An outside referee may draw its dice or its cards from it.
    pub seed: u64,
}

impl Position {
    /// The position of `opening`, in the game of `seed`.
    pub fn new(opening: &str, seed: u64) -> Self {
        Self { opening: opening.to_owned(), moves: String::new(), seed }
    }

    /// The position that the legal `moves` lead to.
    pub fn after(&self, moves: &str) -> Self {
        let moves = format!("{} {moves}", self.moves).trim().to_owned();
        Self { moves, ..Self::new(&self.opening, self.seed) }
    }

    /// The position as `POSITION moves MOVE...`.
    pub fn text(&self) -> String {
        with_moves(&self.opening, &self.moves)
    }

    pub fn set_up<'r>(
        &self,
        referee: &'r dyn Referee,
        cancel: &Cancellation,
    ) -> Result<Box<dyn GameState + 'r>> {
        let mut state = referee.set_up_game(&self.opening, self.seed, cancel)?;
        state.play_known(&self.moves)?;
        Ok(state)
    }

    /// The move of a `player` of `games`, or `None` if it resigns or the game is over. Each position
    /// is a new game to the player, so no answer depends on an earlier one.
    pub fn ask(
        &self,
        games: &RefereedGames,
        player: usize,
        limits: Option<Limits>,
        cancel: &Cancellation,
    ) -> Result<Option<PlayedMove>> {
        if cancel.is_cancelled() {
            return Err(Error::interrupted());
        }
        let state = self.set_up(games.referee(), cancel)?;
        let request = MoveRequest { player, position: &self.text(), seed: self.seed, limits };
        games.ask_in(state, &request, cancel)
    }

    /// The move `mv` here, as a printed record would have it.
    pub fn printed_move(&self, referee: &dyn Referee, mv: &str) -> Result<String> {
        // An outside referee has one notation only.
        if referee.is_outside() {
            return Ok(mv.to_owned());
        }
        let mut last = String::new();
        let line = self.after(mv).text();
        referee.moves_for_people(&line, &mut |_, printed| printed.clone_into(&mut last))?;
        Ok(last)
    }
}

/// Lets a game of Go go on after two passes. Its outcome would take the dead stones for alive.
pub fn resume_if_stopped(state: &mut dyn GameState) {
    if state.hooks().may_resume() {
        state.play_on();
    }
}
