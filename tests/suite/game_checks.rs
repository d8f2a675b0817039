//! Helpers for the games' tests, the checks that pin a built-in game's play, and a test of the advice
//! that the games' errors give.

use rungs::{Bot, Game, Limits, Request, Rng};

use crate::support::{Sandbox, source};

/// Visits each position of a seeded random game, the last included, and returns the moves.
pub fn random_game<G: Game>(mut game: G, seed: u64, mut visit: impl FnMut(&G)) -> Vec<String> {
    let mut rng = Rng::new(seed);
    let mut moves = Vec::new();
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

/// A finished game of a bot against itself.
struct SelfPlay<G> {
    end: G,
    moves: Vec<String>,
    /// The nodes that both sides used in all.
    nodes: u64,
}

/// Plays `bot` against itself at `budget` nodes a move, from the opening of `seed`. Checks that it
/// keeps to the budget, and that it remembers nothing between moves.
fn self_play<G: Game>(rules: &G::Rules, bot: &Bot<G>, budget: u64, seed: u64) -> SelfPlay<G> {
    let name = bot.name();
    let mut game = G::read_position(rules, &G::opening(rules, seed).write_position()).unwrap();
    let mut players = [bot.player().unwrap(), bot.player().unwrap()];
    let mut moves = Vec::new();
    let mut nodes = 0;

    while game.outcome().is_none() {
        let request = Request::new(Limits::nodes(budget), seed * 1000 + u64::from(game.plies()));
        let view = game.view(game.turn());
        let choice = players[game.turn().index()].choose(view, &request);
        assert!(choice.nodes <= budget, "{name} used {} of {budget} nodes", choice.nodes);
        if game.plies() % 8 == 7 {
            let fresh = bot.player().unwrap().choose(view, &request);
            assert_eq!(fresh, choice, "{name} remembers earlier moves");
        }

        nodes += choice.nodes;
        moves.push(game.write_move(choice.mv));
        game.play(choice.mv).unwrap();
    }
    SelfPlay { end: game, moves, nodes }
}

/// Checks each bot's bench signature: its name, its version, and the nodes and a checksum of the
/// moves of four games against itself.
///
/// A signature changes whenever a bot's play does. If the change is intended, raise the bot's
/// version, so that stored runs of the old version are not taken for the new one's, and regenerate
/// the reference results.
#[track_caller]
pub fn check_signatures<G: Game>(rules: &G::Rules, expected: &[&str]) {
    let signatures: Vec<String> = G::bots().iter().map(|bot| signature(rules, bot)).collect();
    assert_eq!(signatures, expected);
}

fn signature<G: Game>(rules: &G::Rules, bot: &Bot<G>) -> String {
    let mut nodes = 0;
    let mut lines = Vec::new();
    for (seed, budget) in (0..).zip([100, 1_000, 5_000, 20_000]) {
        let game = self_play(rules, bot, budget, seed);
        nodes += game.nodes;
        lines.push(game.moves.join(" "));
    }
    let checksum = crc32fast::hash(lines.join("\n").as_bytes());
    format!("{} v{}: {nodes} nodes, {checksum:08x}", bot.name(), bot.version())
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
    let game = self_play(rules, &G::bots()[0], 1000, 1);
    let opening = G::opening(rules, 1).write_position();
    let lines: Vec<String> = game.moves.chunks(16).map(|line| line.join(" ")).collect();
    let moves = lines.join("\n");
    let diagram = game.end.diagram();
    let outcome = game.end.outcome().unwrap();
    let winner = outcome.winner.map_or("Nobody", |seat| G::SEAT_NAMES[seat.index()]);
    let how = outcome.termination;
    let text = format!("{opening}\n\n{moves}\n\n{diagram}\n\n{winner} wins: {how}\n");

    let path = source(&format!("tests/data/golden/{}.txt", G::NAME));
    if std::env::var_os("RUNGS_BLESS").is_some() {
        std::fs::write(&path, &text).unwrap();
        panic!("wrote {}; review it, then test without RUNGS_BLESS", path.display());
    }
    assert_eq!(text, std::fs::read_to_string(path).unwrap());
}

#[test]
fn following_the_advice_about_rules_positions_and_moves_succeeds() {
    // The flags that are refused, the advice, and the part of the flags to replace in following it.
    let cycles = "xiangqi --rules repetition=forbid-cycles no_capture_checks=10";
    let shuffled = "chess --start '1k6/8/8/8/8/8/8/RK6 w A -'";
    let double_three = "gomoku --rules rule=renju --moves 'h8 a1 i8 a3 j9 a5 j10 a7 j8'";
    let cases = [
        (cycles, "remove `no_capture_checks`", " no_capture_checks=10", ""),
        (cycles, "choose another `repetition`", "forbid-cycles", "asian"),
        ("xiangqi --moves 'cannon'", "炮二平五", "cannon", "炮二平五"),
        ("xiangqi --moves 'cannon'", "C2.5", "cannon", "C2.5"),
        (shuffled, "set `variant = \"960\"`", "chess", "chess --rules variant=960"),
        (shuffled, "remove the letter", "w A", "w -"),
        ("chess --start '4k3/8/8/8/8/8/4P3/4K3 w - - 0 1 e4'", "write `moves`", "e4", "moves e4"),
        ("chess --start '4k3/8/3N4/8/P7/8/8/4K3 b - a3'", "write - for the", "a3", "-"),
        ("chess --start '4k3/P7/8/8/8/8/8/4K3 w - - moves a8'", "as in a8=Q+", "a8", "a8=Q+"),
        ("chess --moves 'f3 e5 g4 Qh4 a3'", "remove the moves from here on", " a3", ""),
        (double_three, "change the rules' `rule`", "renju", "standard"),
        ("go --rules komi=7.25", "such as 7.5", "7.25", "7.5"),
        ("go --rules superko=1", "use one of positional, situational", "=1", "=situational"),
        ("go --moves I4", "as in D4", "I4", "D4"),
        ("go --moves I4", "write `pass`", "I4", "pass"),
    ];
    let sandbox = Sandbox::new();
    for (flags, advice, old, new) in cases {
        let refused = format!("position --game {flags}");
        sandbox.rungs(&refused).exits(2).says(advice);
        sandbox.rungs(&refused.replace(old, new)).exits(0);
    }
}
