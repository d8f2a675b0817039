//! One pairing's results, folded a pair at a time in index order.

use std::collections::BTreeMap;

use super::faults::PairingFaults;
use super::judge::{Judge, MAX_REPEATS};
use super::repeats::{PlayedOpenings, Variety};
use crate::play::PairRecord;
use crate::spec::{Pairing, RunSpec};
use crate::stats::bar::Finding;
use crate::stats::{self, Pentanomial};

/// A driver may word each ending anew. Past this many kinds, the rest are counted together.
const MAX_ENDINGS: usize = 64;

/// The ending of a game whose driver gave none.
pub const UNKNOWN_ENDING: &str = "unknown";

/// Why a pairing stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Judged(Finding),
    /// It has no bar, and its games are played.
    Played,
    /// Its results would say more of crashes than of strength.
    TooManyForfeits,
}

/// What one side of a pairing spent.
#[derive(Clone, Debug, Default)]
pub struct Effort {
    /// `None` if no game has said.
    pub nodes: Option<u64>,
    /// The plies, by both sides, of the games that have said.
    pub plies: u64,
    /// How many searches finished each depth.
    pub depths: BTreeMap<u32, u64>,
}

/// Results are from the side of player `a`. They leave out pairs whose inputs repeat.
#[derive(Clone, Debug)]
pub struct Tally {
    /// A match has none.
    judge: Option<Judge>,
    /// The most pairs that may be played.
    pub cap: u64,
    /// The pairs folded so far, repeated ones included.
    pub played: u64,
    /// Those whose moves are not known.
    pub without_moves: u64,
    /// Those in which the two players made the very same moves.
    pub mirrored: u64,
    /// In repeated pairs too.
    pub faults: PairingFaults,
    pub pairs: Pentanomial,
    /// Those of `pairs` in which `b` forfeited a game.
    pub forfeit_wins: Pentanomial,
    /// Losses, draws and wins.
    pub results: [u64; 3],
    /// The same, of whoever had the first seat.
    pub first_seat: [u64; 3],
    pub endings: BTreeMap<String, u64>,
    /// Of `a`, then of `b`.
    pub effort: [Effort; 2],
    /// Set by the first pair that decides, or by the last that the cap allows.
    pub end: Option<End>,
    pub openings: PlayedOpenings,
    pub variety: Variety,
    /// How many pairs in a row, up to the latest, brought a verdict no nearer: their inputs
    /// repeated, or their games did while there were too few distinct ones.
    repeats_running: u64,
}

impl Tally {
    /// An empty tally for each pairing.
    pub fn for_spec(spec: &RunSpec) -> Vec<Self> {
        let judge = Judge::of(&spec);
        let empty = |(index, pairing): (usize, &Pairing)| Self {
            judge: judge.clone(),
            cap: pairing.pairs.unwrap_or(spec.max_games / 2),
            played: 0,
            without_moves: 0,
            mirrored: 0,
            faults: PairingFaults::default(),
            pairs: [0; 5],
            forfeit_wins: [0; 5],
            results: [0; 3],
            first_seat: [0; 3],
            endings: BTreeMap::new(),
            effort: Default::default(),
            end: None,
            openings: PlayedOpenings::new(&spec, index),
            variety: Variety::default(),
            repeats_running: 0,
        };
        spec.pairings.iter().enumerate().map(empty).collect()
    }

    /// Folds the next pair. One past the end is left out.
    pub fn add(&mut self, record: &PairRecord) {
        if self.end.is_some() {
            return;
        }
        self.played += 1;
        self.without_moves += u64::from(!record.has_moves());
        self.mirrored += u64::from(record.is_mirrored());
        self.faults.add(record);
        self.repeats_running += 1;
        if self.openings.admit(&record.opening) {
            self.count(record);
            if self.variety.add_pair(record) || !self.variety.is_lacking() {
                self.repeats_running = 0;
            }
        }
        self.end = match &self.judge {
            Some(judge) => judge.end(self),
            None => (self.played >= self.cap).then_some(End::Played),
        };
    }

    /// The log-likelihood ratio of a check, with the ratios at which it fails and passes.
    pub fn llr(&self) -> Option<(f64, (f64, f64))> {
        self.judge.as_ref()?.sprt().map(|sprt| (sprt.llr(&self.pairs), sprt.bounds()))
    }

    /// Whether nothing but repeats has come for a long while.
    pub fn is_out_of_openings(&self) -> bool {
        self.repeats_running >= MAX_REPEATS
    }

    /// Whether the two players have made the very same moves in every pair.
    pub fn is_mirrored(&self) -> bool {
        self.played > 0 && self.mirrored == self.played
    }

    /// What the test found, once it has.
    pub fn finding(&self) -> Option<Finding> {
        if let Some(End::Judged(finding)) = self.end { Some(finding) } else { None }
    }

    fn count(&mut self, record: &PairRecord) {
        let (mut half_points, mut is_gift) = (0, false);
        for (seat_of_a, game) in record.games.iter().enumerate() {
            let earned = game.winner.half_points(seat_of_a);
            half_points += earned;
            is_gift |= game.forfeit && earned == 2;
            self.results[earned] += 1;
            self.first_seat[game.winner.half_points(0)] += 1;
            self.count_ending(&game.termination);
            for (effort, seat) in self.effort.iter_mut().zip([seat_of_a, 1 - seat_of_a]) {
                if let Some(used) = game.nodes_used[seat] {
                    effort.plies += u64::from(game.plies.unwrap_or(u32::MAX));
                    effort.nodes = Some(used.saturating_add(effort.nodes.unwrap_or(0)));
                }
                for (&depth, &searches) in &game.depths[seat] {
                    *effort.depths.entry(depth).or_default() += u64::from(searches);
                }
            }
        }
        self.pairs[half_points] += 1;
        self.forfeit_wins[half_points] += u64::from(is_gift);
    }

    fn count_ending(&mut self, termination: &str) {
        let known = if termination.is_empty() { UNKNOWN_ENDING } else { termination };
        if let Some(count) = self.endings.get_mut(known) {
            *count += 1;
        } else {
            let name = if self.endings.len() < MAX_ENDINGS { known } else { "other" };
            *self.endings.entry(name.to_owned()).or_default() += 1;
        }
    }

    /// The games that count.
    pub fn games(&self) -> u64 {
        stats::games(&self.pairs)
    }

    /// The games that a fault ended.
    pub fn forfeits(&self) -> u64 {
        self.faults.total().forfeits
    }

    /// The games that are left out because their inputs were those of earlier ones.
    pub fn repeated_games(&self) -> u64 {
        2 * self.played - self.games()
    }

    /// How many pairs will be folded whatever their results.
    pub fn certain_pairs(&self) -> u64 {
        let Some(judge) = &self.judge else { return self.cap };
        ((judge.min_games() + self.repeated_games()) / 2).max(self.played + 1)
    }

    /// How many more games should decide, if the results go on as they have.
    pub fn games_to_come(&self) -> Option<u64> {
        Some(self.judge.as_ref()?.games_to_decide(self)?.saturating_sub(self.games()).max(2))
    }
}
