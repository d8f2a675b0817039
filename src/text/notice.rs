//! Warnings about what a reader guessed or skipped. A notice concerns how an input was written, not
//! the run, so it is written to no output file.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::{Mutex, OnceLock};

use crate::cancel::lock;

type Listener = Box<dyn Fn(&'static str, String) + Send + Sync>;

/// The code of the notice that a file's encoding was guessed.
pub const GUESSED_ENCODING: &str = "guessed-encoding";

static LISTENER: OnceLock<Listener> = OnceLock::new();

/// Registers `listener`, which gets the code and the message of each distinct notice once. Only the
/// first call counts.
pub fn listen(listener: impl Fn(&'static str, String) + Send + Sync + 'static) {
    LISTENER.get_or_init(|| Box::new(listener));
}

pub(super) fn guessed_encoding(file: &str, encoding: &str) {
    let advice = "If a name looks wrong, save it as UTF-8.";
    emit(GUESSED_ENCODING, format!("{file} is not UTF-8, and was read as {encoding}. {advice}"));
}

/// Says that a `line` at the top of `file` was taken for a title, and not read.
pub fn skipped_title(file: impl Display, line: &str) {
    let line = line.trim().replace(char::is_control, " ");
    let more = if line.chars().nth(60).is_some() { "…" } else { "" };
    let what = format!("In {file}, `{line:.60}{more}` was taken for a title and passed over.");
    emit("skipped-title", format!("{what} If it is one, put `#` before it."));
}

/// Says that the book `file` has `count` openings whose moves end the game.
pub fn finished_openings(file: impl Display, count: u64) {
    let openings = super::number::counted(count, "opening");
    let what = format!("Left out of {file}: {openings} whose moves end the game.");
    emit("finished-openings", format!("{what} To cut openings short, set `plies`."));
}

/// Says that a program's reply has these `fields`, which are none of the `known` ones.
pub fn unknown_fields(fields: &[String], known: &[&str]) {
    // Enough for any mistake, and too few to flood a terminal.
    const MAX_FIELDS: usize = 8;
    static SEEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

    for field in fields {
        let mut seen = lock(&SEEN);
        if seen.len() < MAX_FIELDS && seen.insert(field.clone()) {
            let field = field.replace(char::is_control, " ");
            let what = format!("A reply has the field `{field:.40}`, which is not read.");
            emit("unknown-field", format!("{what} These are: `{}`.", known.join("`, `")));
        }
    }
}

/// Says that a referee sends a `board` without having said that it has one.
pub fn board_not_announced() {
    let what = "A reply has the field `board`, which is not read without `has_board`.";
    emit(
        "unknown-field",
        format!("{what} Send that, and the board when a request has `board_for`."),
    );
}

/// Says that an engine cannot be told of the increment of its clock.
pub fn increment_not_sent() {
    let what = "A GTP engine cannot be told of its increment, and sees it only as more time left.";
    let advice =
        "All but KataGo need whole seconds of it, and none takes it with a count of moves.";
    emit("increment-not-sent", format!("{what} {advice}"));
}

/// Says that a line could not be added to the protocol log.
pub fn log_failed(cause: &std::io::Error) {
    emit("log-incomplete", format!("The protocol log lacks some lines: {cause}."));
}

/// Passes a notice to the listener, if there is one and the message is new.
fn emit(code: &'static str, message: String) {
    static EMITTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

    let Some(listener) = LISTENER.get() else { return };
    let is_new = lock(&EMITTED).insert(message.clone());
    if is_new {
        listener(code, message);
    }
}
