//! Simulated people of known skill, who play a ladder of known strength. `benches/people.rs` uses
//! this too.

use std::fmt::Write;

use rungs::{Adaptive, Rng};

/// The Elo from the lowest level to the highest. The steps are even.
pub const SPAN: f64 = 800.0;

/// How people come by their levels.
#[derive(Clone, Copy, PartialEq)]
pub enum Path {
    Random,
    /// From the lowest level, one up after a win and one down after a loss.
    Climb,
    /// As [`Path::Climb`], from the level that the person thinks suits them.
    ChooseThenClimb,
    /// Four games in five at the level that the person thinks suits them, and the rest beside it.
    ChooseAndStay,
    /// One game at the lowest level, and then as [`Path::ChooseAndStay`].
    TryThenChoose,
    /// As [`Adaptive`] chooses, for this chance of winning. It is not told the levels' ratings.
    Adaptive(f64),
}

/// How people gain 300 Elo over their games.
#[derive(Clone, Copy, PartialEq)]
pub enum Learning {
    None,
    Steady,
    /// Mostly in the first three games.
    Early,
}

/// The ratings that the export gives the people.
#[derive(Clone, Copy, PartialEq)]
pub enum OwnRatings {
    None,
    /// From other games, and off by about 100 Elo.
    Earlier,
    /// Computed from the very games of the export.
    FromTheseGames,
}

#[derive(Clone, Copy)]
pub struct Crowd {
    pub people: u64,
    pub games: u64,
    pub levels: u64,
    pub path: Path,
    pub learning: Learning,
    pub ratings: OwnRatings,
    /// The share of the lost games that are left unfinished.
    pub quits: f64,
    /// The share of all games that are left unfinished, whatever their result.
    pub disconnections: f64,
    /// The name that every other person goes by, if there is one.
    pub shared_name: Option<&'static str>,
}

/// A uniform random number between 0 and 1.
pub fn uniform(rng: &mut Rng) -> f64 {
    (rng.below(1 << 30) as f64 + 0.5) / f64::from(1 << 30)
}

/// A standard normal random number, by the Box-Muller transform.
fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * uniform(rng).ln()).sqrt() * (std::f64::consts::TAU * uniform(rng)).cos()
}

pub fn expected_score(lead: f64) -> f64 {
    1.0 / (1.0 + 10f64.powf(-lead / 400.0))
}

impl Crowd {
    /// 500 people who play 8 games each against five levels.
    pub const fn new(path: Path) -> Self {
        Self {
            people: 500,
            games: 8,
            levels: 5,
            path,
            learning: Learning::None,
            ratings: OwnRatings::None,
            quits: 0.0,
            disconnections: 0.0,
            shared_name: None,
        }
    }

    /// The value of `--levels`.
    pub fn level_names(&self) -> String {
        let names: Vec<String> = (1..=self.levels).map(|level| format!("L{level}")).collect();
        names.join(",")
    }

    /// The people's games as CSV, one person after another.
    pub fn export(&self, seed: u64) -> String {
        let mut rng = Rng::new(seed);
        let mut text = "player,level,result,rating\n".to_owned();
        for person in 0..self.people {
            let name = match self.shared_name {
                Some(name) if person % 2 == 1 => name.to_owned(),
                _ => format!("p{person}"),
            };
            self.write_person(&name, &mut rng, &mut text);
        }
        text
    }

    fn write_person(&self, name: &str, rng: &mut Rng, text: &mut String) {
        let top = self.levels - 1;
        let step = SPAN / top as f64;
        let mean_skill = if self.learning == Learning::None { 400.0 } else { 200.0 };
        let skill = mean_skill + 300.0 * normal(rng);
        let believed_skill = skill + 150.0 * normal(rng);
        let home = ((believed_skill / step).round() as u64).min(top);

        let mut level = if self.path == Path::ChooseThenClimb { home } else { 0 };
        let mut running_rating = mean_skill;
        let win_chance = if let Path::Adaptive(chance) = self.path { chance } else { 0.5 };
        let adaptive = Adaptive::evenly_spaced(self.levels as usize, win_chance).unwrap();
        let mut state = adaptive.start();
        let mut rows = Vec::new();
        for game in 0..self.games {
            level = match self.path {
                Path::Random => rng.below(self.levels),
                Path::Climb | Path::ChooseThenClimb => level,
                Path::Adaptive(_) => state.level as u64,
                Path::TryThenChoose if game == 0 => level,
                Path::ChooseAndStay | Path::TryThenChoose => match rng.below(10) {
                    0 => home.saturating_sub(1),
                    1 => top.min(home + 1),
                    _ => home,
                },
            };
            let strength = step * level as f64;
            let has_won = uniform(rng) < expected_score(skill + self.gain(game) - strength);
            let has_quit = !has_won && uniform(rng) < self.quits;
            let result = if has_quit || uniform(rng) < self.disconnections {
                "*"
            } else if has_won {
                "win"
            } else {
                "loss"
            };
            rows.push(format!("{name},L{},{result}", level + 1));
            running_rating +=
                100.0 * (f64::from(has_won) - expected_score(running_rating - strength));
            state = adaptive.update(state, level as usize, f64::from(has_won));
            level = if has_won { top.min(level + 1) } else { level.saturating_sub(1) };
        }

        let rating = match self.ratings {
            OwnRatings::None => String::new(),
            OwnRatings::Earlier => format!("{:.0}", 1000.0 + skill + 100.0 * normal(rng)),
            OwnRatings::FromTheseGames => format!("{:.0}", 1000.0 + running_rating),
        };
        for row in rows {
            writeln!(text, "{row},{rating}").unwrap();
        }
    }

    /// The Elo that a person has gained by their `game`, which counts from 0.
    fn gain(&self, game: u64) -> f64 {
        match self.learning {
            Learning::None => 0.0,
            Learning::Steady => 300.0 * game as f64 / self.games as f64,
            Learning::Early => 300.0 * (1.0 - (-(game as f64) / 2.0).exp()),
        }
    }
}
