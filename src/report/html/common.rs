//! Small helpers shared by the page's sections. Templates escape every text that they are given.

use askama::Template;

use crate::report::prose::{Names, Span};
use crate::report::table::Table;
use crate::stats::Verdict;
use crate::text::number::{counted, grouped};

/// A message, with its names and keys as code.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for span in self.0 %}{% match span %}{% when Span::Text(text) %}{{ text }}\
              {% when Span::Code(code) %}<code>{{ code }}</code>{% endmatch %}{% endfor %}"
)]
pub struct Prose(Vec<Span>);

impl Prose {
    pub fn new(names: &Names, message: &str) -> Self {
        let mut spans = Vec::new();
        for span in names.split(message) {
            match span {
                Span::Text(text) => spans.extend(with_flags_as_code(&text)),
                code => spans.push(code),
            }
        }
        Self(spans)
    }
}

/// Splits `text` around its flags. As code, they are not broken after a hyphen at the end of a line.
fn with_flags_as_code(mut text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    while let Some(space) = text.find(" --") {
        let (before, rest) = text.split_at(space + 1);
        let end = rest.find(|c: char| !c.is_ascii_lowercase() && c != '-').unwrap_or(rest.len());
        spans.push(Span::Text(before.to_owned()));
        spans.push(Span::Code(rest[..end].to_owned()));
        text = &rest[end..];
    }
    spans.push(Span::Text(text.to_owned()));
    spans
}

/// A table whose names stay in view when it is scrolled. Rows that did not pass are marked.
#[derive(Template)]
#[template(path = "table.html")]
pub struct HtmlTable(pub Table);

impl HtmlTable {
    /// The class of a row that did not pass.
    fn mark(&self, row: usize) -> Option<&'static str> {
        let verdict = self.0.verdict(row).filter(|&verdict| verdict != Verdict::Pass)?;
        Some(tone(Some(verdict)))
    }
}

/// A cell's figure, and the error or the interval that follows it. A phone shows that underneath.
struct Figure<'a> {
    value: &'a str,
    uncertainty: Option<&'a str>,
}

impl<'a> Figure<'a> {
    fn of(cell: &'a str) -> Self {
        match cell.find(" (").or(cell.find(" ± ")) {
            Some(space) => Self { value: &cell[..space], uncertainty: Some(&cell[space + 1..]) },
            None => Self { value: cell, uncertainty: None },
        }
    }

    /// Whether it is a phrase, such as `at most 20%`, which a narrow screen may break.
    fn is_phrase(&self) -> bool {
        self.value.len() > 12 || self.value.starts_with("at ")
    }
}

/// The class that gives a verdict its colour and its sign.
pub fn tone(verdict: Option<Verdict>) -> &'static str {
    match verdict {
        Some(Verdict::Pass) => "pass",
        Some(Verdict::Fail) => "fail",
        Some(Verdict::Inconclusive) => "inconclusive",
        None => "none",
    }
}

/// Truncates `text` to `most` characters, and replaces control characters with spaces.
pub fn truncated(text: &str, most: usize) -> String {
    let mut letters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = letters.by_ref().take(most).collect();
    if letters.next().is_some() { start + "…" } else { start }
}

/// Says that only `shown` of `all` items are listed, and which `file` has the rest. Empty if none
/// is left out.
pub fn left_out(shown: usize, all: usize, noun: &str, file: &str) -> String {
    if shown >= all {
        return String::new();
    }
    let all = counted(all as u64, noun);
    format!("This shows {} of {all}. All are in {file}.", grouped(shown as u64))
}
