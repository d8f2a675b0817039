//! A tuning's `report.html`: the values and the path of each, ahead of the confirmation.

use askama::Template;
use serde_json::Number;

use super::outcome::{NO_BETTER_VALUES, PATH_CSV, Tuned, TuningOutcome};
use super::stages::repeated_confirmation;
use crate::calibrate;
use crate::error;
use crate::report::html::Run;
use crate::report::html::axis::{Axis, short};
use crate::report::html::chart::Chart;
use crate::report::html::common::{HtmlTable, Prose, left_out};
use crate::report::html::page::Page;
use crate::report::html::verdict::Banner;
use crate::report::prose::Names;
use crate::report::title::Title;
use crate::store::Folder;
use crate::text::number::counted;

/// The most parameters whose paths are drawn.
const MAX_CHARTS: usize = 60;

/// Writes the page of any run, led by the tuning or the calibration that it confirms.
pub fn write_page(folder: &Folder, run: &Run) -> error::Result<()> {
    let is_confirmed =
        |outcome: &TuningOutcome| outcome.confirmation_id.as_ref() == Some(&run.manifest.id);
    // The run's own results do not depend on the tuning, so a damaged one is only left out.
    let Some(outcome) = TuningOutcome::read(folder.path()).ok().flatten().filter(is_confirmed)
    else {
        return calibrate::write_page(folder, run);
    };
    let mut page = run.page(folder.path());
    page.title = title(&outcome);
    page.facts = facts(&outcome);
    page.sections.insert(0, TuningSection::new(&outcome).to_string());
    if let Some(warning) = repeated_confirmation(folder.path()) {
        page.banner.warnings.push((warning.code.to_owned(), prose(&warning.message)));
    }
    page.write(folder)
}

/// The page of a tuning that ended at its starting values.
pub fn unconfirmed_page(outcome: &TuningOutcome) -> Page {
    Page {
        title: title(outcome),
        facts: facts(outcome),
        banner: Banner::new("fail", NO_BETTER_VALUES),
        sections: vec![TuningSection::new(outcome).to_string()],
        folded: Vec::new(),
        needs_script: false,
        footer: format!("Played by rungs {}.", env!("CARGO_PKG_VERSION")),
    }
}

fn title(outcome: &TuningOutcome) -> Title {
    Title { kind: "Tuning", subject: outcome.player.clone() }
}

fn facts(outcome: &TuningOutcome) -> Vec<String> {
    vec![
        outcome.game.clone(),
        counted(outcome.parameters.len() as u64, "parameter"),
        counted(outcome.games, "tuning game"),
        format!("seed {}", outcome.seed),
    ]
}

fn prose(text: &str) -> Prose {
    Prose::new(&Names::default(), text)
}

#[derive(Template)]
#[template(path = "tuning.html")]
struct TuningSection<'a> {
    outcome: &'a TuningOutcome,
    table: HtmlTable,
    remarks: Vec<Prose>,
    paths: Vec<(&'a Tuned, Chart)>,
    left_out: String,
}

impl<'a> TuningSection<'a> {
    fn new(outcome: &'a TuningOutcome) -> Self {
        let drawn = outcome.parameters.iter().take(MAX_CHARTS);
        Self {
            outcome,
            table: HtmlTable(outcome.table()),
            remarks: outcome.remarks().iter().map(|remark| prose(remark)).collect(),
            paths: drawn.map(|tuned| (tuned, path_chart(tuned, &outcome.path_games))).collect(),
            left_out: left_out(MAX_CHARTS, outcome.parameters.len(), "path", PATH_CSV),
        }
    }
}

/// A parameter's value against the games played, with any bound that it touched.
fn path_chart(tuned: &Tuned, games: &[u64]) -> Chart {
    // An edited file may hold any number.
    let plotted = |number: &Number| number.as_f64().unwrap_or_default().clamp(-1e15, 1e15);
    let games = games.iter().map(|&games| games as f64);
    let values = tuned.path.iter().map(plotted);

    // The axis spans at least a few hundredths of the range, so that noise does not look like a move.
    let hundredth = ((plotted(&tuned.max) - plotted(&tuned.min)) / 100.0).max(1e-14);
    let finest = if tuned.start.is_f64() { hundredth } else { hundredth.max(1.0) };
    let decimals = (-finest.log10()).ceil().max(0.0) as usize;
    let label = |value: f64| {
        let text = format!("{value:.decimals$}");
        if text.len() > 6 && value.abs() >= 1.0 { short(value) } else { text }
    };
    let mut chart = Chart::new(
        format!("{} went from {} to {}.", tuned.name, tuned.start, tuned.value),
        Axis::linear("Games", games.clone(), 1.0, short),
        Axis::padded("Value", values.clone(), finest, label),
    );

    chart.line(games.zip(values));
    for (name, bound) in [("minimum", &tuned.min), ("maximum", &tuned.max)] {
        if tuned.path.contains(bound) {
            chart.rule(plotted(bound), name.to_owned(), "none");
        }
    }
    chart
}
