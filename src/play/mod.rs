//! `rungs play`: a page on which people play a ladder's rungs, each in a game of their own.
//!
//! A request passes through these parts in turn:
//!
//! - `http` reads it, on a thread for each connection.
//! - `site` checks its secrets, and serves the page's files.
//! - `lobby` hands an action to the `table` of its browser, which has a thread of its own.
//! - `game` carries the action out, and makes the view that the page shows.
//! - `store` keeps the result in the folder.

mod address;
mod event;
pub mod felt_wrong;
mod game;
mod http;
mod lobby;
mod names;
mod request;
mod secret;
mod site;
mod store;
mod table;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

pub use self::address::{Links, Listen};
use self::event::Events;
pub use self::event::{Event, Standing};
use self::game::PlayTest;
use self::lobby::Lobby;
use self::site::Site;
pub use self::store::GameResult;
use self::store::Ledger;
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::spec::RunSpec;
use crate::store::{GAMES_CSV, default_path};

/// How long the main thread waits for an event, and so how soon Ctrl-C is noticed.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// How often the standing is looked at, and a write that has failed is tried again.
const UPKEEP_INTERVAL: Duration = Duration::from_secs(1);

pub struct Options {
    /// The folder for the games in progress and the finished games.
    pub out: Option<PathBuf>,
    /// Where to listen. Without a port, the last one is used again if it is free, so that open pages
    /// go on after a restart.
    pub listen: Listen,
    /// The seed that the games' seeds are derived from. Without one, each game's seed is random.
    pub seed: Option<u64>,
    /// The chance of winning that blind games aim to give.
    pub win_chance: f64,
    pub cancel: Cancellation,
}

/// Serves the page until it is cancelled. The first event is [`Event::Ready`].
pub fn serve(
    spec: &RunSpec,
    options: Options,
    mut on_event: impl FnMut(Event) -> Result<()>,
) -> Result<()> {
    let path = options.out.clone().unwrap_or_else(|| default_path(spec).with_extension("people"));
    let (events, received) = Events::channel();
    let test = Arc::new(PlayTest::open(spec, &path, &options, events)?);

    let socket = options.listen.bind(test.ledger.last_port())?;
    test.ledger.open_on(socket.address.port())?;
    let token = test.ledger.token();
    let links = options.listen.links(socket.address, &token);

    let lobby = Arc::new(Lobby::new(Arc::clone(&test)));
    let site = Site::new(Arc::clone(&lobby), &token, options.listen.host_rule(socket.address));
    http::serve(socket.listener, move |request| site.respond(request))?;

    let served = on_event(Event::Ready { links, games_file: path.join(GAMES_CSV) })
        .and_then(|()| pass_events_on(&test.ledger, &received, &options.cancel, on_event));
    lobby.close();
    served.and(test.ledger.close())
}

/// Hands each event to `on_event` until `cancel` says to stop, and the standing whenever it changes.
fn pass_events_on(
    ledger: &Ledger,
    received: &Receiver<Event>,
    cancel: &Cancellation,
    mut on_event: impl FnMut(Event) -> Result<()>,
) -> Result<()> {
    let mut last_standing = None;
    let mut next_upkeep = Instant::now();
    while !cancel.is_cancelled() {
        if Instant::now() >= next_upkeep {
            ledger.retry();
            let standing = ledger.standing();
            if last_standing.as_ref() != Some(&standing) {
                on_event(Event::Standing(standing.clone()))?;
                last_standing = Some(standing);
            }
            next_upkeep = Instant::now() + UPKEEP_INTERVAL;
        }
        if let Ok(event) = received.recv_timeout(POLL_INTERVAL) {
            on_event(event)?;
        }
    }
    Ok(())
}
