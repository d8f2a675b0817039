//! Finds the dials in which a ladder file's rungs differ, and the settings that the search must pass
//! through. Refuses a difference that has no values in between.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{CalibrateOptions, Dial, Setting};
use crate::error::{Error, Result};
use crate::game_api::OPTIONS;
use crate::option::{DIAL, ELO};
use crate::spec::section::Section;
use crate::spec::{PlayerSpec, RunSpec};
use crate::text::listed;

/// A ladder file's rungs, with their TOML tables for locating errors.
pub struct Rungs<'a> {
    pub spec: &'a RunSpec,
    pub tables: &'a [Section],
    /// The table `[player]`.
    pub defaults: Section,
    pub options: &'a CalibrateOptions,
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

    /// The rungs that the search passes through. The `anchored` rung is one of them if it is the
    /// same player as the others. Otherwise it is just a reference opponent.
    pub fn to_interpolate(&self, anchored: Option<usize>) -> Result<Vec<usize>> {
        let all = Vec::from_iter(0..self.spec.players.len());
        let Some(at) = anchored else { return Ok(all) };
        let others = Vec::from_iter(all.iter().copied().filter(|&other| other != at));
        let has_targets = !self.options.elo.is_empty();
        // Beside a ladder of one dial, an anchor that changes another number is a reference too.
        let is_off_the_dial = is_one_dial(&self.dials(&others)) && {
            let dials = self.dials(&all);
            !is_one_dial(&dials) && !dials.iter().any(Dial::is_softmax)
        };
        let is_like = |&other: &usize| self.check_interpolates([other, at]).is_ok();
        if others.len() == 1 || (others.iter().any(is_like) && !(has_targets && is_off_the_dial)) {
            Ok(all)
        } else if has_targets {
            Ok(others)
        } else {
            let name = &self.spec.players[at].name;
            let error = Error::input(format!(
                "the anchor `{name}` is a different player from the other rungs"
            ))
            .help(format!("give the ratings that you want with {ELO}, or remove this rung"));
            Err(self.tables[at].error_at("anchor", error))
        }
    }

    pub fn waypoints(&self, rungs: &[usize]) -> Result<Waypoints> {
        let neighbours = || rungs.windows(2).map(|pair| [pair[0], pair[1]]);
        neighbours().try_for_each(|pair| self.check_interpolates(pair))?;
        let ends = [rungs[0], rungs[rungs.len() - 1]];
        let mut dials = self.chosen_dials(rungs)?;
        let setting = |&at: &usize| Setting::of(&self.spec.players[at], &dials);
        let mut settings = Vec::from_iter(rungs.iter().map(setting));
        let [low, high] = ends.each_ref().map(setting);
        let share = self.options.random_moves.unwrap_or(0.0).max(low.random_moves());
        let start = low.clone().with_random_moves(share);
        if start == high {
            return Err(no_range());
        }

        // With one dial, random moves fall away at its lowest value, and then it moves. That suits
        // a ladder whose rungs all lie on that way.
        let corner = low.clone().with_random_moves(high.random_moves());
        let is_on_the_way = |rung: &Setting| {
            rung.random_moves() == high.random_moves()
                || rung.clone().with_random_moves(high.random_moves()) == corner
        };
        let is_direct = is_one_dial(&dials)
            && (self.options.dial.is_some() || settings.iter().all(is_on_the_way));
        if is_direct {
            dials.truncate(1);
            self.check_order(ends, [&start, &corner])?;
            self.check_order(ends, [&corner, &high])?;
            settings = vec![start, corner, high];
        } else {
            for (pair, two) in neighbours().zip(settings.windows(2)) {
                self.check_order(pair, [&two[0], &two[1]])?;
            }
            settings.insert(0, start);
        }
        settings.dedup();
        if dials.is_empty() {
            dials.push(Dial::RandomMoves);
        }
        Ok(Waypoints { dials, settings, is_direct })
    }

    /// The numbers in which any of these rungs differ.
    fn dials(&self, rungs: &[usize]) -> Vec<Dial> {
        let players = || rungs.iter().map(|&at| &self.spec.players[at]);
        let first = &self.spec.players[rungs[0]];
        let all = BTreeSet::from_iter(players().flat_map(Dial::all_of));
        all.into_iter().filter(|dial| players().any(|it| dial.get(it) != dial.get(first))).collect()
    }

    /// The dials of these rungs. If the user names one, no other may differ.
    fn chosen_dials(&self, rungs: &[usize]) -> Result<Vec<Dial>> {
        let mut dials = self.dials(rungs);
        let Some(name) = &self.options.dial else { return Ok(dials) };
        let players = Vec::from_iter(rungs.iter().map(|&at| &self.spec.players[at]));
        let named = Dial::named(name, &players)?;
        let has_random_moves =
            dials.contains(&Dial::RandomMoves) || self.options.random_moves > Some(0.0);
        if !dials.contains(&named) && !has_random_moves {
            let message = format!("the lowest and the highest rung have the same `{named}`");
            return Err(Error::input(message)
                .help("give them the weakest and the strongest value that you would ship"));
        }
        let goes_along = |dial: &&Dial| {
            [&named, &Dial::RandomMoves].contains(dial)
                || (named == Dial::Temperature && **dial == Dial::MaxLoss)
        };
        let others = dials.iter().filter(|dial| !goes_along(dial));
        let others = listed(others.map(|dial| format!("`{dial}`")));
        if !others.is_empty() {
            let message = format!("the rungs differ in more than `{named}`: also in {others}");
            let help =
                format!("leave out {DIAL} to vary them together, or set them under [player]");
            return Err(Error::input(message).help(help));
        }
        dials.push(named);
        Ok(BTreeSet::from_iter(dials).into_iter().collect())
    }

    /// Refuses two rungs that differ in anything but numbers that both of them have.
    fn check_interpolates(&self, pair: [usize; 2]) -> Result<()> {
        let [one, other] = pair.map(|at| &self.spec.players[at]);
        let refuse = |at: usize, key: &str, difference: String, help: &str| {
            let message = format!(
                "`{}` and `{}` {difference}, so there is no range of settings between them",
                one.name, other.name
            );
            let key = if key.starts_with("option.") { OPTIONS } else { key };
            Err(self.tables[at].error_at(key, Error::input(message).help(help)))
        };
        if one.bot() != other.bot() {
            let help = "give all rungs one `bot` or one `cmd`; `random_moves = 1` makes any of \
                        them a random mover";
            return refuse(pair[0], "bot", "are different players".to_owned(), help);
        }
        let dials = self.dials(&pair);
        for (at, player) in pair.into_iter().zip([one, other]) {
            if let Some(dial) = dials.iter().find(|dial| dial.is_missing_from(player)) {
                let help = match dial {
                    Dial::Option(_) | Dial::Argument(_) | Dial::Key(_) => {
                        "give every rung a number for it".to_owned()
                    }
                    _ => format!("give `{}` a `{dial}` too, as large as you like", player.name),
                };
                let difference = format!("differ in `{dial}`, and only one has a number for it");
                return refuse(at, &dial.to_string(), difference, &help);
            }
        }
        let mut moved = PlayerSpec { name: other.name.clone(), ..one.clone() };
        Setting::of(other, &dials).apply_to(&mut moved);
        if with_sorted_options(moved) == with_sorted_options(other.clone()) {
            return Ok(());
        }
        let key = self.other_difference(pair, &dials).unwrap_or_else(|| "cmd".to_owned());
        let help = "only numbers can vary: give all rungs the same value, under [player]";
        refuse(pair[1], &key, format!("differ in `{key}`"), help)
    }

    /// The first key that two rungs were given different values for, and that is none of `dials`.
    fn other_difference(&self, pair: [usize; 2], dials: &[Dial]) -> Option<String> {
        let [one, other] = pair.map(|at| self.tables[at].over(&self.defaults).to_json());
        let differing = |one: &Value, other: &Value| {
            let keys =
                [one, other].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
            Vec::from_iter(keys.filter(|key| one[*key] != other[*key]).cloned())
        };
        let options = differing(&one[OPTIONS], &other[OPTIONS]);
        let options = options.into_iter().map(|name| format!("option.{name}"));
        // A number may be spelt in two ways, as 1000 and "1k", and still be the same.
        let numbers = Dial::all_of(&self.spec.players[pair[0]]);
        let is_other = |key: &String| {
            !["name", "weight", "anchor", OPTIONS].contains(&key.as_str())
                && !dials.iter().chain(&numbers).any(|it| it.to_string().eq_ignore_ascii_case(key))
        };
        differing(&one, &other).into_iter().chain(options).find(is_other)
    }

    /// Refuses a move from one setting to the next in which every change makes the player weaker.
    fn check_order(&self, [lower, upper]: [usize; 2], [from, to]: [&Setting; 2]) -> Result<()> {
        let changed = from.values.keys().filter(|dial| {
            from.number(dial) != to.number(dial)
                && (**dial != Dial::MaxLoss
                    || [from, to].iter().all(|it| it.values[dial].is_some()))
        });
        let changed = Vec::from_iter(changed);
        let weakens =
            |dial: &&Dial| dial.is_more_stronger() == Some(to.number(dial) < from.number(dial));
        let Some(dial) = changed.first().filter(|_| changed.iter().all(weakens)) else {
            return Ok(());
        };
        let [below, name] = [lower, upper].map(|at| &self.spec.players[at].name);
        let error = Error::input(format!("`{name}` is weaker than `{below}`, going by `{dial}`"));
        Err(self.tables[upper].error_at(dial.key(), error.help("list the rungs weakest first")))
    }
}

pub fn no_range() -> Error {
    Error::input("the lowest and the highest rung have no number that differs")
        .help("set their `nodes` to the smallest and largest that you would ship")
}

/// Whether at most one limit, option or key of a bot varies, apart from `random_moves`.
fn is_one_dial(dials: &[Dial]) -> bool {
    dials.iter().filter(|dial| **dial != Dial::RandomMoves).count() <= 1
        && !dials.iter().any(Dial::is_softmax)
}

pub fn with_sorted_options(mut player: PlayerSpec) -> PlayerSpec {
    player.engine_mut().into_iter().for_each(|engine| engine.options.values.sort());
    player
}
