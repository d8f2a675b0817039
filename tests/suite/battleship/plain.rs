//! A plain implementation of the probability map, cell by cell, from a view's public methods. The
//! tests compare the results of `density` with it, and the benchmark compares their speed.

use rungs::games::battleship::{Answer, Cell, Touching, View};

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unknown,
    Hit,
    /// A miss or a sunk ship.
    Blocked,
    /// Not shot at, but next to a sunk ship that no other may touch.
    BesideSunk,
}

pub struct Board {
    width: usize,
    height: usize,
    marks: Vec<Mark>,
    afloat: Vec<usize>,
}

impl Board {
    pub fn of(view: &View) -> Self {
        let (width, height) = (view.rules().width(), view.rules().height());
        let answer = |column, row| Cell::new(column, row).and_then(|cell| view.answer(cell));
        let beside_sunk = |column: usize, row: usize| {
            (column.saturating_sub(1)..=column + 1).any(|column| {
                (row.saturating_sub(1)..=row + 1)
                    .any(|row| matches!(answer(column, row), Some(Answer::Sunk(_))))
            })
        };
        let apart = view.rules().touching() == Touching::Forbidden;
        let mark = |column, row| match answer(column, row) {
            Some(Answer::Hit) => Mark::Hit,
            Some(_) => Mark::Blocked,
            None if apart && beside_sunk(column, row) => Mark::BesideSunk,
            None => Mark::Unknown,
        };
        let marks = (0..width * height).map(|at| mark(at % width, at / width)).collect();
        Self { width, height, marks, afloat: view.afloat().to_vec() }
    }

    /// The weights, row after row.
    pub fn weights(&self) -> Vec<u64> {
        let mut weights = vec![0; self.marks.len()];
        for &length in &self.afloat {
            for row in 0..self.height {
                for column in 0..self.width {
                    let start = row * self.width + column;
                    if column + length <= self.width {
                        self.add_window(&mut weights, start, 1, length);
                    }
                    if length > 1 && row + length <= self.height {
                        self.add_window(&mut weights, start, self.width, length);
                    }
                }
            }
        }
        weights
    }

    fn add_window(&self, weights: &mut [u64], start: usize, step: usize, length: usize) {
        let mut hits = 0;
        for along in 0..length {
            match self.marks[start + along * step] {
                Mark::Unknown => {}
                Mark::Hit => hits += 1,
                Mark::Blocked | Mark::BesideSunk => return,
            }
        }
        for along in 0..length {
            if self.marks[start + along * step] == Mark::Unknown {
                weights[start + along * step] += 1 + 1000 * hits * hits * hits;
            }
        }
    }

    /// The cells of the greatest weight.
    pub fn peak(&self) -> Vec<Cell> {
        let weights = self.weights();
        let most = weights.iter().copied().max().unwrap();
        let peak = (0..weights.len()).filter(|&at| weights[at] == most);
        peak.map(|at| Cell::new(at % self.width, at / self.width).unwrap()).collect()
    }
}
