//! Checks an engine's searches of a few positions: its node budgets, and whether it repeats itself.

use super::engine::EngineChecks;
use super::{Finding, Usage};
use crate::arena::{MoveRequest, PlayedMove};
use crate::error::Result;
use crate::game_api::Limits;
use crate::spec::{PlayerKind, PlayerSpec};
use crate::text::number::{counted, grouped};

/// The node budgets that an engine is tried at.
#[derive(Clone, Copy)]
pub(super) struct TrialBudgets {
    rising: &'static [u64],
    /// The budget of the searches that it must repeat.
    repeated: u64,
}

impl TrialBudgets {
    pub fn of(player: &PlayerSpec) -> Self {
        match &player.kind {
            // A node is then KataGo's visit, which evaluates a neural network.
            PlayerKind::Engine(engine) if engine.options.protocol == "gtp" => {
                Self { rising: &[1, 10, 100], repeated: 100 }
            }
            _ => Self { rising: &[1, 10, 100, 1_000, 10_000, 100_000], repeated: 5_000 },
        }
    }
}

/// An engine may use this many nodes without failing the check, however small its budget.
const MIN_ALLOWED_NODES: u64 = 5_000;

type Answers = Vec<Option<PlayedMove>>;

impl EngineChecks<'_> {
    /// The engine's move in `position`, as the first of a new game.
    pub fn ask(&self, position: &str, limits: Option<Limits>) -> Result<Option<PlayedMove>> {
        self.games.ask(&MoveRequest { player: 0, position, seed: 1, limits }, self.cancel)
    }

    fn answers(&self, limits: Option<Limits>) -> Result<Answers> {
        self.positions.iter().map(|position| self.ask(position, limits)).collect()
    }

    fn answers_at(&self, nodes: u64) -> Result<Answers> {
        let answers = self.answers(Some(Limits::nodes(nodes)));
        answers
            .map_err(|error| error.context(format!("with a budget of {}", counted(nodes, "node"))))
    }

    pub fn budgets(&mut self) -> Result<Finding> {
        let advice = "Limit its rungs by `depth`, `movetime` or an option instead of `nodes`.";
        let (budgets, mut results) = (self.trial_budgets.rising, Vec::new());
        for &asked in budgets {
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
        let top = budgets[budgets.len() - 1];
        let used = self.diagnosis.budgets.last().and_then(|usage| usage.used);
        let Some(first) = results.iter().position(|answers| *answers != results[0]) else {
            let message = format!("It plays the same at every budget from 1 to {}.", grouped(top));
            return Ok(Finding::problem("budgets", message, advice));
        };
        let (mut same, mut differs) = (budgets[first - 1], budgets[first]);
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
            "Rungs with smaller budgets all play the same. For weaker rungs, use `temperature`.";
        Ok(Finding { advice: (differs > 10).then_some(advice), ..Finding::ok("budgets", message) })
    }

    pub fn repeatable(&self, honours_nodes: bool) -> Result<Finding> {
        let limits = honours_nodes.then(|| Limits::nodes(self.trial_budgets.repeated));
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
