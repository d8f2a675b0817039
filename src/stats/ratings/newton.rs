//! The likelihood of one group's games: its peak, by Newton's method, and how sharp that is.
//! Strengths are in log-odds.

use nalgebra::{DMatrix, DMatrixView, DVector};

use super::Meeting;
use super::graph::Graph;
use crate::stats::elo::{SCALE, to_score};

/// Keeps the matrix invertible where anchors force two opponents absurdly far apart.
const LEAST_CURVATURE: f64 = 1e-6;

pub struct Model<'a> {
    members: &'a [usize],
    /// Each player's row in the matrices, if its strength is to be found.
    rows: Vec<Option<usize>>,
    size: usize,
    terms: Vec<Term<'a>>,
}

/// A meeting, with the drawn game that is added to keep a sweep finite.
struct Term<'a> {
    meeting: &'a Meeting,
    /// Less than one game between players who both have over two opponents. Whole games would
    /// shrink the ratings of a large field, by a third at two games a pairing.
    virtual_games: f64,
    games: f64,
    points: f64,
}

impl Term<'_> {
    fn expected(&self, strengths: &[f64]) -> f64 {
        to_score(SCALE * (strengths[self.meeting.a] - strengths[self.meeting.b]))
    }

    fn curvature(&self, expected: f64) -> f64 {
        (self.games * expected * (1.0 - expected)).max(LEAST_CURVATURE)
    }
}

impl<'a> Model<'a> {
    /// The `members` of a group, of whom the `fixed` keep their strengths.
    pub fn new(graph: &Graph<'a>, members: &'a [usize], fixed: &[usize]) -> Self {
        let (mut rows, mut size, mut terms) = (vec![None; graph.players()], 0, Vec::new());
        for &player in members {
            if !fixed.contains(&player) {
                rows[player] = Some(size);
                size += 1;
            }
            for &meeting in graph.meetings(player).iter().filter(|meeting| meeting.a == player) {
                let opponents = graph.meetings(player).len().min(graph.meetings(meeting.b).len());
                let virtual_games = (2.0 / opponents as f64).min(1.0);
                let games = meeting.games() as f64 + virtual_games;
                let points = meeting.points() + virtual_games / 2.0;
                terms.push(Term { meeting, virtual_games, games, points });
            }
        }
        Self { members, rows, size, terms }
    }

    /// Moves `strengths` to where the games are likeliest.
    pub fn settle(&self, strengths: &mut [f64]) {
        let (mut inverse, mut drift) = (None, f64::INFINITY);
        for _ in 0..500 {
            // The inverse is the costly part, and serves until some gap has moved far.
            if drift > 0.3 {
                drop(inverse);
                (inverse, drift) = (self.inverse_curvature(strengths), 0.0);
            }
            let Some(inverse) = &inverse else { return };
            let mut gradient = DVector::zeros(self.size);
            for term in &self.terms {
                let surplus = term.points - term.games * term.expected(strengths);
                self.sides(term).for_each(|(row, sign)| gradient[row] += sign * surplus);
            }
            let step = inverse * gradient;
            let widest = self.terms.iter().map(|term| self.gap(term, step.as_slice()).abs());
            let widest = widest.fold(0.0, f64::max);
            if widest < 1e-11 {
                return;
            }
            // A logistic curvature changes by at most e^gap, so a step this long cannot overshoot.
            let length = libm::log1p(widest);
            drift += length;
            for &player in self.members {
                strengths[player] += self.rows[player].map_or(0.0, |at| step[at]) * length / widest;
            }
        }
    }

    /// The variance of each member's strength, from how the results really scatter. Lopsided
    /// results hardly scatter, so with any of those it is at least what independent wins and losses
    /// give.
    pub fn variances(&self, strengths: &[f64]) -> Vec<f64> {
        let inverse = self.inverse_curvature(strengths);
        let scatter =
            |term: &Term| term.meeting.scatter(term.expected(strengths)) + term.virtual_games / 4.0;
        let scatters: Vec<f64> = self.terms.iter().map(scatter).collect();
        let is_lopsided = |m: &Meeting| (m.points() / m.games() as f64 - 0.5).abs() > 0.4;
        let lopsided = self.terms.iter().any(|term| is_lopsided(term.meeting));
        let variance = |row: usize| {
            let Some(inverse) = &inverse else { return 1.0 / LEAST_CURVATURE };
            let column = &inverse.as_slice()[row * self.size..][..self.size];
            let parts = self.terms.iter().zip(&scatters);
            let observed: f64 = parts.map(|(term, s)| s * self.gap(term, column).powi(2)).sum();
            if lopsided { observed.max(column[row]) } else { observed }
        };
        self.members.iter().map(|&player| self.rows[player].map_or(0.0, variance)).collect()
    }

    /// The rows of a term's free players, with the sign of each one's part in their gap.
    fn sides(&self, term: &Term) -> impl Iterator<Item = (usize, f64)> {
        let sides = [(self.rows[term.meeting.a], 1.0), (self.rows[term.meeting.b], -1.0)];
        sides.into_iter().filter_map(|(row, sign)| Some((row?, sign)))
    }

    fn gap(&self, term: &Term, by_row: &[f64]) -> f64 {
        let of = |player: usize| self.rows[player].map_or(0.0, |row| by_row[row]);
        of(term.meeting.a) - of(term.meeting.b)
    }

    fn inverse_curvature(&self, strengths: &[f64]) -> Option<DMatrix<f64>> {
        let mut matrix = DMatrix::zeros(self.size, self.size);
        for term in &self.terms {
            let curvature = term.curvature(term.expected(strengths));
            for (row, sign) in self.sides(term) {
                for (column, other) in self.sides(term) {
                    matrix[(row, column)] += sign * other * curvature;
                }
            }
        }
        invert(matrix.as_view())
    }
}

/// Inverts a positive definite matrix by halves, which turns the work into matrix products. For
/// thousands of players, those are many times faster than nalgebra's unblocked factorization.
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
