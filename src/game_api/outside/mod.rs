//! An outside referee: the user's program that knows a game's rules, behind
//! [`Referee`](super::Referee).
//!
//! Its positions are written as `seed N`, as a line of the book, or as `seed N from LINE`, and then any
//! `moves`.

mod board;
mod connection;
mod referee;
mod reply;
mod state;

pub use self::connection::Connection;
pub use self::referee::{OutsideReferee, seed_of, shares_notation, usual_protocol};
pub use self::reply::Reply;
pub use super::state::Restart;
