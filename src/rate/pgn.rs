//! The names and results of PGN games.

use std::borrow::Cow;

use super::ledger::{Game, Ledger};
use super::result::{self, HalfPoints};
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::games::pgn::{self, Record};
use crate::text::span_of;

#[derive(Default)]
pub struct Reader {
    has_games: bool,
    /// The start of the first words between games, which may be what is left of one.
    stray: Option<String>,
}

impl Reader {
    /// Enters the games of `text`, and returns how much of it they took. If `more` follows, the
    /// last game and any fault wait for it.
    pub fn read(&mut self, text: &str, more: bool, ledger: &mut Ledger) -> Result<usize> {
        let (mut games, mut done, mut admitted) = (pgn::games(text).skimming(), 0, Vec::new());
        while let Some(record) = games.next() {
            if more && (record.is_err() || games.is_exhausted()) {
                break;
            }
            let record = record?;
            if !record.is_prose() {
                self.has_games = true;
                admitted.extend(admit(&record, text, ledger)?);
            } else if self.has_games && self.stray.is_none() {
                let words = format!("{:.40}", &text[record.span()]);
                self.stray = Some(words.replace(char::is_control, " "));
            }
            done = games.offset();
        }
        // Each is a cache miss, and in a loop of their own the misses overlap.
        admitted.into_iter().for_each(|game| ledger.add_single(game));
        Ok(done)
    }

    pub fn finish(self, name: &str, ledger: &mut Ledger) {
        ledger.warnings.extend(self.stray.map(|words| Warning {
            code: "stray-text",
            message: format!(
                "In {name}, text that belongs to no game was passed over, first at `{words}`."
            ),
        }));
    }
}

fn admit(record: &Record, text: &str, ledger: &mut Ledger) -> Result<Option<Game>> {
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
