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

/// Why a pair was not played to its end, with its first game if that game was finished.
pub struct Unfinished {
    pub error: Error,
    pub first_game: Option<GameRecord>,
}

impl From<Box<Unfinished>> for Error {
    fn from(unfinished: Box<Unfinished>) -> Self {
        unfinished.error
    }
}

/// Plays the pairs of one spec. A pair's `key` is its pairing, and its index within that pairing.
pub struct PairRunner<'a> {
    pub spec: &'a RunSpec,
    games: GameSource,
    processes: Arc<Processes>,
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
        let mut book_order: Vec<u32> = (0..count as u32).collect();
        if let Openings::Book { order: Order::Random, .. } = spec.openings {
            Rng::new(derive(spec.seed, Purpose::Book, 0)).shuffle(&mut book_order);
        }
        let games = catch_panic(|| GameSource::new(spec, processes))?;
        let runner = Self {
            spec,
            games,
            processes: Arc::clone(processes),
            book_order,
            openings: BTreeMap::new(),
            share: None,
        };
        runner.check_reachable_openings()?;
        Ok(runner)
    }

    /// Refuses the book if an opening that the run could reach cannot be played.
    fn check_reachable_openings(&self) -> Result<()> {
        let spec = self.spec;
        let GameSource::Refereed(games) = &self.games else { return Ok(()) };
        let Some(book) = &spec.sources.book else { return Ok(()) };

        // These iterators are lazy, since most books need only a few openings checked, or none.
        let numbers = (0..spec.pairings.len()).flat_map(|pairing| {
            let pairs = spec.max_pairs(pairing).min(book.len() as u64);
            (0..pairs).filter_map(move |pair| spec.opening_number(pairing, pair))
        });
        let indices = numbers.map(|number| self.book_order[number as usize] as usize);
        let mut is_seen = vec![false; book.len()];
        let distinct_indices = indices.filter(|&index| {
            let is_new = !is_seen[index];
            is_seen[index] = true;
            is_new
        });
        book.check(distinct_indices, games.referee())
    }

    /// The book's opening of this [`RunSpec::opening_number`].
    pub fn opening(&self, number: u64) -> Option<&str> {
        let Some(book) = &self.spec.sources.book else {
            return self.openings.get(&number).map(String::as_str);
        };
        Some(book.get(self.book_order[number as usize] as usize))
    }

    /// The index within a pairing of the `nth` pair that is to be played here. Without a `share`,
    /// that is `nth` itself.
    pub fn index(&self, pairing: usize, nth: u64) -> u64 {
        self.share.as_ref().map_or(nth, |share| share.pair(pairing, nth))
    }

    pub fn play(&self, pairing: usize, pair: u64, cancel: &Cancellation) -> Result<PairRecord> {
        Ok(self.play_rest((pairing, pair), None, cancel, &|_| {})?)
    }

    /// Plays a pair, or only its second game if the first is given. `observe` is told of each game.
    pub fn play_rest(
        &self,
        key: (usize, u64),
        first_game: Option<GameRecord>,
        cancel: &Cancellation,
        observe: Observer,
    ) -> Result<PairRecord, Box<Unfinished>> {
        match self.book_opening(key) {
            Ok(opening) => self.play_from(opening, key, first_game, cancel, observe),
            Err(error) => Err(Box::new(Unfinished { error, first_game })),
        }
    }

    /// A pair's opening, if the run has a book.
    fn book_opening(&self, (pairing, pair): (usize, u64)) -> Result<Option<&str>> {
        let Some(number) = self.spec.opening_number(pairing, pair) else { return Ok(None) };
        match self.opening(number) {
            Some(opening) => Ok(Some(opening)),
            None => {
                Err(Error::broken(format!("the book's opening of pair {} is missing", pair + 1)))
            }
        }
    }

    /// Plays the first game of a pairing by itself. The game is not part of the results.
    pub fn play_first_game(&self, pairing: usize, cancel: &Cancellation) -> Result<GameRecord> {
        let key = (pairing, 0);
        let seed = self.seed(key);
        let from_book = self.book_opening(key)?;
        self.within_pair(key, || {
            let opening = self.opening_of(seed, from_book);
            self.games.play(&self.game_spec(key, seed, 0, &opening), cancel)
        })
    }

    /// Plays a stored pair again. A book's opening is taken from the record, so no book is needed.
    pub fn play_again(&self, stored: &PairRecord, cancel: &Cancellation) -> Result<PairRecord> {
        let from_book = self.spec.openings.is_book().then_some(&*stored.opening);
        Ok(self.play_from(from_book, stored.key(), None, cancel, &|_| {})?)
    }

    /// Ends the idle programs, so that the next game is played by new processes.
    pub fn restart_programs(&self) {
        self.processes.shut_down();
    }

    /// Starts each engine once, so that one that cannot play is found before any game.
    pub fn handshake_all(&self, workers: &Workers) -> Result<()> {
        let GameSource::Refereed(games) = &self.games else { return Ok(()) };
        let engines =
            self.spec.players.iter().enumerate().filter(|(_, player)| player.engine().is_some());
        let cancel = workers.cancellation();
        let handshake = |(index, player): (usize, &PlayerSpec)| {
            games.handshake(index, &cancel).err().map(|error| error.about(&player.name))
        };
        match workers.find_first(engines, handshake)? {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    /// Plays a game. If the candidate of a check forfeits it by a fault, finds out whether the
    /// fault recurs.
    fn play_game(&self, game: &GameSpec, cancel: &Cancellation) -> Result<GameRecord> {
        let mut record = self.games.play(game, cancel)?;
        let seat_of_candidate = game.game % 2;
        if self.spec.fails_on_recurring_fault() && record.has_fault_of(seat_of_candidate) {
            // After a crash or a hang, the game that was just played is already a second try.
            let is_second_try = game.retry_after_failure && record.termination.may_be_transient();
            record.fault_recurred =
                is_second_try || self.games.play(game, cancel)?.has_fault_of(seat_of_candidate);
        }
        Ok(record)
    }

    fn play_from(
        &self,
        from_book: Option<&str>,
        key: (usize, u64),
        first_game: Option<GameRecord>,
        cancel: &Cancellation,
        observe: Observer,
    ) -> Result<PairRecord, Box<Unfinished>> {
        let spec = self.spec;
        let seed = self.seed(key);
        let mut games = Vec::with_capacity(spec.games_per_pair() as usize);
        if let Some(game) = first_game
            && game.has_seats(spec.seating().seats())
        {
            games.push(game);
        }

        let played = self.within_pair(key, || {
            let opening = self.opening_of(seed, from_book);
            for game in games.len()..spec.games_per_pair() as usize {
                let record = self.play_game(&self.game_spec(key, seed, game, &opening), cancel)?;
                let ended =
                    GameOfPair { spec, key, game, seed, opening: &opening, record: &record };
                observe(Event::GameEnded(ended));
                games.push(record);
            }
            Ok(opening)
        });
        let (pairing, pair) = key;
        match played {
            Ok(opening) => Ok(PairRecord { pairing, pair, seed, games, opening }),
            Err(error) => Err(Box::new(Unfinished { error, first_game: games.into_iter().next() })),
        }
    }

    fn seed(&self, (pairing, pair): (usize, u64)) -> u64 {
        pair_seed(self.spec.seed, self.spec.names(pairing), pair)
    }

    /// The opening from the book, or else the usual start or the one generated from the pair's `seed`.
    fn opening_of(&self, seed: u64, from_book: Option<&str>) -> String {
        match from_book {
            Some(opening) => opening.to_owned(),
            None if self.spec.openings == Openings::Start => self.games.usual_start(seed),
            None => self.games.opening(seed),
        }
    }

    fn game_spec<'g>(
        &'g self,
        key: (usize, u64),
        seed: u64,
        game: usize,
        opening: &'g str,
    ) -> GameSpec<'g> {
        let spec = self.spec;
        let (pairing, pair) = key;
        let players = spec.players_in(pairing, game);
        let game_of_pairing = spec.games_per_pair() * pair + game as u64;
        GameSpec {
            id: game_of_pairing * spec.pairings.len() as u64 + pairing as u64,
            game,
            opening,
            players,
            names: players.map(|player| spec.players[player].name.as_str()),
            seed,
            adjudication: &spec.adjudication,
            retry_after_failure: spec.retries_after_failure(pairing),
        }
    }

    /// Runs `play`, and names the pair in its error or its panic.
    fn within_pair<T>(&self, key: (usize, u64), play: impl FnOnce() -> Result<T>) -> Result<T> {
        let error = match catch_panic(play) {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        if error.kind() == ErrorKind::Interrupted {
            return Err(error);
        }
        let (pairing, pair) = key;
        let [a, b] = self.spec.names(pairing);
        Err(error.context(format!("pair {} of `{a}` against `{b}`", pair + 1)))
    }
}

/// Runs `work`, and turns a panic into an error, since a game or a bot may be the caller's own code.
fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result,
        Err(panic) => Err(Error::panicked(&*panic)),
    }
}
