//! One pairing's results, folded a pair at a time in index order.

use std::collections::BTreeMap;

use super::faults::PairingFaults;
use super::judge::{Decision, Judge, MAX_REPEATS};
use super::repeats::{PlayedOpenings, Variety};
use super::rulings::ScoreDoubts;
use super::seats::SeatTotals;
use crate::arena::{GameRecord, PairRecord};
use crate::clock::TimeUsed;
use crate::spec::{RunSpec, Seating};
use crate::stats::points::{self, Points};
use crate::stats::{Histogram, Verdict};

/// A driver may report any text as an ending. Past this many kinds, the rest count as `other`.
const MAX_ENDINGS: usize = 64;

/// The ending of a game whose driver gave none.
pub const UNKNOWN_ENDING: &str = "unknown";

/// Why a pairing stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Judged(Decision),
    /// It has no stopping rule, and all of its games are played.
    Played,
    /// Forfeits and restarts exceeded `max_forfeits`, so the results do not measure strength.
    TooManyForfeits,
}

/// The search effort of one side of a pairing.
#[derive(Clone, Debug, Default)]
pub struct Effort {
    /// The total nodes searched, or `None` if no game reported them.
    pub nodes: Option<u64>,
    /// The plies, by all seats, of a game for each time that one of its seats reported nodes.
    pub plies: u64,
    /// How many searches finished each depth.
    pub depths: BTreeMap<u32, u64>,
    pub time: TimeUsed,
}

impl Effort {
    fn add(&mut self, game: &GameRecord, seat: usize) {
        if let Some(used) = game.nodes_used[seat] {
            self.plies += u64::from(game.plies.unwrap_or(u32::MAX));
            self.nodes = Some(used.saturating_add(self.nodes.unwrap_or(0)));
        }
        if let Some(&Some(ms)) = game.time_per_move_ms.0.get(seat) {
            // As so many moves, a fraction of a millisecond is not lost.
            self.time.add(TimeUsed { moves: 1000, ms: (1000.0 * ms) as u64 });
        }
        self.time.add(game.time_used.get(seat).copied().unwrap_or_default());
        for (&depth, &searches) in game.depths.get(seat).into_iter().flatten() {
            *self.depths.entry(depth).or_default() += u64::from(searches);
        }
    }
}

/// Results are from the point of view of player `a`. They leave out pairs whose inputs repeat.
#[derive(Clone, Debug)]
pub struct Tally {
    /// `None` for a match, which has no stopping rule.
    judge: Option<Judge>,
    seating: Seating,
    /// The range of a bar in points.
    points: Option<Points>,
    pub games_per_pair: u64,
    /// The most pairs that may be played.
    pub max_pairs: u64,
    /// The pairs folded so far, repeated ones included.
    pub played: u64,
    /// The pairs whose moves are not known.
    pub without_moves: u64,
    /// The pairs in which the two players made identical moves.
    pub mirrored: u64,
    /// Includes the faults in repeated pairs.
    pub faults: PairingFaults,
    /// With two seats, this is the pentanomial.
    pub scores: Histogram,
    /// The margins, under a bar in points.
    pub margins: Option<Histogram>,
    /// Sums over the games.
    pub total_margin: f64,
    pub win_shares: f64,
    /// By seat. Empty unless the run has `seats`.
    pub seats: Vec<SeatTotals>,
    /// The pairs in which `b` forfeited a game.
    pub forfeit_wins: Histogram,
    /// Losses, draws and wins.
    pub results: [u64; 3],
    /// Losses, draws and wins of whichever player had the first seat.
    pub first_seat: [u64; 3],
    pub endings: BTreeMap<String, u64>,
    pub score_doubts: ScoreDoubts,
    /// Of `a`, then of `b`.
    pub effort: [Effort; 2],
    /// Set by the first pair that decides, or by the last that the cap allows.
    pub end: Option<End>,
    pub openings: PlayedOpenings,
    pub variety: Variety,
    /// How many of the latest pairs in a row were repeats: either their inputs repeated, or their
    /// games did while there were too few distinct games for a verdict.
    consecutive_repeats: u64,
}

impl Tally {
    /// An empty tally for each pairing.
    pub fn for_spec(spec: &RunSpec) -> Vec<Self> {
        let points = spec.bar().and_then(|bar| bar.points);
        let empty = |index: usize| Self {
            judge: Judge::of(spec, index),
            games_per_pair: spec.games_per_pair(),
            max_pairs: spec.max_pairs(index),
            played: 0,
            without_moves: 0,
            mirrored: 0,
            faults: PairingFaults::default(),
            seating: spec.seating(),
            points,
            scores: spec.empty_histogram(),
            margins: points.map(|_| Histogram::new(points::STEPS, spec.games_per_pair())),
            total_margin: 0.0,
            win_shares: 0.0,
            seats: vec![SeatTotals::default(); spec.seating.map_or(0, Seating::seats)],
            forfeit_wins: spec.empty_histogram(),
            results: [0; 3],
            first_seat: [0; 3],
            endings: BTreeMap::new(),
            score_doubts: ScoreDoubts::default(),
            effort: Default::default(),
            end: None,
            openings: PlayedOpenings::new(spec, index),
            variety: Variety::default(),
            consecutive_repeats: 0,
        };
        (0..spec.pairings.len()).map(empty).collect()
    }

    /// Adds the next pair. Pairs after the pairing has stopped are ignored.
    pub fn add(&mut self, record: &PairRecord) {
        if self.end.is_some() {
            return;
        }
        self.played += 1;
        self.without_moves += u64::from(!record.has_moves());
        self.mirrored += u64::from(record.is_mirrored());
        self.faults.add(record);
        self.consecutive_repeats += 1;
        if self.openings.admit(&record.opening) {
            self.count(record);
            if self.variety.add_pair(record) || !self.variety.is_insufficient() {
                self.consecutive_repeats = 0;
            }
        }
        self.end = match &self.judge {
            Some(judge) => judge.end(self),
            None => (self.played >= self.max_pairs).then_some(End::Played),
        };
    }

    /// The log-likelihood ratio of a check, with the ratios at which it fails and passes.
    pub fn llr(&self) -> Option<(f64, (f64, f64))> {
        self.judge.as_ref()?.sprt().map(|sprt| (sprt.llr(&self.scores), sprt.bounds()))
    }

    /// What its stopping rule is applied to.
    pub fn judged(&self) -> &Histogram {
        self.margins.as_ref().unwrap_or(&self.scores)
    }

    /// Whether the last [`MAX_REPEATS`] pairs were all repeats.
    pub fn is_out_of_openings(&self) -> bool {
        self.consecutive_repeats >= MAX_REPEATS
    }

    /// Whether the two players have made identical moves in every pair.
    pub fn is_mirrored(&self) -> bool {
        self.played > 0 && self.mirrored == self.played
    }

    /// Whether a program's failures stopped the pairing, and not its results.
    pub fn was_ended_by_faults(&self) -> bool {
        self.end == Some(End::TooManyForfeits)
    }

    /// The result of the statistical test, once it has stopped.
    pub fn decision(&self) -> Option<Decision> {
        if let Some(End::Judged(decision)) = self.end { Some(decision) } else { None }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.decision().map(Decision::verdict)
    }

    fn count(&mut self, record: &PairRecord) {
        let (seating, mut is_forfeit_win, mut cell) = (self.seating, false, 0);
        for (at, game) in record.games.iter().enumerate() {
            let standing = record.standing(seating, at);
            is_forfeit_win |= game.forfeit && standing.result == 2;
            cell += standing.half_points;
            self.results[standing.result] += 1;
            self.total_margin += standing.margin;
            self.win_shares += standing.win_share;
            self.count_ending(game.termination.as_str());
            if seating.seats() == 2 {
                self.first_seat[game.winner().half_points(0)] += 1;
                self.score_doubts.add(game, at);
            }
            (0..seating.seats())
                .for_each(|seat| self.effort[seating.side(at, seat)].add(game, seat));
            self.seats
                .iter_mut()
                .enumerate()
                .for_each(|(seat, sums)| sums.add(game, seating, seat));
        }
        self.scores.add(cell);
        if is_forfeit_win {
            self.forfeit_wins.add(cell);
        }
        if let Some((margins, points)) = self.margins.as_mut().zip(self.points) {
            margins.add_between(points.to_score(record.margin(seating)));
        }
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
        self.results.iter().sum()
    }

    /// The games so far, repeated ones included.
    pub fn games_played(&self) -> u64 {
        self.games_per_pair * self.played
    }

    /// The games that a fault ended.
    pub fn forfeits(&self) -> u64 {
        self.faults.total().forfeits
    }

    /// The games that are left out because their inputs were those of earlier ones.
    pub fn repeated_games(&self) -> u64 {
        self.games_played() - self.games()
    }

    /// How many pairs will be folded whatever their results.
    pub fn certain_pairs(&self) -> u64 {
        let Some(judge) = &self.judge else { return self.max_pairs };
        ((judge.min_games() + self.repeated_games()) / self.games_per_pair).max(self.played + 1)
    }

    /// How many more games should decide, if the results go on as they have.
    pub fn games_to_come(&self) -> Option<u64> {
        Some(self.judge.as_ref()?.games_to_decide(self)?.saturating_sub(self.games()).max(2))
    }
}
