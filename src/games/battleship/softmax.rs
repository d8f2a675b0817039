//! `temperature` and `max_loss` for the bots that weigh each cell.

use super::bitboard::MAX_WORDS;
use super::{Cell, View};
use crate::game_api::{Request, Softmax};

/// The shot that the request's softmax picks, or `None` if the bot should take its best one.
///
/// A cell's score is its weight as a percentage of the greatest. `weights` is asked for the weight
/// of each cell, by index, only if they are needed.
pub fn shot<W: AsRef<[u64]>>(
    view: &View,
    request: &Request,
    weights: impl FnOnce() -> W,
) -> Option<Cell> {
    let softmax = Softmax::of(request).filter(|_| request.temperature > Some(0.0))?;
    let (weights, targets) = (weights(), Vec::from_iter(view.targets::<MAX_WORDS>().indices()));
    let weights = targets.iter().map(|&index| weights.as_ref()[index]);
    let greatest = weights.clone().max()?.max(1) as f64;
    let scores = Vec::from_iter(weights.map(|weight| weight as f64 / greatest * 100.0));
    Some(view.rules().grid().cell(targets[softmax.pick(&scores)?]))
}
