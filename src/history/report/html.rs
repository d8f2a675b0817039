//! A history as one page, with a chart of its ratings.

use askama::Template;

use super::{Elo, HistoryOutcome, Report, Row, Standing};
use crate::analysis::Warning;
use crate::report::html::axis::Axis;
use crate::report::html::chart::{Bounds, Chart, Estimate, Legend, Symbol};
use crate::report::html::common::{HtmlTable, Prose};
use crate::report::html::page::Page;
use crate::report::html::verdict::Banner;
use crate::report::prose::Names;
use crate::report::title::Title;

/// With more commits than this to draw, dots would hide each other. Only tags and drops then get one,
/// and the intervals are a band.
const MAX_DOTS: usize = 40;

/// The least span of Elo between two marks of the chart, so that noise does not look like a cliff.
const FINEST_ELO: f64 = 10.0;

#[derive(Template)]
#[template(path = "history.html")]
struct Section {
    chart: Chart,
    key: Legend,
    table: HtmlTable,
    legend: &'static str,
}

/// A commit on the chart.
struct Point<'a> {
    place: usize,
    row: &'a Row,
    rating: Elo,
}

impl Point<'_> {
    fn estimate(&self) -> Estimate {
        Estimate { x: (self.place + 1) as f64, y: self.rating.elo, error: self.rating.elo_error }
    }

    /// The interval, which is open on the far side if the rating is only a bound.
    fn bounds(&self) -> Bounds {
        let [lower, upper] = self.estimate().ends();
        let value = self.rating.elo;
        if !self.rating.elo_is_bound {
            Bounds { lower, value, upper }
        } else if value < 0.0 {
            Bounds { lower: f64::NEG_INFINITY, value, upper }
        } else {
            Bounds { lower, value, upper: f64::INFINITY }
        }
    }
}

pub fn page(report: &Report) -> Page {
    let prose = |text: &str| Prose::new(&Names::default(), text);
    let coded = |warning: &Warning| (warning.code.to_owned(), prose(&warning.message));
    let tone = match report.outcome {
        HistoryOutcome::Rated => "none",
        HistoryOutcome::NoDrop => "pass",
        HistoryOutcome::Undecided | HistoryOutcome::HiddenDrop => "inconclusive",
        HistoryOutcome::Drop | HistoryOutcome::SeveralDrops | HistoryOutcome::GradualLoss => "fail",
    };
    let banner = Banner {
        details: report.details().iter().map(|detail| prose(detail)).collect(),
        warnings: report.warnings.iter().map(coded).collect(),
        ..Banner::new(tone, &report.headline())
    };

    let point = |(place, row): (usize, _)| Some(Point { place, row, rating: Row::rating(row)? });
    let points: Vec<Point> = report.shown_rows().filter_map(point).collect();
    let section = Section {
        chart: chart(report, &points),
        key: key(&points),
        table: HtmlTable(report.table()),
        legend: report.legend(),
    };
    Page {
        title: Title { kind: "History of", subject: report.range.clone() },
        facts: report.facts().into(),
        banner,
        sections: vec![section.to_string()],
        folded: Vec::new(),
        needs_script: false,
        footer: format!("Played by rungs {}.", env!("CARGO_PKG_VERSION")),
    }
}

fn chart(report: &Report, points: &[Point]) -> Chart {
    let numbers = [0.5, report.commits.len() as f64 + 0.5];
    let x =
        Axis::linear("Commit, as numbered below", numbers, 1.0, |number| format!("{number:.0}"));
    let ends = points.iter().flat_map(|point| point.estimate().ends());
    let y = Axis::padded("Elo over the first commit", ends, FINEST_ELO, |elo| format!("{elo:.0}"));
    let mut chart = Chart::new("Each commit's rating, as in the table.".to_owned(), x, y);

    let estimates: Vec<Estimate> = points.iter().map(Point::estimate).collect();
    let is_crowded = points.len() > MAX_DOTS;
    if is_crowded {
        chart.curve(&estimates);
    } else {
        chart.line(estimates.iter().map(|estimate| (estimate.x, estimate.y)));
    }

    for point in points {
        let Point { place, row, rating } = *point;
        let tooltip = format!("{} {}: {rating}", row.name, row.subject);
        let label = match row.tags.first() {
            Some(tag) => tag,
            None if report.is_drop(place) => row.name.as_str(),
            None => "",
        };
        if label.is_empty() && is_crowded {
            continue;
        }
        if label.is_empty() && row.status == Standing::Same {
            chart.ring(point.estimate(), tooltip);
        } else {
            chart.dot_with_bounds(point.estimate().x, point.bounds(), label, tooltip);
        }
    }
    chart
}

fn key(points: &[Point]) -> Legend {
    if points.len() > MAX_DOTS {
        return Legend::new([(Symbol::Line, "Rating"), (Symbol::Band, "95% interval")]);
    }
    let mut entries = vec![(Symbol::Dot, "Rating, with its 95% interval")];
    if points.iter().any(|point| point.row.status == Standing::Same) {
        entries.push((Symbol::Ring, "Same moves as the commit before"));
    }
    Legend::new(entries)
}
