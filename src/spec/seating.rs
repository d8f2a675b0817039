//! A game's seats and teams, and who sits where in each game of a round.
//!
//! A *round* is the games of one deal. Player `a` takes each team's seats in turn, and copies of `b`
//! take the others. With three teams or more, `b` then takes each in turn among copies of `a`, since
//! being the odd one out can be worth something by itself. With two seats a round is a pair, and the
//! code calls every round a pair.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Section;
use super::keys::MAX_SEATS;
use crate::error::{Error, Result};

/// A manifest stores a seating as each seat's team, and `has_majority_games` beside that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<u8>", into = "Vec<u8>")]
pub struct Seating {
    seats: u8,
    /// Teams count from 0. Without teams, each seat is one.
    team_of: [u8; MAX_SEATS],
    /// Whether a round also has the games in which `b` is alone, and `a` in the majority.
    has_majority_games: bool,
}

impl TryFrom<Vec<u8>> for Seating {
    type Error = &'static str;

    fn try_from(teams: Vec<u8>) -> Result<Self, Self::Error> {
        let count = teams.iter().max().map_or(0, |&last| usize::from(last) + 1);
        let has_all = (0..count).all(|team| teams.contains(&(team as u8)));
        if !(1..=MAX_SEATS).contains(&teams.len()) || !has_all || count < teams.len().min(2) {
            return Err("these are not the teams of a game's seats");
        }
        let team_of = std::array::from_fn(|seat| teams.get(seat).copied().unwrap_or(0));
        Ok(Self { seats: teams.len() as u8, team_of, has_majority_games: false })
    }
}

impl From<Seating> for Vec<u8> {
    fn from(seating: Seating) -> Self {
        seating.team_of[..seating.seats()].to_vec()
    }
}

impl Seating {
    pub const TWO: Self = Self {
        seats: 2,
        team_of: [0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
        has_majority_games: false,
    };

    /// `None` if the table `[driver]` has no `seats`.
    pub(super) fn read(section: &Section) -> Result<Option<Self>> {
        let Some(seats) = section.count("seats", 1..=MAX_SEATS as u64)? else {
            section.refuse("teams", "`teams` needs `seats`", "add `seats = 4`, for example")?;
            return Ok(None);
        };
        let teams: Option<Vec<Vec<u64>>> = match section.to_json()["teams"].take() {
            Value::Null => Some((0..seats).map(|seat| vec![seat]).collect()),
            Value::String(text) => serde_json::from_str(&text).ok(),
            value => serde_json::from_value(value).ok(),
        };
        let Some(seating) = teams.and_then(|teams| Self::of_teams(seats, teams)) else {
            let last = seats - 1;
            let message =
                format!("`teams` must put each seat from 0 to {last} in one of two or more teams");
            let help = "partners who sit opposite are `teams = [[0, 2], [1, 3]]`";
            return Err(section.error_at("teams", Error::input(message).help(help)));
        };
        Ok(Some(seating.with_majority_games()))
    }

    /// `None` unless the lists of seats in `teams` share out all the `seats`.
    fn of_teams(seats: u64, mut teams: Vec<Vec<u64>>) -> Option<Self> {
        if teams.concat().len() as u64 != seats || teams.iter().any(Vec::is_empty) {
            return None;
        }
        // Team 0 has seat 0, so that with two seats `a` starts a pair.
        teams.sort_by_key(|team| team.iter().copied().min());
        let mut team_of_each_seat = Vec::new();
        for seat in 0..seats {
            team_of_each_seat.push(teams.iter().position(|team| team.contains(&seat))? as u8);
        }
        team_of_each_seat.try_into().ok()
    }

    /// This seating, with the games in which `a` is in the majority if there are teams enough.
    pub(super) fn with_majority_games(self) -> Self {
        Self { has_majority_games: self.teams() > 2, ..self }
    }

    pub fn has_majority_games(self) -> bool {
        self.has_majority_games
    }

    /// Whether `a` is always the odd one out. Only a stored run can be seated like this.
    pub fn is_one_sided(self) -> bool {
        !self.has_majority_games && self.teams() > 2
    }

    pub fn seats(self) -> usize {
        self.seats.into()
    }

    pub fn teams(self) -> usize {
        self.team_of.into_iter().max().map_or(1, |last| usize::from(last) + 1)
    }

    pub fn team_of(self, seat: usize) -> usize {
        self.team_of[seat].into()
    }

    /// How many teams the lone one is compared with. A single seat is compared with the other
    /// player's game on the same deal.
    pub fn opponents(self) -> usize {
        self.teams().max(2) - 1
    }

    /// The games of a round. With one seat, `a` plays the deal and then `b` does.
    pub fn games(self) -> usize {
        if self.has_majority_games { 2 * self.teams() } else { self.teams().max(2) }
    }

    /// Whether `a` has just one team in a game of a round. Otherwise `b` has.
    pub fn is_a_alone(self, game: usize) -> bool {
        !self.has_majority_games || game < self.teams()
    }

    /// The team of the player that is alone in a game of a round.
    pub fn lone_team(self, game: usize) -> usize {
        if self.is_a_alone(game) { game } else { game - self.teams() }
    }

    /// The side that has `seat` in this `game` of a round: 0 for `a`, and 1 for `b`.
    pub fn side(self, game: usize, seat: usize) -> usize {
        let is_lone_seat = self.team_of(seat) == self.lone_team(game);
        usize::from(is_lone_seat != self.is_a_alone(game))
    }

    /// How many of the seats are a side's, over the `games` of a round.
    pub fn seats_of(self, side: usize, games: usize) -> usize {
        let seats_in_game =
            |game| (0..self.seats()).filter(|&seat| self.side(game, seat) == side).count();
        (0..games).map(seats_in_game).sum()
    }

    /// The seating as a phrase, such as `4 seats in 2 teams`.
    pub fn in_words(self) -> String {
        match (self.seats(), self.teams()) {
            (1, _) => "1 seat".to_owned(),
            (seats, teams) if seats == teams => format!("{seats} seats"),
            (seats, teams) => format!("{seats} seats in {teams} teams"),
        }
    }
}
