//! Wins and losses in one move, found by the rules alone. No search budget pays for this.

use std::any::TypeId;

use super::Game;

/// In any other game, trying a move would use what the player cannot see.
pub fn hides_nothing<G: Game>() -> bool {
    TypeId::of::<G::View>() == TypeId::of::<G>()
}

fn after<G: Game>(game: &G, mv: G::Move) -> Option<G> {
    let mut next = game.clone();
    next.play(mv).ok().map(|()| next)
}

/// The first legal move that wins at once. `None` in a game of hidden information.
pub fn winning_move<G: Game>(game: &G) -> Option<G::Move> {
    let winner = |mv| after(game, mv)?.outcome()?.winner;
    let moves = hides_nothing::<G>().then(|| game.legal_moves())?;
    moves.into_iter().find(|&mv| winner(mv) == Some(game.turn()))
}

/// Whether `mv` loses at once, or lets the opponent win with its next move. False in a game of
/// hidden information.
pub fn loses_in_one<G: Game>(game: &G, mv: G::Move) -> bool {
    let opponent = game.turn().other();
    hides_nothing::<G>()
        && after(game, mv).is_some_and(|next| match next.outcome() {
            Some(outcome) => outcome.winner == Some(opponent),
            None => next.turn() == opponent && winning_move(&next).is_some(),
        })
}
