//! The parts of FEN that chess and xiangqi share: the piece placement, the counters and their
//! errors.

use crate::error::{Error, Result};
use crate::text::span_of;

/// Writes rows of piece letters, with a digit for each run of empty points and `/` between rows.
pub fn write(rows: impl Iterator<Item = impl Iterator<Item = Option<char>>>) -> String {
    let digit = |gap: u8| (gap > 0).then(|| char::from(b'0' + gap));
    let mut text = String::new();
    for row in rows {
        let mut gap = 0;
        for letter in row {
            match letter {
                Some(letter) => {
                    text.extend(digit(std::mem::take(&mut gap)));
                    text.push(letter);
                }
                None => gap += 1,
            }
        }
        text.extend(digit(gap));
        text.push('/');
    }
    text.pop();
    text
}

/// Reads the last `fields` of `fen`: the halfmove clock and the move number. Both are optional.
pub fn read_counters<'a>(mut fields: impl Iterator<Item = &'a str>, fen: &str) -> Result<[u32; 2]> {
    let read = |field| read_counter(field).map_err(|error| error.at(span_of(field, fen)));
    let mut counter = |default| fields.next().map_or(Ok(default), read);
    let counters = [counter(0)?, counter(1)?.max(1)];
    fields.next().map_or(Ok(counters), |extra| {
        let error = Error::input(format!("`{extra}` comes after the FEN's last field"));
        Err(error.help("remove it, or write `moves` before any moves").at(span_of(extra, fen)))
    })
}

pub fn read_counter(text: &str) -> Result<u32> {
    text.parse().ok().filter(|&count| count <= 1_000_000).ok_or_else(|| {
        Error::input(format!("`{text}` is not a move counter"))
            .help("give a whole number from 0 to 1000000")
    })
}

/// The error for a position that no game could reach.
pub fn impossible(message: String, help: &str) -> Error {
    Error::input(message).context("impossible position").help(help)
}
