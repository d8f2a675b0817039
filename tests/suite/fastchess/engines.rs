//! What engines are sent under both command lines, and what becomes of those that misbehave.

use super::{finished, with_bot};
use crate::engines::quirks::{mock, pair};

const TOOLS: [&str; 2] = ["fastchess", "cutechess-cli"];

/// One game, in which `./engine` has White. More words for that engine may follow.
const ONE_GAME: &str = "-rounds 1 -games 1 -recover -engine cmd=./engine name=a";

const OPPONENT: &str = "-engine cmd=./bot name=b nodes=1";

#[test]
fn an_engine_that_repeats_its_move_loses_by_an_illegal_move() {
    let sandbox = with_bot(mock("go) echo 'bestmove g1f3';;"));
    for tool in TOOLS {
        for limit in ["nodes=1", "tc=600"] {
            let line = format!("{tool} {ONE_GAME} {limit} {OPPONENT}");
            sandbox.rungs(&line).exits(0).says("0-1 {White makes an illegal move");
        }
    }
}

#[test]
fn a_search_without_a_clock_ends_at_the_move_timeout() {
    let sandbox = with_bot(mock(""));
    for (tool, flag) in TOOLS.into_iter().zip(["--move-timeout 0.2", "--move-timeout=0.2"]) {
        let line = format!("{tool} {ONE_GAME} nodes=1 {OPPONENT} {flag}");
        sandbox.rungs(&line).exits(0).says("0-1 {White's connection stalls}");
    }
}

#[test]
fn an_engine_that_dies_between_games_loses_the_next() {
    let sandbox = with_bot(mock(
        "ucinewgame) [ -z \"$has_played\" ] || exit;; \
         position) case $line in *moves*) move=g8f6;; *) move=g1f3;; esac;; \
         go) has_played=1; echo \"bestmove $move\";;",
    ));
    for tool in TOOLS {
        let line = format!("{tool} {ONE_GAME} nodes=1 {OPPONENT} -rounds 3 -maxmoves 1");
        let ran = sandbox.rungs(&line).exits(0);
        let games = finished(&ran);
        assert_eq!(games.len(), 3);
        assert_eq!(games[1], "Finished game 2 (b vs a): 1-0 {Black disconnects}");
    }
}

#[test]
fn an_engine_that_dies_at_its_first_game_is_counted_as_crashed() {
    let sandbox = with_bot(mock("ucinewgame) exit;;"));
    let line = format!("fastchess {ONE_GAME} nodes=1 {OPPONENT} -pgnout file=games.pgn");
    sandbox.rungs(&line).exits(0).says("0-1 {White disconnects}").says("Crashed: 1");
    assert!(sandbox.read("games.pgn").contains("[Termination \"abandoned\"]"));
}

const DECLARES: &str = "uci) echo 'option name Cpuct type spin default 0.75 min 0.1 max 2.0'; \
    echo 'option name Margin type spin default 1 min 0 max 10'; \
    echo 'option name Threads type spin default 4 min 1 max 8'; \
    echo 'option name OwnBook type check default true'; echo uciok;; go) echo 'bestmove 0000';;";

/// The different `setoption` lines in what an engine `heard`, without that word, sorted.
fn options_set(heard: &str) -> Vec<&str> {
    let mut set: Vec<&str> =
        heard.lines().filter_map(|line| line.strip_prefix("setoption name ")).collect();
    set.sort_unstable();
    set.dedup();
    set
}

#[test]
fn options_are_sent_or_left_out_as_the_tools_do() {
    for tool in TOOLS {
        let sandbox = with_bot(mock(DECLARES));
        let options = "option.Cpuct=1.25 option.Margin=2.5 option.threads=2 option.OwnBook=0";
        sandbox
            .rungs(&format!("{tool} {ONE_GAME} nodes=1 {options} {OPPONENT}"))
            .exits(0)
            .says("a doesn't have option threads")
            .says("Invalid value for option OwnBook");
        assert_eq!(options_set(&sandbox.read("heard")), ["Cpuct value 1.25", "Margin value 2.5"]);
    }
}

#[test]
fn our_own_commands_send_a_fraction_where_one_is_declared() {
    let sandbox = mock(DECLARES);
    pair(&sandbox, "chess", "startpos", "nodes=1 option.Cpuct=1.25 option.Margin=5.0").exits(0);
    let expected = ["Cpuct value 1.25", "Margin value 5", "OwnBook value false", "Threads value 1"];
    assert_eq!(options_set(&sandbox.read("heard")), expected);
    pair(&sandbox, "chess", "startpos", "nodes=1 option.Cpuct=2.5").exits(2).says("from 0.1 to 2");
}

#[test]
fn over_ucci_a_time_beside_another_limit_is_obeyed_or_refused() {
    let sandbox = mock(
        "ucci) echo 'id name Fairy-Stockfish 11.1'; echo ucciok;; go) echo 'bestmove a0a1 resign';;",
    );
    pair(&sandbox, "xiangqi", "startpos", "proto=ucci depth=20 st=60").exits(0);
    assert!(sandbox.read("heard").contains("go depth 20 movetime 60000\n"));
    let refused = pair(&sandbox, "xiangqi", "startpos", "proto=ucci depth=20 tc=60");
    refused.exits(2).says("use `movetime` in place of `tc`");
}
