//! The ratings of a report's commits.

use std::collections::BTreeMap;

use super::{Elo, Row, Standing};
use crate::history::results::RangeResults;
use crate::history::search::drops::Findings;
use crate::history::search::evidence::{Evidence, Matchup};
use crate::history::search::survey;
use crate::stats::elo::rounded;
use crate::stats::ratings::{self, HeadToHead, Origin};

/// Rates the commits by the Bradley-Terry model, in which those with the same moves are one player.
pub fn add_fitted(rows: &mut [Row], results: &RangeResults) {
    let evidence = &results.evidence;
    let versions = survey::versions(evidence);
    let version_of = |commit: usize| versions.partition_point(|version| version.last < commit);

    let mut pairings: BTreeMap<[usize; 2], HeadToHead> = BTreeMap::new();
    for (matchup, results) in &evidence.matches {
        let [a, b] = [matchup.newer, matchup.older].map(version_of);
        if a != b {
            let pairing =
                pairings.entry([a, b]).or_insert(HeadToHead { a, b, ..Default::default() });
            let moments = [results.pairs as f64, results.points, results.squares];
            for (sum, moment) in pairing.rounds.iter_mut().zip(moments) {
                *sum += moment;
            }
        }
    }
    let pairings: Vec<HeadToHead> = pairings.into_values().collect();
    let fitted = ratings::fit(&vec![None; versions.len()], &pairings, Origin::First);

    for commit in evidence.playable() {
        let version = version_of(commit);
        let rating = fitted[version];
        if rating.group == fitted[0].group {
            rows[commit].set_rating(Elo {
                elo: rounded(rating.elo, 1),
                elo_error: rounded(rating.elo_error, 1),
                elo_is_bound: rating.elo_is_bound,
            });
        }
        if versions[version].first != commit {
            mark_same(rows, commit, versions[version].first);
        }
    }
    let firsts: Vec<usize> = versions.iter().map(|version| version.first).collect();
    add_changes(rows, evidence, &firsts);
}

/// Rates the commits that a search has played by its posterior. Their matches need not connect them,
/// so no fit to the games alone could.
pub fn add_searched(rows: &mut [Row], results: &RangeResults, findings: &Findings) {
    let evidence = &results.evidence;
    let played = evidence.played();
    for &(commit, gap) in findings.levels.iter().filter(|(commit, _)| played.contains(commit)) {
        rows[commit].set_rating(gap.into());
    }

    let playable: Vec<usize> = evidence.playable().collect();
    add_changes(rows, evidence, &playable);
    let mut first_of_same = 0;
    for (index, &newer) in playable.iter().enumerate() {
        let is_same = |&older: &usize| evidence.results(Matchup { older, newer }).are_same();
        if playable[..index].last().is_some_and(is_same) {
            mark_same(rows, newer, first_of_same);
            rows[newer].change = None;
        } else {
            first_of_same = newer;
        }
    }
}

fn mark_same(rows: &mut [Row], commit: usize, first: usize) {
    rows[commit].status = Standing::Same;
    rows[commit].same_as = Some(rows[first].commit.clone());
}

/// Gives each of the `commits` what its match against the one before it measured, if they have played.
fn add_changes(rows: &mut [Row], evidence: &Evidence, commits: &[usize]) {
    for measurement in evidence.measurements() {
        let Matchup { older, newer } = measurement.matchup;
        let Ok(index) = commits.binary_search(&older) else { continue };
        if commits.get(index + 1) != Some(&newer) {
            continue;
        }
        let results = evidence.results(measurement.matchup);
        let elo_is_bound = results.points == 0.0 || results.points == results.pairs as f64;
        let change = Elo::new(measurement.elo, measurement.sampling_variance);
        rows[newer].change = Some(Elo { elo_is_bound, ..change });
    }
}
