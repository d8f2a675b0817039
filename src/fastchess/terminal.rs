//! What a tournament needs from the process that it runs in. `cli/` provides it.

use std::io::Write;

use crate::analysis::Warning;
use crate::cancel::Stop;

pub trait Terminal: Sync {
    /// Writes lines to standard output at once, and ends the last of them.
    fn print(&self, lines: &str);

    /// Writes a line to standard error, where the scripts that read our output do not see it.
    fn note(&self, line: &str);

    /// Writes one of rungs's own warnings to standard error.
    fn warning(&self, warning: &Warning);

    /// Standard output as a stream, for the engines' traffic under `-debug`.
    fn output_stream(&self) -> Box<dyn Write + Send>;

    /// Makes Ctrl-C trigger the returned `Stop`.
    fn stop_on_interrupt(&self) -> Stop;
}
