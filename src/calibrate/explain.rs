//! What came of a search, in words, and what to do next.

use super::Order;
use super::search::{Goal, Search, Standing};
use super::turning_point::TurningPoint;
use crate::analysis::calibration::{Calibration, Ending, Note, Point};
use crate::stats::elo::{from_score, to_score};
use crate::text::number::{chosen_percent, counted, percent};

/// The widest stretch, in doublings, whose rise can be called a jump.
const JUMP_WIDTH: f64 = 0.35;

/// The narrowest stretch at an end that can be called flat, and the rise that it may have.
const FLAT_WIDTH: f64 = 2.0;
const FLAT_RISE: f64 = 35.0;

/// The score above which a step is called steep, and one to suggest in its place.
const STEEP: f64 = 0.9;
const GENTLE: f64 = 0.8;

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

/// `span_error` is half of the 95% interval of the gap between the ends.
pub fn ending(
    order: &Order,
    search: &Search,
    found: &Calibration,
    span_error: f64,
    turning_point: Option<&Note>,
) -> String {
    let [low, high] = ends(&found.curve);
    let (dial, span, error) = (&found.dial, high.elo - low.elo, found.predicted_error);
    let rungs = match &order.goal {
        Goal::Even(rungs) => *rungs,
        Goal::Targets(targets) => targets.len(),
        Goal::Most => found.rungs.len(),
    };
    let (step, bar) = (span / (rungs - 1) as f64, chosen_percent(found.bar.score));
    let range = format!("From {} to {}", low.label, high.label);
    let there_are = format!("{range} there are {span:.0} ± {span_error:.0} Elo");
    let would_be = format!(
        "{there_are}, so {rungs} rungs would be {step:.0} apart, and each would score {} against \
         the one below.",
        percent(to_score(step)),
    );
    let can = found.capacity.map_or(String::new(), |rungs| {
        format!(
            " There is room for {} to clear the {bar} bar safely.",
            counted(rungs as u64, "rung")
        )
    });
    let widen = match low.random_moves {
        0.0 => "raise the highest rung, or reach below the lowest with --random-moves 0.5",
        1.0 => "raise the highest rung",
        _ => "raise the highest rung or --random-moves",
    };
    match found.outcome {
        Ending::Placed if matches!(order.goal, Goal::Targets(_)) => {
            format!("The rungs should be within {error:.0} Elo of their targets.")
        }
        Ending::Placed if rungs == 2 => format!("{there_are}, for one step."),
        Ending::Placed => {
            format!("{there_are}. The {rungs} rungs are {step:.0} apart, give or take {error:.0}.")
        }
        Ending::AllowanceSpent => format!(
            "The allowance ran out. {} With a larger allowance, the same command goes on from \
             here.",
            best_so_far(found, rungs),
        ),
        Ending::OpeningsSpent => format!(
            "The last round mostly repeated earlier games, so more would add \
             nothing. {} Give the players more openings.",
            best_so_far(found, rungs),
        ),
        Ending::Flat if search.record.is_all_one_player() => format!(
            "The player ignores its `{dial}`. {range} it made the very same moves in every game, \
             so there is only 1 rung. Turn another --dial; for an engine, `rungs doctor` shows \
             which limits it honours."
        ),
        Ending::Flat if span < -span_error.max(search.steps.least) => format!(
            "{range} strength falls, by {:.0} ± {span_error:.0} Elo, so there is only 1 rung. List \
             the rungs weakest first.",
            -span,
        ),
        Ending::Flat => format!(
            "The curve is flat. {range} strength changes by {span:+.0} ± {span_error:.0} Elo, and \
             a step needs {:.0} to be confirmed against the {bar} bar, so there is only 1 rung. \
             Check that the player does not ignore its `{dial}`; or {widen}.",
            search.steps.least,
        ),
        Ending::TooManyRungs => format!(
            "{would_be} That is {}.{can} At most {} could be confirmed. Ask for fewer, or {widen}.",
            if to_score(step) > found.bar.score {
                "too close to the bar to confirm"
            } else {
                "under the bar"
            },
            ((span / search.steps.least) as usize + 1).clamp(1, search.x.len()),
        ),
        Ending::TooFewRungs => format!(
            "{would_be} That is too much to stay under the {} ceiling.{can} Ask for more, or \
             narrow the range.",
            chosen_percent(found.bar.max_score.unwrap_or(1.0)),
        ),
        Ending::OutOfRange => format!(
            "{range} the ratings go from {} to {}, and a target lies outside that.{can} Change the \
             targets, or {widen}.",
            low.rating(),
            high.rating(),
        ),
        Ending::Stepped => stepped(order, search, found, &can),
        Ending::Peak | Ending::Trough => {
            turning_point.map(|note| note.message.clone()).unwrap_or_default()
        }
    }
}

/// Says where strength turns, and to end or start the ladder there.
pub fn turning_point(turn: TurningPoint, found: &Calibration) -> Note {
    let (TurningPoint::Peak(at) | TurningPoint::Trough(at)) = turn;
    let (point, [low, high]) = (&found.curve[at], ends(&found.curve));
    let [before, after] = [low, high].map(|end| (point.elo - end.elo).abs());
    let (label, low, high) = (&point.label, &low.label, &high.label);
    let (code, message) = match turn {
        TurningPoint::Peak(_) => (
            "peak",
            format!(
                "Strength peaks near {label}. It rises by about {before:.0} Elo from {low} to \
                 there, and then falls by about {after:.0} up to {high}. End the ladder there: \
                 make {label} the highest rung, and calibrate again."
            ),
        ),
        TurningPoint::Trough(_) => (
            "trough",
            format!(
                "Strength is lowest near {label}. It falls by about {before:.0} Elo from {low} to \
                 there, and then rises by about {after:.0} up to {high}. Start the ladder there: \
                 make {label} the lowest rung, and calibrate again."
            ),
        ),
    };
    Note { code: code.to_owned(), message }
}

/// Says who had `faults` in the search, and that stored games were taken on trust.
pub fn doubts(faults: Option<String>, has_unchecked_games: bool) -> impl Iterator<Item = Note> {
    let faults = faults.map(|faults| ("faults", format!("In the search, {faults}.")));
    let unchecked = has_unchecked_games.then(|| {
        let message = "The search was resumed, and its stored games are unchecked: they could not \
                       be replayed to show that the player is still the same.";
        ("stored-games-unchecked", message.to_owned())
    });
    faults
        .into_iter()
        .chain(unchecked)
        .map(|(code, message)| Note { code: code.to_owned(), message })
}

fn best_so_far(found: &Calibration, asked: usize) -> String {
    let fewer = (found.rungs.len() < asked)
        .then(|| format!("So far, only {} rungs seem to clear the bar. ", found.rungs.len()));
    format!(
        "{}The new file has the best rungs so far, unconfirmed, with a predicted error of {:.0} \
         Elo.",
        fewer.unwrap_or_default(),
        found.predicted_error,
    )
}

fn stepped(order: &Order, search: &Search, found: &Calibration, can: &str) -> String {
    let (from, to) = biggest_jump(search, &found.curve);
    let upshot =
        match (found.bar.max_score.filter(|_| to.elo - from.elo >= search.steps.most), &order.goal)
        {
            (Some(max), _) => {
                format!("so no ladder here stays under the {} ceiling.", chosen_percent(max))
            }
            (None, Goal::Most) => format!("so no even ladder here suits the bar.{can}"),
            (None, _) => format!(
                "so there are no {}.{can} Without --rungs or --elo, it looks for those.",
                found.goal
            ),
        };
    let finer = if found.dial == "depth" {
        " A budget in `nodes` may reach between the plies."
    } else {
        ""
    };
    format!("{} No rung can stand inside a jump, {upshot}{finer}", jump(from, to))
}

fn jump(from: &Point, to: &Point) -> String {
    format!(
        "Strength comes in jumps, as with whole plies: from {} to {} alone it rises by {:.0} Elo.",
        from.label,
        to.label,
        to.elo - from.elo,
    )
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
                "The curve saturates: {} is about as strong as {}, so the highest rung could be \
                 cheaper.",
                label(knee),
                label(last)
            ),
        );
    }
    let cure = if found.curve[0].random_moves > 0.0 {
        "It is close to random already, or it is a driver that does not apply `random_moves`."
    } else {
        "For easier rungs, use --random-moves."
    };
    if let Some(foot) = (1..=last).rfind(|&at| is_flat(at, 0)) {
        note(
            "floor",
            format!(
                "The player has a floor: {} is hardly weaker than {}. {cure}",
                label(0),
                label(foot)
            ),
        );
    }
    let (from, to) = biggest_jump(search, &found.curve);
    if found.outcome != Ending::Stepped && to.elo - from.elo > (1.5 * search.steps.safe).max(200.0)
    {
        note("jumps", jump(from, to));
    }
    let smallest =
        standing.placement.steps().map(|(a, b)| curve.gap(a, b)).fold(f64::INFINITY, f64::min);
    if found.outcome == Ending::Placed && smallest < search.steps.least.midpoint(search.steps.safe)
    {
        note("thin-margin", thin_margin(to_score(smallest), found.bar.score));
    }
    let mean = curve.gap(last, 0) / (found.rungs.len() - 1) as f64;
    let is_unbounded = matches!(search.goal, Goal::Even(_)) && found.bar.max_score.is_none();
    if found.outcome == Ending::Placed && is_unbounded && to_score(mean) > STEEP {
        note(
            "steep",
            format!(
                "The steps are steep: each should score {}, so whoever just beats one level has \
                 hardly a chance against the next. For steps of {}, ask for about {} rungs, or \
                 narrow the range. `max_score` under [bar] refuses such a ladder.",
                percent(to_score(mean)),
                chosen_percent(GENTLE),
                1.0 + (curve.gap(last, 0) / from_score(GENTLE)).round(),
            ),
        );
    }
    notes
}

fn thin_margin(score: f64, bar: f64) -> String {
    let upshot = if score > bar {
        "so confirming it may take more than `max_games`".to_owned()
    } else {
        format!(
            "under the {} bar, so it will probably fail. The search was too rough to be sure of that",
            chosen_percent(bar)
        )
    };
    format!("A step should score only {}, {upshot}. Fewer rungs would be surer.", percent(score))
}

/// Says that a confirmation played some of the search's games again.
pub fn shared_games(games: u64) -> Option<Note> {
    (games > 0).then(|| Note {
        code: "shared-games".to_owned(),
        message: format!(
            "{} of the confirmation had been played in the search, from the same openings of the \
             book, and so are not fresh evidence. Use a larger book, or none.",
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_that_is_forecast_under_the_bar_is_called_so() {
        assert!(thin_margin(0.572, 0.6).contains("57.2%, under the 60% bar"));
        assert!(thin_margin(0.63, 0.6).contains("63.0%, so confirming it may take more"));
    }
}
