//! Plays any pair of a spec, as a pure function of its pairing and its index.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::played_game::GameOfPair;
use super::workers::Workers;
use super::{Event, Observer};
use crate::arena::{GameRecord, GameSource, GameSpec, PairRecord, Processes};
use crate::cancel::Cancellation;
use crate::error::{Error, ErrorKind, Result};
use crate::seed::{Purpose, Rng, derive, pair_seed};
use crate::spec::{Openings, Order, PlayerSpec, RunSpec};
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

pub struct PairRunner<'a> {
    pub spec: &'a RunSpec,
    games: GameSource,
    /// The indices of the book's openings, in the order that they are played.
    book_order: Vec<u32>,
    /// For a spec without its book, the openings of the pairs that are to be played, by
    /// [`RunSpec::opening_number`].
    pub openings: BTreeMap<u64, String>,
    /// The pairs that are to be played, if not all.
    pub share: Option<Share>,
}

impl<'a> PairRunner<'a> {
    pub fn new(spec: &'a RunSpec, processes: &Arc<Processes>) -> Result<Self> {
        let count = spec.sources.book.as_ref().map_or(0, |book| book.len());
        let mut book_order = Vec::from_iter(0..count as u32);
        if let Openings::Book { order: Order::Random, .. } = spec.openings {
            Rng::new(derive(spec.seed, Purpose::Book, 0)).shuffle(&mut book_order);
        }
        // A game or a bot may be the caller's own code.
        let games = catch_unwind(AssertUnwindSafe(|| GameSource::new(spec, processes)));
        let games = games.unwrap_or_else(|panic| Err(Error::panicked(&*panic)))?;
        let runner = Self { spec, games, book_order, openings: BTreeMap::new(), share: None };
        runner.check_reachable_openings().map(|()| runner)
    }

    fn check_reachable_openings(&self) -> Result<()> {
        let (spec, GameSource::Refereed(games)) = (self.spec, &self.games) else { return Ok(()) };
        let Some(book) = &spec.sources.book else { return Ok(()) };
        let mut is_seen = vec![false; book.len()];
        let numbers = (0..spec.pairings.len()).flat_map(|pairing| {
            let pairs = spec.max_pairs(pairing).min(book.len() as u64);
            (0..pairs).filter_map(move |pair| spec.opening_number(pairing, pair))
        });
        let indices = numbers.map(|number| self.book_order[number as usize] as usize);
        book.check(
            indices.filter(|&at| !std::mem::replace(&mut is_seen[at], true)),
            games.referee(),
        )
    }

    /// The book's opening of this [`RunSpec::opening_number`].
    pub fn opening(&self, number: u64) -> Option<&str> {
        let Some(book) = &self.spec.sources.book else {
            return self.openings.get(&number).map(String::as_str);
        };
        Some(book.get(self.book_order[number as usize] as usize))
    }

    /// The index of the `nth` of the pairs that it is to play of a pairing.
    pub fn index(&self, pairing: usize, nth: u64) -> u64 {
        self.share.as_ref().map_or(nth, |share| share.pair(pairing, nth))
    }

    pub fn play(&self, pairing: usize, pair: u64, cancel: &Cancellation) -> Result<PairRecord> {
        Ok(self.play_rest((pairing, pair), None, cancel, &|_| {})?)
    }

    /// Plays a pair, or only its second game if the first is given. `observe` is told of each game.
    pub fn play_rest(
        &self,
        key @ (pairing, pair): (usize, u64),
        first_game: Option<GameRecord>,
        cancel: &Cancellation,
        observe: Observer,
    ) -> Result<PairRecord, Box<Unfinished>> {
        let opening = self.spec.opening_number(pairing, pair).and_then(|at| self.opening(at));
        if opening.is_none() && self.spec.openings != Openings::Seed {
            let error =
                Error::broken(format!("the book's opening of pair {} is missing", pair + 1));
            return Err(Box::new(Unfinished { error, first_game }));
        }
        self.play_from(opening, key, first_game, cancel, observe)
    }

    pub fn play_again(&self, stored: &PairRecord, cancel: &Cancellation) -> Result<PairRecord> {
        let from_book = (self.spec.openings != Openings::Seed).then_some(&*stored.opening);
        Ok(self.play_from(from_book, stored.key(), None, cancel, &|_| {})?)
    }

    /// Starts each engine once, so that one that cannot play is found before any game.
    pub fn handshake_all(&self, workers: &Workers) -> Result<()> {
        let GameSource::Refereed(games) = &self.games else { return Ok(()) };
        let engines = self.spec.players.iter().enumerate().filter(|(_, it)| it.engine().is_some());
        let cancel = workers.cancellation();
        let handshake = |(at, player): (usize, &PlayerSpec)| {
            games.handshake(at, &cancel).err().map(|error| error.about(&player.name))
        };
        workers.find_first(engines, handshake)?.map_or(Ok(()), Err)
    }

    /// Under a bar or an SPRT, a game with a crash is played once more, unless it has a clock.
    fn retries_after_failure(&self, pairing: usize) -> bool {
        let engines =
            self.spec.pairings[pairing].seated(0).map(|at| self.spec.players[at].engine());
        self.spec.is_judged() && engines.into_iter().flatten().all(|engine| engine.timing.is_none())
    }

    fn play_from(
        &self,
        from_book: Option<&str>,
        key @ (pairing, pair): (usize, u64),
        mut first_game: Option<GameRecord>,
        cancel: &Cancellation,
        observe: Observer,
    ) -> Result<PairRecord, Box<Unfinished>> {
        let (spec, [a, b]) = (self.spec, self.spec.names(pairing));
        let seed = pair_seed(spec.seed, [a, b], pair);
        let play_both = || {
            let opening = from_book.map_or_else(|| self.games.opening(seed), String::from);
            let play = |game: usize| {
                let (players, opening) = (spec.players_in(pairing, game), opening.as_str());
                let game_spec = GameSpec {
                    id: (spec.games_per_pair() * pair + game as u64) * spec.pairings.len() as u64
                        + pairing as u64,
                    game,
                    opening,
                    players,
                    names: players.map(|player| spec.players[player].name.as_str()),
                    seed,
                    adjudication: &spec.adjudication,
                    retry_after_failure: self.retries_after_failure(pairing),
                };
                self.games.play(&game_spec, cancel).inspect(|record| {
                    observe(Event::GameEnded(GameOfPair {
                        spec,
                        key,
                        game,
                        seed,
                        opening,
                        record,
                    }));
                })
            };
            let stored = first_game.take().filter(|game| game.has_seats(spec.seating().seats()));
            let first = stored.map_or_else(|| play(0), Ok::<_, Error>)?;
            let mut games = vec![first];
            for game in 1..spec.games_per_pair() as usize {
                let played = play(game).inspect_err(|_| first_game = Some(games[0].clone()));
                games.push(played?);
            }
            Ok(PairRecord { pairing, pair, seed, games, opening })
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
