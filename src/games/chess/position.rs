//! The chess position that the search works on. Its Zobrist key and evaluation are updated
//! incrementally.

use cozy_chess::{BitBoard, Board, Piece, Rank, Square, get_king_moves};

use super::board::{
    self, BoardMove, FIFTY_MOVE_PLIES, has_legal_move, in_check, is_capture, pack, passed_square,
    piece_index_on, unpack,
};
use super::evaluation::Accumulator;
use super::see;
use crate::search::{Move, MoveList, Position, WIN};

/// The plies of search for which room is reserved. A deeper search grows its lists.
const RESERVED_PLIES: usize = 32;

/// What a promotion to a queen adds to a move's ordering score: as much as three steps in the rank
/// of the victim.
const QUEEN_PROMOTION_BONUS: i32 = 24;

/// What is saved before a move and restored after it.
#[derive(Clone)]
struct State {
    board: Board,
    key: u64,
    accumulator: Accumulator,
    /// How many earlier positions a repetition check must look at: those since the last capture,
    /// pawn move or null move.
    reversible_plies: usize,
    after_null_move: bool,
}

/// A position that generates only legal moves. The forcing ones are promotions to a queen, and
/// captures that do not lose material.
pub struct SearchPosition {
    state: State,
    /// The state before each move of the line being searched.
    stack: Vec<State>,
    /// The keys of the positions before this one, those of the game included.
    keys: Vec<u64>,
}

impl SearchPosition {
    /// The position to search from `board`. `game_keys` has the Zobrist key of each position since
    /// the last capture or pawn move, and ends with that of `board`.
    pub fn new(board: &Board, game_keys: &[u64]) -> Self {
        let reversible_plies = game_keys.len() - 1;
        let state = State {
            board: board.clone(),
            key: game_keys[reversible_plies],
            accumulator: Accumulator::of(board),
            reversible_plies,
            after_null_move: false,
        };
        let mut keys = Vec::with_capacity(reversible_plies + RESERVED_PLIES);
        keys.extend_from_slice(&game_keys[..reversible_plies]);
        Self { state, stack: Vec::with_capacity(RESERVED_PLIES), keys }
    }

    #[inline(always)]
    fn save(&mut self) {
        self.keys.push(self.state.key);
        self.stack.push(self.state.clone());
    }

    #[inline(always)]
    fn restore(&mut self) {
        self.keys.pop();
        if let Some(state) = self.stack.pop() {
            self.state = state;
        }
    }

    /// Whether the position has occurred before. The search scores the second occurrence as a draw,
    /// since the moves that led back to it would be chosen again.
    #[inline(always)]
    fn is_repetition(&self) -> bool {
        let recent = &self.keys[self.keys.len() - self.state.reversible_plies..];
        // Only every second position has the same side to move.
        recent.rchunks_exact(2).any(|pair| pair[0] == self.state.key)
    }

    /// Whether the side to move has only its king and pawns, which makes zugzwang and stalemate
    /// likely.
    #[inline(always)]
    fn has_only_king_and_pawns(&self) -> bool {
        let board = &self.state.board;
        let kings_and_pawns = board.pieces(Piece::King) | board.pieces(Piece::Pawn);
        board.colors(board.side_to_move()).is_subset(kings_and_pawns)
    }

    /// The squares where a move of `piece` may be forcing.
    #[inline(always)]
    fn forcing_targets(&self, piece: Piece) -> BitBoard {
        let board = &self.state.board;
        let side = board.side_to_move();
        let enemies = board.colors(!side);
        if piece != Piece::Pawn {
            return enemies;
        }
        let promotions = Rank::Eighth.relative_to(side).bitboard();
        let en_passant = passed_square(board).map_or(BitBoard::EMPTY, Square::bitboard);
        enemies | promotions | en_passant
    }
}

/// Pushes `mv` if it is `wanted`, without a branch. If the list is full, the search skips the move.
/// A list holds 255, and no known position with legal material has more than 218.
#[inline(always)]
fn push_if(list: &mut MoveList, mv: Move, wanted: bool) {
    list.push_if(mv, wanted & (list.len() < u8::MAX));
}

impl Position for SearchPosition {
    type Key = u64;

    #[inline(always)]
    fn key(&self) -> u64 {
        self.state.key
    }

    #[inline(always)]
    fn evaluate(&self) -> i32 {
        self.state.accumulator.evaluate(&self.state.board)
    }

    fn win_points(&self) -> i32 {
        5000
    }

    #[inline(always)]
    fn terminal_score(&mut self, ply: usize) -> Option<i32> {
        let board = &self.state.board;
        if self.is_repetition() || board::is_insufficient_material(board) {
            return Some(0);
        }
        let fifty_moves = board.halfmove_clock() >= FIFTY_MOVE_PLIES;
        // Quiescence search does not detect stalemate, so without this test the bot could throw
        // away a won endgame.
        if (fifty_moves || self.has_only_king_and_pawns()) && !has_legal_move(board) {
            return Some(self.score_without_moves(ply));
        }
        fifty_moves.then_some(0)
    }

    fn score_without_moves(&self, ply: usize) -> i32 {
        if self.in_check() { ply as i32 - WIN } else { 0 }
    }

    #[inline(always)]
    fn in_check(&self) -> bool {
        in_check(&self.state.board)
    }

    #[inline(always)]
    fn forcing_moves(&self, list: &mut MoveList) {
        let board = &self.state.board;
        let side = board.side_to_move();

        // King moves are the slowest to generate, and the king seldom has anything to capture.
        let king = board.king(side);
        let king_cannot_capture = get_king_moves(king).is_disjoint(board.colors(!side));
        let movers = if king_cannot_capture { !king.bitboard() } else { BitBoard::FULL };
        board.generate_moves_for(movers, |mut moves| {
            moves.to &= self.forcing_targets(moves.piece);
            for mv in moves.into_iter().map(pack) {
                push_if(list, mv, self.ordering_score(mv) > 0);
            }
            false
        });
    }

    fn quiet_moves(&self, list: &mut MoveList) {
        self.state.board.generate_moves(|mut moves| {
            let targets = self.forcing_targets(moves.piece);
            for to in moves.to & !targets {
                push_if(list, pack(BoardMove { from: moves.from, to, promotion: None }), true);
            }

            // Captures that lose material, and underpromotions, count as quiet too.
            moves.to &= targets;
            for mv in moves.into_iter().map(pack) {
                push_if(list, mv, self.ordering_score(mv) == 0);
            }
            false
        });
    }

    #[inline(always)]
    fn is_pseudo_legal(&self, mv: Move) -> bool {
        self.state.board.is_legal(unpack(mv))
    }

    /// MVV-LVA: the most valuable victim first, then the least valuable attacker. A move that is not
    /// forcing scores 0.
    #[inline(always)]
    fn ordering_score(&self, mv: Move) -> i32 {
        let board = &self.state.board;
        let board_move = unpack(mv);
        let attacker = piece_index_on(board, board_move.from);
        let victim = piece_index_on(board, board_move.to);

        let mvv_lva = (8 * (victim + 1) - attacker) as i32;
        match board_move.promotion {
            Some(Piece::Queen) => mvv_lva + QUEEN_PROMOTION_BONUS,
            None if is_capture(board, board_move)
                && !see::loses_material(board, board_move, attacker, victim) =>
            {
                mvv_lva
            }
            _ => 0,
        }
    }

    /// One bit for the side, three for the kind of piece and six for the target.
    #[inline(always)]
    fn history_index(&self, mv: Move) -> usize {
        let board = &self.state.board;
        let board_move = unpack(mv);
        let side = board.side_to_move() as usize;
        let kind = piece_index_on(board, board_move.from);
        (side << 9) | (kind << 6) | board_move.to as usize
    }

    #[inline(always)]
    fn make(&mut self, mv: Move) -> bool {
        self.save();
        let state = &mut self.state;
        let board_move = unpack(mv);
        state.accumulator.play(&state.board, board_move);
        state.board.play_unchecked(board_move);
        state.key = board::zobrist_key(&state.board);
        state.reversible_plies =
            if state.board.halfmove_clock() == 0 { 0 } else { state.reversible_plies + 1 };
        state.after_null_move = false;
        true
    }

    #[inline(always)]
    fn unmake(&mut self) {
        self.restore();
    }

    fn make_null_move(&mut self) -> bool {
        if self.state.after_null_move || self.has_only_king_and_pawns() {
            return false;
        }
        let Some(board) = self.state.board.null_move() else { return false };
        self.save();
        self.state = State {
            key: board.hash(),
            board,
            reversible_plies: 0,
            after_null_move: true,
            ..self.state
        };
        true
    }

    fn unmake_null_move(&mut self) {
        self.restore();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::chess::tests::random_games;

    #[test]
    fn every_legal_move_is_generated_once_and_updates_the_accumulator_correctly() {
        random_games(40, |game| {
            let mut position = SearchPosition::new(&game.board, &game.keys);
            let mut forcing = MoveList::default();
            let mut quiet = MoveList::default();
            position.forcing_moves(&mut forcing);
            position.quiet_moves(&mut quiet);
            for &mv in forcing.as_slice() {
                assert!(position.ordering_score(mv) > 0, "{game}");
            }
            for &mv in quiet.as_slice() {
                assert_eq!(position.ordering_score(mv), 0, "{game}");
            }

            let mut listed = [forcing.as_slice(), quiet.as_slice()].concat();
            for &mv in &listed {
                assert!(position.is_pseudo_legal(mv), "{game}");
                position.make(mv);
                let from_scratch = Accumulator::of(&position.state.board);
                assert_eq!(position.state.accumulator, from_scratch, "{game}");
                position.unmake();
            }
            listed.sort_unstable();
            assert_eq!(listed, board::legal_moves(&game.board), "{game}");
        });
    }

    #[test]
    fn a_full_list_takes_no_more() {
        let mut list = MoveList::default();
        for mv in 0..300 {
            push_if(&mut list, mv, true);
        }
        let first_255: Vec<Move> = (0..255).collect();
        assert_eq!(list.as_slice(), first_255);
    }
}
