//! The probability map of [`View::density`], and the shot at its greatest weight.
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
const _: () = assert!(2 * MAX_FLEET_CELLS < 1 << MAX_COUNT_BITS);
const _: () = assert!(1 << MAX_COUNT_BITS <= HIT_BONUS);

impl View {
    /// The probability map: a weight for each cell, in rows from the top.
    ///
    /// A window of each unsunk ship's length slides along every row and column. It is skipped if it
    /// holds a miss, a sunk ship or, where ships may not touch, a cell around a sunk ship.
    /// Otherwise it adds `1 + 1000 * h³` to each of its cells, where `h` is the number of hits that
    /// it holds. A cell that has been shot at weighs 0.
    ///
    /// ```
    /// use rungs::games::battleship::{AfterHit, Rules, Touching, View};
    ///
    /// let row = Rules::new(10, 1, &[3, 2], Touching::Allowed, AfterHit::Pass)?;
    /// assert_eq!(View::new(&row).density(), [[2, 4, 5, 5, 5, 5, 5, 5, 4, 2]]);
    /// # Ok::<(), rungs::Error>(())
    /// ```
    pub fn density(&self) -> Vec<Vec<u64>> {
        if fits_small_counters(self) {
            weights_by_row::<SMALL_WORDS, SMALL_COUNT_BITS>(self)
        } else {
            weights_by_row::<MAX_WORDS, MAX_COUNT_BITS>(self)
        }
    }
}

/// A random one of the targets that have the greatest weight.
pub fn best_shot(view: &View, rng: &mut FastRng) -> Cell {
    let grid = view.rules().grid();
    if fits_small_counters(view) {
        rng.pick_cell(grid, best_targets::<SMALL_WORDS, SMALL_COUNT_BITS>(view))
    } else {
        rng.pick_cell(grid, best_targets::<MAX_WORDS, MAX_COUNT_BITS>(view))
    }
}

fn fits_small_counters(view: &View) -> bool {
    let cells_afloat: usize = view.afloat().iter().sum();
    view.rules().grid().is_small() && 2 * cells_afloat < 1 << SMALL_COUNT_BITS
}

/// The probability map, computed with bitboards of `W` words and counters of `BITS` bits.
fn weights_by_row<const W: usize, const BITS: usize>(view: &View) -> Vec<Vec<u64>> {
    let mut weights = [[0; 64]; W];
    let weights = weights.as_flattened_mut();
    let unshot = view.unshot.truncate::<W>();
    for (bit, cells) in WindowCounts::<W, BITS>::of(view).planes.into_iter().enumerate() {
        for index in (cells & unshot).indices() {
            weights[index] += 1 << bit;
        }
    }
    add_hit_bonuses::<W>(view, weights);

    let rules = view.rules();
    weights.chunks(rules.width()).take(rules.height()).map(<[u64]>::to_vec).collect()
}

/// The targets of the greatest weight, found without adding up any cell's weight.
fn best_targets<const W: usize, const BITS: usize>(view: &View) -> Bitboard<W> {
    let mut best = view.targets();

    // Any difference in the bonuses for hits outweighs the counts.
    if !view.hits.truncate::<W>().is_empty() {
        let mut bonuses = [[0; 64]; W];
        let bonuses = bonuses.as_flattened_mut();
        let with_bonus = add_hit_bonuses::<W>(view, bonuses);
        best = with_bonus.max_by_score(|index| bonuses[index]).or_else(best);
    }

    // From the counts' highest bit down, keep the cells that have the bit, if any has it.
    for plane in WindowCounts::<W, BITS>::of(view).planes.into_iter().rev() {
        best = (best & plane).or_else(best);
    }
    best
}

/// Bit-sliced counters of how many windows each cell lies in.
struct WindowCounts<const W: usize, const BITS: usize> {
    /// Plane `i` holds bit `i` of every cell's count.
    planes: [Bitboard<W>; BITS],
}

impl<const W: usize, const BITS: usize> WindowCounts<W, BITS> {
    #[inline(always)]
    fn of(view: &View) -> Self {
        let grid = view.rules().grid();
        let width = grid.width;
        let has_right = grid.has_right.truncate();
        let mut counts = Self { planes: [Bitboard::EMPTY; BITS] };

        // The first cells of the windows of `window_length`, which grows from ship to ship.
        let mut starts_across = view.possible.truncate();
        let mut starts_down = view.possible.truncate();
        let mut window_length = 1;
        for &ship_length in view.afloat().iter().rev() {
            while window_length < ship_length {
                starts_across = starts_across & starts_across.shift_down(1) & has_right;
                starts_down = starts_down & starts_down.shift_down(width);
                window_length += 1;
            }

            // Count the first cell of every window, then the second, and so on. A window of one
            // cell is the same either way, and counts once.
            let mut across = starts_across;
            let mut down = if ship_length > 1 { starts_down } else { Bitboard::EMPTY };
            for _ in 0..ship_length {
                counts.add(across, down);
                across = across.shift_up(1);
                down = down.shift_up(width);
            }
        }
        counts
    }

    /// Adds 1 to the cells of each set: a full adder on the lowest plane, and then a ripple carry.
    #[inline(always)]
    fn add(&mut self, one: Bitboard<W>, other: Bitboard<W>) {
        let lowest = self.planes[0];
        let mut carry = (one & other) | (lowest & (one ^ other));
        self.planes[0] = lowest ^ one ^ other;
        for plane in &mut self.planes[1..] {
            let next_carry = *plane & carry;
            *plane = *plane ^ carry;
            carry = next_carry;
        }
    }
}

/// Adds the bonus of each window that holds a hit to the weights of its unshot cells, and returns
/// those cells.
fn add_hit_bonuses<const W: usize>(view: &View, weights: &mut [u64]) -> Bitboard<W> {
    let grid = view.rules().grid();
    let hits = view.hits.truncate::<W>();
    let mut with_bonus = Bitboard::EMPTY;

    // Across and then down: the step to a window's next cell, and the cells that may take it.
    for (step, has_next) in [(1, grid.has_right.truncate()), (grid.width, grid.all.truncate())] {
        // The first cells of the windows of `window_length`, and of the runs that reach a hit.
        let mut starts = view.possible.truncate();
        let mut reaches_a_hit = hits;
        let mut window_length = 1;
        for equal_ships in view.afloat().chunk_by(usize::eq).rev() {
            let ship_length = equal_ships[0];
            while window_length < ship_length {
                starts = starts & starts.shift_down(step) & has_next;
                reaches_a_hit = reaches_a_hit | reaches_a_hit.shift_down(step);
                window_length += 1;
            }

            for start in (starts & reaches_a_hit).indices() {
                let cells = (0..ship_length).map(|along| start + along * step);
                let hit_count = cells.clone().filter(|&index| hits.contains(index)).count();
                let bonus = HIT_BONUS * (equal_ships.len() * hit_count.pow(3)) as u64;
                for index in cells {
                    weights[index] += bonus;
                    with_bonus.insert(index);
                }
            }
        }
    }

    for index in hits.indices() {
        weights[index] = 0;
    }
    with_bonus - hits
}
