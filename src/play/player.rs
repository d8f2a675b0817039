//! A bot or an engine during one game, and how it makes a move.

use std::time::Duration;

use super::{MoveData, Termination};
use crate::cancel::Cancellation;
use crate::clock::Clock;
use crate::engine::{Answer, Fault, Go, Lease};
use crate::error::Error;
use crate::game::{BotId, GameState, History, MoveSource, Request, Score, Strength};

/// A move that was made, with what its player reported of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayedMove {
    pub mv: String,
    pub data: MoveData,
}

/// Why a player made no move.
pub enum MoveError {
    Resigned,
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

pub struct EnginePlayer<'a> {
    pub lease: Lease<'a>,
    pub clock: Option<Clock>,
}

impl<'a> GamePlayer<'a> {
    pub fn engine(&mut self) -> Option<&mut EnginePlayer<'a>> {
        if let Backend::Engine(engine) = &mut self.backend { Some(engine) } else { None }
    }

    pub fn clock(&self) -> Option<Clock> {
        if let Backend::Engine(engine) = &self.backend { engine.clock } else { None }
    }

    /// Makes the move of the side to move, in a game that is not over.
    pub fn play(
        &mut self,
        state: &mut dyn GameState,
        turn: &Turn,
    ) -> Result<PlayedMove, MoveError> {
        let source = self.strength.move_source(turn.game_seed, state.turn(), state.plies());
        match (source, &mut self.backend) {
            (MoveSource::Random(seed), backend) => {
                let nodes = matches!(backend, Backend::Bot(_)).then_some(0);
                let data = MoveData { nodes, ..MoveData::default() };
                Ok(PlayedMove { mv: state.play_random(seed)?, data })
            }
            (MoveSource::Search(request), Backend::Bot(bot)) => {
                let choice = state.play_bot(*bot, &request)?;
                let (score, depth) = (choice.score.map(Score::Points), choice.depth);
                let data =
                    MoveData { score, depth, nodes: Some(choice.nodes), ..MoveData::default() };
                Ok(PlayedMove { mv: choice.mv, data })
            }
            (MoveSource::Search(request), Backend::Engine(engine)) => {
                engine.play(state, &request, turn)
            }
        }
    }
}

impl EnginePlayer<'_> {
    fn play(
        &mut self,
        state: &mut dyn GameState,
        request: &Request,
        turn: &Turn,
    ) -> Result<PlayedMove, MoveError> {
        let (limits, opponent) = (request.limits, turn.opponent_clock);
        let go = Go { seat: state.turn(), limits, clock: self.clock, opponent };
        match self.lease.search(turn.history, &go, turn.cancel, |mv| state.is_legal(mv)) {
            Ok((answer, time)) => self.accept(state, &answer, time),
            Err(fault) => Err(self.failed(&fault)),
        }
    }

    /// Makes the move of an answer that took the engine so much `time`.
    fn accept(
        &mut self,
        state: &mut dyn GameState,
        answer: &Answer,
        time: Duration,
    ) -> Result<PlayedMove, MoveError> {
        if self.clock.as_mut().is_some_and(|clock| !clock.charge(time)) {
            let reason = format!("it took {} ms, which is more than it had", time.as_millis());
            return Err(self.forfeit(Termination::TimeForfeit, reason));
        } else if answer.resigns {
            return Err(MoveError::Resigned);
        } else if answer.mv.is_empty() {
            let reason = "it had a legal move and gave none".to_owned();
            return Err(self.forfeit(Termination::NullMove, reason));
        }
        let mv = state.play(&answer.mv).map_err(|error| {
            let reason = format!("{:.300}, in {}", error.message(), state.write_position());
            self.forfeit(Termination::IllegalMove, reason)
        })?;
        let Answer { score, depth, nodes, seldepth, .. } = *answer;
        let time_ms = self.clock.map(|_| time.as_millis() as u64);
        Ok(PlayedMove { mv, data: MoveData { score, depth, nodes, seldepth, time_ms } })
    }

    fn failed(&mut self, fault: &Fault) -> MoveError {
        let termination = match fault {
            Fault::Silent(_) | Fault::Endless(_) if self.clock.is_some() => {
                Termination::TimeForfeit
            }
            Fault::Silent(_) => Termination::Hang,
            Fault::Endless(_) => Termination::EndlessOutput,
            Fault::Refused(_) | Fault::Unsupported(_) => Termination::Refusal,
            Fault::Ended(_) => Termination::Crash,
            Fault::Cancelled => {
                // It was stopped in mid-search, so it must not go back to the pool.
                self.lease.kill();
                return Error::interrupted().into();
            }
        };
        self.forfeit(termination, fault.to_string())
    }

    fn forfeit(&mut self, termination: Termination, reason: String) -> MoveError {
        MoveError::Forfeit(Forfeit { termination, reason, transcript: self.lease.kill() })
    }
}
