//! The speed gate: the candidate's CPU time against the baseline's.
//!
//! Both players search each position back to back, in random order and on one CPU, so that whatever
//! else the machine does slows both alike. Two processes of one program still differ by a per cent or
//! so. So the players are started anew for each *block*, and the block is the unit of evidence.

mod cpu_time;
mod result;

use std::sync::Arc;
use std::time::{Duration, Instant};

use self::result::Speed;
use crate::arena::{GamePlayer, MoveError, RefereedGames, Turn};
use crate::cancel::Cancellation;
use crate::error::{Error, ErrorKind, Result};
use crate::game_api::{History, Referee, with_moves};
use crate::protocol::affinity;
use crate::seed::Rng;
use crate::spec::RunSpec;
use crate::stats::bar::DEFAULT_RISK;
use crate::stats::{Verdict, sequential_t};

/// A block's searches take this many times as long as the players' quickest start, within these limits.
/// Short blocks average over more processes.
const BLOCK_TIME: (u32, Duration, Duration) =
    (2, Duration::from_millis(30), Duration::from_secs(1));
/// The fewest blocks. Fewer would say little about how far their spread is from normal.
const MIN_BLOCKS: usize = 10;
/// The least time that is measured, so that the positions come from several games.
const MIN_TIME: Duration = Duration::from_secs(6);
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
    /// How much CPU time the searches should take together. It is set once the players have started.
    length: Option<Duration>,
    /// The least that starting the players has taken, in this block or an earlier one.
    quickest_start: Option<Duration>,
}

impl Block {
    fn is_full(&self) -> bool {
        self.length.is_some_and(|length| self.time[0] + self.time[1] >= length)
    }
}

/// A game whose positions are searched. It goes on from one block to the next.
struct Line {
    opening: String,
    moves: String,
    plies: u32,
    seed: u64,
    /// The player whose moves it follows.
    leader: usize,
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
        let (mut blocks, mut rng, mut line) = (Vec::new(), Rng::new(self.spec.seed), None);
        loop {
            let some = cpus.iter().cycle().skip(blocks.len()).take(self.spec.cpus_per_game());
            affinity::pin(&Vec::from_iter(some.copied()))?;
            blocks.push(self.block(blocks.last(), &mut line, &mut rng, cancel).map_err(
                |error| match error.kind() {
                    ErrorKind::Interrupted => error,
                    _ => error.context("while measuring speed").with_kind(ErrorKind::Broken),
                },
            )?);
            let speed = self.judge(&blocks);
            let is_decided = speed.verdict != Verdict::Inconclusive && began.elapsed() >= MIN_TIME;
            let is_done = is_decided || began.elapsed() >= self.time_limit;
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
            unseen_work: None,
        }
    }

    fn block(
        &self,
        last: Option<&Block>,
        line: &mut Option<Line>,
        rng: &mut Rng,
        cancel: &Cancellation,
    ) -> Result<Block> {
        // Each player has a pool of its own, so that the two never trade processes.
        let pool = || RefereedGames::new(&self.spec, &Arc::default());
        let (games, mut block) = (
            [pool()?, pool()?],
            Block { quickest_start: last.and_then(|it| it.quickest_start), ..Block::default() },
        );
        let mut empty_games = 0;
        while !block.is_full() {
            let before = block.positions;
            let game = line.take().map_or_else(|| self.new_line(games[0].referee(), rng), Ok)?;
            *line = self.play(game, &games, &mut block, rng, cancel)?;
            empty_games = if block.positions == before { empty_games + 1 } else { 0 };
            if empty_games == 10 {
                return Err(
                    Error::broken("the players make no moves").help("`rungs doctor` says why")
                );
            }
        }
        Ok(block)
    }

    fn new_line(&self, referee: &dyn Referee, rng: &mut Rng) -> Result<Line> {
        let (seed, leader) = (rng.below(1 << 48), rng.below(2) as usize);
        let opening = match &self.spec.sources.book {
            Some(book) => {
                let index = rng.below(book.len() as u64) as usize;
                book.check([index].into_iter(), referee).map(|()| book.get(index).to_owned())?
            }
            None => referee.opening(seed),
        };
        Ok(Line { opening, moves: String::new(), plies: 0, seed, leader })
    }

    /// Has both players search each position of a game. Returns the game if the block is full first.
    fn play(
        &self,
        mut line: Line,
        games: &[RefereedGames; 2],
        block: &mut Block,
        rng: &mut Rng,
        cancel: &Cancellation,
    ) -> Result<Option<Line>> {
        let (referee, began, Line { seed, leader, .. }) =
            (games[0].referee(), Instant::now(), &line);
        let (seed, leader) = (*seed, *leader);
        let mut history = referee.history(&with_moves(&line.opening, &line.moves))?;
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
        if block.length.is_none() {
            let start = began.elapsed().min(block.quickest_start.unwrap_or(Duration::MAX));
            block.length = Some((BLOCK_TIME.0 * start).clamp(BLOCK_TIME.1, BLOCK_TIME.2));
            block.quickest_start = Some(start);
        }
        while !block.is_full() {
            let (position, first) = (with_moves(&line.opening, &line.moves), rng.below(2) as usize);
            let mut searched: [_; 2] = Default::default();
            for side in [first, 1 - first] {
                let mut state = referee.set_up(&position)?;
                if state.outcome().is_some() {
                    return Ok(None);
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
                    Err(MoveError::GameOver(..)) => return Ok(None),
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
            // An XBoard or GTP engine keeps its own move, and so cannot follow the other's.
            let follower = self.spec.players[self.players[1 - leader]].engine();
            let is_astray = searched[0].0 != searched[1].0
                && follower.is_some_and(|it| matches!(&*it.options.protocol, "xboard" | "gtp"));
            if cancel.is_cancelled() {
                return Err(Error::interrupted());
            } else if is_astray || line.plies == MAX_PLIES {
                return Ok(None);
            }
            line.plies += 1;
            [&mut line.moves, &mut history.moves]
                .into_iter()
                .for_each(|it| it.extend([" ", &searched[leader].0]));
        }
        Ok(Some(line))
    }
}
