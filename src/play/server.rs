//! The HTTP server. It answers only its own page: a request must name the loopback address as its
//! host, which defeats DNS rebinding, and have the secret token in its path.

use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use askama::Template;
use oxhttp::model::{Body, Method, Request, Response, StatusCode};

use crate::error::{Error, Result};
use crate::option::PORT;
use crate::text::digest;

const MAX_REQUEST_BYTES: u64 = 16 << 10;
const MAX_CONNECTIONS: usize = 64;

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'self'; script-src 'self'; \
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

/// A request's body, and where its answer goes.
type Call = (Vec<u8>, Sender<String>);

pub struct Server {
    pub port: u16,
    pub url: String,
    calls: Receiver<Call>,
}

impl Server {
    /// Listens on the port that was `asked` for, or else on the `last` one if that is free.
    pub fn start(asked: Option<u16>, last: u16, token: &str) -> Result<Self> {
        let refuse = |cause| {
            Error::input(format!("cannot listen on 127.0.0.1: {cause}"))
                .help(format!("give another {PORT}"))
        };
        // The HTTP crate cannot say which port the system chose, so a free one is found first.
        let free = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr();
        let address =
            asked.map_or_else(|| free(last).or_else(|_| free(0)), free).map_err(refuse)?;
        let ((sender, calls), secret, port) = (mpsc::channel(), digest(token), address.port());
        let server = oxhttp::Server::new(move |request| respond(request, port, &secret, &sender));
        server
            .bind(address)
            .with_max_concurrent_connections(MAX_CONNECTIONS)
            .spawn()
            .map_err(refuse)?;
        Ok(Self { port, url: format!("http://{address}/{token}/"), calls })
    }

    /// Waits a moment for a request of the page's, and has `answer` turn its JSON into the reply's.
    pub fn answer_next(&self, answer: impl FnOnce(&[u8]) -> String) {
        if let Ok((request, reply)) = self.calls.recv_timeout(Duration::from_millis(100)) {
            // The page may have been closed meanwhile.
            let _ = reply.send(answer(&request));
        }
    }
}

/// `secret` is the token's digest. Comparing digests takes a time that tells nothing of the token.
fn respond(
    request: &mut Request<Body>,
    port: u16,
    secret: &str,
    calls: &Sender<Call>,
) -> Response<Body> {
    let host = request.headers().get("host").and_then(|it| it.to_str().ok()).unwrap_or_default();
    let is_ours = ["127.0.0.1", "localhost"]
        .iter()
        .any(|name| host == format!("{name}:{port}") || port == 80 && host == *name);
    let path = request.uri().path().trim_start_matches('/').to_owned();
    let (token, file) = path.split_once('/').unwrap_or_default();
    if !is_ours || digest(token) != secret {
        return response(
            StatusCode::FORBIDDEN,
            "text/plain",
            "Open the address that `rungs play` printed.",
        );
    }
    match (request.method(), file) {
        (&Method::GET, "") => response(StatusCode::OK, "text/html", Page.to_string()),
        (&Method::GET, "play.css") => response(StatusCode::OK, "text/css", STYLE),
        (&Method::GET, "play.js") => response(StatusCode::OK, "text/javascript", SCRIPT),
        (&Method::POST, "game") => {
            let (mut body, (sender, reply)) = (Vec::new(), mpsc::channel());
            let read = request.body_mut().take(MAX_REQUEST_BYTES).read_to_end(&mut body);
            match read
                .ok()
                .and_then(|_| calls.send((body, sender)).ok())
                .and_then(|()| reply.recv().ok())
            {
                Some(json) => response(StatusCode::OK, "application/json", json),
                None => response(StatusCode::SERVICE_UNAVAILABLE, "text/plain", "No answer."),
            }
        }
        _ => response(StatusCode::NOT_FOUND, "text/plain", "No such page."),
    }
}

fn response(status: StatusCode, kind: &str, body: impl Into<Body>) -> Response<Body> {
    let builder = Response::builder()
        .status(status)
        .header("content-type", format!("{kind}; charset=utf-8"))
        .header("content-security-policy", POLICY)
        .header("cache-control", "no-store")
        .header("referrer-policy", "no-referrer")
        .header("x-content-type-options", "nosniff");
    builder.body(body.into()).unwrap_or_default()
}
