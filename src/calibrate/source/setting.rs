//! One candidate for a rung: a value for each dial.

use std::collections::BTreeMap;

use serde_json::Number;

use super::Dial;
use crate::spec::PlayerSpec;

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// Every dial of the ladder, and always `random_moves`. `None` leaves a key unset.
    pub values: BTreeMap<Dial, Option<Number>>,
    /// The distance from the first setting, in doublings of a budget or their estimated equivalent.
    pub x: f64,
}

impl Setting {
    /// The values that `player` has for `dials`.
    pub fn of(player: &PlayerSpec, dials: &[Dial]) -> Self {
        let dials = dials.iter().chain([&Dial::RandomMoves]);
        Self { values: dials.map(|dial| (dial.clone(), dial.get(player))).collect(), x: 0.0 }
    }

    pub fn apply_to(&self, player: &mut PlayerSpec) {
        self.values.iter().for_each(|(dial, value)| dial.set(player, value.as_ref()));
    }

    /// The value of a dial, or 0 if it is unset.
    pub fn number(&self, dial: &Dial) -> f64 {
        self.values.get(dial).and_then(|value| value.as_ref()?.as_f64()).unwrap_or_default()
    }

    pub fn random_moves(&self) -> f64 {
        self.number(&Dial::RandomMoves)
    }

    pub fn with_random_moves(mut self, share: f64) -> Self {
        self.values.insert(Dial::RandomMoves, Number::from_f64(share));
        self
    }

    /// The value of the first dial, which stands for the setting where only one number fits.
    pub fn budget(&self) -> Number {
        self.values.values().next().cloned().flatten().unwrap_or_else(|| 0.into())
    }

    /// The dials that a rung with this setting has to set, and their values.
    pub fn keys(&self) -> impl Iterator<Item = (&Dial, &Number)> {
        let values = self.values.iter().filter_map(|(dial, value)| Some((dial, value.as_ref()?)));
        values.filter(|(dial, _)| **dial != Dial::RandomMoves || self.random_moves() > 0.0)
    }

    /// As in "400 nodes, 20% random". Player names, and so seeds, are derived from this text.
    pub fn describe(&self) -> String {
        let parts = Vec::from_iter(self.keys().map(|(dial, value)| dial.describe(value)));
        match self.values.keys().next() {
            Some(dial) if parts.is_empty() => dial.describe(&0.into()),
            _ => parts.join(", "),
        }
    }
}
