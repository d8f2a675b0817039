//! Plays one game and returns its record. From here on, no code knows which game it is.

mod adjudication;
mod catalog;
mod contestant;
mod driver;
mod frames;
mod game_loop;
mod record;
mod referee;
mod sheet;

use std::any::Any;

use serde::{Deserialize, Serialize};

pub(crate) use adjudication::{Adjudication, Draw, Resign};
pub use catalog::Catalog;
pub(crate) use contestant::Played;
pub(crate) use driver::{DRIVER, Driver};
pub(crate) use frames::Frames;
pub(crate) use record::{GameRecord, PairRecord, Winner};
pub(crate) use referee::Referee;
pub(crate) use sheet::Sheet;

use crate::cancel::Cancellation;
use crate::engine::{EngineOptions, Program, Timing};
use crate::error::{Error, Result};
use crate::game::{Family, Limits, Outcome, Seat, Settings};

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
pub(crate) struct GameSpec<'a> {
    /// A number that no other game of the run has.
    pub id: u64,
    pub opening: &'a str,
    /// The players in the first and the second seat, in the order that they entered.
    pub players: [usize; 2],
    pub names: [&'a str; 2],
    pub seed: u64,
    pub adjudication: &'a Adjudication,
    /// Whether a game that an engine crashes or hangs in is played once more.
    pub second_chance: bool,
}

/// One move to ask a player for, as the first of a new game.
pub(crate) struct Consultation<'a> {
    pub player: usize,
    pub position: &'a str,
    /// The seed of the game.
    pub seed: u64,
    /// Limits to use in place of the player's own.
    pub limits: Option<Limits>,
}

/// What to work out about a position, beyond its state.
#[derive(Default)]
pub(crate) struct Query {
    pub perft: Option<u32>,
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
}

/// One game's rules, with the players that have entered.
pub(crate) trait Arena: Any + Send + Sync {
    fn versions(&self) -> Versions;

    fn family(&self) -> Option<Family> {
        None
    }

    fn family_for_engines(&self) -> Result<Family> {
        self.family().ok_or_else(|| {
            Error::input("no engine protocol exists for this game")
                .help("use a `bot`, or let your program play whole games as a driver")
        })
    }

    /// The bots that may enter, the default first.
    fn bots(&self) -> Vec<BotInfo>;

    /// Adds a player, whose bot reads its own `settings`.
    fn enter(&mut self, bot: &str, settings: &mut Settings, strength: Strength) -> Result<BotInfo>;

    /// Adds a player that is a program of its own.
    fn enter_engine(
        &mut self,
        _: Program,
        _: EngineOptions,
        _: Option<Timing>,
        _: Strength,
    ) -> Result<()> {
        self.family_for_engines().map(drop)
    }

    /// Starts a player's engine and checks its options and limits. Returns what it calls itself.
    fn greet(&self, _player: usize, _: &Cancellation) -> Result<String> {
        Ok(String::new())
    }

    /// The generated opening of `seed`.
    fn opening(&self, seed: u64) -> String;

    /// Hands each opening of a book to `add`, and refuses any that cannot be played from.
    fn read_book(&self, text: &str, add: &mut dyn FnMut(&str)) -> Result<()>;

    fn inspect(&self, _position: &str, _: &Query) -> Result<Snapshot> {
        Err(Error::input("a driver's positions are known to the driver alone"))
    }

    /// A legal move, or `None` if the game is over or the player resigns. A fault is an error here.
    fn consult(&self, question: &Consultation, _: &Cancellation) -> Result<Option<Played<String>>> {
        self.inspect(question.position, &Query::default()).map(|_| None)
    }

    /// The extension of the game's usual record format, if it has one.
    fn sheet_extension(&self) -> Option<&'static str> {
        self.family().map(sheet::extension)
    }

    /// Appends a game in that format.
    fn write_sheet(&self, _: &Sheet, _out: &mut String) -> Result<()> {
        Ok(())
    }

    /// The pictures of a stored game, unless these rules cannot follow it.
    fn frames(&self, _opening: &str, _moves: &str) -> Option<Frames> {
        None
    }

    /// Plays a game to its end, or gives it up as interrupted once `cancel` calls it off.
    fn play(&self, game_spec: &GameSpec, cancel: &Cancellation) -> Result<GameRecord>;

    /// Ends the programs that games have started.
    fn shut_down(&self);
}
