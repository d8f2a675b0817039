//! The xiangqi position that the search works on. Its Zobrist key and evaluation are updated
//! incrementally.

use super::board::Board;
use super::geometry::{Point, file, rank};
use super::moves::Move;
use super::piece::{CLASSES, Kind, Piece, sign};
use super::points::PiecePoints;
use super::{Repetition, Rules, Xiangqi, repetition, zobrist};
use crate::search::{self, EVALUATION_LIMIT, Key, MoveList, NO_MOVE, Position};

/// The score when the opponent is giving perpetual check or chase. It is below a proven win, since
/// the opponent may still play something else.
const PERPETUAL_WIN: i32 = EVALUATION_LIMIT;

/// Detecting a chase is slow, so the search does it only this near the root. That covers every way
/// to lose by a chase before the bot's next turn. Deeper down, it detects only perpetual check.
const CHASE_CHECK_PLIES: usize = 2;

/// A position cannot recur sooner than this many plies: a move and its reverse by each side.
const SHORTEST_CYCLE: usize = 4;

const REPETITION_FILTER_SIZE: usize = 1024;

/// Ranks the pieces by value for move ordering, by [`Piece::class`]: no piece, then Red's kinds,
/// and the same again for Black.
const ORDERING_RANKS: [i32; CLASSES] = [0, 5, 4, 3, 2, 2, 6, 1, 0, 5, 4, 3, 2, 2, 6, 1];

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
    /// See [`Board::attacker_count`].
    attacker_count: u8,
    /// Plies since the last capture.
    halfmove_clock: u32,
    /// How many earlier positions a repetition check must look at: those since the last capture or
    /// null move.
    reversible_plies: u32,
}

pub struct SearchPosition<'a, K> {
    board: Board,
    rules: Rules,
    points: &'a PiecePoints,
    state: State<K>,
    /// The states of the earlier positions, the oldest first.
    stack: Vec<State<K>>,
    /// Counts the keys in `stack` by their low bits. A count of 0 rules out a repetition without a
    /// scan, which is the usual case.
    repetition_filter: [u16; REPETITION_FILTER_SIZE],
}

impl<'a, K: Key> SearchPosition<'a, K> {
    /// Replays the game from its last capture, since no earlier position can be repeated.
    pub fn new(game: &Xiangqi, points: &'a PiecePoints) -> Self {
        let plies_since_capture = game.keys.len() - 1;
        let recent_moves = &game.moves[game.moves.len() - plies_since_capture..];
        let mut board = game.board.clone();
        for &mv in recent_moves.iter().rev() {
            board.unmake(mv, Piece::NONE);
        }

        let state = State {
            key: K::truncate(game.keys[0]),
            score: full_evaluation(&board, points),
            mv: Move(NO_MOVE),
            captured: Piece::NONE,
            in_check: board.in_check(board.turn),
            attacker_count: board.attacker_count(),
            halfmove_clock: 0,
            reversible_plies: 0,
        };
        let mut position = Self {
            board,
            rules: game.rules,
            points,
            state,
            stack: Vec::with_capacity(recent_moves.len() + 32),
            repetition_filter: [0; REPETITION_FILTER_SIZE],
        };
        for mv in recent_moves {
            position.make(mv.0);
        }

        // From here on the search counts every ply, whatever `no_capture_checks` says.
        position.state.halfmove_clock = game.halfmove_clock;
        position
    }

    /// Saves the current state, and makes `next` the current one.
    #[inline(always)]
    fn push(&mut self, next: State<K>) {
        self.repetition_filter[filter_index(self.state.key)] += 1;
        let previous = std::mem::replace(&mut self.state, next);
        self.stack.push(previous);
    }

    /// Restores the state that was saved last.
    #[inline(always)]
    fn pop(&mut self) {
        if let Some(state) = self.stack.pop() {
            self.repetition_filter[filter_index(state.key)] -= 1;
            self.state = state;
        }
    }

    /// The score if the position has occurred before. The second occurrence is judged as the third
    /// would be, since the moves that led back to it would be chosen again.
    #[cold]
    fn repetition_score(&self, ply: usize) -> Option<i32> {
        let height = self.stack.len();
        let cycle_length = (SHORTEST_CYCLE..=self.state.reversible_plies as usize)
            .step_by(2)
            .find(|plies_ago| self.stack[height - plies_ago].key == self.state.key)?;
        if self.rules.repetition != Repetition::Asian {
            return Some(0);
        }

        // The state after each move of the cycle. The side to move made the first of those moves.
        let cycle = self.stack[height + 1 - cycle_length..].iter().chain([&self.state]);
        if ply <= CHASE_CHECK_PLIES {
            let moves: Vec<Move> = cycle.map(|state| state.mv).collect();
            return Some(match repetition::judge(&self.board, &moves).winner {
                Some(winner) if winner == self.board.turn => PERPETUAL_WIN,
                Some(_) => -PERPETUAL_WIN,
                None => 0,
            });
        }
        let we_always_check = cycle.clone().step_by(2).all(|state| state.in_check);
        let they_always_check = cycle.skip(1).step_by(2).all(|state| state.in_check);
        Some(PERPETUAL_WIN * (i32::from(they_always_check) - i32::from(we_always_check)))
    }

    /// Whether the side to move has a chariot, a cannon or a horse. With one, it is unlikely to be
    /// in zugzwang.
    fn has_major_piece(&self) -> bool {
        [Kind::Chariot, Kind::Cannon, Kind::Horse]
            .iter()
            .any(|&kind| self.board.points_of(self.board.turn, kind).count() > 0)
    }
}

/// Where [`SearchPosition::repetition_filter`] counts `key`.
#[inline(always)]
fn filter_index(key: impl Key) -> usize {
    key.low_bits() % REPETITION_FILTER_SIZE
}

/// The evaluation for the side to move, computed from scratch.
fn full_evaluation(board: &Board, points: &PiecePoints) -> i32 {
    let for_red: i32 = board.pieces().map(|(piece, point)| points.value_on(piece, point)).sum();
    for_red * sign(board.turn)
}

/// Whether `mv` could answer a check on the general at `general`. Such a move starts or ends on the
/// general's rank or file, or ends diagonally next to the general, where it blocks a horse's leg.
#[inline(always)]
fn may_evade_check(mv: Move, general: Point) -> bool {
    let is_in_line = |point: Point| (file(point) == file(general)) | (rank(point) == rank(general));
    let is_diagonal_neighbour = matches!(mv.target().abs_diff(general), 15 | 17);
    is_in_line(mv.source()) | is_in_line(mv.target()) | is_diagonal_neighbour
}

impl<K: Key> Position for SearchPosition<'_, K> {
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
        self.points.win_points()
    }

    #[inline(always)]
    fn terminal_score(&mut self, ply: usize) -> Option<i32> {
        let may_be_repeated = self.repetition_filter[filter_index(self.state.key)] != 0;
        if may_be_repeated && let Some(score) = self.repetition_score(ply) {
            return Some(score);
        }

        let is_drawn = self.state.halfmove_clock >= self.rules.no_capture_plies
            || self.state.attacker_count == 0;
        if !is_drawn {
            None
        } else if self.board.has_legal_move() {
            Some(0)
        } else {
            // Having no legal move loses, even where the game would otherwise be drawn.
            Some(self.score_without_moves(ply))
        }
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
            let general = self.board.general(self.board.turn);
            list.retain(|mv| may_evade_check(Move(mv), general));
        }
    }

    #[inline(always)]
    fn is_pseudo_legal(&self, mv: search::Move) -> bool {
        self.board.is_pseudo_legal(Move(mv))
    }

    /// MVV-LVA: the most valuable victim first, and then the least valuable attacker.
    #[inline(always)]
    fn ordering_score(&self, mv: search::Move) -> i32 {
        let mv = Move(mv);
        let victim = ORDERING_RANKS[self.board.at(mv.target()).class()];
        let attacker = ORDERING_RANKS[self.board.at(mv.source()).class()];
        (8 * victim - attacker).max(0)
    }

    /// Moves share an index if they take the same class of piece to the same point.
    #[inline(always)]
    fn history_index(&self, mv: search::Move) -> usize {
        let mv = Move(mv);
        let class = self.board.at(mv.source()).class();
        (class << 8) | usize::from(mv.target())
    }

    #[inline(always)]
    fn make(&mut self, mv: search::Move) -> bool {
        let mv = Move(mv);
        let mover = self.board.turn;
        let piece = self.board.at(mv.source());
        let captured = self.board.make(mv);
        if self.board.in_check(mover) {
            self.board.unmake(mv, captured);
            return false;
        }

        let gain_for_red = self.points.value_on(piece, mv.target())
            - self.points.value_on(piece, mv.source())
            - self.points.value_on(captured, mv.target());
        let is_quiet = captured == Piece::NONE;
        let takes_attacker = !is_quiet & captured.kind().is_attacker();
        // A capture resets the counts of plies. Multiplying by 0 does that without a branch.
        let count_ply = |plies: u32| (plies + 1) * u32::from(is_quiet);

        let before = self.state;
        self.push(State {
            key: before.key ^ zobrist::change(piece, mv, captured),
            score: -(before.score + gain_for_red * sign(mover)),
            mv,
            captured,
            in_check: self.board.in_check(mover.other()),
            attacker_count: before.attacker_count - u8::from(takes_attacker),
            halfmove_clock: count_ply(before.halfmove_clock),
            reversible_plies: count_ply(before.reversible_plies),
        });
        true
    }

    #[inline(always)]
    fn unmake(&mut self) {
        self.board.unmake(self.state.mv, self.state.captured);
        self.pop();
    }

    fn make_null_move(&mut self) -> bool {
        let before = self.state;
        let follows_null_move = before.mv.0 == NO_MOVE;
        if follows_null_move || !self.has_major_piece() {
            return false;
        }

        self.board.turn = self.board.turn.other();
        self.push(State {
            key: before.key ^ zobrist::side_to_move(),
            score: -before.score,
            mv: Move(NO_MOVE),
            reversible_plies: 0,
            ..before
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
    use crate::games::xiangqi::tests::random_games;
    use crate::search::{AlphaBeta, Root};

    #[test]
    fn incremental_updates_match_a_full_recomputation() {
        let points = PiecePoints::built_in();
        random_games(20, |game| {
            let mut position = SearchPosition::<u128>::new(game, &points);
            let mut captures = MoveList::default();
            position.forcing_moves(&mut captures);
            let mut quiet_moves = MoveList::default();
            position.quiet_moves(&mut quiet_moves);

            let mut legal = Vec::new();
            for &mv in captures.as_slice().iter().chain(quiet_moves.as_slice()) {
                if position.make(mv) {
                    let board = &position.board;
                    assert_eq!(position.evaluate(), full_evaluation(board, &points));
                    assert_eq!(position.key(), zobrist::key(board));
                    assert_eq!(position.state.attacker_count, board.attacker_count());
                    position.unmake();
                    legal.push(mv);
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
        let points = PiecePoints::built_in();
        let mut search = AlphaBeta::<FourBits>::default();
        random_games(8, |game| {
            let request = Request::new(Limits::nodes(3_000), 1);
            let root = Root {
                moves: &game.legal,
                others: &[],
                loses_in_one: &|_| false,
                log_prior: &|_| 0.0,
            };
            let choice = search.choose(&mut SearchPosition::new(game, &points), &root, &request);
            assert!(game.legal.contains(&choice.mv), "{game}");
        });
    }
}
