//! What a game and its bots implement, and how the rest of the crate uses a game of any type.
//!
//! A game implements [`Game`], and its bots [`Player`]. A built-in game also implements [`Hooks`].
//! Code outside a game's folder sees it only as a [`Referee`], which sets up a [`GameState`].

pub mod conformance;
mod control;
mod count;
mod display;
pub(crate) mod finish;
mod game;
mod grid;
mod hooks;
mod notation;
mod one_move;
pub(crate) mod outside;
mod own_book;
mod player;
mod points;
mod polyglot;
mod protocol;
mod random_move;
mod referee;
mod referee_of;
mod scene;
mod seat;
mod set_up;
mod settings;
mod softmax;
mod state;
mod strength;

pub(crate) use control::SearchControl;
pub(crate) use count::{Count, Opinion, Settlement};
pub use display::RecordFormat;
pub(crate) use display::{BoardKind, Picture};
pub(crate) use finish::Finish;
pub use game::Game;
pub(crate) use grid::Piece;
pub(crate) use hooks::{HookTable, Hooks};
pub(crate) use notation::{AddOpening, START, book_lines, split_moves, with_moves};
pub(crate) use one_move::loses_in_one;
pub(crate) use own_book::{OwnBook, without_counters};
pub use player::{Bot, Choice, Limits, Player, Request, Score};
pub(crate) use player::{BotId, BotInfo, BoxedPlayer, RANDOM_BOT};
pub(crate) use points::{
    GO_COLUMNS, PASS, go_point, go_point_name, gomoku_point_name, gomoku_points,
};
pub(crate) use polyglot::Polyglot;
pub(crate) use protocol::History;
pub use protocol::Protocol;
pub(crate) use random_move::random_move_for;
pub(crate) use referee::{Referee, Versions};
pub(crate) use referee_of::RefereeOf;
pub(crate) use scene::{RefusedMove, Scene, ShownCount, ShownMove};
pub(crate) use seat::seat_seed;
pub use seat::{Outcome, Seat, tiebreak_seed};
pub(crate) use set_up::{play_word, set_up};
pub use settings::Settings;
pub(crate) use settings::{
    Files, OPTIONS, Values, read_boolean, read_count, read_number, read_text,
};
pub(crate) use softmax::{Softmax, log_of_prior};
pub(crate) use state::GameState;
pub(crate) use strength::{MoveSource, Strength};
