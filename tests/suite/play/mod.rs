//! `rungs play` and the WebAssembly example. `.ci/run` runs these in a network namespace of their own.

mod page;

use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::support::{Row, Sandbox, read_csv, source};

/// A running `rungs play`, which is killed when this is dropped.
struct Served {
    child: Child,
    url: String,
}

impl Served {
    /// Serves a ladder file, with its games in the folder `out`.
    fn start(sandbox: &Sandbox, ladder: &str) -> Self {
        Self::start_with(sandbox, &format!("'{ladder}' --out out"))
    }

    fn start_with(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut command = sandbox.command(&format!("play {arguments} --seed 1 --quiet"));
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();

        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.trim().strip_prefix("Play at ").unwrap().to_owned();
        Self { child, url }
    }

    /// The `127.0.0.1:PORT` of the page's address, and the path that follows it.
    fn address_and_path(&self) -> (&str, &str) {
        self.url.trim_start_matches("http://").split_once('/').unwrap()
    }

    /// The HTTP status of a request for the game, made with this `Host` header and path.
    fn status_of(&self, host: &str, path: &str) -> u16 {
        let (address, _) = self.address_and_path();
        let mut stream = TcpStream::connect(address).unwrap();
        let body = r#"{"action":"show"}"#;
        let headers =
            format!("Host: {host}\r\nConnection: close\r\nContent-Length: {}", body.len());
        write!(stream, "POST /{path}game HTTP/1.1\r\n{headers}\r\n\r\n{body}").unwrap();

        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply.split(' ').nth(1).unwrap().parse().unwrap()
    }

    fn answers_its_page(&self) -> bool {
        let (address, path) = self.address_and_path();
        self.status_of(address, path) == 200
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// The path of one of the ladder files that the repository has.
fn shipped_ladder(name: &str) -> String {
    source(&format!("ladders/{name}.toml")).display().to_string()
}

#[test]
#[ignore = "starts a server"]
fn the_server_answers_only_its_own_address_with_its_token() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, &shipped_ladder("gomoku"));
    let (address, path) = served.address_and_path();

    assert_eq!(served.status_of(address, path), 200);
    assert_eq!(served.status_of(&address.replace("127.0.0.1", "elsewhere.test"), path), 403);
    assert_eq!(served.status_of(address, ""), 403);
    assert_eq!(served.status_of(address, &format!("0{path}")), 403);
}

#[test]
#[ignore = "starts a server"]
fn another_folder_or_port_serves_where_the_first_is_refused() {
    let sandbox = Sandbox::new();
    let gomoku = shipped_ladder("gomoku");
    let first = Served::start(&sandbox, &gomoku);
    let (address, _) = first.address_and_path();
    let (_, port) = address.split_once(':').unwrap();

    let same_folder = sandbox.rungs(&format!("play '{gomoku}' --out out"));
    same_folder.exits(2).says("in use").says("give another --out");
    let same_port = sandbox.rungs(&format!("play '{gomoku}' --out other --port {port}"));
    same_port.exits(2).says("give another --port");
    let second = Served::start_with(&sandbox, &format!("'{gomoku}' --out other --port 0"));
    assert!(second.answers_its_page());
    drop(first);

    sandbox.write("out/play.json", "{");
    sandbox.rungs(&format!("play '{gomoku}' --out out")).exits(2).says("move the folder away");
    std::fs::rename(sandbox.path("out"), sandbox.path("damaged")).unwrap();
    assert!(Served::start(&sandbox, &gomoku).answers_its_page());
}

#[test]
#[ignore = "starts a server"]
fn a_ladder_with_an_outside_referee_is_played_on_the_page_as_rungs_engine_advises() {
    let sandbox = Sandbox::with_ladder(
        "game = 'referee'\nreferee = { cmd = 'sh', args = ['referee.sh'] }\nbar.score = 0.6\n\
         player.bot = 'random'\nrung = [{ name = 'one' }, { name = 'two' }]",
    );
    sandbox.write(
        "referee.sh",
        r#"while read -r line; do id=${line#*:}; id=${id%%,*}
           echo "{\"id\":$id,\"turn\":0,\"position\":\"start\",\"legal_moves\":[\"pass\"]}"; done"#,
    );
    sandbox.rungs("engine ladder.toml").exits(2).says("use `rungs play`");
    assert!(Served::start(&sandbox, "ladder.toml").answers_its_page());
}

#[test]
#[ignore = "needs Node, and the module's path in RUNGS_WASM"]
fn the_webassembly_levels_play_reference_games_move_for_move() {
    let module = std::env::var("RUNGS_WASM").unwrap();
    for (name, stride) in
        [("chess-levels", 1), ("xiangqi-levels", 13), ("gomoku-levels", 13), ("battleship", 13)]
    {
        let all_games = read_csv(&source(&format!("results/reference/{name}/games.csv")));
        let games: Vec<&Row> = all_games.iter().step_by(stride).collect();

        let mut node = Command::new("node")
            .arg(source("tests/web/replay.mjs"))
            .arg(&module)
            .arg(shipped_ladder(name))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        serde_json::to_writer(BufWriter::new(node.stdin.take().unwrap()), &games).unwrap();

        let played = String::from_utf8(node.wait_with_output().unwrap().stdout).unwrap();
        assert!(played.lines().eq(games.iter().map(|game| &game["moves"])), "{name}");
    }
}

#[test]
#[ignore = "needs Node, and the module's path in RUNGS_WASM"]
fn the_webassembly_levels_adapt_as_the_test_vectors_say() {
    let output = Command::new("node")
        .arg(source("tests/web/adapt.mjs"))
        .arg(std::env::var("RUNGS_WASM").unwrap())
        .arg(shipped_ladder("chess-levels"))
        .arg(source("src/export/vectors.json"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
