//! Writes the XBoard commands that set up a position and a game's limits.

use std::fmt::Write;

use crate::clock::Clock;
use crate::game_api::{Protocol, Seat};
use crate::protocol::search::{GameLimits, increment_of};

/// MaxQi's `edit` does not clear the a-file, so these moves empty that file beforehand. The last
/// move only passes the turn back to Red.
const EMPTY_FILE_A: [&str; 8] = ["a3a4", "a6a5", "a4a5", "a9a5", "a0a1", "a5b5", "a1b1", "i9i8"];

/// The line that selects the protocol's variant. Empty for standard chess.
pub fn variant_line(protocol: Protocol) -> String {
    protocol.variant.map_or_else(String::new, |variant| format!("variant {variant}\n"))
}

/// The moves to play before `edit` so that `to_move` is on move, since `edit` cannot say who is.
pub fn moves_before_edit(protocol: Protocol, to_move: Seat) -> &'static [&'static str] {
    let is_xiangqi = protocol.is_variant("xiangqi");
    match to_move {
        Seat::First if is_xiangqi => &EMPTY_FILE_A,
        Seat::Second if is_xiangqi => &EMPTY_FILE_A[..7],
        Seat::First => &[],
        Seat::Second => &["a2a3"],
    }
}

/// Writes `edit` for `placement`, the first field of a FEN.
pub fn write_edit(commands: &mut String, placement: &str, protocol: Protocol) {
    let first_rank: u8 = if protocol.is_variant("xiangqi") { 0 } else { 1 };
    let mut white = String::new();
    let mut black = String::new();
    for (row, rank) in placement.rsplit('/').zip(first_rank..) {
        let mut file = b'a';
        for symbol in row.chars() {
            if symbol.is_ascii_alphabetic() {
                let side = if symbol.is_ascii_lowercase() { &mut black } else { &mut white };
                let _ = writeln!(side, "{}{}{rank}", symbol.to_ascii_uppercase(), char::from(file));
            }
            // A digit stands for so many empty squares.
            file += symbol.to_digit(10).unwrap_or(1) as u8;
        }
    }
    // `#` clears the board, `c` changes the colour, and `.` ends the command.
    let _ = write!(commands, "edit\n#\n{white}c\n{black}.\n");
}

/// Whether a clock is a whole number of seconds for each move, which `st` can say.
pub fn is_set_by_st(clock: &Clock) -> bool {
    clock.control().is_none() && clock.left().is_multiple_of(1000)
}

pub fn write_limits(commands: &mut String, limits: GameLimits) {
    if let Some(depth) = limits.search.depth {
        let _ = writeln!(commands, "sd {depth}");
    }
    if let Some(nodes) = limits.search.nodes {
        // The protocol has no node limit, but `nps` defines one second as that many nodes.
        let _ = writeln!(commands, "nps {nodes}\nst 1");
    } else if let Some(timing) = limits.timing {
        write_time_control(commands, Clock::new(timing));
    } else {
        // An hour for each move, so that the engine's own default time cuts no search short.
        commands.push_str("st 3600\n");
    }
}

fn write_time_control(commands: &mut String, clock: Clock) {
    if is_set_by_st(&clock) {
        let _ = writeln!(commands, "st {}", clock.left() / 1000);
        return;
    }
    let moves = match clock.control() {
        // To `level`, 0 moves are the whole game.
        Some(control) => control.moves.unwrap_or(0),
        // A time for each move that `st` cannot say is sent as a time control of one move.
        None => 1,
    };
    let seconds = clock.left().div_ceil(1000);
    let increment = increment_of(clock) as f64 / 1e3;
    let _ = writeln!(commands, "level {moves} {}:{:02} {increment}", seconds / 60, seconds % 60);
}
