//! The score histories and sample games that the page takes from the journal. Their size is
//! bounded, however many games there are.

use std::collections::BTreeMap;

use crate::analysis::{PairingSummary, Summary};
use crate::arena::GameRecord;
use crate::report::entries::Entry;
use crate::spec::Seating;
use crate::stats::points::{self, Points};
use crate::stats::{Counts, Histogram, Verdict};
use crate::store::{Folder, GamesDigest, Manifest, REVIEW_JSON, Review};

/// How many pairings have their evidence drawn and their games sampled.
const MAX_PAIRINGS: usize = 12;

/// About how many points a line of evidence has.
const MAX_POINTS: u64 = 240;

/// A game whose opening and moves take more bytes than this is not used as a sample.
const MAX_GAME_BYTES: usize = 20_000;

/// How many of each player's mistakes are listed, and the most games that are kept to show them.
pub const MISTAKES_SHOWN: usize = 3;
const MAX_MISTAKE_GAMES: usize = 40;

pub struct Excerpts {
    /// By the index of the pairing.
    pub(super) pairings: BTreeMap<usize, PairingExcerpt>,
    /// The games of the review's worst moves, by number.
    pub(super) mistake_games: BTreeMap<u64, Option<Sample>>,
    /// The folder's review, or why it is not of this run.
    review: Result<Option<Review>, String>,
    digest: GamesDigest,
    seating: Seating,
    points: Option<Points>,
}

pub struct PairingExcerpt {
    /// What is judged over time, from before the first pair to after the last.
    pub history: Vec<Histogram>,
    /// The first game that `a` won, lost and drew, and the first forfeit.
    pub samples: [Option<Sample>; 4],
    pairs: Histogram,
    games: u64,
}

pub struct Sample {
    pub number: u64,
    pub pairing: usize,
    /// Its place in its pair.
    pub seating: usize,
    pub opening: String,
    pub game: GameRecord,
}

impl Excerpts {
    pub fn new(summary: &Summary, folder: &Folder, manifest: &Manifest) -> Self {
        let (spec, points) = (&manifest.spec, manifest.spec.bar().and_then(|bar| bar.points));
        let empty = points.map_or(spec.empty_histogram(), |_| {
            Histogram::new(points::STEPS, spec.games_per_pair())
        });
        let blank = |at: usize| PairingExcerpt {
            history: vec![empty.clone()],
            samples: Default::default(),
            pairs: empty.clone(),
            games: summary.pairings[at].figures.games,
        };
        let excerpt = featured(summary, MAX_PAIRINGS).into_iter().map(|at| (at, blank(at)));
        let review = match Review::read(folder.path()) {
            Ok(Some(it))
                if it.run_id != manifest.id || it.players.len() != summary.players.len() =>
            {
                Err("it is of another run".to_owned())
            }
            read => read.map_err(|_| format!("{REVIEW_JSON} is damaged")),
        };
        let players = review.iter().flatten().flat_map(|review| &review.players);
        let mistakes = players.flat_map(|player| player.mistakes(MISTAKES_SHOWN));
        Self {
            pairings: excerpt.filter(|(_, excerpt)| excerpt.games > 0).collect(),
            mistake_games: mistakes.take(MAX_MISTAKE_GAMES).map(|it| (it.game, None)).collect(),
            review,
            digest: GamesDigest::default(),
            seating: spec.seating(),
            points,
        }
    }

    /// The folder's review, if it is of exactly the games that were added.
    pub(super) fn review(&self) -> Option<&Review> {
        self.review.iter().flatten().find(|review| review.games_digest == self.digest.to_hex())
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

    pub(in crate::report) fn add(&mut self, Entry { record, number: first, counted }: &Entry) {
        let sample_of = |seating: usize| {
            let (game, opening) = (&record.games[seating], &record.opening);
            (opening.len() + game.moves.len() <= MAX_GAME_BYTES).then(|| Sample {
                number: first + seating as u64,
                pairing: record.pairing,
                seating,
                opening: opening.clone(),
                game: game.clone(),
            })
        };
        if let Ok(Some(_)) = self.review {
            self.digest.add(*first, record);
            for (seating, number) in (0..record.games.len()).zip(*first..) {
                self.mistake_games.entry(number).and_modify(|game| *game = sample_of(seating));
            }
        }
        let Some(excerpt) = self.pairings.get_mut(&record.pairing).filter(|_| *counted) else {
            return;
        };
        for (seating, game) in record.games.iter().enumerate() {
            let earned = record.standing(self.seating, seating).result;
            let sample = &mut excerpt.samples[if game.forfeit { 3 } else { [1, 2, 0][earned] }];
            if sample.is_none() {
                *sample = sample_of(seating);
            }
        }
        match self.points {
            Some(points) => excerpt.pairs.add_between(points.to_score(record.margin(self.seating))),
            None => excerpt.pairs.add(record.cell(self.seating)),
        }
        let (pairs, total) = (excerpt.pairs.samples(), excerpt.games / record.games.len() as u64);
        if pairs == total || pairs.is_multiple_of(total.div_ceil(MAX_POINTS)) {
            excerpt.history.push(excerpt.pairs.clone());
        }
    }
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
    let mut indices = Vec::from_iter(0..summary.pairings.len());
    indices.sort_by_key(|&at| priority(&summary.pairings[at]));
    indices.truncate(most);
    indices.sort_unstable();
    indices
}
