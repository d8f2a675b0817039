//! The player that is tuned: its parameters, checked against it, and its spec at any values.

use std::ops::Range;

use serde_json::{Number, Value};

use super::list::{Entry, ParameterList, USUAL_R_END, new_domain};
use super::method::{Domain, Tuner};
use crate::analysis::Warning;
use crate::arena::RefereedGames;
use crate::catalog::Catalog;
use crate::error::{Error, ErrorKind, Result};
use crate::game_api::{OPTIONS, Protocol};
use crate::option::ENGINE;
use crate::protocol::{DeclaredOptions, EngineInfo, OptionKind};
use crate::run::Runner;
use crate::spec::flags::Flags;
use crate::spec::{PlayerKind, PlayerSpec, RunSpec, Section};
use crate::text::number::parse_decimal;

/// The names of the confirmation's candidate and baseline.
pub const CONFIRMED: [&str; 2] = ["tuned", "start"];

pub struct Parameter {
    /// As the player spells it.
    pub name: String,
    pub domain: Domain,
    /// OpenBench's learning rate. The method has none, so this is only written out again.
    pub r_end: f64,
}

impl Parameter {
    /// A `value` as the player is given it.
    pub fn number(&self, value: f64) -> Number {
        let whole = Number::from(value as i64);
        if self.domain.is_integer { whole } else { Number::from_f64(value).unwrap_or(whole) }
    }
}

pub struct Subject {
    /// A check of the player against itself, from which every other spec is made.
    pub spec: RunSpec,
    pub parameters: Vec<Parameter>,
    pub warnings: Vec<Warning>,
    /// The tables that the flags gave, without the player's.
    top: Section,
    player: Section,
    /// The keys of a bot, or the options of a program, as the flags gave them.
    given: Value,
}

impl Subject {
    /// Reads the game and the player from `flags`, and checks each parameter against that player. An
    /// engine is started for this, but no game is played.
    pub fn read(
        flags: &Flags,
        list: &ParameterList,
        catalog: &Catalog,
        runner: &Runner,
    ) -> Result<Self> {
        let (top, mut player) = flags.read(split_off_player)?;
        let is_bot = !player.has("cmd") && !top.has("driver");
        let given = if is_bot { player.to_json() } else { player.to_json()[OPTIONS].take() };
        if is_bot {
            player = with_starts(&top, player, list, catalog);
        }
        let spec = read_check(&top, &player, catalog).map_err(|error| flags.locate(error))?;
        let mut subject =
            Self { spec, parameters: Vec::new(), warnings: Vec::new(), top, player, given };

        let declared = match subject.spec.players[0].engine() {
            Some(_) => subject.handshake(subject.spec.players[0].clone(), runner)?.options,
            None => None,
        };
        for entry in &list.entries {
            let parameter = subject.resolve(entry, declared.as_ref(), list)?;
            if declared.is_none() {
                subject.try_range(&parameter, entry, list, runner)?;
            }
            subject.parameters.push(parameter);
        }
        runner.processes.shut_down();
        Ok(subject)
    }

    pub fn start_values(&self) -> Vec<f64> {
        self.parameters.iter().map(|parameter| parameter.domain.start).collect()
    }

    /// A tuner that has no results yet.
    pub fn new_tuner(&self) -> Tuner {
        Tuner::new(self.parameters.iter().map(|parameter| parameter.domain).collect())
    }

    /// Whether the parameters are keys of the player, and not options that it is passed.
    pub fn is_bot(&self) -> bool {
        matches!(self.spec.players[0].kind, PlayerKind::Bot { .. })
    }

    /// The two players with these `names` and `values`.
    pub fn players(&self, names: [&str; 2], values: [&[f64]; 2]) -> Result<Vec<PlayerSpec>> {
        let mut players = Vec::new();
        for (name, values) in names.into_iter().zip(values) {
            let player = self.player_with(self.parameters.iter().zip(values.iter().copied()))?;
            players.push(PlayerSpec { name: name.to_owned(), ..player });
        }
        Ok(players)
    }

    fn player_with<'a>(
        &self,
        values: impl IntoIterator<Item = (&'a Parameter, f64)>,
    ) -> Result<PlayerSpec> {
        let mut player = self.spec.players[0].clone();
        let mut keys = self.player.clone();
        for (parameter, value) in values {
            let name = &parameter.name;
            let number = parameter.number(value);
            match &mut player.kind {
                PlayerKind::Engine(engine) => {
                    let options = &mut engine.options.values;
                    options.retain(|(given, _)| !self.is_same_name(given, name));
                    options.push((name.clone(), number.to_string()));
                }
                PlayerKind::Driver { settings } => {
                    settings.entry(OPTIONS.to_owned()).or_default()[name] = number.into();
                }
                PlayerKind::Bot { .. } => keys.insert(&[name], number.into()),
            }
        }
        if !self.is_bot() {
            return Ok(player);
        }

        // Only the reader knows what each key of a bot means.
        let mut top = self.top.clone();
        top.push_table("engine", keys);
        Ok(RunSpec::read_players(&top, &self.spec.sources.catalog)?.players.remove(0))
    }

    /// Starts the engine of `player`, and returns what it says of itself.
    fn handshake(&self, player: PlayerSpec, runner: &Runner) -> Result<EngineInfo> {
        let spec = RunSpec { players: vec![player], ..self.spec.clone() };
        let games = RefereedGames::new(&spec, &runner.processes)?;
        games.handshake(0, &runner.workers.cancellation())
    }

    /// Whether the player is a driver or a bot that speaks JSON.
    fn gets_json(&self) -> bool {
        let protocol = self.spec.players[0].engine().map(|engine| &*engine.options.protocol);
        self.spec.driver().is_some() || protocol == Some(Protocol::JSON.name)
    }

    fn is_same_name(&self, one: &str, other: &str) -> bool {
        if self.gets_json() { one == other } else { one.eq_ignore_ascii_case(other) }
    }

    /// The number that the player's own flags give the parameter `name`, if they give one.
    fn given_value(&self, name: &str) -> Option<f64> {
        let mut given = self.given.as_object()?.iter();
        let (_, value) = given.find(|(key, _)| self.is_same_name(key, name))?;
        value.as_f64().or_else(|| parse_decimal(value.as_str()?))
    }

    /// Makes a parameter of an entry, with the help of the options that the engine has `declared`.
    fn resolve(
        &mut self,
        entry: &Entry,
        declared: Option<&DeclaredOptions>,
        list: &ParameterList,
    ) -> Result<Parameter> {
        let at_name = |error| list.error_at(&entry.span, error);
        let (name, limits) = match declared {
            Some(declared) => {
                let (name, kind) = declared.look_up(&entry.name).map_err(at_name)?;
                (name.to_owned(), limits_of(name, kind).map_err(at_name)?)
            }
            None if self.is_bot() => (entry.name.to_ascii_lowercase(), None),
            None => (entry.name.clone(), None),
        };
        if self.parameters.iter().any(|earlier| self.is_same_name(&earlier.name, &name)) {
            return Err(at_name(
                Error::input(format!("`{name}` is here twice")).help("remove one"),
            ));
        }

        let given = self.given_value(&name);
        let Some(numbers) = &entry.numbers else {
            let default = declared.and_then(|declared| parse_decimal(declared.default_of(&name)?));
            let (Some(limits), Some(start)) = (limits, given.or(default)) else {
                let message = format!("the player gives no range and default for `{name}`");
                let help = format!("give them yourself, as in \"{name}, int, 100, 0, 300\"");
                return Err(at_name(Error::input(message).help(help)));
            };
            let domain = new_domain(start, limits.min, limits.max, None, limits.is_integer);
            return Ok(Parameter { name, domain: domain.map_err(at_name)?, r_end: USUAL_R_END });
        };

        let domain = numbers.domain;
        if let Some(Limits { min, max, is_integer }) = limits {
            if is_integer && !domain.is_integer {
                let message = format!("the engine takes only whole numbers for `{name}`");
                return Err(
                    list.error_at(&numbers.type_span, Error::input(message).help("use int"))
                );
            }
            for (value, span) in [domain.start, domain.min, domain.max].iter().zip(&numbers.spans) {
                if !(min..=max).contains(value) {
                    let error = Error::input(format!("the option `{name}` cannot be {value}"));
                    let help = format!("the engine's range for it is {min} to {max}");
                    return Err(list.error_at(span, error.help(help)));
                }
            }
        }
        if let Some(given) = given.filter(|&given| given != domain.start) {
            let message = format!(
                "{ENGINE} sets `{name}` to {given}, but its line as a parameter starts it at {}. \
                 That line counts.",
                domain.start,
            );
            self.warnings.push(Warning { code: "two-starts", message });
        }
        Ok(Parameter { name, domain, r_end: numbers.r_end })
    }

    /// Offers the player each end of a parameter's range and a value between, since it has declared
    /// no range. A bot's reader or an engine may refuse one.
    fn try_range(
        &self,
        parameter: &Parameter,
        entry: &Entry,
        list: &ParameterList,
        runner: &Runner,
    ) -> Result<()> {
        // A driver and a bot that speaks JSON first see their options in a game.
        let Some(numbers) = entry.numbers.as_ref().filter(|_| !self.gets_json()) else {
            return Ok(());
        };
        let Domain { start, min, max, is_integer, .. } = parameter.domain;
        let between = if is_integer { min + 1.0 } else { min + (max - min).min(1.0) / 2.0 };
        let [_, min_span, max_span] = &numbers.spans;
        let trials: [(f64, &Range<usize>); 4] =
            [(start, &entry.span), (min, min_span), (max, max_span), (between, &numbers.type_span)];

        for (value, span) in trials {
            let offered = self.player_with([(parameter, value)]).and_then(|player| {
                if self.is_bot() { Ok(()) } else { self.handshake(player, runner).map(drop) }
            });
            match offered {
                Err(error) if error.kind() == ErrorKind::Input => {
                    return Err(list.error_at(span, error));
                }
                other => other?,
            }
        }
        Ok(())
    }
}

/// The range that an engine declares for an option.
#[derive(Clone, Copy)]
struct Limits {
    min: f64,
    max: f64,
    is_integer: bool,
}

/// `None` for text, which is how many engines declare a parameter that has a fraction.
fn limits_of(name: &str, kind: &OptionKind) -> Result<Option<Limits>> {
    match *kind {
        OptionKind::Spin { min, max } => {
            Ok(Some(Limits { min: min as f64, max: max as f64, is_integer: true }))
        }
        OptionKind::FractionalSpin { min, max } => Ok(Some(Limits { min, max, is_integer: false })),
        OptionKind::Text => Ok(None),
        _ => Err(Error::input(format!("the option `{name}` is not a number"))
            .help("leave it out, and compare its choices with `rungs check`")),
    }
}

/// Parts the tables of the flags into those of the game, and the one of the player.
fn split_off_player(flags: &Section) -> Result<(Section, Section)> {
    let engines = flags.tables("engine")?;
    if let Some(second) = engines.get(1) {
        let error = Error::input("a tuning has one player, which plays against itself");
        return Err(error.help(format!("give {ENGINE} once")).at(second.span.clone()));
    }
    let player = engines.first().cloned().unwrap_or_default().over(&flags.table("player")?);
    let mut top = flags.clone();
    top.remove("engine");
    top.remove("player");
    Ok((top, player))
}

/// A check of `player` against itself.
fn read_check(top: &Section, player: &Section, catalog: &Catalog) -> Result<RunSpec> {
    let mut top = top.clone();
    for name in CONFIRMED {
        let mut player = player.clone();
        player.insert(&["name"], name.into());
        top.push_table("engine", player);
    }
    RunSpec::read_check(&top, "tune".as_ref(), catalog)
}

/// A built-in bot's table with the starting values, since one key may need another, as
/// `prior_weight` needs `temperature`. If that table is refused, only a missing limit is added, and
/// the parameter at fault is found when each is tried by itself.
fn with_starts(
    top: &Section,
    mut bot: Section,
    list: &ParameterList,
    catalog: &Catalog,
) -> Section {
    let mut with_all = bot.clone();
    for entry in &list.entries {
        let Some(numbers) = &entry.numbers else { continue };
        let key = entry.name.to_ascii_lowercase();
        with_all.insert(&[&key], numbers.domain.start.into());
        if matches!(&*key, "nodes" | "depth") && !bot.has(&key) {
            bot.insert(&[&key], 1.into());
        }
    }
    if read_check(top, &with_all, catalog).is_ok() { with_all } else { bot }
}
