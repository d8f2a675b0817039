//! Converts the state of a search to the `Calibration` that is stored and reported.

use super::search::{Search, SearchState};
use super::turning_point::TurningPoint;
use super::{CalibrationRequest, explain};
use crate::calibrate::outcome::{Calibration, Cost, Ending, Point, Round};
use crate::calibrate::source::SourceLadder;
use crate::stats::elo::{Z95, rounded};

/// The format of `calibration.json`.
const FORMAT: u64 = 1;

/// The results of a search. If `ending` is `None`, they are the best estimate so far.
pub fn summarize(
    request: &CalibrationRequest,
    search: &Search,
    state: &SearchState,
    ending: Option<Ending>,
    rounds: &[Round],
) -> Calibration {
    let (source, SearchState { curve, placement, .. }) = (&request.source, state);
    let (spec, origin) = (&source.spec, search.origin);
    let base = source.anchor.as_ref().map_or(0.0, |anchor| anchor.elo);
    let point = |at: usize| {
        let setting = &source.settings[at];
        Point {
            budget: setting.budget(),
            settings: (setting.keys().filter(|_| source.dials.len() > 1))
                .map(|(dial, value)| (dial.to_string(), value.clone()))
                .collect(),
            random_moves: setting.random_moves(),
            label: setting.describe(),
            position: (setting.x / source.settings[source.settings.len() - 1].x * 1e4).round()
                / 1e4,
            elo: rounded(base + curve.gap(at, origin), 1),
            error: rounded(Z95 * curve.gap_error(at, origin), 1),
            games: search.observations.games(at),
        }
    };
    // If the goal cannot be met and the curve has a peak or a trough, report that as the cause.
    let turn = TurningPoint::find(search, curve);
    let outcome = match (ending.unwrap_or(Ending::SearchBudgetSpent), turn) {
        (ending, Some(TurningPoint::Peak(_))) if ending.is_unmet() => Ending::Peak,
        (ending, Some(TurningPoint::Trough(_))) if ending.is_unmet() => Ending::Trough,
        (ending, _) => ending,
    };
    let last = search.x.len() - 1;
    let span_error = Z95 * curve.gap_error(last, 0);
    let is_span_known = span_error < (curve.gap(last, 0) / 3.0).max(search.limits.safe);
    let mut calibration = Calibration {
        format: FORMAT,
        name: spec.name.clone(),
        game: spec.game.clone(),
        seed: spec.seed,
        bar: source.bar,
        dial: source.dial_names(),
        goal: explain::aim(request),
        outcome,
        explanation: String::new(),
        notes: Vec::new(),
        capacity: match outcome {
            Ending::Flat => Some(1),
            Ending::Peak | Ending::Trough => None,
            _ => (outcome.is_unmet() && is_span_known).then_some(state.capacity),
        },
        predicted_error: rounded(placement.error(), 1),
        rungs: placement.rungs.iter().map(|&at| point(at)).collect(),
        curve: (0..search.x.len()).map(point).collect(),
        rounds: rounds.to_vec(),
        search: rounds.last().map(|round| round.cost).unwrap_or_default(),
        confirmation_id: None,
        confirmation: None,
        proof: None,
    };
    if ending.is_some() {
        let turn = turn.map(|turn| explain::turning_point(turn, &calibration));
        calibration.explanation =
            explain::ending(request, search, &calibration, span_error, turn.as_ref());
        calibration.notes = match turn {
            Some(_) if outcome.is_unmet() => Vec::new(),
            turn => turn.into_iter().chain(explain::notes(search, state, &calibration)).collect(),
        };
    }
    calibration
}

pub fn round(
    source: &SourceLadder,
    SearchState { placement, .. }: &SearchState,
    cost: Cost,
) -> Round {
    let budgets = placement.rungs.iter().map(|&at| source.settings[at].budget()).collect();
    Round { cost, budgets, predicted_error: rounded(placement.error(), 1) }
}
