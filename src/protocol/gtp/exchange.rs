//! One GTP command and its response.

use crate::protocol::fault::Fault;
use crate::protocol::pipes::Pipes;

/// The most words that a list may have. The largest board has 625 points.
const MAX_LIST_WORDS: usize = 2000;

/// The first line of a response, without its mark and its id.
pub enum Response<'a> {
    Success(&'a str),
    Failure(&'a str),
}

impl<'a> Response<'a> {
    /// `None` unless `line` begins a response. A rule in a banner, such as `=====`, does not.
    pub fn parse(line: &'a str) -> Option<Self> {
        let (mark, rest) = line.split_at_checked(1)?;
        if rest.starts_with(|c: char| c.is_ascii_punctuation()) {
            return None;
        }
        let text = rest.trim_start_matches(|c: char| c.is_ascii_digit()).trim();
        match mark {
            "=" => Some(Self::Success(text)),
            "?" => Some(Self::Failure(text)),
            _ => None,
        }
    }
}

/// Sends `command`, and returns the first line of its response. A failure is `Fault::Refused`.
pub fn ask(pipes: &mut Pipes, command: &str) -> Result<String, Fault> {
    pipes.send(&format!("{command}\n"));
    loop {
        match Response::parse(&pipes.line()?) {
            Some(Response::Success(text)) => return Ok(text.to_owned()),
            Some(Response::Failure(why)) => {
                return Err(Fault::Refused(format!("it refuses `{command:.100}`: {why:.100}")));
            }
            None => {}
        }
    }
}

/// As [`ask`], for a command that the engine may refuse. A refusal is `None`.
pub fn ask_optional(pipes: &mut Pipes, command: &str) -> Result<Option<String>, Fault> {
    match ask(pipes, command) {
        Ok(text) => Ok(Some(text)),
        Err(Fault::Refused(_)) => Ok(None),
        Err(fault) => Err(fault),
    }
}

/// The words on all the lines of the response to `command`. `None` if the engine refuses it, or
/// lists too many.
pub fn ask_list(pipes: &mut Pipes, command: &str) -> Result<Option<Vec<String>>, Fault> {
    let Some(first_line) = ask_optional(pipes, command)? else { return Ok(None) };
    let mut words = Vec::new();
    let mut add_words = |line: &str| {
        let room = (MAX_LIST_WORDS + 1).saturating_sub(words.len());
        words.extend(line.split_whitespace().take(room).map(|word| format!("{word:.20}")));
    };
    add_words(&first_line);

    // The blank line that ends a response does not come through the pipes. The response to another
    // command shows where the list ends.
    pipes.send("protocol_version\n");
    loop {
        let line = pipes.line()?;
        if Response::parse(&line).is_some() {
            return Ok((words.len() <= MAX_LIST_WORDS).then_some(words));
        }
        add_words(&line);
    }
}
