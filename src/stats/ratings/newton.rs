//! The maximum likelihood fit of one group by Newton's method, and the variances of its estimates.
//! Strengths are in log-odds.

use nalgebra::{DMatrix, DMatrixView, DVector};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::conjugate_gradient;
use super::graph::Graph;
use super::head_to_head::HeadToHead;
use crate::seed::Rng;
use crate::stats::elo::{SCALE, Z95, rounded, to_score};

/// A floor on a pairing's Fisher information. It keeps the matrix invertible when anchors force two
/// opponents extremely far apart.
const MIN_INFORMATION: f64 = 1e-6;

/// The most players whose information matrix is inverted. That takes cubic time, so a larger group is
/// solved by conjugate gradients.
const MAX_DENSE: usize = 2000;

/// How many simulated samples give the variances of a group of over [`MAX_DENSE`] players.
const SIMULATIONS: u32 = 24;

/// The fit stops when no gap would change by more than this. Conjugate gradients are less exact.
const DENSE_PRECISION: f64 = 1e-11;
const SPARSE_PRECISION: f64 = 1e-5;

/// Inverting the information is the costly part of a step, so the inverse is reused until some gap
/// may have changed by this much.
const MAX_DRIFT_OF_INVERSE: f64 = 0.3;

/// An entry of the information matrix off its diagonal, which is minus `information`.
struct Link {
    row: usize,
    column: usize,
    information: f64,
}

/// The information matrix, for a group that is too large to hold it whole.
struct SparseInformation {
    diagonal: DVector<f64>,
    links: Vec<Link>,
    max_steps: usize,
}

impl SparseInformation {
    /// Multiplies `target` by the inverse of the matrix.
    fn solve(&self, target: DVector<f64>) -> Option<DVector<f64>> {
        let multiply = |vector: &DVector<f64>| {
            let mut image = vector.component_mul(&self.diagonal);
            let from = vector.as_slice();
            let to = image.as_mut_slice();
            for &Link { row, column, information } in &self.links {
                to[row] -= information * from[column];
                to[column] -= information * from[row];
            }
            image
        };
        conjugate_gradient::solve(multiply, &self.diagonal, target, self.max_steps)
    }
}

/// The Bradley-Terry model of one group.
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
        let mut is_fixed = vec![false; graph.players()];
        for &player in fixed {
            is_fixed[player] = true;
        }
        let mut rows = vec![None; graph.players()];
        let mut size = 0;
        let mut terms = Vec::new();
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
        let is_dense = self.size <= MAX_DENSE;
        let precision = if is_dense { DENSE_PRECISION } else { SPARSE_PRECISION };
        let mut inverse = None;
        let mut moved_since_inversion = f64::INFINITY;
        for _ in 0..500 {
            if is_dense && moved_since_inversion > MAX_DRIFT_OF_INVERSE {
                // The old inverse is freed first, which lowers the peak of memory.
                drop(inverse);
                inverse = self.inverse_information(strengths);
                moved_since_inversion = 0.0;
            }
            let residual = |term: &Term| term.points - term.games * term.expected(strengths);
            let gradient = self.gradient(self.terms.iter().map(residual));
            let step = if is_dense {
                inverse.as_ref().map(|inverse| inverse * gradient)
            } else {
                self.sparse_information(strengths).solve(gradient)
            };
            let Some(step) = step else { return };

            let changes = self.terms.iter().map(|term| self.gap(term, step.as_slice()).abs());
            let largest_change = changes.fold(0.0, f64::max);
            if largest_change < precision {
                return;
            }
            // When a gap changes by d, its logistic information changes by a factor of at most e^d,
            // so a step damped to this length cannot overshoot.
            let length = libm::log1p(largest_change);
            moved_since_inversion += length;
            for &player in self.members {
                if let Some(row) = self.rows[player] {
                    strengths[player] += step[row] * length / largest_change;
                }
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
        let is_lopsided = self.terms.iter().any(|term| (term.pairing.score() - 0.5).abs() > 0.4);
        let by_row = if self.size > MAX_DENSE {
            self.simulated_variances(strengths, &squares, is_lopsided)
        } else {
            self.exact_variances(strengths, &squares, is_lopsided)
        };
        let of_row = |row: usize| by_row.as_ref().map_or(1.0 / MIN_INFORMATION, |all| all[row]);
        self.members.iter().map(|&player| self.rows[player].map_or(0.0, of_row)).collect()
    }

    /// Each row's variance, given each term's sum of `squares` of residuals.
    fn exact_variances(
        &self,
        strengths: &[f64],
        squares: &[f64],
        is_lopsided: bool,
    ) -> Option<Vec<f64>> {
        let inverse = self.inverse_information(strengths)?;
        let variance = |row: usize| {
            let column = &inverse.as_slice()[row * self.size..][..self.size];
            let parts = self.terms.iter().zip(squares);
            let sandwich: f64 =
                parts.map(|(term, square)| square * self.gap(term, column).powi(2)).sum();
            if is_lopsided { sandwich.max(column[row]) } else { sandwich }
        };
        Some((0..self.size).map(variance).collect())
    }

    /// Each row's variance, from how far the fit moves when each pairing's points get random noise.
    /// This is the wild bootstrap.
    fn simulated_variances(
        &self,
        strengths: &[f64],
        squares: &[f64],
        is_lopsided: bool,
    ) -> Option<Vec<f64>> {
        let deviation = |(term, square): (&Term, &f64)| {
            let floor = if is_lopsided { term.information(term.expected(strengths)) } else { 0.0 };
            square.max(floor).sqrt()
        };
        let deviations: Vec<f64> = self.terms.iter().zip(squares).map(deviation).collect();
        let mut rng = Rng::new(1);
        let mut gradients = Vec::new();
        for _ in 0..SIMULATIONS {
            let noise = deviations.iter().map(|size| if rng.below(2) == 0 { *size } else { -size });
            gradients.push(self.gradient(noise));
        }

        let information = self.sparse_information(strengths);
        let shifts: Option<Vec<DVector<f64>>> =
            gradients.into_par_iter().map(|gradient| information.solve(gradient)).collect();
        let mut sums = DVector::<f64>::zeros(self.size);
        for shift in shifts? {
            sums += shift.map(|change| change * change);
        }
        // A variance from so few samples calls for Student's t in place of the normal quantile.
        let student = StudentsT::new(0.0, 1.0, f64::from(SIMULATIONS)).ok()?;
        let widening = rounded((student.inverse_cdf(0.975) / Z95).powi(2), 2);
        Some(sums.iter().map(|sum| sum / f64::from(SIMULATIONS) * widening).collect())
    }

    /// The gradient of the log-likelihood, given each term's residual in points.
    fn gradient(&self, residuals: impl Iterator<Item = f64>) -> DVector<f64> {
        let mut gradient = DVector::zeros(self.size);
        for (term, residual) in self.terms.iter().zip(residuals) {
            for (row, sign) in self.design_row(term) {
                gradient[row] += sign * residual;
            }
        }
        gradient
    }

    fn sparse_information(&self, strengths: &[f64]) -> SparseInformation {
        let mut diagonal = DVector::zeros(self.size);
        let mut links = Vec::new();
        for term in &self.terms {
            let information = term.information(term.expected(strengths));
            for (row, _) in self.design_row(term) {
                diagonal[row] += information;
            }
            if let (Some(row), Some(column)) =
                (self.rows[term.pairing.a], self.rows[term.pairing.b])
            {
                links.push(Link { row, column, information });
            }
        }
        // A long chain of pairings takes a step for each player, and a well-mixed field a few dozen.
        let max_steps = 1000.max(200_000_000 / self.terms.len());
        SparseInformation { diagonal, links, max_steps }
    }

    /// A term's entries in the design matrix: the matrix row of each player that is not fixed, and
    /// its sign in their gap.
    fn design_row(&self, term: &Term) -> impl Iterator<Item = (usize, f64)> {
        let design_row = [(self.rows[term.pairing.a], 1.0), (self.rows[term.pairing.b], -1.0)];
        design_row.into_iter().filter_map(|(row, sign)| Some((row?, sign)))
    }

    /// The value in `by_row` of a term's player `a`, less that of `b`. A fixed player's is 0.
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
    let head = 0..size / 2;
    let tail = size / 2..size;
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
