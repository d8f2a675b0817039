//! One pairing's results, folded a pair at a time in index order.

use std::collections::BTreeMap;

use super::doubts::Doubts;
use super::effort::Effort;
use super::faults::PairingFaults;
use super::forfeits::Forfeits;
use super::judge::{Decision, End, Evidence, PairingJudge};
use super::recurring_fault::RecurringFault;
use super::repeats::{PlayedOpenings, Variety};
use super::score_doubts::ScoreDoubts;
use super::seat_totals::SeatTotals;
use crate::arena::{GameRecord, PairRecord};
use crate::spec::{RunSpec, Seating};
use crate::stats::early_stopping::{self, Round, ScoreEstimate};
use crate::stats::points::{self, Points};
use crate::stats::{Histogram, Sample, Verdict};

/// A driver may report any text as an ending. Past this many kinds, the rest count as `other`.
const MAX_ENDINGS: usize = 64;

/// The ending of a game whose driver gave none.
pub const UNKNOWN_ENDING: &str = "unknown";

/// A check gives up after this many repeated pairs in a row. By then its openings have run out, and
/// playing on to `max_games` would only waste time.
const MAX_REPEATS: u64 = 100;

/// The index of a win among losses, draws and wins.
const WIN: usize = 2;

/// The running totals of one pairing. Results are from the point of view of player `a`, and leave
/// out pairs whose inputs repeat.
#[derive(Clone, Debug)]
pub struct Tally {
    /// `None` for a match, which has no stopping rule.
    judge: Option<PairingJudge>,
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
    /// The forfeits among the `faults`, by player and by kind.
    pub forfeits_by_kind: Vec<Forfeits>,
    /// The scores of the pairs. With two seats, this is the pentanomial.
    pub scores: Histogram,
    /// The margins, under a bar in points.
    pub margins: Option<Histogram>,
    /// How many of the first pairs may be those of another version of a player.
    unverified_pairs: u64,
    /// As [`Tally::judged`], without the unverified pairs. `None` if no pair is unverified.
    verified: Option<Histogram>,
    /// The verified pairs of a ladder's step, from which its Elo is corrected for early stopping.
    rounds: Vec<Round>,
    /// The sum of `a`'s margins over the games.
    pub total_margin: f64,
    /// The sum of `a`'s shares of first place, over the games in which it had one team.
    pub wins_alone: f64,
    /// The sum of `a`'s shares of first place, over the games in which it had all teams but one.
    pub wins_in_majority: f64,
    /// Whether a recurring fault of `a` fails the pairing, as in a check.
    fails_on_recurring_fault: bool,
    retries_after_failure: bool,
    pub recurring_fault: Option<RecurringFault>,
    /// By seat. Empty unless the run has `seats`.
    pub seats: Vec<SeatTotals>,
    /// The pairs in which `b` forfeited a game.
    pub forfeit_wins: Histogram,
    /// As `forfeit_wins`, without the unverified pairs.
    verified_forfeit_wins: Histogram,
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
    /// An empty tally for each pairing of a new run.
    pub fn for_spec(spec: &RunSpec) -> Vec<Self> {
        Self::for_run(spec, &Doubts::default())
    }

    /// An empty tally for each pairing of a run that may have been resumed with `doubts`.
    pub fn for_run(spec: &RunSpec, doubts: &Doubts) -> Vec<Self> {
        let points = spec.bar().and_then(|bar| bar.points);
        let margins = points.map(|_| Histogram::new(points::STEPS, spec.games_per_pair()));
        let judged = margins.clone().unwrap_or_else(|| spec.empty_histogram());
        let unverified_pairs =
            |index: usize| doubts.unverified_pairs.get(index).copied().unwrap_or(0);
        let empty = |index: usize| Self {
            judge: PairingJudge::of(spec, index),
            games_per_pair: spec.games_per_pair(),
            max_pairs: spec.max_pairs(index),
            played: 0,
            without_moves: 0,
            mirrored: 0,
            faults: PairingFaults::default(),
            forfeits_by_kind: Vec::new(),
            seating: spec.seating(),
            points,
            scores: spec.empty_histogram(),
            margins: margins.clone(),
            unverified_pairs: unverified_pairs(index),
            verified: (unverified_pairs(index) > 0).then(|| judged.clone()),
            rounds: Vec::new(),
            total_margin: 0.0,
            wins_alone: 0.0,
            wins_in_majority: 0.0,
            fails_on_recurring_fault: spec.fails_on_recurring_fault(),
            retries_after_failure: spec.retries_after_failure(index),
            recurring_fault: None,
            seats: vec![SeatTotals::default(); spec.declared_seating().map_or(0, Seating::seats)],
            forfeit_wins: spec.empty_histogram(),
            verified_forfeit_wins: spec.empty_histogram(),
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
        Forfeits::count(&mut self.forfeits_by_kind, record);

        self.consecutive_repeats += 1;
        if self.openings.admit(&record.opening) {
            self.count(record);
            let has_new_game = self.variety.add_pair(record);
            if has_new_game || !self.variety.is_insufficient() {
                self.consecutive_repeats = 0;
            }
        }

        if self.fails_on_recurring_fault && self.recurring_fault.is_none() {
            self.recurring_fault = RecurringFault::find(record, self.retries_after_failure);
        }
        self.end = self.find_end();
    }

    fn find_end(&self) -> Option<End> {
        let Some(judge) = &self.judge else {
            return (self.played >= self.max_pairs).then_some(End::Played);
        };
        let end = judge.end(&self.evidence());
        match &self.recurring_fault {
            Some(fault) if fault.stops_pairing || end.is_some() => {
                Some(End::Judged(Decision::RecurringFault))
            }
            _ => end,
        }
    }

    fn evidence(&self) -> Evidence<'_> {
        Evidence {
            all: self.judged(),
            verified: self.verified.as_ref(),
            forfeit_wins: &self.forfeit_wins,
            verified_forfeit_wins: &self.verified_forfeit_wins,
            faults: &self.faults,
            games_played: self.games_played(),
            max_games: self.games_per_pair * self.max_pairs,
            is_varied: !self.variety.is_insufficient(),
            is_out_of_openings: self.is_out_of_openings(),
        }
    }

    /// Whether some of the pairs may be those of another version of a player.
    pub fn has_unverified_pairs(&self) -> bool {
        self.verified.is_some()
    }

    /// The score of a ladder's step without the bias of early stopping, if it has that bias.
    pub fn unbiased_score(&self) -> Option<ScoreEstimate> {
        let test = self.judge.as_ref()?.bar_test()?;
        early_stopping::unbiased_score(test, &self.rounds, self.games_per_pair)
    }

    /// The log-likelihood ratio of a check, with the ratios at which it fails and passes.
    pub fn llr(&self) -> Option<(f64, (f64, f64))> {
        let sprt = self.judge.as_ref()?.sprt()?;
        Some((sprt.llr(&self.scores), sprt.bounds()))
    }

    /// What the stopping rule is applied to: the margins under a bar in points, or else the scores.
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
        self.end == Some(End::TooManyForfeits) || self.recurring_fault.is_some()
    }

    /// The result of the statistical test, once it has stopped.
    pub fn decision(&self) -> Option<Decision> {
        if let Some(End::Judged(decision)) = self.end { Some(decision) } else { None }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.decision().map(Decision::verdict)
    }

    /// Adds the results of a pair that counts.
    fn count(&mut self, record: &PairRecord) {
        let mut is_forfeit_win = false;
        for (index, game) in record.games.iter().enumerate() {
            let standing = record.standing(self.seating, index);
            is_forfeit_win |= game.forfeit && standing.result == WIN;
            self.results[standing.result] += 1;
            self.total_margin += standing.margin;
            if self.seating.is_a_alone(index) {
                self.wins_alone += standing.win_share;
            } else {
                self.wins_in_majority += standing.win_share;
            }
            self.count_game(game, index);
        }

        let score = record.sample(self.seating);
        self.scores.add_sample(score);
        if is_forfeit_win {
            self.forfeit_wins.add_sample(score);
        }
        let mut judged = score;
        if let (Some(margins), Some(points)) = (&mut self.margins, self.points) {
            judged = Sample::whole(points.to_score(record.margin(self.seating)));
            margins.add_sample(judged);
        }
        if record.pair >= self.unverified_pairs {
            self.count_verified(Round { score, judged });
            if is_forfeit_win {
                self.verified_forfeit_wins.add_sample(score);
            }
        }
    }

    fn count_verified(&mut self, round: Round) {
        if let Some(verified) = &mut self.verified {
            verified.add_sample(round.judged);
        }
        let is_step = self.judge.as_ref().is_some_and(|judge| judge.bar_test().is_some());
        if is_step && self.rounds.len() <= early_stopping::MAX_ROUNDS {
            self.rounds.push(round);
        }
    }

    /// Counts what the game at this `index` of its round says of the seats and the searches.
    fn count_game(&mut self, game: &GameRecord, index: usize) {
        let seating = self.seating;
        self.count_ending(game.termination.as_str());
        if seating.seats() == 2 {
            self.first_seat[game.winner().half_points(0)] += 1;
            self.score_doubts.add(game, index);
        }
        for seat in 0..seating.seats() {
            self.effort[seating.side(index, seat)].add(game, seat);
        }
        for (seat, totals) in self.seats.iter_mut().enumerate() {
            totals.add(game, seating, seat);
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

    /// The drawn games among those that count.
    pub fn draws(&self) -> u64 {
        self.results[1]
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
        let min_pairs = (judge.min_games() + self.repeated_games()) / self.games_per_pair;
        min_pairs.max(self.played + 1)
    }

    /// How many more games should decide, if the results go on as they have.
    pub fn games_to_come(&self) -> Option<u64> {
        let games = self.judge.as_ref()?.games_to_come(&self.evidence())?;
        Some(games.max(2))
    }
}
