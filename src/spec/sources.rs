//! What a [`RunSpec`] refers to but does not store: its game's code, its book and its programs.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Book, Inputs, PlayerKind, PlayerSpec, ProgramSpec, RunSpec};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::game_api::outside::OutsideReferee;
use crate::game_api::{BotId, Referee, Settings};
use crate::program::Program;

/// The key of `[referee]` that names a `variants.ini`.
pub(super) const VARIANTS: &str = "variants";

/// The code and the files behind a spec. A spec that was read from a manifest has the default
/// sources, until [`RunSpec::with_sources`] gives it others.
#[derive(Clone, Default)]
pub struct Sources {
    pub catalog: Catalog,
    /// The folder that the spec's paths are relative to.
    pub folder: PathBuf,
    pub book: Option<Arc<Book>>,
    /// The files that the hash covers, which are watched during a run.
    pub inputs: Arc<Inputs>,
}

/// Two specs are equal if they ask for the same run, wherever each was read from.
impl PartialEq for Sources {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Sources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sources").field("folder", &self.folder).finish_non_exhaustive()
    }
}

impl RunSpec {
    /// A stored spec, with its game taken from `catalog` and its programs found from `folder`.
    pub(crate) fn with_sources(&self, catalog: &Catalog, folder: &Path) -> Self {
        let sources =
            Sources { catalog: catalog.clone(), folder: folder.to_owned(), ..Sources::default() };
        Self { sources, ..self.clone() }
    }

    /// A new referee for the game, with no bot added. It fails unless [`Self::has_own_rules`].
    pub(crate) fn referee(&self) -> Result<Box<dyn Referee>> {
        self.sources.catalog.referee(&self.game, &mut Settings::stored(&self.rules, &self.files))
    }

    /// The outside referee, with no program to ask yet.
    pub(crate) fn unconnected_referee(&self) -> Result<OutsideReferee> {
        OutsideReferee::new(&mut Settings::stored(&self.rules, &self.files))
    }

    /// The `variants.ini` that an outside referee and its engines are to load.
    pub(crate) fn variants_file(&self) -> Option<PathBuf> {
        self.outside_referee()?;
        let name = self.rules.get(VARIANTS)?.as_str()?;
        Some(self.sources.folder.join(name))
    }

    /// Refuses a referee whose rules or openings have changed since the spec was stored.
    pub(crate) fn check_versions(&self, referee: &dyn Referee) -> Result<()> {
        if referee.versions() != self.versions {
            return Err(other_version(format!("the rules or openings of {}", self.game)));
        }
        Ok(())
    }

    /// Adds a player's bot to `referee`. Refused if the bot has changed since the spec was stored.
    pub(crate) fn add_bot(&self, player: &PlayerSpec, referee: &mut dyn Referee) -> Result<BotId> {
        let mut settings = Settings::stored(player.settings(), &self.files);
        let (id, bot) = referee.add_bot(player.bot(), &mut settings)?;
        if matches!(player.kind, PlayerKind::Bot { version, .. } if version != bot.version) {
            return Err(other_version(format!("the bot `{}`", bot.name)));
        }
        Ok(id)
    }

    /// Finds one of the spec's programs.
    pub(crate) fn locate(&self, program: &ProgramSpec) -> Result<Program> {
        program.locate(&self.sources.folder, |_, error| error)
    }
}

fn other_version(what: String) -> Error {
    Error::input(format!("this run was played with another version of {what}"))
        .help("replay it with the release named in its manifest.json")
}
