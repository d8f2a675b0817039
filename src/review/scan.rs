//! The pass over every move of a run: it counts the wins in one, and draws the sample.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::cancel::lock;
use crate::error::{Error, Result};
use crate::game_api::{Referee, Seat, with_moves};
use crate::report::entries::Entry;
use crate::report::review::{GamesDigest, Mistake};
use crate::run::Workers;
use crate::seed::{Purpose, derive};
use crate::spec::RunSpec;

/// How many of a player's worst moves are kept, and how many of its missed wins.
pub const MISTAKES_KEPT: usize = 5;

pub struct StoredGame {
    /// The game's number in `games.csv`.
    pub number: u64,
    /// The number of its pair's first game.
    pub pair: u64,
    opening: String,
    moves: String,
}

#[derive(Clone)]
pub struct StoredMove {
    pub game: Arc<StoredGame>,
    /// How many moves of the game came before this one.
    index: usize,
}

/// Where in a run a move was played.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MovePlace {
    game: u64,
    /// Counted from 1, after the opening.
    ply: usize,
}

impl StoredMove {
    pub fn place(&self) -> MovePlace {
        MovePlace { game: self.game.number, ply: self.index + 1 }
    }

    /// The position that the move was played in.
    pub fn position(&self) -> String {
        let earlier: Vec<&str> = self.game.moves.split_whitespace().take(self.index).collect();
        with_moves(&self.game.opening, &earlier.join(" "))
    }

    /// The move, as the referee reads it.
    pub fn text(&self) -> &str {
        self.game.moves.split_whitespace().nth(self.index).unwrap_or_default()
    }

    /// Describes the move as a mistake, where `better` should have been played.
    pub fn mistake(
        &self,
        referee: &dyn Referee,
        better: &str,
        loss: Option<u32>,
    ) -> Result<Mistake> {
        let MovePlace { game, ply } = self.place();
        let position = self.position();
        let played = printed_move(referee, &position, self.text())?;
        let better = printed_move(referee, &position, better)?;
        Ok(Mistake { game, ply, played, better, loss })
    }
}

/// The move `mv` in `position`, as a printed record would have it.
fn printed_move(referee: &dyn Referee, position: &str, mv: &str) -> Result<String> {
    let mut last = String::new();
    let line = with_moves(position, mv);
    referee.moves_for_people(&line, &mut |_, printed| printed.clone_into(&mut last))?;
    Ok(last)
}

/// A turn at which a win in one was on the board, and another move was played.
pub struct MissedWin {
    pub played: StoredMove,
    pub winning_move: String,
}

/// What the rules alone say of one player's moves.
#[derive(Default)]
pub struct PlayerMoves {
    pub moves: u64,
    pub wins_in_one: u64,
    pub wins_in_one_missed: u64,
    /// The first miss in each of the earliest games that have one, by the game's number.
    pub missed_wins: BTreeMap<u64, MissedWin>,
    /// Moves in a random order, so any first part of the sample is a uniform sample too.
    pub sample: Vec<StoredMove>,
}

pub struct Scan {
    /// In the order of the run's players.
    pub players: Vec<PlayerMoves>,
    pub digest: GamesDigest,
}

/// Whether a turn offered a win in one, and what became of it.
enum WinInOne {
    NotOffered,
    Taken,
    Missed { winning_move: String },
}

/// What the rules say of one turn of a game.
struct ScannedTurn {
    seat: Seat,
    win: WinInOne,
}

impl PlayerMoves {
    fn add(&mut self, mv: StoredMove, win: WinInOne) {
        self.moves += 1;
        match win {
            WinInOne::NotOffered => {}
            WinInOne::Taken => self.wins_in_one += 1,
            WinInOne::Missed { winning_move } => {
                self.wins_in_one += 1;
                self.wins_in_one_missed += 1;
                let missed = MissedWin { played: mv.clone(), winning_move };
                self.missed_wins.entry(mv.game.number).or_insert(missed);
                if self.missed_wins.len() > MISTAKES_KEPT {
                    self.missed_wins.pop_last();
                }
            }
        }
        self.sample.push(mv);
    }

    /// Keeps the `size` moves with the lowest random keys. A move's key depends only on the seed
    /// and its place, so the order in which games are scanned does not matter.
    fn trim_sample(&mut self, seed: u64, size: usize) {
        self.sample.sort_by_cached_key(|mv| {
            let place = mv.place();
            let game_seed = derive(seed, Purpose::Review, place.game);
            let key = derive(game_seed, Purpose::Review, place.ply as u64);
            (key, place)
        });
        self.sample.truncate(size);
    }
}

/// Goes over the pairs that count, and samples at most `size` moves of each player.
pub fn scan(
    spec: &RunSpec,
    referee: &dyn Referee,
    pairs: impl Iterator<Item = Result<Entry>> + Send,
    seed: u64,
    size: usize,
    workers: &Workers,
) -> Result<Scan> {
    let players = spec.players.iter().map(|_| PlayerMoves::default()).collect();
    let scan = Mutex::new(Scan { players, digest: GamesDigest::default() });
    let cancel = workers.cancellation();

    let add_pair = |entry: Result<Entry>| {
        let Entry { record, number: first_game, counted } = entry?;
        if cancel.is_cancelled() {
            return Err(Error::interrupted());
        }
        lock(&scan).digest.add(first_game, &record);
        if !counted {
            return Ok(());
        }

        for (game_of_pair, played) in record.games.iter().enumerate() {
            let game = Arc::new(StoredGame {
                number: first_game + game_of_pair as u64,
                pair: first_game,
                opening: record.opening.clone(),
                moves: played.moves.clone(),
            });
            let turns = scan_turns(referee, &game)
                .map_err(|error| error.context(format!("game {}", game.number)))?;

            let seated = spec.pairings[record.pairing].seated(game_of_pair);
            let mut scan = lock(&scan);
            for (index, turn) in turns.into_iter().enumerate() {
                let player = &mut scan.players[seated[turn.seat.index()]];
                player.add(StoredMove { game: Arc::clone(&game), index }, turn.win);
                if player.sample.len() >= 2 * size {
                    player.trim_sample(seed, size);
                }
            }
        }
        Ok(())
    };
    if let Some(error) = workers.find_first(pairs, |entry| add_pair(entry).err())? {
        return Err(error);
    }

    let mut scan = scan.into_inner().unwrap_or_else(PoisonError::into_inner);
    for player in &mut scan.players {
        player.trim_sample(seed, size);
    }
    Ok(scan)
}

/// Plays through `game`, and looks for a win in one at each turn.
fn scan_turns(referee: &dyn Referee, game: &StoredGame) -> Result<Vec<ScannedTurn>> {
    let mut state = referee.set_up(&game.opening)?;
    let mut turns = Vec::new();
    for mv in game.moves.split_whitespace() {
        let seat = state.turn();
        let winning_move = state.winning_move();
        state.play(mv)?;

        let has_won = || state.outcome().is_some_and(|outcome| outcome.winner == Some(seat));
        let win = match winning_move {
            None => WinInOne::NotOffered,
            Some(_) if has_won() => WinInOne::Taken,
            Some(winning_move) => WinInOne::Missed { winning_move },
        };
        turns.push(ScannedTurn { seat, win });
    }
    Ok(turns)
}
