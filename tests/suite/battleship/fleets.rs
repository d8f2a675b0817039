use std::collections::{BTreeMap, BTreeSet};

use rungs::games::battleship::{Battleship, Cell, Rules, Ship, Touching};
use rungs::{Game, Seat};

use super::board;

fn collide(rules: &Rules, one: Ship, other: Ship) -> bool {
    let reach = usize::from(rules.touching() == Touching::Forbidden);
    let near = |a: Cell, b: Cell| {
        a.row().abs_diff(b.row()) <= reach && a.column().abs_diff(b.column()) <= reach
    };
    one.cells().any(|a| other.cells().any(|b| near(a, b)))
}

/// Every legal layout, found by trying each pair of ends for each ship.
pub fn every_layout(rules: &Rules) -> BTreeSet<BTreeSet<Ship>> {
    let cells = Battleship::new(rules).legal_moves();
    let pairs = cells.iter().flat_map(|&one| cells.iter().map(move |&other| (one, other)));
    let ships: Vec<Ship> = pairs.filter_map(|(one, other)| Ship::new(one, other).ok()).collect();
    rules.fleet().iter().fold([BTreeSet::new()].into(), |layouts, &length| {
        let mut longer = BTreeSet::new();
        for layout in layouts {
            for &ship in ships.iter().filter(|ship| ship.length() == length) {
                if layout.iter().all(|&other| !collide(rules, ship, other)) {
                    longer.insert(layout.iter().copied().chain([ship]).collect());
                }
            }
        }
        longer
    })
}

#[test]
fn every_legal_layout_is_equally_likely() {
    const EACH: usize = 100;
    for rules in [
        board(4, 3, &[3, 2, 2], Touching::Allowed),
        board(4, 4, &[3, 2, 1], Touching::Forbidden),
        board(10, 1, &[3, 2], Touching::Forbidden),
    ] {
        let layouts = every_layout(&rules);
        let mut counts = BTreeMap::<BTreeSet<Ship>, usize>::new();
        for seed in 0..layouts.len() * EACH / 2 {
            let game = Battleship::opening(&rules, seed as u64);
            for seat in [Seat::First, Seat::Second] {
                *counts.entry(game.fleet(seat).iter().copied().collect()).or_default() += 1;
            }
        }
        assert!(counts.keys().eq(&layouts), "{rules:?}");
        let squares: usize = counts.values().map(|count| count.abs_diff(EACH).pow(2)).sum();
        let (chi_squared, freedom) = (squares as f64 / EACH as f64, layouts.len() as f64 - 1.0);
        let deviations = (chi_squared - freedom) / (2.0 * freedom).sqrt();
        assert!(deviations.abs() < 4.0, "{chi_squared} on {freedom} degrees under {rules:?}");
    }
}

#[test]
fn full_size_fleets_are_legal() {
    for rules in [Rules::classic(), Rules::russian(), super::large()] {
        for seed in 0..100 {
            let game = Battleship::opening(&rules, seed);
            assert_ne!(game.fleet(Seat::First), game.fleet(Seat::Second));
            for ships in [Seat::First, Seat::Second].map(|seat| game.fleet(seat)) {
                assert!(ships.iter().map(|ship| ship.length()).eq(rules.fleet().iter().copied()));
                for (at, &ship) in ships.iter().enumerate() {
                    assert!(
                        ships[..at].iter().all(|&other| !collide(&rules, ship, other)),
                        "{game}"
                    );
                }
            }
        }
    }
}
