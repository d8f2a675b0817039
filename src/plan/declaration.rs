//! Everything that decides a run's games and its verdict, fixed before the first game.
//!
//! A run's identity is the digest of this as JSON. A field added later must therefore be left out
//! when it has its default, or stored runs would lose their identity.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::engine::EngineSpec;
use super::program::ProgramSpec;
use crate::arena::{Adjudication, PairRecord, Strength, Versions};
use crate::game::Values;
use crate::stats::bar::Bar;
use crate::stats::sprt::Sprt;
use crate::stats::standard::Standard;
use crate::text::digest;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    pub game: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub driver: Option<ProgramSpec>,
    pub versions: Versions,
    pub rules: Values,
    pub seed: u64,
    pub openings: Openings,
    #[serde(default, skip_serializing_if = "Adjudication::is_off")]
    pub adjudication: Adjudication,
    pub players: Vec<PlayerSpec>,
    pub pairings: Vec<Pairing>,
    /// A match has none.
    pub bar: Option<Bar>,
    /// What a check has in place of a bar.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sprt: Option<Sprt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "from", rename_all = "lowercase")]
pub enum Openings {
    Seed,
    Book { digest: String, count: u64, order: Order },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Random,
    Sequential,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerSpec {
    pub name: String,
    pub bot: String,
    pub version: u32,
    #[serde(flatten)]
    pub strength: Strength,
    pub settings: Values,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub engine: Option<EngineSpec>,
}

/// Two players, by index. Results are from the side of `a`, which should be the stronger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pairing {
    pub a: usize,
    pub b: usize,
    /// How many pairs it plays, where that differs between pairings, as in a round of a search.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pairs: Option<u64>,
}

impl Pairing {
    pub fn new(a: usize, b: usize) -> Self {
        Self { a, b, pairs: None }
    }

    /// The players in the first and the second seat, in game 0 or 1 of a pair.
    pub fn seated(self, game: usize) -> [usize; 2] {
        [[self.a, self.b], [self.b, self.a]][game]
    }
}

impl Declaration {
    /// The run's identity.
    pub fn id(&self) -> String {
        digest(self.to_json().to_string())
    }

    /// What its pairings are judged by. A match has nothing.
    pub fn standard(&self) -> Option<Standard> {
        self.bar.map(Standard::Bar).or(self.sprt.map(Standard::Sprt))
    }

    /// Whether its pairings end in verdicts.
    pub fn is_judged(&self) -> bool {
        self.standard().is_some()
    }

    /// Without `replayable`, which decides no game, and which a user may learn of only on a resume.
    fn essence(&self) -> Self {
        let mut essence = self.clone();
        let engines = essence.players.iter_mut().filter_map(|player| player.engine.as_mut());
        for program in engines.map(|engine| &mut engine.program).chain(&mut essence.driver) {
            program.replayable = true;
        }
        essence
    }

    fn to_json(&self) -> Value {
        let mut json = json!(self.essence());
        json.sort_all_objects();
        json
    }

    /// Why a player's games may come out otherwise another time, if they may.
    pub fn source_of_chance(&self, player: usize) -> Option<String> {
        if self.driver.as_ref().is_some_and(|driver| !driver.replayable) {
            return Some("is played by a driver that is declared not replayable".to_owned());
        }
        self.players[player].engine.as_ref()?.source_of_chance()
    }

    pub fn is_replayable(&self, pairing: usize) -> bool {
        self.pairings[pairing]
            .seated(0)
            .iter()
            .all(|&player| self.source_of_chance(player).is_none())
    }

    /// Whether the same opening of the book always gives a pairing the same pair of games.
    ///
    /// Bots, drivers and `random_moves` draw on each pair's own seed, and an engine that is not
    /// replayable has chance of its own. Any other engine is told nothing but the position.
    pub fn opening_is_only_input(&self, pairing: usize) -> bool {
        let gets_no_seed = |at: usize| {
            self.players[at].engine.is_some() && self.players[at].strength.random_moves == 0.0
        };
        self.openings != Openings::Seed
            && self.pairings[pairing].seated(0).into_iter().all(gets_no_seed)
            && self.is_replayable(pairing)
    }

    /// Whether a stored pair must come out the same again. A fault need not recur.
    pub fn should_replay(&self, record: &PairRecord) -> bool {
        !record.has_forfeit() && self.is_replayable(record.pairing)
    }

    /// For each player of a pairing, whether it runs outside this process.
    fn programs(&self, pairing: usize) -> [bool; 2] {
        self.pairings[pairing]
            .seated(0)
            .map(|at| self.driver.is_some() || self.players[at].engine.is_some())
    }

    pub fn has_program(&self, pairing: usize) -> bool {
        self.programs(pairing).contains(&true)
    }

    pub fn has_bot(&self, pairing: usize) -> bool {
        self.programs(pairing).contains(&false)
    }

    /// Whether any games are played by code in the executable.
    pub fn has_any_bot(&self) -> bool {
        (0..self.pairings.len()).any(|pairing| self.has_bot(pairing))
    }

    /// The names of players `a` and `b` of a pairing.
    pub fn names(&self, pairing: usize) -> [&str; 2] {
        self.pairings[pairing].seated(0).map(|player| self.players[player].name.as_str())
    }

    /// Whether some pairing plays the very same games under both declarations.
    pub fn shares_games_with(&self, other: &Self) -> bool {
        let (this, other) = (&self.essence(), &other.essence());
        let sides = |of: &Self| -> Vec<[PlayerSpec; 2]> {
            let players = |pairing: &Pairing| pairing.seated(0).map(|at| of.players[at].clone());
            of.pairings.iter().map(players).collect()
        };
        let theirs = sides(other);
        (&this.game, this.versions, &this.rules, this.seed, &this.openings)
            == (&other.game, other.versions, &other.rules, other.seed, &other.openings)
            && (&this.driver, this.adjudication) == (&other.driver, other.adjudication)
            && sides(this).iter().any(|ours| theirs.contains(ours))
    }

    /// How this differs from `stored`, a line a value.
    pub fn differences(&self, stored: &Self) -> Vec<String> {
        let mut lines = Vec::new();
        compare("", &stored.to_json(), &self.to_json(), &mut lines);
        lines
    }
}

fn compare(path: &str, was: &Value, now: &Value, lines: &mut Vec<String>) {
    let show = |value: &Value| if value.is_null() { "unset".into() } else { value.to_string() };
    match (was, now) {
        _ if was == now => {}
        (Value::Object(old), Value::Object(new)) => {
            for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
                let path = format!("{path}.{key}");
                compare(path.trim_start_matches('.'), &was[key], &now[key], lines);
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (at, (was, now)) in old.iter().zip(new).enumerate() {
                compare(&format!("{path}[{at}]"), was, now, lines);
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            lines.push(format!("the number of {path} was {}, now {}", old.len(), new.len()));
        }
        _ => lines.push(format!("{path} was {}, now {}", show(was), show(now))),
    }
}
