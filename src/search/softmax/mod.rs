//! The root of a search under `temperature` or `max_loss`.
//!
//! Each move has its [`Softmax`] noise. The *pick* is the move with the highest sum of score and
//! noise, of those within `max_loss` of the best. A move is searched only to see whether it beats
//! the pick, or under `max_loss` the best. So an iteration costs little more than a plain one, and
//! ends with the move that exact scores for all moves would give.

use std::cmp::Reverse;

use super::root::{self, INFINITY, Root, Search};
use super::{Move, Position, WIN, WIN_THRESHOLD};
use crate::game_api::{Choice, Request, Softmax};

/// A proven win counts for 1% more with each ply that it is nearer than this.
const FAR_WIN_PLIES: i32 = 40;

/// Moves whose noise differs by less than this share of a win keep the search's own order.
const ORDERING_STEP: f64 = 0.06;

#[derive(Clone, Copy)]
struct NoisyMove {
    mv: Move,
    /// Of two moves that are equal in all else, the one with the lower number is played.
    tie_break: usize,
    noise: f64,
    /// Whether it is one of [`Root::others`].
    is_other: bool,
    /// Its score at the current depth, or else an upper bound of it.
    score: i32,
    is_exact: bool,
    /// Whether the rules have shown that it does not lose in one.
    is_safe: bool,
}

struct NoisyRoot<'a> {
    /// The pick is first. Under `max_loss`, the best is second unless it is the pick.
    moves: Vec<NoisyMove>,
    /// The highest exact score at the current depth.
    best: i32,
    max_loss: f64,
    win_points: i32,
    loses_in_one: &'a dyn Fn(Move) -> bool,
}

/// As [`root::choose`], but picks by `softmax`.
pub fn choose<'a, P: Position + 'a>(
    search: &mut impl Search<'a, P>,
    root: &Root,
    request: &Request,
    softmax: Softmax,
    first_depth: u32,
) -> Choice<Move> {
    let mut root = NoisyRoot::new(&*search.budgeted().position, root, request.seed, softmax);
    if let [only] = root.moves[..] {
        return Choice::new(only.mv, 0);
    }
    let (mut finished, mut last_score) = (0, None);
    for depth in root::depths(first_depth, request) {
        let last_best = root.moves.iter().find(|it| it.is_exact && it.score == root.best).copied();
        if root.iterate(search, depth).is_none() {
            root.finish_early(last_best);
            break;
        }
        (finished, last_score) = (depth, Some(root.moves[0].score));
        if root::is_proven(root.moves[0].score, depth) {
            break;
        }
    }
    root::choice(root.moves[0].mv, search.budgeted().nodes(), finished, last_score)
}

impl<'a> NoisyRoot<'a> {
    fn new(position: &impl Position, root: &Root<'a>, seed: u64, softmax: Softmax) -> Self {
        let noisy = |mv: Move, tie_break, handicap: Option<i32>| NoisyMove {
            mv,
            tie_break,
            noise: softmax.noise(mv.into()) - f64::from(handicap.unwrap_or(0)),
            is_other: handicap.is_some(),
            score: INFINITY,
            is_exact: false,
            is_safe: false,
        };
        let usual = root::ordered(position, root.moves, seed).into_iter();
        let mut moves = Vec::from_iter(usual.map(|it| noisy(it.mv, it.tie_break, None)));
        let others = root.others.iter().map(|&(mv, by)| noisy(mv, usize::MAX, Some(by)));
        let least_noise = moves.iter().map(|it| it.noise).fold(f64::INFINITY, f64::min);
        moves.extend(others.filter(|it| it.noise > least_noise));

        // A budget may end before the first iteration does, so the likeliest picks go first. Under
        // `max_loss` it matters more to find the best move, and the usual order does that.
        let win_points = position.win_points();
        if softmax.max_loss.is_infinite() {
            let most_noise = moves.iter().map(|it| it.noise).fold(f64::NEG_INFINITY, f64::max);
            let step = ORDERING_STEP * f64::from(win_points);
            moves.sort_by_key(|it| ((most_noise - it.noise) / step) as u64);
        }
        let (max_loss, loses_in_one) = (softmax.max_loss, root.loses_in_one);
        Self { moves, best: -INFINITY, max_loss, win_points, loses_in_one }
    }

    /// A score as the softmax sees it. Wins count for a finite amount, so that a high temperature
    /// can overlook them. This never falls as the score rises.
    fn points(&self, score: i32) -> f64 {
        let win = f64::from(self.win_points);
        if score.abs() <= WIN_THRESHOLD {
            return f64::from(score).clamp(-win, win);
        }
        let nearer_by = (FAR_WIN_PLIES - (WIN - score.abs())).max(0);
        f64::from(score.signum()) * win * (1.0 + f64::from(nearer_by) / 100.0)
    }

    fn is_within_max_loss(&self, score: i32, best: i32) -> bool {
        self.points(score) >= self.points(best) - self.max_loss
    }

    /// Whether `mv` would be played rather than `rival`, if it had this `score`.
    fn beats(&self, mv: &NoisyMove, score: i32, rival: &NoisyMove) -> bool {
        let rank =
            |it: &NoisyMove, score| (self.points(score) + it.noise, score, Reverse(it.tie_break));
        rank(mv, score) > rank(rival, rival.score)
    }

    /// The highest score with which `mv` would change neither the pick nor the limit of `max_loss`.
    /// `None` if no score that it can still have would.
    fn score_to_beat(&self, mv: &NoisyMove) -> Option<i32> {
        let pick = &self.moves[0];
        let matters = |score| {
            (self.max_loss.is_finite() && score > self.best)
                || (self.is_within_max_loss(score, self.best) && self.beats(mv, score, pick))
        };
        if mv.is_exact || mv.score == -INFINITY {
            return None;
        } else if !pick.is_exact {
            return Some(-INFINITY);
        } else if (mv.is_other && mv.noise <= pick.noise) || !matters(mv.score) {
            return None;
        }
        let (mut low, mut high) = (-INFINITY, mv.score);
        while high - low > 1 {
            let middle = low + (high - low) / 2;
            *if matters(middle) { &mut high } else { &mut low } = middle;
        }
        Some(low)
    }

    /// Finds the pick at `depth`. A new best move can put the pick beyond `max_loss`, and the moves
    /// that lost to that pick are then searched again.
    fn iterate<'b, P: Position + 'b>(
        &mut self,
        search: &mut impl Search<'b, P>,
        depth: u32,
    ) -> Option<()> {
        self.best = -INFINITY;
        self.moves.iter_mut().for_each(|it| (it.score, it.is_exact) = (INFINITY, false));
        while self.search_moves(search, depth)? || self.drop_losing_pick() {}
        Some(())
    }

    /// Searches each move that may matter once, and returns whether any proved to.
    fn search_moves<'b, P: Position + 'b>(
        &mut self,
        search: &mut impl Search<'b, P>,
        depth: u32,
    ) -> Option<bool> {
        let mut has_changed = false;
        for at in 0..self.moves.len() {
            let Some(to_beat) = self.score_to_beat(&self.moves[at]) else { continue };
            let score = root::score_move(search, self.moves[at].mv, depth, to_beat)?;
            (self.moves[at].score, self.moves[at].is_exact) = (score, score > to_beat);
            if score > to_beat {
                self.reorder();
                has_changed = true;
            }
        }
        Some(has_changed)
    }

    /// Brings the best move, and then the pick, to the front.
    fn reorder(&mut self) {
        let exact =
            |moves: &[NoisyMove]| Vec::from_iter((0..moves.len()).filter(|&at| moves[at].is_exact));
        self.best = self
            .moves
            .iter()
            .filter(|it| it.is_exact)
            .map(|it| it.score)
            .max()
            .unwrap_or(-INFINITY);
        if self.max_loss.is_finite()
            && let Some(best) =
                self.moves.iter().position(|it| it.is_exact && it.score == self.best)
        {
            self.moves[..=best].rotate_right(1);
        }
        let moves = &self.moves;
        let allowed = exact(moves)
            .into_iter()
            .filter(|&at| self.is_within_max_loss(moves[at].score, self.best));
        let better = |a: usize, b: usize| {
            if self.beats(&moves[b], moves[b].score, &moves[a]) { b } else { a }
        };
        if let Some(pick) = allowed.reduce(better) {
            self.moves[..=pick].rotate_right(1);
        }
    }

    /// Under `max_loss`, drops the pick for good if it loses in one and is not the last move left.
    fn drop_losing_pick(&mut self) -> bool {
        if self.max_loss.is_infinite() || self.moves[0].is_safe || self.moves.len() == 1 {
            return false;
        }
        self.moves[0].is_safe = !(self.loses_in_one)(self.moves[0].mv);
        if self.moves[0].is_safe {
            return false;
        }
        self.moves.remove(0);
        self.reorder();
        true
    }

    /// Settles the pick when the budget has ended an iteration. If the best move of the last
    /// iteration was not reached, its old score still bounds the loss.
    fn finish_early(&mut self, last_best: Option<NoisyMove>) {
        let pick = self.moves[0];
        if let Some(best) = last_best
            && pick.is_exact
            && !self.is_within_max_loss(pick.score, best.score)
            && let Some(at) =
                self.moves.iter().position(|it| it.mv == best.mv && it.score == INFINITY)
        {
            self.moves[..=at].rotate_right(1);
        }
        while self.drop_losing_pick() {}
    }
}

#[cfg(test)]
mod tests;
