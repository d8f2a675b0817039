//! How strongly a player plays, and the seeds of its moves.

use serde::{Deserialize, Serialize};

use super::{Limits, Request, Seat, tiebreak_seed};
use crate::seed::{Purpose, Rng, derive};

/// The keys that set the strength of any kind of player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Strength {
    #[serde(flatten)]
    pub limits: Limits,
    /// The share of the player's moves that a random legal one replaces.
    pub random_moves: f64,
    /// The temperature of the softmax over the moves' scores. With only `max_loss`, it is 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    /// How far below the best move's score the softmax may go.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_loss: Option<f64>,
    /// The power of a move's prior, by which the softmax multiplies the move's chance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prior_weight: Option<f64>,
}

/// How one move is chosen.
pub enum MoveSource {
    /// A legal move is drawn from the request's seed.
    Random(Request),
    /// The player is asked.
    Search(Request),
}

impl MoveSource {
    /// The request, whichever way the move is chosen.
    pub fn request_mut(&mut self) -> &mut Request {
        let (Self::Random(request) | Self::Search(request)) = self;
        request
    }
}

impl Strength {
    /// Whether the player sets `temperature` or `max_loss`.
    pub fn has_softmax(self) -> bool {
        self.temperature.is_some() || self.max_loss.is_some()
    }

    /// How the move at `ply` is chosen in the game of `game_seed`. The seeds belong to the seat and
    /// not to the player, so two identical players mirror each other in a pair.
    pub fn move_source(self, game_seed: u64, seat: Seat, ply: u32) -> MoveSource {
        let seat_seed = tiebreak_seed(game_seed, seat);
        let ply = u64::from(ply);
        let request = Request {
            limits: self.limits,
            seed: derive(seat_seed, Purpose::Move, ply),
            temperature: self.temperature,
            max_loss: self.max_loss,
            prior_weight: self.prior_weight,
            control: None,
        };

        let is_random = self.random_moves > 0.0
            && Rng::new(derive(seat_seed, Purpose::RandomMove, ply)).chance(self.random_moves);
        if is_random { MoveSource::Random(request) } else { MoveSource::Search(request) }
    }
}
