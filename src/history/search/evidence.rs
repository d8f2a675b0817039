//! The results of the matches between commits, and what each measures.

use std::collections::{BTreeMap, BTreeSet};

use crate::stats::elo::SCALE;

/// A match's dispersion is shrunk towards that of all matches, which weighs as this many pairs.
const POOLED_PAIRS: f64 = 32.0;

/// The dispersion of all matches is shrunk towards 1, which weighs as this many pairs.
const PRIOR_PAIRS: f64 = 4.0;

/// A match's variance is at least what this many pairs of decisive games would give it. Pairs that
/// have all been even so far do not rule out a rare one that is not.
const MIN_DECISIVE_PAIRS: f64 = 4.0;

/// Gaps in Elo do not add up exactly. A match's gap may be off by about this share of itself.
const INTRANSITIVITY: f64 = 0.1;

/// Two commits that play each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Matchup {
    pub older: usize,
    pub newer: usize,
}

impl Matchup {
    /// Whether all the commits between the two of `inner` are also between these two.
    pub fn spans(self, inner: Self) -> bool {
        self.older <= inner.older && inner.newer <= self.newer
    }
}

/// Some pairs that two commits are to play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Batch {
    pub matchup: Matchup,
    pub pairs: u64,
}

/// The results of one matchup, from the side of the newer commit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Results {
    /// The pairs that count.
    pub pairs: u64,
    /// How many of `pairs` had the same moves in both games.
    pub mirrored: u64,
    /// The sum of the scores of `pairs`, each from 0 to 1.
    pub points: f64,
    /// The sum of the squares of those scores.
    pub squares: f64,
    /// The pairs that do not count, because they only repeated earlier ones.
    pub repeats: u64,
    /// Whether the two commits chose different moves in one of `repeats`.
    pub has_differing_repeat: bool,
    /// Whether the openings have run out, so that more pairs would be repeats.
    pub is_exhausted: bool,
}

impl Results {
    pub fn add(&mut self, score: f64, is_mirrored: bool) {
        self.pairs += 1;
        self.mirrored += u64::from(is_mirrored);
        self.points += score;
        self.squares += score * score;
    }

    pub fn played(&self) -> u64 {
        self.pairs + self.repeats
    }

    /// Whether the two commits have played, and have never chosen different moves.
    pub fn are_same(&self) -> bool {
        self.pairs > 0 && self.mirrored == self.pairs && !self.has_differing_repeat
    }

    /// The pairs in which the two commits chose different moves. Only those add noise.
    pub fn differing(&self) -> u64 {
        self.pairs - self.mirrored
    }

    /// The mean score, with one drawn game added so that a sweep has a finite Elo.
    fn score(&self) -> f64 {
        (self.points + 0.25) / (self.pairs as f64 + 0.5)
    }

    pub fn elo(&self) -> f64 {
        let score = self.score();
        SCALE * libm::log(score / (1.0 - score))
    }

    /// The variance that a pair's score would have if its games were independent and never drawn.
    fn decisive_variance(&self) -> f64 {
        let score = self.score();
        score * (1.0 - score) / 2.0
    }

    /// The squared distances of the scores from their mean, in units of the decisive variance.
    fn scatter(&self) -> f64 {
        let squared_distances = self.squares - self.points * self.points / self.pairs as f64;
        squared_distances.max(0.0) / self.decisive_variance()
    }
}

/// How much stronger a matchup's newer commit is than its older one, by their own games.
#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    pub matchup: Matchup,
    pub elo: f64,
    /// The variance that comes from the luck of the games.
    pub sampling_variance: f64,
}

impl Measurement {
    /// The variance of `elo` as an estimate of the sum of the changes between the two commits.
    pub fn variance(&self) -> f64 {
        let misfit = INTRANSITIVITY * self.elo;
        self.sampling_variance + misfit * misfit
    }
}

/// All that is known of the commits of a range.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub commits: usize,
    /// The commits that cannot play. No entry of `matches` has one.
    pub skipped: BTreeSet<usize>,
    pub matches: BTreeMap<Matchup, Results>,
}

impl Evidence {
    pub fn new(commits: usize) -> Self {
        Self { commits, ..Self::default() }
    }

    /// Takes a commit out of play, with its results.
    pub fn skip(&mut self, commit: usize) {
        self.skipped.insert(commit);
        self.matches.retain(|matchup, _| matchup.older != commit && matchup.newer != commit);
    }

    /// The commits that are not known to be unable to play, oldest first.
    pub fn playable(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.commits).filter(|commit| !self.skipped.contains(commit))
    }

    /// The commits that have played.
    pub fn played(&self) -> BTreeSet<usize> {
        self.matches.keys().flat_map(|matchup| [matchup.older, matchup.newer]).collect()
    }

    pub fn results(&self, matchup: Matchup) -> Results {
        self.matches.get(&matchup).copied().unwrap_or_default()
    }

    /// The pairs of all matches, repeats included.
    pub fn pairs(&self) -> u64 {
        self.matches.values().map(Results::played).sum()
    }

    /// What each match with a pair that counts has measured.
    ///
    /// The variances are those of a quasi-binomial model. Its *dispersion* is the variance of a pair
    /// whose moves differ, as a share of the decisive variance: draws and lopsided openings lower it.
    pub fn measurements(&self) -> Vec<Measurement> {
        let counted = || self.matches.iter().filter(|(_, results)| results.pairs > 0);
        let mut scatter = PRIOR_PAIRS;
        let mut degrees_of_freedom = PRIOR_PAIRS;
        for (_, results) in counted() {
            scatter += results.scatter();
            degrees_of_freedom += results.differing().saturating_sub(1) as f64;
        }
        let pooled_dispersion = scatter / degrees_of_freedom;
        counted().map(|(&matchup, results)| measure(matchup, results, pooled_dispersion)).collect()
    }
}

fn measure(matchup: Matchup, results: &Results, pooled_dispersion: f64) -> Measurement {
    let differing = results.differing() as f64;
    let dispersion =
        (results.scatter() + POOLED_PAIRS * pooled_dispersion) / (differing + POOLED_PAIRS);
    let decisive_pairs = (differing * dispersion).max(MIN_DECISIVE_PAIRS);
    let pairs = results.pairs as f64;
    let variance_of_score = results.decisive_variance() * decisive_pairs / (pairs * pairs);

    let elo_per_score = SCALE / (2.0 * results.decisive_variance());
    let sampling_variance = variance_of_score * elo_per_score * elo_per_score;
    Measurement { matchup, elo: results.elo(), sampling_variance }
}
