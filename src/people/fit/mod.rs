//! The ratings of a few levels that many people have each played a few times.
//!
//! Fitting a rating to each person would bias the levels', however many people there are. So the
//! people's skill is integrated out (marginal maximum likelihood), over a histogram whose weights are
//! fitted too. `design.rs` lists what else a person's skill may depend on.

mod chances;
mod choice;
mod design;
mod integral;
mod likelihood;
mod model;
mod newton;
mod quits;
mod significance;
mod skills;
mod sweeps;
#[cfg(test)]
mod tests;
mod uncertainty;

pub use self::choice::Confounding;
pub use self::design::Entry;
use self::design::{ParameterLayout, Subject, combine};
use self::likelihood::Likelihood;
use self::model::Model;
use self::newton::{Maximum, warm_up};
use self::quits::Quits;
use self::significance::chi_squared_quantile;
pub use self::skills::Skill;
use self::skills::Skills;
use self::sweeps::Sweep;
use self::uncertainty::{Uncertainty, variance};
use super::history::{History, LevelTotals};
use crate::stats::elo::{SCALE, Z95};
use crate::stats::ratings::HeadToHead;

/// The most levels that one fit may have. Its time grows with the square of their number.
pub const MAX_LEVELS: usize = 200;

/// A fit of many people starts on samples of about these sizes, which leaves few steps to take on
/// all of them.
const SAMPLE_SIZES: [usize; 2] = [2000, 16_000];

/// The games to fit, and the scale to put the levels on.
pub struct Sample<'a> {
    /// Each has at least one game.
    pub people: &'a [History],
    pub between_levels: &'a [HeadToHead],
    /// Each level's rating, if that is fixed.
    pub anchors: &'a [Option<f64>],
    /// Without an anchor, the weakest of these levels is 0.
    pub zeros: &'a [usize],
    pub order: LevelOrder,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LevelOrder {
    WeakestFirst,
    Unknown,
}

pub struct Population {
    model: Model,
    uncertainty: Uncertainty,
    skills: Skills,
    /// For each level, what is known of it if one side won all of its games.
    sweeps: Vec<Option<Sweep>>,
    /// Why the ratings cannot be relied on, if they cannot.
    pub confounding: Option<Confounding>,
    /// The share of the unfinished games that the fit takes for losses.
    pub lost_share_of_unfinished: f64,
}

impl Population {
    /// Fits the model to `sample`. `on_pass` is called after each pass over the games.
    pub fn fit(sample: &Sample, on_pass: &dyn Fn()) -> Self {
        let totals = LevelTotals::of(sample.people, sample.anchors.len());
        let quits = Quits::estimate(&totals);
        let design = ParameterLayout::new(sample.people, positions(sample, &totals, on_pass));
        let subjects: Vec<Subject> =
            sample.people.iter().map(|person| design.subject(person)).collect();
        let subjects: Vec<&Subject> = subjects.iter().collect();
        let likelihood = Likelihood {
            design: &design,
            subjects: &subjects,
            between_levels: sample.between_levels,
            on_pass,
        };
        let trend = trend(&design, &totals);

        let mut best = first_fit(&likelihood, sample, quits.ratio);
        let confounding = choice::confounding(sample.people, &design, &best);
        // Fits under other assumptions that the games do not rule out.
        let mut rivals = Vec::new();
        if confounding.is_some() {
            let mut model = best.model.clone();
            model.is_fixed[design.habit] = false;
            rivals.push(best.model.parameters);
            best = Maximum::find(&likelihood, model);
        }
        if !design.ratings.is_empty() {
            best = with_ratings_if_sound(&likelihood, best, &trend);
        }
        if quits.furthest_ratio != quits.ratio {
            let model = Model { quit_ratio: quits.furthest_ratio, ..best.model.clone() };
            rivals.push(Maximum::find(&likelihood, model).model.parameters);
        }

        let skills = Skills::new(&design, &best.model, &subjects);
        let sweep = |level| Sweep::of(level, sample, &totals, &best.model, &skills.of_people);
        Self {
            sweeps: (0..totals.len()).map(sweep).collect(),
            uncertainty: Uncertainty::new(&likelihood, &best, &trend, rivals),
            skills,
            model: best.model,
            confounding,
            lost_share_of_unfinished: quits.lost_share,
        }
    }

    pub fn elo(&self, level: usize) -> f64 {
        SCALE * self.model.parameters[level]
    }

    /// Half of the 95% interval of a linear combination of the levels' ratings. With a swept level in
    /// it, this is the distance to the one end of the interval that the games limit.
    pub fn error(&self, levels: &[Entry]) -> f64 {
        let normal = SCALE * self.uncertainty.error(levels, &self.model);
        if levels.iter().all(|entry| self.sweeps[entry.parameter].is_none()) {
            return normal;
        }
        let mut references = levels.to_vec();
        let mut reach = 0.0;
        for entry in &mut references {
            if let Some(sweep) = self.sweeps[entry.parameter] {
                entry.parameter = sweep.reference;
                reach += entry.factor.abs() * sweep.reach;
            }
        }
        normal.min(reach + SCALE * self.uncertainty.error(&references, &self.model))
    }

    /// Half of the 95% interval of the gap between two levels.
    pub fn error_of_gap(&self, upper: usize, lower: usize) -> f64 {
        self.error(&[
            Entry { parameter: upper, factor: 1.0 },
            Entry { parameter: lower, factor: -1.0 },
        ])
    }

    /// Half of the 95% interval of a level's rating, less the combination of levels `zero`.
    pub fn error_of_level(&self, level: usize, zero: &[Entry]) -> f64 {
        self.error(&[zero, &[Entry { parameter: level, factor: -1.0 }]].concat())
    }

    /// The skill of each of the sample's people.
    pub fn skills(&self) -> &[Skill] {
        &self.skills.of_people
    }

    /// Half of the 95% interval of a person's rating, less the combination of levels `zero`.
    pub fn error_of_person(&self, skill: Skill, person: &History, zero: &[Entry]) -> f64 {
        let games = person.count() as f64;
        let mut levels = zero.to_vec();
        for batch in person.batches() {
            let factor = -(batch.count as f64) / games;
            match levels.iter_mut().find(|entry| entry.parameter == batch.level) {
                Some(entry) => entry.factor += factor,
                None => levels.push(Entry { parameter: batch.level, factor }),
            }
        }
        self.error(&levels).hypot(Z95 * skill.deviation)
    }

    /// The share of the people who are stronger than a level.
    pub fn share_above(&self, level: usize) -> f64 {
        let strength = self.model.parameters[level];
        let bin_width = self.model.histogram.bin_width;
        self.skills.mean(|skill| (0.5 + (skill - strength) / bin_width).clamp(0.0, 1.0))
    }

    /// The chance that one of the people, drawn at random, wins a game against a level.
    pub fn share_that_wins(&self, level: usize) -> f64 {
        self.skills.mean(|skill| self.model.draws.win_chance(skill - self.model.parameters[level]))
    }
}

/// Each level's place among those that people have played, from 0 for the weakest to 1.
fn positions(sample: &Sample, totals: &[LevelTotals], on_pass: &dyn Fn()) -> Vec<f64> {
    let is_played = |&level: &usize| totals[level].finished() + totals[level].unfinished > 0;
    let mut played: Vec<usize> = (0..totals.len()).filter(is_played).collect();
    if sample.order == LevelOrder::Unknown {
        let strengths = rough_strengths(sample, on_pass);
        played.sort_by(|&a, &b| strengths[a].total_cmp(&strengths[b]));
    }
    let mut positions = vec![0.0; totals.len()];
    for (rank, &level) in played.iter().enumerate() {
        positions[level] = rank as f64 / (played.len() - 1).max(1) as f64;
    }
    positions
}

/// The levels' strengths from a sample of the people, fitted with no regard to the levels' order.
fn rough_strengths(sample: &Sample, on_pass: &dyn Fn()) -> Vec<f64> {
    let design = ParameterLayout::new(sample.people, vec![0.0; sample.anchors.len()]);
    let stride = sample.people.len().div_ceil(SAMPLE_SIZES[0]);
    let subjects: Vec<Subject> =
        sample.people.iter().step_by(stride).map(|person| design.subject(person)).collect();
    let likelihood = Likelihood {
        design: &design,
        subjects: &subjects.iter().collect::<Vec<_>>(),
        between_levels: sample.between_levels,
        on_pass,
    };
    first_fit(&likelihood, sample, 0.0).model.parameters
}

/// The combination of the levels that gives the ladder's span, if a line is fitted through them.
fn trend(design: &ParameterLayout, totals: &[LevelTotals]) -> Vec<Entry> {
    let mut levels: Vec<usize> =
        (0..totals.len()).filter(|&at| totals[at].finished() > 0).collect();
    // A swept level is held only by its prior, and would drown the others.
    if levels.iter().filter(|&&level| !totals[level].is_sweep()).count() > 1 {
        levels.retain(|&level| !totals[level].is_sweep());
    }
    let positions = levels.iter().map(|&level| design.positions[level]);
    let mean = positions.clone().sum::<f64>() / levels.len() as f64;
    let squares: f64 = positions.map(|position| (position - mean).powi(2)).sum();
    let entry = |&level: &usize| Entry {
        parameter: level,
        factor: (design.positions[level] - mean) / squares.max(1e-9),
    };
    levels.iter().map(entry).collect()
}

/// The fit without the effects of ratings and of habit, on the scale that `sample` asks for.
fn first_fit(likelihood: &Likelihood, sample: &Sample, quit_ratio: f64) -> Maximum {
    let mut anchors = sample.anchors.to_vec();
    let is_anchored = anchors.iter().any(Option::is_some);
    if !is_anchored {
        anchors[sample.zeros[0]] = Some(0.0);
    }
    let misplaced_zero = |model: &Model| {
        let zeros = sample.zeros.iter().copied();
        let weakest = zeros.min_by(|&a, &b| model.parameters[a].total_cmp(&model.parameters[b]));
        weakest.filter(|&level| !is_anchored && !model.is_fixed[level])
    };

    let mut model = Model::new(likelihood.design, &anchors, quit_ratio);
    let people = likelihood.subjects.len();
    let thinned = |size: usize| -> Vec<&Subject> {
        likelihood.subjects.iter().copied().step_by(people.div_ceil(size)).collect()
    };
    warm_up(&Likelihood { subjects: &thinned(SAMPLE_SIZES[0]), ..*likelihood }, &mut model);
    for size in SAMPLE_SIZES.into_iter().filter(|size| people > 2 * size) {
        model = Maximum::find(&Likelihood { subjects: &thinned(size), ..*likelihood }, model).model;
    }
    let mut maximum = Maximum::find(likelihood, model);
    if let Some(zero) = misplaced_zero(&maximum.model) {
        // Moving all strengths and skills alike changes no derivative.
        maximum.model.count_from(zero, 0.0);
    }
    maximum
}

/// The fit with people's own ratings as a covariate, unless it contradicts the one `without` them.
///
/// A rating that an app has computed from these very games would bias the fit. Hausman's test looks
/// for that: with sound ratings, the two estimates of the `trend` differ only by chance.
fn with_ratings_if_sound(likelihood: &Likelihood, without: Maximum, trend: &[Entry]) -> Maximum {
    let mut model = without.model.clone();
    model.is_fixed[likelihood.design.ratings.clone()].fill(false);
    let with = Maximum::find(likelihood, model);

    let span = |maximum: &Maximum| combine(trend, &maximum.model.parameters);
    let variance_without = variance(trend, &without.covariance());
    let variance_with = variance(trend, &with.covariance());
    // The difference of two estimated variances is noisy, so it is given a floor.
    let variance_of_change = (variance_without - variance_with).max(0.05 * variance_without);
    let change = span(&with) - span(&without);
    let is_sound = change * change <= chi_squared_quantile(1, 0.95) * variance_of_change;
    if is_sound { with } else { without }
}
