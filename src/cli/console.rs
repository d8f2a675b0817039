//! Prints results to stdout, and progress, warnings and errors to stderr.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::Serialize;
use serde_json::json;

use super::{Output, Status, interruption};
use crate::analysis::Warning;
use crate::error::{Error, ErrorKind, Result};
use crate::text::wrap;

/// Whether a result has gone to stdout, which holds one JSON value at most.
static HAS_PRINTED: AtomicBool = AtomicBool::new(false);

impl Output {
    /// Prints a result as JSON or as text. A closed pipe is not an error: the exit status
    /// still carries the verdict.
    pub fn print(self, json: &impl Serialize, text: impl Display) -> Result<()> {
        HAS_PRINTED.store(true, Ordering::Relaxed);
        match self.write_result(json, text) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::unwritable("stdout".as_ref(), &cause))
            }
            _ => Ok(()),
        }
    }

    fn write_result(self, json: &impl Serialize, text: impl Display) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        if self.json {
            serde_json::to_writer_pretty(&mut out, json)?;
            writeln!(out)?;
        } else {
            writeln!(out, "{text}")?;
        }
        out.flush()
    }

    /// Prints a progress message to stderr, unless `--quiet` was given.
    pub fn note(self, text: impl Display) {
        if !self.quiet {
            say(text);
        }
    }
}

/// Writes a line to stderr. A failure is ignored, since there is nowhere to report it.
pub fn say(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub fn warning(warning: &Warning) {
    say(wrap(&format!("warning[{}]: {}", warning.code, warning.message)));
}

/// Prints an error on stdout as JSON, unless a result is there already.
pub fn error_as_json(error: &Error) {
    if HAS_PRINTED.load(Ordering::Relaxed) {
        return;
    }
    // A place without a name is on the command line, and not in a file.
    let place = error.place().filter(|place| !place.name.is_empty());
    let json = json!({ "error": {
        "status": Status::from(error.kind()) as u8,
        "message": error.message(),
        "help": error.advice(),
        "file": place.map(|place| &place.name),
        "line": place.map(|place| place.line),
    } });
    let _ = Output { json: true, quiet: true }.print(&json, "");
}

/// Prints an error on stderr, with the input that it points at and its advice.
pub fn error(error: &Error) {
    if error.kind() == ErrorKind::Interrupted {
        say(interruption::message());
        return;
    }

    let mut group = Group::with_title(Level::ERROR.primary_title(error.message()));
    if let Some(place) = error.place() {
        let mut snippet = Snippet::source(&place.text);
        if !place.name.is_empty() {
            snippet = snippet.path(&place.name).line_start(place.line);
        }
        let underline = AnnotationKind::Primary.span(place.span.clone());
        group = group.element(snippet.annotation(underline));
    }
    if let Some(help) = error.advice() {
        group = group.element(Level::HELP.message(help));
    }

    let has_colour = anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never;
    let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
    say(renderer.render(&[group]));
}
