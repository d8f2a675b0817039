//! The `valuation` bot. It does not search, and plays the point that makes or blocks the best run.

use super::board::{Point, Run, line_points};
use super::{Gomoku, Move};
use crate::error::Result;
use crate::game_api::{Choice, Game, Player, Request, Settings};
use crate::seed::Rng;

/// Scores for runs of 1 to 5, each as the bot's own and as the opponent's.
type Scores = [[u8; 2]; 5];

const PLAIN: Scores = [[0, 0], [1, 2], [3, 4], [5, 6], [7, 8]];
const BLOCKED: Scores = [[0, 0], [2, 1], [6, 5], [10, 9], [15, 14]];
const OPEN: Scores = [[0, 0], [4, 3], [8, 7], [12, 11], [15, 14]];

#[derive(Clone)]
pub struct Valuation {
    blocked: Scores,
    open: Scores,
}

impl Valuation {
    pub fn read(settings: &mut Settings) -> Result<Self> {
        let tables = [
            ("full", Self { blocked: BLOCKED, open: OPEN }),
            ("plain", Self { blocked: PLAIN, open: PLAIN }),
        ];
        settings.choice("table", "full", &tables)
    }

    /// The best entry for either side's run on any line through `point`.
    fn score(&self, game: &Gomoku, point: Point) -> u8 {
        let mut best = 0;
        for (whose, seat) in [game.turn(), game.turn().other()].into_iter().enumerate() {
            for line_point in line_points(point) {
                let Run { length, open } = game.board.run(seat, line_point);
                if length <= 5 || game.rule.overline_wins(seat) {
                    let scores = if open { &self.open } else { &self.blocked };
                    best = best.max(scores[length.min(5) as usize - 1][whose]);
                }
            }
        }
        best
    }
}

impl Player<Gomoku> for Valuation {
    fn choose(&mut self, game: &Gomoku, request: &Request) -> Choice<Move> {
        let mut scored: Vec<_> = game.legal_points().map(|at| (self.score(game, at), at)).collect();
        let best = scored.iter().map(|&(score, _)| score).max();
        scored.retain(|&(score, _)| Some(score) == best);
        let &(_, point) = Rng::new(request.seed).pick(&scored).expect("the game is not over");
        Choice::new(Move(point), 0)
    }
}
