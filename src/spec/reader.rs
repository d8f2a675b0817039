//! Reads what ladders, checks and matches have in common: the game, the players and the openings.

use std::collections::BTreeMap;
use std::path::{self, Path};
use std::sync::Arc;

use super::program::{self, ProgramReader};
use super::seating::{self, Seating};
use super::softmax::{self, SoftmaxReader};
use super::sources::Sources;
use super::{Adjudication, EngineSpec, Openings, Order, Pairing, PlayerKind, PlayerSpec, RunSpec};
use super::{Section, adjudication, book, engine};
use crate::catalog::{Catalog, DRIVER, REFEREE};
use crate::error::{Error, Result};
use crate::game_api::outside::OutsideReferee;
use crate::game_api::{
    BotInfo, Files, Limits, OPTIONS, Referee, Settings, Strength, Values, Versions,
};
use crate::option::ENGINE;
use crate::program::Program;
use crate::search::MAX_DEPTH;
use crate::stats::elo::RATINGS;
use crate::stats::stopping_rule::StoppingRule;
use crate::text::number::ShareRange;

/// The newest format of ladder and match files that this release reads.
const FORMAT: u64 = 1;

/// The largest budget, which is days for one move.
const MAX_NODES: u64 = 1_000_000_000_000;

/// The top-level keys that every kind of file has.
const TOP_KEYS: [&str; 11] = [
    "format",
    "name",
    "game",
    "seed",
    "rules",
    "driver",
    "referee",
    "inputs",
    "player",
    "openings",
    "adjudication",
];

/// The keys that every player has.
const PLAYER_KEYS: [&str; 7] =
    ["name", "bot", "nodes", "depth", "random_moves", "anchor", "anchor_error"];

/// What the players are to each other, which decides how those without a name are named.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Named by what sets it apart from the defaults. Two of one name are an error.
    Rung,
    /// A player of a match or a check. It is named by its program or bot too, and numbered if need
    /// be.
    Entrant,
    /// As an entrant, but it plays itself.
    SelfPlayer,
}

/// Who knows the game's rules.
enum Rules {
    Referee(Box<dyn Referee>),
    Driver(Program),
}

/// A [`RunSpec`] that is being read.
pub struct SpecReader<'a> {
    pub spec: RunSpec,
    top: &'a Section,
    /// The file, whose name is the run's default name.
    path: &'a Path,
    rules: Rules,
    /// Every key that some player could have.
    player_keys: Vec<String>,
    /// The keys that some bot of the file reads, if a default could be meant for it.
    bot_settings: Vec<String>,
    programs: ProgramReader<'a>,
}

/// Refuses a newer format, and then any top-level key that is neither common nor one of `own_keys`.
pub fn check_top(top: &Section, own_keys: &[&str]) -> Result<()> {
    if let Some(format) = top.count("format", 1..=u32::MAX.into())?.filter(|&n| n > FORMAT) {
        return Err(top.error_at("format", Error::newer_format("file", format, FORMAT)));
    }
    top.allow(&[&TOP_KEYS[..], own_keys].concat())
}

/// The folder that the paths in the file at `path` are relative to.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

impl<'a> SpecReader<'a> {
    /// Reads `game`, and `[rules]`, `[driver]` or `[referee]`, from the top level of the file at `path`.
    pub fn new(top: &'a Section, path: &'a Path, catalog: &Catalog) -> Result<Self> {
        let game = top.text("game")?.ok_or_else(|| {
            Error::input("the file names no game").help("add `game = \"xiangqi\"` at the top")
        })?;
        let game = catalog.name_of(&game).map_err(|error| top.error_at("game", error))?;
        let (folder, mut spec) = (folder_of(path), empty_spec(game, folder_of(path), catalog));
        let mut programs = ProgramReader::new(folder, top, Arc::clone(&spec.sources.inputs));
        let is_outside = game == REFEREE && catalog.names().all(|name| name != REFEREE);
        if !is_outside {
            let help = "remove it, or set the game to `referee`";
            top.refuse("referee", "`referee` is for an outside referee", help)?;
        }
        if game != DRIVER {
            top.refuse(
                "driver",
                "`driver` is for a driver",
                "remove it, or set the game to `driver`",
            )?;
        }
        let rules = if is_outside {
            top.refuse("rules", "a referee has its own rules", "pass them in its `args`")?;
            let table = with_default_program(top.table("referee")?);
            let (referee, read) = table.read_settings(folder, "", OutsideReferee::new)?;
            table.allow(&[program::KEYS.map(String::from).into(), read.asked].concat())?;
            (spec.outside_referee, spec.rules) = (Some(programs.read(&table)?.0), read.resolved);
            Rules::Referee(Box::new(referee))
        } else if game == DRIVER {
            let help = "pass them in its `args`, or in `options`";
            top.refuse("rules", "a driver has its own rules", help)?;
            top.refuse("adjudication", "a driver ends its own games", "remove this")?;
            let table = top.table("driver")?;
            table.allow(&[&program::KEYS[..], &seating::KEYS].concat())?;
            spec.seating = Seating::read(&table)?;
            let (driver, program) = programs.read(&table)?;
            spec.driver = Some(driver);
            Rules::Driver(program)
        } else {
            let table = top.table("rules")?;
            let (referee, read) =
                table.read_settings(folder, "", |rules| catalog.referee(game, rules))?;
            table.allow(&read.asked)?;
            read.paths.iter().for_each(|path| spec.sources.inputs.add_loaded(path));
            (spec.versions, spec.rules, spec.files) =
                (referee.versions(), read.resolved, read.files);
            Rules::Referee(referee)
        };
        Ok(Self {
            spec,
            top,
            path,
            rules,
            player_keys: Vec::new(),
            bot_settings: Vec::new(),
            programs,
        })
    }

    /// The bot of a player that names none.
    pub fn default_bot(&self) -> &'static str {
        match &self.rules {
            Rules::Referee(referee) => referee.bots()[0].name,
            Rules::Driver(_) => DRIVER,
        }
    }

    /// Adds the players of the tables `[[key]]`, of which there may be up to `most`. Only self-play needs
    /// fewer than two.
    pub fn add_players(&mut self, key: &str, most: usize, role: Role) -> Result<()> {
        let top = self.top;
        let (defaults, players) = (top.table("player")?, top.tables(key)?);
        let (whole, help) = match role {
            Role::Rung => {
                ("ladder", "add a [[rung]] table for each level, weakest first, with its `nodes`")
            }
            Role::Entrant | Role::SelfPlayer => (
                "match",
                &*format!(
                    "give {ENGINE}, or an [[engine]] table, for each player; or choose the tournament `self-play`"
                ),
            ),
        };
        if let Some(extra) = players.get(most) {
            let error = Error::input(format!("a {whole} has at most {most} {key}s"));
            return Err(error.help("split it in two").at(extra.span.clone()));
        }
        if softmax::KEYS.iter().any(|key| defaults.has(key)) {
            players.iter().for_each(|player| self.note_bot_settings(&player.over(&defaults)));
        }
        players.iter().try_for_each(|player| self.add_player(player, &defaults, role))?;
        if players.len() < if role == Role::SelfPlayer { 1 } else { 2 } {
            let error =
                Error::input(format!("a {whole} needs two {key}s and this has {}", players.len()));
            return Err(top.error_at(key, error.help(help)));
        }
        if self.spec.programs().next().is_none() {
            top.refuse("inputs", "`inputs` is for programs, and no player is one", "remove it")?;
        }
        self.check_defaults(&defaults)
    }

    /// Adds to `bot_settings`. Any error is raised later, when the player is added.
    fn note_bot_settings(&mut self, section: &Section) {
        let mut keys = Vec::new();
        if section.has("bot") || !section.has("cmd") {
            let _ = self.read_bot(section, &mut keys);
        }
        self.bot_settings.extend(keys);
    }

    /// Adds the player that `own` describes. A rung may have a `weight` too, which is left unread.
    pub fn add_player(&mut self, own: &Section, defaults: &Section, role: Role) -> Result<()> {
        let section = own.over(defaults);
        let random_moves = section.share("random_moves", ShareRange(0.0, 1.0))?.unwrap_or(0.0);
        let limits = Limits {
            nodes: section.count("nodes", 1..=MAX_NODES)?,
            depth: section.count("depth", 1..=MAX_DEPTH.into())?.map(|depth| depth as u32),
        };
        let weight = (role == Role::Rung).then_some("weight");
        let mut keys = Vec::from_iter(PLAYER_KEYS.into_iter().chain(weight).map(String::from));
        let (kind, bot) = if is_engine(own, defaults)? {
            keys.extend(program::KEYS.into_iter().chain(engine::KEYS).map(String::from));
            (PlayerKind::Engine(Box::new(self.read_engine(&section)?)), None)
        } else {
            self.read_bot(&section, &mut keys)?
        };
        if let PlayerKind::Bot { .. } = kind {
            for key in ["movetime", "tc"] {
                own.refuse(key, "a built-in bot has no clock", "give it `nodes` or `depth`")?;
            }
            keys.push("cmd".to_owned());
        }
        let softmax = SoftmaxReader {
            own,
            defaults,
            kind: &kind,
            bot_applies: bot.is_some_and(|bot| bot.applies_softmax),
            own_settings: &keys,
            bot_settings: &self.bot_settings,
        };
        let [temperature, max_loss] = softmax::KEYS.map(|key| softmax.read(key));
        let strength =
            Strength { limits, random_moves, temperature: temperature?, max_loss: max_loss? };
        keys.extend(softmax::KEYS.map(String::from));
        own.allow(&keys)?;
        let mut player = PlayerSpec { name: String::new(), strength, kind };
        let needs_limit = bot.is_some_and(|bot| bot.needs_limit)
            || player.engine().is_some_and(EngineSpec::needs_limit);
        if needs_limit && limits == Limits::default() {
            // A misspelt default is the likelier cause.
            defaults.allow(&keys)?;
            return Err(missing_limit(&player).at(own.span.clone()));
        }
        player.name = self.name(&player, own, role)?;
        self.read_anchor(own, &player.name)?;
        self.spec.players.push(player);
        self.player_keys.extend(keys);
        Ok(())
    }

    /// Reads a player's stated rating, and the error that it has if it is an estimate.
    fn read_anchor(&mut self, own: &Section, name: &str) -> Result<()> {
        let Some(elo) = own.number("anchor", RATINGS)? else {
            let help = "add `anchor`, or remove this";
            return own.refuse("anchor_error", "`anchor_error` is the error of an `anchor`", help);
        };
        self.spec.anchors.insert(name.to_owned(), elo);
        if let Some(error) = own.number("anchor_error", 0.0..=*RATINGS.end())? {
            self.spec.anchor_errors.insert(name.to_owned(), error);
        }
        Ok(())
    }

    fn read_engine(&mut self, section: &Section) -> Result<EngineSpec> {
        let protocols = match &self.rules {
            Rules::Referee(referee) => referee.player_protocols(),
            Rules::Driver(_) => Err(Error::input("no engine protocol exists for a driver's game")
                .help("the driver plays both sides: tell it apart by `options`")),
        };
        let protocols = protocols.map_err(|error| section.error_at("cmd", error))?;
        EngineSpec::read(section, &protocols, &mut self.programs)
    }

    /// Reads a bot, or else one side of a driver. Adds its own keys to `keys`.
    fn read_bot(
        &mut self,
        section: &Section,
        keys: &mut Vec<String>,
    ) -> Result<(PlayerKind, Option<BotInfo>)> {
        let name = section.text("bot")?.unwrap_or_else(|| self.default_bot().to_owned());
        let configure = |settings: &mut Settings| match &mut self.rules {
            Rules::Referee(referee) => referee.add_bot(&name, settings).map(|(_, bot)| Some(bot)),
            Rules::Driver(_) if name == DRIVER => settings.options().map(|_| None),
            Rules::Driver(_) => Err(Error::input("a driver's rungs take no `bot`")
                .help(format!("pass it on instead: options = {{ bot = \"{name}\" }}"))),
        };
        let (bot, read) = section.read_settings(folder_of(self.path), "bot", configure)?;
        if let (Rules::Driver(program), Some(driver)) = (&self.rules, &mut self.spec.driver) {
            let added =
                self.programs.add_referenced_files(driver, &read.resolved[OPTIONS], program);
            added.map_err(|error| section.error_at(OPTIONS, error))?;
        }
        read.paths.iter().for_each(|path| self.spec.sources.inputs.add_loaded(path));
        keys.extend(read.asked);
        self.spec.files.extend(read.files);
        let settings = read.resolved;
        Ok(match bot {
            Some(bot) => {
                let name = bot.name.to_owned();
                (PlayerKind::Bot { name, version: bot.version, settings }, Some(bot))
            }
            None => (PlayerKind::Driver { settings }, None),
        })
    }

    /// Refuses a default that no player has a use for.
    pub fn check_defaults(&mut self, defaults: &Section) -> Result<()> {
        defaults.refuse("name", "players cannot share a name", "give each its own")?;
        for key in ["anchor", "anchor_error"] {
            defaults.refuse(key, "players cannot share a rating", "give it to one player")?;
        }
        self.player_keys.sort();
        self.player_keys.dedup();
        defaults.allow(&self.player_keys)
    }

    /// Reads the rest of the file, once the players have been added.
    pub fn finish(
        self,
        pairings: Vec<Pairing>,
        stopping_rule: Option<StoppingRule>,
        max_games: u64,
    ) -> Result<RunSpec> {
        let Self { mut spec, top, path, rules, .. } = self;
        let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        spec.name = top.name("name")?.unwrap_or_else(stem);
        // Books are often sorted, which would mislead a test that may stop early.
        let order = if stopping_rule.is_some() { Order::Random } else { Order::Sequential };
        let referee = if let Rules::Referee(referee) = &rules { Some(&**referee) } else { None };
        let (openings, book) = book::read(
            &top.table("openings")?,
            order,
            folder_of(path),
            referee,
            &spec.sources.inputs,
        )?;
        spec.book_name = book.as_ref().map(|book| book.name());
        spec.sources.book = book.map(Arc::new);
        Ok(RunSpec {
            seed: top.count("seed", 0..=u64::MAX)?.unwrap_or(spec.seed),
            adjudication: adjudication::read(
                &top.table("adjudication")?,
                &spec.game,
                folder_of(path),
            )?,
            openings,
            pairings,
            stopping_rule,
            max_games: max_games.next_multiple_of(spec.seating().games() as u64),
            ..spec
        })
    }
}

impl RunSpec {
    /// A game with the players in the tables `[[engine]]`, however few, and with no pairings. It
    /// serves to ask the referee or a player about a position.
    pub(crate) fn read_players(top: &Section, catalog: &Catalog) -> Result<Self> {
        let game = top.text("game")?.unwrap_or_default();
        catalog.check_refereed(&game).map_err(|error| top.error_at("game", error))?;
        let mut reader = SpecReader::new(top, Path::new(""), catalog)?;
        for player in top.tables("engine")? {
            reader.add_player(player, &Section::default(), Role::Entrant)?;
        }
        Ok(reader.spec)
    }
}

/// A `[referee]` with a `variant` and no `cmd` is the one in the Python package.
fn with_default_program(mut table: Section) -> Section {
    if table.has("variant") && !table.has("cmd") {
        table.insert(&["cmd"], crate::program::python().into());
        table.insert(&["args"], serde_json::json!(["-m", "rungs.variants"]));
    }
    table
}

fn empty_spec(game: &str, folder: &Path, catalog: &Catalog) -> RunSpec {
    let folder = path::absolute(Path::new(".").join(folder)).unwrap_or_default();
    RunSpec {
        game: game.to_owned(),
        driver: None,
        outside_referee: None,
        seating: None,
        versions: Versions { rules: 1, openings: 1 },
        rules: Values::new(),
        seed: 1,
        openings: Openings::Seed,
        adjudication: Adjudication::default(),
        players: Vec::new(),
        pairings: Vec::new(),
        stopping_rule: None,
        name: String::new(),
        max_games: 0,
        book_name: None,
        files: Files::new(),
        anchors: BTreeMap::new(),
        anchor_errors: BTreeMap::new(),
        driver_varies: false,
        has_unchecked_games: false,
        engines_vary: false,
        unverified_pairs: Vec::new(),
        sources: Sources { catalog: catalog.clone(), folder, book: None, inputs: Arc::default() },
    }
}

fn missing_limit(player: &PlayerSpec) -> Error {
    let (who, limits) = match player.engine() {
        Some(engine) => {
            (format!("engine `{}`", engine.program.cmd), "`nodes`, `depth`, `movetime` or `tc`")
        }
        None => (format!("bot `{}`", player.bot()), "`nodes`, `depth` or both"),
    };
    Error::input(format!("the {who} needs a limit")).help(format!("give it {limits}"))
}

/// A player's own `bot` or `cmd` takes precedence over a default one.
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
