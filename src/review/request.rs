//! What a user asks of a review.

use crate::spec::{PlayerSpec, RunSpec};

pub struct ReviewRequest {
    /// A spec whose only player is the judge.
    pub judge: RunSpec,
    /// How many of each player's moves to judge.
    pub moves: usize,
    /// The seed of the sample.
    pub seed: u64,
    /// The least loss that is a blunder.
    pub blunder: u32,
    /// Scores count as at most this much for either side. A position that reaches it is decided.
    pub cap: u32,
}

impl ReviewRequest {
    pub fn judge_player(&self) -> &PlayerSpec {
        &self.judge.players[0]
    }
}
