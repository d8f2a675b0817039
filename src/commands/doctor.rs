//! Examines one engine before it is trusted with a run.

use serde::Serialize;

use crate::arena::{Adjudication, Arena, Consultation, Fixture, Played};
use crate::error::{Error, ErrorKind, Result};
use crate::game::{Limits, with_moves};
use crate::text::number::{counted, grouped};
use crate::watch::Watch;

/// The budgets that are tried.
const BUDGETS: [u64; 6] = [1, 10, 100, 1_000, 10_000, 100_000];

/// How many nodes an engine may use whatever its budget.
const FLOOR: u64 = 5_000;

const GAMES: u64 = 4;

#[derive(Serialize)]
pub struct Diagnosis {
    pub name: String,
    pub findings: Vec<Finding>,
    pub budgets: Vec<Usage>,
    /// The least budget that the engine does not treat as it does a budget of 1.
    pub smallest_budget: Option<u64>,
}

#[derive(Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub ok: bool,
    pub message: String,
    pub advice: Option<String>,
}

#[derive(Serialize)]
pub struct Usage {
    pub asked: u64,
    /// The median over the test positions, if the engine says.
    pub used: Option<u64>,
}

type Answers = Vec<Option<Played<String>>>;

/// The patient is player 0 of the arena, and a random mover is player 1.
struct Examination<'a> {
    arena: &'a dyn Arena,
    watch: &'a Watch,
    positions: Vec<String>,
    diagnosis: Diagnosis,
}

/// An engine that does not get as far as a game is an error, not a finding.
pub fn examine(arena: &dyn Arena, name: &str, watch: &Watch) -> Result<Diagnosis> {
    let own_name = arena.greet(0, watch).map_err(|error| error.about(name))?;
    let name = if own_name.is_empty() { name.to_owned() } else { own_name };
    let diagnosis =
        Diagnosis { name, findings: Vec::new(), budgets: Vec::new(), smallest_budget: None };
    let mut exam = Examination { arena, watch, positions: Vec::new(), diagnosis };
    exam.find("handshake", true, "It starts, and has every option that it was given.", None);
    if exam.legal_play()? {
        let honours_nodes = exam.attempt("budgets", Examination::budgets)?;
        exam.attempt("repeatable", |exam| exam.repeatable(honours_nodes))?;
    }
    Ok(exam.diagnosis)
}

impl Examination<'_> {
    fn find(&mut self, check: &'static str, ok: bool, message: &str, advice: Option<&str>) -> bool {
        let (message, advice) = (message.to_owned(), advice.map(String::from));
        self.diagnosis.findings.push(Finding { check, ok, message, advice });
        ok
    }

    /// Runs a check. If the engine fails in it, that is the check's finding.
    fn attempt(
        &mut self,
        check: &'static str,
        run: impl FnOnce(&mut Self) -> Result<bool>,
    ) -> Result<bool> {
        run(self).or_else(|error: Error| {
            let advice = match (error.kind(), check) {
                (ErrorKind::Interrupted, _) => return Err(error),
                (_, "budgets") => "Limit its rungs by `depth` or `movetime` instead of `nodes`.",
                _ => "Fix the engine, which would forfeit games.",
            };
            Ok(self.find(
                check,
                false,
                &format!("The test broke off: {}.", error.message()),
                Some(advice),
            ))
        })
    }

    /// Plays a few short games, and keeps positions from them for the other checks.
    fn legal_play(&mut self) -> Result<bool> {
        let adjudication = &Adjudication { max_moves: Some(30), ..Adjudication::default() };
        for seed in 0..GAMES {
            let opening = &self.arena.opening(seed);
            let players = if seed % 2 == 0 { [0, 1] } else { [1, 0] };
            let names = players.map(|player| [self.diagnosis.name.as_str(), "random"][player]);
            let fixture = Fixture {
                id: seed,
                opening,
                players,
                names,
                seed,
                adjudication,
                second_chance: false,
            };
            let game = self.arena.play(&fixture, self.watch)?;
            if let Some(transcript) = game.transcript.0 {
                let advice = "Fix the engine, or check `protocol`, `first_rank` and its limits. \
                              `rungs match` keeps the transcript of such a game.";
                return Ok(self.find(
                    "legal",
                    false,
                    transcript.lines().next().unwrap_or_default(),
                    Some(advice),
                ));
            }
            let early: Vec<&str> =
                game.moves.split(' ').take(game.plies.unwrap_or(0).min(6) as usize / 3).collect();
            self.positions.extend([opening.clone(), with_moves(opening, &early.join(" "))]);
        }
        Ok(self.find("legal", true, &format!("Every move of {GAMES} short games was legal."), None))
    }

    /// The engine's move in each position, each the first of a new game.
    fn answers(&self, limits: Option<Limits>) -> Result<Answers> {
        let ask = |position: &String| {
            self.arena.consult(&Consultation { player: 0, position, seed: 1, limits }, self.watch)
        };
        self.positions.iter().map(ask).collect()
    }

    fn at(&self, nodes: u64) -> Result<Answers> {
        let answers = self.answers(Some(Limits::nodes(nodes)));
        answers
            .map_err(|error| error.context(format!("with a budget of {}", counted(nodes, "node"))))
    }

    fn budgets(&mut self) -> Result<bool> {
        let advice = "Limit its rungs by `depth`, `movetime` or an option instead of `nodes`.";
        let mut results = Vec::new();
        for asked in BUDGETS {
            let answers = self.at(asked)?;
            let mut used: Vec<u64> =
                answers.iter().flatten().filter_map(|played| played.nodes).collect();
            used.sort_unstable();
            let used = used.get(used.len() / 2).copied();
            self.diagnosis.budgets.push(Usage { asked, used });
            // Any engine needs some nodes to make a move at all, so small budgets may be overshot.
            let fair = asked / 4..=(2 * asked).max(FLOOR);
            if let Some(used) = used.filter(|used| !fair.contains(used)) {
                let message =
                    format!("Asked for {}, it used {}.", counted(asked, "node"), grouped(used));
                return Ok(self.find("budgets", false, &message, Some(advice)));
            }
            results.push(answers);
        }
        let top = BUDGETS[BUDGETS.len() - 1];
        let used = self.diagnosis.budgets.last().and_then(|usage| usage.used);
        let Some(first) = results.iter().position(|answers| *answers != results[0]) else {
            let message = format!("It plays the same at every budget from 1 to {}.", grouped(top));
            return Ok(self.find("budgets", false, &message, Some(advice)));
        };
        let (mut same, mut differs) = (BUDGETS[first - 1], BUDGETS[first]);
        while differs - same > differs / 20 + 1 {
            let middle = same.midpoint(differs);
            *(if self.at(middle)? == results[0] { &mut same } else { &mut differs }) = middle;
        }
        self.diagnosis.smallest_budget = Some(differs);
        let keeps = if used.is_some() {
            "It keeps to its budgets"
        } else {
            "It reports no nodes, but budgets change its moves"
        };
        let message =
            format!("{keeps}. The smallest that makes a difference is about {}.", grouped(differs));
        let advice = "Rungs with less are one player; go lower with `random_moves`.";
        Ok(self.find("budgets", true, &message, (differs > 10).then_some(advice)))
    }

    fn repeatable(&mut self, honours_nodes: bool) -> Result<bool> {
        let limits = honours_nodes.then(|| Limits::nodes(5_000));
        let [one, two] = [self.answers(limits)?, self.answers(limits)?];
        let differing = one.iter().zip(&two).filter(|(one, two)| one != two).count();
        if differing == 0 {
            return Ok(self.find(
                "repeatable",
                true,
                "After a new game, it repeats its searches exactly.",
                None,
            ));
        }
        let message =
            format!("After a new game, {differing} of {} searches came out otherwise.", one.len());
        let advice = "Use one thread, no clock, no book and no skill option, and have the engine clear its \
                      tables for a new game. If it must vary, set `replayable = false`.";
        Ok(self.find("repeatable", false, &message, Some(advice)))
    }
}
