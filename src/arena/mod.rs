//! Plays one game and returns its record. From here on, no code knows which game it is.

mod catalog;
mod contestant;
mod driver;
mod record;
mod referee;

use std::any::Any;

use serde::{Deserialize, Serialize};

pub use catalog::Catalog;
pub(crate) use driver::{DRIVER, Driver};
pub(crate) use record::{GameRecord, PairRecord, Winner};
pub(crate) use referee::Referee;

use crate::error::Result;
use crate::game::{Limits, Outcome, Seat, Settings};
use crate::watch::Watch;

/// How strongly a player plays, whatever its bot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Strength {
    #[serde(flatten)]
    pub limits: Limits,
    /// The share of its moves that a random legal one replaces.
    pub random_moves: f64,
}

/// What there is to know of a bot before it is set up.
#[derive(Clone, Copy)]
pub(crate) struct BotInfo {
    pub name: &'static str,
    pub version: u32,
    pub budgeted: bool,
}

/// The versions of a game's own code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Versions {
    pub rules: u32,
    pub openings: u32,
}

/// One game to play.
pub(crate) struct Fixture<'a> {
    /// A number that no other game of the run has.
    pub id: u64,
    pub opening: &'a str,
    /// The players in the first and the second seat, in the order that they entered.
    pub players: [usize; 2],
    pub names: [&'a str; 2],
    pub seed: u64,
}

/// What to work out about a position, beyond its state.
#[derive(Default)]
pub(crate) struct Query {
    pub perft: Option<u32>,
    /// The seed of a game in which the first player to enter is to move here.
    pub move_with_seed: Option<u64>,
}

/// A position, in words that suit any game.
pub(crate) struct Snapshot {
    pub position: String,
    pub diagram: String,
    pub seat_names: [&'static str; 2],
    pub probability_map: Option<Vec<Vec<u64>>>,
    pub turn: Seat,
    pub legal_moves: Vec<String>,
    pub outcome: Option<Outcome>,
    pub perft: Option<u64>,
    pub choice: Option<crate::game::Choice<String>>,
}

/// One game's rules, with the players that have entered.
pub(crate) trait Arena: Any + Send + Sync {
    fn versions(&self) -> Versions;

    /// The bots that may enter, the default first.
    fn bots(&self) -> Vec<BotInfo>;

    /// Adds a player, whose bot reads its own `settings`.
    fn enter(&mut self, bot: &str, settings: &mut Settings, strength: Strength) -> Result<BotInfo>;

    /// The generated opening of `seed`.
    fn opening(&self, seed: u64) -> String;

    /// Hands each opening of a book to `add`, and refuses any that cannot be played from.
    fn read_book(&self, text: &str, add: &mut dyn FnMut(&str)) -> Result<()>;

    fn inspect(&self, position: &str, query: &Query) -> Result<Snapshot>;

    /// Plays a game to its end, or gives it up as interrupted once `watch` calls it off.
    fn play(&self, fixture: &Fixture, watch: &Watch) -> Result<GameRecord>;

    /// Ends the programs that games have started. If some games were played only after a program
    /// failed and was restarted, returns how many, and an account of the last failure.
    fn dismiss(&self) -> Option<(u64, String)> {
        None
    }
}
