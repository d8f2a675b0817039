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
use crate::game_api::{Choice, Limits, Player, Request};

/// The budget of a request that sets no limit at all.
const DEFAULT_NODES: u64 = 10_000;

/// A layout is abandoned if placing one ship takes more than this many tries for each placement
/// available.
const TRIES_PER_PLACEMENT: u64 = 2;

/// The weight of a complete layout when there is no hit, and the bounds on any complete layout's
/// weight. An incomplete layout has a weight of 1, so it only breaks ties.
const BASE_WEIGHT: u64 = 1 << 24;
const MIN_WEIGHT: u128 = 1 << 8;
const MAX_WEIGHT: u128 = 1 << 32;

// `place_fleet` keeps a bit for each ship in a `u64`.
const _: () = assert!(MAX_SHIPS <= 64);

#[derive(Clone)]
pub struct Sampler;

impl Player<Battleship> for Sampler {
    fn choose(&mut self, view: &View, request: &Request) -> Choice<Cell> {
        match view.rules().placements() {
            Placements::Small(placements) => choose(placements, view, request),
            Placements::Large(placements) => choose(placements, view, request),
        }
    }
}

fn choose<const W: usize>(
    placements: &[Vec<Placement<W>>],
    view: &View,
    request: &Request,
) -> Choice<Cell> {
    let (budget, layouts) = match request.limits {
        Limits { nodes: None, depth: None } => (DEFAULT_NODES, u64::MAX),
        Limits { nodes, depth } => (nodes.unwrap_or(u64::MAX), depth.map_or(u64::MAX, u64::from)),
    };
    let mut search = Search::new(
        placements,
        view,
        BudgetedRng { rng: FastRng::new(request.seed), nodes_left: budget },
    );
    let mut weights = [[0u64; 64]; W];
    let (weights, grid) = (weights.as_flattened_mut(), view.rules().grid());
    for _ in 0..layouts {
        if search.random.nodes_left == 0 || view.afloat().is_empty() {
            break;
        }
        let weight = search.place_fleet().unwrap_or(1);
        for ship in search.layout.drain(..) {
            let (bow, step) =
                (grid.index(ship.bow), if ship.is_vertical() { grid.width } else { 1 });
            for index in (0..ship.length()).map(|along| bow + along * step) {
                weights[index] = weights[index].saturating_add(weight);
            }
        }
    }
    let shot = softmax::shot(view, request, || &*weights).unwrap_or_else(|| {
        let best = view.targets::<W>().max_by_score(|index| weights[index]);
        search.random.rng.pick_cell(view, best)
    });
    Choice::new(shot, budget - search.random.nodes_left)
}

/// The random number generator, and what is left of the node budget.
struct BudgetedRng {
    rng: FastRng,
    nodes_left: u64,
}

impl BudgetedRng {
    /// Calls `attempt` until it succeeds, at one node a call. Gives up when the budget is spent, or
    /// after [`TRIES_PER_PLACEMENT`] times `choices` calls.
    #[inline(always)]
    fn find<T>(
        &mut self,
        choices: usize,
        rate: &mut SuccessRate,
        mut attempt: impl FnMut(&mut FastRng) -> Option<T>,
    ) -> Option<T> {
        let max_tries = self.nodes_left.min(TRIES_PER_PLACEMENT * choices as u64);
        let found = (1..max_tries + 1).find_map(|tries| Some((tries, attempt(&mut self.rng)?)));
        let tries = found.as_ref().map_or(max_tries, |(tries, _)| *tries);
        self.nodes_left -= tries;
        *rate =
            SuccessRate { tries: rate.tries + tries, found: rate.found + found.is_some() as u64 };
        found.map(|(_, found)| found)
    }
}

/// How often one kind of attempt has succeeded during this move.
#[derive(Clone, Copy)]
struct SuccessRate {
    tries: u64,
    found: u64,
}

impl SuccessRate {
    /// It starts from one success, so that no rate is zero.
    const NEW: Self = Self { tries: 1, found: 1 };
}

struct Search<'a, const W: usize> {
    /// For each ship afloat: its placements, and how often a random one is clear of the hits and
    /// the other ships.
    ships: Vec<(&'a [Placement<W>], SuccessRate)>,
    /// For each hit: its cell, and how often a random placement covers it.
    covers: Vec<(usize, SuccessRate)>,
    hits: Bitboard<W>,
    /// Where no ship afloat can lie.
    impossible: Bitboard<W>,
    random: BudgetedRng,
    layout: Vec<Ship>,
}

impl<'a, const W: usize> Search<'a, W> {
    fn new(placements: &'a [Vec<Placement<W>>], view: &View, random: BudgetedRng) -> Self {
        let hits = view.hits.truncate();
        Self {
            ships: view
                .afloat()
                .iter()
                .map(|&length| (&placements[length][..], SuccessRate::NEW))
                .collect(),
            covers: hits.indices().map(|hit| (hit, SuccessRate::NEW)).collect(),
            hits,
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
        let Self { ships, covers, hits, impossible, random, layout } = self;
        let (hits, impossible) = (*hits, *impossible);
        let (mut taken, mut placed, mut weight) = (Bitboard::<W>::EMPTY, 0u64, BASE_WEIGHT);
        for (hit, rate) in covers {
            if taken.contains(*hit) {
                continue;
            }
            let choices = ships.iter().map(|(placements, _)| placements.len()).sum();
            let (ship, placement) = random.find(choices, rate, |rng| {
                let ship = rng.below(ships.len());
                let placement = rng.pick(ships[ship].0);
                // A ship that was hit on every cell would have sunk.
                let agrees = placement.body.contains(*hit)
                    && !placement.body.intersects(impossible)
                    && !(placement.exclusion_zone - placement.body).intersects(hits)
                    && !(placement.body - hits).is_empty();
                agrees.then_some((ship, placement))
            })?;
            if placed >> ship & 1 == 1 || placement.body.intersects(taken) {
                return None;
            }
            weight = scale(weight * ships.len() as u64, *rate, ships[ship].1);
            (taken, placed) = (taken | placement.exclusion_zone, placed | 1 << ship);
            layout.push(placement.ship);
        }
        taken = taken | impossible;
        for (ship, (placements, rate)) in ships.iter_mut().enumerate() {
            if placed >> ship & 1 == 0 {
                let placement = random.find(placements.len(), rate, |rng| {
                    Some(rng.pick(placements)).filter(|placement| !placement.body.intersects(taken))
                })?;
                taken = taken | placement.exclusion_zone;
                layout.push(placement.ship);
            }
        }
        Some(weight)
    }
}

/// `weight` times the success rate of `cover`, divided by that of `clear`.
fn scale(weight: u64, cover: SuccessRate, clear: SuccessRate) -> u64 {
    let numerator = u128::from(cover.found) * u128::from(clear.tries);
    let denominator = u128::from(cover.tries) * u128::from(clear.found);
    (numerator.saturating_mul(weight.into()) / denominator).clamp(MIN_WEIGHT, MAX_WEIGHT) as u64
}
