//! One candidate for a rung: a value for each dial.

use std::collections::BTreeMap;

use serde_json::Number;

use super::dial::Dial;
use crate::spec::PlayerSpec;

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// Every dial of the ladder, and always `random_moves`. `None` leaves a key unset.
    pub values: BTreeMap<Dial, Option<Number>>,
    /// The distance from the first setting, in doublings of a budget or their estimated equivalent.
    pub position: f64,
}

impl Setting {
    /// The values that `player` has for `dials`. The setting has no position on a grid yet.
    pub fn of(player: &PlayerSpec, dials: &[Dial]) -> Self {
        let dials = dials.iter().chain([&Dial::RandomMoves]);
        let values = dials.map(|dial| (dial.clone(), dial.get(player))).collect();
        Self { values, position: 0.0 }
    }

    pub fn apply_to(&self, player: &mut PlayerSpec) {
        for (dial, value) in &self.values {
            dial.set(player, value.as_ref());
        }
    }

    /// The value of a dial, or 0 if it is unset.
    pub fn number(&self, dial: &Dial) -> f64 {
        match self.values.get(dial) {
            Some(Some(value)) => value.as_f64().unwrap_or_default(),
            _ => 0.0,
        }
    }

    pub fn random_moves(&self) -> f64 {
        self.number(&Dial::RandomMoves)
    }

    /// A copy of this setting with another `share` of random moves.
    pub fn with_random_moves(&self, share: f64) -> Self {
        let mut setting = self.clone();
        setting.values.insert(Dial::RandomMoves, Number::from_f64(share));
        setting
    }

    /// The value of the first dial, which stands for the setting where only one number fits.
    pub fn budget(&self) -> Number {
        match self.values.values().next() {
            Some(Some(value)) => value.clone(),
            _ => 0.into(),
        }
    }

    /// The dials that a rung with this setting has to set, and their values.
    pub fn keys(&self) -> impl Iterator<Item = (&Dial, &Number)> {
        self.values
            .iter()
            .filter(|(dial, _)| **dial != Dial::RandomMoves || self.random_moves() > 0.0)
            .filter_map(|(dial, value)| Some((dial, value.as_ref()?)))
    }

    /// As in "400 nodes, 20% random". Player names, and so seeds, are derived from this text.
    pub fn describe(&self) -> String {
        let parts: Vec<String> = self.keys().map(|(dial, value)| dial.describe(value)).collect();
        match self.values.keys().next() {
            Some(first_dial) if parts.is_empty() => first_dial.describe(&0.into()),
            _ => parts.join(", "),
        }
    }
}
