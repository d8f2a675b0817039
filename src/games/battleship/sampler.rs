//! The bot with a budget: it imagines fleets that agree with its answers, and shoots at the cell
//! that most of them cover.
//!
//! A node is one berth tried for one ship, and it looks at no berth without paying for it. So one
//! node is little better than a random shot, and all of its strength comes from its budget.

use super::bits::Bits;
use super::dice::Dice;
use super::grid::{Berth, Berths};
use super::rules::MAX_SHIPS;
use super::{Battleship, Cell, Ship, View};
use crate::game::{Choice, Limits, Player, Request};

/// The budget of a request that sets no limit at all.
const USUAL_NODES: u64 = 10_000;

/// A search gives up its layout after this many tries for each berth that it draws from.
const PATIENCE: u64 = 2;

/// The vote of a whole layout when there is no hit, and the bounds on any whole layout's vote. An
/// unfinished layout has a vote of 1, so it decides only where whole ones do not.
const USUAL_VOTE: u64 = 1 << 24;
const LEAST_VOTE: u128 = 1 << 8;
const MOST_VOTE: u128 = 1 << 32;

// The ships that a layout has placed are the bits of one word.
const _: () = assert!(MAX_SHIPS <= 64);

#[derive(Clone)]
pub struct Sampler;

impl Player<Battleship> for Sampler {
    fn choose(&mut self, view: &View, request: &Request) -> Choice<Cell> {
        match view.rules().berths() {
            Berths::Narrow(berths) => choose(berths, view, request),
            Berths::Wide(berths) => choose(berths, view, request),
        }
    }
}

fn choose<const W: usize>(
    berths: &[Vec<Berth<W>>],
    view: &View,
    request: &Request,
) -> Choice<Cell> {
    let (budget, layouts) = match request.limits {
        Limits { nodes: None, depth: None } => (USUAL_NODES, u64::MAX),
        Limits { nodes, depth } => (nodes.unwrap_or(u64::MAX), depth.map_or(u64::MAX, u64::from)),
    };
    let mut search =
        Search::new(berths, view, Draws { dice: Dice::new(request.seed), left: budget });
    let mut votes = [[0u64; 64]; W];
    let (votes, grid) = (votes.as_flattened_mut(), view.rules().grid());
    for _ in 0..layouts {
        if search.draws.left == 0 || view.afloat().is_empty() {
            break;
        }
        let vote = search.lay_out().unwrap_or(1);
        for ship in search.layout.drain(..) {
            let (bow, step) =
                (grid.index(ship.bow), if ship.is_upright() { grid.width } else { 1 });
            for index in (0..ship.length()).map(|along| bow + along * step) {
                votes[index] = votes[index].saturating_add(vote);
            }
        }
    }
    let best = view.targets::<W>().highest(|index| votes[index]);
    Choice::new(search.draws.dice.shot(view, best), budget - search.draws.left)
}

/// Chance, and the nodes that are left to spend on it.
struct Draws {
    dice: Dice,
    left: u64,
}

impl Draws {
    /// Repeats `attempt`, at a node each, until it finds something among its `choices` or runs out
    /// of patience or nodes.
    #[inline(always)]
    fn find<T>(
        &mut self,
        choices: usize,
        tally: &mut Tally,
        mut attempt: impl FnMut(&mut Dice) -> Option<T>,
    ) -> Option<T> {
        let most = self.left.min(PATIENCE * choices as u64);
        let found = (1..most + 1).find_map(|tries| Some((tries, attempt(&mut self.dice)?)));
        let tries = found.as_ref().map_or(most, |(tries, _)| *tries);
        self.left -= tries;
        *tally = Tally { tries: tally.tries + tries, found: tally.found + found.is_some() as u64 };
        found.map(|(_, found)| found)
    }
}

/// How often one kind of search has succeeded in this move.
#[derive(Clone, Copy)]
struct Tally {
    tries: u64,
    found: u64,
}

impl Tally {
    /// It starts from one success, so that no rate is zero.
    const NEW: Self = Self { tries: 1, found: 1 };
}

struct Search<'a, const W: usize> {
    /// Each ship afloat: its berths, and its searches for one that is clear of the hits.
    ships: Vec<(&'a [Berth<W>], Tally)>,
    /// Each hit: its cell, and the searches for a ship to cover it.
    covers: Vec<(usize, Tally)>,
    hits: Bits<W>,
    /// Where no ship afloat can lie.
    barred: Bits<W>,
    draws: Draws,
    layout: Vec<Ship>,
}

impl<'a, const W: usize> Search<'a, W> {
    fn new(berths: &'a [Vec<Berth<W>>], view: &View, draws: Draws) -> Self {
        let hits = view.hits.cut();
        Self {
            ships: view.afloat().iter().map(|&length| (&berths[length][..], Tally::NEW)).collect(),
            covers: hits.indices().map(|hit| (hit, Tally::NEW)).collect(),
            hits,
            barred: view.rules().grid().all.cut() - view.room.cut(),
            draws,
            layout: Vec::with_capacity(view.afloat().len()),
        }
    }

    /// Fills `layout` as far as it can, and returns its vote if every ship found a berth.
    ///
    /// The hits are covered first. That happens far more often than it would by chance, and the
    /// vote makes up for it: it is scaled by how rare such a cover is, against how rare a clear
    /// berth is for that ship. The other ships try again alone after a clash, which is slightly
    /// biased but finishes a crowded fleet in tens of nodes instead of thousands.
    #[inline(always)]
    fn lay_out(&mut self) -> Option<u64> {
        let Self { ships, covers, hits, barred, draws, layout } = self;
        let (hits, barred) = (*hits, *barred);
        let (mut taken, mut placed, mut vote) = (Bits::<W>::EMPTY, 0u64, USUAL_VOTE);
        for (hit, tally) in covers {
            if taken.has(*hit) {
                continue;
            }
            let choices = ships.iter().map(|(berths, _)| berths.len()).sum();
            let (ship, berth) = draws.find(choices, tally, |dice| {
                let ship = dice.below(ships.len());
                let berth = dice.pick(ships[ship].0);
                // A ship that was hit on every cell would have sunk.
                let agrees = berth.body.has(*hit)
                    && !berth.body.meets(barred)
                    && !(berth.zone - berth.body).meets(hits)
                    && !(berth.body - hits).is_empty();
                agrees.then_some((ship, berth))
            })?;
            if placed >> ship & 1 == 1 || berth.body.meets(taken) {
                return None;
            }
            vote = scale(vote * ships.len() as u64, *tally, ships[ship].1);
            (taken, placed) = (taken | berth.zone, placed | 1 << ship);
            layout.push(berth.ship);
        }
        taken = taken | barred;
        for (ship, (berths, tally)) in ships.iter_mut().enumerate() {
            if placed >> ship & 1 == 0 {
                let berth = draws.find(berths.len(), tally, |dice| {
                    Some(dice.pick(berths)).filter(|berth| !berth.body.meets(taken))
                })?;
                taken = taken | berth.zone;
                layout.push(berth.ship);
            }
        }
        Some(vote)
    }
}

/// `vote`, times the rate of success of `cover`, over that of `clear`.
fn scale(vote: u64, cover: Tally, clear: Tally) -> u64 {
    let above = u128::from(cover.found) * u128::from(clear.tries);
    let below = u128::from(cover.tries) * u128::from(clear.found);
    (above.saturating_mul(vote.into()) / below).clamp(LEAST_VOTE, MOST_VOTE) as u64
}
