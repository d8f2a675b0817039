//! Ratings fitted jointly to every pairing: Bradley-Terry, with errors that respect the pairs.

use nalgebra::{DMatrix, DVector};

use super::elo::{SCALE, Z95, to_score};
use super::{Pairs, games, score, sum, weights};

/// The results of player `a` against player `b`.
pub struct Meeting {
    pub a: usize,
    pub b: usize,
    pub pairs: Pairs,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Rating {
    pub elo: f64,
    /// Half of the 95% interval.
    pub error: f64,
    /// Whether it hangs on a perfect score, so that the true gap may be any amount wider.
    pub is_bound: bool,
}

/// Rates `players`. In each group that games connect, the first player is 0.
pub fn fit(players: usize, meetings: &[Meeting]) -> Vec<Rating> {
    let meetings: Vec<&Meeting> = meetings.iter().filter(|m| games(&m.pairs) > 0).collect();
    let mut ratings = vec![Rating::default(); players];
    let mut rated = vec![false; players];
    while let Some(anchor) = rated.iter().position(|&done| !done) {
        let group = reach(anchor, players, &meetings, |_| true);
        let others: Vec<usize> = (anchor + 1..players).filter(|&player| group[player]).collect();
        let inside: Vec<&Meeting> = meetings.iter().copied().filter(|m| group[m.a]).collect();
        let scored_on = reach(anchor, players, &inside, |score| score > 0.0);
        let conceded_to = reach(anchor, players, &inside, |score| score < 1.0);
        for (&player, (elo, error)) in others.iter().zip(solve(&others, &inside)) {
            let is_bound = !(scored_on[player] && conceded_to[player]);
            ratings[player] = Rating { elo, error, is_bound };
        }
        rated.iter_mut().zip(group).for_each(|(done, member)| *done |= member);
    }
    ratings
}

/// Who is reached from `start` by steps from a player to an opponent, where `passes` its score.
fn reach(
    start: usize,
    players: usize,
    meetings: &[&Meeting],
    passes: fn(f64) -> bool,
) -> Vec<bool> {
    let mut reached = vec![false; players];
    reached[start] = true;
    let mut frontier = vec![start];
    while let Some(player) = frontier.pop() {
        for meeting in meetings {
            let next = match player {
                _ if player == meeting.a && passes(score(&meeting.pairs)) => meeting.b,
                _ if player == meeting.b && passes(1.0 - score(&meeting.pairs)) => meeting.a,
                _ => continue,
            };
            if !std::mem::replace(&mut reached[next], true) {
                frontier.push(next);
            }
        }
    }
    reached
}

/// The Elo and its error for each of the `free` players, by Newton's method. The one other player
/// of `meetings` is 0. One virtual draw a meeting keeps a sweep finite.
fn solve(free: &[usize], meetings: &[&Meeting]) -> Vec<(f64, f64)> {
    let size = free.len();
    let mut strength = DVector::<f64>::zeros(size);
    let mut variance = DVector::<f64>::zeros(size);
    let lopsided = meetings.iter().any(|meeting| (score(&meeting.pairs) - 0.5).abs() > 0.4);
    for _ in 0..if size == 0 { 0 } else { 200 } {
        let mut gradient = DVector::<f64>::zeros(size);
        let mut curvature = DMatrix::<f64>::zeros(size, size);
        let mut scatter = curvature.clone();
        for meeting in meetings {
            let sides = [(meeting.a, 1.0), (meeting.b, -1.0)]
                .map(|(player, sign)| Some((free.binary_search(&player).ok()?, sign)));
            let sides = || sides.into_iter().flatten();
            let expected =
                to_score(SCALE * sides().map(|(at, sign)| sign * strength[at]).sum::<f64>());
            let (counts, played) = (weights(&meeting.pairs), games(&meeting.pairs) as f64 + 1.0);
            let points = 2.0 * sum(&counts, |score| score) + 0.5;
            let squares =
                4.0 * sum(&counts, |score| (score - expected) * (score - expected)) + 0.25;
            for (row, sign) in sides() {
                gradient[row] += sign * (points - played * expected);
                for (column, other) in sides() {
                    curvature[(row, column)] += sign * other * played * expected * (1.0 - expected);
                    scatter[(row, column)] += sign * other * squares;
                }
            }
        }
        let Some(factors) = curvature.cholesky() else { break };
        let step = factors.solve(&gradient);
        if step.amax() < 1e-10 {
            let inverse = factors.inverse();
            variance = (&inverse * scatter).component_mul(&inverse).column_sum();
            if lopsided {
                variance = variance.sup(&inverse.diagonal());
            }
            break;
        }
        strength += &step / step.amax().max(1.0);
    }
    strength.iter().zip(&variance).map(|(s, v)| (SCALE * s, Z95 * SCALE * v.sqrt())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::elo;

    fn meeting(a: usize, b: usize, pairs: Pairs) -> Meeting {
        Meeting { a, b, pairs }
    }

    #[test]
    fn a_chain_adds_up_its_steps_and_their_variances() {
        let pairs = [160, 0, 480, 0, 360];
        let step = elo::estimate(&pairs);
        let ratings = fit(3, &[meeting(1, 0, pairs), meeting(2, 1, pairs)]);
        assert_eq!((ratings[0].elo, ratings[0].error), (0.0, 0.0));
        assert!((ratings[2].elo - 2.0 * step.elo).abs() < 0.1, "{ratings:?}");
        assert!((ratings[2].error - 2f64.sqrt() * step.error).abs() < 0.1, "{ratings:?}");
        assert!(!ratings[2].is_bound);
    }

    #[test]
    fn a_sweep_is_a_finite_bound_and_an_idle_player_stays_apart() {
        let meetings = [meeting(1, 0, [0, 0, 0, 0, 30]), meeting(2, 1, [0; 5])];
        let ratings = fit(3, &meetings);
        assert!((ratings[1].elo - 400.0 * 121f64.log10()).abs() < 1e-6, "{ratings:?}");
        assert!(ratings[1].is_bound && ratings[1].error > 100.0);
        assert_eq!((ratings[2].elo, ratings[2].error), (0.0, 0.0));
    }
}
