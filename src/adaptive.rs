//! Adaptive difficulty: the rule that chooses a player's next level from their results.
//!
//! The player's rating is a normal distribution. After each game it is replaced by the normal
//! distribution with the mean and the variance of its posterior (assumed-density filtering), and
//! widened a little, since people improve. The files that `rungs export` writes follow this one step
//! by step, so a change here needs the same change in `export/runtimes/`.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::stats::elo::{RATINGS, to_score};

/// Levels without ratings are taken to be this many Elo apart, unless they would then span more than
/// [`WIDEST_SPAN`].
pub(crate) const USUAL_STEP: f64 = 200.0;

/// About the Elo from a first-timer to a master.
const WIDEST_SPAN: f64 = 2000.0;

/// A new player's deviation, as a share of the levels' span.
const FIRST_DEVIATION_SHARE: f64 = 0.4;

/// The least deviation of a new player, in Elo.
const MIN_FIRST_DEVIATION: f64 = 200.0;

/// How far a player's true rating may move from one game to the next, as a deviation in Elo.
const DRIFT: f64 = 35.0;

/// How far a rating may go beyond the weakest and the strongest level. Without a limit, a long run
/// of losses to the weakest level would hold a player there long after they had learnt to beat it.
const REACH: f64 = 600.0;

/// A deviation of this many Elo counts as much as the chance in one game: 400 π / (√3 ln 10).
const GAME_DEVIATION: f64 = 315.0;

/// A greater lead counts as this one, so that no result has a chance of 0.
const WIDEST_LEAD: f64 = 5000.0;

/// The posterior is summed at this many points on each side of the mean, four to a deviation.
const POINTS_PER_SIDE: i32 = 16;

/// What an app stores for each player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerState {
    /// The index of the level to play next, 0 being the weakest.
    pub level: usize,
    /// The player's rating, on the scale of the levels' ratings.
    pub elo: i32,
    /// The standard deviation of that rating.
    pub deviation: u32,
}

/// Chooses each player's next level, so that they win a stated share of their games. A draw counts
/// as half a win.
///
/// ```
/// let adaptive = rungs::Adaptive::evenly_spaced(8, 0.6)?;
/// let first = adaptive.start();
/// let second = adaptive.update(first, first.level, 1.0);
/// assert!(second.level > first.level);
/// # Ok::<(), rungs::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Adaptive {
    win_chance: f64,
    ratings: Vec<f64>,
}

impl Adaptive {
    /// The rule for levels with these Elo `ratings` among people, the weakest level first.
    pub fn new(ratings: Vec<f64>, win_chance: f64) -> Result<Self> {
        if !(0.0..=1.0).contains(&win_chance) {
            return Err(Error::input(format!("{win_chance} is no chance of winning"))
                .help("give a share from 0 to 1, such as 0.6"));
        }
        if ratings.is_empty() || !ratings.iter().all(|rating| RATINGS.contains(rating)) {
            let help = format!("give each a rating from {} to {}", RATINGS.start(), RATINGS.end());
            return Err(Error::input("the levels' ratings cannot be used").help(help));
        }
        Ok(Self { win_chance, ratings })
    }

    /// The rule for so many evenly spaced `levels` whose ratings among people are not known.
    pub fn evenly_spaced(levels: usize, win_chance: f64) -> Result<Self> {
        let steps = levels.saturating_sub(1) as f64;
        let step = USUAL_STEP.min(WIDEST_SPAN / steps);
        let ratings = (0..levels).map(|level| (level as f64 * step).round()).collect();
        Self::new(ratings, win_chance)
    }

    /// The levels' ratings, the weakest level first.
    pub fn ratings(&self) -> &[f64] {
        &self.ratings
    }

    /// The chance of winning that the rule aims to give.
    pub fn wanted_chance(&self) -> f64 {
        self.win_chance
    }

    /// The state of a new player, whose first level is a quarter of the way up.
    pub fn start(&self) -> PlayerState {
        let span = self.highest_rating() - self.lowest_rating();
        PlayerState {
            level: self.ratings.len() / 4,
            elo: nearest_whole(self.lowest_rating() + span / 2.0),
            deviation: nearest_whole(MIN_FIRST_DEVIATION.max(FIRST_DEVIATION_SHARE * span)) as u32,
        }
    }

    /// The state of a player who is known to suit `level`, as when they have picked it themselves.
    pub fn start_at(&self, level: usize) -> PlayerState {
        let level = self.existing(level);
        PlayerState { level, elo: nearest_whole(self.ratings[level]), ..self.start() }
    }

    /// The state after a game against `level`, in which the player scored 1 for a win, 0.5 for a
    /// draw or 0 for a loss. A win never lowers the next level, and a loss never raises it. A
    /// score that is not between 0 and 1 leaves the state as it was.
    #[must_use]
    pub fn update(&self, state: PlayerState, level: usize, score: f64) -> PlayerState {
        if !(0.0..=1.0).contains(&score) {
            return state;
        }
        let rated = self.rate(state, self.ratings[self.existing(level)], score);
        let previous = self.existing(state.level);
        let best = self.best_level(rated);
        let level = if score > 0.5 {
            best.max(previous)
        } else if score < 0.5 {
            best.min(previous)
        } else {
            best
        };
        PlayerState { level, ..rated }
    }

    /// The player's chance of beating `level`. An uncertain rating brings it nearer to a half.
    pub fn win_chance(&self, state: PlayerState, level: usize) -> f64 {
        let lead = f64::from(state.elo) - self.ratings[self.existing(level)];
        let uncertainty = f64::from(state.deviation) / GAME_DEVIATION;
        expected_score(lead / (1.0 + uncertainty * uncertainty).sqrt())
    }

    /// The state with the rating that follows from one more game, against an `opponent` of that Elo.
    fn rate(&self, state: PlayerState, opponent: f64, score: f64) -> PlayerState {
        let lowest = self.lowest_rating() - REACH;
        let highest = self.highest_rating() + REACH;
        let mean = f64::from(state.elo).clamp(lowest, highest);
        let deviation = f64::from(state.deviation);

        // The posterior's moments, in deviations from the old mean.
        let mut total = 0.0;
        let mut sum = 0.0;
        let mut sum_of_squares = 0.0;
        for point in -POINTS_PER_SIDE..=POINTS_PER_SIDE {
            let z = f64::from(point) / 4.0;
            let lead = mean + z * deviation - opponent;
            let likelihood = libm::pow(expected_score(lead), score)
                * libm::pow(expected_score(-lead), 1.0 - score);
            let weight = libm::exp(-z * z / 2.0) * likelihood;
            total += weight;
            sum += weight * z;
            sum_of_squares += weight * z * z;
        }
        let shift = sum / total;
        let variance = (sum_of_squares / total - shift * shift) * deviation * deviation;

        PlayerState {
            level: state.level,
            elo: nearest_whole((mean + shift * deviation).clamp(lowest, highest)),
            deviation: nearest_whole((variance + DRIFT * DRIFT).sqrt()) as u32,
        }
    }

    /// The level that the player beats with the chance nearest to the wanted one. Of two that are
    /// equally near, up to rounding, it is the first.
    fn best_level(&self, state: PlayerState) -> usize {
        let miss =
            |level| nearest_whole(1e6 * (self.win_chance(state, level) - self.win_chance).abs());
        (0..self.ratings.len()).min_by_key(|&level| miss(level)).unwrap_or(0)
    }

    /// `level`, or the top level if the ladder has become shorter than that.
    fn existing(&self, level: usize) -> usize {
        level.min(self.ratings.len() - 1)
    }

    fn lowest_rating(&self) -> f64 {
        self.ratings.iter().copied().fold(f64::INFINITY, f64::min)
    }

    fn highest_rating(&self) -> f64 {
        self.ratings.iter().copied().fold(f64::NEG_INFINITY, f64::max)
    }
}

fn expected_score(lead: f64) -> f64 {
    to_score(lead.clamp(-WIDEST_LEAD, WIDEST_LEAD))
}

/// Rounds a half upward. Each language's own `round` treats halves in its own way.
fn nearest_whole(value: f64) -> i32 {
    (value + 0.5).floor() as i32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    /// Plays so many `games` for a player whose true rating is `skill`. Returns the share of wins.
    fn play(adaptive: &Adaptive, state: &mut PlayerState, skill: f64, games: u32) -> f64 {
        let mut rng = Rng::new(skill as u64);
        let mut wins = 0.0;
        for _ in 0..games {
            let score = f64::from(rng.chance(to_score(skill - adaptive.ratings[state.level])));
            *state = adaptive.update(*state, state.level, score);
            wins += score;
        }
        wins / f64::from(games)
    }

    #[test]
    fn a_player_wins_the_wanted_share_of_games() {
        for wanted in [0.3, 0.5, 0.75] {
            let adaptive = Adaptive::evenly_spaced(11, wanted).unwrap();
            let share = play(&adaptive, &mut adaptive.start(), 930.0, 3000);
            assert!((share - wanted).abs() < 0.03, "{share} for {wanted}");
        }
    }

    #[test]
    fn a_player_who_learns_after_a_thousand_losses_is_soon_moved_up() {
        let adaptive = Adaptive::evenly_spaced(8, 0.5).unwrap();
        let mut state = adaptive.start();
        play(&adaptive, &mut state, -5000.0, 1000);
        assert_eq!(state.level, 0);
        play(&adaptive, &mut state, 800.0, 40);
        assert!((3..=5).contains(&state.level), "{state:?}");
    }

    /// The first game of the worked example in Glickman's description of Glicko gives a rating of 1563
    /// and a deviation of 175. Glicko approximates the posterior that is summed here.
    #[test]
    fn one_game_moves_a_rating_about_as_glicko_does() {
        let adaptive = Adaptive::new(vec![1400.0], 0.5).unwrap();
        let state = adaptive.update(PlayerState { level: 0, elo: 1500, deviation: 200 }, 0, 1.0);
        assert!((1560..=1580).contains(&state.elo), "{state:?}");
        assert!((175..=190).contains(&state.deviation), "{state:?}");
    }

    #[test]
    fn any_stored_state_leads_to_a_level_that_exists_and_follows_the_result() {
        let mut rng = Rng::new(1);
        for _ in 0..2000 {
            let levels = 1 + rng.below(20) as usize;
            let adaptive = Adaptive::evenly_spaced(levels, rng.below(11) as f64 / 10.0).unwrap();
            let level = rng.below(25) as usize;
            let elo = *rng.pick(&[i32::MIN, -300, 0, 700, i32::MAX]).unwrap();
            let deviation = *rng.pick(&[0, 100, 800, u32::MAX]).unwrap();
            let state = PlayerState { level, elo, deviation };

            let previous = level.min(levels - 1);
            assert!((previous..levels).contains(&adaptive.update(state, level, 1.0).level));
            assert!(adaptive.update(state, level, 0.0).level <= previous);
            assert_eq!(adaptive.update(state, level, f64::NAN), state);
        }
    }

    #[test]
    fn ratings_and_chances_that_are_no_numbers_are_refused() {
        assert!(Adaptive::new(vec![0.0, f64::NAN], 0.5).is_err());
        assert!(Adaptive::evenly_spaced(0, 0.5).is_err());
        assert!(Adaptive::evenly_spaced(3, 60.0).is_err());
    }
}
