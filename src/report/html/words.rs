//! The page's small parts of speech. Templates escape every text that they are given.

use askama::Template;

use crate::stats::Verdict;
use crate::text::number::{counted, grouped};

/// A message whose backticks mark names and keys.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for part in parts() %}{% if loop.index0 % 2 == 1 %}<code>{{ part }}</code>\
              {% else %}{{ part }}{% endif %}{% endfor %}"
)]
pub struct Prose(pub String);

impl Prose {
    fn parts(&self) -> Vec<&str> {
        let parts: Vec<&str> = self.0.split('`').collect();
        if parts.len() % 2 == 1 { parts } else { vec![&self.0] }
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

/// The start of a text that may be of any length, with nothing unprintable.
pub fn clipped(text: &str, most: usize) -> String {
    let mut letters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = letters.by_ref().take(most).collect();
    if letters.next().is_some() { start + "…" } else { start }
}

/// Says that a list was cut short, and where the rest is. Empty if it is whole.
pub fn left_out(shown: usize, all: usize, noun: &str, file: &str) -> String {
    if shown >= all {
        return String::new();
    }
    let all = counted(all as u64, noun);
    format!("This shows {} of {all}. All are in {file}.", grouped(shown as u64))
}
