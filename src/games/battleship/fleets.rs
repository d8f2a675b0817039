//! Generates the fleets of an opening.

use super::{Rules, Ship, layouts};
use crate::seed::Rng;

/// One random fleet, longest ship first. Every layout that `rules` allow is equally likely.
pub fn generate(rules: &Rules, rng: &mut Rng) -> Vec<Ship> {
    layouts::draw(rules.placements(), rules.fleet(), rng)
}
