//! The table of protocols, which gives a new process its client.

use super::client::Connected;
use super::fault::Fault;
use super::pipes::Pipes;
use super::setup::EngineSetup;
use super::{gomocup, gtp, json, ucci, uci, usi, xboard};
use crate::text::unknown;

/// Performs the handshake with a new process: identifies the engine and sets its options.
///
/// A handshake must refuse an option that the engine would ignore, as `DeclaredOptions::settings`
/// does.
type Handshake = fn(&mut Pipes, &EngineSetup) -> Connected;

/// The protocols by name. A new one needs a file with its handshake and its `Client`, and a row here.
/// A game offers a protocol by naming it in `Game::protocols`.
const PROTOCOLS: &[(&str, Handshake)] = &[
    ("uci", uci::handshake),
    ("ucci", ucci::handshake),
    ("xboard", xboard::handshake),
    ("gomocup", gomocup::handshake),
    ("usi", usi::handshake),
    ("gtp", gtp::handshake),
    ("json", json::handshake),
];

/// Sends the user's `initstr`, and performs the handshake of the engine's protocol.
pub(super) fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let protocol = setup.protocol.name;
    let Some((_, handshake)) = PROTOCOLS.iter().find(|(name, _)| *name == protocol) else {
        let names: Vec<&str> = PROTOCOLS.iter().map(|(name, _)| *name).collect();
        return Err(Fault::Unsupported(unknown("protocol", protocol, &names)));
    };
    for line in &setup.options.initstr {
        pipes.send(&format!("{line}\n"));
    }
    handshake(pipes, setup)
}
