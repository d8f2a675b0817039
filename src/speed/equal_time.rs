//! Finds the budget at which the candidate takes as long as the baseline.
//!
//! Only CPU time is compared, and never the nodes that an engine reports. Two versions may count
//! differently, finish an iteration past their limit, or look at the limit only now and then. So a
//! budget is not computed once: it is tried, corrected and tried again. A last measurement then says
//! how unequal the times still are. It has new positions, so choosing the budget cannot flatter it.

use std::time::{Duration, Instant};

use serde_json::json;

use super::block::{Block, BlockTimer};
use super::verdict::{self, MAX_SLEEP};
use super::{CpuRota, MIN_BLOCKS, on_own_thread, system};
use crate::analysis::Gate;
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::Limits;
use crate::option::{EQUAL_TIME, FRESH, SPEED_TIME};
use crate::spec::RunSpec;
use crate::stats::Verdict;
use crate::stats::elo::rounded;
use crate::stats::sprt::{ELO_PER_DOUBLING, EqualTime};
use crate::stats::stopping_rule::StoppingRule;
use crate::text::number::{counted, grouped};

/// A measurement ends at this standard error, which is worth about one Elo at most.
const TARGET_ERROR: f64 = 0.0015;

/// A measurement is not taken to have reached its target in less time than this, so that its
/// positions come from several games.
const MIN_TIME: Duration = Duration::from_secs(3);

/// A trial of a budget ends early if the times differ by this many standard errors.
const PLAINLY_UNEQUAL: f64 = 6.0;

/// A budget is kept if the times differ by less than this many standard errors.
const NOT_SHOWN_UNEQUAL: f64 = 2.0;

const MAX_TRIALS: usize = 12;

/// How many trials a budget that is plainly wrong gets even when their time is up, as on a busy machine.
/// Playing with it would waste far more.
const TRIALS_OVER_TIME: u64 = 4;

/// The most by which the declared budget is multiplied or divided.
const MAX_FACTOR: f64 = 100.0;

/// The least that the logarithm of the time is taken to grow with that of the budget. It is under 1
/// where part of a move's time is a fixed cost.
const MIN_ELASTICITY: f64 = 0.25;

/// Neighbouring blocks share a game, and may be alike. The means of this many runs of blocks show that.
const BATCHES: usize = 10;

/// How far a measurement has come.
pub struct Reading {
    pub nodes: u64,
    pub time_ratio: f64,
    pub error: f64,
    pub elapsed: Duration,
}

/// The check of a candidate whose nodes are to be scaled.
pub struct Equalizer<'a> {
    spec: &'a RunSpec,
    /// The candidate and the baseline, as indices into the spec's players.
    players: [usize; 2],
    declared_nodes: u64,
    time_limit: Duration,
}

/// The logarithm of the candidate's CPU time over the baseline's.
#[derive(Clone, Copy)]
struct Estimate {
    mean: f64,
    error: f64,
}

impl Estimate {
    fn of(log_ratios: &[f64]) -> Self {
        let batch_means: Vec<f64> = (0..BATCHES)
            .map(|batch| {
                batch * log_ratios.len() / BATCHES..(batch + 1) * log_ratios.len() / BATCHES
            })
            .map(|batch| mean(&log_ratios[batch]))
            .collect();
        let error = standard_error(log_ratios).max(standard_error(&batch_means));
        Self { mean: mean(log_ratios), error }
    }

    fn exceeds(self, errors: f64) -> bool {
        self.mean.abs() > errors * self.error
    }
}

fn mean(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}

/// The standard deviation of the mean under Student's t, which allows for having few `samples`.
fn standard_error(samples: &[f64]) -> f64 {
    let count = samples.len() as f64;
    let mean = mean(samples);
    let squares: f64 = samples.iter().map(|sample| (sample - mean) * (sample - mean)).sum();
    (squares / (count * (count - 3.0))).sqrt()
}

/// One budget, and the time that it took.
#[derive(Clone, Copy)]
struct Trial {
    nodes: u64,
    estimate: Estimate,
}

impl Trial {
    /// The budget that should take equal time, given this trial and the one `before`.
    fn correction(self, before: Option<Self>) -> f64 {
        let elasticity = before.map_or(1.0, |before| {
            let step = libm::log(self.nodes as f64 / before.nodes as f64);
            let noise = self.estimate.error.hypot(before.estimate.error);
            if step.abs() < PLAINLY_UNEQUAL * noise {
                return 1.0;
            }
            ((self.estimate.mean - before.estimate.mean) / step).max(MIN_ELASTICITY)
        });
        self.nodes as f64 * libm::exp(-self.estimate.mean / elasticity)
    }
}

/// Tries budgets, from the `declared` one on, until one takes equal time. `measure` gives `None` once
/// the time for trials is up.
fn find_budget(
    declared: u64,
    mut measure: impl FnMut(u64) -> Result<Option<Estimate>>,
) -> Result<u64> {
    let least = (declared as f64 / MAX_FACTOR).max(1.0);
    let most = declared as f64 * MAX_FACTOR;
    let mut nodes = declared;
    let mut trials: Vec<Trial> = Vec::new();
    while trials.len() < MAX_TRIALS {
        let Some(estimate) = measure(nodes)? else { break };
        if !estimate.exceeds(NOT_SHOWN_UNEQUAL) {
            return Ok(nodes);
        }
        let trial = Trial { nodes, estimate };
        nodes = trial.correction(trials.last().copied()).clamp(least, most).round() as u64;
        trials.push(trial);
        if nodes == trial.nodes {
            break;
        }
    }

    // The last correction is untried. It is trusted only if the trials were closing in.
    let distance = |trial: &&Trial| trial.estimate.mean.abs();
    let best = trials.iter().min_by(|one, other| distance(one).total_cmp(&distance(other)));
    let is_closing_in = |best: &Trial| trials.last().is_some_and(|last| last.nodes == best.nodes);
    Ok(match best {
        Some(best) if trials.len() == MAX_TRIALS || !is_closing_in(best) => best.nodes,
        _ => nodes,
    })
}

impl<'a> Equalizer<'a> {
    pub fn new(spec: &'a RunSpec, time_limit: Duration) -> Result<Self> {
        let refuse = |why: &str, help: &str| Error::input(format!("{EQUAL_TIME} {why}")).help(help);
        if spec.driver().is_some() {
            let help = "time the driver's two builds yourself, and give each its own `nodes`";
            return Err(refuse("cannot time the two sides of one driver", help));
        }
        let [pairing] = spec.pairings[..] else {
            let help = "a level keeps its nodes whatever its speed: check the ladder without it";
            return Err(refuse("is for two players, and not for a ladder", help));
        };
        let players = pairing.players();
        let [candidate, baseline] = players.map(|player| &spec.players[player]);
        if [candidate, baseline].iter().flat_map(|side| side.engine()).any(|of| of.timing.is_some())
        {
            let help = "remove the clock and give both `nodes`, or remove the flag";
            return Err(refuse(
                "is for games without a clock, since those with one have equal time",
                help,
            ));
        }
        let has_limit = baseline.strength.limits != Limits::default();
        let Some(declared_nodes) = candidate.strength.limits.nodes.filter(|_| has_limit) else {
            return Err(refuse("scales the candidate's nodes", "give both players `nodes`"));
        };
        system::check_supported()?;
        Ok(Self { spec, players, declared_nodes, time_limit })
    }

    /// The spec with this measurement, and with the candidate's budget scaled by it.
    pub fn apply(&self, equal_time: EqualTime) -> RunSpec {
        let mut spec = self.with_nodes(equal_time.nodes);
        if let Some(StoppingRule::Sprt(sprt)) = &mut spec.stopping_rule {
            sprt.equal_time = Some(EqualTime { declared_nodes: self.declared_nodes, ..equal_time });
        }
        spec
    }

    /// What stands for the measurement if a player fails during it.
    pub fn unmeasured(&self) -> EqualTime {
        EqualTime::unmeasured(self.declared_nodes)
    }

    fn with_nodes(&self, nodes: u64) -> RunSpec {
        let mut spec = self.spec.clone();
        spec.players[self.players[0]].strength.limits.nodes = Some(nodes);
        spec
    }

    /// Measures for about the time limit at most, of which the trials get half. A player's fault is an error of
    /// the kind `Broken`.
    pub fn measure(
        &self,
        cancel: &Cancellation,
        observe: &(dyn Fn(Reading) + Sync),
    ) -> Result<EqualTime> {
        on_own_thread(|| {
            let began = Instant::now();
            let mut timing = Timing { equalizer: self, cancel, observe, began, rounds: 0 };
            let end_of_trials = self.time_limit / 2;
            let is_plainly_unequal = |estimate: Estimate| estimate.exceeds(PLAINLY_UNEQUAL);
            let mut latest = None;
            let nodes = find_budget(self.declared_nodes, |nodes| {
                let may_overrun =
                    timing.rounds < TRIALS_OVER_TIME && latest.is_none_or(is_plainly_unequal);
                if began.elapsed() >= end_of_trials && !may_overrun {
                    return Ok(None);
                }
                let (estimate, _) = timing.time(nodes, end_of_trials, is_plainly_unequal)?;
                latest = Some(estimate);
                Ok(latest)
            })?;

            let deadline = self.time_limit.max(began.elapsed() + self.time_limit / 2);
            let (estimate, blocks) = timing.time(nodes, deadline, |_| false)?;
            // Sleep may be work that is done out of sight, so any difference in it adds to the error.
            let [own_sleep, other_sleep] = verdict::sleep_shares(&blocks);
            Ok(EqualTime {
                declared_nodes: self.declared_nodes,
                nodes,
                time_ratio: rounded(libm::exp(estimate.mean), 6).max(1e-6),
                error: rounded(estimate.error.hypot(own_sleep - other_sleep), 6),
                positions: blocks.iter().map(|block| block.positions).sum(),
                blocks: blocks.len() as u64,
            })
        })
    }
}

/// A measurement in progress.
struct Timing<'a> {
    equalizer: &'a Equalizer<'a>,
    cancel: &'a Cancellation,
    observe: &'a (dyn Fn(Reading) + Sync),
    began: Instant,
    /// How many budgets have been timed.
    rounds: u64,
}

impl Timing<'_> {
    /// Times the candidate with these `nodes` until the estimate is precise, or `is_enough`, or the whole
    /// measurement has lasted until `deadline`.
    fn time(
        &mut self,
        nodes: u64,
        deadline: Duration,
        is_enough: impl Fn(Estimate) -> bool,
    ) -> Result<(Estimate, Vec<Block>)> {
        let players = self.equalizer.players;
        let mut spec = self.equalizer.with_nodes(nodes);
        spec.seed = spec.seed.wrapping_add(self.rounds);
        self.rounds += 1;

        let round_began = Instant::now();
        let rota = CpuRota::new(&spec)?;
        let mut timer = BlockTimer::new(&spec, players, self.cancel);
        let mut blocks = Vec::new();
        let mut log_ratios = Vec::new();
        loop {
            rota.pin_for(blocks.len())?;
            let block = timer.time_block()?;
            log_ratios.push(verdict::log_ratio(&block, false));
            blocks.push(block);
            if blocks.len() < MIN_BLOCKS.max(BATCHES) {
                continue;
            }

            let estimate = Estimate::of(&log_ratios);
            let elapsed = self.began.elapsed();
            let time_ratio = libm::exp(estimate.mean);
            (self.observe)(Reading { nodes, time_ratio, error: estimate.error, elapsed });

            let is_precise = estimate.error <= TARGET_ERROR && round_began.elapsed() >= MIN_TIME;
            let is_idle = verdict::sleep_shares(&blocks).iter().any(|&share| share > MAX_SLEEP);
            if verdict::cannot_be_timed(&blocks) || is_idle && elapsed >= self.equalizer.time_limit
            {
                let names = players.map(|player| spec.players[player].name.as_str());
                let explanation = verdict::explain_unseen_work(names, &blocks);
                return Err(Error::input("the speed cannot be measured").help(explanation));
            }
            if !is_idle && (is_precise || is_enough(estimate) || elapsed >= deadline) {
                return Ok((estimate, blocks));
            }
        }
    }
}

/// The section of the reports on the measurement of `spec`, if it has one. It judges nothing, since the
/// games have taken the speed in.
pub fn gate(spec: &RunSpec) -> Option<Gate> {
    let equal_time = spec.sprt()?.equal_time?;
    let [candidate, baseline] = spec.names(0);
    let gate = Gate {
        name: "speed".to_owned(),
        title: "Speed".to_owned(),
        verdict: Verdict::Inconclusive,
        finding: "the speed could not be measured".to_owned(),
        details: vec![format!("A player failed while it was timed. {FRESH} measures again.")],
        columns: Vec::new(),
        rows: Vec::new(),
        warnings: Vec::new(),
        figures: json!({ "candidate": candidate, "baseline": baseline, "ratio": null }),
    };
    if !equal_time.is_measured() {
        return Some(gate);
    }

    let EqualTime { declared_nodes, nodes, time_ratio, positions, blocks, .. } = equal_time;
    let ratio = rounded(equal_time.ratio(), 6);
    let [lower, upper] = equal_time.ratio_bounds().map(|bound| rounded(bound, 6));
    let elo_bias = rounded(equal_time.elo_bias(), 2);
    let elo_error = rounded(equal_time.elo_error(), 2);
    let measured = format!(
        "Unscaled, `{candidate}` takes {ratio:.4} times the CPU time of `{baseline}`, if its time is in \
         proportion to its nodes. The 95% interval, from {}, is {lower:.4} to {upper:.4}.",
        counted(positions, "position"),
    );
    let allowed_for = format!(
        "With the nodes that it played with, it takes {time_ratio:.4} times as long. At up to \
         {ELO_PER_DOUBLING} Elo for twice the time, that may add {elo_bias:+.1} Elo, with a standard \
         error of {elo_error:.1}. The LLR allows for both. A larger {SPEED_TIME} makes them smaller."
    );
    Some(Gate {
        verdict: Verdict::Pass,
        finding: format!(
            "the candidate's {} nodes became {}, for equal time",
            grouped(declared_nodes),
            grouped(nodes)
        ),
        details: vec![measured, allowed_for],
        figures: json!({
            "candidate": candidate,
            "baseline": baseline,
            "ratio": ratio,
            "lower": lower,
            "upper": upper,
            "nodes": nodes,
            "elo_bias": elo_bias,
            "elo_error": elo_error,
            "positions": positions,
            "blocks": blocks,
        }),
        ..gate
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The budget that is found for a candidate whose `time` over the baseline's is known exactly, and
    /// how many trials that takes.
    fn found(time: impl Fn(f64) -> f64) -> (u64, usize) {
        let mut trials = 0;
        let nodes = find_budget(5000, |nodes| {
            trials += 1;
            Ok(Some(Estimate { mean: time(nodes as f64).ln(), error: 0.001 }))
        });
        (nodes.unwrap(), trials)
    }

    #[test]
    fn the_budget_takes_equal_time_however_the_engine_counts() {
        assert_eq!(found(|nodes| 1.001 * nodes / 5000.0), (5000, 1));
        assert_eq!(found(|nodes| 1.05 * nodes / 5000.0), (4762, 2));
        // The same search, which counts each node twice.
        assert_eq!(found(|nodes| nodes / 2.0 / 5000.0), (10_000, 2));

        let with_fixed_cost = |nodes: f64| (5000.0 + 1.5 * nodes) / 10_000.0;
        let (nodes, trials) = found(with_fixed_cost);
        assert!((with_fixed_cost(nodes as f64) - 1.0).abs() < 0.002 && trials <= 4, "{nodes}");
    }

    #[test]
    fn an_engine_that_cannot_take_equal_time_gets_the_nearest_budget_that_was_tried() {
        let in_steps = |nodes: f64| 1.05 * (nodes / 2048.0).ceil() / 3.0;
        assert_eq!(in_steps(found(in_steps).0 as f64), 1.05);
        assert_eq!(found(|_| 1.05).0, 5000);
    }

    #[test]
    fn blocks_that_are_alike_in_runs_have_the_error_of_their_runs() {
        let alternating: Vec<f64> = (0..1000).map(|block| f64::from(block % 2)).collect();
        let in_runs: Vec<f64> = (0..1000).map(|block| f64::from(block / 100 % 2)).collect();
        assert!((Estimate::of(&alternating).error - 0.0158).abs() < 1e-4);
        assert!((Estimate::of(&in_runs).error - 0.189).abs() < 1e-3);
    }
}
