//! The rule of `finish`, by which any kind of player brings a won game to its end.
//!
//! The player first chooses its move as it always does. If that move keeps a winning lead, a draw
//! from the move's seed may replace it by the best move of a larger search. The chance is 0 early in
//! a game, and grows as the game drags on. So a blunder is not punished at once, and a mistake that
//! gives the lead away is still played. Only in an ending that the board shows to be won is such a
//! mistake always replaced.
//!
//! The rule remembers nothing, so a move still follows from the position, its history and the seed.

use serde::{Deserialize, Serialize};

use super::{Choice, Hooks, Limits, Request};
use crate::seed::{Purpose, derive, uniform};

/// In a game that counts its plies since a capture, the most that the game's length adds to the
/// chance. Right after a capture, half of the moves are thus the player's usual ones.
const MAX_CHANCE_BY_LENGTH: f64 = 0.5;

/// This many plies without a capture add 1 to the chance.
const STALLED_PLIES: f64 = 20.0;

/// A player's `finish`, with the keys that belong to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finish {
    /// The budget of the larger search.
    pub nodes: u64,
    /// The score from which a move counts as winning.
    pub lead: i32,
    /// The ply from which the game's length adds to the chance. At least 1.
    pub after: u32,
}

/// What `finish` does about one move.
#[derive(Clone, Copy, Debug)]
pub struct Finishing {
    finish: Finish,
    /// Whether a usual move that keeps the lead is replaced.
    is_impatient: bool,
    /// Whether a usual move that does not keep the lead is replaced.
    is_won_ending: bool,
    /// Whether the usual move is one of the player's `random_moves`. The player then searches only
    /// to learn whether it is winning.
    is_random: bool,
}

/// Which of a move's two searches a player is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Usual,
    Finishing,
}

/// The result of a search, as far as the rule needs to know it.
pub trait Searched {
    /// The score of the chosen move.
    fn points(&self) -> Option<i32>;

    fn nodes(&self) -> u64;

    /// Counts what an `earlier` search for the same move has spent.
    fn add_cost(&mut self, earlier: &Self);

    /// Whether the result ends the game, as a resignation or an illegal move does.
    fn is_final(&self) -> bool {
        false
    }
}

impl<M> Searched for Choice<M> {
    fn points(&self) -> Option<i32> {
        self.score
    }

    fn nodes(&self) -> u64 {
        self.nodes
    }

    fn add_cost(&mut self, earlier: &Self) {
        self.nodes = self.nodes.saturating_add(earlier.nodes);
    }
}

impl Finish {
    /// What to do about the move of `move_seed`, which comes `plies` into a game with these `hooks`.
    /// `None` if the usual move stands, whatever its score.
    pub fn plan(
        self,
        move_seed: u64,
        plies: u32,
        hooks: &dyn Hooks,
        is_random: bool,
    ) -> Option<Finishing> {
        let draw = uniform(derive(move_seed, Purpose::Finish, 0));
        let is_won_ending = hooks.is_won_ending();
        // A random move has no score to show that it keeps the win.
        let is_impatient =
            draw < self.chance(plies, hooks.halfmove_clock()) || (is_won_ending && is_random);
        let finishing = Finishing { finish: self, is_impatient, is_won_ending, is_random };
        (is_impatient || is_won_ending).then_some(finishing)
    }

    /// The chance that a winning move is replaced. It may be below 0 or above 1.
    fn chance(self, plies: u32, halfmove_clock: Option<u32>) -> f64 {
        let after = f64::from(self.after);
        let by_length = (f64::from(plies) - after) / (2.0 * after);
        match halfmove_clock {
            Some(clock) => by_length.min(MAX_CHANCE_BY_LENGTH) + f64::from(clock) / STALLED_PLIES,
            None => by_length,
        }
    }
}

/// Chooses the move of `request` by one `search`, or by two if `finish` replaces the first.
/// `None` means that a random move is to be played.
pub fn choose<M: Searched, E>(
    request: &Request,
    mut search: impl FnMut(&Request, Effort) -> Result<M, E>,
) -> Result<Option<M>, E> {
    let usual = search(request, Effort::Usual)?;
    let Some(Finishing { finish, is_impatient, is_won_ending, is_random }) = request.finishing
    else {
        return Ok(Some(usual));
    };
    if usual.is_final() {
        return Ok(Some(usual));
    }

    let keeps_lead = usual.points().is_some_and(|points| points >= finish.lead);
    let is_replaced = if keeps_lead { is_impatient } else { is_won_ending };
    if !is_replaced {
        return Ok((!is_random).then_some(usual));
    }

    let own_nodes = request.limits.nodes.unwrap_or(usual.nodes());
    let was_best_effort = own_nodes >= finish.nodes && !request.has_softmax();
    if was_best_effort && !is_won_ending {
        return Ok(Some(usual));
    }
    let larger = Request {
        limits: Limits::nodes(finish.nodes.max(own_nodes)),
        temperature: request.temperature.map(|_| 0.0),
        finishing: None,
        ..*request
    };
    let mut best = search(&larger, Effort::Finishing)?;
    best.add_cost(&usual);
    Ok(Some(best))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FINISH: Finish = Finish { nodes: 5_000, lead: 300, after: 40 };

    struct Board {
        clock: Option<u32>,
        is_won_ending: bool,
    }

    impl Hooks for Board {
        fn halfmove_clock(&self) -> Option<u32> {
            self.clock
        }

        fn is_won_ending(&self) -> bool {
            self.is_won_ending
        }
    }

    /// In how many of 1,000 seeds a usual move with this `score` is replaced.
    fn replaced(plies: u32, board: &Board, score: i32) -> usize {
        let is_replaced = |&seed: &u64| {
            let request = Request {
                temperature: Some(100.0),
                finishing: FINISH.plan(seed, plies, board, false),
                ..Request::new(Limits::nodes(400), seed)
            };
            let search = |request: &Request, effort| {
                Ok::<_, ()>(Choice::new(effort, request.limits.nodes.unwrap()).with_score(score))
            };
            let chosen = choose(&request, search).unwrap().unwrap();
            assert_eq!(chosen.nodes, if chosen.mv == Effort::Usual { 400 } else { 5_400 });
            chosen.mv == Effort::Finishing
        };
        (0..1000).filter(is_replaced).count()
    }

    #[test]
    fn the_chance_grows_with_the_length_of_the_game() {
        let board = Board { clock: None, is_won_ending: false };
        assert_eq!(replaced(40, &board, 900), 0);
        assert!((450..550).contains(&replaced(80, &board, 900)));
        assert_eq!(replaced(120, &board, 300), 1000);
        assert_eq!(replaced(120, &board, 299), 0);
    }

    #[test]
    fn a_capture_holds_the_chance_down_and_a_stall_raises_it() {
        let at_clock = |clock| Board { clock: Some(clock), is_won_ending: false };
        assert_eq!(replaced(20, &at_clock(4), 900), 0);
        assert!((450..550).contains(&replaced(500, &at_clock(0), 900)));
        assert_eq!(replaced(24, &at_clock(24), 900), 1000);
    }

    #[test]
    fn a_won_ending_is_never_given_away() {
        let board = Board { clock: Some(0), is_won_ending: true };
        assert_eq!(replaced(0, &board, 0), 1000);
        assert_eq!(replaced(0, &board, 900), 0);
    }
}
