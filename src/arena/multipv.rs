//! `temperature`, `max_loss` and `prior_weight` for an engine, which scores its moves by MultiPV.

use std::collections::BTreeMap;

use crate::error::Error;
use crate::game_api::{GameState, Limits, Request, Score, Softmax, log_of_prior};
use crate::protocol::{Answer, Fault, Go, ScoredMove};
use crate::seed::Rng;

/// What a mate counts for, in centipawns. Higher scores count for this much too.
const WIN_POINTS: i32 = 5_000;

/// A mate in fewer moves than this counts for more than [`WIN_POINTS`].
const FAR_MATE_MOVES: i32 = 20;

/// How much more such a mate counts for, with each move that it is nearer.
const POINTS_PER_MOVE_NEARER: i32 = 100;

/// One more line is searched for this many centipawns of temperature.
const POINTS_PER_LINE: f64 = 4.0;

/// The score of a move that is not among the engine's lines. It is the worst possible, so that only
/// the highest temperatures play such a move, and they still play at random.
const UNLISTED_SCORE: Score = Score::Mate(-1);

/// A bound on the nodes of a [`shallow_search`], in case an engine ignores `depth`. Stockfish needs
/// one or two thousand to score every move.
const MAX_SHALLOW_NODES: u64 = 100_000;

/// How many lines to search for one move.
///
/// The lines share the engine's budget, so scoring every move would make even the lowest temperature
/// far weaker than none. The count therefore falls to 1 with the temperature. A fraction of a line is
/// the chance of one more, which keeps strength smooth. A prior can make up for a lower score, so
/// `prior_weight` adds lines.
pub fn line_count(request: &Request) -> usize {
    let temperature = request.temperature.unwrap_or(0.0);
    let max_loss = request.max_loss.unwrap_or(f64::INFINITY);
    let reach = temperature * (1.0 + request.prior_weight.unwrap_or(0.0));
    let extra_lines = reach.min(max_loss) / POINTS_PER_LINE;
    let rounds_up = extra_lines > 0.0 && Rng::new(request.seed).chance(extra_lines.fract());
    1 + extra_lines as usize + usize::from(rounds_up)
}

/// Whether the search `go` ran out of nodes or time before it had scored all the lines asked for.
///
/// An engine scores its best moves first. Picking among only those would leave out the mistakes that
/// the temperature calls for, so that a smaller budget would play better.
pub fn was_cut_short(answer: &Answer, go: &Go, state: &dyn GameState) -> bool {
    let has_budget = go.limits.nodes.is_some() || go.clock.is_some();
    let scored = scored_lines(answer);
    if !has_budget || answer.lines_asked < 2 || scored >= answer.lines_asked {
        return false;
    }
    let playable = go.ban.map_or_else(|| state.legal_moves().len(), |ban| ban.legal.len());
    scored < playable && playable > 1
}

fn scored_lines(answer: &Answer) -> usize {
    answer.lines.iter().flatten().count()
}

/// The least search that scores all the lines of `go`: one ply deep, and on no clock.
pub fn shallow_search<'a>(go: &Go<'a>) -> Go<'a> {
    let limits = Limits { nodes: Some(MAX_SHALLOW_NODES), ..Limits::depth(1) };
    Go { limits, clock: None, opponent_clock: None, ..*go }
}

/// Combines the answer of a search that [`was_cut_short`] with that of its [`shallow_search`].
pub fn complete(mut cut_short: Answer, shallow: Answer) -> Answer {
    let nodes = match (cut_short.nodes, shallow.nodes) {
        (Some(first), Some(second)) => Some(first.saturating_add(second)),
        (first, second) => first.or(second),
    };
    if scored_lines(&shallow) <= scored_lines(&cut_short) {
        // The engine gives no more lines whatever its budget.
        Answer { nodes, ..cut_short }
    } else if cut_short.depth > shallow.depth {
        // The deeper scores stand, and the shallow ones serve for the other moves.
        cut_short.lines.extend(shallow.lines);
        Answer { nodes, ..cut_short }
    } else {
        Answer { nodes, ..shallow }
    }
}

/// A move that the softmax may pick.
struct Candidate {
    line: ScoredMove,
    log_prior: f64,
}

/// Replaces the engine's move, and its score, by the one that `softmax` picks among its lines.
pub fn pick(answer: &mut Answer, softmax: Softmax, state: &dyn GameState) -> Result<(), Fault> {
    let has_max_loss = softmax.max_loss.is_finite();
    let listed = listed_moves(answer);
    let is_listed = |mv: &str| listed.iter().any(|line| line.mv == mv);
    let mut lines = listed.clone();
    if !has_max_loss {
        let unlisted = state.legal_moves().into_iter().filter(|mv| !is_listed(mv));
        lines.extend(unlisted.map(|mv| ScoredMove { mv, score: UNLISTED_SCORE }));
    }
    let log_priors = if softmax.uses_prior() {
        log_priors(&lines, answer, state)?
    } else {
        vec![0.0; lines.len()]
    };
    let mut candidates: Vec<Candidate> = lines
        .into_iter()
        .zip(log_priors)
        .map(|(line, log_prior)| Candidate { line, log_prior })
        .collect();

    // Under `max_loss`, a rung does not allow a win in one if any move prevents it.
    let is_safe = |mv: &str| !has_max_loss || !state.loses_in_one(mv);
    while let Some(ScoredMove { mv, score }) = draw(&mut candidates, softmax) {
        if !state.is_legal(&mv) || !is_safe(&mv) {
            continue;
        }
        if mv != answer.mv {
            answer.ponder = None;
        }
        let has_score = answer.score.is_some() && is_listed(&mv);
        answer.score = has_score.then_some(score);
        answer.mv = mv;
        return Ok(());
    }
    if let Some(mv) = state.legal_moves().into_iter().find(|mv| is_safe(mv)) {
        answer.mv = mv;
        answer.ponder = None;
        answer.score = None;
    }
    Ok(())
}

/// The logarithm of the prior of each of `lines`: the engine's own if its `answer` has one, and
/// otherwise the game's.
fn log_priors(
    lines: &[ScoredMove],
    answer: &Answer,
    state: &dyn GameState,
) -> Result<Vec<f64>, Fault> {
    let Some(own_priors) = &answer.priors else {
        let moves: Vec<&str> = lines.iter().map(|line| line.mv.as_str()).collect();
        return state.hooks().log_priors(&moves).ok_or_else(|| {
            let message = "it gives no `move_priors`, which `prior_weight` needs in this game";
            let help = "reply with a prior for each move, or remove the key";
            Fault::Unsupported(Error::input(message).help(help))
        });
    };

    // A bot may write a move in any notation that the game reads.
    let spelling = |mv: &str| state.normalize(mv).unwrap_or_else(|| mv.to_owned());
    let priors: BTreeMap<String, f64> =
        own_priors.iter().map(|(mv, &prior)| (spelling(mv), prior)).collect();
    Ok(lines.iter().map(|line| log_of_prior(priors.get(&spelling(&line.mv)).copied())).collect())
}

/// The engine's move and then the first moves of its lines, each once, with scores that never rise.
///
/// An unfinished iteration leaves older lines behind the newer ones. An older line may repeat a move,
/// or score higher than the lines above it.
fn listed_moves(answer: &Answer) -> Vec<ScoredMove> {
    let best_score = answer.score.unwrap_or(Score::Points(0));
    let mut listed = vec![ScoredMove { mv: answer.mv.clone(), score: best_score }];
    let mut lowest_so_far = best_score;
    for line in answer.lines.iter().flatten() {
        if points(line.score) < points(lowest_so_far) {
            lowest_so_far = line.score;
        }
        if listed.iter().all(|earlier| earlier.mv != line.mv) {
            listed.push(ScoredMove { mv: line.mv.clone(), score: lowest_so_far });
        }
    }
    listed
}

/// Removes and returns the candidate that `softmax` picks. `None` if there are no candidates.
fn draw(candidates: &mut Vec<Candidate>, softmax: Softmax) -> Option<ScoredMove> {
    let scores: Vec<f64> =
        candidates.iter().map(|candidate| points(candidate.line.score)).collect();
    let index = softmax.pick_with_prior(&scores, |index| candidates[index].log_prior)?;
    Some(candidates.remove(index).line)
}

/// What a score counts for in the softmax, in centipawns.
fn points(score: Score) -> f64 {
    let points = match score {
        Score::Points(points) => points.clamp(-WIN_POINTS, WIN_POINTS),
        Score::Mate(moves) => {
            let moves_nearer = (FAR_MATE_MOVES - moves.saturating_abs()).max(0);
            let value = WIN_POINTS + POINTS_PER_MOVE_NEARER * moves_nearer;
            if moves > 0 { value } else { -value }
        }
    };
    f64::from(points)
}
