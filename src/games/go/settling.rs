//! Settles the dead stones from what the two sides say of them, and counts the game.

use std::collections::BTreeSet;

use super::board::Board;
use crate::game_api::{Count, Opinion, Seat};

/// A set of stones, as their points.
pub type Stones = BTreeSet<usize>;

/// How far the two sides agree.
pub struct Agreement {
    /// The stones that both sides take for dead.
    pub dead: Stones,
    /// Whether those are all the stones that either side takes for dead.
    pub is_complete: bool,
}

/// Compares the `opinions` of the two seats.
///
/// A side that names no stones accepts its opponent's word on the opponent's own stones, and holds
/// its own alive. So no one's stones are ever removed on the opponent's word alone.
pub fn agreement(board: &Board, opinions: &[Opinion; 2]) -> Agreement {
    let mut is_clear = true;
    let mut named = [None, None];
    for (stones, opinion) in named.iter_mut().zip(opinions) {
        if let Opinion::Dead(points) = opinion {
            *stones = chains(board, points);
        }
        is_clear &= stones.is_some() || *opinion == Opinion::Silent;
    }

    let own_stones = |stones: &Stones, seat: Seat| -> Stones {
        stones.iter().copied().filter(|&point| board.stones[point] == Some(seat)).collect()
    };
    let [black, white] = match named {
        [Some(black), Some(white)] => [black, white],
        [Some(black), None] => [own_stones(&black, Seat::First), black],
        [None, Some(white)] => [own_stones(&white, Seat::Second), white],
        [None, None] => Default::default(),
    };
    Agreement { dead: &black & &white, is_complete: is_clear && black == white }
}

/// The whole chains of the stones on these `points`. `None` if one of them holds no stone.
pub fn chains(board: &Board, points: &[String]) -> Option<Stones> {
    let mut stones = Stones::new();
    for name in points {
        let point = board.point_named(name).filter(|&point| !board.is_empty(point))?;
        if !stones.contains(&point) {
            stones.extend(board.connected(point));
        }
    }
    Some(stones)
}

/// Counts each side's area, once the `dead` stones are off the board.
pub fn count(board: &Board, dead: &Stones, compensation: f64) -> Count {
    let mut living = board.clone();
    for &point in dead {
        living.stones[point] = None;
    }

    let stones_of = |seat| living.stones.iter().filter(|&&stone| stone == Some(seat)).count();
    let names = |points: &Stones| points.iter().map(|&point| board.name_of(point)).collect();
    Count {
        dead_stones: names(dead),
        territories: living.territories().each_ref().map(names),
        living_stones: [Seat::First, Seat::Second].map(stones_of),
        compensation,
    }
}

#[cfg(test)]
mod tests {
    use crate::game_api::{Game, Hooks, Opinion, Seat, Settlement};
    use crate::games::go::{Go, Rules};

    /// Black walls off the four left columns of 7x7, and White the three others. Each has a stone in
    /// the other's territory: Black at G4, and White the chain of A4 and A5.
    const WALLS: &str = "D1,E1,D2,E2,D3,E3,D4,E4,D5,E5,D6,E6,D7,E7,G4,A4,pass,A5,pass,pass";

    fn game(moves: &str) -> Go {
        Go::read_position(&Rules::default().with_size(7), moves).unwrap()
    }

    fn dead(points: &str) -> Opinion {
        Opinion::Dead(points.split_whitespace().map(String::from).collect())
    }

    /// The dead stones and Black's lead, or `None` if play goes on.
    fn settled(moves: &str, opinions: [Opinion; 2]) -> Option<(String, f64)> {
        match game(moves).settle(&opinions).unwrap() {
            Settlement::Counted(count) => Some((count.dead_stones.join(" "), count.lead())),
            Settlement::PlayOn => None,
        }
    }

    #[test]
    fn stones_that_both_sides_name_are_removed_however_they_are_listed() {
        let removed = settled(WALLS, [dead("A4 A5 G4"), dead("g4 a5 G4")]);
        assert_eq!(removed, Some(("A4 G4 A5".to_owned(), 28.0 - 21.0 - 7.5)));

        let count = game(WALLS).count(&["A4".to_owned()]).unwrap();
        assert_eq!(count.points(Seat::First), 29.0);
        assert_eq!(count.points(Seat::Second), 7.0 + 7.5);
        assert_eq!(count.winner(), Some(Seat::First));
    }

    #[test]
    fn sides_that_differ_play_on_until_neither_adds_a_stone() {
        let differing = || [dead("A4 G4"), dead("G4")];
        assert_eq!(settled(WALLS, differing()), None);
        assert_eq!(settled(&format!("{WALLS},B1,pass,pass"), differing()), None);
        let at_last = settled(&format!("{WALLS},pass,pass"), differing());
        assert_eq!(at_last, Some(("G4".to_owned(), 7.0 - 23.0 - 7.5)));
    }

    #[test]
    fn a_silent_side_loses_no_stone_on_its_opponents_word() {
        assert_eq!(settled(WALLS, [dead("A4 G4"), Opinion::Silent]), None);
        let at_last = settled(&format!("{WALLS},pass,pass"), [dead("E1 A4 G4"), Opinion::Silent]);
        assert_eq!(at_last.unwrap().0, "G4");
        assert_eq!(settled(WALLS, [Opinion::Silent, dead("A4")]).unwrap().0, "A4 A5");
        let all_alive = settled(WALLS, [Opinion::Silent, Opinion::Silent]);
        assert_eq!(all_alive, Some((String::new(), 8.0 - 9.0 - 7.5)));
    }

    #[test]
    fn an_answer_that_names_no_stones_of_the_board_settles_nothing() {
        for unusable in [Opinion::Unclear, dead("B2"), dead("Z9"), dead("none")] {
            assert_eq!(settled(WALLS, [unusable.clone(), dead("")]), None);
            let at_last = settled(&format!("{WALLS},pass,pass"), [unusable, dead("A4")]);
            assert_eq!(at_last.unwrap().0, "A4 A5");
        }
    }

    #[test]
    fn the_shared_liberties_of_a_seki_count_for_neither_side() {
        // Black's chain of A2 and White's stone at B1 share the liberties A1 and C1.
        let seki = "A2,D1,B2,D2,C2,D3,pass,A3,pass,B3,pass,C3,pass,B1,pass,pass";
        let count = game(seki).count(&[]).unwrap();
        assert_eq!(count.living_stones, [3, 7]);
        let is_counted = |point: &str| count.territories.concat().contains(&point.to_owned());
        assert!(!is_counted("A1") && !is_counted("C1"));
        assert_eq!(count.territories[1].len(), 49 - 3 - 7 - 2);
    }
}
