//! Chart axes: the position of a value, and tick marks at round values.

use std::convert::identity;
use std::fmt;

use libm::{exp10, log10};

/// About how many marks fit along a phone's width.
const TICKS: f64 = 6.0;

/// A position along an axis, as a percentage of its length.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Position(pub f64);

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Two decimals are kept. Adding zero turns -0 into 0.
        write!(f, "{}", (self.0 * 100.0).round() / 100.0 + 0.0)
    }
}

impl Position {
    /// The same position measured from the other end, since SVG's y axis points down.
    pub fn flipped(self) -> Self {
        Self(100.0 - self.0)
    }
}

/// The two ends of a range of values.
#[derive(Clone, Copy)]
struct Extent {
    low: f64,
    high: f64,
}

impl Extent {
    /// From the least of `values` to the greatest, or from 1 to 1 if there are none.
    fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values = values.into_iter();
        let first = values.next().unwrap_or(1.0);
        let mut extent = Self { low: first, high: first };
        for value in values {
            extent.low = extent.low.min(value);
            extent.high = extent.high.max(value);
        }
        extent
    }

    fn length(self) -> f64 {
        self.high - self.low
    }

    /// Widens each end by a `share` of the length, and by no less than `least`.
    fn padded(self, share: f64, least: f64) -> Self {
        let padding = (self.length() * share).max(least);
        Self { low: self.low - padding, high: self.high + padding }
    }
}

pub struct Axis {
    pub title: String,
    /// The position and the label of each mark.
    pub ticks: Vec<(Position, String)>,
    /// The ends of the axis, after `transform`.
    ends: Extent,
    /// The identity for a linear axis, or `log10` for a logarithmic one.
    transform: fn(f64) -> f64,
}

impl Axis {
    /// An axis that holds `values`, with marks at least `finest` apart, which `write` labels.
    pub fn linear(
        title: &str,
        values: impl IntoIterator<Item = f64>,
        finest: f64,
        write: impl Fn(f64) -> String,
    ) -> Self {
        let mut ends = Extent::of(values);
        let step = round_step((ends.length() / TICKS).max(finest));
        ends.high = ends.high.max(ends.low + step);

        // The tolerance keeps a mark at an end from being lost to rounding.
        let first = (ends.low / step - 1e-9).ceil() as i64;
        let last = (ends.high / step + 1e-9).floor() as i64;
        let marks = (first..=last).map(|multiple| multiple as f64 * step);
        Self::new(title, ends, identity, marks.map(|mark| (mark, write(mark))))
    }

    /// As [`Axis::linear`], with padding at each end.
    pub fn padded(
        title: &str,
        values: impl IntoIterator<Item = f64>,
        finest: f64,
        write: impl Fn(f64) -> String,
    ) -> Self {
        let ends = Extent::of(values).padded(0.12, finest / 2.0);
        Self::linear(title, [ends.low, ends.high], finest, write)
    }

    /// A logarithmic axis for counts of 1 or more.
    pub fn logarithmic(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let counts = Extent::of(values);
        let ends = Extent { low: log10(counts.low), high: log10(counts.high) }.padded(0.06, 0.01);

        // The more decades the axis spans, the fewer marks each gets. Past seven, some get none.
        let decades = ends.length();
        let leading_digits: &[f64] = match decades {
            ..2.0 => &[1.0, 2.0, 5.0],
            ..3.0 => &[1.0, 3.0],
            _ => &[1.0],
        };
        let mut marks = Vec::new();
        for power in (0..20).step_by((decades / 7.0).ceil() as usize) {
            for digit in leading_digits {
                let mark = digit * exp10(f64::from(power));
                if (ends.low..=ends.high).contains(&log10(mark)) {
                    marks.push(mark);
                }
            }
        }
        if marks.len() < 2 {
            marks = vec![counts.low, counts.high];
        }
        Self::new(title, ends, log10, marks.into_iter().map(|mark| (mark, short(mark))))
    }

    /// An axis from 0 to 1, with the value and the label of each mark given.
    pub fn labelled(title: &str, marks: Vec<(f64, String)>) -> Self {
        Self::new(title, Extent { low: -0.04, high: 1.04 }, identity, marks)
    }

    fn new(
        title: &str,
        ends: Extent,
        transform: fn(f64) -> f64,
        marks: impl IntoIterator<Item = (f64, String)>,
    ) -> Self {
        let mut axis = Self { title: title.to_owned(), ticks: Vec::new(), ends, transform };
        axis.ticks = marks.into_iter().map(|(value, label)| (axis.place(value), label)).collect();
        axis
    }

    /// Where `value` is drawn. A value beyond an end is drawn at that end.
    pub fn place(&self, value: f64) -> Position {
        let offset = (self.transform)(value) - self.ends.low;
        Position((100.0 * offset / self.ends.length()).clamp(0.0, 100.0))
    }
}

/// The smallest step that is at least `least`, and is 1, 2 or 5 times a power of ten.
fn round_step(least: f64) -> f64 {
    let unit = exp10(log10(least).floor());
    let digit = [1.0, 2.0, 5.0].into_iter().find(|digit| digit * unit >= least);
    digit.unwrap_or(10.0) * unit
}

/// A tick label with three significant digits: `0.5`, `400`, `2.5k`, `1M`.
pub fn short(value: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (unit, letter) =
        units.into_iter().find(|(unit, _)| value.abs() >= *unit).unwrap_or((1.0, ""));
    let in_units = value / unit;
    let magnitude = log10(in_units.abs().max(1e-6)).floor();
    let scale = exp10(2.0 - magnitude).max(1.0);
    // Adding zero turns -0 into 0.
    format!("{}{letter}", (in_units * scale).round() / scale + 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    fn labels(axis: &Axis) -> Vec<&str> {
        axis.ticks.iter().map(|(_, label)| label.as_str()).collect()
    }

    #[test]
    fn marks_are_round() {
        assert_eq!(
            labels(&Axis::linear("", [0.0, 2e4], 1.0, short)),
            ["0", "5k", "10k", "15k", "20k"]
        );
        assert_eq!(labels(&Axis::logarithmic("", [400.0, 6e4])), ["300", "1k", "3k", "10k", "30k"]);
        assert_eq!(labels(&Axis::logarithmic("", [400.0, 410.0])), ["400", "410"]);
    }

    #[test]
    fn any_values_have_places_in_order_and_a_few_marks() {
        let mut rng = Rng::new(1);
        for _ in 0..2000 {
            let mut draw = || (1u64 << rng.below(63)).saturating_add(rng.below(9)) as f64;
            let mut values = [draw(), draw()];
            values.sort_by(f64::total_cmp);
            let axes = [
                Axis::linear("", values, values[1] / 1e6, short),
                Axis::padded("", values, values[1] / 1e6, short),
                Axis::logarithmic("", values),
            ];
            for axis in axes {
                let [low, high] = values.map(|value| axis.place(value).0);
                assert!(0.0 <= low && low <= high && high <= 100.0, "{values:?}");
                assert!((1..=8).contains(&axis.ticks.len()), "{values:?}: {:?}", labels(&axis));
            }
        }
    }
}
