//! Turns the old rungs' ratings against people into a goal for the search.
//!
//! Between two old rungs, a rating against people is taken to be linear in the rating among bots.

use super::search::InterpolatedRating;
use super::source::SourceLadder;
use crate::error::{Error, Result};
use crate::option::PEOPLE;

/// Where `count` rungs must lie to be evenly spaced in `ratings`, which go by the old rungs' names.
pub fn places(
    source: &SourceLadder,
    ratings: &[(String, f64)],
    count: Option<usize>,
) -> Result<Vec<InterpolatedRating>> {
    let rungs = source.rungs_on_grid();
    let rating = |name: &str| ratings.iter().find(|(known, _)| known == name).map(|&(_, elo)| elo);
    for (name, _) in [rungs[0], rungs[rungs.len() - 1]] {
        if rating(name).is_none() {
            return Err(Error::input(format!(
                "{PEOPLE} has no game against `{name}`, an end of the ladder"
            ))
            .help("add such games, or take that rung out of the file"));
        }
    }

    let (settings, elos): (Vec<_>, Vec<_>) =
        rungs.iter().filter_map(|&(name, setting)| Some((setting, rating(name)?))).unzip();
    let elos = isotonic(&elos);
    let lowest = elos[0];
    let highest = elos[elos.len() - 1];
    if highest <= lowest {
        return Err(Error::input(
            "people did not find the higher rungs any harder than the lowest",
        )
        .help(
            "check the order of the rungs and whose results the games give, or collect more games",
        ));
    }

    let count = count.unwrap_or(rungs.len());
    let place = |rung: usize| {
        if rung == 0 {
            return InterpolatedRating { low: settings[0], high: settings[1], share: 0.0 };
        }
        if rung + 1 == count {
            return InterpolatedRating {
                low: settings[0],
                high: settings[settings.len() - 1],
                share: 1.0,
            };
        }
        let target = lowest + (highest - lowest) * rung as f64 / (count - 1) as f64;
        let above = elos.partition_point(|&elo| elo < target).clamp(1, elos.len() - 1);
        let below = above - 1;
        let share = (target - elos[below]) / (elos[above] - elos[below]);
        InterpolatedRating {
            low: settings[below],
            high: settings[above],
            share: (share * 1000.0).round() / 1000.0,
        }
    };
    Ok((0..count).map(place).collect())
}

/// Neighbouring values that are replaced by their mean.
struct Block {
    sum: f64,
    count: usize,
}

impl Block {
    fn mean(&self) -> f64 {
        self.sum / self.count as f64
    }
}

/// The nearest sequence that never falls, by pooling adjacent violators.
fn isotonic(values: &[f64]) -> Vec<f64> {
    let mut blocks = Vec::<Block>::new();
    for &value in values {
        let mut block = Block { sum: value, count: 1 };
        while let Some(earlier) = blocks.pop_if(|earlier| earlier.mean() > block.mean()) {
            block.sum += earlier.sum;
            block.count += earlier.count;
        }
        blocks.push(block);
    }
    blocks.iter().flat_map(|block| vec![block.mean(); block.count]).collect()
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
