//! The pass over every game of a run. It counts what needs no judge, and draws the samples.

use std::sync::{Arc, Mutex, PoisonError};

use super::estimates::Observation;
use super::position::Position;
use super::request::ReviewRequest;
use super::stored::{SeatedGame, StoredGame, StoredMove};
use super::wins_in_one::{self, Turn, WinInOne, WinsInOne};
use crate::arena::{GameRecord, PairRecord, Termination, Winner};
use crate::cancel::lock;
use crate::error::{Error, Result};
use crate::game_api::{Game, Referee, Seat};
use crate::games::go::Go;
use crate::report::entries::Entry;
use crate::report::review::GamesDigest;
use crate::run::Workers;
use crate::seed::{Purpose, derive};
use crate::spec::RunSpec;

/// For each move that is wanted, the most that are tried. Many are in decided positions.
pub const TRIES_PER_MOVE: usize = 10;

/// What is known of one player's games before the judge is asked.
///
/// Each sample is in a random order, so any first part of it is a uniform sample too.
#[derive(Default)]
pub struct PlayerGames {
    pub moves: u64,
    pub wins_in_one: WinsInOne,
    /// The plies of each game that was not forfeited.
    pub lengths: Vec<Observation>,
    pub shortest_adjudicated_plies: Option<u64>,
    pub sampled_moves: Vec<StoredMove>,
    pub sampled_games: Vec<SeatedGame>,
}

pub struct Scan {
    /// In the order of the run's players.
    pub players: Vec<PlayerGames>,
    pub digest: GamesDigest,
}

impl PlayerGames {
    /// Adds a `game` in which the player had `seat`. `turns` are those of both seats.
    fn add(&mut self, game: &Arc<StoredGame>, seat: Seat, turns: &mut [Turn]) {
        let mut moves = Vec::new();
        for (index, turn) in turns.iter_mut().enumerate() {
            if turn.seat == seat {
                let mv = StoredMove { game: Arc::clone(game), index };
                self.wins_in_one.add(&mv, std::mem::replace(&mut turn.win, WinInOne::NotChecked));
                moves.push(mv);
            }
        }
        if !game.was_forfeited {
            self.lengths.push(Observation { cluster: game.pair, value: turns.len() as f64 });
        }
        if game.was_adjudicated() || game.termination == Termination::MoveCap {
            let plies = turns.len() as u64;
            let shortest = self.shortest_adjudicated_plies.get_or_insert(plies);
            *shortest = plies.min(*shortest);
        }
        self.moves += moves.len() as u64;
        self.sampled_moves.extend_from_slice(&moves);
        self.sampled_games.push(SeatedGame { game: Arc::clone(game), seat, moves });
    }

    /// Cuts each sample that has `slack` times its size or more. The items with the lowest random
    /// keys are kept. A key depends only on the seed and the item's place in the run, so the order in
    /// which games are scanned does not matter.
    fn trim_samples(&mut self, request: &ReviewRequest, slack: usize) {
        let game_key = |number: u64| derive(request.seed, Purpose::Review, number);

        let most_moves = TRIES_PER_MOVE * request.moves;
        if self.sampled_moves.len() >= slack * most_moves {
            self.sampled_moves.sort_by_cached_key(|mv| {
                let place = mv.place();
                (derive(game_key(place.game), Purpose::Review, place.ply as u64), place)
            });
            self.sampled_moves.truncate(most_moves);
        }
        if self.sampled_games.len() >= slack * request.games {
            let key = |seated: &SeatedGame| (game_key(seated.game.number), seated.seat.index());
            self.sampled_games.sort_by_cached_key(key);
            self.sampled_games.truncate(request.games);
        }
    }
}

/// Goes over the pairs that count.
pub fn scan(
    spec: &RunSpec,
    referee: &dyn Referee,
    pairs: impl Iterator<Item = Result<Entry>> + Send,
    request: &ReviewRequest,
    workers: &Workers,
) -> Result<Scan> {
    let players = spec.players.iter().map(|_| PlayerGames::default()).collect();
    let scan = Mutex::new(Scan { players, digest: GamesDigest::default() });
    let cancel = workers.cancellation();

    // A last pass wins no game of Go by itself: the dead stones are still to be settled.
    let can_win_in_one = spec.game != Go::NAME;

    let add_pair = |entry: Result<Entry>| {
        let Entry { record, number: first_game, counted } = entry?;
        if cancel.is_cancelled() {
            return Err(Error::interrupted());
        }
        lock(&scan).digest.add(first_game, &record);
        if !counted {
            return Ok(());
        }

        for (index, played) in record.games.iter().enumerate() {
            let game = Arc::new(stored_game(&record, first_game, index));
            let mut turns = if referee.is_outside() {
                recorded_turns(played)
            } else {
                wins_in_one::replay(&game, |_| can_win_in_one, referee, &cancel)?.turns
            };

            let seated = spec.pairings[record.pairing].seated(index);
            let mut scan = lock(&scan);
            for seat in [Seat::First, Seat::Second] {
                let player = &mut scan.players[seated[seat.index()]];
                player.add(&game, seat, &mut turns);
                player.trim_samples(request, 2);
            }
        }
        Ok(())
    };
    if let Some(error) = workers.find_first(pairs, |entry| add_pair(entry).err())? {
        return Err(error);
    }

    let mut scan = scan.into_inner().unwrap_or_else(PoisonError::into_inner);
    for player in &mut scan.players {
        player.trim_samples(request, 0);
    }
    Ok(scan)
}

/// The game at `index` of a `pair`, whose first game has the number `first_game`.
fn stored_game(pair: &PairRecord, first_game: u64, index: usize) -> StoredGame {
    let played = &pair.games[index];
    StoredGame {
        number: first_game + index as u64,
        pair: first_game,
        opening: Position::new(&pair.opening, pair.seed),
        moves: played.moves.clone(),
        winner: match played.winner() {
            Winner::First => Some(Seat::First),
            Winner::Second => Some(Seat::Second),
            Winner::Draw => None,
        },
        termination: played.termination.clone(),
        was_forfeited: played.forfeit,
    }
}

/// The turns of a game under an outside referee, from its record alone.
fn recorded_turns(game: &GameRecord) -> Vec<Turn> {
    let seat_of = |digit: char| if digit == '0' { Seat::First } else { Seat::Second };
    let seats = game.movers.chars().map(seat_of).take(game.moves.split_whitespace().count());
    seats.map(|seat| Turn { seat, win: WinInOne::NotChecked }).collect()
}
