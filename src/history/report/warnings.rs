//! What limits a history's results, and what to do about it.

use super::Inputs;
use crate::analysis::Warning;
use crate::history::search::drops::Findings;
use crate::history::session::Task;
use crate::option::{MAX_GAMES, OPENINGS, RETRY_FAILED};
use crate::text::listed;
use crate::text::number::{counted, grouped};

/// The most commits that get a warning of one kind each.
const MAX_NAMED: usize = 8;

pub fn retry_advice() -> String {
    format!("If the machine was the cause, {RETRY_FAILED} tries again")
}

pub fn of(inputs: &Inputs) -> Vec<Warning> {
    let Inputs { range, results, .. } = inputs;
    let name = |place: usize| range.commits[place].short();
    let mut warnings = Vec::new();

    if let Some(asked) = &range.replaced_first {
        let message = format!(
            "The commits do not follow from {} by first parents, so the range starts at {}.",
            asked.short(),
            name(0)
        );
        warnings.push(Warning { code: "range-moved", message });
    }

    let skipped = results.reasons.iter().map(|(&place, why)| format!("{} {why}.", name(place)));
    warnings.extend(of_commits("skipped", skipped.collect(), "Skipped:"));

    let efforts = results.efforts.iter().enumerate();
    let forfeiting = efforts
        .filter(|(place, effort)| effort.forfeits > 0 && !results.reasons.contains_key(place))
        .map(|(place, effort)| format!("{} {}.", name(place), effort.forfeits_in_words()));
    warnings.extend(of_commits("forfeits", forfeiting.collect(), "Counted as losses:"));

    // A few repeats happen by chance.
    if 10 * results.repeats() > results.evidence.pairs() {
        let message = format!(
            "{} of {} repeated others move for move, and do not count. Use a larger book, or leave \
             {OPENINGS} out.",
            grouped(results.repeats()),
            counted(results.evidence.pairs(), "pair"),
        );
        warnings.push(Warning { code: "repeated-games", message });
    }
    warnings
}

/// One warning with a sentence about each of some commits, if there are any.
fn of_commits(code: &'static str, mut sentences: Vec<String>, lead: &str) -> Option<Warning> {
    if sentences.is_empty() {
        return None;
    }
    if sentences.len() > MAX_NAMED {
        let others = sentences.split_off(MAX_NAMED).len();
        sentences.push(format!("The CSV file has {} more.", grouped(others as u64)));
    }
    Some(Warning { code, message: format!("{lead} {} {}.", sentences.join(" "), retry_advice()) })
}

/// Why a search has no whole answer, and what to do. `None` if it has one.
pub fn advice(inputs: &Inputs, findings: &Findings) -> Option<String> {
    let Inputs { range, results, task, .. } = inputs;
    if !findings.is_settled {
        let cap = match task {
            Task::FindDrop { max_games, .. } => *max_games,
            Task::Rate { .. } => u64::MAX,
        };
        let is_at_cap = results.games_of_search + results.games_per_pair() > cap;
        return Some(if is_at_cap {
            let larger = cap.saturating_mul(2);
            format!(
                "The search stopped at its limit of games. {MAX_GAMES} {larger} takes it further."
            )
        } else {
            format!("The openings ran out. Use a larger book, or leave {OPENINGS} out.")
        });
    }

    let first = results.evidence.playable().next()?;
    let last = results.evidence.playable().next_back()?;
    let mut unknown = Vec::new();
    if first > 0 {
        unknown.push(format!("up to {}", range.commits[first].short()));
    }
    if let Some(next) = range.commits.get(last + 1) {
        unknown.push(format!("from {} on", next.short()));
    }
    (!unknown.is_empty()).then(|| {
        format!("Skipped commits leave it open whether strength was lost {}.", listed(unknown))
    })
}
