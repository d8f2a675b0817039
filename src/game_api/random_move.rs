//! The moves that are chosen without asking a bot: random ones, and wins that a rung must take.

use super::one_move::{loses_in_one, winning_move};
use super::{Game, Request};
use crate::error::{Error, Result};
use crate::seed::Rng;

/// The win in one that a rung with `temperature` or `max_loss` must take.
pub fn required_win<G: Game>(game: &G, request: &Request) -> Option<G::Move> {
    if !request.has_softmax() {
        return None;
    }
    winning_move(game).filter(|&mv| request.allows(game, mv))
}

/// One of a rung's `random_moves`. Even a random move takes a win in one if the rung has
/// `temperature` or `max_loss`, and under `max_loss` avoids a loss in one where it can.
pub fn random_move_for<G: Game>(game: &G, request: &Request) -> Result<G::Move> {
    if let Some(win) = required_win(game, request) {
        return Ok(win);
    }
    if request.max_loss.is_some()
        && let Some(safe) = random_safe_move(game, request)
    {
        return Ok(safe);
    }
    uniform_move(game, request)
}

/// A random move that does not lose in one, if there is any.
fn random_safe_move<G: Game>(game: &G, request: &Request) -> Option<G::Move> {
    let mut moves = game.legal_moves();
    Rng::new(request.seed).shuffle(&mut moves);
    moves.into_iter().find(|&mv| request.allows(game, mv) && !loses_in_one(game, mv))
}

/// Any legal move that `request` allows, each with the same chance.
pub fn uniform_move<G: Game>(game: &G, request: &Request) -> Result<G::Move> {
    let mut moves = game.legal_moves();
    moves.retain(|&mv| request.allows(game, mv));
    let mv = Rng::new(request.seed).pick(&moves).copied();
    mv.ok_or_else(|| Error::broken("the game has neither a legal move nor an outcome"))
}
