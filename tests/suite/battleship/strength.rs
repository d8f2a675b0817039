//! How many shots each bot needs. `--nocapture` shows the figures.

use rungs::games::battleship::{Battleship, Cell, Rules};
use rungs::{Game, Player, Rng, Seat};

use super::{bot, shoot};
use crate::support::Sandbox;

/// The mean and the standard deviation of the shots that a bot takes to sink a fleet.
struct Shots {
    mean: f64,
    deviation: f64,
}

/// The openings that bots are measured on.
struct Trial {
    preset: &'static str,
    openings: Vec<Battleship>,
}

impl Trial {
    fn new(preset: &'static str, rules: &Rules, games: u64) -> Self {
        let openings = (0..games).map(|seed| Battleship::opening(rules, seed)).collect();
        Self { preset, openings }
    }

    /// Measures the bot `name`, and prints its figures. `nodes` is 0 for a bot without a budget.
    fn measure(&self, name: &str, nodes: u64) -> Shots {
        let mut shooter = Shooter {
            bot: if name == "random" { None } else { Some(bot(name)) },
            nodes,
            rng: Rng::new(u64::MAX),
        };
        let counts: Vec<f64> =
            self.openings.iter().map(|opening| shooter.shots_to_win(opening).into()).collect();

        let games = counts.len() as f64;
        let mean = counts.iter().sum::<f64>() / games;
        let squares: f64 = counts.iter().map(|count| (count - mean).powi(2)).sum();
        let deviation = (squares / (games - 1.0)).sqrt();

        let preset = self.preset;
        let budget = if nodes > 0 { format!(" at {nodes} nodes") } else { String::new() };
        println!("{preset} {name}{budget}: {mean:.2}, deviation {deviation:.1}, {games} games");
        Shots { mean, deviation }
    }
}

/// The player that is measured, in the first seat.
struct Shooter {
    /// `None` shoots at random.
    bot: Option<Box<dyn Player<Battleship>>>,
    nodes: u64,
    rng: Rng,
}

impl Shooter {
    fn next_shot(&mut self, game: &Battleship) -> Cell {
        let Some(bot) = &mut self.bot else {
            return *self.rng.pick(&game.legal_moves()).unwrap();
        };
        let seed = self.rng.below(1 << 48);
        shoot(&mut **bot, game.view(Seat::First), self.nodes, seed)
    }

    /// The shots that it takes to sink the second fleet, against an opponent that misses for as
    /// long as it can and so never finishes first.
    fn shots_to_win(&mut self, opening: &Battleship) -> u32 {
        let own_fleet = opening.fleet(Seat::First);
        let is_hit = |&cell: &Cell| own_fleet.iter().any(|ship| ship.covers(cell));
        let (hits, misses): (Vec<Cell>, Vec<Cell>) =
            opening.legal_moves().into_iter().partition(is_hit);
        let mut replies = misses.into_iter().chain(hits);

        let mut game = opening.clone();
        let mut shots = 0;
        while game.outcome().is_none() {
            if game.turn() == Seat::First {
                game.play(self.next_shot(&game)).unwrap();
                shots += 1;
            } else {
                game.play(replies.next().unwrap()).unwrap();
            }
        }
        assert_eq!(game.outcome().unwrap().winner, Some(Seat::First));
        shots
    }
}

/// A known mean of the shots that a bot takes under the classic rules.
struct Reference {
    bot: &'static str,
    mean: f64,
    /// How far rounding may have moved `mean`.
    rounding: f64,
    /// How many games `mean` was measured over.
    games: f64,
}

const REFERENCES: [Reference; 4] = [
    // This mean is exact: the place of the last of 17 cells in a random order of 100.
    Reference { bot: "random", mean: 17.0 * 101.0 / 18.0, rounding: 0.0, games: f64::INFINITY },
    Reference { bot: "hunt", mean: 66.0, rounding: 0.5, games: 10_000.0 },
    Reference { bot: "parity", mean: 61.0, rounding: 0.5, games: 10_000.0 },
    Reference { bot: "density", mean: 44.7, rounding: 0.05, games: 10_000.0 },
];

#[test]
fn mean_shots_match_the_reference_values() {
    const GAMES: u64 = 10_000;
    let trial = Trial::new("classic", &Rules::classic(), GAMES);
    for reference in REFERENCES {
        let Shots { mean, deviation } = trial.measure(reference.bot, 0);
        let standard_error = deviation * (1.0 / GAMES as f64 + 1.0 / reference.games).sqrt();
        let tolerance = reference.rounding + 3.0 * standard_error;
        assert!((mean - reference.mean).abs() <= tolerance, "{} takes {mean}", reference.bot);
    }
}

#[test]
fn the_strategies_are_closer_under_the_russian_rules() {
    let trial = Trial::new("russian", &Rules::russian(), 1000);
    let random = trial.measure("random", 0).mean;
    let hunt = trial.measure("hunt", 0).mean;
    let parity = trial.measure("parity", 0).mean;
    let density = trial.measure("density", 0).mean;

    assert!(random > hunt + 25.0);
    assert!(hunt > density + 4.0);
    // A ship of one cell is afloat for most of the game, and then `parity` shoots anywhere.
    assert!((hunt - parity).abs() < 1.0);
}

#[test]
fn sampler_needs_fewer_shots_as_its_budget_grows() {
    for (preset, rules) in [("classic", Rules::classic()), ("russian", Rules::russian())] {
        let trial = Trial::new(preset, &rules, 400);
        let means = [10, 30, 100, 300, 3000].map(|nodes| trial.measure("sampler", nodes).mean);
        let each_step_saves_a_shot =
            means.is_sorted_by(|weaker, stronger| *weaker > stronger + 1.0);
        assert!(each_step_saves_a_shot, "{preset}: {means:?}");
    }
}

#[test]
fn three_thousand_nodes_clear_the_bar_against_one_hundred_nodes() {
    let ladder =
        "game = 'battleship'\n[[rung]]\nnodes = 100\n[[rung]]\nnodes = 3000\n[bar]\nscore = 0.55";
    let ran = Sandbox::with_ladder(ladder).rungs("run ladder.toml --out run --json").exits(0);
    assert_eq!(ran.json()["verdict"], "pass");
}
