//! What is kept of one run in order to compare it with another: its tallies, and a digest of each
//! pair.

use crate::analysis::{End, Tally};
use crate::arena::PairRecord;
use crate::seed::fingerprint;
use crate::spec::RunSpec;
use crate::store::Manifest;
use crate::text::composed;

/// The data of one run that is needed to compare it with another.
pub struct Trace {
    pub spec: RunSpec,
    pub tallies: Vec<Tally>,
    /// How many pairs each pairing plays whatever their results.
    pub certain_pairs: u64,
    /// Each pairing's pairs, in index order.
    pub pairs: Vec<Vec<PairDigest>>,
}

#[derive(Clone, Copy)]
pub struct PairDigest {
    /// A hash of the pair's opening, moves and results.
    pub digest: u64,
    /// The half points of `a`, unless the pair does not count.
    pub earned: Option<u16>,
}

/// Where a run has the games of two given players.
#[derive(Clone, Copy)]
pub struct FoundPairing {
    pub index: usize,
    /// Whether the pairing lists the two players in reverse order.
    pub is_reversed: bool,
}

impl Trace {
    pub fn new(manifest: &Manifest) -> Self {
        let tallies = manifest.empty_tallies();
        let certain_pairs = tallies.iter().map(Tally::certain_pairs).min().unwrap_or(0);
        let pairs = vec![Vec::new(); tallies.len()];
        Self { spec: manifest.spec.clone(), tallies, certain_pairs, pairs }
    }

    /// Adds a pairing's next pair. Pairs after the pairing has stopped are ignored.
    pub fn add(&mut self, record: &PairRecord) {
        let tally = &mut self.tallies[record.pairing];
        if tally.end.is_some() || record.pair != tally.played {
            return;
        }
        let games_before = tally.games();
        tally.add(record);
        let counts = tally.games() > games_before;
        self.pairs[record.pairing].push(PairDigest {
            digest: digest(record),
            earned: counts.then_some(record.cell(self.spec.seating()) as u16),
        });
    }

    /// The pairing of the two players with these `names`, in either order.
    pub fn find(&self, names: [&str; 2]) -> Option<FoundPairing> {
        let [a, b] = names.map(composed);
        for index in 0..self.tallies.len() {
            let [first, second] = self.spec.names(index).map(composed);
            if (first == a && second == b) || (first == b && second == a) {
                return Some(FoundPairing { index, is_reversed: first != a });
            }
        }
        None
    }

    /// Whether a pairing has games, and not so many forfeits that they say nothing of strength.
    pub fn has_evidence(&self, pairing: usize) -> bool {
        let tally = &self.tallies[pairing];
        tally.games() > 0 && tally.end != Some(End::TooManyForfeits)
    }

    /// Whether a pairing has enough distinct games to be judged.
    pub fn is_varied(&self, pairing: usize) -> bool {
        !self.tallies[pairing].variety.is_insufficient()
    }

    /// How many of the steps in `spec` have usable games in this run.
    pub fn comparable_steps(&self, spec: &RunSpec) -> usize {
        let found = (0..spec.pairings.len()).filter_map(|step| self.find(spec.names(step)));
        found.filter(|found| self.has_evidence(found.index) && self.is_varied(found.index)).count()
    }
}

fn digest(record: &PairRecord) -> u64 {
    let moves: Vec<&str> = record.games.iter().map(|game| &*game.moves).collect();
    let results: Vec<String> =
        record.games.iter().map(|game| format!("{:?}", game.scores.0)).collect();
    fingerprint([&*record.opening, &moves.join(","), &results.join(",")])
}
