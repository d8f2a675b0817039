//! `review.json`: what a judge found in a run's moves.
//!
//! It cannot be rebuilt from the journal, and the run may gain games after it was written. So it
//! names the games that it is about, and a reader must compare them with the run's.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::arena::PairRecord;
use crate::error::Result;
use crate::seed::fingerprint;
use crate::store::{REVIEW_JSON, read_json};

/// A judge's findings about a whole run. Scores and losses are in the judge's own units.
#[derive(Serialize, Deserialize)]
pub struct Review {
    pub format: u64,
    /// The hash of the run.
    pub run_id: String,
    /// The [`GamesDigest`] of the games that were reviewed.
    pub games_digest: String,
    pub games: u64,
    pub judge: String,
    /// The seed of the sample.
    pub seed: u64,
    /// The least loss that is a blunder.
    pub blunder: u32,
    /// Scores count as at most this much for either side. A position that reaches it is decided.
    pub cap: u32,
    /// In the order of the run's players.
    pub players: Vec<PlayerReview>,
}

#[derive(Serialize, Deserialize)]
pub struct PlayerReview {
    pub name: String,
    pub moves_played: u64,
    /// The sampled moves that the loss and the blunders are measured on.
    pub moves_judged: u64,
    /// The sampled moves that were passed over because the position was decided already.
    pub moves_decided: u64,
    /// The sampled moves that were passed over because the judge gave no score.
    pub moves_unscored: u64,
    /// The mean loss and the other estimates are `None` if no move was judged.
    pub mean_loss: Option<f64>,
    /// Half of the width of the 95% interval of the mean loss.
    pub mean_loss_error: Option<f64>,
    pub blunders: u64,
    pub blunder_rate: Option<f64>,
    /// The ends of the 95% interval of the blunder rate.
    pub blunder_rate_lower: Option<f64>,
    pub blunder_rate_upper: Option<f64>,
    /// How many of all the player's turns offered a win in one.
    pub wins_in_one: u64,
    pub wins_in_one_missed: u64,
    /// The judged moves that lost most, the greatest loss first.
    pub worst_moves: Vec<Mistake>,
    /// The first few missed wins in one, each from a different game.
    pub missed_wins: Vec<Mistake>,
}

/// A move that lost points or missed a win. Moves are written as in a printed record.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mistake {
    /// The game's number in `games.csv`.
    pub game: u64,
    /// Counted from 1, after the opening.
    pub ply: usize,
    #[serde(rename = "move")]
    pub played: String,
    /// The judge's move, or the win in one.
    pub better: String,
    /// `None` for a missed win in one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loss: Option<u32>,
}

impl Review {
    /// The folder's review, if it has one. It may be of other games.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(REVIEW_JSON);
        if !path.exists() {
            return Ok(None);
        }
        read_json(&path, "review", "`rungs review` writes it again").map(Some)
    }
}

/// A digest of a set of pairs, in whatever order the journal has them.
#[derive(Clone, Copy, Default)]
pub struct GamesDigest(u64);

impl GamesDigest {
    /// Adds a pair. `number` is that of the pair's first game in `games.csv`.
    pub fn add(&mut self, number: u64, pair: &PairRecord) {
        let number = number.to_string();
        let moves = pair.games.iter().map(|game| game.moves.as_str());
        let texts = [number.as_str(), pair.opening.as_str()].into_iter().chain(moves);
        self.0 = self.0.wrapping_add(fingerprint(texts));
    }

    pub fn to_hex(self) -> String {
        format!("{:016x}", self.0)
    }
}
