//! The list of battleship bots, and those that search nothing.

use super::bitboard::Bitboard;
use super::rng::FastRng;
use super::sampler::Sampler;
use super::{Battleship, Cell, View, density, softmax};
use crate::game_api::{Bot, Choice, Player, Request};

pub fn all() -> Vec<Bot<Battleship>> {
    vec![
        Bot::new("sampler", 1, |_| Ok(Sampler)).with_temperature(),
        Bot::new("hunt", 1, |_| Ok(Strategy(hunt))).without_budget(),
        Bot::new("parity", 1, |_| Ok(Strategy(parity))).without_budget(),
        Bot::new("density", 1, |_| Ok(Density)).without_budget().with_temperature(),
    ]
}

/// A bot that follows a rule and searches nothing.
#[derive(Clone)]
struct Strategy(fn(&View, &mut FastRng) -> Cell);

impl Player<Battleship> for Strategy {
    fn choose(&mut self, view: &View, request: &Request) -> Choice<Cell> {
        Choice::new(self.0(view, &mut FastRng::new(request.seed)), 0)
    }
}

#[derive(Clone)]
struct Density;

impl Player<Battleship> for Density {
    fn choose(&mut self, view: &View, request: &Request) -> Choice<Cell> {
        let shot = softmax::shot(view, request, || density::map(view).concat());
        Choice::new(shot.unwrap_or_else(|| density::shot(view, &mut FastRng::new(request.seed))), 0)
    }
}

fn hunt(view: &View, rng: &mut FastRng) -> Cell {
    rng.pick_cell(view, beside_hits(view).or_else(view.targets()))
}

/// Like `hunt`, but its random shots stay on diagonals that even the shortest ship afloat must
/// cross.
fn parity(view: &View, rng: &mut FastRng) -> Cell {
    let (rules, targets) = (view.rules(), view.targets());
    let spacing = view.afloat().last().copied().unwrap_or(1);
    let in_row = |row: usize| {
        let columns = (row % spacing..rules.width()).step_by(spacing);
        columns.map(move |column| row * rules.width() + column)
    };
    let diagonals: Bitboard = (0..rules.height()).flat_map(in_row).collect();
    rng.pick_cell(view, beside_hits(view).or_else(diagonals & targets).or_else(targets))
}

/// The targets next to a hit, even one on a ship that has sunk since.
fn beside_hits(view: &View) -> Bitboard {
    view.rules().grid().with_neighbours(view.all_hits) & view.targets()
}
