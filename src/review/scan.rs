//! The pass over every move of a run: it counts the wins in one, and draws the sample.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::MISTAKES_KEPT;
use crate::cancel::lock;
use crate::error::{Error, Result};
use crate::game_api::{Referee, with_moves};
use crate::report::entries::Entry;
use crate::run::Workers;
use crate::seed::{Purpose, derive};
use crate::spec::RunSpec;
use crate::store::{GamesDigest, Mistake};

pub struct StoredGame {
    /// Its number in `games.csv`.
    pub number: u64,
    /// The number of its pair's first game.
    pub pair: u64,
    opening: String,
    moves: String,
}

#[derive(Clone)]
pub struct StoredMove {
    pub game: Arc<StoredGame>,
    /// How many moves of the game came before it.
    index: usize,
}

impl StoredMove {
    /// Its game's number, and its ply from 1.
    pub fn place(&self) -> (u64, usize) {
        (self.game.number, self.index + 1)
    }

    /// The position that it was played in, and the move.
    pub fn position_and_move(&self) -> (String, &str) {
        let mut moves = self.game.moves.split_whitespace();
        let earlier = Vec::from_iter(moves.by_ref().take(self.index)).join(" ");
        (with_moves(&self.game.opening, &earlier), moves.next().unwrap_or_default())
    }

    /// Describes it as a mistake, where `better` should have been played.
    pub fn mistake(
        &self,
        referee: &dyn Referee,
        better: &str,
        loss: Option<u32>,
    ) -> Result<Mistake> {
        let ((game, ply), (position, played)) = (self.place(), self.position_and_move());
        let printed = |mv: &str| {
            let mut last = String::new();
            let line = with_moves(&position, mv);
            referee.moves_for_people(&line, &mut |_, mv| mv.clone_into(&mut last)).map(|()| last)
        };
        Ok(Mistake { game, ply, played: printed(played)?, better: printed(better)?, loss })
    }
}

/// What the rules alone say of one player's moves.
#[derive(Default)]
pub struct PlayerMoves {
    pub moves: u64,
    pub wins_in_one: u64,
    pub wins_in_one_missed: u64,
    /// For the earliest games that have a miss, by number: the first miss, and the winning move.
    pub missed_wins: BTreeMap<u64, (StoredMove, String)>,
    /// In a random order, so any first part of it is a uniform sample too.
    pub sample: Vec<StoredMove>,
}

pub struct Scan {
    pub players: Vec<PlayerMoves>,
    pub digest: GamesDigest,
}

/// A turn at which a win in one was on the board.
enum WinInOne {
    Taken,
    Missed(String),
}

impl PlayerMoves {
    fn add(&mut self, mv: StoredMove, win: Option<WinInOne>) {
        self.moves += 1;
        self.wins_in_one += u64::from(win.is_some());
        if let Some(WinInOne::Missed(win)) = win {
            self.wins_in_one_missed += 1;
            self.missed_wins.entry(mv.game.number).or_insert((mv.clone(), win));
            if self.missed_wins.len() > MISTAKES_KEPT {
                self.missed_wins.pop_last();
            }
        }
        self.sample.push(mv);
    }

    /// Keeps the `size` moves with the lowest random keys. A move's key depends only on the seed
    /// and its place, so the order in which games are scanned does not matter.
    fn trim_sample(&mut self, seed: u64, size: usize) {
        self.sample.sort_by_cached_key(|mv| {
            let (game, ply) = mv.place();
            (derive(derive(seed, Purpose::Review, game), Purpose::Review, ply as u64), game, ply)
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
    let add = |entry: Result<Entry>| {
        let Entry { record, number: first, counted } = entry?;
        if cancel.is_cancelled() {
            return Err(Error::interrupted());
        }
        lock(&scan).digest.add(first, &record);
        for (seating, played) in record.games.iter().enumerate().filter(|_| counted) {
            let (opening, moves) = (record.opening.clone(), played.moves.clone());
            let (number, pair) = (first + seating as u64, first);
            let game = Arc::new(StoredGame { number, pair, opening, moves });
            let turns = turns(referee, &game).map_err(|it| it.context(format!("game {number}")))?;
            let (seated, mut scan) = (spec.pairings[record.pairing].seated(seating), lock(&scan));
            for (index, (seat, win)) in turns.into_iter().enumerate() {
                let player = &mut scan.players[seated[seat]];
                player.add(StoredMove { game: Arc::clone(&game), index }, win);
                if player.sample.len() >= 2 * size {
                    player.trim_sample(seed, size);
                }
            }
        }
        Ok(())
    };
    workers.find_first(pairs, |entry| add(entry).err())?.map_or(Ok(()), Err)?;
    let mut scan = scan.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    scan.players.iter_mut().for_each(|player| player.trim_sample(seed, size));
    Ok(scan)
}

/// The seat that made each move, and what became of its win in one if it had one.
fn turns(referee: &dyn Referee, game: &StoredGame) -> Result<Vec<(usize, Option<WinInOne>)>> {
    let mut state = referee.set_up(&game.opening)?;
    let turn = |mv| {
        let (seat, win) = (state.turn(), state.winning_move());
        state.play(mv)?;
        let has_won = || state.outcome().is_some_and(|outcome| outcome.winner == Some(seat));
        let win = win.map(|win| if has_won() { WinInOne::Taken } else { WinInOne::Missed(win) });
        Ok((seat.index(), win))
    };
    game.moves.split_whitespace().map(turn).collect()
}
