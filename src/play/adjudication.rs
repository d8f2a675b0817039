//! Ending a game early by the players' scores, or by its length. All of it is off by default.

use serde::{Deserialize, Serialize};

use crate::game::{Outcome, Seat};

/// Moves are counted for each side from the end of the opening.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adjudication {
    pub resign: Option<Resign>,
    pub draw: Option<Draw>,
    pub max_moves: Option<u32>,
}

/// A side loses once its own score has been `-score` or less for `movecount` moves running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resign {
    pub score: i32,
    pub movecount: u32,
    /// Whether the opponent's scores must agree.
    pub twosided: bool,
}

/// From `movenumber` on, a game is drawn once both sides' scores have been within `score` of zero
/// for `movecount` moves running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draw {
    pub score: i32,
    pub movecount: u32,
    pub movenumber: u32,
}

impl Adjudication {
    pub fn is_off(&self) -> bool {
        *self == Self::default()
    }
}

/// Follows one game. Arrays are by seat, and count moves running.
#[derive(Default)]
pub struct Adjudicator {
    plies: u32,
    losing: [u32; 2],
    winning: [u32; 2],
    level: [u32; 2],
}

impl Adjudicator {
    /// Takes in a move by `seat`. One without a score breaks every run.
    pub fn after(
        &mut self,
        rules: &Adjudication,
        seat: Seat,
        score: Option<i32>,
    ) -> Option<Outcome> {
        self.plies += 1;
        let extend = |runs: &mut [u32; 2], holds: &dyn Fn(i32) -> bool| {
            runs[seat.index()] = if score.is_some_and(holds) { runs[seat.index()] + 1 } else { 0 };
        };
        if let Some(Resign { score, movecount, twosided }) = rules.resign {
            extend(&mut self.losing, &|own| own <= -score);
            extend(&mut self.winning, &|own| own >= score);
            let resigns = |side: &Seat| {
                self.losing[side.index()] >= movecount
                    && (!twosided || self.winning[side.other().index()] >= movecount)
            };
            if let Some(loser) = [seat, seat.other()].into_iter().find(resigns) {
                return Some(Outcome::win(loser.other(), "adjudicated-resign"));
            }
        }
        if let Some(Draw { score, movecount, movenumber }) = rules.draw {
            extend(&mut self.level, &|own| (-score..=score).contains(&own));
            if self.plies / 2 >= movenumber && self.level.iter().all(|&run| run >= movecount) {
                return Some(Outcome::draw("adjudicated-draw"));
            }
        }
        let capped = rules.max_moves.is_some_and(|most| self.plies / 2 >= most);
        capped.then(|| Outcome::draw("adjudicated-move-cap"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ply, from 1, at which a game with these scores is ended, and how.
    fn ending(rules: Adjudication, scores: &[Option<i32>]) -> Option<(usize, Outcome)> {
        let mut judge = Adjudicator::default();
        let moves = scores.iter().zip([Seat::First, Seat::Second].into_iter().cycle());
        moves
            .zip(1..)
            .find_map(|((&score, seat), ply)| Some((ply, judge.after(&rules, seat, score)?)))
    }

    #[test]
    fn a_side_resigns_by_an_unbroken_run_of_its_own_scores() {
        let rules = |twosided| Adjudication {
            resign: Some(Resign { score: 500, movecount: 2, twosided }),
            ..Adjudication::default()
        };
        let mut scores = [-500, 0, -499, 0, -500, 0, -900, 600, -900, 600].map(Some);
        let lost = Outcome::win(Seat::Second, "adjudicated-resign");
        assert_eq!(ending(rules(false), &scores), Some((7, lost.clone())));
        assert_eq!(ending(rules(true), &scores), Some((10, lost)));
        scores[6] = None;
        assert_eq!(ending(rules(false), &scores), None);
    }

    #[test]
    fn a_draw_needs_both_sides_level_and_its_move_number() {
        let draw = Some(Draw { score: 10, movecount: 2, movenumber: 3 });
        let rules = Adjudication { draw, max_moves: Some(4), resign: None };
        assert_eq!(ending(rules, &[Some(-10); 9]), Some((6, Outcome::draw("adjudicated-draw"))));
        let one_sided = [0, 11].repeat(5).into_iter().map(Some).collect::<Vec<_>>();
        assert_eq!(ending(rules, &one_sided), Some((8, Outcome::draw("adjudicated-move-cap"))));
    }
}
