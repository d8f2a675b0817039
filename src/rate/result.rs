//! The ways that people write a game's result.

/// The first player's score in a game: 0, 1 or 2 half points, or `None` if the game is unfinished.
pub type HalfPoints = Option<usize>;

/// Reads both sides' points, such as `1-0`, `½:½` or `0,5 - 0,5`, a word for a draw, or `*`.
pub fn both_sides(text: &str) -> Option<HalfPoints> {
    Some(match text {
        "1-0" | "+/-" | "+:-" | "+--" => Some(2),
        "1/2-1/2" | "=" => Some(1),
        "0-1" | "-/+" | "-:+" | "--+" => Some(0),
        "*" | "?" | "0-0" | "-/-" | "-:-" => None,
        _ if is_one_of(text, &["draw", "drawn", "tie", "d", "和", "和棋"]) => Some(1),
        _ => {
            let (first, second) = text.split_once(['-', '–', '—', '−', '‑', ':'])?;
            let first = one_side(first.trim())?;
            Some(Some(first).filter(|first| Some(2 - first) == one_side(second.trim()))?)
        }
    })
}

/// Reads one side's points, such as `1`, `½` or `0,5`, as half points.
pub fn one_side(text: &str) -> Option<usize> {
    match text {
        "1" => Some(2),
        "0.5" | "½" | "1/2" => Some(1),
        "0" => Some(0),
        _ => {
            let points: f64 = text.replace(',', ".").parse().ok()?;
            [0.0, 0.5, 1.0].iter().position(|&known| known == points)
        }
    }
}

/// Whether `text` is one of `words`, in any letter case.
pub fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}
