//! The contents of `play.json`: each browser's latest game, and each person's results so far.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::game::{GameResult, SavedGame};
use crate::adaptive::{Adaptive, PlayerState};
use crate::error::Result;
use crate::play::secret::{self, BrowserId};

/// The format of `play.json`. Format 2 had one game, which belonged to no browser.
pub const FORMAT: u64 = 3;

/// How many browsers are remembered as a person's own.
const MAX_BROWSERS_OF_PERSON: usize = 10;

#[derive(Default, Serialize, Deserialize)]
pub struct Saved {
    pub format: u64,
    /// The hash of the ladder.
    pub ladder: String,
    /// The secret in the page's address. Without one, a new one is made.
    #[serde(default)]
    pub token: String,
    /// The port that was last listened on, or 0.
    pub port: u16,
    /// How many games have been started.
    pub games: u64,
    /// By name.
    pub people: BTreeMap<String, Person>,
    /// Each browser's latest game, which may have ended.
    #[serde(default)]
    pub latest_games: BTreeMap<BrowserId, SavedGame>,
    /// The finished games that may not be in `games.csv` yet, the oldest first.
    #[serde(default)]
    pub unrecorded: Vec<SavedGame>,
    /// The one game of format 2.
    #[serde(default, skip_serializing)]
    game: Option<SavedGame>,
}

impl Saved {
    /// The contents of a new folder for the ladder of this hash.
    pub fn new(ladder: String) -> Self {
        Self { ladder, ..Self::default() }
    }

    /// Fills in all that a new folder, or one of an earlier format, lacks.
    pub fn complete(&mut self, adaptive: &Adaptive, now: i64) -> Result<()> {
        self.format = FORMAT;
        if !secret::is_well_formed(&self.token) {
            self.token = secret::generate()?;
        }
        if let Some(game) = self.game.take() {
            let game = SavedGame { id: SavedGame::new_id()?, changed_at: now, ..game };
            if !game.is_recorded {
                self.count_if_finished(&game, adaptive);
            }
            self.latest_games.insert(BrowserId::nobody(), game);
        }
        Ok(())
    }

    /// Every game in the file.
    pub fn all_games(&self) -> impl Iterator<Item = &SavedGame> {
        self.latest_games.values().chain(&self.unrecorded).chain(&self.game)
    }

    /// Adds a game that has ended to its person's results, and to the games that await their row.
    pub fn count_if_finished(&mut self, game: &SavedGame, adaptive: &Adaptive) {
        let Some(result) = game.result() else { return };
        self.people.entry(game.person.clone()).or_default().add_game(game, result, adaptive);
        self.unrecorded.push(game.clone());
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Person {
    pub results: ResultCounts,
    /// What decides the level of the person's next blind game, once they have played one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    blind_state: Option<PlayerState>,
    /// The level of the next blind game, in a folder that stores no `blind_state` yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    blind_level: Option<usize>,
    /// The browsers that have played under this name, the latest last.
    #[serde(default)]
    browsers: Vec<BrowserId>,
}

impl Person {
    pub fn blind_state(&self, adaptive: &Adaptive) -> PlayerState {
        let from_level = self.blind_level.map(|level| adaptive.start_at(level));
        self.blind_state.or(from_level).unwrap_or_else(|| adaptive.start())
    }

    /// Whether only other browsers than this one have played under the name.
    pub fn is_stranger_to(&self, browser: &BrowserId) -> bool {
        !self.browsers.is_empty() && !self.browsers.contains(browser)
    }

    pub fn add_browser(&mut self, browser: &BrowserId) {
        self.browsers.retain(|other| other != browser);
        if self.browsers.len() >= MAX_BROWSERS_OF_PERSON {
            self.browsers.remove(0);
        }
        self.browsers.push(browser.clone());
    }

    /// Counts a finished game. A blind game also decides the next blind game's level.
    fn add_game(&mut self, game: &SavedGame, result: GameResult, adaptive: &Adaptive) {
        let (count, score) = match result {
            GameResult::Loss => (&mut self.results.losses, 0.0),
            GameResult::Draw => (&mut self.results.draws, 0.5),
            GameResult::Win => (&mut self.results.wins, 1.0),
        };
        *count = count.saturating_add(1);

        // Only a loss says anything of a person who had help.
        if game.is_blind && (!game.had_help || result == GameResult::Loss) {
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
