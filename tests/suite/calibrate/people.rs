//! `calibrate --people`.

use super::{CALIBRATE, assert_rated, budgets, synthetic};
use crate::rate::crowd::{Crowd, Path};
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
    let calibrated = sandbox.rungs(&line).exits(0).says("warning[people-error]").json();
    assert_rated(&budgets(&calibrated), 100.0, &[0.0, 133.0, 267.0, 400.0, 800.0]);

    sandbox.rungs(&format!("{line} --prove-even 50")).exits(2).says("does not go with");
    sandbox.write("people.csv", export(&[("a", 0.0), ("b", 600.0)], 50));
    sandbox.rungs(&line).exits(2).says("no game against `c`");
}

#[test]
fn games_that_cannot_place_the_rungs_are_refused_until_the_advice_is_followed() {
    let rungs = [
        "name = 'L1'\nnodes = 100",
        "name = 'L2'\nnodes = 1000\n[[rung]]\nname = 'L3'\nnodes = 10_000",
    ];
    let sandbox = synthetic("n", rungs);
    let line = format!("{CALIBRATE} --people people.csv");
    let crowd = |path| Crowd { levels: 3, ..Crowd::new(path) };
    let never_beaten = crowd(Path::Random).export(1).replace("L3,win", "L3,loss");
    for (games, phrase) in [
        (crowd(Path::ChooseAndStay).export(1), "give people their levels at random"),
        (Crowd { games: 1, ..crowd(Path::Random) }.export(1), "more than one level"),
        (Crowd { games: 3, ..crowd(Path::Climb) }.export(1), "more games from each person"),
        (never_beaten, "won all or lost all against `L3`"),
    ] {
        sandbox.write("people.csv", games);
        sandbox.rungs(&line).exits(2).says("cannot space the rungs").says(phrase);
    }
    let games = crowd(Path::Random).export(1);
    let (header, rows) = games.split_once('\n').unwrap();
    let unknown_header = header.replace("player,", "who,").replace("result", "how");
    sandbox.write("people.csv", format!("{unknown_header}\n{rows}"));
    sandbox.rungs(&format!("{line} --columns 1,2,3")).exits(0);
}
