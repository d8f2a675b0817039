//! The ratings that `calibrate --people` spaces a ladder by.

use super::fit::Entry;
use super::report::{Basis, LevelReport};
use super::warnings::{HOW_TO_COLLECT, cause, listed};
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::option::PEOPLE;
use crate::rate::Input;
use crate::spec::RunSpec;

/// Rates the rungs of these `names`, or refuses if people's games cannot say where they lie.
/// `on_pass` is called after each pass of the fit over the games.
pub fn rate_for_calibration(
    input: &Input,
    names: &[String],
    ladder: Option<&RunSpec>,
    on_pass: &dyn Fn(),
) -> Result<LevelReport> {
    let mut report = LevelReport::new(input, names, ladder, on_pass)?;
    check_is_known(&report.basis, names)?;
    let message = format!(
        "People's games place each rung between the ladder's ends only to within {:.0} Elo. The error \
         that the search predicts is among bots, and comes on top of that.",
        largest_error_between_ends(&report.basis)
    );
    report.warnings.push(Warning { code: "people-error", message });
    Ok(report)
}

fn check_is_known(Basis { games, population, .. }: &Basis, names: &[String]) -> Result<()> {
    let refusal = |reason: &str| {
        Error::input(format!("the games of {PEOPLE} cannot space the rungs, because {reason}"))
    };
    if let Some(confounding) = population.confounding {
        let reason = format!("skill cannot be told from level: {}", cause(confounding));
        return Err(refusal(&reason).help(HOW_TO_COLLECT));
    }
    let apart = games.levels_apart();
    if !apart.is_empty() {
        let reason = format!("nobody who played {} played another", listed(names, &apart));
        return Err(refusal(&reason).help(HOW_TO_COLLECT));
    }

    let played = games.played_levels();
    let swept: Vec<usize> =
        played.iter().copied().filter(|&level| games.totals[level].is_sweep()).collect();
    if !swept.is_empty() {
        let reason = format!("people won all or lost all against {}", listed(names, &swept));
        return Err(
            refusal(&reason).help("collect more games, or take such a rung out of the file")
        );
    }
    let lowest = played[0];
    let highest = played[played.len() - 1];
    let span = population.elo(highest) - population.elo(lowest);
    let error = population.error_of_gap(highest, lowest);
    if error > span.abs() {
        let reason = format!("they put the span of the ladder at {span:.0} ± {error:.0} Elo");
        return Err(refusal(&reason).help("collect more games from each person, or more people"));
    }
    Ok(())
}

/// The largest error in where a rung lies between the ends. An error that stretches the whole ladder
/// does not count, since that leaves even steps even.
fn largest_error_between_ends(Basis { games, population, .. }: &Basis) -> f64 {
    let played = games.played_levels();
    let lowest = played[0];
    let highest = played[played.len() - 1];
    let span = population.elo(highest) - population.elo(lowest);
    let error = |&level: &usize| {
        let share = (population.elo(level) - population.elo(lowest)) / span;
        population.error(&[
            Entry { parameter: level, factor: 1.0 },
            Entry { parameter: lowest, factor: share - 1.0 },
            Entry { parameter: highest, factor: -share },
        ])
    };
    played.iter().map(error).fold(0.0, f64::max)
}
