//! Move generation. A pseudo-legal move obeys its piece's rules, and a legal one also leaves its
//! own general out of check.

use super::Move;
use super::board::{Board, SLIDES};
use super::geometry::{
    ADVISOR_STEPS, ELEPHANT_STEPS, GENERAL_STEPS, HORSE_JUMPS, OFF_BOARD, Point, across_river,
    file, forward, rank,
};
use super::piece::{Kind, Piece};
use crate::search::MoveList;

/// Runs `$body` for each piece of the side to move. Each kind's loop is spelt out, so that it is
/// compiled apart with no dispatch inside it.
macro_rules! for_each_piece {
    ($board:expr, |$kind:ident, $from:ident| $body:expr) => {
        for_each_piece!($board, $kind, $from, $body, Chariot Horse Cannon Soldier Elephant Advisor General)
    };
    ($board:expr, $kind:ident, $from:ident, $body:expr, $($name:ident)*) => {$(
        let $kind = Kind::$name;
        for slot in $kind.slots() {
            let $from = $board.point_of(Piece::new($board.turn, slot));
            if $from != OFF_BOARD {
                $body
            }
        }
    )*};
}

impl Board {
    /// Appends the pseudo-legal captures.
    #[inline]
    pub fn captures(&self, list: &mut MoveList) {
        for_each_piece!(self, |kind, from| self.piece_moves::<true, false>(kind, from, list));
    }

    /// Appends the pseudo-legal moves that do not capture.
    #[inline]
    pub fn quiet_moves(&self, list: &mut MoveList) {
        for_each_piece!(self, |kind, from| self.piece_moves::<false, true>(kind, from, list));
    }

    #[inline(always)]
    fn piece_moves<const CAPTURES: bool, const QUIET: bool>(
        &self,
        kind: Kind,
        from: Point,
        list: &mut MoveList,
    ) {
        let enemy = self.turn.other();
        let mut add = |to: Point, unblocked: bool| {
            let wanted = match (CAPTURES, QUIET) {
                (true, true) => self.at(to).is_empty_or_enemy(self.turn),
                (true, false) => self.at(to).belongs_to(enemy),
                (false, _) => self.is_empty(to),
            };
            list.push_if(Move::new(from, to).0, wanted & unblocked);
        };
        let step = |by: i8| from.wrapping_add_signed(by);
        match kind {
            Kind::Chariot | Kind::Cannon => {
                let rays = self.rays(from);
                if CAPTURES {
                    for to in if kind == Kind::Chariot { rays.first } else { rays.second } {
                        add(to, true);
                    }
                }
                if QUIET {
                    let stay = Move::new(from, from).0;
                    for (slides, free) in SLIDES.iter().zip(rays.free) {
                        list.push_first(slides.map(|by| stay.wrapping_add_signed(by)), free);
                    }
                }
            }
            Kind::Horse => {
                for (leg, jumps) in HORSE_JUMPS {
                    let unblocked = self.is_empty(step(leg));
                    add(step(jumps[0]), unblocked);
                    add(step(jumps[1]), unblocked);
                }
            }
            Kind::Soldier => {
                add(step(forward(self.turn)), true);
                if across_river(self.turn, from) {
                    add(step(1), true);
                    add(step(-1), true);
                }
            }
            Kind::Elephant => {
                for to in ELEPHANT_STEPS[usize::from(from)] {
                    add(to, self.is_empty(from.midpoint(to)));
                }
            }
            Kind::Advisor | Kind::General => {
                let steps = if kind == Kind::Advisor { &ADVISOR_STEPS } else { &GENERAL_STEPS };
                for to in steps[usize::from(from)] {
                    add(to, true);
                }
            }
        }
    }

    /// Whether `mv`, which may be any 16 bits, is pseudo-legal.
    #[inline]
    pub fn is_pseudo_legal(&self, mv: Move) -> bool {
        let (from, to) = (mv.source(), mv.target());
        let (piece, capture) = (self.at(from), self.at(to).belongs_to(self.turn.other()));
        if !piece.belongs_to(self.turn) || !(capture || self.is_empty(to)) {
            return false;
        }
        let step = to.wrapping_sub(from) as i8;
        match piece.kind() {
            Kind::Chariot if capture => self.rays(from).first.contains(&to),
            Kind::Cannon if capture => self.rays(from).second.contains(&to),
            Kind::Chariot | Kind::Cannon => {
                let (ray, distance) = if rank(from) == rank(to) {
                    (0, from.abs_diff(to))
                } else if file(from) == file(to) {
                    (2, from.abs_diff(to) / 16)
                } else {
                    return false;
                };
                distance <= self.rays(from).free[ray + usize::from(to > from)]
            }
            Kind::Horse => self.is_empty(Self::horse_leg(from, to)),
            Kind::Soldier => {
                step == forward(self.turn)
                    || (matches!(step, 1 | -1) && across_river(self.turn, from))
            }
            Kind::Elephant => {
                ELEPHANT_STEPS[usize::from(from)].contains(&to) && self.is_empty(from.midpoint(to))
            }
            Kind::Advisor => ADVISOR_STEPS[usize::from(from)].contains(&to),
            Kind::General => GENERAL_STEPS[usize::from(from)].contains(&to),
        }
    }

    /// Whether a pseudo-legal move is legal.
    #[inline]
    pub fn leaves_general_safe(&mut self, mv: Move) -> bool {
        let mover = self.turn;
        let captured = self.make(mv);
        let safe = !self.in_check(mover);
        self.unmake(mv, captured);
        safe
    }

    /// Replaces `list` with the legal moves.
    pub fn legal_moves(&mut self, list: &mut MoveList) {
        list.clear();
        let slots_to_verify = self.slots_to_verify();
        if slots_to_verify == 0 {
            for_each_piece!(self, |kind, from| {
                let start = list.len();
                self.piece_moves::<true, true>(kind, from, list);
                if kind == Kind::General {
                    self.retain_legal(list, start, u16::MAX);
                }
            });
        } else {
            self.captures(list);
            self.quiet_moves(list);
            self.retain_legal(list, 0, slots_to_verify | 1 << Kind::General.slots().start);
        }
    }

    /// Removes the illegal moves from index `start` on. Only moves by the pieces in
    /// `slots_to_verify` are tested.
    #[inline(never)]
    fn retain_legal(&mut self, list: &mut MoveList, start: u8, slots_to_verify: u16) {
        list.retain_from(start, |mv| {
            slots_to_verify >> self.at(Move(mv).source()).slot() & 1 == 0
                || self.leaves_general_safe(Move(mv))
        });
    }

    /// A bit for each piece, other than the general, whose pseudo-legal moves may be illegal, as
    /// when it is pinned.
    #[inline(always)]
    fn slots_to_verify(&self) -> u16 {
        let (general, enemy) = (self.general(self.turn), self.turn.other());
        let rays = self.rays(general);
        // Any piece could move between the general and a cannon with no screen, and become the
        // screen.
        let unscreened_cannon = rays.first.iter().any(|&at| self.at(at).is(enemy, Kind::Cannon));
        if unscreened_cannon || self.in_check(self.turn) {
            return u16::MAX;
        }
        let own = |at: Point| u16::from(self.at(at).belongs_to(self.turn)) << self.at(at).slot();
        let mut slots_to_verify = 0;
        for (ray, (first, second)) in rays.first.into_iter().zip(rays.second).enumerate() {
            let behind = self.at(second);
            if behind.is(enemy, Kind::Chariot) | behind.is(enemy, Kind::General) {
                slots_to_verify |= own(first);
            }
            if behind != Piece::BORDER
                && self.at(self.rays(first).second[ray]).is(enemy, Kind::Cannon)
            {
                slots_to_verify |= own(first) | own(second);
            }
        }
        self.points_of(enemy, Kind::Horse).fold(slots_to_verify, |slots_to_verify, horse| {
            slots_to_verify | own(Self::horse_leg(horse, general))
        })
    }

    pub fn has_legal_move(&mut self) -> bool {
        let mut list = MoveList::default();
        self.legal_moves(&mut list);
        list.len() > 0
    }

    /// The number of sequences of `depth` legal moves.
    pub fn perft(&mut self, depth: u32) -> u64 {
        self.count_leaves(&mut vec![MoveList::default(); depth as usize])
    }

    fn count_leaves(&mut self, lists: &mut [MoveList]) -> u64 {
        let Some((list, deeper)) = lists.split_first_mut() else {
            return 1;
        };
        self.legal_moves(list);
        if deeper.is_empty() {
            return list.len().into();
        }
        let mut leaves = 0;
        for &mv in list.as_slice() {
            let captured = self.make(Move(mv));
            leaves += self.count_leaves(deeper);
            self.unmake(Move(mv), captured);
        }
        leaves
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::games::xiangqi::tests::random_games;

    #[test]
    fn fast_legality_checks_agree_with_making_every_move() {
        let mut positions = 0;
        random_games(60, |game| {
            let mut board = game.board.clone();
            let (mut pseudo_legal, mut legal) = (MoveList::default(), MoveList::default());
            board.captures(&mut pseudo_legal);
            board.quiet_moves(&mut pseudo_legal);
            positions += 1;
            if positions % 20 == 0 {
                let mut listed = pseudo_legal.as_slice().to_vec();
                listed.sort_unstable();
                let accepted = (0..=u16::MAX).filter(|&mv| board.is_pseudo_legal(Move(mv)));
                assert_eq!(accepted.collect::<Vec<_>>(), listed, "{game}");
            }
            pseudo_legal.retain(|mv| board.leaves_general_safe(Move(mv)));
            board.legal_moves(&mut legal);
            let sorted = |list: &MoveList| BTreeSet::from_iter(list.as_slice().to_vec());
            assert_eq!(
                (legal.len(), sorted(&legal)),
                (pseudo_legal.len(), sorted(&pseudo_legal)),
                "{game}"
            );
        });
        assert!(positions > 5_000);
    }
}
