//! The ratings, for the terminal: of a run, and the parts that `rungs rate` shows too.

use std::fmt;

use super::table::{BLANK, Table, or_blank};
use super::terminal::signed;
use crate::analysis::{PlayerSummary, Summary};
use crate::stats::ratings::Rating;
use crate::text::number::{chosen_percent, grouped, percent};
use crate::text::wrap;

/// A cross table of more players would not fit a terminal.
pub const MAX_CROSSED: usize = 12;

/// `noun` is what a player is called here.
pub fn write(f: &mut fmt::Formatter<'_>, noun: &str, summary: &Summary) -> fmt::Result {
    let players = &summary.players;
    let rated: Vec<_> = players.iter().map(|player| (&*player.name, player.rating())).collect();
    let scale = Scale(&rated);
    let header = [noun, "Nodes", "Random moves", "Median depth", "Elo", "Group"];
    writeln!(f, "{}\n", Table::new(&header, players.iter().map(|player| row(player, &scale))))?;
    // The table of pairings says all that there is of a chain or a gauntlet.
    if summary.pairings.len() >= players.len() {
        let played = summary.pairings.iter().filter(|step| step.figures.games > 0);
        scale.write_cross_table(f, played.map(|step| (&*step.a, &*step.b, step.figures.score)))?;
    }
    writeln!(f, "{}\n", scale.notes(summary.first_seat_score))
}

fn row(player: &PlayerSummary, scale: &Scale) -> [String; 6] {
    [
        player.name.clone(),
        or_blank(player.nodes.map(grouped)),
        or_blank(player.random_moves.map(chosen_percent)),
        or_blank(player.median_depth.map(|depth| grouped(depth.into()))),
        scale.elo(&player.rating()),
        or_blank(scale.is_split().then(|| player.group.to_string())),
    ]
}

/// Names with their ratings, in the order that they are shown.
pub struct Scale<'a>(pub &'a [(&'a str, Rating)]);

impl Scale<'_> {
    /// Whether there are ratings that cannot be compared.
    pub fn is_split(&self) -> bool {
        self.0.iter().any(|(_, rating)| rating.group > 1)
    }

    /// A rating with its error. It has a plus sign unless anchors make it more than a difference.
    pub fn elo(&self, rating: &Rating) -> String {
        let mut text = signed(rating.elo);
        if self.0.iter().any(|(_, other)| other.anchored && other.group == rating.group) {
            text = text.replace('+', "");
        }
        match rating {
            Rating { elo_error: 0.0, .. } => text,
            Rating { elo_is_bound: true, .. } => format!("{text} ± {:.0} *", rating.elo_error),
            _ => format!("{text} ± {:.0}", rating.elo_error),
        }
    }

    /// What each row scored against each column, if that fits. A score is its first name's.
    pub fn write_cross_table<'a>(
        &self,
        f: &mut fmt::Formatter<'_>,
        scores: impl Iterator<Item = (&'a str, &'a str, f64)>,
    ) -> fmt::Result {
        if self.0.len() > MAX_CROSSED {
            return Ok(());
        }
        let mut rows: Vec<[String; MAX_CROSSED + 1]> = Vec::new();
        for ((name, _), number) in self.0.iter().zip(1..) {
            let label = format!("{number:<width$} {name}", width = 1 + self.0.len() / 10);
            rows.push(std::array::from_fn(|at| if at == 0 { &label } else { BLANK }.to_owned()));
        }
        let place = |name| self.0.iter().position(|(known, _)| *known == name);
        for (a, b, score) in scores {
            if let (Some(a), Some(b)) = (place(a), place(b)) {
                rows[a][1 + b] = percent(score);
                rows[b][1 + a] = percent(1.0 - score);
            }
        }
        let numbers: Vec<String> = (1..=self.0.len()).map(|number| number.to_string()).collect();
        let header = ["Score against"].into_iter().chain(numbers.iter().map(String::as_str));
        writeln!(f, "{}\n", Table::new(&header.collect::<Vec<_>>(), rows))
    }

    /// How to read the ratings.
    pub fn notes(&self, first_seat_score: Option<f64>) -> String {
        let fixed = self.0.iter().filter(|(_, rating)| rating.anchored || rating.elo_error == 0.0);
        let mut notes = vec![match &fixed.collect::<Vec<_>>()[..] {
            _ if self.is_split() => {
                "No games connect the groups, so each is rated apart: compare no ratings across \
                 them."
                    .to_owned()
            }
            [(name, rating)] => format!("Ratings count from `{name}` at {}.", rating.elo),
            anchors => format!("Ratings count from {} anchors, taken as exact.", anchors.len()),
        }];
        notes.push("Each ± is a 95% interval.".to_owned());
        if self.0.iter().any(|(_, rating)| rating.elo_is_bound) {
            notes.push("A * rests on a clean sweep, so the true gap may be far wider.".to_owned());
        }
        notes.extend(first_seat_score.map(|s| format!("The first seat scored {}.", percent(s))));
        wrap(&notes.join(" "))
    }
}
