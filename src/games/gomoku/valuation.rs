//! The `valuation` bot. It does not search, and plays the point that makes or blocks the best run.

use super::board::{Point, Run, line_points};
use super::{Gomoku, Move};
use crate::error::Result;
use crate::game_api::{Choice, Game, Player, Request, Settings};
use crate::seed::Rng;

/// The scores of a point for runs of 1 to 5 stones through it.
#[derive(Clone)]
struct RunScores {
    /// For making a run of the bot's own.
    own: [u8; 5],
    /// For preventing a run of the opponent's.
    opponent: [u8; 5],
}

const PLAIN: RunScores = RunScores { own: [0, 1, 3, 5, 7], opponent: [0, 2, 4, 6, 8] };
const BLOCKED: RunScores = RunScores { own: [0, 2, 6, 10, 15], opponent: [0, 1, 5, 9, 14] };
const OPEN: RunScores = RunScores { own: [0, 4, 8, 12, 15], opponent: [0, 3, 7, 11, 14] };

#[derive(Clone)]
pub struct Valuation {
    /// For runs with a stone or the edge at an end.
    blocked: RunScores,
    /// For runs with an empty point at each end.
    open: RunScores,
}

impl Valuation {
    pub fn read(settings: &mut Settings) -> Result<Self> {
        let tables = [
            ("full", Self { blocked: BLOCKED, open: OPEN }),
            ("plain", Self { blocked: PLAIN, open: PLAIN }),
        ];
        settings.choice("table", "full", &tables)
    }

    /// The highest score of either side's run on any line through `point`.
    fn score(&self, game: &Gomoku, point: Point) -> u8 {
        let turn = game.turn();
        let sides = [
            (turn, &self.blocked.own, &self.open.own),
            (turn.other(), &self.blocked.opponent, &self.open.opponent),
        ];

        let mut best = 0;
        for (seat, blocked_scores, open_scores) in sides {
            for line_point in line_points(point) {
                let Run { length, open } = game.board.run(seat, line_point);
                if length <= 5 || game.rule.overline_wins(seat) {
                    let scores = if open { open_scores } else { blocked_scores };
                    best = best.max(scores[length.min(5) as usize - 1]);
                }
            }
        }
        best
    }
}

impl Player<Gomoku> for Valuation {
    fn choose(&mut self, game: &Gomoku, request: &Request) -> Choice<Move> {
        let mut best_score = 0;
        let mut best_points = Vec::new();
        for point in game.legal_points() {
            let score = self.score(game, point);
            if score > best_score {
                best_score = score;
                best_points.clear();
            }
            if score == best_score {
                best_points.push(point);
            }
        }

        let &point = Rng::new(request.seed).pick(&best_points).expect("the game is not over");
        Choice::new(Move(point), 0)
    }
}
