//! Takes the bias of early stopping out of the games of a ladder's run, as the run's own report does.

use std::path::Path;

use crate::analysis::standings::head_to_head;
use crate::error::Result;
use crate::stats::Pentanomial;
use crate::stats::ratings::HeadToHead;
use crate::store::{Manifest, journal};

/// The pairs of a step that stopped early, and what the fit is to take in their place.
pub struct Correction {
    /// The upper rung and the lower.
    pub names: [String; 2],
    pairs: Pentanomial,
    /// As [`HeadToHead::rounds`], from the upper rung's side.
    rounds: [f64; 3],
}

/// A correction for each step of the run in `folder` that needs one.
pub fn corrections(folder: &Path, manifest: &Manifest) -> Result<Vec<Correction>> {
    let mut tallies = manifest.empty_tallies();
    for record in journal::Reader::open(folder, manifest)? {
        let record = record?;
        tallies[record.pairing].add(&record);
    }

    let spec = &manifest.spec;
    let mut corrections = Vec::new();
    for (index, tally) in tallies.iter().enumerate() {
        if let (Some(pairs), Some(score)) = (tally.scores.pentanomial(), tally.unbiased_score()) {
            corrections.push(Correction {
                names: spec.names(index).map(String::from),
                pairs,
                rounds: head_to_head(spec.pairings[index], tally, Some(score)).rounds,
            });
        }
    }
    Ok(corrections)
}

impl Correction {
    /// Replaces the step's pairs among these `games`, if they are all there. `upper` is the number
    /// that the upper rung has in them.
    pub fn apply(&self, games: &mut HeadToHead, upper: usize) {
        let mut pairs = self.pairs;
        let [count, mut total, mut squares] = self.rounds;
        if games.a != upper {
            pairs.reverse();
            squares += count - 2.0 * total;
            total = count - total;
        }
        if games.pairs.iter().zip(&pairs).any(|(all, own)| all < own) {
            return;
        }
        for (all, own) in games.pairs.iter_mut().zip(pairs) {
            *all -= own;
        }
        for (sum, moment) in games.rounds.iter_mut().zip([count, total, squares]) {
            *sum += moment;
        }
    }
}
