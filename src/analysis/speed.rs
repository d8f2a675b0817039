//! The result of the speed gate. It is measured apart from the games, and is in no stored file.

use serde::Serialize;

use crate::stats::Verdict;

#[derive(Clone, Debug, Serialize)]
pub struct Speed {
    pub candidate: String,
    pub baseline: String,
    /// The candidate's CPU time over the baseline's.
    pub ratio: f64,
    pub lower: f64,
    pub upper: f64,
    /// The chance that the true ratio is outside those bounds.
    pub alpha: f64,
    pub max_slowdown: f64,
    pub verdict: Verdict,
    /// Whether the times are for each node, as they are if the two searched different numbers.
    pub per_node: bool,
    pub positions: u64,
    /// How many sets of new processes were measured.
    pub blocks: u64,
}
