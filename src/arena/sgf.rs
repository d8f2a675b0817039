//! Writes a game of gomoku or Go as SGF.

use std::fmt::Write;

use super::export::{GameToWrite, escaped};
use super::record::{GameRecord, Winner};
use super::termination::Termination;
use crate::error::Result;
use crate::game_api::{Referee, START, go_point, gomoku_points, with_moves};

/// SGF's numbers for the two games, in the property `GM`.
const GO: u8 = 1;
const GOMOKU: u8 = 4;

/// The properties of the root node that depend on which game is played.
struct GameProperties {
    game_number: u8,
    size: u8,
    /// The rules, as whole properties.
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
    write_moves(stones.map(Some), size, out);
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
    let won_by = match entry.game.termination {
        Termination::Resignation => "R".to_owned(),
        _ => end.hooks().final_margin().map_or(String::new(), |margin| margin.abs().to_string()),
    };
    let rules = format!("RU[Chinese]KM[{}]", f64::from(half_points_of_komi) / 2.0);
    write_root(&GameProperties { game_number: GO, size, rules, won_by }, entry, out);

    // A position of Go is written as the list of its moves.
    let position = end.write_position();
    let moves = position.split(',').filter(|word| *word != START);
    write_moves(moves.map(go_point), size, out);
    Ok(())
}

/// Opens the game's tree, and writes its root node.
fn write_root(properties: &GameProperties, entry: &GameToWrite, out: &mut String) {
    let GameProperties { game_number, size, rules, won_by } = properties;
    let event = escaped(entry.event, ']');
    let round = entry.round;
    let [black, white] = entry.names.map(|name| escaped(name, ']'));
    let result = result(entry.game, won_by);
    let termination = escaped(entry.game.termination.as_str(), ']');
    let _ = writeln!(
        out,
        "(;FF[4]GM[{game_number}]CA[UTF-8]SZ[{size}]{rules}EV[{event}]RO[{round}]PB[{black}]\
         PW[{white}]RE[{result}]C[{termination}]",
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

/// Writes a node for each move, and closes the game's tree. A move of `None` is a pass.
fn write_moves(moves: impl Iterator<Item = Option<(u8, u8)>>, size: u8, out: &mut String) {
    let letter = |index: u8| char::from(b'a' + index);
    for (point, colour) in moves.zip(['B', 'W'].into_iter().cycle()) {
        let _ = match point {
            Some((column, row)) => {
                // SGF counts rows from the top, and we count them from the bottom.
                let row_from_top = size.saturating_sub(1).saturating_sub(row);
                write!(out, ";{colour}[{}{}]", letter(column), letter(row_from_top))
            }
            None => write!(out, ";{colour}[]"),
        };
    }
    out.push_str(")\n");
}
