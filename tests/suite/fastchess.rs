//! `rungs fastchess` and `rungs cutechess-cli`, as scripts and the workers of testing servers use them.

use std::process::Command;

use regex_lite::Regex;

use crate::engines::quirks::mock;
use crate::engines::{RUNGS, script};
use crate::support::{Ran, Sandbox, source};

const BOTS: &str = "-each cmd=./bot -engine name=a nodes=9 -engine name=b nodes=20 -openings file=book.epd format=epd";

fn with_bot(sandbox: Sandbox) -> Sandbox {
    script(&sandbox, "bot", "exec \"$rungs\" engine --game chess");
    sandbox.write("book.epd", std::fs::read(source("examples/openings.epd")).unwrap());
    sandbox
}

fn finished(ran: &Ran) -> Vec<&str> {
    ran.stdout.lines().filter(|line| line.starts_with("Finished game")).collect()
}

#[test]
fn a_link_takes_the_tools_defaults() {
    let sandbox = with_bot(Sandbox::new());
    let run = |name: &str, line: &str| {
        let _ = std::os::unix::fs::symlink(RUNGS, sandbox.path(name));
        let mut link = Command::new(sandbox.path(name));
        Ran::from(link.args(line.split(' ')).current_dir(sandbox.path("")).output().unwrap())
            .exits(0)
    };
    assert!(
        run("fastchess-ob", "--version")
            .stdout
            .starts_with("rungs, standing in for fastchess alpha 1.8.2 ")
    );
    let line = format!("{BOTS} -each proto=uci tc=inf -rounds 3 -maxmoves 2");
    assert_eq!(finished(&run("fastchess-ob", &line)).len(), 6);
    assert_eq!(finished(&run("cutechess-cli", &line).says("Score of a vs b: 0 - 0 - 3")).len(), 3);
}

#[test]
fn each_fault_is_named_once_in_the_words_that_workers_look_for() {
    let faults = [
        ("go) exit;;", "White disconnects", "abandoned"),
        ("go) echo 'bestmove a1a8';;", "White makes an illegal move", "illegal move"),
        ("go) sleep 0.3; echo 'bestmove a1a8';;", "White loses on time", "time forfeit"),
    ];
    for (cases, reason, termination) in faults {
        let sandbox = with_bot(mock(cases));
        let time = if cases.contains("sleep") { 0.1 } else { 30.0 };
        let ran = sandbox.rungs(&format!(
            "fastchess -recover -testEnv -rounds 1 -engine name=dev cmd=./engine st={time} \
             -engine name=base cmd=./bot nodes=9 -pgnout file=games.pgn"
        ));
        let ran = ran.exits(0).says("Games: 2, Wins: 0, Losses: 2, Draws: 0, Points: 0.0 (");
        let ran = ran.says("Ptnml(0-2): [1, 0, 0, 0, 0]");
        assert!(
            finished(&ran)[0]
                .starts_with(&format!("Finished game 1 (dev vs base): 0-1 {{{reason}"))
        );
        let counted = Regex::new("disconnect|stall|on time|timeout|illegal").unwrap();
        let lines = ran.stdout.lines().chain(ran.stderr.lines());
        assert_eq!(lines.filter(|line| counted.is_match(line)).count(), 2, "{ran:?}");
        // OpenBench stops reading at an empty line.
        assert!(!ran.stdout.rsplit_once("Finished game").unwrap().0.contains("\n\n"));
        assert!(sandbox.read("games.pgn").contains(&format!("[Termination \"{termination}\"]")));
    }
}

#[test]
fn a_saved_tournament_goes_on_with_the_games_that_it_lacks() {
    let sandbox = with_bot(Sandbox::new());
    let whole = sandbox.rungs(&format!("fastchess {BOTS} -rounds 3 -srand 1")).exits(0);
    sandbox.rungs(&format!("fastchess {BOTS} -rounds 1 -srand 1")).exits(0);
    let rest = sandbox.rungs("fastchess -config file=config.json -rounds 3").exits(0);
    assert_eq!(finished(&rest), finished(&whole)[2..]);
    rest.says(whole.stdout.lines().rfind(|line| line.starts_with("Games: 6")).unwrap());
    sandbox.rungs("fastchess -config file=config.json -maxmoves 9").exits(1).says("has changed");
}

#[test]
fn no_flag_is_ignored_and_our_commands_answer_with_their_own() {
    let sandbox = with_bot(Sandbox::new());
    for (words, name) in [
        ("--compliance", "--compliance"),
        ("-log file=x compress=true", "compress=true"),
        ("-draw moves=3", "moves"),
        ("-variant atomic", "atomic"),
        ("-roundz 3", "-roundz"),
    ] {
        sandbox.rungs(&format!("fastchess {BOTS} {words}")).exits(1).says(name);
    }
    sandbox.rungs("match --game chess -concurrency 2").exits(2).says("use --threads");
}

#[test]
#[ignore = "needs Stockfish 15.1, and Syzygy tables in RUNGS_SYZYGY"]
fn the_games_and_the_output_are_those_of_fastchess() {
    let common = "fastchess -engine cmd=stockfish name=more nodes=600 -engine cmd=stockfish name=less \
        nodes=300 -repeat -pgnout file=games.pgn nodes=true seldepth=true -resign movecount=3 score=600 \
        -draw movenumber=20 movecount=4 score=40 -sprt elo0=0 elo1=5 alpha=0.05 beta=0.05";
    let endings = format!("start=2 -rounds 7 -tb '{}'", std::env::var("RUNGS_SYZYGY").unwrap());
    // The stored files lack times, and the names of openings.
    let varying = r"(?m)^(Total Time|\[Game|\[Date).*\n| (nps|time) \d+| \d\.\d{3}s";
    let stable = |text: &str| Regex::new(varying).unwrap().replace_all(text, "").into_owned();
    for (name, folder, words) in [
        ("openings", "examples", "order=random start=4 -srand 7 -rounds 3"),
        ("endings", "tests/data/fastchess", &endings),
    ] {
        let (sandbox, book) = (Sandbox::new(), source(&format!("{folder}/{name}.epd")));
        let line = format!("{common} -openings 'file={}' format=epd {words}", book.display());
        let theirs =
            |kind| std::fs::read_to_string(source(&format!("tests/data/fastchess/{name}.{kind}")));
        assert_eq!(stable(&sandbox.rungs(&line).exits(0).stdout), theirs("txt").unwrap());
        assert_eq!(stable(&sandbox.read("games.pgn")), theirs("pgn").unwrap());
    }
}
