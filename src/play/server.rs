//! The HTTP server. It answers only its own page: a request must name the loopback address as its
//! host, which defeats DNS rebinding, and have the secret token in its path.

use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use askama::Template;
use oxhttp::model::{Body, Method, Request, Response, StatusCode};

use crate::error::{Error, Result};
use crate::option::PORT;
use crate::text::digest;

const MAX_REQUEST_BYTES: u64 = 16 << 10;
const MAX_CONNECTIONS: usize = 64;

/// How long [`PageServer::answer_next`] waits, and so how soon Ctrl-C is noticed.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; img-src data:; style-src 'self'; script-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const STYLE: &str = concat!(
    include_str!("../report/html/assets/page.css"),
    include_str!("../report/html/assets/boards.css"),
    include_str!("page/play.css"),
);

const SCRIPT: &str = concat!(
    include_str!("../report/html/assets/dom.js"),
    include_str!("../report/html/assets/boards.js"),
    include_str!("page/squares.js"),
    include_str!("page/play.js"),
);

#[derive(Template)]
#[template(path = "play.html")]
struct Page;

/// A request of the page about the game, on its way to the thread that holds the game.
struct GameCall {
    body: Vec<u8>,
    reply_to: Sender<String>,
}

pub struct PageServer {
    pub port: u16,
    /// The page's address, with the token.
    pub url: String,
    calls: Receiver<GameCall>,
}

impl PageServer {
    /// Listens on `asked_port`. Without one, listens on `last_port` if that is free, or else on any.
    pub fn start(asked_port: Option<u16>, last_port: u16, token: &str) -> Result<Self> {
        let address = match asked_port {
            Some(port) => free_address(port),
            None => free_address(last_port).or_else(|_| free_address(0)),
        };
        let address = address.map_err(cannot_listen)?;
        let port = address.port();

        let (sender, calls) = mpsc::channel();
        let handler = Handler { port, token_digest: digest(token), calls: sender };
        oxhttp::Server::new(move |request| handler.respond(request))
            .bind(address)
            .with_max_concurrent_connections(MAX_CONNECTIONS)
            .spawn()
            .map_err(cannot_listen)?;
        Ok(Self { port, url: format!("http://{address}/{token}/"), calls })
    }

    /// Waits a moment for a request about the game, and has `answer` turn its JSON into the reply's.
    pub fn answer_next(&self, answer: impl FnOnce(&[u8]) -> String) {
        if let Ok(call) = self.calls.recv_timeout(POLL_INTERVAL) {
            // The page may have been closed meanwhile.
            let _ = call.reply_to.send(answer(&call.body));
        }
    }
}

/// The loopback address with `port` if that is free, or with any free port if `port` is 0.
///
/// The HTTP crate cannot say which port the system chose, so a free one is found before it starts.
fn free_address(port: u16) -> io::Result<SocketAddr> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr()
}

fn cannot_listen(cause: io::Error) -> Error {
    Error::input(format!("cannot listen on 127.0.0.1: {cause}"))
        .help(format!("give another {PORT}"))
}

/// Answers HTTP requests, on the threads of the HTTP crate.
struct Handler {
    port: u16,
    /// Digests are compared in place of tokens, so that the time taken tells nothing of the token.
    token_digest: String,
    calls: Sender<GameCall>,
}

impl Handler {
    fn respond(&self, request: &mut Request<Body>) -> Response<Body> {
        let path = request.uri().path().trim_start_matches('/').to_owned();
        let (token, file) = path.split_once('/').unwrap_or_default();
        if !self.is_for_our_host(request) || digest(token) != self.token_digest {
            let advice = "Open the address that `rungs play` printed.";
            return response(StatusCode::FORBIDDEN, "text/plain", advice);
        }

        match (request.method(), file) {
            (&Method::GET, "") => response(StatusCode::OK, "text/html", Page.to_string()),
            (&Method::GET, "play.css") => response(StatusCode::OK, "text/css", STYLE),
            (&Method::GET, "play.js") => response(StatusCode::OK, "text/javascript", SCRIPT),
            (&Method::POST, "game") => match self.call_game(request) {
                Some(json) => response(StatusCode::OK, "application/json", json),
                None => response(StatusCode::SERVICE_UNAVAILABLE, "text/plain", "No answer."),
            },
            _ => response(StatusCode::NOT_FOUND, "text/plain", "No such page."),
        }
    }

    /// Whether the header `Host` names this machine and our port. Browsers leave port 80 out.
    fn is_for_our_host(&self, request: &Request<Body>) -> bool {
        let header = request.headers().get("host");
        let host = header.and_then(|value| value.to_str().ok()).unwrap_or_default();
        ["127.0.0.1", "localhost"].into_iter().any(|name| {
            host == format!("{name}:{}", self.port) || (self.port == 80 && host == name)
        })
    }

    /// Hands the request's body to the thread that holds the game, and waits for its reply.
    fn call_game(&self, request: &mut Request<Body>) -> Option<String> {
        let mut body = Vec::new();
        request.body_mut().take(MAX_REQUEST_BYTES).read_to_end(&mut body).ok()?;

        let (reply_to, reply) = mpsc::channel();
        self.calls.send(GameCall { body, reply_to }).ok()?;
        reply.recv().ok()
    }
}

fn response(status: StatusCode, media_type: &str, body: impl Into<Body>) -> Response<Body> {
    let builder = Response::builder()
        .status(status)
        .header("content-type", format!("{media_type}; charset=utf-8"))
        .header("content-security-policy", CONTENT_SECURITY_POLICY)
        .header("cache-control", "no-store")
        .header("referrer-policy", "no-referrer")
        .header("x-content-type-options", "nosniff");
    builder.body(body.into()).unwrap_or_default()
}
