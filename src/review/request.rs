//! What a user asks of a review.

use super::people::PeopleFile;
use crate::spec::{PlayerSpec, RunSpec};

pub struct ReviewRequest {
    /// A spec whose only player is the judge.
    pub judge: RunSpec,
    /// How many of each player's moves to judge.
    pub moves: usize,
    /// How many of each player's games to search for won positions, and how many it is to open.
    pub games: usize,
    /// The games of people, if the players are to be compared with them.
    pub people: Option<PeopleFile>,
    /// How many of the people's moves each player is asked about.
    pub people_moves: usize,
    /// The seed of the samples.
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

    /// How far from even a position may be, for a person's move in it to count. That is 400 at the
    /// usual cap.
    pub fn near_even(&self) -> u32 {
        self.cap * 2 / 5
    }

    /// The most times that a review of so many `players` reports progress.
    pub fn steps(&self, players: usize) -> usize {
        let people_moves = if self.people.is_some() { self.people_moves } else { 0 };
        people_moves + players * (self.moves + 2 * self.games + people_moves)
    }
}
