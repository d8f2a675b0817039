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
        Self(names.split(message))
    }
}

#[derive(Template)]
#[template(path = "table.html")]
pub struct HtmlTable(pub Table);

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
