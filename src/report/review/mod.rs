//! What a review found, as it is stored and as the reports show it. `rungs review` itself, which
//! judges the moves, is in the top-level folder `review/`.

mod findings;
mod gate;
mod words;

pub use findings::{
    Agreement, Estimate, GameLength, GamesDigest, LimitResult, Mistake, OPENING_PLIES, Openings,
    PeopleSample, PlayerReview, Review, SKIPPED_PLIES, WonPositions,
};
pub use gate::GATE_NAME;
