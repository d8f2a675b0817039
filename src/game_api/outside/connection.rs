//! The way to an outside referee's program.

use super::{Reply, Restart};
use crate::cancel::Cancellation;
use crate::error::Result;

/// Sends requests to the referee's program, and reads its replies.
pub trait Connection: Send + Sync {
    /// What ends the wait for a reply that belongs to no game of a run.
    fn cancellation(&self) -> &Cancellation;

    /// The reply to `request`, a line of JSON with this `id`. The program is restarted if it fails,
    /// up to a limit, and each such failure is added to `restarts`.
    fn ask(
        &self,
        id: u64,
        request: &str,
        cancel: &Cancellation,
        restarts: &mut Vec<Restart>,
    ) -> Result<Reply>;
}
