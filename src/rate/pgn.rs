//! The names and results of PGN games.

use std::borrow::Cow;

use super::result::{self, HalfPoints};
use super::results_table::{Game, LeftOut, ResultsTable};
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::games::pgn::{self, Record};
use crate::text::span_of;

#[derive(Default)]
pub struct Reader {
    has_games: bool,
    /// The start of the first stray text between games. It may be the remains of a damaged game.
    stray_text: Option<String>,
}

impl Reader {
    /// Adds the games in `text` to `table`, and returns how many bytes it consumed. If `more` text
    /// follows, the last game may be incomplete, so it and any syntax error are left for the next
    /// call.
    pub fn read(&mut self, text: &str, more: bool, table: &mut ResultsTable) -> Result<usize> {
        let (mut games, mut consumed, mut rateable) =
            (pgn::games(text).skipping_moves(), 0, Vec::new());
        while let Some(record) = games.next() {
            if more && (record.is_err() || games.is_at_end()) {
                break;
            }
            let record = record?;
            if !record.is_stray_text() {
                self.has_games = true;
                rateable.extend(register_game(&record, text, table)?);
            } else if self.has_games && self.stray_text.is_none() {
                let words = format!("{:.40}", &text[record.span()]);
                self.stray_text = Some(words.replace(char::is_control, " "));
            }
            consumed = games.offset();
        }
        // Adding a game usually causes a cache miss. In a separate tight loop, the processor can
        // overlap those misses.
        rateable.into_iter().for_each(|game| table.add_single(game));
        Ok(consumed)
    }

    pub fn finish(self, name: &str, table: &mut ResultsTable) {
        table.warnings.extend(self.stray_text.map(|words| Warning {
            code: "stray-text",
            message: format!(
                "In {name}, text that belongs to no game was skipped, starting at `{words}`."
            ),
        }));
    }
}

fn register_game(record: &Record, text: &str, table: &mut ResultsTable) -> Result<Option<Game>> {
    let missing = |tag: &str| {
        Error::input(format!("this game has no `{tag}` tag"))
            .help(format!("name its player, as in [{tag} \"Name\"]"))
            .at(record.span())
    };
    // rungs marks the games of a pair that repeats an earlier one's inputs.
    if record.tag("Counted")? == Some("false") {
        table.leave_out(LeftOut::Repeated);
        return Ok(None);
    }
    let (colour, white) = match record.tag("White")? {
        Some(name) => ("White", name),
        None => ("Red", record.tag("Red")?.ok_or_else(|| missing("White"))?),
    };
    let black = record.tag("Black")?.ok_or_else(|| missing("Black"))?;
    let (mut seats, mut players) = ([colour, "Black"], [white, black]);
    let mut result = outcome(record, text)?;
    if black_starts(record) {
        seats.reverse();
        players.reverse();
        result = result.map(|half_points| 2 - half_points);
    }
    let names = players.map(name);
    let game = table.register_game([&names[0], &names[1]], result);
    let game = game.map_err(|error| error.at(span_of(players[0], text)))?;
    if let Some(game) = game.filter(|_| table.is_for_levels) {
        for (player, seat) in game.players.into_iter().zip(seats) {
            let rating = record.tag(&format!("{seat}Elo"))?.unwrap_or_default();
            table.state_rating(player, rating).map_err(|error| error.at(span_of(rating, text)))?;
        }
    }
    Ok(game.inspect(|_| table.name_seats(seats)))
}

/// Whether this is a game of gomoku. c-gomoku-cli does not name the game, but it puts Black's tag
/// where PGN has White's.
fn black_starts(record: &Record) -> bool {
    let names_gomoku = |tag| {
        let game = record.tag(tag).ok().flatten();
        game.is_some_and(|game| result::is_one_of(game.trim(), &["gomoku", "renju"]))
    };
    record.has_tags_in_order(&["Black", "White", "Result"])
        || ["Game", "Variant"].into_iter().any(names_gomoku)
}

fn name(value: &str) -> Cow<'_, str> {
    let value = value.trim();
    if !value.bytes().any(|byte| byte == b'\\') {
        return value.into();
    }
    // Only `\\` and `\"` are unescaped. Other backslashes are kept, because programs write Windows
    // paths without escaping them.
    value.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\").into()
}

/// The result from the `Result` tag, or else from the termination marker after the moves.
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
    match (read(record.tag("Result")?)?, read(record.termination)?, record.termination) {
        (Some(tagged), Some(ended), Some(termination)) if tagged != ended => Err(Error::input(
            format!("this game ends in `{termination}`, but its `Result` tag differs"),
        )
        .help("correct the one that is wrong")
        .at(span_of(termination, text))),
        (tagged, ended, _) => Ok(tagged.or(ended)),
    }
}
