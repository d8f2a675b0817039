//! The games in `examples/`, which use the public API alone.

#[path = "../../examples/breakthrough/game.rs"]
pub mod game;

#[path = "../../examples/clobber/game.rs"]
mod clobber;

use clobber::Clobber;
use game::Breakthrough;
use rungs::{Catalog, Ladder, Levels, RunOptions, RunSpec, Runner, Seat, Verdict};

use crate::game_checks;
use crate::support::{Sandbox, source};

#[test]
fn the_example_games_pass_the_conformance_checks() {
    rungs::conformance::check::<Breakthrough>(&());
    game_checks::check_golden_game::<Breakthrough>(&());
    rungs::conformance::check::<Clobber>(&());
}

#[test]
#[ignore = "needs Fairy-Stockfish"]
fn a_game_that_names_a_protocol_plays_a_real_engine() {
    let catalog = Catalog::default().with_game::<Clobber>();
    let spec = RunSpec::load_match(source("examples/clobber/match.toml"), &catalog).unwrap();
    let sandbox = Sandbox::new();
    let mut options = RunOptions::default();
    options.out = Some(sandbox.path("out"));
    let run = Runner::new(options).run(&spec, |_| {}).unwrap();
    let games = run.games().unwrap();
    assert_eq!(games.len(), 120);
    assert!(games.iter().all(|game| game.termination == "no-moves"));
    assert!(run.summary.pairings[0].figures.score > 0.8, "{}", run.summary);
    assert_eq!(sandbox.read("out/games.pgn").matches("[Variant \"clobber\"]").count(), 120);
}

#[test]
fn the_breakthrough_ladder_passes_and_its_rungs_can_be_shipped() {
    let path = source("examples/breakthrough/ladder.toml");
    assert!(Ladder::load(&path).unwrap_err().to_string().contains("unknown game `breakthrough`"));
    let ladder = Ladder::load_with(path, &Catalog::default().with_game::<Breakthrough>()).unwrap();
    let sandbox = Sandbox::new();
    let mut options = RunOptions::default();
    options.out = Some(sandbox.path("out"));
    assert_eq!(ladder.run(&options).unwrap().summary.verdict, Some(Verdict::Pass));

    let levels = Levels::<Breakthrough>::new(&ladder).unwrap();
    assert!(levels.hint(&levels.new_game(1), Seat::First).is_some());
    assert!(Levels::<rungs::games::xiangqi::Xiangqi>::new(&ladder).is_err());
}
