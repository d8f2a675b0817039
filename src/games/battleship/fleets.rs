//! The opening generator: fleets drawn uniformly over their legal layouts.
//!
//! It is frozen: it uses nothing of the bots, and any change to its output needs a new
//! `OPENINGS_VERSION`.
//!
//! Each ship takes any of its berths on the empty board, and a clash discards the whole layout. So
//! every legal layout comes up equally often. Trying again with the clashing ship alone would
//! favour the layouts in which the earlier ships leave it little room.

use super::bits::Bits;
use super::grid::{Berth, Berths};
use super::{Rules, Ship};
use crate::seed::Rng;

/// A fleet is too tight if a layout takes more attempts than this on average. The Russian fleet
/// takes about 4,000.
pub const MAX_MEAN_ATTEMPTS: usize = 100_000;

/// How many layouts that average is taken over.
const TRIAL_LAYOUTS: usize = 16;

/// Whether [`draw`] ends soon under these rules. The trial has a fixed seed and a bounded length.
pub fn can_be_drawn(rules: &Rules) -> bool {
    let (mut rng, mut ships) = (Rng::new(0), Vec::new());
    let attempts = 0..TRIAL_LAYOUTS * MAX_MEAN_ATTEMPTS;
    attempts.filter(|_| attempt(rules, &mut rng, &mut ships)).nth(TRIAL_LAYOUTS - 1).is_some()
}

/// One fleet, longest ship first.
pub fn draw(rules: &Rules, rng: &mut Rng) -> Vec<Ship> {
    let mut ships = Vec::new();
    while !attempt(rules, rng, &mut ships) {}
    ships
}

fn attempt(rules: &Rules, rng: &mut Rng, ships: &mut Vec<Ship>) -> bool {
    ships.clear();
    match rules.berths() {
        Berths::Narrow(berths) => lay_out(berths, rules.fleet(), rng, ships),
        Berths::Wide(berths) => lay_out(berths, rules.fleet(), rng, ships),
    }
}

fn lay_out<const W: usize>(
    berths: &[Vec<Berth<W>>],
    fleet: &[usize],
    rng: &mut Rng,
    ships: &mut Vec<Ship>,
) -> bool {
    let mut taken = Bits::EMPTY;
    for &length in fleet {
        let Some(berth) = rng.pick(&berths[length]).filter(|berth| !berth.body.meets(taken)) else {
            return false;
        };
        taken = taken | berth.zone;
        ships.push(berth.ship);
    }
    true
}
