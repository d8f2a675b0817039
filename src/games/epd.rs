//! Parses a line of an opening book that is not PGN: a position, followed by EPD operations or by
//! the word `moves` and a list of moves.

use super::placement::read_counter;
use crate::error::{Error, Result};
use crate::game_api::{Game, START};
use crate::text::span_of;

/// The parts of a line that define its opening. Each string is a slice of the line.
pub struct Record<'a> {
    /// `startpos`, or the FEN with whichever counters follow it.
    pub position: &'a str,
    /// The operands of `hmvc` and `fmvn`, which replace the FEN's halfmove and fullmove counters.
    pub counters: [Option<u32>; 2],
    pub moves: Vec<&'a str>,
    /// The text from the start of the position to the end of the last move.
    pub opening: &'a str,
}

impl Record<'_> {
    /// The FEN with the counters from `hmvc` and `fmvn`, or `None` if the line has neither. `game`
    /// must be this record's position.
    pub fn with_counters(&self, game: &impl Game) -> Option<String> {
        let fen = (self.counters != [None; 2]).then(|| game.write_position())?;
        let mut fields: Vec<String> = fen.split(' ').map(String::from).collect();
        for (field, counter) in fields[4..].iter_mut().zip(self.counters) {
            *field = counter.map_or(field.clone(), |count| count.to_string());
        }
        Some(fields.join(" "))
    }
}

/// Calls `visit` with each record of a book.
pub fn for_each_record(text: &str, mut visit: impl FnMut(&Record) -> Result<()>) -> Result<()> {
    text.lines().try_for_each(|line| {
        let record = read(line).map_err(|error| error.inside(span_of(line, text)))?;
        record.as_ref().map_or(Ok(()), &mut visit)
    })
}

/// Parses a line, or returns `None` if it is blank or a comment. Outside an operation, a word that
/// starts with `#` starts a comment.
fn read(line: &str) -> Result<Option<Record<'_>>> {
    let mut words = words(line).peekable();
    let Some(first) = words.next().filter(|word| !word.starts_with('#')) else {
        return Ok(None);
    };
    let is_keyword = |word: &str| word.eq_ignore_ascii_case("moves");
    let mut last = first;
    if !first.eq_ignore_ascii_case(START) {
        let is_field = |word: &&str| !word.starts_with(['#', ';']) && !is_keyword(word);
        let is_counter = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit() || c == '-');
        for _ in 0..3 {
            last = words.next_if(is_field).unwrap_or(last);
        }
        while let Some(counter) = words.next_if(is_counter) {
            last = counter;
        }
    }
    let position = &line[span_of(first, line).start..span_of(last, line).end];
    let mut record = Record { position, counters: [None; 2], moves: Vec::new(), opening: position };
    if words.next_if(|word| is_keyword(word)).is_some() {
        record.moves.extend(words.take_while(|word| !word.starts_with(['#', ';'])));
        let end = span_of(record.moves.last().unwrap_or(&position), line).end;
        record.opening = &line[span_of(first, line).start..end];
        return Ok(Some(record));
    }
    let mut follows_semicolon = false;
    while let Some(opcode) = words.next().filter(|word| !word.starts_with('#')) {
        let error_at = |word: &str, message: String, help: &str| {
            Err(Error::input(message).help(help).at(span_of(word, line)))
        };
        if opcode == ";" {
            follows_semicolon = true;
            continue;
        }
        let help = "end each operation with `;`, or write `moves` after the position to play moves";
        let is_name = opcode.starts_with(|c: char| c.is_ascii_alphabetic())
            && opcode.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_name || is_keyword(opcode) {
            return error_at(opcode, format!("`{opcode}` is not an EPD operation"), help);
        }
        let mut operand = None;
        while let Some(word) = words.next_if(|&word| word != ";") {
            if word.strip_prefix('"').is_some_and(|rest| !rest.ends_with('"')) {
                return error_at(word, "this quotation never ends".into(), "close it with `\"`");
            }
            operand = Some(word);
        }
        // Books often leave out the last `;`, so allow that. But on a line with no `;` and no
        // quoted operand, the words could be moves that lack the `moves` keyword.
        let is_quoted = operand.is_some_and(|word| word.starts_with('"'));
        if words.peek().is_none() && !follows_semicolon && !is_quoted {
            return error_at(
                opcode,
                format!("`{opcode}` starts an operation that never ends"),
                help,
            );
        }
        if let Some(index) =
            ["hmvc", "fmvn"].iter().position(|&name| name.eq_ignore_ascii_case(opcode))
        {
            let place = span_of(operand.unwrap_or(opcode), line);
            let count = read_counter(operand.unwrap_or_default()).map_err(|e| e.at(place))?;
            record.counters[index] = Some(count);
        }
    }
    Ok(Some(record))
}

/// Splits a line into words. A quoted string counts as one word, and so does each `;`.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let length = match rest.chars().next()? {
            ';' => Some(1),
            '"' => {
                let mut quotes = rest.match_indices('"').skip(1).map(|(at, _)| at);
                quotes.find(|&at| !rest[..at].ends_with('\\')).map(|at| at + 1)
            }
            _ => rest.find(|c: char| c.is_whitespace() || c == ';'),
        };
        let word;
        (word, rest) = rest.split_at(length.unwrap_or(rest.trim_end().len()));
        Some(word)
    })
}
