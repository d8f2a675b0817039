//! `temperature` and `max_loss` for the bots that weigh each cell.

use super::bitboard::MAX_WORDS;
use super::{Cell, View};
use crate::game_api::{Request, Softmax};

/// The request's softmax, or `None` if it has no temperature, so that the bot takes its best shot.
pub fn of(request: &Request) -> Option<Softmax> {
    if request.temperature > Some(0.0) { Softmax::of(request) } else { None }
}

/// The shot that `softmax` picks, given the weight of each cell by index. A cell's score is its
/// weight as a percentage of the greatest. Returns `None` if no shot is legal.
pub fn shot(softmax: Softmax, view: &View, weights: &[u64]) -> Option<Cell> {
    let targets: Vec<usize> = view.targets::<MAX_WORDS>().indices().collect();
    let greatest = targets.iter().map(|&index| weights[index]).max()?.max(1);
    let scores: Vec<f64> =
        targets.iter().map(|&index| weights[index] as f64 / greatest as f64 * 100.0).collect();

    let picked = softmax.pick(&scores)?;
    Some(view.rules().grid().cell(targets[picked]))
}
