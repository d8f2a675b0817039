//! The report on levels as one page.

use std::io::{self, Write};

use askama::Template;

use super::felt_wrong::MarkedMoves;
use super::report::{ForPeople, Level, LevelReport};
use super::steps::Step;
use super::text::{how_to_space_evenly, show_step};
use crate::analysis::Warning;
use crate::report::html::axis::{Axis, Position};
use crate::report::html::chart::{Bounds, Interval};
use crate::report::html::common::{HtmlTable, Prose};
use crate::report::html::page::Page;
use crate::report::html::verdict::Banner;
use crate::report::prose::Names;
use crate::report::title::Title;

/// The table of levels, and two charts that have a row for each level.
#[derive(Template)]
#[template(path = "people.html")]
struct Section<'a> {
    table: HtmlTable,
    legend: Prose,
    how_to_space_evenly: Prose,
    axis: Axis,
    rows: Vec<Row<'a>>,
}

/// A level that people have played.
struct Row<'a> {
    name: &'a str,
    rating: String,
    /// `None` if the games set no limit on either side.
    interval: Option<Interval>,
    /// The share of the people who would win a game.
    would_win: Position,
    /// The step up to the level, if it has a finding.
    gap: Option<Gap>,
}

/// A step with a finding, which is drawn between its two levels.
struct Gap {
    finding: &'static str,
    size: String,
    span: Interval,
}

impl LevelReport {
    /// `name` says whose levels these are.
    pub fn write_page(&self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        let names = Names::new(self.levels.iter().map(|level| level.name.as_str()));
        let prose = |text: &str| Prose::new(&names, text);
        let coded = |warning: &Warning| (warning.code.to_owned(), prose(&warning.message));
        let findings = self.findings();
        let is_undecided = findings.is_empty() && self.undecided_steps > 0;
        let tone = if self.findings_withheld || is_undecided {
            "inconclusive"
        } else if findings.is_empty() {
            "none"
        } else {
            "broken"
        };
        let banner = Banner {
            details: findings.iter().map(|finding| prose(finding)).collect(),
            warnings: self.warnings.iter().map(coded).collect(),
            ..Banner::new(tone, &self.last_line())
        };

        let played = self.levels.iter().filter_map(|level| level.for_people.as_ref());
        let ends = played.filter_map(bounds).flat_map(Bounds::finite_values);
        let axis = Axis::padded("", ends, 1.0, |elo| format!("{elo:.0}"));
        let section = Section {
            table: HtmlTable(self.table()),
            legend: prose(&self.legend()),
            how_to_space_evenly: prose(&how_to_space_evenly()),
            rows: self.levels.iter().filter_map(|level| self.row(level, &axis)).collect(),
            axis,
        };
        let has_marks = !self.felt_wrong.is_empty();
        let mut sections = vec![section.to_string()];
        if has_marks {
            sections.push(self.felt_wrong.to_html());
        }
        let page = Page {
            title: Title { kind: "People against", subject: name.to_owned() },
            facts: vec![self.heading()],
            banner,
            sections,
            folded: Vec::new(),
            needs_script: has_marks,
            footer: format!("Rated by rungs {}.", env!("CARGO_PKG_VERSION")),
        };
        page.write_into(out)
    }

    /// `None` if no person has played the `level`.
    fn row<'a>(&self, level: &'a Level, axis: &Axis) -> Option<Row<'a>> {
        let figures = level.for_people.as_ref()?;
        Some(Row {
            name: &level.name,
            rating: self.show_level(figures),
            interval: bounds(figures).map(|bounds| Interval::new(axis, bounds, &[])),
            would_win: Position(100.0 * figures.would_win),
            gap: self.step_to(level).and_then(|step| Gap::new(step, figures.rating.elo, axis)),
        })
    }
}

impl MarkedMoves {
    /// A page of these moves alone, which says `why` it has no ratings.
    pub fn write_page(&self, why: &str, out: &mut dyn Write) -> io::Result<()> {
        let page = Page {
            title: Title { kind: "People against", subject: "the levels".to_owned() },
            facts: Vec::new(),
            banner: Banner::new("inconclusive", &format!("NOT RATED: {why}.")),
            sections: vec![self.to_html()],
            folded: Vec::new(),
            needs_script: true,
            footer: format!("Written by rungs {}.", env!("CARGO_PKG_VERSION")),
        };
        page.write_into(out)
    }
}

impl Gap {
    /// `None` unless the `step`, which ends at the rating `top`, has a finding.
    fn new(step: &Step, top: f64, axis: &Axis) -> Option<Self> {
        let ends = Bounds { lower: top - step.elo, value: top, upper: top };
        Some(Self {
            finding: step.finding?.label(),
            size: show_step(step),
            span: Interval::new(axis, ends, &[ends.lower, ends.upper]),
        })
    }
}

/// How a rating is drawn. After a clean sweep the dot is at the bound, and the other end is open.
fn bounds(figures: &ForPeople) -> Option<Bounds> {
    match (figures.interval.elo_lower, figures.interval.elo_upper) {
        (Some(lower), Some(upper)) => Some(Bounds { lower, value: figures.rating.elo, upper }),
        (Some(lower), None) => Some(Bounds { lower, value: lower, upper: f64::INFINITY }),
        (None, Some(upper)) => Some(Bounds { lower: f64::NEG_INFINITY, value: upper, upper }),
        (None, None) => None,
    }
}
