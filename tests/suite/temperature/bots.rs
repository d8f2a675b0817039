//! How the built-in bots play under `temperature` and `max_loss`.

use std::collections::BTreeSet;

use rungs::games::battleship::{self, Answer, Battleship, View};
use rungs::games::{chess::Chess, gomoku::Gomoku, xiangqi::Xiangqi};
use rungs::{Choice, Game, Levels, Limits, Request, Seeded};

use super::{has_win, ladder_of, levels, loses, wins};
use crate::game_checks::random_game;
use crate::support::Sandbox;

fn request(limits: Limits, seed: u64, temperature: f64, max_loss: Option<f64>) -> Request {
    let mut request = Request::new(limits, seed);
    request.temperature = Some(temperature);
    request.max_loss = max_loss;
    request
}

fn choose<G: Game>(bot: &str, view: &G::View, request: &Request) -> Choice<G::Move> {
    let bots = G::bots();
    let named = bots.iter().find(|candidate| candidate.name() == bot).unwrap();
    named.player().unwrap().choose(view, request)
}

/// The positions of some random games, in which there is a move to make.
fn positions<G: Game<Rules: Default>>(games: u64) -> Vec<G> {
    let mut positions = Vec::new();
    for seed in 0..games {
        let opening = G::opening(&G::Rules::default(), seed);
        random_game(opening, seed, |position| positions.push(position.clone()));
        // The game is over in its last position.
        positions.pop();
    }
    positions
}

/// Checks that `bot` gives up nearly `max_loss` at times, and never more. At `depth` its search must
/// have no pruning that depends on the order of the root's moves.
fn loss_is_bounded<G: Game<View = G, Rules: Default>>(bot: &str, depth: u32) {
    const MAX_LOSS: i32 = 150;
    let limits = Limits::depth(depth);
    let mut losses = Vec::new();
    for (seed, game) in (0..).zip(positions::<G>(8).iter().step_by(5)) {
        let best = choose::<G>(bot, game, &Request::new(limits, seed));
        let pick = choose::<G>(bot, game, &request(limits, seed, 300.0, Some(MAX_LOSS.into())));
        // Scores beyond a hopeless lead all count alike.
        if let Some((best_score, score)) = best.score.zip(pick.score)
            && best_score.abs() < 1500
            && !loses(game, best.mv)
        {
            losses.push(best_score - score);
        }
    }
    assert!(losses.iter().all(|loss| (0..=MAX_LOSS).contains(loss)), "{}: {losses:?}", G::NAME);
    assert!(losses.iter().any(|&loss| loss > MAX_LOSS * 3 / 4), "{}: {losses:?}", G::NAME);
}

#[test]
fn a_move_scores_at_most_max_loss_below_that_of_a_plain_search() {
    loss_is_bounded::<Chess>("alphabeta", 1);
    loss_is_bounded::<Xiangqi>("alphabeta", 1);
    loss_is_bounded::<Xiangqi>("minimax", 2);
}

fn keeps_its_budget<G: Game<Rules: Default>>(bot: &str) {
    for (seed, game) in (0..).zip(positions::<G>(2).iter().step_by(4)) {
        let nodes = [1, 2, 7, 40, 300, 2000][seed as usize % 6];
        for (temperature, max_loss) in [(0.0, Some(0.0)), (50.0, Some(200.0)), (1e9, None)] {
            let request = request(Limits::nodes(nodes), seed, temperature, max_loss);
            let choice = choose::<G>(bot, game.view(game.turn()), &request);
            assert!(choice.nodes <= nodes, "{} {bot}: {} of {nodes}", G::NAME, choice.nodes);
            assert!(game.legal_moves().contains(&choice.mv));
        }
    }
}

#[test]
fn every_move_is_legal_and_within_the_budget() {
    keeps_its_budget::<Chess>("alphabeta");
    keeps_its_budget::<Xiangqi>("alphabeta");
    keeps_its_budget::<Xiangqi>("minimax");
    keeps_its_budget::<Gomoku>("alphabeta");
    keeps_its_budget::<Battleship>("sampler");
}

/// Follows games of a rung that plays nearly at random. Checks that every rung takes each win in one,
/// and that those with `max_loss` stop each loss in one that can be stopped.
fn wins_and_stops_losses<G: Game<Rules: Default>>(games: u64) {
    let levels = levels::<G>(
        "{ name = 'a', nodes = 30, temperature = 1e9 }, \
         { name = 'b', nodes = 1, temperature = 1e9, max_loss = 1e9 }, \
         { name = 'c', nodes = 200, temperature = 500, max_loss = 1e9 }, \
         { name = 'd', nodes = 1, random_moves = 1, max_loss = 0 }",
    );
    let rungs = ["a", "b", "c", "d"].map(|name| levels.clone().pin(name).unwrap());
    let mut won = 0;
    let mut stopped = 0;
    for seed in 0..games {
        let mut game = Seeded { seed, state: G::opening(&G::Rules::default(), seed) };
        while let Some(mv) = rungs[0].choose(&game, game.state.turn()) {
            let state = &game.state;
            let choice_of = |rung: &Levels<G>| rung.choose(&game, state.turn()).unwrap();
            let has_safe_move = || state.legal_moves().into_iter().any(|mv| !loses(state, mv));
            if has_win(state) {
                for rung in &rungs {
                    assert!(wins(state, choice_of(rung)), "{}", state.diagram());
                }
                won += 1;
            } else if loses(state, mv) && has_safe_move() {
                for rung in &rungs[1..] {
                    assert!(!loses(state, choice_of(rung)), "{}", state.diagram());
                }
                stopped += 1;
            }
            game.state.play(mv).unwrap();
        }
    }
    assert!(won.min(stopped) >= games / 3, "{}: {won} won, {stopped} stopped", G::NAME);
}

#[test]
fn a_win_in_one_is_always_taken_and_under_max_loss_a_loss_in_one_is_stopped() {
    wins_and_stops_losses::<Chess>(15);
    wins_and_stops_losses::<Xiangqi>(15);
    wins_and_stops_losses::<Gomoku>(6);
}

/// Checks that `Levels` makes every move that a run of the same ladder made, and returns a checksum of
/// those moves. `scale` is a low temperature in the game's units.
fn levels_repeat_a_run<G: Game<Rules: Default>>(scale: u32) -> String {
    let rungs = format!(
        "{{ nodes = 100, temperature = {}, random_moves = 0.1 }}, \
         {{ nodes = 700, temperature = {scale}, max_loss = {} }}",
        3 * scale,
        2 * scale
    );
    let levels = levels::<G>(&rungs);
    let sandbox = Sandbox::with_ladder(&ladder_of(G::NAME, &rungs));
    sandbox.rungs("run ladder.toml --out out");
    let mut checksum = crc32fast::Hasher::new();
    for row in sandbox.rows("out/games.csv") {
        let seats = ["first", "second"].map(|seat| levels.clone().pin(&row[seat]).unwrap());
        let state = G::read_position(&G::Rules::default(), &row["opening"]).unwrap();
        let mut game = Seeded { seed: row["seed"].parse().unwrap(), state };
        for word in row["moves"].split(' ') {
            let seat = game.state.turn();
            let mv = seats[seat.index()].choose(&game, seat).unwrap();
            assert_eq!(mv, game.state.read_move(word).unwrap());
            game.state.play(mv).unwrap();
        }
        checksum.update(row["moves"].as_bytes());
    }
    sandbox.rungs("replay out").exits(0);
    format!("{:08x}", checksum.finalize())
}

/// If a checksum changes on purpose, raise the bot's version.
#[test]
fn levels_make_the_moves_of_a_run_and_those_never_change() {
    let checksums = [
        levels_repeat_a_run::<Chess>(60),
        levels_repeat_a_run::<Xiangqi>(60),
        levels_repeat_a_run::<Gomoku>(60),
        levels_repeat_a_run::<Battleship>(10),
    ];
    assert_eq!(checksums, ["c9153ed2", "ab292927", "fe49a91d", "9fb32916"]);
}

#[test]
fn battleship_strays_from_the_likeliest_cells_as_far_as_max_loss_allows() {
    let mut view = View::new(&battleship::Rules::classic());
    view.record("e5".parse().unwrap(), Answer::Hit).unwrap();
    for bot in ["density", "sampler"] {
        let shots = |temperature, max_loss| {
            let request = |seed| request(Limits::nodes(20_000), seed, temperature, max_loss);
            let shot = |seed| choose::<Battleship>(bot, &view, &request(seed)).mv.to_string();
            (0..100).map(shot).collect::<BTreeSet<_>>()
        };
        let beside = BTreeSet::from(["d5", "f5", "e4", "e6"].map(String::from));
        assert!(shots(0.0, None).is_subset(&beside), "{bot}");
        assert_eq!(shots(1000.0, Some(12.0)), beside, "{bot}");
        assert!(shots(1000.0, None).len() > 50, "{bot}");
    }
}
