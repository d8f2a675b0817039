//! What to do about a step that did not pass.

use super::check;
use super::judge::Decision;
use super::repeats::MIN_DISTINCT_GAMES;
use super::tally::Tally;
use crate::spec::{Openings, PlayerSpec, RunSpec};
use crate::stats::bar::{Finding, Rule};
use crate::stats::{self, Figures, Verdict};
use crate::text::number::{counted, grouped, percent, round_up};

/// If a budget is this many times another and barely beats it, more nodes may no longer help.
const WIDE_RATIO: u64 = 8;

pub fn for_step(spec: &RunSpec, index: usize, tally: &Tally, figures: &Figures) -> Option<String> {
    if tally.verdict()? == Verdict::Inconclusive
        && let Some(reason) = why_more_games_would_not_help(spec, index, tally)
    {
        let ([a, b], score) = (spec.names(index), percent(figures.score));
        return Some(format!("`{a}` scored {score} against `{b}`, but {reason}"));
    }
    let finding = match tally.decision()? {
        Decision::Bar(finding) => finding,
        Decision::Sprt(verdict) => {
            return check::advice(spec, index, verdict, tally, figures);
        }
        // Its advice names a game by its number in the whole run, which the summary knows.
        Decision::RecurringFault => return None,
    };
    let [upper, lower] = spec.pairings[index].seated(0).map(|at| &spec.players[at]);
    let (a, b, bar) = (&upper.name, &lower.name, spec.bar_of(index)?);
    let judged = stats::score(tally.judged());
    let scored = format!("`{a}` scored {} against `{b}`", bar.describe(judged));
    let widen = widen(spec, upper, lower, tally);
    Some(match finding {
        Finding::Clears => return None,
        Finding::TooFlat if spec.steps_apart(index) > 1 => format!(
            "{scored}, which is {} rungs below it: under the {} bar. If the steps between them \
             pass, these rungs do not form one order of strength. That happens when they differ in \
             style, so make them differ in fewer settings.",
            spec.steps_apart(index),
            bar.describe_limit(bar.score),
        ),
        Finding::TooFlat if figures.upper < 0.5 => {
            let or = match (&spec.driver, spec.seating) {
                (_, Some(_)) => ", or check that more is better in the driver's `scores`",
                (Some(_), _) => ", or check the driver's `winner`",
                _ => "",
            };
            format!("{scored}, so it is the weaker of the two. List the rungs weakest first{or}.")
        }
        Finding::TooFlat => {
            format!("{scored}, under the {} bar. {widen}", bar.describe_limit(bar.score))
        }
        Finding::TooSteep => format!(
            "{scored}, over the {} ceiling. Add a rung between them{}, or move them closer.",
            bar.describe_limit(bar.max_score?),
            halfway(upper, lower)
                .map_or(String::new(), |n| format!(" (try {})", counted(n, "node"))),
        ),
        Finding::Undecided if bar.is_too_narrow() => format!(
            "{scored}, but the bar and the ceiling are too close together for any run to show that \
             a score is between them. Move them further apart."
        ),
        Finding::Undecided => match tally.games_to_come() {
            Some(more) => {
                let cap = round_up(tally.games_played() + 2 * more)
                    .next_multiple_of(tally.games_per_pair);
                let why = match bar.rule {
                    Rule::Sequential { min_games, .. } if tally.games() < min_games => {
                        format!("but no step is judged before {}", counted(min_games, "game"))
                    }
                    _ => "but that is not enough evidence yet".to_owned(),
                };
                format!(
                    "{scored}, {why}. About {} more games should decide: set `max_games = {cap}` \
                     and run again. {}",
                    grouped(round_up(more)),
                    check::what_is_kept(spec, index),
                )
            }
            None if judged > bar.score.midpoint(bar.max_score.unwrap_or(f64::MAX)) => {
                format!(
                    "{scored}, too close to the ceiling for any number of games to decide. Move \
                     the two rungs closer together."
                )
            }
            None => {
                format!("{scored}, too close to the bar for any number of games to decide. {widen}")
            }
        },
    })
}

/// If more games would only repeat earlier ones, says why, as a clause to follow "but".
fn why_more_games_would_not_help(spec: &RunSpec, index: usize, tally: &Tally) -> Option<String> {
    let more_openings = more_openings(spec);
    if let Some(distinct) =
        tally.variety.distinct_if_few().filter(|_| tally.variety.is_insufficient())
    {
        return Some(format!(
            "there were only {}, and a verdict needs {MIN_DISTINCT_GAMES}. {more_openings}",
            counted(distinct, "distinct game"),
        ));
    }
    let Openings::Book { count, .. } = spec.openings else { return None };
    let unplayed = count.saturating_sub(tally.played);
    let is_short = unplayed == 0
        || tally.is_out_of_openings()
        || tally.games_to_come().is_some_and(|games| games > 2 * unplayed);
    (spec.opening_is_only_input(index) && is_short).then(|| {
        format!(
            "the book has too few openings to decide. Both players are deterministic, \
             so each opening counts only once. {more_openings}"
        )
    })
}

/// Advice for two rungs that are too close in strength.
fn widen(spec: &RunSpec, upper: &PlayerSpec, lower: &PlayerSpec, tally: &Tally) -> String {
    let (a, b) = (&upper.name, &lower.name);
    if spec.driver.is_some() && tally.is_mirrored() && upper.strength != lower.strength {
        return "They made the very same moves, so check that the driver applies each seat's \
                `nodes`, `depth` and `random_moves`."
            .to_owned();
    }
    if lower.strength.has_softmax() {
        return format!(
            "Widen the gap: give `{b}` a higher `temperature` and `max_loss`, or `{a}` lower ones or \
             a larger budget. They are in score units, where a chess pawn is 100."
        );
    }
    let more = if lower.strength.random_moves > 0.0 { "more" } else { "some" };
    let budgets = upper.strength.limits.nodes.zip(lower.strength.limits.nodes);
    let is_wide = budgets.is_some_and(|(high, low)| high / WIDE_RATIO >= low);
    if is_wide && (upper.bot(), upper.settings()) == (lower.bot(), lower.settings()) {
        return format!(
            "Their budgets are far apart already, so more nodes may not make this player stronger. \
             `rungs calibrate` shows the range in which they do. Or give `{b}` {more} \
             `random_moves`."
        );
    }
    format!(
        "Widen the gap: give `{a}` a larger budget, or give `{b}` a smaller one or {more} \
         `random_moves`."
    )
}

/// What to do about pairs that repeat.
pub fn more_openings(spec: &RunSpec) -> &'static str {
    match (&spec.driver, &spec.openings) {
        (Some(_), _) => "Have the driver generate more varied openings from `opening_seed`.",
        (None, Openings::Book { .. }) => "Use a book with more openings, or no book.",
        (None, Openings::Seed) => "Use an opening book to get more varied games.",
    }
}

/// The geometric mean of the two rungs' node budgets, if they use the same bot.
fn halfway(upper: &PlayerSpec, lower: &PlayerSpec) -> Option<u64> {
    let (high, low) = (upper.strength.limits.nodes?, lower.strength.limits.nodes?);
    let middle = round_up((u128::from(high) * u128::from(low)).isqrt() as u64);
    (upper.bot() == lower.bot() && low < middle && middle < high).then_some(middle)
}
