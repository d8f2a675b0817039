//! Tests of `temperature` and `max_loss`, and the helpers that they share.

mod bots;
#[cfg(unix)]
mod engines;
mod finish;
mod keys;
mod openings;
mod prior;

use rungs::{Catalog, Game, Ladder, Levels};

/// A ladder's text, with `rungs` as inline tables.
fn ladder_of(game: &str, rungs: &str) -> String {
    format!(
        "game = '{game}'\nrung = [{rungs}]\nbar = {{ score = 0.6, rule = 'observed', games = 4 }}\n"
    )
}

fn levels<G: Game>(rungs: &str) -> Levels<G> {
    let ladder = Ladder::parse(&ladder_of(G::NAME, rungs), "test.toml", &Catalog::default());
    Levels::new(&ladder.unwrap()).unwrap()
}

fn after<G: Game>(game: &G, mv: G::Move) -> G {
    let mut next = game.clone();
    next.play(mv).unwrap();
    next
}

fn wins<G: Game>(game: &G, mv: G::Move) -> bool {
    after(game, mv).outcome().is_some_and(|outcome| outcome.winner == Some(game.turn()))
}

fn has_win<G: Game>(game: &G) -> bool {
    game.legal_moves().into_iter().any(|mv| wins(game, mv))
}

/// Whether `mv` loses, or lets the opponent win at once.
fn loses<G: Game>(game: &G, mv: G::Move) -> bool {
    let next = after(game, mv);
    match next.outcome() {
        Some(outcome) => outcome.winner == Some(game.turn().other()),
        None => has_win(&next),
    }
}
