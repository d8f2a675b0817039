//! Recovers results that an app knew and its export lacks.
//!
//! If an app moves people up after a win and down after a loss, and also moves them both ways after
//! games with no result, then the next level shows how such a game ended. Left unknown, those results
//! would make the levels look closer than they are.

use std::collections::HashMap;

use super::history::{History, Outcome};

/// A move shows a result if at least this share of the finished games before such a move had it.
const MIN_AGREEMENT: f64 = 0.95;

/// Results are recovered only if the moves show this share of the missing ones, and if wins and losses
/// are each this share of those. Otherwise the app did not know the results either.
const MIN_SHARE_SHOWN: f64 = 0.95;
const MIN_SHARE_OF_EACH: f64 = 0.1;

/// The levels of two consecutive games.
type Move = [usize; 2];

/// The results of the finished games before one kind of move.
#[derive(Default)]
struct ResultsBeforeMove {
    wins: f64,
    losses: f64,
    games: f64,
}

/// Fills in the results that the next level shows, and returns their number.
pub fn recover(people: &mut [History]) -> u64 {
    let pairs = people.iter().flat_map(|person| person.games.windows(2));
    let unfinished = pairs.clone().filter(|pair| pair[0].outcome == Outcome::Unfinished);
    let missing: Vec<Move> = unfinished.map(|pair| [pair[0].level, pair[1].level]).collect();
    if missing.is_empty() {
        return 0;
    }
    let mut results_before = HashMap::<Move, ResultsBeforeMove>::new();
    for pair in pairs.filter(|pair| pair[0].outcome != Outcome::Unfinished) {
        let cause = results_before.entry([pair[0].level, pair[1].level]).or_default();
        cause.wins += f64::from(pair[0].outcome == Outcome::Win);
        cause.losses += f64::from(pair[0].outcome == Outcome::Loss);
        cause.games += 1.0;
    }
    let shown_by = |levels: &Move| match results_before.get(levels)? {
        cause if cause.wins >= MIN_AGREEMENT * cause.games => Some(Outcome::Win),
        cause if cause.losses >= MIN_AGREEMENT * cause.games => Some(Outcome::Loss),
        _ => None,
    };

    let count = |outcome| missing.iter().filter(|levels| shown_by(levels) == Some(outcome)).count();
    let wins = count(Outcome::Win);
    let losses = count(Outcome::Loss);
    let share = |count: usize| count as f64 / missing.len() as f64;
    if share(wins + losses) < MIN_SHARE_SHOWN || share(wins.min(losses)) < MIN_SHARE_OF_EACH {
        return 0;
    }
    for History { games, .. } in people {
        for next in 1..games.len() {
            if games[next - 1].outcome == Outcome::Unfinished
                && let Some(outcome) = shown_by(&[games[next - 1].level, games[next].level])
            {
                games[next - 1].outcome = outcome;
            }
        }
    }
    (wins + losses) as u64
}
