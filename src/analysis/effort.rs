//! How much one side of a pairing searched: its nodes, its depths and its time.

use std::collections::BTreeMap;

use crate::arena::GameRecord;
use crate::clock::TimeUsed;

/// The search effort of one side of a pairing.
#[derive(Clone, Debug, Default)]
pub struct Effort {
    /// The total nodes searched, or `None` if no game reported them.
    pub nodes: Option<u64>,
    /// The total length of the games in which it reported nodes, in plies by all seats. A game counts
    /// once for each of this side's seats that reported them.
    pub plies: u64,
    /// How many searches finished each depth.
    pub depths: BTreeMap<u32, u64>,
    pub time: TimeUsed,
}

impl Effort {
    /// Adds the searches that one `seat` made in a game.
    pub(super) fn add(&mut self, game: &GameRecord, seat: usize) {
        if let Some(used) = game.nodes_used[seat] {
            self.plies += u64::from(game.plies.unwrap_or(u32::MAX));
            self.nodes = Some(used.saturating_add(self.nodes.unwrap_or(0)));
        }
        if let Some(&Some(ms)) = game.time_per_move_ms.0.get(seat) {
            // A driver reports a mean. Counting it as 1,000 moves keeps its fraction of a millisecond.
            self.time.add(TimeUsed { moves: 1000, ms: (1000.0 * ms) as u64 });
        }
        self.time.add(game.time_used.get(seat).copied().unwrap_or_default());
        for (&depth, &searches) in game.depths.get(seat).into_iter().flatten() {
            *self.depths.entry(depth).or_default() += u64::from(searches);
        }
    }
}
