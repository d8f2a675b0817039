//! Finds the dials in which a ladder file's rungs differ, and the settings that the search must pass
//! through. Refuses a difference that has no values in between.

use std::collections::BTreeSet;

use serde_json::Value;

use super::dial::Dial;
use super::setting::Setting;
use crate::calibrate::options::CalibrateOptions;
use crate::error::{Error, Result};
use crate::game_api::OPTIONS;
use crate::option::{DIAL, ELO};
use crate::spec::section::Section;
use crate::spec::{PlayerSpec, RunSpec};
use crate::text::listed;

/// The keys that describe a rung and have no effect on its play.
pub const DESCRIPTIVE_KEYS: [&str; 5] = ["name", "weight", "anchor", "anchor_error", "review"];

/// A ladder file's rungs, with their TOML tables for locating errors. A rung goes by its index.
pub struct FileRungs<'a> {
    pub spec: &'a RunSpec,
    pub tables: &'a [Section],
    /// The table `[player]`.
    pub defaults: Section,
    pub options: &'a CalibrateOptions,
    /// The old rungs, if the file is being retuned.
    pub old_rungs: &'a [PlayerSpec],
}

/// The settings between which the grid is interpolated.
pub struct Waypoints {
    /// What varies. `random_moves` is left out where it only extends one other dial downwards.
    pub dials: Vec<Dial>,
    /// Weakest first.
    pub settings: Vec<Setting>,
    /// Whether the two ends and the dial decide all the settings between them.
    pub is_direct: bool,
}

impl FileRungs<'_> {
    fn player(&self, rung: usize) -> &PlayerSpec {
        &self.spec.players[rung]
    }

    /// The rungs with an `anchor`. A retuning has no use for them.
    pub fn anchored(&self) -> Result<Vec<usize>> {
        if self.options.like.is_some() {
            return Ok(Vec::new());
        }
        let anchored: Vec<usize> = (0..self.spec.players.len())
            .filter(|&rung| self.spec.anchors.contains_key(&self.player(rung).name))
            .collect();
        if let Some(&second) = anchored.get(1)
            && self.options.elo.is_empty()
        {
            let error = Error::input(format!("without {ELO}, a calibration takes one anchor"))
                .help(format!("give the ratings that you want with {ELO}, or remove this one"));
            return Err(self.tables[second].error_at("anchor", error));
        }
        Ok(anchored)
    }

    /// The rungs that the search passes through. An `anchored` rung is one of them if it is the same
    /// player as the others. Otherwise it is just a reference opponent.
    pub fn to_interpolate(&self, anchored: &[usize]) -> Result<Vec<usize>> {
        let all: Vec<usize> = (0..self.spec.players.len()).collect();
        let others: Vec<usize> =
            all.iter().copied().filter(|rung| !anchored.contains(rung)).collect();
        if others.is_empty() || all.len() == 2 {
            return Ok(all);
        }

        let mut rungs = others.clone();
        for &anchor in anchored {
            if self.is_on_the_way(anchor, &others)? {
                rungs.push(anchor);
            }
        }
        rungs.sort_unstable();
        if rungs.len() < 2 {
            return Err(Error::input("apart from its anchors, the ladder has only one rung")
                .help("add rungs for the weakest and the strongest setting that you would ship"));
        }
        Ok(rungs)
    }

    /// Whether the search passes through the rung `anchor`, besides the `others` that have none.
    fn is_on_the_way(&self, anchor: usize, others: &[usize]) -> Result<bool> {
        let all = [others, &[anchor]].concat();
        let has_targets = !self.options.elo.is_empty();
        let is_same_player =
            others.iter().any(|&rung| self.check_interpolates(rung, anchor).is_ok());
        // Beside a ladder of one dial, an anchor that changes another number is a reference too.
        let all_dials = self.dials(&all);
        let is_off_the_dial = others.len() > 1
            && is_one_dial(&self.dials(others))
            && !is_one_dial(&all_dials)
            && !all_dials.iter().any(Dial::is_softmax);

        if has_targets {
            return Ok(is_same_player && !is_off_the_dial);
        }
        if is_same_player {
            return Ok(true);
        }
        let name = &self.player(anchor).name;
        let message = format!("the anchor `{name}` is a different player from the other rungs");
        let help = format!("give the ratings that you want with {ELO}, or remove this rung");
        Err(self.tables[anchor].error_at("anchor", Error::input(message).help(help)))
    }

    /// The waypoints of a search through these `rungs`.
    pub fn waypoints(&self, rungs: &[usize]) -> Result<Waypoints> {
        for pair in rungs.windows(2) {
            self.check_interpolates(pair[0], pair[1])?;
        }
        let mut dials = self.chosen_dials(rungs)?;
        let of_rungs: Vec<Setting> =
            rungs.iter().map(|&rung| Setting::of(self.player(rung), &dials)).collect();
        let last = rungs.len() - 1;
        let low = &of_rungs[0];
        let high = &of_rungs[last];

        let most_random = self.options.random_moves.unwrap_or(0.0).max(low.random_moves());
        let start = low.with_random_moves(most_random);
        if start == *high {
            return Err(no_range());
        }

        // With one dial, the direct way has two legs: random moves fall away at the dial's lowest
        // value, and from that corner the dial moves. That suits a ladder whose rungs all lie on it.
        let corner = low.with_random_moves(high.random_moves());
        let is_on_direct_way = |rung: &Setting| {
            rung.random_moves() == high.random_moves()
                || rung.with_random_moves(high.random_moves()) == corner
        };
        // A retuning needs every rung on its grid, so that an unchanged level can stay as it is.
        let is_direct = is_one_dial(&dials)
            && self.options.like.is_none()
            && (self.options.dial.is_some() || of_rungs.iter().all(is_on_direct_way));

        let mut settings = vec![start];
        if is_direct {
            dials.truncate(1);
            self.check_order(rungs[0], rungs[last], &settings[0], &corner)?;
            self.check_order(rungs[0], rungs[last], &corner, high)?;
            settings.extend([corner, high.clone()]);
        } else {
            for at in 0..last {
                self.check_order(rungs[at], rungs[at + 1], &of_rungs[at], &of_rungs[at + 1])?;
            }
            settings.extend(of_rungs);
        }
        settings.dedup();
        if dials.is_empty() {
            dials.push(Dial::RandomMoves);
        }
        Ok(Waypoints { dials, settings, is_direct })
    }

    /// The numbers in which any of these rungs differ.
    fn dials(&self, rungs: &[usize]) -> Vec<Dial> {
        let players = || rungs.iter().map(|&rung| self.player(rung));
        let first = self.player(rungs[0]);
        let differs = |dial: &Dial| players().any(|player| dial.get(player) != dial.get(first));
        let all: BTreeSet<Dial> = players().flat_map(Dial::all_of).collect();
        all.into_iter().filter(differs).collect()
    }

    /// The dials of these rungs. If the user names one, no other may differ.
    fn chosen_dials(&self, rungs: &[usize]) -> Result<Vec<Dial>> {
        let mut dials = self.dials(rungs);
        let Some(name) = &self.options.dial else { return Ok(dials) };
        let players: Vec<&PlayerSpec> = rungs.iter().map(|&rung| self.player(rung)).collect();
        let named = Dial::named(name, &players)?;

        let has_random_moves =
            dials.contains(&Dial::RandomMoves) || self.options.random_moves > Some(0.0);
        if !dials.contains(&named) && !has_random_moves {
            let message = format!("the lowest and the highest rung have the same `{named}`");
            let help = "give them the weakest and the strongest value that you would ship";
            return Err(Error::input(message).help(help));
        }

        let may_differ = |dial: &Dial| {
            *dial == named
                || *dial == Dial::RandomMoves
                || (named == Dial::Temperature && dial.is_softmax())
        };
        let others = dials.iter().filter(|dial| !may_differ(dial));
        let others = listed(others.map(|dial| format!("`{dial}`")));
        if !others.is_empty() {
            let message = format!("the rungs differ in more than `{named}`: also in {others}");
            let help =
                format!("leave out {DIAL} to vary them together, or set them under [player]");
            return Err(Error::input(message).help(help));
        }

        dials.push(named);
        dials.sort();
        dials.dedup();
        Ok(dials)
    }

    /// Refuses two rungs that differ in anything but numbers that both of them have.
    fn check_interpolates(&self, one: usize, other: usize) -> Result<()> {
        let one_player = self.player(one);
        let other_player = self.player(other);
        let error_at = |rung: usize, key: &str, difference: &str, help: &str| {
            let message = format!(
                "`{}` and `{}` {difference}, so there is no range of settings between them",
                one_player.name, other_player.name
            );
            let key = if key.starts_with("option.") { OPTIONS } else { key };
            self.tables[rung].error_at(key, Error::input(message).help(help))
        };

        if one_player.bot() != other_player.bot() {
            let help = "give all rungs one `bot` or one `cmd`; `random_moves = 1` makes any of \
                        them a random mover";
            return Err(error_at(one, "bot", "are different players", help));
        }

        let dials = self.dials(&[one, other]);
        for rung in [one, other] {
            let player = self.player(rung);
            if let Some(dial) = dials.iter().find(|dial| dial.is_missing_from(player)) {
                let help = match dial {
                    Dial::Option(_) | Dial::Argument(_) | Dial::Key(_) => {
                        "give every rung a number for it".to_owned()
                    }
                    _ => format!("give `{}` a `{dial}` too, as large as you like", player.name),
                };
                let difference = format!("differ in `{dial}`, and only one has a number for it");
                return Err(error_at(rung, &dial.to_string(), &difference, &help));
            }
        }

        // A retuned level keeps the other keys of the rung that has its name.
        let is_level =
            |player: &PlayerSpec| self.old_rungs.iter().any(|old| old.name == player.name);
        if is_level(one_player) {
            return Ok(());
        }

        // Turning the dials must make the one rung into the other.
        let mut turned = PlayerSpec { name: other_player.name.clone(), ..one_player.clone() };
        Setting::of(other_player, &dials).apply_to(&mut turned);
        if with_sorted_options(turned) == with_sorted_options(other_player.clone()) {
            return Ok(());
        }
        let key = self.other_difference(one, other, &dials).unwrap_or_else(|| "cmd".to_owned());
        let help = "only numbers can vary: give all rungs the same value, under [player]";
        Err(error_at(other, &key, &format!("differ in `{key}`"), help))
    }

    /// The first key that two rungs were given different values for, and that is none of `dials`.
    fn other_difference(&self, one: usize, other: usize, dials: &[Dial]) -> Option<String> {
        let one_table = self.tables[one].over(&self.defaults).to_json();
        let other_table = self.tables[other].over(&self.defaults).to_json();
        let mut keys = differing_keys(&one_table, &other_table);
        let options = differing_keys(&one_table[OPTIONS], &other_table[OPTIONS]);
        keys.extend(options.iter().map(|name| format!("option.{name}")));

        // A number may be spelt in two ways, as 1000 and "1k", and still be the same.
        let numbers = Dial::all_of(self.player(one));
        let is_number = |key: &str| {
            dials.iter().chain(&numbers).any(|dial| dial.to_string().eq_ignore_ascii_case(key))
        };
        keys.into_iter()
            .find(|key| key != OPTIONS && !DESCRIPTIVE_KEYS.contains(&&**key) && !is_number(key))
    }

    /// Refuses a move `from` one setting `to` the next in which every change makes the player
    /// weaker. The move lies between the rungs `lower` and `upper`.
    fn check_order(&self, lower: usize, upper: usize, from: &Setting, to: &Setting) -> Result<()> {
        let has_changed = |dial: &&Dial| {
            // An unset `max_loss` is no bound of 0, and a rung may lack `prior_weight` only because
            // it has no temperature. So neither can be compared with a number.
            let is_unset = from.values[dial].is_none() || to.values[dial].is_none();
            let is_comparable = !matches!(dial, Dial::MaxLoss | Dial::PriorWeight) || !is_unset;
            is_comparable && from.number(dial) != to.number(dial)
        };
        let weakens = |dial: &&Dial| {
            let falls = to.number(dial) < from.number(dial);
            dial.is_higher_stronger() == Some(falls)
        };
        let changed: Vec<&Dial> = from.values.keys().filter(has_changed).collect();
        if changed.is_empty() || !changed.iter().all(weakens) {
            return Ok(());
        }

        let dial = changed[0];
        let message = format!(
            "`{}` is weaker than `{}`, going by `{dial}`",
            self.player(upper).name,
            self.player(lower).name,
        );
        let error = Error::input(message).help("list the rungs weakest first");
        Err(self.tables[upper].error_at(dial.key(), error))
    }
}

/// The keys whose values differ between two JSON objects.
fn differing_keys(one: &Value, other: &Value) -> Vec<String> {
    let objects = [one, other].into_iter().filter_map(Value::as_object);
    let keys = objects.flat_map(|object| object.keys());
    keys.filter(|key| one[*key] != other[*key]).cloned().collect()
}

/// The error for a ladder whose ends are the same player.
pub fn no_range() -> Error {
    Error::input("the lowest and the highest rung have no number that differs")
        .help("set their `nodes` to the smallest and largest that you would ship")
}

/// Whether at most one limit, option or key of a bot varies, apart from `random_moves`.
fn is_one_dial(dials: &[Dial]) -> bool {
    dials.iter().filter(|dial| **dial != Dial::RandomMoves).count() <= 1
        && !dials.iter().any(Dial::is_softmax)
}

/// The `player` with an engine's options in order of name, so that two players can be compared.
pub fn with_sorted_options(mut player: PlayerSpec) -> PlayerSpec {
    if let Some(engine) = player.engine_mut() {
        engine.options.values.sort();
    }
    player
}
