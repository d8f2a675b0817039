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

/// How many openings are generated, and how many of them must differ.
const OPENINGS: u64 = 200;
const MIN_DISTINCT_OPENINGS: usize = 195;

const RANDOM_GAMES: u64 = 6;

/// How many damaged positions and moves the game is given to read.
const DAMAGED_TEXTS: usize = 4000;

/// The node budgets at which each bot plays itself.
const BUDGETS: [u64; 5] = [1, 2, 37, 400, 2500];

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
    for seed in 0..RANDOM_GAMES {
        check_random_game::<G>(rules, seed);
    }
    check_damaged_text::<G>(rules);
    for bot in G::bots() {
        check_bot(rules, &bot);
    }
}

/// Reads a position that the game wrote.
fn read<G: Game>(rules: &G::Rules, position: &str) -> G {
    G::read_position(rules, position)
        .unwrap_or_else(|error| panic!("`{position}` was written but cannot be read: {error}"))
}

fn check_openings<G: Game>(rules: &G::Rules) {
    let mut distinct = HashSet::new();
    for seed in 0..OPENINGS {
        let opening = G::opening(rules, seed);
        let again = G::opening(rules, seed).write_position();
        assert_eq!(opening.write_position(), again, "opening {seed} varies");
        assert_eq!(opening.outcome(), None, "opening {seed} is a finished game");
        distinct.insert(again);
    }
    let distinct = distinct.len();
    assert!(distinct >= MIN_DISTINCT_OPENINGS, "only {distinct} of {OPENINGS} openings differ");
}

/// Plays a random game, from the usual start if `seed` is 0, and checks each position. A second
/// copy of the game is given each move as text, and must stay in step.
fn check_random_game<G: Game>(rules: &G::Rules, seed: u64) {
    let start = if seed == 0 { G::new(rules) } else { G::opening(rules, seed) };
    let start = start.write_position();
    let mut game: G = read(rules, &start);
    let mut from_text: G = read(rules, &start);
    let mut rng = Rng::new(seed);
    let mut earlier_moves = Vec::new();

    for plies in 0..MAX_PLIES {
        let position = game.write_position();
        let legal = game.legal_moves();
        assert_eq!(from_text.write_position(), position, "a move played otherwise as text");
        assert_eq!(from_text.outcome(), game.outcome(), "the outcome in {position}");
        assert_eq!(game.plies() as usize, plies, "`plies` must count the moves played");
        assert_eq!(legal.is_empty(), game.outcome().is_some(), "moves and outcome in {position}");
        check_text_reads_back(rules, &game, &legal);

        // The previous position's moves are a ready supply of illegal ones.
        for &illegal in earlier_moves.iter().filter(|mv| !legal.contains(mv)).take(3) {
            let mut copy = game.clone();
            assert!(copy.play(illegal).is_err(), "{illegal:?} was accepted in {position}");
            assert_eq!(copy.write_position(), position, "a refused move changed the position");
        }

        let Some(&mv) = rng.pick(&legal) else {
            return;
        };
        let word = game.write_move(mv);
        let played_as_text = from_text.read_move(&word).and_then(|mv| from_text.play(mv));
        let is_accepted = played_as_text.is_ok() && game.play(mv).is_ok();
        assert!(is_accepted, "the legal move `{word}` was refused in {position}");
        earlier_moves = legal;
    }
    panic!("a random game did not end in {MAX_PLIES} plies");
}

/// Checks that the position of `game` and its `legal` moves are read back as they were written.
fn check_text_reads_back<G: Game>(rules: &G::Rules, game: &G, legal: &[G::Move]) {
    let position = game.write_position();
    let copy: G = read(rules, &position);
    assert_eq!(copy.write_position(), position, "the position changed when it was read back");
    assert_eq!(copy.turn(), game.turn(), "the turn changed when {position} was read back");

    for &mv in legal {
        let word = game.write_move(mv);
        assert_eq!(word.split_whitespace().count(), 1, "the move `{word}` is not one word");
        assert_eq!(game.read_move(&word).ok(), Some(mv), "`{word}` in {position}");
    }
}

/// Damages a position and a move in many ways, and reads each text both as a position and as a move.
fn check_damaged_text<G: Game>(rules: &G::Rules) {
    let game = G::opening(rules, 1);
    let originals = [game.write_position(), game.write_move(game.legal_moves()[0])];
    let alphabet: Vec<char> = originals.concat().chars().chain("09-+ /,象\u{0}".chars()).collect();
    let mut rng = Rng::new(1);
    let mut refusals = 0;

    for original in originals.iter().cycle().take(DAMAGED_TEXTS) {
        let text = damage(original, &alphabet, &mut rng);
        match G::read_position(rules, &text) {
            Ok(read) => {
                assert_eq!(read.legal_moves().is_empty(), read.outcome().is_some(), "{text}");
            }
            Err(_) => refusals += 1,
        }
        if game.read_move(&text).and_then(|mv| game.clone().play(mv)).is_err() {
            refusals += 1;
        }
    }
    assert!(refusals > DAMAGED_TEXTS / 2, "most damaged positions and moves were accepted");
}

/// `text` after one to three edits. Each edit removes up to one character, and inserts up to two
/// from `alphabet`.
fn damage(text: &str, alphabet: &[char], rng: &mut Rng) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..=rng.below(3) {
        let start = rng.below(characters.len().max(1) as u64) as usize;
        let end = (start + rng.below(2) as usize).min(characters.len());
        let inserted: Vec<char> =
            (0..rng.below(3)).filter_map(|_| rng.pick(alphabet)).copied().collect();
        characters.splice(start..end, inserted);
    }
    characters.into_iter().collect()
}

/// Checks that `bot` plays the same game twice at each of the [`BUDGETS`].
fn check_bot<G: Game>(rules: &G::Rules, bot: &Bot<G>) {
    for (seed, nodes) in (0..).zip(BUDGETS) {
        let moves = self_play(rules, bot, nodes, seed);
        let again = self_play(rules, bot, nodes, seed);
        assert_eq!(moves, again, "`{}` does not repeat itself at {nodes} nodes", bot.name());
    }
}

/// The moves of a game of `bot` against itself.
fn self_play<G: Game>(rules: &G::Rules, bot: &Bot<G>, nodes: u64, seed: u64) -> Vec<G::Move> {
    let name = bot.name();
    let new_player = || bot.player().unwrap_or_else(|error| panic!("{error}"));
    let mut players = [new_player(), new_player()];
    let mut game: G = read(rules, &G::opening(rules, seed).write_position());
    let mut moves = Vec::new();

    while game.outcome().is_none() {
        let request = Request::new(Limits::nodes(nodes), seed * 1000 + u64::from(game.plies()));
        let seat = game.turn();
        let choice = players[seat.index()].choose(game.view(seat), &request);

        let keeps_budget = choice.nodes <= nodes || !bot.info.needs_limit;
        assert!(keeps_budget, "`{name}` used {} of {nodes} nodes", choice.nodes);
        assert!(game.play(choice.mv).is_ok(), "`{name}` played the illegal {:?}", choice.mv);
        moves.push(choice.mv);
        assert!(moves.len() < MAX_PLIES, "a game of `{name}` against itself did not end");
    }
    moves
}
