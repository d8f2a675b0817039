//! The gomoku position that the search works on: the patterns, the Zobrist key and the current
//! threat.

use super::board::{LinePoint, POINTS, Point, line_points, points_of};
use super::candidates::{self, PointWeights};
use super::patterns::{Layer, Patterns, WindowKind};
use super::windows::{inner_points, open_windows_containing, window_points, windows_containing};
use super::{Gomoku, Rule};
use crate::game_api::{Game, Seat};
use crate::search::{EVALUATION_LIMIT, MoveList, NO_MOVE, Position, WIN};
use crate::seed::{Purpose, derive};

/// By seat and point. The last point is off every board, so its two keys are used for the side to
/// move and for the root.
static ZOBRIST_KEYS: [[u64; POINTS]; 2] = {
    let mut keys = [[0; POINTS]; 2];
    let mut index = 0;
    while index < 2 * POINTS {
        keys[index / POINTS][index % POINTS] = derive(0, Purpose::Zobrist, index as u64);
        index += 1;
    }
    keys
};

/// See [`Position::win_points`]. An open three is worth about 500.
pub const WIN_POINTS: i32 = 2000;

/// The most urgent threat on the board, seen from the side to move.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Threat {
    /// The side to move can make five at this point.
    OwnFour(Point),
    /// The side to move must block a five at this point.
    OpponentFour(Point),
    /// The side to move can make a straight four, which cannot be stopped.
    OwnThree,
    /// The side to move must prevent a straight four on this line, or make fours of its own.
    OpponentThree(u8),
    None,
}

/// What is needed to take back a move or a null move.
struct Undo {
    point: Point,
    key: u64,
    threat: Threat,
}

pub struct SearchPosition<'a> {
    pub patterns: Patterns<'a>,
    pub turn: Seat,
    pub threat: Threat,
    /// The weight of each point in the root position.
    pub root_weights: PointWeights,
    rule: Rule,
    /// Hashes only the moves since the root, because the transposition table is cleared for each
    /// search. The root's key is not 0, because an unused table entry has that key.
    key: u64,
    stack: Vec<Undo>,
}

impl<'a> SearchPosition<'a> {
    pub fn new(game: &Gomoku, layers: &'a mut Vec<Layer>) -> Self {
        let patterns = Patterns::new(&game.board, game.rule, layers);
        let mut position = Self {
            root_weights: PointWeights::new(),
            patterns,
            turn: game.turn(),
            threat: Threat::None,
            rule: game.rule,
            key: ZOBRIST_KEYS[1][POINTS - 1],
            stack: Vec::with_capacity(32),
        };
        position.threat = position.find_threat();
        if !matches!(position.threat, Threat::OwnFour(_)) {
            position.root_weights.add_threes_and_fours(&position.patterns, position.turn);
            position.root_weights.add_twos(&position.patterns, position.turn);
        }
        position
    }

    #[inline(always)]
    pub fn is_legal(&self, seat: Seat, point: Point) -> bool {
        self.rule.foul(&self.patterns.board, seat, point).is_none()
    }

    #[inline(always)]
    fn find_threat(&self) -> Threat {
        if let Some(point) = self.winning_point(self.turn) {
            Threat::OwnFour(point)
        } else if let Some(point) = self.winning_point(self.turn.other()) {
            Threat::OpponentFour(point)
        } else if self.open_three(self.turn).is_some() {
            Threat::OwnThree
        } else {
            self.open_three(self.turn.other())
                .map_or(Threat::None, |line| Threat::OpponentThree(line as u8))
        }
    }

    #[inline(always)]
    fn winning_point(&self, seat: Seat) -> Option<Point> {
        let line = self.patterns.lines_with(seat, WindowKind::Four).next()?;
        let points = window_points(self.patterns.windows(seat, line).fours)
            & self.patterns.board.empty(line);
        points_of(line, points).next()
    }

    /// A line where `seat` may make a straight four.
    #[inline(always)]
    fn open_three(&self, seat: Seat) -> Option<usize> {
        self.patterns.lines_with(seat, WindowKind::OpenThree).find(|&line| {
            let points = inner_points(self.patterns.windows(seat, line).open_threes);
            points_of(line, points & self.patterns.board.empty(line))
                .any(|at| self.is_legal(seat, at))
        })
    }

    /// How many plies the side to move needs for a win that cannot be stopped.
    #[inline(always)]
    fn wins_in(&self) -> Option<i32> {
        match self.threat {
            Threat::OwnFour(_) => Some(1),
            Threat::OwnThree => Some(3),
            _ => None,
        }
    }

    #[inline(always)]
    fn push_turn(&mut self, point: Point, key_change: u64) {
        self.stack.push(Undo { point, key: self.key, threat: self.threat });
        self.key ^= key_change ^ ZOBRIST_KEYS[0][POINTS - 1];
        self.turn = self.turn.other();
        self.threat = self.find_threat();
    }

    #[inline(always)]
    fn pop_turn(&mut self) -> Point {
        let undo = self.stack.pop().expect("only what was played is taken back");
        (self.key, self.threat, self.turn) = (undo.key, undo.threat, self.turn.other());
        undo.point
    }
}

impl Position for SearchPosition<'_> {
    type Key = u64;

    #[inline(always)]
    fn key(&self) -> u64 {
        self.key
    }

    /// The side to move can extend its windows first, so they count for more.
    #[inline(always)]
    fn evaluate(&self) -> i32 {
        match self.wins_in() {
            Some(plies) => EVALUATION_LIMIT - self.stack.len() as i32 - plies,
            None => 5 * self.patterns.score(self.turn) - 4 * self.patterns.score(self.turn.other()),
        }
    }

    fn win_points(&self) -> i32 {
        WIN_POINTS
    }

    /// The search stops at an unstoppable threat, so it never reaches a position with a five.
    #[inline(always)]
    fn terminal_score(&mut self, ply: usize) -> Option<i32> {
        self.wins_in().map(|plies| WIN - ply as i32 - plies)
    }

    /// There is no candidate if renju forbids every block, which loses, or if neither side can
    /// still make five, which draws.
    fn score_without_moves(&self, ply: usize) -> i32 {
        match self.threat {
            Threat::OpponentFour(_) => ply as i32 + 2 - WIN,
            Threat::OpponentThree(_) => ply as i32 + 4 - WIN,
            _ => 0,
        }
    }

    #[inline(always)]
    fn in_check(&self) -> bool {
        matches!(self.threat, Threat::OpponentFour(_))
    }

    #[inline(always)]
    fn forcing_moves(&self, list: &mut MoveList) {
        match self.threat {
            Threat::OpponentFour(point) => list.push_if(point, true),
            Threat::OpponentThree(_) | Threat::None => candidates::for_each_four(self, |point| {
                list.push_if(point, self.ordering_score(point) > 0 && list.len() < u8::MAX);
            }),
            Threat::OwnFour(_) | Threat::OwnThree => {}
        }
    }

    fn quiet_moves(&self, list: &mut MoveList) {
        candidates::quiet_moves(self, list);
    }

    /// Without a threat to answer, any empty point is accepted, since the generators leave out
    /// quiet moves only to save time.
    #[inline(always)]
    fn is_pseudo_legal(&self, mv: Point) -> bool {
        self.patterns.board.is_empty(mv) && candidates::answers_threat(self, mv)
    }

    /// The forcing moves are the block of a four, and a four that also makes a four or a three on
    /// another line. A four alone uses up a threat and gains nothing, so it counts as quiet.
    #[inline(always)]
    fn ordering_score(&self, mv: Point) -> i32 {
        let (mut fours, mut open_threes, mut threes) = (0, 0, 0);
        for LinePoint { line, bit } in line_points(mv) {
            let windows = self.patterns.windows(self.turn, line);
            let four = windows.threes & windows_containing(bit) != 0;
            fours += i32::from(four)
                + i32::from(windows.open_threes & open_windows_containing(bit) != 0);
            open_threes +=
                i32::from(!four & (windows.open_twos & open_windows_containing(bit) != 0));
            threes += i32::from(!four & (windows.twos & windows_containing(bit) != 0));
        }
        let extra_threats = 16 * (fours - 1) + 4 * open_threes + threes;
        i32::from(self.in_check()) + if fours > 0 { extra_threats } else { 0 }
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
        if !self.is_legal(self.turn, mv) {
            return false;
        }
        self.patterns.put(self.turn, mv);
        self.push_turn(mv, ZOBRIST_KEYS[self.turn.index()][usize::from(mv) % POINTS]);
        true
    }

    #[inline]
    fn unmake(&mut self) {
        let point = self.pop_turn();
        self.patterns.take_back(self.turn, point);
    }

    fn make_null_move(&mut self) -> bool {
        let no_threat = self.threat == Threat::None;
        if no_threat {
            self.push_turn(NO_MOVE, 0);
        }
        no_threat
    }

    fn unmake_null_move(&mut self) {
        self.pop_turn();
    }
}
