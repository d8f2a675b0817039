//! The xiangqi position that the search works on. Its Zobrist key and evaluation are updated
//! incrementally.

use super::board::Board;
use super::geometry::{Point, file, rank};
use super::piece::{Kind, Piece};
use super::{Move, Repetition, Rules, Xiangqi, repetition, zobrist};
use crate::game_api::Seat;
use crate::search::{self, EVALUATION_LIMIT, Key, MoveList, NO_MOVE, Position};

/// An evaluation that is a sum over the pieces.
pub trait Evaluation {
    /// The value to Red of `piece` on `point`: negative for Black's pieces, and 0 for no piece.
    fn value_on(&self, piece: Piece, point: Point) -> i32;

    /// See [`Position::win_points`].
    fn win_points(&self) -> i32;
}

/// The score when the opponent is giving perpetual check or chase. It is below a proven win, since
/// the opponent may still play something else.
const PERPETUAL_WIN: i32 = EVALUATION_LIMIT;

/// Detecting a chase is slow, so the search does it only this near the root. That covers every way
/// to lose by a chase before the bot's next turn. Deeper down, it detects only perpetual check.
const CHASE_CHECK_PLIES: usize = 2;

const REPETITION_FILTER_SIZE: usize = 1024;

/// What is saved before a move and restored after it.
#[derive(Clone, Copy)]
struct State<K> {
    key: K,
    /// The evaluation, for the side to move.
    score: i32,
    /// The move that led here.
    mv: Move,
    captured: Piece,
    in_check: bool,
    attacker_count: u8,
    /// Plies since the last capture.
    halfmove_clock: u32,
    /// How many earlier positions a repetition check must look at: those since the last capture or
    /// null move.
    reversible_plies: u32,
}

pub struct SearchPosition<'a, K, E> {
    board: Board,
    rules: Rules,
    evaluation: &'a E,
    state: State<K>,
    stack: Vec<State<K>>,
    /// Counts the keys in `stack` by their low bits. A count of 0 rules out a repetition without a
    /// scan, which is the usual case.
    repetition_filter: [u16; REPETITION_FILTER_SIZE],
}

impl<'a, K: Key, E: Evaluation> SearchPosition<'a, K, E> {
    /// Replays the game from its last capture, since no earlier position can be repeated.
    pub fn new(game: &Xiangqi, evaluation: &'a E) -> Self {
        let recent = &game.moves[game.moves.len() + 1 - game.keys.len()..];
        let mut board = game.board.clone();
        recent.iter().rev().for_each(|&mv| board.unmake(mv, Piece::NONE));
        let for_red: i32 = board.pieces().map(|(piece, at)| evaluation.value_on(piece, at)).sum();
        let state = State {
            key: K::truncate(game.keys[0]),
            score: for_red * sign(board.turn),
            mv: Move(NO_MOVE),
            captured: Piece::NONE,
            in_check: board.in_check(board.turn),
            attacker_count: board.attacker_count(),
            halfmove_clock: 0,
            reversible_plies: 0,
        };
        let stack = Vec::with_capacity(recent.len() + 32);
        let repetition_filter = [0; REPETITION_FILTER_SIZE];
        let mut position =
            Self { board, rules: game.rules, evaluation, state, stack, repetition_filter };
        for mv in recent {
            position.make(mv.0);
        }
        // From here on the search counts every ply, whatever `no_capture_checks` says.
        position.state.halfmove_clock = game.halfmove_clock;
        position
    }

    #[inline(always)]
    fn push(&mut self, next: State<K>) {
        self.repetition_filter[self.state.key.low_bits() % REPETITION_FILTER_SIZE] += 1;
        self.stack.push(std::mem::replace(&mut self.state, next));
    }

    #[inline(always)]
    fn pop(&mut self) {
        if let Some(state) = self.stack.pop() {
            self.repetition_filter[state.key.low_bits() % REPETITION_FILTER_SIZE] -= 1;
            self.state = state;
        }
    }

    /// The score if the position has occurred before. The second occurrence is judged as the third
    /// would be, since the moves that led back to it would be chosen again.
    #[cold]
    fn repetition(&self, ply: usize) -> Option<i32> {
        let last = self.stack.len();
        let plies = (4..=self.state.reversible_plies as usize)
            .step_by(2)
            .find(|plies| self.stack[last - plies].key == self.state.key)?;
        if self.rules.repetition != Repetition::Asian {
            return Some(0);
        }
        let cycle = self.stack[last + 1 - plies..].iter().chain([&self.state]);
        if ply <= CHASE_CHECK_PLIES {
            let moves: Vec<Move> = cycle.map(|state| state.mv).collect();
            let winner = repetition::judge(&self.board, &moves).winner;
            return Some(
                winner.map_or(0, |winner| PERPETUAL_WIN * sign(winner) * sign(self.board.turn)),
            );
        }
        let we_check = cycle.clone().step_by(2).all(|state| state.in_check);
        let they_check = cycle.skip(1).step_by(2).all(|state| state.in_check);
        Some(PERPETUAL_WIN * (i32::from(they_check) - i32::from(we_check)))
    }
}

#[inline(always)]
fn sign(seat: Seat) -> i32 {
    1 - 2 * seat.index() as i32
}

impl<K: Key, E: Evaluation> Position for SearchPosition<'_, K, E> {
    type Key = K;

    #[inline(always)]
    fn key(&self) -> K {
        self.state.key
    }

    #[inline(always)]
    fn evaluate(&self) -> i32 {
        self.state.score
    }

    fn win_points(&self) -> i32 {
        self.evaluation.win_points()
    }

    #[inline(always)]
    fn terminal_score(&mut self, ply: usize) -> Option<i32> {
        if self.repetition_filter[self.state.key.low_bits() % REPETITION_FILTER_SIZE] != 0
            && let Some(score) = self.repetition(ply)
        {
            return Some(score);
        }
        let drawn = self.state.halfmove_clock >= self.rules.no_capture_plies
            || self.state.attacker_count == 0;
        drawn.then(|| if self.board.has_legal_move() { 0 } else { self.score_without_moves(ply) })
    }

    #[inline(always)]
    fn in_check(&self) -> bool {
        self.state.in_check
    }

    #[inline(always)]
    fn forcing_moves(&self, list: &mut MoveList) {
        self.board.captures(list);
    }

    fn quiet_moves(&self, list: &mut MoveList) {
        self.board.quiet_moves(list);
        if self.state.in_check {
            // A check evasion must start or end on the general's rank or file, or block a horse's
            // leg.
            let general = self.board.general(self.board.turn);
            let in_line = |at: Point| (file(at) == file(general)) | (rank(at) == rank(general));
            list.retain(|mv| {
                let (from, to) = (Move(mv).source(), Move(mv).target());
                in_line(from) | in_line(to) | matches!(to.abs_diff(general), 15 | 17)
            });
        }
    }

    #[inline(always)]
    fn is_pseudo_legal(&self, mv: search::Move) -> bool {
        self.board.is_pseudo_legal(Move(mv))
    }

    #[inline(always)]
    fn ordering_score(&self, mv: search::Move) -> i32 {
        /// Orders the piece classes for MVV-LVA: the most valuable victim first, then the least
        /// valuable attacker.
        const PIECE_ORDER: [i32; 16] = [0, 5, 4, 3, 2, 2, 6, 1, 0, 5, 4, 3, 2, 2, 6, 1];
        let order_on = |at| PIECE_ORDER[self.board.at(at).class()];
        (8 * order_on(Move(mv).target()) - order_on(Move(mv).source())).max(0)
    }

    #[inline(always)]
    fn history_index(&self, mv: search::Move) -> usize {
        self.board.at(Move(mv).source()).class() << 8 | usize::from(Move(mv).target())
    }

    #[inline(always)]
    fn make(&mut self, mv: search::Move) -> bool {
        let (mv, mover) = (Move(mv), self.board.turn);
        let piece = self.board.at(mv.source());
        let captured = self.board.make(mv);
        if self.board.in_check(mover) {
            self.board.unmake(mv, captured);
            return false;
        }
        let value_on = |piece, at| self.evaluation.value_on(piece, at);
        let gain = value_on(piece, mv.target())
            - value_on(piece, mv.source())
            - value_on(captured, mv.target());
        let (state, quiet) = (self.state, captured == Piece::NONE);
        self.push(State {
            key: state.key ^ zobrist::change(piece, mv, captured),
            score: -(state.score + gain * sign(mover)),
            mv,
            captured,
            in_check: self.board.in_check(mover.other()),
            attacker_count: state.attacker_count - u8::from(!quiet & captured.kind().is_attacker()),
            halfmove_clock: (state.halfmove_clock + 1) * u32::from(quiet),
            reversible_plies: (state.reversible_plies + 1) * u32::from(quiet),
        });
        true
    }

    #[inline(always)]
    fn unmake(&mut self) {
        self.board.unmake(self.state.mv, self.state.captured);
        self.pop();
    }

    fn make_null_move(&mut self) -> bool {
        let (turn, state) = (self.board.turn, self.state);
        let major_pieces = [Kind::Chariot, Kind::Cannon, Kind::Horse];
        if state.mv.0 == NO_MOVE
            || !major_pieces.iter().any(|&kind| self.board.points_of(turn, kind).count() > 0)
        {
            return false;
        }
        self.board.turn = turn.other();
        let key = state.key ^ zobrist::side_to_move();
        self.push(State {
            key,
            score: -state.score,
            mv: Move(NO_MOVE),
            reversible_plies: 0,
            ..state
        });
        true
    }

    fn unmake_null_move(&mut self) {
        self.board.turn = self.board.turn.other();
        self.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game_api::{Limits, Request};
    use crate::games::xiangqi::points::PiecePoints;
    use crate::games::xiangqi::tests::random_games;
    use crate::search::{AlphaBeta, Root};

    #[test]
    fn incremental_updates_match_a_full_recomputation() {
        let points = PiecePoints::built_in();
        random_games(20, |game| {
            let mut position = SearchPosition::<u128, _>::new(game, &points);
            let mut legal = Vec::new();
            for generate in [SearchPosition::forcing_moves, SearchPosition::quiet_moves] {
                let mut list = MoveList::default();
                generate(&position, &mut list);
                for &mv in list.as_slice() {
                    if position.make(mv) {
                        let board = &position.board;
                        let total: i32 = board.pieces().map(|(p, at)| points.value_on(p, at)).sum();
                        assert_eq!(position.evaluate(), total * sign(board.turn));
                        assert_eq!(position.key(), zobrist::key(board));
                        assert_eq!(position.state.attacker_count, board.attacker_count());
                        position.unmake();
                        legal.push(mv);
                    }
                }
            }
            legal.sort_unstable();
            assert_eq!(legal, game.legal, "{game}");
        });
    }

    /// A key so short that most look-ups collide.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct FourBits(u8);

    impl std::ops::BitXor for FourBits {
        type Output = Self;

        fn bitxor(self, other: Self) -> Self {
            Self(self.0 ^ other.0)
        }
    }

    impl Key for FourBits {
        fn truncate(key: u128) -> Self {
            Self(key as u8 % 16)
        }

        fn low_bits(self) -> usize {
            self.0.into()
        }
    }

    #[test]
    fn collisions_never_yield_an_illegal_move() {
        let (points, mut search) = (PiecePoints::built_in(), AlphaBeta::<FourBits>::default());
        random_games(8, |game| {
            let request = Request::new(Limits::nodes(3_000), 1);
            let root = Root { moves: &game.legal, others: &[], loses_in_one: &|_| false };
            let choice = search.choose(&mut SearchPosition::new(game, &points), &root, &request);
            assert!(game.legal.contains(&choice.mv), "{game}");
        });
    }
}
