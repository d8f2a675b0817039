//! The players' ratings and search depths.

use std::collections::BTreeMap;

use serde::Serialize;

use super::settings::PlayerSettings;
use super::tally::Tally;
use crate::clock::TimeUsed;
use crate::spec::{MAX_SEATS, Pairing, PlayerSpec, RunSpec};
use crate::stats::Counts;
use crate::stats::early_stopping::ScoreEstimate;
use crate::stats::elo::{RATINGS, rounded};
use crate::stats::ratings::{self, HeadToHead, Origin, Rating};

/// One rung.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PlayerSummary {
    /// The rung's name.
    pub name: String,
    /// The rung's budget of nodes.
    pub nodes: Option<u64>,
    /// The share of its moves that are random, if any are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub random_moves: Option<f64>,
    #[serde(flatten)]
    pub(crate) settings: PlayerSettings,
    /// The rung's rating. The lowest rung's is 0, unless some rung has an `anchor`.
    pub elo: f64,
    /// Half of the rating's 95% interval.
    pub elo_error: f64,
    /// Whether the rating depends on a pairing in which one side won every game, so that the true
    /// gap may be arbitrarily larger.
    pub elo_is_bound: bool,
    /// Whether the rating was stated by an `anchor`, not fitted.
    pub anchored: bool,
    /// Only the ratings of one group can be compared. All are in group 1 once games connect them.
    pub group: usize,
    /// The median of the depths that its searches finished.
    pub median_depth: Option<u32>,
    /// The mean time of its searches. It is known for an engine on a clock, and for a driver that reports it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_per_move_ms: Option<u64>,
}

impl PlayerSummary {
    pub(crate) fn rating(&self) -> Rating {
        let Self { elo, elo_error, elo_is_bound, anchored, group, .. } = *self;
        Rating { elo, elo_error, elo_is_bound, anchored, group, is_person: false }
    }
}

/// The share of the points that went to the first seat, or `None` if no game counts.
pub fn first_seat_score(tallies: &[Tally]) -> Option<f64> {
    let total = |half_points: usize| {
        tallies.iter().map(|tally| tally.first_seat[half_points]).sum::<u64>() as f64
    };
    let [losses, draws, wins] = [0, 1, 2].map(total);
    let games = losses + draws + wins;
    (games > 0.0).then(|| (wins + draws / 2.0) / games)
}

/// A pairing's results, as the fit of the ratings takes them. `unbiased` is its score, if the
/// observed one is biased by early stopping.
pub fn head_to_head(
    pairing: Pairing,
    tally: &Tally,
    unbiased: Option<ScoreEstimate>,
) -> HeadToHead {
    let scores = &tally.scores;
    let estimate = match unbiased {
        Some(estimate) => estimate,
        None if scores.pentanomial().is_some() || scores.samples() == 0 => {
            return HeadToHead::new(pairing.a, pairing.b, scores);
        }
        None => ScoreEstimate::observed(scores),
    };

    // The fit weighs a pairing by its number of pairs, so it gets as many as would be this precise.
    let ScoreEstimate { score, variance } = estimate;
    let equivalent_pairs = score * (1.0 - score) / (2.0 * variance);
    let pairs = if equivalent_pairs.is_finite() {
        equivalent_pairs.round().clamp(1.0, (tally.games() * MAX_SEATS as u64) as f64)
    } else {
        scores.samples() as f64
    };
    let sum_of_squares = pairs * (pairs * variance + score * score);
    HeadToHead {
        a: pairing.a,
        b: pairing.b,
        rounds: [pairs, pairs * score, sum_of_squares],
        ..HeadToHead::default()
    }
}

/// The row of each player. `estimates` has the unbiased score of each pairing whose observed score
/// is biased.
pub fn players(
    spec: &RunSpec,
    tallies: &[Tally],
    estimates: &[Option<ScoreEstimate>],
) -> Vec<PlayerSummary> {
    let ratings = fit_ratings(spec, tallies, estimates);
    let searches = searches_by_player(spec, tallies);
    let mut rows = Vec::new();
    for ((player, rating), searches) in spec.players.iter().zip(ratings).zip(searches) {
        let random_moves = player.strength.random_moves;
        rows.push(PlayerSummary {
            name: player.name.clone(),
            nodes: player.strength.limits.nodes,
            random_moves: (random_moves > 0.0).then_some(random_moves),
            settings: PlayerSettings::new(player, &spec.players),
            elo: rating.elo,
            elo_error: rating.elo_error,
            elo_is_bound: rating.elo_is_bound,
            anchored: rating.anchored,
            group: rating.group,
            median_depth: median(&searches.depths),
            time_per_move_ms: searches.time.ms.checked_div(searches.time.moves),
        });
    }
    rows
}

fn fit_ratings(
    spec: &RunSpec,
    tallies: &[Tally],
    estimates: &[Option<ScoreEstimate>],
) -> Vec<Rating> {
    let mut head_to_heads = Vec::new();
    for ((pairing, tally), estimate) in spec.pairings.iter().zip(tallies).zip(estimates) {
        if pairing.a != pairing.b {
            head_to_heads.push(head_to_head(*pairing, tally, *estimate));
        }
    }
    // A manifest's hash does not cover its anchors, so an edited one may hold any number.
    let anchors = spec.players.iter().map(|player| {
        spec.anchors.get(&player.name).map(|elo| elo.clamp(*RATINGS.start(), *RATINGS.end()))
    });
    let mut ratings = ratings::fit(&anchors.collect::<Vec<_>>(), &head_to_heads, Origin::First);
    add_anchor_errors(spec, &mut ratings);
    ratings
}

/// One player's searches, over all of its pairings.
#[derive(Clone, Default)]
struct SearchTotals {
    /// How many searches finished each depth.
    depths: BTreeMap<u32, u64>,
    time: TimeUsed,
}

fn searches_by_player(spec: &RunSpec, tallies: &[Tally]) -> Vec<SearchTotals> {
    let mut by_player = vec![SearchTotals::default(); spec.players.len()];
    for (pairing, tally) in spec.pairings.iter().zip(tallies) {
        for (player, effort) in pairing.seated(0).into_iter().zip(&tally.effort) {
            let totals = &mut by_player[player];
            totals.time.add(effort.time);
            for (&depth, searches) in &effort.depths {
                *totals.depths.entry(depth).or_default() += searches;
            }
        }
    }
    by_player
}

/// Widens every interval by the error of the anchors that it is measured from. Their errors may be
/// correlated, so the largest in a group stands for them all.
fn add_anchor_errors(spec: &RunSpec, ratings: &mut [Rating]) {
    let stated_error = |player: &PlayerSpec| match spec.anchor_errors.get(&player.name) {
        Some(error) => error.clamp(0.0, *RATINGS.end()),
        None => 0.0,
    };
    let mut largest_in_group = BTreeMap::<usize, f64>::new();
    for (player, rating) in spec.players.iter().zip(&*ratings) {
        let largest = largest_in_group.entry(rating.group).or_default();
        *largest = largest.max(stated_error(player));
    }
    for (player, rating) in spec.players.iter().zip(ratings) {
        rating.elo_error = if rating.anchored {
            stated_error(player)
        } else {
            rounded(libm::hypot(rating.elo_error, largest_in_group[&rating.group]), 2)
        };
    }
}

/// The lower median of some values, given how often each occurs.
fn median(counts: &BTreeMap<u32, u64>) -> Option<u32> {
    let total: u64 = counts.values().sum();
    let mut passed = 0;
    for (&value, count) in counts {
        passed += count;
        if 2 * passed >= total {
            return Some(value);
        }
    }
    None
}
