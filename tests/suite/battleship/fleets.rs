//! The fleets that battleship's opening generator draws.

use std::collections::{BTreeMap, BTreeSet};

use rungs::games::battleship::{Battleship, Cell, Rules, Ship, Touching};
use rungs::{Game, Seat};

use super::board;

/// Where the ships of one fleet lie.
pub type Layout = BTreeSet<Ship>;

/// Whether two ships overlap, or touch where `rules` forbid that.
fn collide(rules: &Rules, one: Ship, other: Ship) -> bool {
    let reach = usize::from(rules.touching() == Touching::Forbidden);
    let near = |a: Cell, b: Cell| {
        a.row().abs_diff(b.row()) <= reach && a.column().abs_diff(b.column()) <= reach
    };
    one.cells().any(|a| other.cells().any(|b| near(a, b)))
}

/// Every ship of `length` on the board, found by trying each pair of ends.
fn every_ship(rules: &Rules, length: usize) -> Vec<Ship> {
    let cells = Battleship::new(rules).legal_moves();
    let mut ships = Vec::new();
    for &one in &cells {
        for &other in &cells {
            if let Ok(ship) = Ship::new(one, other)
                && ship.length() == length
            {
                ships.push(ship);
            }
        }
    }
    ships
}

/// Every legal layout, built up one ship at a time.
pub fn every_layout(rules: &Rules) -> BTreeSet<Layout> {
    let mut layouts = BTreeSet::from([Layout::new()]);
    for &length in rules.fleet() {
        let ships = every_ship(rules, length);
        let mut longer_layouts = BTreeSet::new();
        for layout in &layouts {
            for &ship in &ships {
                if layout.iter().all(|&other| !collide(rules, ship, other)) {
                    let mut longer = layout.clone();
                    longer.insert(ship);
                    longer_layouts.insert(longer);
                }
            }
        }
        layouts = longer_layouts;
    }
    layouts
}

#[test]
fn every_legal_layout_is_equally_likely() {
    const EXPECTED_COUNT: usize = 100;
    for rules in [
        board(4, 3, &[3, 2, 2], Touching::Allowed),
        board(4, 4, &[3, 2, 1], Touching::Forbidden),
        board(10, 1, &[3, 2], Touching::Forbidden),
    ] {
        let layouts = every_layout(&rules);
        let mut counts = BTreeMap::<Layout, usize>::new();
        for seed in 0..layouts.len() * EXPECTED_COUNT / 2 {
            let game = Battleship::opening(&rules, seed as u64);
            for seat in [Seat::First, Seat::Second] {
                let layout = game.fleet(seat).iter().copied().collect();
                *counts.entry(layout).or_default() += 1;
            }
        }
        assert!(counts.keys().eq(&layouts), "{rules:?}");

        // Pearson's chi-squared test, in its normal approximation.
        let squares: usize =
            counts.values().map(|count| count.abs_diff(EXPECTED_COUNT).pow(2)).sum();
        let chi_squared = squares as f64 / EXPECTED_COUNT as f64;
        let freedom = layouts.len() as f64 - 1.0;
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
            for seat in [Seat::First, Seat::Second] {
                let ships = game.fleet(seat);
                let lengths: Vec<usize> = ships.iter().map(|ship| ship.length()).collect();
                assert_eq!(lengths, rules.fleet());
                for (index, &ship) in ships.iter().enumerate() {
                    for &earlier in &ships[..index] {
                        assert!(!collide(&rules, ship, earlier), "{game}");
                    }
                }
            }
        }
    }
}
