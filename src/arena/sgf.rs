//! Writes a game of gomoku or Go as SGF.

use std::fmt::Write;

use super::export::{GameToWrite, escaped};
use super::record::{GameRecord, Winner};
use super::termination::Termination;
use crate::error::Result;
use crate::game_api::{Count, Referee, START, Seat, go_point, gomoku_points, with_moves};
use crate::games::sgf::{GO, GOMOKU, NOT_COUNTED};

/// The properties of the root node that depend on which game is played.
struct GameProperties {
    game_number: u8,
    size: u8,
    /// The rules and any handicap stones, as whole properties.
    rules: String,
    /// What follows `B+` or `W+` in the result, unless the game was forfeited.
    won_by: String,
}

/// Appends a game of gomoku to `out`. `rule` is the Gomocup protocol's number for its rules.
pub fn write_gomoku(
    referee: &dyn Referee,
    size: u8,
    rule: u8,
    entry: &GameToWrite,
    out: &mut String,
) -> Result<()> {
    let rules = format!("RU[{rule}]");
    write_root(
        &GameProperties { game_number: GOMOKU, size, rules, won_by: String::new() },
        entry,
        out,
    );

    let opening = referee.history(entry.opening)?;
    let stones = gomoku_points(&opening.start)
        .chain(gomoku_points(&opening.moves))
        .chain(gomoku_points(&entry.game.moves));
    write_moves(stones.map(Some), Seat::First, size, out);
    out.push_str(")\n");
    Ok(())
}

/// Appends a game of Go to `out`.
pub fn write_go(
    referee: &dyn Referee,
    size: u8,
    half_points_of_komi: i16,
    entry: &GameToWrite,
    out: &mut String,
) -> Result<()> {
    let end = referee.set_up(&with_moves(entry.opening, &entry.game.moves))?;
    let count = end.hooks().count(&entry.game.dead_stones);
    let count = count.filter(|_| matches!(entry.game.termination, Termination::Rules(_)));
    let won_by = match &count {
        Some(count) => count.lead().abs().to_string(),
        None if entry.game.termination == Termination::Resignation => "R".to_owned(),
        None => String::new(),
    };

    // A position of Go is written as the list of its moves, which begins with the handicap stones
    // and the passes between them.
    let position = end.write_position();
    let mut moves = position.split(',').filter(|word| *word != START);
    let mut rules = format!("RU[Chinese]KM[{}]", f64::from(half_points_of_komi) / 2.0);
    let mut first_to_move = Seat::First;
    let handicap = referee.protocols().first().map_or(0, |protocol| protocol.handicap);
    if handicap > 0 {
        rules += &format!("HA[{handicap}]");
        write_points("AB", moves.by_ref().take(2 * usize::from(handicap) - 1), size, &mut rules);
        first_to_move = Seat::Second;
    }

    write_root(&GameProperties { game_number: GO, size, rules, won_by }, entry, out);
    write_moves(moves.map(go_point), first_to_move, size, out);
    if let Some(count) = count {
        mark_dead_stones(&count, size, out);
    }
    out.push_str(")\n");
    Ok(())
}

/// If there are dead stones, writes the territories. SGF shows a dead stone as a point of the other
/// side's territory.
fn mark_dead_stones(count: &Count, size: u8, out: &mut String) {
    if count.dead_stones.is_empty() {
        return;
    }
    for (property, territory) in ["TB", "TW"].into_iter().zip(&count.territories) {
        if !territory.is_empty() {
            write_points(property, territory.iter().map(String::as_str), size, out);
        }
    }
}

/// Writes a `property` that lists the points of Go among these `names`.
fn write_points<'a>(
    property: &str,
    names: impl Iterator<Item = &'a str>,
    size: u8,
    out: &mut String,
) {
    out.push_str(property);
    for point in names.filter_map(go_point) {
        write_value(Some(point), size, out);
    }
}

/// Opens the game's tree, and writes its root node.
fn write_root(properties: &GameProperties, entry: &GameToWrite, out: &mut String) {
    let GameProperties { game_number, size, rules, won_by } = properties;
    let event = escaped(entry.event, ']');
    let round = entry.round;
    let [black, white] = entry.names.map(|name| escaped(name, ']'));
    let result = result(entry.game, won_by);
    let termination = escaped(entry.game.termination.as_str(), ']');
    let comment = if entry.counted { String::new() } else { format!("GC[{NOT_COUNTED}]") };
    let _ = writeln!(
        out,
        "(;FF[4]GM[{game_number}]CA[UTF-8]SZ[{size}]{rules}EV[{event}]RO[{round}]PB[{black}]\
         PW[{white}]RE[{result}]{comment}C[{termination}]",
    );
}

/// The value of the property `RE`, such as `B+2.5`.
fn result(game: &GameRecord, won_by: &str) -> String {
    let won_by = match game.termination {
        Termination::TimeForfeit => "T",
        _ if game.forfeit => "F",
        _ => won_by,
    };
    match game.winner() {
        Winner::First => format!("B+{won_by}"),
        Winner::Second => format!("W+{won_by}"),
        Winner::Draw => "0".to_owned(),
    }
}

/// Writes a node for each move. A move of `None` is a pass.
fn write_moves(
    moves: impl Iterator<Item = Option<(u8, u8)>>,
    first_to_move: Seat,
    size: u8,
    out: &mut String,
) {
    let nodes = [";B", ";W"].into_iter().cycle().skip(first_to_move.index());
    for (point, node) in moves.zip(nodes) {
        out.push_str(node);
        write_value(point, size, out);
    }
}

/// Writes a column and a row as a property's value. That of `None` is empty.
fn write_value(point: Option<(u8, u8)>, size: u8, out: &mut String) {
    out.push('[');
    if let Some((column, row)) = point {
        // SGF counts rows from the top, and we count them from the bottom.
        let row_from_top = size.saturating_sub(1).saturating_sub(row);
        out.extend([column, row_from_top].map(|index| char::from(b'a' + index)));
    }
    out.push(']');
}
