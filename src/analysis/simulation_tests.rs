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
    /// `None` if there is no end to them.
    openings: Option<u64>,
    /// Whether the openings come round in a shuffled book, or are drawn by each pair's seed.
    has_book: bool,
    /// The share of games that go another way, and the share of those that `a` wins.
    chance: f64,
    wins_by_chance: f64,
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
        let (mut rng, mut tally) = (Rng::new(seed), Tally::for_spec(spec).remove(0));
        let mut book = Vec::from_iter(0..self.openings.unwrap_or(1));
        rng.shuffle(&mut book);
        while tally.end.is_none() {
            let opening = match self.has_book {
                true => book[tally.played as usize % book.len()],
                false => rng.below(self.openings.unwrap_or(1 << 60)),
            };
            let games = [0, 1].map(|seat: usize| {
                let (moves, half_points) = match rng.chance(self.chance) {
                    true => (rng.below(1 << 60), 2 * u64::from(rng.chance(self.wins_by_chance))),
                    false => (0, USUAL[opening as usize % 4][seat]),
                };
                let of_first = [half_points, 2 - half_points][seat] as usize;
                let winner = [Winner::Second, Winner::Draw, Winner::First][of_first];
                GameRecord { moves: moves.to_string(), ..GameRecord::new(winner) }
            });
            let (pair, opening) = (tally.played, opening.to_string());
            tally.add(&PairRecord { pairing: 0, pair, seed: 0, opening, games: games.into() });
        }
        tally
    }

    /// The shares of runs that pass this `bar`, and whose lower and upper bounds miss the truth.
    fn rates(self, bar: f64, runs: u64) -> [f64; 3] {
        let (spec, truth, mut counts) = (self.spec(bar), self.true_score(), [0; 3]);
        for seed in 0..runs {
            let tally = self.play(&spec, seed);
            let Figures { lower, upper, .. } = Figures::new(&tally.scores, DEFAULT_RISK);
            let events = [tally.verdict() == Some(Verdict::Pass), lower > truth, upper < truth];
            counts.iter_mut().zip(events).for_each(|(count, event)| *count += u64::from(event));
        }
        counts.map(|count| count as f64 / runs as f64)
    }
}

/// A rate that is truly `alpha` is measured above it half the time. The quick tests therefore allow
/// three standard errors, and the long one, whose error is small beside the slack, allows none.
fn assert_valid(model: Model, runs: u64) {
    let [passes, too_high, too_low] = model.rates(model.true_score(), runs);
    println!("{model:?}: passes {passes}, lower bound misses {too_high}, upper {too_low}");
    let error = (DEFAULT_RISK * (1.0 - DEFAULT_RISK) / runs as f64).sqrt();
    let limit = DEFAULT_RISK + if runs == RUNS { 3.0 * error } else { 0.0 };
    assert!(passes.max(too_high).max(too_low) <= limit, "{model:?}");
}

#[test]
#[ignore = "takes minutes"]
fn verdicts_and_bounds_hold_over_many_runs() {
    for openings in [Some(1), Some(4), Some(30), None] {
        assert_valid_and_decisive(openings, 5000);
    }
}

fn assert_valid_and_decisive(openings: Option<u64>, runs: u64) {
    for has_book in [false, true].into_iter().filter(|&has_book| !has_book || openings.is_some()) {
        for (chance, wins_by_chance) in [(0.03, 0.95), (0.03, 0.05), (0.5, 0.95), (0.5, 0.05)] {
            let model = Model { openings, has_book, chance, wins_by_chance };
            assert_valid(model, runs);
            // Withholding every verdict would be valid too.
            let [passes, ..] = model.rates(model.true_score() - 0.1, 40);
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
