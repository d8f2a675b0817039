//! Plays the rounds of a search, and keeps count of what they cost.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use super::search::{self, Observations, Schedule};
use super::{CalibrationEvent, Observer};
use crate::analysis::{
    FaultTotals, Faults, PairingFaults, PlayedOpenings, Tally, Variety, usual_pairs_to_replay,
};
use crate::arena::{GameRecord, PairRecord};
use crate::calibrate::outcome::Cost;
use crate::calibrate::source::{Dial, SourceLadder};
use crate::error::{Error, ErrorKind, Result};
use crate::option::RETRY_FORFEITS;
use crate::run::{self, Event, Finished, FolderOptions, Runner};
use crate::seed::{Purpose, SEED_MASK, derive};
use crate::spec::{PlayerSpec, RunSpec};
use crate::stats::stopping_rule::StoppingRule;
use crate::store::Manifest;
use crate::text::number::{chosen_percent, counted};

/// The assumed length of a game whose record does not give one.
const DEFAULT_PLIES: u32 = 100;

/// The forfeit rate is computed over at least this many games, so that one early crash does not end
/// a search.
const MIN_GAMES_FOR_FORFEIT_RATE: u64 = 200;

pub fn empty_observations(source: &SourceLadder) -> Observations {
    let nodes = (0..source.players()).map(|at| estimate_nodes(source, at));
    Observations::new(nodes.collect(), source.spec.empty_histogram())
}

/// Estimates the nodes that a player uses in one game. For players without a node limit, only the
/// ratios between the estimates matter.
fn estimate_nodes(source: &SourceLadder, player: usize) -> f64 {
    let costs_more = source.dials.iter().any(|dial| matches!(dial, Dial::Depth | Dial::Movetime));
    let setting = source.settings.get(player).filter(|_| costs_more);
    let doublings = setting.map_or(0.0, |setting| setting.x.min(40.0));
    let budget = source.player(player).strength.limits.nodes;
    f64::from(DEFAULT_PLIES / 2)
        * budget.map_or(1000.0 * libm::exp2(doublings), |nodes| nodes as f64)
}

/// The nodes that the player in `seat` used. If it reported none, its node limit times its moves.
fn nodes(game: &GameRecord, seat: usize, player: &PlayerSpec) -> Option<u64> {
    let moves = u64::from(game.plies.unwrap_or(DEFAULT_PLIES)) / game.nodes_used.len() as u64;
    game.nodes_used[seat].or(player
        .strength
        .limits
        .nodes
        .map(|budget| budget.saturating_mul(moves)))
}

/// Whether a round's games added new evidence.
pub enum RoundVariety {
    Varied,
    /// Most of the round's pairs repeated an opening, or belong to matches with too few distinct
    /// games.
    Repetitive,
}

pub struct RoundRunner<'a> {
    source: &'a SourceLadder,
    runner: &'a Runner,
    folder: PathBuf,
    observe: Observer<'a>,
    /// The openings and the distinct games of each match, over all rounds so far.
    seen: BTreeMap<[usize; 2], (PlayedOpenings, Variety)>,
    faults: FaultTotals,
    /// How many stored pairs have been replayed, to confirm that the players are the same.
    replayed: AtomicU64,
    /// Whether some stored games could not be confirmed in that way.
    pub has_unchecked_games: bool,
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
            seen: BTreeMap::new(),
            faults: FaultTotals::default(),
            replayed: AtomicU64::new(0),
            has_unchecked_games: false,
            cost: Cost::default(),
        }
    }

    /// A round's spec and folder. The folder's name includes the spec's id, because a
    /// different search budget can give a different round with the same number.
    fn round(&self, number: usize, schedule: &Schedule) -> (RunSpec, PathBuf) {
        let seed = derive(self.source.spec.seed, Purpose::Search, number as u64);
        let spec = self.source.round(&Vec::from_iter(schedule.clone()), seed & SEED_MASK);
        let name = format!("round-{number:02}-{}", &spec.id()[..8]);
        (spec, self.folder.join(name))
    }

    /// Whether a round has been played to its end already.
    pub fn is_stored(&self, number: usize, schedule: &Schedule) -> bool {
        let (_, path) = self.round(number, schedule);
        let stored = Manifest::read(&path).and_then(|manifest| run::fold(&path, &manifest));
        stored.is_ok_and(|tallies| tallies.iter().all(|tally| tally.end.is_some()))
    }

    /// Plays a round, or reads it back if it is stored, and adds its games to `observations`.
    pub fn play(
        &mut self,
        number: usize,
        schedule: &Schedule,
        observations: &mut Observations,
    ) -> Result<RoundVariety> {
        let (observe, matches) = (self.observe, Vec::from_iter(schedule.clone()));
        let (spec, path) = self.round(number, schedule);
        let options = FolderOptions {
            players_verified: *self.replayed.get_mut() >= usual_pairs_to_replay(),
            collect_pairs: true,
            ..FolderOptions::new(&path)
        };
        observe(CalibrationEvent::Round {
            number,
            games: search::games(schedule, spec.games_per_pair()),
        });
        let observe_round = |event: Event| {
            self.replayed.fetch_add(matches!(event, Event::Verified(_)).into(), Ordering::Relaxed);
            observe(CalibrationEvent::InRound(event));
        };
        let finished = self.runner.play_in(&spec, options, &observe_round);
        let Finished { manifest, pairs, .. } = finished.map_err(|error| match error.kind() {
            ErrorKind::Interrupted => error,
            _ => error.context(format!("round {number}")),
        })?;

        // The order of the pairings' pairs depends on timing. Only integers are summed here, so
        // that the totals do not depend on that order.
        let (spec, mut repeats) = (&manifest.spec, vec![0; matches.len()]);
        self.has_unchecked_games |= manifest.spec.has_unchecked_games;
        let mut faults = vec![PairingFaults::default(); matches.len()];
        for pair in pairs {
            let players = matches[pair.pairing].0;
            for (side, used) in add_cost(&mut self.cost, &manifest, &pair) {
                observations.add_nodes(
                    players[side],
                    used.unwrap_or_else(|| estimate_nodes(self.source, players[side]) as u64),
                );
            }
            faults[pair.pairing].add(&pair);
            let (openings, variety) = (self.seen.entry(players))
                .or_insert_with(|| (PlayedOpenings::new(spec, pair.pairing), Variety::default()));
            if !openings.admit(&pair.opening) {
                repeats[pair.pairing] += 1;
            } else if !pair.has_forfeit() {
                variety.add_pair(&pair);
                observations.add(players, pair.cell(spec.seating()));
                if players[0] < self.source.settings.len() {
                    observations.add_mirrored(pair.is_mirrored());
                }
            }
        }
        for (pairing, faults) in faults.iter().enumerate() {
            self.faults.extend(faults.by_party(spec.names(pairing)));
        }
        self.check_forfeits()?;
        let repeated = matches.iter().zip(repeats).map(|((players, pairs), repeats)| {
            let is_lacking =
                self.seen.get(players).is_some_and(|(_, variety)| variety.is_insufficient());
            if is_lacking { *pairs } else { repeats }
        });
        let is_repetitive = 4 * repeated.sum::<u64>() >= 3 * schedule.values().sum::<u64>();
        Ok(if is_repetitive { RoundVariety::Repetitive } else { RoundVariety::Varied })
    }

    /// Describes each player's forfeits, restarts and overruns in the search, if there were any.
    pub fn faults(&self) -> Option<String> {
        (!self.faults.0.is_empty()).then(|| self.faults.in_words())
    }

    /// Applies the forfeit limit to all settings together, since they are the same program.
    fn check_forfeits(&self) -> Result<()> {
        // Forfeited pairs are left out of the fit, so a search with only forfeits would never end.
        let limit = StoppingRule::Bar(self.source.bar).forfeit_limit();
        let total =
            |count: fn(Faults) -> u64| self.faults.0.iter().map(|it| count(it.1)).sum::<u64>();
        let (forfeits, games) =
            (total(|it| it.forfeits), self.cost.games.max(MIN_GAMES_FOR_FORFEIT_RATE) as f64);
        let limit = if forfeits as f64 > 0.25 * games { limit.min(0.25) } else { limit };
        if total(Faults::failures) as f64 <= limit * games && 2 * forfeits < self.cost.games {
            return Ok(());
        }
        Err(Error::broken(format!(
            "in {} of the search, {}. That is over the limit of {}",
            counted(self.cost.games, "game"),
            self.faults.in_words(),
            chosen_percent(limit),
        ))
        .help(format!(
            "the transcripts are in each round's folder `forfeits`, under {}. Once the cause is \
             fixed, {RETRY_FORFEITS} plays those games again",
            self.folder.display(),
        )))
    }

    /// What the confirmation of these `rungs` cost, and how many of its games had the same inputs
    /// as games of the search.
    pub fn confirmation_cost(&self, finished: &Finished, rungs: &[usize]) -> (Cost, u64) {
        let (mut tallies, mut seen) = (Tally::for_spec(&finished.manifest.spec), self.seen.clone());
        let (mut cost, mut repeats) = (Cost::default(), 0);
        for pair in &finished.pairs {
            let tally = &mut tallies[pair.pairing];
            let counted = tally.games();
            tally.add(pair);
            add_cost(&mut cost, &finished.manifest, pair);
            let searched = seen.get_mut(&[rungs[pair.pairing + 1], rungs[pair.pairing]]);
            let is_shared = searched.is_some_and(|(openings, _)| !openings.admit(&pair.opening));
            repeats += if is_shared { tally.games() - counted } else { 0 };
        }
        (cost, repeats)
    }
}

/// Adds a pair to `cost`. Returns `(side, nodes)` for each player in each game, where `side` is 0
/// for the pairing's `a` and 1 for its `b`. A larger round is given as two games of half its cost.
fn add_cost(cost: &mut Cost, manifest: &Manifest, pair: &PairRecord) -> [(usize, Option<u64>); 4] {
    let (spec, seating) = (&manifest.spec, manifest.spec.seating());
    let players = spec.pairings[pair.pairing].seated(0).map(|at| &spec.players[at]);
    let mut totals = [Some(0u64); 2];
    for (at, game) in pair.games.iter().enumerate() {
        for (seat, side) in (0..seating.seats()).map(|seat| (seat, seating.side(at, seat))) {
            let used = nodes(game, seat, players[side]);
            cost.nodes = cost.nodes.saturating_add(used.unwrap_or(0));
            totals[side] = totals[side].zip(used).map(|(total, used)| total.saturating_add(used));
        }
    }
    cost.games += pair.games.len() as u64;
    [(0, 0), (1, 0), (0, 1), (1, 1)]
        .map(|(side, half)| (side, totals[side].map(|it| it / 2 + half * (it % 2))))
}
