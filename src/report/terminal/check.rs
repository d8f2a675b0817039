//! The sentences of a check's report.

use super::describe_rule;
use crate::analysis::Summary;
use crate::stats::Verdict;
use crate::stats::sprt::{Model, Sprt};
use crate::text::number::counted;

pub fn terms(sprt: &Sprt, summary: &Summary) -> String {
    let shared = match summary.pairings.len() {
        1 => String::new(),
        rungs => format!(" shared by {rungs} rungs"),
    };
    format!("{}, with alpha {} and beta {}{shared}.", describe_rule(sprt), sprt.alpha, sprt.beta)
}

pub fn legend(summary: &Summary) -> String {
    let bounds = summary.pairings.iter().find_map(|step| step.llr_bounds);
    let (lower, upper) = bounds.unwrap_or_default();
    format!(
        "Results are from the candidate's side, and a draw scores half a win. The log-likelihood \
         ratio, LLR, decides: it fails at {lower:.2} and passes at {upper:.2}. The Elo is only an \
         estimate, which stopping early tends to exaggerate."
    )
}

/// A pass rules out `elo0` and a fail rules out `elo1`. Neither proves the other hypothesis, so the
/// wording claims only what was ruled out.
pub fn finding(sprt: &Sprt, verdict: Verdict, summary: &Summary) -> String {
    let steps = &summary.pairings;
    let count = steps.iter().filter(|step| step.verdict == Some(verdict)).count();
    let (who, whose) = match (steps.len(), verdict) {
        (1, _) => ("the candidate".to_owned(), "the"),
        (_, Verdict::Pass) => ("every rung".to_owned(), "its"),
        (rungs, _) => (format!("{count} of {}", counted(rungs as u64, "rung")), "the"),
    };
    let scale = if sprt.model == Model::Normalized { "normalized Elo" } else { "Elo" };
    let is_identical = steps.iter().all(|step| step.identical == Some(true));
    let finding = match (verdict, sprt.elo0, sprt.elo1) {
        (Verdict::Pass, ..) if is_identical => format!("and {whose} baseline played identically"),
        (Verdict::Pass, 0.0, _) => format!("is stronger than {whose} baseline"),
        (Verdict::Pass, elo @ ..0.0, _) => format!("has lost less than {} {scale}, if any", -elo),
        (Verdict::Pass, elo, _) => format!("has gained more than {elo} {scale}"),
        (Verdict::Fail, _, 0.0) => format!("proved weaker than {whose} baseline"),
        (Verdict::Fail, _, elo @ ..0.0) => format!("lost more than {} {scale}", -elo),
        (Verdict::Fail, _, elo) => format!("gained less than {elo} {scale}, if any"),
        (Verdict::Inconclusive, ..) => "ran out of games undecided".to_owned(),
    };
    format!("{who} {finding}.")
}
