//! Who plays each game of a tournament, with which colour and from which opening.

use crate::game_api::START;
use crate::run::ScheduledGame;
use crate::seed::pair_seed;
use crate::spec::RunSpec;

/// When the next opening is taken from the book.
///
/// The `Debug` text is part of [`Order::identity`], which `-config` files store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpeningPolicy {
    /// fastchess's only policy: for each encounter, from the book's first `rounds` openings.
    Fastchess,
    /// After this many games, and whenever the players change.
    Repeat(u64),
    /// Whenever the players change.
    Encounter,
    /// Whenever the PGN tag `Round` changes.
    Round,
}

/// The order of the games, which are numbered from 0.
///
/// In each round, each pairing in turn has an *encounter* of `games_per_encounter` games.
pub struct Order {
    pub games_per_encounter: u64,
    pub rounds: u64,
    /// The number of pairings.
    pub pairings: u64,
    /// How many encounters in a row have the same PGN tag `Round`. In a round robin of cutechess, those
    /// are the encounters in which each player has one opponent.
    pub encounters_per_round_tag: u64,
    pub policy: OpeningPolicy,
    /// Whether the players swap colours from game to game.
    pub swaps: bool,
    /// Whether the colours start the other way round.
    pub is_reversed: bool,
    /// The indexes of the book's openings, in the order that they are taken. Empty without a book.
    pub book_order: Vec<u32>,
    /// The index in the book's file of the opening that is taken first.
    pub first_opening: Option<u32>,
    /// Whether the book's file has no more openings than the tournament has rounds.
    pub has_short_book: bool,
}

impl Order {
    /// The number of games in the whole tournament.
    pub fn games(&self) -> u64 {
        self.games_per_encounter * self.rounds * self.pairings
    }

    /// The number of a game's encounter, counted over all rounds.
    pub fn encounter(&self, game: u64) -> u64 {
        game / self.games_per_encounter
    }

    /// The index of a game's pairing.
    pub fn pairing(&self, game: u64) -> usize {
        (self.encounter(game) % self.pairings) as usize
    }

    fn round(&self, game: u64) -> u64 {
        self.encounter(game) / self.pairings
    }

    /// The value of the PGN tag `Round`.
    pub fn round_tag(&self, game: u64) -> u64 {
        self.encounter(game) / self.encounters_per_round_tag + 1
    }

    /// What must stay the same for a tournament to be resumed. The number of rounds may grow.
    pub fn identity(&self) -> String {
        let Self { games_per_encounter, policy, swaps, is_reversed, first_opening, .. } = self;
        format!("{games_per_encounter} {policy:?} {swaps} {is_reversed} {first_opening:?}")
    }

    /// The indexes in the book of the openings that the tournament can come to.
    pub fn openings_reached(&self) -> impl Iterator<Item = usize> + Clone {
        let last = self.opening_number(self.games() - 1).max(self.rounds - 1);
        self.book_order.iter().take(last as usize + 1).map(|&index| index as usize)
    }

    /// The players, the opening and the seed of a game.
    pub fn game<'a>(&self, game: u64, spec: &'a RunSpec) -> ScheduledGame<'a> {
        let pairing = self.pairing(game);

        // fastchess goes round a book of no more openings than rounds without starting it again.
        let opening_number = match self.policy {
            OpeningPolicy::Fastchess if self.has_short_book => self.encounter(game),
            _ => self.opening_number(game),
        };
        let opening = match &spec.sources.book {
            Some(book) => {
                let index = self.book_order[opening_number as usize % self.book_order.len()];
                book.get(index as usize)
            }
            None => START,
        };

        ScheduledGame {
            players: spec.pairings[pairing].seated(usize::from(self.is_swapped(game))),
            opening,
            seed: pair_seed(spec.seed, spec.names(pairing), opening_number),
        }
    }

    /// How many openings are taken before that of `game`.
    fn opening_number(&self, game: u64) -> u64 {
        let encounter = self.encounter(game);
        let players_never_change = self.pairings == 1;
        match self.policy {
            OpeningPolicy::Fastchess => encounter % self.rounds,
            OpeningPolicy::Repeat(times) if players_never_change => game / times,
            OpeningPolicy::Repeat(times) => {
                let openings_per_encounter = self.games_per_encounter.div_ceil(times);
                let game_in_encounter = game % self.games_per_encounter;
                encounter * openings_per_encounter + game_in_encounter / times
            }
            OpeningPolicy::Encounter if players_never_change => 0,
            OpeningPolicy::Encounter => encounter,
            OpeningPolicy::Round => self.round_tag(game) - 1,
        }
    }

    /// Whether the pairing's second player has White. fastchess swaps in every second game of the
    /// tournament, and cutechess in every second game of a pairing.
    fn is_swapped(&self, game: u64) -> bool {
        let earlier_games = match self.policy {
            OpeningPolicy::Fastchess => game,
            _ => self.round(game) * self.games_per_encounter + game % self.games_per_encounter,
        };
        let is_swapped = self.swaps && earlier_games % 2 == 1;

        // cutechess reverses a pairing anew each time that it comes back to it from another.
        let is_reversed_back = self.policy != OpeningPolicy::Fastchess
            && self.pairings > 1
            && self.round(game) % 2 == 1;
        is_swapped != (self.is_reversed && !is_reversed_back)
    }
}
