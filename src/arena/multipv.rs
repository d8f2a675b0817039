//! `temperature` and `max_loss` for an engine, which scores its moves by MultiPV.

use crate::game_api::{GameState, Request, Score, Softmax};
use crate::protocol::Answer;
use crate::seed::Rng;

/// What a mate counts for, in centipawns. Higher scores count for this much too.
const WIN_POINTS: i32 = 5_000;

/// A mate counts for 2% more with each move that it is nearer than this.
const FAR_MATE_MOVES: i32 = 20;

/// One more line is searched for this many centipawns of temperature.
const POINTS_PER_LINE: f64 = 4.0;

/// How many lines to search for one move.
///
/// The lines share the engine's budget, so scoring every move would make even the lowest temperature
/// far weaker than none. The count therefore falls to 1 with the temperature. A fraction of a line is
/// the chance of one more, which keeps strength smooth.
pub fn lines(request: &Request) -> usize {
    let spread = request.temperature.unwrap_or(0.0).min(request.max_loss.unwrap_or(f64::INFINITY));
    let more = spread / POINTS_PER_LINE;
    1 + more as usize + usize::from(more > 0.0 && Rng::new(request.seed).chance(more.fract()))
}

fn points(score: Score) -> f64 {
    match score {
        Score::Points(points) => points.clamp(-WIN_POINTS, WIN_POINTS).into(),
        Score::Mate(moves) => {
            let nearer_by = (FAR_MATE_MOVES - moves.saturating_abs()).max(0);
            f64::from(WIN_POINTS + WIN_POINTS * nearer_by / 50) * if moves > 0 { 1.0 } else { -1.0 }
        }
    }
}

/// Replaces the engine's move, and its score, by the one that `softmax` picks among its lines.
pub fn pick(answer: &mut Answer, softmax: Softmax, state: &dyn GameState) {
    // An unfinished iteration leaves older lines behind the newer ones. They may repeat a move, or
    // score higher than the lines above them.
    let best = answer.score.unwrap_or(Score::Points(0));
    let mut moves = vec![(answer.mv.clone(), best)];
    let mut ceiling = best;
    for (mv, score) in answer.lines.drain(..).flatten() {
        ceiling = if points(score) < points(ceiling) { score } else { ceiling };
        if moves.iter().all(|(listed, _)| *listed != mv) {
            moves.push((mv, ceiling));
        }
    }
    let scored = Vec::from_iter(moves.iter().map(|(mv, _)| mv.clone()));
    // A move that it had no nodes left for counts as the worst possible, so that the highest
    // temperatures still play at random.
    if softmax.max_loss.is_infinite() {
        let mut unlisted = state.legal_moves();
        unlisted.retain(|mv| !scored.contains(mv));
        moves.extend(unlisted.into_iter().map(|mv| (mv, Score::Mate(-1))));
    }
    let is_safe = |mv: &str| softmax.max_loss.is_infinite() || !state.loses_in_one(mv);
    while let Some(at) = softmax.pick(&Vec::from_iter(moves.iter().map(|it| points(it.1)))) {
        let (mv, score) = moves.remove(at);
        if state.is_legal(&mv) && is_safe(&mv) {
            answer.ponder.take_if(|_| mv != answer.mv);
            answer.score = answer.score.and(scored.contains(&mv).then_some(score));
            answer.mv = mv;
            return;
        }
    }
    if let Some(mv) = state.legal_moves().into_iter().find(|mv| is_safe(mv)) {
        (answer.mv, answer.ponder, answer.score) = (mv, None, None);
    }
}
