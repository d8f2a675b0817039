//! The score histories and sample games that the page takes from the journal. Their size is
//! bounded, however many games there are.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::{PairingSummary, Summary};
use crate::arena::{BetterMove, GameRecord, PairRecord, StoredGame};
use crate::error::Result;
use crate::report::entries::Entry;
use crate::report::review::{GamesDigest, Mistake, Review};
use crate::spec::Seating;
use crate::stats::points::{self, Points};
use crate::stats::{Counts, Histogram, Verdict};
use crate::store::{Folder, Manifest, REVIEW_JSON};

/// How many pairings have their evidence drawn and their games sampled.
const MAX_PAIRINGS: usize = 12;

/// About how many points a line of evidence has.
const MAX_POINTS: u64 = 240;

/// A game whose opening and moves take more bytes than this is shown without a board.
const MAX_GAME_BYTES: usize = 20_000;

/// How many of each player's mistakes are listed.
pub const MISTAKES_SHOWN: usize = 3;

/// The most games that are kept to show those mistakes.
const MAX_MISTAKE_GAMES: usize = 40;

pub struct Excerpts {
    /// The excerpt of each featured pairing, by the pairing's index.
    pub(super) pairings: BTreeMap<usize, PairingExcerpt>,
    /// The games of the review's worst moves, by number. Each is `None` until it is added.
    mistake_games: BTreeMap<u64, Option<Sample>>,
    /// The folder's review, or why it is not of this run.
    review: Result<Option<Review>, String>,
    /// The digest of the games added so far, to compare with the review's.
    digest: GamesDigest,
    seating: Seating,
    /// The range of the points, if the bar judges points and not results.
    points: Option<Points>,
}

pub struct PairingExcerpt {
    /// Snapshots of the judged counts, from before the first pair to after the last.
    pub history: Vec<Histogram>,
    /// The pairing's first game of each kind. One that is too long for a board gives way to a later one
    /// that is not.
    samples: BTreeMap<SampleKind, Sample>,
    /// The counts of the pairs added so far.
    pairs: Histogram,
    /// How many games the pairing has in all.
    games: u64,
}

/// How a game ended, for the pairing's player `a`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SampleKind {
    /// A forfeit by either player.
    Forfeit,
    Win,
    Loss,
    Draw,
}

impl SampleKind {
    /// Every kind, in the order in which they get room on the page.
    pub const ALL: [Self; 4] = [Self::Forfeit, Self::Win, Self::Loss, Self::Draw];

    fn of(record: &PairRecord, index: usize, seating: Seating) -> Self {
        if record.games[index].forfeit {
            return Self::Forfeit;
        }
        // The result is in half points.
        match record.standing(seating, index).result {
            0 => Self::Loss,
            1 => Self::Draw,
            _ => Self::Win,
        }
    }
}

/// A game that the page may show.
#[derive(Clone)]
pub struct Sample {
    /// The game's number in `games.csv`.
    pub number: u64,
    pub pairing: usize,
    /// The game's index in its pair, which decides who sits where.
    pub index_in_pair: usize,
    pub opening: String,
    /// The seed of its pair.
    seed: u64,
    pub game: GameRecord,
    /// Those of its moves that the page lists among the worst.
    pub mistakes: Vec<Mistake>,
}

impl Sample {
    /// The game at `index` of a pair, whose first game has the number `first_number`.
    fn of(record: &PairRecord, first_number: u64, index: usize) -> Self {
        Self {
            number: first_number + index as u64,
            pairing: record.pairing,
            index_in_pair: index,
            opening: record.opening.clone(),
            seed: record.seed,
            game: record.games[index].clone(),
            mistakes: Vec::new(),
        }
    }

    /// The games of a shard that may be samples of the merged run: its own first of each kind, in the
    /// first pairings. They are not numbered.
    pub fn of_shard(
        pairs: impl Iterator<Item = Result<PairRecord>>,
        seating: Seating,
    ) -> Result<Vec<Self>> {
        let mut samples: BTreeMap<(SampleKind, usize), Self> = BTreeMap::new();
        for record in pairs {
            let record = record?;
            // The journal has the pairs in any order, and these numbers tell which came first.
            let first_number = record.pair * record.games.len() as u64;
            for index in 0..record.games.len() {
                if record.pairing >= MAX_PAIRINGS || is_too_long(&record, index) {
                    continue;
                }
                let key = (SampleKind::of(&record, index, seating), record.pairing);
                if samples
                    .get(&key)
                    .is_none_or(|sample| sample.number > first_number + index as u64)
                {
                    samples.insert(key, Self::of(&record, first_number, index));
                }
            }
        }
        Ok(samples.into_values().collect())
    }

    pub fn is_too_long(&self) -> bool {
        self.opening.len() + self.game.moves.len() > MAX_GAME_BYTES
    }

    pub fn stored(&self) -> StoredGame<'_> {
        StoredGame {
            opening: &self.opening,
            seed: self.seed,
            index_in_pair: self.index_in_pair,
            record: &self.game,
        }
    }

    /// What should have been played in place of each of the `mistakes`.
    pub fn better_moves(&self) -> Vec<BetterMove> {
        let better =
            |mistake: &Mistake| BetterMove { ply: mistake.ply, mv: mistake.better.clone() };
        self.mistakes.iter().map(better).collect()
    }
}

/// Whether the game at `index` of a pair is too long to be shown on a board.
fn is_too_long(record: &PairRecord, index: usize) -> bool {
    record.opening.len() + record.games[index].moves.len() > MAX_GAME_BYTES
}

impl Excerpts {
    pub fn new(summary: &Summary, folder: &Folder, manifest: &Manifest) -> Self {
        let spec = &manifest.spec;
        let points = spec.bar().and_then(|bar| bar.points);
        let empty = match points {
            Some(_) => Histogram::new(points::STEPS, spec.games_per_pair()),
            None => spec.empty_histogram(),
        };
        let mut pairings = BTreeMap::new();
        for index in featured(summary, MAX_PAIRINGS) {
            let games = summary.pairings[index].figures.games;
            if games > 0 {
                let excerpt = PairingExcerpt {
                    history: vec![empty.clone()],
                    samples: BTreeMap::new(),
                    pairs: empty.clone(),
                    games,
                };
                pairings.insert(index, excerpt);
            }
        }

        let review = read_review(summary, folder, manifest);
        let mut mistake_games = BTreeMap::new();
        if let Ok(Some(review)) = &review {
            for mistake in listed_mistakes(review).take(MAX_MISTAKE_GAMES) {
                mistake_games.insert(mistake.game, None);
            }
        }

        let digest = GamesDigest::default();
        Self { pairings, mistake_games, review, digest, seating: spec.seating(), points }
    }

    /// The folder's review, if it is of exactly the games that were added.
    pub(super) fn review(&self) -> Option<&Review> {
        match &self.review {
            Ok(Some(review)) if review.games_digest == self.digest.to_hex() => Some(review),
            _ => None,
        }
    }

    /// Each sample once, in the order in which they get room on the page. The games of the review's
    /// worst moves come first. Every pairing then gets one kind of sample before any gets the next.
    pub fn samples(&self) -> Vec<Sample> {
        let mut samples: Vec<Sample> = Vec::new();
        if let Some(review) = self.review() {
            for sample in self.mistake_games.values().flatten() {
                let mistakes =
                    listed_mistakes(review).filter(|mistake| mistake.game == sample.number);
                samples.push(Sample { mistakes: mistakes.cloned().collect(), ..sample.clone() });
            }
        }
        for kind in SampleKind::ALL {
            let pairings = self.pairings.values();
            samples.extend(pairings.filter_map(|pairing| pairing.samples.get(&kind)).cloned());
        }
        let mut seen = BTreeSet::new();
        samples.retain(|sample| seen.insert(sample.number));
        samples
    }

    /// Why the folder's review is not shown, if it has one.
    pub(super) fn review_note(&self) -> Option<String> {
        let why = match &self.review {
            Err(why) => why,
            Ok(Some(_)) if self.review().is_none() => "the run's games have changed since",
            Ok(_) => return None,
        };
        Some(format!("The review is not shown: {why}. `rungs review` writes it again."))
    }

    /// Takes what the page needs from one pair of the journal.
    pub(in crate::report) fn add(&mut self, entry: &Entry) {
        if let Ok(Some(_)) = self.review {
            self.digest.add(entry.number, &entry.record);
            self.keep_mistake_games(entry);
        }
        if entry.counted {
            self.add_to_pairing(entry);
        }
    }

    fn keep_mistake_games(&mut self, entry: &Entry) {
        for index in 0..entry.record.games.len() {
            if let Some(wanted) = self.mistake_games.get_mut(&(entry.number + index as u64)) {
                *wanted = Some(Sample::of(&entry.record, entry.number, index));
            }
        }
    }

    fn add_to_pairing(&mut self, entry: &Entry) {
        let record = &entry.record;
        let Some(excerpt) = self.pairings.get_mut(&record.pairing) else { return };
        for index in 0..record.games.len() {
            let kind = SampleKind::of(record, index, self.seating);
            let gives_way = |first: &Sample| first.is_too_long() && !is_too_long(record, index);
            if excerpt.samples.get(&kind).is_none_or(gives_way) {
                excerpt.samples.insert(kind, Sample::of(record, entry.number, index));
            }
        }

        match self.points {
            Some(points) => excerpt.pairs.add_between(points.to_score(record.margin(self.seating))),
            None => excerpt.pairs.add_sample(record.sample(self.seating)),
        }
        let pairs_so_far = excerpt.pairs.samples();
        let total_pairs = excerpt.games / record.games.len() as u64;
        let pairs_per_point = total_pairs.div_ceil(MAX_POINTS);
        if pairs_so_far == total_pairs || pairs_so_far.is_multiple_of(pairs_per_point) {
            excerpt.history.push(excerpt.pairs.clone());
        }
    }
}

/// The mistakes of a review that the page lists.
fn listed_mistakes(review: &Review) -> impl Iterator<Item = &Mistake> {
    review.players.iter().flat_map(|player| player.mistakes(MISTAKES_SHOWN))
}

/// The folder's review, if it has one. The error says why that review cannot be shown.
fn read_review(
    summary: &Summary,
    folder: &Folder,
    manifest: &Manifest,
) -> Result<Option<Review>, String> {
    let review = Review::read(folder.path()).map_err(|_| format!("{REVIEW_JSON} is damaged"))?;
    if let Some(review) = &review
        && (review.run_id != manifest.id || review.players.len() != summary.players.len())
    {
        return Err("it is of another run".to_owned());
    }
    Ok(review)
}

/// The sorted indices of at most `most` pairings to show, preferring failures and faults.
pub fn featured(summary: &Summary, most: usize) -> Vec<usize> {
    let priority = |step: &PairingSummary| match step.verdict {
        Some(Verdict::Fail) => 0,
        _ if !step.faults.is_empty() => 1,
        Some(Verdict::Inconclusive) => 2,
        _ if step.figures.games > 0 => 3,
        _ => 4,
    };
    let mut indices: Vec<usize> = (0..summary.pairings.len()).collect();
    indices.sort_by_key(|&at| priority(&summary.pairings[at]));
    indices.truncate(most);
    indices.sort_unstable();
    indices
}
