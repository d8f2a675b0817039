//! Elo figures and stopping rules as every output writes them.

use super::table::BLANK;
use crate::analysis::Figures;
use crate::stats::bar::{Bar, Opponents, Rule};
use crate::stats::elo;
use crate::stats::sprt::Sprt;
use crate::stats::stopping_rule::StoppingRule;
use crate::text::number::counted;

/// An Elo difference whose error is less than this is shown with two decimals.
const PRECISE_ERROR: f64 = 9.5;

/// What Elo is, for the notes of any report that has ratings.
pub const WHAT_ELO_IS: &str =
    "Elo measures strength: a player who is 100 ahead scores 64%, and one 400 ahead 91%.";

/// An Elo figure as a whole number, with a sign unless it rounds to 0.
pub fn signed(elo: f64) -> String {
    if elo.round() == 0.0 { "0".to_owned() } else { format!("{elo:+.0}") }
}

/// The Elo difference with its error. A clean sweep gives only a bound.
pub fn elo_difference(figures: &Figures) -> String {
    let Figures { elo, elo_error, .. } = *figures;
    if figures.games == 0 {
        BLANK.to_owned()
    } else if let Some(sign) = figures.bound_sign() {
        format!("{sign} {}", signed(elo))
    } else if elo_error < PRECISE_ERROR {
        format!("{:+.2} ± {elo_error:.2}", elo::rounded(elo, 2))
    } else {
        format!("{} ± {elo_error:.0}", signed(elo))
    }
}

/// A stopping rule in words: `at least 60%`, `SPRT [-10, 0] logistic Elo`.
pub fn describe_rule(stopping_rule: impl Into<StoppingRule>) -> String {
    match stopping_rule.into() {
        StoppingRule::Bar(bar) if bar.opponents == Opponents::All => describe_bar_against_all(bar),
        StoppingRule::Bar(bar) => describe_limits(bar),
        StoppingRule::Sprt(Sprt { elo0, elo1, model, equal_time, .. }) => {
            let when = if equal_time.is_some() { " at equal time" } else { "" };
            format!("SPRT [{elo0}, {elo1}] {} Elo{when}", model.name())
        }
        StoppingRule::Lock(lock) => format!("within {} Elo", lock.within),
    }
}

/// A bar under which each rung plays every lower one. A ceiling holds only between neighbours.
fn describe_bar_against_all(bar: Bar) -> String {
    let neighbour = describe_limits(bar.between(1));
    if bar.max_score.is_none() {
        return format!("{neighbour} against every rung below");
    }
    let distant = describe_limits(bar.between(2));
    format!("{neighbour} against the one below, and {distant} against all lower ones")
}

/// What a bar asks of one pairing.
fn describe_limits(bar: Bar) -> String {
    let floor = bar.describe_limit(bar.score);
    let range = match bar.max_score {
        None => format!("at least {floor}"),
        Some(ceiling) => format!("from {floor} to {}", bar.describe_limit(ceiling)),
    };
    match bar.rule {
        Rule::Sequential { .. } => range,
        Rule::Observed { games } => format!("{range} in {}", counted(games, "game")),
    }
}
