//! Checks that an engine keeps to its node budgets, and finds the smallest that makes a difference.

use std::ops::RangeInclusive;

use super::diagnosis::{Diagnosis, Finding, Usage};
use super::examination::{Answers, Examination};
use crate::error::{ErrorKind, Result};
use crate::game_api::Limits;
use crate::spec::PlayerSpec;
use crate::text::number::{counted, grouped};

/// The largest budget that is tried, however large the user's are.
const MAX_BUDGET: u64 = 100_000;

/// The largest budget of the searches that an engine must repeat.
const MAX_REPEATED_BUDGET: u64 = 5_000;

/// The largest budget of any search over GTP, where a node is KataGo's visit to a neural network.
const MAX_GTP_BUDGET: u64 = 100;

/// Each budget that is tried is this many times the one before.
const STEP: u64 = 10;

/// An engine may use this many nodes without failing the check, however small its budget. Any engine
/// needs some nodes to make a move at all.
const MIN_ALLOWED_NODES: u64 = 5_000;

/// The node budgets that an engine is tried at. None is larger than the user's own, which a slow
/// engine could not search in time.
pub struct TrialBudgets {
    /// The powers of [`STEP`] below the largest budget, and then that budget.
    rising: Vec<u64>,
    /// The engine is never given less than this, so what it does with less is no problem.
    least_in_use: u64,
    /// The budget of the searches that the engine must repeat.
    pub repeated: u64,
}

impl TrialBudgets {
    /// `in_use` spans the budgets that the user gives `player`'s engine, if there are any.
    pub fn new(player: &PlayerSpec, in_use: Option<RangeInclusive<u64>>) -> Self {
        let speaks_gtp = player.engine().is_some_and(|engine| engine.options.protocol == "gtp");
        let cap = if speaks_gtp { MAX_GTP_BUDGET } else { MAX_BUDGET };
        let in_use = in_use.unwrap_or(1..=cap);
        let largest = cap.min(*in_use.end());

        let mut rising = Vec::new();
        let mut budget = 1;
        while budget < largest {
            rising.push(budget);
            budget *= STEP;
        }
        rising.push(largest);
        Self {
            rising,
            least_in_use: largest.min(*in_use.start()),
            repeated: largest.min(MAX_REPEATED_BUDGET),
        }
    }
}

/// An engine's searches of the test positions at one budget.
struct Trial {
    budget: u64,
    answers: Answers,
}

impl Trial {
    fn run(examination: &Examination, budget: u64) -> Result<Self> {
        match examination.answers(Some(Limits::nodes(budget))) {
            Ok(answers) => Ok(Self { budget, answers }),
            Err(error) => {
                Err(error.context(format!("with a budget of {}", counted(budget, "node"))))
            }
        }
    }

    /// The median of the nodes that the searches used, if the engine reports them.
    fn median_nodes(&self) -> Option<u64> {
        let played = self.answers.iter().flatten();
        let mut used: Vec<u64> = played.filter_map(|played| played.data.nodes).collect();
        used.sort_unstable();
        used.get(used.len() / 2).copied()
    }
}

/// Tries the engine at each of `budgets`, and adds the figures to `diagnosis`.
pub fn check(
    examination: &Examination,
    budgets: &TrialBudgets,
    diagnosis: &mut Diagnosis,
) -> Result<Finding> {
    let mut trials = Vec::new();
    for &asked in &budgets.rising {
        let is_binding = asked >= budgets.least_in_use;
        let trial = match Trial::run(examination, asked) {
            Ok(trial) => trial,
            Err(error) if is_binding || error.kind() == ErrorKind::Interrupted => {
                return Err(error);
            }
            Err(_) => continue,
        };
        let used = trial.median_nodes();
        diagnosis.budgets.push(Usage { asked, used });

        let allowed = asked / 4..=(2 * asked).max(MIN_ALLOWED_NODES);
        if let Some(used) = used
            && is_binding
            && !allowed.contains(&used)
        {
            let message =
                format!("Asked for {}, it used {}.", counted(asked, "node"), grouped(used));
            let advice = "Limit its rungs by `depth`, `movetime` or an option instead of `nodes`.";
            return Ok(Finding::problem("budgets", message, advice));
        }
        trials.push(trial);
    }

    // The largest budget is binding, so there is a trial of it.
    let least = &trials[0];
    let largest = &trials[trials.len() - 1];
    let Some(step) = trials.windows(2).find(|step| step[1].answers != least.answers) else {
        return Ok(no_difference(least.budget, largest.budget));
    };
    let smallest = bisect(examination, &step[0], step[1].budget)?;
    diagnosis.smallest_budget = Some(smallest);

    let verdict = if largest.median_nodes().is_some() {
        "It keeps to its budgets"
    } else {
        "It reports no nodes, but budgets change its moves"
    };
    let message =
        format!("{verdict}. The smallest that makes a difference is about {}.", grouped(smallest));
    if smallest <= STEP * least.budget {
        return Ok(Finding::ok("budgets", message));
    }
    let advice =
        "Rungs with smaller budgets all play the same. For weaker rungs, use `temperature`.";
    Ok(Finding::note("budgets", message, advice))
}

/// The finding for an engine that gave the same answers at every budget from `least` to `largest`.
fn no_difference(least: u64, largest: u64) -> Finding {
    if least == largest {
        let message = format!("It plays with {}, the only budget tried.", counted(least, "node"));
        return Finding::ok("budgets", message);
    }
    let message = format!(
        "It plays the same at every budget from {} to {}.",
        grouped(least),
        grouped(largest)
    );
    let advice = if largest < MAX_BUDGET {
        "Give its rungs more `nodes`, or limit them by `depth`, `movetime` or an option instead. \
         For an --engine without a limit, the doctor finds how many nodes it takes."
    } else {
        "Limit its rungs by `depth`, `movetime` or an option instead of `nodes`."
    };
    Finding::problem("budgets", message, advice)
}

/// The smallest budget, to within 5%, at which the engine answers differently than in `baseline`. It
/// is known to do so at the budget `differs`.
fn bisect(examination: &Examination, baseline: &Trial, mut differs: u64) -> Result<u64> {
    let mut same = baseline.budget;
    while differs - same > differs / 20 + 1 {
        let middle = same.midpoint(differs);
        if Trial::run(examination, middle)?.answers == baseline.answers {
            same = middle;
        } else {
            differs = middle;
        }
    }
    Ok(differs)
}
