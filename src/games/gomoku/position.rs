//! The gomoku position that the search works on. It adds a Zobrist key, an evaluation and a way to
//! take moves back to a [`ThreatBoard`].

use super::board::{POINTS, Point};
use super::patterns::{Layer, Patterns};
use super::threats::{Threat, ThreatBoard};
use super::weights::PointWeights;
use super::{Gomoku, movegen};
use crate::game_api::Game;
use crate::search::{EVALUATION_LIMIT, MoveList, NO_MOVE, Position, WIN};
use crate::seed::{Purpose, derive};

/// By seat and point.
static STONE_KEYS: [[u64; POINTS]; 2] = {
    let mut keys = [[0; POINTS]; 2];
    let mut index = 0;
    while index < 2 * POINTS {
        keys[index / POINTS][index % POINTS] = derive(0, Purpose::Zobrist, index as u64);
        index += 1;
    }
    keys
};

/// The last point is off every board, so its two keys are free for other uses.
const SPARE_POINT: usize = POINTS - 1;

/// Changes the key whenever the turn passes.
const TURN_KEY: u64 = STONE_KEYS[0][SPARE_POINT];

/// The key of the root. It must not be 0, which is the key of an unused entry of the transposition
/// table.
const ROOT_KEY: u64 = STONE_KEYS[1][SPARE_POINT];

/// See [`Position::win_points`]. An open three is worth about 500.
pub const WIN_POINTS: i32 = 2000;

/// What is needed to take back a move or a null move.
struct Undo {
    point: Point,
    key: u64,
    threat: Threat,
}

pub struct SearchPosition<'a> {
    pub board: ThreatBoard<'a>,
    /// The weight of each point in the root position.
    pub root_weights: PointWeights,
    /// Hashes only the moves since the root, because the transposition table is cleared for each
    /// search.
    key: u64,
    /// An entry for each ply since the root.
    stack: Vec<Undo>,
}

impl<'a> SearchPosition<'a> {
    /// The position to search from `game`. `layers` is scratch space for the [`Patterns`].
    pub fn new(game: &Gomoku, layers: &'a mut Vec<Layer>) -> Self {
        let patterns = Patterns::new(&game.board, game.rule, layers);
        let board = ThreatBoard::new(patterns, game.turn(), game.rule);

        let mut root_weights = PointWeights::new();
        let can_make_five = matches!(board.threat, Threat::OwnFour(_));
        if !can_make_five {
            root_weights.add_threes_and_fours(&board.patterns, board.turn);
            root_weights.add_twos(&board.patterns, board.turn);
        }
        Self { board, root_weights, key: ROOT_KEY, stack: Vec::with_capacity(32) }
    }

    /// Passes the turn after a stone was put on `point`, which is [`NO_MOVE`] for a null move.
    #[inline(always)]
    fn push_turn(&mut self, point: Point, stone_key: u64) {
        self.stack.push(Undo { point, key: self.key, threat: self.board.threat });
        self.key ^= stone_key ^ TURN_KEY;
        self.board.pass_turn();
    }

    /// Undoes the last `push_turn`, and returns its point.
    #[inline(always)]
    fn pop_turn(&mut self) -> Point {
        let undo = self.stack.pop().expect("only what was played is taken back");
        self.key = undo.key;
        self.board.threat = undo.threat;
        self.board.turn = self.board.turn.other();
        undo.point
    }
}

impl Position for SearchPosition<'_> {
    type Key = u64;

    #[inline(always)]
    fn key(&self) -> u64 {
        self.key
    }

    #[inline(always)]
    fn evaluate(&self) -> i32 {
        if let Some(plies) = self.board.wins_in() {
            return EVALUATION_LIMIT - self.stack.len() as i32 - plies;
        }
        // The side to move can extend its windows first, so they count for more.
        let own = self.board.patterns.score(self.board.turn);
        let opponent = self.board.patterns.score(self.board.turn.other());
        5 * own - 4 * opponent
    }

    fn win_points(&self) -> i32 {
        WIN_POINTS
    }

    /// The winning score, if the side to move has an unstoppable threat. The search stops there, so
    /// it never reaches a position with a five.
    #[inline(always)]
    fn terminal_score(&mut self, ply: usize) -> Option<i32> {
        self.board.wins_in().map(|plies| WIN - ply as i32 - plies)
    }

    /// The score when no move is generated: a loss in 2 or 4 plies if renju forbids every block, or
    /// a draw if neither side can still make five.
    fn score_without_moves(&self, ply: usize) -> i32 {
        match self.board.threat {
            Threat::OpponentFour(_) => ply as i32 + 2 - WIN,
            Threat::OpponentThree(_) => ply as i32 + 4 - WIN,
            _ => 0,
        }
    }

    #[inline(always)]
    fn in_check(&self) -> bool {
        self.board.must_block_five()
    }

    #[inline(always)]
    fn forcing_moves(&self, list: &mut MoveList) {
        movegen::forcing_moves(&self.board, list);
    }

    fn quiet_moves(&self, list: &mut MoveList) {
        movegen::quiet_moves(&self.board, list);
    }

    /// Without a threat to answer, any empty point is accepted, since the generators leave out
    /// quiet moves only to save time.
    #[inline(always)]
    fn is_pseudo_legal(&self, mv: Point) -> bool {
        self.board.patterns.board.is_empty(mv) && self.board.answers_threat(mv)
    }

    #[inline(always)]
    fn ordering_score(&self, mv: Point) -> i32 {
        self.board.forcing_score(mv)
    }

    fn root_score(&self, mv: Point) -> i32 {
        self.root_weights.of(mv).into()
    }

    /// All moves share one index. That disables the history heuristic, so quiet moves stay in the
    /// order of their weights.
    #[inline(always)]
    fn history_index(&self, _: Point) -> usize {
        0
    }

    #[inline]
    fn make(&mut self, mv: Point) -> bool {
        let mover = self.board.turn;
        if !self.board.is_legal(mover, mv) {
            return false;
        }
        self.board.patterns.put(mover, mv);
        self.push_turn(mv, STONE_KEYS[mover.index()][usize::from(mv) % POINTS]);
        true
    }

    #[inline]
    fn unmake(&mut self) {
        let point = self.pop_turn();
        self.board.patterns.take_back(self.board.turn, point);
    }

    fn make_null_move(&mut self) -> bool {
        if self.board.threat != Threat::None {
            return false;
        }
        self.push_turn(NO_MOVE, 0);
        true
    }

    fn unmake_null_move(&mut self) {
        self.pop_turn();
    }
}
