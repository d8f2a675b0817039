//! How often `rungs history --find-drop` is right, and how many games it takes, on synthetic commits.
//! It is compared with `git bisect` over `rungs check`, and then tried where its model is wrong.
//!
//! The search is the product's own source. The figures are counts, and the same on any machine.
//! Arguments, all optional: a word of the rows to run, the number of trials, and the first seed.

mod bisect;
#[allow(dead_code)]
#[path = "../../src/history/search/mod.rs"]
mod search;
#[path = "../support/mod.rs"]
mod support;
mod world;

/// What the search uses of the crate.
mod seed {
    pub use rungs::Rng;
}
mod stats {
    pub mod elo {
        pub const SCALE: f64 = 400.0 / std::f64::consts::LN_10;
    }
}

use bisect::{Bisection, Checks};
use rungs::Rng;
use search::drops::{self, Findings, Goal, Suspect};
use search::evidence::Evidence;
use support::{Target, compare, for_each_seed};
use world::{DECISIVE, DRAWISH, Games, History, uniform};

const COMMITS: usize = 32;
const DROP: f64 = 30.0;

/// The default of `--max-games`.
const MAX_GAMES: u64 = 40_000;

/// The search's constants were chosen on seeds below this one.
const FIRST_SEED: u64 = 1_000_000;

/// A kind of history.
struct Case {
    name: &'static str,
    make: fn(&mut Rng) -> History,
}

/// A history with these changes, at random places.
fn with_changes(changes: &[f64], rng: &mut Rng) -> History {
    let mut history = History::neutral(COMMITS);
    for &elo in changes {
        history.change(elo, rng);
    }
    history
}

/// One drop, and each other commit changed by `change`.
fn with_drop_and(change: fn(&mut world::Commit, &mut Rng), rng: &mut Rng) -> History {
    let mut history = with_changes(&[-DROP], rng);
    for commit in history.commits.iter_mut().filter(|commit| commit.elo == 0.0) {
        change(commit, rng);
    }
    history
}

fn repaired(rng: &mut Rng) -> History {
    let mut history = History::neutral(COMMITS);
    let one = history.change(-DROP, rng);
    let other = history.change(-DROP, rng);
    history.commits[one.max(other)].elo = DROP;
    history
}

fn drifting(_: &mut Rng) -> History {
    let mut history = History::neutral(COMMITS);
    for commit in &mut history.commits {
        commit.elo = -DROP / COMMITS as f64;
    }
    history
}

/// One drop that shows in a fifth of the pairs, and no other commit that changes a move.
fn rare_change(rng: &mut Rng) -> History {
    let mut history = with_changes(&[-DROP], rng);
    for commit in &mut history.commits {
        commit.differs = if commit.elo == 0.0 { 0.0 } else { 0.2 };
    }
    history
}

fn partly_unbuildable(rng: &mut Rng) -> History {
    let mut history = with_changes(&[-DROP], rng);
    for commit in &mut history.commits[1..COMMITS] {
        commit.builds = rng.below(5) > 0;
    }
    history
}

fn long(rng: &mut Rng) -> History {
    let mut history = History::neutral(1000);
    history.change(-DROP, rng);
    history
}

const ONE_DROP: Case = Case { name: "one drop of 30", make: |rng| with_changes(&[-DROP], rng) };

const OTHER_CASES: [Case; 15] = [
    Case { name: "one drop of 15", make: |rng| with_changes(&[-15.0], rng) },
    Case { name: "one drop of 100", make: |rng| with_changes(&[-100.0], rng) },
    Case { name: "no drop", make: |rng| with_changes(&[], rng) },
    Case { name: "no drop, a gain of 30", make: |rng| with_changes(&[30.0], rng) },
    Case { name: "two drops of 30", make: |rng| with_changes(&[-DROP, -DROP], rng) },
    Case { name: "drops of 100 and 30", make: |rng| with_changes(&[-100.0, -DROP], rng) },
    Case { name: "a drop, and a gain of 50", make: |rng| with_changes(&[-DROP, 50.0], rng) },
    Case { name: "a drop, later repaired", make: repaired },
    Case { name: "drift of -30 in all", make: drifting },
    Case {
        name: "a drop, the rest within 4",
        make: |rng| with_drop_and(|commit, rng| commit.elo = 8.0 * uniform(rng) - 4.0, rng),
    },
    Case {
        name: "a drop, the rest gain 2",
        make: |rng| with_drop_and(|commit, _| commit.elo = 2.0, rng),
    },
    Case {
        name: "a drop, 3 in 4 the same",
        make: |rng| with_drop_and(|commit, rng| commit.differs = f64::from(rng.below(4) == 0), rng),
    },
    Case { name: "a drop in rare moves", make: rare_change },
    Case { name: "a drop, 1 in 5 unbuilt", make: partly_unbuildable },
    Case { name: "a drop in 1,000 commits", make: long },
];

/// One search, with the truth.
struct Trial {
    history: History,
    findings: Findings,
    games: u64,
    /// The games after which a drop was first named, and whether it was a true one.
    first_answer: Option<(u64, bool)>,
    builds: usize,
}

impl Trial {
    fn run(case: &Case, games: Games, seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let history = (case.make)(&mut rng);
        let mut evidence = Evidence::new(history.commits.len());
        let mut first_answer = None;
        let findings = loop {
            if 2 * evidence.pairs() >= MAX_GAMES {
                break drops::assess_carefully(&evidence, Goal::default()).findings;
            }
            let assessment = drops::assess(&evidence, Goal::default());
            if let Some(drop) = assessment.findings.drops.first() {
                first_answer.get_or_insert((2 * evidence.pairs(), is_true(drop, &history)));
            }
            let Some(batch) = assessment.next else { break assessment.findings };
            let players = [batch.matchup.older, batch.matchup.newer];
            if let Some(commit) = players.into_iter().find(|&at| !history.commits[at].builds) {
                evidence.skip(commit);
                continue;
            }
            let results = evidence.matches.entry(batch.matchup).or_default();
            for _ in 0..batch.pairs {
                let half_points = history.pair(players[0], players[1], games, &mut rng);
                results.add(half_points.unwrap_or(2) as f64 / 4.0, half_points.is_none());
            }
        };
        let builds = evidence.played().len() + evidence.skipped.len();
        Self { history, findings, games: 2 * evidence.pairs(), first_answer, builds }
    }

    fn blames_wrongly(&self) -> bool {
        self.findings.drops.iter().any(|drop| !is_true(drop, &self.history))
    }

    fn misses_a_drop(&self) -> bool {
        let is_named = |place: usize| {
            let mut ends = self.findings.drops.iter().map(|drop| drop.ends);
            ends.any(|ends| ends.older < place && place <= ends.newer)
        };
        let is_drop = |place: &usize| self.history.commits[*place].elo <= -Goal::default().min_drop;
        !(1..self.history.commits.len()).filter(is_drop).all(is_named)
    }

    /// Whether the search ended by itself, and named every drop and nothing else.
    fn is_right(&self) -> bool {
        self.findings.is_settled && !self.blames_wrongly() && !self.misses_a_drop()
    }
}

fn is_true(drop: &Suspect, history: &History) -> bool {
    history.gap(drop.ends.older, drop.ends.newer) < -Goal::default().least_named_loss()
}

fn mean(trials: &[Trial], figure: impl Fn(&Trial) -> f64) -> f64 {
    trials.iter().map(figure).sum::<f64>() / trials.len() as f64
}

fn share(trials: &[Trial], holds: impl Fn(&Trial) -> bool) -> f64 {
    mean(trials, |trial| f64::from(holds(trial)))
}

fn print_row(name: &str, trials: &[Trial]) {
    let is_missed =
        |trial: &Trial| trial.findings.is_settled && !trial.blames_wrongly() && !trial.is_right();
    let is_undecided = |trial: &Trial| !trial.findings.is_settled && !trial.blames_wrongly();
    let mut stated = Vec::new();
    let mut true_drops = 0;
    for trial in trials {
        for drop in &trial.findings.drops {
            stated.push(drop.chance);
            true_drops += u32::from(is_true(drop, &trial.history));
        }
    }
    let named = stated.len() as f64;
    let percent_of_named = |sum: f64| if named > 0.0 { 100.0 * sum / named } else { f64::NAN };
    println!(
        "{name:26} {:6} {:6.1}% {:6.1}% {:6.1}% {:8.1}% {:7.0} {:6.1} {:6} {:6.1}% {:6.1}%",
        trials.len(),
        100.0 * share(trials, Trial::is_right),
        100.0 * share(trials, Trial::blames_wrongly),
        100.0 * share(trials, is_missed),
        100.0 * share(trials, is_undecided),
        mean(trials, |trial| trial.games as f64),
        mean(trials, |trial| trial.builds as f64),
        stated.len(),
        percent_of_named(stated.iter().sum()),
        percent_of_named(f64::from(true_drops)),
    );
}

/// Compares with two bisections. One has the bounds that `check` has by default, which catch the same
/// drops as the search. The other is told the size of the drop, which the search is not.
fn compare_with_bisection(games: Games, trials: &[Trial]) {
    let whole = Bisection {
        right: share(trials, Trial::is_right),
        games: mean(trials, |trial| trial.games as f64),
    };
    // A bisection looks for no second drop, so this part of a search is the one that does its job.
    let first_answer = |trial: &Trial| trial.first_answer.unwrap_or((trial.games, false));
    let first = Bisection {
        right: share(trials, |trial| first_answer(trial).1),
        games: mean(trials, |trial| first_answer(trial).0 as f64),
    };
    compare("  right", whole.right, 1.0, "", Target::AtLeast(0.95));
    compare("  right at its first answer", first.right, 1.0, "", Target::None);

    let count = trials.len() as u64;
    for (elo0, walks) in [(-Goal::default().min_drop, count / 2), (-DROP, 4 * count)] {
        let checks = Checks::simulate(games, DROP, elo0, walks);
        let rows = [
            ("as often", whole, Target::AtMost(0.6)),
            ("as often, to the first answer", first, Target::None),
            ("19 times in 20", Bisection { right: 0.95, ..whole }, Target::None),
        ];
        for (how_often, ours, target) in rows {
            let what = format!("  bisect at elo0 {elo0}, right {how_often}");
            match checks.cheapest(COMMITS, ours.right) {
                Some(bisection) => compare(&what, ours.games, bisection.games, "games", target),
                None => println!("{what}: no bounds that were tried are right so often"),
            }
        }
    }
}

fn main() {
    let mut arguments = std::env::args().skip(1).filter(|word| word != "--bench");
    let filter = arguments.next().unwrap_or_default();
    let count: Option<u64> = arguments.next().map(|text| text.parse().expect("a number of trials"));
    let first_seed = arguments.next().map_or(FIRST_SEED, |text| text.parse().expect("a seed"));
    let run = |case: &Case, games: Games, usual_count: u64| {
        let seeds = first_seed..first_seed + count.unwrap_or(usual_count);
        let trials = for_each_seed(seeds, |seed| Trial::run(case, games, seed));
        print_row(case.name, &trials);
        trials
    };

    println!(
        "{:26} trials   right   blame    miss undecided   games builds  named  stated    true",
        ""
    );
    for (games, trials) in [(DRAWISH, 1000), (DECISIVE, 300)] {
        if format!("bisect, {}", games.name).contains(&filter) {
            println!("Games with {}", games.name);
            compare_with_bisection(games, &run(&ONE_DROP, games, trials));
        }
    }
    println!("Other histories, with {}", DRAWISH.name);
    for case in OTHER_CASES.iter().filter(|case| format!("other {}", case.name).contains(&filter)) {
        run(case, DRAWISH, 50);
    }
}
