//! What each format of `-output` must be able to say.

use std::collections::BTreeMap;

use crate::fastchess::scoreboard::Scoreboard;
use crate::stats::sprt::Sprt;

/// A format for a tournament's results. Each method returns `None` if the format has no such lines.
pub trait Output: Send {
    /// The running score of a pairing.
    fn score_line(&self, scoreboard: &Scoreboard, pairing: usize) -> Option<String>;

    /// The ratings, and where the SPRT of `pairing` stands.
    fn ratings(&self, scoreboard: &Scoreboard, pairing: usize) -> String;

    /// What fastchess says in this format when its SPRT has accepted a hypothesis.
    fn sprt_completed(&self, sprt: &Sprt, hypothesis: &str) -> String;

    /// The closing list of the players that had any `faults`, which are keyed by player.
    fn fault_summary(&self, faults: &BTreeMap<usize, Faults>) -> Option<String>;
}

/// The games that a player has forfeited.
#[derive(Default)]
pub struct Faults {
    pub timeouts: u64,
    pub crashes: u64,
}
