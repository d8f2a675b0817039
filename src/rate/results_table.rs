//! The results read so far, totalled by pairing. Memory use depends on the number of players, not
//! on the number of games.

use std::collections::HashMap;

use super::result::HalfPoints;
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::stats::ratings::HeadToHead;
use crate::text::composed;
use crate::text::number::grouped;

/// The rating fit needs memory quadratic in the number of players, and cubic time.
const MAX_PLAYERS: usize = 5000;

const MAX_NAME: usize = 200;

/// Why a game is not rated.
#[derive(Clone, Copy)]
pub enum LeftOut {
    Repeated,
    Unfinished,
    Unnamed,
    AgainstItself,
    Commented,
}

/// A game between two players in the results table.
#[derive(Clone, Copy)]
pub struct Game {
    /// The indices of the players in the first and the second seat.
    pub players: [usize; 2],
    /// The half points scored by the player in the first seat.
    half_points: usize,
}

impl Game {
    /// The half points scored by the player with the lower index.
    fn lower_index_half_points(self) -> usize {
        if self.players[0] < self.players[1] { self.half_points } else { 2 - self.half_points }
    }
}

/// The results between two players, from the point of view of the one with the lower index.
#[derive(Default)]
pub struct PairingResults {
    pub head_to_head: HeadToHead,
    /// Losses, draws and wins over all games, whether paired or single.
    pub results: [u64; 3],
}

#[derive(Default)]
pub struct ResultsTable {
    pub player_indices: HashMap<String, usize>,
    pub pairings: Vec<PairingResults>,
    /// A triangular matrix. For players `a < b`, `[b][a]` is their index in `pairings` plus 1, or 0
    /// if they have not played each other.
    pairing_slots: Vec<Vec<u32>>,
    /// The losses, draws and wins of whoever had the first seat.
    pub first_seat: [u64; 3],
    /// The names of the seats in the first game that gave them, and how many games have the same.
    seat_names: Option<([&'static str; 2], u64)>,
    /// How many games were not rated, indexed by [`LeftOut`].
    pub left_out: [u64; 5],
    pub warnings: Vec<Warning>,
}

impl ResultsTable {
    /// How many games have been read, rated or not.
    pub fn games_read(&self) -> u64 {
        self.first_seat.iter().chain(&self.left_out).sum()
    }

    /// Says what the seats are called in the game that was registered last.
    pub fn name_seats(&mut self, names: [&'static str; 2]) {
        let (first, games) = self.seat_names.get_or_insert((names, 0));
        *games += u64::from(*first == names);
    }

    /// The names of the seats, if every rated game has the same.
    pub fn seat_names(&self) -> Option<[&'static str; 2]> {
        let (names, games) = self.seat_names?;
        (games == self.first_seat.iter().sum::<u64>()).then_some(names)
    }

    pub fn leave_out(&mut self, why: LeftOut) {
        self.left_out[why as usize] += 1;
    }

    /// Counts a game and registers its players. Returns the game if it can be rated, and the caller
    /// must then pass it to [`Self::add_single`] or [`Self::add_pair`].
    pub fn register_game(&mut self, names: [&str; 2], result: HalfPoints) -> Result<Option<Game>> {
        let names = names.map(composed);
        let why = match result {
            None => LeftOut::Unfinished,
            _ if names.iter().any(|name| matches!(&**name, "" | "?")) => LeftOut::Unnamed,
            _ if names[0] == names[1] => LeftOut::AgainstItself,
            Some(half_points) => {
                let players = [self.player_index(&names[0])?, self.player_index(&names[1])?];
                self.first_seat[half_points] += 1;
                return Ok(Some(Game { players, half_points }));
            }
        };
        self.leave_out(why);
        Ok(None)
    }

    pub fn add_single(&mut self, game: Game) {
        self.add_to_pairing(game).singles[game.lower_index_half_points()] += 1;
    }

    /// Adds two games between the same players as one pair, which the fit treats as one
    /// observation.
    pub fn add_pair(&mut self, one: Game, two: Game) {
        self.add_to_pairing(one);
        self.add_to_pairing(two).pairs
            [one.lower_index_half_points() + two.lower_index_half_points()] += 1;
    }

    fn add_to_pairing(&mut self, game: Game) -> &mut HeadToHead {
        let [first, second] = game.players;
        let (a, b) = (first.min(second), first.max(second));
        let slot = &mut self.pairing_slots[b][a];
        if *slot == 0 {
            let head_to_head = HeadToHead { a, b, ..HeadToHead::default() };
            self.pairings.push(PairingResults { head_to_head, results: [0; 3] });
            *slot = self.pairings.len() as u32;
        }
        let entry = &mut self.pairings[*slot as usize - 1];
        entry.results[game.lower_index_half_points()] += 1;
        &mut entry.head_to_head
    }

    fn player_index(&mut self, name: &str) -> Result<usize> {
        if let Some(&index) = self.player_indices.get(name) {
            return Ok(index);
        }
        let index = self.player_indices.len();
        if index == MAX_PLAYERS {
            let limit = grouped(MAX_PLAYERS as u64);
            return Err(Error::input(format!(
                "this game brings the number of players over the limit of {limit}"
            ))
            .help("check that the right columns are read, or rate fewer players at once"));
        }
        if name.chars().count() > MAX_NAME || name.contains(char::is_control) {
            return Err(Error::input("a name here is too long, or holds a control character")
                .help(format!("use up to {MAX_NAME} printable characters")));
        }
        self.player_indices.insert(name.to_owned(), index);
        self.pairing_slots.push(vec![0; index]);
        Ok(index)
    }
}
