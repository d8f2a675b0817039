//! The scale of scores: evaluations in the middle, and proven wins and losses at the ends.

/// The score of having won already. A win `n` plies away scores `n` less.
pub const WIN: i32 = 100_000_000;

/// The absolute value of a static evaluation stays below this.
pub const EVALUATION_LIMIT: i32 = WIN / 2;

/// Above every score.
pub const INFINITY: i32 = WIN + 1000;

/// A score whose absolute value is above this is a proven win or loss.
const WIN_THRESHOLD: i32 = WIN - 1000;

/// Whether `score` is a proven win or loss.
#[inline(always)]
pub fn is_decisive(score: i32) -> bool {
    score.abs() > WIN_THRESHOLD
}

/// How many plies away the end of the game is, given a decisive `score`.
pub fn plies_to_end(score: i32) -> i32 {
    WIN - score.abs()
}
