//! Who plays each game, with which colour and from which opening.

use rand_mt::Mt64;

use super::Tool;
use super::arguments::Arguments;
use crate::error::{Error, Result};
use crate::game_api::START;
use crate::run::ScheduledGame;
use crate::seed::pair_seed;
use crate::spec::RunSpec;

const MAX_ROUNDS: u64 = i32::MAX as u64;
/// The rounds of an SPRT under `-rounds 0`.
const SPRT_ROUNDS: u64 = 500_000;

/// When the next opening is taken.
#[derive(Clone, Copy, Debug)]
enum Policy {
    /// For each encounter, from the book's first `rounds` openings.
    Fastchess,
    /// After so many games, and whenever the players change.
    Repeat(u64),
    /// Whenever the players change.
    Encounter,
    Round,
}

/// Games are numbered from 0. In each round, each pairing in turn has an *encounter* of some games.
pub struct Order {
    pub games_per_encounter: u64,
    rounds: u64,
    pairings: u64,
    policy: Policy,
    swaps: bool,
    is_reversed: bool,
    /// The indices of the book's openings, in the order that they are taken. Empty without a book.
    book: Vec<u32>,
}

impl Order {
    pub fn read(arguments: &mut Arguments, spec: &mut RunSpec) -> Result<Self> {
        let (games_per_encounter, rounds) = read_counts(arguments)?;
        let keys = ["file", "format", "order", "plies", "start", "policy"];
        let (table, mut book) = (arguments.table("-openings", &keys)?, Vec::new());
        if let Some(openings) = &spec.sources.book {
            book.extend(0..openings.len() as u32);
            if table.choice("order", "sequential", &[("sequential", false), ("random", true)])? {
                shuffle(&mut book, spec.seed);
            }
            let start = table.count("start", 1..=u64::MAX)?.unwrap_or(1) - 1;
            book.rotate_left((start % openings.len() as u64) as usize);
        }
        let policy = if arguments.tool == Tool::Fastchess {
            table.choice("policy", "round", &[("round", Policy::Fastchess)])?
        } else {
            let times = arguments.count("-repeat", 1..=MAX_ROUNDS)?;
            let repeat =
                Policy::Repeat(times.unwrap_or(if arguments.has("-repeat") { 2 } else { 1 }));
            table.choice(
                "policy",
                "default",
                &[("default", repeat), ("encounter", Policy::Encounter), ("round", Policy::Round)],
            )?
        };
        let (swaps, is_reversed) = (!arguments.has("-noswap"), arguments.has("-reverse"));
        let pairings = spec.pairings.len() as u64;
        if games_per_encounter.saturating_mul(rounds).saturating_mul(pairings) > 1 << 53 {
            return Err(Error::input("that is too many games").help("lower -rounds or -games"));
        }
        let order =
            Self { games_per_encounter, rounds, pairings, policy, swaps, is_reversed, book };
        if let Some(openings) = &spec.sources.book {
            let reached = order
                .book
                .iter()
                .take(order.opening_number(order.games() - 1).max(rounds - 1) as usize + 1);
            openings.check(reached.map(|&at| at as usize), &*spec.referee()?)?;
        }
        Ok(order)
    }

    pub fn games(&self) -> u64 {
        self.games_per_encounter * self.rounds * self.pairings
    }

    /// Counted over all rounds.
    pub fn encounter(&self, game: u64) -> u64 {
        game / self.games_per_encounter
    }

    pub fn pairing(&self, game: u64) -> usize {
        (self.encounter(game) % self.pairings) as usize
    }

    /// The value of the tag `Round`.
    pub fn round(&self, game: u64) -> u64 {
        1 + self.encounter(game)
            / if let Policy::Fastchess = self.policy { 1 } else { self.pairings }
    }

    /// What must stay the same for a run to be resumed. The rounds may grow.
    pub fn identity(&self) -> String {
        let Self { games_per_encounter, policy, swaps, is_reversed, .. } = self;
        format!("{games_per_encounter} {policy:?} {swaps} {is_reversed} {:?}", self.book.first())
    }

    fn opening_number(&self, game: u64) -> u64 {
        let (encounter, games) = (self.encounter(game), self.games_per_encounter);
        match (self.policy, self.pairings) {
            (Policy::Fastchess, _) => encounter % self.rounds,
            (Policy::Repeat(times), 1) => game / times,
            (Policy::Repeat(times), _) => encounter * games.div_ceil(times) + game % games / times,
            (Policy::Encounter, 1) => 0,
            (Policy::Encounter, _) => encounter,
            (Policy::Round, _) => encounter / self.pairings,
        }
    }

    pub fn game<'a>(&self, game: u64, spec: &'a RunSpec) -> ScheduledGame<'a> {
        let (pairing, games) = (self.pairing(game), self.games_per_encounter);
        // fastchess swaps in every second game, and cutechess in every second game of a pairing.
        let count = match self.policy {
            Policy::Fastchess => game,
            _ => self.encounter(game) / self.pairings * games + game % games,
        };
        let is_swapped = (self.swaps && count % 2 == 1) != self.is_reversed;
        let number = match self.policy {
            Policy::Fastchess if self.book.len() as u64 <= self.rounds => self.encounter(game),
            _ => self.opening_number(game),
        };
        let opening = spec
            .sources
            .book
            .as_ref()
            .map(|book| book.get(self.book[number as usize % self.book.len()] as usize));
        ScheduledGame {
            players: spec.pairings[pairing].seated(is_swapped.into()),
            opening: opening.unwrap_or(START),
            seed: pair_seed(spec.seed, spec.names(pairing), number),
        }
    }
}

/// The games of an encounter, and the rounds.
fn read_counts(arguments: &mut Arguments) -> Result<(u64, u64)> {
    let rounds = match arguments.count("-rounds", 0..=MAX_ROUNDS)? {
        Some(0) if arguments.has("-sprt") => Some(SPRT_ROUNDS),
        Some(0) => {
            return Err(Error::input("`-rounds 0` plays no game").help("raise it, or add -sprt"));
        }
        rounds => rounds,
    };
    let games = arguments.count("-games", 1..=MAX_ROUNDS)?;
    if arguments.tool == Tool::Cutechess {
        return Ok((games.unwrap_or(1), rounds.unwrap_or(1)));
    }
    // `-repeat` is another way to write `-games`, and the later one counts.
    let last = arguments.given.iter().rfind(|(name, _)| ["-games", "-repeat"].contains(name));
    let games = if let Some(("-repeat", _)) = last {
        arguments.count("-repeat", 1..=MAX_ROUNDS)?
    } else {
        games
    };
    match (games.unwrap_or(2), rounds.unwrap_or(2)) {
        (games @ ..=2, rounds) | (rounds, games @ ..=2) => Ok((games, rounds)),
        _ => Err(Error::input("a round of fastchess has at most 2 games")
            .help("give -games 2, and raise -rounds")),
    }
}

/// The order that fastchess gives for the same seed. Workers that share out a book by `start` rely on
/// all having the same.
fn shuffle(indices: &mut [u32], seed: u64) {
    let mut rng = Mt64::new(seed);
    for at in 0..indices.len().saturating_sub(1) {
        let left = (indices.len() - at) as u64;
        indices.swap(at, at + (rng.next_u64() % left) as usize);
    }
}
