//! The version of the rulings: what rungs decides about a game besides the game's own rules.

use serde::{Deserialize, Serialize};

use super::RunSpec;

/// The version of the rulings that a run's games were played under.
///
/// Raise [`Rulings::CURRENT`] with any change to adjudication, to what counts as a forfeit, or to
/// what is said to an engine or read from it, if that change could alter a stored game.
///
/// Games are always played under the current version. A stored run keeps its version, so that games
/// under different rulings are never mixed. The run's hash leaves the version out, so that the same
/// ladder file still finds its folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Serialize, Deserialize)]
pub struct Rulings(pub u32);

impl Rulings {
    /// The version of format 1.
    pub const FIRST: Self = Self(1);
    pub const CURRENT: Self = Self(2);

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
