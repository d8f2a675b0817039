//! Which cells the battleship bots shoot at.

use std::collections::BTreeSet;

use rungs::games::battleship::{Answer, Battleship, Cell, Rules, Ship, Touching, View};
use rungs::{Game, Limits, Request, Rng};

use super::fleets::{Layout, every_layout};
use super::{board, bot, cell, shoot};
use crate::game_checks::random_game;

/// The shots that a bot takes under many seeds.
fn shots(name: &str, view: &View, nodes: u64, seeds: u64) -> BTreeSet<Cell> {
    let mut player = bot(name);
    (0..seeds).map(|seed| shoot(&mut *player, view, nodes, seed)).collect()
}

#[test]
fn hunt_and_parity_shoot_beside_a_hit_without_wrapping_at_the_edge() {
    let mut view = View::new(&Rules::classic());
    view.record(cell("j5"), Answer::Hit).unwrap();
    view.record(cell("a1"), Answer::Hit).unwrap();
    view.record(cell("j6"), Answer::Miss).unwrap();
    for name in ["hunt", "parity"] {
        assert_eq!(shots(name, &view, 1, 60), ["j4", "i5", "b1", "a2"].map(cell).into());
    }
}

#[test]
fn parity_spaces_its_diagonals_by_the_shortest_ship_afloat() {
    let view = View::new(&board(4, 4, &[4, 3], Touching::Allowed));
    let diagonals = ["a1", "d1", "b2", "c3", "a4", "d4"].map(cell);
    assert_eq!(shots("parity", &view, 1, 100), diagonals.into());
    assert_eq!(shots("hunt", &view, 1, 300).len(), 16);
}

#[test]
fn no_bot_shoots_beside_a_sunk_ship_if_ships_may_not_touch() {
    let mut view = View::new(&board(4, 3, &[2, 1], Touching::Forbidden));
    view.record(cell("b2"), Answer::Sunk("b2".parse().unwrap())).unwrap();
    for name in Battleship::bots().iter().map(|bot| bot.name()) {
        assert!(shots(name, &view, 5, 50).iter().all(|shot| shot.column() == 3), "{name}");
    }
}

/// Whether `layout` would have given the answers that `view` has for `cells`.
fn agrees(layout: &Layout, view: &View, cells: &[Cell]) -> bool {
    let is_sunk = |ship: Ship| ship.cells().all(|cell| view.answer(cell).is_some());
    let answer = |cell| match layout.iter().find(|ship| ship.covers(cell)) {
        None => Answer::Miss,
        Some(&ship) if is_sunk(ship) => Answer::Sunk(ship),
        Some(_) => Answer::Hit,
    };
    cells.iter().all(|&cell| view.answer(cell).is_none_or(|given| given == answer(cell)))
}

/// The share of `layouts` that have a ship on `cell`.
fn chance_of_hit(layouts: &[&Layout], cell: Cell) -> f64 {
    let hits = layouts.iter().filter(|layout| layout.iter().any(|ship| ship.covers(cell)));
    hits.count() as f64 / layouts.len() as f64
}

#[test]
fn sampler_comes_close_to_the_likeliest_cell_of_all_layouts() {
    for touching in [Touching::Allowed, Touching::Forbidden] {
        let rules = board(5, 4, &[3, 2, 2], touching);
        let layouts = every_layout(&rules);
        let cells = View::new(&rules).legal_shots();

        // How far each bot's chance of a hit is below the best cell's, summed over the positions.
        let mut sampler_loss = 0.0;
        let mut density_loss = 0.0;
        let mut positions = 0.0;
        for seed in 0..25 {
            random_game(Battleship::opening(&rules, seed), !seed, |game| {
                if game.plies() > 24 || game.plies() % 3 != 2 || game.outcome().is_some() {
                    return;
                }
                let view = game.view(game.turn());
                let possible: Vec<&Layout> =
                    layouts.iter().filter(|layout| agrees(layout, view, &cells)).collect();
                let chance = |cell| chance_of_hit(&possible, cell);
                let best = view.legal_shots().into_iter().map(chance).fold(0.0, f64::max);

                let loss = |name| best - chance(shoot(&mut *bot(name), view, 50_000, seed));
                sampler_loss += loss("sampler");
                density_loss += loss("density");
                positions += 1.0;
            });
        }

        let sampler = sampler_loss / positions;
        let density = density_loss / positions;
        println!("{touching:?}: sampler loses {sampler:.4} a shot, and density {density:.4}");
        assert!(sampler < density / 3.0);
        // Retrying a ship after a collision biases the layouts, and ships that may not touch
        // collide often.
        assert!(sampler < 0.01 || touching == Touching::Forbidden);
    }
}

#[test]
fn sampler_respects_any_search_limits() {
    let mut player = bot("sampler");
    random_game(Battleship::new(&Rules::russian()), 1, |game| {
        if game.outcome().is_some() {
            return;
        }
        let mut nodes = |limits| {
            let choice = player.choose(game.view(game.turn()), &Request::new(limits, 1));
            assert!(game.legal_moves().contains(&choice.mv));
            choice.nodes
        };
        assert_eq!([0, 1, 77].map(|budget| nodes(Limits::nodes(budget))), [0, 1, 77]);
        assert_eq!(nodes(Limits::default()), 10_000);
        assert!(nodes(Limits::depth(1)) < nodes(Limits::depth(5)));

        let mut depth_and_nodes = Limits::depth(5);
        depth_and_nodes.nodes = Some(u64::MAX);
        assert_eq!(nodes(depth_and_nodes), nodes(Limits::depth(5)));
    });
}

#[test]
fn answers_that_no_fleet_could_give_still_get_a_legal_shot() {
    for seed in 0..20 {
        let mut rng = Rng::new(seed);
        let mut view = View::new(&board(5, 4, &[3, 1, 1], Touching::Forbidden));
        while let Some(&shot) = rng.pick(&view.legal_shots()) {
            for name in Battleship::bots().iter().map(|bot| bot.name()) {
                assert!(view.legal_shots().contains(&shoot(&mut *bot(name), &view, 300, seed)));
            }

            let mut answers = vec![Answer::Miss, Answer::Hit];
            if view.afloat().contains(&1) {
                answers.push(Answer::Sunk(Ship::new(shot, shot).unwrap()));
            }
            view.record(shot, *rng.pick(&answers).unwrap()).unwrap();
        }
    }
}
