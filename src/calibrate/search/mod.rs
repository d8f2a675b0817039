//! The search for rungs: fit a curve, place the rungs, choose the next games, and know when to stop.
//!
//! It knows no game and no dial. Settings are numbered from the weakest up, and stand at so many
//! doublings of the budget from the first.

mod curve;
mod design;
mod placement;
mod prior;
mod record;
#[cfg(test)]
mod shapes;
#[cfg(test)]
mod synthetic;
#[cfg(test)]
mod tests;

pub use curve::Curve;
pub use design::Schedule;
pub use placement::{Aim, Placement};
pub use record::{OVERHEAD, Record};

use self::placement::Demand;
use crate::analysis::calibration::Ending;
use crate::stats::elo::from_score;

/// The predicted error, in Elo, that is small enough unless the user says otherwise.
pub const TOLERANCE: f64 = 20.0;

/// How far above the bar a step is designed to score, if it is to be confirmed without fail.
const MARGIN: f64 = 0.10;

/// Within this share of that margin, a step takes too many games to confirm.
const TOO_CLOSE: f64 = 0.2;

/// How many standard errors make a thing certain.
const SURE: f64 = 3.0;

/// After this many games of its own, a setting cannot be on the wrong side of a jump.
const TRIED: u64 = 24;

/// The share of the cost so far that a round adds: for the rungs, and for the survey.
const GROWTH: (f64, f64) = (0.3, 0.1);

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Even(usize),
    /// As many even rungs as will clear the bar.
    Most,
    /// Each this far above the anchor, or else above the first setting.
    Targets(Vec<f64>),
}

/// What a bar asks of a step, in Elo.
#[derive(Clone, Copy)]
pub struct Steps {
    /// A step can be confirmed between these two.
    pub least: f64,
    pub most: f64,
    /// The step to design for.
    pub safe: f64,
}

impl Steps {
    pub fn new(score: f64, max_score: Option<f64>) -> Self {
        // Whatever the bar, a step up must be one.
        let floor = score.max(0.5);
        let margin = MARGIN.min((max_score.unwrap_or(1.0) - floor).abs() / 2.0).max(0.005);
        Self {
            least: from_score(floor + TOO_CLOSE * margin),
            most: max_score.map_or(f64::INFINITY, |max| from_score(max - TOO_CLOSE * margin)),
            safe: from_score(floor + margin),
        }
    }
}

pub struct Search {
    pub x: Vec<f64>,
    pub goal: Goal,
    pub steps: Steps,
    /// The predicted error that is small enough.
    pub tolerance: f64,
    pub record: Record,
    /// The cost and the predicted error after each round.
    history: Vec<(f64, f64)>,
    curve: Option<Curve>,
}

/// Where a search stands after a round.
pub struct Standing {
    pub curve: Curve,
    /// The goal's rungs or, where it is out of reach, the most that can be had.
    pub placement: Placement,
    /// How many rungs should clear the bar.
    pub capacity: usize,
    /// The games to play next, or why there are none.
    pub next: Result<Schedule, Ending>,
}

impl Search {
    pub fn new(x: Vec<f64>, goal: Goal, steps: Steps, tolerance: f64, record: Record) -> Self {
        Self { x, goal, steps, tolerance, record, history: Vec::new(), curve: None }
    }

    pub fn first_round(&self) -> Schedule {
        design::first_round(&self.record, self.x.len())
    }

    /// The player that targets are measured from.
    pub fn origin(&self) -> usize {
        if self.record.players() > self.x.len() { self.x.len() } else { 0 }
    }

    /// Takes in the games that the record has gained.
    pub fn assess(&mut self) -> Standing {
        let (settings, last) = (self.x.len(), self.x.len() - 1);
        let priors = prior::priors(&self.x, self.record.players(), self.curve.as_ref());
        let curve = Curve::fit(priors, &self.record);
        let (span, span_error) = (curve.gap(last, 0), curve.gap_error(last, 0));
        let capacity = self.capacity(&curve, |_| true);
        let may_fit = |rungs: usize| {
            rungs <= settings && span + SURE * span_error > (rungs - 1) as f64 * self.steps.least
        };
        let aim = match &self.goal {
            Goal::Even(rungs) if may_fit(*rungs) => Aim::Even(*rungs),
            Goal::Targets(gaps) if may_fit(gaps.len()) => {
                Aim::Targets { gaps, origin: self.origin() }
            }
            _ => Aim::Even(self.most_rungs(&curve, capacity)),
        };
        // The games go where the rungs might be, which is bolder than where they are safe to put.
        let [placement, probe] = [1.0, 0.5].map(|caution| aim.place(&curve, settings, caution));
        let mut demands = aim.demands(&probe.rungs, settings);
        let steps = (placement.rungs.len() - 1) as f64;
        let is_near = |limit: f64| (span - steps * limit).abs() < SURE * span_error;
        let span_is_in_doubt = matches!(aim, Aim::Even(_))
            && span_error > steps * self.tolerance
            && may_fit(2)
            && (is_near(self.steps.least)
                || is_near(self.steps.most)
                || self.goal != Goal::Even(placement.rungs.len()));
        demands.extend(span_is_in_doubt.then(|| Demand::gap(last, 0, span)));
        self.history.push((self.record.cost(), placement.error()));

        // Between two settings that have played, the fit draws a slope where there may be a jump.
        let is_uneven = probe.doubt
            <= (probe.miss / 4.0).clamp(self.tolerance / 2.0, 1.5 * self.tolerance)
            && placement.rungs.iter().chain(&probe.rungs).all(|&rung| self.is_tried(rung));
        let is_settled = placement.error() <= self.tolerance || is_uneven || self.is_stuck();
        let next = if self.record.is_all_one_player() {
            Err(Ending::Flat)
        } else if is_settled && !span_is_in_doubt {
            Err(self.ending(&curve, aim, &placement))
        } else {
            let squared = self.tolerance * self.tolerance;
            let enough = if span_is_in_doubt {
                0.0
            } else {
                (0.7 * squared - probe.miss * probe.miss).max(0.0).sqrt()
            };
            let cost = self.record.cost();
            let mut schedule = design::next_round(
                &curve,
                &self.record,
                settings,
                &demands,
                GROWTH.0 * cost,
                enough,
            );
            let trials = probe.steps().chain(placement.steps()).filter(|&(a, b)| {
                probe.miss > self.tolerance && !(self.is_tried(a) && self.is_tried(b))
            });
            for (a, b) in trials {
                let pairs = schedule.entry([a, b]).or_default();
                *pairs = (TRIED / 4).max(*pairs);
            }
            for (players, pairs) in design::survey(&self.x, &self.record, GROWTH.1 * cost) {
                *schedule.entry(players).or_default() += pairs;
            }
            Ok(schedule)
        };
        let capacity = match next {
            Err(Ending::Stepped) => self.capacity(&curve, |at| self.is_tried(at)),
            _ => capacity,
        };
        self.curve = Some(curve.clone());
        Standing { curve, placement, capacity, next }
    }

    fn is_tried(&self, setting: usize) -> bool {
        self.record.games(setting) >= TRIED
    }

    /// Whether the error has hardly fallen while the cost grew eightfold.
    fn is_stuck(&self) -> bool {
        let [.., (cost, error)] = self.history[..] else { return false };
        // The first errors are the prior's, and may well rise.
        let mut earlier = self.history.iter().skip(4).rev();
        earlier.find(|then| 8.0 * then.0 <= cost).is_some_and(|then| error > 0.8 * then.1)
    }

    /// The most rungs, the ends included, whose steps are all safe. It is 1 if no step is.
    fn capacity(&self, curve: &Curve, may_be_rung: impl Fn(usize) -> bool) -> usize {
        // A lattice has no setting just where a step would end.
        let step = 0.95 * self.steps.safe;
        let mut most: Vec<Option<usize>> = vec![Some(1)];
        for at in 1..self.x.len() {
            let reach = if at == self.x.len() - 1 || may_be_rung(at) { at } else { 0 };
            most.push(
                (0..reach)
                    .filter(|&below| curve.gap(at, below) >= step)
                    .filter_map(|below| Some(most[below]? + 1))
                    .max(),
            );
        }
        let just_clears = curve.gap(self.x.len() - 1, 0) > self.steps.least;
        most[self.x.len() - 1].unwrap_or(1 + usize::from(just_clears))
    }

    /// How many even rungs suit the bar. Evenness may cost one, and a ceiling may call for another.
    fn most_rungs(&self, curve: &Curve, capacity: usize) -> usize {
        let suits = |&rungs: &usize| {
            let is_sure =
                |(a, b)| curve.gap(a, b) - SURE / 2.0 * curve.gap_error(a, b) > self.steps.least;
            let placement = (2..=self.x.len())
                .contains(&rungs)
                .then(|| Aim::Even(rungs).place(curve, self.x.len(), 1.0));
            placement.is_some_and(|placement| {
                self.suits(curve, &placement) && placement.steps().all(is_sure)
            })
        };
        [capacity, capacity + 1, capacity - 1].into_iter().find(suits).unwrap_or(capacity.max(2))
    }

    fn suits(&self, curve: &Curve, placement: &Placement) -> bool {
        placement
            .steps()
            .all(|(a, b)| (self.steps.least..self.steps.most).contains(&curve.gap(a, b)))
    }

    fn ending(&self, curve: &Curve, aim: Aim, placement: &Placement) -> Ending {
        let (last, Steps { least, most, .. }) = (self.x.len() - 1, self.steps);
        let span = curve.gap(last, 0);
        let (rungs, slack) = match &self.goal {
            Goal::Even(rungs) => {
                (*rungs, (span / (rungs - 1) as f64 / 5.0).max(1.5 * self.tolerance))
            }
            Goal::Most => (placement.rungs.len(), f64::INFINITY),
            Goal::Targets(gaps) => (gaps.len(), 1.5 * self.tolerance),
        };
        let step = span / (rungs - 1) as f64;
        let reach = curve.gap(0, self.origin()) - slack..=curve.gap(last, self.origin()) + slack;
        match (&self.goal, aim) {
            _ if span <= least => Ending::Flat,
            (Goal::Targets(gaps), _) if !gaps.iter().all(|gap| reach.contains(gap)) => {
                Ending::OutOfRange
            }
            _ if step <= least => Ending::TooManyRungs,
            (Goal::Even(_), _) if step >= most => Ending::TooFewRungs,
            _ if rungs != placement.rungs.len() || placement.miss > slack => Ending::Stepped,
            _ if self.suits(curve, placement) => Ending::Placed,
            (_, Aim::Even(_)) if placement.miss <= self.tolerance => {
                if step - least < most - step {
                    Ending::TooManyRungs
                } else {
                    Ending::TooFewRungs
                }
            }
            _ => Ending::Stepped,
        }
    }
}
