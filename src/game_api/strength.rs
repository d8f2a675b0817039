//! How strongly a player plays, and the seeds of its moves.

use serde::{Deserialize, Serialize};

use super::{Finish, Hooks, Limits, Request, Seat, tiebreak_seed};
use crate::seed::{Purpose, Rng, derive};

/// For how many plies from the usual start `opening_temperature` holds.
const OPENING_PLIES: u32 = 8;

/// Where `opening_temperature` holds, a move may lose this many times that temperature.
const OPENING_LOSS_IN_TEMPERATURES: f64 = 3.0;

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
    /// The least temperature of the first moves of a game.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opening_temperature: Option<f64>,
    /// How the player brings a won game to its end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finish: Option<Finish>,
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

    /// Whether `opening_temperature` lets the player stray from its best move.
    pub fn varies_opening(self) -> bool {
        self.opening_temperature > Some(0.0)
    }

    /// Whether a bot that speaks JSON is asked to score its moves, in a run and in an app alike.
    pub fn asks_bot_for_scores(self) -> bool {
        self.has_softmax() || self.varies_opening() || self.finish.is_some()
    }

    /// The strength at `plies` from the usual start, where `opening_temperature` may hold.
    fn at(self, plies: u32) -> Self {
        let own_temperature = self.temperature.unwrap_or(0.0);
        let opening_temperature = self.opening_temperature.unwrap_or(0.0);
        if plies >= OPENING_PLIES || opening_temperature <= own_temperature {
            return self;
        }
        let opening_loss = OPENING_LOSS_IN_TEMPERATURES * opening_temperature;
        let max_loss = match self.max_loss {
            Some(own_loss) => Some(own_loss.max(opening_loss)),
            None if own_temperature > 0.0 => None,
            None => Some(opening_loss),
        };
        Self { temperature: Some(opening_temperature), max_loss, ..self }
    }

    /// How the move at `ply` is chosen in the game of `game_seed`. The seeds belong to the seat and
    /// not to the player, so two identical players mirror each other in a pair.
    pub fn move_source(
        self,
        game_seed: u64,
        seat: Seat,
        ply: u32,
        hooks: &dyn Hooks,
    ) -> MoveSource {
        let plies_since_start = ply.max(hooks.plies_since_start().unwrap_or(0));
        let Self { temperature, max_loss, .. } = self.at(plies_since_start);
        let seat_seed = tiebreak_seed(game_seed, seat);
        let ply = u64::from(ply);
        let mut request = Request {
            limits: self.limits,
            seed: derive(seat_seed, Purpose::Move, ply),
            temperature,
            max_loss,
            prior_weight: self.prior_weight,
            finishing: None,
            control: None,
        };

        let is_random = self.random_moves > 0.0
            && Rng::new(derive(seat_seed, Purpose::RandomMove, ply)).chance(self.random_moves);
        if let Some(finish) = self.finish {
            request.finishing = finish.plan(request.seed, plies_since_start, hooks, is_random);
        }
        // Under `finish` even a random move waits for a search, which shows whether it is played.
        if is_random && request.finishing.is_none() {
            MoveSource::Random(request)
        } else {
            MoveSource::Search(request)
        }
    }
}
