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

/// A setting lists its dials in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dial {
    Nodes,
    Depth,
    Movetime,
    Temperature,
    MaxLoss,
    /// An option of an engine or of a driver's player.
    Option(String),
    /// The number that an engine's arguments give this name, as in `--level 3` or `maxVisits=50`.
    Argument(String),
    /// A setting that is specific to a bot.
    Key(String),
    RandomMoves,
}

/// This text is hashed into the search's id, so it must not change.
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
        let dials = BTreeSet::from_iter(players.iter().flat_map(|player| Self::all_of(player)));
        let is_named = |dial: &&Self| {
            [dial.to_string().as_str(), dial.key()].iter().any(|own| own.eq_ignore_ascii_case(name))
        };
        dials.iter().find(is_named).cloned().ok_or_else(|| {
            let error = unknown("dial", name, &Vec::from_iter(dials.iter().map(Self::to_string)));
            let advice = error.advice().unwrap_or_default();
            let help = format!("a dial is a number that the rungs set; {advice}");
            error.help(help)
        })
    }

    /// The dials that `player` has a number for.
    pub fn all_of(player: &PlayerSpec) -> Vec<Self> {
        let options = player.options().into_iter().map(|(name, _)| Self::Option(name));
        let keys = player.settings().keys().cloned().map(Self::Key);
        let common = [Self::Nodes, Self::Depth, Self::Movetime, Self::Temperature, Self::MaxLoss];
        let arguments = named_arguments(player).map(|(name, ..)| Self::Argument(name.to_owned()));
        let all = common
            .into_iter()
            .chain(options)
            .chain(arguments)
            .chain(keys)
            .chain([Self::RandomMoves]);
        all.filter(|dial| dial.get(player).is_some()).collect()
    }

    pub fn is_softmax(&self) -> bool {
        matches!(self, Self::Temperature | Self::MaxLoss)
    }

    /// Whether a higher value makes a player stronger. `None` if only the player knows.
    pub fn is_more_stronger(&self) -> Option<bool> {
        match self {
            Self::Nodes | Self::Depth | Self::Movetime => Some(true),
            Self::Temperature | Self::MaxLoss | Self::RandomMoves => Some(false),
            Self::Option(_) | Self::Argument(_) | Self::Key(_) => None,
        }
    }

    /// Whether `player` leaves this dial unset, and no number can stand for that. An unset
    /// `temperature` is 0, and at 0 a player has no loss for `max_loss` to bound.
    pub fn is_missing_from(&self, player: &PlayerSpec) -> bool {
        self.get(player).is_none()
            && match self {
                Self::Temperature => false,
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
            Self::Option(name) | Self::Argument(name) | Self::Key(name) => name,
            Self::RandomMoves => "random_moves",
        }
    }

    pub fn get(&self, player: &PlayerSpec) -> Option<Number> {
        match (self, player.engine()) {
            (Self::Nodes, _) => player.strength.limits.nodes.map(Number::from),
            (Self::Depth, _) => player.strength.limits.depth.map(Number::from),
            (Self::Temperature, _) => player.strength.temperature.map(plainest),
            (Self::MaxLoss, _) => player.strength.max_loss.map(plainest),
            (Self::RandomMoves, _) => Number::from_f64(player.strength.random_moves),
            (Self::Movetime, engine) => match engine.as_ref()?.timing? {
                Timing::Movetime { time, .. } => Some(time.into()),
                Timing::Clock { .. } => None,
            },
            (Self::Option(name), Some(engine)) => {
                engine.options.values.iter().find(|option| option.0 == *name)?.1.parse().ok()
            }
            (Self::Option(name), None) => {
                player.settings().get(OPTIONS)?.get(name)?.as_number().cloned()
            }
            (Self::Argument(name), _) => {
                named_arguments(player).find(|it| it.0 == name)?.2.parse().ok()
            }
            (Self::Key(key), _) => player.settings().get(key)?.as_number().cloned(),
        }
    }

    /// Sets the dial's value on a player that has this dial. Only `temperature` and `max_loss` can be
    /// added and unset.
    pub fn set(&self, player: &mut PlayerSpec, value: Option<&Number>) {
        let points = value.and_then(Number::as_f64);
        let value = value.cloned().unwrap_or_else(|| 0.into());
        let argument =
            named_arguments(player).find(|it| it.0 == self.key()).map(|it| (it.1, it.2.len()));
        match (self, player.engine_mut()) {
            (Self::Argument(_), engine) => {
                if let Some((engine, (at, length))) = engine.zip(argument) {
                    let word = &mut engine.program.args[at];
                    word.replace_range(word.len() - length.., &value.to_string());
                }
            }
            (Self::Temperature, _) => player.strength.temperature = points,
            (Self::MaxLoss, _) => player.strength.max_loss = points,
            (Self::Nodes, _) => player.strength.limits.nodes = value.as_u64(),
            (Self::Depth, _) => {
                player.strength.limits.depth = value.as_u64().map(|depth| depth as u32)
            }
            (Self::RandomMoves, _) => {
                player.strength.random_moves = value.as_f64().unwrap_or_default()
            }
            (Self::Movetime, engine) => {
                if let Some(Timing::Movetime { time, .. }) =
                    engine.and_then(|engine| engine.timing.as_mut())
                {
                    *time = value.as_u64().unwrap_or(*time);
                }
            }
            (Self::Option(name), Some(engine)) => {
                let named = engine.options.values.iter_mut().filter(|option| option.0 == *name);
                named.for_each(|option| option.1 = value.to_string());
            }
            (Self::Option(name), None) => {
                if let Some(Value::Object(options)) =
                    player.settings_mut().and_then(|it| it.get_mut(OPTIONS))
                {
                    options.insert(name.clone(), value.into());
                }
            }
            (Self::Key(key), _) => {
                if let Some(settings) = player.settings_mut() {
                    settings.insert(key.clone(), value.into());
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
            Self::RandomMoves => {
                format!("{} random", chosen_percent(value.as_f64().unwrap_or_default()))
            }
            Self::Option(key) | Self::Argument(key) | Self::Key(key) => format!("{key}={value}"),
        }
    }
}

/// Each argument of an engine that follows a flag or a `=`: its name, its place and its value.
fn named_arguments(player: &PlayerSpec) -> impl Iterator<Item = (&str, usize, &str)> {
    let args = player.engine().map_or(&[][..], |engine| &engine.program.args);
    args.iter().enumerate().filter_map(move |(at, word)| {
        let after_flag = || Some((args[at.checked_sub(1)?].strip_prefix('-')?, word.as_str()));
        let (name, value) = word.rsplit_once('=').or_else(after_flag)?;
        Some((name.rsplit(',').next()?.trim_start_matches('-'), at, value))
    })
}

/// A number that is written without a decimal point if it is whole.
pub fn plainest(value: f64) -> Number {
    Number::from_f64(value).filter(|_| value.fract() != 0.0).unwrap_or((value as i64).into())
}
