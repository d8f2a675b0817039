//! What the matches so far say about where the strength changed, and by how much.
//!
//! The commits that have played cut the range into *stretches*. No match tells the commits of one
//! stretch apart, so the work depends on the number of stretches, and not on that of the commits.

use super::evidence::{Evidence, Matchup};
use super::sampler::{Change, Kind, Regression, Sampler};

/// The sizes that one commit's change may have, each with its prior probability. Losses are twice as
/// likely as gains, since someone is looking for one.
const JUMPS: [(Kind, f64); 5] = [
    (Kind { mean: -15.0, deviation: 8.0 }, 0.25),
    (Kind { mean: -45.0, deviation: 22.0 }, 0.25),
    (Kind { mean: 15.0, deviation: 8.0 }, 0.125),
    (Kind { mean: 45.0, deviation: 22.0 }, 0.125),
    (Kind { mean: 0.0, deviation: 250.0 }, 0.15),
];

/// The size and the prior probability of a drift: a change that is spread evenly over all commits.
const DRIFT: (Kind, f64) = (Kind { mean: 0.0, deviation: 50.0 }, 0.1);

/// A jump is this much less likely between two commits that have only played the same moves. Most
/// changes of strength show in the first games, but one that only rare positions bring out does not.
const WEIGHT_BETWEEN_SAME: f64 = 0.1;

/// The sampler's first steps are not kept, because they depend on where it started.
const BURN_IN: usize = 100;

/// The commits after one, up to and including another.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub ends: Matchup,
    /// Whether no commit between the ends can play, so that no match could narrow it down.
    pub is_indivisible: bool,
    /// Its share of the commits of the range.
    share: f64,
}

/// A difference in Elo.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gap {
    pub mean: f64,
    pub variance: f64,
}

/// One history that could have given the results.
struct Draw {
    /// Each stretch that has jumps, with their sum.
    jumps: Vec<(usize, f64)>,
    drift: f64,
}

/// A sample of the histories that could have given the results.
pub struct Posterior {
    /// The commits at the ends of the stretches, oldest first. Stretch `n` follows cut `n`.
    pub cuts: Vec<usize>,
    pub stretches: Vec<Stretch>,
    draws: Vec<Draw>,
    /// The mean of each cut's Elo over the first cut.
    means: Vec<f64>,
    /// The mean of the product of the Elo of any two cuts.
    products: Vec<Vec<f64>>,
}

impl Posterior {
    /// Takes this many `draws`. At least two commits must be playable.
    pub fn new(evidence: &Evidence, draws: usize) -> Self {
        let cuts = cuts(evidence);
        let stretches = stretches(evidence, &cuts);
        let regression = regression(evidence, &stretches);
        let candidates = candidates(evidence, &stretches);

        let mut sampler = Sampler::new(&regression, &candidates, evidence.pairs());
        for _ in 0..BURN_IN {
            sampler.step();
        }
        let next_draw = |_| {
            sampler.step();
            Draw::new(&sampler.draw(), stretches.len())
        };
        let draws = (0..draws).map(next_draw).collect();

        let mut posterior = Self { cuts, stretches, draws, means: vec![], products: vec![] };
        posterior.take_moments();
        posterior
    }

    /// The first and the last playable commit.
    pub fn ends(&self) -> Matchup {
        Matchup { older: self.cuts[0], newer: self.cuts[self.cuts.len() - 1] }
    }

    /// The Elo of the cut numbered `newer` over the one numbered `older`.
    pub fn gap(&self, older: usize, newer: usize) -> Gap {
        let products = &self.products;
        let mean = self.means[newer] - self.means[older];
        let square = products[newer][newer] - 2.0 * products[older][newer] + products[older][older];
        Gap { mean, variance: (square - mean * mean).max(0.0) }
    }

    /// For each stretch, the probability that it has a drop of more than `elo`.
    pub fn chances_of_drop(&self, elo: f64) -> Vec<f64> {
        let mut counts = vec![0; self.stretches.len()];
        for draw in &self.draws {
            for stretch in self.drops(draw, elo) {
                counts[stretch] += 1;
            }
        }
        counts.into_iter().map(|count| self.share_of_draws(count)).collect()
    }

    /// For each stretch, the mean square of what its jumps lose. A loss counts as `cap` at most.
    pub fn squared_losses(&self, cap: f64) -> Vec<f64> {
        let mut means = vec![0.0; self.stretches.len()];
        for &(stretch, size) in self.draws.iter().flat_map(|draw| &draw.jumps) {
            let loss = (-size).clamp(0.0, cap);
            means[stretch] += loss * loss / self.draws.len() as f64;
        }
        means
    }

    /// The probability of a drop of more than `elo` in any stretch but the `known` ones.
    pub fn chance_of_other_drop(&self, elo: f64, known: &[usize]) -> f64 {
        let has_other = |draw: &&Draw| self.drops(draw, elo).any(|at| !known.contains(&at));
        self.share_of_draws(self.draws.iter().filter(has_other).count())
    }

    /// A share by the rule of succession, so that no sample claims certainty.
    fn share_of_draws(&self, count: usize) -> f64 {
        (count + 1) as f64 / (self.draws.len() + 2) as f64
    }

    /// The stretches in which a draw loses more than `elo` at once. Drift counts too, as far as it
    /// falls on one commit, or on commits that cannot be told apart.
    fn drops(&self, draw: &Draw, elo: f64) -> impl Iterator<Item = usize> {
        (0..self.stretches.len()).filter(move |&index| {
            let Stretch { ends, is_indivisible, share } = self.stretches[index];
            let parts = if is_indivisible { 1 } else { ends.newer - ends.older };
            draw.jump_in(index) + draw.drift * share / (parts as f64) < -elo
        })
    }

    fn take_moments(&mut self) {
        // The moments of the sparse jumps and the drift are cheap to add up. Those of the cuts are
        // linear in them.
        let drift_place = self.stretches.len();
        let weight = 1.0 / self.draws.len() as f64;
        let mut means = vec![0.0; drift_place + 1];
        let mut products = vec![means.clone(); drift_place + 1];
        for draw in &self.draws {
            let changes = || draw.jumps.iter().copied().chain([(drift_place, draw.drift)]);
            for (row, size) in changes() {
                means[row] += weight * size;
                for (column, other_size) in changes() {
                    products[row][column] += weight * size * other_size;
                }
            }
        }

        self.means = self.accumulated(&means);
        let by_place: Vec<Vec<f64>> = products.iter().map(|row| self.accumulated(row)).collect();
        let column = |cut: usize| by_place.iter().map(|row| row[cut]).collect::<Vec<f64>>();
        self.products = (0..self.cuts.len()).map(|cut| self.accumulated(&column(cut))).collect();
    }

    /// Each cut's Elo over the first, given each stretch's jump and then the drift.
    fn accumulated(&self, changes: &[f64]) -> Vec<f64> {
        let drift = changes[self.stretches.len()];
        let mut elo = 0.0;
        let mut by_cut = vec![elo];
        for (stretch, jump) in self.stretches.iter().zip(changes) {
            elo += jump + drift * stretch.share;
            by_cut.push(elo);
        }
        by_cut
    }
}

impl Draw {
    /// Adds up the `changes` of each place.
    fn new(changes: &[(usize, f64)], drift_place: usize) -> Self {
        let mut draw = Self { jumps: Vec::new(), drift: 0.0 };
        for &(place, size) in changes {
            if place == drift_place {
                draw.drift += size;
            } else if let Some((_, sum)) = draw.jumps.iter_mut().find(|(at, _)| *at == place) {
                *sum += size;
            } else {
                draw.jumps.push((place, size));
            }
        }
        draw
    }

    fn jump_in(&self, stretch: usize) -> f64 {
        self.jumps.iter().find(|(at, _)| *at == stretch).map_or(0.0, |(_, size)| *size)
    }
}

/// The commits that may play next: the first, the last, those that have played, and the middle one
/// of each gap between those.
fn cuts(evidence: &Evidence) -> Vec<usize> {
    let playable: Vec<usize> = evidence.playable().collect();
    let mut known = evidence.played();
    known.extend(playable.first());
    known.extend(playable.last());

    let ranks: Vec<usize> =
        known.iter().map(|commit| playable.partition_point(|other| other < commit)).collect();
    for neighbours in ranks.windows(2) {
        known.insert(playable[neighbours[0].midpoint(neighbours[1])]);
    }
    known.into_iter().collect()
}

fn stretches(evidence: &Evidence, cuts: &[usize]) -> Vec<Stretch> {
    let length = (cuts[cuts.len() - 1] - cuts[0]) as f64;
    let stretch = |ends: &[usize]| {
        let ends = Matchup { older: ends[0], newer: ends[1] };
        let mut between = ends.older + 1..ends.newer;
        Stretch {
            ends,
            is_indivisible: between.all(|commit| evidence.skipped.contains(&commit)),
            share: (ends.newer - ends.older) as f64 / length,
        }
    };
    cuts.windows(2).map(stretch).collect()
}

/// The regression whose places are the stretches, and then the drift.
fn regression(evidence: &Evidence, stretches: &[Stretch]) -> Regression {
    let mut regression = Regression::new(stretches.len() + 1);
    for measurement in evidence.measurements() {
        let mut loadings = Vec::new();
        let mut share = 0.0;
        for (place, stretch) in stretches.iter().enumerate() {
            if measurement.matchup.spans(stretch.ends) {
                loadings.push((place, 1.0));
                share += stretch.share;
            }
        }
        loadings.push((stretches.len(), share));
        regression.observe(&loadings, measurement.elo, measurement.variance());
    }
    regression
}

/// Every change that a history may have.
fn candidates(evidence: &Evidence, stretches: &[Stretch]) -> Vec<Change> {
    let (kind, weight) = DRIFT;
    let mut candidates = vec![Change { place: stretches.len(), kind, weight }];
    for (place, stretch) in stretches.iter().enumerate() {
        let mut matches = evidence.matches.iter();
        let is_between_same =
            matches.any(|(matchup, results)| results.are_same() && matchup.spans(stretch.ends));
        let share = stretch.share * if is_between_same { WEIGHT_BETWEEN_SAME } else { 1.0 };
        for (kind, weight) in JUMPS {
            candidates.push(Change { place, kind, weight: weight * share });
        }
    }
    candidates
}
