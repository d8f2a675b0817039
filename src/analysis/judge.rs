//! When a pairing stops, under a bar or an SPRT.

use super::tally::{End, Tally};
use crate::spec::RunSpec;
use crate::stats::Verdict;
use crate::stats::bar::{Finding, Test};
use crate::stats::sprt::Sprt;
use crate::stats::stopping_rule::StoppingRule;

/// A check gives up after this many repeated pairs in a row. Its openings have run out, and its cap
/// is too far away to wait for.
pub const MAX_REPEATS: u64 = 100;

/// A standard, ready to judge one pairing of a run.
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
    /// A match has none.
    pub fn of(declared: &RunSpec) -> Option<Self> {
        let (stopping_rule, pairings) = (declared.stopping_rule?, declared.pairings.len());
        let rule = match stopping_rule {
            StoppingRule::Bar(bar) => Rule::Bar(Test::new(bar, pairings)),
            StoppingRule::Sprt(sprt) => Rule::Sprt(sprt.for_one_of(pairings)),
        };
        Some(Self { rule, forfeit_limit: stopping_rule.forfeit_limit() })
    }

    pub fn sprt(&self) -> Option<&Sprt> {
        if let Rule::Sprt(sprt) = &self.rule { Some(sprt) } else { None }
    }

    /// Why the pairing stops here, if it does.
    pub fn end(&self, tally: &Tally) -> Option<End> {
        let exhausted = tally.played >= tally.cap;
        let finding = match &self.rule {
            // Holding a finding back cannot raise the chance that it is ever made in error.
            Rule::Bar(_) if tally.variety.is_lacking() => exhausted.then_some(Finding::Undecided),
            Rule::Bar(test) => test.judge(&tally.pairs, exhausted),
            Rule::Sprt(sprt) => check(sprt, tally)
                .filter(|_| !tally.variety.is_lacking())
                .or((exhausted || tally.is_out_of_openings()).then_some(Finding::Undecided)),
        };
        let pairs = if finding.is_some() { tally.played } else { tally.cap };
        if tally.faults.most_failures() as f64 / (2 * pairs) as f64 > self.forfeit_limit {
            return Some(End::TooManyForfeits);
        }
        finding.map(End::Judged)
    }

    /// The fewest games after which it can stop.
    pub fn min_games(&self) -> u64 {
        if let Rule::Bar(test) = &self.rule { test.min_games() } else { 0 }
    }

    /// About how many games in all would decide, if the results go on as they have.
    pub fn games_to_decide(&self, tally: &Tally) -> Option<u64> {
        match &self.rule {
            Rule::Bar(test) => test.games_to_decide(&tally.pairs),
            Rule::Sprt(sprt) => sprt.games_to_decide(&tally.pairs),
        }
    }
}

/// A pass must also hold without the pairs that the baseline forfeited in. One game in a hundred,
/// given away, would hide a third of the ten Elo that a check looks for.
fn check(sprt: &Sprt, tally: &Tally) -> Option<Finding> {
    let verdict = |pairs| sprt.verdict(sprt.llr(pairs));
    let earned = std::array::from_fn(|cell| tally.pairs[cell] - tally.forfeit_wins[cell]);
    match verdict(&tally.pairs) {
        Verdict::Fail => Some(Finding::TooFlat),
        Verdict::Pass if verdict(&earned) == Verdict::Pass => Some(Finding::Clears),
        _ => None,
    }
}
