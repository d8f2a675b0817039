//! Fills a [`RunSpec`] in code.

use std::path::Path;

use serde_json::Value;

use super::{RunSpec, Section, ladder};
use crate::catalog::Catalog;
use crate::error::Result;
use crate::game_api::OPTIONS;

/// A player, or another table of keys, as a ladder file would have it.
///
/// The usual keys have methods, and [`Keys::with`] sets any other.
#[derive(Clone, Default)]
#[must_use]
pub struct Keys(Section);

impl Keys {
    /// No keys. As a player, that is the game's default bot.
    pub fn new() -> Self {
        Self::default()
    }

    /// A player that is the bot called `name`.
    pub fn bot(name: &str) -> Self {
        Self::new().with("bot", name)
    }

    /// An engine or a driver, which `cmd` starts.
    pub fn program(cmd: &str, args: &[&str]) -> Self {
        Self::new().with("cmd", cmd).with("args", args)
    }

    /// Names the player.
    pub fn name(self, name: &str) -> Self {
        self.with("name", name)
    }

    /// Gives the player a budget of `nodes` a move.
    pub fn nodes(self, nodes: u64) -> Self {
        self.with("nodes", nodes)
    }

    /// Sets an engine's option, or one that is passed on to a driver.
    pub fn option(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.0.insert(&[OPTIONS, name], value.into());
        self
    }

    /// Sets `key` to a number, a truth value, a text or a list.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(&[&key.to_ascii_lowercase()], value.into());
        self
    }
}

/// Builds a [`RunSpec`], which is checked as a file is. Paths are relative to the current folder.
///
/// ```
/// use rungs::{Catalog, Keys, RunSpec};
///
/// let builder = RunSpec::builder("gomoku")
///     .table("rules", Keys::new().with("rule", "renju"))
///     .player(Keys::new().nodes(400))
///     .player(Keys::bot("random"));
/// let spec = builder.build_match(20, &Catalog::default())?;
/// assert_eq!(spec.name(), "match");
/// # Ok::<(), rungs::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct SpecBuilder {
    top: Section,
    players: Vec<Section>,
}

impl RunSpec {
    /// Starts a spec of the game called `game`.
    pub fn builder(game: &str) -> SpecBuilder {
        SpecBuilder { top: Section::default(), players: Vec::new() }.with("game", game)
    }
}

impl SpecBuilder {
    /// Adds a player. A ladder's players go weakest first, and a check's candidate goes before its
    /// baseline.
    pub fn player(mut self, player: Keys) -> Self {
        self.players.push(player.0);
        self
    }

    /// Sets a top-level key, such as `name`, `seed` or `tournament`.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.top.insert(&[&key.to_ascii_lowercase()], value.into());
        self
    }

    /// Sets a table, such as `rules`, `driver`, `openings`, `bar` or `sprt`. A table inside another
    /// has a dotted name, such as `adjudication.resign`.
    pub fn table(mut self, name: &str, keys: Keys) -> Self {
        let path: Vec<&str> = name.split('.').collect();
        self.top.set_table(&path, keys.0);
        self
    }

    /// A ladder in which each player must score at least `score` against the one before.
    pub fn build_ladder(mut self, score: f64, catalog: &Catalog) -> Result<super::Ladder> {
        self.top.insert(&["bar", "score"], score.into());
        ladder::read(&self.into_section("rung"), Path::new("ladder"), catalog)
    }

    /// A check of two players by SPRT. A candidate that is `elo0` ahead should fail, and one that is
    /// `elo1` ahead should pass.
    pub fn build_check(mut self, elo0: f64, elo1: f64, catalog: &Catalog) -> Result<RunSpec> {
        self.top.insert(&["sprt", "elo0"], elo0.into());
        self.top.insert(&["sprt", "elo1"], elo1.into());
        RunSpec::read_check(&self.into_section("engine"), Path::new("check"), catalog)
    }

    /// A match or a tournament, with so many `games` in each pairing.
    pub fn build_match(self, games: u64, catalog: &Catalog) -> Result<RunSpec> {
        let top = self.with("games", games).into_section("engine");
        RunSpec::read_match(&top, Path::new("match"), catalog)
    }

    /// The top level of the file that this stands for, with the players as `[[players_key]]`.
    fn into_section(mut self, players_key: &str) -> Section {
        for player in self.players {
            self.top.push_table(players_key, player);
        }
        self.top
    }
}
