//! A bot at a set strength, and how one of its moves comes about.

use super::Strength;
use crate::game::{Choice, Factory, Game, Player, Request, tiebreak_seed};
use crate::seed::{Purpose, Rng, derive};

pub struct Contestant<G: Game> {
    /// `None` plays at random throughout.
    pub factory: Option<Factory<G>>,
    pub strength: Strength,
}

/// A contestant in one game.
pub struct Seated<G: Game> {
    player: Option<Box<dyn Player<G>>>,
    strength: Strength,
    game_seed: u64,
}

impl<G: Game> Contestant<G> {
    pub fn sit(&self, game_seed: u64) -> Seated<G> {
        let player = self.factory.as_ref().map(|make| make());
        Seated { player, strength: self.strength, game_seed }
    }
}

impl<G: Game> Seated<G> {
    /// The move for the side to move, in a game that is not over. Chance belongs to the seat, not
    /// to the player, so two identical players mirror each other in a pair.
    pub fn choose(&mut self, game: &G) -> Option<Choice<G::Move>> {
        let (seat, ply) = (game.turn(), u64::from(game.plies()));
        let seat_seed = tiebreak_seed(self.game_seed, seat);
        let seed = derive(seat_seed, Purpose::Move, ply);
        let Strength { limits, random_moves } = self.strength;
        let slips = random_moves > 0.0
            && Rng::new(derive(seat_seed, Purpose::RandomMove, ply)).chance(random_moves);
        match &mut self.player {
            Some(player) if !slips => {
                Some(player.choose(game.view(seat), &Request { limits, seed }))
            }
            _ => Rng::new(seed).pick(&game.legal_moves()).map(|&mv| Choice::new(mv, 0)),
        }
    }
}
