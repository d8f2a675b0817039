//! The grid of settings that a calibration chooses from. It is coarse, so that rounds reuse each
//! other's games. Values are rounded to two significant digits, or more if that is too coarse.
//!
//! The grid passes through *waypoints*, which come from the file's rungs. A *leg* is the way from one
//! waypoint to the next. Distances are in doublings of a budget, or their estimated equivalent.

use libm::{exp, log, log2};
use serde_json::Number;

use super::dial::{Dial, plainest};
use super::setting::Setting;

/// The most intervals that the whole grid is divided into.
const MAX_INTERVALS: f64 = 128.0;

/// The least distance between neighbouring settings.
const MIN_SPACING: f64 = 0.04;

/// Rounding may move a value by the grid's spacing, or by this distance if that is more.
const ROUNDING_LEEWAY: f64 = 0.08;

/// The most significant digits of a value.
const MAX_DIGITS: i32 = 8;

/// How many doublings of a budget a ply is worth, roughly.
const DOUBLINGS_PER_PLY: f64 = 1.5;

/// How many doublings of a budget the whole range of an option is assumed to be worth, if it is the
/// only dial.
const DOUBLINGS_PER_OPTION: f64 = 8.0;

/// An option whose largest value is this many times its smallest changes by equal ratios.
const WIDE_OPTION_RATIO: f64 = 8.0;

/// The share of random moves is on the scale `ln(share + RANDOM_MOVES_OFFSET)`, because the first few
/// random moves cost the most strength. A unit of that is worth `RANDOM_MOVES_DOUBLINGS`.
const RANDOM_MOVES_OFFSET: f64 = 0.05;
const RANDOM_MOVES_DOUBLINGS: f64 = 2.5;

/// How many doublings of a budget it is worth to halve the temperature.
const TEMPERATURE_DOUBLINGS: f64 = 2.0;

/// How many doublings of a budget it is worth to halve `max_loss`.
const MAX_LOSS_DOUBLINGS: f64 = 0.5;

/// How many doublings of a budget a unit of `prior_weight` is worth, roughly.
const PRIOR_WEIGHT_DOUBLINGS: f64 = 1.5;

/// The grid from the weakest setting to the strongest. It has every one of the `waypoints`, and
/// between two of them all dials cover the same share of their ranges.
pub fn through(waypoints: &[Setting]) -> Vec<Setting> {
    let legs: Vec<Leg> = (0..waypoints.len() - 1).map(|at| Leg::new(waypoints, at)).collect();
    let total_length: f64 = legs.iter().map(Leg::length).sum();
    let spacing = (total_length / MAX_INTERVALS).max(MIN_SPACING);

    let mut grid = vec![waypoints[0].clone()];
    let mut start = waypoints[0].position;
    for (leg, end) in legs.iter().zip(&waypoints[1..]) {
        if leg.length() == 0.0 {
            // The two waypoints say the same in other words, as `temperature = 0` and none do.
            grid.pop();
        }
        grid.extend(leg.inner_settings(start, spacing));
        start += leg.length();
        grid.push(Setting { position: start, ..end.clone() });
    }
    grid
}

/// The way from one waypoint to the next: a range for each dial.
struct Leg<'a> {
    ranges: Vec<DialRange<'a>>,
}

impl<'a> Leg<'a> {
    /// The leg that starts at waypoint number `at`.
    fn new(waypoints: &'a [Setting], at: usize) -> Self {
        let dials = waypoints[at].values.keys();
        Self { ranges: dials.map(|dial| DialRange::new(dial, waypoints, at)).collect() }
    }

    fn length(&self) -> f64 {
        self.ranges.iter().map(|range| range.length).sum()
    }

    /// The distinct settings strictly between the leg's ends, about `spacing` apart. The leg begins
    /// at the position `start`.
    fn inner_settings(&self, start: f64, spacing: f64) -> Vec<Setting> {
        let steps = (self.length() / spacing).ceil() as u32;
        let end: Vec<f64> = self.ranges.iter().map(|range| range.to).collect();
        let mut reached: Vec<f64> = self.ranges.iter().map(|range| range.from).collect();

        let mut settings = Vec::new();
        for step in 1..steps {
            let next: Vec<f64> = (self.ranges.iter().zip(&reached))
                .map(|(range, &before)| range.round_value(step, steps, spacing, before))
                .collect();
            if next != reached && next != end {
                settings.push(self.setting(&next, start));
                reached = next;
            }
        }
        settings
    }

    /// The setting with these `values`, one for each dial, if the leg begins at the position `start`.
    fn setting(&self, values: &[f64], start: f64) -> Setting {
        let dials = || self.ranges.iter().zip(values);
        let distance: f64 = dials().map(|(range, &value)| range.distance(value)).sum();
        Setting {
            values: dials()
                .map(|(range, &value)| (range.dial.clone(), range.number(value)))
                .collect(),
            position: start + distance,
        }
    }
}

/// A scale for a dial's values, along which strength should grow about evenly.
#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Linear,
    /// `ln(value + offset)`.
    Logarithmic {
        offset: f64,
    },
}

impl Scale {
    /// The scale on which equal ratios are equal distances.
    const RATIOS: Self = Self::Logarithmic { offset: 0.0 };

    fn apply(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Logarithmic { offset } => log(value + offset),
        }
    }

    fn invert(self, scaled: f64) -> f64 {
        match self {
            Self::Linear => scaled,
            Self::Logarithmic { offset } => exp(scaled) - offset,
        }
    }
}

/// The values of one dial along a leg.
struct DialRange<'a> {
    dial: &'a Dial,
    from: f64,
    to: f64,
    /// The numbers at the ends as the file has them, leaving out an end where the dial is unset.
    written_ends: Vec<&'a Number>,
    scale: Scale,
    /// How many doublings the whole range is worth.
    length: f64,
    /// The most decimal places that a value may have.
    decimals: i32,
}

impl<'a> DialRange<'a> {
    /// The range of `dial` from waypoint `at` to the next.
    fn new(dial: &'a Dial, waypoints: &'a [Setting], at: usize) -> Self {
        let written = |waypoint: &'a Setting| waypoint.values[dial].as_ref();
        let written_ends: Vec<&Number> =
            waypoints[at..=at + 1].iter().filter_map(written).collect();
        let mut from = waypoints[at].number(dial);
        let mut to = waypoints[at + 1].number(dial);
        let lacks_temperature =
            |waypoint: &Setting| waypoint.values.get(&Dial::Temperature) == Some(&None);
        let goes_with_temperature = match dial {
            Dial::MaxLoss => true,
            Dial::PriorWeight => waypoints[at..=at + 1].iter().any(lacks_temperature),
            _ => false,
        };
        if goes_with_temperature && written_ends.len() < 2 {
            // A rung without a temperature needs no bound and no prior, so its neighbour's hold all
            // the way.
            from = from.max(to);
            to = from;
        }
        let (scale, length) = scale_and_length(dial, waypoints, from.min(to), from.max(to));

        let has_decimal_point = waypoints.iter().filter_map(written).any(Number::is_f64);
        let decimals = match dial {
            Dial::RandomMoves => 3,
            _ if dial.is_softmax() || has_decimal_point => 12,
            _ => 0,
        };
        Self { dial, from, to, written_ends, scale, length, decimals }
    }

    /// How many doublings `value` is from the start.
    fn distance(&self, value: f64) -> f64 {
        let from = self.scale.apply(self.from);
        let to = self.scale.apply(self.to);
        if from == to { 0.0 } else { self.length * (self.scale.apply(value) - from) / (to - from) }
    }

    /// The roundest value near the end of `step` out of so many equal `steps`. It lies between the
    /// value `before` and the end of the range.
    fn round_value(&self, step: u32, steps: u32, spacing: f64, before: f64) -> f64 {
        let from = self.scale.apply(self.from);
        let to = self.scale.apply(self.to);
        let exact = self.scale.invert(from + (to - from) * f64::from(step) / f64::from(steps));

        let with_digits =
            |digits: i32| round(exact, (digits - 1 - magnitude(exact)).min(self.useful_decimals()));
        let leeway = spacing.max(ROUNDING_LEEWAY);
        let value = (2..MAX_DIGITS)
            .map(with_digits)
            .find(|&value| (self.distance(value) - self.distance(exact)).abs() <= leeway)
            .unwrap_or_else(|| with_digits(MAX_DIGITS));
        value.clamp(before.min(self.to), before.max(self.to))
    }

    /// Enough decimal places for a hundredth of the range, and two more on a logarithmic scale.
    /// Without this limit, two significant digits of a value near zero would be needlessly precise.
    fn useful_decimals(&self) -> i32 {
        let for_range = 2 - magnitude(self.to - self.from).min(0);
        let for_scale = if self.scale == Scale::Linear { 0 } else { 2 };
        self.decimals.min(for_range + for_scale)
    }

    /// A value as the new file would have it. `None` if the dial is unset at both ends.
    fn number(&self, value: f64) -> Option<Number> {
        if self.written_ends.is_empty() {
            None
        } else if let Some(&end) = self.written_ends.iter().find(|end| end.as_f64() == Some(value))
        {
            Some(end.clone())
        } else if self.decimals == 0 || self.dial.is_softmax() {
            Some(plainest(value))
        } else {
            Number::from_f64(value)
        }
    }
}

/// The scale of `dial`, and how many doublings its values from `low` to `high` are worth.
fn scale_and_length(dial: &Dial, waypoints: &[Setting], low: f64, high: f64) -> (Scale, f64) {
    if low == high {
        return (Scale::Linear, 0.0);
    }
    match dial {
        Dial::Nodes | Dial::Movetime => (Scale::RATIOS, log2(high / low)),
        Dial::Depth => (Scale::Linear, DOUBLINGS_PER_PLY * (high - low)),
        Dial::PriorWeight => (Scale::Linear, PRIOR_WEIGHT_DOUBLINGS * (high - low)),
        Dial::RandomMoves => {
            let offset = RANDOM_MOVES_OFFSET;
            let length = RANDOM_MOVES_DOUBLINGS * log((high + offset) / (low + offset));
            (Scale::Logarithmic { offset }, length)
        }
        // These two are in the player's own units, so only ratios mean anything. An offset lets
        // their scale reach 0.
        Dial::Temperature | Dial::MaxLoss => {
            let offset = if low == 0.0 { high / 8.0 } else { 0.0 };
            let worth =
                if *dial == Dial::Temperature { TEMPERATURE_DOUBLINGS } else { MAX_LOSS_DOUBLINGS };
            (Scale::Logarithmic { offset }, worth * log2((high + offset) / (low + offset)))
        }
        // Nothing is known of these dials' effect. It is taken to be spread over all the values that
        // the ladder gives the dial, and to be shared with the other dials.
        Dial::Option(_) | Dial::Argument(_) | Dial::Key(_) => {
            let values = || waypoints.iter().map(|waypoint| waypoint.number(dial));
            let least = values().fold(low, f64::min);
            let most = values().fold(high, f64::max);
            let is_wide = least > 0.0 && most >= WIDE_OPTION_RATIO * least;
            let scale = if is_wide { Scale::RATIOS } else { Scale::Linear };

            let share =
                (scale.apply(high) - scale.apply(low)) / (scale.apply(most) - scale.apply(least));
            let dials = waypoints[0].values.keys().filter(|dial| **dial != Dial::RandomMoves);
            (scale, DOUBLINGS_PER_OPTION * share / dials.count() as f64)
        }
    }
}

/// The power of ten of a value's leading digit.
fn magnitude(value: f64) -> i32 {
    libm::log10(value.abs().max(1e-300)).floor() as i32
}

/// Rounds to `decimals` places. A negative count rounds to tens, hundreds and so on.
fn round(value: f64, decimals: i32) -> f64 {
    let digits = (value * libm::exp10(decimals.into())).round();
    // Parsing gives the float that prints as these digits, which a division may miss.
    let rounded: f64 = format!("{digits}e{}", -decimals).parse().unwrap_or(value);
    // Adding 0 turns -0 into 0.
    rounded + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    /// A setting with one of the `values` for each of the `dials`. An empty text leaves its dial unset.
    fn setting(dials: &[Dial], values: &[&str]) -> Setting {
        let numbers = values.iter().map(|value| value.parse().ok());
        Setting { values: dials.iter().cloned().zip(numbers).collect(), position: 0.0 }
    }

    /// The values of the grid of one `dial` from `low` to `high`.
    fn values(dial: Dial, low: &str, high: &str) -> Vec<String> {
        let dials = [dial];
        let grid = through(&[setting(&dials, &[low]), setting(&dials, &[high])]);
        grid.iter().map(|setting| setting.budget().to_string()).collect()
    }

    fn option() -> Dial {
        Dial::Option("o".to_owned())
    }

    #[test]
    fn budgets_between_the_ends_have_two_significant_digits() {
        let budgets = values(Dial::Nodes, "401", "60001");
        let [first, inner @ .., last] = &budgets[..] else { panic!("{budgets:?}") };
        assert_eq!(first, "401");
        assert_eq!(last, "60001");
        assert!(budgets.len() > 90, "{budgets:?}");
        assert!(inner.iter().all(|budget| budget.trim_end_matches('0').len() <= 2), "{budgets:?}");
    }

    #[test]
    fn an_option_may_fall_cross_zero_or_need_more_digits() {
        assert_eq!(values(option(), "2", "-2"), ["2", "1", "0", "-1", "-2"]);
        assert_eq!(values(Dial::Depth, "1", "4"), ["1", "2", "3", "4"]);
        assert_eq!(values(option(), "1350", "2850")[1..3], ["1360", "1370"]);
        assert_eq!(values(option(), "1.0", "0.0")[..3], ["1.0", "0.99", "0.98"]);
    }

    #[test]
    fn a_temperature_falls_to_none_under_the_last_bound_as_the_budget_grows() {
        let dials = [Dial::Nodes, Dial::Temperature, Dial::MaxLoss];
        let low = setting(&dials, &["100", "160", "300"]);
        let high = setting(&dials, &["1600", "", ""]);
        let labels: Vec<String> = through(&[low, high]).iter().map(Setting::describe).collect();

        // Halfway: the root of 100 * 1600, and the root of (160 + 20) * 20, less 20.
        let halfway = "400 nodes, temperature 40, max loss 300";
        assert!(labels.iter().any(|label| label == halfway), "{labels:?}");
        let (last, others) = labels.split_last().unwrap();
        assert_eq!(last, "1,600 nodes");
        assert!(others.iter().all(|label| label.ends_with("max loss 300")));
    }

    /// From 2 to 5 waypoints for the five `dials` of the test below. Only their nodes always grow.
    fn random_waypoints(dials: &[Dial; 5], rng: &mut Rng) -> Vec<Setting> {
        let mut waypoints = Vec::new();
        let mut nodes = 0;
        for _ in 0..2 + rng.below(4) {
            nodes += 1 + (rng.below(1_000_000_000_000) >> rng.below(40));
            let depth = (1 + rng.below(3)).to_string();
            let temperature = ["", "0.25", "37", "1000000000"][rng.below(4) as usize];
            let option = (rng.below(200) as i64 - 50).to_string();
            let random_moves = format!("{:?}", rng.below(4) as f64 / 3.0);
            let values = [&nodes.to_string(), &depth, temperature, &option, &random_moves];
            waypoints.push(setting(dials, &values));
        }
        waypoints
    }

    #[test]
    fn a_grid_passes_through_its_waypoints_and_no_dial_turns_back_between_two() {
        let mut rng = Rng::new(1);
        let dials = [Dial::Nodes, Dial::Depth, Dial::Temperature, option(), Dial::RandomMoves];
        for _ in 0..200 {
            let waypoints = random_waypoints(&dials, &mut rng);
            let grid = through(&waypoints);
            assert!(grid.len() <= 129 + waypoints.len());
            assert!(grid.windows(2).all(|pair| pair[0].position < pair[1].position));

            let place = |waypoint: &Setting| {
                grid.iter().position(|setting| setting.values == waypoint.values).unwrap()
            };
            let places: Vec<usize> = waypoints.iter().map(place).collect();
            assert_eq!(places[0], 0);
            assert_eq!(places[places.len() - 1], grid.len() - 1);

            for ends in places.windows(2) {
                let leg = &grid[ends[0]..=ends[1]];
                for dial in &dials {
                    let values = || leg.iter().map(|setting| setting.number(dial));
                    assert!(values().is_sorted() || values().rev().is_sorted(), "{dial}");
                }
            }
        }
    }
}
