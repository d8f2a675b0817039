//! Which engines are checked, and which checks each one gets.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::budgets::{self, TrialBudgets};
use super::diagnosis::{Diagnosis, Finding, Progress};
use super::examination::{ENGINE, Examination, test_spec};
use super::games::{self, LastScores};
use super::{boards, strength_keys};
use crate::arena::{Processes, RefereedGames};
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::game_api::{Limits, Strength};
use crate::spec::{PlayerSpec, RunSpec};
use crate::text::number::counted;

/// The depth at which an engine that ignores `nodes` is checked.
const FALLBACK_DEPTH: u32 = 3;

/// The longest wait for a search at a budget that the user did not ask for.
const OPTIONAL_SEARCH_TIMEOUT: Duration = Duration::from_secs(10);

const AVOID_NODES: &str = "Limit its rungs by `depth` or `movetime` instead of `nodes`.";
const FIX_THE_ENGINE: &str = "Fix the engine, which would forfeit games.";

/// Whether an engine's node budgets are checked.
#[derive(Clone, PartialEq)]
pub enum BudgetCheck {
    Skipped,
    /// The engine has another kind of limit, so whatever is found is only a note.
    Optional,
    /// The user has given the engine no limit, and may go on to give it any budget.
    AnyBudget,
    /// The engine must keep to the user's budgets, which span this range.
    Within(RangeInclusive<u64>),
}

/// An engine to test, and what is required of it.
pub struct EngineUnderTest<'a> {
    pub name: String,
    /// The game and its rules, with the players of a [`test_spec`].
    spec: RunSpec,
    budget_check: BudgetCheck,
    /// Whether the run relies on repeatable searches. They are checked only if so.
    is_replayable: bool,
    /// `None` for an engine that was given on the command line.
    in_ladder: Option<RungsOfLadder<'a>>,
}

/// The rungs of a ladder that share an engine.
struct RungsOfLadder<'a> {
    ladder: &'a RunSpec,
    /// Indices into the ladder's players.
    rungs: Vec<usize>,
}

impl<'a> EngineUnderTest<'a> {
    /// Prepares to check `player`, with the game and the rules of `spec`.
    pub fn new(spec: &RunSpec, player: PlayerSpec, budget_check: BudgetCheck) -> Self {
        Self {
            name: player.name.clone(),
            is_replayable: !is_marked_as_varying(&player),
            spec: test_spec(spec, player),
            budget_check,
            in_ladder: None,
        }
    }

    /// Each distinct engine of a ladder, at the limits of its lowest rung.
    pub fn all_in(ladder: &'a RunSpec) -> Vec<Self> {
        let players = &ladder.players;
        let mut engines = Vec::new();
        for (index, player) in players.iter().enumerate() {
            let rungs: Vec<usize> = (0..players.len())
                .filter(|&rung| share_an_engine(player, &players[rung]))
                .collect();
            if rungs.first() != Some(&index) {
                continue;
            }

            let budgets = rungs.iter().filter_map(|&rung| players[rung].strength.limits.nodes);
            let budget_check = match (budgets.clone().min(), budgets.max()) {
                (Some(least), Some(most)) => BudgetCheck::Within(least..=most),
                _ => BudgetCheck::Skipped,
            };
            let strength = Strength { limits: player.strength.limits, ..Strength::default() };
            engines.push(Self {
                is_replayable: rungs.iter().any(|&rung| ladder.nondeterminism(rung).is_none()),
                in_ladder: Some(RungsOfLadder { ladder, rungs }),
                ..Self::new(ladder, PlayerSpec { strength, ..player.clone() }, budget_check)
            });
        }
        engines
    }

    /// Runs the checks. If the engine cannot even start a game, that is an error, not a finding.
    pub fn diagnose(&self, cancel: &Cancellation, progress: Progress) -> Result<Diagnosis> {
        progress("handshake");
        if let Some(in_ladder) = &self.in_ladder {
            in_ladder.start_each_rung(cancel)?;
        }
        let mut examination = Examination::new(&self.spec, cancel)?;
        let info = examination.games.handshake(ENGINE, cancel);
        let own_name = info.map_err(|error| error.about(&self.name))?.name;
        let mut diagnosis =
            Diagnosis::new(if own_name.is_empty() { self.name.clone() } else { own_name });
        diagnosis.add(Finding::ok("handshake", "It starts, and takes its options and its limits."));

        progress("legal");
        let ignored_nodes = self.ignored_nodes(&examination);
        if ignored_nodes.is_some() {
            examination = Examination::new(&self.spec_limited_by_depth(), cancel)?;
        }
        let mut last_scores = LastScores::default();
        let legal = games::check_legal_play(&mut examination, &diagnosis.name, &mut last_scores)?;
        if !diagnosis.add(legal) {
            return Ok(diagnosis);
        }

        self.check_searches(&mut examination, ignored_nodes, &mut diagnosis, progress)?;
        if let Some(finding) = last_scores.check(self.spec.adjudication.uses_scores()) {
            diagnosis.add(finding);
        }
        let early_draw = match games::check_early_draw(&examination) {
            Ok(finding) => finding,
            Err(error) => Some(Finding::unfinished("draws", error, FIX_THE_ENGINE)?),
        };
        if let Some(finding) = early_draw {
            diagnosis.add(finding);
        }
        if let Some(in_ladder) = &self.in_ladder
            && diagnosis.passed()
        {
            in_ladder.check_strength_keys(&mut diagnosis, cancel, progress)?;
        }
        if let Some(finding) = boards::check(&examination)? {
            diagnosis.add(finding);
        }
        Ok(diagnosis)
    }

    /// A finding if the engine never ends a search by `nodes`, and does end one by `depth`.
    fn ignored_nodes(&self, examination: &Examination) -> Option<Finding> {
        let nodes = self.spec.players[ENGINE].strength.limits.nodes?;
        let opening = examination.games.referee().opening(0);
        let began = Instant::now();
        let error = examination.ask(&opening, None).err()?;
        let has_timed_out = began.elapsed() >= examination.cancel.timeouts.answer;
        if !has_timed_out || examination.ask(&opening, Some(Limits::depth(FALLBACK_DEPTH))).is_err()
        {
            return None;
        }
        let budget = counted(nodes, "node");
        let fault = error.message();
        let message =
            format!("It ignores `nodes`: asked for {budget}, {fault}. It keeps to `depth`.");
        Some(Finding::problem("budgets", message, AVOID_NODES))
    }

    /// The spec for the other checks of an engine that ignores `nodes`.
    fn spec_limited_by_depth(&self) -> RunSpec {
        let mut spec = self.spec.clone();
        for player in &mut spec.players {
            player.strength.limits = Limits::depth(FALLBACK_DEPTH);
        }
        spec
    }

    /// Runs the checks `budgets` and `repeatable`. `ignored_nodes` is any finding on the budgets that
    /// has been made already.
    fn check_searches(
        &self,
        examination: &mut Examination,
        ignored_nodes: Option<Finding>,
        diagnosis: &mut Diagnosis,
        progress: Progress,
    ) -> Result<()> {
        let in_use = match &self.budget_check {
            BudgetCheck::Within(range) => Some(range.clone()),
            _ => None,
        };
        let trial_budgets = TrialBudgets::new(&self.spec.players[ENGINE], in_use);
        let is_optional = self.budget_check == BudgetCheck::Optional;

        let mut keeps_budgets = false;
        if self.budget_check != BudgetCheck::Skipped {
            let usual_timeouts = examination.cancel.timeouts;
            if is_optional {
                examination.cancel.timeouts.answer =
                    usual_timeouts.answer.min(OPTIONAL_SEARCH_TIMEOUT);
            }
            let finding = match ignored_nodes {
                Some(finding) => finding,
                None => run_check("budgets", AVOID_NODES, progress, || {
                    budgets::check(examination, &trial_budgets, diagnosis)
                })?,
            };
            examination.cancel.timeouts = usual_timeouts;
            keeps_budgets = finding.ok;
            diagnosis.add(finding.problem_only_if(!is_optional));
        }

        if self.is_replayable {
            let limits = keeps_budgets.then_some(Limits::nodes(trial_budgets.repeated));
            let check = || check_repeatable(examination, limits);
            diagnosis.add(run_check("repeatable", FIX_THE_ENGINE, progress, check)?);
        }
        Ok(())
    }
}

impl RungsOfLadder<'_> {
    /// Starts the engine as each rung would, which checks that rung's options and limits.
    fn start_each_rung(&self, cancel: &Cancellation) -> Result<()> {
        let games = RefereedGames::new(self.ladder, &Processes::default().obeying(cancel))?;
        for &rung in &self.rungs {
            let name = &self.ladder.players[rung].name;
            games.handshake(rung, cancel).map_err(|error| error.about(name))?;
        }
        Ok(())
    }

    /// Checks that the keys and the options by which the rungs differ change the engine's play.
    fn check_strength_keys(
        &self,
        diagnosis: &mut Diagnosis,
        cancel: &Cancellation,
        progress: Progress,
    ) -> Result<()> {
        for test in strength_keys::all(self.ladder) {
            // The check of the budgets covers `nodes`, and we make an engine's random moves for it.
            let needs_no_test = matches!(&*test.key, "nodes" | "random_moves");
            if self.rungs.contains(&test.player) && !needs_no_test {
                let check = || test.play(self.ladder, cancel);
                diagnosis.add(run_check(&test.key, FIX_THE_ENGINE, progress, check)?);
            }
        }
        Ok(())
    }
}

/// Whether `player` is an engine with `replayable = false`.
fn is_marked_as_varying(player: &PlayerSpec) -> bool {
    player.engine().is_some_and(|engine| !engine.program.replayable)
}

/// Whether two players are engines with the same program, protocol and options.
fn share_an_engine(one: &PlayerSpec, other: &PlayerSpec) -> bool {
    match (one.engine(), other.engine()) {
        (Some(one), Some(other)) => one.program == other.program && one.options == other.options,
        _ => false,
    }
}

/// Runs the check called `name`. If the engine fails during it, that is its finding, with `advice`.
fn run_check(
    name: &str,
    advice: &'static str,
    progress: Progress,
    check: impl FnOnce() -> Result<Finding>,
) -> Result<Finding> {
    progress(name);
    check().or_else(|error| Finding::unfinished(name, error, advice))
}

/// Has the engine search the test positions twice, under `limits` or else under its own.
fn check_repeatable(examination: &Examination, limits: Option<Limits>) -> Result<Finding> {
    let first = examination.answers(limits)?;
    let second = examination.answers(limits)?;
    let differing = first.iter().zip(&second).filter(|(one, other)| one != other).count();
    if differing == 0 {
        return Ok(Finding::ok("repeatable", "After a new game, it repeats its searches exactly."));
    }
    let message =
        format!("After a new game, {differing} of {} searches came out differently.", first.len());
    let advice = "Use one thread, no clock, no book and no skill option, and have the engine clear \
                  its tables for a new game. If it must vary, set `replayable = false`.";
    Ok(Finding::problem("repeatable", message, advice))
}
