//! Plays any pair of a plan, as a pure function of its pairing and its index.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Workers;
use crate::cancel::Cancellation;
use crate::error::{Error, ErrorKind, Result};
use crate::play::{Arena, GameRecord, GameSpec, PairRecord};
use crate::seed::{Purpose, Rng, derive, pair_seed};
use crate::spec::{Book, Openings, Order, PlayerSpec, RunSpec};
use crate::store::Share;

/// Why a pair was not played out, with its first game if that was.
pub struct Unfinished {
    pub error: Error,
    pub first_game: Option<GameRecord>,
}

impl From<Box<Unfinished>> for Error {
    fn from(unfinished: Box<Unfinished>) -> Self {
        unfinished.error
    }
}

pub struct Stage<'a> {
    pub declared: &'a RunSpec,
    arena: &'a dyn Arena,
    /// The book, with the order that its openings are played in.
    book: Option<(&'a Book, Vec<u32>)>,
    /// In place of the book, its openings of the pairs that are to be played.
    openings: BTreeMap<u64, String>,
    /// The pairs that are to be played, if not all.
    share: Option<Share>,
}

impl<'a> Stage<'a> {
    /// A stage without the plan's `book` can only play stored pairs again.
    pub fn new(declared: &'a RunSpec, arena: &'a dyn Arena, book: Option<&'a Book>) -> Self {
        let book = book.map(|book| {
            let mut order: Vec<u32> = (0..book.len() as u32).collect();
            if let Openings::Book { order: Order::Random, .. } = declared.openings {
                Rng::new(derive(declared.seed, Purpose::Book, 0)).shuffle(&mut order);
            }
            (book, order)
        });
        Self { declared, arena, book, openings: BTreeMap::new(), share: None }
    }

    pub fn sharing(self, share: Share) -> Self {
        Self { share: Some(share), ..self }
    }

    pub fn with_openings(self, openings: BTreeMap<u64, String>) -> Self {
        Self { openings, ..self }
    }

    /// The book's opening of a pair, in any pairing.
    pub fn opening(&self, pair: u64) -> Option<&str> {
        let from_book = |(book, order): &(&'a Book, Vec<u32>)| {
            book.get(order[(pair % order.len() as u64) as usize] as usize)
        };
        self.book.as_ref().map(from_book).or_else(|| self.openings.get(&pair).map(String::as_str))
    }

    /// The index of the `nth` of the pairs that it has of a pairing.
    pub fn index(&self, pairing: usize, nth: u64) -> u64 {
        self.share.as_ref().map_or(nth, |share| share.pair(pairing, nth))
    }

    pub fn play(&self, pairing: usize, pair: u64, cancel: &Cancellation) -> Result<PairRecord> {
        Ok(self.play_rest(pairing, pair, None, cancel)?)
    }

    /// Plays a pair, or only its second game if the first is given.
    pub fn play_rest(
        &self,
        pairing: usize,
        pair: u64,
        first_game: Option<GameRecord>,
        cancel: &Cancellation,
    ) -> Result<PairRecord, Box<Unfinished>> {
        let opening = self.opening(pair);
        if opening.is_none() && self.declared.openings != Openings::Seed {
            let error =
                Error::broken(format!("the book's opening of pair {} is missing", pair + 1));
            return Err(Box::new(Unfinished { error, first_game }));
        }
        self.play_from(opening, (pairing, pair), first_game, cancel)
    }

    pub fn play_again(&self, stored: &PairRecord, cancel: &Cancellation) -> Result<PairRecord> {
        let from_book = (self.declared.openings != Openings::Seed).then_some(&*stored.opening);
        Ok(self.play_from(from_book, stored.key(), None, cancel)?)
    }

    /// Where a verdict is at stake, a crash forfeits only if it recurs. On a clock it need not.
    fn has_second_chance(&self, pairing: usize) -> bool {
        let engines =
            self.declared.pairings[pairing].seated(0).map(|at| self.declared.players[at].engine());
        self.declared.is_judged()
            && engines.into_iter().flatten().all(|engine| engine.timing.is_none())
    }

    /// Starts each engine once, so that one that cannot play is found before any game.
    pub fn greet_all(&self, workers: &Workers) -> Result<()> {
        let engines =
            self.declared.players.iter().enumerate().filter(|(_, p)| p.engine().is_some());
        let cancel = workers.cancel();
        let greet = |(at, player): (usize, &PlayerSpec)| {
            self.arena.greet(at, &cancel).err().map(|error| error.about(&player.name))
        };
        workers.find_first(engines, greet)?.map_or(Ok(()), Err)
    }

    fn play_from(
        &self,
        from_book: Option<&str>,
        (pairing, pair): (usize, u64),
        mut first_game: Option<GameRecord>,
        cancel: &Cancellation,
    ) -> Result<PairRecord, Box<Unfinished>> {
        let [a, b] = self.declared.names(pairing);
        let seed = pair_seed(self.declared.seed, [a, b], pair);
        let play_both = || {
            let opening = from_book.map_or_else(|| self.arena.opening(seed), String::from);
            let game = |game: usize| {
                let players = self.declared.pairings[pairing].seated(game);
                let names = players.map(|player| self.declared.players[player].name.as_str());
                let id =
                    (2 * pair + game as u64) * self.declared.pairings.len() as u64 + pairing as u64;
                let (adjudication, second_chance) =
                    (&self.declared.adjudication, self.has_second_chance(pairing));
                let opening = &opening;
                self.arena.play(
                    &GameSpec { id, opening, players, names, seed, adjudication, second_chance },
                    cancel,
                )
            };
            let first = first_game.take().map_or_else(|| game(0), Ok)?;
            match game(1) {
                Ok(second) => {
                    Ok(PairRecord { pairing, pair, seed, games: [first, second], opening })
                }
                Err(error) => {
                    first_game = Some(first);
                    Err(error)
                }
            }
        };
        // A game or a bot may be the caller's own code.
        let played = catch_unwind(AssertUnwindSafe(play_both));
        let played = played.unwrap_or_else(|panic| Err(Error::panicked(&*panic)));
        played.map_err(|error| {
            let error = match error.kind() {
                ErrorKind::Interrupted => error,
                _ => error.context(format!("pair {} of `{a}` against `{b}`", pair + 1)),
            };
            Box::new(Unfinished { error, first_game })
        })
    }
}
