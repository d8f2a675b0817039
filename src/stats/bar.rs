//! Tests whether a step's score clears a bar, using e-values and the confidence sequence that they
//! give.

use libm::{exp, log};
use serde::{Deserialize, Serialize};

use super::elo::rounded;
use super::points::{self, Points};
use super::{Counts, Sample, Verdict, bisect, cell_scores, games, score};
use crate::text::number::{ShareRange, chosen_percent, percent};

/// The default chance of a false pass, and of a false fail.
pub const DEFAULT_RISK: f64 = 0.05;

/// The scores that a bar may ask for.
pub const SCORES: ShareRange = ShareRange(0.001, 0.999);

/// The allowed values of alpha and beta.
pub const RISKS: ShareRange = ShareRange(0.000_001, 0.5);

/// What each step must score, and how that is judged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub score: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_score: Option<f64>,
    pub alpha: f64,
    #[serde(flatten)]
    pub rule: Rule,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_forfeits: Option<f64>,
    #[serde(default, skip_serializing_if = "Opponents::is_default")]
    pub opponents: Opponents,
    /// If the bar is a margin in points, `score` and `max_score` are its limits on the scale of this.
    #[serde(flatten)]
    pub points: Option<Points>,
}

/// Which of the rungs below it a rung is judged against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Opponents {
    /// Only the one just below.
    #[default]
    Next,
    All,
}

impl Opponents {
    fn is_default(&self) -> bool {
        *self == Self::Next
    }

    /// The upper and the lower rung of each pairing of a ladder. The steps come first, weakest
    /// first, then the rungs that are two apart, and so on.
    pub fn pairings(self, rungs: usize) -> impl Iterator<Item = [usize; 2]> {
        let distances = if self == Self::All { 1..rungs } else { 1..2 };
        distances.flat_map(move |apart| (apart..rungs).map(move |upper| [upper, upper - apart]))
    }
}

/// Roughly the closest that the confidence bounds get to the observed score. The smallest stake of
/// a [`Bet`] sets this.
pub const RESOLUTION: f64 = 0.005;

impl Bar {
    /// The bar for two rungs that are this many steps `apart`. Only neighbours have the ceiling,
    /// since several gentle steps rightly add up to a large gap.
    pub fn between(self, apart: usize) -> Self {
        if apart == 1 {
            return self;
        }
        let points = self.points.map(|points| Points { max_margin: None, ..points });
        Self { max_score: None, points, ..self }
    }

    /// How many bars and ceilings can fail a ladder of this many `steps`.
    pub fn limits(&self, steps: usize) -> usize {
        let bars = if self.opponents == Opponents::All { steps * (steps + 1) / 2 } else { steps };
        let ceilings = if self.max_score.is_some() { steps } else { 0 };
        bars + ceilings
    }

    /// Whether the sequential rule cannot show any score to be between the bar and the ceiling.
    pub fn is_too_narrow(&self) -> bool {
        !self.is_observed()
            && self.max_score.is_some_and(|max| max - self.score <= 2.0 * RESOLUTION)
    }

    /// Writes a `score` in the bar's unit: as a percentage, or as a margin in points.
    pub fn describe(&self, score: f64) -> String {
        match self.points {
            Some(scale) => format!("{} points", points::signed(scale.to_margin(score))),
            None => percent(score),
        }
    }

    /// Writes the bar's own `score` or `max_score` in its unit, with the digits that the user chose.
    pub fn describe_limit(&self, score: f64) -> String {
        match self.points {
            Some(scale) => format!("{:+} points", rounded(scale.to_margin(score), 6)),
            None => chosen_percent(score),
        }
    }

    pub fn is_observed(&self) -> bool {
        matches!(self.rule, Rule::Observed { .. })
    }
}

/// How a step is judged against its bar.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "lowercase")]
pub enum Rule {
    /// An anytime-valid test, which may be checked after every pair without raising its error
    /// rates.
    Sequential { beta: f64, min_games: u64 },
    /// The score seen in a fixed number of games.
    Observed { games: u64 },
}

/// The result of testing a step against its bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Clears,
    TooFlat,
    TooSteep,
    Undecided,
}

impl Finding {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Clears => Verdict::Pass,
            Self::TooFlat | Self::TooSteep => Verdict::Fail,
            Self::Undecided => Verdict::Inconclusive,
        }
    }
}

/// How many different shares of its wealth a [`Bet`] stakes.
const STAKES: usize = 16;

/// The logarithm of a bettor's wealth at each of the stakes.
type LnWealth = [f64; STAKES];

/// An e-process for the claim that the true score lies above, or below, a threshold. Its e-value is
/// the wealth of a bettor who starts with 1, averaged over sixteen fixed stakes.
///
/// If the claim is false, the wealth ever reaches `1/p` with probability at most `p` (Ville's
/// inequality). That still holds if a sample's log gain is scaled by a weight of up to 1, since a
/// power under 1 is concave.
#[derive(Clone, Debug)]
pub struct Bet {
    /// For each stake, the logarithm of the factor by which a sample in each cell multiplies the
    /// wealth.
    ln_gains: [Vec<f64>; STAKES],
}

impl Bet {
    /// The bet that the score is above `threshold`, for a histogram with this many `cells`.
    pub fn above(threshold: f64, cells: usize) -> Self {
        Self::paying(cells, |score| score / threshold)
    }

    /// The bet that the score is below `threshold`.
    pub fn below(threshold: f64, cells: usize) -> Self {
        Self::paying(cells, |score| (1.0 - score) / (1.0 - threshold))
    }

    /// The bet that returns its stake times `payout` of the sample's score.
    fn paying(cells: usize, payout: impl Fn(f64) -> f64) -> Self {
        let ln_gains = std::array::from_fn(|index| {
            let stake = (index as f64 + 0.5) / STAKES as f64;
            cell_scores(cells).map(|score| log(1.0 - stake + stake * payout(score))).collect()
        });
        Self { ln_gains }
    }

    /// The natural logarithm of the e-value after `pairs`.
    pub fn ln_wealth(&self, pairs: &impl Counts) -> f64 {
        ln_mean(&self.after(&pairs.betting_weights()))
    }

    /// The log wealths after samples with these `weights` by cell.
    fn after(&self, weights: &[f64]) -> LnWealth {
        let total =
            |gains: &Vec<f64>| gains.iter().zip(weights).map(|(gain, weight)| gain * weight).sum();
        self.ln_gains.each_ref().map(total)
    }

    /// The log wealths after a single sample.
    fn after_one(&self, sample: Sample) -> LnWealth {
        self.ln_gains.each_ref().map(|gains| {
            let parts = sample.split(gains.len()).map(|(cell, part)| part * gains[cell]);
            sample.weight * (parts[0] + parts[1])
        })
    }
}

/// The logarithm of the mean wealth. The largest is factored out, so that nothing overflows.
fn ln_mean(wealth: &LnWealth) -> f64 {
    let top = wealth.iter().copied().fold(f64::MIN, f64::max);
    let relative_sum: f64 = wealth.iter().map(|ln| exp(ln - top)).sum();
    top + log(relative_sum / STAKES as f64)
}

/// Whether the log e-value is at least `ln_goal`. A mean cannot exceed its largest term, so most
/// calls need no exponential.
fn reaches(wealth: &LnWealth, ln_goal: f64) -> bool {
    wealth.iter().any(|&ln| ln >= ln_goal) && ln_mean(wealth) >= ln_goal
}

/// The confidence sequence for the true score: a lower and an upper bound. Each is ever wrong with
/// probability at most `alpha`.
pub fn bounds(pairs: &impl Counts, alpha: f64) -> (f64, f64) {
    let ln_goal = -log(alpha);
    let lower_bound = |weights: &[f64]| {
        bisect(0.0, 1.0, |threshold| {
            reaches(&Bet::above(threshold, weights.len()).after(weights), ln_goal)
        })
    };
    let weights = pairs.betting_weights();
    // The upper bound is 1 minus the lower bound on the opponent's score.
    let reversed: Vec<f64> = weights.iter().rev().copied().collect();
    (lower_bound(&weights), 1.0 - lower_bound(&reversed))
}

/// The bar or the ceiling of a step.
#[derive(Clone, Debug)]
struct Limit {
    /// The bet that the true score is on the right side of the limit.
    within: Bet,
    /// The bet that the true score is on the wrong side.
    beyond: Bet,
    /// The finding if the bet `beyond` wins.
    miss: Finding,
}

/// The log wealths of all the bets of a [`Test`]: for each limit, `within` and then `beyond`.
#[derive(Clone, Default)]
pub struct LnWealths([[LnWealth; 2]; 2]);

impl LnWealths {
    pub fn add(&mut self, gains: &Self) {
        for (wealth, gain) in self.all_mut().iter_mut().zip(gains.all()) {
            *wealth += gain;
        }
    }

    pub fn subtract(&mut self, gains: &Self) {
        for (wealth, gain) in self.all_mut().iter_mut().zip(gains.all()) {
            *wealth -= gain;
        }
    }

    fn all(&self) -> &[f64] {
        self.0.as_flattened().as_flattened()
    }

    fn all_mut(&mut self) -> &mut [f64] {
        self.0.as_flattened_mut().as_flattened_mut()
    }
}

/// The test of one step of a ladder against its bar.
#[derive(Clone, Debug)]
pub struct Test {
    bar: Bar,
    limits: Vec<Limit>,
    /// The log e-value that every bet `within` must reach for a pass.
    ln_to_pass: f64,
    /// The log e-value at which any bet `beyond` fails the step.
    ln_to_fail: f64,
}

impl Test {
    /// The test for one step of a ladder that has `steps` steps, on pentanomials.
    pub fn new(bar: Bar, steps: usize) -> Self {
        Self::between(bar, steps, 1, 5)
    }

    /// The test for two rungs that are this many steps `apart`, in a ladder of `steps`. Any limit
    /// of any pairing can fail the ladder, so beta is divided among them all (Bonferroni
    /// correction).
    pub fn between(bar: Bar, steps: usize, apart: usize, cells: usize) -> Self {
        let ln_to_fail = match bar.rule {
            Rule::Sequential { beta, .. } => log(bar.limits(steps) as f64 / beta),
            Rule::Observed { .. } => f64::INFINITY,
        };
        let bar = bar.between(apart);
        let mut limits = vec![Limit {
            within: Bet::above(bar.score, cells),
            beyond: Bet::below(bar.score, cells),
            miss: Finding::TooFlat,
        }];
        if let Some(ceiling) = bar.max_score {
            limits.push(Limit {
                within: Bet::below(ceiling, cells),
                beyond: Bet::above(ceiling, cells),
                miss: Finding::TooSteep,
            });
        }
        Self { bar, limits, ln_to_pass: -log(bar.alpha), ln_to_fail }
    }

    /// The fewest games after which the test can stop.
    pub fn min_games(&self) -> u64 {
        match self.bar.rule {
            Rule::Sequential { min_games, .. } => min_games,
            Rule::Observed { games } => games,
        }
    }

    /// The finding, or `None` to play on. There is always one when the games are `exhausted`.
    pub fn judge(&self, pairs: &impl Counts, exhausted: bool) -> Option<Finding> {
        if self.bar.is_observed() {
            return exhausted.then(|| self.observed_finding(pairs));
        }
        if games(pairs) >= self.min_games()
            && let Some(finding) = self.decide(&pairs.betting_weights())
        {
            return Some(finding);
        }
        exhausted.then_some(Finding::Undecided)
    }

    fn observed_finding(&self, pairs: &impl Counts) -> Finding {
        let score = score(pairs);
        if 2 * games(pairs) <= self.min_games() {
            // At least half of the games were repeats, so the sample is far smaller than planned.
            Finding::Undecided
        } else if score < self.bar.score {
            Finding::TooFlat
        } else if self.bar.max_score.is_some_and(|ceiling| score > ceiling) {
            Finding::TooSteep
        } else {
            Finding::Clears
        }
    }

    fn decide(&self, weights: &[f64]) -> Option<Finding> {
        self.finding(&self.wealths(|bet| bet.after(weights)))
    }

    fn wealths(&self, of_bet: impl Fn(&Bet) -> LnWealth) -> LnWealths {
        let mut wealths = LnWealths::default();
        for (limit, wealth) in self.limits.iter().zip(&mut wealths.0) {
            *wealth = [of_bet(&limit.within), of_bet(&limit.beyond)];
        }
        wealths
    }

    /// What one sample adds to the log wealth of each bet.
    pub fn gains(&self, sample: Sample) -> LnWealths {
        self.wealths(|bet| bet.after_one(sample))
    }

    /// What the sequential rule finds if its bets have these `wealths`, or `None` to play on.
    pub fn finding(&self, wealths: &LnWealths) -> Option<Finding> {
        let mut clears = true;
        for (limit, [within, beyond]) in self.limits.iter().zip(&wealths.0) {
            if reaches(beyond, self.ln_to_fail) {
                return Some(limit.miss);
            }
            clears = clears && reaches(within, self.ln_to_pass);
        }
        clears.then_some(Finding::Clears)
    }

    /// A number of samples before which the test cannot stop, in whatever order these `gains` come.
    pub fn fewest_samples_to_stop(&self, gains: &[LnWealths]) -> usize {
        let largest_gain = gains.iter().flat_map(LnWealths::all).copied().fold(0.0, f64::max);
        (self.ln_to_pass.min(self.ln_to_fail) / largest_gain).ceil() as usize
    }

    /// How many games in all would decide if results went on in the same proportions. `None` if
    /// there are no results yet, or if a hundred million games would not do.
    pub fn games_to_decide(&self, pairs: &impl Counts) -> Option<u64> {
        self.games_to_decide_from(games(pairs) as f64, pairs)
    }

    /// As [`Test::games_to_decide`], for a test that has no games yet. Only the proportions of
    /// `pairs` count.
    pub fn games_needed(&self, pairs: &impl Counts) -> Option<u64> {
        self.games_to_decide_from(0.0, pairs)
    }

    fn games_to_decide_from(&self, least: f64, pairs: &impl Counts) -> Option<u64> {
        const TOO_MANY: f64 = 1e8;
        if let Rule::Observed { games } = self.bar.rule {
            return Some(games);
        }
        let so_far = games(pairs) as f64;
        let weights = pairs.betting_weights();
        let is_undecided_after = |total: f64| {
            let scaled: Vec<f64> = weights.iter().map(|weight| weight * total / so_far).collect();
            self.decide(&scaled).is_none()
        };
        let most = TOO_MANY.max(so_far);
        if so_far == 0.0 || is_undecided_after(most) {
            return None;
        }
        let total = bisect(least, most, is_undecided_after).ceil() as u64;
        Some(total.next_multiple_of(pairs.games_per_sample()).max(self.min_games()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    fn test(score: f64, max_score: Option<f64>, steps: usize) -> Test {
        let rule = Rule::Sequential { beta: 0.05, min_games: 0 };
        Test::new(bar(score, max_score, rule), steps)
    }

    fn bar(score: f64, max_score: Option<f64>, rule: Rule) -> Bar {
        Bar {
            score,
            max_score,
            alpha: 0.05,
            rule,
            max_forfeits: None,
            opponents: Opponents::Next,
            points: None,
        }
    }

    /// The share of 2,000 runs, of up to 1,000 pairs each, that end in `finding`. Each pair is
    /// drawn by `chances`, in hundredths.
    fn rate(test: &Test, chances: [u64; 5], finding: Finding) -> f64 {
        let outcomes: Vec<usize> =
            (0..5).flat_map(|cell| std::iter::repeat_n(cell, chances[cell] as usize)).collect();
        assert_eq!(outcomes.len(), 100);
        let run = |seed| {
            let mut rng = Rng::new(seed);
            let mut pairs = [0; 5];
            for played in 1..=1000 {
                pairs[*rng.pick(&outcomes).unwrap()] += 1;
                if let Some(found) = test.judge(&pairs, played == 1000) {
                    return Some(found);
                }
            }
            None
        };
        (0..2000).filter(|&seed| run(seed) == Some(finding)).count() as f64 / 2000.0
    }

    /// Steps whose true score is exactly 60%: no draws, drawish, and rare sweeps among even pairs.
    const ON_THE_BAR: [[u64; 5]; 3] = [[16, 0, 48, 0, 36], [2, 14, 40, 30, 14], [0, 0, 80, 0, 20]];

    #[test]
    fn a_step_on_its_bar_passes_at_most_alpha_of_the_time() {
        for chances in ON_THE_BAR {
            assert_eq!(score(&chances), 0.6);
            let passes = rate(&test(0.6, None, 1), chances, Finding::Clears);
            println!("{chances:?} passes {passes}");
            assert!((0.005..=0.05).contains(&passes), "{chances:?} passes {passes}");
        }
    }

    #[test]
    fn a_step_on_its_ceiling_passes_at_most_alpha_of_the_time() {
        let passes = rate(&test(0.4, Some(0.6), 1), ON_THE_BAR[0], Finding::Clears);
        assert!((0.005..=0.05).contains(&passes), "{passes}");
    }

    #[test]
    fn the_steps_of_a_ladder_share_beta() {
        let fails = rate(&test(0.6, None, 4), ON_THE_BAR[0], Finding::TooFlat);
        assert!(fails > 0.0 && fails <= 0.05 / 4.0, "{fails}");
    }

    #[test]
    fn all_pairings_share_beta_and_only_the_steps_have_a_ceiling() {
        let rule = Rule::Sequential { beta: 0.05, min_games: 0 };
        let bar = Bar { opponents: Opponents::All, ..bar(0.6, Some(0.8), rule) };
        let pairings: Vec<[usize; 2]> = bar.opponents.pairings(4).collect();
        assert_eq!(pairings, [[1, 0], [2, 1], [3, 2], [2, 0], [3, 1], [3, 0]]);
        let judge = |apart, pairs| Test::between(bar, 3, apart, 5).judge(&pairs, false);
        assert_eq!(judge(1, [0, 0, 0, 0, 60]), Some(Finding::TooSteep));
        assert_eq!(judge(2, [0, 0, 0, 0, 60]), Some(Finding::Clears));
        // Six bars and three ceilings: a fail takes an e-value of 9 / 0.05.
        for even in 1..200 {
            let pairs = [0, 0, even, 0, 0];
            let is_enough = Bet::below(0.6, 5).ln_wealth(&pairs) >= log(180.0);
            assert!([1, 3].iter().all(|&apart| judge(apart, pairs).is_some() == is_enough));
        }
    }

    #[test]
    fn a_step_far_from_its_limits_gets_the_right_finding() {
        let seventy = [9, 0, 42, 0, 49];
        assert!(rate(&test(0.6, None, 1), seventy, Finding::Clears) > 0.99);
        assert!(rate(&test(0.8, None, 1), seventy, Finding::TooFlat) > 0.99);
        assert!(rate(&test(0.5, Some(0.6), 1), seventy, Finding::TooSteep) > 0.95);
    }

    #[test]
    fn the_estimate_is_where_the_same_results_decide() {
        assert_eq!(test(0.6, None, 1).games_to_decide(&[0, 0, 0, 0, 2]), Some(18));
        assert_eq!(test(0.6, None, 1).games_to_decide(&ON_THE_BAR[0]), None);
        assert_eq!(test(0.6, None, 1).games_to_decide(&[0; 5]), None);
    }

    #[test]
    fn the_observed_rule_waits_for_its_games_and_passes_a_score_on_the_bar() {
        let rule = Rule::Observed { games: 60 };
        let test = Test::new(bar(0.6, Some(0.9), rule), 1);
        assert_eq!(test.judge(&[0, 0, 0, 0, 29], false), None);
        assert_eq!(test.judge(&[0, 0, 0, 0, 15], true), Some(Finding::Undecided));
        assert_eq!(test.judge(&[12, 0, 0, 0, 18], true), Some(Finding::Clears));
        assert_eq!(test.judge(&[12, 0, 0, 1, 17], true), Some(Finding::TooFlat));
        assert_eq!(test.judge(&[3, 0, 0, 0, 27], true), Some(Finding::Clears));
        assert_eq!(test.judge(&[2, 1, 0, 0, 27], true), Some(Finding::TooSteep));
    }
}
