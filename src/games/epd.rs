//! Parses a line of an opening book that is not PGN: a position, followed by EPD operations or by
//! the word `moves` and a list of moves.

use std::iter::Peekable;

use super::placement::read_counter;
use crate::error::{Error, Result};
use crate::game_api::START;
use crate::text::span_of;

const OPERATION_HELP: &str =
    "end each operation with `;`, or write `moves` after the position to play moves";

/// The parts of a line that define its opening. Each string is a slice of the line.
pub struct Record<'a> {
    /// `startpos`, or the FEN with whichever counters follow it.
    pub position: &'a str,
    /// The operand of `hmvc`, which replaces the FEN's halfmove clock.
    halfmove_clock: Option<u32>,
    /// The operand of `fmvn`, which replaces the FEN's move number.
    move_number: Option<u32>,
    pub moves: Vec<&'a str>,
    /// The text from the start of the position to the end of the last move.
    pub opening: &'a str,
}

impl Record<'_> {
    /// Whether the line has `hmvc` or `fmvn`.
    pub fn has_counters(&self) -> bool {
        self.halfmove_clock.is_some() || self.move_number.is_some()
    }

    /// Whether `position` alone is the whole opening.
    pub fn is_bare_position(&self) -> bool {
        self.moves.is_empty() && !self.has_counters()
    }

    /// `fen`, which must have all six fields, with the counters from `hmvc` and `fmvn`.
    pub fn replace_counters(&self, fen: &str) -> String {
        let mut fields: Vec<String> = fen.split(' ').map(String::from).collect();
        if let Some(halfmove_clock) = self.halfmove_clock {
            fields[4] = halfmove_clock.to_string();
        }
        if let Some(move_number) = self.move_number {
            fields[5] = move_number.to_string();
        }
        fields.join(" ")
    }
}

/// Parses a line, or returns `None` if it is blank or a comment. Outside an operation, a word that
/// starts with `#` starts a comment.
pub fn read(line: &str) -> Result<Option<Record<'_>>> {
    let mut parser = LineParser { line, words: Words { rest: line }.peekable() };
    let Some(position) = parser.position() else {
        return Ok(None);
    };

    let mut record = Record {
        position,
        halfmove_clock: None,
        move_number: None,
        moves: Vec::new(),
        opening: position,
    };
    if parser.words.next_if(|word| is_moves_keyword(word)).is_some() {
        parser.read_moves(&mut record);
    } else {
        parser.read_operations(&mut record)?;
    }
    Ok(Some(record))
}

/// A line, and the words of it that are still unread.
struct LineParser<'a> {
    line: &'a str,
    words: Peekable<Words<'a>>,
}

impl<'a> LineParser<'a> {
    /// The position that starts the line, unless the line is blank or a comment.
    fn position(&mut self) -> Option<&'a str> {
        let first = self.next_before_comment()?;
        if first.eq_ignore_ascii_case(START) {
            return Some(first);
        }

        // The pieces are followed by the side to move, the castling rights and the en passant
        // square, and then by any counters.
        let mut last = first;
        let is_field = |word: &&str| !ends_opening(word) && !is_moves_keyword(word);
        for _ in 0..3 {
            if let Some(field) = self.words.next_if(is_field) {
                last = field;
            }
        }
        let is_counter = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit() || c == '-');
        while let Some(counter) = self.words.next_if(is_counter) {
            last = counter;
        }
        Some(self.between(first, last))
    }

    /// Reads the words after the keyword `moves`.
    fn read_moves(&mut self, record: &mut Record<'a>) {
        while let Some(mv) = self.words.next_if(|word| !ends_opening(word)) {
            record.moves.push(mv);
        }
        if let Some(last) = record.moves.last() {
            record.opening = self.between(record.position, last);
        }
    }

    /// Reads operations such as `bm e4; hmvc 3;`. Only `hmvc` and `fmvn` are kept.
    fn read_operations(&mut self, record: &mut Record) -> Result<()> {
        let mut has_semicolon = false;
        while let Some(opcode) = self.next_before_comment() {
            if opcode == ";" {
                has_semicolon = true;
                continue;
            }
            if !is_opcode(opcode) {
                let message = format!("`{opcode}` is not an EPD operation");
                return Err(self.error_at(opcode, &message, OPERATION_HELP));
            }
            let operand = self.last_operand()?;

            // Books often leave out the last `;`, so allow that. But on a line with no `;` and no
            // quoted operand, the words could be moves that lack the `moves` keyword.
            let is_quoted = operand.is_some_and(|word| word.starts_with('"'));
            if self.words.peek().is_none() && !has_semicolon && !is_quoted {
                let message = format!("`{opcode}` starts an operation that never ends");
                return Err(self.error_at(opcode, &message, OPERATION_HELP));
            }

            if opcode.eq_ignore_ascii_case("hmvc") {
                record.halfmove_clock = Some(self.counter(opcode, operand)?);
            } else if opcode.eq_ignore_ascii_case("fmvn") {
                record.move_number = Some(self.counter(opcode, operand)?);
            }
        }
        Ok(())
    }

    /// Reads the operands of one operation, up to its `;`, and returns the last.
    fn last_operand(&mut self) -> Result<Option<&'a str>> {
        let mut operand = None;
        while let Some(word) = self.words.next_if(|&word| word != ";") {
            if word.strip_prefix('"').is_some_and(|rest| !rest.ends_with('"')) {
                return Err(self.error_at(word, "this quotation never ends", "close it with `\"`"));
            }
            operand = Some(word);
        }
        Ok(operand)
    }

    /// The `operand` of a counter's operation. If there is none, the error points at the `opcode`.
    fn counter(&self, opcode: &str, operand: Option<&str>) -> Result<u32> {
        let place = span_of(operand.unwrap_or(opcode), self.line);
        read_counter(operand.unwrap_or_default()).map_err(|error| error.at(place))
    }

    /// The next word, unless it starts a comment.
    fn next_before_comment(&mut self) -> Option<&'a str> {
        self.words.next_if(|word| !word.starts_with('#'))
    }

    /// The part of the line from the start of `first` to the end of `last`.
    fn between(&self, first: &str, last: &str) -> &'a str {
        &self.line[span_of(first, self.line).start..span_of(last, self.line).end]
    }

    fn error_at(&self, word: &str, message: &str, help: &str) -> Error {
        Error::input(message).help(help).at(span_of(word, self.line))
    }
}

fn is_moves_keyword(word: &str) -> bool {
    word.eq_ignore_ascii_case("moves")
}

/// Whether `word` is a `;` or starts a comment, and so is no part of a position or its moves.
fn ends_opening(word: &str) -> bool {
    word.starts_with(['#', ';'])
}

/// Whether `word` could be the name of an operation.
fn is_opcode(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !is_moves_keyword(word)
}

/// The words of a line. A quoted string counts as one word, and so does each `;`.
struct Words<'a> {
    rest: &'a str,
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start();
        let end = match text.chars().next()? {
            ';' => Some(1),
            '"' => end_of_quotation(text),
            _ => text.find(|c: char| c.is_whitespace() || c == ';'),
        };
        let (word, rest) = text.split_at(end.unwrap_or(text.trim_end().len()));
        self.rest = rest;
        Some(word)
    }
}

/// The offset just after the quote that closes the one at the start of `text`. `\"` closes nothing.
fn end_of_quotation(text: &str) -> Option<usize> {
    let mut later_quotes = text.match_indices('"').skip(1).map(|(at, _)| at);
    let closing = later_quotes.find(|&at| !text[..at].ends_with('\\'))?;
    Some(closing + 1)
}
