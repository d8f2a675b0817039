//! Chess as the search sees it: a line of play with its keys and scores kept move by move.

use cozy_chess::{BitBoard, Board, Piece, Rank, Square, get_king_moves};

use super::board::{self, Step, can_move, captures, in_check, kind_on, pack, unpack};
use super::evaluation::Tally;
use super::fen::FIFTY_MOVES;
use super::{Chess, exchange};
use crate::search::{Move, MoveList, Position, WIN};

/// One position of the line.
#[derive(Clone)]
struct State {
    board: Board,
    key: u64,
    tally: Tally,
    /// How many of the positions before this one could occur again.
    reach: usize,
    after_pass: bool,
}

/// Only legal moves are offered. The forcing ones are promotions to a queen, and captures that do
/// not lose material.
pub struct Line {
    now: State,
    before: Vec<State>,
    /// The keys of the positions before this one, those of the game included.
    keys: Vec<u64>,
}

impl Line {
    pub fn new(game: &Chess) -> Self {
        let (board, reach) = (game.board.clone(), game.keys.len() - 1);
        let (key, tally) = (game.keys[reach], Tally::of(&board));
        let mut keys = Vec::with_capacity(reach + 32);
        keys.extend_from_slice(&game.keys[..reach]);
        let now = State { board, key, tally, reach, after_pass: false };
        Self { now, before: Vec::with_capacity(32), keys }
    }

    #[inline(always)]
    fn save(&mut self) {
        self.keys.push(self.now.key);
        self.before.push(self.now.clone());
    }

    #[inline(always)]
    fn restore(&mut self) {
        self.keys.pop();
        if let Some(state) = self.before.pop() {
            self.now = state;
        }
    }

    /// What was best the first time is best now, so a second occurrence counts as the third.
    #[inline(always)]
    fn repeats(&self) -> bool {
        let recent = &self.keys[self.keys.len() - self.now.reach..];
        recent.rchunks_exact(2).any(|pair| pair[0] == self.now.key)
    }

    /// Whether the side to move has only its king and pawns, and so may be short of moves.
    #[inline(always)]
    fn is_bare(&self) -> bool {
        let board = &self.now.board;
        let slow = board.pieces(Piece::King) | board.pieces(Piece::Pawn);
        board.colors(board.side_to_move()).is_subset(slow)
    }

    /// The squares where a move of `piece` may be forcing.
    #[inline(always)]
    fn sharp_squares(&self, piece: Piece) -> BitBoard {
        let (board, side) = (&self.now.board, self.now.board.side_to_move());
        if piece != Piece::Pawn {
            return board.colors(!side);
        }
        let passed = |file| Square::new(file, Rank::Sixth.relative_to(side)).bitboard();
        board.colors(!side)
            | Rank::Eighth.relative_to(side).bitboard()
            | board.en_passant().map_or(BitBoard::EMPTY, passed)
    }
}

/// The most moves known of any position with a legal army is 218. Should one have more than a list
/// holds, the search goes without the last of them.
#[inline(always)]
fn push(list: &mut MoveList, mv: Move, wanted: bool) {
    list.push_if(mv, wanted & (list.len() < u8::MAX));
}

impl Position for Line {
    type Key = u64;

    #[inline(always)]
    fn key(&self) -> u64 {
        self.now.key
    }

    #[inline(always)]
    fn evaluate(&self) -> i32 {
        self.now.tally.worth(&self.now.board)
    }

    #[inline(always)]
    fn ruling(&mut self, ply: usize) -> Option<i32> {
        let board = &self.now.board;
        if self.repeats() || board::is_dead(board) {
            return Some(0);
        }
        let expired = board.halfmove_clock() >= FIFTY_MOVES;
        // The search would miss a stalemate at its horizon, where a won ending is thrown away.
        if (expired || self.is_bare()) && !can_move(board) {
            return Some(self.score_without_moves(ply));
        }
        expired.then_some(0)
    }

    fn score_without_moves(&self, ply: usize) -> i32 {
        if self.threatened() { ply as i32 - WIN } else { 0 }
    }

    #[inline(always)]
    fn threatened(&self) -> bool {
        in_check(&self.now.board)
    }

    #[inline(always)]
    fn forcing_moves(&self, list: &mut MoveList) {
        let (board, side) = (&self.now.board, self.now.board.side_to_move());
        // A king's moves are the dearest to generate, and it seldom has anything to take.
        let king = board.king(side);
        let is_idle = get_king_moves(king).is_disjoint(board.colors(!side));
        let movers = if is_idle { !king.bitboard() } else { BitBoard::FULL };
        board.generate_moves_for(movers, |mut moves| {
            moves.to &= self.sharp_squares(moves.piece);
            for mv in moves.into_iter().map(pack) {
                push(list, mv, self.urgency(mv) > 0);
            }
            false
        });
    }

    fn quiet_moves(&self, list: &mut MoveList) {
        self.now.board.generate_moves(|mut moves| {
            let sharp = self.sharp_squares(moves.piece);
            for to in moves.to & !sharp {
                push(list, pack(Step { from: moves.from, to, promotion: None }), true);
            }
            moves.to &= sharp;
            for mv in moves.into_iter().map(pack) {
                push(list, mv, self.urgency(mv) == 0);
            }
            false
        });
    }

    #[inline(always)]
    fn offers(&self, mv: Move) -> bool {
        self.now.board.is_legal(unpack(mv))
    }

    /// The dearest victim first, by the cheapest attacker.
    #[inline(always)]
    fn urgency(&self, mv: Move) -> i32 {
        let (board, step) = (&self.now.board, unpack(mv));
        let (attacker, victim) = (kind_on(board, step.from), kind_on(board, step.to));
        let rank = (8 * (victim + 1) - attacker) as i32;
        match step.promotion {
            Some(Piece::Queen) => rank + 24,
            None if captures(board, step) && !exchange::loses(board, step, attacker, victim) => {
                rank
            }
            _ => 0,
        }
    }

    #[inline(always)]
    fn history_slot(&self, mv: Move) -> usize {
        let (board, step) = (&self.now.board, unpack(mv));
        (board.side_to_move() as usize) << 9 | kind_on(board, step.from) << 6 | step.to as usize
    }

    #[inline(always)]
    fn make(&mut self, mv: Move) -> bool {
        self.save();
        let (now, step) = (&mut self.now, unpack(mv));
        now.tally.play(&now.board, step);
        now.board.play_unchecked(step);
        now.key = board::key(&now.board);
        now.reach = if now.board.halfmove_clock() == 0 { 0 } else { now.reach + 1 };
        now.after_pass = false;
        true
    }

    #[inline(always)]
    fn unmake(&mut self) {
        self.restore();
    }

    fn pass(&mut self) -> bool {
        if self.now.after_pass || self.is_bare() {
            return false;
        }
        let Some(board) = self.now.board.null_move() else { return false };
        self.save();
        self.now = State { key: board.hash(), board, reach: 0, after_pass: true, ..self.now };
        true
    }

    fn unpass(&mut self) {
        self.restore();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::chess::tests::random_games;

    #[test]
    fn every_legal_move_is_listed_once_and_tallied_as_a_fresh_count_would() {
        random_games(40, |game| {
            let (mut line, mut listed) = (Line::new(game), Vec::new());
            for forcing in [true, false] {
                let mut list = MoveList::default();
                [Line::quiet_moves, Line::forcing_moves][usize::from(forcing)](&line, &mut list);
                for &mv in list.as_slice() {
                    assert!(line.offers(mv) && (line.urgency(mv) > 0) == forcing, "{game}");
                    line.make(mv);
                    assert_eq!(line.now.tally, Tally::of(&line.now.board), "{game}");
                    line.unmake();
                    listed.push(mv);
                }
            }
            listed.sort_unstable();
            assert_eq!(listed, board::legal_steps(&game.board), "{game}");
        });
    }

    #[test]
    fn a_full_list_takes_no_more() {
        let mut list = MoveList::default();
        (0..300).for_each(|mv| push(&mut list, mv, true));
        assert_eq!(list.as_slice(), Vec::from_iter(0..255));
    }
}
