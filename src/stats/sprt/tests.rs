//! The SPRT's error rates, on synthetic pairs.

use super::*;
use crate::seed::Rng;
use crate::stats::bisect;

const PAIR_SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
type Weights = [f64; 5];

/// The chances of the five pair scores between equals.
const DRAWISH: Weights = [0.05, 0.24, 0.42, 0.24, 0.05];
const NO_DRAWS: Weights = [0.25, 0.0, 0.5, 0.0, 0.25];
/// A small change to a bot: in nine pairs of ten, the second game mirrors the first.
const MOSTLY_MIRRORED: Weights = [0.05, 0.0, 0.9, 0.0, 0.05];

const KINDS: [(&str, Weights); 3] =
    [("drawish", DRAWISH), ("no draws", NO_DRAWS), ("mostly mirrored", MOSTLY_MIRRORED)];

/// The distribution `even`, exponentially tilted so that it has this Elo.
fn probabilities(even: Weights, model: Model, elo: f64) -> Weights {
    let tilted = |by: f64| std::array::from_fn(|at| even[at] * libm::exp(by * PAIR_SCORES[at]));
    let elo_of = |weights: Weights| {
        let (score, variance) = moments(&weights);
        match model {
            Model::Logistic => elo::from_score(score),
            Model::Normalized => 2.0 * elo::SCALE * (score - 0.5) / (2.0 * variance).sqrt(),
        }
    };
    let weights: Weights = tilted(bisect(-8.0, 8.0, |by| elo_of(tilted(by)) < elo));
    assert!((elo_of(weights) - elo).abs() < 1e-6);
    weights.map(|weight| weight / weights.iter().sum::<f64>())
}

/// Draws the score of one pair, as its cell in the pentanomial.
fn draw_cell(probabilities: &Weights, rng: &mut Rng) -> usize {
    let mut uniform = rng.below(1 << 40) as f64 / (1u64 << 40) as f64;
    for (cell, chance) in probabilities.iter().enumerate() {
        uniform -= chance;
        if uniform < 0.0 {
            return cell;
        }
    }
    // Rounding has left the probabilities just short of 1.
    2
}

/// Simulates one pairing under the default game limit, and returns its verdict and number of games.
fn play(sprt: &Sprt, probabilities: &Weights, rng: &mut Rng) -> (Verdict, u64) {
    let mut pairs = [0; 5];
    for _ in 0..10_000 {
        pairs[draw_cell(probabilities, rng)] += 1;
        match sprt.verdict(sprt.llr(&pairs)) {
            Verdict::Inconclusive if sprt.lacks_speed(&pairs) => break,
            Verdict::Inconclusive => {}
            verdict => return (verdict, games(&pairs)),
        }
    }
    (Verdict::Inconclusive, games(&pairs))
}

#[derive(Debug)]
struct Rates {
    pass: f64,
    fail: f64,
    median_games: u64,
}

/// Simulates `runs` checks of a ladder whose rungs have changed by `elos`.
fn simulate(sprt: Sprt, even: Weights, elos: &[f64], runs: u64) -> Rates {
    let rungs: Vec<Weights> =
        elos.iter().map(|&elo| probabilities(even, sprt.model, elo)).collect();
    let sprt = sprt.for_one_of(rungs.len());
    let check = |seed| {
        let mut rng = Rng::new(seed);
        rungs.iter().map(|probabilities| play(&sprt, probabilities, &mut rng)).unzip()
    };
    let checks: Vec<(Vec<Verdict>, Vec<u64>)> = (0..runs).map(check).collect();
    let rate = |holds: fn(&[Verdict]) -> bool| {
        checks.iter().filter(|(verdicts, _)| holds(verdicts)).count() as f64 / runs as f64
    };
    let mut games: Vec<u64> = checks.iter().map(|(_, games)| games.iter().sum()).collect();
    games.sort_unstable();
    Rates {
        pass: rate(|verdicts| verdicts.iter().all(|&verdict| verdict == Verdict::Pass)),
        fail: rate(|verdicts| verdicts.contains(&Verdict::Fail)),
        median_games: games[games.len() / 2],
    }
}

/// The highest rate to accept from `runs` simulations if the true rate is 5%: three standard errors
/// above it.
fn allowed(runs: u64) -> f64 {
    0.05 + 3.0 * (0.05 * 0.95 / runs as f64).sqrt()
}

fn assert_holds(sprt: Sprt, even: Weights, rungs: usize, runs: u64) {
    let mut elos = vec![sprt.elo1; rungs];
    let unchanged = simulate(sprt, even, &elos, runs);
    elos[0] = sprt.elo0;
    let weakened = simulate(sprt, even, &elos, runs);
    let games = unchanged.median_games;
    println!(
        "{rungs} rungs of {even:?}: {} fail in {games} games, {} pass",
        unchanged.fail, weakened.pass
    );
    assert!(
        unchanged.fail <= allowed(runs) && unchanged.pass >= 1.0 - allowed(runs),
        "{unchanged:?}"
    );
    assert!(weakened.pass <= allowed(runs), "{weakened:?}");
}

/// Hypotheses that are far apart keep these tests quick, and exercise small samples, where the
/// GSPRT is least exact.
fn wide(model: Model, elo0: f64) -> Sprt {
    Sprt { elo0, model, ..Sprt::default() }
}

#[test]
fn alpha_and_beta_hold() {
    for (_, even) in KINDS {
        assert_holds(wide(Model::Logistic, -60.0), even, 1, 1000);
    }
    assert_holds(wide(Model::Normalized, -120.0), DRAWISH, 1, 500);
}

#[test]
fn alpha_and_beta_hold_over_a_whole_ladder() {
    assert_holds(wide(Model::Logistic, -80.0), DRAWISH, 4, 600);
}

/// Prints the table of docs/reference/statistics.md.
#[test]
#[ignore = "needs a few minutes"]
fn the_default_check_holds_its_rates() {
    const RUNS: u64 = 4000;
    for (kind, even) in KINDS {
        for elo in [5.0, 0.0, -5.0, -10.0, -30.0] {
            let rates = simulate(Sprt::default(), even, &[elo], RUNS);
            println!("{kind}, {elo} Elo: {rates:?}");
            assert!(elo < 0.0 || rates.fail <= allowed(RUNS));
            assert!(elo > -10.0 || rates.pass <= allowed(RUNS));
        }
    }
}

/// A check at equal time, whose measurements of speed have this standard `error`, of an engine that
/// gains `elo_per_doubling` from twice the time.
#[derive(Clone, Copy, Debug)]
struct Timed {
    error: f64,
    elo_per_doubling: f64,
    /// The logarithm of the ratio of times that is left because the engine's budget is coarse.
    left_over: f64,
}

/// A standard normal number, by the Box-Muller transform.
fn normal(rng: &mut Rng) -> f64 {
    let mut uniform = || (rng.below(1 << 30) as f64 + 0.5) / f64::from(1 << 30);
    (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos()
}

impl Timed {
    /// Simulates `runs` checks of a candidate that has this `elo` at truly equal time. One measurement
    /// chooses its budget, and a second tells `sprt` what is left, unless that is `ignored`.
    fn simulate(self, sprt: Sprt, elo: f64, runs: u64, is_ignored: bool) -> Rates {
        let mut verdicts = Vec::new();
        let mut lengths = Vec::new();
        for seed in 0..runs {
            let mut rng = Rng::new(seed);
            let log_ratio = self.left_over + self.error * normal(&mut rng);
            let time_ratio = (log_ratio + self.error * normal(&mut rng)).exp();
            let measured = EqualTime {
                time_ratio,
                error: self.error,
                positions: 1,
                ..EqualTime::unmeasured(1)
            };
            let sprt = Sprt { equal_time: (!is_ignored).then_some(measured), ..sprt };

            let in_games = elo + self.elo_per_doubling * log_ratio / std::f64::consts::LN_2;
            let chances = probabilities(DRAWISH, Model::Logistic, in_games);
            let (verdict, games) = play(&sprt, &chances, &mut rng);
            verdicts.push(verdict);
            lengths.push(games);
        }
        lengths.sort_unstable();
        let rate = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count() as f64;
        Rates {
            pass: rate(Verdict::Pass) / runs as f64,
            fail: rate(Verdict::Fail) / runs as f64,
            median_games: lengths[lengths.len() / 2],
        }
    }
}

#[test]
fn at_equal_time_the_error_rates_hold_only_because_the_speeds_error_counts() {
    const RUNS: u64 = 300;
    let sprt = wide(Model::Logistic, -60.0);
    for left_over in [-0.05, 0.05] {
        let timed = Timed { error: 0.025, elo_per_doubling: ELO_PER_DOUBLING, left_over };
        let wrong_verdicts = |is_ignored| {
            if left_over > 0.0 {
                timed.simulate(sprt, sprt.elo0, RUNS, is_ignored).pass
            } else {
                timed.simulate(sprt, sprt.elo1, RUNS, is_ignored).fail
            }
        };
        assert!(wrong_verdicts(false) <= allowed(RUNS), "{left_over}: {}", wrong_verdicts(false));
        assert!(wrong_verdicts(true) > 0.3, "{left_over}");
    }
}

#[test]
fn an_exact_measurement_leaves_the_ratio_as_it_is_and_a_missing_one_decides_nothing() {
    let unmeasured = EqualTime::unmeasured(1);
    let pairs = [30, 200, 400, 230, 40];
    for model in Model::ALL {
        let plain = Sprt { model, ..Sprt::default() };
        let with = |equal_time| Sprt { equal_time: Some(equal_time), ..plain };
        let exact = EqualTime { positions: 1, ..unmeasured };
        assert!((with(exact).llr(&pairs) - plain.llr(&pairs)).abs() < 1e-9);
        for inexact in [EqualTime { error: 0.01, ..exact }, EqualTime { time_ratio: 1.01, ..exact }]
        {
            assert!((0.0..plain.llr(&pairs)).contains(&with(inexact).llr(&pairs)), "{inexact:?}");
        }
        assert_eq!(with(unmeasured).llr(&[0, 0, 0, 0, 1000]), 0.0);
        assert!(with(unmeasured).lacks_speed(&pairs) && !with(exact).lacks_speed(&pairs));
    }
}

/// Prints the table of docs/reference/statistics.md.
#[test]
#[ignore = "needs a few minutes"]
fn the_default_check_at_equal_time_holds_its_rates() {
    const RUNS: u64 = 1000;
    for (error, elo_per_doubling, left_over) in
        [(0.0015, 150.0, 0.0), (0.0015, 400.0, 0.0), (0.005, 400.0, 0.0), (0.0015, 400.0, 0.02)]
    {
        let timed = Timed { error, elo_per_doubling, left_over };
        for elo in [20.0, 0.0, -10.0] {
            let rates = timed.simulate(Sprt::default(), elo, RUNS, false);
            let ignored = timed.simulate(Sprt::default(), elo, RUNS, true);
            println!("{timed:?}, {elo} Elo: {rates:?}; ignored: {ignored:?}");
            assert!(elo < 0.0 || rates.fail <= allowed(RUNS));
            assert!(elo > -10.0 || rates.pass <= allowed(RUNS));
        }
    }
}

#[test]
fn the_ratio_is_finite_for_any_counts_and_bounds() {
    let mut rng = Rng::new(1);
    for model in Model::ALL {
        let most = if model == Model::Logistic { *HYPOTHESES.end() } else { MAX_NORMALIZED };
        for _ in 0..3000 {
            let pairs = [0; 5].map(|_| rng.below(2) * 10u64.pow(rng.below(13) as u32));
            let mut elo = || most * rng.pick(&[0.0, 1e-9, 0.01, 0.3, 0.7, 1.0]).unwrap();
            let sprt = Sprt { elo0: -elo(), elo1: elo(), model, ..Sprt::default() };
            assert!(sprt.llr(&pairs).is_finite(), "{sprt:?} on {pairs:?}");

            let time_ratio = *rng.pick(&[1e-6, 0.9, 1.0, 1.001, 1e6]).unwrap();
            let error = *rng.pick(&[0.0, 0.001, 10.0]).unwrap();
            let measured =
                EqualTime { time_ratio, error, positions: 1, ..EqualTime::unmeasured(1) };
            let sprt = Sprt { equal_time: Some(measured), ..sprt };
            assert!(sprt.llr(&pairs).is_finite(), "{sprt:?} on {pairs:?}");
        }
    }
}

#[test]
fn sweeps_and_draws_end_as_they_should() {
    for (model, most) in [(Model::Logistic, *HYPOTHESES.end()), (Model::Normalized, MAX_NORMALIZED)]
    {
        for (elo0, elo1) in [(-10.0, 0.0), (-most, 0.0), (0.0, most), (-most, most)] {
            let sprt = Sprt { elo0, elo1, model, ..Sprt::default() };
            let verdict = |cell: usize| {
                let probabilities = std::array::from_fn(|at| f64::from(at == cell));
                play(&sprt, &probabilities, &mut Rng::new(1)).0
            };
            assert_eq!([0, 4].map(verdict), [Verdict::Fail, Verdict::Pass], "{sprt:?}");
            if elo0 != -elo1 {
                let of_equals = if elo1 == 0.0 { Verdict::Pass } else { Verdict::Fail };
                assert_eq!(verdict(2), of_equals, "{sprt:?}");
            }
        }
    }
}

#[test]
fn the_estimate_for_equals_is_where_they_pass() {
    let games = Sprt::default().games_to_decide(&[0, 0, 30, 0, 0]).unwrap();
    assert!((200..=210).contains(&games), "{games}");
    assert_eq!(Sprt::default().games_to_decide(&[0; 5]), None);
}
