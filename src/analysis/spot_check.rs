//! How many stored pairs to replay in order to confirm that the players have not changed.
//!
//! A pair scores from 0 to 1. So a player whose score has changed by `d` gets a different result in
//! at least that share of the pairs, and `k` pairs all miss the change with probability at most
//! `(1 - d)^k`, if they are drawn at random. That holds even where only results are known.

use libm::{log, log1p};

use crate::spec::RunSpec;
use crate::stats::stopping_rule::StoppingRule;
use crate::stats::{self, Counts};

/// The chance that the replayed pairs miss a change that would make the verdict wrong.
const MISS_PROBABILITY: f64 = 0.001;

/// The smallest change of score to detect. The bar's test cannot resolve anything smaller.
const MIN_CHANGE: f64 = 0.005;

/// The change of score to detect when the run has no stopping rule.
const DEFAULT_CHANGE: f64 = 0.05;

/// How many pairs of each pairing to replay, given their stored `results`. This may exceed the
/// number stored.
pub fn pairs_to_replay<'a>(
    spec: &RunSpec,
    results: impl Iterator<Item = &'a (impl Counts + 'a)>,
) -> Vec<u64> {
    let mut pairings_of_player = vec![0; spec.players.len()];
    for pairing in &spec.pairings {
        pairings_of_player[pairing.a] += 1;
        pairings_of_player[pairing.b] += 1;
    }

    let mut counts = Vec::new();
    for (index, (pairing, pairs)) in spec.pairings.iter().zip(results).enumerate() {
        let count = if let Some(rule_of_run) = spec.stopping_rule {
            let stopping_rule = spec.bar_of(index).map_or(rule_of_run, StoppingRule::Bar);
            pairs_to_detect(change_that_matters(stopping_rule, pairs))
        } else {
            // Each player is replayed often enough over all of its pairings together.
            let fewest_pairings = pairings_of_player[pairing.a].min(pairings_of_player[pairing.b]);
            usual_pairs_to_replay().div_ceil(fewest_pairings)
        };
        counts.push(count);
    }
    counts
}

/// Whether so many of the `stored` pairs `cannot_replay` that a change in those alone could matter.
/// `needed` is the pairing's result from [`pairs_to_replay`], and sets how large a change that is.
pub fn is_sample_blind(needed: u64, cannot_replay: u64, stored: u64) -> bool {
    // This solves `(1 - change)^needed = MISS_PROBABILITY`.
    let change = -libm::expm1(log(MISS_PROBABILITY) / needed as f64);
    cannot_replay as f64 > change / 2.0 * stored as f64
}

/// How many pairs to replay for a player in a run with no stopping rule.
pub fn usual_pairs_to_replay() -> u64 {
    pairs_to_detect(DEFAULT_CHANGE)
}

/// How far the score would have to change to make the current verdict wrong.
fn change_that_matters(stopping_rule: StoppingRule, pairs: &impl Counts) -> f64 {
    let score = stats::score(pairs);
    match stopping_rule {
        StoppingRule::Bar(bar) => {
            let limits = [bar.score].into_iter().chain(bar.max_score);
            limits.map(|limit| (score - limit).abs()).fold(1.0, f64::min)
        }
        StoppingRule::Lock(lock) => change_that_matters(StoppingRule::Bar(lock.as_bar()), pairs),
        // A pass is wrong at `elo0`, and a fail is wrong at `elo1`.
        StoppingRule::Sprt(sprt) => {
            let [low, high] = sprt.scores(pairs);
            (score - low).max(high - score)
        }
    }
}

/// The smallest `k` for which `(1 - change)^k` is at most [`MISS_PROBABILITY`].
fn pairs_to_detect(change: f64) -> u64 {
    (log(MISS_PROBABILITY) / log1p(-change.clamp(MIN_CHANGE, 0.5))).ceil() as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::bar::{Bar, Opponents, Rule};
    use crate::stats::sprt::Sprt;

    fn bar(score: f64, max_score: Option<f64>) -> StoppingRule {
        let rule = Rule::Observed { games: 2 };
        StoppingRule::Bar(Bar {
            score,
            max_score,
            alpha: 0.05,
            rule,
            max_forfeits: None,
            opponents: Opponents::Next,
            points: None,
        })
    }

    #[test]
    fn the_closer_the_verdict_the_more_pairs_are_replayed() {
        let count =
            |stopping_rule, pairs| pairs_to_detect(change_that_matters(stopping_rule, &pairs));
        let seventy = [9, 0, 42, 0, 49];
        assert_eq!(count(bar(0.6, None), [0, 0, 0, 0, 30]), 14);
        assert_eq!(count(bar(0.6, None), seventy), 66);
        assert_eq!(count(bar(0.8, None), seventy), 66);
        assert_eq!(count(bar(0.6, Some(0.75)), seventy), 135);
        assert_eq!(count(bar(0.7, None), seventy), 1379);
        assert_eq!(count(StoppingRule::Sprt(Sprt::default()), [0, 0, 102, 0, 0]), 477);
    }
}
