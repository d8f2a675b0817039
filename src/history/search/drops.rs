//! The search for the commits that lost strength.

use std::collections::BTreeSet;

use super::evidence::{Batch, Evidence, Matchup, Measurement};
pub use super::posterior::Gap;
use super::posterior::Posterior;

/// The draws from the posterior that choose a batch.
const QUICK_DRAWS: usize = 400;

/// The draws on which an answer rests.
const CAREFUL_DRAWS: usize = 6000;

/// A batch has this many pairs, or a share of all pairs so far if that is more. It depends on no
/// count of threads, so neither does the answer.
const MIN_BATCH_PAIRS: u64 = 16;
const BATCHES_TO_DOUBLE: u64 = 24;

/// A commit that is this likely to be a drop plays its parent.
const CHANCE_OF_SUSPECT: f64 = 0.4;

/// A drop's own games against its parent must show a loss of this many standard errors, whatever the
/// other matches imply. That is the one-sided 95% level.
const MIN_DIRECT_ERRORS: f64 = 1.645;

/// The answer that there is no drop at all may take only this share of the risk that the goal allows.
/// A gain can hide a drop, and someone who searches has more reason to expect one than the prior has.
const SHARE_OF_RISK_FOR_NONE: f64 = 1.0 / 3.0;

/// A loss that no one commit explains is reported if the match of the range's ends shows it by this
/// many standard errors.
const MIN_DRIFT_ERRORS: f64 = 3.0;

/// How much a match's whole uncertainty counts, beside the part that is about the place of a drop.
const WEIGHT_OF_ALL_VARIANCE: f64 = 0.05;

/// In choosing a match, a loss counts as this many Elo at most. A few draws of a huge one would
/// otherwise decide.
const MAX_LOSS: f64 = 100.0;

/// A match across a drop of more Elo than this is nearly a sweep, whatever else lies between its commits.
const LOPSIDED_LOSS: f64 = 200.0;

/// A match is worth this much less for each of its commits that would have to be built.
const WORTH_WITH_BUILD: f64 = 0.9;

/// What the search is to find out.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The probability that an answer must have.
    pub confidence: f64,
    /// The smallest loss of Elo that must not be missed.
    pub min_drop: f64,
}

impl Default for Goal {
    fn default() -> Self {
        Self { confidence: 0.95, min_drop: 10.0 }
    }
}

impl Goal {
    /// The loss that a commit must be shown to have, to be named. Were it `min_drop` itself, no number
    /// of games would decide on a loss of just that size.
    pub fn least_named_loss(self) -> f64 {
        self.min_drop / 2.0
    }
}

/// A place where strength may have been lost.
#[derive(Clone, Copy, Debug)]
pub struct Suspect {
    /// The loss is in a commit after the older of these, up to the newer.
    pub ends: Matchup,
    /// The probability that it lost more than [`Goal::least_named_loss`].
    pub chance: f64,
    pub change: Gap,
    /// Whether the commits after it have gained most of the loss back.
    pub is_regained: bool,
}

/// What the games so far show.
#[derive(Clone, Debug)]
pub struct Findings {
    /// The drops that are as sure as the goal asks, oldest first.
    pub drops: Vec<Suspect>,
    /// The likeliest place of any other drop.
    pub suspect: Option<Suspect>,
    /// The size from which a drop outside `drops` counts for `chance_of_other`.
    pub other_size: f64,
    pub chance_of_other: f64,
    /// Whether the last commit has been shown to be weaker than the first.
    pub has_net_loss: bool,
    /// Whether the goal is met.
    pub is_settled: bool,
    /// Some commits, the first and the last playable ones among them, each with its Elo over the first.
    pub levels: Vec<(usize, Gap)>,
}

/// The findings so far, and the batch that would add most to them.
pub struct Assessment {
    pub findings: Findings,
    /// `None` if the goal is met, or no match has openings left.
    pub next: Option<Batch>,
}

/// Assesses `evidence`, in which at least two commits must be playable.
pub fn assess(evidence: &Evidence, goal: Goal) -> Assessment {
    let quick = DropSearch::new(evidence, goal, QUICK_DRAWS).assess();
    if quick.next.is_some() { quick } else { assess_carefully(evidence, goal) }
}

/// As [`assess`], with probabilities that are exact enough to be reported.
pub fn assess_carefully(evidence: &Evidence, goal: Goal) -> Assessment {
    DropSearch::new(evidence, goal, CAREFUL_DRAWS).assess()
}

struct DropSearch<'a> {
    evidence: &'a Evidence,
    goal: Goal,
    posterior: Posterior,
    /// For each stretch, the probability that it has a drop.
    chances: Vec<f64>,
    /// The stretches that are known to have a drop.
    found: Vec<usize>,
    /// What the games of the last commit against the first show, if they have played.
    net_change: Option<Measurement>,
}

impl<'a> DropSearch<'a> {
    fn new(evidence: &'a Evidence, goal: Goal, draws: usize) -> Self {
        let posterior = Posterior::new(evidence, draws);
        let chances = posterior.chances_of_drop(goal.least_named_loss());
        let measurements = evidence.measurements();

        let mut found = Vec::new();
        for (index, stretch) in posterior.stretches.iter().enumerate() {
            let shows_loss = |direct: &Measurement| {
                direct.matchup == stretch.ends
                    && direct.elo < -MIN_DIRECT_ERRORS * direct.sampling_variance.sqrt()
            };
            let is_sure = stretch.is_indivisible && chances[index] >= goal.confidence;
            if is_sure && measurements.iter().any(shows_loss) {
                found.push(index);
            }
        }
        let ends = posterior.ends();
        let net_change = measurements.into_iter().find(|direct| direct.matchup == ends);
        Self { evidence, goal, posterior, chances, found, net_change }
    }

    fn has_net_loss(&self) -> bool {
        self.net_change
            .is_some_and(|net| net.elo < -MIN_DRIFT_ERRORS * net.sampling_variance.sqrt())
    }

    /// Whether the match of the range's ends passes an SPRT of the smallest drop against no change.
    /// The posterior alone would deny a drop too soon, since its prior doubts that there is any.
    fn has_no_net_loss(&self) -> bool {
        let Goal { confidence, min_drop } = self.goal;
        let llr = |net: Measurement| (net.elo + min_drop / 2.0) * min_drop / net.sampling_variance;
        self.net_change.is_some_and(|net| llr(net) >= libm::log(confidence / (1.0 - confidence)))
    }

    fn assess(&self) -> Assessment {
        let findings = self.findings();
        if findings.is_settled {
            return Assessment { findings, next: None };
        }
        let pairs = MIN_BATCH_PAIRS.max(self.evidence.pairs() / BATCHES_TO_DOUBLE);
        // The ends play first, which shows at once if either cannot.
        let ends = self.posterior.ends();
        let of_ends = self.evidence.results(ends);
        let matchup = if let Some(part) = self.unseen_part() {
            Some(part)
        } else if of_ends.played() == 0 || self.is_posterior_sure(findings.chance_of_other) {
            (!of_ends.is_exhausted).then_some(ends)
        } else {
            self.direct_test().or_else(|| self.most_informative())
        };
        Assessment { findings, next: matchup.map(|matchup| Batch { matchup, pairs }) }
    }

    /// A part of the range beside a lopsided drop, whose own ends have not played. The matches across
    /// that drop say nothing of it.
    fn unseen_part(&self) -> Option<Matchup> {
        let is_lopsided = |&at: &usize| self.posterior.gap(at, at + 1).mean < -LOPSIDED_LOSS;
        if !self.found.iter().any(is_lopsided) {
            return None;
        }
        let cuts = &self.posterior.cuts;
        let firsts = [0].into_iter().chain(self.found.iter().map(|at| at + 1));
        let lasts = self.found.iter().copied().chain([cuts.len() - 1]);
        let mut parts = firsts
            .zip(lasts)
            .map(|(first, last)| Matchup { older: cuts[first], newer: cuts[last] });
        parts.find(|&part| part.older < part.newer && self.evidence.results(part).played() == 0)
    }

    fn findings(&self) -> Findings {
        let drops: Vec<Suspect> = self.found.iter().map(|&index| self.suspect(index)).collect();
        let suspect = self.likeliest_other().map(|index| self.suspect(index));

        // To rule out a small drop takes far more games than to find a large one.
        let smallest_loss = drops.iter().map(|drop| -drop.change.mean).reduce(f64::min);
        let other_size = match smallest_loss {
            Some(loss) => (2.0 * self.goal.min_drop).max((loss / 4.0).round()),
            None => self.goal.min_drop,
        };
        let chance_of_other = self.posterior.chance_of_other_drop(other_size, &self.found);
        let has_answer = !drops.is_empty() || self.has_net_loss() || self.has_no_net_loss();
        // Stored games may show a drop, and yet say nothing of the commits that have come since.
        let have_ends_played = self.evidence.results(self.posterior.ends()).played() > 0;

        let cuts = self.posterior.cuts.iter().enumerate();
        Findings {
            drops,
            suspect,
            other_size,
            chance_of_other,
            has_net_loss: self.has_net_loss(),
            is_settled: has_answer
                && have_ends_played
                && self.unseen_part().is_none()
                && self.is_posterior_sure(chance_of_other),
            levels: cuts.map(|(cut, &commit)| (commit, self.posterior.gap(0, cut))).collect(),
        }
    }

    /// Whether a drop besides the known ones is unlikely enough for the search to end.
    fn is_posterior_sure(&self, chance_of_other: f64) -> bool {
        let risk = 1.0 - self.goal.confidence;
        chance_of_other <= if self.found.is_empty() { SHARE_OF_RISK_FOR_NONE * risk } else { risk }
    }

    fn suspect(&self, stretch: usize) -> Suspect {
        let change = self.posterior.gap(stretch, stretch + 1);
        let afterwards = self.posterior.gap(stretch + 1, self.posterior.stretches.len());
        Suspect {
            ends: self.posterior.stretches[stretch].ends,
            chance: self.chances[stretch],
            change,
            is_regained: afterwards.mean > -0.75 * change.mean,
        }
    }

    /// The stretch that is likeliest to have a drop, of those that are not known to.
    fn likeliest_other(&self) -> Option<usize> {
        let others = (0..self.chances.len()).filter(|index| !self.found.contains(index));
        others.max_by(|&one, &other| self.chances[one].total_cmp(&self.chances[other]))
    }

    /// The match of the likeliest suspect against its parent, if it is likely enough. That match
    /// weighs it against all other explanations at once.
    fn direct_test(&self) -> Option<Matchup> {
        let index = self.likeliest_other()?;
        let stretch = self.posterior.stretches[index];
        let is_ripe = stretch.is_indivisible && self.chances[index] >= CHANCE_OF_SUSPECT;
        (is_ripe && !self.evidence.results(stretch.ends).is_exhausted).then_some(stretch.ends)
    }

    /// The match whose result is least certain for its noise, which makes it the one with the most
    /// information. A match across a known drop would mostly measure that drop again.
    fn most_informative(&self) -> Option<Matchup> {
        let played = self.evidence.played();
        let cuts = self.posterior.cuts.len();
        let mut losses = self.posterior.squared_losses(MAX_LOSS);
        for &known in &self.found {
            losses[known] = 0.0;
        }
        let all_losses = losses.iter().sum::<f64>().max(f64::MIN_POSITIVE);

        let mut best = None;
        let mut best_worth = -1.0;
        for older in 0..cuts {
            for newer in (older + 1..cuts).take_while(|newer| !self.found.contains(&(newer - 1))) {
                let matchup = Matchup {
                    older: self.posterior.cuts[older],
                    newer: self.posterior.cuts[newer],
                };
                let Some(weight) = self.weight(matchup, &played) else { continue };
                let inside: f64 = losses[older..newer].iter().sum();
                let of_all = self.posterior.gap(older, newer).variance;
                let mut of_place = inside * (1.0 - inside / all_losses);
                // Mirrored pairs give a match so much weight that it would be chosen for ever, even
                // once its gap is known.
                if self.evidence.results(matchup).mirrored > 0 {
                    of_place = of_place.min(of_all);
                }
                let worth = weight * (of_place + WEIGHT_OF_ALL_VARIANCE * of_all);
                if worth > best_worth {
                    best = Some(matchup);
                    best_worth = worth;
                }
            }
        }
        best
    }

    /// What a pair of a matchup is worth, where one between any two commits that have `played` is
    /// worth 1. `None` if its openings have run out.
    fn weight(&self, matchup: Matchup, played: &BTreeSet<usize>) -> Option<f64> {
        // The pairs with different moves that a match is assumed to have, before it has any.
        const PRIOR_PAIRS: u64 = 4;

        let results = self.evidence.results(matchup);
        if results.is_exhausted {
            return None;
        }
        let mut weight =
            (results.pairs + PRIOR_PAIRS) as f64 / (results.differing() + PRIOR_PAIRS) as f64;
        for commit in [matchup.older, matchup.newer] {
            if !played.contains(&commit) {
                weight *= WORTH_WITH_BUILD;
            }
        }
        Some(weight)
    }
}
