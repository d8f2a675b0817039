//! Finds the one dial in which a ladder file's rungs differ, or explains why there is none.

use super::{CalibrateOptions, Dial, Setting, grid};
use crate::error::{Error, Result};
use crate::option::ELO;
use crate::spec::section::Section;
use crate::spec::{PlayerSpec, RunSpec};

/// A ladder file's rungs, with their TOML tables for locating errors.
pub struct Rungs<'a> {
    pub spec: &'a RunSpec,
    pub tables: &'a [Section],
    pub options: &'a CalibrateOptions,
}

impl Rungs<'_> {
    /// The rung with an `anchor`, if there is one.
    pub fn anchored(&self) -> Result<Option<usize>> {
        let players = &self.spec.players;
        let mut anchored =
            (0..players.len()).filter(|&at| self.spec.anchors.contains_key(&players[at].name));
        match (anchored.next(), anchored.next()) {
            (_, Some(second)) => {
                let error = Error::input("a calibration takes one anchor").help("remove this one");
                Err(self.tables[second].error_at("anchor", error))
            }
            (first, None) => Ok(first),
        }
    }

    /// The rungs that are settings of the dial. The `anchored` rung is included if it differs from
    /// another rung only in the dial. Otherwise it is just a reference opponent.
    pub fn on_the_dial(&self, anchored: Option<usize>) -> Result<Vec<usize>> {
        let players = &self.spec.players;
        let all = 0..players.len();
        let Some(at) = anchored else { return Ok(all.collect()) };
        let others: Vec<usize> = all.clone().filter(|&other| other != at).collect();
        let is_like = |&other: &usize| {
            let dial = Dial::choose(self.options.dial.as_deref(), [&players[at], &players[other]]);
            dial.is_ok_and(|dial| differ_only_in_dial(&dial, &players[at], &players[other]))
        };
        if others.len() == 1 || others.iter().any(is_like) {
            Ok(all.collect())
        } else if !self.options.elo.is_empty() {
            Ok(others)
        } else {
            let name = &players[at].name;
            let error = Error::input(format!(
                "the anchor `{name}` is a different player from the other rungs"
            ))
            .help(format!("give the ratings that you want with {ELO}, or remove this rung"));
            Err(self.tables[at].error_at("anchor", error))
        }
    }

    /// The dial of these `rungs`, and its settings from the weakest up.
    pub fn dial(&self, rungs: &[usize]) -> Result<(Dial, Vec<Setting>)> {
        let (players, options) = (&self.spec.players, self.options);
        let refuse = |at: usize, key, message: String, help: &str| {
            Err(self.tables[at].error_at(key, Error::input(message).help(help)))
        };
        let (first, last) = (rungs[0], rungs[rungs.len() - 1]);
        let (mut low, high) = (players[first].clone(), &players[last]);
        low.strength.random_moves =
            options.random_moves.unwrap_or(0.0).max(low.strength.random_moves);
        if low.bot() != high.bot() {
            let message = format!(
                "`{}` and `{}` are different players, so there is no range of settings between \
                 them",
                low.name, high.name
            );
            let help = "give all rungs one bot or engine; `random_moves = 1` makes any of them a \
                        random mover";
            return refuse(first, "bot", message, help);
        }
        let dial = Dial::choose(options.dial.as_deref(), [&low, high])?;
        if let Some(&odd) =
            rungs.iter().find(|&&at| !differ_only_in_dial(&dial, &players[at], high))
        {
            let (name, top) = (&players[odd].name, &high.name);
            let message = format!("`{name}` differs from `{top}` in more than `{dial}`");
            let help = "a calibration varies one setting: put all the others under [player]";
            return refuse(odd, "", message, help);
        }
        let shares = [&low, high].map(|player| player.strength.random_moves);
        let values = [&low, high].map(|player| dial.get(player).unwrap_or_else(|| 0.into()));
        let falls = matches!(dial, Dial::Nodes | Dial::Depth | Dial::Movetime)
            && values[0].as_u64() > values[1].as_u64();
        if falls || shares[0] < shares[1] {
            let key = if falls { dial.key() } else { "random_moves" };
            let message = format!("the last rung's `{key}` makes it weaker than the first");
            return refuse(last, key, message, "list the rungs weakest first");
        }
        let settings = grid::between(&dial, values, shares);
        Ok((dial, settings))
    }
}

/// Whether two players differ in nothing but the dial, their random moves and their names.
fn differ_only_in_dial(dial: &Dial, one: &PlayerSpec, other: &PlayerSpec) -> bool {
    let mut adjusted = PlayerSpec { name: other.name.clone(), ..one.clone() };
    adjusted.strength.random_moves = other.strength.random_moves;
    dial.get(other).filter(|_| dial.get(one).is_some()).is_some_and(|value| {
        dial.set(&mut adjusted, &value);
        adjusted == *other
    })
}
