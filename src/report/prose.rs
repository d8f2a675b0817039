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
        Self::new(names)
    }

    pub fn new(names: impl Iterator<Item = &'a str>) -> Self {
        Self(names.filter(|name| name.contains('`')).collect())
    }

    /// Splits `sentence` at its backticks. An unmatched backtick is treated as plain text.
    pub fn split(&self, mut sentence: &str) -> Vec<Span> {
        let mut spans = Vec::new();
        while let Some((text, rest)) = sentence.split_once('`') {
            let Some(end) = self.end_of_code(rest) else { break };
            spans.push(Span::Text(text.to_owned()));
            spans.push(Span::Code(rest[..end].to_owned()));
            sentence = &rest[end + 1..];
        }
        spans.push(Span::Text(sentence.to_owned()));
        spans
    }

    /// The offset of the closing backtick in `rest`, the text after an opening one. If `rest` starts
    /// with some of the names, the code is the longest of them.
    fn end_of_code(&self, rest: &str) -> Option<usize> {
        let is_quoted =
            |name: &str| rest.strip_prefix(name).is_some_and(|after| after.starts_with('`'));
        let longest = self.0.iter().filter(|name| is_quoted(name)).map(|name| name.len()).max();
        longest.or(rest.find('`')).filter(|&end| end > 0)
    }
}
