//! Threats: which side is about to win, and which moves make or answer a threat.
//!
//! A *four* is one stone short of a five. A *straight four* can become a five at either end, so it
//! cannot be blocked. An *open three* is one stone short of a straight four.

use super::Rule;
use super::board::{LinePoint, Point, bits, coordinates, direction_of, line_points, points_of};
use super::patterns::{Patterns, WindowKind};
use super::windows::{
    OPEN_WINDOW, inner_points, open_windows_containing, window_points, windows_containing,
};
use crate::game_api::Seat;

/// The most urgent threat on the board, seen from the side to move.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Threat {
    /// The side to move can make five at this point.
    OwnFour(Point),
    /// The side to move must block a five at this point.
    OpponentFour(Point),
    /// The side to move can make a straight four.
    OwnThree,
    /// The side to move must prevent a straight four on this line, or make fours of its own.
    OpponentThree(u8),
    None,
}

/// A board's patterns and the side to move, with the threat that follows from them.
pub struct ThreatBoard<'a> {
    pub patterns: Patterns<'a>,
    pub turn: Seat,
    pub threat: Threat,
    rule: Rule,
}

impl<'a> ThreatBoard<'a> {
    #[inline(always)]
    pub fn new(patterns: Patterns<'a>, turn: Seat, rule: Rule) -> Self {
        let mut board = Self { patterns, turn, threat: Threat::None, rule };
        board.threat = board.find_threat();
        board
    }

    /// Gives the move to the other side, and finds the threat as that side sees it.
    #[inline(always)]
    pub fn pass_turn(&mut self) {
        self.turn = self.turn.other();
        self.threat = self.find_threat();
    }

    /// Whether `seat` may play on an empty point.
    #[inline(always)]
    pub fn is_legal(&self, seat: Seat, point: Point) -> bool {
        self.rule.foul(&self.patterns.board, seat, point).is_none()
    }

    /// Whether the side to move must block a five, which is gomoku's equivalent of a check.
    #[inline(always)]
    pub fn must_block_five(&self) -> bool {
        matches!(self.threat, Threat::OpponentFour(_))
    }

    /// How many plies the side to move needs for a win that cannot be stopped.
    #[inline(always)]
    pub fn wins_in(&self) -> Option<i32> {
        match self.threat {
            Threat::OwnFour(_) => Some(1),
            Threat::OwnThree => Some(3),
            _ => None,
        }
    }

    #[inline(always)]
    fn find_threat(&self) -> Threat {
        if let Some(point) = self.winning_point(self.turn) {
            Threat::OwnFour(point)
        } else if let Some(point) = self.winning_point(self.turn.other()) {
            Threat::OpponentFour(point)
        } else if self.open_three(self.turn).is_some() {
            Threat::OwnThree
        } else if let Some(line) = self.open_three(self.turn.other()) {
            Threat::OpponentThree(line as u8)
        } else {
            Threat::None
        }
    }

    /// A point where `seat` would make five.
    #[inline(always)]
    fn winning_point(&self, seat: Seat) -> Option<Point> {
        let line = self.patterns.lines_with(seat, WindowKind::Four).next()?;
        let in_a_four = window_points(self.patterns.windows(seat, line).fours);
        points_of(line, in_a_four & self.patterns.board.empty(line)).next()
    }

    /// A line where `seat` may make a straight four.
    #[inline(always)]
    fn open_three(&self, seat: Seat) -> Option<usize> {
        for line in self.patterns.lines_with(seat, WindowKind::OpenThree) {
            let in_a_three = inner_points(self.patterns.windows(seat, line).open_threes);
            for point in points_of(line, in_a_three & self.patterns.board.empty(line)) {
                if self.is_legal(seat, point) {
                    return Some(line);
                }
            }
        }
        None
    }

    /// Visits each point where the side to move makes a four, once.
    #[inline(always)]
    pub fn visit_fours(&self, mut visit: impl FnMut(Point)) {
        // A point may make a four on several lines. Each row has a bit for each point visited.
        let mut visited = [0u32; 32];
        for line in self.patterns.lines_with(self.turn, WindowKind::Three) {
            let in_a_three = window_points(self.patterns.windows(self.turn, line).threes);
            for point in points_of(line, in_a_three & self.patterns.board.empty(line)) {
                let (x, y) = coordinates(point);
                let row = &mut visited[usize::from(y)];
                if *row & (1 << x) == 0 {
                    *row |= 1 << x;
                    visit(point);
                }
            }
        }
    }

    /// Whether the side to move makes a four by playing on an empty point.
    #[inline(always)]
    pub fn makes_four(&self, point: Point) -> bool {
        line_points(point).iter().any(|&LinePoint { line, bit }| {
            self.patterns.windows(self.turn, line).threes & windows_containing(bit) != 0
        })
    }

    /// The points of `line` that block the opponent's open three there. If the three can become a
    /// straight four in several ways, a point must block them all. Of two separate threes, only the
    /// first counts.
    #[inline(always)]
    pub fn defences(&self, line: usize) -> u32 {
        let open_threes = self.patterns.windows(self.turn.other(), line).open_threes;
        let mut defences = self.patterns.board.empty(line);
        for start in bits(open_threes) {
            let in_this_window_too = defences & (OPEN_WINDOW << start);
            if in_this_window_too != 0 {
                defences = in_this_window_too;
            }
        }
        defences
    }

    /// Whether a stone on an empty point stops or delays what the opponent threatens.
    #[inline(always)]
    pub fn answers_threat(&self, point: Point) -> bool {
        match self.threat {
            Threat::OpponentFour(block) => point == block,
            Threat::OpponentThree(threat_line) => {
                let threat_line = usize::from(threat_line);
                let LinePoint { line, bit } = line_points(point)[direction_of(threat_line)];
                let blocks = line == threat_line && (self.defences(line) >> bit) & 1 == 1;
                blocks || self.makes_four(point)
            }
            _ => true,
        }
    }

    /// How forcing a move on an empty point is, or 0 if it is quiet.
    ///
    /// The forcing moves are the block of a four, and a four that also makes a four or a three on
    /// another line. A four alone uses up a threat and gains nothing, so it counts as quiet.
    #[inline(always)]
    pub fn forcing_score(&self, point: Point) -> i32 {
        // What the move makes on its four lines. A straight four counts as two fours.
        let mut fours = 0;
        let mut open_threes = 0;
        let mut threes = 0;
        for LinePoint { line, bit } in line_points(point) {
            let windows = self.patterns.windows(self.turn, line);
            let makes_four = windows.threes & windows_containing(bit) != 0;
            let makes_straight_four = windows.open_threes & open_windows_containing(bit) != 0;
            let makes_open_three = windows.open_twos & open_windows_containing(bit) != 0;
            let makes_three = windows.twos & windows_containing(bit) != 0;

            fours += i32::from(makes_four) + i32::from(makes_straight_four);
            open_threes += i32::from(!makes_four & makes_open_three);
            threes += i32::from(!makes_four & makes_three);
        }

        let extra_threats = 16 * (fours - 1) + 4 * open_threes + threes;
        let attack = if fours > 0 { extra_threats } else { 0 };
        i32::from(self.must_block_five()) + attack
    }
}
