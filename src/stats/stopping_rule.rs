//! What a run's pairings are judged by.

use serde::{Deserialize, Serialize};

use super::bar::Bar;
use super::lock::Lock;
use super::sprt::Sprt;

/// The share of a pairing's games that may be forfeits, unless the user says otherwise.
pub const FORFEIT_LIMIT: f64 = 0.01;

/// A ladder's bar, or a check's SPRT or lock. It is serialized as the inner value, with no tag.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoppingRule {
    Bar(Bar),
    Sprt(Sprt),
    Lock(Lock),
}

impl StoppingRule {
    pub fn bar(self) -> Option<Bar> {
        if let Self::Bar(bar) = self { Some(bar) } else { None }
    }

    pub fn sprt(self) -> Option<Sprt> {
        if let Self::Sprt(sprt) = self { Some(sprt) } else { None }
    }

    pub fn lock(self) -> Option<Lock> {
        if let Self::Lock(lock) = self { Some(lock) } else { None }
    }

    /// Whether it judges candidates against their baselines.
    pub fn is_check(self) -> bool {
        matches!(self, Self::Sprt(_) | Self::Lock(_))
    }

    /// The probability of a false pass.
    pub fn alpha(self) -> f64 {
        match self {
            Self::Bar(Bar { alpha, .. })
            | Self::Sprt(Sprt { alpha, .. })
            | Self::Lock(Lock { alpha, .. }) => alpha,
        }
    }

    /// The limit on forfeits, if the user gave one.
    pub fn max_forfeits(self) -> Option<f64> {
        match self {
            Self::Bar(Bar { max_forfeits, .. })
            | Self::Sprt(Sprt { max_forfeits, .. })
            | Self::Lock(Lock { max_forfeits, .. }) => max_forfeits,
        }
    }

    /// The largest share of a pairing's games that may be forfeits.
    pub fn forfeit_limit(self) -> f64 {
        self.max_forfeits().unwrap_or(FORFEIT_LIMIT)
    }
}

impl From<&Bar> for StoppingRule {
    fn from(bar: &Bar) -> Self {
        Self::Bar(*bar)
    }
}

impl From<&Sprt> for StoppingRule {
    fn from(sprt: &Sprt) -> Self {
        Self::Sprt(*sprt)
    }
}

impl From<&Self> for StoppingRule {
    fn from(stopping_rule: &Self) -> Self {
        *stopping_rule
    }
}
