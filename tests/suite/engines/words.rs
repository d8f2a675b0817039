//! The words that fastchess and cutechess take after `--engine` and `--openings`.

use rungs::Game;
use rungs::games::chess::{Chess, Rules};

use super::quirks::{first_ending, mock, pair};
use super::{column, script, short_match};
use crate::support::Sandbox;

const RESIGNS: &str = "go) echo bestmove a2a3 resign;;";

#[test]
fn each_word_reaches_the_engine() {
    let button = "uci) echo 'option name Clear Hash type button'; echo uciok;;";
    for (words, expected) in [
        ("plies=2 tc=inf", "\ngo depth 2\n"),
        ("tc=inf/1+0.01", "\ngo wtime 1000 btime 1000 winc 10 binc 10\n"),
        ("tc=0+0.5", "\ngo wtime 500 "),
        ("depth=1 'initstr=one\\ntwo' debug", "one\ntwo\nuci\ndebug on\nisready\n"),
        ("depth=1 'option.Clear Hash'", "uci\nsetoption name Clear Hash\nisready\n"),
        ("depth=1 'option.Clear Hash=false'", "uci\nisready\n"),
    ] {
        let sandbox = mock(&format!("{button} {RESIGNS}"));
        pair(&sandbox, "chess", "startpos", words).exits(0).says("with 0 forfeits");
        assert!(sandbox.read("heard").contains(expected), "{words}: {}", sandbox.read("heard"));
    }
}

#[test]
fn restart_gives_each_game_a_process_and_stderr_is_appended_to_its_file() {
    for (restart, processes) in [("on", 3), ("off", 1)] {
        let sandbox = mock(&format!("uci) echo started >&2; echo uciok;; {RESIGNS}"));
        pair(&sandbox, "chess", "startpos", &format!("depth=1 restart={restart} stderr=e.txt"));
        assert_eq!(sandbox.read("e.txt"), "started\n".repeat(processes));
    }
    pair(&mock(""), "chess", "startpos", "depth=1 stderr=no/e.txt").exits(2).says("cannot write");
}

#[test]
fn a_trusted_engines_claim_is_the_result() {
    let sandbox = mock("go) echo '1-0 {I say so}';;");
    pair(&sandbox, "chess", "startpos", "proto=xboard depth=1 trust").says("with 0 forfeits");
    assert_eq!(first_ending(&sandbox), ["trusted-claim", "first"]);
}

#[test]
fn a_pondering_engine_is_told_whether_it_guessed_right() {
    let sandbox = mock(
        "position) n=$(($# > 2 ? $# - 3 : 0));; \
         go) [ $2 = ponder ] || { set -- 'a2a3 ponder a7a6' 'a7a6 ponder h2h4' x b7b6; shift $n; echo bestmove $1; };; \
         ponderhit) echo bestmove b2b3;; stop) echo bestmove h7h5; sleep 0.05; echo nobestmove;;",
    );
    sandbox.write("book", "startpos");
    let players = "--each cmd=./engine ponder --engine depth=1 --engine depth=2";
    let line =
        format!("match --game chess --games 2 --max-moves 2 --openings book --out out {players}");
    sandbox.rungs(&line).says("with 0 forfeits").says("ponders");
    assert_eq!(column(&sandbox, "out", "moves"), ["a2a3 a7a6 b2b3 b7b6"; 2]);
}

#[test]
fn conf_names_an_engine_of_cutechesss_file() {
    let sandbox = Sandbox::new();
    script(&sandbox, "engine", "tee heard | \"$rungs\" engine --game $1");
    let options =
        r#"[{"name": "Seed", "value": 5, "default": -1}, {"name": "X", "value": 1, "default": 1}]"#;
    let entry = format!(
        r#"{{"name": "Mine", "command": "./engine chess", "protocol": "uci", "options": {options}}}"#
    );
    sandbox.write("engines.json", format!("[{entry}]"));
    let line = |name| short_match("").replace("name=e cmd=./engine", &format!("conf={name}"));
    sandbox.rungs(&line("Mine")).exits(0).says("`Mine` against");
    assert!(sandbox.read("heard").starts_with("uci\nsetoption name Seed value 5\nisready\n"));
    sandbox.rungs(&line("Mien")).exits(2).says("`Mine`");
    sandbox.write("engines.json", "[{");
    sandbox.rungs(&line("Mine")).exits(2).says("engines.json").says("line 1");
}

/// A Polyglot book. Each entry has the moves to its position, and a move with its weight.
fn polyglot(entries: &[(&str, &str, u16)]) -> Vec<u8> {
    let mut records: Vec<Vec<u8>> =
        entries.iter().map(|&(before, mv, weight)| polyglot_record(before, mv, weight)).collect();
    records.sort();
    records.concat()
}

/// The 16 bytes of one entry: the position's key, the move, its weight, and four unused bytes.
fn polyglot_record(moves_before: &str, mv: &str, weight: u16) -> Vec<u8> {
    let mut game = Chess::new(&Rules::default());
    for earlier in moves_before.split_whitespace() {
        game.play(earlier.parse().unwrap()).unwrap();
    }
    let key = game.polyglot_key().unwrap();
    let square = |name: &[u8]| u16::from((name[1] - b'1') * 8 + (name[0] - b'a'));
    let (from, to) = mv.as_bytes().split_at(2);
    let move_bits = square(from) << 6 | square(to);
    [&key.to_be_bytes()[..], &move_bits.to_be_bytes(), &weight.to_be_bytes(), &[0; 4]].concat()
}

/// The opening of each pair of a match whose `--openings` has these `words`.
fn openings(sandbox: &Sandbox, games: u32, words: &str) -> Vec<String> {
    let players = "--engine bot=random --engine nodes=1";
    let flags = format!("--games {games} --max-moves 1 --out out --fresh --openings {words}");
    sandbox.rungs(&format!("match --game chess {flags} {players}")).exits(0);
    column(sandbox, "out", "opening").into_iter().step_by(2).collect()
}

#[test]
fn a_polyglot_book_gives_openings_by_its_weights_and_a_damaged_one_is_refused() {
    let entries =
        [("", "e2e4", 3), ("", "d2d4", 1), ("", "h2h4", 0), ("", "a1a5", 9), ("e2e4", "c7c5", 1)];
    let book = polyglot(&entries);
    let sandbox = Sandbox::new();
    sandbox.write("b.bin", &book);
    let all = openings(&sandbox, 800, "b.bin");
    let count = |moves| {
        let wanted = format!("startpos moves {moves}");
        all.iter().filter(|opening| **opening == wanted).count()
    };
    assert!((270..330).contains(&count("e2e4 c7c5")));
    assert_eq!(count("e2e4 c7c5") + count("d2d4"), 400);
    let cut = openings(&sandbox, 20, "b.bin plies=1");
    assert!(cut.iter().all(|opening| !opening.contains("c7c5")));

    let swapped: Vec<u8> = book.chunks(16).rev().flatten().copied().collect();
    for (bytes, problem) in [(&book[1..], "not a multiple of 16"), (&swapped, "out of order")] {
        sandbox.write("b.bin", bytes);
        let line =
            "match --game chess --games 2 --openings b.bin --engine nodes=1 --engine nodes=2";
        sandbox.rungs(line).exits(2).says(problem);
    }
}

#[test]
fn an_engines_own_book_moves_for_it_up_to_bookdepth() {
    let sandbox = mock(RESIGNS);
    sandbox.write("own.bin", polyglot(&[("", "h2h4", 1), ("h2h4 h7h5", "a2a4", 1)]));
    for (opening, depth, first) in [
        ("startpos", 1, "h2h4"),
        ("startpos moves h4 h5", 2, "a2a4"),
        ("startpos moves h4 h5", 1, ""),
    ] {
        pair(&sandbox, "chess", opening, &format!("depth=1 book=own.bin bookdepth={depth}"))
            .exits(0);
        assert_eq!(column(&sandbox, "out", "moves")[0].split(' ').next(), Some(first));
    }
    pair(&sandbox, "chess", "startpos", "depth=1 book=none.bin").exits(2).says("none.bin");
}

#[test]
fn a_book_is_cut_and_started_where_its_words_say() {
    let sandbox = Sandbox::new();
    let fen = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1";
    sandbox.write(
        "b.pgn",
        format!("1. f3 e5 2. g4 Qh4# 0-1\n\n1. d4 d5 2. c4 *\n\n[FEN \"{fen};\"]\n*"),
    );
    let short = "startpos moves f2f3 e7e5";
    let second = "startpos moves d2d4 d7d5 c2c4";
    assert_eq!(openings(&sandbox, 2, "file=b.pgn format=pgn plies=2"), [short]);
    assert_eq!(openings(&sandbox, 4, "file=b.pgn order=sequential"), [second, fen]);
    assert_eq!(openings(&sandbox, 4, "file=b.pgn start=3 policy=round"), [fen, second]);
}
