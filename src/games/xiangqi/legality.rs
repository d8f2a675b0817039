//! Finds the legal moves: the pseudo-legal ones that leave the mover's own general out of check.

use super::board::Board;
use super::geometry::{Point, horse_leg};
use super::movegen::Wanted;
use super::moves::Move;
use super::piece::{ALL_SLOTS, Kind, Piece, SlotSet};
use crate::search::MoveList;

const GENERAL_SLOT: SlotSet = 1 << Kind::General.slots().start;

impl Board {
    /// Whether a pseudo-legal move is legal.
    #[inline]
    pub fn leaves_general_safe(&mut self, mv: Move) -> bool {
        let mover = self.turn;
        let captured = self.make(mv);
        let is_safe = !self.in_check(mover);
        self.unmake(mv, captured);
        is_safe
    }

    /// Replaces `list` with the legal moves.
    pub fn legal_moves(&mut self, list: &mut MoveList) {
        list.clear();
        let suspects = self.suspect_pieces();
        if suspects == 0 {
            // The usual case: only the general's own moves can be illegal.
            self.moves_except_the_generals(Wanted::All, list);
            let first_general_move = list.len();
            self.moves_of_kind(Kind::General, Wanted::All, list);
            self.retain_legal(list, first_general_move, GENERAL_SLOT);
        } else {
            self.captures(list);
            self.quiet_moves(list);
            self.retain_legal(list, 0, suspects | GENERAL_SLOT);
        }
    }

    /// Removes the illegal moves from index `start` on. Only the moves of `suspects` are tested.
    #[inline(never)]
    fn retain_legal(&mut self, list: &mut MoveList, start: u8, suspects: SlotSet) {
        list.retain_from(start, |mv| {
            let mv = Move(mv);
            let is_suspect = (suspects >> self.at(mv.source()).slot()) & 1 == 1;
            !is_suspect || self.leaves_general_safe(mv)
        });
    }

    /// The pieces of the side to move, apart from the general, whose pseudo-legal moves may be
    /// illegal, as when they are pinned.
    #[inline(always)]
    fn suspect_pieces(&self) -> SlotSet {
        let general = self.general(self.turn);
        let enemy = self.turn.other();
        let rays = self.rays(general);

        // Any piece could move between the general and a cannon with no screen, and become the
        // screen.
        let faces_a_cannon = rays.first.iter().any(|&point| self.at(point).is(enemy, Kind::Cannon));
        if faces_a_cannon || self.in_check(self.turn) {
            return ALL_SLOTS;
        }

        let mut suspects = 0;
        for (ray, (first, second)) in rays.first.into_iter().zip(rays.second).enumerate() {
            // One piece shields the general from a chariot or from the other general.
            let second_piece = self.at(second);
            if second_piece.is(enemy, Kind::Chariot) | second_piece.is(enemy, Kind::General) {
                suspects |= self.own_piece_on(first);
            }
            // Two pieces shield the general from a cannon, and either would be a screen alone.
            if second_piece != Piece::BORDER {
                let third = self.rays(first).second[ray];
                if self.at(third).is(enemy, Kind::Cannon) {
                    suspects |= self.own_piece_on(first) | self.own_piece_on(second);
                }
            }
        }
        for horse in self.points_of(enemy, Kind::Horse) {
            suspects |= self.own_piece_on(horse_leg(horse, general));
        }
        suspects
    }

    /// The piece on `point` as a set, which is empty unless the piece is of the side to move.
    #[inline(always)]
    fn own_piece_on(&self, point: Point) -> SlotSet {
        let piece = self.at(point);
        SlotSet::from(piece.belongs_to(self.turn)) << piece.slot()
    }

    pub fn has_legal_move(&mut self) -> bool {
        let mut list = MoveList::default();
        self.legal_moves(&mut list);
        list.len() > 0
    }

    /// The number of sequences of `depth` legal moves.
    pub fn perft(&mut self, depth: u32) -> u64 {
        let mut lists = vec![MoveList::default(); depth as usize];
        self.count_leaves(&mut lists)
    }

    /// Perft to a depth of `lists.len()`. Each ply generates its moves into a list of its own.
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
    use super::*;
    use crate::games::xiangqi::tests::random_games;

    fn sorted(list: &MoveList) -> Vec<u16> {
        let mut moves = list.as_slice().to_vec();
        moves.sort_unstable();
        moves
    }

    #[test]
    fn fast_legality_checks_agree_with_making_every_move() {
        let mut positions = 0;
        random_games(60, |game| {
            let mut board = game.board.clone();
            let mut expected = MoveList::default();
            board.captures(&mut expected);
            board.quiet_moves(&mut expected);

            positions += 1;
            if positions % 20 == 0 {
                let accepted: Vec<u16> =
                    (0..=u16::MAX).filter(|&mv| board.is_pseudo_legal(Move(mv))).collect();
                assert_eq!(accepted, sorted(&expected), "{game}");
            }

            expected.retain(|mv| board.leaves_general_safe(Move(mv)));
            let mut legal = MoveList::default();
            board.legal_moves(&mut legal);
            assert_eq!(sorted(&legal), sorted(&expected), "{game}");
        });
        assert!(positions > 5_000);
    }
}
