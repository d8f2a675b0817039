//! Checks an engine by having it play a few games and then search positions from those games.

use super::{Diagnosis, Finding, Usage};
use crate::cancel::Cancellation;
use crate::error::{ErrorKind, Result};
use crate::game::{Limits, RANDOM_BOT, Strength, Values, with_moves};
use crate::play::{GameSpec, MoveRequest, PlayedMove, RefereedGames};
use crate::spec::{Adjudication, PlayerKind, PlayerSpec, RunSpec};
use crate::text::number::{counted, grouped};

/// The node budgets that are tried.
const BUDGETS: [u64; 6] = [1, 10, 100, 1_000, 10_000, 100_000];

/// An engine may use this many nodes without failing the check, however small its budget.
const MIN_ALLOWED_NODES: u64 = 5_000;

const GAMES: u64 = 4;

type Answers = Vec<Option<PlayedMove>>;

/// An engine to test, with the random bot as its opponent.
pub struct EngineUnderTest {
    pub name: String,
    /// The engine is player 0, and the random bot player 1.
    spec: RunSpec,
    /// Whether the run relies on node budgets, and on repeatable searches. Each is checked only if
    /// so.
    has_budgets: bool,
    is_replayable: bool,
}

struct EngineChecks<'a> {
    games: RefereedGames,
    cancel: &'a Cancellation,
    positions: Vec<String>,
    diagnosis: Diagnosis,
}

impl EngineUnderTest {
    /// Prepares to run every check on `player`, with the game and the rules of `spec`.
    pub fn new(spec: &RunSpec, player: PlayerSpec) -> Self {
        let (name, version) = (RANDOM_BOT.name.to_owned(), RANDOM_BOT.version);
        let kind = PlayerKind::Bot { name: name.clone(), version, settings: Values::new() };
        let opponent = PlayerSpec { name, strength: Strength::default(), kind };
        let name = player.name.clone();
        let spec = RunSpec { players: vec![player, opponent], ..spec.clone() };
        Self { name, spec, has_budgets: true, is_replayable: true }
    }

    /// Each distinct engine of a ladder, at the limits of its lowest rung. Rungs share an engine if
    /// they have the same program, protocol and options.
    pub fn all_in(spec: &RunSpec) -> Vec<Self> {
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
            let strength = Strength { random_moves: 0.0, ..rung.strength };
            let has_nodes = |&at: &usize| spec.players[at].strength.limits.nodes.is_some();
            engines.push(Self {
                has_budgets: rungs.iter().any(has_nodes),
                is_replayable: rungs.iter().any(|&at| spec.nondeterminism(at).is_none()),
                ..Self::new(spec, PlayerSpec { strength, ..rung.clone() })
            });
        }
        engines
    }

    /// Runs the checks. If the engine cannot even start a game, that is an error, not a finding.
    pub fn diagnose(&self, cancel: &Cancellation) -> Result<Diagnosis> {
        let games = RefereedGames::new(&self.spec, &Default::default())?;
        let name = games.handshake(0, cancel).map_err(|error| error.about(&self.name))?;
        let mut diagnosis = Diagnosis::new(if name.is_empty() { self.name.clone() } else { name });
        diagnosis
            .add(Finding::ok("handshake", "It starts, and has every option that it was given."));
        let mut checks = EngineChecks { games, cancel, positions: Vec::new(), diagnosis };
        let legal = checks.legal_play()?;
        if checks.diagnosis.add(legal) {
            let advice = "Limit its rungs by `depth` or `movetime` instead of `nodes`.";
            let honours_nodes =
                self.has_budgets && checks.run_check("budgets", advice, EngineChecks::budgets)?;
            if self.is_replayable {
                let advice = "Fix the engine, which would forfeit games.";
                checks
                    .run_check("repeatable", advice, |checks| checks.repeatable(honours_nodes))?;
            }
        }
        Ok(checks.diagnosis)
    }
}

impl EngineChecks<'_> {
    /// Runs a check. If the engine fails in it, that is the check's finding, with this `advice`.
    fn run_check(
        &mut self,
        check: &'static str,
        advice: &'static str,
        run: impl FnOnce(&mut Self) -> Result<Finding>,
    ) -> Result<bool> {
        let finding = match run(self) {
            Ok(finding) => finding,
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            Err(error) => Finding::problem(
                check,
                format!("The test could not be finished: {}.", error.message()),
                advice,
            ),
        };
        Ok(self.diagnosis.add(finding))
    }

    /// Plays a few short games, and keeps positions from them for the other checks.
    fn legal_play(&mut self) -> Result<Finding> {
        let adjudication = &Adjudication { max_moves: Some(30), ..Adjudication::default() };
        for seed in 0..GAMES {
            let opening = &self.games.referee().opening(seed);
            let players = if seed % 2 == 0 { [0, 1] } else { [1, 0] };
            let names = players.map(|player| [self.diagnosis.name.as_str(), "random"][player]);
            let game_spec = GameSpec {
                id: seed,
                opening,
                players,
                names,
                seed,
                adjudication,
                retry_after_failure: false,
            };
            let game = self.games.play(&game_spec, self.cancel)?;
            if let Some(transcript) = game.transcript.0 {
                let advice = "Fix the engine, or check `protocol`, `first_rank` and its limits. \
                              `rungs match` keeps the transcript of such a game.";
                let reason = transcript.lines().next().unwrap_or_default();
                return Ok(Finding::problem("legal", reason, advice));
            }
            let early: Vec<&str> =
                game.moves.split(' ').take(game.plies.unwrap_or(0).min(6) as usize / 3).collect();
            self.positions.extend([opening.clone(), with_moves(opening, &early.join(" "))]);
        }
        Ok(Finding::ok("legal", format!("Every move of {GAMES} short games was legal.")))
    }

    /// The engine's move in each test position. A new game is started before each search.
    fn answers(&self, limits: Option<Limits>) -> Result<Answers> {
        let ask = |position: &String| {
            let request = MoveRequest { player: 0, position, seed: 1, limits };
            self.games.ask(&request, self.cancel)
        };
        self.positions.iter().map(ask).collect()
    }

    fn answers_at(&self, nodes: u64) -> Result<Answers> {
        let answers = self.answers(Some(Limits::nodes(nodes)));
        answers
            .map_err(|error| error.context(format!("with a budget of {}", counted(nodes, "node"))))
    }

    fn budgets(&mut self) -> Result<Finding> {
        let advice = "Limit its rungs by `depth`, `movetime` or an option instead of `nodes`.";
        let mut results = Vec::new();
        for asked in BUDGETS {
            let answers = self.answers_at(asked)?;
            let mut used: Vec<u64> =
                answers.iter().flatten().filter_map(|played| played.data.nodes).collect();
            used.sort_unstable();
            let used = used.get(used.len() / 2).copied();
            self.diagnosis.budgets.push(Usage { asked, used });
            // Any engine needs some nodes to make a move at all, so small budgets may be overshot.
            let allowed = asked / 4..=(2 * asked).max(MIN_ALLOWED_NODES);
            if let Some(used) = used.filter(|used| !allowed.contains(used)) {
                let message =
                    format!("Asked for {}, it used {}.", counted(asked, "node"), grouped(used));
                return Ok(Finding::problem("budgets", message, advice));
            }
            results.push(answers);
        }
        let top = BUDGETS[BUDGETS.len() - 1];
        let used = self.diagnosis.budgets.last().and_then(|usage| usage.used);
        let Some(first) = results.iter().position(|answers| *answers != results[0]) else {
            let message = format!("It plays the same at every budget from 1 to {}.", grouped(top));
            return Ok(Finding::problem("budgets", message, advice));
        };
        let (mut same, mut differs) = (BUDGETS[first - 1], BUDGETS[first]);
        while differs - same > differs / 20 + 1 {
            let middle = same.midpoint(differs);
            *(if self.answers_at(middle)? == results[0] { &mut same } else { &mut differs }) =
                middle;
        }
        self.diagnosis.smallest_budget = Some(differs);
        let keeps = if used.is_some() {
            "It keeps to its budgets"
        } else {
            "It reports no nodes, but budgets change its moves"
        };
        let message =
            format!("{keeps}. The smallest that makes a difference is about {}.", grouped(differs));
        let advice =
            "Rungs with smaller budgets all play the same. For weaker rungs, use `random_moves`.";
        Ok(Finding { advice: (differs > 10).then_some(advice), ..Finding::ok("budgets", message) })
    }

    fn repeatable(&self, honours_nodes: bool) -> Result<Finding> {
        let limits = honours_nodes.then(|| Limits::nodes(5_000));
        let [one, two] = [self.answers(limits)?, self.answers(limits)?];
        let differing = one.iter().zip(&two).filter(|(one, two)| one != two).count();
        if differing == 0 {
            return Ok(Finding::ok(
                "repeatable",
                "After a new game, it repeats its searches exactly.",
            ));
        }
        let message = format!(
            "After a new game, {differing} of {} searches came out differently.",
            one.len()
        );
        let advice = "Use one thread, no clock, no book and no skill option, and have the engine clear its \
                      tables for a new game. If it must vary, set `replayable = false`.";
        Ok(Finding::problem("repeatable", message, advice))
    }
}
