//! A ladder's rungs as the opponents in a game that you ship.

use std::any::Any;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::game::{Game, Limits, Seat};
use crate::play::Referee;
use crate::seed::{Purpose, Rng, derive};
use crate::spec::Ladder;
use crate::text::{composed, unknown};

/// One rung.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Level {
    /// Its place in the ladder, 0 being the weakest.
    pub index: usize,
    /// Its name.
    pub name: String,
    /// How hard it thinks.
    pub limits: Limits,
    /// How often it is drawn, beside the other rungs.
    pub weight: u64,
}

/// A game with its seed. The seed and the moves are all that a saved game needs.
#[derive(Clone, Debug)]
pub struct Seeded<G> {
    /// Draws the rung, and separates the bot's equal moves.
    pub seed: u64,
    /// The game itself.
    pub state: G,
}

/// Plays a ladder's rungs, with the very moves that a run of the ladder validates.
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
    referee: Arc<Referee<G>>,
    levels: Vec<Level>,
    pinned: Option<usize>,
}

impl<G: Game> Levels<G> {
    /// The rungs of `ladder`, which must be a ladder of `G`.
    pub fn new(ladder: &Ladder) -> Result<Self> {
        let declared = &ladder.contest.spec;
        if let Some(rung) = declared.players.iter().find(|player| player.engine().is_some()) {
            return Err(Error::input(format!("the rung `{}` is an engine", rung.name))
                .help("`Levels` plays bots; start the engine from your own program"));
        }
        let arena: Arc<dyn Any + Send + Sync> = ladder.contest.arena.clone();
        let referee = arena.downcast().map_err(|_| {
            Error::input(format!(
                "`{}` is a ladder of {}, not of {}",
                ladder.name(),
                declared.game,
                G::NAME
            ))
        })?;
        let rungs = declared.players.iter().zip(&ladder.weights).enumerate();
        let levels = rungs.map(|(index, (player, &weight))| Level {
            index,
            name: player.name.clone(),
            limits: player.strength.limits,
            weight,
        });
        Ok(Self { referee, levels: levels.collect(), pinned: None })
    }

    /// Every rung, weakest first.
    pub fn all(&self) -> &[Level] {
        &self.levels
    }

    /// Makes every game use the rung called `name`, as when a person picks a difficulty.
    pub fn pin(mut self, name: &str) -> Result<Self> {
        let names: Vec<&str> = self.levels.iter().map(|level| level.name.as_str()).collect();
        let index = names.iter().position(|known| *known == composed(name));
        self.pinned = Some(index.ok_or_else(|| unknown("rung", name, &names))?);
        Ok(self)
    }

    /// A game at its start, under the ladder's rules.
    pub fn new_game(&self, seed: u64) -> Seeded<G> {
        Seeded { seed, state: G::new(&self.referee.rules) }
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

    fn draw(&self, seed: u64) -> usize {
        let total = self.levels.iter().map(|level| level.weight).sum();
        let ticket = Rng::new(derive(seed, Purpose::Level, 0)).below(total);
        let mut passed = 0;
        let before_ticket = |level: &&Level| {
            passed += level.weight;
            passed <= ticket
        };
        self.levels.iter().take_while(before_ticket).count()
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
        if game.state.turn() != seat {
            return None;
        }
        self.referee.choose(level, &game.state, game.seed)
    }
}
