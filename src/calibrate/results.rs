//! Converts the state of a search to the `Calibration` that is stored and reported.

use std::collections::BTreeMap;

use super::explain::Explainer;
use super::outcome::{Calibration, Cost, Ending, Point, Round};
use super::request::CalibrationRequest;
use super::search::{Curve, Placement, RungSearch, SearchState};
use super::source::SourceLadder;
use super::sweeps::Sweeps;
use super::turning_point::TurningPoint;
use super::{anchors, notes, retuning};
use crate::stats::elo::{Z95, rounded};

/// The format of `calibration.json`.
const FORMAT: u64 = 1;

/// The best estimates after these `rounds`, for a search that goes on. They have no explanation.
pub fn so_far(
    request: &CalibrationRequest,
    search: &RungSearch,
    state: &SearchState,
    rounds: &[Round],
) -> Calibration {
    let source = &request.source;
    let curve = points(source, search, &state.curve);
    Calibration {
        format: FORMAT,
        name: source.spec.name.clone(),
        game: source.spec.game.clone(),
        seed: source.spec.seed,
        bar: source.bar,
        dial: source.dial_names(),
        goal: request.aim(),
        outcome: Ending::SearchBudgetSpent,
        explanation: String::new(),
        notes: Vec::new(),
        capacity: None,
        predicted_error: rounded(state.placement.error(), 1),
        rungs: state.placement.rungs.iter().map(|&setting| curve[setting].clone()).collect(),
        curve,
        rounds: rounds.to_vec(),
        search: rounds.last().map(|round| round.cost).unwrap_or_default(),
        confirmation_id: None,
        confirmation: None,
        proof: None,
        targets: request.targets().to_vec(),
        target_check: None,
        anchors: anchors::measured(source, &state.curve),
        retuning: retuning::results(source, &state.levels),
    }
}

/// The results of a search that has come to this `ending`, with their explanation.
pub fn at_end(
    request: &CalibrationRequest,
    search: &RungSearch,
    state: &SearchState,
    rounds: &[Round],
    ending: Ending,
) -> Calibration {
    let mut calibration = so_far(request, search, state, rounds);

    let source = &request.source;
    let scale = search.scale(&state.curve);
    if let Some(scale) = scale.as_ref().filter(|_| ending == Ending::AnchorsDisagree) {
        calibration.outcome = ending;
        calibration.explanation = anchors::contradiction(source, scale);
        calibration.rungs.clear();
        return calibration;
    }

    // A retuning measures only short stretches of the curve, and so says nothing of its shape.
    let is_retuning = calibration.retuning.is_some();
    // If the goal cannot be met and the curve has a peak or a trough, report that as the cause.
    let turning_point = TurningPoint::find(search, &state.curve).filter(|_| !is_retuning);
    calibration.outcome = match turning_point {
        Some(TurningPoint::Peak(_)) if ending.is_unmet() => Ending::Peak,
        Some(TurningPoint::Trough(_)) if ending.is_unmet() => Ending::Trough,
        _ => ending,
    };

    let last = search.settings() - 1;
    let span_error = Z95 * state.curve.gap_error(last, 0);
    let is_span_known = span_error < (state.curve.gap(last, 0) / 3.0).max(search.limits.safe);
    calibration.capacity = match calibration.outcome {
        Ending::Flat => Some(1),
        Ending::Peak | Ending::Trough | Ending::OutOfReach => None,
        outcome if outcome.is_unmet() && is_span_known => Some(state.capacity),
        _ => None,
    };

    let turning_note = turning_point.map(|turn| notes::on_turning_point(turn, &calibration));
    match turning_note {
        Some(note) if ending.is_unmet() => calibration.explanation = note.message,
        turning_note => {
            let is_span_swept = Sweeps::find(search, &state.curve).lie_between(0, last);
            let explainer =
                Explainer { request, search, calibration: &calibration, span_error, is_span_swept };
            calibration.explanation = explainer.explain();
            let curve_notes = notes::on_curve(search, state, &calibration);
            calibration.notes = turning_note.into_iter().chain(curve_notes).collect();
        }
    }

    calibration.notes.extend(retuning::note_on_lost_keys(source));
    if let Some(scale) = scale {
        calibration.explanation += &format!(" {}", anchors::describe_stretch(&scale));
        let notes = anchors::notes(source, &scale, &calibration);
        calibration.notes.extend(notes);
    }
    calibration
}

/// Every setting of the grid, with its rating on the fitted `curve`.
fn points(source: &SourceLadder, search: &RungSearch, curve: &Curve) -> Vec<Point> {
    let sweeps = Sweeps::find(search, curve);
    let length = source.settings[source.settings.len() - 1].position;

    let scale = search.scale(curve);

    let mut points = Vec::new();
    for (number, setting) in source.settings.iter().enumerate() {
        let settings = if source.dials.len() > 1 {
            setting.keys().map(|(dial, value)| (dial.to_string(), value.clone())).collect()
        } else {
            BTreeMap::new()
        };
        let error_from_origin = Z95 * curve.gap_error(number, source.origin);
        let mut point = Point {
            budget: setting.budget(),
            settings,
            random_moves: setting.random_moves(),
            label: setting.describe(),
            position: rounded(setting.position / length, 4),
            elo: rounded(source.origin_elo() + curve.gap(number, source.origin), 1),
            error: rounded(libm::hypot(error_from_origin, source.origin_error()), 1),
            bound: sweeps.bound(number, curve),
            among_bots: None,
            extrapolated: false,
            games: search.observations.games(number),
        };
        if let Some(scale) = &scale {
            let rating = scale.rating(number);
            point.among_bots = Some(point.elo);
            point.elo = rounded(rating.elo, 1);
            point.error = rounded(rating.error, 1);
            // Ratings count from the nearest anchors, and not across a sweep further down.
            point.bound = None;
            // A rung that is aimed at an outer anchor may miss it by the tolerance.
            point.extrapolated = rating.beyond > search.tolerance;
        }
        points.push(point);
    }
    points
}

/// The record of a round that ended with this `placement`, at this total `cost`.
pub fn round(source: &SourceLadder, placement: &Placement, cost: Cost) -> Round {
    let budgets = placement.rungs.iter().map(|&rung| source.settings[rung].budget()).collect();
    Round { cost, budgets, predicted_error: rounded(placement.error(), 1) }
}
