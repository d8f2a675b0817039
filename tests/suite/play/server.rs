//! The server itself: whom it answers, where it listens, and what its terminal shows.

use std::io::Write;
use std::net::TcpStream;

use serde_json::json;

use super::served::{Client, Served};
use super::shipped_ladder;
use crate::support::{Sandbox, signal, wait_until};

#[test]
#[ignore = "starts a server"]
fn the_server_answers_only_its_own_address_with_its_token() {
    let sandbox = Sandbox::new();
    for (flag, ip) in [("", "127.0.0.1"), ("--listen 127.0.0.2", "127.0.0.2")] {
        let arguments = format!("'{}' --out out {flag}", shipped_ladder("gomoku"));
        let served = Served::start_with(&sandbox, &arguments);
        let link = &served.link;
        assert!(link.address.starts_with(ip));
        let get = |host: &str, path: &str| {
            link.exchange(&format!("GET {path} HTTP/1.1\r\nHost: {host}\r\n\r\n")).unwrap()
        };

        let token = &link.token;
        assert_eq!(get(&link.address, &format!("/{token}/?from=chat")).status, 200);
        let without_slash = get(&link.address, &format!("/{token}"));
        assert_eq!(without_slash.status, 307);
        assert!(without_slash.head.contains(&format!("location: /{token}/\r\n")));

        for refused in [
            get("elsewhere.test", &format!("/{token}/")),
            get(&link.address, "/"),
            get(&link.address, "/play.js"),
            get(&link.address, &format!("/0{token}/")),
        ] {
            assert_eq!(refused.status, 403);
            assert!(!refused.head.contains(token) && !refused.body.contains(token));
        }
    }
}

#[test]
#[ignore = "starts a server"]
fn idle_connections_and_requests_that_are_too_large_block_nothing() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, &shipped_ladder("gomoku"));
    let mut idle = Vec::new();
    for number in 0..200 {
        let mut stream = TcpStream::connect(&served.link.address).unwrap();
        if number % 2 == 0 {
            stream.write_all(b"POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n").unwrap();
        }
        idle.push(stream);
    }
    assert!(served.answers_its_page());

    let too_large = json!({ "action": "move", "text": "a".repeat(100_000) });
    assert_eq!(served.link.post("", &too_large).unwrap().status, 413);
    assert!(served.answers_its_page());
}

#[test]
#[ignore = "starts a server"]
fn the_terminal_shows_who_plays_and_each_levels_games_and_no_blind_level() {
    let sandbox = Sandbox::with_ladder(
        "game = 'gomoku'\nrung = [{ name = 'easy', nodes = 9 }, { name = 'hard', nodes = 20 }]\n\
         bar.score = 0.6",
    );
    let mut served = Served::start(&sandbox, "ladder.toml");
    let mut ann = Client::new(&served.link, 1);
    ann.send(json!({ "action": "new", "person": "Ann", "level": 1, "seat": 0 }));
    ann.send(json!({ "action": "resign" }));
    Client::new(&served.link, 2).send(json!({ "action": "new", "person": "Bob" }));

    wait_until(|| sandbox.read("terminal").contains("Playing: Bob\nGames: easy 0, hard 1"));
    let terminal = sandbox.read("terminal");
    for line in ["Ann plays hard.", "Ann lost to hard.", "Bob plays a blind game."] {
        assert!(terminal.contains(line), "{terminal}");
    }
    assert!(!terminal.contains(&served.link.token));

    signal(&served.child, "INT");
    assert!(served.child.wait().unwrap().success());
}

#[test]
#[ignore = "starts a server"]
fn another_folder_or_port_serves_where_the_first_is_refused() {
    let sandbox = Sandbox::new();
    let gomoku = shipped_ladder("gomoku");
    let first = Served::start(&sandbox, &gomoku);
    let (_, port) = first.link.address.split_once(':').unwrap();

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
