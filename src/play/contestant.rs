//! A bot or an engine at a set strength, and how one of its moves comes about.

use std::sync::Arc;
use std::time::Duration;

use super::Strength;
use crate::cancel::Cancellation;
use crate::engine::{Answer, Clock, Fault, Go, History, Lease, Pool, Setup, Timing};
use crate::error::{Error, Result};
use crate::game::{Factory, Game, Limits, Player, Request, tiebreak_seed};
use crate::seed::{Purpose, Rng, derive};

pub struct Contestant<G: Game> {
    pub kind: Kind<G>,
    pub strength: Strength,
}

pub enum Kind<G: Game> {
    Random,
    Bot(Factory<G>),
    Engine(Arc<Setup>, Option<Timing>),
}

/// A contestant in one game.
pub struct Seated<'a, G: Game> {
    mind: Mind<'a, G>,
    strength: Strength,
    pub clock: Option<Clock>,
    game_seed: u64,
}

enum Mind<'a, G: Game> {
    Random,
    Bot(Box<dyn Player<G>>),
    Engine(Lease<'a>),
}

/// A move, with what its player said of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Played<M> {
    pub mv: M,
    pub nodes: Option<u64>,
    pub depth: Option<u32>,
    pub score: Option<i32>,
}

/// Why a player made no move.
pub enum Mishap {
    Resigns,
    Forfeits(Forfeit),
    /// It is no fault of a player's, and gives no result.
    Error(Error),
}

/// An engine's fault, which loses the game.
pub struct Forfeit {
    pub termination: &'static str,
    pub account: String,
    pub transcript: String,
}

impl Forfeit {
    /// Whether the machine may have caused it, so that it need not happen again.
    pub fn may_pass(&self) -> bool {
        matches!(self.termination, "crash" | "hang" | "endless-output")
    }
}

impl<G: Game> Contestant<G> {
    /// Takes a seat in the game of `game_seed`. An engine is made ready to play from `history`.
    pub fn sit<'a>(
        &self,
        pool: &'a Pool,
        history: &History,
        game_seed: u64,
        cancel: &Cancellation,
    ) -> Result<Seated<'a, G>> {
        let (mind, timing) = match &self.kind {
            Kind::Random => (Mind::Random, None),
            Kind::Bot(make) => (Mind::Bot(make()), None),
            Kind::Engine(setup, timing) => {
                (Mind::Engine(pool.lease(setup, history, cancel)?), *timing)
            }
        };
        let seated =
            Seated { mind, strength: self.strength, clock: timing.map(Clock::new), game_seed };
        seated.check().map(|()| seated)
    }
}

impl<G: Game> Seated<'_, G> {
    /// What an engine calls itself.
    pub fn name(&self) -> &str {
        if let Mind::Engine(lease) = &self.mind { lease.name() } else { "" }
    }

    /// The fault and the transcript of the engine that had to be restarted for this game, if one had.
    pub fn take_restart(&mut self) -> Option<(Fault, String)> {
        if let Mind::Engine(lease) = &mut self.mind { lease.replaced.take() } else { None }
    }

    /// Replaces every limit, the clock included.
    pub fn limit(&mut self, limits: Limits) -> Result<()> {
        (self.strength.limits, self.clock) = (limits, None);
        self.check()
    }

    fn check(&self) -> Result<()> {
        let Mind::Engine(lease) = &self.mind else { return Ok(()) };
        lease.check(self.strength.limits, self.clock.map(|clock| clock.timing))
    }

    /// The move for the side to move, in a game that is not over. Chance belongs to the seat, not
    /// to the player, so two identical players mirror each other in a pair.
    pub fn choose(
        &mut self,
        game: &G,
        history: &History,
        opponent: Option<Clock>,
        cancel: &Cancellation,
    ) -> Result<Played<G::Move>, Mishap> {
        let (seat, ply) = (game.turn(), u64::from(game.plies()));
        let seat_seed = tiebreak_seed(self.game_seed, seat);
        let seed = derive(seat_seed, Purpose::Move, ply);
        let Strength { limits, random_moves } = self.strength;
        let slips = random_moves > 0.0
            && Rng::new(derive(seat_seed, Purpose::RandomMove, ply)).chance(random_moves);
        match &mut self.mind {
            Mind::Bot(player) if !slips => {
                let choice = player.choose(game.view(seat), &Request { limits, seed });
                Ok(Played {
                    mv: choice.mv,
                    nodes: Some(choice.nodes),
                    depth: choice.depth,
                    score: choice.score,
                })
            }
            Mind::Engine(lease) if !slips => {
                let is_legal = |word: &str| {
                    game.read_move(word).is_ok_and(|mv| game.legal_moves().contains(&mv))
                };
                let go = Go { seat, limits, clock: self.clock, opponent };
                match lease.think(history, &go, cancel, is_legal) {
                    Ok((answer, spent)) => self.accept(game, &answer, spent),
                    Err(fault) => Err(self.failed(&fault)),
                }
            }
            mind => {
                let nodes = (!matches!(mind, Mind::Engine(_))).then_some(0);
                let stuck = || Error::broken("the game has neither a legal move nor an outcome");
                let mv = Rng::new(seed).pick(&game.legal_moves()).copied();
                Ok(Played {
                    mv: mv.ok_or_else(|| Mishap::Error(stuck()))?,
                    nodes,
                    depth: None,
                    score: None,
                })
            }
        }
    }

    /// Chooses a move and makes it.
    pub fn play(
        &mut self,
        game: &mut G,
        history: &History,
        opponent: Option<Clock>,
        cancel: &Cancellation,
    ) -> Result<Played<String>, Mishap> {
        let Played { mv, nodes, depth, score } = self.choose(game, history, opponent, cancel)?;
        let word = game.write_move(mv);
        game.play(mv).map_err(|error| self.illegal(game, &error))?;
        Ok(Played { mv: word, nodes, depth, score })
    }

    /// The move in an answer that an engine `spent` so long on.
    fn accept(
        &mut self,
        game: &G,
        answer: &Answer,
        spent: Duration,
    ) -> Result<Played<G::Move>, Mishap> {
        if self.clock.as_mut().is_some_and(|clock| !clock.charge(spent)) {
            let account = format!("it took {} ms, which is more than it had", spent.as_millis());
            Err(self.forfeit("time-forfeit", account))
        } else if answer.resigns {
            Err(Mishap::Resigns)
        } else if answer.mv.is_empty() {
            Err(self.forfeit("null-move", "it had a legal move and gave none".to_owned()))
        } else {
            let mv = game.read_move(&answer.mv).map_err(|error| self.illegal(game, &error))?;
            Ok(Played { mv, nodes: answer.nodes, depth: answer.depth, score: answer.score })
        }
    }

    fn failed(&mut self, fault: &Fault) -> Mishap {
        let termination = match fault {
            Fault::Silent(_) | Fault::Endless(_) if self.clock.is_some() => "time-forfeit",
            Fault::Silent(_) => "hang",
            Fault::Endless(_) => "endless-output",
            Fault::Refused(_) | Fault::Unfit(_) => "refusal",
            Fault::Ended(_) | Fault::Cancelled => "crash",
        };
        // One that was called off has been killed too, so it must not go back to its pool either.
        let forfeit = self.forfeit(termination, fault.to_string());
        if let Fault::Cancelled = fault { Mishap::Error(Error::interrupted()) } else { forfeit }
    }

    /// What becomes of a move that the referee refuses. In a bot, it is a bug that ends the run.
    fn illegal(&mut self, game: &G, error: &Error) -> Mishap {
        self.forfeit(
            "illegal-move",
            format!("{:.300}, in {}", error.message(), game.write_position()),
        )
    }

    fn forfeit(&mut self, termination: &'static str, account: String) -> Mishap {
        match &mut self.mind {
            Mind::Engine(lease) => {
                Mishap::Forfeits(Forfeit { termination, account, transcript: lease.condemn() })
            }
            _ => Mishap::Error(Error::broken(account).help("this is a bug in the bot")),
        }
    }
}
