//! The maximum likelihood fit of one group by Newton's method, and the variances of its estimates.
//! Strengths are in log-odds.

use nalgebra::{DMatrix, DMatrixView, DVector};

use super::graph::Graph;
use super::{HeadToHead, conjugate_gradient};
use crate::seed::Rng;
use crate::stats::elo::{SCALE, to_score};

/// A floor on a pairing's Fisher information. It keeps the matrix invertible when anchors force two
/// opponents extremely far apart.
const MIN_INFORMATION: f64 = 1e-6;

/// The most players whose information matrix is inverted. That takes cubic time, so a larger group is
/// solved by conjugate gradients.
const MAX_DENSE: usize = 2000;

/// How many simulated samples give a larger group's variances, and the square of Student's t over
/// the normal quantile for that many.
const SIMULATIONS: (u32, f64) = (24, 1.11);

pub struct Model<'a> {
    members: &'a [usize],
    /// Each player's row in the matrices, or `None` if its strength is fixed or it is in another
    /// group.
    rows: Vec<Option<usize>>,
    size: usize,
    terms: Vec<Term<'a>>,
}

/// One pairing's term of the log-likelihood. It includes a virtual draw, which keeps the estimate
/// finite after a perfect score.
struct Term<'a> {
    pairing: &'a HeadToHead,
    /// The weight of the virtual draw: 1, or less if both players have more than two opponents. A
    /// whole game for every pairing would shrink the ratings of a large field, by a third if each
    /// pairing has two games.
    virtual_games: f64,
    games: f64,
    points: f64,
}

impl Term<'_> {
    fn expected(&self, strengths: &[f64]) -> f64 {
        to_score(SCALE * (strengths[self.pairing.a] - strengths[self.pairing.b]))
    }

    fn information(&self, expected: f64) -> f64 {
        (self.games * expected * (1.0 - expected)).max(MIN_INFORMATION)
    }
}

impl<'a> Model<'a> {
    /// The model for the `members` of one group. The strengths of those in `fixed` are not fitted.
    pub fn new(graph: &Graph<'a>, members: &'a [usize], fixed: &[usize]) -> Self {
        let (mut rows, mut size, mut terms) = (vec![None; graph.players()], 0, Vec::new());
        let mut is_fixed = vec![false; graph.players()];
        fixed.iter().for_each(|&player| is_fixed[player] = true);
        for &player in members {
            if !is_fixed[player] {
                rows[player] = Some(size);
                size += 1;
            }
            for &pairing in graph.pairings(player).iter().filter(|pairing| pairing.a == player) {
                let opponents = graph.pairings(player).len().min(graph.pairings(pairing.b).len());
                let virtual_games = (2.0 / opponents as f64).min(1.0);
                let games = pairing.games() as f64 + virtual_games;
                let points = pairing.points() + virtual_games / 2.0;
                terms.push(Term { pairing, virtual_games, games, points });
            }
        }
        Self { members, rows, size, terms }
    }

    /// Moves `strengths` to the maximum likelihood estimate, by damped Newton steps.
    pub fn maximise_likelihood(&self, strengths: &mut [f64]) {
        let (mut inverse, mut moved_since_inversion) = (None, f64::INFINITY);
        for _ in 0..500 {
            // Inverting is the costly part, so the inverse is reused until some gap has changed
            // much.
            if moved_since_inversion > 0.3 && self.size <= MAX_DENSE {
                drop(inverse);
                (inverse, moved_since_inversion) = (self.inverse_information(strengths), 0.0);
            }
            let mut gradient = DVector::zeros(self.size);
            for term in &self.terms {
                let residual = term.points - term.games * term.expected(strengths);
                self.design_row(term).for_each(|(row, sign)| gradient[row] += sign * residual);
            }
            let (step, precision) = match self.size {
                ..=MAX_DENSE => (inverse.as_ref().map(|inverse| inverse * gradient), 1e-11),
                _ => (self.sparse_solver(strengths)(gradient), 1e-5),
            };
            let Some(step) = step else { return };
            let largest_change =
                self.terms.iter().map(|term| self.gap(term, step.as_slice()).abs());
            let largest_change = largest_change.fold(0.0, f64::max);
            if largest_change < precision {
                return;
            }
            // When a gap changes by d, its logistic information changes by a factor of at most e^d,
            // so a step damped to this length cannot overshoot.
            let length = libm::log1p(largest_change);
            moved_since_inversion += length;
            for &player in self.members {
                strengths[player] +=
                    self.rows[player].map_or(0.0, |at| step[at]) * length / largest_change;
            }
        }
    }

    /// The variance of each member's strength, by the sandwich estimator. That is too small when
    /// results are lopsided, because their residuals are nearly zero. So if any pairing is
    /// lopsided, each variance is at least the model-based one, from the inverse Fisher
    /// information.
    pub fn variances(&self, strengths: &[f64]) -> Vec<f64> {
        let squared_residuals = |term: &Term| {
            term.pairing.squared_residuals(term.expected(strengths)) + term.virtual_games / 4.0
        };
        let squares: Vec<f64> = self.terms.iter().map(squared_residuals).collect();
        let is_lopsided = |m: &HeadToHead| (m.points() / m.games() as f64 - 0.5).abs() > 0.4;
        let lopsided = self.terms.iter().any(|term| is_lopsided(term.pairing));
        if self.size > MAX_DENSE {
            return self.simulated_variances(strengths, &squares, lopsided);
        }
        let inverse = self.inverse_information(strengths);
        let variance = |row: usize| {
            let Some(inverse) = &inverse else { return 1.0 / MIN_INFORMATION };
            let column = &inverse.as_slice()[row * self.size..][..self.size];
            let parts = self.terms.iter().zip(&squares);
            let sandwich: f64 = parts.map(|(term, s)| s * self.gap(term, column).powi(2)).sum();
            if lopsided { sandwich.max(column[row]) } else { sandwich }
        };
        self.members.iter().map(|&player| self.rows[player].map_or(0.0, variance)).collect()
    }

    /// The same variances, from how far the fit moves when each pairing's points get random noise.
    fn simulated_variances(&self, strengths: &[f64], squares: &[f64], lopsided: bool) -> Vec<f64> {
        let (solve, mut rng) = (self.sparse_solver(strengths), Rng::new(1));
        let noise = Vec::from_iter(self.terms.iter().zip(squares).map(|(term, square)| {
            square
                .max(if lopsided { term.information(term.expected(strengths)) } else { 0.0 })
                .sqrt()
        }));
        let shift = |_| {
            let mut gradient = DVector::zeros(self.size);
            for (term, noise) in self.terms.iter().zip(&noise) {
                let noise = if rng.below(2) == 0 { *noise } else { -noise };
                self.design_row(term).for_each(|(row, sign)| gradient[row] += sign * noise);
            }
            solve(gradient)
        };
        let add = |sum, shift: Option<DVector<f64>>| Some(sum + shift?.map(|it| it * it));
        let sums = (0..SIMULATIONS.0).map(shift).try_fold(DVector::zeros(self.size), add);
        let variance = |row: usize| {
            let mean = |sums: &DVector<f64>| sums[row] / f64::from(SIMULATIONS.0) * SIMULATIONS.1;
            sums.as_ref().map_or(1.0 / MIN_INFORMATION, mean)
        };
        self.members.iter().map(|&player| self.rows[player].map_or(0.0, variance)).collect()
    }

    /// Multiplies a vector by the inverse of the information matrix.
    fn sparse_solver(
        &self,
        strengths: &[f64],
    ) -> impl Fn(DVector<f64>) -> Option<DVector<f64>> + use<> {
        let (mut diagonal, mut links) = (DVector::zeros(self.size), Vec::new());
        for term in &self.terms {
            let information = term.information(term.expected(strengths));
            self.design_row(term).for_each(|(row, _)| diagonal[row] += information);
            let rows = self.rows[term.pairing.a].zip(self.rows[term.pairing.b]);
            links.extend(rows.map(|(a, b)| (a, b, information)));
        }
        // A long chain of pairings takes a step for each player, and a well-mixed field a few dozen.
        let max_steps = 1000.max(200_000_000 / self.terms.len());
        move |target| {
            let multiply = |vector: &DVector<f64>| {
                let mut image = vector.component_mul(&diagonal);
                let (from, to) = (vector.as_slice(), image.as_mut_slice());
                for &(a, b, information) in &links {
                    to[a] -= information * from[b];
                    to[b] -= information * from[a];
                }
                image
            };
            conjugate_gradient::solve(multiply, &diagonal, target, max_steps)
        }
    }

    /// A term's entries in the design matrix: the matrix row of each player that is not fixed, and
    /// its sign in their gap.
    fn design_row(&self, term: &Term) -> impl Iterator<Item = (usize, f64)> {
        let design_row = [(self.rows[term.pairing.a], 1.0), (self.rows[term.pairing.b], -1.0)];
        design_row.into_iter().filter_map(|(row, sign)| Some((row?, sign)))
    }

    fn gap(&self, term: &Term, by_row: &[f64]) -> f64 {
        let of = |player: usize| self.rows[player].map_or(0.0, |row| by_row[row]);
        of(term.pairing.a) - of(term.pairing.b)
    }

    fn inverse_information(&self, strengths: &[f64]) -> Option<DMatrix<f64>> {
        let mut matrix = DMatrix::zeros(self.size, self.size);
        for term in &self.terms {
            let information = term.information(term.expected(strengths));
            for (row, sign) in self.design_row(term) {
                for (column, other) in self.design_row(term) {
                    matrix[(row, column)] += sign * other * information;
                }
            }
        }
        invert(matrix.as_view())
    }
}

/// Inverts a positive definite matrix blockwise, by Schur complements, which turns the work into
/// matrix products. For thousands of players, those are many times faster than nalgebra's unblocked
/// factorization.
fn invert(matrix: DMatrixView<f64>) -> Option<DMatrix<f64>> {
    let size = matrix.nrows();
    if size <= 32 {
        return Some(matrix.cholesky()?.inverse());
    }
    let (head, tail) = (0..size / 2, size / 2..size);
    let part = |rows: &std::ops::Range<usize>, columns: &std::ops::Range<usize>| {
        matrix.view_range(rows.clone(), columns.clone())
    };
    let top = invert(part(&head, &head))?;
    let solved = &top * part(&head, &tail);
    let bottom = invert((part(&tail, &tail) - part(&tail, &head) * &solved).as_view())?;
    let corner = -(&solved * &bottom);
    let top = top - &corner * solved.transpose();
    let mut whole = DMatrix::zeros(size, size);
    whole.view_range_mut(head.clone(), head.clone()).copy_from(&top);
    whole.view_range_mut(head.clone(), tail.clone()).copy_from(&corner);
    whole.view_range_mut(tail.clone(), head).tr_copy_from(&corner);
    whole.view_range_mut(tail.clone(), tail).copy_from(&bottom);
    Some(whole)
}
