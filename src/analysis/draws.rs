//! What to say of a pairing whose score is held near a half by draws.

use super::tally::Tally;
use crate::arena::Termination;
use crate::spec::{PlayerSpec, RunSpec};
use crate::text::number::{counted, grouped};

/// From this share of drawn games, the draws say more about a pairing than its score does.
const MOST_GAMES: f64 = 0.75;

pub fn are_most_games(tally: &Tally) -> bool {
    are_most(tally.draws(), tally.games())
}

/// Whether so many `draws` are most of so many `games`.
pub fn are_most(draws: u64, games: u64) -> bool {
    draws > 0 && draws as f64 >= MOST_GAMES * games as f64
}

/// Words to follow a score, such as ` (all 60 games were drawn)`. Empty unless most games were.
pub fn aside(tally: &Tally) -> String {
    if !are_most_games(tally) {
        return String::new();
    }
    let games = counted(tally.games(), "game");
    if tally.draws() == tally.games() {
        format!(" (all {games} were drawn)")
    } else {
        format!(" ({} of {games} were drawn)", grouped(tally.draws()))
    }
}

/// How to get decisive games in a ladder's step, which `lower` should lose.
pub fn advice(spec: &RunSpec, tally: &Tally, lower: &PlayerSpec) -> String {
    let is_most_draws = |ending: Termination| {
        tally.endings.get(ending.as_str()).is_some_and(|&games| 2 * games > tally.draws())
    };
    if is_most_draws(Termination::MoveCap) {
        return "The cap on moves ended the games before either side could win: raise `max_moves` \
                under [adjudication]."
            .to_owned();
    }
    if is_most_draws(Termination::AdjudicatedDraw) {
        return "Adjudication ended the games before either side could win: make `draw` under \
                [adjudication] stricter, or remove it."
            .to_owned();
    }

    let weaken = format!(
        "If `{}` is strong enough to hold a draw, a larger budget above it will not help: give it \
         `random_moves`",
        lower.name,
    );
    if spec.driver().is_some() {
        format!("{weaken}. Otherwise check that the driver reports who won.")
    } else {
        format!(
            "{weaken}, or use less even openings. If instead won positions are not finished, \
             `rungs review` on the run's folder shows it."
        )
    }
}
