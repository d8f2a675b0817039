//! Plays the rounds of a search, and keeps count of what they cost.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use super::event::{CalibrationEvent, Observer};
use super::outcome::Cost;
use super::search::{Matchup, Observations, RoundPlan, planned_games};
use super::source::{Dial, SourceLadder};
use crate::analysis::{FaultTotals, PairingFaults, PlayedOpenings, Variety, usual_pairs_to_replay};
use crate::arena::{GameRecord, PairRecord};
use crate::error::{Error, ErrorKind, Result};
use crate::option::RETRY_FORFEITS;
use crate::run::{self, Event, Finished, FolderOptions, Runner};
use crate::seed::{Purpose, SEED_MASK, derive};
use crate::spec::{Pairing, PlayerSpec, RunSpec};
use crate::stats::stopping_rule::StoppingRule;
use crate::store::Manifest;
use crate::text::number::{chosen_percent, counted};

/// The assumed length of a game whose record does not give one.
const DEFAULT_PLIES: u32 = 100;

/// The assumed nodes of a move at the first setting, for a player without a node limit.
const DEFAULT_NODES: f64 = 1000.0;

/// Such a player's assumed nodes double at most this many times along the grid.
const MAX_DOUBLINGS: f64 = 40.0;

/// The forfeit rate is computed over at least this many games, so that one early crash does not end
/// a search.
const MIN_GAMES_FOR_FORFEIT_RATE: u64 = 200;

/// A search ends when more than this share of its games are forfeited, whatever limit the user has
/// set. Forfeited pairs are left out of the fit, so a search with only forfeits would never end.
const MAX_FORFEIT_SHARE: f64 = 0.25;

/// A round is repetitive if at least this share of its pairs add no evidence.
const REPETITIVE_SHARE: f64 = 0.75;

/// The observations of a search that has played no game.
pub fn empty_observations(source: &SourceLadder) -> Observations {
    let nodes = (0..source.players()).map(|player| estimate_nodes(source, player));
    Observations::new(nodes.collect(), source.spec.empty_histogram())
}

/// Estimates the nodes that a player uses in one game. For players without a node limit, only the
/// ratios between the estimates matter.
fn estimate_nodes(source: &SourceLadder, player: usize) -> f64 {
    let moves = f64::from(DEFAULT_PLIES / 2);
    if let Some(limit) = source.player(player).strength.limits.nodes {
        return moves * limit as f64;
    }
    let cost_grows = source.dials.iter().any(|dial| matches!(dial, Dial::Depth | Dial::Movetime));
    let doublings = match source.settings.get(player) {
        Some(setting) if cost_grows => setting.position.min(MAX_DOUBLINGS),
        _ => 0.0,
    };
    moves * (DEFAULT_NODES * libm::exp2(doublings))
}

/// Whether a round's games added new evidence.
pub enum RoundVariety {
    Varied,
    /// Most of the round's pairs repeated an opening, or belong to matches with too few distinct
    /// games.
    Repetitive,
}

/// What one matchup has played over all rounds so far.
struct MatchHistory {
    openings: PlayedOpenings,
    variety: Variety,
}

/// Plays rounds as ordinary matches, each in a folder of its own.
pub struct RoundRunner<'a> {
    source: &'a SourceLadder,
    runner: &'a Runner,
    /// The parent of the rounds' folders.
    folder: PathBuf,
    observe: Observer<'a>,
    histories: BTreeMap<Matchup, MatchHistory>,
    faults: FaultTotals,
    /// How many stored pairs have been replayed, to confirm that the players are the same.
    replayed_pairs: AtomicU64,
    /// Whether some stored games could not be confirmed by a replay.
    pub has_unchecked_games: bool,
    /// What all rounds so far have cost.
    pub cost: Cost,
}

impl<'a> RoundRunner<'a> {
    pub fn new(
        source: &'a SourceLadder,
        runner: &'a Runner,
        folder: PathBuf,
        observe: Observer<'a>,
    ) -> Self {
        Self {
            source,
            runner,
            folder,
            observe,
            histories: BTreeMap::new(),
            faults: FaultTotals::default(),
            replayed_pairs: AtomicU64::new(0),
            has_unchecked_games: false,
            cost: Cost::default(),
        }
    }

    fn round_spec(&self, number: usize, plan: &RoundPlan) -> RunSpec {
        let seed = derive(self.source.spec.seed, Purpose::Search, number as u64);
        self.source.round_spec(plan, seed & SEED_MASK)
    }

    /// A round's folder. Its name includes the spec's id, because a different search budget can give
    /// a different round with the same number.
    fn round_path(&self, number: usize, spec: &RunSpec) -> PathBuf {
        self.folder.join(format!("round-{number:02}-{}", &spec.id()[..8]))
    }

    /// Whether a round has been played to its end already.
    pub fn is_stored(&self, number: usize, plan: &RoundPlan) -> bool {
        let path = self.round_path(number, &self.round_spec(number, plan));
        let Ok(manifest) = Manifest::read(&path) else { return false };
        let Ok(tallies) = run::fold(&path, &manifest) else { return false };
        tallies.iter().all(|tally| tally.end.is_some())
    }

    /// Plays a round, or reads it back if it is stored, and adds its games to `observations`.
    pub fn play(
        &mut self,
        number: usize,
        plan: &RoundPlan,
        observations: &mut Observations,
    ) -> Result<RoundVariety> {
        let Finished { manifest, pairs, .. } = self.play_games(number, plan)?;
        let spec = &manifest.spec;
        self.has_unchecked_games |= manifest.doubts.has_unchecked_games;

        // The order of the pairings' pairs depends on timing. Only integers are summed here, so
        // that the totals do not depend on that order.
        let matchups: Vec<Matchup> = plan.keys().copied().collect();
        let mut faults = vec![PairingFaults::default(); matchups.len()];
        let mut repeats = vec![0; matchups.len()];
        for pair in &pairs {
            let matchup = matchups[pair.pairing];
            self.add_nodes(spec, pair, matchup, observations);
            faults[pair.pairing].add(pair);

            let history = self.histories.entry(matchup).or_insert_with(|| MatchHistory {
                openings: PlayedOpenings::new(spec, pair.pairing),
                variety: Variety::default(),
            });
            if !history.openings.admit(&pair.opening) {
                repeats[pair.pairing] += 1;
            } else if !pair.has_forfeit() {
                history.variety.add_pair(pair);
                observations.add_pair(matchup, pair.sample(spec.seating()));
                let is_between_settings = matchup.upper < self.source.settings.len();
                if is_between_settings {
                    observations.add_mirrored(pair.is_mirrored());
                    for game in 0..pair.games.len() {
                        // The result is in half points.
                        observations.add_drawn(pair.standing(spec.seating(), game).result == 1);
                    }
                }
            }
        }

        for (pairing, faults) in faults.iter().enumerate() {
            self.faults.extend(faults.by_party(spec.names(pairing)));
        }
        self.check_forfeits()?;
        Ok(self.variety(plan, &repeats))
    }

    fn play_games(&self, number: usize, plan: &RoundPlan) -> Result<Finished> {
        let spec = self.round_spec(number, plan);
        let path = self.round_path(number, &spec);
        let replayed_pairs = &self.replayed_pairs;
        let options = FolderOptions {
            players_verified: replayed_pairs.load(Ordering::Relaxed) >= usual_pairs_to_replay(),
            collect_pairs: true,
            ..FolderOptions::new(&path)
        };

        let observe = self.observe;
        let games_per_pair = spec.games_per_pair();
        let games = planned_games(plan, games_per_pair);
        observe(CalibrationEvent::Round { number, games, games_per_pair });
        let observe_round = |event: Event| {
            if matches!(event, Event::Verified(_)) {
                replayed_pairs.fetch_add(1, Ordering::Relaxed);
            }
            observe(CalibrationEvent::InRound(event));
        };
        self.runner.play_in(&spec, options, &observe_round).map_err(|error| match error.kind() {
            ErrorKind::Interrupted => error,
            _ => error.context(format!("round {number}")),
        })
    }

    /// Adds a pair to the cost, and its nodes to the `observations`. Those take a pair of any size as
    /// two games, each with half of the nodes.
    fn add_nodes(
        &mut self,
        spec: &RunSpec,
        pair: &PairRecord,
        matchup: Matchup,
        observations: &mut Observations,
    ) {
        let nodes_by_side = add_cost(&mut self.cost, spec, pair);
        for (player, nodes) in [matchup.upper, matchup.lower].into_iter().zip(nodes_by_side) {
            let nodes = nodes
                .unwrap_or_else(|| (estimate_nodes(self.source, player) as u64).saturating_mul(2));
            observations.add_nodes(player, nodes / 2);
            observations.add_nodes(player, nodes - nodes / 2);
        }
    }

    /// Judges a round, given how many pairs of each matchup in its `plan` were `repeats` of an opening.
    fn variety(&self, plan: &RoundPlan, repeats: &[u64]) -> RoundVariety {
        let mut useless_pairs = 0;
        for ((matchup, &pairs), &repeated) in plan.iter().zip(repeats) {
            let history = self.histories.get(matchup);
            let lacks_variety = history.is_some_and(|history| history.variety.is_insufficient());
            useless_pairs += if lacks_variety { pairs } else { repeated };
        }
        let all_pairs: u64 = plan.values().sum();
        if useless_pairs as f64 >= REPETITIVE_SHARE * all_pairs as f64 {
            RoundVariety::Repetitive
        } else {
            RoundVariety::Varied
        }
    }

    /// Describes each player's forfeits, restarts and overruns in the search, if there were any.
    pub fn faults(&self) -> Option<String> {
        (!self.faults.0.is_empty()).then(|| self.faults.in_words())
    }

    /// Applies the forfeit limit to all settings together, since they are the same program.
    fn check_forfeits(&self) -> Result<()> {
        let mut forfeits = 0;
        let mut failures = 0;
        for (_, faults) in &self.faults.0 {
            forfeits += faults.forfeits;
            failures += faults.failures();
        }
        let games = self.cost.games.max(MIN_GAMES_FOR_FORFEIT_RATE) as f64;
        let mut limit = StoppingRule::Bar(self.source.bar).forfeit_limit();
        if forfeits as f64 > MAX_FORFEIT_SHARE * games {
            limit = limit.min(MAX_FORFEIT_SHARE);
        }
        let is_mostly_forfeited = 2 * forfeits >= self.cost.games;
        if failures as f64 <= limit * games && !is_mostly_forfeited {
            return Ok(());
        }

        let message = format!(
            "in {} of the search, {}. That is over the limit of {}",
            counted(self.cost.games, "game"),
            self.faults.in_words(),
            chosen_percent(limit),
        );
        let help = format!(
            "the transcripts are in each round's folder `forfeits`, under {}. Once the cause is \
             fixed, {RETRY_FORFEITS} plays those games again",
            self.folder.display(),
        );
        Err(Error::broken(message).help(help))
    }

    /// The players of the search that meet in a `pairing` of the confirmation of these `rungs`.
    fn matchup_of(&self, pairing: Pairing, rungs: &[usize]) -> Matchup {
        if self.source.old_levels.is_some() {
            Matchup { upper: self.source.settings.len() + pairing.a, lower: rungs[pairing.a] }
        } else {
            Matchup { upper: rungs[pairing.a], lower: rungs[pairing.b] }
        }
    }

    /// How many games of the `confirmation` of these `rungs` had the same players and the same
    /// opening as games of the search.
    pub fn games_shared_with(&self, confirmation: &Finished, rungs: &[usize]) -> u64 {
        let spec = &confirmation.manifest.spec;
        let mut tallies = confirmation.manifest.empty_tallies();
        let mut searched_openings: BTreeMap<Matchup, PlayedOpenings> = (self.histories.iter())
            .map(|(&matchup, history)| (matchup, history.openings.clone()))
            .collect();

        let mut shared_games = 0;
        for pair in &confirmation.pairs {
            let tally = &mut tallies[pair.pairing];
            let games_before = tally.games();
            tally.add(pair);

            let matchup = self.matchup_of(spec.pairings[pair.pairing], rungs);
            if let Some(openings) = searched_openings.get_mut(&matchup)
                && !openings.admit(&pair.opening)
            {
                shared_games += tally.games() - games_before;
            }
        }
        shared_games
    }
}

/// What the pairs of a `finished` run cost.
pub fn cost_of(finished: &Finished) -> Cost {
    let mut cost = Cost::default();
    for pair in &finished.pairs {
        add_cost(&mut cost, &finished.manifest.spec, pair);
    }
    cost
}

/// Adds a pair to `cost`. Returns the nodes that each side used in all of its games, the pairing's
/// `a` first. A side's nodes are `None` if they are unknown for any game.
fn add_cost(cost: &mut Cost, spec: &RunSpec, pair: &PairRecord) -> [Option<u64>; 2] {
    let seating = spec.seating();
    let pairing = spec.pairings[pair.pairing];
    let players = [&spec.players[pairing.a], &spec.players[pairing.b]];

    let mut totals = [Some(0u64); 2];
    for (index, game) in pair.games.iter().enumerate() {
        cost.games += 1;
        for seat in 0..seating.seats() {
            let side = seating.side(index, seat);
            let used = nodes_used(game, seat, players[side]);
            cost.nodes = cost.nodes.saturating_add(used.unwrap_or(0));
            totals[side] = totals[side].zip(used).map(|(total, used)| total.saturating_add(used));
        }
    }
    totals
}

/// The nodes that the `player` in `seat` used. If it reported none, its node limit times its moves.
fn nodes_used(game: &GameRecord, seat: usize, player: &PlayerSpec) -> Option<u64> {
    if let Some(reported) = game.nodes_used[seat] {
        return Some(reported);
    }
    let seats = game.nodes_used.len() as u64;
    let moves = u64::from(game.plies.unwrap_or(DEFAULT_PLIES)) / seats;
    Some(player.strength.limits.nodes?.saturating_mul(moves))
}
