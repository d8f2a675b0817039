//! The speed gate: the candidate's CPU time against the baseline's.
//!
//! Both players search each position back to back, in random order and on one CPU, so that whatever
//! else the machine does slows both alike. Two processes of one program still differ by a per cent or
//! so. So the players are started anew for each *block*, and the block is the unit of evidence.

mod block;
pub mod equal_time;
mod result;
mod sleep;
mod system;
mod verdict;

use std::thread;
use std::time::{Duration, Instant};

use self::block::BlockTimer;
use self::result::Speed;
use crate::cancel::Cancellation;
use crate::error::{Error, ErrorKind, Result};
use crate::game_api::Limits;
use crate::protocol::affinity;
use crate::spec::RunSpec;
use crate::stats::Verdict;
use crate::stats::bar::DEFAULT_RISK;
use crate::stats::stopping_rule::StoppingRule;

/// The fewest blocks that are timed before judging. Fewer could not show whether their times are
/// normally distributed.
const MIN_BLOCKS: usize = 10;

/// The least time that is measured, so that the positions come from several games.
const MIN_TIME: Duration = Duration::from_secs(6);

pub struct SpeedGate {
    spec: RunSpec,
    /// The candidate and the baseline, as indices into the spec's players.
    players: [usize; 2],
    max_slowdown: f64,
    time_limit: Duration,
}

impl SpeedGate {
    /// The gate for the last pairing of a check, which in a ladder is its top rung.
    pub fn new(spec: &RunSpec, max_slowdown: f64, time_limit: Duration) -> Result<Self> {
        if spec.driver().is_some() {
            return Err(Error::input(
                "a driver plays both sides, so their CPU times cannot be told apart",
            )
            .help("time the driver's two builds yourself"));
        }
        let players = spec.pairings[spec.pairings.len() - 1].seated(0);
        let limits = players.map(|player| spec.players[player].strength.limits);
        if limits.contains(&Limits::default()) {
            return Err(Error::input("the speed gate needs `nodes` or `depth` on both players")
                .help("on a clock alone, a slowdown already shows in the games"));
        }
        system::check_supported()?;
        Ok(Self { spec: spec.clone(), players, max_slowdown, time_limit })
    }

    /// Measures until the slowdown's confidence interval is on one side of `max_slowdown`, a player
    /// has shown that it cannot be timed, or `time_limit` has passed.
    pub fn measure(&self, cancel: &Cancellation) -> Result<Speed> {
        on_own_thread(|| self.measure_on_this_thread(cancel))
    }

    fn measure_on_this_thread(&self, cancel: &Cancellation) -> Result<Speed> {
        let began = Instant::now();
        let rota = CpuRota::new(&self.spec)?;
        let mut timer = BlockTimer::new(&self.spec, self.players, cancel);
        let mut blocks = Vec::new();
        loop {
            rota.pin_for(blocks.len())?;
            blocks.push(timer.time_block().map_err(while_measuring)?);
            if blocks.len() < MIN_BLOCKS {
                continue;
            }

            let speed = self.comparison().judge(&blocks);
            let is_settled =
                speed.verdict != Verdict::Inconclusive || verdict::cannot_be_timed(&blocks);
            let elapsed = began.elapsed();
            if (is_settled && elapsed >= MIN_TIME) || elapsed >= self.time_limit {
                return Ok(speed);
            }
        }
    }

    fn comparison(&self) -> verdict::Comparison<'_> {
        let alpha = match self.spec.stopping_rule {
            Some(StoppingRule::Sprt(sprt)) => sprt.alpha.min(sprt.beta),
            Some(StoppingRule::Lock(lock)) => lock.alpha.min(lock.beta),
            Some(StoppingRule::Bar(_)) | None => DEFAULT_RISK,
        };
        verdict::Comparison {
            names: self.players.map(|player| self.spec.players[player].name.as_str()),
            max_slowdown: self.max_slowdown,
            alpha,
        }
    }
}

/// Measuring pins its thread to a CPU, so it cannot use the caller's.
fn on_own_thread<T: Send>(measure: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let measured = thread::scope(|scope| scope.spawn(measure).join());
    measured.unwrap_or_else(|panic| Err(Error::panicked(&*panic)))
}

/// The CPUs, which the blocks take in turn.
struct CpuRota {
    /// Empty where no thread can be pinned.
    cpus: Vec<usize>,
    per_block: usize,
}

impl CpuRota {
    fn new(spec: &RunSpec) -> Result<Self> {
        let cpus = if affinity::IS_SUPPORTED { affinity::usable_cpus()? } else { Vec::new() };
        Ok(Self { cpus, per_block: spec.cpus_per_game() })
    }

    /// Pins this thread to the CPUs of the block with this index.
    fn pin_for(&self, block: usize) -> Result<()> {
        let in_turn = self.cpus.iter().copied().cycle().skip(block);
        let cpus: Vec<usize> = in_turn.take(self.per_block).collect();
        if cpus.is_empty() { Ok(()) } else { affinity::pin(&cpus) }
    }
}

/// Says that `error` came from the speed gate, and not from the games before it.
fn while_measuring(error: Error) -> Error {
    if error.kind() == ErrorKind::Interrupted {
        return error;
    }
    error.context("while measuring speed").with_kind(ErrorKind::Broken)
}
