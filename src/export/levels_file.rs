//! The contents of `levels.json`.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::adaptive::Adaptive;
use crate::error::{Error, Result};
use crate::game_api::Finish;
use crate::spec::{Ladder, PlayerSpec};
use crate::text::reply::typed;

/// Raised when a runtime of an earlier release would misread the file.
const FORMAT: u32 = 1;

#[derive(Serialize)]
pub struct LevelsFile<'a> {
    format: u32,
    name: &'a str,
    pub levels: Vec<ExportedLevel<'a>>,
    pub adaptive: &'a Adaptive,
}

/// A rung. Every key is written, as null if the rung does not set it.
#[derive(Serialize)]
pub struct ExportedLevel<'a> {
    pub name: &'a str,
    pub weight: u64,
    pub nodes: Option<u64>,
    pub depth: Option<u32>,
    pub options: Map<String, Value>,
    /// Whether the bot is asked to score its moves.
    pub move_scores: bool,
    /// Whether the bot is asked for its priors.
    pub move_priors: bool,
    pub random_moves: f64,
    pub temperature: Option<f64>,
    pub max_loss: Option<f64>,
    pub prior_weight: Option<f64>,
    pub opening_temperature: Option<f64>,
    pub finish: Option<Finish>,
}

impl<'a> LevelsFile<'a> {
    pub fn new(ladder: &'a Ladder, adaptive: &'a Adaptive) -> Result<Self> {
        let rungs = ladder.spec.players.iter().zip(&ladder.weights);
        let levels = rungs.map(|(rung, &weight)| ExportedLevel::new(rung, weight));
        Ok(Self {
            format: FORMAT,
            name: ladder.name(),
            levels: levels.collect::<Result<_>>()?,
            adaptive,
        })
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}

impl<'a> ExportedLevel<'a> {
    fn new(rung: &'a PlayerSpec, weight: u64) -> Result<Self> {
        if rung.engine().is_some_and(|engine| engine.timing.is_some()) {
            return Err(Error::input(format!("the rung `{}` plays on a clock", rung.name))
                .help("give it only `nodes` or `depth`, which play alike on every device"));
        }
        let strength = rung.strength;
        Ok(Self {
            name: &rung.name,
            weight,
            nodes: strength.limits.nodes,
            depth: strength.limits.depth,
            options: options(rung),
            move_scores: strength.asks_bot_for_scores(),
            move_priors: strength.prior_weight.is_some(),
            random_moves: strength.random_moves,
            temperature: strength.temperature,
            max_loss: strength.max_loss,
            prior_weight: strength.prior_weight,
            opening_temperature: strength.opening_temperature,
            finish: strength.finish,
        })
    }
}

/// The options of `rung`, with the types that a JSON bot or a driver is sent.
fn options(rung: &PlayerSpec) -> Map<String, Value> {
    let Some(engine) = rung.engine() else { return rung.options().into_iter().collect() };
    engine.options.values.iter().map(|(name, text)| (name.clone(), typed(text))).collect()
}
