//! Serves a built-in bot or a ladder as an engine, with a file for each protocol. The first command
//! received selects the protocol.
//!
//! Commands and searches run on the calling thread. During a search, a second thread looks after
//! the GUI.

mod console;
#[cfg(test)]
mod fuzz;
mod gomocup;
mod levels;
mod player;
mod search;
mod uci;
mod xboard;

use std::io::{BufRead, Write};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use self::console::{Console, no_thread};
pub use self::player::{DEFAULT_NODES, ServedPlayer};
use self::search::{Found, Search, Searcher};
use crate::arena::PlayedMove;
use crate::error::{Error, Result};
use crate::game_api::{Protocol, SearchControl};

/// The engine side of a protocol. Each method appends what it has to say to `out`.
trait Server: Send {
    fn command(&mut self, served: &mut ServedPlayer, line: &str, out: &mut String) -> Next;

    /// Looks at a command that comes during a search. Unless it is answered here, it also goes to
    /// [`Server::command`] afterwards.
    fn during_search(&mut self, line: &str, out: &mut String) -> SearchEffect;

    /// Whether the current search is one that the GUI has to end.
    fn waits_for_stop(&self) -> bool {
        false
    }

    /// Shows the score and the size of a search that has taken so much `time`.
    fn report(&self, played: &PlayedMove, time: Duration, out: &mut String);

    /// Ends a search.
    fn finish(&mut self, served: &ServedPlayer, found: Found, out: &mut String);
}

/// What follows a command.
enum Next {
    Command,
    Search(Search),
    Quit,
}

/// What a command means for the search that is going on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SearchEffect {
    Answered,
    /// It can wait.
    Later,
    /// It starts another search, which the commands after it are about.
    NextSearch,
    StopWithin(Duration),
}

impl SearchEffect {
    const STOP: Self = Self::StopWithin(Duration::ZERO);

    /// For a command that leaves the game. A script may send it right after asking for a move, and
    /// still want that move.
    const LEAVE: Self = Self::StopWithin(Duration::from_secs(1));
}

/// The first word of a command, and the rest. Any white space may separate them.
fn split(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()))
}

/// An error as a part of one protocol line.
fn one_line(error: &Error) -> String {
    let advice = error.advice().map(|advice| format!("; {advice}")).unwrap_or_default();
    format!("{:.500}", format!("{}{advice}", error.message())).replace(char::is_control, " ")
}

/// Answers the commands of `input` until it ends or says to quit.
pub fn serve(
    mut served: ServedPlayer,
    input: impl BufRead + Send + 'static,
    output: impl Write + Send,
) -> Result<()> {
    let mut console = Console::new(input, output)?;
    let Some(mut line) = console.next_command()? else { return Ok(()) };
    let server = &mut *server_for(&served.protocols, split(&line).0)?;
    // A move's `Request` is `Copy` and has no lifetime, so the control that it carries must be static.
    let control: &'static SearchControl = Box::leak(Box::default());
    let stop = &control.stop;
    loop {
        let games = Arc::clone(&served.games);
        let mut searcher = Searcher::new(&games, control);
        // A change of the rules replaces `served.games`.
        while Arc::ptr_eq(&games, &served.games) {
            let next = console.answer(|out| server.command(&mut served, &line, out));
            searcher.drop_finished_game(&served);
            match next {
                Next::Command => {}
                Next::Quit => return console.check_output().map(drop),
                Next::Search(search) => {
                    stop.store(false, Ordering::Relaxed);
                    let limit = search.deadline.map(Duration::from_millis);
                    let found = thread::scope(|scope| {
                        let (sender, reports) = mpsc::channel();
                        let (console, server) = (&mut console, &mut *server);
                        let attend = move || console.attend(server, &reports, limit, stop);
                        thread::Builder::new().spawn_scoped(scope, attend).map_err(no_thread)?;
                        searcher.run(&served, &search, |played| drop(sender.send(played.clone())))
                    });
                    console.answer(|out| server.finish(&served, found, out));
                }
            }
            let Some(following) = console.next_command()? else { return Ok(()) };
            line = following;
        }
    }
}

/// The server of the protocol that the first command names, or else of the game's default one.
fn server_for(protocols: &[Protocol], first_word: &str) -> Result<Box<dyn Server>> {
    let named = protocols.iter().find(|protocol| protocol.name == first_word);
    Ok(match named.unwrap_or(&protocols[0]).name {
        "uci" => Box::new(uci::Uci::new(false)),
        "ucci" => Box::new(uci::Uci::new(true)),
        "xboard" => Box::new(xboard::Xboard::new()),
        "gomocup" => Box::new(gomocup::Gomocup::default()),
        other => return Err(Error::input(format!("a bot cannot be served over `{other}`"))),
    })
}
