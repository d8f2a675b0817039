//! The notes of a calibration: what a user should know besides its outcome.

use super::outcome::{Calibration, Ending, Note, Point};
use super::ratings::Surprise;
use super::search::{Goal, RungSearch, SearchState};
use super::turning_point::TurningPoint;
use crate::analysis::Summary;
use crate::option::RANDOM_MOVES;
use crate::stats::elo::{from_score, to_score};
use crate::text::number::{chosen_percent, counted, percent};

/// The code of the note that a step is forecast to clear the bar only narrowly.
pub const THIN_MARGIN: &str = "thin-margin";

/// A rise in strength counts as a jump only if it happens within this many doublings.
const JUMP_WIDTH: f64 = 0.35;

/// A jump gets a note if it is over this many Elo, and over one and a half safe steps.
const NOTABLE_JUMP: f64 = 200.0;

/// An end of the curve counts as flat if it gains under `FLAT_RISE` Elo over at least `FLAT_WIDTH`
/// doublings.
const FLAT_WIDTH: f64 = 2.0;
const FLAT_RISE: f64 = 35.0;

/// Steps that score above `STEEP` get a note, which suggests steps that score `GENTLE`.
const STEEP: f64 = 0.9;
const GENTLE: f64 = 0.8;

/// The notes on the shape of the curve, and on the steps that were placed on it.
pub fn on_curve(search: &RungSearch, state: &SearchState, calibration: &Calibration) -> Vec<Note> {
    if calibration.outcome == Ending::Flat || calibration.retuning.is_some() {
        return Vec::new();
    }
    let notes = CurveNotes { search, state, calibration };
    let candidates = [
        notes.saturation(),
        notes.floor(),
        notes.jump(),
        notes.sweep(),
        notes.thin_margin(),
        notes.steepness(),
    ];
    candidates.into_iter().flatten().collect()
}

/// Each method gives one note, if it applies.
struct CurveNotes<'a> {
    search: &'a RungSearch,
    state: &'a SearchState,
    calibration: &'a Calibration,
}

impl CurveNotes<'_> {
    fn last(&self) -> usize {
        self.search.settings() - 1
    }

    fn label(&self, setting: usize) -> String {
        self.calibration.curve[setting].in_prose()
    }

    /// Whether the curve is flat between two settings: its fitted rise is small, and is less than
    /// one step of the ladder even with two standard errors added.
    fn is_flat(&self, lower: usize, upper: usize) -> bool {
        let curve = &self.state.curve;
        let rise = curve.gap(upper, lower);
        self.search.positions[upper] - self.search.positions[lower] >= FLAT_WIDTH
            && rise < FLAT_RISE
            && rise + 2.0 * curve.gap_error(upper, lower) < self.search.limits.safe
    }

    fn saturation(&self) -> Option<Note> {
        let last = self.last();
        let knee = (0..last).find(|&setting| self.is_flat(setting, last))?;
        let message = format!(
            "The curve saturates: {} is about as strong as {}, so the highest rung could be cheaper.",
            self.label(knee),
            self.label(last),
        );
        Some(Note::new("saturates", message))
    }

    fn floor(&self) -> Option<Note> {
        let end_of_floor = (1..=self.last()).rfind(|&setting| self.is_flat(0, setting))?;
        let advice = if self.calibration.curve[0].random_moves > 0.0 {
            "Either it already plays almost at random, or its driver does not apply `random_moves`."
                .to_owned()
        } else {
            format!("For easier rungs, use {RANDOM_MOVES}.")
        };
        let message = format!(
            "The player has a floor: {} is hardly weaker than {}. {advice}",
            self.label(0),
            self.label(end_of_floor),
        );
        Some(Note::new("floor", message))
    }

    fn jump(&self) -> Option<Note> {
        let jump = Jump::biggest(&self.search.positions, &self.calibration.curve);
        let is_notable = jump.rise() > (1.5 * self.search.limits.safe).max(NOTABLE_JUMP);
        // The explanation of a stepped outcome describes the jump already.
        let is_explained = self.calibration.outcome == Ending::Stepped;
        (is_notable && !is_explained).then(|| Note::new("jumps", jump.describe()))
    }

    fn sweep(&self) -> Option<Note> {
        let rung = self.calibration.rungs.iter().find(|rung| rung.bound.is_some())?;
        let message = format!(
            "The search's rating of {} is only a bound, because it rests on matches in which one \
             side won every game. The curve may be any amount steeper there than it is drawn, \
             which the predicted error does not allow for.",
            rung.in_prose()
        );
        Some(Note::new("sweep", message))
    }

    fn thin_margin(&self) -> Option<Note> {
        let SearchState { curve, placement, .. } = self.state;
        let steps = placement.steps().map(|step| curve.gap(step.upper, step.lower));
        let smallest = steps.fold(f64::INFINITY, f64::min);
        let limits = self.search.limits;
        if self.calibration.outcome != Ending::Placed
            || smallest >= limits.min.midpoint(limits.safe)
        {
            return None;
        }
        let message = describe_thin_margin(to_score(smallest), self.calibration.bar.score);
        Some(Note::new(THIN_MARGIN, message))
    }

    fn steepness(&self) -> Option<Note> {
        let Calibration { outcome, bar, rungs, .. } = self.calibration;
        let span = self.state.curve.gap(self.last(), 0);
        let score = to_score(span / (rungs.len() - 1) as f64);
        let is_unbounded = matches!(self.search.goal, Goal::Even(_)) && bar.max_score.is_none();
        if *outcome != Ending::Placed || !is_unbounded || score <= STEEP {
            return None;
        }

        let is_bound = rungs.iter().any(|rung| rung.bound.is_some());
        let score =
            if is_bound { format!("over {}", chosen_percent(STEEP)) } else { percent(score) };
        let gentle_rungs = 1 + (span / from_score(GENTLE)).round() as usize;
        let advice = if is_bound || gentle_rungs > self.search.settings() {
            "Narrow the range, or use a dial with finer steps.".to_owned()
        } else {
            let gentle = chosen_percent(GENTLE);
            format!(
                "For steps of {gentle}, ask for about {gentle_rungs} rungs, or narrow the range."
            )
        };
        let message = format!(
            "The steps are steep: each should score {score}, so whoever just beats one level has \
             hardly a chance against the next. {advice} `max_score` under [bar] refuses such a ladder."
        );
        Some(Note::new("steep", message))
    }
}

fn describe_thin_margin(score: f64, bar: f64) -> String {
    let consequence = if score > bar {
        "so confirming it may take more than `max_games` under [bar]".to_owned()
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

/// A rise in strength between two nearby settings.
pub struct Jump<'a> {
    from: &'a Point,
    to: &'a Point,
}

impl<'a> Jump<'a> {
    /// The largest rise on the `curve` between settings that are neighbours, or whose `positions`
    /// are within `JUMP_WIDTH` of each other.
    pub fn biggest(positions: &[f64], curve: &'a [Point]) -> Self {
        let jump_to = |to: usize| {
            let first_nearby = positions.partition_point(|&at| at < positions[to] - JUMP_WIDTH);
            Self { from: &curve[first_nearby.min(to - 1)], to: &curve[to] }
        };
        (1..curve.len())
            .map(jump_to)
            .max_by(|one, other| one.rise().total_cmp(&other.rise()))
            .unwrap_or(Self { from: &curve[0], to: &curve[0] })
    }

    pub fn rise(&self) -> f64 {
        self.to.elo - self.from.elo
    }

    pub fn describe(&self) -> String {
        let is_bound = self.from.bound.is_some() || self.to.bound.is_some();
        let rise =
            if is_bound { "steeply".to_owned() } else { format!("by {:.0} Elo", self.rise()) };
        format!(
            "Strength comes in jumps, as with whole plies: from {} to {} alone it rises {rise}.",
            self.from.in_prose(),
            self.to.in_prose(),
        )
    }
}

/// A note that names the peak or the trough, and advises ending or starting the ladder there.
pub fn on_turning_point(turning_point: TurningPoint, calibration: &Calibration) -> Note {
    let (TurningPoint::Peak(setting) | TurningPoint::Trough(setting)) = turning_point;
    let curve = &calibration.curve;
    let label = curve[setting].in_prose();
    let elo = curve[setting].elo;
    let low = &curve[0];
    let high = &curve[curve.len() - 1];
    let before =
        format!("by about {:.0} Elo from {} to there", (elo - low.elo).abs(), low.in_prose());
    let after = format!("by about {:.0} up to {}", (elo - high.elo).abs(), high.in_prose());
    match turning_point {
        TurningPoint::Peak(_) => Note::new(
            "peak",
            format!(
                "Strength peaks near {label}. It rises {before}, and then falls {after}. End the \
                 ladder there: make {label} the highest rung, and calibrate again."
            ),
        ),
        TurningPoint::Trough(_) => Note::new(
            "trough",
            format!(
                "Strength is lowest near {label}. It falls {before}, and then rises {after}. Start \
                 the ladder there: make {label} the lowest rung, and calibrate again."
            ),
        ),
    }
}

/// Notes on the search's reliability: which players had `faults`, and whether stored games were
/// reused without being verified.
pub fn on_reliability(faults: Option<String>, has_unchecked_games: bool) -> Vec<Note> {
    let mut notes = Vec::new();
    if let Some(faults) = faults {
        notes.push(Note::new("faults", format!("In the search, {faults}.")));
    }
    if has_unchecked_games {
        let message = "The search was resumed, and its stored games are unchecked: they could not \
                       be replayed to show that the player is still the same.";
        notes.push(Note::new("stored-games-unchecked", message.to_owned()));
    }
    notes
}

/// Notes on how the `confirmation` relates to the search: that it repeated `shared_games` of the
/// search, and that it contradicts the search.
pub fn on_confirmation(
    calibration: &Calibration,
    confirmation: &Summary,
    shared_games: u64,
) -> Vec<Note> {
    let mut notes = Vec::new();
    if shared_games > 0 {
        let message = format!(
            "{} of the confirmation had been played in the search, from the same openings of the \
             book, and so are not fresh evidence. Use a larger book, or none.",
            counted(shared_games, "game"),
        );
        notes.push(Note::new("shared-games", message));
    }
    if let Some(Surprise { step, expected_score }) = calibration.surprises(confirmation).first() {
        let message = format!(
            "The fresh games contradict the search. It expected `{}` to score {} against `{}`, and \
             they put that score at {}. The curve is the search's, so do not rely on it there. The \
             rungs' ratings are the confirmation's.",
            step.a,
            percent(*expected_score),
            step.b,
            step.figures.range(),
        );
        notes.push(Note::new("search-contradicted", message));
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_thin_margin_note_says_when_a_step_is_predicted_to_fail() {
        assert!(describe_thin_margin(0.572, 0.6).contains("57.2%, under the 60% bar"));
        assert!(describe_thin_margin(0.63, 0.6).contains("63.0%, so confirming it may take more"));
    }
}
