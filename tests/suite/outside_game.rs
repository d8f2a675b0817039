//! The game in `examples/`, which uses the public API alone.

#[path = "../../examples/breakthrough/game.rs"]
pub mod game;

use game::Breakthrough;
use rungs::{Catalog, Ladder, Levels, RunOptions, Seat, Verdict};

use crate::conformance;
use crate::support::{Sandbox, source};

#[test]
fn it_conforms() {
    conformance::check::<Breakthrough>(&());
    conformance::check_golden_game::<Breakthrough>(&());
}

#[test]
fn its_ladder_passes_and_its_rungs_can_be_shipped() {
    let path = source("examples/breakthrough/ladder.toml");
    assert!(Ladder::load(&path).unwrap_err().to_string().contains("unknown game `breakthrough`"));
    let ladder = Ladder::load_with(path, &Catalog::default().with_game::<Breakthrough>()).unwrap();
    let (sandbox, mut options) = (Sandbox::new(), RunOptions::default());
    options.out = Some(sandbox.path("out"));
    assert_eq!(ladder.run(&options).unwrap().summary.verdict, Some(Verdict::Pass));

    let levels = Levels::<Breakthrough>::new(&ladder).unwrap();
    assert!(levels.hint(&levels.new_game(1), Seat::First).is_some());
    assert!(Levels::<rungs::games::xiangqi::Xiangqi>::new(&ladder).is_err());
}
