//! The probability map of [`View::density`], and the bot that shoots at its highest weight.
//!
//! A window is a run of cells where a ship could lie. All the windows of one length and direction
//! are found at once, as a bitboard of their first cells, and added to bit-sliced counters. Only
//! the few that hold a hit are visited one by one.

use super::bitboard::{Bitboard, MAX_WORDS, SMALL_WORDS};
use super::rng::FastRng;
use super::rules::MAX_FLEET_CELLS;
use super::{Cell, View};

/// The extra weight of a window that holds one hit.
const HIT_BONUS: u64 = 1000;

/// How many bits a cell's counter needs under the presets, and under any rules.
const SMALL_COUNT_BITS: usize = 6;
const MAX_COUNT_BITS: usize = 9;

// A cell lies in at most two windows for each cell of the fleet. So no counter overflows, and no
// count outweighs the bonus for a hit.
const _: () =
    assert!(2 * MAX_FLEET_CELLS < 1 << MAX_COUNT_BITS && 1 << MAX_COUNT_BITS <= HIT_BONUS);

pub fn map(view: &View) -> Vec<Vec<u64>> {
    if fits_small_counters(view) {
        rows::<SMALL_WORDS, SMALL_COUNT_BITS>(view)
    } else {
        rows::<MAX_WORDS, MAX_COUNT_BITS>(view)
    }
}

pub fn shot(view: &View, rng: &mut FastRng) -> Cell {
    if fits_small_counters(view) {
        rng.pick_cell(view, best_targets::<SMALL_WORDS, SMALL_COUNT_BITS>(view))
    } else {
        rng.pick_cell(view, best_targets::<MAX_WORDS, MAX_COUNT_BITS>(view))
    }
}

fn fits_small_counters(view: &View) -> bool {
    view.rules().grid().is_small()
        && 2 * view.afloat().iter().sum::<usize>() < 1 << SMALL_COUNT_BITS
}

fn rows<const W: usize, const D: usize>(view: &View) -> Vec<Vec<u64>> {
    let mut weights = [[0; 64]; W];
    let (weights, unshot) = (weights.as_flattened_mut(), view.unshot.truncate::<W>());
    for (digit, cells) in Counts::<W, D>::of(view).0.into_iter().enumerate() {
        (cells & unshot).indices().for_each(|index| weights[index] += 1 << digit);
    }
    add_hit_bonuses::<W>(view, weights);
    let rules = view.rules();
    weights.chunks(rules.width()).take(rules.height()).map(<[u64]>::to_vec).collect()
}

/// The targets of the greatest weight.
fn best_targets<const W: usize, const D: usize>(view: &View) -> Bitboard<W> {
    let mut best = view.targets();
    if !view.hits.truncate::<W>().is_empty() {
        let mut bonuses = [[0; 64]; W];
        let bonuses = bonuses.as_flattened_mut();
        best =
            add_hit_bonuses::<W>(view, bonuses).max_by_score(|index| bonuses[index]).or_else(best);
    }
    let digits = Counts::<W, D>::of(view).0;
    digits.into_iter().rev().fold(best, |best, digit| (best & digit).or_else(best))
}

/// Bit-sliced counters of how many windows each cell lies in. Bitboard `i` holds bit `i` of every
/// cell's count.
struct Counts<const W: usize, const D: usize>([Bitboard<W>; D]);

impl<const W: usize, const D: usize> Counts<W, D> {
    #[inline(always)]
    fn of(view: &View) -> Self {
        let grid = view.rules().grid();
        let (width, has_right) = (grid.width, grid.has_right.truncate());
        let mut counts = Self([Bitboard::EMPTY; D]);
        let (mut across, mut down, mut reached) =
            (view.possible.truncate(), view.possible.truncate(), 1);
        for &length in view.afloat().iter().rev() {
            while reached < length {
                across = across & across.shift_down(1) & has_right;
                down = down & down.shift_down(width);
                reached += 1;
            }
            // A window of one cell is the same either way, and counts once.
            let mut cells = (across, if length > 1 { down } else { Bitboard::EMPTY });
            for _ in 0..length {
                counts.add(cells.0, cells.1);
                cells = (cells.0.shift_up(1), cells.1.shift_up(width));
            }
        }
        counts
    }

    /// Adds 1 to the cells of each set.
    #[inline(always)]
    fn add(&mut self, one: Bitboard<W>, other: Bitboard<W>) {
        let mut carry = (one & other) | (self.0[0] & (one ^ other));
        self.0[0] = self.0[0] ^ one ^ other;
        for digit in &mut self.0[1..] {
            (*digit, carry) = (*digit ^ carry, *digit & carry);
        }
    }
}

/// Adds the bonus of each window that holds a hit to the weights of its unshot cells, and returns
/// those cells.
fn add_hit_bonuses<const W: usize>(view: &View, weights: &mut [u64]) -> Bitboard<W> {
    let (grid, hits) = (view.rules().grid(), view.hits.truncate::<W>());
    let mut with_bonus = Bitboard::EMPTY;
    for (step, has_next) in [(1, grid.has_right.truncate()), (grid.width, grid.all.truncate())] {
        let (mut starts, mut over_hits, mut reached) = (view.possible.truncate(), hits, 1);
        for ships in view.afloat().chunk_by(|a, b| a == b).rev() {
            let length = ships[0];
            while reached < length {
                starts = starts & starts.shift_down(step) & has_next;
                over_hits = over_hits | over_hits.shift_down(step);
                reached += 1;
            }
            for start in (starts & over_hits).indices() {
                let cells = (0..length).map(|along| start + along * step);
                let hit_count = cells.clone().filter(|&index| hits.contains(index)).count();
                let bonus = HIT_BONUS * (ships.len() * hit_count.pow(3)) as u64;
                for index in cells {
                    weights[index] += bonus;
                    with_bonus.insert(index);
                }
            }
        }
    }
    hits.indices().for_each(|index| weights[index] = 0);
    with_bonus - hits
}
