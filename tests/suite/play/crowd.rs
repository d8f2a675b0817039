//! Twenty people play at once, while the server is killed and started again.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use rungs::Rng;
use serde_json::{Value, json};

use super::served::{Client, Link, Served};
use crate::support::{Sandbox, wait_until};

const PLAYERS: usize = 20;
const GAMES_EACH: usize = 4;
const LEVELS: [&str; 2] = ["easy", "hard"];

/// The server is killed when the players have finished this many games in all.
const KILLS_AT: [usize; 3] = [10, 35, 60];

const LADDER: &str = "game = 'gomoku'\nrules.size = 7\nbar.score = 0.6\n\
                      rung = [{ name = 'easy', bot = 'random' }, { name = 'hard', nodes = 20 }]";

/// A game's level, result and moves.
type Played = [String; 3];

fn played_in(view: &Value) -> Played {
    let game = &view["game"];
    let moves = game["moves"].as_array().unwrap().iter().map(|mv| mv[0].as_str().unwrap());
    [
        LEVELS[game["level"].as_u64().unwrap() as usize].to_owned(),
        game["ending"][0].as_str().unwrap().to_owned(),
        moves.collect::<Vec<_>>().join(" "),
    ]
}

/// Plays random moves in each of one person's games. Returns the games as the page showed their ends,
/// and how many requests were cut off.
fn play(link: &Link, number: usize, finished: &AtomicUsize) -> (Vec<Played>, usize) {
    let person = format!("player {number}");
    let mut rng = Rng::new(number as u64);
    let mut client = Client::new(link, number);
    let mut games = Vec::new();
    let mut cut_off = 0;
    let mut is_playing = false;
    while games.len() < GAMES_EACH {
        let game = client.view["game"].clone();
        let is_under_way = game.is_object() && game["ending"].is_null();
        let action = if is_under_way {
            match rng.pick(game["legal"].as_array().unwrap()) {
                Some(_) if rng.below(50) == 0 => json!({ "action": "resign" }),
                Some(mv) => json!({ "action": "move", "text": mv }),
                None => json!({ "action": "reply" }),
            }
        } else if is_playing {
            games.push(played_in(&client.view));
            finished.fetch_add(1, Ordering::Relaxed);
            json!({ "action": "show" })
        } else {
            json!({ "action": "new", "person": person, "level": rng.pick(&[None, Some(0), Some(1)]) })
        };
        is_playing = is_under_way;

        cut_off += usize::from(!client.send(action));
        assert_eq!(client.view["error"], Value::Null);
        assert!(client.view["game"].is_null() || client.view["game"]["person"] == person);
        // No move that the page has shown is lost.
        if is_under_way {
            let moves_now = client.view["game"]["moves"].as_array().unwrap();
            assert!(moves_now.starts_with(game["moves"].as_array().unwrap()));
        }
    }
    assert_eq!(
        client.view["game"]["results"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(Value::as_u64)
            .sum::<u64>(),
        GAMES_EACH as u64
    );
    (games, cut_off)
}

#[test]
#[ignore = "starts a server"]
fn twenty_players_get_each_game_stored_once_through_three_kills() {
    let sandbox = Sandbox::with_ladder(LADDER);
    // No other test listens at this address, so none takes the port while the server is down.
    let start = || Served::start_with(&sandbox, "ladder.toml --out out --listen 127.0.0.3");
    let mut served = start();
    let link = &served.link.clone();
    let finished = &AtomicUsize::new(0);

    let mut shown = BTreeMap::new();
    let mut all_cut_off = 0;
    let served = thread::scope(|scope| {
        let players: Vec<_> =
            (0..PLAYERS).map(|number| scope.spawn(move || play(link, number, finished))).collect();
        for games in KILLS_AT {
            wait_until(|| finished.load(Ordering::Relaxed) >= games);
            drop(served);
            served = start();
            assert_eq!(served.link, *link);
        }
        for (number, player) in players.into_iter().enumerate() {
            let (games, cut_off) = player.join().unwrap();
            shown.insert(format!("player {number}"), games);
            all_cut_off += cut_off;
        }
        served
    });
    drop(served);
    assert!(all_cut_off >= KILLS_AT.len());

    let mut stored: BTreeMap<String, Vec<Played>> = BTreeMap::new();
    for row in sandbox.rows("out/games.csv") {
        let game = ["opponent", "result", "moves"].map(|column| row[column].clone());
        stored.entry(row["player"].clone()).or_default().push(game);
    }
    assert_eq!(stored, shown);
    let rated = sandbox.rungs("rate out --ladder ladder.toml --json").exits(0).json();
    assert_eq!(rated["games"], PLAYERS * GAMES_EACH);
}
