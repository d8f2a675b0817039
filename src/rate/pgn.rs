//! The names and results of PGN games.

use std::borrow::Cow;

use super::ledger::{Game, Ledger};
use super::result::{self, HalfPoints};
use crate::error::{Error, Result};
use crate::games::pgn::{self, Record};
use crate::text::span_of;

/// Enters the games of `text`, and returns how much of it they took. If `more` follows, the last
/// game and any fault wait for it.
pub fn read(text: &str, more: bool, ledger: &mut Ledger) -> Result<usize> {
    let (mut games, mut done, mut admitted) = (pgn::games(text).skimming(), 0, Vec::new());
    while let Some(record) = games.next() {
        if more && (record.is_err() || games.is_exhausted()) {
            break;
        }
        admitted.extend(admit(&record?, text, ledger)?);
        done = games.offset();
    }
    // Each is a cache miss, and in a loop of their own the misses overlap.
    admitted.into_iter().for_each(|game| ledger.add_single(game));
    Ok(done)
}

fn admit(record: &Record, text: &str, ledger: &mut Ledger) -> Result<Option<Game>> {
    if record.is_prose() {
        return Ok(None);
    }
    let missing = |tag: &str| {
        Error::input(format!("this game has no `{tag}` tag"))
            .help(format!("name its player, as in [{tag} \"Name\"]"))
            .at(record.span())
    };
    let first = match record.tag("White")? {
        Some(name) => name,
        None => record.tag("Red")?.ok_or_else(|| missing("White"))?,
    };
    let second = record.tag("Black")?.ok_or_else(|| missing("Black"))?;
    let (names, result) = ([first, second].map(name), outcome(record, text)?);
    ledger.admit([&names[0], &names[1]], result).map_err(|error| error.at(span_of(first, text)))
}

fn name(value: &str) -> Cow<'_, str> {
    let value = value.trim();
    if !value.bytes().any(|byte| byte == b'\\') {
        return value.into();
    }
    // Any other backslash stays, since programs leave those of Windows paths unescaped.
    value.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\").into()
}

/// The result in the tag, or else the one after the moves.
fn outcome(record: &Record, text: &str) -> Result<HalfPoints> {
    let read = |word: Option<&str>| {
        let Some(word) = word.map(str::trim).filter(|word| !word.is_empty()) else {
            return Ok(None);
        };
        let draw = || result::one_side(word).filter(|&half_points| half_points == 1).map(Some);
        result::both_sides(word).or_else(draw).ok_or_else(|| {
            Error::input(format!("`{word}` is not a result"))
                .help("write 1-0, 0-1, 1/2-1/2, or * for an unfinished game")
                .at(span_of(word, text))
        })
    };
    match (read(record.tag("Result")?)?, read(record.ending)?, record.ending) {
        (Some(tagged), Some(ended), Some(ending)) if tagged != ended => {
            Err(Error::input(format!("this game ends in `{ending}`, but its `Result` tag differs"))
                .help("correct the one that is wrong")
                .at(span_of(ending, text)))
        }
        (tagged, ended, _) => Ok(tagged.or(ended)),
    }
}
