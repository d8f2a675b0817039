//! The results read so far, totalled by pairing. Memory use depends on the number of pairings, not
//! on the number of games.

use std::collections::HashMap;

use super::result::HalfPoints;
use super::warnings::left_out;
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::stats::Pentanomial;
use crate::stats::elo::RATINGS;
use crate::stats::ratings::HeadToHead;
use crate::text::composed;
use crate::text::number::{grouped, parse_decimal};

const MAX_PLAYERS: usize = 10_000_000;

/// About the least memory that rating a player takes.
const BYTES_A_PLAYER: usize = 800;

const MAX_NAME: usize = 200;

/// Why a game is not rated.
#[derive(Clone, Copy)]
pub enum LeftOut {
    Repeated,
    Unfinished,
    Unnamed,
    AgainstItself,
    Commented,
    Helped,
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
    /// The index in `pairings` of players `a < b`, under the key `a << 32 | b`.
    pairing_slots: HashMap<u64, u32>,
    /// Whether the games are people's against levels. Only then are ratings read from the files, and
    /// games with help left out.
    pub is_for_levels: bool,
    /// The sum and the number of the ratings that the files give each player.
    pub stated_ratings: HashMap<usize, (f64, f64)>,
    /// The games that were read as totals, which do not say who had the first seat.
    games_in_totals: u64,
    /// The losses, draws and wins of whoever had the first seat.
    pub first_seat: [u64; 3],
    /// The names of the seats in the first game that gave them, and how many games have the same.
    seat_names: Option<([&'static str; 2], u64)>,
    /// How many games were not rated, indexed by [`LeftOut`].
    pub left_out: [u64; 6],
    pub warnings: Vec<Warning>,
}

impl ResultsTable {
    pub fn for_levels() -> Self {
        Self { is_for_levels: true, ..Self::default() }
    }

    /// How many games have been read, rated or not.
    pub fn games_read(&self) -> u64 {
        self.games_rated() + self.left_out.iter().sum::<u64>()
    }

    pub fn games_rated(&self) -> u64 {
        self.games_in_totals + self.first_seat.iter().sum::<u64>()
    }

    pub fn names(&self) -> Vec<&str> {
        let mut names = vec![""; self.player_indices.len()];
        self.player_indices.iter().for_each(|(name, &number)| names[number] = name);
        names
    }

    pub fn head_to_heads(&self) -> Vec<HeadToHead> {
        self.pairings.iter().map(|entry| entry.head_to_head).collect()
    }

    /// The warnings about the files. An error if they have no game to rate.
    pub fn take_warnings(&mut self) -> Result<Vec<Warning>> {
        let mut warnings = std::mem::take(&mut self.warnings);
        warnings.extend(left_out(self));
        if self.pairings.is_empty() {
            let reasons: Vec<&str> = warnings.iter().map(|warning| &*warning.message).collect();
            return Err(Error::input("no game can be rated").help(reasons.join(" ")));
        }
        Ok(warnings)
    }

    /// Notes the rating that a file gives a player. Files mark an unrated one in several ways.
    pub fn state_rating(&mut self, player: usize, text: &str) -> Result<()> {
        if !["", "?", "-", "0", "NA", "NaN", "NULL", "null", "None"].contains(&text) {
            let rating =
                parse_decimal(text).filter(|elo| RATINGS.contains(elo)).ok_or_else(|| {
                    Error::input(format!("`{text:.40}` is not a rating"))
                        .help("write a number such as 1250, or nothing")
                })?;
            let (sum, count) = self.stated_ratings.entry(player).or_default();
            (*sum, *count) = (*sum + rating, *count + 1.0);
        }
        Ok(())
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
        let Some(half_points) = result else {
            self.leave_out(LeftOut::Unfinished);
            return Ok(None);
        };
        let players = self.register_players(names, 1)?;
        self.first_seat[half_points] += u64::from(players.is_some());
        Ok(players.map(|players| Game { players, half_points }))
    }

    /// The players' indices, or `None` if their `games` must be left out.
    fn register_players(&mut self, names: [&str; 2], games: u64) -> Result<Option<[usize; 2]>> {
        let names = names.map(composed);
        let why = if names.iter().any(|name| matches!(&**name, "" | "?")) {
            LeftOut::Unnamed
        } else if names[0] == names[1] {
            LeftOut::AgainstItself
        } else {
            return Ok(Some([self.player_index(&names[0])?, self.player_index(&names[1])?]));
        };
        self.left_out[why as usize] += games;
        Ok(None)
    }

    /// Adds the first player's losses, draws and wins. `pairs` are the same games, if they were paired.
    pub fn add_totals(
        &mut self,
        names: [&str; 2],
        mut results: [u64; 3],
        pairs: Option<Pentanomial>,
    ) -> Result<()> {
        let games = results.iter().sum();
        if games > 0
            && let Some(players) = self.register_players(names, games)?
        {
            self.games_in_totals += games;
            let (mut singles, mut pairs) = pairs.map_or((results, [0; 5]), |pairs| ([0; 3], pairs));
            if players[0] > players[1] {
                [&mut results[..], &mut singles, &mut pairs].into_iter().for_each(<[u64]>::reverse);
            }
            let PairingResults { head_to_head, results: all } = self.pairing(players);
            let sums =
                all.iter_mut().chain(&mut head_to_head.singles).chain(&mut head_to_head.pairs);
            sums.zip(results.iter().chain(&singles).chain(&pairs))
                .for_each(|(sum, more)| *sum += more);
        }
        Ok(())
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
        let entry = self.pairing(game.players);
        entry.results[game.lower_index_half_points()] += 1;
        &mut entry.head_to_head
    }

    fn pairing(&mut self, [first, second]: [usize; 2]) -> &mut PairingResults {
        let (a, b) = (first.min(second), first.max(second));
        let slot = self.pairing_slots.entry((a as u64) << 32 | b as u64).or_insert_with(|| {
            let head_to_head = HeadToHead { a, b, ..HeadToHead::default() };
            self.pairings.push(PairingResults { head_to_head, results: [0; 3] });
            self.pairings.len() as u32 - 1
        });
        &mut self.pairings[*slot as usize]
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
        // A failed allocation would abort the process, so room for twice as many is tried first.
        let mut probe = Vec::<u8>::new();
        if index.is_power_of_two() && probe.try_reserve_exact(2 * index * BYTES_A_PLAYER).is_err() {
            return Err(Error::input(format!(
                "there is not enough memory to rate over {} players",
                grouped(index as u64)
            ))
            .help("rate fewer at once, or allow the process more memory"));
        }
        std::hint::black_box(probe);
        if name.chars().count() > MAX_NAME || name.contains(char::is_control) {
            return Err(Error::input("a name here is too long, or holds a control character")
                .help(format!("use up to {MAX_NAME} printable characters")));
        }
        self.player_indices.insert(name.to_owned(), index);
        Ok(index)
    }
}
