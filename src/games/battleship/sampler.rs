//! The `sampler` bot, a Monte Carlo search. It samples fleet layouts that agree with the answers to
//! its shots, and shoots at the cell that most of them cover.
//!
//! A node is one placement tried for one ship, and every placement that it looks at is counted. So
//! at one node it is little better than a random shot, and all of its strength comes from its
//! budget.

use super::bitboard::Bitboard;
use super::grid::{Placement, Placements};
use super::rng::FastRng;
use super::rules::MAX_SHIPS;
use super::{Battleship, Cell, Ship, View, softmax};
use crate::game_api::{Choice, Player, Request};

/// The budget of a request that sets no limit at all.
const DEFAULT_NODES: u64 = 10_000;

/// A layout is abandoned if placing one ship takes more than this many tries for each placement
/// available.
const TRIES_PER_PLACEMENT: u64 = 2;

/// The weight of a complete layout when there is no hit.
const BASE_WEIGHT: u64 = 1 << 24;

/// The bounds on the weight of any complete layout.
const MIN_WEIGHT: u128 = 1 << 8;
const MAX_WEIGHT: u128 = 1 << 32;

/// The weight of a layout that was abandoned. It is so low that it only breaks ties.
const INCOMPLETE_WEIGHT: u64 = 1;

// `LayoutSampler::place_fleet` keeps a bit for each ship in a `u64`.
const _: () = assert!(MAX_SHIPS <= 64);

#[derive(Clone)]
pub struct Sampler;

impl Player<Battleship> for Sampler {
    fn choose(&mut self, view: &View, request: &Request) -> Choice<Cell> {
        match view.rules().placements() {
            Placements::Small(by_length) => choose(by_length, view, request),
            Placements::Large(by_length) => choose(by_length, view, request),
        }
    }
}

/// Chooses a shot, with bitboards of `W` words.
fn choose<const W: usize>(
    placements_by_length: &[Vec<Placement<W>>],
    view: &View,
    request: &Request,
) -> Choice<Cell> {
    let limits = request.limits;
    let max_layouts = limits.depth.map_or(u64::MAX, u64::from);
    let budget = match limits.nodes {
        Some(nodes) => nodes,
        None if limits.depth.is_some() => u64::MAX,
        None => DEFAULT_NODES,
    };
    let random = BudgetedRng { rng: FastRng::new(request.seed), nodes_left: budget };
    let mut sampler = LayoutSampler::new(placements_by_length, view, random);

    // For each cell, the total weight of the layouts that cover it.
    let mut weights = [[0u64; 64]; W];
    let weights = weights.as_flattened_mut();
    let grid = view.rules().grid();
    for _ in 0..max_layouts {
        if sampler.random.nodes_left == 0 || view.afloat().is_empty() {
            break;
        }
        let layout_weight = sampler.place_fleet().unwrap_or(INCOMPLETE_WEIGHT);
        for ship in sampler.layout.drain(..) {
            let bow = grid.index(ship.bow);
            let step = if ship.is_vertical() { grid.width } else { 1 };
            for along in 0..ship.length() {
                let weight = &mut weights[bow + along * step];
                *weight = weight.saturating_add(layout_weight);
            }
        }
    }

    let nodes = budget - sampler.random.nodes_left;
    if let Some(softmax) = softmax::of(request)
        && let Some(shot) = softmax::shot(softmax, view, weights)
    {
        return Choice::new(shot, nodes);
    }
    let best = view.targets::<W>().max_by_score(|index| weights[index]);
    Choice::new(sampler.random.rng.pick_cell(grid, best), nodes)
}

/// The random number generator, and what is left of the node budget.
struct BudgetedRng {
    rng: FastRng,
    nodes_left: u64,
}

impl BudgetedRng {
    /// Calls `attempt` until it succeeds, at one node a call, and adds the calls to `rate`. Gives
    /// up when the budget is spent, or after [`TRIES_PER_PLACEMENT`] times `choices` calls.
    #[inline(always)]
    fn find<T>(
        &mut self,
        choices: usize,
        rate: &mut SuccessRate,
        mut attempt: impl FnMut(&mut FastRng) -> Option<T>,
    ) -> Option<T> {
        let max_tries = self.nodes_left.min(TRIES_PER_PLACEMENT * choices as u64);
        let mut tries = 0;
        let mut found = None;
        while found.is_none() && tries < max_tries {
            tries += 1;
            found = attempt(&mut self.rng);
        }

        self.nodes_left -= tries;
        rate.tries += tries;
        rate.successes += u64::from(found.is_some());
        found
    }
}

/// How often one kind of attempt has succeeded during this move.
#[derive(Clone, Copy)]
struct SuccessRate {
    tries: u64,
    successes: u64,
}

impl SuccessRate {
    /// A rate starts from one success, so that it is never zero.
    const INITIAL: Self = Self { tries: 1, successes: 1 };
}

/// An enemy ship that is afloat, and so has to be placed in each layout.
struct HiddenShip<'a, const W: usize> {
    placements: &'a [Placement<W>],
    /// How often a random placement is clear of the hits and of the other ships.
    clear_rate: SuccessRate,
}

/// A hit on a ship that is afloat, which each layout has to cover.
struct OpenHit {
    /// The index of the cell.
    cell: usize,
    /// How often a random placement of a random ship covers the cell.
    cover_rate: SuccessRate,
}

/// Draws layouts of the ships that are afloat, for one move.
struct LayoutSampler<'a, const W: usize> {
    ships: Vec<HiddenShip<'a, W>>,
    open_hits: Vec<OpenHit>,
    /// The cells of `open_hits`.
    hit_cells: Bitboard<W>,
    /// Where no ship afloat can lie.
    impossible: Bitboard<W>,
    random: BudgetedRng,
    /// The ships that have been placed in the current layout.
    layout: Vec<Ship>,
}

impl<'a, const W: usize> LayoutSampler<'a, W> {
    fn new(
        placements_by_length: &'a [Vec<Placement<W>>],
        view: &View,
        random: BudgetedRng,
    ) -> Self {
        let ships = view.afloat().iter().map(|&length| HiddenShip {
            placements: &placements_by_length[length],
            clear_rate: SuccessRate::INITIAL,
        });
        let hit_cells = view.hits.truncate();
        let open_hits =
            hit_cells.indices().map(|cell| OpenHit { cell, cover_rate: SuccessRate::INITIAL });
        Self {
            ships: ships.collect(),
            open_hits: open_hits.collect(),
            hit_cells,
            impossible: view.rules().grid().all.truncate() - view.possible.truncate(),
            random,
            layout: Vec::with_capacity(view.afloat().len()),
        }
    }

    /// Fills `layout` as far as it can, and returns its weight if every ship was placed.
    ///
    /// This is importance sampling. Ships are placed over the hits first, which happens far more
    /// often than it would by chance. The weight corrects for that: it is multiplied by the success
    /// rate of covering the hit, and divided by the success rate of placing that ship clear of the
    /// hits.
    ///
    /// When one of the other ships collides, only that ship is retried. This is slightly biased,
    /// but completes a crowded fleet in tens of nodes instead of thousands.
    #[inline(always)]
    fn place_fleet(&mut self) -> Option<u64> {
        let ships = &mut self.ships;
        let hit_cells = self.hit_cells;
        let impossible = self.impossible;
        // The cells that the ships placed so far deny to the others.
        let mut taken = Bitboard::<W>::EMPTY;
        // A bit for each of `ships` that has been placed.
        let mut placed = 0u64;
        let mut weight = BASE_WEIGHT;

        for hit in &mut self.open_hits {
            if taken.contains(hit.cell) {
                continue;
            }
            let choices = ships.iter().map(|ship| ship.placements.len()).sum();
            let (index, placement) = self.random.find(choices, &mut hit.cover_rate, |rng| {
                let index = rng.below(ships.len());
                let placement = rng.pick(ships[index].placements);
                let covers_the_hit = placement.body.contains(hit.cell)
                    && agrees_with_answers(placement, hit_cells, impossible);
                covers_the_hit.then_some((index, placement))
            })?;
            if placed & (1 << index) != 0 || placement.body.intersects(taken) {
                return None;
            }

            weight = reweigh(weight * ships.len() as u64, hit.cover_rate, ships[index].clear_rate);
            taken = taken | placement.exclusion_zone;
            placed |= 1 << index;
            self.layout.push(placement.ship);
        }

        taken = taken | impossible;
        for (index, HiddenShip { placements, clear_rate }) in ships.iter_mut().enumerate() {
            if placed & (1 << index) != 0 {
                continue;
            }
            let placement = self.random.find(placements.len(), clear_rate, |rng| {
                let placement = rng.pick(placements);
                let is_clear = !placement.body.intersects(taken);
                is_clear.then_some(placement)
            })?;
            taken = taken | placement.exclusion_zone;
            self.layout.push(placement.ship);
        }
        Some(weight)
    }
}

/// Whether a ship that is afloat could lie at `placement`: on no impossible cell, touching no other
/// ship's hit if ships may not touch, and not hit on every cell, which would have sunk it.
#[inline(always)]
fn agrees_with_answers<const W: usize>(
    placement: &Placement<W>,
    hits: Bitboard<W>,
    impossible: Bitboard<W>,
) -> bool {
    !placement.body.intersects(impossible)
        && !(placement.exclusion_zone - placement.body).intersects(hits)
        && !(placement.body - hits).is_empty()
}

/// `weight * cover_rate / clear_rate`, kept within the bounds on a weight.
fn reweigh(weight: u64, cover_rate: SuccessRate, clear_rate: SuccessRate) -> u64 {
    let numerator = u128::from(cover_rate.successes) * u128::from(clear_rate.tries);
    let denominator = u128::from(cover_rate.tries) * u128::from(clear_rate.successes);
    let scaled = numerator.saturating_mul(weight.into()) / denominator;
    scaled.clamp(MIN_WEIGHT, MAX_WEIGHT) as u64
}
