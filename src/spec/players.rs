//! A game's rules and its players, from the tables that describe them.

use std::collections::BTreeMap;
use std::path::Path;

use super::engine::{self, EngineSpec};
use super::program::{self, ProgramSpec, Reader};
use super::section::Section;
use super::{PlayerKind, PlayerSpec};
use crate::engine::Program;
use crate::error::{Error, Result};
use crate::game::{Files, Limits, OPTIONS, Values};
use crate::play::{Arena, BotInfo, Catalog, DRIVER, Driver, Strength};
use crate::search::MAX_DEPTH;
use crate::stats::elo::RATINGS;
use crate::text::number::ShareRange;

/// The largest budget: days for one move.
const MAX_NODES: u64 = 1_000_000_000_000;

/// The keys that every player has.
const KEYS: [&str; 6] = ["name", "bot", "nodes", "depth", "random_moves", "anchor"];

/// What stands for the bot of a player that is a program of its own.
const ENGINE: BotInfo = BotInfo { name: "engine", version: 1, budgeted: true };

/// What the players are to each other, which decides how those without a name are named.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Named by what sets it apart from the defaults. Two of one name are an error.
    Rung,
    /// Named by its program or bot too, and numbered if need be.
    Entrant,
}

/// An arena that players are being read into.
pub struct Field<'a> {
    pub game: &'static str,
    pub arena: Box<dyn Arena>,
    pub rules: Values,
    pub driver: Option<(ProgramSpec, Program)>,
    pub players: Vec<PlayerSpec>,
    pub files: Files,
    pub anchors: BTreeMap<String, f64>,
    /// Every key that some player could have.
    keys: Vec<String>,
    pub(super) reader: Reader<'a>,
}

impl<'a> Field<'a> {
    /// Reads `game`, and `[rules]` or `[driver]`. The files that they name are found from `folder`.
    pub fn read(top: &'a Section, folder: &'a Path, catalog: &Catalog) -> Result<Self> {
        let game = top.text("game")?.ok_or_else(|| {
            Error::input("the file names no game").help("add `game = \"xiangqi\"` at the top")
        })?;
        let game = catalog.name_of(&game).map_err(|error| top.blame("game", error))?;
        let mut reader = Reader::new(folder, top);
        let (arena, rules, files, driver): (Box<dyn Arena>, _, _, _) = if game == DRIVER {
            top.refuse(
                "rules",
                "a driver has its own rules",
                "pass them in its `args`, or in `options`",
            )?;
            top.refuse("adjudication", "a driver ends its own games", "remove this")?;
            let table = top.table("driver")?;
            table.allow(&program::KEYS)?;
            let (spec, program) = reader.read(&table)?;
            (
                Box::new(Driver::new(program.clone())),
                Values::new(),
                Files::new(),
                Some((spec, program)),
            )
        } else {
            top.refuse(
                "driver",
                "`driver` is for a driver",
                "remove it, or set the game to `driver`",
            )?;
            let table = top.table("rules")?;
            let (arena, read) = table.lend(folder, "", |rules| catalog.arena(game, rules))?;
            table.allow(&read.asked)?;
            read.paths.iter().for_each(|path| reader.inputs.add_loaded(path));
            (arena, read.declared, read.files, None)
        };
        Ok(Self {
            game,
            arena,
            rules,
            driver,
            players: Vec::new(),
            files,
            anchors: BTreeMap::new(),
            keys: Vec::new(),
            reader,
        })
    }

    /// Adds the player that `own` describes. A rung may have a `weight` too, which is left unread.
    pub fn enter(&mut self, own: &Section, defaults: &Section, role: Role) -> Result<()> {
        let section = own.over(defaults);
        let random_moves = section.share("random_moves", ShareRange(0.0, 1.0))?.unwrap_or(0.0);
        let limits = Limits {
            nodes: section.count("nodes", 1..=MAX_NODES)?,
            depth: section.count("depth", 1..=MAX_DEPTH.into())?.map(|depth| depth as u32),
        };
        let strength = Strength { limits, random_moves };
        let mut keys: Vec<String> = KEYS
            .into_iter()
            .chain((role == Role::Rung).then_some("weight"))
            .map(String::from)
            .collect();
        let (bot, settings, engine) = if is_engine(own, defaults)? {
            keys.extend(program::KEYS.into_iter().chain(engine::KEYS).map(String::from));
            (ENGINE, Values::new(), Some(self.enter_engine(&section, strength)?))
        } else {
            let (bot, settings) = self.enter_bot(&section, strength, &mut keys)?;
            if self.driver.is_none() {
                for key in ["movetime", "tc"] {
                    own.refuse(key, "a built-in bot has no clock", "give it `nodes` or `depth`")?;
                }
                keys.push("cmd".to_owned());
            }
            (bot, settings, None)
        };
        own.allow(&keys)?;
        let timing = engine.as_ref().and_then(|engine| engine.timing);
        if bot.budgeted && limits == Limits::default() && timing.is_none() {
            // A misspelt default is the likelier cause.
            defaults.allow(&keys)?;
            let (who, limits) = match &engine {
                Some(engine) => (
                    format!("engine `{}`", engine.program.cmd),
                    "`nodes`, `depth`, `movetime` or `tc`",
                ),
                None => (format!("bot `{}`", bot.name), "`nodes`, `depth` or both"),
            };
            let error =
                Error::input(format!("the {who} needs a limit")).help(format!("give it {limits}"));
            return Err(error.at(own.span.clone()));
        }
        let kind = match engine {
            Some(engine) => PlayerKind::Engine(engine),
            None if self.driver.is_some() => PlayerKind::Driver { settings },
            None => PlayerKind::Bot { name: bot.name.to_owned(), version: bot.version, settings },
        };
        let mut player = PlayerSpec { name: String::new(), strength, kind };
        player.name = self.name(&player, own, role)?;
        self.anchors.extend(own.number("anchor", RATINGS)?.map(|elo| (player.name.clone(), elo)));
        self.players.push(player);
        self.keys.extend(keys);
        Ok(())
    }

    fn enter_engine(&mut self, section: &Section, strength: Strength) -> Result<EngineSpec> {
        let family =
            self.arena.family_for_engines().map_err(|error| section.blame("cmd", error))?;
        let (spec, program) = EngineSpec::read(section, family, &mut self.reader)?;
        self.arena.enter_engine(program, spec.manner.clone(), spec.timing, strength)?;
        Ok(spec)
    }

    /// Adds the bot's own keys to `keys`.
    fn enter_bot(
        &mut self,
        section: &Section,
        strength: Strength,
        keys: &mut Vec<String>,
    ) -> Result<(BotInfo, Values)> {
        let bot = section.text("bot")?.unwrap_or_else(|| self.arena.bots()[0].name.to_owned());
        let enter = |settings: &mut _| self.arena.enter(&bot, settings, strength);
        let (bot, read) = section.lend(self.reader.folder, "bot", enter)?;
        if let (Some((spec, program)), Some(options)) =
            (&mut self.driver, read.declared.get(OPTIONS))
        {
            self.reader
                .add_named(spec, options, program)
                .map_err(|error| section.blame(OPTIONS, error))?;
        }
        read.paths.iter().for_each(|path| self.reader.inputs.add_loaded(path));
        keys.extend(read.asked);
        self.files.extend(read.files);
        Ok((bot, read.declared))
    }

    /// Refuses a default that no player has a use for.
    pub fn check_defaults(&mut self, defaults: &Section) -> Result<()> {
        defaults.refuse("name", "players cannot share a name", "give each its own")?;
        defaults.refuse("anchor", "players cannot share a rating", "give it to one player")?;
        self.keys.sort();
        self.keys.dedup();
        defaults.allow(&self.keys)
    }
}

/// A player's own `bot` or `cmd` outranks a default one.
fn is_engine(own: &Section, defaults: &Section) -> Result<bool> {
    let Some(section) = [own, defaults].into_iter().find(|keys| keys.has("bot") || keys.has("cmd"))
    else {
        return Ok(false);
    };
    if section.has("bot") {
        section.refuse("cmd", "a player is a `bot` or a `cmd`, not both", "remove one")?;
    }
    Ok(section.has("cmd"))
}
