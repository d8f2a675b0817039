//! A run's results. These types are `summary.json`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::advice;
use super::tally::Tally;
use super::warnings::{self, Warning};
use crate::plan::Plan;
use crate::stats::bar::{self, Bar, Finding};
use crate::stats::ratings::{self, Meeting};
use crate::stats::{self, Pairs, Verdict, elo};

/// The format of `summary.json`.
const FORMAT: u64 = 1;

/// The results of a run. It serializes as `summary.json`, and displays as the terminal's report.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    format: u64,
    pub(crate) name: String,
    pub(crate) game: String,
    pub(crate) seed: u64,
    pub(crate) bar: Option<Bar>,
    /// Whether every pairing has been played to its end.
    pub finished: bool,
    /// The ladder's verdict, or `None` if a step has none.
    pub verdict: Option<Verdict>,
    /// The rungs, weakest first.
    pub players: Vec<PlayerSummary>,
    /// The steps, weakest first.
    pub pairings: Vec<PairingSummary>,
    /// Why a figure may be doubtful.
    pub warnings: Vec<Warning>,
}

/// One rung.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PlayerSummary {
    /// Its name.
    pub name: String,
    /// Its budget.
    pub nodes: Option<u64>,
    /// Its rating, the lowest rung's being 0.
    pub elo: f64,
    /// Half of the rating's 95% interval.
    pub elo_error: f64,
    /// Whether the rating hangs on a clean sweep, so that the true gap may be any amount wider.
    pub elo_is_bound: bool,
    /// The median of the depths that its searches finished.
    pub median_depth: Option<u32>,
}

/// One step, from the side of `a`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PairingSummary {
    /// The name of the rung that should be the stronger.
    pub a: String,
    /// The name of the rung below it.
    pub b: String,
    /// The games that `a` won.
    pub wins: u64,
    /// The games that `a` lost.
    pub losses: u64,
    /// The games drawn.
    pub draws: u64,
    /// The games that a player's fault ended.
    pub forfeits: u64,
    /// The games left out because they repeated an earlier pair move for move.
    pub repeated_games: u64,
    /// The score and what follows from it.
    #[serde(flatten)]
    pub figures: Figures,
    /// The step's verdict, or `None` if it is unfinished, has no bar or had too many forfeits.
    pub verdict: Option<Verdict>,
    /// What to do next about a step that did not pass.
    pub advice: Option<String>,
    /// How many games ended in each way.
    pub endings: BTreeMap<String, u64>,
}

/// What follows from the counts of pairs alone.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// The games that count.
    pub games: u64,
    /// How many pairs scored 0, 1/4, 1/2, 3/4 and 1.
    pub pairs: [u64; 5],
    /// The share of the points.
    pub score: f64,
    /// A one-sided bound: the true score is under it with probability at most alpha.
    pub lower: f64,
    /// The like bound from above.
    pub upper: f64,
    /// The Elo difference. It stops at about 1,200 either way, which is what a clean sweep shows.
    pub elo: f64,
    /// Half of the Elo difference's 95% interval.
    pub elo_error: f64,
}

impl Figures {
    pub(crate) fn new(pairs: &Pairs, alpha: f64) -> Self {
        let ((lower, upper), estimate) = (bar::bounds(pairs, alpha), elo::estimate(pairs));
        Self {
            games: stats::games(pairs),
            pairs: *pairs,
            score: stats::score(pairs),
            lower,
            upper,
            elo: estimate.elo,
            elo_error: estimate.error,
        }
    }
}

impl Summary {
    pub(crate) fn new(plan: &Plan, tallies: &[Tally]) -> Self {
        let declared = &plan.declaration;
        let pairings: Vec<PairingSummary> =
            tallies.iter().enumerate().map(|(index, tally)| pairing(plan, index, tally)).collect();
        let verdicts: Option<Vec<Verdict>> = pairings.iter().map(|step| step.verdict).collect();
        let worst = |verdicts: Vec<Verdict>| {
            let worse = [Verdict::Fail, Verdict::Inconclusive];
            worse.into_iter().find(|worse| verdicts.contains(worse)).unwrap_or(Verdict::Pass)
        };
        Self {
            format: FORMAT,
            name: plan.name.clone(),
            game: declared.game.clone(),
            seed: declared.seed,
            bar: declared.bar,
            finished: tallies.iter().all(|tally| tally.end.is_some()),
            verdict: verdicts.map(worst),
            players: players(plan, tallies),
            warnings: warnings::all(plan, tallies, &pairings),
            pairings,
        }
    }

    /// Whether forfeits have kept a step from its verdict.
    pub(crate) fn is_broken(&self) -> bool {
        self.warnings.iter().any(|warning| warning.code == warnings::TOO_MANY_FORFEITS)
    }
}

fn pairing(plan: &Plan, index: usize, tally: &Tally) -> PairingSummary {
    let [a, b] = plan.declaration.names(index).map(String::from);
    let [losses, draws, wins] = tally.results;
    let figures =
        Figures::new(&tally.pairs, plan.declaration.bar.map_or(bar::DEFAULT_RISK, |bar| bar.alpha));
    PairingSummary {
        a,
        b,
        wins,
        losses,
        draws,
        forfeits: tally.forfeits,
        repeated_games: tally.repeated_games(),
        verdict: tally.finding().map(Finding::verdict),
        advice: advice::for_step(plan, index, tally, &figures),
        figures,
        endings: tally.endings.clone(),
    }
}

fn players(plan: &Plan, tallies: &[Tally]) -> Vec<PlayerSummary> {
    let declared = &plan.declaration;
    let mut depths = vec![BTreeMap::<u32, u64>::new(); declared.players.len()];
    let mut meetings = Vec::new();
    for (pairing, tally) in declared.pairings.iter().zip(tallies) {
        meetings.push(Meeting { a: pairing.a, b: pairing.b, pairs: tally.pairs });
        for (player, effort) in pairing.seated(0).into_iter().zip(&tally.effort) {
            for (&depth, searches) in &effort.depths {
                *depths[player].entry(depth).or_default() += searches;
            }
        }
    }
    let ratings = ratings::fit(declared.players.len(), &meetings);
    let rows = declared.players.iter().zip(ratings).zip(depths);
    rows.map(|((player, rating), depths)| PlayerSummary {
        name: player.name.clone(),
        nodes: player.strength.limits.nodes,
        elo: to_hundredths(rating.elo),
        elo_error: to_hundredths(rating.error),
        elo_is_bound: rating.is_bound,
        median_depth: median(&depths),
    })
    .collect()
}

/// The fit's last digits depend on the processor's matrix instructions; the outputs must not.
fn to_hundredths(elo: f64) -> f64 {
    (elo * 100.0).round() / 100.0 + 0.0
}

fn median(counts: &BTreeMap<u32, u64>) -> Option<u32> {
    let (total, mut passed) = (counts.values().sum::<u64>(), 0);
    counts.iter().find_map(|(&value, count)| {
        passed += count;
        (2 * passed >= total).then_some(value)
    })
}
