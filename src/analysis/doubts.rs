//! What has been found out, while a run was played, resumed or merged, about how far its games can be
//! verified. The manifest stores it beside the spec.

use serde::{Deserialize, Serialize};

use crate::spec::RunSpec;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Doubts {
    /// Whether the driver played a stored pair differently when it was asked for it again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub driver_varies: bool,
    /// Whether the run was resumed or merged without replaying its stored games to check them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_unchecked_games: bool,
    /// Whether an engine that should repeat itself played a game differently a second time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub engines_vary: bool,
    /// For each pairing, how many of its first pairs may be those of another version of a player,
    /// since nothing could check them on resuming. A verdict must hold without them. It may be empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unverified_pairs: Vec<u64>,
}

impl Doubts {
    /// Whether some program has been seen to play the same game in two ways.
    pub fn program_varies(&self) -> bool {
        self.driver_varies || self.engines_vary
    }

    /// Whether playing a pairing's stored games again can show that its players are unchanged.
    pub fn can_verify(&self, spec: &RunSpec, pairing: usize) -> bool {
        spec.is_replayable(pairing) && !(spec.has_program(pairing) && self.program_varies())
    }

    /// Adds the doubts about another part of the same run.
    pub fn include(&mut self, other: &Self) {
        self.driver_varies |= other.driver_varies;
        self.has_unchecked_games |= other.has_unchecked_games;
        self.engines_vary |= other.engines_vary;
        if self.unverified_pairs.len() < other.unverified_pairs.len() {
            self.unverified_pairs.resize(other.unverified_pairs.len(), 0);
        }
        for (most, &pairs) in self.unverified_pairs.iter_mut().zip(&other.unverified_pairs) {
            *most = pairs.max(*most);
        }
    }
}
