//! The ladder file that a calibration starts from, the grid of settings that passes through its
//! rungs, and the new file that is made from it.

mod dial;
mod grid;
mod keys;
mod ladder;
mod names;
mod old_levels;
mod paths;
mod rewrite;
mod setting;
mod waypoints;

pub use dial::Dial;
pub use ladder::SourceLadder;
pub use rewrite::{NewAnchor, NewLadder, with_remark};
