//! The grid of settings that a calibration chooses from. It is coarse, so that rounds reuse each
//! other's games. Values are rounded to two significant digits, or more if that is too coarse.

use libm::{exp, log, log2};
use serde_json::Number;

use super::Dial;
use crate::text::number::chosen_percent;

/// The most intervals that the whole range is divided into.
const MAX_INTERVALS: f64 = 128.0;

/// How many doublings of a budget a ply is worth, roughly.
const DOUBLINGS_PER_PLY: f64 = 1.5;

/// How many doublings of a budget the whole range of an option is assumed to be worth.
const DOUBLINGS_PER_OPTION: f64 = 8.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub value: Number,
    pub random_moves: f64,
    /// The distance from the first setting, in doublings of a budget or their estimated equivalent.
    pub x: f64,
}

impl Setting {
    pub fn describe(&self, dial: &Dial) -> String {
        let share = format!("{} random", chosen_percent(self.random_moves));
        match dial {
            Dial::RandomMoves => share,
            _ if self.random_moves > 0.0 => format!("{}, {share}", dial.describe(&self.value)),
            _ => dial.describe(&self.value),
        }
    }
}

/// A range of values, on a scale along which strength should grow about evenly.
struct Range {
    ends: [f64; 2],
    /// The scale is `ln(value + offset)`, or linear if this is `None`.
    offset: Option<f64>,
    doublings: f64,
    /// The most decimal places that a value may have.
    decimals: i32,
}

/// The grid from the weakest setting to the strongest. First `random_moves` decreases, and then the
/// dial moves from its first value to its second.
pub fn between(dial: &Dial, values: [Number; 2], random_moves: [f64; 2]) -> Vec<Setting> {
    let [low, high] = [0, 1].map(|end| values[end].as_f64().unwrap_or_default());
    // The scale is logarithmic, because the first few random moves cost the most strength.
    let doublings = 2.5 * log((random_moves[0] + 0.05) / (random_moves[1] + 0.05));
    let random_range = Range { ends: random_moves, offset: Some(0.05), doublings, decimals: 3 };
    let is_wide = low.min(high) > 0.0 && low.max(high) >= 8.0 * low.min(high);
    let (offset, doublings) = match dial {
        _ if low == high => (None, 0.0),
        Dial::RandomMoves => (None, 0.0),
        Dial::Nodes | Dial::Movetime => (Some(0.0), log2(high / low).abs()),
        Dial::Depth => (None, DOUBLINGS_PER_PLY * (high - low).abs()),
        Dial::Option(_) | Dial::Key(_) => (is_wide.then_some(0.0), DOUBLINGS_PER_OPTION),
    };
    let is_whole = !values.iter().any(Number::is_f64);
    let dial_range =
        Range { ends: [low, high], offset, doublings, decimals: if is_whole { 0 } else { 12 } };
    let spacing = ((random_range.doublings + dial_range.doublings) / MAX_INTERVALS).max(0.04);

    let number = |value: f64| match value {
        _ if value == low => values[0].clone(),
        _ if value == high => values[1].clone(),
        _ if is_whole => (value as i64).into(),
        _ => Number::from_f64(value).unwrap_or_else(|| 0.into()),
    };
    let below = random_range.points(spacing).into_iter().map(|(share, x)| Setting {
        value: number(if *dial == Dial::RandomMoves { share } else { low }),
        random_moves: share,
        x,
    });
    let above = dial_range.points(spacing).into_iter().skip(1).map(|(value, x)| Setting {
        value: number(value),
        random_moves: random_moves[1],
        x: random_range.doublings + x,
    });
    below.chain(above).collect()
}

impl Range {
    /// Values about `spacing` doublings apart, the ends included, each with its distance from the
    /// first.
    fn points(&self, spacing: f64) -> Vec<(f64, f64)> {
        let mut points = vec![(self.ends[0], 0.0)];
        if self.doublings <= 0.0 {
            return points;
        }
        let warp = |value: f64| self.offset.map_or(value, |offset| log(value + offset));
        let [from, to] = self.ends.map(warp);
        let x = |value: f64| self.doublings * (warp(value) - from) / (to - from);
        let count = (self.doublings / spacing).ceil() as u32;
        for at in 1..count {
            let warped = from + (to - from) * f64::from(at) / f64::from(count);
            let exact = self.offset.map_or(warped, |offset| exp(warped) - offset);
            // Limit the decimal places, or two significant digits of a value near zero would be
            // needlessly precise.
            let finest = self.decimals.min(
                2 - libm::log10((self.ends[1] - self.ends[0]).abs()).floor().min(0.0) as i32
                    + 2 * i32::from(self.offset.is_some()),
            );
            let rounded = |digits: i32| {
                round(
                    exact,
                    (digits - 1 - libm::log10(exact.abs().max(1e-300)).floor() as i32).min(finest),
                )
            };
            let is_near = |value: &f64| (x(*value) - x(exact)).abs() <= spacing.max(0.08);
            let value = (2..8).map(rounded).find(is_near).unwrap_or(rounded(8));
            if x(value) > points[points.len() - 1].1 && x(value) < self.doublings {
                points.push((value, x(value)));
            }
        }
        points.push((self.ends[1], self.doublings));
        points
    }
}

/// Rounds to `decimals` places. A negative count rounds to tens, hundreds and so on.
fn round(value: f64, decimals: i32) -> f64 {
    let scaled = (value * libm::exp10(decimals.into())).round();
    format!("{scaled}e{}", -decimals).parse::<f64>().unwrap_or(value) + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    fn values(dial: Dial, low: &str, high: &str) -> Vec<String> {
        let settings = between(&dial, [low, high].map(|end| end.parse().unwrap()), [0.0; 2]);
        settings.iter().map(|setting| setting.value.to_string()).collect()
    }

    #[test]
    fn budgets_between_the_ends_have_two_significant_digits() {
        let budgets = values(Dial::Nodes, "401", "60001");
        assert_eq!((&*budgets[0], &*budgets[budgets.len() - 1]), ("401", "60001"));
        assert!(budgets.len() > 90, "{budgets:?}");
        let inner = &budgets[1..budgets.len() - 1];
        assert!(inner.iter().all(|budget| budget.trim_end_matches('0').len() <= 2), "{budgets:?}");
    }

    #[test]
    fn an_option_may_fall_cross_zero_or_need_more_digits() {
        let option = || Dial::Option("o".to_owned());
        assert_eq!(values(option(), "2", "-2"), ["2", "1", "0", "-1", "-2"]);
        assert_eq!(values(Dial::Depth, "1", "4"), ["1", "2", "3", "4"]);
        assert_eq!(values(option(), "1350", "2850")[1..3], ["1360", "1370"]);
        assert_eq!(values(option(), "1.0", "0.0")[..3], ["1.0", "0.99", "0.98"]);
    }

    #[test]
    fn a_grid_includes_both_ends_and_is_strictly_increasing() {
        let mut rng = Rng::new(1);
        for _ in 0..300 {
            let mut budget = || 1 + (rng.below(1_000_000_000_000) >> rng.below(40));
            let [low, high] = [budget(), budget()];
            let share = rng.below(4) as f64 / 3.0;
            let dial = [Dial::Nodes, Dial::Option("o".to_owned())][rng.below(2) as usize].clone();
            let settings = between(&dial, [low, high + low].map(Number::from), [share, 0.0]);
            let (first, last) = (&settings[0], &settings[settings.len() - 1]);
            assert_eq!((first.value.as_u64(), first.random_moves), (Some(low), share));
            assert_eq!((last.value.as_u64(), last.random_moves), (Some(low + high), 0.0));
            assert!(settings.len() <= 131 && settings.windows(2).all(|pair| pair[0].x < pair[1].x));
        }
    }
}
