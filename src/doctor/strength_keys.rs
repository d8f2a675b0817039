//! Checks that a driver or an engine applies the keys and the options that set a rung's strength.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::diagnosis::Finding;
use crate::arena::Processes;
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::game_api::{OPTIONS, Strength};
use crate::run::PairRunner;
use crate::spec::{Pairing, PlayerKind, PlayerSpec, RunSpec};

/// How many pairs may be played before a key is taken to have no effect.
const MAX_PAIRS: u64 = 5;

/// The moves of each side in an engine's test games.
const ENGINE_MOVES: u32 = 15;

const LIMIT_ADVICE: &str =
    "Have its search stop at this limit, or remove a limit that is never reached.";

/// A test of one key, with two variants of a rung that differ only in that key.
pub struct KeyTest {
    pub key: String,
    /// The index of the rung among the ladder's players.
    pub player: usize,
    /// The rung as the ladder has it, but without random moves.
    usual: PlayerSpec,
    /// The rung with another value of the key.
    changed: PlayerSpec,
    advice: &'static str,
    /// Whether it is a problem if the key has no effect.
    matters: bool,
}

/// One test for each key and each option that the ladder relies on.
pub fn all(spec: &RunSpec) -> Vec<KeyTest> {
    let players = &spec.players[..];
    let of_keys = [
        nodes_test(players),
        depth_test(players),
        random_moves_test(players),
        temperature_test(spec),
        max_loss_test(spec),
        prior_weight_test(spec),
    ];
    let option_names: BTreeSet<String> =
        players.iter().flat_map(PlayerSpec::options).map(|(name, _)| name).collect();
    let of_options = option_names.iter().map(|name| option_test(players, name));
    of_keys.into_iter().chain(of_options).flatten().collect()
}

fn nodes_test(players: &[PlayerSpec]) -> Option<KeyTest> {
    let spread = LimitSpread::find(players, |strength| strength.limits.nodes)?;
    let mut test = KeyTest::new("nodes", players, spread.highest_player, LIMIT_ADVICE);
    test.changed.strength.limits.nodes = Some(spread.lowest_value);
    Some(test)
}

fn depth_test(players: &[PlayerSpec]) -> Option<KeyTest> {
    let spread = LimitSpread::find(players, |strength| strength.limits.depth)?;
    let mut test = KeyTest::new("depth", players, spread.highest_player, LIMIT_ADVICE);
    test.changed.strength.limits.depth = Some(spread.lowest_value);
    Some(test)
}

fn random_moves_test(players: &[PlayerSpec]) -> Option<KeyTest> {
    let player = players.iter().position(|player| player.strength.random_moves > 0.0)?;
    let advice = "Replace that share of the seat's moves by a legal move drawn from its `seed`.";
    let mut test = KeyTest::new("random_moves", players, player, advice);
    test.changed.strength.random_moves = 1.0;
    Some(test)
}

/// Whether `temperature` and `max_loss` let a player choose a move that is not its best.
fn strays(player: &PlayerSpec) -> bool {
    player.strength.temperature > Some(0.0) && player.strength.max_loss != Some(0.0)
}

fn temperature_test(spec: &RunSpec) -> Option<KeyTest> {
    let player = spec.players.iter().position(strays)?;
    let advice = if spec.driver().is_some() {
        "Play each move with a chance in proportion to exp(score / `temperature`), drawn from the \
         seat's `seed`."
    } else {
        "Have it report a score for each of several moves, or raise `temperature`."
    };
    let mut test = KeyTest::new("temperature", &spec.players, player, advice);
    test.changed.strength.temperature = Some(0.0);
    Some(test)
}

/// The test that a driver obeys `max_loss`. An engine needs none, since we apply that key for it.
fn max_loss_test(spec: &RunSpec) -> Option<KeyTest> {
    let is_bounded = |player: &PlayerSpec| strays(player) && player.strength.max_loss.is_some();
    let player =
        spec.players.iter().position(|player| spec.driver().is_some() && is_bounded(player))?;
    let advice = "Leave out the moves that score more than the seat's `max_loss` below the best.";
    let mut test = KeyTest::new("max_loss", &spec.players, player, advice);
    test.changed.strength.max_loss = Some(0.0);
    Some(test)
}

/// The test that the prior of a driver, or of an engine, changes its moves.
fn prior_weight_test(spec: &RunSpec) -> Option<KeyTest> {
    let has_prior =
        |player: &PlayerSpec| strays(player) && player.strength.prior_weight > Some(0.0);
    let player = spec.players.iter().position(has_prior)?;
    let advice = if spec.driver().is_some() {
        "Multiply each move's chance by its prior to the power of the seat's `prior_weight`."
    } else {
        "Have it give its moves different priors, or raise `prior_weight` or `temperature`."
    };
    let mut test = KeyTest::new("prior_weight", &spec.players, player, advice);
    test.changed.strength.prior_weight = Some(0.0);
    Some(test)
}

/// Tests the option `name` at its first value in the ladder, and at the last value that differs. The
/// option matters if two neighbouring rungs differ in nothing else.
fn option_test(players: &[PlayerSpec], name: &str) -> Option<KeyTest> {
    let player = players.iter().position(|player| option(player, name).is_some())?;
    let first_value = option(&players[player], name);
    let alike = players.iter().filter(|other| is_same_program(other, &players[player]));
    let other_value =
        alike.map(|other| option(other, name)).rfind(|value| *value != first_value)?;

    let advice = "Check the option's name and its values, or have the rungs differ in another way.";
    let mut test = KeyTest::new(&format!("option {name}"), players, player, advice);
    set_option(&mut test.changed, name, other_value);
    test.matters = players.windows(2).any(|step| differ_only_in_option(&step[0], &step[1], name));
    Some(test)
}

/// The two ends of the values that a ladder gives one limit of one program.
struct LimitSpread<T> {
    /// The index of the player with the highest value.
    highest_player: usize,
    lowest_value: T,
}

impl<T: Ord> LimitSpread<T> {
    /// `None` if the values of `limit` are all equal. Built-in bots are passed over.
    fn find(players: &[PlayerSpec], limit: impl Fn(&Strength) -> Option<T>) -> Option<Self> {
        let (highest_value, highest_player) = players
            .iter()
            .enumerate()
            .filter(|(_, player)| !matches!(player.kind, PlayerKind::Bot { .. }))
            .filter_map(|(index, player)| Some((limit(&player.strength)?, index)))
            .max()?;
        let alike = players.iter().filter(|other| is_same_program(other, &players[highest_player]));
        let lowest_value = alike.filter_map(|player| limit(&player.strength)).min()?;
        (lowest_value < highest_value).then_some(Self { highest_player, lowest_value })
    }
}

fn is_same_program(one: &PlayerSpec, other: &PlayerSpec) -> bool {
    match (one.engine(), other.engine()) {
        (Some(one), Some(other)) => {
            one.program.cmd == other.program.cmd && one.program.args == other.program.args
        }
        (None, None) => one.bot() == other.bot(),
        _ => false,
    }
}

fn differ_only_in_option(one: &PlayerSpec, other: &PlayerSpec, name: &str) -> bool {
    let all_else = |player: &PlayerSpec| {
        let mut rest = PlayerSpec { name: String::new(), ..player.clone() };
        set_option(&mut rest, name, None);
        rest
    };
    option(one, name) != option(other, name) && all_else(one) == all_else(other)
}

/// The value that `player` gives the option `name`.
fn option(player: &PlayerSpec, name: &str) -> Option<Value> {
    player.options().into_iter().find(|(key, _)| key == name).map(|(_, value)| value)
}

/// Sets an option of an engine or of a driver's seat. A `value` of `None` removes the option.
fn set_option(player: &mut PlayerSpec, name: &str, value: Option<Value>) {
    if let Some(engine) = player.engine_mut() {
        engine.options.values.retain(|(key, _)| key != name);
        if let Some(Value::String(text)) = value {
            engine.options.values.push((name.to_owned(), text));
        }
    } else if let Some(settings) = player.settings_mut()
        && let Some(Value::Object(options)) = settings.get_mut(OPTIONS)
    {
        options.remove(name);
        if let Some(value) = value {
            options.insert(name.to_owned(), value);
        }
    }
}

impl KeyTest {
    /// A test whose two variants are still equal. The caller changes the key in `changed`.
    fn new(key: &str, players: &[PlayerSpec], player: usize, advice: &'static str) -> Self {
        let mut usual = players[player].clone();
        usual.strength.random_moves = 0.0;
        let changed = usual.clone();
        Self { key: key.to_owned(), player, usual, changed, advice, matters: true }
    }

    /// Plays the same pairs with both variants, until one pair differs.
    pub fn play(&self, spec: &RunSpec, cancel: &Cancellation) -> Result<Finding> {
        let processes = Arc::default();
        let moves = |variant, pair| self.moves_of_pair(variant, pair, spec, &processes, cancel);
        for pair in 0..MAX_PAIRS {
            let usual = moves(&self.usual, pair)?;
            let changed = moves(&self.changed, pair)?;
            if usual == changed {
                continue;
            }
            let repeats =
                moves(&self.usual, pair)? == usual && moves(&self.changed, pair)? == changed;
            let message = if repeats {
                "It changes the games."
            } else {
                "The games vary by themselves, so only a match can show its effect."
            };
            return Ok(Finding::ok(&self.key, message));
        }
        let message =
            format!("The rungs differ in it, but it changed no move in {MAX_PAIRS} pairs.");
        Ok(Finding::problem(&self.key, message, self.advice).problem_only_if(self.matters))
    }

    /// The moves of each game of a pair that `variant` plays against the lowest other rung.
    fn moves_of_pair(
        &self,
        variant: &PlayerSpec,
        pair: u64,
        ladder: &RunSpec,
        processes: &Arc<Processes>,
        cancel: &Cancellation,
    ) -> Result<Vec<String>> {
        let opponent = if self.player == 0 { 1 } else { 0 };
        let mut spec = ladder.clone();
        spec.players[self.player] = variant.clone();
        spec.pairings[0] = Pairing::new(self.player, opponent);
        spec.adjudication.max_moves = spec.driver().is_none().then_some(ENGINE_MOVES);
        let record = PairRunner::new(&spec, processes)?.play(0, pair, cancel)?;
        Ok(record.games.into_iter().map(|game| game.moves).collect())
    }
}
