//! Many people at once: who may see which game, and under which name.

use serde_json::{Value, json};

use super::{Server, cells, ladder, view_in};
use crate::play::http::{Request, Status};
use crate::play::names::checked_name;
use crate::rate;
use crate::text::mutate::mutants;

#[test]
fn nobody_sees_or_moves_in_anothers_game_even_with_their_name_and_their_turn() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder("chess"), folder.path());
    let mut ann = server.page(1);
    ann.start("Ann");
    ann.play_plies(8);
    let before = ann.game().clone();

    let mut other = server.page(2);
    assert!(other.game().is_null());
    other.start("Ann");
    for action in [json!({ "action": "move", "text": "h3" }), json!({ "action": "resign" })] {
        other.view["turn"] = ann.view["turn"].clone();
        assert!(other.send(action.clone())["error"].is_string());
        assert_eq!(other.plies(), 0);

        let mut without_cookie = action;
        without_cookie["turn"] = ann.view["turn"].clone();
        assert!(view_in(&server.site.respond(&server.request(&without_cookie)))["game"].is_null());
    }
    assert_eq!(ann.act("show")["game"], before);
    assert!(cells(folder.path(), &["player"]).is_empty());
}

#[test]
fn a_client_without_cookies_keeps_its_game_by_its_turn_and_the_folder_holds_no_key() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder("chess"), folder.path());
    let send = |body: Value| view_in(&server.site.respond(&server.request(&body)));
    let started = send(json!({ "action": "new", "person": "Ann", "level": 0, "seat": 0 }));
    let moved = send(json!({ "action": "move", "text": "e4", "turn": started["turn"] }));
    assert_eq!(moved["game"]["moves"], json!([["e4", 0]]));
    assert!(send(json!({ "action": "show" }))["game"].is_null());

    let (key, _) = moved["turn"].as_str().unwrap().split_once(':').unwrap();
    assert!(!std::fs::read_to_string(folder.path().join("play.json")).unwrap().contains(key));
}

#[test]
fn the_cookie_goes_only_under_the_token_and_other_sites_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder("chess"), folder.path());
    let from = |origin: &str| {
        let mut request = server.request(&json!({ "action": "show" }));
        request.headers.push(("origin".to_owned(), origin.to_owned()));
        server.site.respond(&request)
    };
    for origin in ["http://127.0.0.1:81", "http://other.example", "null"] {
        assert_eq!(from(origin).status, Status::Forbidden);
    }

    let response = from("http://127.0.0.1");
    let header = |name| &response.headers.iter().find(|(other, _)| *other == name).unwrap().1;
    for attribute in [&format!("Path=/{}/;", server.token), "HttpOnly", "SameSite=Strict"] {
        assert!(header("set-cookie").contains(attribute), "{attribute}");
    }
    assert_eq!(header("referrer-policy"), "no-referrer");
}

#[test]
fn a_name_from_another_browser_is_asked_about_and_then_shares_only_its_results() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder("chess"), folder.path());
    let new = |name: &str| json!({ "action": "new", "person": name, "ask_if_taken": true });
    let mut laptop = server.page(1);
    laptop.lose("Zoë Ann");
    assert!(laptop.send(new("zoë ann"))["error"].is_null());

    let mut phone = server.page(2);
    assert_eq!(phone.send(new(" ZOE\u{308}  Ann\u{200b}"))["error_kind"], "name-taken");
    assert!(phone.game().is_null());
    phone.lose("ZOË ANN");
    assert_eq!(phone.game()["results"], json!([2, 0, 0]));
    assert!(phone.send(new("Zoë Ann"))["error"].is_null());
    assert_eq!(cells(folder.path(), &["player"]), ["Zoë Ann", "Zoë Ann"]);
}

#[test]
fn more_people_than_tables_each_keep_their_game() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder("chess"), folder.path());
    let mut pages: Vec<_> = (0..66).map(|number| server.page(number)).collect();
    for (number, page) in pages.iter_mut().enumerate() {
        page.start(&format!("p{number}"));
    }
    for number in [0, 1, 2, 65] {
        pages[number].play("e4");
        assert_eq!(pages[number].plies(), 1);
        assert_eq!(pages[number].game()["person"], format!("p{number}"));
    }
}

#[test]
fn every_name_that_is_accepted_is_rated_as_one_person() {
    let levels = ["low".to_owned(), "mid".to_owned()];
    for refused in [
        "",
        "\u{feff}",
        "MID",
        "?",
        "#1",
        "NA",
        "None",
        "Guest",
        "sep=;",
        "(;B[a])",
        &"a".repeat(61),
    ] {
        assert!(checked_name(refused, &levels).is_err(), "{refused:?}");
    }

    let awkward =
        ["loss", "draw", "first", "player", "1", "=1+1", "'=a", "a,\"b\";c\td", "O'Neil", "李"];
    let fuzzed = mutants(&awkward, 40).filter(|name| checked_name(name, &levels).is_ok());
    let names: Vec<String> = awkward.map(str::to_owned).into_iter().chain(fuzzed).collect();
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder("chess"), folder.path());
    let mut page = server.page(1);
    let mut stored = Vec::new();
    for name in &names {
        page.lose(name);
        assert_eq!(page.error(), "", "{name:?}");
        stored.push(page.game()["person"].as_str().unwrap().to_owned());
    }

    let files = [folder.path().to_owned()];
    let log = rate::read(&rate::Input { files: &files, ..Default::default() }, &levels).unwrap();
    let rated: Vec<&str> = log.games().map(|game| log.players.name(game.players[0])).collect();
    assert_eq!(rated, stored);
    assert!(log.games().all(|game| game.half_points == Some(0)));
}

#[test]
fn only_guests_from_other_machines_are_offered_a_blind_game_first() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder("chess"), folder.path());
    for is_local in [true, false] {
        let request = Request { is_local, ..server.request(&json!({ "action": "show" })) };
        assert_eq!(view_in(&server.site.respond(&request))["suggests_blind"], !is_local);
    }
}
