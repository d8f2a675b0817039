//! A driver whose players' true strengths are known.
//!
//! A player's rating is that of its `nodes` times its option `speed`, plus its option `shift`.

use std::io::{self, BufRead, Write};

use rungs::Rng;

use crate::shapes::{self, CONCAVE, LOWEST_NODES, ROLLS, SATURATING, SOFT_STEPPED, Shape};

/// The Elo from the smallest budget to the largest.
pub const SPAN: f64 = 1200.0;

pub const SHAPES: [Shape; 3] = [CONCAVE, SATURATING, SOFT_STEPPED];

/// Between equal players, the share of the pairs or games that one of them wins all the same, where
/// the rest are even.
const RARE: f64 = 0.04;

/// How the games between two players of given strengths turn out.
#[derive(Clone, Copy, Debug)]
pub enum Games {
    /// Independent games that one side wins.
    NoDraws,
    /// Independent games, of which a fifth are drawn between equals.
    SomeDraws,
    /// Every game is drawn, apart from the fewest that make up the stronger side's score.
    NearlyAllDraws,
    /// The two games of a pair are the same, apart from the fewest pairs that the stronger side wins
    /// twice.
    RareSweeps,
}

impl Games {
    pub const ALL: [Self; 4] =
        [Self::NoDraws, Self::SomeDraws, Self::NearlyAllDraws, Self::RareSweeps];
}

pub fn true_elo(shape: Shape, nodes: f64) -> f64 {
    shape.elo(SPAN, (nodes / LOWEST_NODES).log2())
}

/// The text of the number that follows `key` in a part of a request.
fn number_after<'a>(request: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) = request.split_once(key)?;
    rest.split([',', '}']).next()
}

fn elo_of(seat: &str, shape: Shape) -> f64 {
    let number = |key: &str| number_after(seat, key).map(|text| text.parse::<f64>().unwrap());
    let nodes = number("\"nodes\":").unwrap() * number("\"speed\":").unwrap_or(1.0);
    true_elo(shape, nodes) + number("\"shift\":").unwrap_or(0.0)
}

/// The half points of a side with this `lead`, if it draws all but the fewest of its games.
fn rare_result(lead: f64, chance: f64) -> usize {
    let surplus = 2.0 / (1.0 + 10f64.powf(-lead / 400.0)) - 1.0;
    let noise = if lead == 0.0 { RARE / 2.0 } else { 0.0 };
    if chance < surplus.max(noise) {
        2
    } else if 1.0 - chance < (-surplus).max(noise) {
        0
    } else {
        1
    }
}

pub fn drive(games: Games, shape: Shape) {
    let mut out = io::stdout().lock();
    for request in io::stdin().lock().lines().map(Result::unwrap) {
        let id: u64 = number_after(&request, "\"id\":").unwrap().parse().unwrap();
        let opening: u64 = number_after(&request, "\"opening_seed\":").unwrap().parse().unwrap();
        let (first, second) = request.split_once("\"second\":").unwrap();
        let mut lead = elo_of(first, shape) - elo_of(second, shape);
        if request.contains("\"person\"") {
            // Against people, the steps between bots shrink by half.
            lead /= 2.0;
        }

        let is_baseline_first = first.contains("(baseline)");
        let is_second_game =
            if request.contains("(baseline)") { is_baseline_first } else { lead > 0.0 };
        let roll = match games {
            Games::RareSweeps => Rng::new(opening).below(ROLLS),
            _ => Rng::new(2 * opening + u64::from(is_second_game)).below(ROLLS),
        };
        let chance = roll as f64 / ROLLS as f64;
        let half_points = match games {
            Games::NoDraws => 2 * usize::from(chance < 1.0 / (1.0 + 10f64.powf(-lead / 400.0))),
            Games::SomeDraws => shapes::half_points(lead, roll),
            Games::NearlyAllDraws => rare_result(lead, chance),
            Games::RareSweeps => {
                let of_candidate =
                    rare_result(if is_baseline_first { -lead } else { lead }, chance);
                let loses_first = of_candidate == if is_baseline_first { 2 } else { 0 };
                2 * usize::from(!loses_first)
            }
        };

        let winner = ["second", "draw", "first"][half_points];
        let reply = format!("{{\"id\":{id},\"winner\":\"{winner}\",\"plies\":80}}\n");
        out.write_all(reply.as_bytes()).unwrap();
    }
}
