//! The charts on a calibration's page: the measured curve, and the search's progress.

use crate::calibrate::outcome::{Calibration, Point, Round};
use crate::report::html::axis::{Axis, short};
use crate::report::html::chart::{Chart, Estimate};
use crate::report::terminal::signed;
use crate::text::number::counted;

/// Elo against the dial, with the settings that played and the rungs. `None` without any settings.
pub fn curve(calibration: &Calibration) -> Option<Chart> {
    let Calibration { curve, rungs, dial, .. } = calibration;
    let estimates: Vec<Estimate> = curve.iter().map(estimate).collect();
    let interval_ends = estimates.iter().flat_map(|estimate| estimate.ends());
    let mut chart = Chart::new(
        format!(
            "Elo against {dial}, with the rungs marked. The list that follows has the figures."
        ),
        dial_axis(calibration)?,
        Axis::padded("Elo", interval_ends, 1.0, without_plus),
    );

    chart.curve(&estimates);
    for point in curve.iter().filter(|point| point.games > 0) {
        chart.ring(estimate(point), tooltip(point));
    }
    for (index, rung) in rungs.iter().enumerate() {
        let label = (index + 1).to_string();
        chart.dot(Estimate { error: 0.0, ..estimate(rung) }, &label, tooltip(rung));
    }
    Some(chart)
}

/// The horizontal axis, with a mark at the setting nearest to each quarter. It has room for the
/// values of only one dial, so of several it shows the first.
fn dial_axis(Calibration { curve, dial, .. }: &Calibration) -> Option<Axis> {
    let has_several_dials = curve.iter().any(|point| !point.settings.is_empty());
    let mut marks = Vec::new();
    for position in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let distance = |point: &Point| (point.position - position).abs();
        let point = curve.iter().min_by(|one, other| distance(one).total_cmp(&distance(other)))?;
        let label = if point.random_moves > 0.0 && !has_several_dials {
            format!("{:.0}%", 100.0 * point.random_moves)
        } else {
            short(point.budget.as_f64().unwrap_or_default())
        };
        marks.push((point.position, label));
    }
    marks.dedup();

    let has_random_moves = curve.iter().any(|point| point.random_moves > 0.0);
    let title = match dial.split_once(", ").or(dial.split_once(" and ")) {
        Some((first, others)) if has_several_dials => format!("{first} (with {others})"),
        _ if has_random_moves => format!("Random moves (%), then {dial}"),
        _ => dial.clone(),
    };
    Some(Axis::labelled(&title, marks))
}

fn estimate(point: &Point) -> Estimate {
    Estimate { x: point.position, y: point.elo, error: point.error }
}

fn tooltip(point: &Point) -> String {
    format!("{}: {} Elo, {}", point.label, point.rating(), counted(point.games, "game"))
}

/// Formats a rating without a plus sign, since anchored ratings are absolute.
fn without_plus(elo: f64) -> String {
    signed(elo).replace('+', "")
}

/// The predicted error against the games played. `None` if there are too few `rounds` for a line.
pub fn progress(rounds: &[Round]) -> Option<Chart> {
    if rounds.len() < 2 {
        return None;
    }
    let games = rounds.iter().map(|round| round.cost.games as f64);
    let errors = rounds.iter().map(|round| round.predicted_error);
    let errors_with_headroom = errors.clone().map(|error| 1.1 * error);
    let title = "Predicted error in Elo";
    let mut chart = Chart::new(
        format!("{title} after each round"),
        Axis::linear("Games", games.clone().chain([0.0]), 2.0, short),
        Axis::linear(title, errors_with_headroom.chain([0.0]), 1.0, short),
    );

    chart.line(games.zip(errors));
    for (index, Round { cost, predicted_error, .. }) in rounds.iter().enumerate() {
        let games = counted(cost.games, "game");
        let tooltip = format!("Round {}: {predicted_error:.0} Elo after {games}", index + 1);
        chart.dot(Estimate { x: cost.games as f64, y: *predicted_error, error: 0.0 }, "", tooltip);
    }
    Some(chart)
}
