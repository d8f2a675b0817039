//! The opening generator.
//!
//! It is frozen: it uses nothing of the bots, and any change to its output needs a new
//! `OPENINGS_VERSION`.

use super::Rule;
use super::board::{Board, Place, Point, places, point};
use crate::game::Seat;
use crate::seed::Rng;

/// Three a side, so Black is to move and no stone can be a five or a foul.
const STONES: usize = 6;

/// The side of the central square that the stones are drawn in.
const SQUARE: u8 = 9;

/// How many layouts the most even one is chosen from.
const LAYOUTS: usize = 16;

/// What a row of five points is worth to a side that has it alone, by its stones there.
const PROSPECT: [i32; 3] = [0, 1, 5];

/// What the move is worth to Black in prospects, as measured in games between equal bots.
const TEMPO: i32 = 15;
const RENJU_TEMPO: i32 = 10;

/// Stones in the order of play. White's are the better placed, by about what Black's move is worth.
pub fn generate(rule: Rule, size: u8, seed: u64) -> [Point; STONES] {
    let tempo = if rule == Rule::Renju { RENJU_TEMPO } else { TEMPO };
    let (mut rng, mut board) = (Rng::new(seed), Board::new(size));
    let (mut best, mut least, mut tried) = ([0; STONES], i32::MAX, 0);
    while tried < LAYOUTS {
        let stones = draw(size, &mut rng);
        let Some(lead) = white_lead(&mut board, &stones) else { continue };
        tried += 1;
        if (lead - tempo).abs() < least {
            (best, least) = (stones, (lead - tempo).abs());
        }
    }
    best
}

/// Distinct points, with each side's in order, so that a position is written in one way.
fn draw(size: u8, rng: &mut Rng) -> [Point; STONES] {
    let side = SQUARE.min(size);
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

/// White's prospects less Black's, unless a side has three stones of a five already. The board is
/// left empty, as it came.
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

/// The prospects that a stone adds to its side's and takes from the other's.
fn gain(board: &Board, seat: Seat, point: Point) -> Option<i32> {
    let mut gain = 0;
    for Place { line, bit } in places(point) {
        let [own, other] = [seat, seat.other()].map(|seat| board.stones(seat, line));
        for row in (bit - 4..=bit).map(|start| 0b11111 << start) {
            if row & !(own | other | board.empty(line)) == 0 {
                gain += match [own, other].map(|stones| (stones & row).count_ones() as usize) {
                    [own, 0] => PROSPECT.get(own + 1)? - PROSPECT[own],
                    [0, other] => PROSPECT[other],
                    _ => 0,
                };
            }
        }
    }
    Some(gain)
}
