//! The root of a search under `temperature` or `max_loss`.
//!
//! Each move has its [`Softmax`] noise, with its prior as one term. The *pick* is the move with the highest sum of score and
//! noise, of those within `max_loss` of the best. A move is searched only to see whether it beats
//! the pick, or under `max_loss` the best. So an iteration costs little more than a plain one, and
//! ends with the move that exact scores for all moves would give.

use std::cmp::Reverse;

use super::budget::Stopped;
use super::moves::Move;
use super::position::Position;
use super::root::{self, Iteration, ReplySearch, Root};
use super::score::{INFINITY, is_decisive, plies_to_end};
use crate::game_api::{Choice, Request, Softmax};

/// A proven win counts for 1% more with each ply that it is nearer than this.
const FAR_WIN_PLIES: i32 = 40;

/// The first iteration takes the moves in bands of noise, each this share of a win wide. Within a
/// band they keep the search's own order.
const NOISE_BAND: f64 = 0.06;

/// A root move, its noise, and what the current iteration has found out about it.
#[derive(Clone, Copy)]
struct NoisyMove {
    mv: Move,
    /// Of two moves that are equal in all else, the one with the lower number is played.
    tie_break: usize,
    noise: f64,
    /// Whether the move is one of [`Root::others`].
    is_handicapped: bool,
    /// The score at the current depth if `is_exact`, and otherwise an upper bound of that score.
    score: i32,
    is_exact: bool,
    /// Whether the rules have shown that the move does not lose in one.
    is_safe: bool,
}

impl NoisyMove {
    fn unsearched(mv: Move, tie_break: usize, noise: f64) -> Self {
        Self {
            mv,
            tie_break,
            noise,
            is_handicapped: false,
            score: INFINITY,
            is_exact: false,
            is_safe: false,
        }
    }
}

struct NoisyRoot<'a> {
    /// The pick is first. Under `max_loss`, the best is second unless it is the pick.
    moves: Vec<NoisyMove>,
    /// The highest exact score at the current depth.
    best_score: i32,
    /// Infinite if the request sets none.
    max_loss: f64,
    win_points: i32,
    loses_in_one: &'a dyn Fn(Move) -> bool,
}

/// Picks one of the moves of `root` by `softmax`, deepening from `first_depth` until a limit is
/// reached.
pub fn choose<'a, P: Position + 'a>(
    search: &mut impl ReplySearch<'a, P>,
    root: &Root,
    request: &Request,
    softmax: Softmax,
    first_depth: u32,
) -> Choice<Move> {
    let mut noisy_root = NoisyRoot::new(&*search.budgeted().position, root, request.seed, softmax);
    if let [only] = noisy_root.moves[..] {
        return Choice::new(only.mv, 0);
    }

    let mut last_finished = None;
    for depth in root::depths(first_depth, request) {
        let last_best = noisy_root.index_of_best().map(|index| noisy_root.moves[index]);
        let Ok(iteration) = noisy_root.iterate(search, depth) else {
            noisy_root.finish_early(last_best);
            break;
        };
        last_finished = Some(iteration);
        if iteration.is_proven() {
            break;
        }
    }
    root::choice(noisy_root.pick().mv, search.budgeted().nodes(), last_finished)
}

impl<'a> NoisyRoot<'a> {
    fn new(position: &impl Position, root: &Root<'a>, seed: u64, softmax: Softmax) -> Self {
        let noise_of =
            |mv: Move| softmax.noise(mv.into()) + softmax.prior_bonus(|| (root.log_prior)(mv));
        let mut moves: Vec<NoisyMove> = root::ordered(position, root.moves, seed)
            .into_iter()
            .map(|root_move| {
                let noise = noise_of(root_move.mv);
                NoisyMove::unsearched(root_move.mv, root_move.tie_break, noise)
            })
            .collect();

        // A handicapped move scores no better than the pick, so it needs more noise to replace it.
        let least_noise = moves.iter().map(|mv| mv.noise).fold(f64::INFINITY, f64::min);
        for other in root.others {
            let noise = noise_of(other.mv) - f64::from(other.handicap);
            if noise > least_noise {
                let unsearched = NoisyMove::unsearched(other.mv, usize::MAX, noise);
                moves.push(NoisyMove { is_handicapped: true, ..unsearched });
            }
        }

        // A budget may end before the first iteration does, so the likeliest picks go first. Under
        // `max_loss` it matters more to find the best move, and the usual order does that.
        let win_points = position.win_points();
        if softmax.max_loss.is_infinite() {
            let most_noise = moves.iter().map(|mv| mv.noise).fold(f64::NEG_INFINITY, f64::max);
            let band_width = NOISE_BAND * f64::from(win_points);
            moves.sort_by_key(|mv| ((most_noise - mv.noise) / band_width) as u64);
        }

        Self {
            moves,
            best_score: -INFINITY,
            max_loss: softmax.max_loss,
            win_points,
            loses_in_one: root.loses_in_one,
        }
    }

    /// The move that would be played if the search stopped here.
    fn pick(&self) -> &NoisyMove {
        &self.moves[0]
    }

    fn has_max_loss(&self) -> bool {
        self.max_loss.is_finite()
    }

    /// The index of the first move that has the best score, if any move has an exact score.
    fn index_of_best(&self) -> Option<usize> {
        self.moves.iter().position(|mv| mv.is_exact && mv.score == self.best_score)
    }

    fn move_to_front(&mut self, index: usize) {
        self.moves[..=index].rotate_right(1);
    }

    /// A score as the softmax sees it. Wins count for a finite amount, so that a high temperature
    /// can overlook them. The result never falls as the score rises.
    fn points(&self, score: i32) -> f64 {
        let win = f64::from(self.win_points);
        if !is_decisive(score) {
            return f64::from(score).clamp(-win, win);
        }
        let nearer_by = (FAR_WIN_PLIES - plies_to_end(score)).max(0);
        f64::from(score.signum()) * win * (1.0 + f64::from(nearer_by) / 100.0)
    }

    fn is_within_max_loss(&self, score: i32, best_score: i32) -> bool {
        self.points(score) >= self.points(best_score) - self.max_loss
    }

    /// Whether `mv` would be played rather than `rival`, if `mv` had this `score`.
    fn beats(&self, mv: &NoisyMove, score: i32, rival: &NoisyMove) -> bool {
        let rank = |mv: &NoisyMove, score: i32| {
            let noisy_points = self.points(score) + mv.noise;
            (noisy_points, score, Reverse(mv.tie_break))
        };
        rank(mv, score) > rank(rival, rival.score)
    }

    /// Whether `mv`, if it had this `score`, would become the pick, or raise the best score from
    /// which `max_loss` is measured.
    fn would_matter(&self, mv: &NoisyMove, score: i32) -> bool {
        if self.has_max_loss() && score > self.best_score {
            return true;
        }
        self.is_within_max_loss(score, self.best_score) && self.beats(mv, score, self.pick())
    }

    /// The highest score with which `mv` would not matter, or `None` if `mv` needs no search: its
    /// score is known, or no score that it can still have would matter.
    fn score_to_beat(&self, mv: &NoisyMove) -> Option<i32> {
        let is_illegal = mv.score == -INFINITY;
        if mv.is_exact || is_illegal {
            return None;
        }
        let pick = self.pick();
        if !pick.is_exact {
            return Some(-INFINITY);
        }
        if (mv.is_handicapped && mv.noise <= pick.noise) || !self.would_matter(mv, mv.score) {
            return None;
        }

        // Bisection: a score of `high` matters, and a score of `low` does not.
        let mut low = -INFINITY;
        let mut high = mv.score;
        while high - low > 1 {
            let middle = low + (high - low) / 2;
            if self.would_matter(mv, middle) {
                high = middle;
            } else {
                low = middle;
            }
        }
        Some(low)
    }

    /// Finds the pick at `depth`. A new best move can put the pick beyond `max_loss`, and the moves
    /// that lost to that pick are then searched again.
    fn iterate<'b, P: Position + 'b>(
        &mut self,
        search: &mut impl ReplySearch<'b, P>,
        depth: u32,
    ) -> Result<Iteration, Stopped> {
        self.best_score = -INFINITY;
        for mv in &mut self.moves {
            mv.score = INFINITY;
            mv.is_exact = false;
        }

        loop {
            let has_changed = self.search_moves(search, depth)?;
            if !has_changed && !self.drop_losing_pick() {
                return Ok(Iteration { depth, score: self.pick().score });
            }
        }
    }

    /// Searches each move that may matter once, and returns whether any of them did matter.
    fn search_moves<'b, P: Position + 'b>(
        &mut self,
        search: &mut impl ReplySearch<'b, P>,
        depth: u32,
    ) -> Result<bool, Stopped> {
        let mut has_changed = false;
        for index in 0..self.moves.len() {
            let Some(to_beat) = self.score_to_beat(&self.moves[index]) else { continue };
            let searched = &mut self.moves[index];
            searched.score = root::score_move(search, searched.mv, depth, to_beat)?;
            searched.is_exact = searched.score > to_beat;
            if searched.is_exact {
                self.reorder();
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    /// Updates the best score, and brings the best move and then the pick to the front.
    fn reorder(&mut self) {
        let exact_scores = self.moves.iter().filter(|mv| mv.is_exact).map(|mv| mv.score);
        self.best_score = exact_scores.max().unwrap_or(-INFINITY);

        if self.has_max_loss()
            && let Some(index) = self.index_of_best()
        {
            self.move_to_front(index);
        }
        if let Some(index) = self.index_of_new_pick() {
            self.move_to_front(index);
        }
    }

    /// The index of the move that beats all others that have an exact score within `max_loss`.
    fn index_of_new_pick(&self) -> Option<usize> {
        let mut leader: Option<usize> = None;
        for (index, mv) in self.moves.iter().enumerate() {
            let is_allowed = mv.is_exact && self.is_within_max_loss(mv.score, self.best_score);
            if is_allowed && leader.is_none_or(|rival| self.beats(mv, mv.score, &self.moves[rival]))
            {
                leader = Some(index);
            }
        }
        leader
    }

    /// Under `max_loss`, drops the pick for good if it loses in one and is not the last move left.
    /// Returns whether it was dropped.
    fn drop_losing_pick(&mut self) -> bool {
        if !self.has_max_loss() || self.pick().is_safe || self.moves.len() == 1 {
            return false;
        }
        if !(self.loses_in_one)(self.pick().mv) {
            self.moves[0].is_safe = true;
            return false;
        }
        self.moves.remove(0);
        self.reorder();
        true
    }

    /// Settles the pick when the budget has ended an iteration. `last_best` is the best move of the
    /// iteration before. If that move has not been searched again, `max_loss` is measured from its
    /// old score, and it replaces a pick that loses too much.
    fn finish_early(&mut self, last_best: Option<NoisyMove>) {
        let pick = *self.pick();
        if let Some(best) = last_best
            && pick.is_exact
            && !self.is_within_max_loss(pick.score, best.score)
        {
            let is_unsearched_best = |mv: &NoisyMove| mv.mv == best.mv && mv.score == INFINITY;
            if let Some(index) = self.moves.iter().position(is_unsearched_best) {
                self.move_to_front(index);
            }
        }
        while self.drop_losing_pick() {}
    }
}

#[cfg(test)]
mod tests;
