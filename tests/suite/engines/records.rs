//! What is kept of what engines said: comments, the CSV of moves, the log, and self-play.

use super::quirks::{mock, pair};
use super::{column, script};
use crate::support::{Sandbox, source};

const TALKER: &str =
    "go) echo 'info depth 12 seldepth 14 score cp 31 nodes 5120 pv e2e4'; echo 'bestmove e2e4';;";

#[test]
fn each_move_has_its_search_in_the_pgn_the_csv_and_the_log() {
    let sandbox = mock(TALKER);
    let game = "chess --max-moves 1 --log traffic.txt";
    pair(&sandbox, game, "startpos", "nodes=6000").exits(0);
    assert!(sandbox.read("out/games.pgn").contains("\n1. e4 {+0.31/12, n=5120, sd=14} "));
    let log = sandbox.read("traffic.txt");
    assert!(log.contains(" e <--- go nodes 6000\n") && log.contains(" e ---> bestmove e2e4\n"));
    sandbox.rungs("report out --moves moves.csv").exits(0);
    let start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
    let first = format!("1,1,first,e,{start},e2e4,31,,12,14,5120,,0.5");
    assert_eq!(sandbox.read("moves.csv").lines().nth(1), Some(&*first));
    let lengths = column(&sandbox, "out", "plies");
    let all_plies: usize = lengths.iter().map(|plies| plies.parse::<usize>().unwrap()).sum();
    assert_eq!(sandbox.rows("moves.csv").len(), all_plies);

    pair(&sandbox, game, "startpos", "tc=60+0.5").exits(0);
    let timed = sandbox.read("out/games.pgn");
    assert!(timed.contains("TimeControl \"60+0.5\"]") && timed.contains("s, n=5120, sd=14}"));
}

#[test]
fn self_play_is_one_game_from_each_opening_on_one_machine_or_several() {
    let sandbox = Sandbox::new();
    sandbox.write("book", "startpos moves e2e4\nstartpos moves d2d4\nstartpos moves c2c4\n");
    let line = "match --game chess --tournament self-play --engine nodes=30 --openings book";
    sandbox.rungs(&format!("{line} --out whole")).exits(0).says("DONE: 3 games");
    let openings = column(&sandbox, "whole", "opening");
    let last_moves: Vec<&str> =
        openings.iter().map(|opening| &opening[opening.len() - 4..]).collect();
    assert_eq!(last_moves, ["e2e4", "d2d4", "c2c4"]);
    sandbox.rungs("replay whole").exits(0);
    for shard in [1, 2] {
        sandbox.rungs(&format!("{line} --shard {shard}/2 --out parts")).exits(0);
    }
    sandbox.rungs("merge parts --out merged").exits(0);
    assert!(sandbox.outputs("merged") == sandbox.outputs("whole"));
}

#[test]
fn a_long_book_is_checked_wherever_a_run_can_reach() {
    let sandbox = Sandbox::new();
    let good = std::fs::read_to_string(source("examples/openings.epd")).unwrap();
    sandbox.write("book.epd", good.repeat(400) + "8/8/8/8/8/8/8/8 w - - 0 1\n");
    let line = "match --game chess --games 4 --engine nodes=1 --engine nodes=2 --openings book.epd";
    sandbox.rungs(line).exits(0);
    sandbox.rungs(&format!("{line} start=12000 --out late")).exits(2).says("book.epd:12001");
    assert!(!sandbox.path("late/journal.txt").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn affinity_pins_each_engine_to_one_core() {
    let sandbox = Sandbox::new();
    let body = "grep Cpus_allowed_list /proc/$$/status | cut -f2 >> cpus; \
                exec \"$rungs\" engine --game chess";
    script(&sandbox, "engine", body);
    let line = "match --game chess --games 2 --max-moves 1 \
                --each cmd=./engine --engine nodes=1 --engine nodes=2";
    sandbox.rungs(&format!("{line} --threads 1 --affinity")).exits(0);
    let cpus = sandbox.read("cpus");
    let usable_cpu = cpus.lines().last().unwrap();
    assert!(usable_cpu.parse::<u32>().is_ok(), "{cpus}");

    sandbox.rungs(&format!("{line} --affinity 1000")).exits(2).says("choose among");
    sandbox.rungs(&format!("{line} --threads 1 --out chosen --affinity {usable_cpu}")).exits(0);
}

#[test]
#[ignore = "needs Syzygy tables in RUNGS_SYZYGY"]
fn tablebases_end_a_game_with_its_known_result() {
    let tables = std::env::var("RUNGS_SYZYGY").unwrap();
    // The king's only move takes a piece. That leaves a rook that wins, or a bishop that cannot.
    let sandbox = Sandbox::new();
    sandbox.write("book", "kR6/7R/8/8/8/8/8/4K3 b - - 0 1\nkR6/8/1K6/8/8/8/8/1B6 b - - 0 1\n");
    let line = "match --game chess --games 4 --engine nodes=1 --engine nodes=2 --openings book";
    sandbox.rungs(&format!("{line} --tb '{tables}' --out out")).exits(0);
    assert_eq!(column(&sandbox, "out", "winner"), ["first", "first", "draw", "draw"]);
    assert_eq!(column(&sandbox, "out", "termination")[0], "adjudicated-tablebase");
    assert_eq!(column(&sandbox, "out", "plies"), ["1"; 4]);
    sandbox.rungs("replay out").exits(0);
    sandbox.rungs(&format!("{line} --tb .")).exits(2).says("no Syzygy table");
}
