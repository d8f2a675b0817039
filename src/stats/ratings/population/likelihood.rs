//! The marginal likelihood of people's results, with its first and second derivatives.
//!
//! The parameters are the levels' strengths and then the histogram's weights. The weights are not
//! held to a sum of 1: a linear penalty puts their maximum there.

use std::cell::OnceCell;
use std::panic::resume_unwind;
use std::thread;

use nalgebra::{DMatrix, DVector};

use super::draws::{Draws, evenness, logistic};
use super::{Games, Skill};
use crate::stats::elo::SCALE;
use crate::stats::ratings::HeadToHead;

/// How far the histogram reaches beyond the levels, and the least that it may before it is laid anew.
const MARGIN: (f64, f64) = (5.0, 4.0);
const BIN_WIDTH: f64 = 0.5;
const MAX_BINS: f64 = 100.0;

/// The virtual people in each bin. They keep every weight positive, so that the intervals allow for
/// each shape of the histogram that the results do not rule out. More of them would favour a wide
/// spread of skill, and so wide steps.
const VIRTUAL_PEOPLE: f64 = 0.01;

/// The inverse variance of a level's prior, which keeps a level that nobody has beaten finite.
const LEVEL_PRECISION: f64 = (SCALE / 1500.0) * (SCALE / 1500.0);

/// One point a bin is enough to integrate over the skill of someone with this many games. Each
/// doubling of the points is enough for four times as many.
const GAMES_FOR_ONE_POINT: u64 = 40;
const MAX_DOUBLINGS: usize = 6;

/// Up to this many games, multiplying their chances is quicker than adding logarithms.
const FEW_GAMES: u64 = 20;

/// The fewest patterns for a thread, and the most threads. The parts are the same on any machine, so the sums are.
const PART: (usize, usize) = (10_000, 4);

/// How many patterns go into one matrix product.
const BATCH: usize = 256;

/// Results that one or more people have.
pub struct Pattern<'a> {
    pub games: &'a [Games],
    pub people: f64,
}

#[derive(Clone)]
pub struct Model {
    pub levels: Vec<f64>,
    pub is_fixed: Vec<bool>,
    /// The mean of the levels' prior.
    centre: f64,
    between_levels: Vec<HeadToHead>,
    lowest_bin: f64,
    pub bin_width: f64,
    pub weights: Vec<f64>,
    pub draws: Draws,
}

/// The model at one value of its parameters. Everything includes the priors.
pub struct Evaluation {
    pub log_likelihood: f64,
    pub gradient: DVector<f64>,
    /// The negative Hessian.
    pub information: DMatrix<f64>,
    /// The sum of the outer products of each person's gradient.
    pub scatter: DMatrix<f64>,
    /// The rate of draws that would suit these parameters.
    pub draws: Draws,
}

/// One level against each point of the integral. The arrays are for a loss, a draw and a win.
struct LevelTable {
    chance: [Vec<f64>; 3],
    log_chance: [Vec<f64>; 3],
    /// Its first and second derivative by the level's strength.
    slope: [Vec<f64>; 3],
    curvature: [Vec<f64>; 3],
    /// The game's evenness, its square and its cube.
    evenness: [Vec<f64>; 3],
}

impl LevelTable {
    fn new(leads: impl Iterator<Item = f64>, draws: Draws) -> Self {
        const STEP: f64 = 1e-3;
        let around = |lead| [STEP, 0.0, -STEP].map(|by| draws.chances(lead + by).map(libm::log));
        let (evenness, logs): (Vec<_>, Vec<_>) = leads.map(|it| (evenness(it), around(it))).unzip();
        // `value` gets the logarithms at a weaker level, at this one and at a stronger one.
        let rows = |value: fn([f64; 3]) -> f64| {
            [0, 1, 2].map(|result| logs.iter().map(|it| value(it.map(|log| log[result]))).collect())
        };
        Self {
            chance: rows(|[_, here, _]| libm::exp(here)),
            log_chance: rows(|[_, here, _]| here),
            slope: rows(|[weaker, _, stronger]| (stronger - weaker) / (2.0 * STEP)),
            curvature: rows(|[weaker, here, stronger]| {
                (weaker + stronger - 2.0 * here) / STEP / STEP
            }),
            evenness: [1, 2, 3].map(|power| evenness.iter().map(|it| it.powi(power)).collect()),
        }
    }
}

/// Adds to `sum` each of `rows`, as often as `games` has its result.
fn add_rows(sum: &mut [f64], rows: &[Vec<f64>; 3], games: &Games) {
    for (row, count) in rows.iter().zip(games.results).filter(|(_, count)| *count > 0) {
        sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += count as f64 * value);
    }
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    nalgebra::DVectorView::from(one).dot(&nalgebra::DVectorView::from(other))
}

/// Integrates over one pattern's skill after another.
struct Integrator<'a> {
    model: &'a Model,
    weights: &'a [f64],
    /// For each number of doublings, a table for each level.
    tables: &'a [OnceCell<Vec<LevelTable>>],
    /// The current pattern has `1 << doublings` points in each bin.
    doublings: usize,
    /// Its posterior probability at each point.
    posterior: Vec<f64>,
}

impl<'a> Integrator<'a> {
    fn skill_at(&self, point: usize) -> f64 {
        let place = (point as f64 + 0.5) / f64::from(1 << self.doublings) - 0.5;
        self.model.lowest_bin + place * self.model.bin_width
    }

    fn table(&self, level: usize) -> &'a LevelTable {
        let new = |strength: &f64| {
            let points = 0..self.weights.len() << self.doublings;
            LevelTable::new(points.map(|at| self.skill_at(at) - strength), self.model.draws)
        };
        &self.tables[self.doublings].get_or_init(|| self.model.levels.iter().map(new).collect())
            [level]
    }

    /// Sets the posterior to that of `games`, and returns their log-likelihood.
    fn integrate(&mut self, games: &[Games]) -> f64 {
        let count = games.iter().map(Games::count).sum::<u64>();
        let is_enough = |doublings: &usize| count <= GAMES_FOR_ONE_POINT << (2 * doublings);
        self.doublings = (0..MAX_DOUBLINGS).find(is_enough).unwrap_or(MAX_DOUBLINGS);
        if let Some(total) =
            (count <= FEW_GAMES).then(|| self.multiply(games)).filter(|&it| it > 1e-200)
        {
            return self.normalize(total);
        }
        self.posterior.clear();
        self.posterior.resize(self.weights.len() << self.doublings, 0.0);
        for games in games {
            let rows = &self.table(games.level).log_chance;
            add_rows(&mut self.posterior, rows, games);
        }
        let (peak, mut total) = (self.posterior.iter().copied().fold(f64::MIN, f64::max), 0.0);
        for (point, value) in self.posterior.iter_mut().enumerate() {
            let likelihood = if *value < peak - 25.0 { 0.0 } else { libm::exp(*value - peak) };
            *value = likelihood * self.weights[point >> self.doublings];
            total += *value;
        }
        peak + self.normalize(total)
    }

    /// Sets the posterior, at one point a bin, to the prior times the likelihood. Returns its sum.
    fn multiply(&mut self, games: &[Games]) -> f64 {
        self.posterior.clear();
        self.posterior.extend_from_slice(self.weights);
        for games in games {
            for (row, count) in self.table(games.level).chance.iter().zip(games.results) {
                for _ in 0..count {
                    self.posterior.iter_mut().zip(row).for_each(|(value, chance)| *value *= chance);
                }
            }
        }
        self.posterior.iter().sum()
    }

    /// Divides the posterior by its `total`, whose logarithm is returned.
    fn normalize(&mut self, total: f64) -> f64 {
        let scale = total.recip();
        self.posterior.iter_mut().for_each(|value| *value *= scale);
        libm::log(total)
    }

    /// Adds `factor` times each of `by_point` to its bin's entry of `by_bin`.
    fn add_by_bin(&self, by_bin: &mut [f64], by_point: &[f64], factor: f64) {
        // The usual case has a loop of its own, which is vectorised.
        if self.doublings == 0 {
            return by_bin.iter_mut().zip(by_point).for_each(|(sum, value)| *sum += factor * value);
        }
        for (point, value) in by_point.iter().enumerate() {
            by_bin[point >> self.doublings] += factor * value;
        }
    }
}

impl Model {
    pub fn new(anchors: &[Option<f64>], between_levels: &[HeadToHead]) -> Self {
        let fixed = Vec::from_iter(anchors.iter().flatten());
        let centre = fixed.iter().copied().sum::<f64>() / fixed.len() as f64 / SCALE;
        let mut model = Self {
            levels: anchors.iter().map(|elo| elo.map_or(centre, |elo| elo / SCALE)).collect(),
            is_fixed: anchors.iter().map(Option::is_some).collect(),
            centre,
            between_levels: between_levels.to_vec(),
            lowest_bin: f64::MAX,
            bin_width: BIN_WIDTH,
            weights: vec![1.0],
            draws: Draws::default(),
        };
        model.cover_levels();
        model
    }

    pub fn bin_centre(&self, bin: usize) -> f64 {
        self.lowest_bin + bin as f64 * self.bin_width
    }

    /// Lays a flat histogram around the levels, unless this one reaches far enough. Says whether it did.
    pub fn cover_levels(&mut self) -> bool {
        let lowest = self.levels.iter().copied().fold(f64::MAX, f64::min);
        let highest = self.levels.iter().copied().fold(f64::MIN, f64::max);
        if self.lowest_bin <= lowest - MARGIN.1
            && highest + MARGIN.1 <= self.bin_centre(self.weights.len() - 1)
        {
            return false;
        }
        let span = highest - lowest + 2.0 * MARGIN.0;
        (self.lowest_bin, self.bin_width) = (lowest - MARGIN.0, BIN_WIDTH.max(span / MAX_BINS));
        let bins = 1 + (span / self.bin_width).ceil() as usize;
        self.weights = vec![1.0 / bins as f64; bins];
        true
    }

    /// Holds `level` at 0 in place of any other, which moves everything alike.
    pub fn count_from(&mut self, level: usize) {
        let shift = self.levels[level];
        let places = self.levels.iter_mut().chain([&mut self.centre, &mut self.lowest_bin]);
        places.for_each(|place| *place -= shift);
        self.is_fixed = Vec::from_iter((0..self.levels.len()).map(|at| at == level));
    }

    /// The model after `length` times a Newton `step`, or less if that would be a leap.
    pub fn moved(&self, step: &DVector<f64>, length: f64) -> Self {
        let (of_levels, of_weights) = step.as_slice().split_at(self.levels.len());
        let length = length / of_levels.iter().fold(1.0, |most: f64, it| most.max(it.abs()));
        let mut moved = self.clone();
        moved.levels.iter_mut().zip(of_levels).for_each(|(level, by)| *level += length * by);
        for (weight, by) in moved.weights.iter_mut().zip(of_weights) {
            *weight = (*weight + length * by).max(*weight / 20.0);
        }
        let total: f64 = moved.weights.iter().sum();
        moved.weights.iter_mut().for_each(|weight| *weight /= total);
        moved
    }

    pub fn evaluate(&self, patterns: &[Pattern]) -> Evaluation {
        let mut sums = self.sum_over_people(patterns);
        self.add_games_between_levels(&mut sums);
        let Evaluation { log_likelihood, gradient, information, scatter, .. } = &mut sums;
        for (at, level) in self.levels.iter().enumerate() {
            *log_likelihood -= LEVEL_PRECISION * (level - self.centre).powi(2) / 2.0;
            gradient[at] -= LEVEL_PRECISION * (level - self.centre);
            for matrix in [&mut *information, &mut *scatter] {
                matrix[(at, at)] += LEVEL_PRECISION;
                if self.is_fixed[at] {
                    matrix.fill_row(at, 0.0);
                    matrix.fill_column(at, 0.0);
                    (matrix[(at, at)], gradient[at]) = (1e30, 0.0);
                }
            }
        }
        let people = patterns.iter().map(|it| it.people).sum::<f64>();
        let penalty = people + VIRTUAL_PEOPLE * self.weights.len() as f64;
        for (weight, at) in self.weights.iter().zip(self.levels.len()..) {
            *log_likelihood += VIRTUAL_PEOPLE * libm::log(*weight);
            // At the maximum these two are equal. Before it, the larger takes a weight that is too
            // large straight to its place, as in a primal-dual method.
            let (push_up, push_down) = (VIRTUAL_PEOPLE / weight, penalty - gradient[at]);
            gradient[at] = push_up - push_down;
            information[(at, at)] += push_up.max(push_down) / weight;
            scatter[(at, at)] += push_up.max(push_down) / weight;
        }
        sums
    }

    fn sum_over_people(&self, patterns: &[Pattern]) -> Evaluation {
        let has_draws = patterns.iter().flat_map(|it| it.games).any(|games| games.results[1] > 0);
        let length = patterns.len().div_ceil(PART.1).max(PART.0).min(patterns.len());
        let (first, others) = patterns.split_at(length);
        let (sums, draws) = thread::scope(|scope| {
            let others = Vec::from_iter(others.chunks(length.max(1)).map(|part| {
                let sum = move || self.sum_over(part, has_draws);
                thread::Builder::new().spawn_scoped(scope, sum).map_err(|_| sum)
            }));
            let (mut sums, mut draws) = self.sum_over(first, has_draws);
            for started in others {
                let (part, more) = started.map_or_else(
                    |sum| sum(),
                    |it| it.join().unwrap_or_else(|panic| resume_unwind(panic)),
                );
                sums.log_likelihood += part.log_likelihood;
                sums.gradient += part.gradient;
                sums.information += part.information;
                sums.scatter += part.scatter;
                draws.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
            }
            (sums, draws)
        });
        let [drawn, evenness, powers @ ..] = draws;
        Evaluation { draws: Draws::estimate([drawn, evenness], powers), ..sums }
    }

    /// The rate of draws is left unset. The arguments of [`Draws::estimate`] come instead.
    fn sum_over(&self, patterns: &[Pattern], has_draws: bool) -> (Evaluation, [f64; 5]) {
        let (levels, size) = (self.levels.len(), self.levels.len() + self.weights.len());
        let tables = Vec::from_iter((0..=MAX_DOUBLINGS).map(|_| OnceCell::new()));
        let mut integrator = Integrator {
            model: self,
            weights: &self.weights,
            tables: &tables,
            doublings: 0,
            posterior: Vec::new(),
        };
        let (mut log_likelihood, mut draws, mut powers) = (0.0, [0.0; 2], [0.0; 3]);
        let (mut gradient, mut scatter) = (DVector::zeros(size), DMatrix::zeros(size, size));
        // The second derivatives of the likelihood over the likelihood, on and below the diagonal.
        // Until the end, those by a weight are too large by a factor of that weight, as is the gradient.
        let mut second = DMatrix::<f64>::zeros(size, size);
        let (mut slopes, mut weighted) = (Vec::new(), Vec::new());
        for batch in patterns.chunks(BATCH) {
            let mut gradients = DMatrix::<f64>::zeros(size, batch.len());
            for (&Pattern { games, people }, own) in
                batch.iter().zip(gradients.as_mut_slice().chunks_mut(size))
            {
                log_likelihood += people * integrator.integrate(games);
                let (posterior, points) = (&integrator.posterior, integrator.posterior.len());
                integrator.add_by_bin(&mut own[levels..], posterior, 1.0);
                slopes.clear();
                for (at, against) in games.iter().enumerate() {
                    let (level, table) = (against.level, integrator.table(against.level));
                    slopes.resize((at + 1) * points, 0.0);
                    add_rows(&mut slopes[at * points..], &table.slope, against);
                    weighted.clear();
                    weighted
                        .extend(posterior.iter().zip(&slopes[at * points..]).map(|(p, s)| p * s));
                    own[level] = dot(posterior, &slopes[at * points..]);
                    for (earlier, slope) in games.iter().zip(slopes.chunks(points)) {
                        second[(level, earlier.level)] += people * dot(&weighted, slope);
                    }
                    for (row, count) in
                        table.curvature.iter().zip(against.results).filter(|it| it.1 > 0)
                    {
                        second[(level, level)] += people * count as f64 * dot(posterior, row);
                    }
                    let column = &mut second.as_mut_slice()[level * size..][levels..size];
                    integrator.add_by_bin(column, &weighted, people);
                    if has_draws {
                        let means = table.evenness.each_ref().map(|row| dot(posterior, row));
                        let [drawn, all] =
                            [against.results[1], against.count()].map(|it| people * it as f64);
                        draws = [draws[0] + drawn, draws[1] + drawn * means[0]];
                        powers = [0, 1, 2].map(|at| powers[at] + all * means[at]);
                    }
                }
                let root = people.sqrt();
                for (sum, value) in gradient.iter_mut().zip(own) {
                    *sum += people * *value;
                    *value *= root;
                }
            }
            scatter.gemm(1.0, &gradients, &gradients.transpose(), 1.0);
        }
        second.fill_upper_triangle_with_lower_triangle();
        let unit = |at: usize| at.checked_sub(levels).map_or(1.0, |bin| self.weights[bin].recip());
        let rescaled =
            |matrix: DMatrix<f64>| matrix.map_with_location(|a, b, it| it * unit(a) * unit(b));
        let sums = Evaluation {
            log_likelihood,
            gradient: gradient.map_with_location(|at, _, value: f64| value * unit(at)),
            information: rescaled(&scatter - second),
            scatter: rescaled(scatter),
            draws: self.draws,
        };
        (sums, [draws[0], draws[1], powers[0], powers[1], powers[2]])
    }

    fn add_games_between_levels(&self, sums: &mut Evaluation) {
        for pairing in &self.between_levels {
            let (lead, games) =
                (self.levels[pairing.a] - self.levels[pairing.b], pairing.games() as f64);
            let (p, q, points) = (logistic(lead), logistic(-lead), pairing.points());
            sums.log_likelihood += points * libm::log(p) + (games - points) * libm::log(q);
            let sides = [(pairing.a, 1.0), (pairing.b, -1.0)];
            for (one, sign) in sides {
                sums.gradient[one] += sign * (points - games * p);
                for (two, other) in sides {
                    sums.information[(one, two)] += sign * other * games * p * q;
                    sums.scatter[(one, two)] += sign * other * pairing.squared_residuals(p);
                }
            }
        }
    }

    /// Each pattern's skill under the histogram `prior`, and the mean of all people's posteriors.
    pub fn posteriors(&self, prior: &[f64], patterns: &[Pattern]) -> (Vec<Skill>, Vec<f64>) {
        let tables = Vec::from_iter((0..=MAX_DOUBLINGS).map(|_| OnceCell::new()));
        let mut integrator = Integrator {
            model: self,
            weights: prior,
            tables: &tables,
            doublings: 0,
            posterior: Vec::new(),
        };
        let (mut shares, people) =
            (vec![0.0; prior.len()], patterns.iter().map(|it| it.people).sum::<f64>());
        let skill = |pattern: &Pattern| {
            integrator.integrate(pattern.games);
            integrator.add_by_bin(&mut shares, &integrator.posterior, pattern.people / people);
            let (lowest, step) =
                (integrator.skill_at(0), integrator.skill_at(1) - integrator.skill_at(0));
            let points =
                || integrator.posterior.iter().zip((0..).map(|at| lowest + f64::from(at) * step));
            let mean: f64 = points().map(|(chance, skill)| chance * skill).sum();
            let variance: f64 =
                points().map(|(chance, skill)| chance * (skill - mean).powi(2)).sum();
            let of_rounding = step.powi(2) / 12.0;
            Skill { elo: SCALE * mean, deviation: SCALE * (variance + of_rounding).sqrt() }
        };
        (patterns.iter().map(skill).collect(), shares)
    }
}
