//! The lines of an engine that its runner waits for.

/// A line that an engine prints in answer to a command. The rest of its output, such as its
/// thinking, holds nothing up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The end of a search. The text is the move, or whatever the engine gave in its place.
    Move(String),
    /// Any other answer, such as `readyok`.
    Other,
}

/// The reply that a line of output is, if it is one. Each protocol has such a function.
pub type ReadReply = fn(&str) -> Option<Reply>;
