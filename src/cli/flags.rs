//! What the commands need to turn their flags into the tables of a file.

pub use crate::fastchess::Flags;
use crate::spec::Section;

/// The keys that limit a player's search.
const LIMITS: [&str; 5] = ["nodes", "depth", "movetime", "tc", "byoyomi"];

/// Whether a player's table sets any limit.
pub fn has_limit(player: &Section) -> bool {
    LIMITS.iter().any(|key| player.has(key))
}
