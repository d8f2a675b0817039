//! Charts as inline SVG. Places are percentages, so a chart fits any width and its text keeps its
//! size.

use askama::Template;

use super::axis::{Axis, Place};

#[derive(Template)]
#[template(path = "chart.html")]
pub struct Chart {
    /// What it shows, for a reader who cannot see it.
    description: String,
    x: Axis,
    y: Axis,
    shade: Option<Place>,
    rules: Vec<Rule>,
    /// The class and the points of each path.
    paths: Vec<(&'static str, String)>,
    dots: Vec<Dot>,
    /// The place and the tip of each lesser point.
    specks: Vec<(Place, Place, String)>,
}

struct Rule {
    y: Place,
    label: String,
    tone: &'static str,
}

struct Dot {
    x: Place,
    y: Place,
    whisker: Option<(Place, Place)>,
    label: Option<Label>,
    tip: String,
}

/// A dot's name, above it to the left or below it to the right, clear of a rising line.
struct Label {
    text: String,
    is_left: bool,
    /// The room that it takes on a phone: across, and the height of its middle.
    span: (f64, f64),
    height: f64,
}

impl Label {
    fn spots(text: String, x: Place, y: Place) -> [Self; 2] {
        let width = 4.0 + 2.7 * text.chars().count() as f64;
        [
            Self { text: text.clone(), is_left: true, span: (x.0 - width, x.0), height: y.0 - 4.0 },
            Self { text, is_left: false, span: (x.0, x.0 + width), height: y.0 + 4.0 },
        ]
    }

    fn meets(&self, other: &Self) -> bool {
        let is_level = (self.height - other.height).abs() < 5.5;
        is_level && self.span.0 < other.span.1 && other.span.0 < self.span.1
    }
}

/// Long names tend to differ at their ends, so the middle goes.
fn shortened(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    match letters.len() {
        ..=18 => name.to_owned(),
        length => letters[..7].iter().chain(&['…']).chain(&letters[length - 10..]).collect(),
    }
}

/// A rating, with half of its interval.
#[derive(Clone, Copy)]
pub struct Measured {
    pub x: f64,
    pub y: f64,
    pub error: f64,
}

impl Measured {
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
            specks: vec![],
        }
    }

    /// Greys the chart from its left side to `x`.
    pub fn shade_until(&mut self, x: f64) {
        self.shade = Some(self.x.place(x));
    }

    /// A level to reach. The label of a `fail` goes under its line.
    pub fn rule(&mut self, y: f64, label: String, tone: &'static str) {
        self.rules.push(Rule { y: self.y.place(y).flipped(), label, tone });
    }

    pub fn line(&mut self, points: impl Iterator<Item = (f64, f64)>) {
        self.path("line", points);
    }

    /// A line inside the band of its errors.
    pub fn curve(&mut self, points: &[Measured]) {
        let edge = |side: usize| points.iter().map(move |point| (point.x, point.ends()[side]));
        self.path("band", edge(0).chain(edge(1).rev()));
        self.line(points.iter().map(|point| (point.x, point.y)));
    }

    fn path(&mut self, class: &'static str, points: impl Iterator<Item = (f64, f64)>) {
        let write = |(x, y)| format!("{},{} ", self.x.place(x), self.y.place(y).flipped());
        self.paths.push((class, points.map(write).collect()));
    }

    pub fn speck(&mut self, point: Measured, tip: String) {
        self.specks.push((self.x.place(point.x), self.y.place(point.y).flipped(), tip));
    }

    /// A point. Its label is left out where it would cover another, but its tip never is.
    pub fn dot(&mut self, point: Measured, label: &str, tip: String) {
        let height = |y| self.y.place(y).flipped();
        let (x, y, [low, high]) = (self.x.place(point.x), height(point.y), point.ends());
        let label = Label::spots(shortened(label), x, y).into_iter().find(|label| {
            let is_inside = label.span.0 > -5.0 && label.span.1 < 105.0;
            is_inside
                && !self.dots.iter().flat_map(|dot| &dot.label).any(|other| label.meets(other))
        });
        let whisker = (point.error > 0.0).then(|| (height(low), height(high)));
        self.dots.push(Dot { x, y, whisker, label, tip });
    }
}

/// An estimate with its bounds, as a row of a list that shares one axis.
#[derive(Template)]
#[template(path = "interval.html")]
pub struct Interval {
    ticks: Vec<Place>,
    marks: Vec<Place>,
    /// The lower bound, the estimate and the upper bound.
    places: [Place; 3],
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
