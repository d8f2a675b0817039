//! How many shots each bot needs. `--nocapture` shows the figures.

use rungs::games::battleship::{Battleship, Cell, Rules};
use rungs::{Game, Rng, Seat};

use super::{bot, shoot};
use crate::support::Sandbox;

struct Shots {
    mean: f64,
    deviation: f64,
}

fn openings(rules: &Rules, games: u64) -> Vec<Battleship> {
    (0..games).map(|seed| Battleship::opening(rules, seed)).collect()
}

/// The shots that a bot takes to sink the second fleet, against an opponent that misses for as
/// long as it can and so never finishes first.
fn measure(preset: &str, name: &str, nodes: u64, openings: &[Battleship]) -> Shots {
    let (mut player, mut rng) = ((name != "random").then(|| bot(name)), Rng::new(u64::MAX));
    let count = |opening: &Battleship| {
        let (mut game, mut shots) = (opening.clone(), 0.0);
        let is_ship = |cell: &Cell| opening.fleet(Seat::First).iter().any(|s| s.covers(*cell));
        let (mut replies, misses): (Vec<_>, Vec<_>) =
            game.legal_moves().into_iter().partition(is_ship);
        replies.extend(misses);
        while game.outcome().is_none() {
            shots += f64::from(game.turn() == Seat::First);
            let shot = match (game.turn(), &mut player) {
                (Seat::Second, _) => replies.pop().unwrap(),
                (_, None) => *rng.pick(&game.legal_moves()).unwrap(),
                (seat, Some(bot)) => shoot(&mut **bot, game.view(seat), nodes, rng.below(1 << 48)),
            };
            game.play(shot).unwrap();
        }
        assert_eq!(game.outcome().unwrap().winner, Some(Seat::First));
        shots
    };
    let counts: Vec<f64> = openings.iter().map(count).collect();
    let games = counts.len() as f64;
    let mean = counts.iter().sum::<f64>() / games;
    let deviation = (counts.iter().map(|n| (n - mean).powi(2)).sum::<f64>() / (games - 1.0)).sqrt();
    let budget = if nodes > 0 { format!(" at {nodes} nodes") } else { String::new() };
    println!("{preset} {name}{budget}: {mean:.2}, deviation {deviation:.1}, {games} games");
    Shots { mean, deviation }
}

#[test]
fn mean_shots_match_the_reference_values() {
    const GAMES: f64 = 10_000.0;
    let openings = openings(&Rules::classic(), GAMES as u64);
    // Each value, how far its rounding may have moved it, and the games that it was measured over.
    // The first is exact: the last of 17 cells in a random order of 100.
    for (name, reference, rounding, reference_games) in [
        ("random", 17.0 * 101.0 / 18.0, 0.0, f64::INFINITY),
        ("hunt", 66.0, 0.5, 10_000.0),
        ("parity", 61.0, 0.5, 10_000.0),
        ("density", 44.7, 0.05, 10_000.0),
    ] {
        let Shots { mean, deviation } = measure("classic", name, 0, &openings);
        let error = deviation * (1.0 / GAMES + 1.0 / reference_games).sqrt();
        assert!((mean - reference).abs() <= rounding + 3.0 * error, "{name} takes {mean}");
    }
}

#[test]
fn the_strategies_are_closer_under_the_russian_rules() {
    let openings = openings(&Rules::russian(), 1000);
    let [random, hunt, parity, density] = ["random", "hunt", "parity", "density"]
        .map(|name| measure("russian", name, 0, &openings).mean);
    assert!(random > hunt + 25.0 && hunt > density + 4.0);
    // A ship of one cell is afloat for most of the game, and then `parity` shoots anywhere.
    assert!((hunt - parity).abs() < 1.0);
}

#[test]
fn sampler_needs_fewer_shots_as_its_budget_grows() {
    for (preset, rules) in [("classic", Rules::classic()), ("russian", Rules::russian())] {
        let openings = openings(&rules, 400);
        let means = [10, 30, 100, 300, 3000].map(|n| measure(preset, "sampler", n, &openings).mean);
        assert!(means.is_sorted_by(|fewer, more| *fewer > more + 1.0), "{preset}: {means:?}");
    }
}

#[test]
fn three_thousand_nodes_clear_the_bar_against_one_hundred_nodes() {
    let ladder =
        "game = 'battleship'\n[[rung]]\nnodes = 100\n[[rung]]\nnodes = 3000\n[bar]\nscore = 0.55";
    let ran = Sandbox::with_ladder(ladder).rungs("run ladder.toml --out run --json").exits(0);
    assert_eq!(ran.json()["verdict"], "pass");
}
