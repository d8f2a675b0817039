//! The ratings of a few levels that many people have each played a few times.
//!
//! Fitting a rating to each person would bias the levels', however many people there are. So the
//! people's skill is integrated out (marginal maximum likelihood), over a histogram whose weights are
//! fitted too. Strengths are in log-odds.

mod draws;
mod likelihood;
mod newton;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use nalgebra::DMatrix;

use self::likelihood::{Evaluation, Model, Pattern};
use self::newton::{maximise, positive_inverse, profile_end};
use super::HeadToHead;
use crate::stats::elo::{SCALE, Z95};

/// The most levels. The time of a fit grows with their square.
pub const MAX_LEVELS: usize = 200;

/// A fit starts on about this many people, which leaves few steps to take on all of them.
const FIRST_SAMPLE: usize = 2000;

/// A level whose error is over this many Elo may have a likelihood that is far from normal, as with
/// few people or very few games each. Its interval is then checked against the profile likelihood,
/// unless there are over this many patterns times levels.
const PROFILE: (f64, usize) = (80.0, 25_000);

/// The levels' errors are enlarged by the first number, since the histogram is an approximation. So
/// is the way that draws fall off, and the second number times their rate between equals is added.
const SAFETY: (f64, f64) = (1.1, 0.6);

/// The standard deviation of the kernel that smooths the histogram before people are rated by it.
const SMOOTHING: f64 = 0.6;

/// One person's results against one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Games {
    pub level: usize,
    /// The person's losses, draws and wins.
    pub results: [u64; 3],
}

impl Games {
    pub fn count(&self) -> u64 {
        self.results.iter().sum()
    }

    pub fn points(&self) -> f64 {
        self.results[2] as f64 + self.results[1] as f64 / 2.0
    }
}

/// What is known of one person's rating: its posterior mean and standard deviation, in Elo.
#[derive(Clone, Copy, Debug)]
pub struct Skill {
    pub elo: f64,
    pub deviation: f64,
}

/// Where ratings count from.
#[derive(Clone, Copy)]
pub struct Scale<'a> {
    /// Each level's rating, if that is fixed.
    pub anchors: &'a [Option<f64>],
    /// Without an anchor, the weakest of these levels is 0.
    pub zeros: &'a [usize],
}

pub struct Population {
    model: Model,
    /// The levels' covariance by the sandwich estimator, with a cluster for each person, and by
    /// the model.
    covariances: [DMatrix<f64>; 2],
    /// The levels' strengths at each end of the profile likelihood intervals.
    extremes: Vec<Vec<f64>>,
    /// The share of the people in each bin: the mean of their posteriors.
    shares: Vec<f64>,
    pub skills: Vec<Skill>,
}

impl Population {
    /// Each of `people` is sorted by level. `between_levels` are games that the levels played against
    /// each other.
    pub fn fit(scale: Scale, people: &[&[Games]], between_levels: &[HeadToHead]) -> Self {
        let mut anchors = scale.anchors.to_vec();
        let is_anchored = anchors.iter().any(Option::is_some);
        if !is_anchored {
            anchors[people[0][0].level] = Some(0.0);
        }
        let mut model = Model::new(&anchors, between_levels);
        let weakest = |model: &Model| {
            let zeros = scale.zeros.iter().copied().filter(|_| !is_anchored);
            zeros.min_by(|&a, &b| model.levels[a].total_cmp(&model.levels[b]))
        };
        if people.len() > 2 * FIRST_SAMPLE {
            let some = Vec::from_iter(people.iter().copied().step_by(people.len() / FIRST_SAMPLE));
            maximise(&mut model, &patterns(&some).0);
            weakest(&model).into_iter().for_each(|zero| model.count_from(zero));
        }
        let (patterns, pattern_of) = patterns(people);
        let mut found = maximise(&mut model, &patterns);
        if let Some(zero) = weakest(&model).filter(|&zero| !model.is_fixed[zero]) {
            model.count_from(zero);
            found = model.evaluate(&patterns);
        }
        let Evaluation { information, scatter, log_likelihood, .. } = found;
        let inverse = positive_inverse(&information);
        let (levels, mut extremes) = (model.levels.len(), Vec::new());
        for level in (0..levels).filter(|_| patterns.len() * levels <= PROFILE.1) {
            let error = Z95 * inverse[(level, level)].sqrt();
            if SCALE * error > PROFILE.0 {
                let end = |sign: f64| {
                    profile_end(
                        &model,
                        log_likelihood,
                        &patterns,
                        level,
                        sign * (0.6 * error).min(1.0),
                    )
                };
                extremes.extend([-1.0, 1.0].map(end));
            }
        }
        let covariances = [&inverse * scatter * &inverse, inverse];
        let (skills, shares) = model.posteriors(&smoothed(&model, people.len()), &patterns);
        Self {
            model,
            covariances,
            extremes,
            shares,
            skills: pattern_of.iter().map(|&at| skills[at]).collect(),
        }
    }

    pub fn elo(&self, level: usize) -> f64 {
        SCALE * self.model.levels[level]
    }

    /// Half of the 95% interval of a sum of ratings. Each term is a level and its coefficient.
    pub fn error(&self, terms: &[(usize, f64)]) -> f64 {
        let variance = |matrix: &DMatrix<f64>| -> f64 {
            let row = |&(one, factor): &(usize, f64)| {
                terms.iter().map(|&(two, by)| factor * by * matrix[(one, two)]).sum::<f64>()
            };
            terms.iter().map(row).sum()
        };
        let reach = |levels: &Vec<f64>| -> f64 {
            terms.iter().map(|&(at, factor)| factor * (levels[at] - self.model.levels[at])).sum()
        };
        let normal = Z95 * self.covariances.iter().map(variance).fold(0.0, f64::max).sqrt();
        let safety = SAFETY.0 + SAFETY.1 * self.model.draws.chances(0.0)[1];
        safety * SCALE * self.extremes.iter().map(|it| reach(it).abs()).fold(normal, f64::max)
    }

    /// Half of the 95% interval of the rating of someone with this `skill` and these `games`, less
    /// the sum of ratings `zero`.
    pub fn error_of_person(&self, skill: Skill, games: &[Games], zero: &[(usize, f64)]) -> f64 {
        let total = games.iter().map(Games::count).sum::<u64>() as f64;
        let opponents = games.iter().map(|it| (it.level, -(it.count() as f64) / total));
        let of_levels = self.error(&Vec::from_iter(opponents.chain(zero.iter().copied())));
        of_levels.hypot(Z95 * skill.deviation)
    }

    /// The share of the people who are stronger than a level.
    pub fn share_above(&self, level: usize) -> f64 {
        self.mean_over_people(level, |lead| (0.5 + lead / self.model.bin_width).clamp(0.0, 1.0))
    }

    /// The chance that one of the people, drawn at random, wins a game against a level.
    pub fn share_that_wins(&self, level: usize) -> f64 {
        self.mean_over_people(level, |lead| self.model.draws.chances(lead)[2])
    }

    /// The chance that someone with this `skill` wins a game against a level.
    pub fn win_chance(&self, skill: Skill, level: usize) -> f64 {
        // The usual approximation to the mean of a logistic function under a normal distribution.
        let flattening = 1.0 + std::f64::consts::PI / 8.0 * (skill.deviation / SCALE).powi(2);
        let lead = (skill.elo - self.elo(level)) / SCALE / flattening.sqrt();
        self.model.draws.chances(lead)[2]
    }

    fn mean_over_people(&self, level: usize, value: impl Fn(f64) -> f64) -> f64 {
        let lead = |bin| self.model.bin_centre(bin) - self.model.levels[level];
        self.shares.iter().enumerate().map(|(bin, share)| share * value(lead(bin))).sum()
    }
}

/// The distinct sets of results, and which one each person has.
fn patterns<'a>(people: &[&'a [Games]]) -> (Vec<Pattern<'a>>, Vec<usize>) {
    let (mut patterns, mut numbers) = (Vec::new(), HashMap::with_capacity(people.len()));
    let number = |&games: &&'a [Games]| {
        let at = *numbers.entry(games).or_insert_with(|| {
            patterns.push(Pattern { games, people: 0.0 });
            patterns.len() - 1
        });
        patterns[at].people += 1.0;
        at
    };
    let pattern_of = people.iter().map(number).collect();
    (patterns, pattern_of)
}

/// The prior that people are rated under. Fitted weights are spiky, and those of a few people would
/// only repeat those people's own results.
fn smoothed(model: &Model, people: usize) -> Vec<f64> {
    let (bins, flat) = (model.weights.len(), 5.0 / (5.0 + people as f64));
    let mut prior = vec![flat / bins as f64; bins];
    for (from, weight) in model.weights.iter().enumerate() {
        let kernel = |to: usize| {
            libm::exp(-((model.bin_centre(to) - model.bin_centre(from)) / SMOOTHING).powi(2) / 2.0)
        };
        let scale = (1.0 - flat) * weight / (0..bins).map(kernel).sum::<f64>();
        prior.iter_mut().enumerate().for_each(|(to, share)| *share += scale * kernel(to));
    }
    prior
}
