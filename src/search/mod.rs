//! Node-bounded search for any board game that implements [`Position`].
//!
//! A node is one position reached by a legal move or a null move. The budget is never exceeded,
//! scores are integers, and nothing is remembered from one move to the next: a choice is a pure
//! function of the game so far, the limits and the seed.

mod alphabeta;
mod budget;
mod deepening;
mod minimax;
mod moves;
mod position;
mod root;
mod score;
mod softmax;
mod table;

pub use alphabeta::AlphaBeta;
pub use minimax::Minimax;
pub use moves::{Move, MoveList, NO_MOVE};
pub use position::{Key, Position};
pub use root::{HandicappedMove, MAX_DEPTH, Root};
pub use score::{EVALUATION_LIMIT, WIN};
