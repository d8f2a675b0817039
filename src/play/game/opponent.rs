//! A rung that is asked for moves in a person's game.

use super::PlayTest;
use super::problem::Setback;
use super::thinking::{Thinking, own_cancellation};
use crate::arena::{NextMove, OngoingGame, Termination};
use crate::cancel::Cancellation;
use crate::error::Error;
use crate::play::store::{GameEnding, SavedGame};

/// A rung, with all that it remembers of one game.
pub struct Opponent<'a> {
    ongoing: OngoingGame<'a>,
    game_id: String,
    /// The moves of the game, up to and with the rung's latest.
    moves: Vec<String>,
    cancel: Cancellation,
}

pub enum Decision {
    Move(String),
    /// The rung ends the game, as by resigning.
    End(GameEnding),
}

impl<'a> Opponent<'a> {
    /// Seats the rung at index `level` in the current position of `game`.
    pub fn new(test: &'a PlayTest, level: usize, game: &SavedGame) -> Result<Self, Setback> {
        Ok(Self {
            ongoing: OngoingGame::new(&test.games, level, &game.line())
                .map_err(Setback::of_referee)?,
            game_id: game.id.clone(),
            moves: game.moves.clone(),
            cancel: own_cancellation(&test.cancel),
        })
    }

    /// This rung in the current position of `game`, unless that is another game or a move has been
    /// taken back.
    pub fn continued(self, game: &SavedGame) -> Option<Self> {
        if game.id != self.game_id || !game.moves.starts_with(&self.moves) {
            return None;
        }
        let ongoing = self.ongoing.continued(&game.line())?;
        Some(Self { ongoing, moves: game.moves.clone(), ..self })
    }

    /// Has the rung move. It varies its opening unless `is_seeded`. After an error it cannot go on.
    pub fn decide(
        &mut self,
        seed: u64,
        is_seeded: bool,
        thinking: &Thinking,
    ) -> Result<Decision, Setback> {
        let control = thinking.control;
        let next = NextMove { seed, is_seeded, limits: None, only: &[], banned: &[], control };
        let played = thinking.run(&self.cancel, || self.ongoing.play(&next, &self.cancel))?;

        match (self.ongoing.given_up.take(), played) {
            // A run draws this game, but all that has happened is that the engine did not answer.
            (Some((_, Termination::TimeoutDraw)), _) => {
                Err(Setback::Level(Error::broken("it ran out of time")))
            }
            (Some((winner, termination)), _) => {
                Ok(Decision::End(GameEnding { winner: winner.into(), termination }))
            }
            (None, Some(played)) => {
                self.moves.push(played.mv.clone());
                Ok(Decision::Move(played.mv))
            }
            (None, None) => Err(Setback::Level(Error::broken("it has no move"))),
        }
    }
}
