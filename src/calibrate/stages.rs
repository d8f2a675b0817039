//! A calibration from start to end: the search, the new ladder file, and its confirmation.

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::budget::BudgetedRound;
use super::event::{CalibrationEvent, Observer};
use super::folder::{CalibrationFolder, SearchManifest};
use super::outcome::{Calibration, Ending, Proof};
use super::report::html::write_page;
use super::request::CalibrationRequest;
use super::rounds::{self, RoundRunner, RoundVariety};
use super::search::{Goal, PRIORS, RungSearch, SearchState, StepLimits};
use super::source::{NewAnchor, NewLadder, with_remark};
use super::{explain, notes, results, targets};
use crate::analysis::{Gates, Summary};
use crate::error::{Error, Result};
use crate::option::THREADS;
use crate::run::{Event, Finished, FolderOptions, Run, Runner};
use crate::spec::RunSpec;
use crate::store::CALIBRATION_JSON;

/// A finished calibration.
pub(crate) struct FinishedCalibration {
    pub calibration: Calibration,
    pub confirmation: Option<Run>,
    pub folder: PathBuf,
}

/// What follows a round of the search.
enum NextAction {
    Play(BudgetedRound),
    End(Ending),
}

/// The results of a search that has ended.
struct SearchResult {
    calibration: Calibration,
    /// The settings that were chosen as rungs, weakest first.
    rungs: Vec<usize>,
}

/// The new ladder file as it was written.
struct WrittenLadder {
    text: String,
    /// The run that confirms it.
    spec: RunSpec,
}

impl CalibrationRequest {
    pub fn run(&self, runner: &Runner, observe: Observer) -> Result<FinishedCalibration> {
        let mut folder = CalibrationFolder::open(self, &runner.options, observe)?;
        let path = folder.path().to_owned();
        observe(CalibrationEvent::Searching(&path));
        let mut rounds = RoundRunner::new(&self.source, runner, folder.search_path(), observe);
        let SearchResult { mut calibration, rungs } =
            self.search(&mut rounds, &fitting_pool(runner)?, observe)?;
        calibration
            .notes
            .extend(notes::on_reliability(rounds.faults(), rounds.has_unchecked_games));

        let is_placed = calibration.outcome == Ending::Placed;
        if is_placed && let Some(margin) = self.prove_even {
            let max_games = self.source.spec.max_games;
            calibration.proof = Some(Proof::declare(&calibration, margin, max_games)?);
        }
        let mut to_confirm = None;
        if !calibration.outcome.is_unmet() {
            let ladder = self.write_ladder(&calibration, &rungs, &mut folder, observe)?;
            if is_placed {
                calibration.confirmation_id = Some(ladder.spec.id());
                to_confirm = Some(ladder);
            }
        }
        let mut manifest = folder.close(&calibration, observe)?;
        let Some(ladder) = to_confirm else {
            return Ok(FinishedCalibration { calibration, confirmation: None, folder: path });
        };

        observe(CalibrationEvent::Confirming(&calibration));
        let options = FolderOptions {
            collect_pairs: true,
            awaits_gate: self.checks_targets(),
            ..FolderOptions::new(&path)
        };
        let in_confirmation = |event: Event| observe(CalibrationEvent::InConfirmation(event));
        let finished = runner.play_in(&ladder.spec, options, &in_confirmation)?;
        runner.keep_boards(&finished, &[], true, &in_confirmation);
        let run = self.judge_confirmation(&finished, &mut calibration, &rungs, &rounds)?;
        self.record_verdict(&ladder, &calibration, &run.summary, &mut manifest, &finished)?;
        Ok(FinishedCalibration { calibration, confirmation: Some(run), folder: path })
    }

    /// A search with no games yet.
    fn new_search(&self) -> RungSearch {
        let source = &self.source;
        let goal = match &self.goal {
            Goal::Targets(ratings) => {
                Goal::Targets(ratings.iter().map(|elo| elo - source.origin_elo()).collect())
            }
            other => other.clone(),
        };
        let mut search = RungSearch::new(
            source.settings.iter().map(|setting| setting.position).collect(),
            source.origin,
            goal,
            StepLimits::new(source.bar.score, source.bar.max_score),
            self.tolerance,
            rounds::empty_observations(source),
        );
        search.anchors.clone_from(&source.anchors);
        search
    }

    /// Plays rounds until the search ends. The curve is fitted on the threads of `pool`.
    fn search(
        &self,
        rounds: &mut RoundRunner,
        pool: &ThreadPool,
        observe: Observer,
    ) -> Result<SearchResult> {
        let mut search = self.new_search();
        let mut round = self.budget.first_round(search.first_round())?;
        let mut history = Vec::new();
        loop {
            let number = history.len() + 1;
            let variety = rounds.play(number, &round.plan, &mut search.observations)?;
            let state = pool.install(|| search.assess());
            history.push(results::round(&self.source, &state.placement, rounds.cost));

            let next = match variety {
                RoundVariety::Varied => {
                    self.next_action(&round, number + 1, &search, &state, rounds)?
                }
                RoundVariety::Repetitive if search.observations.settings_play_identically() => {
                    NextAction::End(Ending::Flat)
                }
                RoundVariety::Repetitive => NextAction::End(Ending::OpeningsSpent),
            };
            match next {
                NextAction::Play(following) => {
                    let so_far = results::so_far(self, &search, &state, &history);
                    observe(CalibrationEvent::Assessed(&so_far));
                    round = following;
                }
                NextAction::End(ending) => {
                    let calibration = results::at_end(self, &search, &state, &history, ending);
                    observe(CalibrationEvent::Assessed(&calibration));
                    return Ok(SearchResult { calibration, rungs: state.placement.rungs });
                }
            }
        }
    }

    /// Decides whether to play round `number` after the round `last`, or to end the search.
    fn next_action(
        &self,
        last: &BudgetedRound,
        number: usize,
        search: &RungSearch,
        state: &SearchState,
        rounds: &RoundRunner,
    ) -> Result<NextAction> {
        // Even if the search could stop here, it uses any further rounds that an earlier search
        // with a tighter tolerance has stored.
        if let Some(ending) = state.ending
            && !rounds.is_stored(number, &state.next_round)
        {
            return Ok(NextAction::End(ending));
        }

        let plan = state.next_round.clone();
        let round = self.budget.later_round(plan, rounds.cost, &search.observations)?;
        let is_spent = last.is_truncated || round.plan.is_empty();
        Ok(match state.ending {
            Some(ending) if is_spent || round.is_truncated => NextAction::End(ending),
            None if is_spent => NextAction::End(Ending::SearchBudgetSpent),
            _ => NextAction::Play(round),
        })
    }

    /// Writes the new ladder file with these `rungs`. Its first line says that it is not confirmed.
    fn write_ladder(
        &self,
        calibration: &Calibration,
        rungs: &[usize],
        folder: &mut CalibrationFolder,
        observe: Observer,
    ) -> Result<WrittenLadder> {
        let names: Vec<String> = self.targets().iter().map(f64::to_string).collect();
        let ladder = NewLadder {
            rungs,
            anchors: &self.new_anchors(calibration, rungs),
            names: (self.names_by_elo && names.len() == rungs.len()).then_some(&names),
            remark: &explain::remark(calibration, None),
            proof: calibration.proof,
        };
        let (text, spec) = self.source.rewrite(&ladder, &self.write)?;
        let replaces_other_ladder = fs::read(&self.write)
            .is_ok_and(|old| after_first_line(&old) != after_first_line(text.as_bytes()));

        spec.sources.inputs.allow_new_file(&self.write);
        folder.write_ladder(self, &text)?;
        if replaces_other_ladder {
            observe(CalibrationEvent::Replaced(&self.write));
        }
        Ok(WrittenLadder { text, spec })
    }

    /// The ratings that the new ladder file states.
    fn new_anchors(&self, calibration: &Calibration, rungs: &[usize]) -> Vec<NewAnchor> {
        let source = &self.source;
        if let Some((old, retuning)) = source.old_levels.as_ref().zip(calibration.retuning.as_ref())
        {
            let old_spec = &old.file.ladder.spec;
            let mut anchors = Vec::new();
            for (rung, level) in retuning.levels.iter().enumerate() {
                let Some(&elo) = old_spec.anchors.get(&level.name) else { continue };
                let old_error = old_spec.anchor_errors.get(&level.name).copied().unwrap_or(0.0);
                let error = libm::hypot(old_error, level.error).ceil();
                anchors.push(NewAnchor { rung, elo, error, is_extrapolated: false });
            }
            anchors
        } else if source.anchors.is_empty() {
            self.new_anchor(calibration, rungs).into_iter().collect()
        } else {
            // Games among the rungs would stretch the scale again, so each states its own rating.
            (0..rungs.len()).map(|rung| estimated_anchor(calibration, rung)).collect()
        }
    }

    /// The anchor that puts the new ladder's ratings on the search's scale. `None` if they are on it
    /// anyway, because both count from 0 at the lowest rung.
    fn new_anchor(&self, calibration: &Calibration, rungs: &[usize]) -> Option<NewAnchor> {
        let source = &self.source;
        match rungs.iter().position(|&setting| setting == source.origin) {
            Some(0) if source.anchor.is_none() => None,
            Some(rung) => Some(NewAnchor {
                rung,
                elo: source.origin_elo(),
                error: source.origin_error(),
                is_extrapolated: false,
            }),
            // No rung has a stated rating, so the lowest gets the search's estimate, with its error.
            None => Some(estimated_anchor(calibration, 0)),
        }
    }

    /// Adds what the `finished` confirmation of these `rungs` has shown to the `calibration`, and
    /// writes the reports of both.
    fn judge_confirmation(
        &self,
        finished: &Finished,
        calibration: &mut Calibration,
        rungs: &[usize],
        rounds: &RoundRunner,
    ) -> Result<Run> {
        let summary =
            Summary::new(&finished.manifest.spec, &finished.manifest.doubts, &finished.tallies);
        calibration.confirmation = Some(rounds::cost_of(finished));
        let shared_games = rounds.games_shared_with(finished, rungs);
        let notes = notes::on_confirmation(calibration, &summary, shared_games);
        calibration.notes.extend(notes);

        let anchor_error = self.source.origin_error();
        if self.checks_targets() {
            calibration.target_check =
                targets::check(self.targets(), self.tolerance, anchor_error, &summary);
        }
        finished.folder.write_json(CALIBRATION_JSON, calibration)?;
        match &calibration.target_check {
            Some(check) => {
                let gate = check.gate(&summary, anchor_error);
                finished.report_with(Ok(gate), write_page)
            }
            None => {
                finished.folder.write_gates(&Gates::default())?;
                finished.report(write_page)
            }
        }
    }

    /// Puts the confirmation's verdict on the first line of the new ladder file. A file that the user
    /// has edited meanwhile keeps its first line, which claims nothing.
    fn record_verdict(
        &self,
        ladder: &WrittenLadder,
        calibration: &Calibration,
        summary: &Summary,
        manifest: &mut SearchManifest,
        finished: &Finished,
    ) -> Result<()> {
        if !manifest.has_written(&self.write) {
            return Ok(());
        }
        let text = with_remark(&ladder.text, &explain::remark(calibration, Some(summary)));
        manifest.write_ladder(&finished.folder, self, &text)
    }
}

/// The search's estimate of a `rung`'s rating, as an anchor.
fn estimated_anchor(calibration: &Calibration, rung: usize) -> NewAnchor {
    let point = &calibration.rungs[rung];
    let error = point.error.ceil().max(1.0);
    NewAnchor { rung, elo: point.elo.round(), error, is_extrapolated: point.extrapolated }
}

/// The threads that fit the curve: one for each prior, but no more than the `runner` may use.
fn fitting_pool(runner: &Runner) -> Result<ThreadPool> {
    let allowed = runner.options.threads.or_else(|| thread::available_parallelism().ok());
    let threads = allowed.map_or(1, NonZeroUsize::get).min(PRIORS);
    ThreadPoolBuilder::new().num_threads(threads).build().map_err(|cause| {
        Error::input(format!("cannot start the threads that fit the curve: {cause}"))
            .help(format!("ask for fewer with {THREADS}"))
    })
}

fn after_first_line(text: &[u8]) -> Option<&[u8]> {
    let end = text.iter().position(|&byte| byte == b'\n')?;
    Some(&text[end..])
}
