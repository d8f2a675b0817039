//! From files and flags to a validated plan. Every error in the user's input is raised here.

mod adjudication;
mod bar;
mod baseline;
mod book;
pub(crate) mod calibration;
mod check;
mod contest;
mod engine;
mod flags;
mod inputs;
mod ladder;
mod naming;
mod players;
mod program;
mod relative_path;
mod run_spec;
mod schema;
mod section;
mod sprt;
mod starter;
pub(crate) mod stored;
mod tournament;
pub(crate) mod typed;

use std::path::Path;

pub(crate) use book::Book;
pub(crate) use contest::Contest;
pub(crate) use flags::Flags;
pub(crate) use inputs::Inputs;
pub use ladder::Ladder;
pub(crate) use relative_path::RelativePath;
pub(crate) use run_spec::{Openings, Order, Pairing, PlayerKind, PlayerSpec, RunSpec};
pub(crate) use schema::schema;
pub(crate) use starter::starter;

use crate::error::{Error, Result};
use crate::game::Settings;
use crate::play::{Arena, Catalog, Driver};

impl RunSpec {
    /// The rules alone of a stored plan, which is enough to show its games.
    pub fn rules(&self, catalog: &Catalog) -> Result<Box<dyn Arena>> {
        let declared = self;
        catalog.arena(&declared.game, &mut Settings::stored(&declared.rules, &self.files))
    }

    /// The arena that played a stored plan. Refused if its rules or bots have changed since.
    /// Programs are found from `folder`.
    pub fn arena(&self, catalog: &Catalog, folder: &Path) -> Result<Box<dyn Arena>> {
        let changed = |what: String| {
            Error::input(format!("this run was played with another version of {what}"))
                .help("replay it with the release named in its manifest.json")
        };
        let mut arena = match &self.driver {
            Some(driver) => Box::new(Driver::new(driver.locate(folder, |_, error| error)?)),
            None => self.rules(catalog)?,
        };
        if arena.versions() != self.versions {
            return Err(changed(format!("the rules or openings of {}", self.game)));
        }
        for player in &self.players {
            if let Some(engine) = player.engine() {
                let program = engine.program.locate(folder, |_, error| error)?;
                arena.enter_engine(
                    program,
                    engine.manner.clone(),
                    engine.timing,
                    player.strength,
                )?;
                continue;
            }
            let mut settings = Settings::stored(player.settings(), &self.files);
            let bot = arena.enter(player.bot(), &mut settings, player.strength)?;
            if matches!(player.kind, PlayerKind::Bot { version, .. } if version != bot.version) {
                return Err(changed(format!("the bot `{}`", player.bot())));
            }
        }
        Ok(arena)
    }
}
