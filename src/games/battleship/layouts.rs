//! Draws a fleet's layout uniformly from all its legal layouts. This is the opening generator, so
//! any change to its output needs a new `OPENINGS_VERSION`, and it does not depend on the bots.
//!
//! The method is rejection sampling. Each ship gets a random placement on the empty board, and a
//! collision discards the whole layout, so every legal layout is equally likely. Retrying only the
//! ship that collided would favour the layouts in which the earlier ships leave it little room.

use super::bitboard::Bitboard;
use super::grid::{Placement, Placements};
use super::ship::Ship;
use crate::seed::Rng;

/// A fleet is too tight if a layout takes more attempts than this on average. The Russian fleet
/// takes about 4,000.
pub const MAX_MEAN_ATTEMPTS: usize = 100_000;

/// How many layouts that average is taken over.
const TRIAL_LAYOUTS: usize = 16;

/// A random layout of ships with the lengths in `fleet`, in that order.
pub fn draw(placements: &Placements, fleet: &[usize], rng: &mut Rng) -> Vec<Ship> {
    let mut ships = Vec::new();
    while !attempt(placements, fleet, rng, &mut ships) {}
    ships
}

/// Whether [`draw`] finishes quickly for this fleet. The trial has a fixed seed and a bounded
/// length.
pub fn are_quick_to_draw(placements: &Placements, fleet: &[usize]) -> bool {
    let mut rng = Rng::new(0);
    let mut ships = Vec::new();
    let mut layouts = 0;
    for _ in 0..TRIAL_LAYOUTS * MAX_MEAN_ATTEMPTS {
        if attempt(placements, fleet, &mut rng, &mut ships) {
            layouts += 1;
            if layouts == TRIAL_LAYOUTS {
                return true;
            }
        }
    }
    false
}

/// Replaces `ships` with a random layout. Returns false as soon as two ships collide.
fn attempt(placements: &Placements, fleet: &[usize], rng: &mut Rng, ships: &mut Vec<Ship>) -> bool {
    ships.clear();
    match placements {
        Placements::Small(by_length) => place_fleet(by_length, fleet, rng, ships),
        Placements::Large(by_length) => place_fleet(by_length, fleet, rng, ships),
    }
}

fn place_fleet<const W: usize>(
    by_length: &[Vec<Placement<W>>],
    fleet: &[usize],
    rng: &mut Rng,
    ships: &mut Vec<Ship>,
) -> bool {
    let mut taken = Bitboard::EMPTY;
    for &length in fleet {
        let Some(placement) = rng.pick(&by_length[length]) else { return false };
        if placement.body.intersects(taken) {
            return false;
        }
        taken = taken | placement.exclusion_zone;
        ships.push(placement.ship);
    }
    true
}
