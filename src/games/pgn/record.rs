//! One game of a PGN text.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::text::span_of;

/// One game, without its comments, variations and annotations.
pub struct Record<'a> {
    pub(super) text: &'a str,
    /// From its first tag or move to its last.
    pub(super) span: Option<Range<usize>>,
    /// Names and values. A value keeps its backslashes.
    pub(super) tags: Vec<(&'a str, &'a str)>,
    /// The main line.
    pub moves: Vec<Move<'a>>,
    /// The result after the moves.
    pub ending: Option<&'a str>,
}

/// A word of the main line. The game's own notation decides whether it is a valid move.
pub struct Move<'a> {
    /// The move number just before it.
    pub number: Option<u32>,
    pub word: &'a str,
}

impl<'a> Record<'a> {
    /// The value of a tag, whose name may be in any letter case. Two values are an error.
    pub fn tag(&self, name: &str) -> Result<Option<&'a str>> {
        let mut values = self.values(name);
        let first = values.next();
        match values.find(|&value| Some(value) != first) {
            None => Ok(first),
            Some(other) => Err(Error::input(format!("this game has two `{name}` tags"))
                .help("remove one, or end the previous game with `*`")
                .at(span_of(other, self.text))),
        }
    }

    /// Whether this is only words between games, such as a title.
    pub fn is_prose(&self) -> bool {
        self.tags.is_empty()
            && self.ending.is_none()
            && self.moves.iter().all(|mv| mv.number != Some(1))
    }

    /// The bytes of the text from the game's first tag or move to its last.
    pub fn span(&self) -> Range<usize> {
        self.span.clone().unwrap_or_default()
    }

    pub(super) fn values(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.tags.iter().filter(move |tag| tag.0.eq_ignore_ascii_case(name)).map(|tag| tag.1)
    }

    /// Extends the game's span to the end of `part`.
    pub(super) fn extend_span(&mut self, part: &str) {
        let part = span_of(part, self.text);
        self.span.get_or_insert(part.clone()).end = part.end;
    }
}
