//! `history.csv`: a row for each commit of the range, oldest first.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use super::{Report, Standing};
use crate::text::cell::{cell, file_start};

#[derive(Serialize)]
struct Record<'a> {
    commit: &'a str,
    date: &'a str,
    tags: String,
    subject: Cow<'a, str>,
    status: Standing,
    elo: Option<f64>,
    elo_error: Option<f64>,
    elo_is_bound: bool,
    change: Option<f64>,
    change_error: Option<f64>,
    same_as: Option<&'a str>,
    games: u64,
    forfeits: u64,
    /// Whether it is a drop, or one of the suspects of one.
    drop: bool,
    reason: Option<Cow<'a, str>>,
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let texts = report.commits.iter().flat_map(|row| row.tags.iter().chain([&row.subject]));
    out.write_all(file_start(texts.map(String::as_str)))?;

    let mut writer = csv::Writer::from_writer(out);
    for (place, row) in report.commits.iter().enumerate() {
        writer.serialize(Record {
            commit: &row.commit,
            date: &row.date,
            tags: cell(&row.tags.join(" ")).into_owned(),
            subject: cell(&row.subject),
            status: row.status,
            elo: row.elo,
            elo_error: row.elo_error,
            elo_is_bound: row.elo_is_bound,
            change: row.change.map(|change| change.elo),
            change_error: row.change.map(|change| change.elo_error),
            same_as: row.same_as.as_deref(),
            games: row.games,
            forfeits: row.forfeits,
            drop: report.is_drop(place),
            reason: row.reason.as_deref().map(cell),
        })?;
    }
    writer.flush()
}
