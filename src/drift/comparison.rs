//! How the steps of a run compare with those of a stored one.

use serde::Serialize;

use super::shift::{PairedResults, Shift};
use super::trace::{FoundPairing, Trace};
use crate::analysis::{Tally, Warning};
use crate::spec::RunSpec;
use crate::stats::stopping_rule::StoppingRule;
use crate::stats::{self, bar};

/// A comparison of two runs. It is the field `drift` of `summary.json`.
#[derive(Serialize)]
pub struct Drift {
    /// Whether any step moved by more than noise.
    pub moved: bool,
    /// Whether both runs have the same steps, with the same games.
    pub identical: bool,
    /// The chance that some step is found to have moved when none has.
    pub alpha: f64,
    pub steps: Vec<Step>,
    pub warnings: Vec<Warning>,
    /// What `--baseline` might be given for these players, such as `cmd=./old`.
    #[serde(skip)]
    pub baseline_example: &'static str,
}

/// One pairing, in either run or both.
#[derive(Serialize)]
pub struct Step {
    pub a: String,
    pub b: String,
    pub before: Option<Sample>,
    pub now: Option<Sample>,
    pub change: Change,
}

/// A step's result in one run.
#[derive(Clone, Copy, Serialize)]
pub struct Sample {
    pub games: u64,
    pub score: f64,
}

/// How a step differs from the same step of the stored run.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// Every pair that both runs played is the same, move for move.
    Identical,
    WithinNoise,
    Up,
    Down,
    /// Only this run has the step.
    Added,
    /// Only the stored run has the step.
    Removed,
    /// One run has no games of the step, too many forfeits, or too few distinct games.
    NotCompared,
}

impl Change {
    pub fn is_move(self) -> bool {
        matches!(self, Self::Up | Self::Down)
    }

    pub fn is_compared(self) -> bool {
        !matches!(self, Self::Added | Self::Removed | Self::NotCompared)
    }
}

impl Sample {
    /// The result of player `a` in a pairing, or `None` if no game counts.
    fn of(tally: &Tally) -> Option<Self> {
        let games = stats::games(&tally.scores);
        (games > 0).then(|| Self { games, score: stats::score(&tally.scores) })
    }

    /// The same games, from the other player's point of view.
    fn reversed(self) -> Self {
        Self { score: 1.0 - self.score, ..self }
    }
}

fn baseline_example(spec: &RunSpec) -> &'static str {
    if spec.driver().is_some() {
        "option.build=old"
    } else if spec.players.iter().any(|player| player.engine().is_some()) {
        "cmd=./old"
    } else {
        "nodes=500"
    }
}

impl Drift {
    pub fn new(before: &Trace, now: &Trace) -> Self {
        let alpha = now.spec.stopping_rule.map_or(bar::DEFAULT_RISK, StoppingRule::alpha);
        let compared_steps = before.comparable_steps(&now.spec);
        let runs = TwoRuns { before, now, alpha, compared_steps };

        let mut steps: Vec<Step> = (0..now.tallies.len()).map(|index| runs.step(index)).collect();
        for (index, tally) in before.tallies.iter().enumerate() {
            let names = before.spec.names(index);
            if now.find(names).is_none() {
                let [a, b] = names.map(String::from);
                let change = Change::Removed;
                steps.push(Step { a, b, before: Sample::of(tally), now: None, change });
            }
        }

        let warnings = [
            reference_differs(&before.spec, &now.spec),
            reference_unfinished(before),
            steps_not_compared(&steps),
        ];
        Self {
            baseline_example: baseline_example(&now.spec),
            moved: steps.iter().any(|step| step.change.is_move()),
            identical: steps.iter().all(|step| step.change == Change::Identical),
            alpha,
            steps,
            warnings: warnings.into_iter().flatten().collect(),
        }
    }
}

/// The two runs that are compared.
struct TwoRuns<'a> {
    before: &'a Trace,
    now: &'a Trace,
    /// The chance of a false finding, which is divided among the `compared_steps`.
    alpha: f64,
    compared_steps: usize,
}

impl TwoRuns<'_> {
    /// Compares the later run's pairing at `index` with the stored pairing of the same players.
    fn step(&self, index: usize) -> Step {
        let names = self.now.spec.names(index);
        let [a, b] = names.map(String::from);
        let now = Sample::of(&self.now.tallies[index]);
        let Some(stored) = self.before.find(names) else {
            return Step { a, b, before: None, now, change: Change::Added };
        };
        let mut before = Sample::of(&self.before.tallies[stored.index]);
        if stored.is_reversed {
            before = before.map(Sample::reversed);
        }
        Step { a, b, before, now, change: self.change(stored, index) }
    }

    fn change(&self, stored: FoundPairing, index: usize) -> Change {
        if !self.before.has_evidence(stored.index) || !self.now.has_evidence(index) {
            return Change::NotCompared;
        }
        if self.has_identical_games(stored, index) {
            return Change::Identical;
        }
        if !self.before.is_varied(stored.index) || !self.now.is_varied(index) {
            return Change::NotCompared;
        }
        match self.paired_results(stored, index).shift(self.alpha, self.compared_steps) {
            Some(Shift::Up) => Change::Up,
            Some(Shift::Down) => Change::Down,
            None => Change::WithinNoise,
        }
    }

    /// Whether every pair that both runs played is known to have the same moves.
    fn has_identical_games(&self, stored: FoundPairing, index: usize) -> bool {
        let has_moves = self.before.tallies[stored.index].without_moves == 0
            && self.now.tallies[index].without_moves == 0;
        let mut pairs = self.before.pairs[stored.index].iter().zip(&self.now.pairs[index]);
        has_moves && !stored.is_reversed && pairs.all(|(old, new)| old.digest == new.digest)
    }

    /// Matches up the n-th pairs of the two runs, from the point of view of the later run's `a`.
    fn paired_results(&self, stored: FoundPairing, index: usize) -> PairedResults {
        let old_pairs = &self.before.pairs[stored.index];
        let new_pairs = &self.now.pairs[index];
        let certain_pairs = self.before.certain_pairs.min(self.now.certain_pairs);
        let full_marks = self.now.tallies[index].scores.cells() - 1;

        let mut results = PairedResults::new(certain_pairs, full_marks);
        for pair in 0..old_pairs.len().max(new_pairs.len()) {
            let mut before = old_pairs.get(pair).and_then(|old| old.earned).map(usize::from);
            if stored.is_reversed {
                before = before.map(|earned| full_marks.saturating_sub(earned));
            }
            let now = new_pairs.get(pair).and_then(|new| new.earned).map(usize::from);
            results.add(before, now);
        }
        results
    }
}

/// Warns if the two runs differ in something that changes the games of unchanged programs.
fn reference_differs(before: &RunSpec, now: &RunSpec) -> Option<Warning> {
    let aspects = [
        ("the seed", before.seed != now.seed),
        ("the rules", before.rules != now.rules),
        ("the version of the rules or openings", before.versions != now.versions),
        ("the openings", before.openings != now.openings),
        ("the adjudication", before.comparable().adjudication != now.comparable().adjudication),
    ];
    let mut differences = Vec::new();
    for (aspect, differs) in aspects {
        if differs {
            differences.push(aspect.to_owned());
        }
    }
    for new in &now.players {
        if before.players.iter().any(|old| old.name == new.name && old.strength != new.strength) {
            differences.push(format!("the limits of `{}`", new.name));
        }
    }
    if differences.is_empty() {
        return None;
    }

    let message = format!(
        "The stored run differs in {}, so the games may differ even if no player has changed.",
        differences.join(", "),
    );
    Some(Warning { code: "reference-differs", message })
}

fn reference_unfinished(before: &Trace) -> Option<Warning> {
    if before.tallies.iter().all(|tally| tally.end.is_some()) {
        return None;
    }
    let message = "The stored run is not finished, and may have too few games to reveal even a \
                   large change. Finish it, and compare again.";
    Some(Warning { code: "reference-unfinished", message: message.to_owned() })
}

fn steps_not_compared(steps: &[Step]) -> Option<Warning> {
    let left_out: Vec<String> = steps
        .iter()
        .filter(|step| !step.change.is_compared())
        .map(|step| format!("`{}` against `{}`", step.a, step.b))
        .collect();
    if left_out.is_empty() {
        return None;
    }
    let message = format!(
        "These steps were not compared, because one of the two runs lacks them, or has too many \
         forfeits or too few distinct games in them: {}. Steps are matched by the names of their \
         rungs.",
        left_out.join(", "),
    );
    Some(Warning { code: "steps-not-compared", message })
}
