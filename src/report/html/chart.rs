//! Charts as inline SVG. Positions are percentages, so a chart fits any width and its text keeps
//! its size.

use askama::Template;

use super::axis::{Axis, Position};
use super::labels::{self, Layout, NamedPoint};

#[derive(Template)]
#[template(path = "chart.html")]
pub struct Chart {
    /// Alternative text for screen readers.
    description: String,
    x: Axis,
    y: Axis,
    shade: Option<Position>,
    rules: Vec<Rule>,
    paths: Vec<Path>,
    dots: Vec<Dot>,
    rings: Vec<Ring>,
}

/// A line through points, or the outline of a band.
struct Path {
    class: &'static str,
    /// The value of SVG's `points` attribute.
    points: String,
}

/// A small hollow marker.
struct Ring {
    x: Position,
    y: Position,
    tooltip: String,
}

/// A vertical error bar.
struct Whisker {
    low: Position,
    high: Position,
}

/// A horizontal threshold line.
struct Rule {
    y: Position,
    label: String,
    tone: &'static str,
}

struct Dot {
    x: Position,
    y: Position,
    whisker: Option<Whisker>,
    /// Empty if the dot has no label.
    name: String,
    tooltip: String,
}

/// A rating, with half of its interval.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub x: f64,
    pub y: f64,
    pub error: f64,
}

impl Estimate {
    /// The lower end of the interval, and then the upper.
    pub fn ends(self) -> [f64; 2] {
        [self.y - self.error, self.y + self.error]
    }
}

impl Chart {
    pub fn new(description: String, x: Axis, y: Axis) -> Self {
        Self {
            description,
            x,
            y,
            shade: None,
            rules: vec![],
            paths: vec![],
            dots: vec![],
            rings: vec![],
        }
    }

    /// Greys the chart from its left side to `x`.
    pub fn shade_until(&mut self, x: f64) {
        self.shade = Some(self.x.place(x));
    }

    /// A dashed horizontal threshold line. The label of a `fail` goes under its line.
    pub fn rule(&mut self, y: f64, label: String, tone: &'static str) {
        self.rules.push(Rule { y: self.top_offset(y), label, tone });
    }

    pub fn line(&mut self, points: impl Iterator<Item = (f64, f64)>) {
        self.path("line", points);
    }

    /// A line with its error band.
    pub fn curve(&mut self, points: &[Estimate]) {
        let lower_edge = points.iter().map(|point| (point.x, point.y - point.error));
        let upper_edge = points.iter().map(|point| (point.x, point.y + point.error));
        self.path("band", lower_edge.chain(upper_edge.rev()));
        self.line(points.iter().map(|point| (point.x, point.y)));
    }

    pub fn has_lines(&self) -> bool {
        !self.paths.is_empty()
    }

    fn path(&mut self, class: &'static str, points: impl Iterator<Item = (f64, f64)>) {
        let write = |(x, y)| format!("{},{} ", self.x.place(x), self.top_offset(y));
        self.paths.push(Path { class, points: points.map(write).collect() });
    }

    /// A small hollow marker.
    pub fn ring(&mut self, point: Estimate, tooltip: String) {
        self.rings.push(Ring { x: self.x.place(point.x), y: self.top_offset(point.y), tooltip });
    }

    /// A point. Its label is left out where it could be taken for another's, but it always has a
    /// tooltip.
    pub fn dot(&mut self, point: Estimate, label: &str, tooltip: String) {
        let [lower, upper] = point.ends();
        self.dot_with_bounds(point.x, Bounds { lower, value: point.y, upper }, label, tooltip);
    }

    /// As [`Chart::dot`], with an error bar that need not be symmetrical.
    pub fn dot_with_bounds(&mut self, x: f64, bounds: Bounds, label: &str, tooltip: String) {
        let x = self.x.place(x);
        let y = self.top_offset(bounds.value);
        let whisker = (bounds.lower < bounds.upper).then(|| Whisker {
            low: self.top_offset(bounds.lower),
            high: self.top_offset(bounds.upper),
        });
        self.dots.push(Dot { x, y, whisker, name: label.to_owned(), tooltip });
    }

    fn layouts(&self) -> Vec<Layout> {
        let points: Vec<NamedPoint> = self
            .dots
            .iter()
            .map(|dot| NamedPoint { name: &dot.name, x: dot.x, y: dot.y })
            .collect();
        labels::layouts(&points)
    }

    /// How far the value `y` is from the top of the chart.
    fn top_offset(&self, y: f64) -> Position {
        self.y.place(y).flipped()
    }
}

/// A value with the ends of its interval. An infinite end is drawn at the edge of the chart.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub lower: f64,
    pub value: f64,
    pub upper: f64,
}

impl Bounds {
    /// The values that an axis must hold to show these bounds.
    pub fn finite_values(self) -> impl Iterator<Item = f64> {
        [self.lower, self.value, self.upper].into_iter().filter(|value| value.is_finite())
    }
}

/// A kind of mark in a chart.
#[derive(Clone, Copy)]
pub enum Symbol {
    Line,
    Band,
    Dot,
    Ring,
    Interval,
    Limit,
    PassThreshold,
    FailThreshold,
    Shade,
}

impl Symbol {
    /// The classes in `charts.css` that draw it in a legend.
    fn class(self) -> &'static str {
        match self {
            Self::Line => "key-line",
            Self::Band => "key-band",
            Self::Dot => "key-dot",
            Self::Ring => "key-ring",
            Self::Interval => "key-interval",
            Self::Limit => "key-limit",
            Self::PassThreshold => "key-threshold pass",
            Self::FailThreshold => "key-threshold fail",
            Self::Shade => "key-shade",
        }
    }
}

/// What each kind of mark in a chart means.
#[derive(Clone, Template)]
#[template(path = "legend.html")]
pub struct Legend(Vec<(Symbol, String)>);

impl Legend {
    pub fn new<'a>(entries: impl IntoIterator<Item = (Symbol, &'a str)>) -> Self {
        Self(entries.into_iter().map(|(symbol, text)| (symbol, text.to_owned())).collect())
    }
}

/// An estimate with its bounds, as a row of a list that shares one axis.
#[derive(Template)]
#[template(path = "interval.html")]
pub struct Interval {
    ticks: Vec<Position>,
    marks: Vec<Position>,
    lower: Position,
    value: Position,
    upper: Position,
}

impl Interval {
    /// Places `bounds` on `axis`. Each of `marks` is a value at which a vertical line crosses the
    /// row.
    pub fn new(axis: &Axis, bounds: Bounds, marks: &[f64]) -> Self {
        Self {
            ticks: axis.ticks.iter().map(|(place, _)| *place).collect(),
            marks: marks.iter().map(|&mark| axis.place(mark)).collect(),
            lower: axis.place(bounds.lower),
            value: axis.place(bounds.value),
            upper: axis.place(bounds.upper),
        }
    }
}
