//! How strongly a player plays, and the seeds of its moves.

use serde::{Deserialize, Serialize};

use super::{Limits, Request, Seat, tiebreak_seed};
use crate::seed::{Purpose, Rng, derive};

/// The keys that set the strength of any kind of player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Strength {
    #[serde(flatten)]
    pub limits: Limits,
    /// The share of its moves that a random legal one replaces.
    pub random_moves: f64,
}

/// How one move is chosen.
pub enum MoveSource {
    /// Any legal move, drawn from this seed.
    Random(u64),
    /// The player is asked.
    Search(Request),
}

impl Strength {
    /// How the move at `ply` is chosen in the game of `game_seed`. The seeds belong to the seat and
    /// not to the player, so two identical players mirror each other in a pair.
    pub fn move_source(self, game_seed: u64, seat: Seat, ply: u32) -> MoveSource {
        let (seat_seed, ply) = (tiebreak_seed(game_seed, seat), u64::from(ply));
        let seed = derive(seat_seed, Purpose::Move, ply);
        let is_random = self.random_moves > 0.0
            && Rng::new(derive(seat_seed, Purpose::RandomMove, ply)).chance(self.random_moves);
        match is_random {
            true => MoveSource::Random(seed),
            false => MoveSource::Search(Request { limits: self.limits, seed }),
        }
    }
}
