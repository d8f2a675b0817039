//! The opening generator.
//!
//! The openings must stay the same, so they do not depend on the bots. Any change to them needs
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
    let mut rng = Rng::new(seed);
    let mut board = Board::new(size);

    let mut best = [0; STONES];
    let mut least_imbalance = i32::MAX;
    let mut tried = 0;
    while tried < LAYOUTS {
        let stones = random_stones(size, &mut rng);
        let Some(lead) = white_lead(&mut board, &stones) else { continue };
        tried += 1;

        let imbalance = (lead - tempo).abs();
        if imbalance < least_imbalance {
            best = stones;
            least_imbalance = imbalance;
        }
    }
    best
}

/// Distinct random points, in the order of play. Each side's are sorted, so that a position has
/// only one spelling.
fn random_stones(size: u8, rng: &mut Rng) -> [Point; STONES] {
    let side = CENTRE_SIZE.min(size);
    let corner = (size - side) / 2;
    let mut points = [0; STONES];
    let mut drawn = 0;
    while drawn < STONES {
        let index = rng.below((side * side).into()) as u8;
        let point = point(corner + index % side, corner + index / side);
        if !points[..drawn].contains(&point) {
            points[drawn] = point;
            drawn += 1;
        }
    }

    let (black, white) = points.split_at_mut(STONES / 2);
    black.sort_unstable();
    white.sort_unstable();
    std::array::from_fn(|ply| match seat_at(ply) {
        Seat::First => black[ply / 2],
        Seat::Second => white[ply / 2],
    })
}

fn seat_at(ply: usize) -> Seat {
    if ply.is_multiple_of(2) { Seat::First } else { Seat::Second }
}

/// White's score minus Black's, or `None` if a side already has three stones of a possible five.
/// `board` must be empty, and is left empty.
fn white_lead(board: &mut Board, stones: &[Point; STONES]) -> Option<i32> {
    let mut lead = 0;
    let mut placed = 0;
    for &point in stones {
        let seat = seat_at(placed);
        let Some(gain) = gain(board, seat, point) else { break };
        lead += if seat == Seat::Second { gain } else { -gain };
        board.toggle(seat, point);
        placed += 1;
    }

    for (ply, &point) in stones[..placed].iter().enumerate() {
        board.toggle(seat_at(ply), point);
    }
    (placed == STONES).then_some(lead)
}

/// What a stone adds to its own side's score plus what it takes from the opponent's, or `None` if
/// it makes three stones of a possible five.
fn gain(board: &Board, seat: Seat, point: Point) -> Option<i32> {
    let mut gain = 0;
    for LinePoint { line, bit } in line_points(point) {
        let own = board.stones(seat, line);
        let opponent = board.stones(seat.other(), line);
        let off_board = !(own | opponent | board.empty(line));

        for start in bit - 4..=bit {
            let window = 0b11111 << start;
            if window & off_board != 0 {
                continue;
            }
            let own_count = (own & window).count_ones() as usize;
            let opponent_count = (opponent & window).count_ones() as usize;
            if opponent_count == 0 {
                let score_after = WINDOW_SCORES.get(own_count + 1)?;
                gain += score_after - WINDOW_SCORES[own_count];
            } else if own_count == 0 {
                gain += WINDOW_SCORES[opponent_count];
            }
        }
    }
    Some(gain)
}
