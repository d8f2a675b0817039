//! What decides which results a tournament prints, and when. Each tool has its own.

use super::config::Progress;
use super::game::FinishedGame;

/// Results to print.
#[derive(Default)]
pub struct Announcement {
    pub lines: Vec<String>,
    /// Whether the SPRT has accepted a hypothesis, which ends the tournament.
    pub is_decided: bool,
}

pub trait Reporter: Send {
    /// What comes before the first game. Only a resumed tournament has any `progress` by then.
    fn at_start(&self, _progress: &Progress) -> Announcement {
        Announcement::default()
    }

    /// What follows the line `Finished game`. `progress` includes the game.
    fn after_game(&mut self, game: &FinishedGame, progress: &Progress) -> Announcement;

    /// What comes after the last game.
    fn at_end(&self, progress: &Progress, is_cut_short: bool) -> Vec<String>;
}
