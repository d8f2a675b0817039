//! Move generation. A candidate move obeys its piece's rules; a legal one leaves no check either.

use super::Move;
use super::board::{Board, SLIDES};
use super::geometry::{
    ADVISOR_STEPS, ELEPHANT_STEPS, GENERAL_STEPS, HORSE_JUMPS, OFF, Point, across_river, file,
    forward, rank,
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
            let $from = $board.place(Piece::new($board.turn, slot));
            if $from != OFF {
                $body
            }
        }
    )*};
}

impl Board {
    /// Appends the candidate moves that capture.
    #[inline]
    pub fn captures(&self, list: &mut MoveList) {
        for_each_piece!(self, |kind, from| self.candidates::<true, false>(kind, from, list));
    }

    /// Appends the candidate moves that do not capture.
    #[inline]
    pub fn quiet_moves(&self, list: &mut MoveList) {
        for_each_piece!(self, |kind, from| self.candidates::<false, true>(kind, from, list));
    }

    #[inline(always)]
    fn candidates<const CAPTURES: bool, const QUIET: bool>(
        &self,
        kind: Kind,
        from: Point,
        list: &mut MoveList,
    ) {
        let enemy = self.turn.other();
        let mut offer = |to: Point, unblocked: bool| {
            let suits = match (CAPTURES, QUIET) {
                (true, true) => self.at(to).admits(self.turn),
                (true, false) => self.at(to).belongs_to(enemy),
                (false, _) => self.is_empty(to),
            };
            list.push_if(Move::new(from, to).0, suits & unblocked);
        };
        let step = |by: i8| from.wrapping_add_signed(by);
        match kind {
            Kind::Chariot | Kind::Cannon => {
                let view = self.view(from);
                if CAPTURES {
                    for to in if kind == Kind::Chariot { view.first } else { view.second } {
                        offer(to, true);
                    }
                }
                if QUIET {
                    let stay = Move::new(from, from).0;
                    for (slides, free) in SLIDES.iter().zip(view.free) {
                        list.push_some(slides.map(|by| stay.wrapping_add_signed(by)), free);
                    }
                }
            }
            Kind::Horse => {
                for (leg, jumps) in HORSE_JUMPS {
                    let unblocked = self.is_empty(step(leg));
                    offer(step(jumps[0]), unblocked);
                    offer(step(jumps[1]), unblocked);
                }
            }
            Kind::Soldier => {
                offer(step(forward(self.turn)), true);
                if across_river(self.turn, from) {
                    offer(step(1), true);
                    offer(step(-1), true);
                }
            }
            Kind::Elephant => {
                for to in ELEPHANT_STEPS[usize::from(from)] {
                    offer(to, self.is_empty(from.midpoint(to)));
                }
            }
            Kind::Advisor | Kind::General => {
                let steps = if kind == Kind::Advisor { &ADVISOR_STEPS } else { &GENERAL_STEPS };
                for to in steps[usize::from(from)] {
                    offer(to, true);
                }
            }
        }
    }

    /// Whether `mv`, which may be any 16 bits, is a candidate move.
    #[inline]
    pub fn is_candidate(&self, mv: Move) -> bool {
        let (from, to) = (mv.source(), mv.target());
        let (piece, capture) = (self.at(from), self.at(to).belongs_to(self.turn.other()));
        if !piece.belongs_to(self.turn) || !(capture || self.is_empty(to)) {
            return false;
        }
        let step = to.wrapping_sub(from) as i8;
        match piece.kind() {
            Kind::Chariot if capture => self.view(from).first.contains(&to),
            Kind::Cannon if capture => self.view(from).second.contains(&to),
            Kind::Chariot | Kind::Cannon => {
                let (ray, distance) = if rank(from) == rank(to) {
                    (0, from.abs_diff(to))
                } else if file(from) == file(to) {
                    (2, from.abs_diff(to) / 16)
                } else {
                    return false;
                };
                distance <= self.view(from).free[ray + usize::from(to > from)]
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

    /// Whether a candidate move is legal.
    #[inline]
    pub fn is_safe(&mut self, mv: Move) -> bool {
        let mover = self.turn;
        let captured = self.make(mv);
        let safe = !self.in_check(mover);
        self.unmake(mv, captured);
        safe
    }

    /// Replaces `list` with the legal moves.
    pub fn legal_moves(&mut self, list: &mut MoveList) {
        list.clear();
        let suspects = self.suspects();
        if suspects == 0 {
            for_each_piece!(self, |kind, from| {
                let start = list.len();
                self.candidates::<true, true>(kind, from, list);
                if kind == Kind::General {
                    self.keep_safe(list, start, u16::MAX);
                }
            });
        } else {
            self.captures(list);
            self.quiet_moves(list);
            self.keep_safe(list, 0, suspects | 1 << Kind::General.slots().start);
        }
    }

    /// Drops the illegal moves from `start` on, trying only those of the slots in `suspects`.
    #[inline(never)]
    fn keep_safe(&mut self, list: &mut MoveList, start: u8, suspects: u16) {
        list.retain_from(start, |mv| {
            suspects >> self.at(Move(mv).source()).slot() & 1 == 0 || self.is_safe(Move(mv))
        });
    }

    /// The slots of the pieces, the general aside, that may have an illegal candidate move.
    #[inline(always)]
    fn suspects(&self) -> u16 {
        let (general, enemy) = (self.general(self.turn), self.turn.other());
        let view = self.view(general);
        // Any piece could step between the general and a bare cannon, and become its screen.
        let bare_cannon = view.first.iter().any(|&at| self.at(at).is(enemy, Kind::Cannon));
        if bare_cannon || self.in_check(self.turn) {
            return u16::MAX;
        }
        let own = |at: Point| u16::from(self.at(at).belongs_to(self.turn)) << self.at(at).slot();
        let mut suspects = 0;
        for (ray, (first, second)) in view.first.into_iter().zip(view.second).enumerate() {
            let behind = self.at(second);
            if behind.is(enemy, Kind::Chariot) | behind.is(enemy, Kind::General) {
                suspects |= own(first);
            }
            if behind != Piece::WALL
                && self.at(self.view(first).second[ray]).is(enemy, Kind::Cannon)
            {
                suspects |= own(first) | own(second);
            }
        }
        self.places(enemy, Kind::Horse)
            .fold(suspects, |suspects, horse| suspects | own(Self::horse_leg(horse, general)))
    }

    pub fn has_legal_move(&mut self) -> bool {
        let mut list = MoveList::default();
        self.legal_moves(&mut list);
        list.len() > 0
    }

    /// How many lines of `depth` legal moves there are.
    pub fn perft(&mut self, depth: u32) -> u64 {
        self.count_lines(&mut vec![MoveList::default(); depth as usize])
    }

    fn count_lines(&mut self, lists: &mut [MoveList]) -> u64 {
        let Some((list, deeper)) = lists.split_first_mut() else {
            return 1;
        };
        self.legal_moves(list);
        if deeper.is_empty() {
            return list.len().into();
        }
        let mut lines = 0;
        for &mv in list.as_slice() {
            let captured = self.make(Move(mv));
            lines += self.count_lines(deeper);
            self.unmake(Move(mv), captured);
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::games::xiangqi::tests::random_games;

    #[test]
    fn the_shortcuts_agree_with_trying_every_move() {
        let mut positions = 0;
        random_games(60, |game| {
            let mut board = game.board.clone();
            let (mut candidates, mut legal) = (MoveList::default(), MoveList::default());
            board.captures(&mut candidates);
            board.quiet_moves(&mut candidates);
            positions += 1;
            if positions % 20 == 0 {
                let mut listed = candidates.as_slice().to_vec();
                listed.sort_unstable();
                let accepted = (0..=u16::MAX).filter(|&mv| board.is_candidate(Move(mv)));
                assert_eq!(accepted.collect::<Vec<_>>(), listed, "{game}");
            }
            candidates.retain(|mv| board.is_safe(Move(mv)));
            board.legal_moves(&mut legal);
            let sorted = |list: &MoveList| BTreeSet::from_iter(list.as_slice().to_vec());
            assert_eq!(
                (legal.len(), sorted(&legal)),
                (candidates.len(), sorted(&candidates)),
                "{game}"
            );
        });
        assert!(positions > 5_000);
    }
}
