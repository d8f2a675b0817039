//! The verdict in words. Every output takes its headline from here, so that they all agree.

use super::table::Table;
use super::{check, lock};
use crate::analysis::{Gate, PairingSummary, Summary};
use crate::stats::Verdict;
use crate::stats::stopping_rule::StoppingRule;
use crate::text::listed;
use crate::text::number::counted;

/// The verdict of the whole run: a word in capitals, a colon and a sentence.
pub fn headline(summary: &Summary) -> String {
    if let Some(gate) = deciding_gate(summary) {
        return format!("{}: {}.", gate.verdict.to_string().to_uppercase(), gate.finding);
    }
    if summary.verdict != summary.games_verdict {
        return "NO VERDICT: the games are played, but the command has not finished judging them."
            .to_owned();
    }
    games_headline(summary)
}

/// The gate that makes the run's verdict worse than that of its games, if one does.
fn deciding_gate(summary: &Summary) -> Option<&Gate> {
    if summary.verdict == summary.games_verdict {
        return None;
    }
    summary.gates.results.iter().find(|gate| Some(gate.verdict) == summary.verdict)
}

/// What the games showed, if the headline is about something else.
pub fn games_aside(summary: &Summary) -> Option<String> {
    (summary.verdict != summary.games_verdict)
        .then(|| format!("As for the games alone, {}", games_finding(summary)))
}

/// A gate's paragraphs, which start with its finding unless that is the headline.
pub fn gate_paragraphs(summary: &Summary, gate: &Gate) -> Vec<String> {
    let mut paragraphs = gate.details.clone();
    if deciding_gate(summary) != Some(gate) {
        paragraphs.insert(0, format!("Result: {}.", gate.finding));
    }
    paragraphs
}

/// A gate's table, if it has any rows.
pub fn gate_table(gate: &Gate) -> Option<Table> {
    let header: Vec<&str> = gate.columns.iter().map(String::as_str).collect();
    let rows = gate.rows.iter().map(|row| row.cells.clone());
    let verdicts = gate.rows.iter().map(|row| row.verdict);
    (!gate.rows.is_empty()).then(|| Table::new(&header, rows).with_verdicts(verdicts))
}

/// As [`headline`], for the games alone.
pub fn games_headline(summary: &Summary) -> String {
    let word = match summary.games_verdict {
        Some(verdict) => verdict.to_string().to_uppercase(),
        None if summary.is_broken() || !summary.finished => "NO VERDICT".to_owned(),
        None => "DONE".to_owned(),
    };
    format!("{word}: {}", games_finding(summary))
}

/// The sentence that follows the verdict of the games.
fn games_finding(summary: &Summary) -> String {
    let Some(verdict) = summary.games_verdict else {
        return if summary.is_broken() {
            "too many games were forfeited, or needed a restart.".to_owned()
        } else if summary.finished {
            games_played(summary)
        } else {
            "the run is not finished.".to_owned()
        };
    };
    if let Some(fault) = summary.pairings.iter().find_map(|step| step.recurring_fault.as_ref()) {
        return format!("the candidate {}, and the fault came again.", fault.in_words());
    }
    match summary.stopping_rule {
        Some(StoppingRule::Sprt(sprt)) => return check::finding(&sprt, verdict, summary),
        Some(StoppingRule::Lock(rule)) => return lock::finding(rule, verdict, summary),
        Some(StoppingRule::Bar(_)) | None => {}
    }

    let noun = if summary.has_distant_pairings() { "pairing" } else { "step" };
    let count = summary.pairings.iter().filter(|step| step.verdict == Some(verdict)).count();
    let steps = format!("{count} of {}", counted(summary.pairings.len() as u64, noun));
    match verdict {
        Verdict::Pass => format!("every {noun} clears the bar."),
        Verdict::Fail => format!("{steps} missed the bar."),
        Verdict::Inconclusive => format!("{steps} ran out of games undecided."),
    }
}

/// How many games a match had, and who forfeited any.
fn games_played(summary: &Summary) -> String {
    let total = |of: fn(&PairingSummary) -> u64| summary.pairings.iter().map(of).sum();
    let games = counted(total(|step| step.figures.games + step.repeated_games), "game");
    let forfeits = counted(total(|step| step.forfeits), "forfeit");

    let mut at_fault = Vec::new();
    for (party, faults) in summary.faults().0 {
        if faults.forfeits > 0 {
            at_fault.push(format!("{} by {party}", faults.forfeits));
        }
    }
    if at_fault.is_empty() {
        format!("{games}, with {forfeits}.")
    } else {
        format!("{games}, with {forfeits}: {}.", listed(at_fault))
    }
}
