//! One game of a PGN text.

use std::ops::Range;

use super::tag::Tag;
use crate::error::{Error, Result};
use crate::text::span_of;

/// One game, without its comments, variations and annotations.
pub struct Record<'a> {
    /// The whole text, of which this game is a part.
    pub(super) text: &'a str,
    /// The bytes from the game's first tag or move to its last.
    pub(super) span: Option<Range<usize>>,
    pub(super) tags: Vec<Tag<'a>>,
    /// The main line.
    pub moves: Vec<Move<'a>>,
    /// The game termination marker: the result that follows the moves, such as `1-0`.
    pub termination: Option<&'a str>,
}

/// A word of the main line. The game's own notation decides whether it is a valid move.
pub struct Move<'a> {
    /// The move number written directly before the word, if any.
    pub number: Option<u32>,
    pub word: &'a str,
}

impl<'a> Record<'a> {
    /// A game in `text`, of which nothing has been read yet.
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            span: None,
            tags: Vec::with_capacity(16),
            moves: Vec::new(),
            termination: None,
        }
    }

    /// The value of a tag. The name is matched case-insensitively. It is an error if the game has
    /// the tag twice with different values.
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

    /// Whether the game has the tags `names`, one straight after another.
    pub fn has_tags_in_order(&self, names: &[&str]) -> bool {
        self.tags.windows(names.len()).any(|tags| tags.iter().map(|tag| &tag.name).eq(names))
    }

    /// Whether this record is not a game but text between games, such as a title.
    pub fn is_stray_text(&self) -> bool {
        self.tags.is_empty()
            && self.termination.is_none()
            && self.moves.iter().all(|mv| mv.number != Some(1))
    }

    /// The bytes of the text from the game's first tag or move to its last.
    pub fn span(&self) -> Range<usize> {
        self.span.clone().unwrap_or_default()
    }

    /// The value of each tag that has this name, in any letter case.
    pub(super) fn values(&self, name: &str) -> impl Iterator<Item = &'a str> {
        let named = self.tags.iter().filter(move |tag| tag.name.eq_ignore_ascii_case(name));
        named.map(|tag| tag.value)
    }

    /// Extends the game's span to the end of `part`.
    pub(super) fn extend_span(&mut self, part: &str) {
        let part = span_of(part, self.text);
        match &mut self.span {
            Some(span) => span.end = part.end,
            None => self.span = Some(part),
        }
    }
}
