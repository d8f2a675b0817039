//! Which engines are checked, and which checks each one gets.

use std::time::Instant;

use super::searches::TrialBudgets;
use super::strength_keys::{self, KeyTest};
use super::{Diagnosis, Finding, Report};
use crate::arena::RefereedGames;
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::game_api::{Limits, RANDOM_BOT, Strength, Values};
use crate::spec::{PlayerKind, PlayerSpec, RunSpec};
use crate::text::number::counted;

/// What an engine that ignores `nodes` is checked at.
const DEPTH: u32 = 3;

const NO_NODES: &str = "Limit its rungs by `depth` or `movetime` instead of `nodes`.";

/// An engine to test, with the random bot as its opponent.
pub struct EngineUnderTest<'a> {
    pub name: String,
    /// The engine is player 0, the random bot player 1, and the engine with `random_moves` player 2.
    spec: RunSpec,
    /// Whether node budgets are checked, and whether it is a problem if they are ignored.
    pub checks_budgets: bool,
    pub needs_budgets: bool,
    /// Whether the run relies on repeatable searches. They are checked only if so.
    is_replayable: bool,
    /// The ladder, and this engine's rungs in it.
    ladder: Option<(&'a RunSpec, Vec<usize>)>,
}

pub(super) struct EngineChecks<'a> {
    pub games: RefereedGames,
    pub cancel: &'a Cancellation,
    report: Report<'a>,
    pub positions: Vec<String>,
    pub trial_budgets: TrialBudgets,
    /// The engine's last score in each game. It has the first seat in every other one.
    pub last_scores: Vec<Option<i32>>,
    pub diagnosis: Diagnosis,
}

impl<'a> EngineUnderTest<'a> {
    /// Prepares to run every check on `player`, with the game and the rules of `spec`.
    pub fn new(spec: &RunSpec, player: PlayerSpec) -> Self {
        let (name, version) = (RANDOM_BOT.name.to_owned(), RANDOM_BOT.version);
        let kind = PlayerKind::Bot { name: name.clone(), version, settings: Values::new() };
        let opponent = PlayerSpec { name, strength: Strength::default(), kind };
        let (name, mut partly_random) = (player.name.clone(), player.clone());
        partly_random.strength.random_moves = 0.3;
        let spec = RunSpec { players: vec![player, opponent, partly_random], ..spec.clone() };
        Self {
            name,
            spec,
            checks_budgets: true,
            needs_budgets: true,
            is_replayable: true,
            ladder: None,
        }
    }

    /// Each distinct engine of a ladder, at the limits of its lowest rung. Rungs share an engine if
    /// they have the same program, protocol and options.
    pub fn all_in(spec: &'a RunSpec) -> Vec<Self> {
        let mut engines = Vec::new();
        for (at, rung) in spec.players.iter().enumerate() {
            let Some(engine) = rung.engine() else { continue };
            let shares_it = |&other: &usize| {
                let other = spec.players[other].engine();
                other.is_some_and(|it| it.program == engine.program && it.options == engine.options)
            };
            let rungs: Vec<usize> = (0..spec.players.len()).filter(shares_it).collect();
            if rungs[0] != at {
                continue;
            }
            let strength = Strength { limits: rung.strength.limits, ..Strength::default() };
            let has_nodes = |&at: &usize| spec.players[at].strength.limits.nodes.is_some();
            engines.push(Self {
                checks_budgets: rungs.iter().any(has_nodes),
                is_replayable: rungs.iter().any(|&at| spec.nondeterminism(at).is_none()),
                ladder: Some((spec, rungs)),
                ..Self::new(spec, PlayerSpec { strength, ..rung.clone() })
            });
        }
        engines
    }

    /// Runs the checks. If the engine cannot even start a game, that is an error, not a finding.
    pub fn diagnose(&self, cancel: &Cancellation, report: Report) -> Result<Diagnosis> {
        report("handshake");
        if let Some((ladder, rungs)) = &self.ladder {
            let games = RefereedGames::new(ladder, &Default::default())?;
            for &rung in rungs {
                games.handshake(rung, cancel).map_err(|it| it.about(&ladder.players[rung].name))?;
            }
        }
        let games = RefereedGames::new(&self.spec, &Default::default())?;
        let name = games.handshake(0, cancel).map_err(|error| error.about(&self.name))?.name;
        let mut diagnosis = Diagnosis::new(if name.is_empty() { self.name.clone() } else { name });
        diagnosis.add(Finding::ok("handshake", "It starts, and takes its options and its limits."));
        let (positions, last_scores) = Default::default();
        let trial_budgets = TrialBudgets::of(&self.spec.players[0]);
        let mut checks = EngineChecks {
            games,
            cancel,
            report,
            positions,
            trial_budgets,
            last_scores,
            diagnosis,
        };
        report("legal");
        let ignored_nodes = self.ignored_nodes(&mut checks)?;
        let legal = checks.legal_play()?;
        if checks.diagnosis.add(legal) {
            self.check_details(&mut checks, ignored_nodes)?;
        }
        Ok(checks.diagnosis)
    }

    /// A finding if the engine never ends a search by `nodes`, and does end one by `depth`. The
    /// other checks then use `depth`.
    fn ignored_nodes(&self, checks: &mut EngineChecks) -> Result<Option<Finding>> {
        let Some(nodes) = self.spec.players[0].strength.limits.nodes else { return Ok(None) };
        let (opening, began) = (checks.games.referee().opening(0), Instant::now());
        let Err(error) = checks.ask(&opening, None) else { return Ok(None) };
        let has_timed_out = began.elapsed() >= checks.cancel.timeouts.answer;
        if !has_timed_out || checks.ask(&opening, Some(Limits::depth(DEPTH))).is_err() {
            return Ok(None);
        }
        let mut spec = self.spec.clone();
        spec.players.iter_mut().for_each(|player| player.strength.limits = Limits::depth(DEPTH));
        checks.games = RefereedGames::new(&spec, &Default::default())?;
        let (budget, fault) = (counted(nodes, "node"), error.message());
        let message =
            format!("It ignores `nodes`: asked for {budget}, {fault}. It keeps to `depth`.");
        Ok(Some(Finding::problem("budgets", message, NO_NODES)))
    }

    /// The checks of an engine that plays legally.
    fn check_details(
        &self,
        checks: &mut EngineChecks,
        ignored_nodes: Option<Finding>,
    ) -> Result<()> {
        let mut honours_nodes = false;
        if self.checks_budgets {
            let budgets = ignored_nodes
                .map_or_else(|| checks.run("budgets", NO_NODES, |it| it.budgets()), Ok)?;
            honours_nodes = budgets.ok;
            checks.diagnosis.add(budgets.only_if(self.needs_budgets));
        }
        let advice = "Fix the engine, which would forfeit games.";
        if self.is_replayable {
            let finding = checks.run("repeatable", advice, |it| it.repeatable(honours_nodes))?;
            checks.diagnosis.add(finding);
        }
        checks.diagnosis.findings.extend(checks.scores(self.spec.adjudication.uses_scores()));
        let draws = checks
            .early_draw()
            .or_else(|error| Finding::unfinished("draws", error, advice).map(Some));
        checks.diagnosis.findings.extend(draws?);
        if let Some((ladder, rungs)) = self.ladder.as_ref().filter(|_| checks.diagnosis.passed()) {
            // The check of its budgets covers `nodes`, and `random_moves` are made for it.
            let is_own = |test: &KeyTest| {
                rungs.contains(&test.player) && !matches!(&*test.key, "nodes" | "random_moves")
            };
            for test in strength_keys::all(ladder).filter(is_own) {
                let finding = checks.run(&test.key, advice, |it| test.play(ladder, it.cancel))?;
                checks.diagnosis.add(finding);
            }
        }
        Ok(())
    }
}

impl EngineChecks<'_> {
    /// Runs a check. If the engine fails in it, that is the check's finding, with this `advice`.
    fn run(
        &mut self,
        check: &str,
        advice: &'static str,
        run: impl FnOnce(&mut Self) -> Result<Finding>,
    ) -> Result<Finding> {
        (self.report)(check);
        run(self).or_else(|error| Finding::unfinished(check, error, advice))
    }
}
