//! The manual's walk-through works as it is written.

use crate::support::{Sandbox, source};

#[test]
#[ignore = "needs Python"]
fn the_driver_page_gets_from_nothing_to_a_verdict() {
    let page = std::fs::read_to_string(source("docs/your-own-game.md")).unwrap();
    let block = |language: &str| {
        let (_, rest) = page.split_once(&format!("```{language}\n")).unwrap();
        rest.split_once("```").unwrap().0
    };
    let sandbox = Sandbox::new();
    sandbox.write("race.py", block("python"));
    sandbox.write("race.toml", block("toml"));
    let ran = sandbox.rungs(block("sh").strip_prefix("rungs ").unwrap()).exits(0).says("PASS");
    assert!(!ran.mentions("warning"), "{ran:?}");
}
