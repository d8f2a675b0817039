//! The results of one pairing, as an item of `pairings` in `summary.json`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::faults::PairingFaults;
use super::forfeits::Forfeits;
use super::lock::LevelChange;
use super::recurring_fault::RecurringFault;
use super::seats::TableFigures;
use crate::stats::{Figures, Verdict};

/// The results of one step, from the point of view of player `a`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PairingSummary {
    /// The name of the rung that should be the stronger.
    pub a: String,
    /// The name of the rung below it.
    pub b: String,
    /// The games that `a` won.
    pub wins: u64,
    /// The games that `a` lost.
    pub losses: u64,
    /// The games drawn.
    pub draws: u64,
    /// The games that a player's fault ended.
    pub forfeits: u64,
    /// Each side's forfeits, restarts and time overruns.
    #[serde(skip_serializing_if = "PairingFaults::is_empty")]
    pub faults: PairingFaults,
    /// Who forfeited games, and in what way.
    #[serde(skip)]
    pub(crate) forfeits_by_kind: Vec<Forfeits>,
    /// The fault of the candidate that failed a check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) recurring_fault: Option<RecurringFault>,
    /// The games left out because two deterministic players had played their opening before.
    pub repeated_games: u64,
    /// The score, its bounds and the Elo difference.
    #[serde(flatten)]
    pub figures: Figures,
    /// The results in points and in first places, if a driver has `seats`.
    #[serde(flatten)]
    pub table: Option<TableFigures>,
    /// The log-likelihood ratio of a check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub llr: Option<f64>,
    /// The log-likelihood ratios at which a check fails and passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub llr_bounds: Option<(f64, f64)>,
    /// How a level compares with its old self, in a lock.
    #[serde(flatten)]
    pub(crate) lock: Option<LevelChange>,
    /// Whether the two sides of a check made identical moves in every pair.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identical: Option<bool>,
    /// The step's verdict, or `None` if it is unfinished, has no bar or had too many forfeits.
    pub verdict: Option<Verdict>,
    /// What to do next about a step that did not pass.
    pub advice: Option<String>,
    /// How many games ended in each way.
    pub endings: BTreeMap<String, u64>,
}
