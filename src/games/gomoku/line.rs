//! A line of play as the search sees it: the patterns, the key, and the threat that stands.

use super::board::{POINTS, Place, Point, places, points_of};
use super::candidates::{self, Weights};
use super::patterns::{Kind, Layer, Patterns};
use super::windows::{enclosing, holding, inside, span};
use super::{Gomoku, Rule};
use crate::game::{Game, Seat};
use crate::search::{EVALUATION_LIMIT, MoveList, NO_MOVE, Position, WIN};
use crate::seed::{Purpose, derive};

/// By seat and point. The key of a point that is off every board stands for the turn.
static KEYS: [[u64; POINTS]; 2] = {
    let mut keys = [[0; POINTS]; 2];
    let mut index = 0;
    while index < 2 * POINTS {
        keys[index / POINTS][index % POINTS] = derive(0, Purpose::Zobrist, index as u64);
        index += 1;
    }
    keys
};

/// The most pressing thing on the board, for the side to move.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Threat {
    /// It makes five at this point.
    OwnFour(Point),
    /// It must stop a five at this point.
    Four(Point),
    /// It makes a straight four, which cannot be stopped.
    OwnThree,
    /// It must stop a straight four on this line, or make fours of its own.
    Three(u8),
    None,
}

/// What a move or a pass replaced.
struct Step {
    point: Point,
    key: u64,
    threat: Threat,
}

pub struct Line<'a> {
    pub patterns: Patterns<'a>,
    pub turn: Seat,
    pub threat: Threat,
    /// How promising each point is before the line's first move.
    pub root_weights: Weights,
    rule: Rule,
    /// Covers only the line's own moves, since no table outlives a search. It starts from a number
    /// other than 0, which is the key of an unused table entry.
    key: u64,
    steps: Vec<Step>,
}

impl<'a> Line<'a> {
    pub fn new(game: &Gomoku, layers: &'a mut Vec<Layer>) -> Self {
        let patterns = Patterns::new(&game.board, game.rule, layers);
        let mut line = Self {
            root_weights: Weights::new(),
            patterns,
            turn: game.turn(),
            threat: Threat::None,
            rule: game.rule,
            key: KEYS[1][POINTS - 1],
            steps: Vec::with_capacity(32),
        };
        line.threat = line.find_threat();
        if !matches!(line.threat, Threat::OwnFour(_)) {
            line.root_weights.add_threes_and_fours(&line.patterns, line.turn);
            line.root_weights.add_twos(&line.patterns, line.turn);
        }
        line
    }

    #[inline(always)]
    pub fn allows(&self, seat: Seat, point: Point) -> bool {
        self.rule.foul(&self.patterns.board, seat, point).is_none()
    }

    #[inline(always)]
    fn find_threat(&self) -> Threat {
        if let Some(point) = self.five_point(self.turn) {
            Threat::OwnFour(point)
        } else if let Some(point) = self.five_point(self.turn.other()) {
            Threat::Four(point)
        } else if self.open_three(self.turn).is_some() {
            Threat::OwnThree
        } else {
            self.open_three(self.turn.other())
                .map_or(Threat::None, |line| Threat::Three(line as u8))
        }
    }

    #[inline(always)]
    fn five_point(&self, seat: Seat) -> Option<Point> {
        let line = self.patterns.lines_with(seat, Kind::Four).next()?;
        let points =
            span(self.patterns.windows(seat, line).fours) & self.patterns.board.empty(line);
        points_of(line, points).next()
    }

    /// A line where `seat` may make a straight four.
    #[inline(always)]
    fn open_three(&self, seat: Seat) -> Option<usize> {
        self.patterns.lines_with(seat, Kind::OpenThree).find(|&line| {
            let points = inside(self.patterns.windows(seat, line).open_threes);
            points_of(line, points & self.patterns.board.empty(line))
                .any(|at| self.allows(seat, at))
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
    fn advance(&mut self, point: Point, change: u64) {
        self.steps.push(Step { point, key: self.key, threat: self.threat });
        self.key ^= change ^ KEYS[0][POINTS - 1];
        self.turn = self.turn.other();
        self.threat = self.find_threat();
    }

    #[inline(always)]
    fn retreat(&mut self) -> Point {
        let step = self.steps.pop().expect("only what was played is taken back");
        (self.key, self.threat, self.turn) = (step.key, step.threat, self.turn.other());
        step.point
    }
}

impl Position for Line<'_> {
    type Key = u64;

    #[inline(always)]
    fn key(&self) -> u64 {
        self.key
    }

    /// The side to move is the first to use its windows, so they count for more.
    #[inline(always)]
    fn evaluate(&self) -> i32 {
        match self.wins_in() {
            Some(plies) => EVALUATION_LIMIT - self.steps.len() as i32 - plies,
            None => 5 * self.patterns.worth(self.turn) - 4 * self.patterns.worth(self.turn.other()),
        }
    }

    /// A win is claimed before its five is made, so no line holds a five.
    #[inline(always)]
    fn ruling(&mut self, ply: usize) -> Option<i32> {
        self.wins_in().map(|plies| WIN - ply as i32 - plies)
    }

    /// Either every defence is forbidden, or no five is left to play for.
    fn score_without_moves(&self, ply: usize) -> i32 {
        match self.threat {
            Threat::Four(_) => ply as i32 + 2 - WIN,
            Threat::Three(_) => ply as i32 + 4 - WIN,
            _ => 0,
        }
    }

    #[inline(always)]
    fn threatened(&self) -> bool {
        matches!(self.threat, Threat::Four(_))
    }

    #[inline(always)]
    fn forcing_moves(&self, list: &mut MoveList) {
        match self.threat {
            Threat::Four(point) => list.push_if(point, true),
            Threat::Three(_) | Threat::None => candidates::fours(self, |point| {
                list.push_if(point, self.urgency(point) > 0 && list.len() < u8::MAX);
            }),
            Threat::OwnFour(_) | Threat::OwnThree => {}
        }
    }

    fn quiet_moves(&self, list: &mut MoveList) {
        candidates::quiet(self, list);
    }

    /// Where nothing is threatened this is any empty point, since the generators leave out quiet
    /// moves only to save time.
    #[inline(always)]
    fn offers(&self, mv: Point) -> bool {
        self.patterns.board.is_empty(mv) && candidates::meets_threat(self, mv)
    }

    /// The forcing moves are the answer to a four, and a four that also makes a four or a three on
    /// another line. A lone four only spends a threat, so it is quiet.
    #[inline(always)]
    fn urgency(&self, mv: Point) -> i32 {
        let (mut fours, mut open_threes, mut threes) = (0, 0, 0);
        for Place { line, bit } in places(mv) {
            let windows = self.patterns.windows(self.turn, line);
            let four = windows.threes & holding(bit) != 0;
            fours += i32::from(four) + i32::from(windows.open_threes & enclosing(bit) != 0);
            open_threes += i32::from(!four & (windows.open_twos & enclosing(bit) != 0));
            threes += i32::from(!four & (windows.twos & holding(bit) != 0));
        }
        let besides = 16 * (fours - 1) + 4 * open_threes + threes;
        i32::from(self.threatened()) + if fours > 0 { besides } else { 0 }
    }

    fn promise(&self, mv: Point) -> i32 {
        self.root_weights.of(mv).into()
    }

    /// One slot for all, so that quiet moves keep the order that their patterns give them.
    #[inline(always)]
    fn history_slot(&self, _: Point) -> usize {
        0
    }

    #[inline]
    fn make(&mut self, mv: Point) -> bool {
        if !self.allows(self.turn, mv) {
            return false;
        }
        self.patterns.put(self.turn, mv);
        self.advance(mv, KEYS[self.turn.index()][usize::from(mv) % POINTS]);
        true
    }

    #[inline]
    fn unmake(&mut self) {
        let point = self.retreat();
        self.patterns.take_back(self.turn, point);
    }

    fn pass(&mut self) -> bool {
        let calm = self.threat == Threat::None;
        if calm {
            self.advance(NO_MOVE, 0);
        }
        calm
    }

    fn unpass(&mut self) {
        self.retreat();
    }
}
