//! The top of the page: the verdict, what was asked, what to do next, and reasons for doubt.

use std::collections::BTreeSet;

use askama::Template;

use super::Run;
use super::words::{Prose, clipped, left_out, tone};
use crate::analysis::Warning;
use crate::report::late_bar;
use crate::report::terminal::{heading, last_line};

const MAX_ADVICE: usize = 6;
const MAX_WARNINGS: usize = 20;

#[derive(Template)]
#[template(path = "verdict.html")]
pub struct Banner {
    pub tone: &'static str,
    pub word: String,
    pub sentence: Prose,
    pub details: Vec<Prose>,
    pub warnings: Vec<(String, Prose)>,
    pub left_out: String,
}

impl Banner {
    /// `line` is a word in capitals, a colon and a sentence.
    pub fn new(tone: &'static str, line: &str, warnings: &[Warning]) -> Self {
        let (word, sentence) = line.split_once(": ").unwrap_or((line, ""));
        // One of each kind comes before the second of any.
        let mut codes = BTreeSet::new();
        let (firsts, others): (Vec<_>, Vec<_>) =
            warnings.iter().partition(|w| codes.insert(w.code));
        let shown = firsts.into_iter().chain(others).take(MAX_WARNINGS);
        Self {
            tone,
            word: word.to_owned(),
            sentence: Prose(sentence.to_owned()),
            details: Vec::new(),
            warnings: shown
                .map(|w| (w.code.to_owned(), Prose(clipped(&w.message, 2000))))
                .collect(),
            left_out: left_out(MAX_WARNINGS, warnings.len(), "warning", "summary.json"),
        }
    }

    pub fn of_run(run: &Run) -> Self {
        let summary = run.summary;
        let tone = match summary.verdict {
            None if summary.is_broken() => "broken",
            None if !summary.finished => "inconclusive",
            verdict => tone(verdict),
        };
        let warnings = [Vec::from_iter(late_bar(run.manifest)), summary.warnings.clone()].concat();
        let advice: Vec<String> =
            summary.pairings.iter().filter_map(|step| step.advice.clone()).collect();
        let more = left_out(MAX_ADVICE, advice.len(), "remark", "summary.json");
        let details =
            heading(summary).into_iter().skip(1).chain(advice.into_iter().take(MAX_ADVICE));
        let details = details.chain([more]).filter(|text| !text.is_empty()).map(Prose).collect();
        Self { details, ..Self::new(tone, &last_line(summary), &warnings) }
    }
}
