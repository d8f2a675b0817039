//! Times one block: starts both players, and has them search the same positions.
//!
//! An array of two holds the candidate's value and then the baseline's. Its index is called a side.

use std::ops::AddAssign;
use std::time::{Duration, Instant};

use super::sleep::{Samples, SleepWatch};
use super::system::CpuClock;
use crate::arena::{GamePlayer, MoveError, Processes, RefereedGames, Turn};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{History, Referee, with_moves};
use crate::seed::Rng;
use crate::spec::{PlayerSpec, RunSpec};

/// A block's searches take this many times as long as the players' quickest start, within the two
/// limits below. Short blocks average over more processes.
const STARTS_PER_BLOCK: u32 = 2;
const SHORTEST_BLOCK: Duration = Duration::from_millis(30);
const LONGEST_BLOCK: Duration = Duration::from_secs(1);

/// Where CPU clocks advance in ticks, a block lasts at least this many.
const MIN_TICKS_PER_BLOCK: u32 = 25;

/// The most positions that are taken from one game.
const MAX_PLIES: u32 = 120;

/// After this many games in a row without a move, the players are taken to be broken.
const MAX_EMPTY_GAMES: u32 = 10;

/// What one player spent on one search, or on several.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub cpu_time: Duration,
    /// The CPU time of our thread while it talked to an engine.
    pub own_cpu_time: Duration,
    pub wall_time: Duration,
    pub nodes: u64,
    pub samples: Samples,
}

impl Cost {
    /// The part of the wall time in which the player was asleep. Without samples, it is all the time
    /// in which neither the player nor our end of its pipes ran.
    pub fn sleep_time(&self) -> Duration {
        if self.samples.are_unavailable {
            return self.wall_time.saturating_sub(self.cpu_time + self.own_cpu_time);
        }
        self.wall_time
            .mul_f64(f64::from(self.samples.asleep) / f64::from(self.samples.taken.max(1)))
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.cpu_time += other.cpu_time;
        self.own_cpu_time += other.own_cpu_time;
        self.wall_time += other.wall_time;
        self.nodes = self.nodes.saturating_add(other.nodes);
        self.samples += other.samples;
    }
}

/// What the candidate and the baseline spent between one start and the next.
#[derive(Clone, Default)]
pub struct Block {
    pub costs: [Cost; 2],
    pub positions: u64,
    /// Whether, in some position, only one of the players gave a count of its nodes.
    pub lacks_nodes: bool,
    /// How long the searches should take together. It is set once the players have started.
    pub length: Option<Duration>,
}

impl Block {
    /// Sleep counts towards the length, or a player that uses almost no CPU would never fill a block.
    fn is_full(&self) -> bool {
        let time_spent = |cost: &Cost| cost.cpu_time + cost.sleep_time();
        let spent: Duration = self.costs.iter().map(time_spent).sum();
        self.length.is_some_and(|length| spent >= length)
    }

    fn add_position(&mut self, answers: &[TimedMove; 2]) {
        self.positions += 1;
        self.lacks_nodes |= answers[0].has_nodes != answers[1].has_nodes;
        for (cost, answer) in self.costs.iter_mut().zip(answers) {
            *cost += answer.cost;
        }
    }
}

/// A game whose positions are searched. It goes on from one block to the next.
struct Line {
    opening: String,
    moves: String,
    plies: u32,
    seed: u64,
    /// The side whose moves the game follows.
    leader: usize,
}

impl Line {
    fn position(&self) -> String {
        with_moves(&self.opening, &self.moves)
    }
}

/// One player's answer to one position.
#[derive(Default)]
struct TimedMove {
    mv: String,
    has_nodes: bool,
    cost: Cost,
}

/// Times one block after another.
pub struct BlockTimer<'a> {
    spec: &'a RunSpec,
    /// For each side, its index among the spec's players.
    players: [usize; 2],
    cancel: &'a Cancellation,
    rng: Rng,
    /// The game that the last block left unfinished.
    line: Option<Line>,
    /// The least time that starting both players has taken.
    quickest_start: Duration,
}

impl<'a> BlockTimer<'a> {
    pub fn new(spec: &'a RunSpec, players: [usize; 2], cancel: &'a Cancellation) -> Self {
        let rng = Rng::new(spec.seed);
        Self { spec, players, cancel, rng, line: None, quickest_start: Duration::MAX }
    }

    /// Starts new processes of both players, and times them until the block is full.
    pub fn time_block(&mut self) -> Result<Block> {
        // Each player has a pool of its own, so that the two never trade processes.
        let new_pool = || RefereedGames::new(self.spec, &Processes::default().obeying(self.cancel));
        let pools = [new_pool()?, new_pool()?];

        SleepWatch::during(|watch| {
            let mut block = Block::default();
            let mut empty_games = 0;
            while !block.is_full() {
                let line = match self.line.take() {
                    Some(line) => line,
                    None => self.new_line(pools[0].referee())?,
                };
                let positions_before = block.positions;
                self.line = self.time_line(line, &pools, watch, &mut block)?;

                empty_games = if block.positions == positions_before { empty_games + 1 } else { 0 };
                if empty_games == MAX_EMPTY_GAMES {
                    let error = Error::broken("the players make no moves");
                    return Err(error.help("`rungs doctor` says why"));
                }
            }
            // A player that was too quick for any tick still took some time.
            for cost in &mut block.costs {
                cost.cpu_time = cost.cpu_time.max(CpuClock::tick() / 2);
            }
            Ok(block)
        })
    }

    fn player(&self, side: usize) -> &'a PlayerSpec {
        &self.spec.players[self.players[side]]
    }

    fn new_line(&mut self, referee: &dyn Referee) -> Result<Line> {
        let seed = self.rng.below(1 << 48);
        let leader = self.rng.below(2) as usize;
        let opening = match &self.spec.sources.book {
            Some(book) => {
                let index = self.rng.below(book.len() as u64) as usize;
                book.check([index].into_iter(), referee)?;
                book.get(index).to_owned()
            }
            None => referee.opening(seed),
        };
        Ok(Line { opening, moves: String::new(), plies: 0, seed, leader })
    }

    /// Has both players search each position of a game. Returns the game if the block is full first.
    fn time_line(
        &mut self,
        mut line: Line,
        pools: &[RefereedGames; 2],
        watch: &SleepWatch,
        block: &mut Block,
    ) -> Result<Option<Line>> {
        let began = Instant::now();
        let referee = pools[0].referee();
        let mut history = referee.history(&line.position())?;
        let leader = line.leader;
        let follower = 1 - leader;

        // The leader starts first, so that each side does so in half of the games.
        let mut players = [
            self.start_player(leader, &pools[leader], &line, &history)?,
            self.start_player(follower, &pools[follower], &line, &history)?,
        ];
        players.rotate_left(leader);
        if block.length.is_none() {
            self.quickest_start = self.quickest_start.min(began.elapsed());
            let length = STARTS_PER_BLOCK * self.quickest_start;
            let shortest = SHORTEST_BLOCK.max(MIN_TICKS_PER_BLOCK * CpuClock::tick());
            block.length = Some(length.clamp(shortest, LONGEST_BLOCK));
        }

        while !block.is_full() {
            let position = line.position();
            let turn = self.turn(&line, &history);
            let first = self.rng.below(2) as usize;
            let mut answers: [TimedMove; 2] = Default::default();
            for side in [first, 1 - first] {
                match players[side].time_search(referee, &position, &turn, watch)? {
                    Some(answer) => answers[side] = answer,
                    None => return Ok(None),
                }
            }
            block.add_position(&answers);

            if self.cancel.is_cancelled() {
                return Err(Error::interrupted());
            }
            let mv = &answers[leader].mv;
            let can_follow = answers[follower].mv == *mv || !keeps_own_move(self.player(follower));
            if !can_follow || line.plies == MAX_PLIES {
                return Ok(None);
            }
            line.plies += 1;
            line.moves.extend([" ", mv]);
            history.moves.extend([" ", mv]);
        }
        Ok(Some(line))
    }

    fn turn<'t>(&self, line: &Line, history: &'t History) -> Turn<'t>
    where
        'a: 't,
    {
        let cancel = self.cancel;
        Turn { history, game_seed: line.seed, opponent_clock: None, cancel, control: None }
    }

    fn start_player<'p>(
        &self,
        side: usize,
        pool: &'p RefereedGames,
        line: &Line,
        history: &History,
    ) -> Result<TimedPlayer<'p>>
    where
        'a: 'p,
    {
        let spec = self.player(side);
        let limits = Some(spec.strength.limits);
        let player = pool.new_player(self.players[side], limits, history, self.cancel)?;
        let mut player = TimedPlayer::new(&spec.name, player);
        player.wait_until_started(pool.referee(), &line.position(), &self.turn(line, history))?;
        Ok(player)
    }
}

/// An XBoard or GTP engine plays its move on its own board, and so cannot follow the other side's.
fn keeps_own_move(player: &PlayerSpec) -> bool {
    player.engine().is_some_and(|engine| matches!(&*engine.options.protocol, "xboard" | "gtp"))
}

/// A player in one game, with the means to time it.
struct TimedPlayer<'a> {
    name: &'a str,
    player: GamePlayer<'a>,
    /// An engine's process and its descendants.
    processes: Vec<u32>,
    clock: CpuClock,
}

impl<'a> TimedPlayer<'a> {
    fn new(name: &'a str, player: GamePlayer<'a>) -> Self {
        let clock = CpuClock::of_this_thread();
        let mut timed = Self { name, player, processes: Vec::new(), clock };
        timed.find_processes();
        timed
    }

    /// Points the clock at an engine's process, and at the descendants that it has by now.
    fn find_processes(&mut self) {
        if let Some(engine) = self.player.engine() {
            self.processes = engine.lease.process_ids();
            self.clock = CpuClock::of_processes(&self.processes);
        }
    }

    /// Has a program without a handshake play in `position` untimed, unless it has answered before.
    /// A random move or a move of its book asks it nothing, so this comes before each timed search.
    fn wait_until_started(
        &mut self,
        referee: &dyn Referee,
        position: &str,
        turn: &Turn,
    ) -> Result<()> {
        if self.player.engine().is_none_or(|engine| engine.lease.has_started()) {
            return Ok(());
        }
        let mut state = referee.set_up(position)?;
        if state.outcome().is_none()
            && let Err(error) = self.player.play(&mut *state, turn)
        {
            self.check_is_no_failure(error)?;
        }
        self.find_processes();
        Ok(())
    }

    /// Fails unless `error` only ends the game, as a resignation does.
    fn check_is_no_failure(&self, error: MoveError) -> Result<()> {
        match error {
            MoveError::GameOver(..) => Ok(()),
            MoveError::Forfeit(forfeit) => Err(Error::broken(forfeit.reason).about(self.name)),
            MoveError::Aborted(error) => Err(error),
        }
    }

    /// Times a search of `position`. Returns `None` if the game is over.
    fn time_search(
        &mut self,
        referee: &dyn Referee,
        position: &str,
        turn: &Turn,
        watch: &SleepWatch,
    ) -> Result<Option<TimedMove>> {
        let mut state = referee.set_up(position)?;
        if state.outcome().is_some() {
            return Ok(None);
        }
        self.wait_until_started(referee, position, turn)?;

        let own_clock = CpuClock::of_this_thread();
        let cpu_before = self.clock.read();
        let own_cpu_before = own_clock.read();
        watch.begin_search(&self.processes);
        let began = Instant::now();
        let result = self.player.play(&mut *state, turn);
        let wall_time = began.elapsed();
        let samples = watch.end_search();
        let mut own_cpu_time = own_clock.read().saturating_sub(own_cpu_before);
        let cpu_time = self.clock.read().saturating_sub(cpu_before);
        if self.processes.is_empty() {
            // A built-in bot runs on our thread, whose time is in `cpu_time` already.
            own_cpu_time = Duration::ZERO;
        }

        match result {
            Ok(played) => {
                let nodes = played.data.nodes;
                let cost =
                    Cost { cpu_time, own_cpu_time, wall_time, nodes: nodes.unwrap_or(0), samples };
                Ok(Some(TimedMove { mv: played.mv, has_nodes: nodes.is_some(), cost }))
            }
            Err(error) => self.check_is_no_failure(error).map(|()| None),
        }
    }
}
