//! What a person sees of a position at a glance: what is attacked, and what has just moved. It is
//! worked out once, and serves for all the moves.

use crate::game_api::Seat;
use crate::games::xiangqi::board::Board;
use crate::games::xiangqi::geometry::{
    ADVISOR_STEPS, ELEPHANT_STEPS, GENERAL_STEPS, HORSE_LEGS, HorseLeg, OFF_BOARD, Point,
    across_river, forward,
};
use crate::games::xiangqi::piece::{Kind, Piece};
use crate::games::xiangqi::rays::RAY_OFFSETS;
use crate::games::xiangqi::{Move, Xiangqi};

/// The opening lasts for this many moves, and its first replies for this many.
const OPENING_MOVES: u32 = 12;
const FIRST_REPLY_MOVES: u32 = 6;

/// The endgame begins when both sides have no more chariots, cannons and horses than this.
const ENDGAME_PIECES: usize = 6;

/// How many values [`class_of`] has, with 0 for no piece.
pub const CLASSES: usize = 6;

/// A piece's rank by worth: soldier, advisor or elephant, cannon or horse, chariot, and general.
#[inline(always)]
pub const fn class_of(kind: Kind) -> usize {
    const BY_KIND: [usize; Kind::ALL.len()] = [4, 3, 3, 2, 2, 5, 1];
    BY_KIND[kind as usize]
}

/// The pieces of one side that attack a point.
#[derive(Clone, Copy, Default)]
pub struct Attackers {
    pub count: u8,
    /// A bit for the class of each.
    classes: u8,
}

impl Attackers {
    /// The attackers that are no chariot, cannon or horse, counted as one. The others are left for
    /// the search to find, so a weak level plays natural moves and still leaves pieces hanging.
    #[inline(always)]
    pub fn obvious(self) -> Self {
        let classes = self.classes & !(1 << class_of(Kind::Chariot) | 1 << class_of(Kind::Horse));
        Self { count: u8::from(classes != 0), classes }
    }

    /// The class of the cheapest, or 0 if there is none.
    #[inline(always)]
    pub fn cheapest(self) -> usize {
        self.classes.trailing_zeros() as usize % 8
    }

    /// Whether they would win a piece of `class`.
    #[inline(always)]
    pub fn win(self, class: usize, is_defended: bool) -> bool {
        (self.count > 0) & (!is_defended | (self.cheapest() < class))
    }
}

/// A position from the side to move.
pub struct Survey<'a> {
    pub board: &'a Board,
    pub side: Seat,
    /// 0 in the opening, 1 in the middlegame and 2 in the endgame.
    pub phase: usize,
    pub is_among_first_replies: bool,
    pub own_attackers: [Attackers; 256],
    pub enemy_attackers: [Attackers; 256],
    /// The point of the dearest own piece that the enemy would win, or else [`OFF_BOARD`].
    pub threatened: Point,
    pub their_last: Option<Move>,
    pub own_last: Option<Move>,
    pub was_capture: bool,
}

impl<'a> Survey<'a> {
    pub fn new(game: &'a Xiangqi) -> Self {
        let board = &game.board;
        let side = board.turn;
        let mut recent = game.moves.iter().rev().copied();
        let mut survey = Self {
            board,
            side,
            phase: phase(game),
            is_among_first_replies: game.move_number <= FIRST_REPLY_MOVES,
            own_attackers: attackers(board, side),
            enemy_attackers: attackers(board, side.other()),
            threatened: OFF_BOARD,
            their_last: recent.next(),
            own_last: recent.next(),
            was_capture: game.keys.len() == 1,
        };
        let mut dearest_first = Kind::ALL.into_iter().flat_map(|kind| board.points_of(side, kind));
        survey.threatened =
            dearest_first.find(|&point| survey.is_threatened(point)).unwrap_or(OFF_BOARD);
        survey
    }

    /// Whether the enemy would win the own piece on `point`.
    #[inline(always)]
    pub fn is_threatened(&self, point: Point) -> bool {
        let is_defended = self.own_attackers[usize::from(point)].count > 0;
        self.enemy_attackers[usize::from(point)]
            .win(class_of(self.board.at(point).kind()), is_defended)
    }
}

fn phase(game: &Xiangqi) -> usize {
    let count = |kind| {
        game.board.points_of(Seat::First, kind).count()
            + game.board.points_of(Seat::Second, kind).count()
    };
    if count(Kind::Chariot) + count(Kind::Cannon) + count(Kind::Horse) <= ENDGAME_PIECES {
        2
    } else {
        usize::from(game.move_number > OPENING_MOVES)
    }
}

/// The pieces of `side` that attack each point, whatever stands on it.
fn attackers(board: &Board, side: Seat) -> [Attackers; 256] {
    let mut by_point = [Attackers::default(); 256];
    for kind in Kind::ALL {
        let mut mark = |point: Point| {
            let attackers = &mut by_point[usize::from(point)];
            attackers.count = attackers.count.wrapping_add(1);
            attackers.classes |= 1 << class_of(kind);
        };
        for from in board.points_of(side, kind) {
            visit_targets(board, side, kind, from, &mut mark);
            if matches!(kind, Kind::Chariot | Kind::Cannon) {
                visit_empty_targets(board, kind, from, &mut mark);
            }
        }
    }
    by_point
}

/// Visits the points that a piece attacks from `from`, but for the empty ones on the lines of a
/// chariot or a cannon. Points off the board may be visited too.
#[inline(always)]
pub fn visit_targets(
    board: &Board,
    side: Seat,
    kind: Kind,
    from: Point,
    mut visit: impl FnMut(Point),
) {
    let step = |offset: i8| from.wrapping_add_signed(offset);
    let targets = match kind {
        Kind::Chariot => board.rays(from).first,
        Kind::Cannon => board.rays(from).second,
        Kind::Advisor => ADVISOR_STEPS[usize::from(from)],
        Kind::General => GENERAL_STEPS[usize::from(from)],
        Kind::Elephant => ELEPHANT_STEPS[usize::from(from)]
            .map(|to| if board.is_empty(from.midpoint(to)) { to } else { OFF_BOARD }),
        Kind::Soldier if across_river(side, from) => {
            [step(forward(side)), step(1), step(-1), OFF_BOARD]
        }
        Kind::Soldier => [step(forward(side)), OFF_BOARD, OFF_BOARD, OFF_BOARD],
        Kind::Horse => {
            for HorseLeg { leg, jumps } in HORSE_LEGS {
                if board.is_empty(step(leg)) {
                    visit(step(jumps[0]));
                    visit(step(jumps[1]));
                }
            }
            return;
        }
    };
    for target in targets {
        visit(target);
    }
}

/// Visits the empty points that a chariot or a cannon attacks from `from`.
#[inline(always)]
fn visit_empty_targets(board: &Board, kind: Kind, from: Point, mut visit: impl FnMut(Point)) {
    let screens = board.rays(from).first;
    for (offsets, screen) in RAY_OFFSETS.iter().zip(screens) {
        let start = if kind == Kind::Chariot { from } else { screen };
        if board.at(start) == Piece::BORDER {
            continue;
        }
        let line = offsets.iter().map(|&offset| start.wrapping_add(offset as u8));
        for point in line.take_while(|&point| board.is_empty(point)) {
            visit(point);
        }
    }
}
