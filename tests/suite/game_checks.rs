//! Helpers for the games' tests, and the checks that pin a built-in game's play.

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
