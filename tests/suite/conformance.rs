//! What every game and every bot must do. Each game's own tests call this.

use std::collections::HashSet;

use rungs::{Bot, Game, Limits, Request, Rng};

/// Visits each position of a seeded random game, the last included, and returns the moves.
pub fn random_game<G: Game>(mut game: G, seed: u64, mut visit: impl FnMut(&G)) -> Vec<String> {
    let (mut rng, mut moves) = (Rng::new(seed), Vec::new());
    loop {
        visit(&game);
        let Some(&mv) = rng.pick(&game.legal_moves()) else { return moves };
        moves.push(game.write_move(mv));
        game.play(mv).unwrap();
        assert!(moves.len() < 20_000, "the game does not end");
    }
}

/// Plays the space-separated `moves` from `position`.
#[track_caller]
pub fn play<G: Game>(rules: &G::Rules, position: &str, moves: &str) -> G {
    let mut game = G::read_position(rules, position).unwrap();
    for word in moves.split_whitespace() {
        game.play(game.read_move(word).unwrap()).unwrap();
    }
    game
}

/// The suite that every game passes, under any of its rules.
pub fn check<G: Game>(rules: &G::Rules) {
    openings_are_seeded_distinct_and_unfinished::<G>(rules);
    notation_round_trips_and_games_end::<G>(rules);
    malformed_text_never_panics::<G>(rules);
    for bot in G::bots() {
        bot_is_legal_seeded_and_within_budget(rules, &bot);
    }
}

fn openings_are_seeded_distinct_and_unfinished<G: Game>(rules: &G::Rules) {
    let mut seen = HashSet::new();
    for seed in 0..200 {
        let opening = G::opening(rules, seed);
        assert_eq!(opening.write_position(), G::opening(rules, seed).write_position());
        assert_eq!(opening.outcome(), None);
        seen.insert(opening.write_position());
    }
    assert!(seen.len() >= 195, "only {} of 200 openings differ", seen.len());
}

fn notation_round_trips_and_games_end<G: Game>(rules: &G::Rules) {
    for seed in 0..6 {
        let start = if seed == 0 { G::new(rules) } else { G::opening(rules, seed) };
        let (position, mut end, mut earlier) = (start.write_position(), None, Vec::new());
        let moves = random_game(G::read_position(rules, &position).unwrap(), seed, |game| {
            let (text, legal) = (game.write_position(), game.legal_moves());
            let read = G::read_position(rules, &text).unwrap();
            assert_eq!((read.write_position(), read.turn()), (text.clone(), game.turn()));
            assert_eq!(legal.is_empty(), game.outcome().is_some(), "{text}");
            for &mv in &legal {
                let word = game.write_move(mv);
                assert_eq!(word.split_whitespace().count(), 1);
                assert_eq!(game.read_move(&word).unwrap(), mv, "{text}");
            }
            for &mv in earlier.iter().filter(|mv| !legal.contains(mv)).take(3) {
                let mut copy = game.clone();
                assert!(copy.play(mv).is_err(), "{mv:?} was accepted in {text}");
                assert_eq!(copy.write_position(), text);
            }
            (earlier, end) = (legal, Some((text, game.outcome(), game.plies())));
        });
        let again: G = play(rules, &position, &moves.join(" "));
        assert_eq!(Some((again.write_position(), again.outcome(), moves.len() as u32)), end);
    }
}

fn malformed_text_never_panics<G: Game>(rules: &G::Rules) {
    let mut rng = Rng::new(1);
    let game = G::opening(rules, 1);
    let texts = [game.write_position(), game.write_move(game.legal_moves()[0])];
    let alphabet: Vec<char> = texts.concat().chars().chain("09-+ /,象\u{0}".chars()).collect();
    let mut refused = 0;
    for round in 0..4000 {
        let mut text: Vec<char> = texts[round % 2].chars().collect();
        for _ in 0..=rng.below(3) {
            let at = rng.below(text.len() as u64) as usize;
            let cut = at..(at + rng.below(2) as usize).min(text.len());
            let inserted =
                (0..rng.below(3)).map(|_| *rng.pick(&alphabet).unwrap()).collect::<Vec<_>>();
            text.splice(cut, inserted);
        }
        let text: String = text.into_iter().collect();
        match G::read_position(rules, &text) {
            Ok(read) => assert_eq!(read.legal_moves().is_empty(), read.outcome().is_some()),
            Err(_) => refused += 1,
        }
        refused += usize::from(game.read_move(&text).and_then(|mv| game.clone().play(mv)).is_err());
    }
    assert!(refused > 2000);
}

/// Plays `bot` against itself, and returns the finished game, its moves and the nodes used.
fn self_play<G: Game>(
    rules: &G::Rules,
    bot: &Bot<G>,
    nodes: u64,
    seed: u64,
) -> (G, Vec<String>, u64) {
    let mut game = G::read_position(rules, &G::opening(rules, seed).write_position()).unwrap();
    let mut players = [0, 1].map(|_| bot.player().unwrap());
    let (mut moves, mut total) = (Vec::new(), 0);
    while game.outcome().is_none() {
        let request = Request::new(Limits::nodes(nodes), seed * 1000 + u64::from(game.plies()));
        let view = game.view(game.turn());
        let choice = players[game.turn().index()].choose(view, &request);
        assert!(choice.nodes <= nodes, "{} used {} of {nodes} nodes", bot.name(), choice.nodes);
        if game.plies() % 8 == 7 {
            let fresh = bot.player().unwrap().choose(view, &request);
            assert_eq!(fresh, choice, "{} remembers earlier moves", bot.name());
        }
        total += choice.nodes;
        moves.push(game.write_move(choice.mv));
        game.play(choice.mv).unwrap();
    }
    (game, moves, total)
}

fn bot_is_legal_seeded_and_within_budget<G: Game>(rules: &G::Rules, bot: &Bot<G>) {
    for (seed, nodes) in (0..).zip([1, 2, 37, 400, 2500]) {
        let [one, two] = [0, 1].map(|_| self_play(rules, bot, nodes, seed).1);
        assert_eq!(one, two, "{} at {nodes} nodes", bot.name());
    }
}

/// Checks each bot's bench signature: its name, its version, and the nodes and a checksum of the
/// moves of four games against itself.
///
/// A signature changes whenever a bot's play does. If the change is intended, raise the bot's
/// version, so that stored runs of the old version are not taken for the new one's, and regenerate
/// the reference results.
#[track_caller]
pub fn check_signatures<G: Game>(rules: &G::Rules, expected: &[&str]) {
    let signature = |bot: &Bot<G>| {
        let games = (0..).zip([100, 1_000, 5_000, 20_000]);
        let games: Vec<_> = games.map(|(seed, nodes)| self_play(rules, bot, nodes, seed)).collect();
        let moves: Vec<String> = games.iter().map(|game| game.1.join(" ")).collect();
        let (nodes, checksum) = (games.iter().map(|game| game.2).sum::<u64>(), moves.join("\n"));
        let checksum = crc32fast::hash(checksum.as_bytes());
        format!("{} v{}: {nodes} nodes, {checksum:08x}", bot.name(), bot.version())
    };
    assert_eq!(G::bots().iter().map(signature).collect::<Vec<_>>(), expected);
}

/// Checks a checksum of 100 generated openings, which must change only with `OPENINGS_VERSION`.
#[track_caller]
pub fn check_openings_are_frozen<G: Game>(rules: &G::Rules, expected: &str) {
    let openings: String = (0..100).map(|seed| G::opening(rules, seed).write_position()).collect();
    let checksum = crc32fast::hash(openings.as_bytes());
    assert_eq!(format!("v{}: {checksum:08x}", G::OPENINGS_VERSION), expected);
}

/// Checks the default bot's game against itself, at 1,000 nodes from opening 1, against the file
/// `tests/data/golden/NAME.txt`. `RUNGS_BLESS=1` writes the file instead, for review.
pub fn check_golden_game<G: Game>(rules: &G::Rules) {
    let (end, moves, _) = self_play(rules, &G::bots()[0], 1000, 1);
    let (opening, outcome) = (G::opening(rules, 1).write_position(), end.outcome().unwrap());
    let winner = outcome.winner.map_or("Nobody", |seat| G::SEAT_NAMES[seat.index()]);
    let lines: Vec<String> = moves.chunks(16).map(|line| line.join(" ")).collect();
    let (lines, diagram, how) = (lines.join("\n"), end.diagram(), outcome.termination);
    let text = format!("{opening}\n\n{lines}\n\n{diagram}\n\n{winner} wins: {how}\n");
    let path = crate::support::source(&format!("tests/data/golden/{}.txt", G::NAME));
    if std::env::var_os("RUNGS_BLESS").is_some() {
        std::fs::write(&path, &text).unwrap();
        panic!("wrote {}; review it, then test without RUNGS_BLESS", path.display());
    }
    assert_eq!(text, std::fs::read_to_string(path).unwrap());
}
