//! `half-pairs.json`: the first game of each pair that was interrupted during its second game.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{FORMAT, Folder, read_json};
use crate::arena::GameRecord;
use crate::error::Result;

pub const NAME: &str = "half-pairs.json";

/// Keyed by the pairing and the index of the pair.
pub type HalfPairs = BTreeMap<(usize, u64), GameRecord>;

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u64,
    games: Vec<((usize, u64), GameRecord)>,
}

impl Folder {
    pub fn read_half_pairs(&self) -> Result<HalfPairs> {
        let path = self.path().join(NAME);
        if !path.exists() {
            return Ok(HalfPairs::new());
        }
        let help = "remove the file; the few games in it will be played again";
        let stored: Stored = read_json(&path, "list of half pairs", help)?;
        Ok(stored.games.into_iter().collect())
    }

    /// Replaces the file, or removes it if there are no half pairs.
    pub fn write_half_pairs(&self, half_pairs: &HalfPairs) -> Result<()> {
        if half_pairs.is_empty() {
            return self.remove(NAME);
        }
        let games = half_pairs.clone().into_iter().collect();
        self.write_json(NAME, &Stored { format: FORMAT, games })
    }
}
