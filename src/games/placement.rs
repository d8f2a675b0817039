//! The parts of FEN that chess and xiangqi share: the piece placement, the counters and their
//! errors.

use crate::error::{Error, Result};
use crate::text::span_of;

/// The most that a halfmove clock or a move number may be.
const MAX_COUNTER: u32 = 1_000_000;

/// Writes rows of piece letters, with a digit for each run of empty points and `/` between rows.
pub fn write(rows: impl Iterator<Item = impl Iterator<Item = Option<char>>>) -> String {
    let mut text = String::new();
    for (index, row) in rows.enumerate() {
        if index > 0 {
            text.push('/');
        }
        let mut gap = 0;
        for point in row {
            if let Some(letter) = point {
                push_gap(&mut text, gap);
                gap = 0;
                text.push(letter);
            } else {
                gap += 1;
            }
        }
        push_gap(&mut text, gap);
    }
    text
}

/// Appends the digit for a run of `gap` empty points, unless the run is empty.
fn push_gap(text: &mut String, gap: u8) {
    if gap > 0 {
        text.push(char::from(b'0' + gap));
    }
}

/// Reads the last `fields` of `fen`: the halfmove clock and the move number. Both are optional.
pub fn read_counters<'a>(mut fields: impl Iterator<Item = &'a str>, fen: &str) -> Result<[u32; 2]> {
    let mut next_counter_or = |default| match fields.next() {
        Some(field) => read_counter(field).map_err(|error| error.at(span_of(field, fen))),
        None => Ok(default),
    };
    let halfmove_clock = next_counter_or(0)?;
    // Some programs number the first move 0.
    let move_number = next_counter_or(1)?.max(1);

    if let Some(extra) = fields.next() {
        return Err(Error::input(format!("`{extra}` comes after the FEN's last field"))
            .help("remove it, or write `moves` before any moves")
            .at(span_of(extra, fen)));
    }
    Ok([halfmove_clock, move_number])
}

/// Reads a halfmove clock or a move number.
pub fn read_counter(text: &str) -> Result<u32> {
    match text.parse() {
        Ok(count @ 0..=MAX_COUNTER) => Ok(count),
        _ => Err(Error::input(format!("`{text}` is not a move counter"))
            .help(format!("give a whole number from 0 to {MAX_COUNTER}"))),
    }
}

/// The error for a position that no game could reach.
pub fn impossible(message: String, help: &str) -> Error {
    Error::input(message).context("impossible position").help(help)
}
