//! The contents of `play.json`: the game in progress, and each person's results so far.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::adaptive::{Adaptive, PlayerState};
use crate::arena::{GameLine, Termination, Winner};
use crate::game_api::{GameState, Seat, with_moves};

/// A game that is left after this many of the person's moves counts as resigned. Otherwise leaving
/// lost games would make a level look easy.
const MOVES_THAT_COUNT: usize = 3;

#[derive(Clone, Serialize, Deserialize)]
pub struct Saved {
    pub format: u64,
    /// The hash of the ladder.
    pub ladder: String,
    /// The secret in the page's address.
    pub token: String,
    /// The port that was last listened on, or 0.
    pub port: u16,
    /// How many games have been started.
    pub games: u64,
    /// By name.
    pub people: BTreeMap<String, Person>,
    /// The latest game, which may have ended.
    pub game: Option<SavedGame>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Person {
    pub results: ResultCounts,
    /// What decides the level of the person's next blind game, once they have played one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    blind_state: Option<PlayerState>,
    /// The level of the next blind game, in a folder that stores no `blind_state` yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    blind_level: Option<usize>,
}

impl Person {
    pub fn blind_state(&self, adaptive: &Adaptive) -> PlayerState {
        let from_level = self.blind_level.map(|level| adaptive.start_at(level));
        self.blind_state.or(from_level).unwrap_or_else(|| adaptive.start())
    }

    /// Counts a finished game. A blind game also decides the next blind game's level.
    pub fn add_game(&mut self, game: &SavedGame, result: GameResult, adaptive: &Adaptive) {
        let (count, score) = match result {
            GameResult::Loss => (&mut self.results.losses, 0.0),
            GameResult::Draw => (&mut self.results.draws, 0.5),
            GameResult::Win => (&mut self.results.wins, 1.0),
        };
        *count += 1;

        // Only a loss says anything of a person who had help.
        if game.is_blind && (!game.had_help || matches!(result, GameResult::Loss)) {
            self.blind_state = Some(adaptive.update(self.blind_state(adaptive), game.level, score));
            self.blind_level = None;
        }
    }
}

/// A person's results. In JSON they are the list `[losses, draws, wins]`.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(from = "[u64; 3]", into = "[u64; 3]")]
pub struct ResultCounts {
    losses: u64,
    draws: u64,
    wins: u64,
}

impl From<[u64; 3]> for ResultCounts {
    fn from([losses, draws, wins]: [u64; 3]) -> Self {
        Self { losses, draws, wins }
    }
}

impl From<ResultCounts> for [u64; 3] {
    fn from(counts: ResultCounts) -> Self {
        [counts.losses, counts.draws, counts.wins]
    }
}

/// The result of a game for the person.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GameResult {
    Loss,
    Draw,
    Win,
}

/// How a game ended. In JSON it is the list `[winner, termination]`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "(Winner, Termination)", into = "(Winner, Termination)")]
pub struct GameEnding {
    pub winner: Winner,
    pub termination: Termination,
}

impl From<(Winner, Termination)> for GameEnding {
    fn from((winner, termination): (Winner, Termination)) -> Self {
        Self { winner, termination }
    }
}

impl From<GameEnding> for (Winner, Termination) {
    fn from(ending: GameEnding) -> Self {
        (ending.winner, ending.termination)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedGame {
    pub person: String,
    /// The index of the rung that the person plays.
    pub level: usize,
    /// Whether the level was chosen for the person, and is hidden from them.
    pub is_blind: bool,
    /// Whether the person has the first seat.
    pub is_first: bool,
    pub seed: u64,
    pub opening: String,
    pub moves: Vec<String>,
    /// Whether the person had a hint or took a move back.
    pub had_help: bool,
    pub ending: Option<GameEnding>,
    /// Whether the game is in `games.csv`.
    pub is_recorded: bool,
}

impl SavedGame {
    /// The person's seat.
    pub fn seat(&self) -> Seat {
        if self.is_first { Seat::First } else { Seat::Second }
    }

    pub fn line(&self) -> GameLine {
        GameLine { start: self.opening.clone(), moves: self.moves.clone() }
    }

    /// The opening and the moves, as one text that a referee reads.
    pub fn position(&self) -> String {
        with_moves(&self.opening, &self.moves.join(" "))
    }

    /// The person's result, once the game has ended.
    pub fn result(&self) -> Option<GameResult> {
        let winner = self.ending.as_ref()?.winner;
        let half_points = winner.half_points(self.seat().index());
        Some(match half_points.cmp(&1) {
            Ordering::Less => GameResult::Loss,
            Ordering::Equal => GameResult::Draw,
            Ordering::Greater => GameResult::Win,
        })
    }

    /// Whether the game would count as resigned if the person started another.
    pub fn is_lost_if_left(&self) -> bool {
        self.ending.is_none() && self.moves.len() / 2 >= MOVES_THAT_COUNT
    }

    /// Ends the game as a loss for the person.
    pub fn resign(&mut self) {
        let winner = Winner::from(Some(self.seat().other()));
        self.ending = Some(GameEnding { winner, termination: Termination::Resignation });
    }

    /// Adds a move that has been played in `state`, and ends the game if the rules have ended it.
    pub fn add_move(&mut self, mv: String, state: &dyn GameState) {
        self.moves.push(mv);
        self.ending = state.outcome().map(|outcome| GameEnding {
            winner: outcome.winner.into(),
            termination: outcome.termination.into_owned().into(),
        });
    }
}
