//! Results go to stdout, and everything else to stderr.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::Serialize;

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
        let mut out = io::BufWriter::new(io::stdout().lock());
        let written = if self.json {
            let json = serde_json::to_writer_pretty(&mut out, json);
            json.map_err(io::Error::from).and_then(|()| writeln!(out))
        } else {
            writeln!(out, "{text}")
        };
        match written.and_then(|()| out.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::unwritable("stdout".as_ref(), &cause))
            }
            _ => Ok(()),
        }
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

/// Prints the error on stdout too, unless a result is there already.
pub fn error_as_json(error: &Error) {
    let place = error.place().filter(|place| !place.name.is_empty());
    let json = serde_json::json!({ "error": {
        "status": Status::from(error.kind()) as u8,
        "message": error.message(),
        "help": error.advice(),
        "file": place.map(|it| &it.name),
        "line": place.map(|it| it.line),
    } });
    if !HAS_PRINTED.load(Ordering::Relaxed) {
        let _ = Output { json: true, quiet: true }.print(&json, "");
    }
}

pub fn error(error: &Error) {
    if error.kind() == ErrorKind::Interrupted {
        return say(interruption::message());
    }
    let mut group = Group::with_title(Level::ERROR.primary_title(error.message()));
    if let Some(place) = error.place() {
        let snippet = Snippet::source(&place.text);
        let snippet = if place.name.is_empty() {
            snippet
        } else {
            snippet.path(&place.name).line_start(place.line)
        };
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(place.span.clone())));
    }
    if let Some(help) = error.advice() {
        group = group.element(Level::HELP.message(help));
    }
    let styled = anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never;
    say(if styled { Renderer::styled() } else { Renderer::plain() }.render(&[group]));
}
