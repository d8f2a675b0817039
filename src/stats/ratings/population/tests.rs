use super::*;
use crate::seed::Rng;
use crate::stats::elo::to_score;

const LEVELS: [f64; 5] = [0.0, 150.0, 420.0, 600.0, 900.0];

#[derive(Clone, Copy, Debug)]
enum Spread {
    Normal,
    /// Mostly beginners.
    Skewed,
    TwoHumps,
}

#[derive(Clone, Copy, Debug)]
enum Choice {
    Random,
    /// From this level, one up after a win and one down after a loss.
    Climbing(usize),
}

#[derive(Clone, Copy, Debug)]
struct Case {
    people: usize,
    games: u64,
    spread: Spread,
    choice: Choice,
    /// The share of drawn games between equals.
    draws: f64,
}

fn uniform(rng: &mut Rng) -> f64 {
    (rng.below(1 << 30) as f64 + 0.5) / f64::from(1 << 30)
}

impl Case {
    fn person(&self, rng: &mut Rng) -> (f64, Vec<Games>) {
        let normal =
            (-2.0 * uniform(rng).ln()).sqrt() * (std::f64::consts::TAU * uniform(rng)).cos();
        let skill = match self.spread {
            Spread::Normal => 400.0 + 250.0 * normal,
            Spread::Skewed => -100.0 - 300.0 * uniform(rng).ln(),
            Spread::TwoHumps => 100.0 * normal + if uniform(rng) < 0.6 { 50.0 } else { 800.0 },
        };
        let mut all = Vec::from_iter((0..5).map(|level| Games { level, results: [0; 3] }));
        let mut next = if let Choice::Climbing(start) = self.choice { Some(start) } else { None };
        for _ in 0..self.games {
            let level = next.unwrap_or_else(|| rng.below(5) as usize);
            // These draws fall off otherwise than the model's do.
            let (score, luck) = (to_score(skill - LEVELS[level]), uniform(rng));
            let half_draws = self.draws * score.min(1.0 - score);
            let result =
                usize::from(luck < score + half_draws) + usize::from(luck < score - half_draws);
            all[level].results[result] += 1;
            next = next.map(|level| (level + result).saturating_sub(1).min(4));
        }
        all.retain(|games| games.count() > 0);
        (skill, all)
    }

    /// The shares of the levels' and of the people's intervals that hold the truth, and the median
    /// error of the highest level that was played.
    fn coverage(&self, samples: u64) -> [f64; 3] {
        let (mut held, mut tried, mut errors) = ([0; 2], [0; 2], Vec::new());
        for seed in 1000..1000 + samples {
            let rng = &mut Rng::new(seed);
            let (skills, games): (Vec<_>, Vec<_>) =
                (0..self.people).map(|_| self.person(rng)).unzip();
            let people = Vec::from_iter(games.iter().map(Vec::as_slice));
            let fit = Population::fit(Scale { anchors: &[None; 5], zeros: &[0] }, &people, &[]);
            let highest = games.iter().flatten().map(|games| games.level).max().unwrap();
            let levels =
                (1..=highest).map(|at| (0, fit.elo(at) - LEVELS[at], fit.error(&[(at, 1.0)])));
            let persons = (0..self.people.min(200)).map(|at| {
                let skill = fit.skills[at];
                (1, skill.elo - skills[at], fit.error_of_person(skill, people[at], &[]))
            });
            for (kind, miss, error) in levels.chain(persons) {
                held[kind] += u32::from(miss.abs() <= error);
                tried[kind] += 1;
            }
            errors.push(fit.error(&[(highest, 1.0)]));
        }
        errors.sort_by(f64::total_cmp);
        let share = |kind: usize| f64::from(held[kind]) / f64::from(tried[kind]);
        [share(0), share(1), errors[errors.len() / 2]]
    }
}

fn cases(people: usize, draws: f64) -> impl Iterator<Item = Case> {
    let choices = [Choice::Random, Choice::Climbing(0), Choice::Climbing(2)];
    let spreads = [Spread::Normal, Spread::Skewed, Spread::TwoHumps];
    [3, 8, 30].into_iter().flat_map(move |games| {
        choices.into_iter().flat_map(move |choice| {
            spreads.map(|spread| Case { people, games, spread, choice, draws })
        })
    })
}

#[test]
fn intervals_hold_over_all_kinds_of_people_and_are_no_wider_than_they_must_be() {
    let found = Vec::from_iter(
        cases(300, 0.1)
            .filter(|case| case.games > 3 || matches!(case.choice, Choice::Random))
            .map(|case| (case, case.coverage(2))),
    );
    for kind in [0, 1] {
        let mean = found.iter().map(|(_, it)| it[kind]).sum::<f64>() / found.len() as f64;
        assert!(mean >= 0.92, "{mean} {found:?}");
    }
    let errors = found.iter().filter(|(case, _)| case.games == 30).map(|(_, it)| it[2]);
    assert!(errors.sum::<f64>() / 9.0 < 90.0, "{found:?}");
}

#[test]
#[ignore = "takes a quarter of an hour"]
fn intervals_hold_in_each_case() {
    let mut lowest: f64 = 1.0;
    for (people, draws) in [(500, 0.0), (500, 0.3), (5000, 0.0), (30, 0.0)] {
        for case in cases(people, draws) {
            let [levels, persons, error] = case.coverage(100);
            println!("{case:?}: levels {levels:.3}, people {persons:.3}, top level ± {error:.0}");
            lowest = lowest.min(levels).min(persons);
        }
    }
    assert!(lowest >= 0.92, "{lowest}");
}

#[test]
fn one_person_with_many_games_gives_the_plain_estimates() {
    let games = [(0, [2500, 0, 7500]), (1, [7500, 0, 2500])]
        .map(|(level, results)| Games { level, results });
    let fit = Population::fit(Scale { anchors: &[Some(1000.0), None], zeros: &[] }, &[&games], &[]);
    let gap = 400.0 * 3f64.log10();
    assert!(
        (fit.skills[0].elo - 1000.0 - gap).abs() < 3.0
            && (fit.elo(1) - 1000.0 - 2.0 * gap).abs() < 3.0
    );
    let expected = Z95 * SCALE * (2.0 / (10_000.0 * 0.75 * 0.25f64)).sqrt();
    assert!(
        (fit.error(&[(1, 1.0)]) / expected - SAFETY.0).abs() < 0.15,
        "{}",
        fit.error(&[(1, 1.0)])
    );
    assert!(fit.share_above(0) > 0.99 && (fit.win_chance(fit.skills[0], 1) - 0.25).abs() < 0.01);
}

#[test]
fn any_results_and_anchors_give_finite_figures() {
    let rng = &mut Rng::new(1);
    for _ in 0..8 {
        let anchors = [Some(0.0), *rng.pick(&[None, None, Some(-1e5), Some(300.0)]).unwrap(), None];
        let mut count = || *rng.pick(&[0, 0, 0, 1, 7, 1_000_000_000]).unwrap();
        let mut games = |level| Games { level, results: [count(), count(), count() + 1] };
        let people = [[games(0), games(1)], [games(1), games(2)]];
        let fit = Population::fit(
            Scale { anchors: &anchors, zeros: &[] },
            &people.each_ref().map(|it| &it[..]),
            &[],
        );
        let figures =
            [fit.elo(2), fit.error(&[(2, 1.0)]), fit.skills[0].elo, fit.share_that_wins(2)];
        assert!(figures.iter().all(|it| it.is_finite()), "{people:?} {figures:?}");
    }
}
