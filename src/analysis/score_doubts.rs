//! Counts the games of a pairing in which adjudication had doubtful scores or none, or in which the
//! final score was disputed.

use crate::arena::GameRecord;

#[derive(Clone, Copy, Debug, Default)]
pub struct ScoreDoubts {
    /// The games in which `a` reported no score, and then those in which `b` did not.
    pub(super) unscored: [u64; 2],
    /// The games in which both sides reported that they were lost.
    pub(super) both_lost: u64,
    /// The games whose final score an engine counted differently from the referee.
    pub(super) disputed_scores: u64,
    /// The games in which an engine's count also gives another winner.
    pub(super) disputed_winners: u64,
}

impl ScoreDoubts {
    /// Adds a game of two seats.
    pub fn add(&mut self, game: &GameRecord, seat_of_a: usize) {
        self.unscored[0] += u64::from(game.unscored[seat_of_a]);
        self.unscored[1] += u64::from(game.unscored[1 - seat_of_a]);
        self.both_lost += u64::from(game.both_lost);

        let engine_margins = || game.disputed_margins.iter().flatten();
        let outcome = game.scores.0[0].partial_cmp(&game.scores.0[1]);
        let names_other_winner = engine_margins().any(|margin| margin.partial_cmp(&0.0) != outcome);
        self.disputed_scores += u64::from(engine_margins().next().is_some());
        self.disputed_winners += u64::from(names_other_winner);
    }
}
