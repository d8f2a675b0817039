//! How often a player chooses the move that a person chose, which is the measure of McIlroy-Young
//! and others (Maia, KDD 2020). Every player is asked about the same positions.

mod file;

pub use self::file::PeopleFile;
use self::file::PersonsGame;
use super::estimates::{self, Observation};
use super::judge::MoveJudge;
use super::levels::Levels;
use super::parallel::{map_in_parallel, map_until};
use super::position::Position;
use super::request::ReviewRequest;
use super::scan::TRIES_PER_MOVE;
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::report::review::{Agreement, PeopleSample, SKIPPED_PLIES};
use crate::seed::{Purpose, derive};

/// A move that a person chose.
struct PersonsMove {
    /// The index of its game, among those that were read.
    game: u64,
    position: Position,
    mv: String,
}

/// The people's moves that the players are compared with.
pub struct PeoplesMoves {
    moves: Vec<PersonsMove>,
    pub sample: PeopleSample,
}

impl PeoplesMoves {
    /// Draws moves that were made after the opening, in positions that the judge finds near even.
    /// `on_found` is called for each.
    pub fn draw(
        file: &PeopleFile,
        request: &ReviewRequest,
        judge: &MoveJudge,
        cancel: &Cancellation,
        on_found: &(dyn Fn() + Sync),
    ) -> Result<Self> {
        let wanted = request.people_moves;
        let games = file.games(judge.referee(), wanted, request.seed, cancel)?;
        let mut candidates = places_in_random_order(&games, request.seed);
        candidates.truncate(TRIES_PER_MOVE * wanted);

        let near_even = request.near_even();
        let if_near_even = |&Place { game, ply }: &Place| {
            let PersonsGame { start, moves, .. } = &games[game];
            let position = start.after(&moves[..ply].join(" "));
            if !judge.is_within(&position, near_even)? {
                return Ok(None);
            }
            on_found();
            Ok(Some(PersonsMove { game: game as u64, position, mv: moves[ply].clone() }))
        };
        let tried = map_until(&candidates, wanted, if_near_even, Option::is_some)?;
        let mut moves: Vec<PersonsMove> = tried.into_iter().flatten().collect();
        if moves.is_empty() {
            let message = format!(
                "no game has a person's move after ply {SKIPPED_PLIES}, in a position that the \
                 judge scores within {near_even} of even"
            );
            let error = Error::input(message).help("give a file of whole games that people played");
            return Err(error.context(file.path.display()));
        }

        moves.sort_by_key(|mv| mv.game);
        let sample = PeopleSample {
            file: file.name(),
            games: moves.chunk_by(|one, other| one.game == other.game).count() as u64,
            moves: moves.len() as u64,
            near_even,
        };
        Ok(Self { moves, sample })
    }

    /// Asks `player` for its move in each position. `on_asked` is called for each.
    pub fn agreement(
        &self,
        levels: &Levels,
        player: usize,
        on_asked: &(dyn Fn() + Sync),
    ) -> Result<Agreement> {
        let observations = map_in_parallel(&self.moves, |persons| {
            let chosen = levels.choose(player, &persons.position)?;
            on_asked();
            Ok(Observation::of(persons.game, chosen.as_ref() == Some(&persons.mv)))
        })?;
        Ok(Agreement {
            moves: observations.len() as u64,
            same_moves: observations.iter().filter(|same| same.value > 0.0).count() as u64,
            same_move_rate: estimates::rate(&observations),
        })
    }
}

/// A move, by the indices of its game and of its ply.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    game: usize,
    ply: usize,
}

/// The places of the people's moves after the opening.
fn places_in_random_order(games: &[PersonsGame], seed: u64) -> Vec<Place> {
    let mut places = Vec::new();
    for (game, played) in games.iter().enumerate() {
        let plies = played.persons_plies.iter().filter(|&&ply| ply >= SKIPPED_PLIES);
        places.extend(plies.map(|&ply| Place { game, ply }));
    }
    places.sort_by_cached_key(|&place| {
        let game_key = derive(seed, Purpose::Review, place.game as u64);
        (derive(game_key, Purpose::Review, place.ply as u64), place)
    });
    places
}
