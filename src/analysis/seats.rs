//! What a driver with `seats` adds to the results: margins in points, and what each seat is worth.

use serde::Serialize;

use super::seat_totals::SeatTotals;
use super::tally::Tally;
use crate::spec::RunSpec;
use crate::stats::{Counts, bar};

/// How a seat did, whoever sat in it.
#[derive(Clone, Debug, Serialize)]
pub struct SeatSummary {
    pub seat: usize,
    pub team: usize,
    pub win_share: f64,
    pub score: f64,
    pub points: f64,
}

/// How each seat did. The list is empty unless the run has several `seats` and some games.
pub fn seats(spec: &RunSpec, tallies: &[Tally]) -> Vec<SeatSummary> {
    let Some(seating) = spec.declared_seating() else { return Vec::new() };
    let games: u64 = tallies.iter().map(Tally::games).sum();
    if seating.seats() <= 1 || games == 0 {
        return Vec::new();
    }

    let max_half_points = 2 * (seating.teams() - 1);
    let summarize = |seat: usize| {
        let mean_per_game = |figure: fn(SeatTotals) -> f64| {
            let total: f64 = tallies.iter().map(|tally| figure(tally.seats[seat])).sum();
            total / games as f64
        };
        SeatSummary {
            seat,
            team: seating.team_of(seat),
            win_share: mean_per_game(|totals| totals.win_share),
            score: mean_per_game(|totals| totals.half_points as f64) / max_half_points as f64,
            points: mean_per_game(|totals| totals.points),
        }
    };
    (0..seating.seats()).map(summarize).collect()
}

/// A pairing's results in points and in first places.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct TableFigures {
    /// The deals that count.
    pub rounds: u64,
    /// The share that `a` won of the games in which it had one seat or team, with a tie for first
    /// place shared.
    pub win_share: f64,
    /// The share that `a` won of the games in which it had all but one. Only a table with three
    /// teams or more has such games.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub win_share_in_majority: Option<f64>,
    /// By how many points a game `a` led the mean of its opponents.
    pub margin: f64,
    /// A one-sided lower confidence bound on the true margin. It needs the range of a bar in points.
    pub margin_lower: Option<f64>,
    /// The corresponding upper bound.
    pub margin_upper: Option<f64>,
}

impl TableFigures {
    pub(super) fn new(spec: &RunSpec, tally: &Tally) -> Option<Self> {
        let has_majority_games = spec.declared_seating()?.has_majority_games();
        let games = tally.games().max(1) as f64;
        let games_alone = if has_majority_games { games / 2.0 } else { games };
        let mut figures = Self {
            rounds: tally.scores.samples(),
            win_share: tally.wins_alone / games_alone,
            win_share_in_majority: has_majority_games
                .then(|| tally.wins_in_majority / (games - games_alone)),
            margin: tally.total_margin / games,
            margin_lower: None,
            margin_upper: None,
        };
        if let Some(bar) = spec.bar()
            && let Some(margins) = &tally.margins
        {
            let (lower, upper) = bar::bounds(margins, bar.alpha);
            figures.margin_lower = bar.points.map(|points| points.to_margin(lower));
            figures.margin_upper = bar.points.map(|points| points.to_margin(upper));
        }
        Some(figures)
    }
}
