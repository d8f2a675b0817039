//! What a ledger holds of the commits of one range.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::ledger::{BatchLedger, StoredBatch};
use super::search::evidence::{Evidence, Matchup, Results};
use crate::builds::Commit;
use crate::text::number::{counted, grouped};

/// A commit that forfeits this share of its games is broken. It is under a half, because of two
/// commits that always crash, each wins the games in which the other is first to move.
const BROKEN_SHARE: f64 = 0.4;

/// A match's openings have run out when over this share of its last batch repeats earlier pairs.
const EXHAUSTED_SHARE: f64 = 0.75;

/// The games of one commit.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub games: u64,
    pub forfeits: u64,
}

impl Effort {
    pub fn is_broken(self) -> bool {
        self.forfeits > 0 && self.forfeits as f64 >= BROKEN_SHARE * self.games as f64
    }

    /// A clause that can follow the commit's name.
    pub fn forfeits_in_words(self) -> String {
        format!("forfeited {} of {}", grouped(self.forfeits), counted(self.games, "game"))
    }
}

pub struct RangeResults {
    pub evidence: Evidence,
    /// By place in the range.
    pub efforts: Vec<Effort>,
    /// Why each skipped commit is skipped, as a clause that can follow its name.
    pub reasons: BTreeMap<usize, String>,
    pairs: u64,
    pub games: u64,
    /// How many of `games` a search for a drop played.
    pub games_of_search: u64,
}

impl RangeResults {
    /// Adds up the batches whose commits are both in the range.
    ///
    /// A broken commit measures nothing, and is skipped. But if the search `is_for_drop` and the
    /// newest commit is broken, the drop to find is the commit that broke it, so forfeits stay losses.
    pub fn new(ledger: &BatchLedger, commits: &[Commit], is_for_drop: bool) -> Self {
        let mut results = Self {
            evidence: Evidence::new(commits.len()),
            efforts: vec![Effort::default(); commits.len()],
            reasons: BTreeMap::new(),
            pairs: 0,
            games: 0,
            games_of_search: 0,
        };
        let matches = matches_in(ledger, commits);
        for (&matchup, batches) in &matches {
            for batch in batches {
                results.add_games(matchup, batch);
            }
        }

        for (place, commit) in commits.iter().enumerate() {
            if let Some(reason) = ledger.failures.get(&commit.id) {
                results.skip(place, reason.replace(char::is_control, " "));
            }
        }
        let newest = results.evidence.playable().next_back();
        let stays_broken = newest.is_some_and(|newest| results.efforts[newest].is_broken());
        if !(is_for_drop && stays_broken) {
            for place in 0..commits.len() {
                if results.efforts[place].is_broken() {
                    results.skip(place, results.efforts[place].forfeits_in_words());
                }
            }
        }

        // The narrowest match comes first, so that it keeps the games that wider ones repeat.
        let mut matches: Vec<_> = matches.into_iter().collect();
        matches.sort_by_key(|(matchup, _)| matchup.newer - matchup.older);
        let mut counted_moves = HashSet::new();
        for (matchup, batches) in matches {
            let skipped = &results.evidence.skipped;
            if !skipped.contains(&matchup.older) && !skipped.contains(&matchup.newer) {
                results.evidence.matches.insert(matchup, count(&batches, &mut counted_moves));
            }
        }
        results
    }

    fn add_games(&mut self, matchup: Matchup, batch: &StoredBatch) {
        let games = u64::from(batch.games);
        self.pairs += batch.pairs.len() as u64;
        self.games += games;
        if batch.is_of_search {
            self.games_of_search += games;
        }
        let sides =
            [(matchup.older, batch.forfeits_of_older), (matchup.newer, batch.forfeits_of_newer)];
        for (place, forfeits) in sides {
            self.efforts[place].games += games;
            self.efforts[place].forfeits += u64::from(forfeits);
        }
    }

    fn skip(&mut self, place: usize, reason: String) {
        self.evidence.skip(place);
        self.reasons.insert(place, reason);
    }

    /// The games of a pair, which are more than two where a round has more seats.
    pub fn games_per_pair(&self) -> u64 {
        self.games.checked_div(self.pairs).unwrap_or(2)
    }

    /// The pairs that were left out as repeats.
    pub fn repeats(&self) -> u64 {
        self.evidence.matches.values().map(|results| results.repeats).sum()
    }

    /// Whether so many pairs have been repeats that other matches are unlikely to bring new ones.
    pub fn is_out_of_openings(&self) -> bool {
        const MIN_REPEATS: u64 = 200;
        self.repeats() >= MIN_REPEATS && 2 * self.repeats() > self.evidence.pairs()
    }
}

/// The batches of each two commits of the range, in the order that they were played.
pub fn matches_in<'a>(
    ledger: &'a BatchLedger,
    commits: &[Commit],
) -> BTreeMap<Matchup, Vec<&'a StoredBatch>> {
    let places: HashMap<&str, usize> = commits.iter().map(|commit| &*commit.id).zip(0..).collect();
    let mut matches: BTreeMap<Matchup, Vec<&StoredBatch>> = BTreeMap::new();
    for batch in &ledger.batches {
        if let Some(&older) = places.get(&*batch.key.older)
            && let Some(&newer) = places.get(&*batch.key.newer)
            && older < newer
        {
            matches.entry(Matchup { older, newer }).or_default().push(batch);
        }
    }
    matches
}

/// The results of one match, without the pairs whose every move repeats those of another.
///
/// With few openings, commits that play alike give the same games in many matches, and counting each
/// would make the luck of those openings look certain. `counted_moves` has the digests of the pairs
/// with differing moves that have counted so far, in any match.
fn count(batches: &[&StoredBatch], counted_moves: &mut HashSet<u64>) -> Results {
    let mut results = Results::default();
    let mut own_moves = HashSet::new();
    let mut played = 0;
    let mut mirrored = 0;
    let mut counted_elsewhere = 0;
    for batch in batches {
        let mut repeats = 0;
        for pair in &batch.pairs {
            if pair.moves.is_some_and(|moves| !own_moves.insert(moves)) {
                repeats += 1;
            } else if pair.mirrored {
                mirrored += 1;
            } else if pair.moves.is_some_and(|moves| !counted_moves.insert(moves)) {
                repeats += 1;
                counted_elsewhere += 1;
            } else {
                results.add(pair.score, false);
            }
        }
        played += batch.pairs.len() as u64;
        results.is_exhausted = f64::from(repeats) > EXHAUSTED_SHARE * batch.pairs.len() as f64;
    }

    // Mirrored pairs are all even, so they keep only their share beside the others that count.
    if counted_elsewhere > 0 {
        results.has_differing_repeat = true;
        mirrored = mirrored * results.pairs / (results.pairs + counted_elsewhere);
    }
    for _ in 0..mirrored {
        results.add(0.5, true);
    }
    results.repeats = played - results.pairs;
    results
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::ledger::{BatchKey, StoredPair};

    /// A batch with a won pair for each digest of `won`, and a mirrored one for each of `mirrored`.
    fn batch(won: &[u64], mirrored: &[u64]) -> StoredBatch {
        let pair = |score, mirrored, &moves| StoredPair { score, mirrored, moves: Some(moves) };
        let won = won.iter().map(|moves| pair(1.0, false, moves));
        StoredBatch {
            key: BatchKey { older: String::new(), newer: String::new(), earlier_pairs: 0 },
            run: String::new(),
            is_of_search: true,
            games: 0,
            forfeits_of_older: 0,
            forfeits_of_newer: 0,
            pairs: won.chain(mirrored.iter().map(|moves| pair(0.5, true, moves))).collect(),
        }
    }

    #[test]
    fn games_count_once_and_a_match_that_loses_some_keeps_its_score() {
        let mut counted_moves = HashSet::new();
        let first = batch(&[1, 2], &[3, 4]);
        let narrow = count(&[&first, &first], &mut counted_moves);
        assert_eq!((narrow.pairs, narrow.repeats, narrow.points), (4, 4, 3.0));
        assert!(narrow.is_exhausted);

        let half_new = count(&[&batch(&[1, 5], &[3, 4])], &mut counted_moves);
        assert_eq!((half_new.pairs, half_new.points), (2, 1.5));
        let nothing_new = count(&[&first], &mut counted_moves);
        assert_eq!(nothing_new.pairs, 0);
        assert!(!nothing_new.are_same());
    }
}
