//! `curve.csv`: a row for each setting of the grid.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::Number;

use crate::calibrate::outcome::{Calibration, Point};

/// The columns that every curve has. With several dials, each has a column after these.
const FIXED_COLUMNS: [&str; 6] = ["budget", "elo", "error", "random_moves", "games", "rung"];

pub fn write_curve(out: &mut dyn Write, calibration: &Calibration) -> io::Result<()> {
    let dials: BTreeSet<&str> = (calibration.curve.iter())
        .flat_map(|point| point.settings.keys())
        .map(String::as_str)
        .filter(|&dial| dial != "random_moves")
        .collect();
    let mut headings: Vec<String> = dials.iter().map(|dial| heading(dial)).collect();
    let has_anchors = !calibration.anchors.is_empty();
    if has_anchors {
        headings.push("extrapolated".to_owned());
    }

    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    writer.serialize((FIXED_COLUMNS, headings))?;
    for point in &calibration.curve {
        let Point { budget, elo, error, random_moves, games, label, settings, .. } = point;
        let rung_index = calibration.rungs.iter().position(|rung| rung.label == *label);
        let rung = rung_index.map(|index| index + 1);
        let values: Vec<Option<&Number>> = dials.iter().map(|&dial| settings.get(dial)).collect();
        let marks: Vec<bool> = has_anchors.then_some(point.extrapolated).into_iter().collect();
        writer.serialize((budget, elo, error, random_moves, games, rung, values, marks))?;
    }
    writer.flush()
}

/// The heading of a dial's column. A bot's key gets a prefix if it has the name of a fixed column.
fn heading(dial: &str) -> String {
    if FIXED_COLUMNS.contains(&dial) { format!("bot.{dial}") } else { dial.to_owned() }
}
