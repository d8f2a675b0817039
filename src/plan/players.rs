//! A game's rules and its players, from the tables that describe them.

use std::path::Path;

use super::PlayerSpec;
use super::section::Section;
use crate::arena::{Arena, Catalog, Strength};
use crate::error::{Error, Result};
use crate::game::{Files, Limits, OPTIONS, Values};
use crate::search::MAX_DEPTH;
use crate::text::number::{Shares, chosen_percent, counted};

/// The largest budget: days for one move.
const MAX_NODES: u64 = 1_000_000_000_000;

/// The keys of a player that every bot has.
const KEYS: [&str; 4] = ["bot", "nodes", "depth", "random_moves"];

/// An arena that players are being read into.
pub struct Field<'a> {
    pub arena: Box<dyn Arena>,
    pub rules: Values,
    pub players: Vec<PlayerSpec>,
    pub files: Files,
    /// Every key that some player could have.
    pub keys: Vec<String>,
    folder: &'a Path,
}

impl<'a> Field<'a> {
    /// A field of a game whose rules are not ours. Files that settings name are found from `folder`.
    pub fn new(arena: Box<dyn Arena>, folder: &'a Path) -> Self {
        let (rules, files, keys) = (Values::new(), Files::new(), KEYS.map(String::from).into());
        Self { arena, rules, players: Vec::new(), files, keys, folder }
    }

    /// A field of a game in `catalog`, under `rules`.
    pub fn refereed(
        catalog: &Catalog,
        game: &str,
        rules: &Section,
        folder: &'a Path,
    ) -> Result<Self> {
        let (arena, read) = rules.lend(folder, "", |rules| catalog.arena(game, rules))?;
        rules.allow(&read.asked)?;
        Ok(Self { rules: read.declared, files: read.files, ..Self::new(arena, folder) })
    }

    /// Adds the player that `own` describes. It may have `other_keys` too, which are left unread.
    pub fn enter(&mut self, own: &Section, defaults: &Section, other_keys: &[&str]) -> Result<()> {
        let section = own.over(defaults);
        let random_moves = section.share("random_moves", Shares(0.0, 1.0))?.unwrap_or(0.0);
        let limits = Limits {
            nodes: section.count("nodes", 1..=MAX_NODES)?,
            depth: section.count("depth", 1..=MAX_DEPTH.into())?.map(|depth| depth as u32),
        };
        let strength = Strength { limits, random_moves };
        let default_bot = self.arena.bots()[0].name;
        let bot = section.text("bot")?.unwrap_or_else(|| default_bot.to_owned());
        let (bot, read) = section
            .lend(self.folder, "bot", |settings| self.arena.enter(&bot, settings, strength))?;

        let mut keys = [&KEYS[..], other_keys].concat();
        keys.extend(read.asked.iter().map(String::as_str));
        own.allow(&keys)?;
        if bot.budgeted && limits == Limits::default() {
            // A misspelt default is the likelier cause.
            defaults.allow(&keys)?;
            return Err(Error::input(format!("the bot `{}` needs a limit", bot.name))
                .help("give it `nodes`, `depth` or both")
                .at(own.span.clone()));
        }
        let describe = || describe(bot.name, default_bot, strength, &read.declared);
        let name = own.name("name")?.unwrap_or_else(describe);
        if self.players.iter().any(|player| player.name == name) {
            let error = Error::input(format!("two rungs are named `{name}`"));
            return Err(own.blame("name", error.help("give each rung a `name` of its own")));
        }
        let (bot, version, settings) = (bot.name.to_owned(), bot.version, read.declared);
        self.players.push(PlayerSpec { name, bot, version, strength, settings });
        self.files.extend(read.files);
        for key in read.asked {
            if !self.keys.contains(&key) {
                self.keys.push(key);
            }
        }
        Ok(())
    }
}

/// The name of a player that was given none. Seeds derive from names, so this wording is fixed.
fn describe(bot: &str, default_bot: &str, strength: Strength, settings: &Values) -> String {
    let Strength { limits, random_moves } = strength;
    let parts = [
        (bot != default_bot).then(|| bot.to_owned()),
        limits.nodes.map(|nodes| counted(nodes, "node").replace(',', "")),
        limits.depth.map(|depth| format!("depth {depth}")),
        (random_moves > 0.0).then(|| format!("{} random", chosen_percent(random_moves))),
    ];
    let mut parts: Vec<String> = parts.into_iter().flatten().collect();
    if parts.is_empty() {
        let options = settings.get(OPTIONS).and_then(|options| options.as_object()).into_iter();
        let word = |(key, value)| {
            format!("{key}={value}").replace(|c: char| c == '"' || c.is_control(), "")
        };
        parts.extend(options.flatten().map(word));
    }
    if parts.is_empty() { bot.to_owned() } else { parts.join(" ") }
}
