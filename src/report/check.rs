//! The sentences of a check's report.

use super::wording::{WHAT_ELO_IS, describe_rule};
use crate::analysis::Summary;
use crate::stats::Verdict;
use crate::stats::sprt::{Model, Sprt};
use crate::text::number::counted;

/// The test that the check applies, with its error rates.
pub fn terms(sprt: &Sprt, summary: &Summary) -> String {
    let shared = match summary.pairings.len() {
        1 => String::new(),
        rungs => format!(" shared by {rungs} rungs"),
    };
    format!("{}, with alpha {} and beta {}{shared}.", describe_rule(sprt), sprt.alpha, sprt.beta)
}

/// How to read a check's table of pairings.
pub fn legend(summary: &Summary) -> String {
    let bounds = summary.pairings.iter().find_map(|step| step.llr_bounds);
    let (lower, upper) = bounds.unwrap_or_default();
    format!(
        "Results are from the candidate's side, and a draw scores half a win. The log-likelihood \
         ratio, LLR, decides: it fails at {lower:.2} and passes at {upper:.2}. The Elo is only an \
         estimate, which stopping early tends to exaggerate. {WHAT_ELO_IS}"
    )
}

/// What the check found, as the sentence that follows the verdict.
///
/// A pass rules out `elo0` and a fail rules out `elo1`. Neither proves the other hypothesis, so the
/// wording claims only what was ruled out.
pub fn finding(sprt: &Sprt, verdict: Verdict, summary: &Summary) -> String {
    let steps = &summary.pairings;
    let is_whole_ladder = steps.len() != 1 && verdict == Verdict::Pass;
    let baseline = if is_whole_ladder { "its baseline" } else { "the baseline" };
    let subject = if steps.len() == 1 {
        "the candidate".to_owned()
    } else if is_whole_ladder {
        "every rung".to_owned()
    } else {
        let count = steps.iter().filter(|step| step.verdict == Some(verdict)).count();
        format!("{count} of {}", counted(steps.len() as u64, "rung"))
    };

    let Sprt { elo0, elo1, .. } = *sprt;
    let scale = if sprt.model == Model::Normalized { "normalized Elo" } else { "Elo" };
    let is_identical = steps.iter().all(|step| step.identical == Some(true));
    let predicate = match verdict {
        Verdict::Pass if is_identical => format!("and {baseline} played identically"),
        Verdict::Pass if elo0 == 0.0 => format!("is stronger than {baseline}"),
        Verdict::Pass if elo0 < 0.0 => format!("has lost less than {} {scale}, if any", -elo0),
        Verdict::Pass => format!("has gained more than {elo0} {scale}"),
        Verdict::Fail if elo1 == 0.0 => format!("proved weaker than {baseline}"),
        Verdict::Fail if elo1 < 0.0 => format!("lost more than {} {scale}", -elo1),
        Verdict::Fail => format!("gained less than {elo1} {scale}, if any"),
        Verdict::Inconclusive if sprt.equal_time.is_some() => "is undecided".to_owned(),
        Verdict::Inconclusive => "ran out of games undecided".to_owned(),
    };
    let when = if sprt.equal_time.is_some() { "at equal time, " } else { "" };
    format!("{when}{subject} {predicate}.")
}
