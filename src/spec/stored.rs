//! A [`RunSpec`] as JSON, in a manifest.
//!
//! A run's identity is the digest of the `declaration` object. A field that is added to it must
//! therefore be left out when it has its default, or stored runs would lose their identity.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::commits::Commits;
use super::engine::EngineSpec;
use super::played_by::PlayedBy;
use super::program::ProgramSpec;
use super::review::ReviewPlan;
use super::sources::Sources;
use super::{Adjudication, Openings, Pairing, PlayerKind, PlayerSpec, Rulings, RunSpec, Seating};
use crate::game_api::{Files, Values};
use crate::game_api::{Strength, Versions};
use crate::stats::bar::Bar;
use crate::stats::lock::Lock;
use crate::stats::sprt::Sprt;
use crate::stats::stopping_rule::StoppingRule;

#[derive(Serialize, Deserialize)]
struct StoredSpec {
    name: String,
    max_games: u64,
    declaration: Hashed,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rulings: Option<Rulings>,
    #[serde(default, skip_serializing_if = "Files::is_empty")]
    files: Files,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    book_name: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    anchors: BTreeMap<String, f64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    anchor_errors: BTreeMap<String, f64>,
    #[serde(default, skip_serializing_if = "ReviewPlan::is_empty")]
    review: ReviewPlan,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    commits: Option<Commits>,
}

/// The part that the run's hash covers.
#[derive(Serialize, Deserialize)]
struct Hashed {
    game: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    driver: Option<ProgramSpec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    referee: Option<ProgramSpec>,
    #[serde(default, rename = "team_of_each_seat", skip_serializing_if = "Option::is_none")]
    seating: Option<Seating>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_majority_games: bool,
    versions: Versions,
    rules: Values,
    seed: u64,
    openings: Openings,
    #[serde(default, skip_serializing_if = "Adjudication::is_off")]
    adjudication: Adjudication,
    players: Vec<StoredPlayer>,
    pairings: Vec<Pairing>,
    bar: Option<Bar>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sprt: Option<Sprt>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lock: Option<Lock>,
}

/// A player of any kind. An engine and a driver's side have `engine` or `driver` as their `bot`.
#[derive(Serialize, Deserialize)]
struct StoredPlayer {
    name: String,
    bot: String,
    version: u32,
    #[serde(flatten)]
    strength: Strength,
    settings: Values,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    engine: Option<EngineSpec>,
}

impl From<PlayerSpec> for StoredPlayer {
    fn from(player: PlayerSpec) -> Self {
        let bot = player.bot().to_owned();
        let mut stored = Self {
            name: player.name,
            bot,
            version: 1,
            strength: player.strength,
            settings: Values::new(),
            engine: None,
        };
        match player.kind {
            PlayerKind::Bot { version, settings, .. } => {
                stored.version = version;
                stored.settings = settings;
            }
            PlayerKind::Engine(engine) => stored.engine = Some(*engine),
            PlayerKind::Driver { settings } => stored.settings = settings,
        }
        stored
    }
}

impl StoredPlayer {
    fn into_spec(self, has_driver: bool) -> PlayerSpec {
        let Self { name, bot, version, strength, settings, engine } = self;
        let kind = match engine {
            Some(engine) => PlayerKind::Engine(Box::new(engine)),
            None if has_driver => PlayerKind::Driver { settings },
            None => PlayerKind::Bot { name: bot, version, settings },
        };
        PlayerSpec { name, strength, kind }
    }
}

impl From<RunSpec> for StoredSpec {
    fn from(spec: RunSpec) -> Self {
        let rulings = spec.rulings_to_store();
        // A manifest without the field stands for the first rulings.
        let stores_rulings = spec.has_rulings() && !rulings.is_first();
        Self {
            rulings: stores_rulings.then_some(rulings),
            declaration: Hashed {
                bar: spec.bar(),
                sprt: spec.sprt(),
                lock: spec.lock(),
                driver: spec.driver().cloned(),
                referee: spec.outside_referee().cloned(),
                seating: spec.declared_seating(),
                has_majority_games: spec.seating().has_majority_games(),
                game: spec.game,
                versions: spec.versions,
                rules: spec.rules,
                seed: spec.seed,
                openings: spec.openings,
                adjudication: spec.adjudication,
                players: spec.players.into_iter().map(StoredPlayer::from).collect(),
                pairings: spec.pairings,
            },
            name: spec.name,
            max_games: spec.max_games,
            files: spec.files,
            book_name: spec.book_name,
            anchors: spec.anchors,
            anchor_errors: spec.anchor_errors,
            review: spec.review,
            commits: spec.commits,
        }
    }
}

impl From<StoredSpec> for RunSpec {
    fn from(stored: StoredSpec) -> Self {
        let mut spec = Self {
            name: stored.name,
            max_games: stored.max_games,
            files: stored.files,
            book_name: stored.book_name,
            anchors: stored.anchors,
            anchor_errors: stored.anchor_errors,
            review: stored.review,
            commits: stored.commits,
            ..stored.declaration.into()
        };
        if spec.has_rulings() {
            spec.restore_rulings(stored.rulings.unwrap_or(Rulings::FIRST));
        }
        spec
    }
}

impl From<Hashed> for RunSpec {
    fn from(hashed: Hashed) -> Self {
        let has_driver = hashed.driver.is_some();
        let stopping_rule = (hashed.bar.map(StoppingRule::Bar))
            .or(hashed.sprt.map(StoppingRule::Sprt))
            .or(hashed.lock.map(StoppingRule::Lock));
        let mut seating = hashed.seating;
        if hashed.has_majority_games {
            seating = seating.map(Seating::with_majority_games);
        }
        let played_by = match (hashed.driver, hashed.referee) {
            (Some(program), _) => PlayedBy::Driver { program, seating },
            (None, Some(program)) => PlayedBy::OutsideReferee(program),
            (None, None) => PlayedBy::OwnRules,
        };
        Self {
            game: hashed.game,
            played_by,
            versions: hashed.versions,
            rules: hashed.rules,
            seed: hashed.seed,
            openings: hashed.openings,
            adjudication: hashed.adjudication,
            players: hashed
                .players
                .into_iter()
                .map(|player| player.into_spec(has_driver))
                .collect(),
            pairings: hashed.pairings,
            stopping_rule,
            name: String::new(),
            max_games: 0,
            files: Files::new(),
            book_name: None,
            anchors: BTreeMap::new(),
            anchor_errors: BTreeMap::new(),
            review: ReviewPlan::default(),
            commits: None,
            sources: Sources::default(),
        }
    }
}

impl RunSpec {
    /// The `declaration` object of its manifest.
    pub(crate) fn declaration(&self) -> Value {
        json!(StoredSpec::from(self.clone()).declaration)
    }
}

/// The part of `spec` that its hash covers, with the keys in order.
pub(super) fn hashed_json(mut spec: RunSpec) -> Value {
    for engine in spec.players.iter_mut().filter_map(PlayerSpec::engine_mut) {
        engine.options.clear_unhashed();
    }
    let mut json = spec.declaration();
    json.sort_all_objects();
    json
}

/// For `#[serde(with)]`: stores a whole spec.
pub mod whole {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{RunSpec, StoredSpec};

    pub fn serialize<S: Serializer>(spec: &RunSpec, to: S) -> Result<S::Ok, S::Error> {
        StoredSpec::from(spec.clone()).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<RunSpec, D::Error> {
        StoredSpec::deserialize(from).map(RunSpec::from)
    }
}

/// For `#[serde(with)]`: stores only the part of a spec that its hash covers.
pub mod hashed_part {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Hashed, RunSpec, StoredSpec};

    pub fn serialize<S: Serializer>(spec: &RunSpec, to: S) -> Result<S::Ok, S::Error> {
        StoredSpec::from(spec.clone()).declaration.serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<RunSpec, D::Error> {
        Hashed::deserialize(from).map(RunSpec::from)
    }
}
