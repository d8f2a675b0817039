//! [`RunSpec`]: the complete settings of a run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Adjudication;
use super::bar;
use super::commits::Commits;
use super::engine::EngineSpec;
use super::played_by::PlayedBy;
use super::program::ProgramSpec;
use super::review::ReviewPlan;
use super::seating::Seating;
use super::sources::Sources;
use super::stored::hashed_json;
use crate::error::{Error, Result};
use crate::game_api::{Files, OPTIONS, Values};
use crate::game_api::{Strength, Versions};
use crate::stats::bar::Bar;
use crate::stats::lock::Lock;
use crate::stats::sprt::Sprt;
use crate::stats::stopping_rule::StoppingRule;
use crate::text::digest;

/// The complete settings of a run: its game, its players, its openings and its stopping rule.
///
/// It comes from a [`Ladder`](super::Ladder), from the file of a check or a match, or from
/// [`RunSpec::builder`]. A run folder stores it whole, and so needs no ladder file.
#[derive(Clone, Debug, PartialEq)]
pub struct RunSpec {
    // These decide the games and the verdict, and the run's hash covers them.
    pub(crate) game: String,
    pub(crate) played_by: PlayedBy,
    pub(crate) versions: Versions,
    pub(crate) rules: Values,
    pub(crate) seed: u64,
    pub(crate) openings: Openings,
    pub(crate) adjudication: Adjudication,
    pub(crate) players: Vec<PlayerSpec>,
    pub(crate) pairings: Vec<Pairing>,
    /// A match has none, and plays all its games.
    pub(crate) stopping_rule: Option<StoppingRule>,

    // The hash leaves these out.
    pub(crate) name: String,
    /// The most games of one pairing. A stored run can be extended by raising it.
    pub(crate) max_games: u64,
    pub(crate) files: Files,
    /// The name of the book's file, without its folder. Format 1 did not store it.
    pub(crate) book_name: Option<String>,
    /// The stated ratings of players, by name.
    pub(crate) anchors: BTreeMap<String, f64>,
    /// Half of the 95% interval of each anchor that is an estimate, by name.
    pub(crate) anchor_errors: BTreeMap<String, f64>,
    pub(crate) review: ReviewPlan,
    /// The commits that the players were built from, if rungs built them.
    pub(crate) commits: Option<Commits>,
    pub(crate) sources: Sources,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "from", rename_all = "lowercase")]
pub enum Openings {
    /// Each pair's opening is generated from its seed.
    Seed,
    /// Every game begins where a person's does, and the players make the games differ.
    Start,
    Book {
        digest: String,
        count: u64,
        order: Order,
        /// How many openings, in that order, come before the first that is played.
        #[serde(default, skip_serializing_if = "is_zero")]
        offset: u64,
        /// Whether each pairing starts at a place of its own in the book.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        per_pairing: bool,
    },
}

impl Openings {
    pub fn is_book(&self) -> bool {
        matches!(self, Self::Book { .. })
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Random,
    Sequential,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlayerSpec {
    pub name: String,
    pub strength: Strength,
    pub kind: PlayerKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PlayerKind {
    /// A bot that is compiled into this program, with the keys that it read.
    Bot { name: String, version: u32, settings: Values },
    /// A program that is asked for each move over an engine protocol.
    Engine(Box<EngineSpec>),
    /// One side of the games that the run's driver plays. Its one setting is `options`.
    Driver { settings: Values },
}

impl PlayerSpec {
    /// The name of its bot, or else `engine` or `driver`.
    pub fn bot(&self) -> &str {
        match &self.kind {
            PlayerKind::Bot { name, .. } => name,
            PlayerKind::Engine(_) => "engine",
            PlayerKind::Driver { .. } => "driver",
        }
    }

    pub fn engine(&self) -> Option<&EngineSpec> {
        if let PlayerKind::Engine(engine) = &self.kind { Some(engine) } else { None }
    }

    pub fn engine_mut(&mut self) -> Option<&mut EngineSpec> {
        if let PlayerKind::Engine(engine) = &mut self.kind { Some(engine) } else { None }
    }

    /// The settings of a bot or a driver. Empty for an engine, whose options are in its
    /// [`EngineSpec`].
    pub fn settings(&self) -> &Values {
        static NONE: Values = Values::new();
        match &self.kind {
            PlayerKind::Bot { settings, .. } | PlayerKind::Driver { settings } => settings,
            PlayerKind::Engine(_) => &NONE,
        }
    }

    /// An engine's options, which are all text, or those that a driver is sent.
    pub fn options(&self) -> Vec<(String, Value)> {
        if let Some(engine) = self.engine() {
            let values = engine.options.values.iter();
            return values.map(|(name, value)| (name.clone(), value.as_str().into())).collect();
        }
        match self.settings().get(OPTIONS) {
            Some(Value::Object(options)) => options.clone().into_iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn settings_mut(&mut self) -> Option<&mut Values> {
        match &mut self.kind {
            PlayerKind::Bot { settings, .. } | PlayerKind::Driver { settings } => Some(settings),
            PlayerKind::Engine(_) => None,
        }
    }
}

/// Two players, by index. Results are from the side of `a`, which should be the stronger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pairing {
    pub a: usize,
    pub b: usize,
    /// How many pairs it plays, where that differs between pairings, as in a round of a search.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pairs: Option<u64>,
}

impl Pairing {
    pub fn new(a: usize, b: usize) -> Self {
        Self { a, b, pairs: None }
    }

    /// Pairs each of the first `hosts` players with every later player. One host makes a gauntlet,
    /// and `players` hosts make a round robin.
    pub fn of_hosts(hosts: usize, players: usize) -> Vec<Self> {
        (0..hosts).flat_map(|a| (a + 1..players).map(move |b| Self::new(a, b))).collect()
    }

    /// The players `a` and `b`.
    pub fn players(self) -> [usize; 2] {
        [self.a, self.b]
    }

    /// The players in the first and the second seat, in game 0 or 1 of a pair.
    pub fn seated(self, game: usize) -> [usize; 2] {
        let seatings = [[self.a, self.b], [self.b, self.a]];
        seatings[game]
    }
}

impl RunSpec {
    /// The run's name, which is used in its reports and for its default folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Changes the share of a pairing's games in which each side may forfeit or be restarted.
    pub(crate) fn set_max_forfeits(&mut self, share: f64) {
        match &mut self.stopping_rule {
            Some(StoppingRule::Bar(bar)) => bar.max_forfeits = Some(share),
            Some(StoppingRule::Sprt(sprt)) => sprt.max_forfeits = Some(share),
            Some(StoppingRule::Lock(lock)) => lock.max_forfeits = Some(share),
            None => {}
        }
    }

    /// Changes the cap on the games of a pairing. `label` names the setting in error messages.
    pub(crate) fn set_max_games(&mut self, label: &str, games: u64) -> Result<()> {
        if self.bar().is_some_and(|bar| bar.is_observed()) {
            return Err(Error::input(format!("{label} does not apply to the observed rule"))
                .help("its number of games is part of the bar: change `games` in the file"));
        }
        let least = self.games_per_pair().min(2);
        let games = crate::game_api::read_count(label, &games.into(), least..=bar::MAX_GAMES)?;
        self.max_games = bar::whole_rounds(label, games, self.games_per_pair())?;
        Ok(())
    }

    /// Whether each player plays itself.
    pub(crate) fn is_self_play(&self) -> bool {
        self.pairings.first().is_some_and(|pairing| pairing.a == pairing.b)
    }

    /// How many games are played from each opening. In self-play, a second would repeat the first.
    pub(crate) fn games_per_pair(&self) -> u64 {
        if self.is_self_play() { 1 } else { self.seating().games() as u64 }
    }

    pub(crate) fn seating(&self) -> Seating {
        self.declared_seating().unwrap_or(Seating::TWO)
    }

    /// The players of a game of a round. With two seats they are by seat, and otherwise `a` and `b`.
    pub(crate) fn players_in(&self, pairing: usize, game: usize) -> [usize; 2] {
        let seating = self.seating();
        let sides = self.pairings[pairing].players();
        if seating.seats() == 2 {
            [0, 1].map(|seat| sides[seating.side(game, seat)])
        } else {
            sides
        }
    }

    /// The name of each seat's player in a game of a round.
    pub(crate) fn seated_names(&self, pairing: usize, game: usize) -> Vec<&str> {
        let seating = self.seating();
        let names = self.names(pairing);
        (0..seating.seats()).map(|seat| names[seating.side(game, seat)]).collect()
    }

    /// The most pairs of a pairing.
    pub(crate) fn max_pairs(&self, pairing: usize) -> u64 {
        self.pairings[pairing].pairs.unwrap_or(self.max_games / self.games_per_pair())
    }

    /// How many CPUs one game keeps busy.
    pub(crate) fn cpus_per_game(&self) -> usize {
        let engines = self.players.iter().filter_map(PlayerSpec::engine);
        let threads = engines.clone().filter_map(|engine| engine.options.threads());
        let most_threads = threads.max().unwrap_or(1).max(1);
        let any_ponders = engines.clone().any(|engine| engine.options.ponder);
        if any_ponders { 2 * most_threads } else { most_threads }
    }

    /// The run's hash, which identifies it.
    pub(crate) fn id(&self) -> String {
        digest(self.to_json().to_string())
    }

    /// The bar of a ladder.
    pub(crate) fn bar(&self) -> Option<Bar> {
        self.stopping_rule?.bar()
    }

    /// The SPRT of a check.
    pub(crate) fn sprt(&self) -> Option<Sprt> {
        self.stopping_rule?.sprt()
    }

    /// The lock of a check that has one in place of an SPRT.
    pub(crate) fn lock(&self) -> Option<Lock> {
        self.stopping_rule?.lock()
    }

    /// Whether it judges candidates against their baselines.
    pub(crate) fn is_check(&self) -> bool {
        self.stopping_rule.is_some_and(StoppingRule::is_check)
    }

    /// Whether its pairings end in verdicts.
    pub(crate) fn is_judged(&self) -> bool {
        self.stopping_rule.is_some()
    }

    /// A copy without `replayable` and the folders of tablebases. They affect no game, and a user may
    /// need to change them in order to resume a run, so they must not affect the hash.
    pub(crate) fn comparable(&self) -> Self {
        let mut comparable = self.clone();
        if let Some(tablebases) = &mut comparable.adjudication.tb {
            tablebases.folders.clear();
        }
        let engines = comparable.players.iter_mut().filter_map(PlayerSpec::engine_mut);
        let others = comparable.played_by.program_mut();
        for program in engines.map(|engine| &mut engine.program).chain(others) {
            program.replayable = true;
        }
        comparable
    }

    fn to_json(&self) -> Value {
        hashed_json(self.comparable())
    }

    /// Why a player's games may differ when replayed, or `None` if it should be deterministic.
    pub(crate) fn nondeterminism(&self, player: usize) -> Option<String> {
        if self.driver().is_some_and(|driver| !driver.replayable) {
            return Some("is played by a driver that is declared not replayable".to_owned());
        }
        if self.outside_referee().is_some_and(|referee| !referee.replayable) {
            return Some("has a referee that is declared not replayable".to_owned());
        }
        self.players[player].engine()?.nondeterminism()
    }

    /// Whether both players of a pairing should be deterministic.
    pub(crate) fn is_replayable(&self, pairing: usize) -> bool {
        self.pairings[pairing].players().iter().all(|&player| self.nondeterminism(player).is_none())
    }

    /// Whether one fault of the candidate fails a check, if it comes again when the game is replayed.
    pub(crate) fn fails_on_recurring_fault(&self) -> bool {
        self.stopping_rule.is_some_and(|rule| rule.is_check() && rule.max_forfeits().is_none())
    }

    /// Whether a game in which an engine crashes or hangs is played once more, and the second game
    /// counts. That is so under a bar or an SPRT, unless the game has a clock.
    pub(crate) fn retries_after_failure(&self, pairing: usize) -> bool {
        let players = self.pairings[pairing].players().map(|player| &self.players[player]);
        let has_clock =
            |player: &&PlayerSpec| player.engine().is_some_and(|engine| engine.timing.is_some());
        self.is_judged() && !players.iter().any(has_clock)
    }

    /// Where a pair's opening is in the order that the book is played in, from 0. `None` without a
    /// book.
    pub(crate) fn opening_number(&self, pairing: usize, pair: u64) -> Option<u64> {
        let Openings::Book { count, offset, per_pairing, .. } = self.openings else { return None };
        let spacing = if per_pairing { (count / self.pairings.len() as u64).max(1) } else { 0 };
        let first_of_pairing = offset.wrapping_add(spacing * pairing as u64);
        first_of_pairing.wrapping_add(pair).checked_rem(count)
    }

    /// Whether the same opening of the book always gives a pairing the same pair of games.
    ///
    /// Bots, drivers, JSON bots, `random_moves`, `temperature` and `book` use each pair's own seed,
    /// and an engine that is not replayable has its own randomness. Any other engine's moves depend
    /// only on the position.
    pub(crate) fn opening_is_only_input(&self, pairing: usize) -> bool {
        let gets_no_seed = |player: usize| {
            let player = &self.players[player];
            player.engine().is_some_and(|engine| !engine.gets_seed())
                && player.strength.random_moves == 0.0
                && player.strength.temperature.is_none_or(|temperature| temperature <= 0.0)
        };
        self.openings.is_book()
            && self.pairings[pairing].players().into_iter().all(gets_no_seed)
            && self.is_replayable(pairing)
    }

    /// For each player of a pairing, whether it runs outside this process.
    fn runs_outside(&self, pairing: usize) -> [bool; 2] {
        self.pairings[pairing]
            .players()
            .map(|player| self.driver().is_some() || self.players[player].engine().is_some())
    }

    /// The run's programs: those of its engines, and its driver or its referee.
    pub(crate) fn programs(&self) -> impl Iterator<Item = &ProgramSpec> {
        let engines = self.players.iter().filter_map(PlayerSpec::engine);
        engines.map(|engine| &engine.program).chain(self.played_by.program())
    }

    /// Whether this process knows the game's rules without asking a program.
    pub(crate) fn has_own_rules(&self) -> bool {
        self.played_by == PlayedBy::OwnRules
    }

    /// Whether an engine, a driver or an outside referee takes part in a pairing.
    pub(crate) fn has_program(&self, pairing: usize) -> bool {
        self.runs_outside(pairing).contains(&true) || self.outside_referee().is_some()
    }

    /// Whether a built-in bot plays in a pairing.
    pub(crate) fn has_bot(&self, pairing: usize) -> bool {
        self.runs_outside(pairing).contains(&false)
    }

    /// Whether a built-in bot plays in any pairing.
    pub(crate) fn has_any_bot(&self) -> bool {
        (0..self.pairings.len()).any(|pairing| self.has_bot(pairing))
    }

    /// The names of players `a` and `b` of a pairing.
    pub(crate) fn names(&self, pairing: usize) -> [&str; 2] {
        self.pairings[pairing].players().map(|player| self.players[player].name.as_str())
    }

    /// Whether some pairing plays exactly the same games under both specs.
    pub(crate) fn shares_games_with(&self, other: &Self) -> bool {
        let ours = self.comparable();
        let theirs = other.comparable();
        let has_same_conditions = ours.game == theirs.game
            && ours.versions == theirs.versions
            && ours.rules == theirs.rules
            && ours.seed == theirs.seed
            && ours.openings == theirs.openings
            && ours.played_by.program() == theirs.played_by.program()
            && ours.seating() == theirs.seating()
            && ours.adjudication == theirs.adjudication;
        let their_opponents = theirs.opponents();
        has_same_conditions && ours.opponents().iter().any(|two| their_opponents.contains(two))
    }

    /// The players `a` and `b` of each pairing.
    fn opponents(&self) -> Vec<[&PlayerSpec; 2]> {
        let players_of = |pairing: &Pairing| pairing.players().map(|player| &self.players[player]);
        self.pairings.iter().map(players_of).collect()
    }

    /// How this spec differs from `stored`, with one line for each changed value.
    pub(crate) fn differences(&self, stored: &Self) -> Vec<String> {
        let mut lines = Vec::new();
        list_differences("", &stored.to_json(), &self.to_json(), &mut lines);
        lines
    }
}

/// Adds a line for each value that differs between `was` and `now`, which are at `path` in the spec.
fn list_differences(path: &str, was: &Value, now: &Value, lines: &mut Vec<String>) {
    let show = |value: &Value| if value.is_null() { "unset".into() } else { value.to_string() };
    match (was, now) {
        _ if was == now => {}
        (Value::Object(old), Value::Object(new)) => {
            for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
                let path = format!("{path}.{key}");
                list_differences(path.trim_start_matches('.'), &was[key], &now[key], lines);
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (was, now)) in old.iter().zip(new).enumerate() {
                list_differences(&format!("{path}[{index}]"), was, now, lines);
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            lines.push(format!("the number of {path} was {}, now {}", old.len(), new.len()));
        }
        _ => lines.push(format!("{path} was {}, now {}", show(was), show(now))),
    }
}
