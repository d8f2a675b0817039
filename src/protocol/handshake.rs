//! The table of protocols, which gives a new process its client.

use super::client::Connected;
use super::pipes::Pipes;
use super::reply::ReadReply;
use super::setup::EngineSetup;
use super::{gomocup, gtp, json, ucci, uci, usi, xboard};
use crate::error::Result;
use crate::text::unknown;

/// Performs the handshake with a new process: identifies the engine and sets its options.
///
/// A handshake must refuse an option that the engine would ignore, as `DeclaredOptions::settings`
/// does.
type Handshake = fn(&mut Pipes, &EngineSetup) -> Connected;

/// One protocol: how a session begins, and what it takes to repeat one without its client.
pub struct ProtocolEntry {
    name: &'static str,
    handshake: Handshake,
    pub read_reply: ReadReply,
    pub line_end: &'static str,
    /// The line that tells the engine to exit.
    pub quit_command: &'static str,
    /// Whether the engine makes its move on a board of its own, and is not told that move again.
    pub keeps_own_moves: bool,
    /// A command that is waited for briefly, since an engine may leave it unanswered.
    pub optional_question: Option<&'static str>,
}

const UCI: ProtocolEntry = ProtocolEntry {
    name: "uci",
    handshake: uci::handshake,
    read_reply: uci::reply_in,
    line_end: "\n",
    quit_command: "quit\n",
    keeps_own_moves: false,
    optional_question: None,
};

/// The protocols. A new one needs a file with its handshake and its `Client`, and a row here. A game
/// offers a protocol by naming it in `Game::protocols`.
const PROTOCOLS: &[ProtocolEntry] = &[
    UCI,
    ProtocolEntry { name: "ucci", handshake: ucci::handshake, ..UCI },
    ProtocolEntry {
        name: "xboard",
        handshake: xboard::handshake,
        read_reply: xboard::reply_in,
        keeps_own_moves: true,
        ..UCI
    },
    ProtocolEntry {
        name: "gomocup",
        handshake: gomocup::handshake,
        read_reply: gomocup::reply_in,
        line_end: "\r\n",
        quit_command: "END\r\n",
        keeps_own_moves: true,
        optional_question: Some("ABOUT"),
    },
    ProtocolEntry { name: "usi", handshake: usi::handshake, ..UCI },
    ProtocolEntry {
        name: "gtp",
        handshake: gtp::handshake,
        read_reply: gtp::reply_in,
        keeps_own_moves: true,
        ..UCI
    },
    // A bot exits when its stdin is closed.
    ProtocolEntry {
        name: "json",
        handshake: json::handshake,
        read_reply: json::reply_in,
        quit_command: "",
        ..UCI
    },
];

impl ProtocolEntry {
    pub fn named(name: &str) -> Result<&'static Self> {
        PROTOCOLS.iter().find(|protocol| protocol.name == name).ok_or_else(|| {
            let names: Vec<&str> = PROTOCOLS.iter().map(|protocol| protocol.name).collect();
            unknown("protocol", name, &names)
        })
    }

    /// Sends the user's `initstr`, and performs the handshake.
    pub(super) fn connect(&self, pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
        pipes.traffic.keep_replies(self.read_reply);
        for line in &setup.options.initstr {
            pipes.send(&format!("{line}\n"));
        }
        (self.handshake)(pipes, setup)
    }
}
