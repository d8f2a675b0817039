//! Plays one game and returns its record, whether this process referees it or a driver plays it.
//!
//! `source` chooses between `refereed` and `driver`. A refereed game runs in `game_loop`, which asks
//! each `player` for its moves. `pgn`, `sgf` and `frames` write a finished game out.

mod adjudication;
mod driver;
mod engine_player;
mod export;
mod frames;
mod game_loop;
mod game_spec;
mod move_data;
mod multipv;
mod ongoing;
pub(crate) mod pgn;
mod player;
mod processes;
mod record;
mod record_format;
mod refereed;
mod scoring;
mod searches;
mod service;
mod settling;
mod sgf;
mod source;
mod stored_game;
mod syzygy;
mod termination;
mod turn;
mod unruled_answer;

pub(crate) use driver::holds_back_replies;
pub(crate) use export::GameToWrite;
pub(crate) use frames::{BetterMove, Frames};
pub(crate) use game_spec::GameSpec;
pub use move_data::MoveData;
pub(crate) use ongoing::{GameLine, NextMove, OngoingGame};
pub(crate) use player::GamePlayer;
pub(crate) use processes::Processes;
pub(crate) use record::{GameRecord, PairRecord, Transcript, Winner};
pub(crate) use refereed::{MoveRequest, RefereedGames, connected_referee};
pub(crate) use searches::SearchLog;
pub(crate) use source::GameSource;
pub(crate) use stored_game::{LastPosition, StoredGame};
pub(crate) use termination::Termination;
pub(crate) use turn::{MoveError, PlayedMove, Turn};
