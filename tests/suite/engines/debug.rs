//! `rungs debug`: a stored fault comes again in the program that has it, and not in a fixed one.

use std::process::Command;

use super::{RUNGS, hooked, script, short_match};
use crate::support::{Ran, Sandbox};

const CHECK: &str = "check --game chess --max-moves 3 --elo0 -100 --each nodes=9 --threads 1 \
    --out 'my check' --engine name=new cmd=./engine --engine name=old";

const DIE: &str = "echo 'assertion failed' >&2; kill -9 0";

/// The arguments of the command that a run has printed.
fn printed_command(ran: &Ran) -> String {
    let line = ran.stderr.lines().find_map(|line| line.strip_prefix("  rungs debug "));
    format!("debug {}", line.expect(&ran.stderr))
}

fn without_gdb(command: &str) -> String {
    command.replace(" --gdb", "")
}

#[test]
fn the_printed_command_repeats_a_crash_and_shows_its_fix() {
    let sandbox = hooked(&format!("[ -e fixed ] || [ $move != 2 ] || {{ {DIE}; }}"));
    let command = without_gdb(&printed_command(&sandbox.rungs(CHECK).exits(1)));
    assert_eq!(command, "debug 'my check' --game 1");

    sandbox
        .rungs(&command)
        .exits(1)
        .says("where the stored engine failed")
        .says("assertion failed");
    sandbox.rungs(&format!("{command} -- '{RUNGS}' engine --game chess")).exits(0);
    sandbox.write("fixed", "");
    let debugged = sandbox.rungs(&format!("{command} --json")).exits(0).json();
    assert_eq!(debugged["verdict"], "pass");
    assert_eq!(debugged["sent"], debugged["commands"]);
    assert_eq!(debugged["other_moves"], 0);
}

#[test]
fn a_crash_that_needs_earlier_games_comes_again() {
    let sandbox = hooked(&format!("[ $move = 0 ] || [ $((all += 1)) != 40 ] || {{ {DIE}; }}"));
    let command = without_gdb(&printed_command(&sandbox.rungs(CHECK).exits(1)));
    assert!(command.ends_with("--game 13"), "{command}");
    sandbox
        .rungs(&command)
        .exits(1)
        .says("was played again")
        .says("where the stored engine failed");
}

#[test]
fn no_command_is_sent_before_the_reply_to_the_last() {
    let sandbox = hooked(&format!("[ $move != 3 ] || {{ {DIE}; }}"));
    sandbox.rungs(&short_match("")).exits(0);
    // This program answers late, and notes any input that came meanwhile.
    let slow = r#"while read -r line; do
  case $line in uci) reply=uciok;; isready) reply=readyok;; go*) reply='bestmove a2a3';; *) continue;; esac
  echo 'info string thinking'
  timeout 0.05 head -c 1 >> early
  echo "$reply"
done"#;
    script(&sandbox, "slow", slow);
    sandbox.rungs("debug out -- ./slow").exits(0).says("It chose 2 moves otherwise");
    assert_eq!(sandbox.read("early"), "");
}

#[test]
fn a_fix_of_an_illegal_move_must_give_a_legal_one() {
    let hook = r#"[ $move != 2 ] || [ ! -s answer ] || line="bestmove $(cat answer)""#;
    let sandbox = hooked(hook);
    sandbox.write("answer", "a1a1");
    sandbox.rungs(&short_match("")).exits(0);
    sandbox.rungs("debug out").exits(1).says("the same wrong answer");
    sandbox.write("answer", "h1a2");
    sandbox.rungs("debug out").exits(1).says("`h1a2` is no legal move");
    sandbox.write("answer", "");
    sandbox.rungs("debug out").exits(0).says("is legal");
}

#[test]
fn a_hang_is_repeated_and_a_loss_on_time_is_not_judged() {
    let sandbox = hooked("[ -e fixed ] || [ $move != 1 ] || continue");
    let two_games = |words| short_match(words).replace("--games 4", "--games 2");
    sandbox.rungs(&format!("{} --move-timeout 1", two_games(""))).exits(0);
    sandbox.rungs("debug out --move-timeout 1").exits(1).says("no answer in 1 s");
    sandbox.rungs(&format!("{} --fresh", two_games("st=0.05"))).exits(0);
    sandbox.write("fixed", "");
    sandbox.rungs("debug out").exits(3).says("no clock ran here");
}

#[test]
fn a_session_is_repeated_over_each_protocol() {
    let cases = [
        ("xiangqi", "ucci", "bestmove*"),
        ("chess", "xboard", "move*"),
        ("gomoku", "gomocup", "[0-9]*,*"),
    ];
    for (game, protocol, move_pattern) in cases {
        let sandbox = Sandbox::new();
        let body = format!(
            r#""$rungs" engine --game {game} | while read -r line; do
  case $line in {move_pattern}) [ -e fixed ] || [ $((all += 1)) != 5 ] || {{ {DIE}; }};; esac
  printf '%s\n' "$line"
done"#
        );
        script(&sandbox, "engine", &body);
        let line = short_match(&format!("proto={protocol}")).replace("chess", game);
        sandbox.rungs(&line.replace("--max-moves 6", "--max-moves 3")).exits(0);
        sandbox.rungs("debug out --game 2").exits(1).says("where the stored engine failed");
        sandbox.write("fixed", "");
        sandbox.rungs("debug out --game 2").exits(0).says("did not come again");
    }
}

#[test]
fn an_engine_with_its_own_board_is_not_fed_past_another_move() {
    let sandbox = Sandbox::new();
    let body = r#"while read -r line; do
  case $line in
    genmove*) [ $((row += 1)) != 3 ] || exit; printf '= %s\n\n' "$1$row";;
    *) printf '=\n\n';;
  esac
done"#;
    script(&sandbox, "engine", body);
    let players = "--each cmd=./engine proto=gtp --engine name=a arg=A --engine name=b arg=B";
    sandbox.write("empty.txt", "E5 E6\n");
    let game = "--game go --rules size=9 --openings file=empty.txt --games 2 --threads 1";
    sandbox.rungs(&format!("match {game} {players} --out out")).exits(0);
    sandbox.rungs("debug out --game 1").exits(1).says("where the stored engine failed");
    sandbox.rungs("debug out --game 1 -- ./engine C").exits(3).says("is not its game");
}

#[test]
fn what_cannot_be_debugged_is_refused_with_the_cause() {
    let sandbox = hooked(&format!("[ $move = 0 ] || [ $((all += 1)) != 8 ] || {{ {DIE}; }}"));
    sandbox.rungs(&format!("{} --threads 1", short_match(""))).exits(0);
    sandbox.rungs("debug out --game 1").exits(2).says("such as --game 2");
    sandbox.rungs("debug out --player b").exits(2).says("`e`");
    sandbox.rungs("debug out -- ./missing").exits(2).says("was not found");
    sandbox.rungs("debug out -- false").exits(4).says("did not get ready");

    sandbox.edit("out/forfeits/pairing-1-pair-1b.log", "Below, $ marks", "Its last lines:");
    sandbox.rungs("debug out").exits(2).says("no whole transcript of game 2");
    sandbox.rungs("match --game chess --games 2 --engine nodes=9 --engine nodes=8 --out bots");
    sandbox.rungs("debug bots").exits(2).says("no engine failed");
}

/// An engine whose first search has a `FAULT`.
const ENGINE_IN_C: &str = r#"
#include <stdio.h>
#include <string.h>
int *volatile table;
void probe_table(void) { FAULT; }
int main(void) {
  char line[4096];
  while (fgets(line, sizeof line, stdin)) {
    if (!strcmp(line, "uci\n")) puts("uciok");
    if (!strcmp(line, "isready\n")) puts("readyok");
    if (!strncmp(line, "go", 2)) probe_table();
    fflush(stdout);
  }
}
"#;

#[test]
#[ignore = "needs gdb and cc"]
fn the_printed_command_alone_gives_a_backtrace() {
    for fault in ["*table = 1", "while (!table)"] {
        let sandbox = Sandbox::new();
        sandbox.write("engine.c", ENGINE_IN_C.replace("FAULT", fault));
        let mut compiler = Command::new("cc");
        compiler.args(["-g", "-o", "engine", "engine.c"]).current_dir(sandbox.path(""));
        assert!(compiler.status().unwrap().success());

        let command =
            printed_command(&sandbox.rungs(&format!("{CHECK} --move-timeout 1")).exits(1));
        let debugged = sandbox.rungs(&format!("{command} --move-timeout 5")).exits(1);
        assert!(!debugged.mentions("exit status"), "{debugged:?}");
        assert_eq!(debugged.mentions("(signal: SIGSEGV)"), fault == "*table = 1");
        debugged.says("probe_table () at engine.c:5").says("main () at engine.c:11");
    }
}
