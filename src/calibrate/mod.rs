//! Searches for the settings of the requested ladder, writes it, and confirms it on fresh seeds.
//!
//! The search is a loop over one [`Runner`], which keeps its engines between rounds. Each round is an
//! ordinary match with a journal of its own, and depends only on the games before it. A search
//! therefore resumes like any other run, with byte-identical results.

mod budget;
mod explain;
mod folder;
mod options;
pub(crate) mod outcome;
mod people;
mod proof;
mod report;
mod results;
mod rounds;
mod search;
mod source;
mod turning_point;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use explain::finding;
pub(crate) use options::MAX_RUNGS;
pub use options::{CalibrateOptions, Calibrated, CalibratedRung};
pub(crate) use report::html::{rated, write_page};
pub(crate) use search::TOLERANCE;

use self::budget::{BudgetedRound, SearchBudget};
use self::folder::CalibrationFolder;
use self::rounds::{RoundRunner, RoundVariety};
use self::search::{Goal, Search, SearchState, StepLimits};
use crate::calibrate::outcome::{Calibration, Ending, Proof};
use crate::calibrate::source::{NewLadder, SourceLadder, with_remark};
use crate::error::{Error, Result};
use crate::run::{Event, FolderOptions, Run, Runner};
use crate::stats::bar::Bar;
use crate::stats::elo::to_score;
use crate::store::CALIBRATION_JSON;
use crate::text::number::{chosen_percent, percent};

/// What a user asks of a calibration.
pub(crate) struct CalibrationRequest {
    pub source: SourceLadder,
    /// Any targets in it are ratings, on the anchor's scale if there is one.
    pub goal: Goal,
    pub tolerance: f64,
    /// The margin within which the steps are to be proved even.
    pub prove_even: Option<f64>,
    pub budget: SearchBudget,
    /// Where the new ladder file goes.
    pub write: PathBuf,
    /// Whether to overwrite a file at `write` that the user wrote or edited.
    pub force: bool,
}

/// A progress event of a calibration.
pub(crate) enum CalibrationEvent<'a> {
    /// The search is about to begin, or to resume, in this folder.
    Searching(&'a Path),
    /// A round of this many games is next.
    Round { number: usize, games: u64 },
    /// An event from the current round of the search.
    InRound(Event<'a>),
    /// A round has ended, and these are the results so far.
    Assessed(&'a Calibration),
    /// The new ladder file has overwritten a different one.
    Replaced(&'a Path),
    /// The confirmation run is about to begin.
    Confirming(&'a Calibration),
    /// An event from the confirmation run or its folder.
    InConfirmation(Event<'a>),
}

type Observer<'a> = &'a (dyn Fn(CalibrationEvent) + Sync);

/// A finished calibration.
pub(crate) struct FinishedCalibration {
    pub calibration: Calibration,
    pub confirmation: Option<Run>,
    pub folder: PathBuf,
}

enum NextAction {
    Play(BudgetedRound),
    End(Ending),
}

impl CalibrationRequest {
    pub fn run(&self, runner: &Runner, observe: Observer) -> Result<FinishedCalibration> {
        let mut search = self.search()?;
        let mut folder = CalibrationFolder::open(self, &runner.options, observe)?;
        search.method = folder.method();
        let path = folder.path().to_owned();
        observe(CalibrationEvent::Searching(&path));
        let mut rounds = RoundRunner::new(&self.source, runner, folder.search_path(), observe);
        let (state, mut calibration) = self.play_rounds(&mut search, &mut rounds, observe)?;

        calibration
            .notes
            .extend(explain::reliability_notes(rounds.faults(), rounds.has_unchecked_games));

        if let Some(margin) = self.prove_even.filter(|_| calibration.outcome == Ending::Placed) {
            calibration.proof =
                Some(Proof::declare(&calibration, margin, self.source.spec.max_games)?);
        }
        let mut confirmation = None;
        if !calibration.outcome.is_unmet() {
            let remark = &explain::remark(&calibration, None);
            let anchor = self.source.anchor.as_ref().map(|_| calibration.rungs[0].elo);
            let (rungs, proof) = (&state.placement.rungs, calibration.proof);
            let (text, new) =
                self.source.rewrite(&NewLadder { rungs, anchor, remark, proof }, &self.write)?;
            let body = |text: &str| text.split_once('\n').map(|(_, body)| body.to_owned());
            let old = fs::read(&self.write).map(|old| body(&String::from_utf8_lossy(&old)));
            new.sources.inputs.allow_new_file(&self.write);
            folder.write_ladder(self, &text)?;
            if old.is_ok_and(|old| old != body(&text)) {
                observe(CalibrationEvent::Replaced(&self.write));
            }
            confirmation = (calibration.outcome == Ending::Placed).then_some((new, text));
        }
        calibration.confirmation_id = confirmation.as_ref().map(|(spec, _)| spec.id());
        let mut manifest = folder.close(&calibration, observe)?;
        let Some((confirmation, text)) = confirmation else {
            return Ok(FinishedCalibration { calibration, confirmation: None, folder: path });
        };

        observe(CalibrationEvent::Confirming(&calibration));
        let options = FolderOptions { collect_pairs: true, ..FolderOptions::new(&path) };
        let observe_run = |event: Event| observe(CalibrationEvent::InConfirmation(event));
        let finished = runner.play_in(&confirmation, options, &observe_run)?;
        let run = finished.report(write_page)?;
        let (cost, repeats) = rounds.confirmation_cost(&finished, &state.placement.rungs);
        calibration.confirmation = Some(cost);
        calibration.notes.extend(explain::shared_games(repeats));
        finished.folder.write_json(CALIBRATION_JSON, &calibration)?;
        // A file that the user has edited meanwhile keeps its first line, which claims nothing.
        if manifest.has_written(&self.write) {
            let text = with_remark(&text, &explain::remark(&calibration, run.summary.verdict));
            manifest.write_ladder(&finished.folder, self, &text)?;
        }
        Ok(FinishedCalibration { calibration, confirmation: Some(run), folder: path })
    }

    /// A search with no games yet. Fails if the steps between the targets cannot meet the bar.
    fn search(&self) -> Result<Search> {
        let SourceLadder { bar, settings, anchor, .. } = &self.source;
        let (limits, mut goal) = (StepLimits::new(bar.score, bar.max_score), self.goal.clone());
        if let Goal::Targets(targets) = &mut goal {
            check_targets(targets, bar, limits)?;
            targets
                .iter_mut()
                .for_each(|target| *target -= anchor.as_ref().map_or(0.0, |anchor| anchor.elo));
        }
        let x = settings.iter().map(|setting| setting.x).collect();
        Ok(Search::new(
            x,
            self.source.origin,
            goal,
            limits,
            self.tolerance,
            rounds::empty_observations(&self.source),
        ))
    }

    fn play_rounds(
        &self,
        search: &mut Search,
        rounds: &mut RoundRunner,
        observe: Observer,
    ) -> Result<(SearchState, Calibration)> {
        let (mut history, mut round) = (Vec::new(), self.budget.first(search.first_round())?);
        loop {
            let variety =
                rounds.play(history.len() + 1, &round.schedule, &mut search.observations)?;
            let state = search.assess();
            history.push(results::round(&self.source, &state, rounds.cost));
            let next = match variety {
                RoundVariety::Repetitive if search.observations.settings_play_identically() => {
                    NextAction::End(Ending::Flat)
                }
                RoundVariety::Repetitive => NextAction::End(Ending::OpeningsSpent),
                RoundVariety::Varied => {
                    self.next(&round, &state, history.len() + 1, search, rounds)?
                }
            };
            let ending = if let NextAction::End(ending) = next { Some(ending) } else { None };
            let calibration = results::summarize(self, search, &state, ending, &history);
            observe(CalibrationEvent::Assessed(&calibration));
            match next {
                NextAction::Play(following) => round = following,
                NextAction::End(_) => return Ok((state, calibration)),
            }
        }
    }

    /// Decides whether to play round `number` after `last`, or to end the search.
    fn next(
        &self,
        last: &BudgetedRound,
        state: &SearchState,
        number: usize,
        search: &Search,
        rounds: &RoundRunner,
    ) -> Result<NextAction> {
        // Even if the search could stop here, it uses any further rounds that an earlier search
        // with a tighter tolerance has stored.
        if let Some(ending) = state.ending.filter(|_| !rounds.is_stored(number, &state.next)) {
            return Ok(NextAction::End(ending));
        }
        let round = self.budget.next(state.next.clone(), rounds.cost, &search.observations)?;
        let is_spent = last.is_truncated || round.schedule.is_empty();
        Ok(match state.ending {
            Some(ending) if is_spent || round.is_truncated => NextAction::End(ending),
            None if is_spent => NextAction::End(Ending::SearchBudgetSpent),
            _ => NextAction::Play(round),
        })
    }
}

fn check_targets(targets: &[f64], bar: &Bar, limits: StepLimits) -> Result<()> {
    let is_ruled_out = |step: &&[f64]| !(limits.min..limits.max).contains(&(step[1] - step[0]));
    let Some(&[low, high]) = targets.windows(2).find(is_ruled_out) else { return Ok(()) };
    let (limit, share, apart) = match bar.max_score.filter(|_| high - low >= limits.max) {
        Some(max) => ("ceiling", max, format!("at most {:.0}", limits.max.floor())),
        None => ("bar", bar.score, format!("about {:.0} or more", limits.safe)),
    };
    Err(Error::input(format!(
        "a rung at {high} Elo would score {} against one at {low}, which cannot be shown to clear \
         the {limit} of {}",
        percent(to_score(high - low)),
        chosen_percent(share),
    ))
    .help(format!("list the targets from the lowest up, {apart} apart, or change the bar")))
}
