//! What is kept of a game. These are the journal's records, so their fields are a stored format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::Overruns;
use crate::game::Seat;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Winner {
    First,
    Second,
    Draw,
}

impl From<Option<Seat>> for Winner {
    fn from(winner: Option<Seat>) -> Self {
        match winner {
            Some(Seat::First) => Self::First,
            Some(Seat::Second) => Self::Second,
            None => Self::Draw,
        }
    }
}

impl Winner {
    /// What the player in the first or the second seat earned: 2 for a win and 1 for a draw.
    pub fn half_points(self, seat: usize) -> usize {
        match self {
            Self::First => [2, 0][seat],
            Self::Second => [0, 2][seat],
            Self::Draw => 1,
        }
    }
}

/// Arrays are by seat. What a driver leaves unsaid is `None` or empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameRecord {
    pub winner: Winner,
    pub termination: String,
    /// Whether the loser's fault ended it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forfeit: bool,
    /// How often each engine crashed or hung, and was restarted, before the game was played out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub restarts: [u32; 2],
    /// The same, of a driver.
    #[serde(default, skip_serializing_if = "is_default")]
    pub driver_restarts: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub overruns: [Overruns; 2],
    pub plies: Option<u32>,
    pub nodes_used: [Option<u64>; 2],
    pub depths: [Depths; 2],
    /// The moves from the opening on, with spaces between.
    pub moves: String,
    #[serde(skip)]
    pub transcript: Transcript,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl GameRecord {
    /// A game of which nothing is known but who won.
    pub fn new(winner: Winner) -> Self {
        Self {
            winner,
            termination: String::new(),
            forfeit: false,
            restarts: [0; 2],
            driver_restarts: 0,
            overruns: Default::default(),
            plies: None,
            nodes_used: [None; 2],
            depths: Default::default(),
            moves: String::new(),
            transcript: Transcript::default(),
        }
    }

    pub fn is_forfeited_by(&self, seat: usize) -> bool {
        self.forfeit && self.winner.half_points(seat) == 0
    }

    /// Whether a program forfeited it, or had to be restarted for it. It then has a transcript.
    pub fn has_failure(&self) -> bool {
        self.forfeit || self.restarts != [0; 2] || self.driver_restarts > 0
    }
}

/// How many searches finished each depth.
pub type Depths = BTreeMap<u32, u32>;

/// What passed between us and the programs that failed in a game. It goes to a file of its own, and
/// has no part in whether two games are the same.
#[derive(Clone, Debug, Default, Eq)]
pub struct Transcript(pub Option<String>);

impl Transcript {
    /// Adds the `traffic` of one failure, under a `heading` that says what happened.
    pub fn add(&mut self, heading: &str, traffic: &str) {
        let text = self.0.get_or_insert_default();
        let gap = if text.is_empty() { "" } else { "\n" };
        let key = "Below, > marks what was sent to it, < its stdout, and ! its stderr.";
        *text += &format!("{gap}{heading}\n{key}\n\n{traffic}");
    }
}

impl PartialEq for Transcript {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// One opening played twice. Player `a` of the pairing has seat `n` in game `n`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairRecord {
    /// Counted from 0.
    pub pairing: usize,
    /// Counted from 0 within the pairing.
    pub pair: u64,
    pub seed: u64,
    pub opening: String,
    pub games: [GameRecord; 2],
}

impl PairRecord {
    /// The pairing and the index, which no other pair of the run has.
    pub fn key(&self) -> (usize, u64) {
        (self.pairing, self.pair)
    }

    /// A driver need not give the moves.
    pub fn has_moves(&self) -> bool {
        self.games.iter().all(|game| !game.moves.is_empty() || game.plies == Some(0))
    }

    /// Whether the two players made the very same moves, each in the other's seat.
    pub fn is_mirrored(&self) -> bool {
        let [one, two] = &self.games;
        self.has_moves() && one.moves == two.moves && one.winner == two.winner
    }

    /// What player `a` earned in each game.
    pub fn half_points(&self) -> [usize; 2] {
        [0, 1].map(|game| self.games[game].winner.half_points(game))
    }

    pub fn has_failure(&self) -> bool {
        self.games.iter().any(GameRecord::has_failure)
    }

    pub fn has_forfeit(&self) -> bool {
        self.games.iter().any(|game| game.forfeit)
    }
}
