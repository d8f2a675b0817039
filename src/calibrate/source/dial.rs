//! A dial: a numeric key of a player that a calibration can vary.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::{Number, Value};

use crate::clock::Timing;
use crate::error::Result;
use crate::game_api::OPTIONS;
use crate::spec::PlayerSpec;
use crate::text::number::{chosen_percent, counted};
use crate::text::unknown;

/// A numeric key of a player. A setting lists its dials in the order of these variants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dial {
    Nodes,
    Depth,
    Movetime,
    Temperature,
    MaxLoss,
    PriorWeight,
    /// An option of an engine or of a driver's player.
    Option(String),
    /// The number that an engine's arguments give this name, as in `--level 3` or `maxVisits=50`.
    Argument(String),
    /// A setting that is specific to a bot.
    Key(String),
    RandomMoves,
}

/// A dial's name is hashed into the search's id, so it must not change.
impl fmt::Display for Dial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Option(name) => write!(f, "option.{name}"),
            Self::Argument(name) => write!(f, "arg.{name}"),
            _ => f.write_str(self.key()),
        }
    }
}

impl Dial {
    /// The dial called `name`, which one of the `players` must have.
    pub fn named(name: &str, players: &[&PlayerSpec]) -> Result<Self> {
        let dials: BTreeSet<Self> =
            players.iter().flat_map(|player| Self::all_of(player)).collect();
        for dial in &dials {
            if dial.to_string().eq_ignore_ascii_case(name) || dial.key().eq_ignore_ascii_case(name)
            {
                return Ok(dial.clone());
            }
        }

        let names: Vec<String> = dials.iter().map(Self::to_string).collect();
        let error = unknown("dial", name, &names);
        let advice = error.advice().unwrap_or_default();
        let help = format!("a dial is a number that the rungs set; {advice}");
        Err(error.help(help))
    }

    /// The dials that `player` has a number for.
    pub fn all_of(player: &PlayerSpec) -> Vec<Self> {
        let mut dials = vec![
            Self::Nodes,
            Self::Depth,
            Self::Movetime,
            Self::Temperature,
            Self::MaxLoss,
            Self::PriorWeight,
        ];
        dials.extend(player.options().into_iter().map(|(name, _)| Self::Option(name)));
        dials.extend(named_arguments(player).map(|argument| Self::Argument(argument.name.into())));
        dials.extend(player.settings().keys().cloned().map(Self::Key));
        dials.push(Self::RandomMoves);
        dials.retain(|dial| dial.get(player).is_some());
        dials
    }

    /// Whether this dial shapes the softmax from which a player with a temperature draws its move.
    pub fn is_softmax(&self) -> bool {
        matches!(self, Self::Temperature | Self::MaxLoss | Self::PriorWeight)
    }

    /// Whether a higher value makes a player stronger. `None` if only the player knows.
    pub fn is_higher_stronger(&self) -> Option<bool> {
        match self {
            Self::Nodes | Self::Depth | Self::Movetime => Some(true),
            Self::Temperature | Self::MaxLoss | Self::RandomMoves => Some(false),
            Self::PriorWeight | Self::Option(_) | Self::Argument(_) | Self::Key(_) => None,
        }
    }

    /// Whether `player` leaves this dial unset, and no number can stand for that. An unset
    /// `temperature` or `prior_weight` is 0, and at a temperature of 0 a player has no loss for
    /// `max_loss` to bound.
    pub fn is_missing_from(&self, player: &PlayerSpec) -> bool {
        if self.get(player).is_some() {
            return false;
        }
        match self {
            Self::Temperature | Self::PriorWeight => false,
            Self::MaxLoss => player.strength.temperature > Some(0.0),
            _ => true,
        }
    }

    /// The key in a rung's table, or in its `options`.
    pub fn key(&self) -> &str {
        match self {
            Self::Nodes => "nodes",
            Self::Depth => "depth",
            Self::Movetime => "movetime",
            Self::Temperature => "temperature",
            Self::MaxLoss => "max_loss",
            Self::PriorWeight => "prior_weight",
            Self::Option(name) | Self::Argument(name) | Self::Key(name) => name,
            Self::RandomMoves => "random_moves",
        }
    }

    /// The number that `player` has for this dial, if it has one.
    pub fn get(&self, player: &PlayerSpec) -> Option<Number> {
        let strength = &player.strength;
        match self {
            Self::Nodes => strength.limits.nodes.map(Number::from),
            Self::Depth => strength.limits.depth.map(Number::from),
            Self::Temperature => strength.temperature.map(plainest),
            Self::MaxLoss => strength.max_loss.map(plainest),
            Self::PriorWeight => strength.prior_weight.map(plainest),
            Self::RandomMoves => Number::from_f64(strength.random_moves),
            Self::Movetime => match player.engine()?.timing? {
                Timing::Movetime { time, .. } => Some(time.into()),
                Timing::Clock { .. } => None,
            },
            Self::Option(name) => get_option(player, name),
            Self::Argument(name) => find_argument(player, name)?.value.parse().ok(),
            Self::Key(key) => player.settings().get(key)?.as_number().cloned(),
        }
    }

    /// Sets the dial's value on a player that has this dial. Only the dials of the softmax can be
    /// added and unset.
    pub fn set(&self, player: &mut PlayerSpec, value: Option<&Number>) {
        let number = value.cloned().unwrap_or_else(|| 0.into());
        let strength = &mut player.strength;
        match self {
            Self::Nodes => strength.limits.nodes = number.as_u64(),
            Self::Depth => strength.limits.depth = number.as_u64().map(|depth| depth as u32),
            Self::Temperature => strength.temperature = value.and_then(Number::as_f64),
            Self::MaxLoss => strength.max_loss = value.and_then(Number::as_f64),
            Self::PriorWeight => strength.prior_weight = value.and_then(Number::as_f64),
            Self::RandomMoves => strength.random_moves = number.as_f64().unwrap_or_default(),
            Self::Movetime => {
                if let Some(engine) = player.engine_mut()
                    && let Some(Timing::Movetime { time, .. }) = &mut engine.timing
                    && let Some(new_time) = number.as_u64()
                {
                    *time = new_time;
                }
            }
            Self::Option(name) => set_option(player, name, number),
            Self::Argument(name) => set_argument(player, name, &number),
            Self::Key(key) => {
                if let Some(settings) = player.settings_mut() {
                    settings.insert(key.clone(), number.into());
                }
            }
        }
    }

    /// Formats a value, as in "400 nodes". Player names, and so seeds, are derived from this text.
    pub fn describe(&self, value: &Number) -> String {
        match self {
            Self::Nodes => counted(value.as_u64().unwrap_or_default(), "node"),
            Self::Depth => format!("depth {value}"),
            Self::Movetime => format!("{value} ms"),
            Self::Temperature => format!("temperature {value}"),
            Self::MaxLoss => format!("max loss {value}"),
            Self::PriorWeight => format!("prior weight {value}"),
            Self::RandomMoves => {
                format!("{} random", chosen_percent(value.as_f64().unwrap_or_default()))
            }
            Self::Option(key) | Self::Argument(key) | Self::Key(key) => format!("{key}={value}"),
        }
    }
}

/// The numeric option `name` of an engine or of a driver's player.
fn get_option(player: &PlayerSpec, name: &str) -> Option<Number> {
    match player.engine() {
        Some(engine) => {
            let (_, value) = engine.options.values.iter().find(|(option, _)| option == name)?;
            value.parse().ok()
        }
        None => player.settings().get(OPTIONS)?.get(name)?.as_number().cloned(),
    }
}

fn set_option(player: &mut PlayerSpec, name: &str, number: Number) {
    if let Some(engine) = player.engine_mut() {
        for (option, value) in &mut engine.options.values {
            if option == name {
                *value = number.to_string();
            }
        }
    } else if let Some(settings) = player.settings_mut()
        && let Some(Value::Object(options)) = settings.get_mut(OPTIONS)
    {
        options.insert(name.to_owned(), number.into());
    }
}

/// A value among an engine's arguments that follows a flag or a `=`.
struct NamedArgument<'a> {
    /// `level` for `--level 3`, and `maxVisits` for `threads=1,maxVisits=50`.
    name: &'a str,
    /// Which of the engine's arguments ends in the value.
    index: usize,
    value: &'a str,
}

impl<'a> NamedArgument<'a> {
    fn parse(args: &'a [String], index: usize) -> Option<Self> {
        let word = args[index].as_str();
        let (label, value) = match word.rsplit_once('=') {
            Some(parts) => parts,
            None => (args[..index].last()?.strip_prefix('-')?, word),
        };
        let name = label.rsplit(',').next()?.trim_start_matches('-');
        Some(Self { name, index, value })
    }
}

fn named_arguments(player: &PlayerSpec) -> impl Iterator<Item = NamedArgument<'_>> {
    let args: &[String] = player.engine().map_or(&[], |engine| &engine.program.args);
    (0..args.len()).filter_map(|index| NamedArgument::parse(args, index))
}

fn find_argument<'a>(player: &'a PlayerSpec, name: &str) -> Option<NamedArgument<'a>> {
    named_arguments(player).find(|argument| argument.name == name)
}

fn set_argument(player: &mut PlayerSpec, name: &str, number: &Number) {
    let Some(NamedArgument { index, value, .. }) = find_argument(player, name) else { return };
    let old_length = value.len();
    if let Some(engine) = player.engine_mut() {
        let word = &mut engine.program.args[index];
        word.replace_range(word.len() - old_length.., &number.to_string());
    }
}

/// A number that is written without a decimal point if it is whole.
pub fn plainest(value: f64) -> Number {
    match Number::from_f64(value) {
        Some(number) if value.fract() != 0.0 => number,
        _ => Number::from(value as i64),
    }
}
