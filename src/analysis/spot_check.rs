//! How many stored pairs must replay before they are taken to be the games of today's players.
//!
//! A pair scores from 0 to 1. So a player whose score has changed by `d` has another result in at
//! least that share of the pairs, and `k` pairs all miss the change with probability at most
//! `(1 - d)^k`. That holds even where only results are known, and not moves.

use libm::{log, log1p};

use crate::spec::RunSpec;
use crate::stats::stopping_rule::StoppingRule;
use crate::stats::{self, Pentanomial};

/// The chance that the replayed pairs miss a change that would make the verdict wrong.
const MISS: f64 = 0.001;

/// The least change of score that is looked for. No bar's test can tell scores closer than this.
const LEAST_CHANGE: f64 = 0.005;

/// The change of score that is looked for where no verdict says which would matter.
const USUAL_CHANGE: f64 = 0.05;

/// The pairs to replay of each pairing, given their stored `results`. There may be fewer stored.
pub fn pairs_to_replay(declared: &RunSpec, results: impl Iterator<Item = Pentanomial>) -> Vec<u64> {
    let mut opponents = vec![0; declared.players.len()];
    declared.pairings.iter().flat_map(|it| it.seated(0)).for_each(|at| opponents[at] += 1);
    let pairings = declared.pairings.iter().zip(results);
    let count = pairings.map(|(pairing, pairs)| match declared.stopping_rule {
        Some(stopping_rule) => pairs_to_find(change_that_matters(stopping_rule, &pairs)),
        // Each player is replayed often enough over all of its pairings together.
        None => usual_pairs_to_replay().div_ceil(opponents[pairing.a].min(opponents[pairing.b])),
    });
    count.collect()
}

/// The pairs to replay of a player whose games lead to no verdict.
pub fn usual_pairs_to_replay() -> u64 {
    pairs_to_find(USUAL_CHANGE)
}

/// How far the score would have to move for the verdict that it points to to be wrong.
fn change_that_matters(stopping_rule: StoppingRule, pairs: &Pentanomial) -> f64 {
    let score = stats::score(pairs);
    match stopping_rule {
        StoppingRule::Bar(bar) => {
            let limits = [bar.score].into_iter().chain(bar.max_score);
            limits.map(|limit| (score - limit).abs()).fold(1.0, f64::min)
        }
        // A pass is wrong at `elo0`, and a fail is wrong at `elo1`.
        StoppingRule::Sprt(sprt) => {
            let [low, high] = sprt.scores(pairs);
            (score - low).max(high - score)
        }
    }
}

fn pairs_to_find(change: f64) -> u64 {
    (log(MISS) / log1p(-change.clamp(LEAST_CHANGE, 0.5))).ceil() as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::bar::{Bar, Rule};
    use crate::stats::sprt::Sprt;

    fn bar(score: f64, max_score: Option<f64>) -> StoppingRule {
        let rule = Rule::Observed { games: 2 };
        StoppingRule::Bar(Bar { score, max_score, alpha: 0.05, rule, max_forfeits: None })
    }

    #[test]
    fn the_closer_the_verdict_the_more_pairs_are_replayed() {
        let count =
            |stopping_rule, pairs| pairs_to_find(change_that_matters(stopping_rule, &pairs));
        let seventy = [9, 0, 42, 0, 49];
        assert_eq!(count(bar(0.6, None), [0, 0, 0, 0, 30]), 14);
        assert_eq!(count(bar(0.6, None), seventy), 66);
        assert_eq!(count(bar(0.8, None), seventy), 66);
        assert_eq!(count(bar(0.6, Some(0.75)), seventy), 135);
        assert_eq!(count(bar(0.7, None), seventy), 1379);
        assert_eq!(count(StoppingRule::Sprt(Sprt::default()), [0, 0, 102, 0, 0]), 477);
    }
}
