//! The levels that a retuning is to match, and how far its search goes to find them.

use std::path::Path;

use serde_json::Number;

use super::dial::{Dial, plainest};
use super::setting::Setting;
use super::waypoints::Waypoints;
use crate::error::Result;
use crate::search::MAX_DEPTH;
use crate::spec::{Baselines, OldLadder, PlayerSpec, RunSpec, Section};

/// Beyond an end of the file, the search may multiply or divide a budget by this.
const BUDGET_FACTOR: f64 = 8.0;

/// Beyond an end of the file, the search may add or take this many plies of `depth`.
const PLIES: f64 = 2.0;

/// Beyond an end of the file, the search may multiply or divide a temperature by this.
const TEMPERATURE_FACTOR: f64 = 4.0;

/// No budget or temperature is raised above this, which a ladder file allows for all of them.
const MAX_VALUE: f64 = 1e9;

/// The old ladder of a retuning.
pub struct OldLevels {
    pub file: OldLadder,
    /// The keys that the user changed in each old rung.
    changes: Section,
    /// The margin of the lock.
    pub within: f64,
}

impl OldLevels {
    pub fn new(file: OldLadder, changes: &Section, within: f64) -> Self {
        Self { file, changes: changes.without_spans(), within }
    }

    /// The old rungs as their file has them.
    pub fn rungs(&self) -> &[PlayerSpec] {
        &self.file.ladder.spec.players
    }

    /// The lock of the retuned ladder that has this `text` at `path`. `source` is the spec of the
    /// ladder that it was made from.
    pub fn lock(&self, text: &str, path: &Path, source: &RunSpec) -> Result<RunSpec> {
        let baselines =
            Baselines { old: Some(&self.file), changes: &self.changes, in_changes: &|error| error };
        let mut spec =
            RunSpec::parse_ladder_check(text, path, &baselines, &source.sources.catalog)?;
        spec.set_lock(self.within);
        Ok(spec)
    }

    /// Extends the `waypoints` of the `new` rungs beyond each end that still has the old level's
    /// limits. Such an end was copied, and says nothing of what the new bot needs. If the user named
    /// the `only_dial`, no other is added.
    pub fn extend(&self, waypoints: &mut Waypoints, new: &[PlayerSpec], only_dial: bool) {
        let (Some(lowest), Some(highest)) = (new.first(), new.last()) else { return };
        let is_copied = |new: &PlayerSpec, old: Option<&PlayerSpec>| {
            old.is_some_and(|old| {
                old.strength == new.strength && Dial::Movetime.get(old) == Dial::Movetime.get(new)
            })
        };

        if is_copied(highest, self.rungs().last()) {
            if !only_dial {
                add_budgets(waypoints, highest);
            }
            let end = waypoints.settings.last().map(stronger);
            waypoints.settings.extend(end);
        }
        // Random moves that the user asked for reach below the lowest rung already.
        let is_extended = waypoints.settings[0].random_moves() > lowest.strength.random_moves;
        if is_copied(lowest, self.rungs().first()) && !is_extended {
            waypoints.settings.insert(0, weaker(&waypoints.settings[0]));
        }
        waypoints.settings.dedup();
    }
}

/// Makes a dial of each budget that all rungs share with the `highest`.
fn add_budgets(waypoints: &mut Waypoints, highest: &PlayerSpec) {
    for dial in [Dial::Nodes, Dial::Depth, Dial::Movetime] {
        let value = dial.get(highest);
        if value.is_some() && !waypoints.dials.contains(&dial) {
            for setting in &mut waypoints.settings {
                setting.values.insert(dial.clone(), value.clone());
            }
            waypoints.dials.push(dial);
        }
    }
    waypoints.dials.sort();
}

fn stronger(highest: &Setting) -> Setting {
    turned(highest, |dial, value| match dial {
        Dial::Nodes | Dial::Movetime => Some(value * BUDGET_FACTOR),
        Dial::Depth => Some((value + PLIES).min(MAX_DEPTH.into())),
        Dial::Temperature => Some(value / TEMPERATURE_FACTOR),
        _ => None,
    })
    .with_random_moves(0.0)
}

/// A weaker setting than the `lowest`: a hotter one if it has a temperature, or else a smaller
/// budget.
fn weaker(lowest: &Setting) -> Setting {
    let has_temperature = lowest.number(&Dial::Temperature) > 0.0;
    let setting = turned(lowest, |dial, value| match dial {
        Dial::Temperature | Dial::MaxLoss if has_temperature => Some(value * TEMPERATURE_FACTOR),
        Dial::Nodes | Dial::Movetime if !has_temperature => Some((value / BUDGET_FACTOR).ceil()),
        Dial::Depth if !has_temperature => Some((value - PLIES).max(1.0)),
        _ => None,
    });
    if lowest.random_moves() > 0.0 { setting.with_random_moves(1.0) } else { setting }
}

/// A copy of a `setting`, in which `turn` may give a new value to each dial that has one.
fn turned(setting: &Setting, turn: impl Fn(&Dial, f64) -> Option<f64>) -> Setting {
    let mut turned = setting.clone();
    for (dial, number) in &mut turned.values {
        if let Some(value) = number.as_ref().and_then(Number::as_f64)
            && let Some(new) = turn(dial, value)
        {
            *number = Some(plainest(new.min(MAX_VALUE.max(value))));
        }
    }
    turned
}
