//! Places the labels of a chart's dots, so that none can be taken for that of another dot.
//!
//! Sizes are in percent of the chart's width or height, and `y` points down.

use super::axis::Position;

const LINE_HEIGHT: f64 = 5.5;

/// How far a label's centre is above or below its own dot.
const RISE: f64 = 4.0;

/// No other dot may be this near above or below a label's text.
const CLEARANCE: f64 = 9.0;

/// How far a label may reach past a side of the chart.
const MAX_OVERHANG: f64 = 4.0;

/// The width of a character in the narrowest chart of a phone, and in that of a wide screen.
const NARROW_CHARACTER: f64 = 2.7;
const BROAD_CHARACTER: f64 = 1.4;

pub struct NamedPoint<'a> {
    /// Empty if the point wants no label.
    pub name: &'a str,
    pub x: Position,
    pub y: Position,
}

/// The labels for charts of some widths.
pub struct Layout {
    /// The class in `charts.css` that shows it at those widths.
    pub class: &'static str,
    pub labels: Vec<Label>,
}

/// A name at one of the corners of its dot, which is at `x` and `y`.
pub struct Label {
    pub text: String,
    pub x: Position,
    pub y: Position,
    pub is_left: bool,
    pub is_above: bool,
    /// The edges and the vertical centre of the text.
    left: f64,
    right: f64,
    middle: f64,
}

/// One layout for all widths if every label fits a phone, and otherwise a second for wide screens.
pub fn layouts(points: &[NamedPoint]) -> Vec<Layout> {
    let narrow = place(points, NARROW_CHARACTER);
    if narrow.len() == points.iter().filter(|point| !point.name.is_empty()).count() {
        return vec![Layout { class: "labels", labels: narrow }];
    }
    vec![
        Layout { class: "labels narrow", labels: narrow },
        Layout { class: "labels broad", labels: place(points, BROAD_CHARACTER) },
    ]
}

/// The labels that have room, where each character is `character_width` wide.
fn place(points: &[NamedPoint], character_width: f64) -> Vec<Label> {
    let mut placed: Vec<Label> = Vec::new();
    for point in points.iter().filter(|point| !point.name.is_empty()) {
        let has_room = |label: &Label| {
            label.is_inside_chart()
                && !placed.iter().any(|other| label.overlaps(other))
                && !points.iter().any(|other| label.is_near(other, character_width))
        };
        // The first two corners are clear of a rising line.
        let corners = [(true, true), (false, false), (false, true), (true, false)];
        let mut candidates = corners
            .into_iter()
            .map(|(is_left, is_above)| Label::new(point, is_left, is_above, character_width));
        if let Some(label) = candidates.find(has_room) {
            placed.push(label);
        }
    }
    placed
}

impl Label {
    fn new(point: &NamedPoint, is_left: bool, is_above: bool, character_width: f64) -> Self {
        let NamedPoint { x, y, .. } = *point;
        let text = shortened(point.name);
        let width = character_width * text.chars().count() as f64;
        let gap = 1.2 * character_width;
        let left = if is_left { x.0 - gap - width } else { x.0 + gap };
        let middle = if is_above { y.0 - RISE } else { y.0 + RISE };
        Self { text, x, y, is_left, is_above, left, right: left + width, middle }
    }

    fn is_inside_chart(&self) -> bool {
        self.left > -MAX_OVERHANG && self.right < 100.0 + MAX_OVERHANG
    }

    fn overlaps(&self, other: &Self) -> bool {
        let is_level = (self.middle - other.middle).abs() < LINE_HEIGHT;
        is_level && self.left < other.right && other.left < self.right
    }

    /// Whether the text is over, under or on a dot. Its own dot is to one side, beyond the `margin`.
    fn is_near(&self, point: &NamedPoint, margin: f64) -> bool {
        (self.left - margin..self.right + margin).contains(&point.x.0)
            && (self.middle - point.y.0).abs() < CLEARANCE
    }
}

/// Cuts the middle out of a long name, since such names tend to differ at their ends.
fn shortened(name: &str) -> String {
    const HEAD: usize = 7;
    const TAIL: usize = 10;

    let letters: Vec<char> = name.chars().collect();
    if letters.len() <= HEAD + 1 + TAIL {
        return name.to_owned();
    }
    let head: String = letters[..HEAD].iter().collect();
    let tail: String = letters[letters.len() - TAIL..].iter().collect();
    format!("{head}…{tail}")
}
