//! The crate's one error type: what went wrong, where, and what to do about it.

use std::fmt;
use std::io;
use std::ops::Range;
use std::path::Path;

/// How many bytes of a faulty line or word are shown. Without a limit, it could be a whole file.
const MAX_SHOWN: usize = 1000;

/// How many characters are kept at the start and at the end of a line that is too long to show.
const KEPT_AT_START: usize = 80;
const KEPT_AT_END: usize = 151;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The category of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Bad usage or input. Nothing was played.
    Input,
    /// The run failed, for example on a full disk. The games played so far are kept.
    Broken,
    /// The run was asked to stop. Running it again resumes it.
    Interrupted,
    /// The command that builds an engine from its repository failed.
    BuildFailed,
}

/// What went wrong, with the place and the fix where they are known.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    /// A byte range in the text being read. [`Error::within`] turns it into `place`.
    span: Option<Range<usize>>,
    place: Option<Place>,
}

/// The location of an error: a span within one line of a named text.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    /// The name of the text, such as a path. Empty for the command line.
    pub name: String,
    /// The number of the line, counted from 1.
    pub line: usize,
    /// The text of the line.
    pub text: String,
    /// A byte range in `text`.
    pub span: Range<usize>,
}

impl Place {
    /// The place of the bytes `span` of `text`. A span that splits a character, or runs past the end
    /// of its first line, is moved or cut to fit.
    fn of(span: Range<usize>, name: String, text: &str) -> Self {
        let start = floor_char_boundary(text, span.start);
        let end = floor_char_boundary(text, span.end.max(span.start));

        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let shown = &text[line_start..floor_char_boundary(text, start + MAX_SHOWN)];
        let line = shown.lines().next().unwrap_or("");
        let column = |at: usize| (at - line_start).min(line.len());
        Self {
            name,
            line: text[..start].matches('\n').count() + 1,
            text: line.to_owned(),
            span: column(start)..column(end),
        }
    }
}

/// The last boundary between characters of `text` that is not after `offset`.
fn floor_char_boundary(text: &str, offset: usize) -> usize {
    (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

impl Error {
    /// An error in what the user gave: a setting, a position or a move.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, abridged(message.into()))
    }

    pub(crate) fn broken(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Broken, message.into())
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted".into())
    }

    /// The error for a caught panic.
    pub(crate) fn panicked(payload: &(dyn std::any::Any + Send)) -> Self {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let literal = payload.downcast_ref::<&str>().copied();
        let text = formatted.or(literal).unwrap_or("no reason given");
        Self::broken(format!("internal error: {text}")).help(
            "this is a bug in rungs, or in a game or bot added to it; RUST_BACKTRACE=1 shows \
             where. The games played so far are kept",
        )
    }

    pub(crate) fn unreadable(path: &Path, cause: &io::Error) -> Self {
        if is_held_open(cause) {
            return Self::held_open("read", path).with_kind(ErrorKind::Input);
        }
        Self::input(format!("cannot read {}: {cause}", path.display()))
            .help("check the path and its permissions")
    }

    pub(crate) fn unwritable(path: &Path, cause: &io::Error) -> Self {
        if is_held_open(cause) {
            return Self::held_open("write", path);
        }
        Self::broken(format!("cannot write {}: {cause}", path.display()))
            .help("check the free space and the permissions; the same command then resumes")
    }

    /// The error for a file that we cannot read or write, as `verb` says, because of another program.
    fn held_open(verb: &str, path: &Path) -> Self {
        let path = path.display();
        Self::broken(format!(
            "cannot {verb} {path}: it is open in another program, such as a spreadsheet"
        ))
        .help("close it there, and try again. No game is lost")
    }

    /// The error for a path that is found to be unwritable before any game is played. It counts as
    /// bad input, unless the disk or the quota is full.
    pub(crate) fn unusable(path: &Path, cause: &io::Error) -> Self {
        let error = Self::unwritable(path, cause);
        match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => error,
            _ if is_held_open(cause) => error.with_kind(ErrorKind::Input),
            _ => error.with_kind(ErrorKind::Input).help("use a folder that you may write to"),
        }
    }

    pub(crate) fn no_memory() -> Self {
        Self::input("there is not enough memory to read this")
            .help("use a smaller file, or allow the process more memory")
    }

    pub(crate) fn newer_format(what: &str, found: u64, supported: u64) -> Self {
        Self::input(format!(
            "this {what} has format {found}, and this release reads up to {supported}"
        ))
        .help("upgrade rungs")
    }

    /// The error for invalid JSON, with its position in `text`.
    pub(crate) fn json(cause: &serde_json::Error, text: &str) -> Self {
        let earlier_lines = text.split_inclusive('\n').take(cause.line().saturating_sub(1));
        let line_start: usize = earlier_lines.map(str::len).sum();
        let at = line_start + cause.column().saturating_sub(1);

        // The parser's message ends with the position, which the span replaces.
        let message = cause.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(start, _)| start);
        Self::input(message).at(at..at + 1)
    }

    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, help: None, span: None, place: None }))
    }

    /// Adds what the user should do about it.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// The category of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Prefixes the message with what was being read or done.
    pub(crate) fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// Prefixes the message with a player's name, unless the error is an interruption.
    pub(crate) fn about(self, player: &str) -> Self {
        if self.kind() == ErrorKind::Interrupted {
            self
        } else {
            self.context(format!("`{player}`"))
        }
    }

    /// Sets the error's byte range in the text being read.
    pub(crate) fn at(mut self, span: Range<usize>) -> Self {
        self.0.span = Some(span);
        self
    }

    /// Turns an error about `part` of a text into an error about the whole text.
    pub(crate) fn inside(self, part: Range<usize>) -> Self {
        match self.0.span.clone() {
            Some(span) => self.at(part.start + span.start..part.start + span.end),
            None => self.at(part),
        }
    }

    /// Turns the error's span into a line and a column of `text`, which is called `name`. Without a
    /// span, prefixes the message with `name`. An error that already has a place is unchanged.
    pub(crate) fn within(mut self, name: impl fmt::Display, text: &str) -> Self {
        if self.0.place.is_some() {
            return self;
        }
        let Some(span) = self.0.span.take() else {
            return self.context(name);
        };
        self.0.place = Some(Place::of(span, name.to_string(), text));
        self
    }

    /// Adds `lines` to the line number, for an error in a chunk of text that follows that many
    /// lines.
    pub(crate) fn offset_lines(mut self, lines: usize) -> Self {
        if let Some(place) = &mut self.0.place {
            place.line += lines;
        }
        self
    }

    /// As [`Error::within`], where `text` holds command-line flags, one per line.
    pub(crate) fn within_flags(self, text: &str) -> Self {
        // A key that no flag gave has the span 0..0.
        let points_at_a_flag = self.0.span.as_ref().is_some_and(|span| span.end > 0);
        if points_at_a_flag { self.within("", text) } else { self }
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn advice(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    pub(crate) fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }
}

/// Whether `cause` means that another program has the file open and does not share it, which only
/// Windows lets a program do.
pub(crate) fn is_held_open(cause: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    cfg!(windows) && matches!(cause.raw_os_error(), Some(SHARING_VIOLATION | LOCK_VIOLATION))
}

/// Cuts the middle out of each overlong line of a message. Such a line quotes the user's input.
fn abridged(message: String) -> String {
    if message.len() <= MAX_SHOWN {
        return message;
    }
    let cut = |line: &str| match line.char_indices().nth_back(KEPT_AT_END - 1) {
        Some((tail, _)) if line.len() > MAX_SHOWN => {
            format!("{line:.KEPT_AT_START$}…{}", &line[tail..])
        }
        _ => line.to_owned(),
    };
    message.split_inclusive('\n').map(cut).collect()
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.place().filter(|place| !place.name.is_empty()) {
            let column = place.text[..place.span.start].chars().count() + 1;
            write!(f, "{}:{}:{column}: ", place.name, place.line)?;
        }
        f.write_str(self.message())?;
        if let Some(help) = self.advice() {
            write!(f, " ({help})")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_becomes_a_line_and_a_column() {
        let error = Error::input("bad").at(3..4).inside(4..10).within("a.toml", "one\n象x y\n");
        assert_eq!(error.help("fix").to_string(), "a.toml:2:2: bad (fix)");
    }

    #[test]
    fn any_span_can_be_shown() {
        let text = "象\r\n棋\r\n";
        for start in 0..14 {
            for end in 0..14 {
                let error = Error::input("bad").at(start..end).within("f", text);
                let place = error.place().unwrap();
                assert!(place.text.get(place.span.clone()).is_some(), "{start}..{end}");
            }
        }
    }
}
