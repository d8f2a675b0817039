//! The version of the rulings: what rungs decides about a game besides the game's own rules.

use serde::{Deserialize, Serialize};

use super::RunSpec;

/// Raise [`Rulings::CURRENT`] with any change to adjudication, to what counts as a forfeit, or to
/// what is said to an engine or read from it, if that change could alter a stored game.
///
/// A run keeps the version that it began with, so its games still replay. The run's hash leaves the
/// version out, so that the same ladder file still finds its folder.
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

    /// Whether its games depend on the version. Only then is the version stored.
    pub(super) fn has_rulings(&self) -> bool {
        self.adjudication.uses_scores() || self.players.iter().any(|it| it.engine().is_some())
    }
}

/// Whose meanings a run follows where match runners differ. Only the commands that stand in for
/// another runner change it, and they store no run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Conventions {
    #[default]
    Rungs,
    Fastchess,
    Cutechess,
}
