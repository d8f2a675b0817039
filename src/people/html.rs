//! The report on levels as one page.

use std::io::{self, Write};

use askama::Template;

use super::report::{ForPeople, LevelReport};
use crate::analysis::Warning;
use crate::report::html::axis::Axis;
use crate::report::html::chart::{Chart, Estimate};
use crate::report::html::common::{HtmlTable, Prose};
use crate::report::html::page::Page;
use crate::report::html::verdict::Banner;
use crate::report::prose::Names;
use crate::report::title::Title;

#[derive(Template)]
#[template(path = "people.html")]
struct Section {
    table: HtmlTable,
    legend: Prose,
    ratings: Chart,
    shares: Chart,
}

/// A level on a chart.
struct Point<'a> {
    name: &'a str,
    estimate: Estimate,
}

impl LevelReport {
    /// `name` says whose levels these are.
    pub fn write_page(&self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        let prose = |text: &str| Prose::new(&Names::default(), text);
        let coded = |warning: &Warning| (warning.code.to_owned(), prose(&warning.message));
        let findings = self.findings();
        let is_in_order = findings.is_empty() && !self.findings_withheld;
        let banner = Banner {
            details: findings.iter().map(|finding| prose(finding)).collect(),
            warnings: self.warnings.iter().map(coded).collect(),
            ..Banner::new(if is_in_order { "none" } else { "inconclusive" }, &self.last_line())
        };
        let section = Section {
            table: HtmlTable(self.table()),
            legend: prose(&self.legend()),
            ratings: self.ratings_chart(),
            shares: self.shares_chart(),
        };
        let page = Page {
            title: Title { kind: "People against", subject: name.to_owned() },
            facts: vec![self.heading()],
            banner,
            sections: vec![section.to_string()],
            folded: Vec::new(),
            needs_script: false,
            footer: format!("Rated by rungs {}.", env!("CARGO_PKG_VERSION")),
        };
        page.write_into(out)
    }

    /// A level whose rating is only a bound is left off this chart.
    fn ratings_chart(&self) -> Chart {
        let points = self.points(|x, ForPeople { rating, .. }| {
            (!rating.elo_is_bound).then_some(Estimate { x, y: rating.elo, error: rating.elo_error })
        });
        let ends = points.iter().flat_map(|point| point.estimate.ends());
        let y = Axis::padded("Elo for people", ends, 1.0, |elo| format!("{elo:.0}"));
        self.chart("Each level's rating for people, as in the table.", &points, y)
    }

    fn shares_chart(&self) -> Chart {
        let points = self
            .points(|x, figures| Some(Estimate { x, y: 100.0 * figures.would_win, error: 0.0 }));
        let label = |percent| format!("{percent:.0}%");
        let y = Axis::linear("People who would win a game", [0.0, 100.0], 1.0, label);
        self.chart(
            "The share of the people who would beat each level, as in the table.",
            &points,
            y,
        )
    }

    /// The points of the levels that people have played. `estimate` gets a level's number from 1.
    fn points(&self, estimate: fn(f64, &ForPeople) -> Option<Estimate>) -> Vec<Point<'_>> {
        let mut points = Vec::new();
        for (level, number) in self.levels.iter().zip(1..) {
            if let Some(figures) = &level.for_people
                && let Some(estimate) = estimate(f64::from(number), figures)
            {
                points.push(Point { name: &level.name, estimate });
            }
        }
        points
    }

    fn chart(&self, description: &str, points: &[Point], y: Axis) -> Chart {
        let numbers = [1.0, self.levels.len() as f64];
        let x = Axis::padded("Level", numbers, 1.0, |number| format!("{number:.0}"));
        let mut chart = Chart::new(description.to_owned(), x, y);
        chart.line(points.iter().map(|point| (point.estimate.x, point.estimate.y)));
        for &Point { name, estimate } in points {
            chart.dot(estimate, name, format!("{name}: {:.0}", estimate.y));
        }
        chart
    }
}
