//! Formats a ranking for the terminal.

use std::fmt;

use super::ranking::{Player, Ranking};
use crate::option::JSON;
use crate::report::standings::{MAX_CROSS_TABLE_PLAYERS, RatingList};
use crate::report::table::Table;
use crate::text::number::{counted, grouped, percent};

impl fmt::Display for Ranking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let players = counted(self.players.len() as u64, "player");
        writeln!(f, "{} among {players}\n", counted(self.games, "game"))?;
        let rated: Vec<_> = self.players.iter().map(|p| (&*p.name, p.rating)).collect();
        let scale = RatingList(&rated);
        let header = ["Player", "Elo", "Games", "Won", "Drawn", "Lost", "Score", "Group"];
        let columns = header.len() - usize::from(!scale.is_split());
        let rows = self.players.iter().map(|player| row(player, &scale));
        writeln!(f, "{}\n", Table::new(&header[..columns], rows))?;
        if rated.len() > 2 {
            let scores = self.pairings.iter().map(|p| (&*p.a, &*p.b, p.results.score));
            scale.write_cross_table(f, scores)?;
        }
        f.write_str(&scale.notes(Some(self.first_seat_score), self.seat_names))?;
        if rated.len() > MAX_CROSS_TABLE_PLAYERS {
            f.write_str(&format!(
                "\nThe cross table is too wide to show; {JSON} has it, as `pairings`."
            ))?;
        }
        Ok(())
    }
}

fn row(Player { name, rating, results }: &Player, scale: &RatingList) -> [String; 8] {
    [
        name.clone(),
        scale.elo(rating),
        grouped(results.games),
        grouped(results.wins),
        grouped(results.draws),
        grouped(results.losses),
        percent(results.score),
        rating.group.to_string(),
    ]
}
