//! A built-in bot as an engine, with a file for each protocol. The first command picks the
//! protocol.

mod brain;
#[cfg(test)]
mod fuzz;
mod gomocup;
mod uci;
mod xboard;

use std::io::{self, BufRead, Read, Write};

use self::brain::{Brain, share_of_clock};
use crate::engine::Protocol;
use crate::error::{Error, Result};
use crate::game::Family;
use crate::play::Catalog;

const MAX_COMMAND: u64 = 1 << 20;

/// The bot to serve. `rules` and `player` are `KEY=VALUE` words.
#[derive(Clone)]
pub struct Service {
    pub game: String,
    pub rules: Vec<String>,
    pub player: Vec<String>,
    pub seed: u64,
}

/// One side of a conversation.
trait Session {
    /// Adds the answer to `line`, if it has one, to `out`. Returns false once it is time to end.
    fn command(&mut self, brain: &mut Brain, line: &str, out: &mut String) -> bool;
}

/// The first word of a command, and the rest. Any white space may part them.
fn split(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()))
}

/// Answers the commands of `input` until it ends or says to quit.
pub fn serve(
    catalog: &Catalog,
    service: Service,
    mut input: impl BufRead,
    mut output: impl Write,
) -> Result<()> {
    let mut brain = Brain::new(catalog, service)?;
    let mut session: Option<Box<dyn Session>> = None;
    let (mut bytes, mut out) = (Vec::new(), String::new());
    loop {
        bytes.clear();
        out.clear();
        let read = input.by_ref().take(MAX_COMMAND).read_until(b'\n', &mut bytes);
        if read.map_err(|cause| Error::unreadable("stdin".as_ref(), &cause))? == 0 {
            return Ok(());
        }
        let line = String::from_utf8_lossy(bytes.trim_ascii());
        let session = match &mut session {
            _ if line.is_empty() => continue,
            Some(session) => session,
            none => none.insert(begin(brain.family, &line)),
        };
        let goes_on = session.command(&mut brain, &line, &mut out);
        match output.write_all(out.as_bytes()).and_then(|()| output.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                return Err(Error::unwritable("stdout".as_ref(), &cause));
            }
            Ok(()) if goes_on => {}
            _ => return Ok(()),
        }
    }
}

fn begin(family: Family, first_command: &str) -> Box<dyn Session> {
    let protocols = Protocol::of(family);
    let named = protocols.iter().find(|(name, _)| *name == first_command);
    match named.unwrap_or(&protocols[0]).1 {
        protocol @ (Protocol::Uci | Protocol::Ucci) => Box::new(uci::Uci::new(protocol)),
        Protocol::Xboard => Box::new(xboard::Xboard::default()),
        Protocol::Gomocup => Box::new(gomocup::Gomocup::default()),
    }
}
