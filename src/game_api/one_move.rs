//! Wins and losses in one move, found by the rules alone. No search budget pays for this.

use std::any::TypeId;

use super::Game;

/// Whether each player sees the whole state of `G`. If not, trying a move on the state would use
/// what the player cannot see.
pub fn hides_nothing<G: Game>() -> bool {
    TypeId::of::<G::View>() == TypeId::of::<G>()
}

/// The game after `mv`. `None` if the move is illegal.
fn after<G: Game>(game: &G, mv: G::Move) -> Option<G> {
    let mut next = game.clone();
    next.play(mv).ok()?;
    Some(next)
}

/// The first legal move that wins at once. `None` in a game of hidden information.
pub fn winning_move<G: Game>(game: &G) -> Option<G::Move> {
    if !hides_nothing::<G>() {
        return None;
    }
    let winner_after = |mv| after(game, mv)?.outcome()?.winner;
    game.legal_moves().into_iter().find(|&mv| winner_after(mv) == Some(game.turn()))
}

/// Whether `mv` loses at once, or lets the opponent win with its next move. False in a game of
/// hidden information.
pub fn loses_in_one<G: Game>(game: &G, mv: G::Move) -> bool {
    if !hides_nothing::<G>() {
        return false;
    }
    let Some(next) = after(game, mv) else {
        return false;
    };
    let opponent = game.turn().other();
    match next.outcome() {
        Some(outcome) => outcome.winner == Some(opponent),
        None => next.turn() == opponent && winning_move(&next).is_some(),
    }
}
