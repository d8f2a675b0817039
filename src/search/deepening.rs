//! Iterative deepening: searches the root moves one ply deeper at a time, until a limit is reached.

use super::budget::Stopped;
use super::moves::Move;
use super::position::Position;
use super::root::{self, Iteration, ReplySearch, Root, RootMove};
use super::score::INFINITY;
use super::softmax;
use crate::game_api::{Choice, Request, Softmax};

/// Picks one of the moves of `root`, deepening from `first_depth`.
///
/// If the budget runs out, the moves being searched are not taken back, so the caller must not
/// reuse the position.
pub fn choose<'a, P: Position + 'a>(
    search: &mut impl ReplySearch<'a, P>,
    root: &Root,
    request: &Request,
    first_depth: u32,
) -> Choice<Move> {
    if let Some(softmax) = Softmax::of(request) {
        return softmax::choose(search, root, request, softmax, first_depth);
    }
    if let [only] = *root.moves {
        return Choice::new(only, 0);
    }

    let mut moves = root::ordered(&*search.budgeted().position, root.moves, request.seed);
    let mut last_finished = None;
    for depth in root::depths(first_depth, request) {
        let Ok(iteration) = iterate(search, &mut moves, depth) else { break };
        last_finished = Some(iteration);
        if iteration.is_proven() {
            break;
        }
    }
    root::choice(moves[0].mv, search.budgeted().nodes(), last_finished)
}

/// Searches every move to `depth`, and keeps the best so far at the front of `moves`. The previous
/// iteration's best move is searched first, so the result of an unfinished iteration is still
/// usable.
fn iterate<'a, P: Position + 'a>(
    search: &mut impl ReplySearch<'a, P>,
    moves: &mut [RootMove],
    depth: u32,
) -> Result<Iteration, Stopped> {
    let mut best = -INFINITY;
    for index in 0..moves.len() {
        // A move that would win the tie-break only has to equal the best score, so search it
        // against one point less. Against the best score itself, an equal result would be only an
        // upper bound, and would not prove a tie.
        let wins_ties = moves[index].tie_break < moves[0].tie_break;
        let to_beat = best - i32::from(wins_ties);

        let score = root::score_move(search, moves[index].mv, depth, to_beat)?;
        if score > to_beat {
            best = score;
            moves[..=index].rotate_right(1);
        }
    }
    Ok(Iteration { depth, score: best })
}
