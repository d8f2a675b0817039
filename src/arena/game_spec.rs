//! The description of one game that is to be played.

use crate::spec::Adjudication;

/// One game to play.
pub(crate) struct GameSpec<'a> {
    /// A number that no other game of the run has.
    pub id: u64,
    /// The game's place in its round.
    pub game: usize,
    pub opening: &'a str,
    /// Indices into the run's players, as `RunSpec::players_in` gives them.
    pub players: [usize; 2],
    /// The names of those players.
    pub names: [&'a str; 2],
    pub seed: u64,
    pub adjudication: &'a Adjudication,
    /// Whether a game in which an engine crashes or hangs is played once more.
    pub retry_after_failure: bool,
}
