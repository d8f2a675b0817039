//! What every section of a run's page draws on.

use super::excerpts::Excerpts;
use crate::analysis::{Summary, Tally};
use crate::game_api::Referee;
use crate::store::Manifest;

/// The data that a run's page is built from.
pub struct Run<'a> {
    pub manifest: &'a Manifest,
    pub tallies: &'a [Tally],
    pub summary: &'a Summary,
    pub excerpts: &'a Excerpts,
    pub referee: Option<&'a dyn Referee>,
}

impl Run<'_> {
    /// How many games count.
    pub fn games(&self) -> u64 {
        self.tallies.iter().map(Tally::games).sum()
    }
}
