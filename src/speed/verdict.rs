//! Turns the timed blocks into a ratio, its interval and a verdict.

use std::time::Duration;

use super::block::{Block, Cost};
use super::result::Speed;
use crate::stats::{Verdict, sequential_t};

/// A player that sleeps for more than this share of its CPU time gets no verdict, whatever the ratio.
/// The work that it waits for may cost far more than the wait, as on a GPU or on many remote cores.
pub const MAX_SLEEP: f64 = 0.25;

/// How many samples must find a player asleep to rule out a passing hitch of the machine.
const CONVINCING_SAMPLES: u32 = 50;

/// How much sleep rules out a passing hitch where no samples can be taken.
const CONVINCING_SLEEP: Duration = Duration::from_secs(5);

/// The question that the blocks are to answer.
pub struct Comparison<'a> {
    /// The candidate's and the baseline's.
    pub names: [&'a str; 2],
    pub max_slowdown: f64,
    pub alpha: f64,
}

impl Comparison<'_> {
    pub fn judge(&self, blocks: &[Block]) -> Speed {
        let per_node = should_compare_per_node(blocks);
        let log_ratios: Vec<f64> = blocks.iter().map(|block| log_ratio(block, per_node)).collect();
        let interval = sequential_t::interval(&log_ratios, self.alpha);
        let lower = libm::exp(interval.mean - interval.radius);
        let upper = libm::exp(interval.mean + interval.radius);

        // A verdict must also hold if the sleep of the side that it favours was work.
        let [candidate_sleep, baseline_sleep] = sleep_shares(blocks);
        let with_sleep =
            self.verdict(lower / (1.0 + baseline_sleep), upper * (1.0 + candidate_sleep));
        let is_unseen = candidate_sleep.max(baseline_sleep) > MAX_SLEEP
            || with_sleep != self.verdict(lower, upper);

        let [candidate, baseline] = self.names.map(str::to_owned);
        Speed {
            candidate,
            baseline,
            ratio: libm::exp(interval.mean),
            lower,
            upper,
            alpha: self.alpha,
            max_slowdown: self.max_slowdown,
            verdict: if is_unseen { Verdict::Inconclusive } else { with_sleep },
            per_node,
            positions: blocks.iter().map(|block| block.positions).sum(),
            blocks: blocks.len() as u64,
            unseen_work: is_unseen.then(|| explain_unseen_work(self.names, blocks)),
        }
    }

    /// The verdict on a ratio that lies between `lower` and `upper`.
    fn verdict(&self, lower: f64, upper: f64) -> Verdict {
        let limit = 1.0 + self.max_slowdown;
        if upper < limit {
            Verdict::Pass
        } else if lower > limit {
            Verdict::Fail
        } else {
            Verdict::Inconclusive
        }
    }
}

/// Why the players with these `names` cannot be timed, and what to do about it.
pub fn explain_unseen_work(names: [&str; 2], blocks: &[Block]) -> String {
    let totals = total_costs(blocks);
    let mut findings = Vec::new();
    for (name, cost) in names.into_iter().zip(totals) {
        if cost.sleep_time() > Duration::ZERO {
            let sleep = sleep_per_cpu_time(cost);
            let percent = 100.0 * sleep / (1.0 + sleep);
            findings.push(format!("`{name}` was idle for {percent:.1}% of its search time"));
        }
    }
    let is_unsampled = totals.iter().any(|cost| cost.samples.are_unavailable);
    let load = if is_unsampled {
        " On this system, waiting for a core counts as idle too, so stop any other work."
    } else {
        ""
    };
    format!(
        "{}, so the CPU times leave out work. An engine is idle while it waits for a container, \
         another machine, a daemon, a GPU, the disk or a timer. Give the engine's own program as \
         `cmd`, and run rungs beside it, in the same container or on the same machine. If the \
         engine cannot search without waiting, compare the two in games on a clock instead.{load}",
        findings.join(" and "),
    )
}

/// The time that the candidate and the baseline slept during their searches, over their CPU times.
pub fn sleep_shares(blocks: &[Block]) -> [f64; 2] {
    total_costs(blocks).map(sleep_per_cpu_time)
}

/// Whether a player sleeps so much and so often that more blocks would give no verdict either.
pub fn cannot_be_timed(blocks: &[Block]) -> bool {
    total_costs(blocks).into_iter().any(|cost| {
        let is_convincing = if cost.samples.are_unavailable {
            cost.sleep_time() >= CONVINCING_SLEEP
        } else {
            cost.samples.asleep >= CONVINCING_SAMPLES
        };
        sleep_per_cpu_time(cost) > MAX_SLEEP && is_convincing
    })
}

/// The candidate's and the baseline's costs over all `blocks`.
fn total_costs(blocks: &[Block]) -> [Cost; 2] {
    let mut totals = [Cost::default(); 2];
    for block in blocks {
        for (total, cost) in totals.iter_mut().zip(block.costs) {
            *total += cost;
        }
    }
    totals
}

/// The time that a player slept during its searches, over its CPU time.
fn sleep_per_cpu_time(cost: Cost) -> f64 {
    cost.sleep_time().as_secs_f64() / cost.cpu_time.as_secs_f64().max(1e-9)
}

/// Whether both players always counted their nodes, and their searches differ.
fn should_compare_per_node(blocks: &[Block]) -> bool {
    let has_nodes =
        |block: &Block| !block.lacks_nodes && block.costs.iter().all(|cost| cost.nodes > 0);
    let nodes_differ = |block: &Block| block.costs[0].nodes != block.costs[1].nodes;
    blocks.iter().all(has_nodes) && blocks.iter().any(nodes_differ)
}

/// The logarithm of the candidate's CPU time over the baseline's.
pub fn log_ratio(block: &Block, per_node: bool) -> f64 {
    let [candidate, baseline] = block.costs.map(|cost| {
        let seconds = cost.cpu_time.as_secs_f64();
        if per_node { seconds / cost.nodes as f64 } else { seconds }
    });
    libm::log(candidate / baseline)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::speed::sleep::Samples;

    /// Searches that ran, slept and waited for a core for so many milliseconds, sampled once in each.
    fn cost(running: u32, asleep: u32, waiting: u32) -> Cost {
        let taken = running + asleep + waiting;
        Cost {
            cpu_time: Duration::from_millis(running.into()),
            wall_time: Duration::from_millis(taken.into()),
            nodes: 1,
            samples: Samples { taken, asleep, are_unavailable: false },
            ..Cost::default()
        }
    }

    /// The result of twenty such blocks, where a slowdown of 5% is allowed.
    fn judge(candidate: Cost, baseline: Cost) -> Speed {
        let block = Block { costs: [candidate, baseline], ..Block::default() };
        Comparison { names: ["new", "old"], max_slowdown: 0.05, alpha: 0.05 }
            .judge(&vec![block; 20])
    }

    #[test]
    fn waiting_for_a_core_and_sleep_too_short_to_matter_leave_the_verdict() {
        for (candidate, baseline, verdict) in [
            (cost(100, 0, 5000), cost(100, 0, 0), Verdict::Pass),
            (cost(110, 0, 0), cost(100, 0, 5000), Verdict::Fail),
            (cost(100, 2, 0), cost(100, 10, 0), Verdict::Pass),
            (cost(150, 10, 0), cost(100, 10, 0), Verdict::Fail),
        ] {
            let speed = judge(candidate, baseline);
            assert_eq!((speed.verdict, speed.unseen_work), (verdict, None));
        }
    }

    #[test]
    fn without_samples_all_time_off_the_cpu_counts_as_sleep() {
        let unsampled = |running, not_running, talking| Cost {
            samples: Samples { are_unavailable: true, ..Samples::default() },
            own_cpu_time: Duration::from_millis(talking),
            ..cost(running, 0, not_running)
        };
        let baseline = unsampled(100, 0, 0);
        assert_eq!(judge(unsampled(100, 2, 0), baseline).verdict, Verdict::Pass);
        assert_eq!(judge(unsampled(100, 30, 29), baseline).verdict, Verdict::Pass);
        let speed = judge(unsampled(100, 10, 0), baseline);
        assert_eq!(speed.verdict, Verdict::Inconclusive);
        assert!(speed.unseen_work.unwrap().ends_with("so stop any other work."));
    }

    #[test]
    fn sleep_that_is_long_or_could_turn_the_verdict_withholds_it() {
        for (candidate, baseline, finding) in [
            (cost(10, 30, 0), cost(100, 0, 0), "`new` was idle for 75.0%"),
            (cost(100, 0, 0), cost(100, 100, 5000), "`old` was idle for 50.0%"),
            (cost(100, 10, 0), cost(100, 0, 0), "`new` was idle for 9.1%"),
            (cost(110, 0, 0), cost(100, 10, 0), "`old` was idle for 9.1%"),
        ] {
            let speed = judge(candidate, baseline);
            assert_eq!(speed.verdict, Verdict::Inconclusive);
            assert!(speed.unseen_work.unwrap().starts_with(finding), "{finding}");
        }
    }
}
