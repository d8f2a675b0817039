//! Charts as inline SVG. Positions are percentages, so a chart fits any width and its text keeps
//! its size.

use askama::Template;

use super::axis::{Axis, Position};

#[derive(Template)]
#[template(path = "chart.html")]
pub struct Chart {
    /// Alternative text for screen readers.
    description: String,
    x: Axis,
    y: Axis,
    shade: Option<Position>,
    rules: Vec<Rule>,
    /// The class and the points of each path.
    paths: Vec<(&'static str, String)>,
    dots: Vec<Dot>,
    /// The position and tooltip of each small hollow marker.
    rings: Vec<(Position, Position, String)>,
}

struct Rule {
    y: Position,
    label: String,
    tone: &'static str,
}

struct Dot {
    x: Position,
    y: Position,
    whisker: Option<(Position, Position)>,
    label: Option<Label>,
    tooltip: String,
}

/// A dot's name, above it to the left or below it to the right, clear of a rising line.
struct Label {
    text: String,
    is_left: bool,
    /// Its horizontal extent on a phone screen, and then the height of its centre, in percent.
    span: (f64, f64),
    height: f64,
}

impl Label {
    fn candidates(text: String, x: Position, y: Position) -> [Self; 2] {
        let width = 4.0 + 2.7 * text.chars().count() as f64;
        [
            Self { text: text.clone(), is_left: true, span: (x.0 - width, x.0), height: y.0 - 4.0 },
            Self { text, is_left: false, span: (x.0, x.0 + width), height: y.0 + 4.0 },
        ]
    }

    fn overlaps(&self, other: &Self) -> bool {
        let is_level = (self.height - other.height).abs() < 5.5;
        is_level && self.span.0 < other.span.1 && other.span.0 < self.span.1
    }
}

/// Long names tend to differ at their ends, so the middle is cut out.
fn shortened(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    match letters.len() {
        ..=18 => name.to_owned(),
        length => letters[..7].iter().chain(&['…']).chain(&letters[length - 10..]).collect(),
    }
}

/// A rating, with half of its interval.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub x: f64,
    pub y: f64,
    pub error: f64,
}

impl Estimate {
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
        self.rules.push(Rule { y: self.y.place(y).flipped(), label, tone });
    }

    pub fn line(&mut self, points: impl Iterator<Item = (f64, f64)>) {
        self.path("line", points);
    }

    /// A line with its error band.
    pub fn curve(&mut self, points: &[Estimate]) {
        let edge = |side: usize| points.iter().map(move |point| (point.x, point.ends()[side]));
        self.path("band", edge(0).chain(edge(1).rev()));
        self.line(points.iter().map(|point| (point.x, point.y)));
    }

    pub fn has_lines(&self) -> bool {
        !self.paths.is_empty()
    }

    fn path(&mut self, class: &'static str, points: impl Iterator<Item = (f64, f64)>) {
        let write = |(x, y)| format!("{},{} ", self.x.place(x), self.y.place(y).flipped());
        self.paths.push((class, points.map(write).collect()));
    }

    pub fn ring(&mut self, point: Estimate, tooltip: String) {
        self.rings.push((self.x.place(point.x), self.y.place(point.y).flipped(), tooltip));
    }

    /// A point. Its label is left out where it would cover another, but it always has a tooltip.
    pub fn dot(&mut self, point: Estimate, label: &str, tooltip: String) {
        let height = |y| self.y.place(y).flipped();
        let (x, y, [low, high]) = (self.x.place(point.x), height(point.y), point.ends());
        let label = Label::candidates(shortened(label), x, y).into_iter().find(|label| {
            let is_inside = label.span.0 > -5.0 && label.span.1 < 105.0;
            is_inside
                && !self.dots.iter().flat_map(|dot| &dot.label).any(|other| label.overlaps(other))
        });
        let whisker = (point.error > 0.0).then(|| (height(low), height(high)));
        self.dots.push(Dot { x, y, whisker, label, tooltip });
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
    /// The lower bound, the estimate and the upper bound.
    places: [Position; 3],
}

impl Interval {
    pub fn new(axis: &Axis, values: [f64; 3], marks: &[f64]) -> Self {
        Self {
            ticks: axis.ticks.iter().map(|(place, _)| *place).collect(),
            marks: marks.iter().map(|&mark| axis.place(mark)).collect(),
            places: values.map(|value| axis.place(value)),
        }
    }
}
