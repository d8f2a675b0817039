//! The tokens of PGN.

use super::Games;
use super::tag::{split_tag, starts_with_tag};
use crate::error::{Error, Result};
use crate::text::span_of;

pub const RESULTS: [&str; 13] = [
    "1-0",
    "0-1",
    "1/2-1/2",
    "*",
    "½-½",
    "1/2",
    "½",
    "0.5-0.5",
    "0.5",
    "1–0",
    "0–1",
    "½–½",
    "1/2–1/2",
];

pub enum Token<'a> {
    Tag {
        name: &'a str,
        value: &'a str,
    },
    /// A move number: `12.`, or `12...` before a move by the second player.
    Number {
        number: u32,
        has_ellipsis: bool,
    },
    Word(&'a str),
    Result,
    OpenVariation,
    CloseVariation,
    /// A comment or an annotation.
    Annotation,
}

impl<'a> Games<'a> {
    /// Skips whitespace, `;` comments, and lines that start with `%` or `#`. Returns how many
    /// newlines it skipped.
    pub(super) fn skip_blanks(&mut self) -> usize {
        let (mut line_ends, mut at_start) = (0, self.rest.len() == self.text.len());
        loop {
            let blank = self.take_while(char::is_whitespace);
            line_ends += blank.bytes().filter(|&byte| byte == b'\n').count();
            at_start |= line_ends > 0;
            if !(self.rest.starts_with(';') || (at_start && self.rest.starts_with(['%', '#']))) {
                return line_ends;
            }
            self.take_while(|c| c != '\n');
        }
    }

    /// Reads the next token, and returns it with its text.
    pub(super) fn token(&mut self) -> Result<Option<(Token<'a>, &'a str)>> {
        let start = self.rest;
        let Some(first) = start.chars().next() else { return Ok(None) };
        let (delimiter, after) = start.split_at(first.len_utf8());
        let token = if is_delimiter(first) {
            self.rest = after;
            self.after_delimiter(delimiter)?
        } else {
            self.word()
        };
        Ok(Some((token, &start[..start.len() - self.rest.len()])))
    }

    /// Reads the rest of the token that starts with `delimiter`, which has been consumed.
    fn after_delimiter(&mut self, delimiter: &'a str) -> Result<Token<'a>> {
        Ok(match delimiter {
            "(" => Token::OpenVariation,
            ")" => Token::CloseVariation,
            "*" => Token::Result,
            "[" => {
                let help = "write a tag on one line, as in [Event \"Final\"]";
                let malformed = || self.error_at(delimiter, "this tag is malformed", help);
                let (name, value, rest) = split_tag(self.rest).ok_or_else(malformed)?;
                self.rest = rest;
                Token::Tag { name, value }
            }
            "{" => {
                // A comment that contains a tag line has lost its `}`, and would hide the games
                // that follow.
                let comment = self.rest.split_once('}');
                let comment =
                    comment.filter(|(comment, _)| !comment.lines().skip(1).any(starts_with_tag));
                let unclosed =
                    || self.error_at(delimiter, "this comment never ends", "close it with `}`");
                self.rest = comment.ok_or_else(unclosed)?.1;
                Token::Annotation
            }
            "$" if !self.take_while(|c| c.is_ascii_digit()).is_empty() => Token::Annotation,
            _ => {
                return Err(self.error_at(
                    delimiter,
                    &format!("unexpected `{delimiter}`"),
                    "remove it",
                ));
            }
        })
    }

    fn word(&mut self) -> Token<'a> {
        let start = self.rest;
        let is_dot = |c| matches!(c, '.' | '…' | '．' | '、');
        let digits = self.take_while(|c| c.is_ascii_digit());
        if digits != "0"
            && let Ok(number) = digits.parse()
            && match self.rest.chars().next() {
                Some(c) if is_dot(c) => !is_soldier_move(start),
                // Four digits without a dot are a xiangqi move in some programs. Keep them as a
                // word, so that they are reported and not skipped.
                next => digits.len() < 4 && next.is_none_or(char::is_whitespace),
            }
        {
            let dots = self.take_while(|c| is_dot(c) || c == ' ');
            return Token::Number {
                number,
                has_ellipsis: dots.contains('…') || dots.contains(".."),
            };
        }
        self.rest = start;
        if !self.take_while(is_dot).is_empty() {
            return Token::Annotation;
        }
        let word = self.take_while(|c| !c.is_whitespace() && !is_delimiter(c) && c != ';');
        if RESULTS.contains(&word) {
            Token::Result
        } else if word != "--" && word.chars().all(|c| "!?+-=/~±∓∞⩲⩱□".contains(c)) {
            // `--` is a null move. Keep it as a word, so that it is reported and not skipped.
            Token::Annotation
        } else {
            Token::Word(word.trim_end_matches(['!', '?']))
        }
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        taken
    }

    pub(super) fn error_at(&self, part: &str, message: &str, help: &str) -> Error {
        Error::input(message).help(help).at(span_of(part, self.text))
    }
}

/// Whether `text` starts with a word such as `17.8`, a soldier's move in xiangqi's WXF notation.
fn is_soldier_move(text: &str) -> bool {
    matches!(text.as_bytes(), [b'1'..=b'9', b'1'..=b'9', b'.', b'1'..=b'9', ..])
        && text[4..].chars().next().is_none_or(|c| c.is_whitespace() || is_delimiter(c))
}

fn is_delimiter(c: char) -> bool {
    matches!(c, '[' | ']' | '{' | '}' | '(' | ')' | '$' | '*')
}
