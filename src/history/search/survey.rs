//! The plan that rates every commit of a range.
//!
//! Commits in a row that play the same moves are one *version*, which its first commit stands for.
//! The versions are sorted out first, and then each plays two earlier ones. A version's games depend
//! on no later commit, so a longer range only adds games.

use super::evidence::{Batch, Evidence, Matchup};

/// The pairs that every commit plays against the version before it, to see whether its moves differ.
const PROBE_PAIRS: u64 = 4;

/// A version plays none that seems further away than this many Elo, unless it is the one before.
/// A lopsided match measures little.
const MAX_GAP: f64 = 200.0;

/// Commits in a row that have played the same moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub first: usize,
    pub last: usize,
}

/// The versions of the playable commits, oldest first. A commit that has not played the version
/// before it begins a new one.
pub fn versions(evidence: &Evidence) -> Vec<Version> {
    let mut versions: Vec<Version> = Vec::new();
    for commit in evidence.playable() {
        if let Some(version) = versions.last_mut()
            && evidence.results(Matchup { older: version.first, newer: commit }).are_same()
        {
            version.last = commit;
        } else {
            versions.push(Version { first: commit, last: commit });
        }
    }
    versions
}

/// The pairs that the last commit of a version plays against the first. So many pairs with the same
/// moves bound the gap about as tightly as the `pairs_per_version` of commits that differ.
pub fn pairs_to_confirm(pairs_per_version: u64) -> u64 {
    (2 * pairs_per_version.isqrt()).min(pairs_per_version)
}

/// The next batch, or `None` if every version has played its pairs.
pub fn next_batch(evidence: &Evidence, pairs_per_version: u64) -> Option<Batch> {
    let survey = Survey { evidence, versions: versions(evidence), pairs_per_version };
    let mut numbers = 1..survey.versions.len();
    if let Some(probe) = numbers.clone().find_map(|number| survey.probe(number)) {
        return Some(probe);
    }
    if let Some(batch) = survey.versions.iter().find_map(|&version| survey.confirmation(version)) {
        return Some(batch);
    }
    numbers.find_map(|number| survey.rating_games(number))
}

struct Survey<'a> {
    evidence: &'a Evidence,
    versions: Vec<Version>,
    pairs_per_version: u64,
}

impl Survey<'_> {
    /// The matchup of the versions with these numbers.
    fn matchup(&self, older: usize, newer: usize) -> Matchup {
        Matchup { older: self.versions[older].first, newer: self.versions[newer].first }
    }

    /// The first pairs of a commit against the version before it.
    fn probe(&self, number: usize) -> Option<Batch> {
        let matchup = self.matchup(number - 1, number);
        let pairs = PROBE_PAIRS.min(self.pairs_per_version);
        (self.evidence.results(matchup).played() == 0).then_some(Batch { matchup, pairs })
    }

    /// More pairs between a version's ends. A rare change of moves that a probe missed is in the last
    /// commit too. The batches double, so that one that shows it ends the match early.
    fn confirmation(&self, version: Version) -> Option<Batch> {
        let matchup = Matchup { older: version.first, newer: version.last };
        let results = self.evidence.results(matchup);
        let missing = pairs_to_confirm(self.pairs_per_version).saturating_sub(results.played());
        let pairs = missing.min(results.played());
        (pairs > 0 && !results.is_exhausted).then_some(Batch { matchup, pairs })
    }

    /// The pairs that a version lacks: half of all against the version before, and the rest against
    /// one further back.
    fn rating_games(&self, number: usize) -> Option<Batch> {
        let commit = self.versions[number].first;
        let own = self.evidence.matches.iter().filter(|(matchup, _)| matchup.newer == commit);
        let played: u64 = own.map(|(_, results)| results.played()).sum();
        let missing = self.pairs_per_version.saturating_sub(played);

        let near = self.matchup(number - 1, number);
        let far = self.matchup(self.far_opponent(number), number);
        let near_share = self.pairs_per_version.div_ceil(2);
        let missing_near = near_share.saturating_sub(self.evidence.results(near).played());
        let batches = [
            Batch { matchup: near, pairs: missing_near.min(missing) },
            Batch { matchup: far, pairs: missing },
        ];
        let is_due =
            |batch: &Batch| batch.pairs > 0 && !self.evidence.results(batch.matchup).is_exhausted;
        batches.into_iter().find(is_due)
    }

    /// The version that is as far back as the largest power of two that divides `number`, and at least
    /// two. As in a skip list, any version is then a few matches away from the first, where a chain of
    /// neighbours would add up the errors of them all.
    fn far_opponent(&self, number: usize) -> usize {
        let reach = (1 << number.trailing_zeros()).max(2);
        let step = |newer: usize| self.evidence.results(self.matchup(newer - 1, newer)).elo();
        let mut opponent = number - 1;
        let mut gap = step(number);
        while opponent > number.saturating_sub(reach) {
            gap += step(opponent);
            if gap.abs() > MAX_GAP {
                break;
            }
            opponent -= 1;
        }
        opponent
    }
}
