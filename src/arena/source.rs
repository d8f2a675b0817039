//! The choice between the two ways to get a game: refereeing it here, or asking a driver.

use std::sync::Arc;

use super::driver::Driver;
use super::game_spec::GameSpec;
use super::processes::Processes;
use super::record::GameRecord;
use super::refereed::RefereedGames;
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::game_api::START;
use crate::spec::RunSpec;

/// Where a run's game records come from.
pub(crate) enum GameSource {
    Refereed(RefereedGames),
    Driver(Driver),
}

impl GameSource {
    /// Fails if the rules or the bots are not the versions that `spec` names.
    pub fn new(spec: &RunSpec, processes: &Arc<Processes>) -> Result<Self> {
        match spec.driver() {
            Some(driver) => Driver::new(driver, spec, processes).map(Self::Driver),
            None => RefereedGames::new(spec, processes).map(Self::Refereed),
        }
    }

    /// The generated opening of `seed`. Empty for a driver, which makes its own.
    pub fn opening(&self, seed: u64) -> String {
        match self {
            Self::Refereed(games) => games.referee().opening(seed),
            Self::Driver(_) => String::new(),
        }
    }

    /// The usual starting position. A game that begins with chance takes that from `seed`.
    pub fn usual_start(&self, seed: u64) -> String {
        match self {
            Self::Refereed(games) if games.referee().is_outside() => START.to_owned(),
            Self::Refereed(games) => games.referee().start_for_people(seed),
            Self::Driver(_) => String::new(),
        }
    }

    /// Plays a game to its end, or returns as interrupted once `cancel` says so.
    pub fn play(&self, game: &GameSpec, cancel: &Cancellation) -> Result<GameRecord> {
        match self {
            Self::Refereed(games) => games.play(game, cancel),
            Self::Driver(driver) => driver.play(game, cancel),
        }
    }
}
