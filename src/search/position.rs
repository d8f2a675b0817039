//! What a game must provide to be searched: the [`Position`] trait and its Zobrist [`Key`].

use super::moves::{Move, MoveList};
use super::score::WIN;

/// The number of entries in the history heuristic's table.
pub const HISTORY_SIZE: usize = 4096;

/// A Zobrist key. Two positions may share one.
pub trait Key:
    Copy + Eq + Default + std::ops::BitXor<Output = Self> + Send + Sync + 'static
{
    /// The key that is made of the low bits of a 128-bit one.
    fn truncate(key: u128) -> Self;

    /// Bits to index a table with.
    fn low_bits(self) -> usize;
}

macro_rules! impl_key {
    ($($width:ty),*) => {$(
        impl Key for $width {
            #[inline]
            fn truncate(key: u128) -> Self {
                key as Self
            }

            #[inline]
            fn low_bits(self) -> usize {
                self as usize
            }
        }
    )*};
}
impl_key!(u32, u64, u128);

/// All that the search knows of a game. Scores are for the side to move, and sides alternate.
pub trait Position {
    /// The type of [`Position::key`].
    type Key: Key;

    /// The position's Zobrist key.
    fn key(&self) -> Self::Key;

    /// The static evaluation.
    fn evaluate(&self) -> i32;

    /// What a win counts for under `temperature` and `max_loss`: about as much as the evaluation of
    /// a hopeless lead. Higher evaluations count for this much too.
    fn win_points(&self) -> i32;

    /// The score if the game is decided here by something other than a lack of legal moves, such as
    /// a repetition. `ply` is the distance from the root.
    fn terminal_score(&mut self, ply: usize) -> Option<i32>;

    /// The score when there is no legal move. By default that is a loss.
    fn score_without_moves(&self, ply: usize) -> i32 {
        ply as i32 - WIN
    }

    /// Whether the side to move is in check, or faces the game's equivalent, such as a four in
    /// gomoku.
    fn in_check(&self) -> bool;

    /// Appends the pseudo-legal moves that quiescence search tries, such as captures.
    fn forcing_moves(&self, list: &mut MoveList);

    /// Appends the other pseudo-legal moves.
    fn quiet_moves(&self, list: &mut MoveList);

    /// Whether `forcing_moves` or `quiet_moves` would generate `mv`, which may come from any other
    /// position.
    fn is_pseudo_legal(&self, mv: Move) -> bool;

    /// The move ordering score: 0 for a quiet move, and from 1 to 30,000 for a forcing one. Higher
    /// scores are tried first.
    fn ordering_score(&self, mv: Move) -> i32;

    /// Orders root moves that have the same `ordering_score`. Higher scores are tried first.
    fn root_score(&self, _: Move) -> i32 {
        0
    }

    /// A quiet move's index in the history table, below [`HISTORY_SIZE`]. Similar moves in
    /// different positions should share an index.
    fn history_index(&self, mv: Move) -> usize;

    /// Plays a pseudo-legal move. If it is illegal, returns false and changes nothing.
    fn make(&mut self, mv: Move) -> bool;

    /// Takes back the last move.
    fn unmake(&mut self);

    /// Plays a null move. Where one would be unsound, as in a likely zugzwang, returns false and
    /// changes nothing.
    fn make_null_move(&mut self) -> bool;

    /// Takes back a null move.
    fn unmake_null_move(&mut self);
}
