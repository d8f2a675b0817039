//! The results so far, by pairing. Its size follows the players, not the games.

use std::collections::HashMap;

use super::result::HalfPoints;
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::stats::ratings::Meeting;
use crate::text::composed;
use crate::text::number::grouped;

/// The fit takes memory by the square of the players, and time by the cube.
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

/// A game between two players of the ledger.
#[derive(Clone, Copy)]
pub struct Game {
    /// By seat.
    pub players: [usize; 2],
    /// Of the first seat.
    half_points: usize,
}

impl Game {
    /// The half points of the player with the lower number.
    fn earned(self) -> usize {
        if self.players[0] < self.players[1] { self.half_points } else { 2 - self.half_points }
    }
}

/// The results of two players, from the side of the one that was seen first.
#[derive(Default)]
pub struct Account {
    pub meeting: Meeting,
    /// Losses, draws and wins, in pairs or not.
    pub results: [u64; 3],
}

#[derive(Default)]
pub struct Ledger {
    pub numbers: HashMap<String, usize>,
    pub accounts: Vec<Account>,
    /// For each player and each earlier one, 1 more than the place of their account, or 0.
    places: Vec<Vec<u32>>,
    /// The losses, draws and wins of whoever had the first seat.
    pub first_seat: [u64; 3],
    /// By [`LeftOut`].
    pub left_out: [u64; 5],
    pub warnings: Vec<Warning>,
}

impl Ledger {
    /// How many games have been read, rated or not.
    pub fn entries(&self) -> u64 {
        self.first_seat.iter().chain(&self.left_out).sum()
    }

    pub fn leave_out(&mut self, why: LeftOut) {
        self.left_out[why as usize] += 1;
    }

    /// Counts a game, and returns it if it can be rated, for the caller to add alone or in a pair.
    pub fn admit(&mut self, names: [&str; 2], result: HalfPoints) -> Result<Option<Game>> {
        let names = names.map(composed);
        let why = match result {
            None => LeftOut::Unfinished,
            _ if names.iter().any(|name| matches!(&**name, "" | "?")) => LeftOut::Unnamed,
            _ if names[0] == names[1] => LeftOut::AgainstItself,
            Some(half_points) => {
                let players = [self.number(&names[0])?, self.number(&names[1])?];
                self.first_seat[half_points] += 1;
                return Ok(Some(Game { players, half_points }));
            }
        };
        self.leave_out(why);
        Ok(None)
    }

    pub fn add_single(&mut self, game: Game) {
        self.enter(game).singles[game.earned()] += 1;
    }

    /// Two games of the same players, which are one piece of evidence.
    pub fn add_pair(&mut self, one: Game, two: Game) {
        self.enter(one);
        self.enter(two).pairs[one.earned() + two.earned()] += 1;
    }

    fn enter(&mut self, game: Game) -> &mut Meeting {
        let [first, second] = game.players;
        let (a, b) = (first.min(second), first.max(second));
        let place = &mut self.places[b][a];
        if *place == 0 {
            let meeting = Meeting { a, b, ..Meeting::default() };
            self.accounts.push(Account { meeting, results: [0; 3] });
            *place = self.accounts.len() as u32;
        }
        let account = &mut self.accounts[*place as usize - 1];
        account.results[game.earned()] += 1;
        &mut account.meeting
    }

    fn number(&mut self, name: &str) -> Result<usize> {
        if let Some(&number) = self.numbers.get(name) {
            return Ok(number);
        }
        let number = self.numbers.len();
        if number == MAX_PLAYERS {
            let limit = grouped(MAX_PLAYERS as u64);
            return Err(Error::input(format!(
                "this game takes the players over the limit of {limit}"
            ))
            .help("check that the right columns are read, or rate fewer players at once"));
        }
        if name.chars().count() > MAX_NAME || name.contains(char::is_control) {
            return Err(Error::input("a name here is too long, or holds a control character")
                .help(format!("use up to {MAX_NAME} printable characters")));
        }
        self.numbers.insert(name.to_owned(), number);
        self.places.push(vec![0; number]);
        Ok(number)
    }
}
