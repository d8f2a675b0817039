//! The running totals of one seat at a driver's table, whoever sat in it.

use crate::arena::GameRecord;
use crate::spec::Seating;

/// One seat's sums over the games that count.
#[derive(Clone, Copy, Debug, Default)]
pub struct SeatTotals {
    pub points: f64,
    pub win_share: f64,
    /// 2 for each other team that its team finished above, and 1 for each that it tied with.
    pub half_points: usize,
}

impl SeatTotals {
    pub fn add(&mut self, game: &GameRecord, seating: Seating, seat: usize) {
        let standing = game.standing(seating, seating.team_of(seat));
        self.points += game.scores.0[seat];
        self.win_share += standing.win_share;
        self.half_points += standing.half_points;
    }
}
