//! The finished games of a log, totalled by pairing.

use std::collections::HashMap;

use super::early_stopping::Correction;
use super::log::{Game, GameLog, Totals};
use crate::stats::ratings::HeadToHead;
use crate::text::composed;

/// The results between two players, from the point of view of the one with the lower index.
pub struct PairingResults {
    pub head_to_head: HeadToHead,
    /// Losses, draws and wins over all games, whether paired or single.
    pub results: [u64; 3],
}

pub struct ResultsTable {
    /// The log's number of each player who has finished a game. The pairings use indices into this.
    pub players: Vec<u32>,
    pub pairings: Vec<PairingResults>,
    /// The losses, draws and wins of whoever had the first seat.
    pub first_seat: [u64; 3],
    /// For each player of the log, its index in `players`.
    indices: Vec<Option<u32>>,
    /// The index in `pairings` of players `a < b`, under the key `a << 32 | b`.
    slots: HashMap<u64, u32>,
}

impl ResultsTable {
    /// The totals of the games whose two players `is_wanted` accepts.
    pub fn new(log: &GameLog, is_wanted: impl Fn([u32; 2]) -> bool) -> Self {
        let mut table = Self {
            players: Vec::new(),
            pairings: Vec::new(),
            first_seat: [0; 3],
            indices: vec![None; log.players.count()],
            slots: HashMap::new(),
        };
        for (index, game) in log.games.iter().enumerate() {
            if !game.is_left_out && is_wanted(game.players) {
                table.add_game(index, game, log);
            }
        }
        for row in log.totals().filter(|row| is_wanted(row.players)) {
            table.add_totals(row);
        }
        for correction in &log.corrections {
            table.correct(correction, log);
        }
        table.slots = HashMap::new();
        table
    }

    pub fn head_to_heads(&self) -> Vec<HeadToHead> {
        self.pairings.iter().map(|pairing| pairing.head_to_head).collect()
    }

    /// Adds the game at `index` in the log. The two games of a pair are one observation for the fit.
    fn add_game(&mut self, index: usize, game: &Game, log: &GameLog) {
        let Some(half_points) = game.half_points.map(usize::from) else { return };
        self.first_seat[half_points] += 1;

        let [first, second] = game.players.map(|player| self.index_of(player));
        let of_lower = |of_first: usize| if first < second { of_first } else { 2 - of_first };
        let pairing = self.pairing(first, second);
        pairing.results[of_lower(half_points)] += 1;

        let mate = game.mate.map(|mate| (mate as usize, &log.games[mate as usize]));
        match mate {
            Some((mate_index, Game { half_points: Some(of_mate), is_left_out: false, .. })) => {
                if mate_index < index {
                    // The seats are swapped in the other game.
                    let both = of_lower(half_points) + of_lower(2 - usize::from(*of_mate));
                    pairing.head_to_head.pairs[both] += 1;
                }
            }
            _ => pairing.head_to_head.singles[of_lower(half_points)] += 1,
        }
    }

    fn add_totals(&mut self, row: &Totals) {
        let [first, second] = row.players.map(|player| self.index_of(player));
        let mut results = row.results;
        let mut pairs = row.pairs.unwrap_or_default();
        if first > second {
            results.reverse();
            pairs.reverse();
        }
        let pairing = self.pairing(first, second);
        add_counts(&mut pairing.results, &results);
        add_counts(&mut pairing.head_to_head.pairs, &pairs);
        if row.pairs.is_none() {
            add_counts(&mut pairing.head_to_head.singles, &results);
        }
    }

    fn correct(&mut self, correction: &Correction, log: &GameLog) {
        let index = |name: &String| self.indices[log.players.find(&composed(name))? as usize];
        if let [Some(upper), Some(lower)] = correction.names.each_ref().map(index) {
            let key = u64::from(upper.min(lower)) << 32 | u64::from(upper.max(lower));
            if let Some(&slot) = self.slots.get(&key) {
                correction.apply(&mut self.pairings[slot as usize].head_to_head, upper as usize);
            }
        }
    }

    fn index_of(&mut self, player: u32) -> usize {
        let index = self.indices[player as usize].get_or_insert_with(|| {
            self.players.push(player);
            self.players.len() as u32 - 1
        });
        *index as usize
    }

    fn pairing(&mut self, first: usize, second: usize) -> &mut PairingResults {
        let a = first.min(second);
        let b = first.max(second);
        let slot = self.slots.entry((a as u64) << 32 | b as u64).or_insert_with(|| {
            let head_to_head = HeadToHead { a, b, ..HeadToHead::default() };
            self.pairings.push(PairingResults { head_to_head, results: [0; 3] });
            self.pairings.len() as u32 - 1
        });
        &mut self.pairings[*slot as usize]
    }
}

pub fn add_counts(sums: &mut [u64], counts: &[u64]) {
    for (sum, count) in sums.iter_mut().zip(counts) {
        *sum += count;
    }
}
