//! Splits PGN into tokens.

use super::tag::{Tag, split_tag, starts_with_tag};
use crate::error::{Error, Result};
use crate::text::span_of;

/// The characters of annotations such as `!?` and `+-`.
const ANNOTATION_SIGNS: &str = "!?+-=/~±∓∞⩲⩱□";

/// The ways in which a game's result is written after its moves.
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

#[derive(Clone, Copy)]
pub enum Token<'a> {
    Tag(Tag<'a>),
    /// A move number: `12.`, or `12...` before a move by the second player.
    Number {
        number: u32,
        has_ellipsis: bool,
    },
    /// Any other word, which should be a move.
    Word(&'a str),
    /// One of the [`RESULTS`].
    Result,
    OpenVariation,
    CloseVariation,
    /// A comment or an annotation.
    Annotation,
}

/// A place in a PGN text, from which tokens are read.
pub struct Scanner<'a> {
    pub text: &'a str,
    /// The end of `text` that is still unread.
    pub rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text }
    }

    /// Skips whitespace, `;` comments, and lines that start with `%` or `#`. Returns how many
    /// newlines it skipped.
    pub fn skip_blanks(&mut self) -> usize {
        let began_text = self.rest.len() == self.text.len();
        let mut line_ends = 0;
        loop {
            let blank = self.take_while(char::is_whitespace);
            line_ends += blank.bytes().filter(|&byte| byte == b'\n').count();

            let starts_line = began_text || line_ends > 0;
            let starts_comment =
                self.rest.starts_with(';') || (starts_line && self.rest.starts_with(['%', '#']));
            if !starts_comment {
                return line_ends;
            }
            self.take_while(|c| c != '\n');
        }
    }

    /// Reads the next token, and returns it with its text. `None` at the end of the text.
    pub fn token(&mut self) -> Result<Option<(Token<'a>, &'a str)>> {
        let start = self.rest;
        let Some(first) = start.chars().next() else {
            return Ok(None);
        };
        let token = if is_delimiter(first) {
            let (delimiter, after) = start.split_at(first.len_utf8());
            self.rest = after;
            self.after_delimiter(delimiter)?
        } else if let Some(number) = self.move_number() {
            number
        } else {
            self.word()
        };
        let source = &start[..start.len() - self.rest.len()];
        Ok(Some((token, source)))
    }

    /// Skips the rest of the variation that starts at `open_paren`, and those inside it.
    pub fn skip_variation(&mut self, open_paren: &str) -> Result<()> {
        let mut depth = 1usize;
        while depth > 0 {
            self.skip_blanks();
            match self.token()? {
                Some((Token::OpenVariation, _)) => depth += 1,
                Some((Token::CloseVariation, _)) => depth -= 1,
                Some((Token::Tag(_), _)) | None => {
                    let help = "close it with `)`";
                    return Err(self.error_at(open_paren, "this variation never ends", help));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// Reads the rest of the token that starts with `delimiter`, which has been consumed.
    fn after_delimiter(&mut self, delimiter: &'a str) -> Result<Token<'a>> {
        match delimiter {
            "(" => Ok(Token::OpenVariation),
            ")" => Ok(Token::CloseVariation),
            "*" => Ok(Token::Result),
            "[" => self.tag(delimiter),
            "{" => self.comment(delimiter),
            // A numeric annotation glyph, such as `$1`.
            "$" if self.rest.starts_with(|c: char| c.is_ascii_digit()) => {
                self.take_while(|c| c.is_ascii_digit());
                Ok(Token::Annotation)
            }
            _ => Err(self.error_at(delimiter, &format!("unexpected `{delimiter}`"), "remove it")),
        }
    }

    /// Reads the rest of the tag that starts at `open_bracket`.
    fn tag(&mut self, open_bracket: &str) -> Result<Token<'a>> {
        let Some((tag, rest)) = split_tag(self.rest) else {
            let help = "write a tag on one line, as in [Event \"Final\"]";
            return Err(self.error_at(open_bracket, "this tag is malformed", help));
        };
        self.rest = rest;
        Ok(Token::Tag(tag))
    }

    /// Reads the rest of the comment that starts at `open_brace`.
    fn comment(&mut self, open_brace: &str) -> Result<Token<'a>> {
        // A comment that contains a tag line has lost its `}`, and would hide the games that follow.
        if let Some((comment, rest)) = self.rest.split_once('}')
            && !comment.lines().skip(1).any(starts_with_tag)
        {
            self.rest = rest;
            return Ok(Token::Annotation);
        }
        Err(self.error_at(open_brace, "this comment never ends", "close it with `}`"))
    }

    /// Reads a move number with its dots, if one comes next.
    fn move_number(&mut self) -> Option<Token<'a>> {
        let (digits, after) = split_while(self.rest, |c| c.is_ascii_digit());
        // A lone 0 starts a result such as `0.5-0.5`.
        if digits == "0" {
            return None;
        }
        let number = digits.parse().ok()?;
        let is_move_number = match after.chars().next() {
            Some(next) if is_dot(next) => !is_soldier_move(self.rest),
            // Four digits without a dot are a xiangqi move in some programs. Keep them as a word,
            // so that they are reported and not skipped.
            next => digits.len() < 4 && next.is_none_or(char::is_whitespace),
        };
        if !is_move_number {
            return None;
        }

        self.rest = after;
        let dots = self.take_while(|c| is_dot(c) || c == ' ');
        let has_ellipsis = dots.contains('…') || dots.contains("..");
        Some(Token::Number { number, has_ellipsis })
    }

    /// Reads a move, a result, or signs that annotate a move.
    fn word(&mut self) -> Token<'a> {
        let stray_dots = self.take_while(is_dot);
        if !stray_dots.is_empty() {
            return Token::Annotation;
        }
        let word = self.take_while(|c| !c.is_whitespace() && !is_delimiter(c) && c != ';');
        // Keep a null move as a word, so that it is reported and not skipped.
        let is_null_move = word == "--";
        if RESULTS.contains(&word) {
            Token::Result
        } else if !is_null_move && word.chars().all(|c| ANNOTATION_SIGNS.contains(c)) {
            Token::Annotation
        } else {
            Token::Word(word.trim_end_matches(['!', '?']))
        }
    }

    /// Reads characters for as long as they are `wanted`.
    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = split_while(self.rest, wanted);
        self.rest = rest;
        taken
    }

    /// An error that points at `part`, a slice of the text.
    pub fn error_at(&self, part: &str, message: &str, help: &str) -> Error {
        Error::input(message).help(help).at(span_of(part, self.text))
    }
}

/// Splits `text` before its first character that is not `wanted`.
fn split_while(text: &str, wanted: impl Fn(char) -> bool) -> (&str, &str) {
    let end = text.find(|c| !wanted(c)).unwrap_or(text.len());
    text.split_at(end)
}

/// Whether `c` may follow a move number, in Western or in Chinese text.
fn is_dot(c: char) -> bool {
    matches!(c, '.' | '…' | '．' | '、')
}

/// Whether `text` starts with a word such as `17.8`, a soldier's move in xiangqi's WXF notation.
fn is_soldier_move(text: &str) -> bool {
    matches!(text.as_bytes(), [b'1'..=b'9', b'1'..=b'9', b'.', b'1'..=b'9', ..])
        && text[4..].chars().next().is_none_or(|c| c.is_whitespace() || is_delimiter(c))
}

/// Whether `c` ends a word, and is or starts a token of its own.
fn is_delimiter(c: char) -> bool {
    matches!(c, '[' | ']' | '{' | '}' | '(' | ')' | '$' | '*')
}
