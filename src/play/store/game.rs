//! One person's game, as `play.json` has it.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::arena::{GameLine, Termination, Winner};
use crate::error::Result;
use crate::game_api::{Seat, with_moves};
use crate::play::secret;

/// How many random digits a game's id has.
const ID_DIGITS: usize = 15;

/// The result of a game for the person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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

/// The count of a game of Go that the person is asked to accept.
#[derive(Clone, Serialize, Deserialize)]
pub struct OfferedCount {
    pub dead_stones: Vec<String>,
    pub doubt: Option<CountDoubt>,
}

/// Why an offered count may not give the true result.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CountDoubt {
    /// No level could name the dead stones, so every stone is taken for alive.
    Unjudged,
    /// The person has played on, and the winner depends on stones of theirs that the level takes for
    /// dead and has not captured.
    Disputed,
}

/// The fields with a default are not in format 2.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SavedGame {
    /// The game's `game_id` in `games.csv`.
    #[serde(default)]
    pub id: String,
    pub person: String,
    /// The index of the rung that the person plays.
    pub level: usize,
    /// Whether the level was chosen for the person, and is hidden from them until the end.
    pub is_blind: bool,
    /// Whether the person has the first seat.
    pub is_first: bool,
    /// Whether the person left their seat to chance.
    #[serde(default)]
    pub is_seat_drawn: bool,
    pub seed: u64,
    pub opening: String,
    pub moves: Vec<String>,
    /// Whether the person had a hint or took a move back.
    pub had_help: bool,
    pub ending: Option<GameEnding>,
    /// How many times the person has changed the game.
    #[serde(default)]
    pub actions: u64,
    /// When the game was last changed, in Unix time.
    #[serde(default)]
    pub changed_at: i64,
    /// Whether the level or the referee has failed since the level's last move. Such a game cannot be
    /// lost by leaving it.
    #[serde(default)]
    pub has_failed: bool,
    /// In Go, the count that is on offer, or that was accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<OfferedCount>,
    /// In Go, the number of moves at which the person last chose to play on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resumed_at: Option<usize>,
    /// The person's words on each move that felt wrong, by its ply, which counts from 1.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub marks: BTreeMap<usize, String>,
    /// In format 2, whether the game is in `games.csv`.
    #[serde(default, skip_serializing)]
    pub is_recorded: bool,
}

impl SavedGame {
    /// An id that no other game has. Its first letter keeps a spreadsheet from taking it for a number.
    pub fn new_id() -> Result<String> {
        Ok(format!("g{:.ID_DIGITS$}", secret::generate()?))
    }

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

    /// The ending in which the person gives up.
    pub fn resignation(&self) -> GameEnding {
        let winner = Winner::from(Some(self.seat().other()));
        GameEnding { winner, termination: Termination::Resignation }
    }

    /// Takes back all but the first `plies` moves, and forgets what was said of the later ones.
    pub fn rewind(&mut self, plies: usize) {
        self.moves.truncate(plies);
        self.marks.retain(|&ply, _| ply <= plies);
        self.resumed_at = self.resumed_at.filter(|&resumed_at| resumed_at <= plies);
        self.count = None;
    }

    /// The local date of the game's last change.
    pub fn date(&self) -> String {
        let time = chrono::DateTime::from_timestamp(self.changed_at, 0).unwrap_or_default();
        time.with_timezone(&chrono::Local).format("%F").to_string()
    }
}
