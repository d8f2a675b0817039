//! What came of a search, in words, and what to do next.

use super::Order;
use super::search::{Goal, Search, Standing};
use crate::analysis::calibration::{Calibration, Ending, Note, Point};
use crate::stats::elo::to_score;
use crate::text::number::{chosen_percent, counted, percent};

/// The widest stretch, in doublings, whose rise can be called a jump.
const JUMP_WIDTH: f64 = 0.35;

/// The narrowest stretch at an end that can be called flat, and the rise that it may have.
const FLAT_WIDTH: f64 = 2.0;
const FLAT_RISE: f64 = 35.0;

pub fn goal(order: &Order) -> String {
    match &order.goal {
        Goal::Even(rungs) => format!("{rungs} evenly spaced rungs"),
        Goal::Most => "as many rungs as clear the bar".to_owned(),
        Goal::Targets(targets) => {
            let targets: Vec<String> = targets.iter().map(f64::to_string).collect();
            let anchor = order
                .source
                .anchor
                .as_ref()
                .map(|anchor| format!(", with the anchor at {}", anchor.elo));
            format!("rungs at {} Elo{}", targets.join(", "), anchor.unwrap_or_default())
        }
    }
}

/// For the first line of the new file.
pub fn remark(found: &Calibration) -> String {
    let state = if found.outcome == Ending::Placed { "" } else { ", UNFINISHED" };
    format!("{}{state}. Predicted error: {:.0} Elo.", found.goal, found.predicted_error)
}

pub fn ending(order: &Order, search: &Search, found: &Calibration) -> String {
    let [low, high] = ends(&found.curve);
    let (dial, span, error) = (&found.dial, high.elo - low.elo, found.predicted_error);
    let rungs = match &order.goal {
        Goal::Even(rungs) => *rungs,
        Goal::Targets(targets) => targets.len(),
        Goal::Most => found.rungs.len(),
    };
    let step = span / (rungs - 1) as f64;
    let range = format!("From {} to {}", low.label, high.label);
    let would_be = format!(
        "{range} there are {span:.0} Elo, so {rungs} rungs would be {step:.0} apart, and each would score {} against the one below.",
        percent(to_score(step)),
    );
    let bar = chosen_percent(found.bar.score);
    let can = format!(
        "{} can clear the {bar} bar here",
        counted(found.capacity.unwrap_or(1) as u64, "rung")
    );
    let widen = "raise the highest rung, or reach below the lowest with --random-moves 0.5";
    let best = format!(
        "The new file has the best rungs so far, unconfirmed, with a predicted error of {error:.0} Elo."
    );
    let best = match found.rungs.len() {
        placed if placed < rungs => {
            format!("So far, only {placed} rungs seem to clear the bar. {best}")
        }
        _ => best,
    };
    match found.outcome {
        Ending::Placed if matches!(order.goal, Goal::Targets(_)) => {
            format!("The rungs should be within {error:.0} Elo of their targets.")
        }
        Ending::Placed if rungs == 2 => format!("{range} there are {span:.0} Elo, for one step."),
        Ending::Placed => format!(
            "{range} there are {span:.0} Elo. The {rungs} rungs are {step:.0} apart, give or take {error:.0}."
        ),
        Ending::AllowanceSpent => format!(
            "The allowance ran out. {best} With a larger allowance, the same command goes on from here."
        ),
        Ending::OpeningsSpent => format!(
            "The last round mostly repeated earlier games move for move, so more would add nothing. {best} Give the players more openings."
        ),
        Ending::Flat if search.record.is_all_one_player() => format!(
            "The player ignores its `{dial}`. {range} it made the very same moves in every game, so there is only 1 rung. \
             Turn another --dial; for an engine, `rungs doctor` shows which limits it honours."
        ),
        Ending::Flat if span < -(high.error + low.error).max(search.steps.least) => format!(
            "{range} strength falls, by {:.0} Elo, so there is only 1 rung. List the rungs weakest first.",
            -span,
        ),
        Ending::Flat => format!(
            "The curve is flat. {range} strength changes by {span:+.0} ± {:.0} Elo, and one step needs {:.0} to clear the {bar} bar, so there is only 1 rung. \
             Check that the player does not ignore its `{dial}`; or {widen}.",
            high.error, search.steps.least,
        ),
        Ending::TooManyRungs => format!(
            "{would_be} That is too little to clear the bar: only {can}. Ask for fewer, or {widen}."
        ),
        Ending::TooFewRungs => format!(
            "{would_be} That is too much to stay under the {} ceiling. About {can}: ask for more, or narrow the range.",
            chosen_percent(found.bar.max_score.unwrap_or(1.0)),
        ),
        Ending::OutOfRange => format!(
            "{range} the ratings go from {:.0} to {:.0} ± {:.0}, and a target lies outside that. In all, {can}. Change the targets, {widen}.",
            low.elo, high.elo, high.error,
        ),
        Ending::Stepped => {
            let (from, to) = biggest_jump(search, &found.curve);
            let finer = if dial == "depth" {
                "A budget in `nodes` may reach between the plies"
            } else {
                "--random-moves adds rungs below the lowest"
            };
            format!(
                "Strength comes in jumps, as with whole plies: from {} to {} alone it rises by {:.0} Elo. No rung can stand inside a jump, \
                 so there are no {}. Only {can}, which a calibration without --rungs or --elo finds. {finer}.",
                from.label,
                to.label,
                to.elo - from.elo,
                found.goal.trim_start_matches("as many "),
            )
        }
    }
}

pub fn notes(search: &Search, standing: &Standing, found: &Calibration) -> Vec<Note> {
    let (curve, x, last) = (&standing.curve, &search.x, search.x.len() - 1);
    let (mut notes, label) = (Vec::new(), |at: usize| &found.curve[at].label);
    let mut note =
        |code: &str, message: String| notes.push(Note { code: code.to_owned(), message });
    if found.outcome == Ending::Flat {
        return notes;
    }
    // A stretch is flat if it is so by the fit, and could hardly hold a step of the ladder.
    let is_flat = |a: usize, b: usize| {
        x[a] - x[b] >= FLAT_WIDTH
            && curve.gap(a, b) < FLAT_RISE
            && curve.gap(a, b) + 2.0 * curve.gap_error(a, b) < search.steps.safe
    };
    if let Some(knee) = (0..last).find(|&at| is_flat(last, at)) {
        note(
            "saturates",
            format!(
                "The curve saturates: {} is about as strong as {}, so the highest rung could be cheaper.",
                label(knee),
                label(last)
            ),
        );
    }
    if let Some(foot) = (1..=last).rfind(|&at| is_flat(at, 0)) {
        note(
            "floor",
            format!(
                "The player has a floor: {} is hardly weaker than {}. For easier rungs, use --random-moves.",
                label(0),
                label(foot)
            ),
        );
    }
    let (from, to) = biggest_jump(search, &found.curve);
    if found.outcome != Ending::Stepped && to.elo - from.elo > (1.5 * search.steps.safe).max(200.0)
    {
        note(
            "jumps",
            format!(
                "Strength comes in jumps, as with whole plies: from {} to {} alone it rises by {:.0} Elo.",
                from.label,
                to.label,
                to.elo - from.elo
            ),
        );
    }
    let smallest =
        standing.placement.steps().map(|(a, b)| curve.gap(a, b)).fold(f64::INFINITY, f64::min);
    if found.outcome == Ending::Placed && smallest < search.steps.least.midpoint(search.steps.safe)
    {
        note(
            "thin-margin",
            format!(
                "A step should score only {}, so confirming it may take more than `max_games`. Fewer rungs would be surer.",
                percent(to_score(smallest)),
            ),
        );
    }
    notes
}

/// Says that a confirmation played some of the search's games again.
pub fn shared_games(games: u64) -> Option<Note> {
    (games > 0).then(|| Note {
        code: "shared-games".to_owned(),
        message: format!(
            "{} of the confirmation had been played in the search, from the same openings of the book, and so are not fresh evidence. Use a larger book, or none.",
            counted(games, "game"),
        ),
    })
}

fn ends(curve: &[Point]) -> [&Point; 2] {
    [&curve[0], &curve[curve.len() - 1]]
}

/// The two settings, neighbours or nearly so, that are furthest apart in strength.
fn biggest_jump<'a>(search: &Search, curve: &'a [Point]) -> (&'a Point, &'a Point) {
    let start =
        |to: usize| search.x.partition_point(|x| *x < search.x[to] - JUMP_WIDTH).min(to - 1);
    let jumps = (1..curve.len()).map(|to| (&curve[start(to)], &curve[to]));
    jumps
        .max_by(|one, two| (one.1.elo - one.0.elo).total_cmp(&(two.1.elo - two.0.elo)))
        .unwrap_or((&curve[0], &curve[0]))
}
