//! The dial: the one numeric setting of a player that a calibration varies.

use std::fmt;

use serde_json::{Number, Value};

use crate::clock::Timing;
use crate::error::{Error, Result};
use crate::game::OPTIONS;
use crate::spec::PlayerSpec;
use crate::text::number::counted;
use crate::text::unknown;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dial {
    Nodes,
    Depth,
    Movetime,
    /// An option of an engine or of a driver's player.
    Option(String),
    /// A setting that is specific to a bot.
    Key(String),
    /// The ends differ in `random_moves` alone.
    RandomMoves,
}

/// This text is hashed into the search's id, so it must not change.
impl fmt::Display for Dial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Option(name) => write!(f, "option.{name}"),
            _ => f.write_str(self.key()),
        }
    }
}

impl Dial {
    /// The dial called `name` or, without a name, the first one whose value differs between the
    /// lowest and the highest rung.
    pub fn choose(name: Option<&str>, [low, high]: [&PlayerSpec; 2]) -> Result<Self> {
        let has_both = |dial: &Self| dial.get(low).is_some() && dial.get(high).is_some();
        let dials: Vec<Self> = Self::all_of(high).into_iter().filter(has_both).collect();
        let Some(name) = name else {
            return dials.into_iter().find(|dial| dial.get(low) != dial.get(high)).ok_or_else(
                || {
                    Error::input("the lowest and the highest rung have no number that differs")
                        .help("set their `nodes` to the smallest and largest that you would ship")
                },
            );
        };
        let is_named = |dial: &&Self| {
            [dial.to_string().as_str(), dial.key()].iter().any(|own| own.eq_ignore_ascii_case(name))
        };
        match dials.iter().find(is_named) {
            Some(dial)
                if dial.get(low) != dial.get(high)
                    || low.strength.random_moves > high.strength.random_moves =>
            {
                Ok(dial.clone())
            }
            Some(dial) => {
                Err(Error::input(format!("the lowest and the highest rung have the same `{dial}`"))
                    .help("give them the weakest and the strongest value that you would ship"))
            }
            None => {
                let error =
                    unknown("dial", name, &dials.iter().map(Self::to_string).collect::<Vec<_>>());
                let help = format!(
                    "a dial is a number that the lowest and the highest rung both set; {}",
                    error.advice().unwrap_or_default()
                );
                Err(error.help(help))
            }
        }
    }

    fn all_of(player: &PlayerSpec) -> Vec<Self> {
        let of_engine = player
            .engine()
            .into_iter()
            .flat_map(|engine| &engine.options.values)
            .map(|(name, _)| name);
        let of_driver = player
            .settings()
            .get(OPTIONS)
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|table| table.keys());
        let options = of_engine.chain(of_driver).cloned().map(Self::Option);
        let keys = player
            .settings()
            .iter()
            .filter(|(_, value)| value.is_number())
            .map(|(key, _)| Self::Key(key.clone()));
        [Self::Nodes, Self::Depth, Self::Movetime]
            .into_iter()
            .chain(options)
            .chain(keys)
            .chain([Self::RandomMoves])
            .collect()
    }

    /// The key in a rung's table, or in its `options`.
    pub fn key(&self) -> &str {
        match self {
            Self::Nodes => "nodes",
            Self::Depth => "depth",
            Self::Movetime => "movetime",
            Self::Option(name) | Self::Key(name) => name,
            Self::RandomMoves => "random_moves",
        }
    }

    pub fn get(&self, player: &PlayerSpec) -> Option<Number> {
        match (self, player.engine()) {
            (Self::Nodes, _) => player.strength.limits.nodes.map(Number::from),
            (Self::Depth, _) => player.strength.limits.depth.map(Number::from),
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
            (Self::Key(key), _) => player.settings().get(key)?.as_number().cloned(),
        }
    }

    /// Sets the dial's value on a player that has this dial.
    pub fn set(&self, player: &mut PlayerSpec, value: &Number) {
        match (self, player.engine_mut()) {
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
                    options.insert(name.clone(), value.clone().into());
                }
            }
            (Self::Key(key), _) => {
                if let Some(settings) = player.settings_mut() {
                    settings.insert(key.clone(), value.clone().into());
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
            _ => format!("{}={value}", self.key()),
        }
    }
}
