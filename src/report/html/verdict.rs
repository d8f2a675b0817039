//! The top of the page: the verdict, the pass criterion, advice and warnings.

use std::collections::BTreeSet;

use askama::Template;

use super::common::{Prose, left_out, tone, truncated};
use super::run::Run;
use crate::analysis::{Summary, Warning};
use crate::report::history::history_warnings;
use crate::report::prose::Names;
use crate::report::terminal::{elo_difference, faults, terms};
use crate::report::verdict::{games_aside, headline};
use crate::text::number::percent;

const MAX_ADVICE: usize = 6;
const MAX_WARNINGS: usize = 20;
/// The most characters of a warning, or of the list of faults.
const MAX_CHARS: usize = 2000;

#[derive(Default, Template)]
#[template(path = "verdict.html")]
pub struct Banner {
    /// The CSS class that gives the banner its colour and its sign.
    pub tone: &'static str,
    pub word: String,
    pub sentence: String,
    pub details: Vec<Prose>,
    /// The code and the message of each warning.
    pub warnings: Vec<(String, Prose)>,
    /// Says how many warnings are not shown, or is empty.
    pub left_out: String,
}

impl Banner {
    /// Splits `line`, which is a word in capitals, a colon and a sentence.
    pub fn new(tone: &'static str, line: &str) -> Self {
        let (word, sentence) = line.split_once(": ").unwrap_or((line, ""));
        Self { tone, word: word.to_owned(), sentence: sentence.to_owned(), ..Self::default() }
    }

    pub fn of_run(run: &Run) -> Self {
        let summary = run.summary;
        let tone = match summary.verdict {
            None if summary.is_broken() => "broken",
            None if !summary.finished => "inconclusive",
            verdict => tone(verdict),
        };
        let names = Names::of(summary);

        let history = history_warnings(run.manifest);
        let warnings = each_code_first(history.iter().chain(&summary.warnings));
        let mut shown_warnings = Vec::new();
        for warning in warnings.iter().take(MAX_WARNINGS) {
            let message = Prose::new(&names, &truncated(&warning.message, MAX_CHARS));
            shown_warnings.push((warning.code.to_owned(), message));
        }

        Self {
            details: details(summary).iter().map(|text| Prose::new(&names, text)).collect(),
            warnings: shown_warnings,
            left_out: left_out(MAX_WARNINGS, warnings.len(), "warning", "summary.json"),
            ..Self::new(tone, &headline(summary))
        }
    }
}

/// Moves the first warning of every code to the front, so that cutting the list drops only repeats.
fn each_code_first<'a>(warnings: impl Iterator<Item = &'a Warning>) -> Vec<&'a Warning> {
    let mut seen_codes = BTreeSet::new();
    let mut firsts = Vec::new();
    let mut repeats = Vec::new();
    for warning in warnings {
        if seen_codes.insert(warning.code) {
            firsts.push(warning);
        } else {
            repeats.push(warning);
        }
    }
    [firsts, repeats].concat()
}

/// Who came out ahead in a match, whose headline has no verdict to give.
fn match_result(summary: &Summary) -> Option<String> {
    if summary.stopping_rule.is_some() || summary.is_self_play() {
        return None;
    }
    if let [step] = &summary.pairings[..] {
        let score = percent(step.figures.score);
        let elo = elo_difference(&step.figures);
        let result =
            format!("`{}` scored {score} against `{}`, which is {elo} Elo.", step.a, step.b);
        return (step.figures.games > 0).then_some(result);
    }

    let is_comparable = summary.finished && summary.players.iter().all(|player| player.group == 1);
    let top = summary.players.iter().map(|player| player.elo).fold(f64::MIN, f64::max);
    let leaders: Vec<_> = summary.players.iter().filter(|player| player.elo == top).collect();
    match leaders[..] {
        [leader] if is_comparable => Some(format!("`{}` has the highest rating.", leader.name)),
        _ => None,
    }
}

/// The paragraphs under the headline: what happened, what to do, and then what was asked.
fn details(summary: &Summary) -> Vec<String> {
    let mut details = Vec::new();
    details.extend(match_result(summary));
    if let Some(faults) = faults(summary) {
        details.push(truncated(&faults, MAX_CHARS));
    }
    if let Some(aside) = games_aside(summary) {
        details.push(aside);
    }

    let advice: Vec<String> =
        summary.pairings.iter().filter_map(|step| step.advice.clone()).collect();
    let advice_left_out = left_out(MAX_ADVICE, advice.len(), "suggestion", "summary.json");
    details.extend(advice.into_iter().take(MAX_ADVICE));
    details.push(advice_left_out);
    details.extend(terms(summary));
    details.retain(|text| !text.is_empty());
    details
}
