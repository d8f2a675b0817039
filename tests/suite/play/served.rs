//! A running `rungs play`, and a client that plays on it without a browser.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Sandbox, wait_until};

/// A server, which is killed when this is dropped. Its stderr goes to the file `terminal`.
pub struct Served {
    pub child: Child,
    pub link: Link,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// Such as `127.0.0.1:4000`.
    pub address: String,
    pub token: String,
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Served {
    /// Serves a ladder file, with its games in the folder `out`.
    pub fn start(sandbox: &Sandbox, ladder: &str) -> Self {
        Self::start_with(sandbox, &format!("'{ladder}' --out out"))
    }

    pub fn start_with(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut command = sandbox.command(&format!("play {arguments} --seed 1"));
        let terminal = File::create(sandbox.path("terminal")).unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(terminal).spawn().unwrap();

        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.trim().strip_prefix("Play at http://");
        let url = url.unwrap_or_else(|| panic!("{}", sandbox.read("terminal")));
        let (address, token) = url.trim_end_matches('/').split_once('/').unwrap();
        Self { child, link: Link { address: address.to_owned(), token: token.to_owned() } }
    }

    /// Serves `ladder.toml` with a game of "me" against the lowest level under way, after these
    /// `moves` from the `opening`. The first browser to play on gets it.
    pub fn with_game(sandbox: &Sandbox, opening: &str, moves: &str, is_first: bool) -> Self {
        drop(Self::start(sandbox, "ladder.toml"));
        let mut saved: Value = serde_json::from_str(&sandbox.read("out/play.json")).unwrap();
        let moves: Vec<&str> = moves.split_whitespace().collect();
        saved["game"] = json!({
            "person": "me", "level": 0, "is_blind": false, "is_first": is_first, "seed": 1,
            "opening": opening, "moves": moves, "had_help": false,
        });
        sandbox.write("out/play.json", saved.to_string());
        Self::start(sandbox, "ladder.toml")
    }

    pub fn answers_its_page(&self) -> bool {
        self.link.post("", &json!({ "action": "show" })).unwrap().status == 200
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

impl Link {
    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.address, self.token)
    }

    /// Sends a whole HTTP `request`. A server that takes ten seconds is taken to be blocked.
    pub fn exchange(&self, request: &str) -> io::Result<Reply> {
        let mut stream = TcpStream::connect(&self.address)?;
        stream.set_read_timeout(Some(Duration::from_secs(10)))?;
        stream.write_all(request.as_bytes())?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply)?;

        let (head, body) = reply.split_once("\r\n\r\n").ok_or(io::ErrorKind::UnexpectedEof)?;
        let status = head.split(' ').nth(1).and_then(|status| status.parse().ok());
        let status = status.ok_or(io::ErrorKind::InvalidData)?;
        Ok(Reply { status, head: head.to_owned(), body: body.to_owned() })
    }

    /// Sends an action as the browser with this `key` does.
    pub fn post(&self, key: &str, action: &Value) -> io::Result<Reply> {
        let Self { address, token } = self;
        let body = action.to_string();
        self.exchange(&format!(
            "POST /{token}/game HTTP/1.1\r\nHost: {address}\r\nCookie: rungs-browser={key}\r\n\
             Content-Length: {}\r\n\r\n{body}",
            body.len()
        ))
    }
}

/// Does what the page does in one tab.
pub struct Client {
    link: Link,
    key: String,
    /// The latest view.
    pub view: Value,
}

impl Client {
    /// The client of a browser whose key is made of this `number`.
    pub fn new(link: &Link, number: usize) -> Self {
        Self::with_key(link, &format!("{number:032}"))
    }

    pub fn with_key(link: &Link, key: &str) -> Self {
        let mut client = Self { link: link.clone(), key: key.to_owned(), view: Value::Null };
        client.send(json!({ "action": "show" }));
        client
    }

    /// Sends an action, and returns whether its answer came. If not, waits until the server is back
    /// and shows the game.
    pub fn send(&mut self, mut action: Value) -> bool {
        action["turn"] = self.view["turn"].as_str().unwrap_or_default().into();
        let is_answered = self.try_send(&action);
        if !is_answered {
            wait_until(|| self.try_send(&json!({ "action": "show" })));
        }
        is_answered
    }

    fn try_send(&mut self, action: &Value) -> bool {
        let reply = self.link.post(&self.key, action).ok();
        let Some(view) = reply.and_then(|reply| serde_json::from_str(&reply.body).ok()) else {
            return false;
        };
        self.view = view;
        true
    }
}
