//! The sentences that explain a calibration's outcome and suggest what to do next.

use super::notes::Jump;
use super::outcome::{Calibration, Ending, Point};
use super::request::CalibrationRequest;
use super::search::{Goal, RungSearch};
use crate::analysis::Summary;
use crate::option::{ELO, MAX_GAMES, MAX_NODES, PEOPLE, RANDOM_MOVES, RUNGS};
use crate::stats::Verdict;
use crate::stats::elo::{rounded, to_score};
use crate::text::listed;
use crate::text::number::{chosen_percent, counted, percent};

/// The text for the comment on the first line of the new ladder file, before or after its
/// `confirmation`.
pub fn remark(calibration: &Calibration, confirmation: Option<&Summary>) -> String {
    let Calibration { goal, predicted_error, outcome, target_check, .. } = calibration;
    let state = if *outcome == Ending::Placed { "" } else { ", UNFINISHED" };
    let verdict = confirmation.and_then(|summary| summary.verdict);
    let has_failed_bar =
        confirmation.is_some_and(|summary| summary.games_verdict == Some(Verdict::Fail));
    let confirmed = match (verdict, target_check) {
        (Some(Verdict::Pass), _) => format!("Confirmed: {}.", finding(calibration)),
        (Some(Verdict::Fail), Some(check)) if !has_failed_bar => {
            format!("NOT CONFIRMED: {}.", check.finding())
        }
        (Some(Verdict::Fail), _) if calibration.retuning.is_some() => {
            "NOT CONFIRMED: it failed the lock.".to_owned()
        }
        (Some(Verdict::Fail), _) => "NOT CONFIRMED: it failed its bar.".to_owned(),
        (Some(Verdict::Inconclusive), _) => {
            "NOT CONFIRMED: its games ran out undecided.".to_owned()
        }
        (None, _) => "NOT CONFIRMED.".to_owned(),
    };
    format!("{goal}{state}. Predicted error: {predicted_error:.0} Elo. {confirmed}")
}

/// What a confirmation that passes has shown, as a clause.
pub fn finding(calibration: &Calibration) -> String {
    if let Some(retuning) = &calibration.retuning {
        return format!("every level is within {} Elo of its old self", retuning.within);
    }
    match (calibration.proof, &calibration.target_check) {
        (Some(proof), _) if calibration.rungs.len() == 2 => {
            format!("the step is {}", proof.range())
        }
        (Some(proof), _) => format!(
            "the rungs are evenly spaced to within {} Elo, with every step {}",
            proof.margin,
            proof.range()
        ),
        (None, Some(check)) => format!("every step clears the bar, and {}", check.finding()),
        (None, None) => "every step clears the bar".to_owned(),
    }
}

/// Explains how a search ended.
pub struct Explainer<'a> {
    pub request: &'a CalibrationRequest,
    pub search: &'a RungSearch,
    pub calibration: &'a Calibration,
    /// Half of the 95% interval of the span: the Elo from the weakest setting to the strongest.
    pub span_error: f64,
    /// Whether a part of the span was measured only by matches in which one side won every game.
    pub is_span_swept: bool,
}

impl Explainer<'_> {
    pub fn explain(&self) -> String {
        match self.calibration.outcome {
            Ending::Placed => self.placed(),
            Ending::SearchBudgetSpent => format!(
                "The search budget ran out. {} To continue the search, run the same command with a \
                 larger {MAX_GAMES} or {MAX_NODES}.",
                self.best_so_far(),
            ),
            Ending::OpeningsSpent => format!(
                "The last round mostly repeated earlier games, so more would add nothing. {} Give \
                 the players more openings.",
                self.best_so_far(),
            ),
            Ending::Flat => self.flat(),
            Ending::TooManyRungs => self.too_many_rungs(),
            Ending::TooFewRungs => self.too_few_rungs(),
            Ending::OutOfRange => format!(
                "{} the ratings go from {} to {}, and a target lies outside that.{} Change the \
                 targets, or {}.",
                self.range(),
                self.lowest().rating(),
                self.highest().rating(),
                self.room(),
                self.how_to_widen(),
            ),
            Ending::Stepped => self.stepped(),
            Ending::OutOfReach => super::retuning::out_of_reach(self.calibration),
            // The note on the turning point, or the anchors themselves, explain these.
            Ending::Peak | Ending::Trough | Ending::AnchorsDisagree => String::new(),
        }
    }

    fn placed(&self) -> String {
        let rungs = self.rungs();
        let error = self.calibration.predicted_error;
        match self.request.goal {
            Goal::ForPeople(_) => format!(
                "The {rungs} rungs should be evenly spaced for people, as far as their games tell. \
                 The ratings here are among bots, and each should be within {error:.0} Elo of its \
                 target."
            ),
            Goal::Like(_) => format!(
                "The search expects the {rungs} rungs to be within {error:.0} Elo of the old levels."
            ),
            Goal::Targets(_) if self.request.source.origin_error() > 0.0 => format!(
                "The search expects the rungs to be within {error:.0} Elo of their targets, as \
                 measured from the anchor. Its own rating is uncertain by ± {}, which every \
                 interval includes.",
                self.request.source.origin_error(),
            ),
            Goal::Targets(_) => {
                format!(
                    "The search expects the rungs to be within {error:.0} Elo of their targets."
                )
            }
            _ if rungs == 2 => format!("{}, which makes one step.", self.span_in_words()),
            _ if self.is_span_swept => {
                format!("{}. The {rungs} rungs may be far from even.", self.span_in_words())
            }
            _ => format!(
                "{}. The {rungs} rungs should be {:.0} Elo apart, give or take {error:.0}.",
                self.span_in_words(),
                self.step(),
            ),
        }
    }

    fn best_so_far(&self) -> String {
        let Calibration { rungs, predicted_error, .. } = self.calibration;
        let best = format!(
            "The new file has the best rungs so far, unconfirmed, with a predicted error of \
             {predicted_error:.0} Elo."
        );
        if rungs.len() < self.rungs() {
            format!("So far, only {} rungs seem to clear the bar. {best}", rungs.len())
        } else {
            best
        }
    }

    fn flat(&self) -> String {
        let dials = listed(self.request.source.dials.iter().map(|dial| format!("`{dial}`")));
        let range = self.range();
        let span = self.span();
        let span_error = self.span_error;
        let least_step = self.search.limits.min;
        if self.search.observations.settings_play_identically() {
            format!(
                "The player ignores its {dials}. {range} it made the same moves in every game, so \
                 there is only 1 rung. Let the rungs differ in another setting. For an engine, \
                 `rungs doctor` shows which limits it honours."
            )
        } else if span < -span_error.max(least_step) {
            format!(
                "{range} strength falls, by {}, so there is only 1 rung. List the rungs weakest \
                 first.",
                self.with_span_error(-span),
            )
        } else if let Some(share) = self.search.observations.share_if_mostly_drawn() {
            format!(
                "The curve is flat because {} of the games were drawn, so there is only 1 rung. If \
                 [adjudication] ends them early, relax it. Otherwise start from a weaker setting, or \
                 use less even openings.",
                percent(share),
            )
        } else {
            format!(
                "The curve is flat. {range} strength changes by {span:+.0} ± {span_error:.0} Elo, \
                 and a step needs {least_step:.0} to be confirmed against the {} bar, so there is \
                 only 1 rung. Check that the player honours its {dials}, or {}.",
                self.bar(),
                self.how_to_widen(),
            )
        }
    }

    fn too_many_rungs(&self) -> String {
        if !self.calibration.anchors.is_empty() {
            return format!(
                "Between two of the targets, a step would be too small to clear the {} bar among \
                 bots. Move the targets further apart, or lower the bar.",
                self.bar(),
            );
        }
        if matches!(self.request.goal, Goal::ForPeople(_)) {
            return format!(
                "{}. With {} rungs evenly spaced for people, a step would be too small to clear the \
                 {} bar among bots. Ask for fewer with {RUNGS}, or lower the bar.",
                self.span_in_words(),
                self.rungs(),
                self.bar(),
            );
        }
        let trouble = if to_score(self.step()) > self.calibration.bar.score {
            "too close to the bar to confirm"
        } else {
            "under the bar"
        };
        let most_steps = (self.span() / self.search.limits.min) as usize;
        format!(
            "{} That is {trouble}.{} At most {} could be confirmed. Ask for fewer rungs, or {}.",
            self.spacing_in_words(),
            self.room(),
            (most_steps + 1).min(self.search.settings()),
            self.how_to_widen(),
        )
    }

    fn too_few_rungs(&self) -> String {
        if !self.calibration.anchors.is_empty() {
            return "Between two of the targets, a step would score over `max_score` among bots. \
                    Move the targets closer together, or raise it."
                .to_owned();
        }
        if matches!(self.request.goal, Goal::ForPeople(_)) {
            return format!(
                "{}. With {} rungs evenly spaced for people, a step would score over `max_score` \
                 among bots. Ask for more with {RUNGS}, or raise it.",
                self.span_in_words(),
                self.rungs(),
            );
        }
        format!(
            "{} The steps would score above `max_score`, the {} ceiling.{} Ask for more rungs, or \
             narrow the range.",
            self.spacing_in_words(),
            chosen_percent(self.calibration.bar.max_score.unwrap_or(1.0)),
            self.room(),
        )
    }

    fn stepped(&self) -> String {
        let Calibration { curve, bar, dial, .. } = self.calibration;
        let jump = Jump::biggest(&self.search.positions, curve);
        let consequence = if let Some(ceiling) = bar.max_score
            && jump.rise() >= self.search.limits.max
        {
            format!("no ladder here stays under the {} ceiling.", chosen_percent(ceiling))
        } else {
            self.goal_is_out_of_reach()
        };

        let mut text = format!(
            "{} No setting has a strength inside a jump, so {consequence}",
            jump.describe()
        );
        if dial == "depth" {
            text += " A budget in `nodes` may give strengths between two depths.";
        }
        text
    }

    /// Says that no settings meet the goal, and which options to drop for a goal that they can meet.
    fn goal_is_out_of_reach(&self) -> String {
        let room = self.room();
        let (ladder, options) = match self.request.goal {
            Goal::Most | Goal::Like(_) => {
                return format!("no evenly spaced ladder in this range meets the bar.{room}");
            }
            Goal::Even(_) => (self.request.goal_in_full(), RUNGS.to_string()),
            Goal::Targets(_) => (self.request.goal_in_full(), ELO.to_string()),
            Goal::ForPeople(_) => (
                format!("{} rungs evenly spaced for people", self.rungs()),
                format!("{PEOPLE} and {RUNGS}"),
            ),
        };
        format!(
            "there are no {ladder}.{room} Leave out {options} to place as many rungs as clear the bar."
        )
    }

    fn lowest(&self) -> &Point {
        &self.calibration.curve[0]
    }

    fn highest(&self) -> &Point {
        &self.calibration.curve[self.calibration.curve.len() - 1]
    }

    fn span(&self) -> f64 {
        self.highest().elo - self.lowest().elo
    }

    /// The number of rungs that was asked for, or else the number placed.
    fn rungs(&self) -> usize {
        self.request.goal.rungs().unwrap_or(self.calibration.rungs.len())
    }

    /// The size of an even step.
    fn step(&self) -> f64 {
        self.span() / (self.rungs() - 1) as f64
    }

    fn bar(&self) -> String {
        chosen_percent(self.calibration.bar.score)
    }

    /// The start of a sentence: "From 100 nodes to 900 nodes".
    fn range(&self) -> String {
        format!("From {} to {}", self.lowest().in_prose(), self.highest().in_prose())
    }

    /// The `size` of the span, as "800 ± 40 Elo" or as "at least 760 Elo".
    fn with_span_error(&self, size: f64) -> String {
        if self.is_span_swept {
            format!("at least {:.0} Elo", size - self.span_error)
        } else {
            format!("{size:.0} ± {:.0} Elo", rounded(self.span_error, 1))
        }
    }

    /// A sentence on the span, without its full stop.
    fn span_in_words(&self) -> String {
        format!("The strongest setting is {} above the weakest", self.with_span_error(self.span()))
    }

    /// A sentence on the span, and on the even steps that it would make.
    fn spacing_in_words(&self) -> String {
        let span = self.span_in_words();
        let rungs = self.rungs();
        if self.is_span_swept {
            let least_step = (self.span() - self.span_error) / (rungs - 1) as f64;
            return format!(
                "{span}, so {rungs} rungs would be at least {least_step:.0} Elo apart."
            );
        }
        format!(
            "{span}, so {rungs} rungs would be {:.0} Elo apart, and each would score {} against the \
             one below.",
            self.step(),
            percent(to_score(self.step())),
        )
    }

    /// A sentence on how many rungs would fit, with a space before it. Empty if that is unknown.
    fn room(&self) -> String {
        let Some(rungs) = self.calibration.capacity else { return String::new() };
        let rungs = counted(rungs as u64, "rung");
        format!(" There is room for {rungs} to clear the {} bar safely.", self.bar())
    }

    /// A clause on how to get a larger span.
    fn how_to_widen(&self) -> String {
        let share = self.lowest().random_moves;
        // Random moves do not go with a spacing for people.
        if share == 1.0 || matches!(self.request.goal, Goal::ForPeople(_)) {
            "raise the highest rung".to_owned()
        } else if share == 0.0 {
            format!("raise the highest rung, or reach below the lowest with {RANDOM_MOVES} 0.5")
        } else {
            format!("raise the highest rung or {RANDOM_MOVES}")
        }
    }
}
