//! A bot or an engine during one game, and how it makes a move.

use super::engine_player::EnginePlayer;
use super::{MoveData, Termination};
use crate::cancel::Cancellation;
use crate::clock::Clock;
use crate::error::Error;
use crate::game_api::{
    BotId, GameState, History, MoveSource, Score, SearchControl, Seat, Strength,
};

/// A move that was made, with what its player reported of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayedMove {
    pub mv: String,
    pub data: MoveData,
    /// The moves to a mate that a bot has found. Its stored score is in points all the same.
    pub mate: Option<i32>,
}

impl PlayedMove {
    pub fn new(mv: String, data: MoveData) -> Self {
        Self { mv, data, mate: None }
    }

    pub fn score(&self) -> Option<Score> {
        self.mate.map(Score::Mate).or(self.data.score)
    }
}

/// Why a player made no move.
pub enum MoveError {
    /// The game has a result all the same, and no forfeit. The winner is `None` in a draw.
    GameOver(Option<Seat>, Termination),
    Forfeit(Forfeit),
    /// No player is at fault, and the game has no result.
    Aborted(Error),
}

impl From<Error> for MoveError {
    fn from(error: Error) -> Self {
        Self::Aborted(error)
    }
}

/// An engine's fault, which loses the game.
pub struct Forfeit {
    pub termination: Termination,
    pub reason: String,
    pub transcript: String,
}

/// What a player is given, besides the game, when it is to move.
pub struct Turn<'a> {
    pub history: &'a History,
    pub game_seed: u64,
    pub opponent_clock: Option<Clock>,
    pub cancel: &'a Cancellation,
    /// Set only while a GUI asks for the move.
    pub control: Option<&'static SearchControl>,
}

/// One seat's player during one game.
pub struct GamePlayer<'a> {
    pub strength: Strength,
    pub backend: Backend<'a>,
}

pub enum Backend<'a> {
    Bot(BotId),
    Engine(Box<EnginePlayer<'a>>),
}

impl<'a> GamePlayer<'a> {
    pub fn engine(&mut self) -> Option<&mut EnginePlayer<'a>> {
        if let Backend::Engine(engine) = &mut self.backend { Some(engine) } else { None }
    }

    pub fn clock(&self) -> Option<Clock> {
        if let Backend::Engine(engine) = &self.backend { engine.clock } else { None }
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
        let mut source = self.strength.move_source(turn.game_seed, state.turn(), state.plies());
        source.request_mut().control = turn.control;
        match (source, &mut self.backend) {
            (source, Backend::Engine(engine)) => engine.play(state, source, turn),
            (MoveSource::Random(request), Backend::Bot(_)) => {
                let data = MoveData { nodes: Some(0), ..MoveData::default() };
                Ok(PlayedMove::new(state.play_random(request)?, data))
            }
            (MoveSource::Search(request), Backend::Bot(bot)) => {
                let choice = state.play_bot(*bot, &request)?;
                let (score, depth) = (choice.score.map(Score::Points), choice.depth);
                let data =
                    MoveData { score, depth, nodes: Some(choice.nodes), ..MoveData::default() };
                Ok(PlayedMove { mv: choice.mv, data, mate: choice.mate })
            }
        }
    }
}
