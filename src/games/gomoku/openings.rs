//! The opening generator.
//!
//! Its output must stay the same, so it does not depend on the bots. Any change to its output needs
//! a new `OPENINGS_VERSION`.

use super::Rule;
use super::board::{Board, LinePoint, Point, line_points, point};
use crate::game_api::Seat;
use crate::seed::Rng;

/// Three stones a side, so Black is to move and no stone can make a five or a foul.
const STONES: usize = 6;

/// The side of the central square that the stones are drawn in.
const CENTRE_SIZE: u8 = 9;

/// How many layouts are tried. The most balanced one is used.
const LAYOUTS: usize = 16;

/// The score of five points in a row that hold stones of only one side, by the number of stones.
const WINDOW_SCORES: [i32; 3] = [0, 1, 5];

/// The value to Black of having the move, in the units of [`WINDOW_SCORES`]. It was measured in
/// games between equal bots.
const TEMPO: i32 = 15;
const RENJU_TEMPO: i32 = 10;

/// The stones in the order of play. White's are better placed, by about the value of Black's tempo.
pub fn generate(rule: Rule, size: u8, seed: u64) -> [Point; STONES] {
    let tempo = if rule == Rule::Renju { RENJU_TEMPO } else { TEMPO };
    let (mut rng, mut board) = (Rng::new(seed), Board::new(size));
    let (mut best, mut least_imbalance, mut tried) = ([0; STONES], i32::MAX, 0);
    while tried < LAYOUTS {
        let stones = random_stones(size, &mut rng);
        let Some(lead) = white_lead(&mut board, &stones) else { continue };
        tried += 1;
        if (lead - tempo).abs() < least_imbalance {
            (best, least_imbalance) = (stones, (lead - tempo).abs());
        }
    }
    best
}

/// Distinct random points. Each side's are sorted, so that a position has only one spelling.
fn random_stones(size: u8, rng: &mut Rng) -> [Point; STONES] {
    let side = CENTRE_SIZE.min(size);
    let corner = (size - side) / 2;
    let (mut points, mut drawn) = ([0; STONES], 0);
    while drawn < STONES {
        let index = rng.below((side * side).into()) as u8;
        points[drawn] = point(corner + index % side, corner + index / side);
        drawn += usize::from(!points[..drawn].contains(&points[drawn]));
    }
    points.chunks_mut(STONES / 2).for_each(<[_]>::sort_unstable);
    std::array::from_fn(|ply| points[ply % 2 * STONES / 2 + ply / 2])
}

/// White's score minus Black's, or `None` if a side already has three stones of a possible five.
/// `board` must be empty, and is left empty.
fn white_lead(board: &mut Board, stones: &[Point; STONES]) -> Option<i32> {
    let plies = || [Seat::First, Seat::Second].into_iter().cycle().zip(*stones);
    let mut lead = Some(0);
    for (seat, point) in plies() {
        let sign = if seat == Seat::Second { 1 } else { -1 };
        lead = lead.and_then(|lead| Some(lead + sign * gain(board, seat, point)?));
        board.toggle(seat, point);
    }
    plies().for_each(|(seat, point)| board.toggle(seat, point));
    lead
}

/// What a stone adds to its own side's score plus what it takes from the opponent's, or `None` if
/// it makes three stones of a possible five.
fn gain(board: &Board, seat: Seat, point: Point) -> Option<i32> {
    let mut gain = 0;
    for LinePoint { line, bit } in line_points(point) {
        let [own, other] = [seat, seat.other()].map(|seat| board.stones(seat, line));
        for window in (bit - 4..=bit).map(|start| 0b11111 << start) {
            if window & !(own | other | board.empty(line)) == 0 {
                gain += match [own, other].map(|stones| (stones & window).count_ones() as usize) {
                    [own, 0] => WINDOW_SCORES.get(own + 1)? - WINDOW_SCORES[own],
                    [0, other] => WINDOW_SCORES[other],
                    _ => 0,
                };
            }
        }
    }
    Some(gain)
}
