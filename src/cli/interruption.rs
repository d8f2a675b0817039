//! The message for an interrupted command.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::run::Event;
use crate::text::number::counted;

/// The games that the run has so far, stored ones included. It is global because the Ctrl-C handler
/// may print the message from its own thread.
static GAMES: AtomicU64 = AtomicU64::new(0);

/// Whether the command stores its work, so that running it again goes on from there.
static CAN_RESUME: AtomicBool = AtomicBool::new(true);

/// Adds the games that `event` reports to the count.
pub fn count_games(event: &Event) {
    let games = match event {
        Event::Playing { tallies, .. } => tallies.iter().map(|tally| tally.games_played()).sum(),
        Event::Folded { tally, .. } => tally.games_per_pair,
        _ => return,
    };
    GAMES.fetch_add(games, Ordering::Relaxed);
}

/// Replaces the count of games, for a command that keeps its own.
pub fn set_games(games: u64) {
    GAMES.store(games, Ordering::Relaxed);
}

/// Says that this command keeps nothing if it is stopped.
pub fn set_cannot_resume() {
    CAN_RESUME.store(false, Ordering::Relaxed);
}

/// What to tell a user who has pressed Ctrl-C.
pub fn message() -> String {
    if !CAN_RESUME.load(Ordering::Relaxed) {
        return "Stopped. Nothing was stored.".to_owned();
    }
    let has_fresh = std::env::args_os().any(|argument| argument == "--fresh");
    describe(GAMES.load(Ordering::Relaxed), has_fresh)
}

/// The message for a run that can be resumed. Repeating `--fresh` would discard its games.
fn describe(games: u64, has_fresh: bool) -> String {
    let after = match games {
        0 => String::new(),
        _ => format!(" after {}", counted(games, "game")),
    };
    let without = if has_fresh { " without --fresh" } else { "" };
    format!("Stopped{after}. Run the same command{without} to resume.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_message_counts_games_and_mentions_fresh_only_if_it_was_given() {
        assert_eq!(
            describe(412, false),
            "Stopped after 412 games. Run the same command to resume."
        );
        assert_eq!(describe(0, true), "Stopped. Run the same command without --fresh to resume.");
    }
}
