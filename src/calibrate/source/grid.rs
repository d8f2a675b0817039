//! The grid of settings that a calibration chooses from. It is coarse, so that rounds reuse each
//! other's games. Values are rounded to two significant digits, or more if that is too coarse.

use libm::{exp, log, log2};
use serde_json::Number;

use super::dial::plainest;
use super::{Dial, Setting};

/// The most intervals that the whole range is divided into.
const MAX_INTERVALS: f64 = 128.0;

/// How many doublings of a budget a ply is worth, roughly.
const DOUBLINGS_PER_PLY: f64 = 1.5;

/// How many doublings of a budget the whole range of an option is assumed to be worth, if it is the
/// only dial.
const DOUBLINGS_PER_OPTION: f64 = 8.0;

/// The values of one dial from one waypoint to the next, on a scale along which strength should
/// grow about evenly.
struct Range<'a> {
    dial: &'a Dial,
    given: [&'a Option<Number>; 2],
    ends: [f64; 2],
    /// The scale is `ln(value + offset)`, or linear if this is `None`.
    offset: Option<f64>,
    doublings: f64,
    /// The most decimal places that a value may have.
    decimals: i32,
}

/// The grid from the weakest setting to the strongest. It has every one of the `waypoints`, and
/// between two of them all dials cover the same share of their ranges.
pub fn through(waypoints: &[Setting]) -> Vec<Setting> {
    let ranges = |at: usize| {
        Vec::from_iter(waypoints[at].values.keys().map(|dial| Range::new(dial, waypoints, at)))
    };
    let legs = Vec::from_iter((0..waypoints.len() - 1).map(ranges));
    let length = |leg: &Vec<Range>| leg.iter().map(|range| range.doublings).sum::<f64>();
    let spacing = (legs.iter().map(length).sum::<f64>() / MAX_INTERVALS).max(0.04);
    let mut grid = vec![waypoints[0].clone()];
    for (leg, end) in legs.iter().zip(&waypoints[1..]) {
        let (start, count) = (grid[grid.len() - 1].x, (length(leg) / spacing).ceil() as u32);
        if count == 0 {
            // The two say the same in other words, as `temperature = 0` and none do.
            grid.pop();
        }
        let mut reached = Vec::from_iter(leg.iter().map(|range| range.ends[0]));
        for at in 1..count {
            let advance =
                |(range, &before): (&Range, &f64)| range.advance(before, at, count, spacing);
            let next = Vec::from_iter(leg.iter().zip(&reached).map(advance));
            let pairs = || leg.iter().zip(&next);
            if next != reached && pairs().any(|(range, &value)| value != range.ends[1]) {
                let values =
                    pairs().map(|(range, &value)| (range.dial.clone(), range.number(value)));
                let x = start + pairs().map(|(range, &value)| range.x(value)).sum::<f64>();
                grid.push(Setting { values: values.collect(), x });
                reached = next;
            }
        }
        grid.push(Setting { x: start + length(leg), ..end.clone() });
    }
    grid
}

impl<'a> Range<'a> {
    /// The range of `dial` from waypoint `at` to the next.
    fn new(dial: &'a Dial, waypoints: &'a [Setting], at: usize) -> Self {
        let given = [at, at + 1].map(|at| &waypoints[at].values[dial]);
        let mut ends = [at, at + 1].map(|at| waypoints[at].number(dial));
        if *dial == Dial::MaxLoss && given.contains(&&None) {
            // A rung without a temperature needs no bound, so its neighbour's holds all the way.
            ends = [ends[0].max(ends[1]); 2];
        }
        let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let (offset, doublings) = match dial {
            _ if low == high => (None, 0.0),
            Dial::Nodes | Dial::Movetime => (Some(0.0), log2(high / low)),
            Dial::Depth => (None, DOUBLINGS_PER_PLY * (high - low)),
            // The first few random moves cost the most strength.
            Dial::RandomMoves => (Some(0.05), 2.5 * log((high + 0.05) / (low + 0.05))),
            // These are in the player's own units, so only ratios mean anything.
            Dial::Temperature | Dial::MaxLoss => {
                let offset = if low == 0.0 { high / 8.0 } else { 0.0 };
                let worth = if *dial == Dial::Temperature { 2.0 } else { 0.5 };
                (Some(offset), worth * log2((high + offset) / (low + offset)))
            }
            Dial::Option(_) | Dial::Argument(_) | Dial::Key(_) => {
                option_scale(dial, waypoints, [low, high])
            }
        };
        let mut values = waypoints.iter().filter_map(|waypoint| waypoint.values[dial].as_ref());
        let decimals = match dial {
            Dial::RandomMoves => 3,
            _ if dial.is_softmax() || values.any(Number::is_f64) => 12,
            _ => 0,
        };
        Self { dial, given, ends, offset, doublings, decimals }
    }

    fn warp(&self, value: f64) -> f64 {
        self.offset.map_or(value, |offset| log(value + offset))
    }

    /// How many doublings `value` is from the start.
    fn x(&self, value: f64) -> f64 {
        let [from, to] = self.ends.map(|end| self.warp(end));
        if from == to { 0.0 } else { self.doublings * (self.warp(value) - from) / (to - from) }
    }

    /// A round value after `at` of `count` equal steps, between the value `before` and the end.
    fn advance(&self, before: f64, at: u32, count: u32, spacing: f64) -> f64 {
        let [from, to] = self.ends.map(|end| self.warp(end));
        let warped = from + (to - from) * f64::from(at) / f64::from(count);
        let exact = self.offset.map_or(warped, |offset| exp(warped) - offset);
        let magnitude = |value: f64| libm::log10(value.abs().max(1e-300)).floor() as i32;
        // Limit the decimal places, or two significant digits of a value near zero would be
        // needlessly precise.
        let finest = self.decimals.min(
            2 - magnitude(self.ends[1] - self.ends[0]).min(0)
                + 2 * i32::from(self.offset.is_some()),
        );
        let rounded = |digits: i32| round(exact, (digits - 1 - magnitude(exact)).min(finest));
        let is_near = |value: &f64| (self.x(*value) - self.x(exact)).abs() <= spacing.max(0.08);
        let value = (2..8).map(rounded).find(is_near).unwrap_or(rounded(8));
        value.clamp(before.min(self.ends[1]), before.max(self.ends[1]))
    }

    /// A value as the new file would have it.
    fn number(&self, value: f64) -> Option<Number> {
        let mut given = self.given.into_iter().flatten();
        match given.find(|end| end.as_f64() == Some(value)) {
            Some(end) => Some(end.clone()),
            None if self.given == [&None; 2] => None,
            None if self.decimals == 0 || self.dial.is_softmax() => Some(plainest(value)),
            None => Number::from_f64(value),
        }
    }
}

/// The offset and the doublings of an option, or a bot's key, from `low` to `high`. Nothing is known
/// of its effect, so that is taken to be spread over all the values that the ladder gives it.
fn option_scale(dial: &Dial, waypoints: &[Setting], [low, high]: [f64; 2]) -> (Option<f64>, f64) {
    let values = || waypoints.iter().map(|waypoint| waypoint.number(dial));
    let (least, most) = (values().fold(low, f64::min), values().fold(high, f64::max));
    let is_wide = least > 0.0 && most >= 8.0 * least;
    let warp = |value: f64| if is_wide { log(value) } else { value };
    let share = (warp(high) - warp(low)) / (warp(most) - warp(least));
    let dials = waypoints[0].values.keys().filter(|dial| **dial != Dial::RandomMoves).count();
    (is_wide.then_some(0.0), DOUBLINGS_PER_OPTION * share / dials as f64)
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

    /// An empty text leaves its dial unset.
    fn setting(dials: &[Dial], values: &[&str]) -> Setting {
        let values = dials.iter().cloned().zip(values.iter().map(|value| value.parse().ok()));
        Setting { values: values.collect(), x: 0.0 }
    }

    fn values(dial: Dial, low: &str, high: &str) -> Vec<String> {
        let dials = [dial];
        let settings = through(&[low, high].map(|end| setting(&dials, &[end])));
        settings.iter().map(|setting| setting.budget().to_string()).collect()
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
    fn a_temperature_falls_to_none_under_the_last_bound_as_the_budget_grows() {
        let dials = [Dial::Nodes, Dial::Temperature, Dial::MaxLoss];
        let grid =
            through(&[["100", "160", "300"], ["1600", "", ""]].map(|it| setting(&dials, &it)));
        let labels = Vec::from_iter(grid.iter().map(Setting::describe));
        // Halfway: the root of 100 * 1600, and the root of (160 + 20) * 20, less 20.
        assert!(
            labels.contains(&"400 nodes, temperature 40, max loss 300".to_owned()),
            "{labels:?}"
        );
        assert_eq!(labels[labels.len() - 1], "1,600 nodes");
        assert!(labels[..labels.len() - 1].iter().all(|label| label.ends_with("max loss 300")));
    }

    #[test]
    fn a_grid_passes_through_its_waypoints_and_no_dial_turns_back_between_two() {
        let mut rng = Rng::new(1);
        let option = Dial::Option("o".to_owned());
        let dials = [Dial::Nodes, Dial::Depth, Dial::Temperature, option, Dial::RandomMoves];
        for _ in 0..200 {
            let mut waypoints: Vec<Setting> = Vec::new();
            let mut nodes = 0;
            for _ in 0..2 + rng.below(4) {
                nodes += 1 + (rng.below(1_000_000_000_000) >> rng.below(40));
                let values = [
                    nodes.to_string(),
                    (1 + rng.below(3)).to_string(),
                    ["", "0.25", "37", "1000000000"][rng.below(4) as usize].to_owned(),
                    (rng.below(200) as i64 - 50).to_string(),
                    format!("{:?}", rng.below(4) as f64 / 3.0),
                ];
                waypoints.push(setting(&dials, &values.each_ref().map(String::as_str)));
            }
            let grid = through(&waypoints);
            assert!(grid.len() <= 129 + waypoints.len());
            assert!(grid.windows(2).all(|pair| pair[0].x < pair[1].x));
            let place = |it: &Setting| grid.iter().position(|at| at.values == it.values).unwrap();
            let places = Vec::from_iter(waypoints.iter().map(place));
            assert_eq!((places[0], places[places.len() - 1]), (0, grid.len() - 1));
            for (leg, dial) in
                places.windows(2).flat_map(|leg| dials.iter().map(move |it| (leg, it)))
            {
                let values = || grid[leg[0]..=leg[1]].iter().map(|it| it.number(dial));
                assert!(values().is_sorted() || values().rev().is_sorted(), "{dial}");
            }
        }
    }
}
