//! The score histories and sample games that the page takes from the journal. Their size is
//! bounded, however many games there are.

use std::collections::BTreeMap;

use crate::analysis::{PairingSummary, Summary};
use crate::play::GameRecord;
use crate::report::entries::Entry;
use crate::stats::{self, Pentanomial, Verdict};

/// How many pairings have their evidence drawn and their games sampled.
const MAX_PAIRINGS: usize = 12;

/// About how many points a line of evidence has.
const MAX_POINTS: u64 = 240;

/// A game whose opening and moves take more bytes than this is not used as a sample.
const MAX_GAME_BYTES: usize = 20_000;

/// By the index of the pairing.
pub struct Excerpts(pub(super) BTreeMap<usize, PairingExcerpt>);

pub struct PairingExcerpt {
    /// The pentanomial over time, from before the first pair to after the last.
    pub history: Vec<Pentanomial>,
    /// The first game that `a` won, lost and drew, and the first forfeit.
    pub samples: [Option<Sample>; 4],
    pairs: Pentanomial,
    games: u64,
}

pub struct Sample {
    pub number: u64,
    /// Game 0 or 1 of its pair.
    pub seating: usize,
    pub opening: String,
    pub game: GameRecord,
}

impl Excerpts {
    pub fn new(summary: &Summary) -> Self {
        let blank = |at: usize| PairingExcerpt {
            history: vec![[0; 5]],
            samples: Default::default(),
            pairs: [0; 5],
            games: summary.pairings[at].figures.games,
        };
        let excerpt = featured(summary, MAX_PAIRINGS).into_iter().map(|at| (at, blank(at)));
        Self(excerpt.filter(|(_, excerpt)| excerpt.games > 0).collect())
    }

    pub(in crate::report) fn add(&mut self, Entry { record, numbers, counted }: &Entry) {
        let Some(excerpt) = self.0.get_mut(&record.pairing).filter(|_| *counted) else { return };
        let mut half_points = 0;
        for (seating, game) in record.games.iter().enumerate() {
            let earned = game.winner().half_points(seating);
            half_points += earned;
            let sample = &mut excerpt.samples[if game.forfeit { 3 } else { [1, 2, 0][earned] }];
            if sample.is_none() && record.opening.len() + game.moves.len() <= MAX_GAME_BYTES {
                let (number, opening) = (numbers[seating], record.opening.clone());
                *sample = Some(Sample { number, seating, opening, game: game.clone() });
            }
        }
        excerpt.pairs[half_points] += 1;
        let (games, stride) =
            (stats::games(&excerpt.pairs), excerpt.games.div_ceil(2 * MAX_POINTS));
        if games == excerpt.games || games.is_multiple_of(2 * stride) {
            excerpt.history.push(excerpt.pairs);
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
