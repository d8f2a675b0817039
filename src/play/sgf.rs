//! Writes a game of gomoku as SGF.

use std::fmt::Write;

use super::{GameToWrite, Termination, Winner, escaped};
use crate::error::Result;
use crate::game::{Referee, gomoku_points};

pub fn write(
    referee: &dyn Referee,
    (size, rule): (u8, u8),
    entry: &GameToWrite,
    out: &mut String,
) -> Result<()> {
    let (history, game) = (referee.history(entry.opening)?, entry.game);
    let how = match game.termination {
        Termination::TimeForfeit => "T",
        _ if game.forfeit => "F",
        _ => "",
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
        "(;FF[4]GM[4]CA[UTF-8]SZ[{size}]RU[{rule}]EV[{event}]RO[{round}]PB[{black}]PW[{white}]\
         RE[{result}]C[{termination}]",
    );
    let texts = [&history.start, &history.moves, &game.moves];
    let stones = texts.into_iter().flat_map(|text| gomoku_points(text));
    for ((x, y), colour) in stones.zip(['B', 'W'].into_iter().cycle()) {
        // SGF counts rows from the top, and we count them from the bottom.
        let [column, row] =
            [x, size.saturating_sub(1).saturating_sub(y)].map(|at| char::from(b'a' + at));
        let _ = write!(out, ";{colour}[{column}{row}]");
    }
    out.push_str(")\n");
    Ok(())
}
