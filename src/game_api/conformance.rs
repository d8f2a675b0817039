//! Checks that a game and its bots keep the contract of [`Game`] and [`Player`](super::Player).
//!
//! Call [`check`] from a test of your own game. It panics at the first breach, as an assertion does.
//!
//! ```no_run
//! use rungs::games::gomoku::{Gomoku, Rules};
//!
//! rungs::conformance::check::<Gomoku>(&Rules::default());
//! ```

use std::collections::HashSet;

use super::{Bot, Game, Limits, Request};
use crate::seed::Rng;

/// A random game that is longer than this is taken never to end.
const MAX_PLIES: usize = 20_000;

/// Checks the game under `rules`, and each of its own bots with default settings.
///
/// - Openings follow from their seeds and are unfinished, and at least 195 of 200 differ.
/// - Positions and moves are read back as they were written, and random games end.
/// - An illegal move is refused and changes nothing, and damaged text causes no panic.
/// - Each bot plays legal moves within its budget, and the same ones from the same seeds.
///
/// # Panics
///
/// If any of that does not hold.
pub fn check<G: Game>(rules: &G::Rules) {
    check_openings::<G>(rules);
    (0..6).for_each(|seed| check_random_game::<G>(rules, seed));
    check_damaged_text::<G>(rules);
    for bot in G::bots() {
        for (seed, nodes) in (0..).zip([1, 2, 37, 400, 2500]) {
            let [one, two] = [0, 1].map(|_| self_play(rules, &bot, nodes, seed));
            assert_eq!(one, two, "`{}` does not repeat itself at {nodes} nodes", bot.name());
        }
    }
}

fn read<G: Game>(rules: &G::Rules, position: &str) -> G {
    G::read_position(rules, position)
        .unwrap_or_else(|error| panic!("`{position}` was written but cannot be read: {error}"))
}

fn check_openings<G: Game>(rules: &G::Rules) {
    let mut seen = HashSet::new();
    for seed in 0..200 {
        let opening = G::opening(rules, seed);
        let again = G::opening(rules, seed).write_position();
        assert_eq!(opening.write_position(), again, "opening {seed} varies");
        assert_eq!(opening.outcome(), None, "opening {seed} is a finished game");
        seen.insert(again);
    }
    assert!(seen.len() >= 195, "only {} of 200 openings differ", seen.len());
}

fn check_random_game<G: Game>(rules: &G::Rules, seed: u64) {
    let start = if seed == 0 { G::new(rules) } else { G::opening(rules, seed) }.write_position();
    let (mut game, mut from_text): (G, G) = (read(rules, &start), read(rules, &start));
    let (mut rng, mut earlier_moves) = (Rng::new(seed), Vec::new());
    for plies in 0..MAX_PLIES {
        let (position, legal) = (game.write_position(), game.legal_moves());
        let copy: G = read(rules, &position);
        assert_eq!((copy.write_position(), copy.turn()), (position.clone(), game.turn()));
        assert_eq!(
            (from_text.write_position(), from_text.outcome()),
            (position.clone(), game.outcome())
        );
        assert_eq!(game.plies() as usize, plies, "`plies` must count the moves played");
        assert_eq!(legal.is_empty(), game.outcome().is_some(), "moves and outcome in {position}");
        for &mv in &legal {
            let word = game.write_move(mv);
            assert_eq!(word.split_whitespace().count(), 1, "the move `{word}` is not one word");
            assert_eq!(game.read_move(&word).ok(), Some(mv), "`{word}` in {position}");
        }
        for &mv in earlier_moves.iter().filter(|mv| !legal.contains(mv)).take(3) {
            let mut copy = game.clone();
            assert!(copy.play(mv).is_err(), "{mv:?} was accepted in {position}");
            assert_eq!(copy.write_position(), position, "a refused move changed the position");
        }
        let Some(&mv) = rng.pick(&legal) else { return };
        let word = game.write_move(mv);
        let played =
            from_text.read_move(&word).and_then(|mv| from_text.play(mv)).and(game.play(mv));
        assert!(played.is_ok(), "the legal move `{word}` was refused in {position}");
        earlier_moves = legal;
    }
    panic!("a random game did not end in {MAX_PLIES} plies");
}

fn check_damaged_text<G: Game>(rules: &G::Rules) {
    let (mut rng, game, mut refused) = (Rng::new(1), G::opening(rules, 1), 0);
    let texts = [game.write_position(), game.write_move(game.legal_moves()[0])];
    let alphabet: Vec<char> = texts.concat().chars().chain("09-+ /,象\u{0}".chars()).collect();
    for round in 0..4000 {
        let mut text: Vec<char> = texts[round % 2].chars().collect();
        for _ in 0..=rng.below(3) {
            let at = rng.below(text.len().max(1) as u64) as usize;
            let cut = at..(at + rng.below(2) as usize).min(text.len());
            let inserted = Vec::from_iter((0..rng.below(3)).filter_map(|_| rng.pick(&alphabet)));
            text.splice(cut, inserted.into_iter().copied());
        }
        let text: String = text.into_iter().collect();
        match G::read_position(rules, &text) {
            Ok(read) => {
                assert_eq!(read.legal_moves().is_empty(), read.outcome().is_some(), "{text}")
            }
            Err(_) => refused += 1,
        }
        refused += usize::from(game.read_move(&text).and_then(|mv| game.clone().play(mv)).is_err());
    }
    assert!(refused > 2000, "most damaged positions and moves were accepted");
}

/// The moves of a game of `bot` against itself.
fn self_play<G: Game>(rules: &G::Rules, bot: &Bot<G>, nodes: u64, seed: u64) -> Vec<G::Move> {
    let (name, mut moves) = (bot.name(), Vec::new());
    let mut game: G = read(rules, &G::opening(rules, seed).write_position());
    let mut players = [0, 1].map(|_| bot.player().unwrap_or_else(|error| panic!("{error}")));
    while game.outcome().is_none() {
        let request = Request::new(Limits::nodes(nodes), seed * 1000 + u64::from(game.plies()));
        let choice = players[game.turn().index()].choose(game.view(game.turn()), &request);
        let keeps_budget = choice.nodes <= nodes || !bot.info.needs_limit;
        assert!(keeps_budget, "`{name}` used {} of {nodes} nodes", choice.nodes);
        assert!(game.play(choice.mv).is_ok(), "`{name}` played the illegal {:?}", choice.mv);
        moves.push(choice.mv);
        assert!(moves.len() < MAX_PLIES, "a game of `{name}` against itself did not end");
    }
    moves
}
