//! `rungs play`: the flags of the page where people play, and what the terminal shows meanwhile.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use serde_json::json;

use super::play_args::stop_on_interrupt_then;
use super::{Output, Status, TimeoutArgs, console};
use crate::cancel::{Cancellation, Timeouts};
use crate::catalog::Catalog;
use crate::error::{Error, ErrorKind, Result};
use crate::play::{Event, GameResult, Links, Listen, Options, Standing, serve};
use crate::spec::Ladder;
use crate::text::number::grouped;
use crate::text::wrap;

/// How long a search gets to stop after Ctrl-C, before the process exits without it.
const EXIT_DELAY: Duration = Duration::from_secs(2);

/// Holds words together while a text is broken into lines.
const NO_BREAK_SPACE: &str = "\u{a0}";

/// Play a ladder's rungs in a browser, alone or with your whole team
#[derive(Args)]
#[command(after_help = "Examples:
  rungs play ladders/chess-levels.toml
  rungs play ladders/stockfish-levels.toml --out playtest --listen 0.0.0.0
  rungs rate playtest --ladder ladders/stockfish-levels.toml")]
pub struct Arguments {
    /// A ladder file
    ladder: PathBuf,
    /// The folder for the games in progress and for games.csv [default: results/NAME/HASH.people]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Let others join by a secret link, at this address or name of the machine, perhaps with a port.
    /// 0.0.0.0 is every address [default: 127.0.0.1, which only this machine reaches]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<Listen>,
    /// The port [default: the last one used, or any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the page's address
    #[arg(long)]
    no_browser: bool,
    /// Make the games' seeds follow from this one [default: each is random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The chance of winning that blind games should give
    #[arg(long, value_name = "SHARE", default_value = "50%", value_parser = super::share)]
    win_chance: f64,
    #[command(flatten)]
    timeouts: TimeoutArgs,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let Arguments { ladder, out, listen, port, no_browser, seed, win_chance, timeouts } = arguments;
    let is_for_others = listen.is_some();
    let listen = with_port(listen.unwrap_or_default(), port)?;
    let spec = Ladder::load_with(&ladder, catalog)?.spec;
    let cancel = Cancellation {
        run: stop_on_interrupt_then(exit_soon),
        timeouts: timeouts.or(Timeouts::default().answer),
        ..Cancellation::default()
    };

    serve(&spec, Options { out, listen, seed, win_chance, cancel }, |event| {
        let Event::Ready { links, games_file } = event else {
            tell(event, output);
            return Ok(());
        };
        announce(&links, &games_file, is_for_others, output)?;
        if !no_browser && io::stdout().is_terminal() {
            open_browser(&links.own, output);
        }
        Ok(())
    })?;
    Ok(Status::Pass)
}

/// `listen` with the `port` of the flag of that name, if it was given.
fn with_port(mut listen: Listen, port: Option<u16>) -> Result<Listen> {
    if listen.port.zip(port).is_some_and(|(in_address, port)| in_address != port) {
        return Err(Error::input("--listen and --port give different ports").help("give only one"));
    }
    listen.port = listen.port.or(port);
    Ok(listen)
}

/// Exits after Ctrl-C. Every move is saved already, so a search that will not stop is abandoned.
fn exit_soon() {
    std::thread::sleep(EXIT_DELAY);
    std::process::exit(Status::Pass as i32);
}

fn announce(links: &Links, games_file: &Path, is_for_others: bool, output: Output) -> Result<()> {
    let games = games_file.display().to_string();
    let mut lines = vec![format!("Play at {}", links.own)];
    let other_links = links.shared.iter().filter(|&link| *link != links.own);
    lines.extend(other_links.map(|link| format!("Others join at {link}")));
    let json = json!({ "url": links.own, "links": links.shared, "games": games });
    output.print(&json, lines.join("\n"))?;

    if !links.shared.is_empty() {
        output.note("Anyone with the whole link can play. It is not encrypted on its way.");
    } else if is_for_others {
        output.note("Only this machine reaches that address.");
    }
    output.note(format!(
        "Finished games go to {games}. Ctrl-C stops, and keeps the games in progress."
    ));
    Ok(())
}

fn open_browser(url: &str, output: Output) {
    if open::that_detached(url).is_err() {
        output.note("No browser could be started. Open that address yourself.");
    }
}

/// Shows an event. Failures are shown even under `--quiet`, since the pages send people here.
fn tell(event: Event, output: Output) {
    let time = chrono::Local::now().format("%H:%M");
    let news = match event {
        Event::Ready { .. } => return,
        Event::Standing(standing) => return output.note(describe(&standing)),
        Event::Failed { person, error } => {
            return console::say(format!("{time} In the game of {person}: {error}"));
        }
        Event::CannotStore(error) => {
            // The advice for a failed write is to run the command again, which is not needed here.
            let is_of_input = error.kind() == ErrorKind::Input;
            let what = if is_of_input { error.to_string() } else { error.message().to_owned() };
            let promise = "It is tried again until it works, so leave this running.";
            return console::say(format!("{time} {what}. {promise}"));
        }
        Event::StoredAgain => return console::say(format!("{time} Everything is stored again.")),
        Event::Started { person, level: Some(level) } => format!("{person} plays {level}."),
        Event::Started { person, level: None } => format!("{person} plays a blind game."),
        Event::Recorded { person, level, result } => match result {
            GameResult::Win => format!("{person} beat {level}."),
            GameResult::Draw => format!("{person} drew with {level}."),
            GameResult::Loss => format!("{person} lost to {level}."),
        },
        Event::Marked { person, words } if words.is_empty() => {
            format!("A move felt wrong to {person}.")
        }
        Event::Marked { person, words } => format!("A move felt wrong to {person}: {words}"),
    };
    output.note(format!("{time} {news}"));
}

fn describe(standing: &Standing) -> String {
    let playing = match &standing.playing[..] {
        [] => "nobody".to_owned(),
        names => names.join(", "),
    };
    let mut games = Vec::new();
    for (level, count) in &standing.games {
        games.push(format!("{level} {}", grouped(*count)).replace(' ', NO_BREAK_SPACE));
    }
    wrap(&format!("Playing: {playing}\nGames: {}", games.join(", "))).replace(NO_BREAK_SPACE, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_ends_between_a_level_and_its_games() {
        let games = (1..30).map(|level| (format!("{level} nodes"), 7)).collect();
        let text = describe(&Standing { playing: Vec::new(), games });
        assert!(text.lines().count() > 3);
        for line in text.lines().skip(1) {
            assert!(line.trim_end_matches(',').ends_with(" nodes 7"), "{line}");
        }
    }
}
