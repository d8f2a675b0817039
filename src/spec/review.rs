//! `[review]`, and the key `review` of a rung: how a ladder is reviewed, and the limits on the
//! figures. None of it changes a game, so a run's hash leaves it out.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::key::{Key, Kind, Literal, key};
use super::reader::Role;
use super::{PlayerSpec, RunSpec, Section, SpecReader};
use crate::error::{Error, Result};
use crate::text::number::ShareRange;

/// The most moves or games of any sample.
pub const MAX_SAMPLE: u32 = 100_000;
pub const MAX_BLUNDER: u32 = 10_000;
pub const MAX_CAP: u32 = 20_000;

pub const DEFAULT_MOVES: u32 = 200;
pub const DEFAULT_GAMES: u32 = 100;
pub const DEFAULT_PEOPLE_MOVES: u32 = 1000;
pub const DEFAULT_BLUNDER: u32 = 500;

/// The largest limit on a figure that is not a share.
const MAX_LIMIT: u32 = 1_000_000_000;

/// The keys of `[review]`, besides [`LIMITS`].
pub const SETTINGS: &[Key] = &[
    key("judge", Kind::OpenTable, "The bot or engine that scores the moves, with a player's keys"),
    key("moves", Kind::Count, "How many of each rung's moves are judged")
        .default(Literal::Count(DEFAULT_MOVES as u64)),
    key(
        "games",
        Kind::Count,
        "How many of each rung's games are searched for won positions, and how many it opens anew",
    )
    .default(Literal::Count(DEFAULT_GAMES as u64)),
    key("people", Kind::Text, "A file of people's games, whose moves the rungs are compared with"),
    key("people_moves", Kind::Count, "How many of the people's moves each rung is asked about")
        .default(Literal::Count(DEFAULT_PEOPLE_MOVES as u64)),
    key("blunder", Kind::Count, "The least loss that is a blunder")
        .default(Literal::Count(DEFAULT_BLUNDER as u64)),
    key("cap", Kind::Count, "The score at which a position is won"),
    key(
        "rule",
        Kind::Word(&["interval", "observed"]),
        "Whether a figure's whole interval must be within its limits, or only the observed value",
    )
    .default(Literal::Word("interval")),
];

/// Declares [`Figure`], and the keys `min_NAME` and `max_NAME` of each figure.
macro_rules! figures {
    ($($figure:ident, $name:literal, $kind:ident, $words:literal;)*) => {
        /// A figure of a review that a ladder may limit.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Figure {
            $(#[serde(rename = $name)] $figure,)*
        }

        /// The keys of the limits. Each figure has two in a row, its `min_` and its `max_`.
        pub const LIMITS: &[Key] = &[$(
            key(concat!("min_", $name), Kind::$kind, concat!("The lower limit on ", $words)),
            key(concat!("max_", $name), Kind::$kind, concat!("The upper limit on ", $words)),
        )*];

        impl Figure {
            const ALL: &[Self] = &[$(Self::$figure,)*];

            /// What the figure is, such as `the mean loss`.
            pub fn in_words(self) -> &'static str {
                match self {
                    $(Self::$figure => $words,)*
                }
            }
        }
    };
}

figures! {
    MeanLoss, "mean_loss", Number, "the mean loss";
    BlunderRate, "blunder_rate", Share, "the share of blunders";
    WinsInOneMissed, "wins_in_one_missed", Count, "the number of wins in one missed";
    UnwonRate, "unwon_rate", Share, "the share of won positions not won";
    MedianPlies, "median_plies", Count, "the median length in plies";
    LongestPlies, "longest_plies", Count, "the greatest length in plies";
    DistinctOpenings, "distinct_openings", Count, "the number of different openings";
    SameOpeningRate, "same_opening_rate", Share, "the chance that two games open alike";
    SameMoveRate, "same_move_rate", Share, "the share of people's moves chosen";
}

impl Figure {
    /// The keys of the figure's lower and upper limits.
    fn keys(self) -> [&'static Key; 2] {
        let first = 2 * self as usize;
        [&LIMITS[first], &LIMITS[first + 1]]
    }

    pub fn is_share(self) -> bool {
        matches!(self.keys()[0].kind, Kind::Share)
    }
}

/// The range that one figure of one rung must be in. It has at least one end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    pub figure: Figure,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

/// What a ladder file says of its review. A flag of `rungs review` overrides each setting.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReviewPlan {
    /// The judge's keys as they were written. They are checked only by a review, so that a ladder
    /// can be played and shipped where its judge is not installed.
    pub judge: Option<Value>,
    pub moves: Option<u32>,
    pub games: Option<u32>,
    /// A path from the ladder file's folder.
    pub people: Option<String>,
    pub people_moves: Option<u32>,
    pub blunder: Option<u32>,
    pub cap: Option<u32>,
    /// Whether the observed values are judged, and not their intervals.
    pub is_observed: bool,
    /// The limits of each rung that has any, by its name.
    pub limits: BTreeMap<String, Vec<Limit>>,
}

impl ReviewPlan {
    /// Reads the plan of a ladder whose `rungs` have been read from `top`.
    pub(super) fn read(top: &Section, rungs: &[PlayerSpec]) -> Result<Self> {
        let table = top.table("review")?;
        table.allow(&[SETTINGS, LIMITS].concat())?;
        let count = |key: &str, most: u32| -> Result<Option<u32>> {
            Ok(table.count(key, 1..=most.into())?.map(|count| count as u32))
        };
        let mut plan = Self {
            judge: table
                .has("judge")
                .then(|| table.table("judge"))
                .transpose()?
                .map(|judge| judge.to_json()),
            moves: count("moves", MAX_SAMPLE)?,
            games: count("games", MAX_SAMPLE)?,
            people: table.text("people")?,
            people_moves: count("people_moves", MAX_SAMPLE)?,
            blunder: count("blunder", MAX_BLUNDER)?,
            cap: count("cap", MAX_CAP)?,
            is_observed: table.choice(
                "rule",
                "interval",
                &[("interval", false), ("observed", true)],
            )?,
            limits: BTreeMap::new(),
        };

        let defaults = top.table("player")?;
        for (section, rung) in top.tables("rung")?.iter().zip(rungs) {
            let own = section.over(&defaults).table("review")?;
            own.allow(LIMITS)?;
            let limits = read_limits(&own.over(&table))?;
            if !limits.is_empty() {
                plan.limits.insert(rung.name.clone(), limits);
            }
        }
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The judge's keys, as the table of a player.
    pub fn judge_table(&self) -> Section {
        let mut table = Section::default();
        if let Some(judge) = &self.judge {
            insert_all(&mut table, &[], judge);
        }
        table
    }
}

/// Inserts `value` at `path`, with a table for each of its objects.
fn insert_all(table: &mut Section, path: &[&str], value: &Value) {
    match value {
        Value::Object(entries) => {
            for (key, entry) in entries {
                insert_all(table, &[path, &[key.as_str()]].concat(), entry);
            }
        }
        _ if path.is_empty() => {}
        _ => table.insert(path, value.clone()),
    }
}

fn read_limits(table: &Section) -> Result<Vec<Limit>> {
    let mut limits = Vec::new();
    for &figure in Figure::ALL {
        let [min_key, max_key] = figure.keys();
        let min = read_end(table, min_key)?;
        let max = read_end(table, max_key)?;
        if min.zip(max).is_some_and(|(min, max)| min > max) {
            let message = format!("`{}` is above `{}`", min_key.name, max_key.name);
            let error = Error::input(message).help("lower the one, or raise the other");
            return Err(table.error_at(min_key.name, error));
        }
        if min.is_some() || max.is_some() {
            limits.push(Limit { figure, min, max });
        }
    }
    Ok(limits)
}

fn read_end(table: &Section, key: &Key) -> Result<Option<f64>> {
    match key.kind {
        Kind::Share => table.share(key.name, ShareRange(0.0, 1.0)),
        Kind::Count => Ok(table.count(key.name, 0..=MAX_LIMIT.into())?.map(|count| count as f64)),
        _ => table.number(key.name, 0.0..=MAX_LIMIT.into()),
    }
}

impl RunSpec {
    /// A spec of this run's game, whose only player is the one that the table `judge` describes. The
    /// judge's paths are relative to `folder`.
    pub(crate) fn read_judge(&self, judge: &Section, folder: &Path) -> Result<Self> {
        let mut top = Section::default();
        top.insert(&["game"], self.game.as_str().into());
        if let Some(referee) = self.outside_referee() {
            // The referee's paths are relative to another folder than the judge's may be.
            let program = self.locate(referee)?;
            top.insert(&["referee", "cmd"], program.path.to_string_lossy().into());
            top.insert(&["referee", "args"], json!(program.args));
            top.insert(&["referee", "dir"], program.dir.to_string_lossy().into());
            for key in ["variant", "protocol"] {
                let value = self.rules.get(key).and_then(Value::as_str);
                if let Some(value) = value.filter(|value| !value.is_empty()) {
                    top.insert(&["referee", key], value.into());
                }
            }
        }

        let file = folder.join("judge");
        let mut reader = SpecReader::new(&top, &file, &self.sources.catalog)?;
        reader.add_player(judge, &Section::default(), Role::Entrant)?;
        let mut spec = reader.spec;
        spec.rules = self.rules.clone();
        spec.versions = self.versions;
        spec.files.extend(self.files.clone());
        Ok(spec)
    }
}
