//! What the writers of PGN and of SGF share.

use super::record::GameRecord;
use crate::clock::Timing;

/// A game to write as PGN or SGF, with what its header says.
pub(crate) struct GameToWrite<'a> {
    pub event: &'a str,
    pub round: u64,
    /// The players' names, by seat.
    pub names: [&'a str; 2],
    /// The players' time limits, by seat.
    pub timings: [Option<Timing>; 2],
    pub opening: &'a str,
    pub game: &'a GameRecord,
    /// False if the results leave the game out, because it repeats an earlier pair.
    pub counted: bool,
}

/// `text` on one line, with a backslash before each `closer` and each backslash.
pub(super) fn escaped(text: &str, closer: char) -> String {
    text.replace('\\', "\\\\")
        .replace(closer, &format!("\\{closer}"))
        .replace(char::is_control, " ")
}
