//! The report on levels as one page.

use std::io::{self, Write};

use askama::Template;

use super::LevelReport;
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

impl LevelReport {
    /// `name` says whose levels these are.
    pub fn write_page(&self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        let prose = |text: &str| Prose::new(&Names::default(), text);
        let findings = self.findings();
        let banner = Banner {
            details: findings.iter().map(|it| prose(it)).collect(),
            warnings: self
                .warnings
                .iter()
                .map(|it| (it.code.to_owned(), prose(&it.message)))
                .collect(),
            ..Banner::new(
                if findings.is_empty() { "none" } else { "inconclusive" },
                &self.last_line(),
            )
        };
        let (table, legend) = (HtmlTable(self.table()), prose(&self.legend()));
        let section =
            Section { table, legend, ratings: self.ratings_chart(), shares: self.shares_chart() };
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

    fn ratings_chart(&self) -> Chart {
        let points = self.points(|it| (it.rating.elo, it.rating.elo_error));
        let y = Axis::padded(
            "Elo for people",
            points.iter().flat_map(|(_, it)| it.ends()),
            1.0,
            |it| format!("{it:.0}"),
        );
        self.chart("Each level's rating for people, as in the table.", &points, y)
    }

    fn shares_chart(&self) -> Chart {
        let y = Axis::linear("People who would win a game", [0.0, 100.0], 1.0, |it| {
            format!("{it:.0}%")
        });
        self.chart(
            "The share of the people who would beat each level, as in the table.",
            &self.points(|it| (100.0 * it.would_win, 0.0)),
            y,
        )
    }

    /// For each level that people have played, its name, its number, and a figure with its error.
    fn points(&self, figure: fn(&super::ForPeople) -> (f64, f64)) -> Vec<(&str, Estimate)> {
        let numbered = self.levels.iter().zip(1..);
        let figures =
            numbered.filter_map(|(it, x)| Some((&*it.name, x, figure(it.for_people.as_ref()?))));
        figures
            .map(|(name, x, (y, error))| (name, Estimate { x: f64::from(x), y, error }))
            .collect()
    }

    fn chart(&self, description: &str, points: &[(&str, Estimate)], y: Axis) -> Chart {
        let x =
            Axis::padded("Level", [1.0, self.levels.len() as f64], 1.0, |it| format!("{it:.0}"));
        let mut chart = Chart::new(description.to_owned(), x, y);
        chart.line(points.iter().map(|(_, it)| (it.x, it.y)));
        points.iter().for_each(|&(name, it)| chart.dot(it, name, format!("{name}: {:.0}", it.y)));
        chart
    }
}
