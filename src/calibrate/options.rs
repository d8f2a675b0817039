//! Calibration as a library user calls it.

use std::path::{Path, PathBuf};

use super::budget::SearchBudget;
use super::proof::TOLERANCE_SHARE;
use super::search::{Goal, TOLERANCE};
use super::source::SourceLadder;
use super::{CalibrationEvent, CalibrationRequest, FinishedCalibration};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::option::{ELO, PEOPLE, PROVE_EVEN, RANDOM_MOVES, RUNGS};
use crate::run::{Run, RunEvent, Runner};
use crate::stats::elo::RATINGS;

/// The most rungs that a calibration places.
pub const MAX_RUNGS: usize = 100;

/// What to calibrate a ladder for. The default places as many even rungs as clear the bar.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CalibrateOptions {
    /// How many evenly spaced rungs to place, from 2 to 100.
    pub rungs: Option<usize>,
    /// The ratings to place rungs at instead. The file's lowest rung is rated 0, unless a rung has an
    /// `anchor`.
    pub elo: Vec<f64>,
    /// The file's rungs by name, with their ratings against people. The new rungs are then evenly spaced
    /// on that scale, and by default are as many as the old.
    pub people: Vec<(String, f64)>,
    /// The one setting to vary, such as `nodes` or `option.NAME`. By default, all numbers that
    /// differ between neighbouring rungs vary together.
    pub dial: Option<String>,
    /// Also search below the lowest rung, by making up to this share of its moves random.
    pub random_moves: Option<f64>,
    /// Search until the predicted error is this many Elo, from 1 to 1,000.
    pub tolerance: f64,
    /// Have the confirmation prove that each step is within this many Elo of the designed one, from
    /// 10 to 400. It lowers `tolerance` to a third of itself, if that is less.
    pub prove_even: Option<f64>,
    /// Stop the search after this many games.
    pub max_games: Option<u64>,
    /// Stop the search after about this many nodes.
    pub max_nodes: Option<u64>,
    /// A seed in place of the file's.
    pub seed: Option<u64>,
    /// A limit on forfeits and restarts in place of the file's.
    pub max_forfeits: Option<f64>,
    /// Whether to overwrite the new ladder file even if a user wrote or edited it.
    pub force: bool,
}

impl Default for CalibrateOptions {
    fn default() -> Self {
        Self {
            rungs: None,
            elo: Vec::new(),
            people: Vec::new(),
            dial: None,
            random_moves: None,
            tolerance: TOLERANCE,
            prove_even: None,
            max_games: None,
            max_nodes: None,
            seed: None,
            max_forfeits: None,
            force: false,
        }
    }
}

/// A finished calibration.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Calibrated {
    /// The best rungs found, weakest first.
    pub rungs: Vec<CalibratedRung>,
    /// How the search ended, in a few sentences.
    pub explanation: String,
    /// The run of the new ladder on fresh seeds, with its verdict. There is none if the goal cannot
    /// be met, or the search stopped before it had placed the rungs.
    pub confirmation: Option<Run>,
    /// Where the search, `calibration.json` and the reports are.
    pub folder: PathBuf,
}

/// One rung of a calibrated ladder.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CalibratedRung {
    /// Its setting, such as `1,200 nodes`.
    pub setting: String,
    /// Its estimated rating.
    pub elo: f64,
    /// Half the width of that rating's 95% interval.
    pub error: f64,
}

impl Runner {
    /// Finds the settings that make an even ladder between the lowest and the highest rung of the
    /// file `ladder`, writes that ladder to `write`, and confirms it on fresh seeds.
    pub fn calibrate(
        &self,
        ladder: impl AsRef<Path>,
        write: impl AsRef<Path>,
        options: &CalibrateOptions,
        catalog: &Catalog,
        on_event: impl Fn(RunEvent) + Sync,
    ) -> Result<Calibrated> {
        let request = CalibrationRequest::new(ladder.as_ref(), write.as_ref(), options, catalog)?;
        self.prepare_for(&request.source.spec);
        let FinishedCalibration { calibration, confirmation, folder } =
            request.run(self, &|event| {
                if let CalibrationEvent::InRound(event) | CalibrationEvent::InConfirmation(event) =
                    event
                {
                    event.publish(&on_event);
                }
            })?;
        let rungs = calibration.rungs.into_iter();
        let rungs =
            rungs.map(|it| CalibratedRung { setting: it.label, elo: it.elo, error: it.error });
        Ok(Calibrated {
            rungs: rungs.collect(),
            explanation: calibration.explanation,
            confirmation,
            folder,
        })
    }
}

impl CalibrationRequest {
    pub fn new(
        ladder: &Path,
        write: &Path,
        options: &CalibrateOptions,
        catalog: &Catalog,
    ) -> Result<Self> {
        let CalibrateOptions { rungs, tolerance, prove_even, force, .. } = *options;
        let goal = match (rungs, options.elo.len()) {
            (None, 0) => Some(Goal::Most),
            (Some(rungs @ 2..=MAX_RUNGS), 0) => Some(Goal::Even(rungs)),
            (None, 2..=MAX_RUNGS) => Some(Goal::Targets(options.elo.clone())),
            _ => None,
        };
        let shares = [options.random_moves, options.max_forfeits];
        let is_in_range = (1.0..=1000.0).contains(&tolerance)
            && shares.iter().flatten().all(|share| (0.0..=1.0).contains(share))
            && options
                .elo
                .iter()
                .chain(options.people.iter().map(|it| &it.1))
                .all(|elo| RATINGS.contains(elo));
        let goal = goal.filter(|_| is_in_range).ok_or_else(|| {
            Error::input("an option of the calibration is out of range").help(format!(
                "ask for 2 to {MAX_RUNGS} rungs, by `rungs` or by `elo` but not both, with a \
                 `tolerance` from 1 to 1000 and shares from 0 to 1"
            ))
        })?;
        let source = SourceLadder::load(ladder, options, catalog)?;
        let games_per_pair = source.spec.games_per_pair();
        let budget =
            SearchBudget { games: options.max_games, nodes: options.max_nodes, games_per_pair };
        let is_in_points = source.spec.bar().is_some_and(|bar| bar.points.is_some());
        if is_in_points && (goal == Goal::Most && options.people.is_empty() || prove_even.is_some())
        {
            return Err(Error::input(
                "rungs are spaced by Elo, which a bar in points says nothing about",
            )
            .help(format!(
                "say how many with {RUNGS}, and leave out {PROVE_EVEN}; or make the bar a `score`"
            )));
        }
        let goal = match options.people[..] {
            [] => goal,
            _ if options.elo.is_empty()
                && options.random_moves.is_none()
                && prove_even.is_none() =>
            {
                Goal::ForPeople(super::people::places(&source, &options.people, rungs)?)
            }
            _ => {
                return Err(Error::input(format!(
                    "{PEOPLE} does not go with {ELO}, {RANDOM_MOVES} or {PROVE_EVEN}"
                ))
                .help("leave out one of the two"));
            }
        };
        if let Some(margin) = prove_even {
            let refuse =
                |why: &str, help| Err(Error::input(format!("{PROVE_EVEN} {why}")).help(help));
            if !(10.0..=400.0).contains(&margin) {
                return refuse("takes from 10 to 400 Elo", "60 is a usual margin");
            } else if let Goal::Targets(_) = goal {
                return refuse(
                    "is for even steps, and not for given ratings",
                    "leave out one of the two",
                );
            } else if source.bar.is_observed() {
                return refuse("needs the sequential rule", "remove `rule` and `games` from [bar]");
            }
        }
        let tolerance = tolerance.min(prove_even.map_or(f64::INFINITY, |it| it * TOLERANCE_SHARE));
        Ok(Self { source, goal, tolerance, prove_even, budget, write: write.to_owned(), force })
    }
}
