//! Synthetic commits of known strength, and their games.

use rungs::Rng;

use crate::stats::elo::SCALE;

/// What kind of games the commits play.
#[derive(Clone, Copy)]
pub struct Games {
    pub name: &'static str,
    /// The share of draws between equals, from a balanced opening.
    draws: f64,
    /// An opening favours one side by up to this many Elo, in both games of its pair.
    bias: f64,
}

pub const DRAWISH: Games = Games { name: "draws and uneven openings", draws: 0.6, bias: 200.0 };
pub const DECISIVE: Games = Games { name: "no draws", draws: 0.0, bias: 0.0 };

pub fn uniform(rng: &mut Rng) -> f64 {
    rng.below(1 << 52) as f64 / (1u64 << 52) as f64
}

fn score_of(elo: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-elo / SCALE))
}

impl Games {
    /// The half points, from 0 to 4, of a pair by a side that is `elo` stronger.
    pub fn pair(self, elo: f64, rng: &mut Rng) -> usize {
        // The opening moves the two games' expected scores apart, and leaves their mean alone.
        let score = score_of(elo);
        let lean = (2.0 * score_of(self.bias * uniform(rng)) - 1.0) * score.min(1.0 - score);
        self.game(score + lean, rng) + self.game(score - lean, rng)
    }

    fn game(self, score: f64, rng: &mut Rng) -> usize {
        let draws = self.draws * 2.0 * score.min(1.0 - score);
        let drawn = uniform(rng);
        usize::from(drawn < score - draws / 2.0) + usize::from(drawn < score + draws / 2.0)
    }
}

/// What one commit changes.
#[derive(Clone, Copy)]
pub struct Commit {
    pub elo: f64,
    /// The share of pairs in which it moves otherwise than its parent.
    pub differs: f64,
    pub builds: bool,
}

/// A range of commits, oldest first. The first is the base, whose own change does not matter.
pub struct History {
    pub commits: Vec<Commit>,
}

impl History {
    /// A base and this many more `commits`, which all change the moves, and none the strength.
    pub fn neutral(commits: usize) -> Self {
        Self { commits: vec![Commit { elo: 0.0, differs: 1.0, builds: true }; commits + 1] }
    }

    /// Gives a random commit that has no change yet one of `elo`, and returns its place.
    pub fn change(&mut self, elo: f64, rng: &mut Rng) -> usize {
        loop {
            let place = 1 + rng.below(self.commits.len() as u64 - 1) as usize;
            if self.commits[place].elo == 0.0 {
                self.commits[place].elo = elo;
                return place;
            }
        }
    }

    /// The Elo of `newer` over `older`.
    pub fn gap(&self, older: usize, newer: usize) -> f64 {
        self.commits[older + 1..=newer].iter().map(|commit| commit.elo).sum()
    }

    /// The half points of `newer` in a pair against `older`, or `None` if no move differs.
    pub fn pair(&self, older: usize, newer: usize, games: Games, rng: &mut Rng) -> Option<usize> {
        let between = &self.commits[older + 1..=newer];
        let differs = 1.0 - between.iter().map(|commit| 1.0 - commit.differs).product::<f64>();
        if uniform(rng) >= differs {
            return None;
        }
        // The pairs that differ make up all of the gap.
        let score = 0.5 + (score_of(self.gap(older, newer)) - 0.5) / differs;
        Some(games.pair(SCALE * libm::log(score / (1.0 - score)), rng))
    }
}
