//! Writes a game of gomoku or Go as SGF.

use std::fmt::Write;

use super::{GameToWrite, Termination, Winner, escaped};
use crate::error::Result;
use crate::game_api::{History, Referee, go_point, gomoku_points, with_moves};

pub fn write_gomoku(
    referee: &dyn Referee,
    (size, rule): (u8, u8),
    entry: &GameToWrite,
    out: &mut String,
) -> Result<()> {
    let History { start, moves, .. } = &referee.history(entry.opening)?;
    let stones = [start, moves, &entry.game.moves].into_iter().flat_map(|text| gomoku_points(text));
    write((4, size, &format!("RU[{rule}]")), entry, "", stones.map(Some), out);
    Ok(())
}

pub fn write_go(
    referee: &dyn Referee,
    (size, half_points): (u8, i16),
    entry: &GameToWrite,
    out: &mut String,
) -> Result<()> {
    let end = referee.set_up(&with_moves(entry.opening, &entry.game.moves))?;
    let how = match entry.game.termination {
        Termination::Resignation => "R".to_owned(),
        _ => end.final_margin().map_or(String::new(), |margin| margin.abs().to_string()),
    };
    let (rules, position) =
        (format!("RU[Chinese]KM[{}]", f64::from(half_points) / 2.0), end.write_position());
    let moves = position.split(',').filter(|word| *word != crate::game_api::START);
    write((1, size, &rules), entry, &how, moves.map(go_point), out);
    Ok(())
}

/// `how` is the way that it was won, unless by a forfeit. A move of `None` is a pass.
fn write(
    (kind, size, rules): (u8, u8, &str),
    entry: &GameToWrite,
    how: &str,
    moves: impl Iterator<Item = Option<(u8, u8)>>,
    out: &mut String,
) {
    let game = entry.game;
    let how = match game.termination {
        Termination::TimeForfeit => "T",
        _ if game.forfeit => "F",
        _ => how,
    };
    let result = match game.winner() {
        Winner::First => format!("B+{how}"),
        Winner::Second => format!("W+{how}"),
        Winner::Draw => "0".to_owned(),
    };
    let [event, black, white, termination] =
        [entry.event, entry.names[0], entry.names[1], game.termination.as_str()]
            .map(|text| escaped(text, ']'));
    let round = entry.round;
    let _ = writeln!(
        out,
        "(;FF[4]GM[{kind}]CA[UTF-8]SZ[{size}]{rules}EV[{event}]RO[{round}]PB[{black}]PW[{white}]\
         RE[{result}]C[{termination}]",
    );
    for (point, colour) in moves.zip(['B', 'W'].into_iter().cycle()) {
        // SGF counts rows from the top, and we count them from the bottom.
        let numbers =
            point.into_iter().flat_map(|(x, y)| [x, size.saturating_sub(1).saturating_sub(y)]);
        let _ = write!(
            out,
            ";{colour}[{}]",
            String::from_iter(numbers.map(|at| char::from(b'a' + at)))
        );
    }
    out.push_str(")\n");
}
