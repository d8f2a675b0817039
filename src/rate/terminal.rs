//! Formats a ranking for the terminal.

use std::fmt;

use super::bound::show_rating;
use super::ranking::{Player, Ranking};
use crate::option::{JSON, LADDER, LEVELS};
use crate::report::standings::{MAX_CROSS_TABLE_PLAYERS, RatingList};
use crate::report::table::Table;
use crate::report::terminal::WHAT_ELO_IS;
use crate::text::number::{counted, grouped, percent};
use crate::text::wrap;

const STOPPED_EARLY: &str = "The ratings of a ladder's steps are corrected for early stopping.";

impl Ranking {
    /// The table of some `players`, whom `noun` describes.
    fn table(&self, noun: &str, players: &[&Player], is_split: bool) -> Table {
        let mut header = vec![noun, "Elo", "Games", "Won", "Drawn", "Lost", "Score"];
        if is_split {
            header.push("Group");
        }
        let anchor = self.players.iter().find(|player| player.rating.anchored);
        let anchored_group = anchor.map(|player| player.rating.group);
        let row = |Player { name, rating, interval, results }: &Player| {
            [
                name.to_string(),
                show_rating(rating, *interval, Some(rating.group) == anchored_group),
                grouped(results.games),
                grouped(results.wins),
                grouped(results.draws),
                grouped(results.losses),
                percent(results.score),
                rating.group.to_string(),
            ]
        };
        Table::new(&header, players.iter().copied().map(row))
    }
}

impl fmt::Display for Ranking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let players = counted(self.players.len() as u64, "player");
        writeln!(f, "{} among {players}\n", counted(self.games, "game"))?;

        let rated: Vec<_> =
            self.players.iter().map(|player| (&*player.name, player.rating)).collect();
        let list = RatingList(&rated);
        let (people, others): (Vec<&Player>, Vec<&Player>) =
            self.players.iter().partition(|player| player.rating.is_person);
        // The people come first, so that the few levels are on the screen at the end.
        if !people.is_empty() {
            writeln!(f, "{}\n", self.table("Person", &people, list.is_split()))?;
        }
        writeln!(f, "{}\n", self.table("Player", &others, list.is_split()))?;
        if rated.len() > 2 {
            let scores = self.pairings.iter();
            list.write_cross_table(f, scores.map(|pair| (&*pair.a, &*pair.b, pair.results.score)))?;
        }

        f.write_str(&list.notes(self.first_seat_score, self.seat_names))?;
        write!(f, "\n{}", wrap(WHAT_ELO_IS))?;
        if self.corrected_for_early_stopping {
            write!(f, "\n{}", wrap(STOPPED_EARLY))?;
        }
        if !people.is_empty() {
            write!(f, "\nFor a report on the levels alone, name them with {LEVELS} or {LADDER}.")?;
        } else if rated.len() > MAX_CROSS_TABLE_PLAYERS {
            write!(f, "\nThe cross table is too wide to show; {JSON} has it, as `pairings`.")?;
        }
        Ok(())
    }
}
