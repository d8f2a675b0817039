//! Chart axes: the position of a value, and tick marks at round values.

use std::fmt;

use libm::{exp10, log10};

/// About how many marks fit along a phone's width.
const TICKS: f64 = 6.0;

/// A position along an axis, as a percentage of its length.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Position(pub f64);

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", (self.0 * 100.0).round() / 100.0 + 0.0)
    }
}

impl Position {
    /// The same position measured from the other end, since SVG's y axis points down.
    pub fn flipped(self) -> Self {
        Self(100.0 - self.0)
    }
}

pub struct Axis {
    pub title: String,
    pub ticks: Vec<(Position, String)>,
    ends: (f64, f64),
    /// The identity for a linear axis, or `log10` for a logarithmic one.
    transform: fn(f64) -> f64,
}

impl Axis {
    /// An axis that holds `values`, with marks at least `finest` apart.
    pub fn linear(
        title: &str,
        values: impl IntoIterator<Item = f64>,
        finest: f64,
        write: impl Fn(f64) -> String,
    ) -> Self {
        let (low, high) = extremes(values);
        let rough = ((high - low) / TICKS).max(finest);
        let unit = exp10(log10(rough).floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|n| n * unit >= rough).unwrap_or(10.0) * unit;
        let high = high.max(low + step);
        let marks = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        Self::new(title, (low, high), |value| value, marks.map(|n| n as f64 * step), write)
    }

    /// As [`Axis::linear`], with padding at each end.
    pub fn padded(
        title: &str,
        values: impl IntoIterator<Item = f64>,
        finest: f64,
        write: impl Fn(f64) -> String,
    ) -> Self {
        let (low, high) = extremes(values);
        let padding = ((high - low) * 0.12).max(finest / 2.0);
        Self::linear(title, [low - padding, high + padding], finest, write)
    }

    /// A logarithmic axis for counts of 1 or more.
    pub fn logarithmic(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (least, most) = extremes(values);
        let (low, high) = (log10(least), log10(most));
        let padding = ((high - low) * 0.06).max(0.01);
        let (low, high) = (low - padding, high + padding);
        let digits: &[f64] = match high - low {
            ..2.0 => &[1.0, 2.0, 5.0],
            ..3.0 => &[1.0, 3.0],
            _ => &[1.0],
        };
        let powers = (0..20).step_by(((high - low) / 7.0).ceil() as usize).map(f64::from);
        let mut marks: Vec<f64> = powers
            .flat_map(|power| digits.iter().map(move |digit| digit * exp10(power)))
            .filter(|&mark| (low..=high).contains(&log10(mark)))
            .collect();
        if marks.len() < 2 {
            marks = vec![least, most];
        }
        Self::new(title, (low, high), log10, marks.into_iter(), short)
    }

    /// An axis from 0 to 1, with the marks that are given.
    pub fn labelled(title: &str, marks: Vec<(f64, String)>) -> Self {
        let mut axis = Self::new(title, (-0.04, 1.04), |value| value, std::iter::empty(), short);
        axis.ticks = marks.into_iter().map(|(at, label)| (axis.place(at), label)).collect();
        axis
    }

    fn new(
        title: &str,
        ends: (f64, f64),
        transform: fn(f64) -> f64,
        marks: impl Iterator<Item = f64>,
        write: impl Fn(f64) -> String,
    ) -> Self {
        let mut axis = Self { title: title.to_owned(), ticks: Vec::new(), ends, transform };
        axis.ticks = marks.map(|mark| (axis.place(mark), write(mark))).collect();
        axis
    }

    pub fn place(&self, value: f64) -> Position {
        let (low, high) = self.ends;
        Position((100.0 * ((self.transform)(value) - low) / (high - low)).clamp(0.0, 100.0))
    }
}

fn extremes(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let both = values.into_iter().map(|value| (value, value));
    both.reduce(|one, next| (one.0.min(next.0), one.1.max(next.1))).unwrap_or((1.0, 1.0))
}

/// A tick label with three significant digits: `0.5`, `400`, `2.5k`, `1M`.
pub fn short(value: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (unit, letter) =
        units.into_iter().find(|(unit, _)| value.abs() >= *unit).unwrap_or((1.0, ""));
    let digits = exp10(2.0 - log10((value / unit).abs().max(1e-6)).floor()).max(1.0);
    format!("{}{letter}", (value / unit * digits).round() / digits + 0.0)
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
