//! The top of the page: the verdict, the pass criterion, advice and warnings.

use std::collections::BTreeSet;

use askama::Template;

use super::Run;
use super::common::{Prose, left_out, tone, truncated};
use crate::report::history_warnings;
use crate::report::prose::Names;
use crate::report::terminal::{faults, terms};
use crate::report::verdict::{games_aside, headline};

const MAX_ADVICE: usize = 6;
const MAX_WARNINGS: usize = 20;

#[derive(Default, Template)]
#[template(path = "verdict.html")]
pub struct Banner {
    pub tone: &'static str,
    pub word: String,
    pub sentence: String,
    pub details: Vec<Prose>,
    pub warnings: Vec<(String, Prose)>,
    pub left_out: String,
}

impl Banner {
    /// `line` is a word in capitals, a colon and a sentence.
    pub fn new(tone: &'static str, line: &str) -> Self {
        let (word, sentence) = line.split_once(": ").unwrap_or((line, ""));
        let (word, sentence) = (word.to_owned(), sentence.to_owned());
        Self { tone, word, sentence, ..Self::default() }
    }

    pub fn of_run(run: &Run) -> Self {
        let summary = run.summary;
        let tone = match summary.verdict {
            None if summary.is_broken() => "broken",
            None if !summary.finished => "inconclusive",
            verdict => tone(verdict),
        };
        let (names, history) = (Names::of(summary), history_warnings(run.manifest));
        // List the first warning of every code first, so that truncation drops only repeats.
        let mut codes = BTreeSet::new();
        let (mut warnings, others): (Vec<_>, Vec<_>) =
            history.iter().chain(&summary.warnings).partition(|w| codes.insert(w.code));
        warnings.extend(others);
        let shown = warnings.iter().take(MAX_WARNINGS);
        let advice: Vec<String> =
            summary.pairings.iter().filter_map(|step| step.advice.clone()).collect();
        let more = left_out(MAX_ADVICE, advice.len(), "suggestion", "summary.json");
        let details =
            terms(summary).into_iter().chain(faults(summary).map(|it| truncated(&it, 2000)));
        let details =
            details.chain(games_aside(summary)).chain(advice.into_iter().take(MAX_ADVICE));
        let details = details.chain([more]).filter(|text| !text.is_empty());
        Self {
            details: details.map(|text| Prose::new(&names, &text)).collect(),
            warnings: shown
                .map(|w| (w.code.to_owned(), Prose::new(&names, &truncated(&w.message, 2000))))
                .collect(),
            left_out: left_out(MAX_WARNINGS, warnings.len(), "warning", "summary.json"),
            ..Self::new(tone, &headline(summary))
        }
    }
}
