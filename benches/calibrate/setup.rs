//! The task that `rungs calibrate` and the baselines are all given.

/// How many rungs to place.
pub const RUNGS: usize = 8;

/// The Elo from the lowest rung to the highest.
pub const SPAN: f64 = 1200.0;

/// The spacing error to reach, in Elo.
pub const GOAL: f64 = 20.0;

/// What a game costs besides its nodes, in nodes, as `rungs` counts it.
pub const OVERHEAD: f64 = 10_000.0;
