//! A calibration's curve: `curve.csv`, and the report for the terminal.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Write};

use crate::calibrate::outcome::{Calibration, Cost, Point};
use crate::report::table::{Table, or_blank};
use crate::report::terminal::signed;
use crate::report::title::custom_name;
use crate::stats::elo::to_score;
use crate::text::number::{counted, grouped, percent};
use crate::text::wrap;

/// The size of the plot, in characters.
const COLUMNS: usize = 64;
const ROWS: usize = 14;

/// With several dials, each has a column after the fixed ones.
pub fn write_csv(out: &mut dyn Write, calibration: &Calibration) -> io::Result<()> {
    const FIXED: [&str; 6] = ["budget", "elo", "error", "random_moves", "games", "rung"];
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let dials = calibration.curve.iter().flat_map(|point| point.settings.keys());
    let dials = BTreeSet::from_iter(dials.map(String::as_str).filter(|it| *it != "random_moves"));
    // A bot may have a key with the name of a fixed column.
    let heading = |dial: &&str| format!("{}{dial}", if FIXED.contains(dial) { "bot." } else { "" });
    writer.serialize((FIXED, Vec::from_iter(dials.iter().map(heading))))?;
    for point in &calibration.curve {
        let Point { budget, elo, error, random_moves, games, label, settings, .. } = point;
        let rung = calibration.rungs.iter().position(|rung| rung.label == *label).map(|at| at + 1);
        let values = Vec::from_iter(dials.iter().map(|dial| settings.get(*dial)));
        writer.serialize((budget, elo, error, random_moves, games, rung, values))?;
    }
    writer.flush()
}

impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let of = custom_name(&self.name).map_or(String::new(), |name| format!(" of `{name}`"));
        writeln!(f, "Calibration{of}: {}, {}, seed {}\n", self.game, self.goal, self.seed)?;
        writeln!(f, "{}\n", plot(self))?;
        // A confirmation's report lists the rungs under their names.
        if !self.rungs.is_empty() && self.confirmation.is_none() {
            writeln!(f, "{}\n", rung_table(&self.rungs))?;
        }
        writeln!(f, "Search: {}, in {}.", self.search, counted(self.rounds.len() as u64, "round"))?;
        if let Some(cost) = self.confirmation {
            writeln!(f, "Confirmation: {cost}.")?;
        }
        write!(f, "\n{}", wrap(&self.explanation))?;
        self.notes.iter().try_for_each(|note| write!(f, "\n\n{}", wrap(&note.message)))
    }
}

/// Each rung's setting and rating, with its Elo gain and expected score against the rung below.
pub(super) fn rung_table(rungs: &[Point]) -> Table {
    let row = |(at, rung): (usize, &Point)| {
        let step = at.checked_sub(1).map(|below| rung.elo - rungs[below].elo);
        let score = step.map(to_score).map(percent);
        [rung.label.clone(), rung.rating(), or_blank(step.map(signed)), or_blank(score)]
    };
    let header = ["Rung", "Elo", "Step", "Should score"];
    Table { is_numbered: true, ..Table::new(&header, rungs.iter().enumerate().map(row)) }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&counted(self.games, "game"))?;
        match self.nodes {
            0 => Ok(()),
            1..10_000_000 => write!(f, " and {}", counted(self.nodes, "node")),
            _ => write!(f, " and {} million nodes", grouped(self.nodes / 1_000_000)),
        }
    }
}

/// Elo against the dial. Stars are the curve, dots its 95% band, and numbers the rungs.
fn plot(calibration: &Calibration) -> String {
    let curve = &calibration.curve;
    let low = curve.iter().map(|point| point.elo - point.error).fold(f64::MAX, f64::min);
    let high = curve.iter().map(|point| point.elo + point.error).fold(f64::MIN, f64::max);
    let elo_per_row = ((high - low) / (ROWS - 1) as f64 / 10.0).ceil().max(2.0) * 10.0;
    let bottom = (low / elo_per_row).round();
    let row = |elo: f64| ((elo / elo_per_row).round() - bottom) as usize;
    let column = |point: &Point| (point.position * (COLUMNS - 1) as f64).round() as usize;
    let mut grid = vec![[' '; COLUMNS + 2]; row(high) + 1];
    // If there are few settings, as with depths, the columns between them stay empty.
    let shown_in = |at: usize| {
        let nearest = curve.iter().min_by_key(|point| column(point).abs_diff(at))?;
        (column(nearest).abs_diff(at) <= usize::from(curve.len() > 40)).then_some((at, nearest))
    };
    for (at, point) in (0..COLUMNS).filter_map(shown_in) {
        let band = row(point.elo - point.error)..=row(point.elo + point.error);
        grid[band].iter_mut().for_each(|cells| cells[at] = '.');
        grid[row(point.elo)][at] = '*';
    }
    for (rung, number) in calibration.rungs.iter().zip(1..) {
        grid[row(rung.elo)][column(rung)..]
            .iter_mut()
            .zip(format!("{number}").chars())
            .for_each(|(cell, digit)| *cell = digit);
    }
    let line = |(at, cells): (usize, &[char; COLUMNS + 2])| {
        let label = if at % 2 == row(curve[0].elo) % 2 {
            format!("{:.0}", (at as f64 + bottom) * elo_per_row + 0.0)
        } else {
            String::new()
        };
        format!("{label:>7} |{}", String::from_iter(cells).trim_end())
    };
    let lines: Vec<String> = grid.iter().enumerate().rev().map(line).collect();
    let [first, last] = [0, curve.len() - 1].map(|at| &curve[at].label);
    let room = COLUMNS.saturating_sub(first.chars().count() + 4);
    format!(
        "    Elo\n{}\n        +{}\n         {first}    {last:>room$}",
        lines.join("\n"),
        "-".repeat(COLUMNS)
    )
}
