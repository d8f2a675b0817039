//! The versions of the search's tuning. A stored search keeps its version, since any change would
//! plan other rounds than those that it has played.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// That of format 1, which stored no version.
    #[default]
    First,
    Second,
}

impl Method {
    pub const CURRENT: Self = Self::Second;

    /// Inflates the standard error for selection bias: the rungs are chosen because their estimates
    /// look best, so their true errors are somewhat larger than the posterior says.
    pub fn selection_bias_factor(self) -> f64 {
        if self == Self::First { 1.1 } else { 1.25 }
    }

    /// How much a setting's variance counts against making it a rung.
    pub fn variance_weight(self) -> f64 {
        if self == Self::First { 1.0 } else { 1.5 }
    }

    /// The most pairs that one step of the survey may have.
    pub fn survey_pairs(self) -> u64 {
        if self == Self::First { 200 } else { 400 }
    }
}
