//! How soon `Adaptive` finds a new player's level and how closely it follows one who improves, beside
//! one-up-one-down and Glicko.

mod support;

use std::process::ExitCode;

use rungs::games::gomoku::Gomoku;
use rungs::{Adaptive, Game, Ladder, Levels, PlayerState, Rng, Seat, Seeded};
use support::for_each_seed;

const LEVELS: usize = 8;
const SIMULATED_PLAYERS: u64 = 10_000;
const REAL_PLAYERS: u64 = 200;
const FIRST_GAMES: u64 = 6;

/// The share of new players who must be within one level of the right one after their first games.
const MIN_PLACED: f64 = 0.8;

/// The step that every rule assumes, whatever the true one is.
const ASSUMED_STEP: f64 = 200.0;

/// A rule, with what it knows of one player.
trait Rule {
    fn level(&self) -> usize;
    fn record(&mut self, score: f64);
}

/// Makes a rule for a new player, who should win with this chance.
type NewRule = fn(f64) -> Box<dyn Rule>;

const RULES: [NewRule; 3] = [Ours::boxed, Staircase::boxed, Glicko::boxed];

struct Ours {
    adaptive: Adaptive,
    state: PlayerState,
}

impl Ours {
    fn boxed(win_chance: f64) -> Box<dyn Rule> {
        let adaptive = Adaptive::evenly_spaced(LEVELS, win_chance).unwrap();
        Box::new(Self { state: adaptive.start(), adaptive })
    }
}

impl Rule for Ours {
    fn level(&self) -> usize {
        self.state.level
    }

    fn record(&mut self, score: f64) {
        self.state = self.adaptive.update(self.state, self.state.level, score);
    }
}

/// One up after a win and one down after a loss. It can aim only at a half.
struct Staircase(usize);

impl Staircase {
    fn boxed(_: f64) -> Box<dyn Rule> {
        Box::new(Self(LEVELS / 4))
    }
}

impl Rule for Staircase {
    fn level(&self) -> usize {
        self.0
    }

    fn record(&mut self, score: f64) {
        if score > 0.5 {
            self.0 = (self.0 + 1).min(LEVELS - 1);
        } else if score < 0.5 {
            self.0 = self.0.saturating_sub(1);
        }
    }
}

/// Glicko with its published constants, a deviation of 350 at first and c = 34.6. Each game is a
/// rating period, and the levels' ratings are exact.
struct Glicko {
    rating: f64,
    variance: f64,
    win_chance: f64,
    level: usize,
}

impl Glicko {
    fn boxed(win_chance: f64) -> Box<dyn Rule> {
        let rating = ASSUMED_STEP * (LEVELS - 1) as f64 / 2.0;
        Box::new(Self { rating, variance: 350.0 * 350.0, win_chance, level: LEVELS / 4 })
    }
}

impl Rule for Glicko {
    fn level(&self) -> usize {
        self.level
    }

    fn record(&mut self, score: f64) {
        let q = std::f64::consts::LN_10 / 400.0;
        let expected = expected_score(self.rating - ASSUMED_STEP * self.level as f64);
        self.variance = 1.0 / (1.0 / self.variance + q * q * expected * (1.0 - expected));
        self.rating += q * self.variance * (score - expected);
        self.variance += 34.6 * 34.6;
        self.level = right_level(self.rating, ASSUMED_STEP, self.win_chance);
    }
}

fn expected_score(lead: f64) -> f64 {
    1.0 / (1.0 + 10f64.powf(-lead / 400.0))
}

/// The level that a player of this `skill` beats with the chance nearest to `win_chance`.
fn right_level(skill: f64, step: f64, win_chance: f64) -> usize {
    let miss = |level: usize| (expected_score(skill - step * level as f64) - win_chance).abs();
    (0..LEVELS).min_by(|&one, &other| miss(one).total_cmp(&miss(other))).unwrap()
}

fn uniform(rng: &mut Rng) -> f64 {
    rng.below(1 << 30) as f64 / f64::from(1 << 30)
}

/// Simulated players, spread evenly over a ladder.
struct Case {
    step: f64,
    win_chance: f64,
    games: u64,
    /// The share of the ladder, from the bottom, over which the players start.
    range: f64,
    /// The Elo that a player gains with each game.
    gain: f64,
}

impl Case {
    /// Whether the rule leaves the player of `seed` within one level of the right one.
    fn is_placed(&self, new_rule: NewRule, seed: u64) -> bool {
        let mut rng = Rng::new(seed);
        let wanted_lead = 400.0 * (self.win_chance / (1.0 - self.win_chance)).log10();
        let span = self.step * (LEVELS - 1) as f64;
        let mut skill = wanted_lead + uniform(&mut rng) * self.range * span;
        let mut rule = new_rule(self.win_chance);
        for _ in 0..self.games {
            let lead = skill - self.step * rule.level() as f64;
            rule.record(f64::from(uniform(&mut rng) < expected_score(lead)));
            skill += self.gain;
        }
        rule.level().abs_diff(right_level(skill, self.step, self.win_chance)) <= 1
    }
}

/// Whether the rule leaves a real bot, which is one of the levels, within one level of itself.
fn is_bot_placed(levels: &Levels<Gomoku>, new_rule: NewRule, seed: u64) -> bool {
    let pinned = |index: usize| levels.clone().pin(&levels.all()[index].name).unwrap();
    let own_level = seed as usize % LEVELS;
    let player = pinned(own_level);
    let mut rule = new_rule(0.5);
    for number in 0..FIRST_GAMES {
        let opponent = pinned(rule.level());
        let seat = if number % 2 == 0 { Seat::First } else { Seat::Second };
        let seed = seed * FIRST_GAMES + number;
        let mut game = Seeded { seed, state: Gomoku::opening(levels.rules(), seed) };
        while game.state.outcome().is_none() {
            let turn = game.state.turn();
            let mover = if turn == seat { &player } else { &opponent };
            game.state.play(mover.choose(&game, turn).unwrap()).unwrap();
        }
        let winner = game.state.outcome().unwrap().winner;
        rule.record(winner.map_or(0.5, |winner| f64::from(winner == seat)));
    }
    rule.level().abs_diff(own_level) <= 1
}

/// Prints the share of so many `players` that each rule places, and returns ours.
fn print_row(name: &str, players: u64, is_placed: impl Fn(NewRule, u64) -> bool + Sync) -> f64 {
    let shares = RULES.map(|new_rule| {
        let placed = for_each_seed(0..players, |seed| is_placed(new_rule, seed));
        placed.into_iter().filter(|&is_placed| is_placed).count() as f64 / players as f64
    });
    let [ours, staircase, glicko] = shares.map(|share| 100.0 * share);
    println!("{name:52} {ours:7.1}% {staircase:15.1}% {glicko:6.1}%");
    shares[0]
}

fn main() -> ExitCode {
    println!("{:52} Adaptive  One up, one down  Glicko", "Within one level of the right one");
    let mut misses = 0;
    for win_chance in [0.5, 0.7] {
        for step in [100.0, 150.0, 200.0, 300.0] {
            let case = Case { step, win_chance, games: FIRST_GAMES, range: 1.0, gain: 0.0 };
            let name = format!("6 games, steps of {step}, to win {:.0}%", 100.0 * win_chance);
            let share =
                print_row(&name, SIMULATED_PLAYERS, |rule, seed| case.is_placed(rule, seed));
            misses += u32::from(share < MIN_PLACED);
        }
    }

    let learners = Case { step: 200.0, win_chance: 0.5, games: 60, range: 0.3, gain: 10.0 };
    let name = "60 games, gaining 10 Elo in each";
    print_row(name, SIMULATED_PLAYERS, |rule, seed| learners.is_placed(rule, seed));

    let levels = Levels::new(&Ladder::load("ladders/gomoku-levels.toml").unwrap()).unwrap();
    let name = "6 real games of gomoku-levels, by its own levels";
    let share = print_row(name, REAL_PLAYERS, |rule, seed| is_bot_placed(&levels, rule, seed));
    misses += u32::from(share < MIN_PLACED);

    println!("{misses} rows of 6 games are under {:.0}%.", 100.0 * MIN_PLACED);
    if misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
