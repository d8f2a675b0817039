//! Node-bounded search for any board game that can be a [`Position`].
//!
//! A node is one position reached by a legal move or a pass. The budget is never exceeded, scores
//! are integers, and nothing is remembered from one move to the next: a choice is a pure function
//! of the game so far, the limits and the seed.

mod alphabeta;
mod minimax;
mod moves;
mod root;
mod table;

pub use alphabeta::AlphaBeta;
pub use minimax::Minimax;
pub use moves::MoveList;

/// A move, packed as its game likes. [`NO_MOVE`] is reserved.
pub type Move = u16;

/// No move at all.
pub const NO_MOVE: Move = Move::MAX;

/// The score of having won already. A win `n` plies away scores `n` less.
pub const WIN: i32 = 100_000_000;

/// Evaluations stay under this, in size.
pub const EVALUATION_LIMIT: i32 = WIN / 2;

/// The deepest iteration.
pub const MAX_DEPTH: u32 = 64;

/// The longest line, extensions and forcing moves included.
const MAX_PLY: usize = 96;

/// Scores beyond this are proven wins.
const PROVEN: i32 = WIN - 1000;

/// How many values [`Position::history_slot`] has.
pub const HISTORY_SLOTS: usize = 4096;

/// A position key. Two positions may share one.
pub trait Key:
    Copy + Eq + Default + std::ops::BitXor<Output = Self> + Send + Sync + 'static
{
    /// The low bits of a full-width key.
    fn narrow(key: u128) -> Self;

    /// Bits to index a table with.
    fn low_bits(self) -> usize;
}

macro_rules! impl_key {
    ($($width:ty),*) => {$(
        impl Key for $width {
            #[inline]
            fn narrow(key: u128) -> Self {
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

    /// Identifies the position, collisions aside.
    fn key(&self) -> Self::Key;

    /// The position's worth without looking ahead.
    fn evaluate(&self) -> i32;

    /// The score if the rules end the game here, `ply` plies from the root, though moves remain.
    fn ruling(&mut self, ply: usize) -> Option<i32>;

    /// The score when there is no legal move.
    fn score_without_moves(&self, ply: usize) -> i32 {
        ply as i32 - WIN
    }

    /// Whether the side to move faces a threat that it must answer, such as a check.
    fn threatened(&self) -> bool;

    /// Appends the moves that are searched past the horizon, such as captures. Some may be illegal.
    fn forcing_moves(&self, list: &mut MoveList);

    /// Appends the other moves. Some may be illegal.
    fn quiet_moves(&self, list: &mut MoveList);

    /// Whether one of the two generators would give `mv`, which may come from any other position.
    fn offers(&self, mv: Move) -> bool;

    /// 0 for a quiet move. For a forcing one, from 1 to 30,000: the higher, the sooner it is tried.
    fn urgency(&self, mv: Move) -> i32;

    /// Orders the root's equally urgent moves: the higher, the sooner it is tried.
    fn promise(&self, _: Move) -> i32 {
        0
    }

    /// A number under [`HISTORY_SLOTS`] that like quiet moves share across positions.
    fn history_slot(&self, mv: Move) -> usize;

    /// Plays a move that the position offers. If it is illegal, returns false and changes nothing.
    fn make(&mut self, mv: Move) -> bool;

    /// Takes back the last move.
    fn unmake(&mut self);

    /// Hands the turn over, or returns false where having to move may be a handicap.
    fn pass(&mut self) -> bool;

    /// Takes back a pass.
    fn unpass(&mut self);
}
