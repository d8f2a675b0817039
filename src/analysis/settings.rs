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
    /// The options of an engine or of a driver's player. For a bot, its own keys, if it differs in
    /// them from another player of the same bot.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, Value>,
    /// The name of its bot, or its `cmd`.
    #[serde(skip)]
    pub program: String,
    /// Whether it is an engine whose protocol has a size of the hash table.
    #[serde(skip)]
    pub has_hash: bool,
}

impl PlayerSettings {
    /// The settings of `player`, which is one of `all`.
    pub fn new(player: &PlayerSpec, all: &[PlayerSpec]) -> Self {
        let timing = player.engine().and_then(|engine| engine.timing);
        let differs = |key: &String| {
            let mut alike = all.iter().filter(|other| other.bot() == player.bot());
            alike.any(|other| other.settings().get(key) != player.settings().get(key))
        };
        let options = match &player.kind {
            PlayerKind::Engine(engine) => {
                engine.options.values.iter().map(|(name, it)| (name.clone(), typed(it))).collect()
            }
            PlayerKind::Driver { .. } => player.options().into_iter().collect(),
            PlayerKind::Bot { settings, .. } => {
                settings.clone().into_iter().filter(|(key, _)| differs(key)).collect()
            }
        };
        Self {
            depth: player.strength.limits.depth,
            movetime: if let Some(Timing::Movetime { time, .. }) = timing {
                Some(time)
            } else {
                None
            },
            tc: if let Some(Timing::Clock { control, .. }) = timing {
                Some(control.to_string())
            } else {
                None
            },
            temperature: player.strength.temperature,
            max_loss: player.strength.max_loss,
            options,
            has_hash: player
                .engine()
                .is_some_and(|it| !matches!(&*it.options.protocol, "gtp" | "json")),
            program: player.engine().map_or(player.bot(), |engine| &engine.program.cmd).to_owned(),
        }
    }
}
