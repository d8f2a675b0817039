//! What a driver with `seats` adds to the results: margins in points, and what each seat is worth.

use serde::Serialize;

use super::tally::Tally;
use crate::arena::GameRecord;
use crate::spec::{RunSpec, Seating};
use crate::stats::{Counts, bar};

/// One seat's sums over the games that count.
#[derive(Clone, Copy, Debug, Default)]
pub struct SeatTotals {
    points: f64,
    win_share: f64,
    half_points: usize,
}

impl SeatTotals {
    pub fn add(&mut self, game: &GameRecord, seating: Seating, seat: usize) {
        let standing = game.standing(seating, seating.team_of(seat));
        self.points += game.scores.0[seat];
        self.win_share += standing.win_share;
        self.half_points += standing.half_points;
    }
}

/// How a seat did, whoever sat in it.
#[derive(Clone, Debug, Serialize)]
pub struct SeatSummary {
    pub seat: usize,
    pub team: usize,
    pub win_share: f64,
    pub score: f64,
    pub points: f64,
}

/// Empty unless the run has `seats`, of which there are several, and some games.
pub fn seats(spec: &RunSpec, tallies: &[Tally]) -> Vec<SeatSummary> {
    let games = tallies.iter().map(Tally::games).sum::<u64>() as f64;
    let Some(seating) = spec.seating.filter(|it| it.seats() > 1 && games > 0.0) else {
        return Vec::new();
    };
    let summarize = |seat: usize| {
        let mean = |of: fn(SeatTotals) -> f64| {
            tallies.iter().map(|it| of(it.seats[seat])).sum::<f64>() / games
        };
        SeatSummary {
            seat,
            team: seating.team_of(seat),
            win_share: mean(|it| it.win_share),
            score: mean(|it| it.half_points as f64) / (2 * (seating.teams() - 1)) as f64,
            points: mean(|it| it.points),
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
    /// The share that it won of the games in which it had all but one. Only a table with three
    /// teams or more has such games.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub win_share_in_majority: Option<f64>,
    /// By how many points a game `a` led the mean of its opponents.
    pub margin: f64,
    /// One-sided confidence bounds on the true margin. They need a bar in points, for its range.
    pub margin_lower: Option<f64>,
    /// The upper one.
    pub margin_upper: Option<f64>,
}

impl TableFigures {
    pub(super) fn new(spec: &RunSpec, tally: &Tally) -> Option<Self> {
        let has_majority_games = spec.seating?.has_majority_games();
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
        if let (Some(bar), Some(margins)) = (spec.bar(), &tally.margins) {
            let (lower, upper) = bar::bounds(margins, bar.alpha);
            figures.margin_lower = bar.points.map(|points| points.to_margin(lower));
            figures.margin_upper = bar.points.map(|points| points.to_margin(upper));
        }
        Some(figures)
    }
}
