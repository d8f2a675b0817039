//! The messages that explain a search's outcome and suggest what to do next.

use super::CalibrationRequest;
use super::search::{Goal, Search, SearchState};
use super::turning_point::TurningPoint;
use crate::calibrate::outcome::{Calibration, Ending, Note, Point};
use crate::option::{ELO, MAX_GAMES, MAX_NODES, RANDOM_MOVES, RUNGS};
use crate::stats::Verdict;
use crate::stats::elo::{from_score, rounded, to_score};
use crate::text::listed;
use crate::text::number::{chosen_percent, counted, percent};

/// A rise in strength counts as a jump only if it happens within this many doublings.
const JUMP_WIDTH: f64 = 0.35;

/// An end of the curve counts as flat if it gains under `FLAT_RISE` Elo over at least `FLAT_WIDTH`
/// doublings.
const FLAT_WIDTH: f64 = 2.0;
const FLAT_RISE: f64 = 35.0;

/// Steps that score above `STEEP` get a note, which suggests steps that score `GENTLE`.
const STEEP: f64 = 0.9;
const GENTLE: f64 = 0.8;

/// Describes the goal. This text is hashed into the search's id, so it must not change.
pub fn goal(request: &CalibrationRequest) -> String {
    match &request.goal {
        Goal::Even(rungs) => format!("{rungs} evenly spaced rungs"),
        Goal::Most => "as many rungs as clear the bar".to_owned(),
        Goal::ForPeople(places) => {
            let digest = crate::text::digest(String::from_iter(
                places.iter().map(|it| format!("{} {} {}\n", it.low, it.high, it.share)),
            ));
            format!("{} rungs evenly spaced for people, by the ratings {digest:.8}", places.len())
        }
        Goal::Targets(targets) => {
            let targets: Vec<String> = targets.iter().map(f64::to_string).collect();
            let anchor = request
                .source
                .anchor
                .as_ref()
                .map(|anchor| format!(", with the anchor at {}", anchor.elo));
            format!("rungs at {} Elo{}", targets.join(", "), anchor.unwrap_or_default())
        }
    }
}

/// Describes the goal for a report, which must not present it as a finding.
pub fn aim(request: &CalibrationRequest) -> String {
    match &request.goal {
        Goal::Even(rungs) => format!("{rungs} rungs, aiming at even steps"),
        Goal::ForPeople(places) => {
            format!("{} rungs, aiming at even steps for people", places.len())
        }
        _ => goal(request),
    }
}

/// The summary for the comment on the first line of the new ladder file. `verdict` is that of the
/// confirmation, once it has one.
pub fn remark(calibration: &Calibration, verdict: Option<Verdict>) -> String {
    let state = if calibration.outcome == Ending::Placed { "" } else { ", UNFINISHED" };
    let confirmed = match verdict {
        Some(Verdict::Pass) => format!("Confirmed: {}.", finding(calibration)),
        Some(Verdict::Fail) => "NOT CONFIRMED: it failed its bar.".to_owned(),
        Some(Verdict::Inconclusive) => "NOT CONFIRMED: its games ran out undecided.".to_owned(),
        None => "NOT CONFIRMED.".to_owned(),
    };
    let Calibration { goal, predicted_error, .. } = calibration;
    format!("{goal}{state}. Predicted error: {predicted_error:.0} Elo. {confirmed}")
}

/// What a confirmation that passes has shown.
pub fn finding(calibration: &Calibration) -> String {
    match calibration.proof {
        Some(proof) if calibration.rungs.len() == 2 => format!("the step is {}", proof.range()),
        Some(proof) => format!(
            "the rungs are evenly spaced to within {} Elo, with every step {}",
            proof.margin,
            proof.range()
        ),
        None => "every step clears the bar".to_owned(),
    }
}

/// Explains the outcome. `span_error` is the half-width of the 95% interval of the Elo difference
/// between the weakest and the strongest setting.
pub fn ending(
    request: &CalibrationRequest,
    search: &Search,
    calibration: &Calibration,
    span_error: f64,
    turning_point: Option<&Note>,
) -> String {
    let [low, high] = ends(&calibration.curve);
    let dial = listed(request.source.dials.iter().map(|dial| format!("`{dial}`")));
    let (span, error) = (high.elo - low.elo, calibration.predicted_error);
    let rungs = match &request.goal {
        Goal::Even(rungs) => *rungs,
        Goal::Targets(targets) => targets.len(),
        Goal::ForPeople(places) => places.len(),
        Goal::Most => calibration.rungs.len(),
    };
    let (step, bar) = (span / (rungs - 1) as f64, chosen_percent(calibration.bar.score));
    let range = format!("From {} to {}", low.label, high.label);
    let span_text = format!("{range} there are {span:.0} ± {:.0} Elo", rounded(span_error, 1));
    let spacing_text = format!(
        "{span_text}, so {rungs} rungs would be {step:.0} apart, and each would score {} against \
         the one below.",
        percent(to_score(step)),
    );
    let capacity_hint = calibration.capacity.map_or(String::new(), |rungs| {
        format!(
            " There is room for {} to clear the {bar} bar safely.",
            counted(rungs as u64, "rung")
        )
    });
    let widen_hint = match low.random_moves {
        0.0 => format!("raise the highest rung, or reach below the lowest with {RANDOM_MOVES} 0.5"),
        1.0 => "raise the highest rung".to_owned(),
        _ => format!("raise the highest rung or {RANDOM_MOVES}"),
    };
    let is_for_people = matches!(request.goal, Goal::ForPeople(_));
    match calibration.outcome {
        Ending::Placed if is_for_people => format!(
            "The {rungs} rungs should be evenly spaced for people, as far as their games tell. The ratings \
             here are among bots, and each should be within {error:.0} Elo of its target."
        ),
        Ending::TooManyRungs if is_for_people => format!(
            "{span_text}. With {rungs} rungs evenly spaced for people, a step would be too small to clear \
             the {bar} bar among bots. Ask for fewer with {RUNGS}, or lower the bar."
        ),
        Ending::TooFewRungs if is_for_people => format!(
            "{span_text}. With {rungs} rungs evenly spaced for people, a step would score over \
             `max_score` among bots. Ask for more with {RUNGS}, or raise it."
        ),
        Ending::Placed if matches!(request.goal, Goal::Targets(_)) => {
            format!("The rungs should be within {error:.0} Elo of their targets.")
        }
        Ending::Placed if rungs == 2 => format!("{span_text}, for one step."),
        Ending::Placed => {
            format!(
                "{span_text}. The {rungs} rungs should be {step:.0} apart, give or take {error:.0}."
            )
        }
        Ending::SearchBudgetSpent => format!(
            "The search budget ran out. {} To continue the search, run the same command with a \
             larger {MAX_GAMES} or {MAX_NODES}.",
            best_so_far(calibration, rungs),
        ),
        Ending::OpeningsSpent => format!(
            "The last round mostly repeated earlier games, so more would add \
             nothing. {} Give the players more openings.",
            best_so_far(calibration, rungs),
        ),
        Ending::Flat if search.observations.settings_play_identically() => format!(
            "The player ignores its {dial}. {range} it made the same moves in every game, \
             so there is only 1 rung. Let the rungs differ in another setting. For an engine, `rungs \
             doctor` shows which limits it honours."
        ),
        Ending::Flat if span < -span_error.max(search.limits.min) => format!(
            "{range} strength falls, by {:.0} ± {span_error:.0} Elo, so there is only 1 rung. List \
             the rungs weakest first.",
            -span,
        ),
        Ending::Flat => format!(
            "The curve is flat. {range} strength changes by {span:+.0} ± {span_error:.0} Elo, and \
             a step needs {:.0} to be confirmed against the {bar} bar, so there is only 1 rung. \
             Check that the player honours its {dial}, or {widen_hint}.",
            search.limits.min,
        ),
        Ending::TooManyRungs => format!(
            "{spacing_text} That is {}.{capacity_hint} At most {} could be confirmed. Ask for \
             fewer rungs, or {widen_hint}.",
            if to_score(step) > calibration.bar.score {
                "too close to the bar to confirm"
            } else {
                "under the bar"
            },
            ((span / search.limits.min) as usize + 1).clamp(1, search.x.len()),
        ),
        Ending::TooFewRungs => format!(
            "{spacing_text} The steps would score above `max_score`, the {} \
             ceiling.{capacity_hint} Ask for more rungs, or narrow the range.",
            chosen_percent(calibration.bar.max_score.unwrap_or(1.0)),
        ),
        Ending::OutOfRange => format!(
            "{range} the ratings go from {} to {}, and a target lies outside that.{capacity_hint} \
             Change the targets, or {widen_hint}.",
            low.rating(),
            high.rating(),
        ),
        Ending::Stepped => stepped(request, search, calibration, &capacity_hint),
        Ending::Peak | Ending::Trough => {
            turning_point.map(|note| note.message.clone()).unwrap_or_default()
        }
    }
}

/// A note that names the peak or the trough, and advises ending or starting the ladder there.
pub fn turning_point(turn: TurningPoint, calibration: &Calibration) -> Note {
    let (TurningPoint::Peak(at) | TurningPoint::Trough(at)) = turn;
    let (point, [low, high]) = (&calibration.curve[at], ends(&calibration.curve));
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

/// Notes on the search's reliability: which players had `faults`, and whether stored games were
/// reused without being verified.
pub fn reliability_notes(
    faults: Option<String>,
    has_unchecked_games: bool,
) -> impl Iterator<Item = Note> {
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

fn best_so_far(calibration: &Calibration, asked: usize) -> String {
    let fewer = (calibration.rungs.len() < asked)
        .then(|| format!("So far, only {} rungs seem to clear the bar. ", calibration.rungs.len()));
    format!(
        "{}The new file has the best rungs so far, unconfirmed, with a predicted error of {:.0} \
         Elo.",
        fewer.unwrap_or_default(),
        calibration.predicted_error,
    )
}

fn stepped(
    request: &CalibrationRequest,
    search: &Search,
    calibration: &Calibration,
    capacity_hint: &str,
) -> String {
    let (from, to) = biggest_jump(search, &calibration.curve);
    let consequence = match (
        calibration.bar.max_score.filter(|_| to.elo - from.elo >= search.limits.max),
        &request.goal,
    ) {
        (Some(max), _) => {
            format!("so no ladder here stays under the {} ceiling.", chosen_percent(max))
        }
        (None, Goal::Most) => {
            format!("so no evenly spaced ladder in this range meets the bar.{capacity_hint}")
        }
        (None, _) => format!(
            "so there are no {}.{capacity_hint} Leave out {RUNGS} and {ELO} to place as many rungs \
             as clear the bar.",
            calibration.goal
        ),
    };
    let finer = if calibration.dial == "depth" {
        " A budget in `nodes` may give strengths between two depths."
    } else {
        ""
    };
    format!("{} No setting has a strength inside a jump, {consequence}{finer}", jump(from, to))
}

fn jump(from: &Point, to: &Point) -> String {
    format!(
        "Strength comes in jumps, as with whole plies: from {} to {} alone it rises by {:.0} Elo.",
        from.label,
        to.label,
        to.elo - from.elo,
    )
}

pub fn notes(search: &Search, state: &SearchState, calibration: &Calibration) -> Vec<Note> {
    let (curve, x, last) = (&state.curve, &search.x, search.x.len() - 1);
    let (mut notes, label) = (Vec::new(), |at: usize| &calibration.curve[at].label);
    let mut note =
        |code: &str, message: String| notes.push(Note { code: code.to_owned(), message });
    if calibration.outcome == Ending::Flat {
        return notes;
    }
    // A range is flat if its fitted rise is small, and is less than one step of the ladder even
    // with two standard errors added.
    let is_flat = |a: usize, b: usize| {
        x[a] - x[b] >= FLAT_WIDTH
            && curve.gap(a, b) < FLAT_RISE
            && curve.gap(a, b) + 2.0 * curve.gap_error(a, b) < search.limits.safe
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
    let advice = if calibration.curve[0].random_moves > 0.0 {
        "Either it already plays almost at random, or its driver does not apply `random_moves`."
            .to_owned()
    } else {
        format!("For easier rungs, use {RANDOM_MOVES}.")
    };
    if let Some(floor_end) = (1..=last).rfind(|&at| is_flat(at, 0)) {
        note(
            "floor",
            format!(
                "The player has a floor: {} is hardly weaker than {}. {advice}",
                label(0),
                label(floor_end)
            ),
        );
    }
    let (from, to) = biggest_jump(search, &calibration.curve);
    if calibration.outcome != Ending::Stepped
        && to.elo - from.elo > (1.5 * search.limits.safe).max(200.0)
    {
        note("jumps", jump(from, to));
    }
    let smallest =
        state.placement.steps().map(|(a, b)| curve.gap(a, b)).fold(f64::INFINITY, f64::min);
    if calibration.outcome == Ending::Placed
        && smallest < search.limits.min.midpoint(search.limits.safe)
    {
        note("thin-margin", thin_margin(to_score(smallest), calibration.bar.score));
    }
    let mean = curve.gap(last, 0) / (calibration.rungs.len() - 1) as f64;
    let is_unbounded = matches!(search.goal, Goal::Even(_)) && calibration.bar.max_score.is_none();
    if calibration.outcome == Ending::Placed && is_unbounded && to_score(mean) > STEEP {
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
    let consequence = if score > bar {
        "so confirming it may take more than `max_games`".to_owned()
    } else {
        format!(
            "under the {} bar, so it will probably fail. The search was not precise enough to be \
             sure of that",
            chosen_percent(bar)
        )
    };
    format!(
        "A step should score only {}, {consequence}. Fewer rungs would be more likely to pass.",
        percent(score)
    )
}

/// A note that the confirmation run repeated some of the search's games, if it did.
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

/// The two nearby settings with the largest rise in strength between them. They are neighbours, or
/// within `JUMP_WIDTH` of each other.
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
    fn the_thin_margin_note_says_when_a_step_is_predicted_to_fail() {
        assert!(thin_margin(0.572, 0.6).contains("57.2%, under the 60% bar"));
        assert!(thin_margin(0.63, 0.6).contains("63.0%, so confirming it may take more"));
    }
}
