//! A game in the record format that its players' tools read: PGN, or SGF for gomoku.

use std::fmt::Write;

use super::game_loop::begin;
use super::{GameRecord, Winner};
use crate::error::Result;
use crate::game::{Family, Game, Seat, gomoku_points, walk, with_moves};
use crate::games;

/// One game, with what its heading says.
pub struct Sheet<'a> {
    pub event: &'a str,
    pub round: u64,
    /// By seat.
    pub names: [&'a str; 2],
    pub opening: &'a str,
    pub game: &'a GameRecord,
}

pub fn extension(family: Family) -> &'static str {
    if let Family::Gomoku { .. } = family { "sgf" } else { "pgn" }
}

pub fn write<G: Game>(rules: &G::Rules, sheet: &Sheet, out: &mut String) -> Result<()> {
    match games::family::<G>(rules) {
        Some(Family::Gomoku { size, rule }) => sgf::<G>(rules, size, rule, sheet, out),
        Some(family) => pgn::<G>(rules, family, sheet, out),
        None => Ok(()),
    }
}

fn pgn<G: Game>(rules: &G::Rules, family: Family, sheet: &Sheet, out: &mut String) -> Result<()> {
    let (_, history) = begin::<G>(rules, sheet.opening)?;
    let (game, round) = (sheet.game, sheet.round.to_string());
    let result = match game.winner {
        Winner::First => "1-0",
        Winner::Second => "0-1",
        Winner::Draw => "1/2-1/2",
    };
    let mut tags = Vec::from_iter((family == Family::Xiangqi).then_some(("Game", "Chinese Chess")));
    tags.extend([("Event", sheet.event), ("Site", "?"), ("Date", "????.??.??"), ("Round", &round)]);
    tags.extend(G::SEAT_NAMES.into_iter().zip(sheet.names).chain([("Result", result)]));
    tags.extend((family == Family::Chess960).then_some(("Variant", "Chess960")));
    if !history.is_usual_start || family == Family::Chess960 {
        tags.extend([("SetUp", "1"), ("FEN", &history.start)]);
    }
    tags.extend((family == Family::Xiangqi).then_some(("Format", "ICCS")));
    let termination = match game.termination.as_str() {
        "time-forfeit" => "time forfeit",
        "illegal-move" | "null-move" | "refusal" => "rules infraction",
        _ if game.forfeit => "abandoned",
        how if how.starts_with("adjudicated") => "adjudication",
        _ => "normal",
    };
    for (name, value) in tags.into_iter().chain([("Termination", termination)]) {
        let _ = writeln!(out, "[{name} \"{}\"]", escaped(value, '"'));
    }
    out.push('\n');

    let mut line_start = out.len();
    let mut put = |word: &str| {
        if out.len() + 1 + word.len() - line_start > 79 {
            out.push('\n');
            line_start = out.len();
        } else if out.len() > line_start {
            out.push(' ');
        }
        out.push_str(word);
    };
    let mut number: u32 =
        history.start.rsplit(' ').next().and_then(|n| n.parse().ok()).unwrap_or(1);
    let mut numbered = String::new();
    if history.opener == Seat::Second {
        put(&format!("{number}..."));
    }
    walk(rules, &with_moves(sheet.opening, &game.moves), |game: &G, mv| {
        numbered.clear();
        if game.turn() == Seat::First {
            let _ = write!(numbered, "{number}. ");
        }
        number += u32::from(game.turn() == Seat::Second);
        numbered.push_str(&game.write_move_for_people(mv));
        put(&numbered);
    })?;
    put(&format!("{{{}}}", game.termination));
    put(result);
    out.push_str("\n\n");
    Ok(())
}

fn sgf<G: Game>(
    rules: &G::Rules,
    size: u8,
    rule: u8,
    sheet: &Sheet,
    out: &mut String,
) -> Result<()> {
    let (_, history) = begin::<G>(rules, sheet.opening)?;
    let game = sheet.game;
    let how = match game.termination.as_str() {
        "time-forfeit" => "T",
        _ if game.forfeit => "F",
        _ => "",
    };
    let result = match game.winner {
        Winner::First => format!("B+{how}"),
        Winner::Second => format!("W+{how}"),
        Winner::Draw => "0".to_owned(),
    };
    let [event, black, white] =
        [sheet.event, sheet.names[0], sheet.names[1]].map(|text| escaped(text, ']'));
    let _ = writeln!(
        out,
        "(;FF[4]GM[4]CA[UTF-8]SZ[{size}]RU[{rule}]EV[{event}]RO[{}]PB[{black}]PW[{white}]RE[{result}]C[{}]",
        sheet.round, game.termination,
    );
    let stones = [&history.start, &history.moves, &game.moves]
        .into_iter()
        .flat_map(|text| gomoku_points(text));
    for ((x, y), colour) in stones.zip(['B', 'W'].into_iter().cycle()) {
        let _ = write!(out, ";{colour}[{}{}]", char::from(b'a' + x), char::from(b'a' + y));
    }
    out.push_str(")\n");
    Ok(())
}

/// `text` with a backslash before each `closer` and each backslash, and on one line.
fn escaped(text: &str, closer: char) -> String {
    text.replace('\\', "\\\\")
        .replace(closer, &format!("\\{closer}"))
        .replace(char::is_control, " ")
}
