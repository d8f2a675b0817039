//! Reads SGF, the format of records of Go and gomoku. Of each game it keeps the main line.

mod files;
mod opening;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use self::files::{files_in, has_extension};
pub use self::opening::Board;
use crate::error::{Error, Result};
use crate::text::number::grouped;
use crate::text::span_of;
use crate::text::stream::Stream;

/// SGF's numbers for two games, in the property `GM`.
pub const GO: u8 = 1;
pub const GOMOKU: u8 = 4;

/// The game comment, `GC`, with which rungs marks a game that its results leave out.
pub const NOT_COUNTED: &str = "not counted";

/// The most values that the properties of one game's main line may have.
const MAX_VALUES: usize = 1_000_000;

/// How many lines may stand above the first game of a text that is taken for SGF.
const MAX_HEADER_LINES: usize = 40;

/// Text between games that holds one of these is what is left of a damaged game.
const SIGNS_OF_GAME: [&str; 5] = [";B[", ";W[", "PB[", "PW[", "RE["];

/// One value of a property. Both are slices of the file's text.
#[derive(Clone, Copy, Debug)]
pub struct Property<'a> {
    name: &'a str,
    /// The text between the brackets, with its escapes.
    pub raw: &'a str,
}

impl Property<'_> {
    /// Whether the property has this name. Before version 4 of SGF, `AB` could be written `AddBlack`.
    pub fn is(&self, name: &str) -> bool {
        self.name.bytes().filter(u8::is_ascii_uppercase).eq(name.bytes())
    }

    /// The value as one line of text, trimmed and without its escapes.
    pub fn text(&self) -> String {
        let mut text = String::with_capacity(self.raw.len());
        let mut is_escaped = false;
        for letter in self.raw.chars() {
            match letter {
                '\\' if !is_escaped => {}
                // A backslash at the end of a line joins it to the next.
                '\n' if is_escaped => {}
                _ if letter.is_ascii_whitespace() => text.push(' '),
                _ => text.push(letter),
            }
            is_escaped = letter == '\\' && !is_escaped;
        }
        text.trim().to_owned()
    }
}

/// The main line of one game: the first variation wherever it branches.
#[derive(Debug)]
pub struct Record<'a> {
    /// The whole text that the game is a part of.
    text: &'a str,
    /// The game's part of the text.
    pub span: Range<usize>,
    /// In the order of the file. A property with several values is here once for each.
    pub properties: Vec<Property<'a>>,
}

impl<'a> Record<'a> {
    /// The first value of the property with this `name`, unless that is blank.
    pub fn get(&self, name: &str) -> Option<Property<'a>> {
        let property = self.properties.iter().find(|property| property.is(name))?;
        (!property.raw.trim().is_empty()).then_some(*property)
    }

    /// Places `error` at the value of `property`.
    pub fn error_at(&self, property: Property, error: Error) -> Error {
        error.at(span_of(property.raw, self.text))
    }
}

/// Whether `text` begins as SGF does, perhaps below a title or the header of a mail.
pub fn is_sgf(text: &str) -> bool {
    let mut line_start = 0;
    for line in text.split_inclusive('\n').take(MAX_HEADER_LINES) {
        let rest = text[line_start..].trim_ascii_start();
        // A bracket begins a tag of PGN, whose comments may hold anything.
        if rest.starts_with('[') {
            return false;
        }
        if let Some(node) = first_node(rest) {
            let after_name = node.trim_start_matches(|c: char| c.is_ascii_alphabetic());
            return after_name.trim_ascii_start().starts_with(['[', ';', '(', ')']);
        }
        line_start += line.len();
    }
    false
}

/// What follows `(;`, if `text` begins with that.
fn first_node(text: &str) -> Option<&str> {
    let node = text.strip_prefix('(')?.trim_ascii_start().strip_prefix(';')?;
    Some(node.trim_ascii_start())
}

/// Hands each game of `stream` to `visit`, in bounded memory.
pub fn scan(stream: Stream, mut visit: impl FnMut(&Record) -> Result<()>) -> Result<()> {
    stream.scan(|text, more| read(text, more, &mut visit))
}

/// Hands each game of `text` to `visit`, and returns how many bytes it consumed. If `more` text
/// follows, the last game may be incomplete, so a syntax error is left for the next call.
pub fn read(text: &str, more: bool, mut visit: impl FnMut(&Record) -> Result<()>) -> Result<usize> {
    let mut consumed = 0;
    for record in games(text) {
        if more && record.is_err() {
            break;
        }
        let record = record?;
        visit(&record)?;
        consumed = record.span.end;
    }
    Ok(consumed)
}

/// The games of `text`, up to the first error. Errors point into `text`.
fn games(text: &str) -> Games<'_> {
    Games { text, offset: 0 }
}

struct Games<'a> {
    text: &'a str,
    /// How much of the text has been read.
    offset: usize,
}

impl<'a> Iterator for Games<'a> {
    type Item = Result<Record<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let read = self.skip_to_game().and_then(|()| self.read_game());
        if read.is_err() {
            self.offset = self.text.len();
        }
        read.transpose()
    }
}

impl<'a> Games<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn skip_spaces(&mut self) {
        self.offset = self.text.len() - self.rest().trim_start().len();
    }

    /// Passes over the text before the next game, which SGF allows.
    fn skip_to_game(&mut self) -> Result<()> {
        let rest = self.rest();
        let mut openers = rest.match_indices('(').map(|(at, _)| at);
        let start = openers.find(|&at| first_node(&rest[at..]).is_some()).unwrap_or(rest.len());

        let skipped = &rest[..start];
        if let Some(at) = SIGNS_OF_GAME.iter().filter_map(|sign| skipped.find(sign)).min() {
            let at = self.offset + at;
            return Err(Error::input("this is outside any game")
                .help("a game of SGF begins with `(;`, and ends at the `)` that matches it")
                .at(at..at + 2));
        }
        self.offset += start;
        Ok(())
    }

    /// Reads the game that begins here. `None` at the end of the text.
    fn read_game(&mut self) -> Result<Option<Record<'a>>> {
        let start = self.offset;
        if start == self.text.len() {
            return Ok(None);
        }
        let mut properties = Vec::new();
        let mut depth = 0_usize;
        // The main line takes the first branch each time, so it ends where the first branch does.
        let mut is_main_line = true;

        loop {
            self.skip_spaces();
            match self.rest().chars().next() {
                Some('(') => depth += 1,
                Some(';') => {}
                Some(')') => {
                    depth -= 1;
                    is_main_line = false;
                }
                Some(letter) if letter.is_ascii_alphabetic() => {
                    self.read_property(is_main_line.then_some(&mut properties), depth)?;
                    continue;
                }
                Some(other) => {
                    return Err(Error::input(format!("`{}` is not SGF", other.escape_debug()))
                        .help("inside a value, write `]` as `\\]` and `\\` as `\\\\`")
                        .at(self.offset..self.offset + other.len_utf8()));
                }
                None => return Err(unfinished("game", ')', start)),
            }
            self.offset += 1;
            if depth == 0 {
                return Ok(Some(Record { text: self.text, span: start..self.offset, properties }));
            }
        }
    }

    /// Reads a property inside `depth` parentheses, and adds its values to any that are `kept`.
    fn read_property(
        &mut self,
        mut kept: Option<&mut Vec<Property<'a>>>,
        depth: usize,
    ) -> Result<()> {
        let rest = self.rest();
        let length = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        let name = &rest[..length];
        let error_at_name = |error: Error| error.at(span_of(name, self.text));
        // A game that was cut short takes the next for a branch, in which a root's property recurs.
        let is_repeated = |kept: &Vec<Property>| kept.iter().any(|earlier| earlier.name == name);
        if depth > 1 && matches!(name, "SZ" | "PB") && kept.as_deref().is_some_and(is_repeated) {
            let error = Error::input("another game begins before the one above has ended");
            return Err(error_at_name(error.help("end the game above with `)`")));
        }
        if !rest[length..].trim_start().starts_with('[') {
            let error = Error::input(format!("the property `{name:.20}` has no value"));
            return Err(error_at_name(error.help("inside a value, write `]` as `\\]`")));
        }

        self.offset += length;
        loop {
            self.skip_spaces();
            if !self.rest().starts_with('[') {
                return Ok(());
            }
            let raw = self.read_value()?;
            let Some(kept) = &mut kept else { continue };
            if kept.len() == MAX_VALUES {
                let limit = grouped(MAX_VALUES as u64);
                return Err(Error::input(format!("this game is over the limit of {limit} values"))
                    .help("check that this is the right file")
                    .at(span_of(raw, self.text)));
            }
            kept.push(Property { name, raw });
        }
    }

    /// Reads the value whose `[` is here.
    fn read_value(&mut self) -> Result<&'a str> {
        let bytes = self.text.as_bytes();
        let start = self.offset + 1;
        let mut at = start;
        while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr2(b']', b'\\', rest))
        {
            at += found;
            if bytes[at] == b']' {
                self.offset = at + 1;
                return Ok(&self.text[start..at]);
            }
            at += 2;
        }
        Err(unfinished("value", ']', self.offset))
    }
}

/// The error for a game or a value that begins at `start`, and lacks its `closer`.
fn unfinished(what: &str, closer: char, start: usize) -> Error {
    Error::input(format!("this {what} has no `{closer}` at its end"))
        .help("check that the file is whole, or remove its last game")
        .at(start..start + 1)
}
