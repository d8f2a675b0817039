//! The settings of a player that its results list.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::clock::Timing;
use crate::spec::{PlayerKind, PlayerSpec};
use crate::text::reply::typed;

/// What sets a player's strength, besides `nodes` and `random_moves`.
#[derive(Clone, Debug, Serialize)]
pub struct PlayerSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub movetime: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tc: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_loss: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prior_weight: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening_temperature: Option<f64>,
    /// The budget of `finish`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finish: Option<u64>,
    /// The options of an engine or of a driver's player. For a bot, its own keys, if it differs in
    /// them from another player of the same bot.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, Value>,
    /// The name of its bot, or its `cmd`.
    #[serde(skip)]
    pub program: String,
    /// The arguments of an engine.
    #[serde(skip)]
    pub args: Vec<String>,
    /// Whether it is an engine whose protocol has a size of the hash table.
    #[serde(skip)]
    pub has_hash: bool,
}

impl PlayerSettings {
    /// The settings of `player`, which is one of `all`.
    pub fn new(player: &PlayerSpec, all: &[PlayerSpec]) -> Self {
        let engine = player.engine();
        let timing = engine.and_then(|engine| engine.timing);
        let movetime = match timing {
            Some(Timing::Movetime { time, .. }) => Some(time),
            _ => None,
        };
        let tc = match timing {
            Some(Timing::Clock { control, .. }) => Some(control.to_string()),
            _ => None,
        };
        let program = engine.map_or(player.bot(), |engine| &engine.program.cmd);
        let has_hash =
            engine.is_some_and(|engine| !matches!(&*engine.options.protocol, "gtp" | "json"));
        Self {
            depth: player.strength.limits.depth,
            movetime,
            tc,
            temperature: player.strength.temperature,
            max_loss: player.strength.max_loss,
            prior_weight: player.strength.prior_weight,
            opening_temperature: player.strength.opening_temperature,
            finish: player.strength.finish.map(|finish| finish.nodes),
            options: listed_options(player, all),
            program: program.to_owned(),
            args: engine.map(|engine| engine.program.args.clone()).unwrap_or_default(),
            has_hash,
        }
    }
}

/// The value of [`PlayerSettings::options`] for `player`, which is one of `all`.
fn listed_options(player: &PlayerSpec, all: &[PlayerSpec]) -> BTreeMap<String, Value> {
    match &player.kind {
        PlayerKind::Engine(engine) => {
            let values = engine.options.values.iter();
            values.map(|(name, value)| (name.clone(), typed(value))).collect()
        }
        PlayerKind::Driver { .. } => player.options().into_iter().collect(),
        PlayerKind::Bot { settings, .. } => {
            let differs = |key: &String| {
                let mut of_same_bot = all.iter().filter(|other| other.bot() == player.bot());
                of_same_bot.any(|other| other.settings().get(key) != player.settings().get(key))
            };
            settings.clone().into_iter().filter(|(key, _)| differs(key)).collect()
        }
    }
}
