//! `rungs play` and the WebAssembly example. `.ci/run` runs these in a network namespace of their own.

mod page;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::support::{Sandbox, read_csv, source};

struct Served {
    child: Child,
    url: String,
}

impl Served {
    fn start(sandbox: &Sandbox, ladder: &str) -> Self {
        let mut command = sandbox.command(&format!("play '{ladder}' --out out --seed 1 --quiet"));
        let (mut child, mut line) =
            (command.stdout(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        Self { child, url: line.trim().strip_prefix("Play at ").unwrap().to_owned() }
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
#[ignore = "starts a server"]
fn the_server_answers_only_its_own_address_with_its_token() {
    let (sandbox, ladder) = (Sandbox::new(), source("ladders/gomoku.toml").display().to_string());
    let served = Served::start(&sandbox, &ladder);
    let (address, path) = served.url.trim_start_matches("http://").split_once('/').unwrap();
    let status = |host: &str, path: &str| {
        let (mut stream, mut reply) = (TcpStream::connect(address).unwrap(), String::new());
        let body = r#"{"action":"show"}"#;
        let headers =
            format!("Host: {host}\r\nConnection: close\r\nContent-Length: {}", body.len());
        write!(stream, "POST /{path}game HTTP/1.1\r\n{headers}\r\n\r\n{body}").unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply[9..12].to_owned()
    };
    assert_eq!(status(address, path), "200");
    assert_eq!(status(&address.replace("127.0.0.1", "elsewhere.test"), path), "403");
    assert_eq!([status(address, ""), status(address, &format!("0{path}"))], ["403", "403"]);
    sandbox.rungs(&format!("play '{ladder}' --out out")).exits(2).says("in use");
}

#[test]
#[ignore = "needs Node, and the module's path in RUNGS_WASM"]
fn the_webassembly_levels_play_reference_games_move_for_move() {
    for (name, every) in
        [("chess-levels", 1), ("xiangqi-levels", 13), ("gomoku-levels", 13), ("battleship", 13)]
    {
        let games = read_csv(&source(&format!("results/reference/{name}/games.csv")));
        let games = Vec::from_iter(games.iter().step_by(every));
        let mut node = Command::new("node");
        node.arg(source("tests/web/replay.mjs")).arg(std::env::var("RUNGS_WASM").unwrap());
        node.arg(source(&format!("ladders/{name}.toml")))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = node.spawn().unwrap();
        serde_json::to_writer(std::io::BufWriter::new(child.stdin.take().unwrap()), &games)
            .unwrap();
        let played = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        assert!(played.lines().eq(games.iter().map(|game| &game["moves"])), "{name}");
    }
}
