//! The opening generator: fleets drawn uniformly over their legal layouts.
//!
//! Its output must stay the same, so it does not depend on the bots. Any change to its output needs
//! a new `OPENINGS_VERSION`.
//!
//! This is rejection sampling. Each ship gets a random placement on the empty board, and a
//! collision discards the whole layout, so every legal layout is equally likely. Retrying only the
//! ship that collided would favour the layouts in which the earlier ships leave it little room.

use super::bitboard::Bitboard;
use super::grid::{Placement, Placements};
use super::{Rules, Ship};
use crate::seed::Rng;

/// A fleet is too tight if a layout takes more attempts than this on average. The Russian fleet
/// takes about 4,000.
pub const MAX_MEAN_ATTEMPTS: usize = 100_000;

/// How many layouts that average is taken over.
const TRIAL_LAYOUTS: usize = 16;

/// Whether [`generate`] finishes quickly under these rules. The trial has a fixed seed and a
/// bounded length.
pub fn can_be_generated(rules: &Rules) -> bool {
    let (mut rng, mut ships) = (Rng::new(0), Vec::new());
    let attempts = 0..TRIAL_LAYOUTS * MAX_MEAN_ATTEMPTS;
    attempts.filter(|_| attempt(rules, &mut rng, &mut ships)).nth(TRIAL_LAYOUTS - 1).is_some()
}

/// One fleet, longest ship first.
pub fn generate(rules: &Rules, rng: &mut Rng) -> Vec<Ship> {
    let mut ships = Vec::new();
    while !attempt(rules, rng, &mut ships) {}
    ships
}

fn attempt(rules: &Rules, rng: &mut Rng, ships: &mut Vec<Ship>) -> bool {
    ships.clear();
    match rules.placements() {
        Placements::Small(placements) => place_fleet(placements, rules.fleet(), rng, ships),
        Placements::Large(placements) => place_fleet(placements, rules.fleet(), rng, ships),
    }
}

fn place_fleet<const W: usize>(
    placements: &[Vec<Placement<W>>],
    fleet: &[usize],
    rng: &mut Rng,
    ships: &mut Vec<Ship>,
) -> bool {
    let mut taken = Bitboard::EMPTY;
    for &length in fleet {
        let Some(placement) =
            rng.pick(&placements[length]).filter(|placement| !placement.body.intersects(taken))
        else {
            return false;
        };
        taken = taken | placement.exclusion_zone;
        ships.push(placement.ship);
    }
    true
}
