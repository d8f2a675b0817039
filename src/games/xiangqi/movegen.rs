//! Move generation. A candidate move obeys its piece's rules; a legal one leaves no check either.

use super::Move;
use super::board::{Board, RAYS};
use super::geometry::{
    ADVISOR_STEPS, ELEPHANT_STEPS, GENERAL_STEPS, HORSE_JUMPS, OFF, Point, across_river, file,
    forward, rank,
};
use super::piece::{Kind, Piece};
use crate::search::MoveList;

/// Points as a set of files and a set of ranks, each reaching out from one general.
#[derive(Default)]
struct Danger {
    on_rank: u16,
    on_file: u16,
    legs: [Point; 2],
}

impl Board {
    /// Appends the candidate moves that capture.
    #[inline]
    pub fn captures(&self, list: &mut MoveList) {
        self.candidates::<true>(list);
    }

    /// Appends the candidate moves that do not capture.
    #[inline]
    pub fn quiet_moves(&self, list: &mut MoveList) {
        self.candidates::<false>(list);
    }

    #[inline(always)]
    fn candidates<const CAPTURES: bool>(&self, list: &mut MoveList) {
        macro_rules! each {
            ($($kind:ident),*) => {$(
                for from in self.places(self.turn, Kind::$kind) {
                    self.candidates_of::<CAPTURES>(Kind::$kind, from, list);
                }
            )*};
        }
        // Spelt out so that each kind's loop is compiled apart, with no dispatch inside it.
        each!(Chariot, Horse, Cannon, Soldier, Elephant, Advisor, General);
    }

    #[inline(always)]
    fn candidates_of<const CAPTURES: bool>(&self, kind: Kind, from: Point, list: &mut MoveList) {
        let enemy = self.turn.other();
        let mut offer = |to: Point, unblocked: bool| {
            let suits = if CAPTURES { self.at(to).belongs_to(enemy) } else { self.is_empty(to) };
            list.push_if(Move::new(from, to).0, suits & unblocked);
        };
        let step = |by: i8| from.wrapping_add_signed(by);
        match kind {
            Kind::Chariot if CAPTURES => {
                self.view(from).first.iter().for_each(|&to| offer(to, true))
            }
            Kind::Cannon if CAPTURES => {
                self.view(from).second.iter().for_each(|&to| offer(to, true))
            }
            Kind::Chariot | Kind::Cannon => {
                let stay = Move::new(from, from).0;
                for (ray, free) in RAYS.into_iter().zip(self.view(from).free) {
                    let slide = |n| stay.wrapping_add_signed(i16::from(ray) * (n as i16 + 1));
                    list.push_some::<9>(std::array::from_fn(slide), free);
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
            Kind::Advisor => {
                ADVISOR_STEPS[usize::from(from)].iter().for_each(|&to| offer(to, true))
            }
            Kind::General => {
                GENERAL_STEPS[usize::from(from)].iter().for_each(|&to| offer(to, true))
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
        self.captures(list);
        self.quiet_moves(list);
        if self.in_check(self.turn) {
            return list.retain(|mv| self.is_safe(Move(mv)));
        }
        let (general, danger) = (self.general(self.turn), self.danger());
        if danger.on_rank == 0 && danger.on_file == 0 && danger.legs == [OFF; 2] {
            return list.retain(|mv| Move(mv).source() != general || self.is_safe(Move(mv)));
        }
        let matters = |at: Point| {
            (rank(at) == rank(general)) & (danger.on_rank >> file(at) & 1 == 1)
                | (file(at) == file(general)) & (danger.on_file >> rank(at) & 1 == 1)
        };
        list.retain(|mv| {
            let (from, to) = (Move(mv).source(), Move(mv).target());
            let doubtful =
                (from == general) | matters(from) | matters(to) | danger.legs.contains(&from);
            !doubtful || self.is_safe(Move(mv))
        });
    }

    /// The points where a piece that leaves or arrives could expose its own general.
    #[inline(always)]
    fn danger(&self) -> Danger {
        let (general, enemy) = (self.general(self.turn), self.turn.other());
        let mut danger = Danger { legs: [OFF; 2], ..Danger::default() };
        let view = self.view(general);
        for ray in 0..4 {
            let (first, second) = (view.first[ray], view.second[ray]);
            let end = if self.at(first).is(enemy, Kind::Cannon) { first } else { general };
            let behind = self.at(second);
            let end = if behind == Piece::WALL {
                end
            } else {
                let third = self.view(first).second[ray];
                if self.at(third).is(enemy, Kind::Cannon) {
                    third
                } else if behind.is(enemy, Kind::Chariot) || behind.is(enemy, Kind::General) {
                    second
                } else {
                    end
                }
            };
            let span = |a: u8, b: u8| (1u16 << a).abs_diff(1 << b);
            danger.on_rank |= span(file(general), file(end));
            danger.on_file |= span(rank(general), rank(end));
        }
        for (leg, horse) in danger.legs.iter_mut().zip(self.places(enemy, Kind::Horse)) {
            let at = Self::horse_leg(horse, general);
            *leg = if at == horse { OFF } else { at };
        }
        danger
    }

    pub fn has_legal_move(&mut self) -> bool {
        let mut list = MoveList::default();
        self.legal_moves(&mut list);
        !list.as_slice().is_empty()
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
            return list.as_slice().len() as u64;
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
            assert_eq!(legal.as_slice(), candidates.as_slice(), "{game}");
        });
        assert!(positions > 5_000);
    }
}
