//! The list of battleship bots, and those that search nothing.

use super::bitboard::Bitboard;
use super::rng::FastRng;
use super::sampler::Sampler;
use super::{Battleship, Cell, View, density, softmax};
use crate::game_api::{Bot, Choice, Player, Request};

pub fn all() -> Vec<Bot<Battleship>> {
    vec![
        Bot::new("sampler", 1, |_| Ok(Sampler)).with_temperature(),
        Bot::new("hunt", 1, |_| Ok(Strategy { candidates: hunt })).without_budget(),
        Bot::new("parity", 1, |_| Ok(Strategy { candidates: parity })).without_budget(),
        Bot::new("density", 1, |_| Ok(Density)).without_budget().with_temperature(),
    ]
}

/// A bot that follows a rule and searches nothing.
#[derive(Clone)]
struct Strategy {
    /// The cells that the rule allows. The bot shoots at a random one of them.
    candidates: fn(&View) -> Bitboard,
}

impl Player<Battleship> for Strategy {
    fn choose(&mut self, view: &View, request: &Request) -> Choice<Cell> {
        let candidates = (self.candidates)(view);
        let shot = FastRng::new(request.seed).pick_cell(view.rules().grid(), candidates);
        Choice::new(shot, 0)
    }
}

/// The bot that shoots at the greatest weight of [`View::density`].
#[derive(Clone)]
struct Density;

impl Player<Battleship> for Density {
    fn choose(&mut self, view: &View, request: &Request) -> Choice<Cell> {
        if let Some(softmax) = softmax::of(request)
            && let Some(shot) = softmax::shot(softmax, view, &view.density().concat())
        {
            return Choice::new(shot, 0);
        }
        let shot = density::best_shot(view, &mut FastRng::new(request.seed));
        Choice::new(shot, 0)
    }
}

/// The targets next to a hit, or every target if there is none.
fn hunt(view: &View) -> Bitboard {
    beside_hits(view).or_else(view.targets())
}

/// Like `hunt`, but with no target next to a hit it keeps to diagonals that even the shortest ship
/// afloat must cross.
fn parity(view: &View) -> Bitboard {
    let grid = view.rules().grid();
    let spacing = view.afloat().last().copied().unwrap_or(1);
    let mut diagonals = Bitboard::EMPTY;
    for row in 0..grid.height {
        let mut column = row % spacing;
        while column < grid.width {
            diagonals.insert(row * grid.width + column);
            column += spacing;
        }
    }

    let targets = view.targets();
    beside_hits(view).or_else(diagonals & targets).or_else(targets)
}

/// The targets next to a hit, even one on a ship that has sunk since.
fn beside_hits(view: &View) -> Bitboard {
    view.rules().grid().with_neighbours(view.all_hits) & view.targets()
}
