//! Reads what ladders, checks and matches have in common: the game, the players and the openings.

use std::collections::BTreeMap;
use std::path::{self, Path};
use std::sync::Arc;

use super::finish::{read_finish, read_opening_temperature};
use super::key::{Key, names};
use super::played_by::PlayedBy;
use super::program::ProgramReader;
use super::review::ReviewPlan;
use super::seating::Seating;
use super::softmax::{SoftmaxReader, check_default_prior_weight};
use super::sources::{Sources, VARIANTS};
use super::{Adjudication, EngineSpec, Openings, Order, Pairing, PlayerKind, PlayerSpec, RunSpec};
use super::{Section, adjudication, book, keys};
use crate::catalog::{Catalog, DRIVER, REFEREE};
use crate::error::{Error, Result};
use crate::game_api::outside::{OutsideReferee, shares_notation, usual_protocol};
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
pub(super) const MAX_NODES: u64 = 1_000_000_000_000;

/// What the players are to each other, which decides how those without a name are named.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A level of a ladder. It is named by what sets it apart from the defaults, and two rungs with
    /// one name are an error.
    Rung,
    /// A player of a match or a check. Its name also has its program or bot, and a number if another
    /// player has the same name.
    Entrant,
    /// A player of a match that plays itself. It is named as an entrant is.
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
pub fn check_top(top: &Section, own_keys: &[Key]) -> Result<()> {
    if let Some(format) = top.count("format", 1..=u32::MAX.into())?
        && format > FORMAT
    {
        return Err(top.error_at("format", Error::newer_format("file", format, FORMAT)));
    }
    top.allow(&[keys::TOP, own_keys].concat())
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
        let folder = folder_of(path);
        let mut spec = empty_spec(game, folder, catalog);
        let mut programs = ProgramReader::new(folder, top, Arc::clone(&spec.sources.inputs));

        // A catalog may have a game of its own that is called `referee`.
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
            read_outside_referee(top, folder, &mut programs, &mut spec)?
        } else if game == DRIVER {
            read_driver(top, &mut programs, &mut spec)?
        } else {
            read_built_in_rules(top, folder, catalog, &mut spec)?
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
        let defaults = top.table("player")?;
        let players = top.tables(key)?;
        let kind_of_run = if role == Role::Rung { "ladder" } else { "match" };
        if let Some(extra) = players.get(most) {
            let error = Error::input(format!("a {kind_of_run} has at most {most} {key}s"));
            return Err(error.help("split it in two").at(extra.span.clone()));
        }

        if keys::SOFTMAX.iter().any(|key| defaults.has(key.name)) {
            for player in players {
                self.note_bot_settings(&player.over(&defaults));
            }
        }
        for player in players {
            self.add_player(player, &defaults, role)?;
        }

        let fewest = if role == Role::SelfPlayer { 1 } else { 2 };
        let count = players.len();
        if count < fewest {
            let message = format!("a {kind_of_run} needs two {key}s and this has {count}");
            let error = Error::input(message).help(how_to_add_players(role));
            return Err(top.error_at(key, error));
        }
        if self.spec.programs().next().is_none() {
            top.refuse("inputs", "`inputs` is for programs, and no player is one", "remove it")?;
        }
        check_default_prior_weight(&defaults, &self.spec.players, &self.bot_settings)?;
        self.check_defaults(&defaults)
    }

    /// Adds the keys that this player's bot reads to `bot_settings`. Any error is raised later, when
    /// the player is added.
    fn note_bot_settings(&mut self, section: &Section) {
        let mut read_keys = Vec::new();
        if section.has("bot") || !section.has("cmd") {
            let _ = self.read_bot(section, &mut read_keys);
        }
        self.bot_settings.extend(read_keys);
    }

    /// Adds the player that `own` describes. A rung may have a `weight` too, which is left unread.
    pub fn add_player(&mut self, own: &Section, defaults: &Section, role: Role) -> Result<()> {
        let section = own.over(defaults);
        let random_moves = section.share("random_moves", ShareRange(0.0, 1.0))?.unwrap_or(0.0);
        let limits = Limits {
            nodes: section.count("nodes", 1..=MAX_NODES)?,
            depth: section.count("depth", 1..=MAX_DEPTH.into())?.map(|depth| depth as u32),
        };

        let mut allowed = names(keys::PLAYER);
        if role == Role::Rung {
            allowed.extend(names(keys::RUNG));
        }
        let (kind, bot) = if is_engine(own, defaults)? {
            allowed.extend(names(keys::PROGRAM));
            allowed.extend(names(keys::ENGINE));
            (PlayerKind::Engine(Box::new(self.read_engine(&section)?)), None)
        } else {
            self.read_bot(&section, &mut allowed)?
        };
        if let PlayerKind::Bot { .. } = kind {
            for key in ["movetime", "tc"] {
                own.refuse(key, "a built-in bot has no clock", "give it `nodes` or `depth`")?;
            }
            // A bot has no `cmd`, but a misspelling of it should get that suggestion.
            allowed.push("cmd".to_owned());
        }

        let softmax = SoftmaxReader {
            own,
            defaults,
            kind: &kind,
            bot_applies: bot.is_some_and(|bot| bot.applies_softmax),
            bot_has_prior: bot.is_some_and(|bot| bot.has_prior),
            game_has_prior: &|| matches!(&self.rules, Rules::Referee(referee) if referee.has_prior()),
            own_settings: &allowed,
            bot_settings: &self.bot_settings,
        };
        let temperature = softmax.read("temperature")?;
        let max_loss = softmax.read("max_loss")?;
        let game = &self.spec.game;
        let is_from_start = book::is_from_start(&self.top.table("openings")?)?;
        let opening_temperature = read_opening_temperature(&softmax, game, is_from_start)?;
        let prior_weight = softmax.read_prior_weight(temperature.or(opening_temperature))?;
        let hides_nothing =
            matches!(&self.rules, Rules::Referee(referee) if referee.hides_nothing());
        let finish = read_finish(&softmax, game, bot, hides_nothing)?;
        let strength = Strength {
            limits,
            random_moves,
            temperature,
            max_loss,
            prior_weight,
            opening_temperature,
            finish,
        };
        allowed.extend(names(keys::SOFTMAX));
        own.allow(&allowed)?;

        let mut player = PlayerSpec { name: String::new(), strength, kind };
        let needs_limit = bot.is_some_and(|bot| bot.needs_limit)
            || player.engine().is_some_and(EngineSpec::needs_limit);
        if needs_limit && limits == Limits::default() {
            // A misspelt default is the likelier cause.
            defaults.allow(&allowed)?;
            return Err(missing_limit(&player).at(own.span.clone()));
        }
        player.name = self.name(&player, own, role)?;
        self.read_anchor(own, &player.name)?;
        self.spec.players.push(player);
        self.player_keys.extend(allowed);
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
        let engine = EngineSpec::read(section, &protocols, &mut self.programs)?;

        let has_variant = self.spec.outside_referee().is_some() && protocols[0].variant.is_some();
        let own = &engine.options.protocol;
        let of_referee = protocols[0].name;
        if has_variant && !shares_notation(own, of_referee) {
            let message = format!(
                "the referee writes moves for `{of_referee}`, which `{own}` writes otherwise"
            );
            let help =
                format!("set `protocol` to `{own}` for the referee, and for all players alike");
            return Err(section.error_at("protocol", Error::input(message).help(help)));
        }
        Ok(engine)
    }

    /// Reads a bot, or else one side of a driver. Adds the keys that it reads to `read_keys`.
    fn read_bot(
        &mut self,
        section: &Section,
        read_keys: &mut Vec<String>,
    ) -> Result<(PlayerKind, Option<BotInfo>)> {
        let name = section.text("bot")?.unwrap_or_else(|| self.default_bot().to_owned());
        let configure = |settings: &mut Settings| match &mut self.rules {
            Rules::Referee(referee) => referee.add_bot(&name, settings).map(|(_, bot)| Some(bot)),
            Rules::Driver(_) if name == DRIVER => settings.options().map(|_| None),
            Rules::Driver(_) => Err(Error::input("a driver's rungs take no `bot`")
                .help(format!("pass it on instead: options = {{ bot = \"{name}\" }}"))),
        };
        let (bot, read) = section.read_settings(folder_of(self.path), "bot", configure)?;
        if let (Rules::Driver(program), Some(driver)) =
            (&self.rules, self.spec.played_by.program_mut())
        {
            self.programs
                .add_referenced_files(driver, &read.resolved[OPTIONS], program)
                .map_err(|error| section.error_at(OPTIONS, error))?;
        }

        for path in &read.paths {
            self.spec.sources.inputs.add_loaded(path);
        }
        read_keys.extend(read.asked);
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
        let referee = match &rules {
            Rules::Referee(referee) => Some(&**referee),
            Rules::Driver(_) => None,
        };
        let folder = folder_of(path);
        let table = top.table("openings")?;
        let (openings, book) = book::read(&table, order, folder, referee, &spec.sources.inputs)?;
        spec.book_name = book.as_ref().map(|book| book.name());
        spec.sources.book = book.map(Arc::new);

        let seed = top.count("seed", 0..=u64::MAX)?.unwrap_or(spec.seed);
        let adjudication = adjudication::read(&top.table("adjudication")?, &spec.game, folder)?;
        Ok(RunSpec {
            seed,
            adjudication,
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

/// Reads `[referee]` into `spec`.
fn read_outside_referee(
    top: &Section,
    folder: &Path,
    programs: &mut ProgramReader,
    spec: &mut RunSpec,
) -> Result<Rules> {
    top.refuse("rules", "a referee has its own rules", "pass them in its `args`")?;
    let table = with_default_program(top.table("referee")?)?;
    let table = with_players_protocol(table, &top.table("player")?)?;
    let (referee, settings) = table.read_settings(folder, "", OutsideReferee::new)?;
    table.allow(&[keys::PROGRAM, keys::REFEREE].concat())?;
    let (mut program_spec, _) = programs.read(&table)?;
    spec.rules = settings.resolved;
    if let Some(name) = table.text(VARIANTS)? {
        if !table.has("variant") {
            table.refuse(VARIANTS, "`variants` needs a `variant`", "name the one to play")?;
        }
        programs
            .add_input(&mut program_spec, &name)
            .map_err(|error| table.error_at(VARIANTS, error))?;
        spec.rules.insert(VARIANTS.to_owned(), name.into());
    }
    spec.played_by = PlayedBy::OutsideReferee(program_spec);
    Ok(Rules::Referee(Box::new(referee)))
}

/// Reads `[driver]` into `spec`.
fn read_driver(top: &Section, programs: &mut ProgramReader, spec: &mut RunSpec) -> Result<Rules> {
    let help = "pass them in its `args`, or in `options`";
    top.refuse("rules", "a driver has its own rules", help)?;
    top.refuse("adjudication", "a driver ends its own games", "remove this")?;
    let table = top.table("driver")?;
    table.allow(&[keys::PROGRAM, keys::DRIVER].concat())?;
    let seating = Seating::read(&table)?;
    let (program_spec, program) = programs.read(&table)?;
    spec.played_by = PlayedBy::Driver { program: program_spec, seating };
    Ok(Rules::Driver(program))
}

/// Reads the `[rules]` of a game of `catalog` into `spec`.
fn read_built_in_rules(
    top: &Section,
    folder: &Path,
    catalog: &Catalog,
    spec: &mut RunSpec,
) -> Result<Rules> {
    let table = top.table("rules")?;
    let (referee, settings) =
        table.read_settings(folder, "", |rules| catalog.referee(&spec.game, rules))?;
    table.allow(&settings.asked)?;
    for path in &settings.paths {
        spec.sources.inputs.add_loaded(path);
    }
    spec.versions = referee.versions();
    spec.rules = settings.resolved;
    spec.files = settings.files;
    Ok(Rules::Referee(referee))
}

/// The advice for a file with too few players.
fn how_to_add_players(role: Role) -> String {
    match role {
        Role::Rung => "add a [[rung]] table for each level, weakest first, with its `nodes`".into(),
        Role::Entrant | Role::SelfPlayer => format!(
            "give {ENGINE}, or an [[engine]] table, for each player; or choose the tournament \
             `self-play`"
        ),
    }
}

/// Gives a `[referee]` that has a `variant` and no `cmd` the program in the Python package.
fn with_default_program(mut table: Section) -> Result<Section> {
    if table.has("variant") && !table.has("cmd") {
        table.insert(&["cmd"], crate::program::python().into());
        let mut args = vec!["-m".to_owned(), "rungs.variants".to_owned()];
        args.extend(table.texts("args")?);
        table.insert(&["args"], args.into());
    }
    Ok(table)
}

/// Gives the referee of a variant the protocol that all `players` have, if it has none of its own and
/// its default would be in another notation.
fn with_players_protocol(mut table: Section, players: &Section) -> Result<Section> {
    if let Some(variant) = table.text("variant")?
        && let Some(protocol) = players.text("protocol")?
        && !table.has("protocol")
        && !shares_notation(&protocol.to_lowercase(), usual_protocol(Some(&variant)))
    {
        table.insert(&["protocol"], protocol.into());
    }
    Ok(table)
}

/// A spec of `game` with no players, and the default of everything else.
fn empty_spec(game: &str, folder: &Path, catalog: &Catalog) -> RunSpec {
    let folder = path::absolute(Path::new(".").join(folder)).unwrap_or_default();
    RunSpec {
        game: game.to_owned(),
        played_by: PlayedBy::OwnRules,
        versions: Versions { rules: 1, openings: 1 },
        rules: Values::new(),
        seed: keys::DEFAULT_SEED,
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
        review: ReviewPlan::default(),
        commits: None,
        sources: Sources { catalog: catalog.clone(), folder, book: None, inputs: Arc::default() },
    }
}

fn missing_limit(player: &PlayerSpec) -> Error {
    match player.engine() {
        Some(engine) => Error::input(format!("the engine `{}` needs a limit", engine.program.cmd))
            .help("give it `nodes`, `depth`, `movetime` or `tc`"),
        None => Error::input(format!("the bot `{}` needs a limit", player.bot()))
            .help("give it `nodes`, `depth` or both"),
    }
}

/// A player's own `bot` or `cmd` takes precedence over a default one.
fn is_engine(own: &Section, defaults: &Section) -> Result<bool> {
    let names_kind = |section: &&Section| section.has("bot") || section.has("cmd");
    let Some(section) = [own, defaults].into_iter().find(names_kind) else { return Ok(false) };
    if section.has("bot") {
        section.refuse("cmd", "a player is a `bot` or a `cmd`, not both", "remove one")?;
    }
    Ok(section.has("cmd"))
}
