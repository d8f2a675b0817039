//! The names and results of SGF games.

use std::collections::HashMap;

use super::cells::{self, is_one_of};
use super::duplicates::{MIN_TELLING_MOVES, digest};
use super::log::{GameDetails, GameLog, LeftOut, Proof};
use super::result::{self, DRAW, HalfPoints, LOSS, UNFINISHED, WIN};
use crate::error::{Error, Result};
use crate::games::sgf::{NOT_COUNTED, Property, Record};

const SEATS: [&str; 2] = ["Black", "White"];

/// The properties that tell one game of two players from another, besides its moves.
const IDENTIFYING: [&str; 6] = ["DT", "EV", "RO", "GN", "PC", "RE"];

/// A game that has been read.
struct Game {
    /// Black's name and White's.
    names: [String; 2],
    result: HalfPoints,
    details: GameDetails,
}

/// Who gave whom how many stones.
#[derive(PartialEq, Eq, Hash)]
struct Handicap {
    names: [String; 2],
    stones: u32,
}

/// A handicap makes the weaker player look as strong as the other. So such a game is rated only
/// together with one in which the two change sides, as they do in a run.
#[derive(Default)]
pub struct Reader {
    /// The games with a handicap that await such a return game.
    unreturned: HashMap<Handicap, Vec<Game>>,
    /// How many games have been read.
    pub games: u64,
}

impl Reader {
    pub fn add(&mut self, record: &Record, log: &mut GameLog) -> Result<()> {
        self.games += 1;
        if record.get("GC").is_some_and(|comment| comment.raw == NOT_COUNTED) {
            log.leave_out(LeftOut::NotCounted, 1);
            return Ok(());
        }
        let name = |property| record.get(property).map(|name| name.text()).unwrap_or_default();
        let game = Game {
            names: [name("PB"), name("PW")],
            result: outcome(record)?,
            details: details(record),
        };

        let stones = record.get("HA").and_then(|stones| stones.text().parse().ok()).unwrap_or(0);
        let at_game = |error: Error| error.at(record.span.start..record.span.start + 2);
        if stones < 2 {
            return add_game(&game, log).map_err(at_game);
        }
        let [black, white] = game.names.clone();
        let reversed = Handicap { names: [white, black], stones };
        if let Some(earlier) = self.unreturned.get_mut(&reversed).and_then(Vec::pop) {
            add_game(&earlier, log).map_err(at_game)?;
            return add_game(&game, log).map_err(at_game);
        }
        let handicap = Handicap { names: game.names.clone(), stones };
        self.unreturned.entry(handicap).or_default().push(game);
        Ok(())
    }

    /// Leaves out the games with a handicap that had no return game.
    pub fn finish(self, log: &mut GameLog) {
        let games: usize = self.unreturned.values().map(Vec::len).sum();
        log.leave_out(LeftOut::Handicap, games as u64);
    }
}

fn add_game(game: &Game, log: &mut GameLog) -> Result<()> {
    let [black, white] = &game.names;
    if log.add_game([black, white], game.result, game.details)?.is_some() {
        log.name_seats(SEATS);
    }
    Ok(())
}

/// Black's result, from the property `RE`.
fn outcome(record: &Record) -> Result<HalfPoints> {
    let Some(property) = record.get("RE") else { return Ok(UNFINISHED) };
    let text = property.text();
    read_result(&text).ok_or_else(|| {
        let error = Error::input(format!("`{text:.40}` is not a result"))
            .help("write B+ or W+ and the margin, 0 for a draw, or ? for an unfinished game");
        record.error_at(property, error)
    })
}

/// Reads a result as SGF has it, such as `W+2.5`, or in words, such as `Black wins` or `白中盘胜`.
fn read_result(text: &str) -> Option<HalfPoints> {
    if is_one_of(text, &["0", "jigo", "持碁"]) || result::both_sides(text) == Some(DRAW) {
        return Some(DRAW);
    }
    if is_one_of(text, &["?", "*", "void", "unknown", "unfinished", "left unfinished"]) {
        return Some(UNFINISHED);
    }

    let text = text.to_lowercase();
    let says_won = |rest: &str| {
        let rest = rest.trim_start();
        rest.is_empty()
            || ["+", "win", "won"].iter().any(|word| rest.starts_with(word))
            || rest.contains(['胜', '勝', '승'])
    };
    let sides =
        [(["black", "b", "黑", "黒", "흑"].as_slice(), WIN), (&["white", "w", "白", "백"], LOSS)];
    for (names, result) in sides {
        if names.iter().filter_map(|name| text.strip_prefix(name)).any(says_won) {
            return Some(result);
        }
    }
    None
}

fn details(record: &Record) -> GameDetails {
    let is_stone =
        |property: &&Property| ["B", "W", "AB", "AW"].iter().any(|name| property.is(name));
    let moves: String = record.properties.iter().filter(is_stone).map(|stone| stone.raw).collect();
    let moves_digest = crc32fast::hash(moves.as_bytes());
    let time = record.get("DT").and_then(|date| cells::time(date.raw)).map(|time| time.order);

    let mut details = GameDetails { time, moves: moves_digest, ..GameDetails::default() };
    if moves.len() >= MIN_TELLING_MOVES {
        let identity = IDENTIFYING.map(|name| record.get(name).map(|property| property.raw));
        details.stamp = digest((identity, moves_digest));
        details.proof = Proof::AcrossFiles;
    } else {
        // Properties such as the round and the result would match by chance, and prove nothing.
        details.stamp = time.map_or(0, |time| time.get()) ^ u64::from(moves_digest);
    }
    details
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_read_as_servers_and_archives_write_them() {
        let spellings = [
            (
                Some(WIN),
                &["B+R", "B+", "b+0.5", "B+Time", "B", "Black wins", "黑中盘胜", "흑 불계승"][..],
            ),
            (Some(LOSS), &["W+Resign", "W + 2,5", "White+F", "white won by 3", "白3目半勝ち"]),
            (Some(DRAW), &["0", "Draw", "Jigo", "和棋"]),
            (Some(UNFINISHED), &["?", "Void", "Unfinished"]),
            (None, &["Both lost", "Black resigns", "1-0", "White loses", "黑负"]),
        ];
        for (result, texts) in spellings {
            for text in texts {
                assert_eq!(read_result(text), result, "{text}");
            }
        }
    }
}
