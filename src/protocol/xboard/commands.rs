//! Writes the commands that set up a position and a game's limits.

use std::fmt::Write;

use crate::clock::Clock;
use crate::game_api::{History, Seat};
use crate::protocol::GameLimits;

/// MaxQi's `edit` does not clear the a-file, so these moves empty that file beforehand.
const EMPTY_FILE_A: [&str; 8] = ["a3a4", "a6a5", "a4a5", "a9a5", "a0a1", "a5b5", "a1b1", "i9i8"];

/// The moves to play before `edit`, which does not change the side to move.
pub fn moves_before_edit(history: &History, xiangqi: bool) -> &'static [&'static str] {
    match (xiangqi, history.first_to_move) {
        (true, Seat::First) => &EMPTY_FILE_A,
        (true, Seat::Second) => &EMPTY_FILE_A[..7],
        (false, Seat::First) => &[],
        (false, Seat::Second) => &["a2a3"],
    }
}

/// Writes `edit` for the first field of a FEN.
pub fn write_edit(commands: &mut String, placement: &str, xiangqi: bool) {
    let mut sides = [String::new(), String::new()];
    for (row, rank) in placement.rsplit('/').zip(u8::from(!xiangqi)..) {
        let mut file = b'a';
        for c in row.chars() {
            if c.is_ascii_alphabetic() {
                let side = &mut sides[usize::from(c.is_ascii_lowercase())];
                let _ = writeln!(side, "{}{}{rank}", c.to_ascii_uppercase(), char::from(file));
            }
            file += c.to_digit(10).unwrap_or(1) as u8;
        }
    }
    let _ = write!(commands, "edit\n#\n{}c\n{}.\n", sides[0], sides[1]);
}

/// Whether a clock is a whole number of seconds for each move, which `st` can say.
pub fn is_set_by_st(clock: &Clock) -> bool {
    clock.control().is_none() && clock.left().is_multiple_of(1000)
}

pub fn write_limits(commands: &mut String, GameLimits { search, timing }: GameLimits) {
    let _ = search.depth.map(|depth| writeln!(commands, "sd {depth}"));
    let _ = match (search.nodes, timing.map(Clock::new)) {
        // The protocol has no node limit, but `nps` defines one second as that many nodes.
        (Some(nodes), _) => writeln!(commands, "nps {nodes}\nst 1"),
        (None, None) => writeln!(commands, "st 3600"),
        (None, Some(clock)) if is_set_by_st(&clock) => {
            writeln!(commands, "st {}", clock.left() / 1000)
        }
        (None, Some(clock)) => {
            // Any other time for each move is sent as a time control of one move.
            let (moves, increment) =
                clock.control().map_or((1, 0), |it| (it.moves.unwrap_or(0), it.increment));
            let (seconds, increment) = (clock.left().div_ceil(1000), increment as f64 / 1e3);
            writeln!(commands, "level {moves} {}:{:02} {increment}", seconds / 60, seconds % 60)
        }
    };
}
