//! Ratings in words, the notes on them and the cross table, for a run and for `rungs rate`.

use std::fmt;

use super::rating_range::RatingRange;
use super::table::{BLANK, Table};
use super::wording::signed;
use crate::analysis::Summary;
use crate::stats::ratings::Rating;
use crate::text::number::percent;
use crate::text::wrap;

/// A cross table of more players would not fit a terminal.
pub const MAX_CROSS_TABLE_PLAYERS: usize = 12;

const SWEEP_NOTE: &str = "A * marks a clean sweep, which gives only a bound: the true rating is \
                          above (>) or below (<) the figure by any amount, or is unknown (?).";

/// The name and rating of each of a run's players, for a [`RatingList`].
pub fn named_ratings(summary: &Summary) -> Vec<(&str, Rating)> {
    summary.players.iter().map(|player| (player.name.as_str(), player.rating())).collect()
}

/// How to read a run's ratings, followed by the `first_seat_score` if one is given.
pub fn notes(summary: &Summary, first_seat_score: Option<f64>) -> String {
    if summary.is_rated_by_search {
        return wrap(
            "The ratings and the odds are those that the search measured. Each ± is a 95% interval.",
        );
    }
    let notes = RatingList(&named_ratings(summary)).notes(first_seat_score, summary.seat_names);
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
    let elo = on_scale(rating.elo, is_anchored);
    if rating.elo_error == 0.0 {
        elo
    } else if rating.elo_is_bound {
        format!("{elo} ± {:.0} *", rating.elo_error)
    } else {
        format!("{elo} ± {:.0}", rating.elo_error)
    }
}

/// Formats `elo` as a rating if the scale is anchored, and otherwise as a difference with a sign.
fn on_scale(elo: f64, is_anchored: bool) -> String {
    let text = signed(elo);
    if is_anchored { text.trim_start_matches('+').to_owned() } else { text }
}

/// Names with their ratings, in the order that they are shown.
pub struct RatingList<'a>(pub &'a [(&'a str, Rating)]);

impl RatingList<'_> {
    /// Whether there are ratings that cannot be compared.
    pub fn is_split(&self) -> bool {
        self.0.iter().any(|(_, rating)| rating.group > 1)
    }

    /// A rating with its error, or after a clean sweep the one end that its `range` has.
    pub(super) fn elo(&self, rating: &Rating, range: RatingRange) -> String {
        let is_anchored =
            self.0.iter().any(|(_, other)| other.anchored && other.group == rating.group);
        match range {
            RatingRange::Closed => with_error(rating, is_anchored),
            RatingRange::Above(floor) => format!("> {} *", on_scale(floor, is_anchored)),
            RatingRange::Below(ceiling) => format!("< {} *", on_scale(ceiling, is_anchored)),
            RatingRange::Unknown => "? *".to_owned(),
        }
    }

    /// What each row scored against each column, if the table fits. Each item of `scores` is two
    /// names and the first one's score.
    pub fn write_cross_table<'a>(
        &self,
        f: &mut fmt::Formatter<'_>,
        scores: impl Iterator<Item = (&'a str, &'a str, f64)>,
    ) -> fmt::Result {
        let player_count = self.0.len();
        if player_count > MAX_CROSS_TABLE_PLAYERS {
            return Ok(());
        }

        // The first cell of a row is its label, and the others are the columns of the players.
        let number_width = 1 + player_count / 10;
        let mut rows = Vec::new();
        for ((name, _), number) in self.0.iter().zip(1..) {
            let mut row = vec![format!("{number:<number_width$} {name}")];
            row.resize(1 + player_count, BLANK.to_owned());
            rows.push(row);
        }
        let position = |name| self.0.iter().position(|(known, _)| *known == name);
        for (a, b, score) in scores {
            if let (Some(a), Some(b)) = (position(a), position(b)) {
                rows[a][1 + b] = percent(score);
                rows[b][1 + a] = percent(1.0 - score);
            }
        }

        let numbers: Vec<String> = (1..=player_count).map(|number| number.to_string()).collect();
        let mut header = vec!["Score against"];
        header.extend(numbers.iter().map(String::as_str));
        writeln!(f, "{}\n", Table::new(&header, rows))
    }

    /// How to read the ratings.
    pub fn notes(&self, first_seat_score: Option<f64>, seat_names: Option<[&str; 2]>) -> String {
        let mut notes = vec![self.origin_note(), "Each ± is a 95% interval.".to_owned()];
        if self.0.iter().any(|(_, rating)| rating.elo_is_bound) {
            notes.push(SWEEP_NOTE.to_owned());
        }
        if let Some(score) = first_seat_score {
            let first_seat = seat_names.map_or("The first seat", |[first, _]| first);
            notes.push(format!("{first_seat} scored {}.", percent(score)));
        }
        wrap(&notes.join(" "))
    }

    /// Says what the ratings are measured from.
    fn origin_note(&self) -> String {
        let is_fixed = |rating: &Rating| rating.anchored || rating.elo_error == 0.0;
        let fixed: Vec<_> = self.0.iter().filter(|(_, rating)| is_fixed(rating)).collect();

        if self.is_split() {
            "No games connect the groups, so ratings from different groups cannot be compared."
                .to_owned()
        } else if fixed.iter().any(|(_, rating)| rating.elo_error > 0.0) {
            "Ratings are relative to an estimated anchor, whose error is part of every interval."
                .to_owned()
        } else if let [(name, rating)] = fixed[..] {
            format!("Ratings are relative to `{name}` at {}.", rating.elo)
        } else {
            format!("Ratings are relative to {} anchors, taken as exact.", fixed.len())
        }
    }
}
