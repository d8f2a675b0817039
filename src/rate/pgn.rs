//! The names and results of PGN games.

use std::borrow::Cow;

use super::cells::{self, is_one_of};
use super::duplicates::MIN_TELLING_MOVES;
use super::log::{GameDetails, GameLog, LeftOut, Proof};
use super::result::{self, DRAW, HalfPoints, UNFINISHED};
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::games::pgn::{self, Record};
use crate::text::span_of;

/// Text after the tags that is no longer than this is only a result.
const LONGEST_RESULT: usize = "1/2-1/2".len();

#[derive(Default)]
pub struct Reader {
    has_games: bool,
    /// The start of the first stray text between games. It may be the remains of a damaged game.
    stray_text: Option<String>,
}

impl Reader {
    /// Adds the games in `text` to `log`, and returns how many bytes it consumed. If `more` text
    /// follows, the last game may be incomplete, so it and any syntax error are left for the next
    /// call.
    pub fn read(&mut self, text: &str, more: bool, log: &mut GameLog) -> Result<usize> {
        let mut games = pgn::games(text).skipping_moves();
        let mut consumed = 0;
        while let Some(record) = games.next() {
            if more && (record.is_err() || games.is_at_end()) {
                break;
            }
            let record = record?;
            if !record.is_stray_text() {
                self.has_games = true;
                add_game(&record, &text[..games.offset()], log)?;
            } else if self.has_games && self.stray_text.is_none() {
                let words = format!("{:.40}", &text[record.span()]);
                self.stray_text = Some(words.replace(char::is_control, " "));
            }
            consumed = games.offset();
        }
        Ok(consumed)
    }

    /// Warns of any stray text in the file of this `name`.
    pub fn finish(self, name: &str, log: &mut GameLog) {
        if let Some(words) = self.stray_text {
            let message = format!(
                "In {name}, text that belongs to no game was skipped, starting at `{words}`."
            );
            log.warnings.push(Warning { code: "stray-text", message });
        }
    }
}

/// Adds the game of `record`, with which `text` ends.
fn add_game(record: &Record, text: &str, log: &mut GameLog) -> Result<()> {
    // rungs marks the games of a pair that repeats an earlier one's inputs.
    if record.tag("Counted")? == Some("false") {
        log.leave_out(LeftOut::NotCounted, 1);
        return Ok(());
    }
    let missing = |tag: &str| {
        Error::input(format!("this game has no `{tag}` tag"))
            .help(format!("name its player, as in [{tag} \"Name\"]"))
            .at(record.span())
    };
    let (colour, white) = match record.tag("White")? {
        Some(name) => ("White", name),
        None => ("Red", record.tag("Red")?.ok_or_else(|| missing("White"))?),
    };
    let black = record.tag("Black")?.ok_or_else(|| missing("Black"))?;

    let mut seats = [colour, "Black"];
    let mut players = [white, black];
    let mut result = outcome(record, text)?;
    if black_starts(record) {
        seats.reverse();
        players.reverse();
        result = result.map(|half_points| 2 - half_points);
    }

    let mut details = details(record, text);
    if log.is_for_levels() {
        for (rating, seat) in details.ratings.iter_mut().zip(seats) {
            if let Some(stated) = record.tag(&format!("{seat}Elo"))? {
                let place = |error: Error| error.at(span_of(stated, text));
                *rating = cells::rating(stated.trim()).map_err(place)?;
            }
        }
    }
    let names = players.map(unescaped);
    let added = log.add_game([&names[0], &names[1]], result, details);
    if added.map_err(|error| error.at(span_of(players[0], text)))?.is_some() {
        log.name_seats(seats);
    }
    Ok(())
}

/// The details, other than the ratings, of the game of `record`, with which `text` ends.
fn details(record: &Record, text: &str) -> GameDetails {
    let tag = |name| record.tag(name).ok().flatten();
    let checksum = |text: &str| crc32fast::hash(text.as_bytes());
    let date = tag("UTCDate").or_else(|| tag("Date")).unwrap_or_default();
    let time = match tag("UTCTime") {
        Some(time_of_day) => cells::time(&format!("{date} {time_of_day}")),
        None => cells::time(date),
    };
    let has_time_of_day = time.as_ref().is_some_and(|time| time.has_time_of_day);

    let source = &text[record.span().start..];
    let mut moves = source;
    while moves.starts_with('[') {
        moves = moves.split_once('\n').map_or("", |(_, rest)| rest);
    }
    let tags = &source[..source.len() - moves.len()];
    let moves = moves.trim();
    let mut moves_digest = 0;
    if moves.len() > LONGEST_RESULT {
        moves_digest = checksum(moves) ^ tag("FEN").map_or(0, checksum).rotate_left(1);
    }

    let proof = match (has_time_of_day, moves.len() >= MIN_TELLING_MOVES) {
        (true, true) => Proof::Anywhere,
        (false, false) => Proof::Nowhere,
        _ => Proof::AcrossFiles,
    };
    let stamp = match proof {
        // Tags such as `Round` and `Result` would match by chance, and prove nothing.
        Proof::Nowhere => {
            time.as_ref().map_or(0, |time| time.order.get()) ^ u64::from(moves_digest)
        }
        _ => u64::from(checksum(tags)) << 32 | u64::from(moves_digest),
    };
    let time = time.map(|time| time.order);
    GameDetails { stamp, proof, moves: moves_digest, time, ratings: [0.0; 2] }
}

/// Whether this is a game of gomoku. c-gomoku-cli does not name the game, but it puts Black's tag
/// where PGN has White's.
fn black_starts(record: &Record) -> bool {
    let names_gomoku = |tag| {
        let game = record.tag(tag).ok().flatten();
        game.is_some_and(|game| is_one_of(game.trim(), &["gomoku", "renju"]))
    };
    record.has_tags_in_order(&["Black", "White", "Result"])
        || ["Game", "Variant"].into_iter().any(names_gomoku)
}

/// The name in a tag's `value`. Only `\\` and `\"` are unescaped. Other backslashes are kept,
/// because programs write Windows paths without escaping them.
fn unescaped(value: &str) -> Cow<'_, str> {
    let value = value.trim();
    if !value.bytes().any(|byte| byte == b'\\') {
        return value.into();
    }
    let parts: Vec<String> = value.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect();
    parts.join("\\").into()
}

/// The result from the `Result` tag, or else from the termination marker after the moves.
fn outcome(record: &Record, text: &str) -> Result<HalfPoints> {
    let tagged = read_result(record.tag("Result")?.unwrap_or_default(), text)?;
    let termination = record.termination.unwrap_or_default();
    let ended = read_result(termination, text)?;
    if tagged.is_some() && ended.is_some() && tagged != ended {
        return Err(Error::input(format!(
            "this game ends in `{termination}`, but its `Result` tag differs"
        ))
        .help("correct the one that is wrong")
        .at(span_of(termination, text)));
    }
    Ok(tagged.or(ended))
}

/// Reads a result, where `word` is empty or a part of `text`.
fn read_result(word: &str, text: &str) -> Result<HalfPoints> {
    let word = word.trim();
    match result::both_sides(word) {
        Some(result) => Ok(result),
        None if word.is_empty() => Ok(UNFINISHED),
        None if result::one_side(word) == DRAW => Ok(DRAW),
        None => Err(Error::input(format!("`{word}` is not a result"))
            .help("write 1-0, 0-1, 1/2-1/2, or * for an unfinished game")
            .at(span_of(word, text))),
    }
}
