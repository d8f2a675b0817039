//! Plays the rounds of a search, and keeps count of what they cost.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::search::{self, Record, Schedule};
use super::{Observer, Stage};
use crate::analysis::calibration::Cost;
use crate::analysis::{
    FaultTotals, Faults, PairingFaults, PlayedOpenings, Tally, Variety, usual_pairs_to_replay,
};
use crate::commands::{self, Event, RunOptions};
use crate::error::{Error, ErrorKind, Result};
use crate::play::{Catalog, GameRecord, PairRecord};
use crate::seed::{Purpose, VISIBLE, derive};
use crate::spec::calibration::{Dial, Source};
use crate::spec::{Contest, PlayerSpec};
use crate::stats::stopping_rule::StoppingRule;
use crate::store::{Manifest, journal};
use crate::text::number::{chosen_percent, counted};

/// The plies of a game, until one says.
const USUAL_PLIES: u32 = 100;

/// The fewest games that a share of forfeits is taken of, so that one early crash ends no search.
const FORFEIT_BASE: u64 = 200;

pub fn empty_record(source: &Source) -> Record {
    Record::new((0..source.players()).map(|at| guess(source, at)).collect())
}

/// The nodes that a game should cost a player. Where it has no budget, only the ratios matter.
fn guess(source: &Source, player: usize) -> f64 {
    let doublings = match (&source.dial, source.settings.get(player)) {
        (Dial::Depth | Dial::Movetime, Some(setting)) => setting.x.min(40.0),
        _ => 0.0,
    };
    let budget = source.player(player).strength.limits.nodes;
    f64::from(USUAL_PLIES / 2) * budget.map_or(1000.0 * libm::exp2(doublings), |nodes| nodes as f64)
}

/// The nodes that the player in a seat used, or was allowed if it does not say.
fn nodes(game: &GameRecord, seat: usize, player: &PlayerSpec) -> Option<u64> {
    let moves = u64::from(game.plies.unwrap_or(USUAL_PLIES) / 2);
    game.nodes_used[seat].or(player
        .strength
        .limits
        .nodes
        .map(|budget| budget.saturating_mul(moves)))
}

pub enum Novelty {
    Fresh,
    /// The round's pairs mostly do not count, or are among too few distinct games.
    Stale,
}

pub struct Games<'a> {
    source: &'a Source,
    catalog: &'a Catalog,
    options: &'a RunOptions,
    folder: PathBuf,
    observe: Observer<'a>,
    /// What each two players have played, in all rounds so far.
    seen: BTreeMap<[usize; 2], (PlayedOpenings, Variety)>,
    faults: FaultTotals,
    /// How many stored pairs have been replayed, to confirm that the players are the same.
    replayed: AtomicU64,
    /// Whether some stored games could not be confirmed in that way.
    pub has_unchecked_games: bool,
    pub cost: Cost,
}

impl<'a> Games<'a> {
    pub fn new(
        source: &'a Source,
        catalog: &'a Catalog,
        options: &'a RunOptions,
        folder: PathBuf,
        observe: Observer<'a>,
    ) -> Self {
        Self {
            source,
            catalog,
            options,
            folder,
            observe,
            seen: BTreeMap::new(),
            faults: FaultTotals::default(),
            replayed: AtomicU64::new(0),
            has_unchecked_games: false,
            cost: Cost::default(),
        }
    }

    /// A round with its folder. Another allowance may make another round of this number.
    fn round(&self, number: usize, schedule: &Schedule) -> Result<(Contest, PathBuf)> {
        let seed = derive(self.source.contest.spec.seed, Purpose::Search, number as u64);
        let contest =
            self.source.round(&Vec::from_iter(schedule.clone()), seed & VISIBLE, self.catalog)?;
        let name = format!("round-{number:02}-{}", &contest.spec.id()[..8]);
        Ok((contest, self.folder.join(name)))
    }

    /// Whether a round has been played to its end already.
    pub fn has(&self, number: usize, schedule: &Schedule) -> bool {
        let stored = self
            .round(number, schedule)
            .and_then(|(_, path)| commands::fold(&path, &Manifest::read(&path)?));
        stored.is_ok_and(|tallies| tallies.iter().all(|tally| tally.end.is_some()))
    }

    /// Plays a round, or finds it played, and adds it to the record.
    pub fn play(
        &mut self,
        number: usize,
        schedule: &Schedule,
        record: &mut Record,
    ) -> Result<Novelty> {
        let (observe, matches) = (self.observe, Vec::from_iter(schedule.clone()));
        let (contest, path) = self.round(number, schedule)?;
        let options = RunOptions {
            out: Some(path.clone()),
            fresh: false,
            without_outputs: true,
            players_confirmed: *self.replayed.get_mut() >= usual_pairs_to_replay(),
            ..self.options.clone()
        };
        observe(Stage::Round { number, games: search::games(schedule) });
        let observe_round = |event: Event| {
            self.replayed.fetch_add(matches!(event, Event::Confirmed).into(), Ordering::Relaxed);
            observe(Stage::InRound(event));
        };
        contest.run(&options, &observe_round).map_err(|error| match error.kind() {
            ErrorKind::Interrupted => error,
            _ => error.context(format!("round {number}")),
        })?;

        // Pairings interleave in the journal as their games ended, so only whole numbers are
        // summed.
        let manifest = Manifest::read(&path)?;
        let (declared, mut repeats) = (&manifest.spec, vec![0; matches.len()]);
        self.has_unchecked_games |= manifest.spec.has_unchecked_games;
        let mut faults = vec![PairingFaults::default(); matches.len()];
        for pair in journal::Reader::open(&path, &manifest)? {
            let pair = pair?;
            let players = matches[pair.pairing].0;
            for (side, used) in charge(&mut self.cost, &manifest, &pair) {
                record.charge(
                    players[side],
                    used.unwrap_or_else(|| guess(self.source, players[side]) as u64),
                );
            }
            faults[pair.pairing].add(&pair);
            let (openings, variety) = (self.seen.entry(players)).or_insert_with(|| {
                (PlayedOpenings::new(declared, pair.pairing), Variety::default())
            });
            if !openings.admit(&pair.opening) {
                repeats[pair.pairing] += 1;
            } else if !pair.has_forfeit() {
                variety.add_pair(&pair);
                record.add(players, pair.half_points().iter().sum());
                if players[0] < self.source.settings.len() {
                    record.compare(pair.is_mirrored());
                }
            }
        }
        for (pairing, faults) in faults.iter().enumerate() {
            self.faults.extend(faults.by_party(declared.names(pairing)));
        }
        self.check_forfeits()?;
        let stale = matches.iter().zip(repeats).map(|((players, pairs), repeats)| {
            let is_lacking =
                self.seen.get(players).is_some_and(|(_, variety)| variety.is_lacking());
            2 * if is_lacking { *pairs } else { repeats }
        });
        let is_stale = 4 * stale.sum::<u64>() >= 3 * search::games(schedule);
        Ok(if is_stale { Novelty::Stale } else { Novelty::Fresh })
    }

    /// Whose the forfeits, restarts and overruns of the search were, if there were any.
    pub fn faults(&self) -> Option<String> {
        (!self.faults.0.is_empty()).then(|| self.faults.in_words())
    }

    /// Every setting is the same program, so their failures are held to the limit together.
    fn check_forfeits(&self) -> Result<()> {
        // A forfeit is no evidence here, so a search of nothing else would never end.
        let limit = StoppingRule::Bar(self.source.bar).forfeit_limit();
        let total =
            |count: fn(Faults) -> u64| self.faults.0.iter().map(|it| count(it.1)).sum::<u64>();
        let (forfeits, games) = (total(|it| it.forfeits), self.cost.games.max(FORFEIT_BASE) as f64);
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
            "the transcripts are in each round's folder `forfeits`, under {}. If the cause has \
             passed, --retry-forfeits plays them again",
            self.folder.display(),
        )))
    }

    /// What the confirmation of these `rungs` cost, and how many of its games had the same inputs as
    /// games of the search.
    pub fn audit(&self, folder: &Path, rungs: &[usize]) -> Result<(Cost, u64)> {
        let manifest = Manifest::read(folder)?;
        let (mut tallies, mut cost, mut repeats) =
            (Tally::for_spec(&manifest.spec), Cost::default(), 0);
        let mut seen = self.seen.clone();
        for pair in journal::Reader::open(folder, &manifest)? {
            let pair = pair?;
            let tally = &mut tallies[pair.pairing];
            let counted = tally.games();
            tally.add(&pair);
            if pair.pair < tally.played {
                charge(&mut cost, &manifest, &pair);
                let searched = seen.get_mut(&[rungs[pair.pairing + 1], rungs[pair.pairing]]);
                let is_shared =
                    searched.is_some_and(|(openings, _)| !openings.admit(&pair.opening));
                repeats += if is_shared { tally.games() - counted } else { 0 };
            }
        }
        Ok((cost, repeats))
    }
}

/// Adds a pair to `cost`. Returns the nodes of each player in each game, with 0 for `a` and 1 for
/// `b`.
fn charge(cost: &mut Cost, manifest: &Manifest, pair: &PairRecord) -> [(usize, Option<u64>); 4] {
    let declared = &manifest.spec;
    let players = declared.pairings[pair.pairing].seated(0).map(|at| &declared.players[at]);
    let used = [(0, 0), (0, 1), (1, 0), (1, 1)]
        .map(|(game, side)| (side, nodes(&pair.games[game], game ^ side, players[side])));
    cost.games += 2;
    cost.nodes = used.iter().filter_map(|(_, nodes)| *nodes).fold(cost.nodes, u64::saturating_add);
    used
}
