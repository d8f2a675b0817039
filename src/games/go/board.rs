//! The stones on a Go board: what a stone captures, and whose area each point is.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::game_api::{Seat, go_point, go_point_name};
use crate::seed::{Purpose, derive};

/// The least and the greatest side of a board.
pub const MIN_SIZE: u8 = 5;
pub const MAX_SIZE: u8 = 25;

const MAX_POINTS: usize = (MAX_SIZE as usize).pow(2);

/// A square board. A point is an index that counts by rows from the bottom left.
#[derive(Clone, Debug)]
pub struct Board {
    pub size: usize,
    /// The owner of the stone on each point.
    pub stones: Vec<Option<Seat>>,
    /// The Zobrist key of the stones.
    pub key: u64,
}

/// What a stone would do if it were played.
pub struct Placement {
    pub point: usize,
    seat: Seat,
    captured: Vec<usize>,
    /// The board's Zobrist key afterwards.
    pub key: u64,
}

/// The Zobrist key of one stone.
fn stone_key(point: usize, seat: Seat) -> u64 {
    static KEYS: LazyLock<Vec<u64>> = LazyLock::new(|| {
        (0..2 * MAX_POINTS as u64).map(|index| derive(0, Purpose::Move, index)).collect()
    });
    KEYS[2 * point + seat.index()]
}

impl Board {
    pub fn new(size: usize) -> Self {
        Self { size, stones: vec![None; size * size], key: 0 }
    }

    pub fn is_empty(&self, point: usize) -> bool {
        self.stones[point].is_none()
    }

    /// The point with a name such as `D4`, if the board has it.
    pub fn point_named(&self, name: &str) -> Option<usize> {
        let (column, row) = go_point(name)?;
        let [column, row] = [column, row].map(usize::from);
        (column < self.size && row < self.size).then_some(row * self.size + column)
    }

    pub fn name_of(&self, point: usize) -> String {
        go_point_name(point % self.size, point / self.size)
    }

    fn neighbours(&self, point: usize) -> impl Iterator<Item = usize> + use<> {
        let size = self.size;
        let column = point % size;
        let row = point / size;

        let left = (column > 0).then(|| point - 1);
        let down = (row > 0).then(|| point - size);
        let right = (column + 1 < size).then_some(point + 1);
        let up = (row + 1 < size).then_some(point + size);
        [left, down, right, up].into_iter().flatten()
    }

    /// The connected points that hold what `start` does: a group of stones, or an empty region.
    /// Gives up with `None` as soon as `give_up_at` is true of a point on the region's border.
    fn region(&self, start: usize, give_up_at: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
        let mut region = Vec::with_capacity(2 * self.size);
        let mut is_in_region = [false; MAX_POINTS];
        region.push(start);
        is_in_region[start] = true;

        let mut visited = 0;
        while let Some(&point) = region.get(visited) {
            for neighbour in self.neighbours(point) {
                if self.stones[neighbour] != self.stones[start] {
                    if give_up_at(neighbour) {
                        return None;
                    }
                } else if !is_in_region[neighbour] {
                    is_in_region[neighbour] = true;
                    region.push(neighbour);
                }
            }
            visited += 1;
        }
        Some(region)
    }

    /// The chain of stones, or the empty region, that `point` is part of.
    pub fn connected(&self, point: usize) -> Vec<usize> {
        self.region(point, |_| false).unwrap_or_default()
    }

    /// The group that includes `stone`, if it has no liberty other than `liberty`.
    fn group_in_atari(&self, stone: usize, liberty: usize) -> Option<Vec<usize>> {
        let is_other_liberty = |border| border != liberty && self.is_empty(border);
        // Most stones have a liberty of their own, which spares the walk over their group.
        if self.neighbours(stone).any(is_other_liberty) {
            return None;
        }
        self.region(stone, is_other_liberty)
    }

    /// What a stone of `seat` would do on the empty `point`. `None` if that is suicide.
    pub fn try_stone(&self, point: usize, seat: Seat) -> Option<Placement> {
        let mut captured = Vec::new();
        let mut has_liberty = false;
        for neighbour in self.neighbours(point) {
            match self.stones[neighbour] {
                None => has_liberty = true,
                Some(owner) if owner == seat => {
                    has_liberty = has_liberty || self.group_in_atari(neighbour, point).is_none();
                }
                Some(_) => {
                    if !captured.contains(&neighbour)
                        && let Some(group) = self.group_in_atari(neighbour, point)
                    {
                        captured.extend(group);
                    }
                }
            }
        }
        if !has_liberty && captured.is_empty() {
            return None;
        }

        let mut key = self.key ^ stone_key(point, seat);
        for &stone in &captured {
            key ^= stone_key(stone, seat.other());
        }
        Some(Placement { point, seat, captured, key })
    }

    /// Plays a stone that [`Board::try_stone`] has tried on this position.
    pub fn place(&mut self, placement: Placement) {
        for stone in placement.captured {
            self.stones[stone] = None;
        }
        self.stones[placement.point] = Some(placement.seat);
        self.key = placement.key;
    }

    /// By seat, the empty points that reach only that seat's stones.
    pub fn territories(&self) -> [BTreeSet<usize>; 2] {
        let mut territories = [BTreeSet::new(), BTreeSet::new()];
        let mut is_counted = vec![false; self.stones.len()];
        for point in 0..self.stones.len() {
            if !self.is_empty(point) || is_counted[point] {
                continue;
            }
            let region = self.connected(point);
            for &empty in &region {
                is_counted[empty] = true;
            }
            if let Some(seat) = self.territory_owner(&region) {
                territories[seat.index()].extend(region);
            }
        }
        territories
    }

    /// The side whose stones alone touch an empty `region`.
    fn territory_owner(&self, region: &[usize]) -> Option<Seat> {
        let neighbours = region.iter().flat_map(|&point| self.neighbours(point));
        let mut owners = neighbours.filter_map(|point| self.stones[point]);
        let first = owners.next()?;
        owners.all(|owner| owner == first).then_some(first)
    }
}
