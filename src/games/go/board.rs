//! The stones: captures and area.

use std::sync::LazyLock;

use crate::game_api::Seat;
use crate::seed::{Purpose, derive};

/// Points count by rows from the bottom left.
#[derive(Clone, Debug)]
pub struct Board {
    pub size: usize,
    pub stones: Vec<Option<Seat>>,
    /// The Zobrist key of the stones.
    pub key: u64,
}

/// What a stone would do.
pub struct Placement {
    point: usize,
    seat: Seat,
    captured: Vec<usize>,
    pub key: u64,
}

fn stone_key(point: usize, seat: Seat) -> u64 {
    static KEYS: LazyLock<Vec<u64>> =
        LazyLock::new(|| (0..2 * 25 * 25).map(|at| derive(0, Purpose::Move, at)).collect());
    KEYS[2 * point + seat.index()]
}

impl Board {
    pub fn new(size: usize) -> Self {
        Self { size, stones: vec![None; size * size], key: 0 }
    }

    fn neighbours(&self, point: usize) -> impl Iterator<Item = usize> + use<> {
        let (size, x, y) = (self.size, point % self.size, point / self.size);
        let [left, down] = [(x > 0).then(|| point - 1), (y > 0).then(|| point - size)];
        let [right, up] =
            [(x + 1 < size).then_some(point + 1), (y + 1 < size).then_some(point + size)];
        [left, down, right, up].into_iter().flatten()
    }

    /// The connected points that hold what `start` does, unless `stop` is true of one beside them.
    fn region(&self, start: usize, mut stop: impl FnMut(usize) -> bool) -> Option<Vec<usize>> {
        let (mut region, mut next) = (vec![start], 0);
        while let Some(&point) = region.get(next) {
            for beside in self.neighbours(point) {
                if self.stones[beside] != self.stones[start] {
                    if stop(beside) {
                        return None;
                    }
                } else if !region.contains(&beside) {
                    region.push(beside);
                }
            }
            next += 1;
        }
        Some(region)
    }

    /// A stone on the empty `point`. `None` if that is suicide.
    pub fn try_stone(&self, point: usize, seat: Seat) -> Option<Placement> {
        let (mut captured, mut has_liberty) = (Vec::new(), false);
        for beside in self.neighbours(point) {
            let in_atari = || self.region(beside, |at| at != point && self.stones[at].is_none());
            match self.stones[beside] {
                None => has_liberty = true,
                Some(own) if own == seat => has_liberty = has_liberty || in_atari().is_none(),
                Some(_) if captured.contains(&beside) => {}
                Some(_) => captured.extend(in_atari().unwrap_or_default()),
            }
        }
        let with_stone = self.key ^ stone_key(point, seat);
        let key = captured.iter().fold(with_stone, |key, &at| key ^ stone_key(at, seat.other()));
        (has_liberty || !captured.is_empty()).then_some(Placement { point, seat, captured, key })
    }

    pub fn place(&mut self, Placement { point, seat, captured, key }: Placement) {
        captured.into_iter().for_each(|at| self.stones[at] = None);
        (self.stones[point], self.key) = (Some(seat), key);
    }

    /// Black's area less White's. An area is a side's stones, and the empty points that reach only those.
    pub fn area_lead(&self) -> i32 {
        let (mut lead, mut is_counted) = (0, vec![false; self.stones.len()]);
        for point in 0..self.stones.len() {
            if let Some(seat) = self.stones[point] {
                lead += [1, -1][seat.index()];
            } else if !is_counted[point] {
                let mut reaches = [0, 0];
                let region = self.region(point, |at| {
                    self.stones[at].iter().for_each(|seat| reaches[seat.index()] = 1);
                    false
                });
                for at in region.unwrap_or_default() {
                    (is_counted[at], lead) = (true, lead + reaches[0] - reaches[1]);
                }
            }
        }
        lead
    }
}
