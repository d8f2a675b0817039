//! `rungs engine`: serves a built-in bot or a ladder as an engine, with a file for each protocol.
//!
//! The first command received selects the protocol. Commands and searches run on the calling thread.
//! During a search, a second thread reads the GUI's commands and answers those that cannot wait.

mod console;
#[cfg(test)]
mod fuzz;
mod gomocup;
mod levels;
mod player;
mod search;
mod server;
mod uci;
mod xboard;

use std::io::{BufRead, Write};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use self::console::{Console, cannot_start_thread};
use self::gomocup::Gomocup;
pub use self::player::{BotLimits, DEFAULT_NODES, ServedPlayer};
use self::search::{SearchResult, SearchTask, Searcher};
use self::server::{Next, Server, split_first_word};
use self::uci::{Dialect, Uci};
use self::xboard::Xboard;
use crate::error::{Error, Result};
use crate::game_api::{Protocol, SearchControl};

/// Answers the commands of `input` until it ends or says to quit.
pub fn serve(
    mut served: ServedPlayer,
    input: impl BufRead + Send + 'static,
    output: impl Write + Send,
) -> Result<()> {
    let mut console = Console::new(input, output)?;
    let Some(mut command) = console.next_command()? else {
        return Ok(());
    };
    let (first_word, _) = split_first_word(&command);
    let mut server = server_for(&served.protocols, first_word)?;

    // A move's `Request` is `Copy` and has no lifetime, so the control that it carries must be static.
    let control: &'static SearchControl = Box::leak(Box::default());

    // A command that changes the rules replaces `served.games`, which calls for a new searcher.
    loop {
        let games = Arc::clone(&served.games);
        let mut searcher = Searcher::new(&games, control);

        while Arc::ptr_eq(&games, &served.games) {
            let next = console.answer(|out| server.command(&mut served, &command, out));
            searcher.drop_finished_game(&served);

            match next {
                Next::Command => {}
                Next::Quit => return console.check_output(),
                Next::Search(task) => {
                    let result = search(&task, &mut searcher, &served, &mut *server, &mut console);
                    console.answer(|out| server.finish(&served, result, out));
                }
            }

            let Some(next_command) = console.next_command()? else {
                return Ok(());
            };
            command = next_command;
        }
    }
}

/// Runs a search on this thread, while another thread attends to the GUI.
fn search(
    task: &SearchTask,
    searcher: &mut Searcher,
    served: &ServedPlayer,
    server: &mut dyn Server,
    console: &mut Console<impl Write + Send>,
) -> SearchResult {
    let stop = &searcher.control.stop;
    stop.store(false, Ordering::Relaxed);
    let time_limit = task.deadline_ms.map(Duration::from_millis);

    thread::scope(|scope| {
        // Dropping `sender` at the end of the search is what ends the other thread.
        let (sender, reports) = mpsc::channel();
        thread::Builder::new()
            .spawn_scoped(scope, move || console.attend(server, &reports, time_limit, stop))
            .map_err(cannot_start_thread)?;

        searcher.run(served, task, |played| {
            let _ = sender.send(played.clone());
        })
    })
}

/// The server of the protocol that the first command names, or else of the game's default protocol.
fn server_for(protocols: &[Protocol], first_word: &str) -> Result<Box<dyn Server>> {
    let named = protocols.iter().find(|protocol| protocol.name == first_word);
    let protocol = named.unwrap_or(&protocols[0]);
    match protocol.name {
        "uci" => Ok(Box::new(Uci::new(Dialect::Uci))),
        "ucci" => Ok(Box::new(Uci::new(Dialect::Ucci))),
        "xboard" => Ok(Box::new(Xboard::new())),
        "gomocup" => Ok(Box::new(Gomocup::default())),
        other => Err(Error::input(format!("a bot cannot be served over `{other}`"))),
    }
}
