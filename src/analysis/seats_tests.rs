//! Verdicts and ratings at tables of every size, on synthetic players of known strength.
//! `benches/verdicts.rs` has longer simulations.

use super::{Doubts, Summary, Tally};
use crate::arena::{GameRecord, PairRecord, Winner};
use crate::catalog::Catalog;
use crate::seed::Rng;
use crate::spec::{Ladder, RunSpec, Seating};
use crate::stats::{Verdict, elo};

fn one_step(driver: &str, bar: &str) -> RunSpec {
    let text = format!(
        "game = 'driver'\ndriver = {{ cmd = 'sh', {driver} }}\n\
         rung = [{{ nodes = 1 }}, {{ nodes = 2 }}]\nbar = {{ {bar} }}"
    );
    Ladder::parse(&text, "test.toml", &Catalog::default()).unwrap().spec
}

/// Plays the step to its end. `deal` gives the points of each seat in each game of a round.
fn play(spec: &RunSpec, seed: u64, deal: impl Fn(Seating, &mut Rng) -> Vec<Vec<f64>>) -> Tally {
    let mut rng = Rng::new(seed);
    let mut tally = Tally::for_spec(spec).remove(0);
    while tally.end.is_none() {
        let mut games = Vec::new();
        for points in deal(spec.seating(), &mut rng) {
            let mut game = GameRecord::new(Winner::Draw);
            game.nodes_used = vec![None; points.len()];
            game.scores.0 = points;
            games.push(game);
        }
        tally.add(&PairRecord {
            pairing: 0,
            pair: tally.played,
            seed,
            opening: String::new(),
            games,
        });
    }
    tally
}

/// A seat gets from 0 to 9 points by the deal and by luck, and seat 0 gets 5 more. In a share `edge`
/// of the games, each seat of the upper rung gets 20 more, which beats all. So its true score is
/// (1 + edge) / 2, and its true margin 20 times `edge`. A fraction of a point breaks ties.
fn deal_with_edge(edge: f64, seating: Seating, rng: &mut Rng) -> Vec<Vec<f64>> {
    let cards: Vec<u64> = (0..seating.seats()).map(|_| rng.below(6)).collect();
    let mut games = Vec::new();
    for game in 0..seating.games() {
        let has_edge = rng.chance(edge);
        let mut points = Vec::new();
        for (seat, dealt) in cards.iter().enumerate() {
            let of_seat = if seat == 0 { 5 } else { 0 };
            let of_skill = if has_edge && seating.side(game, seat) == 0 { 20 } else { 0 };
            points.push((dealt + rng.below(4) + of_seat + of_skill) as f64 + uniform(rng));
        }
        games.push(points);
    }
    games
}

fn uniform(rng: &mut Rng) -> f64 {
    (rng.below(1 << 40) as f64 + 0.5) / (1u64 << 40) as f64
}

#[derive(Clone, Copy, Debug)]
enum Reported {
    Ranks,
    WinnerOnly,
    LoserOnly,
}

/// Games of the Plackett-Luce model, in which a seat of the upper rung finishes above one of the
/// lower with the odds of `step` Elo. The odd one out gains `lone_gain` Elo.
fn deal_by_elo(
    step: f64,
    lone_gain: f64,
    reported: Reported,
) -> impl Fn(Seating, &mut Rng) -> Vec<Vec<f64>> {
    move |seating, rng| {
        let mut games = Vec::new();
        for game in 0..seating.games() {
            let mut points = Vec::new();
            for seat in 0..seating.seats() {
                let skill = if seating.side(game, seat) == 0 { step } else { 0.0 };
                let gain = if seat == seating.lone_team(game) { lone_gain } else { 0.0 };
                let gumbel = -libm::log(-libm::log(uniform(rng)));
                let luck = if let Reported::LoserOnly = reported { -gumbel } else { gumbel };
                points.push((skill + gain) / elo::SCALE + luck);
            }
            let best = points.iter().copied().fold(f64::MIN, f64::max);
            let worst = points.iter().copied().fold(f64::MAX, f64::min);
            let report = |points: f64| match reported {
                Reported::Ranks => points,
                Reported::WinnerOnly => f64::from(points == best),
                Reported::LoserOnly => f64::from(points > worst),
            };
            games.push(points.into_iter().map(report).collect());
        }
        games
    }
}

#[test]
fn a_step_on_its_bar_seldom_passes_at_any_table_and_one_well_over_it_does() {
    let teams = "seats = 4, teams = [[0, 2], [1, 3]]";
    for driver in ["seats = 1", "seats = 3", "seats = 4", "seats = 6", teams] {
        for bar in ["score = 0.6", "margin = 4, points = [0, 34]"] {
            let spec = one_step(driver, &format!("{bar}, max_games = 1200, min_games = 0"));
            let share_that_pass = |edge: f64, runs: u64| {
                let deal = |seating, rng: &mut Rng| deal_with_edge(edge, seating, rng);
                let passes = |&seed: &u64| play(&spec, seed, deal).verdict() == Some(Verdict::Pass);
                (0..runs).filter(passes).count() as f64 / runs as f64
            };
            let on_bar = share_that_pass(0.2, 200);
            let over_bar = share_that_pass(0.5, 10);
            assert!(on_bar <= 0.05 && over_bar >= 0.9, "{driver}; {bar}: {on_bar} {over_bar}");
        }
    }
}

#[test]
fn a_step_has_the_same_elo_whether_a_game_gives_ranks_or_only_a_winner_or_a_loser() {
    for seats in [2, 3, 8] {
        let spec =
            one_step(&format!("seats = {seats}"), "score = 0.6, rule = 'observed', games = 12000");
        for reported in [Reported::Ranks, Reported::WinnerOnly, Reported::LoserOnly] {
            for step in [150.0, -400.0] {
                let tally = play(&spec, 1, deal_by_elo(step, 0.0, reported));
                let summary = Summary::new(&spec, &Doubts::default(), &[tally]);
                let rated = &summary.players[1];
                let figures = &summary.pairings[0].figures;
                let case = format!("{seats} seats, {reported:?}: {rated:?}, {figures:?}");
                assert!((rated.elo - step).abs() < 1.5 * rated.elo_error, "{case}");
                assert!((figures.elo - rated.elo).abs() < 3.0 && rated.elo_error < 30.0, "{case}");
            }
        }
    }
}

#[test]
fn being_the_odd_one_out_is_not_taken_for_strength() {
    let spec = one_step("seats = 4", "score = 0.6");
    for reported in [Reported::Ranks, Reported::WinnerOnly] {
        for seed in 0..5 {
            let tally = play(&spec, seed, deal_by_elo(-10.0, 200.0, reported));
            assert_eq!(tally.verdict(), Some(Verdict::Fail));
        }
    }
}

#[test]
fn early_stopping_does_not_inflate_the_rating_of_a_step() {
    const RUNS: u64 = 150;
    let spec = one_step("seats = 2", "score = 0.6");
    let mut observed = 0.0;
    let mut rated = 0.0;
    let mut covered = 0;
    for seed in 0..RUNS {
        let tally = play(&spec, seed, deal_by_elo(130.0, 0.0, Reported::Ranks));
        let summary = Summary::new(&spec, &Doubts::default(), &[tally]);
        let upper = &summary.players[1];
        observed += elo::from_score(summary.pairings[0].figures.score) / RUNS as f64;
        rated += upper.elo / RUNS as f64;
        covered += u64::from((upper.elo - 130.0).abs() <= upper.elo_error);
    }
    assert!(observed > 145.0 && (rated - 130.0).abs() < 8.0, "{observed} {rated}");
    assert!(covered >= RUNS * 9 / 10, "{covered}");
}
