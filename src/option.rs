//! The names of options, for messages that say which one to change.
//!
//! A library user reads the name of a field, such as `retry_forfeits`. The command line installs its
//! own spelling, so no other module needs to know a flag.

use std::fmt;
use std::sync::OnceLock;

/// An option, by the name that its field has.
#[derive(Clone, Copy)]
pub struct OptionName(&'static str);

static SPELLING: OnceLock<fn(&str) -> String> = OnceLock::new();

/// Sets how this process shows the name of an option from now on.
pub fn set_spelling(spell: fn(&str) -> String) {
    SPELLING.get_or_init(|| spell);
}

impl fmt::Display for OptionName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match SPELLING.get() {
            Some(spell) => f.write_str(&spell(self.0)),
            None => write!(f, "`{}`", self.0),
        }
    }
}

pub const AFFINITY: OptionName = OptionName("affinity");
pub const AGAINST: OptionName = OptionName("against");
pub const ANCHOR: OptionName = OptionName("anchor");
pub const BASELINE: OptionName = OptionName("baseline");
pub const BUILD: OptionName = OptionName("build");
pub const BUILD_CACHE: OptionName = OptionName("build_cache");
pub const BUILD_INPUT: OptionName = OptionName("build_input");
pub const BUILD_TIMEOUT: OptionName = OptionName("build_timeout");
pub const COLUMNS: OptionName = OptionName("columns");
pub const DIAL: OptionName = OptionName("dial");
pub const EACH: OptionName = OptionName("each");
pub const ELO: OptionName = OptionName("elo");
pub const ENGINE: OptionName = OptionName("engine");
pub const EQUAL_TIME: OptionName = OptionName("equal_time");
pub const FIND_DROP: OptionName = OptionName("find_drop");
pub const FORCE: OptionName = OptionName("force");
pub const FRESH: OptionName = OptionName("fresh");
pub const GAME: OptionName = OptionName("game");
pub const GAMES: OptionName = OptionName("games");
pub const HEAD: OptionName = OptionName("head");
pub const JSON: OptionName = OptionName("json");
pub const LADDER: OptionName = OptionName("ladder");
pub const LEVELS: OptionName = OptionName("levels");
pub const LIKE: OptionName = OptionName("like");
pub const MAX_GAMES: OptionName = OptionName("max_games");
pub const MAX_MOVES: OptionName = OptionName("max_moves");
pub const MAX_NODES: OptionName = OptionName("max_nodes");
pub const MOVE_TIMEOUT: OptionName = OptionName("move_timeout");
pub const OPENINGS: OptionName = OptionName("openings");
pub const OUT: OptionName = OptionName("out");
pub const PEOPLE: OptionName = OptionName("people");
pub const PORT: OptionName = OptionName("port");
pub const PRODUCT: OptionName = OptionName("product");
pub const PROVE_EVEN: OptionName = OptionName("prove_even");
pub const RANDOM_MOVES: OptionName = OptionName("random_moves");
pub const RETRY_FAILED: OptionName = OptionName("retry_failed");
pub const RETRY_FORFEITS: OptionName = OptionName("retry_forfeits");
pub const RUNGS: OptionName = OptionName("rungs");
pub const SAME_PLAYERS: OptionName = OptionName("same_players");
pub const SBATCH: OptionName = OptionName("sbatch");
pub const SHARD: OptionName = OptionName("shard");
pub const SLURM: OptionName = OptionName("slurm");
pub const SPEED_TIME: OptionName = OptionName("speed_time");
pub const START_TIMEOUT: OptionName = OptionName("start_timeout");
pub const TAGS: OptionName = OptionName("tags");
pub const THREADS: OptionName = OptionName("threads");
pub const TOLERANCE: OptionName = OptionName("tolerance");
pub const UNTIL: OptionName = OptionName("until");
pub const WITHIN: OptionName = OptionName("within");
pub const WRITE: OptionName = OptionName("write");
