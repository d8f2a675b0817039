//! Tests of the page's requests, without sockets.

mod access;
#[cfg(unix)]
mod failures;
mod games;
#[cfg(unix)]
mod go;
mod storage;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::event::Events;
use super::game::PlayTest;
use super::http::{Request, Response, Status};
use super::lobby::Lobby;
use super::site::Site;
use super::{Listen, Options};
use crate::cancel::Cancellation;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::spec::Ladder;
use crate::store::GAMES_CSV;

fn parse_ladder(text: &str) -> Ladder {
    Ladder::parse(text, "test.toml", &Catalog::default()).unwrap()
}

fn ladder(game: &str) -> Ladder {
    let rungs = "{ name = 'low', nodes = 30, temperature = 90 }, { name = 'mid', nodes = 90 }, \
                 { name = 'top', nodes = 300 }";
    parse_ladder(&format!("game = '{game}'\nrung = [{rungs}]\nbar.score = 0.6"))
}

/// All of `rungs play` but its socket. Dropping it is like a kill: nothing more is written.
struct Server {
    site: Site,
    lobby: Arc<Lobby>,
    token: String,
}

impl Server {
    fn try_open(ladder: &Ladder, folder: &Path) -> Result<Self> {
        let options = Options {
            out: None,
            listen: Listen::default(),
            seed: Some(1),
            win_chance: 0.5,
            cancel: Cancellation::default(),
        };
        let test = PlayTest::open(&ladder.spec, folder, &options, Events::channel().0)?;
        test.ledger.open_on(80)?;
        let token = test.ledger.token();
        let lobby = Arc::new(Lobby::new(Arc::new(test)));
        let hosts = options.listen.host_rule(([127, 0, 0, 1], 80).into());
        Ok(Self { site: Site::new(Arc::clone(&lobby), &token, hosts), lobby, token })
    }

    fn open(ladder: &Ladder, folder: &Path) -> Self {
        Self::try_open(ladder, folder).unwrap()
    }

    /// The request that a client on this machine makes of the game, with no cookie.
    fn request(&self, body: &Value) -> Request {
        Request {
            method: "POST".to_owned(),
            path: format!("/{}/game", self.token),
            headers: vec![("host".to_owned(), "127.0.0.1".to_owned())],
            body: body.to_string().into_bytes(),
            is_local: true,
        }
    }

    /// The page of a browser whose key is made of this `number`, once it has loaded.
    fn page(&self, number: u64) -> Page<'_> {
        let mut page = Page { server: self, key: format!("{number:032}"), view: Value::Null };
        page.act("show");
        page
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.lobby.close();
    }
}

fn view_in(response: &Response) -> Value {
    assert_eq!(response.status, Status::Ok, "{}", response.body);
    serde_json::from_str(&response.body).unwrap()
}

/// Stands in for one tab of a browser.
#[derive(Clone)]
struct Page<'a> {
    server: &'a Server,
    key: String,
    /// The latest view.
    view: Value,
}

impl Page<'_> {
    fn send(&mut self, mut body: Value) -> &Value {
        body["turn"] = self.view["turn"].as_str().unwrap_or_default().into();
        let mut request = self.server.request(&body);
        request.headers.push(("cookie".to_owned(), format!("rungs-browser={}", self.key)));
        self.view = view_in(&self.server.site.respond(&request));
        &self.view
    }

    fn act(&mut self, action: &str) -> &Value {
        self.send(json!({ "action": action }))
    }

    fn play(&mut self, text: &str) -> &Value {
        self.send(json!({ "action": "move", "text": text }))
    }

    /// Starts a game in the first seat against the second level.
    fn start(&mut self, person: &str) -> &Value {
        self.send(json!({ "action": "new", "person": person, "level": 1, "seat": 0 }))
    }

    /// Makes the first legal move on the person's turns, and asks for the level's on the others.
    fn play_plies(&mut self, plies: usize) {
        for _ in 0..plies {
            match self.game()["legal"][0].as_str().map(str::to_owned) {
                Some(mv) => self.play(&mv),
                None => self.act("reply"),
            };
            assert_eq!(self.error(), "");
        }
    }

    /// Starts a game and resigns it.
    fn lose(&mut self, person: &str) {
        assert!(self.start(person)["game"]["ending"].is_null(), "{}", self.view);
        self.act("resign");
    }

    fn game(&self) -> &Value {
        &self.view["game"]
    }

    fn error(&self) -> &str {
        self.view["error"].as_str().unwrap_or_default()
    }

    fn plies(&self) -> usize {
        self.game()["moves"].as_array().unwrap().len()
    }

    fn is_over(&self) -> bool {
        !self.game()["ending"].is_null()
    }
}

fn rows(folder: &Path) -> Vec<BTreeMap<String, String>> {
    let Ok(mut reader) = csv::Reader::from_path(folder.join(GAMES_CSV)) else { return Vec::new() };
    reader.deserialize().map(|row| row.unwrap()).collect()
}

/// The cells of these `columns` in each row, with a space between them.
fn cells(folder: &Path, columns: &[&str]) -> Vec<String> {
    let cells_of = |row: &BTreeMap<String, String>| {
        columns.iter().map(|&column| row[column].as_str()).collect::<Vec<_>>().join(" ")
    };
    rows(folder).iter().map(cells_of).collect()
}
