//! An engine under examination: the players that its checks use, and its test positions.

use crate::arena::{MoveRequest, PlayedMove, Processes, RefereedGames};
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::game_api::{Limits, RANDOM_BOT, Strength, Values};
use crate::spec::{PlayerKind, PlayerSpec, RunSpec};

/// The engine's index among the players of a [`test_spec`].
pub const ENGINE: usize = 0;

/// The index of the random bot, which is the engine's opponent.
pub const RANDOM_OPPONENT: usize = 1;

/// The index of the engine with `random_moves`. Moves that are made for an engine test whether it
/// follows the game.
pub const PARTLY_RANDOM_ENGINE: usize = 2;

const RANDOM_MOVE_SHARE: f64 = 0.3;

/// `spec`, with the three players that the checks of `engine` use in place of its own.
pub fn test_spec(spec: &RunSpec, engine: PlayerSpec) -> RunSpec {
    let name = RANDOM_BOT.name.to_owned();
    let kind = PlayerKind::Bot {
        name: name.clone(),
        version: RANDOM_BOT.version,
        settings: Values::new(),
    };
    let opponent = PlayerSpec { name, strength: Strength::default(), kind };
    let mut partly_random = engine.clone();
    partly_random.strength.random_moves = RANDOM_MOVE_SHARE;
    RunSpec { players: vec![engine, opponent, partly_random], ..spec.clone() }
}

/// The engine's move in each test position. `None` where the game is over, or the engine ends it.
pub type Answers = Vec<Option<PlayedMove>>;

pub struct Examination {
    pub games: RefereedGames,
    pub cancel: Cancellation,
    /// The test positions, which are taken from the engine's first games.
    pub positions: Vec<String>,
}

impl Examination {
    /// Prepares to examine the engine of a [`test_spec`].
    pub fn new(spec: &RunSpec, cancel: &Cancellation) -> Result<Self> {
        let games = RefereedGames::new(spec, &Processes::default().obeying(cancel))?;
        Ok(Self { games, cancel: cancel.clone(), positions: Vec::new() })
    }

    /// The engine's move in `position`, as the first of a new game. Any `limits` replace its own.
    pub fn ask(&self, position: &str, limits: Option<Limits>) -> Result<Option<PlayedMove>> {
        self.games.ask(&MoveRequest { player: ENGINE, position, seed: 1, limits }, &self.cancel)
    }

    pub fn answers(&self, limits: Option<Limits>) -> Result<Answers> {
        self.positions.iter().map(|position| self.ask(position, limits)).collect()
    }
}
