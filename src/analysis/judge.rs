//! When a pairing stops, under a bar, an SPRT or a lock.

use super::faults::PairingFaults;
use crate::spec::RunSpec;
use crate::stats::bar::{Finding, Test};
use crate::stats::sprt::Sprt;
use crate::stats::stopping_rule::StoppingRule;
use crate::stats::{self, Histogram, Verdict, points};

/// A side that has forfeited all but one of this many first games stops its pairing.
const FIRST_GAMES: u64 = 8;

/// The result of a pairing's statistical test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// A bar also says which of its limits a failing step missed.
    Bar(Finding),
    Sprt(Verdict),
    /// A level that is too steep against its old self has become harder, and one too flat easier.
    Lock(Finding),
    /// The candidate of a check has a fault that came again when the game was replayed.
    RecurringFault,
}

impl Decision {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Bar(finding) | Self::Lock(finding) => finding.verdict(),
            Self::Sprt(verdict) => verdict,
            Self::RecurringFault => Verdict::Fail,
        }
    }
}

/// Why a pairing stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Judged(Decision),
    /// The pairing has no stopping rule, and all of its games have been played.
    Played,
    /// Forfeits and restarts exceeded `max_forfeits`, so the results do not measure strength.
    TooManyForfeits,
}

/// What a pairing's games have shown so far.
pub struct Evidence<'a> {
    /// The pairs that count, on the scale of the stopping rule.
    pub all: &'a Histogram,
    /// The pairs known to be of the present players, if some earlier ones may not be.
    pub verified: Option<&'a Histogram>,
    /// The pairs in which `b` forfeited a game.
    pub forfeit_wins: &'a Histogram,
    /// The verified pairs among `forfeit_wins`.
    pub verified_forfeit_wins: &'a Histogram,
    pub faults: &'a PairingFaults,
    /// The games so far, repeated ones included.
    pub games_played: u64,
    pub max_games: u64,
    /// Whether there are enough distinct games for a verdict.
    pub is_varied: bool,
    pub is_out_of_openings: bool,
}

impl Evidence<'_> {
    fn is_at_cap(&self) -> bool {
        self.games_played >= self.max_games
    }
}

/// Applies a run's stopping rule and forfeit limit to one pairing.
#[derive(Clone, Debug)]
pub struct PairingJudge {
    rule: Rule,
    forfeit_limit: f64,
}

#[derive(Clone, Debug)]
enum Rule {
    Bar(Test),
    Sprt(Sprt),
    Lock(Test),
}

impl PairingJudge {
    /// `None` for a match, which has no stopping rule.
    pub fn of(spec: &RunSpec, pairing: usize) -> Option<Self> {
        let stopping_rule = spec.stopping_rule?;
        let rule = match stopping_rule {
            StoppingRule::Bar(bar) => {
                let steps = spec.players.len().saturating_sub(1);
                let cells = match bar.points {
                    Some(_) => points::STEPS + 1,
                    None => spec.empty_histogram().cells(),
                };
                Rule::Bar(Test::between(bar, steps, spec.steps_apart(pairing), cells))
            }
            StoppingRule::Sprt(sprt) => Rule::Sprt(sprt.for_one_of(spec.pairings.len())),
            StoppingRule::Lock(lock) => {
                Rule::Lock(lock.test(spec.pairings.len(), spec.empty_histogram().cells()))
            }
        };
        Some(Self { rule, forfeit_limit: stopping_rule.forfeit_limit() })
    }

    pub fn sprt(&self) -> Option<&Sprt> {
        if let Rule::Sprt(sprt) = &self.rule { Some(sprt) } else { None }
    }

    pub fn bar_test(&self) -> Option<&Test> {
        if let Rule::Bar(test) = &self.rule { Some(test) } else { None }
    }

    /// Why the pairing stops here, if it does.
    pub fn end(&self, evidence: &Evidence) -> Option<End> {
        let decision = match &self.rule {
            Rule::Bar(test) => bar_finding(test, evidence).map(Decision::Bar),
            Rule::Sprt(sprt) => sprt_verdict(sprt, evidence).map(Decision::Sprt),
            Rule::Lock(test) => lock_finding(test, evidence).map(Decision::Lock),
        };
        // While a pairing plays, the limit is a share of its cap.
        let games = if decision.is_some() { evidence.games_played } else { evidence.max_games };
        let is_over_limit =
            evidence.faults.most_failures() as f64 / games as f64 > self.forfeit_limit;
        if is_over_limit || self.forfeits_nearly_always(evidence) {
            return Some(End::TooManyForfeits);
        }
        decision.map(End::Judged)
    }

    fn forfeits_nearly_always(&self, evidence: &Evidence) -> bool {
        let forfeits = evidence.faults.a.forfeits.max(evidence.faults.b.forfeits);
        evidence.games_played == FIRST_GAMES
            && forfeits + 1 >= FIRST_GAMES
            && forfeits as f64 / FIRST_GAMES as f64 > self.forfeit_limit
    }

    /// The fewest games after which the stopping rule can decide.
    pub fn min_games(&self) -> u64 {
        self.bar_test().map_or(0, Test::min_games)
    }

    /// About how many more games would decide, if the results go on as they have.
    pub fn games_to_come(&self, evidence: &Evidence) -> Option<u64> {
        let total = match &self.rule {
            Rule::Bar(test) | Rule::Lock(test) => test.games_to_decide(evidence.all),
            Rule::Sprt(sprt) => sprt.games_to_decide(evidence.all),
        }?;
        let played = stats::games(evidence.all);
        let Some(verified) = evidence.verified else { return Some(total.saturating_sub(played)) };

        // The verified pairs must reach the verdict by themselves, at the pace of all the pairs.
        let from_nothing = match &self.rule {
            Rule::Bar(test) | Rule::Lock(test) => test.games_needed(evidence.all)?,
            Rule::Sprt(sprt) => {
                let (to_fail, to_pass) = sprt.bounds();
                let llr = sprt.llr(evidence.all);
                let share_needed = if llr < 0.0 { to_fail / llr } else { to_pass / llr };
                if share_needed < 1.0 { (played as f64 * share_needed) as u64 } else { total }
            }
        };
        Some(from_nothing.saturating_sub(stats::games(verified)))
    }
}

fn bar_finding(test: &Test, evidence: &Evidence) -> Option<Finding> {
    let at_cap = evidence.is_at_cap();
    let undecided = at_cap.then_some(Finding::Undecided);
    // Delaying a decision cannot raise the probability of a wrong one.
    if !evidence.is_varied {
        return undecided;
    }
    let finding = test.judge(evidence.all, at_cap);
    let agrees = |verified: &Histogram| test.judge(verified, at_cap) == finding;
    if evidence.verified.is_none_or(agrees) { finding } else { undecided }
}

/// The lock's finding on the evidence. A pass must also hold without the pairs in which the baseline
/// forfeited, as that of an SPRT must.
fn lock_finding(test: &Test, evidence: &Evidence) -> Option<Finding> {
    let finding = test.judge(evidence.all, false);
    let agrees = |pairs: &Histogram| test.judge(pairs, false) == finding;
    let holds = |pairs: &Histogram, forfeit_wins: &Histogram| {
        agrees(pairs) && (finding != Some(Finding::Clears) || agrees(&pairs.without(forfeit_wins)))
    };
    if finding.is_some()
        && evidence.is_varied
        && holds(evidence.all, evidence.forfeit_wins)
        && evidence.verified.is_none_or(|pairs| holds(pairs, evidence.verified_forfeit_wins))
    {
        return finding;
    }
    (evidence.is_at_cap() || evidence.is_out_of_openings).then_some(Finding::Undecided)
}

/// The SPRT's verdict on the evidence. A pass must also hold without the pairs in which the
/// baseline forfeited. Forfeiting one game in a hundred would hide a third of the 10 Elo loss that
/// a check looks for.
fn sprt_verdict(sprt: &Sprt, evidence: &Evidence) -> Option<Verdict> {
    let verdict = |pairs: &Histogram| sprt.verdict(sprt.llr(pairs));
    let passes = |pairs: &Histogram| verdict(pairs) == Verdict::Pass;
    let verified_pairs_pass = |verified: &Histogram| {
        passes(verified) && passes(&verified.without(evidence.verified_forfeit_wins))
    };
    let decided = match verdict(evidence.all) {
        Verdict::Fail => {
            let holds = evidence.verified.is_none_or(|pairs| verdict(pairs) == Verdict::Fail);
            holds.then_some(Verdict::Fail)
        }
        Verdict::Pass => {
            let holds = passes(&evidence.all.without(evidence.forfeit_wins))
                && evidence.verified.is_none_or(verified_pairs_pass);
            holds.then_some(Verdict::Pass)
        }
        Verdict::Inconclusive => None,
    };
    if decided.is_some() && evidence.is_varied {
        return decided;
    }
    (evidence.is_at_cap() || evidence.is_out_of_openings || sprt.lacks_speed(evidence.all))
        .then_some(Verdict::Inconclusive)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn histogram(even_pairs: usize, won_pairs: usize) -> Histogram {
        let mut pairs = Histogram::new(4, 2);
        for _ in 0..even_pairs {
            pairs.add_between(0.5);
        }
        for _ in 0..won_pairs {
            pairs.add_between(1.0);
        }
        pairs
    }

    #[test]
    fn the_verified_pairs_must_pass_without_the_baselines_forfeits_too() {
        // The default test passes after 102 even pairs.
        let forfeit_wins = histogram(0, 10);
        for (verified_even_pairs, expected) in [(95, None), (102, Some(Verdict::Pass))] {
            let evidence = Evidence {
                all: &histogram(1000, 10),
                verified: Some(&histogram(verified_even_pairs, 10)),
                forfeit_wins: &forfeit_wins,
                verified_forfeit_wins: &forfeit_wins,
                faults: &PairingFaults::default(),
                games_played: 2020,
                max_games: 20_000,
                is_varied: true,
                is_out_of_openings: false,
            };
            assert_eq!(sprt_verdict(&Sprt::default(), &evidence), expected);
        }
    }
}
