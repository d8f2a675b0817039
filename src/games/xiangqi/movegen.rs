//! Generates pseudo-legal moves: those that obey their piece's rules, but may leave the mover's own
//! general in check.

use super::board::Board;
use super::geometry::{
    ADVISOR_STEPS, ELEPHANT_STEPS, GENERAL_STEPS, HORSE_LEGS, HorseLeg, OFF_BOARD, Point,
    across_river, file, forward, horse_leg, rank,
};
use super::moves::Move;
use super::piece::{Kind, Piece};
use super::rays::{DOWN, LEFT, RAY_OFFSETS, RIGHT, Rays, UP};
use crate::search::MoveList;

/// Which moves to generate. Every function that takes one is inlined, so the choice costs nothing
/// at run time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Captures,
    QuietMoves,
    All,
}

impl Board {
    /// Appends the pseudo-legal captures.
    #[inline]
    pub fn captures(&self, list: &mut MoveList) {
        self.moves_except_the_generals(Wanted::Captures, list);
        self.moves_of_kind(Kind::General, Wanted::Captures, list);
    }

    /// Appends the pseudo-legal moves that do not capture.
    #[inline]
    pub fn quiet_moves(&self, list: &mut MoveList) {
        self.moves_except_the_generals(Wanted::QuietMoves, list);
        self.moves_of_kind(Kind::General, Wanted::QuietMoves, list);
    }

    /// Appends the moves of every piece but the general. The order of the kinds affects the bots'
    /// play.
    #[inline(always)]
    pub fn moves_except_the_generals(&self, wanted: Wanted, list: &mut MoveList) {
        // These calls are not a loop, so that each is compiled for its own kind, with no dispatch.
        self.moves_of_kind(Kind::Chariot, wanted, list);
        self.moves_of_kind(Kind::Horse, wanted, list);
        self.moves_of_kind(Kind::Cannon, wanted, list);
        self.moves_of_kind(Kind::Soldier, wanted, list);
        self.moves_of_kind(Kind::Elephant, wanted, list);
        self.moves_of_kind(Kind::Advisor, wanted, list);
    }

    /// Appends the moves of each piece of `kind` that the side to move has.
    #[inline(always)]
    pub fn moves_of_kind(&self, kind: Kind, wanted: Wanted, list: &mut MoveList) {
        for slot in kind.slots() {
            let from = self.point_of(Piece::new(self.turn, slot));
            if from != OFF_BOARD {
                self.piece_moves(kind, from, wanted, list);
            }
        }
    }

    /// Appends the moves of the piece of `kind` on `from`.
    #[inline(always)]
    fn piece_moves(&self, kind: Kind, from: Point, wanted: Wanted, list: &mut MoveList) {
        let step = |offset: i8| from.wrapping_add_signed(offset);
        match kind {
            Kind::Chariot | Kind::Cannon => {
                let rays = self.rays(from);
                if wanted != Wanted::QuietMoves {
                    let targets = if kind == Kind::Chariot { rays.first } else { rays.second };
                    for to in targets {
                        list.push_if(Move::new(from, to).0, self.can_land(to, wanted));
                    }
                }
                if wanted != Wanted::Captures {
                    push_slides(from, &rays, list);
                }
            }
            Kind::Horse => {
                for HorseLeg { leg, jumps } in HORSE_LEGS {
                    let is_unblocked = self.is_empty(step(leg));
                    for jump in jumps {
                        let to = step(jump);
                        let can_jump = self.can_land(to, wanted) & is_unblocked;
                        list.push_if(Move::new(from, to).0, can_jump);
                    }
                }
            }
            Kind::Soldier => {
                let ahead = step(forward(self.turn));
                list.push_if(Move::new(from, ahead).0, self.can_land(ahead, wanted));
                if across_river(self.turn, from) {
                    for to in [step(1), step(-1)] {
                        list.push_if(Move::new(from, to).0, self.can_land(to, wanted));
                    }
                }
            }
            Kind::Elephant => {
                for to in ELEPHANT_STEPS[usize::from(from)] {
                    let is_unblocked = self.is_empty(from.midpoint(to));
                    list.push_if(Move::new(from, to).0, self.can_land(to, wanted) & is_unblocked);
                }
            }
            Kind::Advisor | Kind::General => {
                let steps = if kind == Kind::Advisor { &ADVISOR_STEPS } else { &GENERAL_STEPS };
                for to in steps[usize::from(from)] {
                    list.push_if(Move::new(from, to).0, self.can_land(to, wanted));
                }
            }
        }
    }

    /// Whether a move of the side to move that ends on `to` is of the `wanted` sort. It never is if
    /// `to` is off the board or holds a piece of that side.
    #[inline(always)]
    fn can_land(&self, to: Point, wanted: Wanted) -> bool {
        match wanted {
            Wanted::Captures => self.at(to).is_enemy_of(self.turn),
            Wanted::QuietMoves => self.is_empty(to),
            Wanted::All => self.at(to).is_empty_or_enemy(self.turn),
        }
    }

    /// Whether `mv`, which may be any 16 bits, is pseudo-legal.
    #[inline]
    pub fn is_pseudo_legal(&self, mv: Move) -> bool {
        let from = mv.source();
        let to = mv.target();
        let piece = self.at(from);
        let is_capture = self.at(to).is_enemy_of(self.turn);
        if !piece.belongs_to(self.turn) || !(is_capture || self.is_empty(to)) {
            return false;
        }

        match piece.kind() {
            Kind::Chariot if is_capture => self.rays(from).first.contains(&to),
            Kind::Cannon if is_capture => self.rays(from).second.contains(&to),
            Kind::Chariot | Kind::Cannon => self.can_slide(from, to),
            Kind::Horse => self.is_empty(horse_leg(from, to)),
            Kind::Soldier => {
                let step = to.wrapping_sub(from) as i8;
                let is_sideways = matches!(step, 1 | -1);
                step == forward(self.turn) || (is_sideways && across_river(self.turn, from))
            }
            Kind::Elephant => {
                ELEPHANT_STEPS[usize::from(from)].contains(&to) && self.is_empty(from.midpoint(to))
            }
            Kind::Advisor => ADVISOR_STEPS[usize::from(from)].contains(&to),
            Kind::General => GENERAL_STEPS[usize::from(from)].contains(&to),
        }
    }

    /// Whether a straight line of empty points leads from `from` to the empty point `to`.
    #[inline(always)]
    fn can_slide(&self, from: Point, to: Point) -> bool {
        if rank(from) == rank(to) {
            let ray = if to > from { RIGHT } else { LEFT };
            from.abs_diff(to) <= self.rays(from).free[ray]
        } else if file(from) == file(to) {
            let ray = if to > from { UP } else { DOWN };
            rank(from).abs_diff(rank(to)) <= self.rays(from).free[ray]
        } else {
            false
        }
    }
}

/// Appends the moves of a chariot or a cannon on `from` to the empty points of its `rays`.
#[inline(always)]
fn push_slides(from: Point, rays: &Rays, list: &mut MoveList) {
    // The target is a move's low byte, so adding an offset to the move shifts its target.
    let standstill = Move::new(from, from).0;
    for (offsets, free) in RAY_OFFSETS.iter().zip(rays.free) {
        let mut slides = *offsets;
        for slide in &mut slides {
            *slide = slide.wrapping_add(standstill);
        }
        list.push_first(slides, free);
    }
}
