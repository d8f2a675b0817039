//! Holds each player's figures to the limits that its ladder declares.

use crate::report::review::{Estimate, GameLength, LimitResult, PlayerReview};
use crate::spec::review::{Figure, Limit, ReviewPlan};
use crate::stats::Verdict;

/// Losses are so skewed that the interval of a mean of fewer moves cannot be trusted.
const FEWEST_MOVES_FOR_A_MEAN: u64 = 50;

const TOO_FEW_MOVES: &str = "too few of its moves were judged";
const NOT_ASKED: &str = "the player could not be asked";

/// What the data say of one figure.
struct Reading {
    /// The figure as it is shown. An exact count has an interval of no width.
    estimate: Estimate,
    /// The most that the observed value might have been, if no game had been cut short.
    most_if_played_out: f64,
}

impl From<Estimate> for Reading {
    fn from(estimate: Estimate) -> Self {
        Self { estimate, most_if_played_out: estimate.value }
    }
}

fn exactly(count: u64) -> Reading {
    let value = count as f64;
    Estimate { value, lower: value, upper: value }.into()
}

/// The result of each limit of `plan`, in the order of the `players`.
pub fn judge(plan: &ReviewPlan, players: &[PlayerReview]) -> Vec<LimitResult> {
    let mut results = Vec::new();
    for player in players {
        for &limit in plan.limits.get(&player.name).into_iter().flatten() {
            let reading = read(limit.figure, player);
            let verdict = match &reading {
                Ok(reading) => verdict(limit, reading, plan.is_observed),
                Err(_) => Verdict::Inconclusive,
            };
            let doubt = match &reading {
                _ if verdict != Verdict::Inconclusive => None,
                Err(why) => Some(*why),
                Ok(reading) if reading.most_if_played_out > reading.estimate.value => {
                    Some("adjudication or forfeits cut its games short")
                }
                Ok(_) => Some("the sample is too small to tell"),
            };
            results.push(LimitResult {
                player: player.name.clone(),
                limit,
                measured: reading.ok().map(|reading| reading.estimate),
                verdict,
                doubt: doubt.map(String::from),
            });
        }
    }
    results
}

/// A limit passes if all that the figure may be is within it, and fails if none is.
fn verdict(limit: Limit, reading: &Reading, is_observed: bool) -> Verdict {
    let Estimate { value, lower, upper } = reading.estimate;
    // No interval of a share is as narrow as "never" or "always", so those ask what was seen.
    let is_absolute = limit.figure.is_share() && (limit.max == Some(0.0) || limit.min == Some(1.0));
    let (least, most) = if is_observed || is_absolute { (value, value) } else { (lower, upper) };
    let most = most.max(reading.most_if_played_out);

    let min = limit.min.unwrap_or(f64::NEG_INFINITY);
    let max = limit.max.unwrap_or(f64::INFINITY);
    if most < min || least > max {
        Verdict::Fail
    } else if least >= min && most <= max {
        Verdict::Pass
    } else {
        Verdict::Inconclusive
    }
}

/// The `figure` of `player`, or why the data cannot give it.
fn read(figure: Figure, player: &PlayerReview) -> Result<Reading, &'static str> {
    let length = player.length.as_ref().ok_or("it has no game without a forfeit");
    let openings = player.openings.as_ref().ok_or(NOT_ASKED);
    Ok(match figure {
        Figure::MeanLoss => mean_loss(player).ok_or(TOO_FEW_MOVES)?.into(),
        Figure::BlunderRate => blunder_rate(player).ok_or(TOO_FEW_MOVES)?.into(),
        Figure::WinsInOneMissed if player.wins_in_one == 0 => {
            return Err("it was never seen to have a win in one");
        }
        Figure::WinsInOneMissed => exactly(player.wins_in_one_missed),
        Figure::UnwonRate => unwon_rate(player).ok_or("it had too few won positions")?,
        Figure::MedianPlies => {
            let median = length?.median_plies.ok_or("it played too few games")?;
            of_length(median.into(), length?)
        }
        Figure::LongestPlies => of_length(exactly(length?.longest_plies), length?),
        Figure::DistinctOpenings => exactly(openings?.distinct),
        Figure::SameOpeningRate => {
            openings?.same_opening_rate.ok_or("it opened too few games")?.into()
        }
        Figure::SameMoveRate => {
            let people = player.people.as_ref().ok_or("no file of people's games was given")?;
            people.same_move_rate.ok_or("the people's moves are all of one game")?.into()
        }
    })
}

fn mean_loss(player: &PlayerReview) -> Option<Estimate> {
    let value = player.mean_loss.filter(|_| player.moves_judged >= FEWEST_MOVES_FOR_A_MEAN)?;
    let error = player.mean_loss_error?;
    Some(Estimate { value, lower: (value - error).max(0.0), upper: value + error })
}

fn blunder_rate(player: &PlayerReview) -> Option<Estimate> {
    Some(Estimate {
        value: player.blunder_rate?,
        lower: player.blunder_rate_lower?,
        upper: player.blunder_rate_upper?,
    })
}

fn unwon_rate(player: &PlayerReview) -> Option<Reading> {
    let won = player.won_positions.as_ref()?;
    let most_if_played_out = (won.unwon + won.cut_short) as f64 / won.games as f64;
    let reading = Reading::from(won.unwon_rate?);
    Some(if won.cut_short > 0 { Reading { most_if_played_out, ..reading } } else { reading })
}

/// A `reading` of the games' length. An adjudicated game might have gone on for any time, which
/// matters unless it was longer than the figure already.
fn of_length(reading: Reading, length: &GameLength) -> Reading {
    match length.shortest_adjudicated_plies {
        Some(plies) if plies as f64 <= reading.estimate.upper => {
            Reading { most_if_played_out: f64::INFINITY, ..reading }
        }
        _ => reading,
    }
}

#[cfg(test)]
mod tests {
    use Verdict::{Fail, Inconclusive, Pass};

    use super::*;

    #[test]
    fn a_limit_passes_only_if_all_that_the_figure_may_be_is_within_it() {
        let seen = Reading::from(Estimate { value: 0.2, lower: 0.1, upper: 0.3 });
        let never_seen = Reading::from(Estimate { value: 0.0, lower: 0.0, upper: 0.1 });
        let cut_short = Reading { most_if_played_out: 0.05, ..never_seen };
        for (reading, min, max, by_interval, as_observed) in [
            (&seen, None, Some(0.3), Pass, Pass),
            (&seen, None, Some(0.25), Inconclusive, Pass),
            (&seen, None, Some(0.15), Inconclusive, Fail),
            (&seen, None, Some(0.05), Fail, Fail),
            (&seen, Some(0.1), None, Pass, Pass),
            (&seen, Some(0.15), Some(0.9), Inconclusive, Pass),
            (&seen, Some(0.35), None, Fail, Fail),
            (&seen, None, Some(0.0), Fail, Fail),
            (&never_seen, None, Some(0.0), Pass, Pass),
            (&cut_short, None, Some(0.0), Inconclusive, Inconclusive),
        ] {
            let limit = Limit { figure: Figure::UnwonRate, min, max };
            assert_eq!(verdict(limit, reading, false), by_interval, "{limit:?}");
            assert_eq!(verdict(limit, reading, true), as_observed, "{limit:?}");
        }
    }
}
