//! A bot or an engine during one game, and how it makes a move.

use super::engine_player::EnginePlayer;
use super::move_data::MoveData;
use super::turn::{MoveError, PlayedMove, Turn};
use crate::clock::Clock;
use crate::error::Result;
use crate::game_api::{BotId, GameState, MoveSource, Score, Strength};

/// One seat's player during one game.
pub struct GamePlayer<'a> {
    pub strength: Strength,
    pub backend: Backend<'a>,
}

/// What chooses a player's moves.
pub enum Backend<'a> {
    Bot(BotId),
    Engine(Box<EnginePlayer<'a>>),
}

impl<'a> GamePlayer<'a> {
    pub fn engine(&mut self) -> Option<&mut EnginePlayer<'a>> {
        match &mut self.backend {
            Backend::Engine(engine) => Some(engine),
            Backend::Bot(_) => None,
        }
    }

    /// The player's clock. Only an engine can have one.
    pub fn clock(&self) -> Option<Clock> {
        match &self.backend {
            Backend::Engine(engine) => engine.clock,
            Backend::Bot(_) => None,
        }
    }

    pub fn clock_mut(&mut self) -> Option<&mut Clock> {
        self.engine()?.clock.as_mut()
    }

    /// Makes the move of the side to move, in a game that is not over.
    pub fn play(
        &mut self,
        state: &mut dyn GameState,
        turn: &Turn,
    ) -> Result<PlayedMove, MoveError> {
        let mut source =
            self.strength.move_source(turn.game_seed, state.turn(), state.plies(), state.hooks());
        source.request_mut().control = turn.control;
        match &mut self.backend {
            Backend::Engine(engine) => engine.play(state, source, turn),
            Backend::Bot(bot) => Ok(play_bot(*bot, state, source)?),
        }
    }
}

fn play_bot(bot: BotId, state: &mut dyn GameState, source: MoveSource) -> Result<PlayedMove> {
    match source {
        MoveSource::Random(request) => {
            let data = MoveData { nodes: Some(0), ..MoveData::default() };
            Ok(PlayedMove::new(state.play_random(request)?, data))
        }
        MoveSource::Search(request) => {
            let choice = state.play_bot(bot, &request)?;
            let data = MoveData {
                score: choice.score.map(Score::Points),
                depth: choice.depth,
                nodes: Some(choice.nodes),
                ..MoveData::default()
            };
            Ok(PlayedMove { mv: choice.mv, data, mate: choice.mate })
        }
    }
}
