//! How the steps of a run compare with those of a stored one.

use serde::Serialize;

use super::shift::{PairedResults, Shift};
use crate::analysis::{End, Tally, Warning};
use crate::arena::PairRecord;
use crate::seed::fingerprint;
use crate::spec::{PlayerSpec, RunSpec};
use crate::stats::stopping_rule::StoppingRule;
use crate::stats::{self, bar};
use crate::text::composed;

/// The data of one run that is needed to compare it with another.
pub struct Trace {
    pub spec: RunSpec,
    tallies: Vec<Tally>,
    /// How many pairs each pairing plays whatever their results.
    certain: u64,
    /// Each pairing's pairs, in index order.
    pairs: Vec<Vec<PairDigest>>,
}

#[derive(Clone, Copy)]
struct PairDigest {
    digest: u64,
    /// The half points of `a`, unless the pair does not count.
    earned: Option<u16>,
}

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
}

#[derive(Serialize)]
pub struct Step {
    pub a: String,
    pub b: String,
    pub before: Option<Sample>,
    pub now: Option<Sample>,
    pub change: Change,
}

#[derive(Clone, Copy, Serialize)]
pub struct Sample {
    pub games: u64,
    pub score: f64,
}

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
    /// Only the stored run has it.
    Removed,
    /// One run has no games of it, too many forfeits, or too few distinct games.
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

impl Trace {
    pub fn new(spec: &RunSpec) -> Self {
        let tallies = Tally::for_spec(spec);
        let certain = tallies.iter().map(Tally::certain_pairs).min().unwrap_or(0);
        Self { certain, spec: spec.clone(), pairs: vec![Vec::new(); tallies.len()], tallies }
    }

    /// Adds a pairing's next pair. Pairs after the pairing has stopped are ignored.
    pub fn add(&mut self, record: &PairRecord) {
        let tally = &mut self.tallies[record.pairing];
        if tally.end.is_some() || record.pair != tally.played {
            return;
        }
        let counted = tally.games();
        tally.add(record);
        let results =
            Vec::from_iter(record.games.iter().map(|game| format!("{:?}", game.scores.0)));
        let moves = record.games.iter().map(|game| &*game.moves);
        let game = [&*record.opening, &Vec::from_iter(moves).join(","), &results.join(",")];
        self.pairs[record.pairing].push(PairDigest {
            digest: fingerprint(game),
            earned: (tally.games() > counted).then_some(record.cell(self.spec.seating()) as u16),
        });
    }

    /// The index of the pairing of these two players, and whether it lists them in reverse order.
    fn find(&self, names: [&str; 2]) -> Option<(usize, bool)> {
        let [a, b] = names.map(composed);
        (0..self.tallies.len()).find_map(|at| {
            let [first, second] = self.spec.names(at).map(composed);
            let is_it = (first == a && second == b) || (first == b && second == a);
            is_it.then_some((at, first != a))
        })
    }

    fn has_evidence(&self, pairing: usize) -> bool {
        let tally = &self.tallies[pairing];
        tally.games() > 0 && tally.end != Some(End::TooManyForfeits)
    }

    /// How many of the steps in `spec` have usable games in this run.
    pub fn comparable(&self, spec: &RunSpec) -> usize {
        let found = (0..spec.pairings.len()).filter_map(|at| self.find(spec.names(at)));
        let is_varied = |at: usize| !self.tallies[at].variety.is_insufficient();
        found.filter(|&(at, _)| self.has_evidence(at) && is_varied(at)).count()
    }

    /// How a pairing differs from the `stored` run's, with `alpha` divided among `steps`
    /// comparisons.
    fn change(
        &self,
        at: usize,
        stored: &Self,
        (was, is_reversed): (usize, bool),
        (alpha, steps): (f64, usize),
    ) -> Change {
        if !stored.has_evidence(was) || !self.has_evidence(at) {
            return Change::NotCompared;
        }
        let (old, new) = (&stored.pairs[was], &self.pairs[at]);
        let has_moves = stored.tallies[was].without_moves + self.tallies[at].without_moves == 0;
        let is_same = old.iter().zip(new).all(|(old, new)| old.digest == new.digest);
        if is_same && has_moves && !is_reversed {
            return Change::Identical;
        } else if stored.tallies[was].variety.is_insufficient()
            || self.tallies[at].variety.is_insufficient()
        {
            return Change::NotCompared;
        }
        let (certain, most) =
            (stored.certain.min(self.certain), self.tallies[at].scores.cells() - 1);
        match table(old, new, certain, most, is_reversed).shift(alpha, steps) {
            Some(Shift::Up) => Change::Up,
            Some(Shift::Down) => Change::Down,
            None => Change::WithinNoise,
        }
    }

    fn sample(&self, pairing: usize, is_reversed: bool) -> Option<Sample> {
        let scores = &self.tallies[pairing].scores;
        let (games, score) = (stats::games(scores), stats::score(scores));
        (games > 0)
            .then_some(Sample { games, score: if is_reversed { 1.0 - score } else { score } })
    }
}

impl Drift {
    pub fn new(before: &Trace, now: &Trace) -> Self {
        let alpha = now.spec.stopping_rule.map_or(bar::DEFAULT_RISK, StoppingRule::alpha);
        let compared = before.comparable(&now.spec);
        let step = |names: [&str; 2], before, now, change| {
            let [a, b] = names.map(String::from);
            Step { a, b, before, now, change }
        };
        let mut steps = Vec::new();
        for at in 0..now.tallies.len() {
            let names = now.spec.names(at);
            let stored = before.find(names);
            let change = stored
                .map_or(Change::Added, |stored| now.change(at, before, stored, (alpha, compared)));
            let was = stored.and_then(|(was, is_reversed)| before.sample(was, is_reversed));
            steps.push(step(names, was, now.sample(at, false), change));
        }
        for was in 0..before.tallies.len() {
            let names = before.spec.names(was);
            if now.find(names).is_none() {
                steps.push(step(names, before.sample(was, false), None, Change::Removed));
            }
        }
        Self {
            moved: steps.iter().any(|step| step.change.is_move()),
            identical: steps.iter().all(|step| step.change == Change::Identical),
            alpha,
            warnings: warnings(before, &now.spec, &steps),
            steps,
        }
    }
}

fn table(
    before: &[PairDigest],
    now: &[PairDigest],
    certain: u64,
    most: usize,
    is_reversed: bool,
) -> PairedResults {
    let earned = |marks: &[PairDigest], at: usize| marks.get(at)?.earned.map(usize::from);
    let mut table = PairedResults::new(certain, most);
    for at in 0..before.len().max(now.len()) {
        let was = earned(before, at)
            .map(|points| if is_reversed { most.saturating_sub(points) } else { points });
        table.add(was, earned(now, at));
    }
    table
}

fn warnings(before: &Trace, now: &RunSpec, steps: &[Step]) -> Vec<Warning> {
    let (was, mut warnings) = (&before.spec, Vec::new());
    let mut warn = |code, message| warnings.push(Warning { code, message });
    let aspects = [
        ("the seed", was.seed != now.seed),
        ("the rules", was.rules != now.rules),
        ("the version of the rules or openings", was.versions != now.versions),
        ("the openings", was.openings != now.openings),
        ("the adjudication", was.comparable().adjudication != now.comparable().adjudication),
    ];
    let mut other: Vec<String> = aspects.iter().filter(|a| a.1).map(|a| a.0.to_owned()).collect();
    let has_new_limits = |new: &&PlayerSpec| {
        was.players.iter().any(|old| old.name == new.name && old.strength != new.strength)
    };
    other.extend(
        now.players.iter().filter(has_new_limits).map(|p| format!("the limits of `{}`", p.name)),
    );
    if !other.is_empty() {
        let message = format!(
            "The stored run differs in {}, so the games may differ even if no player has changed.",
            other.join(", "),
        );
        warn("reference-differs", message);
    }
    if before.tallies.iter().any(|tally| tally.end.is_none()) {
        let message = "The stored run is not finished, and may have too few games to reveal even \
                       a large change. \
                       Finish it, and compare again.";
        warn("reference-unfinished", message.to_owned());
    }
    let left_out = steps.iter().filter(|step| !step.change.is_compared());
    let left_out: Vec<_> =
        left_out.map(|step| format!("`{}` against `{}`", step.a, step.b)).collect();
    if !left_out.is_empty() {
        let message = format!(
            "These steps were not compared, because one of the two runs lacks them, or has too many \
             forfeits or too few distinct games in them: {}. Steps are matched by the names of \
             their rungs.",
            left_out.join(", "),
        );
        warn("steps-not-compared", message);
    }
    warnings
}
