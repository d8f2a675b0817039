//! Which commits play next, and what their results show. Nothing here knows git, files or engines:
//! a commit is its place in the range, from 0 for the oldest.
//!
//! `benches/history` compiles this folder by itself, so it uses only the crate's random numbers and
//! its Elo scale.

pub mod drops;
pub mod evidence;
mod posterior;
mod sampler;
pub mod survey;
