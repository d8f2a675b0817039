//! The page's files and its one endpoint, and who may have them.
//!
//! Every path starts with the token. A browser is known by a key in a cookie, which scripts cannot
//! read, and which is sent only to paths under the token. A client that keeps no cookies gets its key
//! as part of `turn`, which it sends back.

use std::sync::Arc;

use askama::Template;
use serde::Serialize;

use super::address::HostRule;
use super::game::{GameView, Problem, ProblemKind};
use super::http::{Request, Response, Status};
use super::lobby::Lobby;
use super::request::{Action, PageRequest, Turn};
use super::secret::{self, BrowserId};
use crate::error::Result;
use crate::text::digest;

const COOKIE_NAME: &str = "rungs-browser";

/// How long a browser keeps its key. Browsers allow no more than these 400 days.
const COOKIE_SECONDS: u32 = 400 * 24 * 60 * 60;

/// What separates the key from the rest of `turn`, for a client without cookies.
const KEY_SEPARATOR: char = ':';

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; img-src data:; style-src 'self'; \
    script-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const STYLE: &str = concat!(
    include_str!("../report/html/assets/page.css"),
    include_str!("../report/html/assets/boards.css"),
    include_str!("page/play.css"),
);

const SCRIPT: &str = concat!(
    include_str!("../report/html/assets/dom.js"),
    include_str!("../report/html/assets/boards.js"),
    include_str!("page/controls.js"),
    include_str!("page/server.js"),
    include_str!("page/squares.js"),
    include_str!("page/picking.js"),
    include_str!("page/dialogs.js"),
    include_str!("page/play.js"),
);

#[derive(Template)]
#[template(path = "play.html")]
struct Page;

/// The JSON that answers each request of the page.
#[derive(Serialize)]
struct View<'a> {
    /// The ladder's name.
    name: &'a str,
    levels: &'a [String],
    seats: &'a [String; 2],
    /// Whether a first game is blind and on either side, unless the person chooses otherwise. It is
    /// for guests from other machines, since levels that people choose cannot be rated.
    suggests_blind: bool,
    /// What the page sends back with its next action. See [`Turn`].
    turn: String,
    game: Option<&'a GameView>,
    /// Why the request was not carried out, or else why its result is not on disk yet.
    error: Option<&'a str>,
    error_kind: Option<ProblemKind>,
    /// What is not on disk yet, if anything.
    unstored: Option<&'a str>,
}

pub struct Site {
    lobby: Arc<Lobby>,
    /// The page's path, which is the token between two slashes.
    home: String,
    /// Digests are compared in place of tokens, so that the time taken tells nothing of the token.
    token_digest: String,
    hosts: HostRule,
}

impl Site {
    pub fn new(lobby: Arc<Lobby>, token: &str, hosts: HostRule) -> Self {
        Self { lobby, home: format!("/{token}/"), token_digest: digest(token), hosts }
    }

    pub fn respond(&self, request: &Request) -> Response {
        self.route(request)
            .with_header("content-security-policy", CONTENT_SECURITY_POLICY)
            .with_header("cross-origin-resource-policy", "same-origin")
            .with_header("cache-control", "no-store")
            .with_header("referrer-policy", "no-referrer")
            .with_header("x-content-type-options", "nosniff")
    }

    fn route(&self, request: &Request) -> Response {
        let path = request.path.trim_start_matches('/');
        let (token, file) = match path.split_once('/') {
            Some((token, file)) => (token, Some(file)),
            None => (path, None),
        };
        let host = request.header("host").unwrap_or_default();
        if digest(token) != self.token_digest || !self.hosts.allows(host) {
            let advice = "Open the whole link that `rungs play` printed, exactly as it is.";
            return Response::text(Status::Forbidden, advice);
        }

        match (request.method.as_str(), file) {
            ("GET", None) => {
                Response::text(Status::Redirect, "").with_header("location", &self.home)
            }
            ("GET", Some("")) => Response::new(Status::Ok, "text/html", Page.to_string()),
            ("GET", Some("play.css")) => Response::new(Status::Ok, "text/css", STYLE),
            ("GET", Some("play.js")) => Response::new(Status::Ok, "text/javascript", SCRIPT),
            ("POST", Some("game")) if is_from_other_site(request, host) => {
                Response::text(Status::Forbidden, "Only the page itself may play.")
            }
            ("POST", Some("game")) => self
                .play(request)
                .unwrap_or_else(|error| Response::text(Status::Unavailable, error.message())),
            _ => Response::text(Status::NotFound, "No such page."),
        }
    }

    /// Carries out the action in a request's body, in the game of the browser that sent it.
    fn play(&self, request: &Request) -> Result<Response> {
        let (PageRequest { turn, action }, unreadable) = match serde_json::from_slice(&request.body)
        {
            Ok(page_request) => (page_request, None),
            Err(cause) => {
                let show = PageRequest { turn: String::new(), action: Action::Show };
                (show, Some(Problem::refused(format!("the request cannot be read: {cause}"))))
            }
        };

        let (key_in_turn, turn) = turn.split_once(KEY_SEPARATOR).unwrap_or(("", &turn));
        let cookie = request.cookie(COOKIE_NAME).filter(|key| secret::is_well_formed(key));
        let key = match cookie {
            Some(key) => key.to_owned(),
            None if secret::is_well_formed(key_in_turn) => key_in_turn.to_owned(),
            None => secret::generate()?,
        };

        let browser = BrowserId::of_key(&key);
        let answer = self.lobby.answer(&browser, request.is_local, Turn::read(turn), action)?;

        let test = self.lobby.test();
        let unstored = test.ledger.unstored().map(|what| Problem::new(ProblemKind::Unstored, what));
        let problem = unreadable.as_ref().or(answer.problem.as_ref()).or(unstored.as_ref());
        let view = View {
            name: &test.name,
            levels: &test.levels,
            seats: &test.seats,
            suggests_blind: !request.is_local,
            turn: match cookie {
                Some(_) => answer.turn.to_string(),
                None => format!("{key}{KEY_SEPARATOR}{}", answer.turn),
            },
            game: answer.game.as_deref(),
            error: problem.map(|problem| problem.message.as_str()),
            error_kind: problem.map(|problem| problem.kind),
            unstored: unstored.as_ref().map(|problem| problem.message.as_str()),
        };

        let json = serde_json::to_string(&view).expect("a view has only texts for keys");
        let cookie = format!(
            "{COOKIE_NAME}={key}; Path={}; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Strict",
            self.home
        );
        Ok(Response::new(Status::Ok, "application/json", json).with_header("set-cookie", cookie))
    }
}

/// Whether a browser says that the request was made by a page of another host or port than `host`.
fn is_from_other_site(request: &Request, host: &str) -> bool {
    request.header("origin").is_some_and(|origin| {
        origin.split_once("://").is_none_or(|(_, origin)| !origin.eq_ignore_ascii_case(host))
    })
}
