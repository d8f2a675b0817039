//! Splits a message into plain text and the names, keys and commands that it puts in backticks.

use crate::analysis::Summary;

#[derive(Debug, PartialEq, Eq)]
pub enum Span {
    Text(String),
    Code(String),
}

/// The names that contain a backtick, which must not be taken for the end of a code span.
#[derive(Default)]
pub struct Names<'a>(Vec<&'a str>);

impl<'a> Names<'a> {
    pub fn of(summary: &'a Summary) -> Self {
        let names = summary.players.iter().map(|player| &*player.name).chain([&*summary.name]);
        Self(names.filter(|name| name.contains('`')).collect())
    }

    /// An unmatched backtick is treated as plain text.
    pub fn split(&self, mut sentence: &str) -> Vec<Span> {
        let mut spans = Vec::new();
        while let Some((text, rest)) = sentence.split_once('`') {
            let is_next =
                |name: &&&str| rest.strip_prefix(**name).is_some_and(|s| s.starts_with('`'));
            let name = self.0.iter().filter(is_next).map(|name| name.len()).max();
            let Some(end) = name.or(rest.find('`')).filter(|&end| end > 0) else { break };
            spans.extend([Span::Text(text.to_owned()), Span::Code(rest[..end].to_owned())]);
            sentence = &rest[end + 1..];
        }
        spans.push(Span::Text(sentence.to_owned()));
        spans
    }
}
