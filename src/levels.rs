//! A ladder's rungs as the opponents in a game that you ship.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::adaptive::Adaptive;
use crate::cancel::lock;
use crate::error::{Error, Result};
use crate::game_api::{BotId, BoxedPlayer, Game, Limits, MoveSource, RefereeOf, Seat, Settings};
use crate::game_api::{Strength, random_move_for};
use crate::seed::{Purpose, Rng, derive};
use crate::spec::Ladder;
use crate::text::{composed, unknown};

/// For how many games at once the bots' memories are kept.
const MAX_REMEMBERED_GAMES: usize = 1024;

/// One rung.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Level {
    /// The rung's place in the ladder, 0 being the weakest.
    pub index: usize,
    /// The rung's name.
    pub name: String,
    /// How hard it thinks.
    pub limits: Limits,
    /// The share of its moves that a random legal one replaces.
    pub random_moves: f64,
    /// The temperature of the softmax by which it picks among its moves.
    pub temperature: Option<f64>,
    /// The most by which the score of its move may fall short of the best.
    pub max_loss: Option<f64>,
    /// The power of a move's prior, by which the move's chance is multiplied.
    pub prior_weight: Option<f64>,
    /// The least temperature of its first four moves.
    pub opening_temperature: Option<f64>,
    /// The nodes that it may spend on a move to finish a won game.
    pub finish: Option<u64>,
    /// How often it is drawn, beside the other rungs.
    pub weight: u64,
}

// No field is ever NaN.
impl Eq for Level {}

/// A game with its seed. The seed and the moves are all that a saved game needs.
#[derive(Clone, Debug)]
pub struct Seeded<G> {
    /// Draws the rung, and breaks ties between the bot's equal moves.
    pub seed: u64,
    /// The game itself.
    pub state: G,
}

/// Plays a ladder's rungs, with the very moves that a run of the ladder validates.
///
/// As in a run, a bot is kept for a whole game, so it may remember things from move to move. It is
/// found again by the game's seed, so games that are in progress at the same time need different
/// seeds. The latest 1,024 games are remembered. After loading a saved game or taking back a move,
/// [`Levels::resume`] gives such a bot its memory back.
///
/// ```
/// use rungs::games::xiangqi::Xiangqi;
/// use rungs::{Game, Ladder, Levels, Seat};
///
/// let levels = Levels::<Xiangqi>::new(&Ladder::load("ladders/xiangqi.toml")?)?;
/// let mut game = levels.new_game(2024);
/// game.state.play("h2e2".parse()?)?;
/// let reply = levels.choose(&game, Seat::Second).expect("it is Black's turn");
/// game.state.play(reply)?;
/// # Ok::<(), rungs::Error>(())
/// ```
#[derive(Clone)]
pub struct Levels<G: Game> {
    referee: Arc<RefereeOf<G>>,
    levels: Vec<Level>,
    /// The bot of each level.
    bots: Vec<BotId>,
    /// The keys of each level.
    strengths: Vec<Strength>,
    /// The level that every game uses, if one has been chosen.
    pinned: Option<usize>,
    /// The bots that have moved lately, the least recently used first.
    memories: Arc<Mutex<VecDeque<Memory<G>>>>,
}

/// Identifies one level's bot in one seat of one game.
#[derive(Clone, Copy, PartialEq, Eq)]
struct MemoryKey {
    level: usize,
    seed: u64,
    seat: Seat,
}

/// A bot as it was after its latest move.
struct Memory<G: Game> {
    key: MemoryKey,
    /// `None` until the bot's first search.
    player: Option<BoxedPlayer<G>>,
    /// The ply and the position in which the move was chosen.
    ply: u32,
    position: String,
    /// The index of the move among the legal ones, or `None` if the bot gave no legal move.
    move_index: Option<usize>,
}

impl<G: Game> Levels<G> {
    /// The rungs of `ladder`, which must be a ladder of `G`.
    pub fn new(ladder: &Ladder) -> Result<Self> {
        let spec = &ladder.spec;
        if let Some(rung) = spec.players.iter().find(|player| player.engine().is_some()) {
            return Err(Error::input(format!("the rung `{}` is an engine", rung.name))
                .help("`Levels` plays bots; start the engine from your own program"));
        }
        let known = spec.sources.catalog.bots_and_hooks::<G>().filter(|_| spec.game == G::NAME);
        let Some((known_bots, hooks)) = known else {
            let message =
                format!("`{}` is a ladder of {}, not of {}", spec.name, spec.game, G::NAME);
            return Err(Error::input(message));
        };
        let rules = G::rules(&mut Settings::stored(&spec.rules, &spec.files))?;
        let mut referee = RefereeOf::new(rules, known_bots).with_hooks(hooks);

        let mut bots = Vec::new();
        let mut levels = Vec::new();
        for (index, (rung, &weight)) in spec.players.iter().zip(&ladder.weights).enumerate() {
            bots.push(spec.add_bot(rung, &mut referee)?);
            levels.push(Level {
                index,
                name: rung.name.clone(),
                limits: rung.strength.limits,
                random_moves: rung.strength.random_moves,
                temperature: rung.strength.temperature,
                max_loss: rung.strength.max_loss,
                prior_weight: rung.strength.prior_weight,
                opening_temperature: rung.strength.opening_temperature,
                finish: rung.strength.finish.map(|finish| finish.nodes),
                weight,
            });
        }
        let referee = Arc::new(referee);
        let strengths = spec.players.iter().map(|rung| rung.strength).collect();
        Ok(Self { referee, levels, bots, strengths, pinned: None, memories: Arc::default() })
    }

    /// Every rung, weakest first.
    pub fn all(&self) -> &[Level] {
        &self.levels
    }

    /// The ladder's rules, for setting up a game at another position than its start.
    pub fn rules(&self) -> &G::Rules {
        &self.referee.rules
    }

    /// Makes every game use the rung called `name`, as when a person picks a difficulty.
    pub fn pin(mut self, name: &str) -> Result<Self> {
        let names: Vec<&str> = self.levels.iter().map(|level| level.name.as_str()).collect();
        let index = names.iter().position(|known| *known == composed(name));
        self.pinned = Some(index.ok_or_else(|| unknown("rung", name, &names))?);
        Ok(self)
    }

    /// The rule that chooses each player's next level, so that they have this chance of winning.
    ///
    /// ```
    /// # use rungs::{games::xiangqi::Xiangqi, Ladder, Levels};
    /// let levels = Levels::<Xiangqi>::new(&Ladder::load("ladders/xiangqi.toml")?)?;
    /// let adaptive = levels.adaptive(0.6)?;
    /// let player = adaptive.start();
    /// let opponent = levels.clone().pin(&levels.all()[player.level].name)?;
    /// // The player beats that opponent.
    /// let player = adaptive.update(player, player.level, 1.0);
    /// assert_eq!(player.level, 1);
    /// # Ok::<(), rungs::Error>(())
    /// ```
    pub fn adaptive(&self, win_chance: f64) -> Result<Adaptive> {
        Adaptive::evenly_spaced(self.levels.len(), win_chance)
    }

    /// A game at its start, under the ladder's rules.
    pub fn new_game(&self, seed: u64) -> Seeded<G> {
        Seeded { seed, state: G::new(&self.referee.rules) }
    }

    /// Plays `moves` on from `game`, and lets the bot in `seat` think at each of its turns, so that
    /// it remembers what it did when they were first played. A bot without memory does not need it.
    pub fn resume(&self, mut game: Seeded<G>, seat: Seat, moves: &[G::Move]) -> Result<Seeded<G>> {
        // The bot starts afresh, whatever it remembers of this seed.
        let level = self.level_for(game.seed).index;
        self.take_memory(MemoryKey { level, seed: game.seed, seat });
        for &mv in moves {
            self.choose(&game, seat);
            game.state.play(mv)?;
        }
        Ok(game)
    }

    /// The rung that a game's seed draws, by weight, or the pinned rung if there is one.
    ///
    /// ```
    /// # use rungs::{games::xiangqi::Xiangqi, Ladder, Levels};
    /// let levels = Levels::<Xiangqi>::new(&Ladder::load("ladders/xiangqi.toml")?)?;
    /// // The weights are 1, 2 and 1.
    /// let middle = (0..1000).filter(|&seed| levels.level_for(seed).index == 1).count();
    /// assert!((450..550).contains(&middle));
    ///
    /// assert_eq!(levels.pin("beginner")?.level_for(7).limits.nodes, Some(400));
    /// # Ok::<(), rungs::Error>(())
    /// ```
    pub fn level_for(&self, seed: u64) -> &Level {
        &self.levels[self.pinned.unwrap_or_else(|| self.draw(seed))]
    }

    /// Draws the index of a level, with a probability in proportion to its weight.
    fn draw(&self, seed: u64) -> usize {
        let total = self.levels.iter().map(|level| level.weight).sum();
        let mut ticket = Rng::new(derive(seed, Purpose::Level, 0)).below(total);
        let mut index = 0;
        while ticket >= self.levels[index].weight {
            ticket -= self.levels[index].weight;
            index += 1;
        }
        index
    }

    /// The move of the game's rung, the same on every replay. `None` if the game is over or it is
    /// not the turn of `seat`.
    ///
    /// ```
    /// # use rungs::{games::xiangqi::Xiangqi, Ladder, Levels, Seat};
    /// let levels = Levels::<Xiangqi>::new(&Ladder::load("ladders/xiangqi.toml")?)?;
    /// let game = levels.new_game(7);
    /// assert!(levels.choose(&game, Seat::First).is_some());
    /// assert_eq!(levels.choose(&game, Seat::First), levels.choose(&game, Seat::First));
    /// assert_eq!(levels.choose(&game, Seat::Second), None);
    /// # Ok::<(), rungs::Error>(())
    /// ```
    pub fn choose(&self, game: &Seeded<G>, seat: Seat) -> Option<G::Move> {
        self.move_of(self.level_for(game.seed).index, game, seat)
    }

    /// As [`Levels::choose`], but at the top rung, whatever the game drew.
    ///
    /// ```
    /// # use rungs::{games::xiangqi::Xiangqi, Ladder, Levels, Seat};
    /// let levels = Levels::<Xiangqi>::new(&Ladder::load("ladders/xiangqi.toml")?)?;
    /// let game = levels.new_game(7);
    /// let hint = levels.clone().pin("beginner")?.hint(&game, Seat::First);
    /// assert_eq!(hint, levels.pin("expert")?.choose(&game, Seat::First));
    /// # Ok::<(), rungs::Error>(())
    /// ```
    pub fn hint(&self, game: &Seeded<G>, seat: Seat) -> Option<G::Move> {
        self.move_of(self.levels.len() - 1, game, seat)
    }

    fn move_of(&self, level: usize, game: &Seeded<G>, seat: Seat) -> Option<G::Move> {
        let state = &game.state;
        if state.turn() != seat || state.outcome().is_some() {
            return None;
        }
        let key = MemoryKey { level, seed: game.seed, seat };
        let ply = state.plies();
        let position = state.write_position();
        let legal_moves = state.legal_moves();

        let memory = match self.take_memory(key) {
            // The bot is asked for the same move again, and must not think twice.
            Some(memory) if memory.ply == ply && memory.position == position => memory,
            earlier => {
                // If the game has not moved on, it is another game or a move was taken back, so a
                // new bot plays.
                let earlier = earlier.filter(|memory| memory.ply < ply);
                let mut player = earlier.and_then(|memory| memory.player);
                let chosen = self.search(level, &mut player, game).ok();
                let move_index = legal_moves.iter().position(|&mv| Some(mv) == chosen);
                Memory { key, player, ply, position, move_index }
            }
        };
        let move_index = memory.move_index;
        self.keep_memory(memory);
        legal_moves.get(move_index?).copied()
    }

    /// Removes a memory from the list, so that other games need not wait while its bot searches.
    fn take_memory(&self, key: MemoryKey) -> Option<Memory<G>> {
        let mut memories = lock(&self.memories);
        let at = memories.iter().rposition(|memory| memory.key == key)?;
        memories.remove(at)
    }

    /// Adds a memory to the list, and forgets the oldest if the list is full.
    fn keep_memory(&self, memory: Memory<G>) {
        let mut memories = lock(&self.memories);
        if memories.len() >= MAX_REMEMBERED_GAMES {
            memories.pop_front();
        }
        memories.push_back(memory);
    }

    /// The level's move: a random one, or else that of `player`, which is created if it is `None`.
    fn search(
        &self,
        level: usize,
        player: &mut Option<BoxedPlayer<G>>,
        game: &Seeded<G>,
    ) -> Result<G::Move> {
        let state = &game.state;
        let hooks = self.referee.hooks_of(state);
        match self.strengths[level].move_source(game.seed, state.turn(), state.plies(), hooks) {
            MoveSource::Random(request) => random_move_for(state, &request),
            MoveSource::Search(request) => {
                Ok(self.referee.choose(self.bots[level], player, state, &request)?.mv)
            }
        }
    }
}
