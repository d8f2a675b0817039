//! SGF as a book, and as games to rate.

use std::fs;

use serde_json::{Value, json};

use crate::oracle;
use crate::support::{Ran, Sandbox};

const RANDOM_GAMES: &str = "match --game go --each bot=random --engine name=a --engine name=b";

/// The opening of each pair that a short match plays from `book`.
fn openings(sandbox: &Sandbox, book: &str, pairs: usize) -> Vec<String> {
    let rest = format!("--openings {book} order=sequential --games {} --max-moves 1", 2 * pairs);
    sandbox.rungs(&format!("{RANDOM_GAMES} --rules size=9 {rest} --out out")).exits(0);
    let rows = sandbox.rows("out/games.csv");
    fs::remove_dir_all(sandbox.path("out")).unwrap();
    rows.iter().step_by(2).map(|row| row["opening"].clone()).collect()
}

/// Each player as `name wins-draws-losses`, in the order of the names.
fn records(rated: Ran) -> Vec<String> {
    let ranking = rated.exits(0).json();
    let record = |player: &Value| {
        let name = player["name"].as_str().unwrap();
        format!("{name} {}-{}-{}", player["wins"], player["draws"], player["losses"])
    };
    let mut records: Vec<String> =
        ranking["players"].as_array().unwrap().iter().map(record).collect();
    records.sort();
    records
}

#[test]
fn a_book_is_a_file_of_games_or_a_folder_of_files() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "\u{feff}(;SZ[9]\r\n;B[ee]\r\n;W[cc]\r\n;B[aa])(;SZ[9];B[dd])");
    let expected = ["startpos moves E5 C7", "startpos moves D6"];
    assert_eq!(openings(&sandbox, "file=book.txt plies=2", 2), expected);

    fs::create_dir_all(sandbox.path("games/more")).unwrap();
    sandbox.write("games/more/one.SGF", "(;SZ[9];B[dd])");
    sandbox.write("games/first.sgf", "(;SZ[9];B[ee];W[cc])");
    sandbox.write("games/._first.sgf", [0, 5, 22, 7]);
    sandbox.write("games/README", "My games");
    assert_eq!(openings(&sandbox, "file=games", 2), expected);
}

#[test]
fn a_book_that_cannot_be_played_is_refused_with_its_place() {
    let sandbox = Sandbox::new();
    let refusal = |game: &str, text: &str| {
        sandbox.write("book.sgf", text);
        let players = "--engine bot=random --tournament self-play --games 2";
        sandbox.rungs(&format!("match --game {game} {players} --openings file=book.sgf")).exits(2)
    };
    refusal("go", "(;B[aa])\n(;B[aa]\n;W[aa])").says("book.sgf:3:4").says("not empty");
    refusal("go", "(;B[aa];W[];B[])").says("set `plies`");
    refusal("go", "nothing").says("holds no game");
    refusal("chess", "(;B[aa])").says("SGF is for the built-in Go and gomoku");
}

#[test]
fn a_runs_own_sgf_is_rated_as_its_csv_is_and_is_a_book() {
    for (game, rules) in [("go", "size=7 handicap=2"), ("go", "size=5"), ("gomoku", "size=9")] {
        let sandbox = Sandbox::new();
        let command = format!("{} --rules {rules}", RANDOM_GAMES.replace("go", game));
        sandbox.rungs(&format!("{command} --games 6 --out out")).exits(0);
        let rated = |files: &str| records(sandbox.rungs(&format!("rate {files} --json")));
        assert_eq!(rated("out/games.sgf"), rated("out"));
        assert_eq!(rated("out/games.sgf out/games.csv"), rated("out"));
        sandbox
            .rungs(&format!("{command} --games 2 --openings file=out/games.sgf plies=6"))
            .exits(0);
    }
}

#[test]
fn games_are_rated_from_a_file_of_any_name_or_from_a_folder() {
    let games = [
        "(;FF[4]GM[1]SZ[9]PB[a]PW[b\\]]RE[B+R];B[ee];W[cc])",
        "(;PB[b\\]]PW[a]RE[W+2.5]C[PB[c\\]];B[ee](;W[cc])(;W[dd]))",
        "(;PlayerBlack[a]PlayerWhite[b\\]]REsult[0])",
        "(;PB[a]PW[b\\]]RE[Void])",
        "(;PB[b\\]]PW[a]HA[4]RE[B+R])",
    ];
    let sandbox = Sandbox::new();
    sandbox.write("games.txt", games.join("\n"));
    fs::create_dir(sandbox.path("folder")).unwrap();
    for (number, game) in games.iter().enumerate() {
        sandbox.write(&format!("folder/{number}.sgf"), game);
    }
    for input in ["games.txt", "folder"] {
        let rated = sandbox.rungs(&format!("rate {input} --json"));
        let rated = rated.says("1 game without a result").says("1 game with a handicap");
        assert_eq!(records(rated), ["a 2-1-0", "b] 0-1-2"]);
    }

    sandbox.write("games.txt", "(;PB[a]PW[b]RE[B+R])\n(;PB[a]PW[b]RE[a won])");
    sandbox.rungs("rate games.txt").exits(2).says("games.txt:2:16").says("is not a result");
}

#[test]
#[ignore = "needs sgfmill"]
fn openings_and_results_are_those_that_sgfmill_wrote() {
    const GAMES: usize = 300;

    let seeds: Vec<Value> = (0..GAMES).map(Value::from).collect();
    let written = oracle::ask("go_sgfmill.py", &seeds);
    let sandbox = Sandbox::new();
    let text: String = written.iter().map(|game| game["sgf"].as_str().unwrap()).collect();
    sandbox.write("games.sgf", text);

    let as_moves = |opening: &String| {
        let words = opening.split([',', ' ']).filter(|word| !matches!(*word, "startpos" | "moves"));
        json!({ "replay": words.collect::<Vec<_>>() })
    };
    let ours: Vec<Value> =
        openings(&sandbox, "file=games.sgf", GAMES).iter().map(as_moves).collect();
    for (game, position) in written.iter().zip(oracle::ask("go_sgfmill.py", &ours)) {
        assert_eq!(position, game["position"], "{}", game["sgf"]);
    }

    let ranking = sandbox.rungs("rate games.sgf --json").exits(0).json();
    let players = ranking["players"].as_array().unwrap();
    assert_eq!(players.len(), 4);
    for player in players {
        let wins = written.iter().filter(|game| game["winner"] == player["name"]).count();
        assert_eq!(player["wins"], wins, "{player}");
    }
}
