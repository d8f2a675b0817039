//! A game's seats and teams, and who sits where in each game of a round.
//!
//! A *round* is the games of one deal: player `a` takes each team's seats in turn, and copies of `b`
//! take the others. With two seats it is a pair, and the code calls every round a pair.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Section;
use crate::error::{Error, Result};

/// The keys of `[driver]` that are read here.
pub const KEYS: [&str; 2] = ["seats", "teams"];

pub const MAX_SEATS: usize = 16;

/// It is stored as each seat's team.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<u8>", into = "Vec<u8>")]
pub struct Seating {
    seats: u8,
    /// Teams count from 0. Without teams, each seat is one.
    team_of: [u8; MAX_SEATS],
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
        Ok(Self { seats: teams.len() as u8, team_of })
    }
}

impl From<Seating> for Vec<u8> {
    fn from(seating: Seating) -> Self {
        seating.team_of[..seating.seats()].to_vec()
    }
}

impl Seating {
    pub const TWO: Self =
        Self { seats: 2, team_of: [0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] };

    /// `None` if the table `[driver]` has no `seats`.
    pub(super) fn read(section: &Section) -> Result<Option<Self>> {
        let Some(seats) = section.count("seats", 1..=MAX_SEATS as u64)? else {
            return section
                .refuse("teams", "`teams` needs `seats`", "add `seats = 4`, for example")
                .map(|()| None);
        };
        let lists: Option<Vec<Vec<u64>>> = match section.to_json()["teams"].take() {
            Value::Null => Some((0..seats).map(|seat| vec![seat]).collect()),
            Value::String(text) => serde_json::from_str(&text).ok(),
            value => serde_json::from_value(value).ok(),
        };
        let lists = lists
            .filter(|lists| lists.concat().len() as u64 == seats && !lists.contains(&Vec::new()));
        // Team 0 has seat 0, so that with two seats `a` starts a pair.
        let lists = lists.map(|mut lists| {
            lists.sort_by_key(|team| team.iter().copied().min());
            lists
        });
        let team_of =
            |seat| Some(lists.as_ref()?.iter().position(|team| team.contains(&seat))? as u8);
        let seating =
            (0..seats).map(team_of).collect::<Option<Vec<_>>>().and_then(|it| it.try_into().ok());
        seating.map(Some).ok_or_else(|| {
            let error = Error::input(format!(
                "`teams` must put each seat from 0 to {} in one of two or more teams",
                seats - 1
            ));
            section.error_at(
                "teams",
                error.help("partners who sit opposite are `teams = [[0, 2], [1, 3]]`"),
            )
        })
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

    /// The games of a round. With one seat, `a` plays the deal and then `b` does.
    pub fn games(self) -> usize {
        self.teams().max(2)
    }

    /// Who has a seat in a game of a round: 0 for `a`, and 1 for `b`.
    pub fn side(self, game: usize, seat: usize) -> usize {
        usize::from(self.team_of(seat) != game)
    }

    /// How many of the seats are a side's, over the `games` of a round.
    pub fn seats_of(self, side: usize, games: usize) -> usize {
        let own = |game| (0..self.seats()).filter(|&seat| self.side(game, seat) == side).count();
        (0..games).map(own).sum()
    }

    /// Such as `4 seats in 2 teams`.
    pub fn in_words(self) -> String {
        match (self.seats(), self.teams()) {
            (1, _) => "1 seat".to_owned(),
            (seats, teams) if seats == teams => format!("{seats} seats"),
            (seats, teams) => format!("{seats} seats in {teams} teams"),
        }
    }
}
