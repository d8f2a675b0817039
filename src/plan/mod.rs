//! From files and flags to a validated plan. Every error in the user's input is raised here.

mod adjudication;
mod bar;
mod baseline;
mod book;
pub(crate) mod calibration;
mod check;
mod contest;
mod declaration;
mod engine;
mod flags;
mod inputs;
mod ladder;
mod naming;
mod players;
mod program;
mod schema;
mod section;
mod sprt;
mod starter;
mod tournament;
pub(crate) mod typed;
mod way;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub(crate) use book::Book;
pub(crate) use contest::Contest;
pub(crate) use declaration::{Declaration, Openings, Order, Pairing, PlayerSpec};
pub(crate) use flags::Flags;
pub(crate) use inputs::Inputs;
pub use ladder::Ladder;
pub(crate) use schema::schema;
pub(crate) use starter::starter;
pub(crate) use way::Way;

use crate::arena::{Arena, Catalog, Driver};
use crate::error::{Error, Result};
use crate::game::{Files, Settings};

/// All that a run is asked to do. It is stored whole, so a run folder needs no ladder file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub name: String,
    /// The most games of one pairing. It is no part of the declaration, so a run can be extended.
    pub max_games: u64,
    pub declaration: Declaration,
    #[serde(default, skip_serializing_if = "Files::is_empty")]
    pub files: Files,
    /// The stated ratings of players, by name. They decide no game and no verdict.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub anchors: BTreeMap<String, f64>,
    /// Whether the driver, asked for a stored pair again, has played another. Only a run finds that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub driver_varies: bool,
    /// Whether the run was resumed without its stored games being confirmed by replaying them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_unchecked_games: bool,
}

impl Plan {
    /// The rules alone of a stored plan, which is enough to show its games.
    pub fn rules(&self, catalog: &Catalog) -> Result<Box<dyn Arena>> {
        let declared = &self.declaration;
        catalog.arena(&declared.game, &mut Settings::stored(&declared.rules, &self.files))
    }

    /// The arena that played a stored plan. Refused if its rules or bots have changed since.
    /// Programs are found from `folder`.
    pub fn arena(&self, catalog: &Catalog, folder: &Path) -> Result<Box<dyn Arena>> {
        let changed = |what: String| {
            Error::input(format!("this run was played with another version of {what}"))
                .help("replay it with the release named in its manifest.json")
        };
        let mut arena = match &self.declaration.driver {
            Some(driver) => Box::new(Driver::new(driver.locate(folder, |_, error| error)?)),
            None => self.rules(catalog)?,
        };
        if arena.versions() != self.declaration.versions {
            return Err(changed(format!("the rules or openings of {}", self.declaration.game)));
        }
        for player in &self.declaration.players {
            if let Some(engine) = &player.engine {
                let program = engine.program.locate(folder, |_, error| error)?;
                arena.enter_engine(
                    program,
                    engine.manner.clone(),
                    engine.timing,
                    player.strength,
                )?;
                continue;
            }
            let mut settings = Settings::stored(&player.settings, &self.files);
            if arena.enter(&player.bot, &mut settings, player.strength)?.version != player.version {
                return Err(changed(format!("the bot `{}`", player.bot)));
            }
        }
        Ok(arena)
    }
}
