//! Checks that a driver or an engine applies the keys and the options that set a rung's strength.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Finding;
use super::driver::PAIRS;
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::game_api::{OPTIONS, Strength};
use crate::run::PairRunner;
use crate::spec::{Pairing, PlayerKind, PlayerSpec, RunSpec};

/// The moves of each side in an engine's test games.
const ENGINE_MOVES: u32 = 15;

/// A test of one key, with two players that differ only in that key.
pub struct KeyTest {
    pub key: String,
    /// The rung that both stand in for.
    pub player: usize,
    variants: [PlayerSpec; 2],
    advice: &'static str,
    /// Whether it is a problem if the key has no effect.
    matters: bool,
}

/// One test for each key that the ladder relies on. A limit is tested at the lowest and the highest
/// value that the ladder gives it.
pub fn all(spec: &RunSpec) -> impl Iterator<Item = KeyTest> {
    let players = &spec.players[..];
    let test = |key, player, advice, change: &dyn Fn(&mut Strength)| {
        KeyTest::new(key, players, player, advice, |it| change(&mut it.strength))
    };
    let advice = "Have its search stop at this limit, or remove a limit that is never reached.";
    let nodes = extremes(players, |it| it.limits.nodes)
        .map(|(player, least)| test("nodes", player, advice, &|it| it.limits.nodes = Some(least)));
    let depth = extremes(players, |it| it.limits.depth)
        .map(|(player, least)| test("depth", player, advice, &|it| it.limits.depth = Some(least)));
    let random = players.iter().position(|it| it.strength.random_moves > 0.0).map(|player| {
        let advice =
            "Replace that share of the seat's moves by a legal move drawn from its `seed`.";
        test("random_moves", player, advice, &|it| it.random_moves = 1.0)
    });
    let strays = |it: &Strength| it.temperature > Some(0.0) && it.max_loss != Some(0.0);
    let temperature = players.iter().position(|it| strays(&it.strength)).map(|player| {
        let advice = match spec.driver {
            Some(_) => {
                "Play each move with a chance in proportion to exp(score / `temperature`), \
                 drawn from the seat's `seed`."
            }
            None => "Give it enough `nodes` or `depth` to score several moves under MultiPV.",
        };
        test("temperature", player, advice, &|it| it.temperature = Some(0.0))
    });
    let is_bounded = |it: &Strength| spec.driver.is_some() && strays(it) && it.max_loss.is_some();
    let max_loss = players.iter().position(|it| is_bounded(&it.strength)).map(|player| {
        let advice =
            "Leave out the moves that score more than the seat's `max_loss` below the best.";
        test("max_loss", player, advice, &|it| it.max_loss = Some(0.0))
    });
    let names =
        BTreeSet::from_iter(players.iter().flat_map(PlayerSpec::options).map(|(name, _)| name));
    let options = names.into_iter().filter_map(move |name| option_test(players, &name));
    [nodes, depth, random, temperature, max_loss].into_iter().flatten().chain(options)
}

fn is_same_program(one: &PlayerSpec, other: &PlayerSpec) -> bool {
    let [one, other] = [one, other]
        .map(|it| (it.bot(), it.engine().map(|it| (&it.program.cmd, &it.program.args))));
    one == other
}

/// The player with the highest value of a limit, and the lowest value that the same program has.
/// `None` if those are equal.
fn extremes<T: Ord>(
    players: &[PlayerSpec],
    limit: impl Fn(&Strength) -> Option<T>,
) -> Option<(usize, T)> {
    let outside =
        players.iter().enumerate().filter(|(_, it)| !matches!(it.kind, PlayerKind::Bot { .. }));
    let (most, player) = outside.filter_map(|(at, it)| Some((limit(&it.strength)?, at))).max()?;
    let alike = players.iter().filter(|it| is_same_program(it, &players[player]));
    let least = alike.filter_map(|it| limit(&it.strength)).min()?;
    (least < most).then_some((player, least))
}

fn option(player: &PlayerSpec, name: &str) -> Option<Value> {
    player.options().into_iter().find(|(it, _)| it == name).map(|(_, value)| value)
}

fn set_option(player: &mut PlayerSpec, name: &str, value: Option<Value>) {
    if let Some(values) = player.engine_mut().map(|engine| &mut engine.options.values) {
        values.retain(|(it, _)| it != name);
        values.extend(value.and_then(|it| Some((name.to_owned(), it.as_str()?.to_owned()))));
    } else if let Some(Value::Object(table)) =
        player.settings_mut().and_then(|it| it.get_mut(OPTIONS))
    {
        table.remove(name);
        table.extend(value.map(|value| (name.to_owned(), value)));
    }
}

/// A test of an option at its first value and the last other one. It matters if two neighbouring
/// rungs differ in nothing else.
fn option_test(players: &[PlayerSpec], name: &str) -> Option<KeyTest> {
    let player = players.iter().position(|it| option(it, name).is_some())?;
    let alike = players.iter().rev().filter(|it| is_same_program(it, &players[player]));
    let other =
        alike.map(|it| option(it, name)).find(|it| *it != option(&players[player], name))?;
    let advice = "Check the option's name and its values, or have the rungs differ in another way.";
    let test = KeyTest::new(&format!("option {name}"), players, player, advice, |it| {
        set_option(it, name, other)
    });
    let rest = |player: &PlayerSpec| {
        let mut rest = PlayerSpec { name: String::new(), ..player.clone() };
        set_option(&mut rest, name, None);
        rest
    };
    let stands_alone = |two: &[PlayerSpec]| {
        option(&two[0], name) != option(&two[1], name) && rest(&two[0]) == rest(&two[1])
    };
    Some(KeyTest { matters: players.windows(2).any(stands_alone), ..test })
}

impl KeyTest {
    fn new(
        key: &str,
        players: &[PlayerSpec],
        player: usize,
        advice: &'static str,
        change: impl FnOnce(&mut PlayerSpec),
    ) -> Self {
        let mut usual = players[player].clone();
        usual.strength.random_moves = 0.0;
        let mut changed = usual.clone();
        change(&mut changed);
        Self { key: key.to_owned(), player, variants: [usual, changed], advice, matters: true }
    }

    /// Plays pairs with both variants, until one pair differs.
    pub fn play(&self, spec: &RunSpec, cancel: &Cancellation) -> Result<Finding> {
        let processes = Default::default();
        let moves = |variant: usize, pair: u64| -> Result<Vec<String>> {
            let mut spec = spec.clone();
            spec.players[self.player] = self.variants[variant].clone();
            spec.pairings[0] = Pairing::new(self.player, usize::from(self.player == 0));
            spec.adjudication.max_moves = spec.driver.is_none().then_some(ENGINE_MOVES);
            let pair = PairRunner::new(&spec, &processes)?.play(0, pair, cancel);
            Ok(pair?.games.into_iter().map(|game| game.moves).collect())
        };
        for pair in 0..PAIRS {
            let both = [moves(0, pair)?, moves(1, pair)?];
            if both[0] != both[1] {
                let message = match both == [moves(0, pair)?, moves(1, pair)?] {
                    true => "It changes the games.",
                    false => "The games vary by themselves, so only a match can show its effect.",
                };
                return Ok(Finding::ok(&self.key, message));
            }
        }
        let message = format!("The rungs differ in it, but it changed no move in {PAIRS} pairs.");
        Ok(Finding::problem(&self.key, message, self.advice).only_if(self.matters))
    }
}
