//! Turns the old rungs' ratings against people into a goal for the search.
//!
//! Between two old rungs, a rating against people is taken to be linear in the rating among bots.

use super::search::Between;
use super::source::SourceLadder;
use crate::error::{Error, Result};
use crate::option::PEOPLE;

/// Where `count` rungs must lie to be evenly spaced in `ratings`, which go by the old rungs' names.
pub fn places(
    source: &SourceLadder,
    ratings: &[(String, f64)],
    count: Option<usize>,
) -> Result<Vec<Between>> {
    let rungs = source.rungs_on_grid();
    let rating = |name: &str| ratings.iter().find(|(known, _)| known == name).map(|it| it.1);
    for (name, _) in [rungs[0], rungs[rungs.len() - 1]] {
        rating(name).ok_or_else(|| {
            Error::input(format!("{PEOPLE} has no game against `{name}`, an end of the ladder"))
                .help("add such games, or take that rung out of the file")
        })?;
    }
    let (settings, elos): (Vec<_>, Vec<_>) =
        rungs.iter().filter_map(|&(name, at)| Some((at, rating(name)?))).unzip();
    let (elos, count) = (isotonic(&elos), count.unwrap_or(rungs.len()));
    let (lowest, highest) = (elos[0], elos[elos.len() - 1]);
    if highest <= lowest {
        return Err(Error::input(
            "people did not find the higher rungs any harder than the lowest",
        )
        .help(
            "check the order of the rungs and whose results the games give, or collect more games",
        ));
    }
    let place = |rung: usize| {
        let target = lowest + (highest - lowest) * rung as f64 / (count - 1) as f64;
        let high = elos.partition_point(|&elo| elo < target).clamp(1, elos.len() - 1);
        match rung {
            0 => Between { low: settings[0], high: settings[1], share: 0.0 },
            _ if rung + 1 == count => {
                Between { low: settings[0], high: settings[settings.len() - 1], share: 1.0 }
            }
            _ => {
                let share = (target - elos[high - 1]) / (elos[high] - elos[high - 1]);
                Between {
                    low: settings[high - 1],
                    high: settings[high],
                    share: (share * 1000.0).round() / 1000.0,
                }
            }
        }
    };
    Ok((0..count).map(place).collect())
}

/// The nearest sequence that never falls, by pooling adjacent violators.
fn isotonic(values: &[f64]) -> Vec<f64> {
    let mut pools = Vec::<(f64, usize)>::new();
    for &value in values {
        let (mut sum, mut count) = (value, 1);
        while let Some(last) = pools.pop_if(|last| last.0 / last.1 as f64 > sum / count as f64) {
            (sum, count) = (sum + last.0, count + last.1);
        }
        pools.push((sum, count));
    }
    pools.into_iter().flat_map(|(sum, count)| vec![sum / count as f64; count]).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn rungs_out_of_order_share_their_mean() {
        assert_eq!(
            super::isotonic(&[0.0, 300.0, 200.0, 100.0, 500.0]),
            [0.0, 200.0, 200.0, 200.0, 500.0]
        );
    }
}
