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

fn answer(view: &View, column: usize, row: usize) -> Option<Answer> {
    view.answer(Cell::new(column, row)?)
}

/// Whether a sunk ship lies on one of the cells around this one, corners included.
fn is_beside_sunk(view: &View, column: usize, row: usize) -> bool {
    for near_column in column.saturating_sub(1)..=column + 1 {
        for near_row in row.saturating_sub(1)..=row + 1 {
            if matches!(answer(view, near_column, near_row), Some(Answer::Sunk(_))) {
                return true;
            }
        }
    }
    false
}

/// What a view shows, as a mark on each cell.
pub struct Board {
    width: usize,
    height: usize,
    marks: Vec<Mark>,
    afloat: Vec<usize>,
}

impl Board {
    pub fn of(view: &View) -> Self {
        let width = view.rules().width();
        let height = view.rules().height();
        let keeps_apart = view.rules().touching() == Touching::Forbidden;

        let mut marks = Vec::new();
        for row in 0..height {
            for column in 0..width {
                marks.push(match answer(view, column, row) {
                    Some(Answer::Hit) => Mark::Hit,
                    Some(_) => Mark::Blocked,
                    None if keeps_apart && is_beside_sunk(view, column, row) => Mark::BesideSunk,
                    None => Mark::Unknown,
                });
            }
        }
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

    /// Adds the weight of a run of `length` cells, `step` apart, to its unshot cells, if a ship
    /// could lie there.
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
        let peak = (0..weights.len()).filter(|&index| weights[index] == most);
        peak.map(|index| Cell::new(index % self.width, index / self.width).unwrap()).collect()
    }
}
