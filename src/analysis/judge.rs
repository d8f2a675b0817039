//! When a pairing stops, under a bar or an SPRT.

use super::tally::{End, Tally};
use crate::spec::RunSpec;
use crate::stats::bar::{Finding, Test};
use crate::stats::sprt::Sprt;
use crate::stats::stopping_rule::StoppingRule;
use crate::stats::{Histogram, Verdict, points};

/// A check gives up after this many repeated pairs in a row. By then its openings have run out, and
/// playing on to `max_games` would only waste time.
pub const MAX_REPEATS: u64 = 100;

/// The result of a pairing's statistical test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// A bar also says which of its limits a failing step missed.
    Bar(Finding),
    Sprt(Verdict),
}

impl Decision {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Bar(finding) => finding.verdict(),
            Self::Sprt(verdict) => verdict,
        }
    }
}

/// Applies a run's stopping rule and forfeit limit to one pairing.
#[derive(Clone, Debug)]
pub struct Judge {
    rule: Rule,
    forfeit_limit: f64,
}

#[derive(Clone, Debug)]
enum Rule {
    Bar(Test),
    Sprt(Sprt),
}

impl Judge {
    /// `None` for a match, which has no stopping rule.
    pub fn of(spec: &RunSpec, pairing: usize) -> Option<Self> {
        let (stopping_rule, pairings) = (spec.stopping_rule?, spec.pairings.len());
        let rule = match stopping_rule {
            StoppingRule::Bar(bar) => Rule::Bar(Test::between(
                bar,
                spec.players.len().saturating_sub(1),
                spec.steps_apart(pairing),
                bar.points.map_or(spec.empty_histogram().cells(), |_| points::STEPS + 1),
            )),
            StoppingRule::Sprt(sprt) => Rule::Sprt(sprt.for_one_of(pairings)),
        };
        Some(Self { rule, forfeit_limit: stopping_rule.forfeit_limit() })
    }

    pub fn sprt(&self) -> Option<&Sprt> {
        if let Rule::Sprt(sprt) = &self.rule { Some(sprt) } else { None }
    }

    /// Why the pairing stops here, if it does.
    pub fn end(&self, tally: &Tally) -> Option<End> {
        let exhausted = tally.played >= tally.max_pairs;
        let decision = match &self.rule {
            // Delaying a decision cannot raise the probability of a wrong one.
            Rule::Bar(_) if tally.variety.is_insufficient() => {
                exhausted.then_some(Decision::Bar(Finding::Undecided))
            }
            Rule::Bar(test) => test.judge(tally.judged(), exhausted).map(Decision::Bar),
            Rule::Sprt(sprt) => sprt_verdict(sprt, tally)
                .filter(|_| !tally.variety.is_insufficient())
                .or((exhausted || tally.is_out_of_openings()).then_some(Verdict::Inconclusive))
                .map(Decision::Sprt),
        };
        let pairs = if decision.is_some() { tally.played } else { tally.max_pairs };
        if tally.faults.most_failures() as f64 / (tally.games_per_pair * pairs) as f64
            > self.forfeit_limit
        {
            return Some(End::TooManyForfeits);
        }
        decision.map(End::Judged)
    }

    /// The fewest games after which it can stop.
    pub fn min_games(&self) -> u64 {
        if let Rule::Bar(test) = &self.rule { test.min_games() } else { 0 }
    }

    /// About how many games in all would decide, if the results go on as they have.
    pub fn games_to_decide(&self, tally: &Tally) -> Option<u64> {
        match &self.rule {
            Rule::Bar(test) => test.games_to_decide(tally.judged()),
            Rule::Sprt(sprt) => sprt.games_to_decide(&tally.scores),
        }
    }
}

/// A pass must also hold without the pairs in which the baseline forfeited. Forfeiting one game in
/// a hundred would hide a third of the 10 Elo loss that a check looks for.
fn sprt_verdict(sprt: &Sprt, tally: &Tally) -> Option<Verdict> {
    let verdict = |pairs: &Histogram| sprt.verdict(sprt.llr(pairs));
    match verdict(&tally.scores) {
        Verdict::Fail => Some(Verdict::Fail),
        Verdict::Pass if verdict(&tally.scores.without(&tally.forfeit_wins)) == Verdict::Pass => {
            Some(Verdict::Pass)
        }
        _ => None,
    }
}
