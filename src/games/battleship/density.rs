//! The probability map of [`View::density`], and the bot that shoots at its peak.
//!
//! All the windows of one length and direction are found at once, as the set of their first cells,
//! and counted into every cell at once. Only the few that hold a hit are visited one by one.

use super::bits::{Bits, NARROW, WIDE};
use super::dice::Dice;
use super::rules::MAX_FLEET_CELLS;
use super::{Cell, View};

/// What a window gains from one hit.
const FAVOUR: u64 = 1000;

/// The binary digits of a count under the presets, and under any rules.
const FEW_DIGITS: usize = 6;
const MANY_DIGITS: usize = 9;

// A cell lies in at most two windows for each cell of the fleet. So every count has its digits,
// and no count outweighs a hit.
const _: () = assert!(2 * MAX_FLEET_CELLS < 1 << MANY_DIGITS && 1 << MANY_DIGITS <= FAVOUR);

pub fn map(view: &View) -> Vec<Vec<u64>> {
    if is_small(view) { rows::<NARROW, FEW_DIGITS>(view) } else { rows::<WIDE, MANY_DIGITS>(view) }
}

pub fn shot(view: &View, dice: &mut Dice) -> Cell {
    if is_small(view) {
        dice.shot(view, peak::<NARROW, FEW_DIGITS>(view))
    } else {
        dice.shot(view, peak::<WIDE, MANY_DIGITS>(view))
    }
}

fn is_small(view: &View) -> bool {
    view.rules().grid().is_narrow() && 2 * view.afloat().iter().sum::<usize>() < 1 << FEW_DIGITS
}

fn rows<const W: usize, const D: usize>(view: &View) -> Vec<Vec<u64>> {
    let mut weights = [[0; 64]; W];
    let (weights, unshot) = (weights.as_flattened_mut(), view.unshot.cut::<W>());
    for (digit, cells) in Counts::<W, D>::of(view).0.into_iter().enumerate() {
        (cells & unshot).indices().for_each(|index| weights[index] += 1 << digit);
    }
    favour::<W>(view, weights);
    let rules = view.rules();
    weights.chunks(rules.width()).take(rules.height()).map(<[u64]>::to_vec).collect()
}

/// The targets of the greatest weight.
fn peak<const W: usize, const D: usize>(view: &View) -> Bits<W> {
    let mut best = view.targets();
    if !view.hits.cut::<W>().is_empty() {
        let mut gains = [[0; 64]; W];
        let gains = gains.as_flattened_mut();
        best = favour::<W>(view, gains).highest(|index| gains[index]).or_else(best);
    }
    let digits = Counts::<W, D>::of(view).0;
    digits.into_iter().rev().fold(best, |best, digit| (best & digit).or_else(best))
}

/// How many windows each cell lies in: for each binary digit, the cells where it is 1.
struct Counts<const W: usize, const D: usize>([Bits<W>; D]);

impl<const W: usize, const D: usize> Counts<W, D> {
    #[inline(always)]
    fn of(view: &View) -> Self {
        let grid = view.rules().grid();
        let (width, has_right) = (grid.width, grid.has_right.cut());
        let mut counts = Self([Bits::EMPTY; D]);
        let (mut across, mut down, mut reached) = (view.room.cut(), view.room.cut(), 1);
        for &length in view.afloat().iter().rev() {
            while reached < length {
                across = across & across.back(1) & has_right;
                down = down & down.back(width);
                reached += 1;
            }
            // A window of one cell is the same either way, and counts once.
            let mut cells = (across, if length > 1 { down } else { Bits::EMPTY });
            for _ in 0..length {
                counts.add(cells.0, cells.1);
                cells = (cells.0.forward(1), cells.1.forward(width));
            }
        }
        counts
    }

    /// Adds 1 to the cells of each set.
    #[inline(always)]
    fn add(&mut self, one: Bits<W>, other: Bits<W>) {
        let mut carry = (one & other) | (self.0[0] & (one ^ other));
        self.0[0] = self.0[0] ^ one ^ other;
        for digit in &mut self.0[1..] {
            (*digit, carry) = (*digit ^ carry, *digit & carry);
        }
    }
}

/// Adds what windows gain from their hits to the weights of unshot cells, and returns those cells.
fn favour<const W: usize>(view: &View, weights: &mut [u64]) -> Bits<W> {
    let (grid, hits) = (view.rules().grid(), view.hits.cut::<W>());
    let mut favoured = Bits::EMPTY;
    for (step, has_next) in [(1, grid.has_right.cut()), (grid.width, grid.all.cut())] {
        let (mut starts, mut over_hits, mut reached) = (view.room.cut(), hits, 1);
        for ships in view.afloat().chunk_by(|a, b| a == b).rev() {
            let length = ships[0];
            while reached < length {
                starts = starts & starts.back(step) & has_next;
                over_hits = over_hits | over_hits.back(step);
                reached += 1;
            }
            for start in (starts & over_hits).indices() {
                let cells = (0..length).map(|along| start + along * step);
                let held = cells.clone().filter(|&index| hits.has(index)).count();
                let gain = FAVOUR * (ships.len() * held.pow(3)) as u64;
                for index in cells {
                    weights[index] += gain;
                    favoured.insert(index);
                }
            }
        }
    }
    hits.indices().for_each(|index| weights[index] = 0);
    favoured - hits
}
