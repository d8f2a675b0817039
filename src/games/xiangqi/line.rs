//! Xiangqi as the search sees it: a line of play with its keys and scores kept move by move.

use super::board::Board;
use super::geometry::{Point, file, rank};
use super::piece::{Kind, Piece};
use super::{Move, Repetition, Rules, Xiangqi, repetition, zobrist};
use crate::game::Seat;
use crate::search::{self, EVALUATION_LIMIT, Key, MoveList, NO_MOVE, Position};

/// What the search needs of piece points.
pub trait Evaluation {
    /// The worth to Red of `piece` on `point`: negative for Black's, and 0 for no piece.
    fn worth(&self, piece: Piece, point: Point) -> i32;
}

/// The score of a repetition that the opponent would lose. It is no proven win, since the opponent
/// may still break off.
const OFFENCE: i32 = EVALUATION_LIMIT;

/// Chases are slow to judge, so only repetitions this near the root get the referee's full ruling.
/// That covers every way to lose by a chase before the bot's next turn.
const REFEREED_PLIES: usize = 2;

const FILTER_SLOTS: usize = 1024;

/// One position of the line.
#[derive(Clone, Copy)]
struct State<K> {
    key: K,
    /// The evaluation, for the side to move.
    score: i32,
    /// The move that led here.
    mv: Move,
    captured: Piece,
    in_check: bool,
    attackers: u8,
    /// Plies since the last capture.
    quiet_plies: u32,
    /// How many of the positions before this one could occur again.
    reach: u32,
}

pub struct Line<'a, K, E> {
    board: Board,
    rules: Rules,
    evaluation: &'a E,
    now: State<K>,
    before: Vec<State<K>>,
    /// How many keys of `before` have each value of their low bits. Most look-ups end here.
    filter: [u16; FILTER_SLOTS],
}

impl<'a, K: Key, E: Evaluation> Line<'a, K, E> {
    /// The game since its last capture, which is all that a ruling can depend on.
    pub fn new(game: &Xiangqi, evaluation: &'a E) -> Self {
        let recent = &game.moves[game.moves.len() + 1 - game.keys.len()..];
        let mut board = game.board.clone();
        recent.iter().rev().for_each(|&mv| board.unmake(mv, Piece::NONE));
        let for_red: i32 = board.pieces().map(|(piece, at)| evaluation.worth(piece, at)).sum();
        let now = State {
            key: K::narrow(game.keys[0]),
            score: for_red * sign(board.turn),
            mv: Move(NO_MOVE),
            captured: Piece::NONE,
            in_check: board.in_check(board.turn),
            attackers: board.attackers(),
            quiet_plies: game.quiet_plies - recent.len() as u32,
            reach: 0,
        };
        let before = Vec::with_capacity(recent.len() + 32);
        let filter = [0; FILTER_SLOTS];
        let mut line = Self { board, rules: game.rules, evaluation, now, before, filter };
        for mv in recent {
            line.make(mv.0);
        }
        line
    }

    #[inline(always)]
    fn push(&mut self, next: State<K>) {
        self.filter[self.now.key.low_bits() % FILTER_SLOTS] += 1;
        self.before.push(std::mem::replace(&mut self.now, next));
    }

    #[inline(always)]
    fn pop(&mut self) {
        if let Some(state) = self.before.pop() {
            self.filter[state.key.low_bits() % FILTER_SLOTS] -= 1;
            self.now = state;
        }
    }

    /// The score if the position has occurred before. What was best then is best now, so a second
    /// occurrence is judged as the third would be.
    #[cold]
    fn repetition(&self, ply: usize) -> Option<i32> {
        let last = self.before.len();
        let plies = (4..=self.now.reach as usize)
            .step_by(2)
            .find(|plies| self.before[last - plies].key == self.now.key)?;
        if self.rules.repetition != Repetition::Asian {
            return Some(0);
        }
        let span = self.before[last + 1 - plies..].iter().chain([&self.now]);
        if ply <= REFEREED_PLIES {
            let moves: Vec<Move> = span.map(|state| state.mv).collect();
            let winner = repetition::judge(&self.board, &moves).winner;
            return Some(winner.map_or(0, |winner| OFFENCE * sign(winner) * sign(self.board.turn)));
        }
        let we_check = span.clone().step_by(2).all(|state| state.in_check);
        let they_check = span.skip(1).step_by(2).all(|state| state.in_check);
        Some(OFFENCE * (i32::from(they_check) - i32::from(we_check)))
    }
}

#[inline(always)]
fn sign(seat: Seat) -> i32 {
    1 - 2 * seat.index() as i32
}

impl<K: Key, E: Evaluation> Position for Line<'_, K, E> {
    type Key = K;

    #[inline(always)]
    fn key(&self) -> K {
        self.now.key
    }

    #[inline(always)]
    fn evaluate(&self) -> i32 {
        self.now.score
    }

    #[inline(always)]
    fn ruling(&mut self, ply: usize) -> Option<i32> {
        if self.filter[self.now.key.low_bits() % FILTER_SLOTS] != 0
            && let Some(score) = self.repetition(ply)
        {
            return Some(score);
        }
        let drawn = self.now.quiet_plies >= self.rules.no_capture_plies || self.now.attackers == 0;
        drawn.then(|| if self.board.has_legal_move() { 0 } else { self.score_without_moves(ply) })
    }

    #[inline(always)]
    fn threatened(&self) -> bool {
        self.now.in_check
    }

    #[inline(always)]
    fn forcing_moves(&self, list: &mut MoveList) {
        self.board.captures(list);
    }

    fn quiet_moves(&self, list: &mut MoveList) {
        self.board.quiet_moves(list);
        if self.now.in_check {
            // An answer to a check leaves or enters the general's lines, or blocks a horse's leg.
            let general = self.board.general(self.board.turn);
            let in_line = |at: Point| (file(at) == file(general)) | (rank(at) == rank(general));
            list.retain(|mv| {
                let (from, to) = (Move(mv).source(), Move(mv).target());
                in_line(from) | in_line(to) | matches!(to.abs_diff(general), 15 | 17)
            });
        }
    }

    #[inline(always)]
    fn offers(&self, mv: search::Move) -> bool {
        self.board.is_candidate(Move(mv))
    }

    #[inline(always)]
    fn urgency(&self, mv: search::Move) -> i32 {
        /// The rough worth of each class: the dearest victim first, by the cheapest attacker.
        const RANKING: [i32; 16] = [0, 5, 4, 3, 2, 2, 6, 1, 0, 5, 4, 3, 2, 2, 6, 1];
        let rank_on = |at| RANKING[self.board.at(at).class()];
        (8 * rank_on(Move(mv).target()) - rank_on(Move(mv).source())).max(0)
    }

    #[inline(always)]
    fn history_slot(&self, mv: search::Move) -> usize {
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
        let worth = |piece, at| self.evaluation.worth(piece, at);
        let gain =
            worth(piece, mv.target()) - worth(piece, mv.source()) - worth(captured, mv.target());
        let (now, quiet) = (self.now, captured == Piece::NONE);
        self.push(State {
            key: now.key ^ zobrist::change(piece, mv, captured),
            score: -(now.score + gain * sign(mover)),
            mv,
            captured,
            in_check: self.board.in_check(mover.other()),
            attackers: now.attackers - u8::from(!quiet & captured.kind().is_attacker()),
            quiet_plies: (now.quiet_plies + 1) * u32::from(quiet),
            reach: (now.reach + 1) * u32::from(quiet),
        });
        true
    }

    #[inline(always)]
    fn unmake(&mut self) {
        self.board.unmake(self.now.mv, self.now.captured);
        self.pop();
    }

    fn pass(&mut self) -> bool {
        let (turn, now) = (self.board.turn, self.now);
        let movers = [Kind::Chariot, Kind::Cannon, Kind::Horse];
        if now.mv.0 == NO_MOVE
            || !movers.iter().any(|&kind| self.board.places(turn, kind).count() > 0)
        {
            return false;
        }
        self.board.turn = turn.other();
        let key = now.key ^ zobrist::pass();
        self.push(State { key, score: -now.score, mv: Move(NO_MOVE), reach: 0, ..now });
        true
    }

    fn unpass(&mut self) {
        self.board.turn = self.board.turn.other();
        self.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Limits, Request};
    use crate::games::xiangqi::points::PiecePoints;
    use crate::games::xiangqi::tests::random_games;
    use crate::search::AlphaBeta;

    #[test]
    fn what_is_kept_move_by_move_equals_a_fresh_count() {
        let points = PiecePoints::built_in();
        random_games(20, |game| {
            let mut line = Line::<u128, _>::new(game, &points);
            let mut legal = Vec::new();
            for generate in [Line::forcing_moves, Line::quiet_moves] {
                let mut list = MoveList::default();
                generate(&line, &mut list);
                for &mv in list.as_slice() {
                    if line.make(mv) {
                        let board = &line.board;
                        let total: i32 = board.pieces().map(|(p, at)| points.worth(p, at)).sum();
                        assert_eq!(line.evaluate(), total * sign(board.turn));
                        assert_eq!(line.key(), zobrist::key(board));
                        assert_eq!(line.now.attackers, board.attackers());
                        line.unmake();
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
        fn narrow(key: u128) -> Self {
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
            let choice = search.choose(&mut Line::new(game, &points), &game.legal, &request);
            assert!(game.legal.contains(&choice.mv), "{game}");
        });
    }
}
