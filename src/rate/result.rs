//! The ways that people write a game's result.

use super::cells::{is_missing, is_one_of};

/// The first player's score in a game: 0, 1 or 2 half points, or `None` if the game is unfinished.
pub type HalfPoints = Option<u8>;

pub const WIN: HalfPoints = Some(2);
pub const DRAW: HalfPoints = Some(1);
pub const LOSS: HalfPoints = Some(0);
pub const UNFINISHED: HalfPoints = None;

const DRAW_WORDS: [&str; 6] = ["draw", "drawn", "tie", "d", "和", "和棋"];
const UNFINISHED_WORDS: [&str; 5] = ["unfinished", "abandoned", "aborted", "quit", "incomplete"];

/// The first player's result if the player in `seat` won.
pub fn won_by(seat: usize) -> HalfPoints {
    if seat == 0 { WIN } else { LOSS }
}

/// Reads both sides' points, such as `1-0`, `½:½` or `0,5 - 0,5`, a word for a draw, or `*`.
pub fn both_sides(text: &str) -> Option<HalfPoints> {
    match text {
        "1-0" | "+/-" | "+:-" | "+--" => Some(WIN),
        "1/2-1/2" | "=" => Some(DRAW),
        "0-1" | "-/+" | "-:+" | "--+" => Some(LOSS),
        "*" | "?" | "0-0" | "-/-" | "-:-" => Some(UNFINISHED),
        _ if is_one_of(text, &DRAW_WORDS) => Some(DRAW),
        _ if is_one_of(text, &UNFINISHED_WORDS) => Some(UNFINISHED),
        _ => {
            let (first, second) = text.split_once(['-', '–', '—', '−', '‑', ':'])?;
            let first = one_side(first.trim())?;
            let second = one_side(second.trim())?;
            (first + second == 2).then_some(Some(first))
        }
    }
}

/// Reads one side's points, such as `1`, `½` or `0,5`, as half points.
pub fn one_side(text: &str) -> Option<u8> {
    match text {
        "1" => Some(2),
        "0.5" | "½" | "1/2" => Some(1),
        "0" => Some(0),
        _ => {
            let points: f64 = text.replace(',', ".").parse().ok()?;
            (0..=2).find(|&half_points| f64::from(half_points) == 2.0 * points)
        }
    }
}

/// Reads a result that is given from the first player's point of view, such as `win` or `0.5`.
pub fn of_first_player(word: &str) -> Option<HalfPoints> {
    if is_one_of(word, &["win", "won", "w", "victory"]) {
        Some(WIN)
    } else if is_one_of(word, &["loss", "lost", "lose", "l", "defeat"]) {
        Some(LOSS)
    } else if let Some(half_points) = one_side(word) {
        Some(Some(half_points))
    } else {
        is_missing(word).then_some(UNFINISHED)
    }
}
