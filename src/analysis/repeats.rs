//! Which pairs count, and whether the games that count are varied enough for a verdict.
//!
//! Whether a pair counts depends on its inputs alone. Leaving out a pair because its moves repeat
//! would under-weight the likeliest games, and so bias the score.

use std::collections::HashSet;

use crate::arena::PairRecord;
use crate::game_api::outside::seed_of;
use crate::seed::fingerprint;
use crate::spec::RunSpec;

/// A verdict needs this many distinct games, unless most of the games are distinct.
pub const MIN_DISTINCT_GAMES: u64 = 20;

/// Distinct games are counted up to here, which bounds the memory that they take.
const MAX_DISTINCT_GAMES: usize = 1000;

/// The book openings that a pairing has used.
#[derive(Clone, Debug)]
pub struct PlayedOpenings {
    /// `None` without a book: every pair then has a fresh seed, and counts.
    digests: Option<HashSet<u64>>,
    /// Whether the opening alone decides a pair, because both players are deterministic.
    is_only_input: bool,
}

impl PlayedOpenings {
    pub fn new(spec: &RunSpec, pairing: usize) -> Self {
        Self {
            digests: spec.openings.is_book().then(HashSet::new),
            is_only_input: spec.opening_is_only_input(pairing),
        }
    }

    /// Records the next pair's opening, and returns whether the pair counts. A pair counts unless
    /// all of its inputs are the same as an earlier pair's.
    pub fn admit(&mut self, opening: &str) -> bool {
        let Some(seen) = &mut self.digests else { return true };
        let is_new = seen.insert(fingerprint([opening]));
        is_new || !self.is_only_input
    }

    /// How many different openings of the book were played, if there is a book.
    pub fn count(&self) -> Option<u64> {
        self.digests.as_ref().map(|seen| seen.len() as u64)
    }
}

/// How many of the games between two players differ from each other.
#[derive(Clone, Debug, Default)]
pub struct Variety {
    digests: HashSet<u64>,
    /// The games whose moves are known.
    games: u64,
}

impl Variety {
    /// Records the games of a pair, and returns whether either may be new.
    pub fn add_pair(&mut self, record: &PairRecord) -> bool {
        if !record.has_moves() {
            return true;
        }
        let mut has_new_game = false;
        for (game, letter) in record.games.iter().zip('a'..) {
            // An outside referee may make the same opening of every seed.
            let is_seed = !game.movers.is_empty() && seed_of(&record.opening).is_some();
            let opening = if is_seed { "" } else { &record.opening };
            // The game's letter within its pair stands for who starts.
            let mut buffer = [0; 4];
            let starter = letter.encode_utf8(&mut buffer);
            has_new_game |= self.add_game([starter, opening, &game.moves]);
        }
        has_new_game
    }

    /// Records a game, identified by who starts, its opening and its moves, and returns whether it
    /// may be new.
    pub fn add_game(&mut self, game: [&str; 3]) -> bool {
        self.games += 1;
        if self.digests.len() >= MAX_DISTINCT_GAMES {
            return true;
        }
        self.digests.insert(fingerprint(game))
    }

    /// The number of distinct games, if at least half of the games only repeat those.
    pub fn distinct_if_few(&self) -> Option<u64> {
        let distinct = self.digests.len() as u64;
        let are_few = self.digests.len() < MAX_DISTINCT_GAMES && 2 * distinct <= self.games;
        (are_few && distinct > 0).then_some(distinct)
    }

    /// Whether there are too few distinct games for a verdict.
    pub fn is_insufficient(&self) -> bool {
        self.distinct_if_few().is_some_and(|distinct| distinct < MIN_DISTINCT_GAMES)
    }
}
