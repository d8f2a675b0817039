//! Formats a ranking for the terminal.

use std::fmt;

use super::ranking::{Player, Ranking};
use crate::option::{JSON, LADDER, LEVELS};
use crate::report::standings::{MAX_CROSS_TABLE_PLAYERS, RatingList, with_error};
use crate::report::table::Table;
use crate::text::number::{counted, grouped, percent};

impl fmt::Display for Ranking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let players = counted(self.players.len() as u64, "player");
        writeln!(f, "{} among {players}\n", counted(self.games, "game"))?;
        let rated: Vec<_> = self.players.iter().map(|p| (&*p.name, p.rating)).collect();
        let scale = RatingList(&rated);
        let mut header = ["Person", "Elo", "Games", "Won", "Drawn", "Lost", "Score", "Group"];
        let columns = header.len() - usize::from(!scale.is_split());
        let anchored_group = rated.iter().find(|(_, it)| it.anchored).map(|(_, it)| it.group);
        let rows = |are_people: bool| {
            let players = self.players.iter().filter(move |it| it.rating.is_person == are_people);
            players.map(|it| row(it, Some(it.rating.group) == anchored_group))
        };
        // The people come first, so that the few levels are on the screen at the end.
        let has_people = rows(true).next().is_some();
        if has_people {
            writeln!(f, "{}\n", Table::new(&header[..columns], rows(true)))?;
        }
        header[0] = "Player";
        writeln!(f, "{}\n", Table::new(&header[..columns], rows(false)))?;
        if rated.len() > 2 {
            let scores = self.pairings.iter().map(|p| (&*p.a, &*p.b, p.results.score));
            scale.write_cross_table(f, scores)?;
        }
        f.write_str(&scale.notes(self.first_seat_score, self.seat_names))?;
        if has_people {
            write!(f, "\nFor a report on the levels alone, name them with {LEVELS} or {LADDER}.")?;
        } else if rated.len() > MAX_CROSS_TABLE_PLAYERS {
            f.write_str(&format!(
                "\nThe cross table is too wide to show; {JSON} has it, as `pairings`."
            ))?;
        }
        Ok(())
    }
}

fn row(Player { name, rating, results }: &Player, is_anchored: bool) -> [String; 8] {
    [
        name.to_string(),
        with_error(rating, is_anchored),
        grouped(results.games),
        grouped(results.wins),
        grouped(results.draws),
        grouped(results.losses),
        percent(results.score),
        rating.group.to_string(),
    ]
}
