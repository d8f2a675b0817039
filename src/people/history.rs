//! One person's games against the levels.

use crate::stats::ratings::Limits;

/// How a game ended for the person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Loss,
    Draw,
    Win,
    Unfinished,
}

impl Outcome {
    /// The outcomes of finished games, by their half points.
    pub const FINISHED: [Self; 3] = [Self::Loss, Self::Draw, Self::Win];

    /// The person's points. An unfinished game has none.
    pub fn points(self) -> f64 {
        match self {
            Self::Win => 1.0,
            Self::Draw => 0.5,
            Self::Loss | Self::Unfinished => 0.0,
        }
    }
}

/// One game against a level.
#[derive(Clone, Copy, Debug)]
pub struct Played {
    pub level: usize,
    pub outcome: Outcome,
}

/// Some games against one level that all ended alike.
#[derive(Clone, Copy, Debug)]
pub struct Batch {
    pub level: usize,
    pub outcome: Outcome,
    pub count: u64,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    /// The games whose order is known, earliest first.
    pub games: Vec<Played>,
    /// The games that are known only as totals.
    pub totals: Vec<Batch>,
    /// The person's own rating at the earliest game that states one.
    pub rating: Option<f64>,
}

impl History {
    /// All of the person's games, whether or not their order is known.
    pub fn batches(&self) -> impl Iterator<Item = Batch> + Clone {
        let single = |game: &Played| Batch { level: game.level, outcome: game.outcome, count: 1 };
        self.games.iter().map(single).chain(self.totals.iter().copied())
    }

    pub fn count(&self) -> u64 {
        self.batches().map(|batch| batch.count).sum()
    }

    pub fn has_several_levels(&self) -> bool {
        let mut levels = self.batches().map(|batch| batch.level);
        let first = levels.next();
        levels.any(|level| Some(level) != first)
    }

    /// The mean over the person's games of a figure of their level.
    pub fn mean_over_levels(&self, figure: impl Fn(usize) -> f64) -> f64 {
        let sum: f64 = self.batches().map(|batch| batch.count as f64 * figure(batch.level)).sum();
        sum / self.count() as f64
    }
}

/// How many of `moves` go to the most usual level after a game of their level and outcome. Each move
/// is a game and the level of the next one.
pub fn count_usual_moves(moves: impl Iterator<Item = (Played, usize)>, levels: usize) -> u64 {
    const OUTCOMES: usize = 4;
    let mut counts = vec![0; levels * OUTCOMES * levels];
    for (game, next_level) in moves {
        counts[(game.level * OUTCOMES + game.outcome as usize) * levels + next_level] += 1;
    }
    counts.chunks(levels).filter_map(|followers| followers.iter().max()).sum()
}

/// People's results against one level.
#[derive(Clone, Copy, Default)]
pub struct LevelTotals {
    pub losses: u64,
    pub draws: u64,
    pub wins: u64,
    pub unfinished: u64,
}

impl LevelTotals {
    /// The totals of each of so many `levels`.
    pub fn of(people: &[History], levels: usize) -> Vec<Self> {
        let mut totals = vec![Self::default(); levels];
        for batch in people.iter().flat_map(History::batches) {
            let total = &mut totals[batch.level];
            match batch.outcome {
                Outcome::Loss => total.losses += batch.count,
                Outcome::Draw => total.draws += batch.count,
                Outcome::Win => total.wins += batch.count,
                Outcome::Unfinished => total.unfinished += batch.count,
            }
        }
        totals
    }

    pub fn finished(&self) -> u64 {
        self.losses + self.draws + self.wins
    }

    /// The sides on which these results limit the level's rating.
    pub fn limits(&self) -> Limits {
        Limits { has_lower: self.losses + self.draws > 0, has_upper: self.wins + self.draws > 0 }
    }

    /// Whether people won all of the finished games, or lost them all.
    pub fn is_sweep(&self) -> bool {
        self.draws == 0 && (self.losses == 0) != (self.wins == 0)
    }
}
