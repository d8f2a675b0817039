//! What a lock found of each level, and what to do about one that did not pass.

use serde::Serialize;

use super::check::raised_cap;
use super::faults::advice_after_failures;
use super::judge::Decision;
use super::tally::Tally;
use super::warning::Warning;
use crate::option::{LIKE, MAX_GAMES, WITHIN};
use crate::spec::RunSpec;
use crate::stats::Figures;
use crate::stats::bar::Finding;
use crate::stats::elo::{describe_range, from_score};
use crate::stats::lock::Lock;
use crate::text::listed;
use crate::text::number::{counted, grouped, percent, round_up};

/// How a level compares with its old self.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// It is shown to be within the margin.
    Within,
    /// It is shown to be stronger by more than the margin.
    Harder,
    /// It is shown to be weaker by more than the margin.
    Easier,
    Undecided,
}

/// The fields that a lock adds to a pairing in `summary.json`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct LevelChange {
    pub change: Change,
    /// The least Elo that the level may have gained. `None` if the games set no limit.
    #[serde(rename = "change_lower")]
    pub lower: Option<f64>,
    /// The most Elo that the level may have gained. `None` if the games set no limit.
    #[serde(rename = "change_upper")]
    pub upper: Option<f64>,
}

impl LevelChange {
    pub fn new(tally: &Tally, figures: &Figures) -> Self {
        let change = match tally.decision() {
            Some(Decision::Lock(Finding::Clears)) => Change::Within,
            Some(Decision::Lock(Finding::TooSteep)) => Change::Harder,
            Some(Decision::Lock(Finding::TooFlat)) => Change::Easier,
            _ => Change::Undecided,
        };
        // The bounds are rounded outwards. Adding zero turns -0 into 0.
        Self {
            change,
            lower: (figures.lower > 0.001).then(|| from_score(figures.lower).floor() + 0.0),
            upper: (figures.upper < 0.999).then(|| from_score(figures.upper).ceil() + 0.0),
        }
    }

    /// The Elo that the level may have gained, as in `-40 to +25`.
    pub fn range(&self) -> String {
        describe_range(self.lower, self.upper)
    }
}

/// What to do about the level of pairing `index`, unless it passed.
pub fn advice(
    spec: &RunSpec,
    index: usize,
    tally: &Tally,
    figures: &Figures,
    what_is_kept: &str,
) -> Option<String> {
    let Lock { within, .. } = spec.lock()?;
    let level = LevelChange::new(tally, figures);
    let [name, _] = spec.names(index);
    let evidence = format!(
        "It scored {} against its old self in {}, which is a change of {} Elo.",
        percent(figures.score),
        counted(figures.games, "game"),
        level.range(),
    );
    match level.change {
        Change::Within => return None,
        Change::Harder => return Some(format!("`{name}` has become harder. {evidence}")),
        Change::Easier => return Some(format!("`{name}` has become easier. {evidence}")),
        Change::Undecided => {}
    }

    let is_inside = level.lower >= Some(-within) && level.upper.is_some_and(|most| most <= within);
    let next_step = if is_inside && tally.faults.b.forfeits > 0 {
        format!(
            "That passes only with the games that the baseline forfeited. {}",
            advice_after_failures()
        )
    } else if let Some(more) = tally.games_to_come() {
        format!(
            "About {} more games should decide: run again with `{MAX_GAMES} {}`. {what_is_kept}",
            grouped(round_up(more)),
            raised_cap(tally, more),
        )
    } else {
        format!(
            "It seems to have moved by about the margin, where no number of games would decide. \
             Retune it with `rungs calibrate` and {LIKE}, or allow more with {WITHIN}."
        )
    };
    let direction = if level.lower > Some(0.0) {
        "has become harder, and "
    } else if level.upper.is_some_and(|most| most < 0.0) {
        "has become easier, and "
    } else {
        ""
    };
    Some(format!(
        "`{name}` {direction}is not shown to be within {within} Elo. {evidence} {next_step}"
    ))
}

/// Warns of the rungs that play no game of a check, because the old ladder has none of their names.
pub fn new_levels(spec: &RunSpec) -> Option<Warning> {
    let mut names = Vec::new();
    for (index, player) in spec.players.iter().enumerate() {
        if !spec.pairings.iter().any(|pairing| pairing.players().contains(&index)) {
            names.push(format!("`{}`", player.name));
        }
    }
    if names.is_empty() {
        return None;
    }
    let message = format!(
        "The old ladder has no level named {}, so the verdict covers only the others.",
        listed(names)
    );
    Some(Warning { code: "new-levels", message })
}
