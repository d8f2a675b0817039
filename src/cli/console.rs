//! Results go to stdout, and all else to stderr.

use std::fmt::Display;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::Serialize;

use super::Output;
use crate::analysis::Warning;
use crate::error::{Error, ErrorKind, Result};
use crate::text::wrap;

impl Output {
    /// Prints a result as JSON or as text. A reader that has gone away is no error: the exit status
    /// still carries the verdict.
    pub fn print(self, json: &impl Serialize, text: impl Display) -> Result<()> {
        let mut out = io::stdout().lock();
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

    /// Says what is going on, unless asked to be quiet.
    pub fn note(self, text: impl Display) {
        if !self.quiet {
            say(text);
        }
    }
}

/// Writes a line to stderr. If that fails, there is nowhere left to say so.
pub fn say(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub fn warning(warning: &Warning) {
    say(wrap(&format!("warning[{}]: {}", warning.code, warning.message)));
}

pub fn error(error: &Error) {
    if error.kind() == ErrorKind::Interrupted {
        return say(
            "Interrupted. A run keeps its games so far, and the same command, less any --fresh, \
             resumes it.",
        );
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
