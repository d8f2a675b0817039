//! Matches up the two games of a pair, whose rows need not be adjacent.

use std::collections::BTreeMap;

use super::results_table::{Game, ResultsTable};

/// The most games that may wait for the other game of their pair. Further ones count as single
/// games.
const MAX_WAITING: usize = 1 << 19;

/// The games whose pair is still incomplete, keyed by the columns `pairing` and `pair`. There is at
/// most one, unless the rows were sorted or filtered.
#[derive(Default)]
pub struct UnmatchedGames(BTreeMap<[u64; 2], Game>);

impl UnmatchedGames {
    pub fn add(&mut self, key: [u64; 2], game: Game, table: &mut ResultsTable) {
        match self.0.remove(&key) {
            Some(other) if other.players == [game.players[1], game.players[0]] => {
                return table.add_pair(other, game);
            }
            Some(other) => table.add_single(other),
            None if self.0.len() == MAX_WAITING => return table.add_single(game),
            None => {}
        }
        self.0.insert(key, game);
    }

    /// Adds the games that are still unmatched as single games.
    pub fn finish(self, table: &mut ResultsTable) {
        self.0.into_values().for_each(|game| table.add_single(game));
    }
}
