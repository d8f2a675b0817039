//! Serves a built-in bot as an engine, with a file for each protocol. The first command received
//! selects the protocol.

mod bot;
#[cfg(test)]
mod fuzz;
mod gomocup;
mod uci;
mod xboard;

use std::io::{self, BufRead, Read, Write};

use self::bot::time_for_move;
pub use self::bot::{DEFAULT_NODES, ServedBot};
use crate::error::{Error, Result};
use crate::game::Protocol;

const MAX_COMMAND: u64 = 1 << 20;

/// The engine side of a protocol.
trait Server {
    /// Appends the reply to `line`, if there is one, to `out`. Returns false if the server should
    /// exit.
    fn command(&mut self, bot: &mut ServedBot, line: &str, out: &mut String) -> bool;
}

/// The first word of a command, and the rest. Any white space may separate them.
fn split(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()))
}

/// Answers the commands of `input` until it ends or says to quit.
pub fn serve(mut bot: ServedBot, mut input: impl BufRead, mut output: impl Write) -> Result<()> {
    let mut server: Option<Box<dyn Server>> = None;
    let (mut bytes, mut out) = (Vec::new(), String::new());
    loop {
        bytes.clear();
        out.clear();
        let read = input.by_ref().take(MAX_COMMAND).read_until(b'\n', &mut bytes);
        if read.map_err(|cause| Error::unreadable("stdin".as_ref(), &cause))? == 0 {
            return Ok(());
        }
        let line = String::from_utf8_lossy(bytes.trim_ascii());
        let server = match &mut server {
            _ if line.is_empty() => continue,
            Some(server) => server,
            none => none.insert(start_session(&bot.protocols, &line)?),
        };
        let keep_running = server.command(&mut bot, &line, &mut out);
        match output.write_all(out.as_bytes()).and_then(|()| output.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                return Err(Error::unwritable("stdout".as_ref(), &cause));
            }
            Ok(()) if keep_running => {}
            _ => return Ok(()),
        }
    }
}

/// The server of the protocol that the first command names, or else of the game's default one.
fn start_session(protocols: &[Protocol], first_command: &str) -> Result<Box<dyn Server>> {
    let named = protocols.iter().find(|protocol| protocol.name == first_command);
    Ok(match named.unwrap_or(&protocols[0]).name {
        "uci" => Box::new(uci::Uci::new(false)),
        "ucci" => Box::new(uci::Uci::new(true)),
        "xboard" => Box::new(xboard::Xboard::default()),
        "gomocup" => Box::new(gomocup::Gomocup::default()),
        other => return Err(Error::input(format!("a bot cannot be served over `{other}`"))),
    })
}
