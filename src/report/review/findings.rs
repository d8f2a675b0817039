//! `review.json`: what a judge found in a run's moves.
//!
//! It cannot be rebuilt from the journal, and the run may gain games after it was written. So it
//! names the games that it is about, and a reader must compare them with the run's.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::arena::PairRecord;
use crate::error::Result;
use crate::seed::fingerprint;
use crate::spec::review::Limit;
use crate::stats::Verdict;
use crate::store::{REVIEW_JSON, read_json};

/// How many plies of a game make its opening, where their variety is measured.
pub const OPENING_PLIES: usize = 4;

/// People's moves count only after this many plies, since they know the first ones by heart.
pub const SKIPPED_PLIES: usize = 8;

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
    /// The people's moves that the players were compared with, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub people: Option<PeopleSample>,
    /// Why a player could not be asked for its openings, if one could not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub openings_failure: Option<String>,
    /// In the order of the run's players.
    pub players: Vec<PlayerReview>,
    /// The worst verdict of the `limits`. `None` if the ladder declares none.
    pub verdict: Option<Verdict>,
    #[serde(default)]
    pub limits: Vec<LimitResult>,
}

/// Whether one figure of one player is within its limit.
#[derive(Serialize, Deserialize)]
pub struct LimitResult {
    pub player: String,
    #[serde(flatten)]
    pub limit: Limit,
    /// `None` if the data cannot give the figure.
    pub measured: Option<Estimate>,
    pub verdict: Verdict,
    /// Why the verdict is inconclusive, if it is.
    pub doubt: Option<String>,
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
    /// The mean loss and the other estimates are `None` unless moves of two pairs were judged.
    pub mean_loss: Option<f64>,
    /// Half of the width of the 95% interval of the mean loss.
    pub mean_loss_error: Option<f64>,
    pub blunders: u64,
    pub blunder_rate: Option<f64>,
    /// The ends of the 95% interval of the blunder rate.
    pub blunder_rate_lower: Option<f64>,
    pub blunder_rate_upper: Option<f64>,
    /// How many of the turns that were checked offered a win in one.
    pub wins_in_one: u64,
    pub wins_in_one_missed: u64,
    /// How many turns were checked: all of the player's, unless the referee is an outside one.
    pub wins_in_one_turns: Option<u64>,
    /// The judged moves that lost most, the greatest loss first.
    pub worst_moves: Vec<Mistake>,
    /// The first few missed wins in one, each from a different game.
    pub missed_wins: Vec<Mistake>,
    /// This and the later groups of figures are `None` if they were not measured.
    pub won_positions: Option<WonPositions>,
    pub length: Option<GameLength>,
    pub openings: Option<Openings>,
    pub people: Option<Agreement>,
}

/// A figure between the ends of its 95% interval.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub lower: f64,
    pub upper: f64,
}

/// What a player made of the games in which the judge scored one of its turns at the cap.
#[derive(Serialize, Deserialize)]
pub struct WonPositions {
    /// The sampled games that were searched for a won position.
    pub games_judged: u64,
    /// How many of those had one.
    pub games: u64,
    /// How many of these the player drew or lost.
    pub unwon: u64,
    /// How many were adjudicated, or forfeited by the opponent, before the player could finish them.
    pub cut_short: u64,
    /// The share `unwon / games`. Its interval allows for either result of a game that was cut short.
    pub unwon_rate: Option<Estimate>,
    /// The last won position in each of a few unwon games.
    pub examples: Vec<Mistake>,
}

/// The plies after the opening, in a player's games that were not forfeited.
#[derive(Serialize, Deserialize)]
pub struct GameLength {
    pub games: u64,
    pub median_plies: Option<Estimate>,
    pub longest_plies: u64,
    /// The plies of the shortest game that was adjudicated, and might have gone on.
    pub shortest_adjudicated_plies: Option<u64>,
}

/// The first [`OPENING_PLIES`] of games that a player began against itself.
#[derive(Serialize, Deserialize)]
pub struct Openings {
    pub games: u64,
    /// How many different openings the games had.
    pub distinct: u64,
    /// The chance that two games have the same opening.
    pub same_opening_rate: Option<Estimate>,
    /// The moves of the commonest opening.
    pub commonest: String,
    pub commonest_games: u64,
}

/// The moves that were drawn from a file of people's games.
#[derive(Serialize, Deserialize)]
pub struct PeopleSample {
    /// The file's name, without its folder.
    pub file: String,
    pub games: u64,
    pub moves: u64,
    /// The judge scored each position within this much of even.
    pub near_even: u32,
}

/// How often a player chose the move that a person chose.
#[derive(Serialize, Deserialize)]
pub struct Agreement {
    pub moves: u64,
    pub same_moves: u64,
    pub same_move_rate: Option<Estimate>,
}

/// A move that lost points, missed a win in one, or was the last in a won position of an unwon game.
/// Moves are written as in a printed record.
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
    /// Set for a move that lost points.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loss: Option<u32>,
    /// How an unwon game ended, such as `drawn by stalemate`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ending: Option<String>,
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
