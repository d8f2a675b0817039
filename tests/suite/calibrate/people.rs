//! `calibrate --people`.

use super::{CALIBRATE, assert_rated, budgets, synthetic};
use crate::rate::people::export;

#[test]
fn rungs_are_spaced_evenly_on_the_peoples_scale_and_not_on_the_bots() {
    // Bots find the two steps equal, at 400 Elo. People find the first three times the second.
    let rungs = [
        "name = 'a'\nnodes = 100",
        "name = 'b'\nnodes = 1000\n[[rung]]\nname = 'c'\nnodes = 10_000",
    ];
    let sandbox = synthetic("n", rungs);
    sandbox.write("people.csv", export(&[("a", 0.0), ("b", 600.0), ("c", 800.0)], 3000));
    let line = format!("{CALIBRATE} --people people.csv --rungs 5 --json");
    assert_rated(
        &budgets(&sandbox.rungs(&line).exits(0).json()),
        100.0,
        &[0.0, 133.0, 267.0, 400.0, 800.0],
    );

    sandbox.rungs(&format!("{line} --prove-even 50")).exits(2).says("does not go with");
    sandbox.write("people.csv", export(&[("a", 0.0), ("b", 600.0)], 50));
    sandbox.rungs(&line).exits(2).says("no game against `c`");
}
