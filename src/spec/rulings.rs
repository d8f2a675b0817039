//! The version of the rulings: what rungs decides about a game besides the game's own rules.

use serde::{Deserialize, Serialize};

use super::RunSpec;
use super::engine::EngineSpec;

/// The version of the rulings that a run's games were played under.
///
/// Raise [`Rulings::CURRENT`] with any change to adjudication, to what counts as a forfeit, or to
/// what is said to an engine or read from it, if that change could alter a stored game. Say
/// in `RunSpec::last_change_of_rulings` which runs it could alter, so that all others go on.
///
/// Games are always played under the current version. A stored run keeps its version, so that games
/// under different rulings are never mixed. The run's hash leaves the version out, so that the same
/// ladder file still finds its folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Serialize, Deserialize)]
pub struct Rulings(pub u32);

impl Rulings {
    /// The version of format 1.
    pub const FIRST: Self = Self(1);
    const SECOND: Self = Self(2);
    const THIRD: Self = Self(3);
    pub const CURRENT: Self = Self::THIRD;

    pub fn is_first(self) -> bool {
        self == Self::FIRST
    }
}

impl Default for Rulings {
    fn default() -> Self {
        Self::CURRENT
    }
}

impl RunSpec {
    pub(crate) fn rulings(&self) -> Rulings {
        self.adjudication.rulings
    }

    /// Whether the run's games depend on the version. Only then is the version stored.
    pub(super) fn has_rulings(&self) -> bool {
        self.adjudication.uses_scores()
            || self.players.iter().any(|player| player.engine().is_some())
    }

    /// The latest version that could alter this run's games. Every version since plays them alike.
    fn last_change_of_rulings(&self) -> Rulings {
        let mut engines = self.players.iter().filter_map(|player| player.engine());
        // The third rulings have a softmax take a win in one under an outside referee.
        let tries_moves = self.outside_referee().is_some()
            && self.players.iter().any(|player| player.strength.has_softmax());
        // The third rulings also come with another reading of books by the referee on pyffish.
        let has_variant = self.outside_referee().is_some()
            && self.rules.get("variant").is_some_and(|variant| variant != "");
        if tries_moves || has_variant || engines.any(differs_under_third_rulings) {
            Rulings::THIRD
        } else {
            Rulings::SECOND
        }
    }

    /// The version to store: the earliest that gives the same games as the run's own.
    pub(super) fn rulings_to_store(&self) -> Rulings {
        match self.rulings() {
            Rulings::CURRENT => self.last_change_of_rulings(),
            other => other,
        }
    }

    /// Takes the version from a manifest. One that gives the same games as the current version
    /// counts as the current version.
    pub(super) fn restore_rulings(&mut self, stored: Rulings) {
        let is_as_current = (self.last_change_of_rulings()..=Rulings::CURRENT).contains(&stored);
        self.adjudication.rulings = if is_as_current { Rulings::CURRENT } else { stored };
    }
}

/// Whether the third rulings tell `engine` something else than the second, or judge it otherwise.
fn differs_under_third_rulings(engine: &EngineSpec) -> bool {
    let has_clock = engine.timing.is_some();
    let protocol_differs = match engine.options.protocol.as_str() {
        "usi" | "gtp" => true,
        "json" | "ucci" => has_clock,
        _ => false,
    };
    let loads_variants = engine.options.value("VariantPath").is_some();
    protocol_differs || loads_variants || !engine.options.initstr.is_empty()
}

/// The rules on which match runners differ. The default is what rungs itself does.
///
/// Only the commands that stand in for another runner fill this in, and they store no run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conventions {
    /// A clock gets its increment once before the first move.
    pub starts_with_increment: bool,
    /// The opening's moves do not count towards the moves of a time control such as `40/60`.
    pub clock_ignores_opening: bool,
    /// The time of a move is rounded down to whole milliseconds.
    pub counts_whole_milliseconds: bool,
    /// A search that gave no exact score is given its last bound as a score.
    pub takes_bound_as_score: bool,
    /// A search's score is the last that it gave, even if that is a bound after an exact score.
    pub takes_last_score: bool,
    /// An engine's first answer counts, even if it looks like a late copy of its previous move.
    pub takes_first_answer: bool,
    /// An engine that fails to get ready for a game forfeits that game. Otherwise it is replaced.
    pub forfeits_when_unready: bool,
    /// The options for an engine's threads and for its own book are set only if the user sets them.
    pub leaves_options_alone: bool,
    /// A fraction is sent even to a UCI option that is declared with whole numbers.
    pub sends_fractions: bool,
    /// A move forfeits unless it is spelled exactly as the protocol has it.
    pub requires_exact_notation: bool,
    /// An engine is not told of moves that the run forbids and that it would think legal.
    pub omits_banned_moves: bool,
    /// An engine forfeits whenever it does not play on. Otherwise the game may end in a resignation,
    /// a foul, a draw that the engine's own rules give, or a draw on time against a bare king.
    pub forfeits_unfinished_games: bool,
    /// The moves of the opening count towards the draw rule's `movenumber`.
    pub movenumber_counts_opening: bool,
    /// The moves before the opening's start position count towards `movenumber` too. The move
    /// number in its FEN says how many there were.
    pub movenumber_counts_fen: bool,
    /// The moves of the opening count towards `max_moves`.
    pub max_moves_counts_opening: bool,
    /// Resigning under `twosided` needs only that both sides' scores are large, whatever their sign.
    pub twosided_ignores_sign: bool,
    /// A side resigns only straight after its own move, and only if that move's score is negative.
    pub resigns_only_on_own_move: bool,
}
