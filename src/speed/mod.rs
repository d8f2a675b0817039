//! The speed gate: the candidate's CPU time against the baseline's.
//!
//! Both players search each position back to back, in random order and on one CPU, so that whatever
//! else the machine does slows both alike. Two processes of one program still differ by about half a
//! per cent. So the players are started anew for each *block*, and the block is the unit of evidence.

mod cpu_time;

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::analysis::Speed;
use crate::cancel::Cancellation;
use crate::engine::affinity;
use crate::error::{Error, ErrorKind, Result};
use crate::game::{History, with_moves};
use crate::play::{GamePlayer, MoveError, RefereedGames, Turn};
use crate::seed::Rng;
use crate::spec::RunSpec;
use crate::stats::bar::DEFAULT_RISK;
use crate::stats::{Verdict, sequential_t};

/// About how much CPU time a block's searches take, for both players together.
const BLOCK_TIME: Duration = Duration::from_millis(600);
/// The fewest blocks. Fewer would say little about how far their spread is from normal.
const MIN_BLOCKS: usize = 10;
/// The most positions that are taken from one game.
const MAX_PLIES: u32 = 120;

pub struct SpeedGate {
    spec: RunSpec,
    /// The candidate and the baseline.
    players: [usize; 2],
    max_slowdown: f64,
    time_limit: Duration,
}

/// What the candidate and the baseline spent in one block.
#[derive(Default)]
struct Block {
    time: [Duration; 2],
    nodes: [u64; 2],
    positions: u64,
    /// Whether a search gave no count of its nodes.
    lacks_nodes: bool,
}

impl SpeedGate {
    /// The gate for the last pairing of a check, which in a ladder is its top rung.
    pub fn new(spec: &RunSpec, max_slowdown: f64, time_limit: Duration) -> Result<Self> {
        let players = spec.pairings[spec.pairings.len() - 1].seated(0);
        let limits = players.map(|at| spec.players[at].strength.limits);
        if spec.driver.is_some() {
            return Err(Error::input(
                "a driver plays both sides, so their CPU times cannot be told apart",
            )
            .help("time the driver's two builds yourself"));
        } else if limits.contains(&Default::default()) {
            return Err(Error::input("the speed gate needs `nodes` or `depth` on both players")
                .help("on a clock alone, a slowdown already shows in the games"));
        }
        cpu_time::check_supported()?;
        Ok(Self { spec: spec.clone(), players, max_slowdown, time_limit })
    }

    /// Measures until the interval is on one side of the limit, or the time is up.
    pub fn measure(&self, cancel: &Cancellation) -> Result<Speed> {
        // A thread of its own, since it is pinned.
        let measured = std::thread::scope(|scope| scope.spawn(|| self.measure_here(cancel)).join());
        measured.unwrap_or_else(|panic| Err(Error::panicked(&*panic)))
    }

    fn measure_here(&self, cancel: &Cancellation) -> Result<Speed> {
        let (began, cpus) = (Instant::now(), affinity::usable_cpus()?);
        let (mut blocks, mut rng) = (Vec::new(), Rng::new(self.spec.seed));
        loop {
            let some = cpus.iter().cycle().skip(blocks.len()).take(self.spec.cpus_per_game());
            affinity::pin(&Vec::from_iter(some.copied()))?;
            blocks.push(self.block(&mut rng, cancel).map_err(|error| match error.kind() {
                ErrorKind::Interrupted => error,
                _ => error.context("while measuring speed").with_kind(ErrorKind::Broken),
            })?);
            let speed = self.judge(&blocks);
            let is_done =
                speed.verdict != Verdict::Inconclusive || began.elapsed() >= self.time_limit;
            if is_done && blocks.len() >= MIN_BLOCKS {
                return Ok(speed);
            }
        }
    }

    fn judge(&self, blocks: &[Block]) -> Speed {
        let per_node = blocks.iter().all(|it| !it.lacks_nodes && !it.nodes.contains(&0))
            && blocks.iter().any(|it| it.nodes[0] != it.nodes[1]);
        let log_ratio = |Block { time, nodes, .. }: &Block| {
            let cost =
                |at: usize| time[at].as_secs_f64() / if per_node { nodes[at] as f64 } else { 1.0 };
            (cost(0) / cost(1)).ln()
        };
        let alpha = self.spec.sprt().map_or(DEFAULT_RISK, |sprt| sprt.alpha.min(sprt.beta));
        let (mean, radius) =
            sequential_t::interval(&Vec::from_iter(blocks.iter().map(log_ratio)), alpha);
        let [lower, ratio, upper] = [mean - radius, mean, mean + radius].map(f64::exp);
        let verdict = match 1.0 + self.max_slowdown {
            limit if upper < limit => Verdict::Pass,
            limit if lower > limit => Verdict::Fail,
            _ => Verdict::Inconclusive,
        };
        let [candidate, baseline] = self.players.map(|at| self.spec.players[at].name.clone());
        Speed {
            candidate,
            baseline,
            ratio,
            lower,
            upper,
            alpha,
            max_slowdown: self.max_slowdown,
            verdict,
            per_node,
            positions: blocks.iter().map(|block| block.positions).sum(),
            blocks: blocks.len() as u64,
        }
    }

    fn block(&self, rng: &mut Rng, cancel: &Cancellation) -> Result<Block> {
        // Each player has a pool of its own, so that the two never trade processes.
        let pool = || RefereedGames::new(&self.spec, &Arc::default());
        let (games, mut block) = ([pool()?, pool()?], Block::default());
        let mut empty_games = 0;
        while block.time[0] + block.time[1] < BLOCK_TIME {
            let before = block.positions;
            self.play(&games, &mut block, rng, cancel)?;
            empty_games = if block.positions == before { empty_games + 1 } else { 0 };
            if empty_games == 10 {
                return Err(
                    Error::broken("the players make no moves").help("`rungs doctor` says why")
                );
            }
        }
        Ok(block)
    }

    /// Has both players search each position of a game, which follows the moves of one of them.
    fn play(
        &self,
        games: &[RefereedGames; 2],
        block: &mut Block,
        rng: &mut Rng,
        cancel: &Cancellation,
    ) -> Result<()> {
        let (referee, seed, leader) =
            (games[0].referee(), rng.below(1 << 48), rng.below(2) as usize);
        let opening = match &self.spec.sources.book {
            Some(book) => {
                let index = rng.below(book.len() as u64) as usize;
                book.check([index].into_iter(), referee).map(|()| book.get(index).to_owned())?
            }
            None => referee.opening(seed),
        };
        let (mut history, mut moves) = (referee.history(&opening)?, String::new());
        let seat = |side: usize, history: &History| -> Result<GamePlayer> {
            let limits = self.spec.players[self.players[side]].strength.limits;
            games[side].new_player(self.players[side], Some(limits), history, cancel)
        };
        let mut players = [seat(leader, &history)?, seat(1 - leader, &history)?];
        players.rotate_left(leader);
        let clocks = players.each_mut().map(|player| match player.engine() {
            Some(engine) => cpu_time::Clock::of_processes(&engine.lease.process_ids()),
            None => cpu_time::Clock::of_this_thread(),
        });
        for _ in 0..MAX_PLIES {
            let (position, first) = (with_moves(&opening, &moves), rng.below(2) as usize);
            let mut searched: [_; 2] = Default::default();
            for side in [first, 1 - first] {
                let mut state = referee.set_up(&position)?;
                if state.outcome().is_some() {
                    return Ok(());
                }
                let turn = Turn {
                    history: &history,
                    game_seed: seed,
                    opponent_clock: None,
                    cancel,
                    control: None,
                };
                let before = clocks[side].read();
                let played = match players[side].play(&mut *state, &turn) {
                    Ok(played) => played,
                    Err(MoveError::GameOver(..)) => return Ok(()),
                    Err(MoveError::Forfeit(forfeit)) => {
                        return Err(Error::broken(forfeit.reason)
                            .about(&self.spec.players[self.players[side]].name));
                    }
                    Err(MoveError::Aborted(error)) => return Err(error),
                };
                searched[side] =
                    (played.mv, played.data.nodes, clocks[side].read().saturating_sub(before));
            }
            block.positions += 1;
            block.lacks_nodes |= searched[0].1.is_some() != searched[1].1.is_some();
            for (side, (_, nodes, time)) in searched.iter().enumerate() {
                block.time[side] += *time;
                block.nodes[side] = block.nodes[side].saturating_add(nodes.unwrap_or(0));
            }
            // An XBoard engine keeps its own move, and so cannot follow the other's.
            let follower = self.spec.players[self.players[1 - leader]].engine();
            let is_astray = searched[0].0 != searched[1].0
                && follower.is_some_and(|it| it.options.protocol == "xboard");
            if cancel.is_cancelled() {
                return Err(Error::interrupted());
            } else if is_astray || block.time[0] + block.time[1] >= 2 * BLOCK_TIME {
                break;
            }
            [&mut moves, &mut history.moves]
                .into_iter()
                .for_each(|it| it.extend([" ", &searched[leader].0]));
        }
        Ok(())
    }
}
