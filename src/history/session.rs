//! One call of `rungs history`: builds the commits that the search asks for, and plays its batches.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::ledger::{BatchKey, BatchLedger, LEDGER_JSON, StoredBatch, StoredPair};
use super::range::Range;
use super::report::{self, Report};
use super::results::{RangeResults, matches_in};
use super::search::drops::{self, Findings, Goal};
use super::search::evidence::{Batch, Matchup};
use super::search::survey;
use super::stored_players;
use crate::builds::{Build, Built, Commit};
use crate::error::{Error, ErrorKind, Result};
use crate::option::{FRESH, OUT};
use crate::run::{Event, FolderOptions, PairRunner, Runner};
use crate::seed::{Purpose, SEED_MASK, derive, pair_seed};
use crate::spec::{Openings, Order, RunSpec};
use crate::store::Folder;
use crate::text::digest;

/// The subfolder that has a run folder for each batch.
const BATCHES: &str = "batches";

/// If this many of the newest commits fail, and no other has worked, the fault is taken to be in the
/// command.
const MAX_FAILURES_AT_FIRST: usize = 6;

/// How the reason for skipping a commit begins, if its build failed.
const DOES_NOT_BUILD: &str = "does not build";

/// What is to be found out.
#[derive(Clone, Copy)]
pub enum Task {
    /// Every commit's rating, from this many `games` each.
    Rate {
        games: u64,
    },
    FindDrop {
        goal: Goal,
        max_games: u64,
    },
}

/// Reads the check of two builds, the candidate first, each with its player's name.
pub type ReadCheck<'a> = &'a dyn Fn(&[(&str, &Build)]) -> Result<RunSpec>;

pub struct HistoryRequest<'a> {
    pub range: &'a Range,
    pub task: Task,
    /// All that the user gave that decides the games, by a name that a message can use.
    pub settings: BTreeMap<String, Value>,
    pub build: &'a dyn Fn(&Commit) -> Result<Built>,
    pub read_spec: ReadCheck<'a>,
    pub observe: &'a (dyn Fn(HistoryEvent) + Sync),
}

/// Progress, for the command line to show.
pub enum HistoryEvent<'a> {
    Opened {
        folder: &'a Path,
        games: u64,
    },
    /// `reason` is a clause that can follow the commit's name.
    Skipped {
        commit: &'a Commit,
        reason: &'a str,
    },
    /// Two commits are about to play these `games`. `state` says how far the work is.
    Batch {
        older: &'a Commit,
        newer: &'a Commit,
        games: u64,
        earlier_games: u64,
        state: &'a str,
    },
    InRun(Event<'a>),
}

pub struct HistorySession<'a> {
    request: HistoryRequest<'a>,
    runner: &'a Runner,
    folder: Folder,
    ledger: BatchLedger,
    /// The builds of this call, by place in the range.
    builds: BTreeMap<usize, Build>,
    /// The error of the newest commit that has failed in this call, with its place.
    newest_failure: Option<(usize, Error)>,
    new_games: u64,
}

impl<'a> HistorySession<'a> {
    /// Locks the history's folder, and reads what it holds.
    pub fn open(request: HistoryRequest<'a>, runner: &'a Runner) -> Result<Self> {
        let path = runner.options.out.clone().unwrap_or_else(|| default_path(&request.settings));
        let folder = Folder::lock(&path)?;
        if runner.options.fresh {
            let entries = [&report::OWN_OUTPUTS[..], &[BATCHES, LEDGER_JSON]].concat();
            if let Some(aside) = folder.set_aside_with(&entries)? {
                (request.observe)(HistoryEvent::InRun(Event::SetAside(&aside)));
            }
        }
        let mut ledger = BatchLedger::open(&folder, request.settings.clone())?;
        if runner.options.retry_forfeits {
            ledger.forget_faults();
        }
        Ok(Self {
            request,
            runner,
            folder,
            ledger,
            builds: BTreeMap::new(),
            newest_failure: None,
            new_games: 0,
        })
    }

    /// Plays the games that the task still needs, and writes the outputs.
    pub fn run(mut self) -> Result<Report> {
        let games = self.results().games;
        (self.request.observe)(HistoryEvent::Opened { folder: self.folder.path(), games });
        self.verify_stored_games()?;

        let findings = match self.request.task {
            Task::Rate { games } => {
                self.rate(games)?;
                None
            }
            Task::FindDrop { goal, max_games } => Some(self.find_drop(goal, max_games)?),
        };
        self.ledger.write(&self.folder)?;
        let report = Report::new(&report::Inputs {
            range: self.request.range,
            task: self.request.task,
            results: &self.results(),
            findings: findings.as_ref(),
            new_games: self.new_games,
            folder: self.folder.path(),
        })?;
        report.write(&self.folder)?;
        Ok(report)
    }

    fn commits(&self) -> &'a [Commit] {
        &self.request.range.commits
    }

    fn results(&self) -> RangeResults {
        let is_for_drop = matches!(self.request.task, Task::FindDrop { .. });
        RangeResults::new(&self.ledger, self.commits(), is_for_drop)
    }

    /// The results so far. Fails if too few commits are left to compare.
    fn usable_results(&self) -> Result<RangeResults> {
        let results = self.results();
        let mut newest = (0..self.commits().len()).rev().take(MAX_FAILURES_AT_FIRST);
        let seems_mistyped = self.ledger.batches.is_empty()
            && newest.all(|place| results.evidence.skipped.contains(&place));
        if results.evidence.playable().nth(1).is_some() && !seems_mistyped {
            return Ok(results);
        }
        if let Some((_, error)) = &self.newest_failure {
            return Err(error.clone());
        }
        let mut message = "fewer than two of the commits can play".to_owned();
        if let Some((&place, reason)) = results.reasons.last_key_value() {
            message += &format!(": {} {reason}", self.commits()[place].short());
        }
        let error = Error::broken(message).help(report::retry_advice());
        let fails_to_build = results.reasons.values().any(|why| why.starts_with(DOES_NOT_BUILD));
        Err(if fails_to_build { error.with_kind(ErrorKind::BuildFailed) } else { error })
    }

    fn rate(&mut self, games: u64) -> Result<()> {
        // Old commits may well fail to build, so only the newest can show that the command is wrong.
        while self.ledger.batches.is_empty()
            && let Some(newest) = self.usable_results()?.evidence.playable().next_back()
            && !self.build(newest)?
        {}

        loop {
            let results = self.usable_results()?;
            let pairs = games.div_ceil(results.games_per_pair());
            let Some(batch) = survey::next_batch(&results.evidence, pairs) else { return Ok(()) };
            let state = format!("commit {} of {}", batch.matchup.newer + 1, self.commits().len());
            self.play(batch, &state)?;
        }
    }

    fn find_drop(&mut self, goal: Goal, max_games: u64) -> Result<Findings> {
        loop {
            let results = self.usable_results()?;
            let pairs_left =
                max_games.saturating_sub(results.games_of_search) / results.games_per_pair();
            if pairs_left == 0 || results.is_out_of_openings() {
                return Ok(drops::assess_carefully(&results.evidence, goal).findings);
            }
            let assessment = drops::assess(&results.evidence, goal);
            let Some(batch) = assessment.next else { return Ok(assessment.findings) };
            let state = report::state_of_search(&assessment.findings, self.commits());
            self.play(Batch { pairs: batch.pairs.min(pairs_left), ..batch }, &state)?;
        }
    }

    /// Plays a batch and notes its results, or else notes that one of its commits cannot play.
    fn play(&mut self, batch: Batch, state: &str) -> Result<()> {
        let older = &self.commits()[batch.matchup.older];
        let newer = &self.commits()[batch.matchup.newer];
        let key = self.ledger.next_key(&older.id, &newer.id);
        let Some(check) = self.prepare(batch.matchup)? else { return Ok(()) };
        let spec = batch_spec(check, &key, batch.pairs);

        report::remove_outputs(&self.folder)?;
        let observe = self.request.observe;
        let games = batch.pairs * spec.games_per_pair();
        let earlier_games = key.earlier_pairs * spec.games_per_pair();
        observe(HistoryEvent::Batch { older, newer, games, earlier_games, state });
        let run = spec.id();
        let name = format!("{}-{}-{}-{}", older.short(), newer.short(), batch.pairs, &run[..8]);
        let path = self.folder.path().join(BATCHES).join(name);
        let options = FolderOptions { collect_pairs: true, ..FolderOptions::new(&path) };
        let finished =
            self.runner.play_in(&spec, options, &|event| observe(HistoryEvent::InRun(event)))?;

        let faults = finished.tallies[0].faults;
        let pairs = finished.pairs.iter().map(|pair| StoredPair::of(pair, spec.seating()));
        self.ledger.batches.push(StoredBatch {
            key,
            run,
            is_of_search: matches!(self.request.task, Task::FindDrop { .. }),
            games: games as u32,
            forfeits_of_older: faults.b.forfeits as u32,
            forfeits_of_newer: faults.a.forfeits as u32,
            pairs: pairs.collect(),
        });
        self.new_games += finished.new_games;
        self.ledger.write(&self.folder)
    }

    /// Builds and starts two commits, and returns the check of the newer against the older. `None` if
    /// one of them fails, which is then skipped.
    fn prepare(&mut self, matchup: Matchup) -> Result<Option<RunSpec>> {
        let places = [matchup.newer, matchup.older];
        for place in places {
            if !self.build(place)? {
                return Ok(None);
            }
        }

        let players = places.map(|place| (self.commits()[place].short(), &self.builds[&place]));
        let started = (self.request.read_spec)(&players).and_then(|spec| {
            PairRunner::new(&spec, &self.runner.processes)?.handshake_all(&self.runner.workers)?;
            Ok(spec)
        });
        let error = match started {
            Ok(spec) => {
                self.check_conditions(&spec)?;
                return Ok(Some(spec));
            }
            Err(error) => error,
        };

        // An error about one player names it. Any other is about the settings, which all commits share.
        let is_named = |&place: &usize| error.message().contains(self.commits()[place].short());
        let Some(place) = places.into_iter().find(is_named) else { return Err(error) };
        let prefix = format!("`{}`: ", self.commits()[place].short());
        let cause = error.message().lines().next().unwrap_or_default().trim_start_matches(&prefix);
        self.skip(place, format!("does not start: {cause:.200}"), error.clone())?;
        Ok(None)
    }

    /// Builds a commit, and returns whether that worked.
    fn build(&mut self, place: usize) -> Result<bool> {
        if self.builds.contains_key(&place) {
            return Ok(true);
        }
        match (self.request.build)(&self.commits()[place])? {
            Built::Ready(build) => {
                self.builds.insert(place, build);
                Ok(true)
            }
            Built::Failed(failed) => {
                let reason = format!(
                    "{DOES_NOT_BUILD}: it {}. Its output is in {}",
                    failed.reason,
                    failed.log.display()
                );
                self.skip(place, reason, failed.error())?;
                Ok(false)
            }
        }
    }

    fn skip(&mut self, place: usize, reason: String, error: Error) -> Result<()> {
        // Ctrl-C also reaches the programs, and what it ends has not failed.
        if error.kind() == ErrorKind::Interrupted || self.runner.options.stop.is_requested() {
            return Err(Error::interrupted());
        }
        let commit = &self.commits()[place];
        (self.request.observe)(HistoryEvent::Skipped { commit, reason: &reason });
        if self.newest_failure.as_ref().is_none_or(|(newest, _)| *newest < place) {
            self.newest_failure = Some((place, error));
        }
        self.ledger.failures.insert(commit.id.clone(), reason);
        self.ledger.write(&self.folder)
    }

    /// Refuses the stored games if the players have changed in something that is not a commit's, such as
    /// a network outside the repository.
    fn verify_stored_games(&mut self) -> Result<()> {
        let playable = self.results().evidence.matches;
        let matches = matches_in(&self.ledger, self.commits());
        let newest = matches.iter().rfind(|(matchup, _)| playable.contains_key(matchup));
        let Some((&matchup, batches)) = newest else { return Ok(()) };
        let stored = batches[0].clone();
        let Some(check) = self.prepare(matchup)? else { return Ok(()) };

        let spec = batch_spec(check, &stored.key, stored.pairs.len() as u64);
        let is_trusted = self.runner.options.same_players;
        if !is_trusted && stored_players::have_changed(&spec, &stored, self.runner)? {
            return Err(self.changed("the moves of the same commits"));
        }
        Ok(())
    }

    /// Refuses a spec whose games could not be compared with the stored ones.
    fn check_conditions(&mut self, spec: &RunSpec) -> Result<()> {
        let conditions = Some(stored_players::conditions(spec));
        if !self.ledger.batches.is_empty() && self.ledger.conditions != conditions {
            return Err(self.changed("the rules, the openings or the adjudication"));
        }
        self.ledger.conditions = conditions;
        Ok(())
    }

    fn changed(&self, what: &str) -> Error {
        let folder = self.folder.path().display();
        Error::input(format!("{what} have changed since the games in {folder}"))
            .help(format!("choose another folder with {OUT}, or add {FRESH} to set them aside"))
    }
}

/// `results/history/HASH`. The hash leaves the range out, so that a longer one finds the same games.
fn default_path(settings: &BTreeMap<String, Value>) -> PathBuf {
    let hash = digest(json!(settings).to_string());
    Path::new("results").join("history").join(&hash[..12])
}

/// The match that plays a batch of so many `pairs`, made from the check of its two commits.
fn batch_spec(mut spec: RunSpec, key: &BatchKey, pairs: u64) -> RunSpec {
    spec.stopping_rule = None;
    spec.pairings[0].pairs = Some(pairs);
    spec.max_games = spec.games_per_pair() * pairs;

    // Where the opening alone decides the games, a match's batches go through one shuffled book.
    // Otherwise each batch needs a seed of its own.
    let follows_book = spec.opening_is_only_input(0);
    spec.seed = pair_seed(spec.seed, [&key.newer, &key.older], 0);
    if !follows_book {
        spec.seed = derive(spec.seed, Purpose::Search, key.earlier_pairs) & SEED_MASK;
    }
    if let Openings::Book { order, offset, .. } = &mut spec.openings {
        *order = Order::Random;
        *offset = if follows_book { key.earlier_pairs } else { 0 };
    }
    spec
}
