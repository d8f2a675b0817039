//! Bringing together the two games of a pair, whose rows may lie apart.

use std::collections::BTreeMap;

use super::ledger::{Game, Ledger};

/// How many games may wait for the other of their pair. Past this, they count alone.
const MAX_WAITING: usize = 1 << 19;

/// The games that wait, by `pairing` and `pair`: one, unless the rows were sorted or filtered.
#[derive(Default)]
pub struct OpenPairs(BTreeMap<[u64; 2], Game>);

impl OpenPairs {
    pub fn add(&mut self, key: [u64; 2], game: Game, ledger: &mut Ledger) {
        match self.0.remove(&key) {
            Some(other) if other.players == [game.players[1], game.players[0]] => {
                return ledger.add_pair(other, game);
            }
            Some(other) => ledger.add_single(other),
            None if self.0.len() == MAX_WAITING => return ledger.add_single(game),
            None => {}
        }
        self.0.insert(key, game);
    }

    /// Counts the games whose pair never came whole.
    pub fn finish(self, ledger: &mut Ledger) {
        self.0.into_values().for_each(|game| ledger.add_single(game));
    }
}
