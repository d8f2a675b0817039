//! The rules of any game behind an object-safe trait, so that the rest of the crate is not generic.
//! Moves and positions cross the trait as text.

use serde::{Deserialize, Serialize};

use super::{AddOpening, BotId, BotInfo, GameState, History, Protocol, RecordFormat};
use super::{Seat, Settings};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};

/// The versions of a game's own code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Versions {
    pub rules: u32,
    pub openings: u32,
}

/// One game's rules, under the choices made in `[rules]`.
///
/// Each `position` that a method takes is `POSITION` or `POSITION moves MOVE...`.
pub trait Referee: Send + Sync {
    /// Whether the rules are in a program of the user's.
    fn is_outside(&self) -> bool {
        false
    }

    /// Whether a position's text shows nothing that the side to move may not know.
    fn hides_nothing(&self) -> bool {
        false
    }

    /// Whether the game has a prior over moves of its own, which any engine may use.
    fn has_prior(&self) -> bool {
        false
    }

    /// The versions of the rules and of the opening generator.
    fn versions(&self) -> Versions;

    /// The display names of the first and the second seat.
    fn seat_names(&self) -> [&'static str; 2];

    /// The engine protocols, the default first.
    fn protocols(&self) -> Vec<Protocol>;

    /// The format in which a run writes its games, besides `games.csv`.
    fn record_format(&self) -> Option<RecordFormat>;

    /// The bots that may be added, the default first.
    fn bots(&self) -> Vec<BotInfo>;

    /// Lets the bot called `name` read its settings, and keeps it for [`GameState::play_bot`].
    fn add_bot(&mut self, name: &str, settings: &mut Settings) -> Result<(BotId, BotInfo)>;

    /// The generated opening of `seed`.
    fn opening(&self, seed: u64) -> String;

    /// Where a person's game starts: at the usual position, unless the game begins with chance.
    fn start_for_people(&self, seed: u64) -> String;

    /// As [`Referee::start_for_people`], but an outside referee is asked for its usual position, since
    /// its seeds may give random openings.
    fn usual_start(&self, seed: u64) -> Result<String> {
        Ok(self.start_for_people(seed))
    }

    /// Hands `add` each opening of a book, cut to `plies` moves. An opening is not always checked
    /// here, so [`Referee::set_up`] may still refuse it.
    fn read_book(&self, text: &str, plies: u32, add: AddOpening) -> Result<()>;

    /// The game at `position`.
    fn set_up(&self, position: &str) -> Result<Box<dyn GameState + '_>>;

    /// As [`Referee::set_up`], for a game of a run. An outside referee is sent the game's `seed`,
    /// and is waited for as long as `cancel` allows.
    fn set_up_game(
        &self,
        position: &str,
        _seed: u64,
        _cancel: &Cancellation,
    ) -> Result<Box<dyn GameState + '_>> {
        self.set_up(position)
    }

    /// `position` as an engine is told of it.
    fn history(&self, position: &str) -> Result<History>;

    /// Hands `visit` each move in `position` as a printed record has it, with the seat that made it.
    fn moves_for_people(&self, position: &str, visit: &mut dyn FnMut(Seat, &str)) -> Result<()>;
}

impl dyn Referee + '_ {
    /// The protocols that a player may speak: those of the game, and then JSON if the game hides
    /// nothing.
    pub fn player_protocols(&self) -> Result<Vec<Protocol>> {
        if !self.hides_nothing() {
            return self.required_protocols();
        }
        let mut protocols = self.protocols();
        protocols.push(Protocol::JSON);
        Ok(protocols)
    }

    /// As [`Referee::protocols`], but refuses a game that has none.
    pub fn required_protocols(&self) -> Result<Vec<Protocol>> {
        let protocols = self.protocols();
        if protocols.is_empty() {
            return Err(Error::input("no engine protocol exists for this game")
                .help("use a `bot`, or let your program play whole games as a driver"));
        }
        Ok(protocols)
    }
}
