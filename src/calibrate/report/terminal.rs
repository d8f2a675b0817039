//! A calibration's report for the terminal: the plot of its curve, its rungs, its cost and its outcome.

use std::fmt;

use crate::calibrate::outcome::{Calibration, Cost, Point, Reach, Retuning};
use crate::report::table::{Table, or_blank};
use crate::report::terminal::signed;
use crate::report::title::custom_name;
use crate::stats::elo::rounded;
use crate::text::number::{counted, grouped, percent};
use crate::text::wrap;

/// The width of the plot, in characters.
const COLUMNS: usize = 64;

/// The plot has at most about this many lines.
const ROWS: usize = 14;

/// A curve with more settings than this is drawn without gaps.
const DENSE_SETTINGS: usize = 40;

impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Calibration")?;
        if let Some(name) = custom_name(&self.name) {
            write!(f, " of `{name}`")?;
        }
        writeln!(f, ": {}, {}, seed {}\n", self.game, self.goal, self.seed)?;
        // A retuning measures only short stretches of the curve.
        if self.retuning.is_none() {
            writeln!(f, "{}\n", Plot::new(self))?;
        }
        let rungs = search_table(self, self.confirmation.is_some());
        if !rungs.rows.is_empty() {
            writeln!(f, "{rungs}\n")?;
        }

        writeln!(f, "Search: {}, in {}.", self.search, counted(self.rounds.len() as u64, "round"))?;
        if let Some(cost) = self.confirmation {
            writeln!(f, "Confirmation: {cost}.")?;
        }
        write!(f, "\n{}", wrap(&self.explanation))?;
        for note in &self.notes {
            write!(f, "\n\n{}", wrap(&note.message))?;
        }
        Ok(())
    }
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

/// The rungs as the search found them. If they are `confirmed` as a ladder, the table has no rows,
/// because that run's report lists them under their names.
pub fn search_table(calibration: &Calibration, confirmed: bool) -> Table {
    match &calibration.retuning {
        Some(retuning) => level_table(retuning, &calibration.rungs),
        None if confirmed && calibration.anchors.is_empty() => rung_table(&[]),
        None => rung_table(&calibration.rungs),
    }
}

/// Each old level, with its new setting among the `rungs`.
fn level_table(retuning: &Retuning, rungs: &[Point]) -> Table {
    let mut rows = Vec::new();
    for (level, rung) in retuning.levels.iter().zip(rungs) {
        let change = match level.reach {
            Reach::Reached => format!("{} ± {:.0}", signed(level.change), level.error),
            Reach::AboveHighest | Reach::BelowLowest | Reach::InJump => "out of reach".to_owned(),
        };
        rows.push([level.name.clone(), rung.label.clone(), change]);
    }
    Table::new(&["Level", "New setting", "Elo against the old"], rows)
}

/// Each rung's setting and rating, with its Elo gain and expected score against the rung below. A
/// step to or from a rating that is only a bound has no figures.
fn rung_table(rungs: &[Point]) -> Table {
    let mut rows = Vec::new();
    for (index, rung) in rungs.iter().enumerate() {
        let below =
            rungs[..index].last().filter(|below| below.bound.is_none() && rung.bound.is_none());
        let step = below.map(|below| rung.elo - below.elo);
        let score = below.map(|below| rung.expected_score(below));
        rows.push([
            rung.label.clone(),
            rung.rating(),
            or_blank(step.map(signed)),
            or_blank(score.map(percent)),
        ]);
    }
    Table { is_numbered: true, ..Table::new(&["Rung", "Elo", "Step", "Should score"], rows) }
}

/// Elo against the dial. Stars are the curve, dots its 95% band, and numbers the rungs.
struct Plot<'a> {
    curve: &'a [Point],
    elo_per_row: f64,
    /// The Elo of the bottom row, in multiples of `elo_per_row`.
    bottom: f64,
    /// The characters, from the bottom row up. A row has room for a number in its last column.
    cells: Vec<[char; COLUMNS + 2]>,
}

impl<'a> Plot<'a> {
    fn new(calibration: &'a Calibration) -> Self {
        let curve = &calibration.curve;
        let low = curve.iter().map(|point| point.elo - point.error).fold(f64::MAX, f64::min);
        let high = curve.iter().map(|point| point.elo + point.error).fold(f64::MIN, f64::max);
        // A multiple of 10, and at least 20.
        let elo_per_row = ((high - low) / (ROWS - 1) as f64 / 10.0).ceil().max(2.0) * 10.0;

        let bottom = (low / elo_per_row).round();
        let mut plot = Self { curve, elo_per_row, bottom, cells: Vec::new() };
        plot.cells = vec![[' '; COLUMNS + 2]; plot.row(high) + 1];
        plot.draw_curve();
        plot.draw_rungs(&calibration.rungs);
        plot
    }

    fn row(&self, elo: f64) -> usize {
        ((elo / self.elo_per_row).round() - self.bottom) as usize
    }

    fn draw_curve(&mut self) {
        // If there are few settings, as with depths, the columns between them stay empty.
        let reach = if self.curve.len() > DENSE_SETTINGS { 1 } else { 0 };
        for column in 0..COLUMNS {
            let distance = |point: &&Point| column_of(point).abs_diff(column);
            let nearby = self.curve.iter().filter(|point| distance(point) <= reach);
            let Some(point) = nearby.min_by_key(distance) else { continue };

            for row in self.row(point.elo - point.error)..=self.row(point.elo + point.error) {
                self.cells[row][column] = '.';
            }
            let row = self.row(point.elo);
            self.cells[row][column] = '*';
        }
    }

    fn draw_rungs(&mut self, rungs: &[Point]) {
        for (index, rung) in rungs.iter().enumerate() {
            let row = self.row(rung.elo);
            let cells = &mut self.cells[row][column_of(rung)..];
            for (cell, digit) in cells.iter_mut().zip((index + 1).to_string().chars()) {
                *cell = digit;
            }
        }
    }
}

fn column_of(point: &Point) -> usize {
    (point.position * (COLUMNS - 1) as f64).round() as usize
}

impl fmt::Display for Plot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = &self.curve[0];
        let last = &self.curve[self.curve.len() - 1];

        writeln!(f, "    Elo")?;
        for (row, cells) in self.cells.iter().enumerate().rev() {
            // Every second row has a label, and the first setting's row is one of those.
            let label = if row % 2 == self.row(first.elo) % 2 {
                rounded((row as f64 + self.bottom) * self.elo_per_row, 0).to_string()
            } else {
                String::new()
            };
            let line: String = cells.iter().collect();
            writeln!(f, "{label:>7} |{}", line.trim_end())?;
        }
        writeln!(f, "        +{}", "-".repeat(COLUMNS))?;
        let room = COLUMNS.saturating_sub(first.label.chars().count() + 4);
        write!(f, "         {}    {:>room$}", first.label, last.label)
    }
}
