//! Whole steps between players of known strength, whose games often repeat each other.

use super::{Figures, Tally};
use crate::arena::{GameRecord, PairRecord, Winner};
use crate::catalog::Catalog;
use crate::seed::Rng;
use crate::spec::{Ladder, Openings, Order, RunSpec};
use crate::stats::Verdict;
use crate::stats::bar::DEFAULT_RISK;

const RUNS: u64 = 400;

/// What `a` usually scores, in half points, in the two games of an opening. Openings differ widely.
const USUAL: [[u64; 2]; 4] = [[2, 1], [1, 1], [2, 2], [0, 1]];

/// A game that usually goes one way from each opening, unless chance takes it elsewhere.
#[derive(Clone, Copy, Debug)]
struct Model {
    /// How many different openings there are, or `None` if there is no end to them.
    openings: Option<u64>,
    /// Whether the openings come round in a shuffled book, or are drawn by each pair's seed.
    has_book: bool,
    /// The share of games that go another way than usual.
    chance: f64,
    /// The share of those games that `a` wins.
    wins_by_chance: f64,
}

/// The shares of simulated runs in which each event happened.
struct Rates {
    passes: f64,
    lower_bound_misses: f64,
    upper_bound_misses: f64,
}

impl Model {
    fn true_score(self) -> f64 {
        let openings = self.openings.unwrap_or(4);
        let usual: u64 = (0..openings).flat_map(|at| USUAL[at as usize % 4]).sum();
        (1.0 - self.chance) * usual as f64 / (4 * openings) as f64
            + self.chance * self.wins_by_chance
    }

    /// A ladder of bots, or of engines without chance, with this `bar`.
    fn spec(self, bar: f64) -> RunSpec {
        let exe = std::env::current_exe().unwrap();
        let player = (self.chance == 0.0).then(|| format!("player.cmd = '{}'", exe.display()));
        let text = format!(
            "game = 'chess'\nrung = [{{ nodes = 1 }}, {{ nodes = 2 }}]\n{}\n\
             bar = {{ score = {bar}, max_games = 1000 }}",
            player.unwrap_or_default(),
        );
        let mut spec = Ladder::parse(&text, "a.toml", &Catalog::default()).unwrap().spec;
        if let Some(count) = self.openings.filter(|_| self.has_book) {
            let order = Order::Random;
            spec.openings = Openings::Book {
                digest: String::new(),
                count,
                order,
                offset: 0,
                per_pairing: false,
            };
        }
        spec
    }

    fn play(self, spec: &RunSpec, seed: u64) -> Tally {
        let mut rng = Rng::new(seed);
        let mut tally = Tally::for_spec(spec).remove(0);
        let mut book: Vec<u64> = (0..self.openings.unwrap_or(1)).collect();
        rng.shuffle(&mut book);
        while tally.end.is_none() {
            let opening = if self.has_book {
                book[tally.played as usize % book.len()]
            } else {
                rng.below(self.openings.unwrap_or(1 << 60))
            };
            let games = [0, 1].map(|seat_of_a| self.play_game(opening, seat_of_a, &mut rng));
            tally.add(&PairRecord {
                pairing: 0,
                pair: tally.played,
                seed: 0,
                opening: opening.to_string(),
                games: games.into(),
            });
        }
        tally
    }

    fn play_game(self, opening: u64, seat_of_a: usize, rng: &mut Rng) -> GameRecord {
        let mut moves = 0;
        let mut half_points_of_a = USUAL[opening as usize % 4][seat_of_a];
        if rng.chance(self.chance) {
            moves = rng.below(1 << 60);
            half_points_of_a = 2 * u64::from(rng.chance(self.wins_by_chance));
        }
        let of_first_seat = if seat_of_a == 0 { half_points_of_a } else { 2 - half_points_of_a };
        let winner = [Winner::Second, Winner::Draw, Winner::First][of_first_seat as usize];
        GameRecord { moves: moves.to_string(), ..GameRecord::new(winner) }
    }

    /// How often runs pass this `bar`, and how often their bounds miss the true score.
    fn rates(self, bar: f64, runs: u64) -> Rates {
        let spec = self.spec(bar);
        let truth = self.true_score();
        let mut passes = 0;
        let mut lower_bound_misses = 0;
        let mut upper_bound_misses = 0;
        for seed in 0..runs {
            let tally = self.play(&spec, seed);
            let Figures { lower, upper, .. } = Figures::new(&tally.scores, DEFAULT_RISK);
            passes += u64::from(tally.verdict() == Some(Verdict::Pass));
            lower_bound_misses += u64::from(lower > truth);
            upper_bound_misses += u64::from(upper < truth);
        }
        let share = |count: u64| count as f64 / runs as f64;
        Rates {
            passes: share(passes),
            lower_bound_misses: share(lower_bound_misses),
            upper_bound_misses: share(upper_bound_misses),
        }
    }
}

/// A rate that is truly `alpha` is measured above it half the time. The quick tests therefore allow
/// three standard errors, and the long one, whose error is small beside the slack, allows none.
fn assert_valid(model: Model, runs: u64) {
    let Rates { passes, lower_bound_misses, upper_bound_misses } =
        model.rates(model.true_score(), runs);
    println!("{model:?}: passes {passes}, misses {lower_bound_misses} and {upper_bound_misses}");
    let error = (DEFAULT_RISK * (1.0 - DEFAULT_RISK) / runs as f64).sqrt();
    let limit = DEFAULT_RISK + if runs == RUNS { 3.0 * error } else { 0.0 };
    assert!(passes.max(lower_bound_misses).max(upper_bound_misses) <= limit, "{model:?}");
}

#[test]
#[ignore = "takes minutes"]
fn verdicts_and_bounds_hold_over_many_runs() {
    for openings in [Some(1), Some(4), Some(30), None] {
        assert_valid_and_decisive(openings, 5000);
    }
}

fn assert_valid_and_decisive(openings: Option<u64>, runs: u64) {
    for has_book in [false, true] {
        if has_book && openings.is_none() {
            continue;
        }
        for (chance, wins_by_chance) in [(0.03, 0.95), (0.03, 0.05), (0.5, 0.95), (0.5, 0.05)] {
            let model = Model { openings, has_book, chance, wins_by_chance };
            assert_valid(model, runs);
            // Withholding every verdict would be valid too.
            let passes = model.rates(model.true_score() - 0.1, 40).passes;
            assert!(passes >= 0.9, "{model:?} passes an easy bar {passes}");
        }
    }
}

#[test]
fn verdicts_and_bounds_hold_with_one_opening() {
    assert_valid_and_decisive(Some(1), RUNS);
}

#[test]
fn verdicts_and_bounds_hold_with_four_openings() {
    assert_valid_and_decisive(Some(4), RUNS);
}

#[test]
fn verdicts_and_bounds_hold_with_thirty_openings() {
    assert_valid_and_decisive(Some(30), RUNS);
}

#[test]
fn verdicts_and_bounds_hold_with_endless_openings() {
    assert_valid_and_decisive(None, RUNS);
}

#[test]
fn verdicts_and_bounds_hold_for_players_without_chance_who_come_round_a_book_again() {
    for openings in [1, 4, 30, 200] {
        let model =
            Model { openings: Some(openings), has_book: true, chance: 0.0, wins_by_chance: 0.0 };
        assert_valid(model, RUNS);
        assert_eq!(model.play(&model.spec(model.true_score()), 1).games(), 2 * openings);
    }
}
