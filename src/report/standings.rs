//! The terminal's rating list and cross table, for a run and for `rungs rate`.

use std::fmt;

use super::levels;
use super::table::{BLANK, Table};
use super::terminal::signed;
use crate::analysis::Summary;
use crate::stats::ratings::Rating;
use crate::text::number::percent;
use crate::text::wrap;

/// A cross table of more players would not fit a terminal.
pub const MAX_CROSS_TABLE_PLAYERS: usize = 12;

/// `noun` is what a player is called here.
pub fn write(f: &mut fmt::Formatter<'_>, noun: &str, summary: &Summary) -> fmt::Result {
    let players = &summary.players;
    let rated: Vec<_> = players.iter().map(|player| (&*player.name, player.rating())).collect();
    let list = RatingList(&rated);
    writeln!(f, "{}\n", levels::table(summary, noun))?;
    // For a ladder or a gauntlet, a cross table would only repeat the table of pairings.
    if summary.pairings.len() >= players.len() && !summary.is_ladder() {
        let played = summary.pairings.iter().filter(|step| step.figures.games > 0);
        list.write_cross_table(f, played.map(|step| (&*step.a, &*step.b, step.figures.score)))?;
    }
    writeln!(f, "{}\n", notes(summary, true))
}

/// How to read a run's ratings, and perhaps what the first seat scored.
pub fn notes(summary: &Summary, with_seats: bool) -> String {
    if summary.is_rated_by_search {
        return wrap(
            "The ratings and the odds are those that the search measured. Each ± is a 95% interval.",
        );
    }
    let rated = Vec::from_iter(summary.players.iter().map(|it| (&*it.name, it.rating())));
    let first_seat_score = summary.first_seat_score.filter(|_| with_seats);
    let notes = RatingList(&rated).notes(first_seat_score, summary.seat_names);
    wrap(format!("{} {}", notes.replace('\n', " "), ladder_notes(summary)).trim_end())
}

/// What sets the ratings of a ladder apart from those of a tournament. It may be empty.
pub fn ladder_notes(summary: &Summary) -> String {
    let mut notes = Vec::new();
    if summary.is_corrected_for_stopping {
        notes.push(
            "A step tends to stop on a lucky score, so the ratings and the odds are corrected for \
             early stopping.",
        );
    }
    if summary.is_chain() {
        notes.push(
            "Only neighbours met, so any other gap is a sum of steps; `opponents = \"all\"` under \
             [bar] measures those too.",
        );
    }
    notes.join(" ")
}

/// A rating with its error. It gets a plus sign unless its scale `is_anchored`.
pub fn with_error(rating: &Rating, is_anchored: bool) -> String {
    let text = signed(rating.elo);
    let text = if is_anchored { text.trim_start_matches('+') } else { &text };
    match rating {
        Rating { elo_error: 0.0, .. } => text.to_owned(),
        Rating { elo_is_bound: true, .. } => format!("{text} ± {:.0} *", rating.elo_error),
        _ => format!("{text} ± {:.0}", rating.elo_error),
    }
}

/// Names with their ratings, in the order that they are shown.
pub struct RatingList<'a>(pub &'a [(&'a str, Rating)]);

impl RatingList<'_> {
    /// Whether there are ratings that cannot be compared.
    pub fn is_split(&self) -> bool {
        self.0.iter().any(|(_, rating)| rating.group > 1)
    }

    pub fn elo(&self, rating: &Rating) -> String {
        with_error(rating, self.0.iter().any(|(_, it)| it.anchored && it.group == rating.group))
    }

    /// What each row scored against each column, if the table fits. Each item of `scores` is two
    /// names and the first one's score.
    pub fn write_cross_table<'a>(
        &self,
        f: &mut fmt::Formatter<'_>,
        scores: impl Iterator<Item = (&'a str, &'a str, f64)>,
    ) -> fmt::Result {
        if self.0.len() > MAX_CROSS_TABLE_PLAYERS {
            return Ok(());
        }
        let mut rows: Vec<[String; MAX_CROSS_TABLE_PLAYERS + 1]> = Vec::new();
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
    pub fn notes(&self, first_seat_score: Option<f64>, seat_names: Option<[&str; 2]>) -> String {
        let fixed = self.0.iter().filter(|(_, rating)| rating.anchored || rating.elo_error == 0.0);
        let mut notes = vec![match &fixed.collect::<Vec<_>>()[..] {
            _ if self.is_split() => {
                "No games connect the groups, so ratings from different groups cannot be compared."
                    .to_owned()
            }
            anchors if anchors.iter().any(|(_, rating)| rating.elo_error > 0.0) => {
                "Ratings are relative to an estimated anchor, whose error is part of every interval."
                    .to_owned()
            }
            [(name, rating)] => format!("Ratings are relative to `{name}` at {}.", rating.elo),
            anchors => {
                format!("Ratings are relative to {} anchors, taken as exact.", anchors.len())
            }
        }];
        notes.push("Each ± is a 95% interval.".to_owned());
        if self.0.iter().any(|(_, rating)| rating.elo_is_bound) {
            notes.push(
                "A * marks a rating based on a clean sweep, so the true gap may be far wider."
                    .to_owned(),
            );
        }
        let first_seat = seat_names.map_or("The first seat", |[first, _]| first);
        notes.extend(first_seat_score.map(|s| format!("{first_seat} scored {}.", percent(s))));
        wrap(&notes.join(" "))
    }
}
