//! Reasons to doubt a figure, each with what to do about it.

use serde::Serialize;

use super::summary::PairingSummary;
use super::tally::Tally;
use crate::plan::{Openings, Plan};
use crate::stats::bar::Rule;
use crate::text::number::{chosen_percent, counted, percent};

/// A reason to doubt a figure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// A fixed word for programs, such as `repeated-games`.
    pub code: &'static str,
    /// Why, and what to do.
    pub message: String,
}

/// What the plan alone shows.
pub fn before_any_game(plan: &Plan) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if let Openings::Book { count, .. } = plan.declaration.openings
        && count < plan.max_games / 2
    {
        let message = format!(
            "The book has {} and a step may need {}. Openings will then be reused, and a pair \
             that repeats an earlier one does not count. Add openings, or remove [openings].",
            counted(count, "opening"),
            plan.max_games / 2,
        );
        warnings.push(Warning { code: "small-book", message });
    }
    if !plan.declaration.is_replayable() {
        let message = "The driver is declared not replayable, so another run may end otherwise, and \
                       stored games are resumed unchecked.";
        warnings.push(Warning { code: "not-replayable", message: message.to_owned() });
    }
    if let Rule::Sequential { min_games, .. } = plan.declaration.bar.rule
        && plan.max_games < min_games
    {
        let message = format!(
            "`max_games` is {} and `min_games` is {min_games}, so no step can be judged. Raise \
             `max_games`.",
            plan.max_games,
        );
        warnings.push(Warning { code: "cap-below-minimum", message });
    }
    warnings
}

pub fn all(plan: &Plan, tallies: &[Tally], steps: &[PairingSummary]) -> Vec<Warning> {
    let mut warnings = before_any_game(plan);
    for step in steps {
        warnings.extend([repeated_games(step), within_noise(plan, step)].into_iter().flatten());
    }
    warnings.extend((0..plan.declaration.players.len()).filter_map(|at| idle(plan, tallies, at)));
    if tallies.iter().any(|tally| tally.unchecked > 0) {
        let message = "The driver gave no `moves` for some games, so repeats cannot be told from new \
                       evidence. Report the moves, or make sure that each `opening_seed` gives \
                       another game.";
        warnings.push(Warning { code: "repeats-unchecked", message: message.to_owned() });
    }
    if steps.iter().any(|step| step.verdict.is_none()) {
        let message = "The run is not finished. The command that began it resumes it.".to_owned();
        warnings.push(Warning { code: "unfinished", message });
    }
    warnings
}

fn repeated_games(step: &PairingSummary) -> Option<Warning> {
    (step.repeated_games > 0).then(|| Warning {
        code: "repeated-games",
        message: format!(
            "{} of `{}` against `{}` repeated earlier ones move for move, and do not count. Give \
             the run more openings.",
            counted(step.repeated_games, "game"),
            step.a,
            step.b,
        ),
    })
}

/// An observed verdict that another seed could well reverse.
fn within_noise(plan: &Plan, step: &PairingSummary) -> Option<Warning> {
    let (bar, figures) = (&plan.declaration.bar, &step.figures);
    let Rule::Observed { .. } = bar.rule else { return None };
    let verdict = step.verdict?;
    let mut limits = [bar.score].into_iter().chain(bar.max_score);
    let limit = limits.find(|&limit| figures.lower < limit && limit < figures.upper)?;
    let message = format!(
        "The true score of `{}` against `{}` may be anywhere from {} to {}, on either side of {}, \
         so its {verdict} may be luck. Play more games, or use the sequential rule.",
        step.a,
        step.b,
        percent(figures.lower),
        percent(figures.upper),
        chosen_percent(limit),
    );
    Some(Warning { code: "bounds-straddle-bar", message })
}

/// A player that has a budget and has never used a node of it.
fn idle(plan: &Plan, tallies: &[Tally], index: usize) -> Option<Warning> {
    let player = &plan.declaration.players[index];
    let budget = player.strength.limits.nodes.filter(|_| player.strength.random_moves < 1.0)?;
    let played =
        plan.declaration.pairings.iter().zip(tallies).filter(|(_, tally)| tally.played > 0);
    let efforts =
        played.flat_map(|(pairing, tally)| pairing.seated(0).into_iter().zip(&tally.effort));
    let used =
        efforts.filter(|(at, _)| *at == index).filter_map(|(_, effort)| effort.nodes).max()?;
    (used == 0).then(|| Warning {
        code: "budget-ignored",
        message: format!(
            "`{}` has a budget of {} and used none, so the budget does not set its strength. \
             Remove `nodes`, or use a bot that searches.",
            player.name,
            counted(budget, "node"),
        ),
    })
}
