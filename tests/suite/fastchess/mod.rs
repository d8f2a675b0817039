//! `rungs fastchess` and `rungs cutechess-cli`, as scripts and the workers of testing servers use them.

mod books;
mod cutechess;
mod engines;
mod resuming;

use std::fs;
use std::process::Command;

use regex_lite::Regex;

use crate::engines::quirks::mock;
use crate::engines::{RUNGS, script};
use crate::support::{Ran, Sandbox, source};

/// Two of our own bots and a book, for a sandbox from [`with_bot`].
const BOTS: &str = "-each cmd=./bot -engine name=a nodes=9 -engine name=b nodes=20 \
                    -openings file=book.epd format=epd";

/// Adds `./bot`, which is our chess bot as an engine, and the book `book.epd`.
fn with_bot(sandbox: Sandbox) -> Sandbox {
    script(&sandbox, "bot", "exec \"$rungs\" engine --game chess");
    sandbox.write("book.epd", fs::read(source("examples/openings.epd")).unwrap());
    sandbox
}

/// The lines `Finished game` of a tournament.
fn finished(ran: &Ran) -> Vec<&str> {
    ran.stdout.lines().filter(|line| line.starts_with("Finished game")).collect()
}

/// Runs the link called `name` with the arguments in `line`, and checks that it succeeds.
fn run_link(sandbox: &Sandbox, name: &str, line: &str) -> Ran {
    let mut command = Command::new(sandbox.path(name));
    command.args(line.split(' ')).current_dir(sandbox.path(""));
    Ran::from(command.output().unwrap()).exits(0)
}

#[test]
fn a_link_takes_the_tools_defaults() {
    let sandbox = with_bot(Sandbox::new());
    for name in ["fastchess-ob", "fast-chess", "cutechess-cli"] {
        std::os::unix::fs::symlink(RUNGS, sandbox.path(name)).unwrap();
    }

    let version = run_link(&sandbox, "fastchess-ob", "--version").stdout;
    assert!(version.starts_with("rungs, standing in for fastchess alpha 1.8.2 "));

    let line = format!("{BOTS} -each proto=uci tc=inf -rounds 3 -maxmoves 2");
    let fastchess = run_link(&sandbox, "fastchess-ob", &line);
    assert_eq!(finished(&fastchess).len(), 6);
    assert_eq!(finished(&run_link(&sandbox, "fast-chess", &line)), finished(&fastchess));
    let cutechess = run_link(&sandbox, "cutechess-cli", &line).says("Score of a vs b: 0 - 0 - 3");
    assert_eq!(finished(&cutechess).len(), 3);
}

/// A way for a mock engine to forfeit, and the words that must report it.
struct Fault {
    on_go: &'static str,
    seconds_per_move: f64,
    reason: &'static str,
    termination_tag: &'static str,
}

const FAULTS: [Fault; 3] = [
    Fault {
        on_go: "exit",
        seconds_per_move: 30.0,
        reason: "White disconnects",
        termination_tag: "abandoned",
    },
    Fault {
        on_go: "echo 'bestmove a1a8'",
        seconds_per_move: 30.0,
        reason: "White makes an illegal move",
        termination_tag: "illegal move",
    },
    Fault {
        on_go: "sleep 0.3; echo 'bestmove a1a8'",
        seconds_per_move: 0.1,
        reason: "White loses on time",
        termination_tag: "time forfeit",
    },
];

#[test]
fn each_fault_is_named_once_in_the_words_that_workers_look_for() {
    let counted_by_workers = Regex::new("disconnect|stall|on time|timeout|illegal").unwrap();
    for Fault { on_go, seconds_per_move, reason, termination_tag } in FAULTS {
        let sandbox = with_bot(mock(&format!("go) {on_go};;")));
        let line = format!(
            "fastchess -recover -testEnv -rounds 1 -engine name=dev cmd=./engine \
             st={seconds_per_move} -engine name=base cmd=./bot nodes=9 -pgnout file=games.pgn"
        );
        let ran = sandbox
            .rungs(&line)
            .exits(0)
            .says("Games: 2, Wins: 0, Losses: 2, Draws: 0, Points: 0.0 (")
            .says("Ptnml(0-2): [1, 0, 0, 0, 0]");

        let first_game = format!("Finished game 1 (dev vs base): 0-1 {{{reason}");
        assert!(finished(&ran)[0].starts_with(&first_game));
        let lines = ran.stdout.lines().chain(ran.stderr.lines());
        assert_eq!(lines.filter(|line| counted_by_workers.is_match(line)).count(), 2, "{ran:?}");

        // OpenBench stops reading at an empty line.
        let (before_last_game, _) = ran.stdout.rsplit_once("Finished game").unwrap();
        assert!(!before_last_game.contains("\n\n"));

        let tag = format!("[Termination \"{termination_tag}\"]");
        assert!(sandbox.read("games.pgn").contains(&tag));
    }
}

#[test]
fn a_saved_tournament_goes_on_with_the_games_that_it_lacks() {
    let sandbox = with_bot(Sandbox::new());
    let whole = sandbox.rungs(&format!("fastchess {BOTS} -rounds 3 -srand 1")).exits(0);
    let last_totals = whole.stdout.lines().rfind(|line| line.starts_with("Games: 6")).unwrap();

    sandbox.rungs(&format!("fastchess {BOTS} -rounds 1 -srand 1")).exits(0);
    let rest = sandbox.rungs("fastchess -config file=config.json -rounds 3").exits(0);
    assert_eq!(finished(&rest), finished(&whole)[2..]);
    rest.says(last_totals);

    let overridden = "fastchess -maxmoves 9 -config file=config.json";
    sandbox.rungs(overridden).exits(0).says("replace those before -config");
    let changed = "fastchess -config file=config.json -maxmoves 9";
    sandbox.rungs(changed).exits(1).says("has changed").says("add stats=false");
    let anew = sandbox.rungs("fastchess -config file=config.json stats=false -maxmoves 9").exits(0);
    assert!(finished(&anew)[0].starts_with("Finished game 1 "));
}

#[test]
fn the_command_that_a_crash_prints_resumes_the_tournament() {
    let sandbox = with_bot(mock("go) [ -e fixed ] || exit; echo 'bestmove a1a8';;"));
    let crashed = sandbox
        .rungs("fastchess -rounds 1 -each nodes=9 -engine cmd=./engine -engine cmd=./bot")
        .exits(1)
        .says("-recover was not given");
    let prefix = format!("Tournament was interrupted. To resume the tournament, run: {RUNGS} ");
    let advised = crashed.stdout.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap();

    sandbox.write("fixed", "");
    let resumed = sandbox.rungs(advised).exits(0).says("Games: 2,");
    assert_eq!(finished(&resumed).len(), 1);
}

#[test]
fn an_unknown_flag_is_refused_and_our_commands_answer_with_their_own() {
    let sandbox = with_bot(Sandbox::new());
    for (words, name) in [
        ("--compliance", "--compliance"),
        ("-draw moves=3", "moves"),
        ("-variant atomic", "atomic"),
        ("-roundz 3", "-roundz"),
    ] {
        sandbox.rungs(&format!("fastchess {BOTS} {words}")).exits(1).says(name);
    }
    sandbox.rungs("match --game chess -concurrency 2").exits(2).says("use --threads");
    sandbox.rungs("--quiet fastchess").exits(2).says("put it first");
}

#[test]
fn a_flag_that_only_shapes_the_printout_stops_no_run() {
    let sandbox = with_bot(Sandbox::new());
    for (tool, words, printed) in [
        ("fastchess", "-log file=log compress=true", "written as plain text"),
        ("fastchess", "-outcomeinterval 10 -resultformat wide2", "-resultformat, so it is ignored"),
        ("fastchess", "-ratinginterval -1", "Results of a vs b"),
        ("cutechess-cli", "-outcomeinterval 10 -resultformat Rank, Unheard", "Player: a"),
        ("cutechess-cli", "-output format=cutechess", "-output, so it is ignored"),
    ] {
        let line = format!("{tool} {BOTS} -rounds 1 -maxmoves 1 {words}");
        sandbox.rungs(&line).exits(0).says("Finished game 1 ").says(printed);
    }
    sandbox.rungs("cutechess-cli -resultformat help").exits(0).says("per-color");
}

#[test]
fn an_sprt_ends_with_its_results_once_more() {
    let sandbox = with_bot(mock("go) echo 'bestmove 0000';;"));
    let line = "fastchess -each nodes=1 -engine cmd=./bot -engine cmd=./engine -rounds 99 \
                -sprt elo0=0 elo1=150 alpha=0.3 beta=0.3 -output format=cutechess";
    let printed = sandbox.rungs(line).exits(0).says("H1 was accepted").stdout;
    let (_, after_last_game) = printed.rsplit_once("Finished game").unwrap();
    assert_eq!(after_last_game.matches("Score of bot vs engine").count(), 2);
}

#[test]
fn compliance_runs_the_doctor() {
    let sandbox = mock("go) echo 'bestmove a1a1';;");
    let passed = "Engine passed all compliance checks.";
    let sound = format!("fastchess --compliance '{RUNGS}' 'engine --game chess --bot random'");
    sandbox.rungs(&sound).exits(0).says(passed);
    let unsound = sandbox.rungs("fastchess --compliance ./engine").exits(1).says("a1a1");
    assert!(!unsound.mentions(passed));
}

#[test]
fn the_advice_for_a_refused_command_line_makes_it_play() {
    const TWO: &str = "-engine cmd=./bot -engine cmd=./bot";
    // With bounds this far apart, a few drawn games decide.
    const SPRT: &str = "-sprt elo0=0 elo1=400 model=logistic beta=0.2";

    let sandbox = with_bot(Sandbox::new());
    let run = |words: &str| sandbox.rungs(&format!("fastchess -each nodes=1 -maxmoves 1 {words}"));
    for (refused, advice, addition) in [
        ("-engine cmd=./bot", "give -engine cmd=PROGRAM for each", "-engine cmd=./bot"),
        ("-engine cmd=./bot -engine name=b", "add cmd=PROGRAM", "cmd=./bot"),
        ("-engine cmd=./bot -engine cmd=./bot st=x", "as in st=0.1", "st=0.1"),
        (&format!("{TWO} -games 3 -rounds 3"), "give -games 2", "-games 2"),
        (&format!("{TWO} {SPRT}"), "add alpha=0.05", "alpha=0.05"),
        (&format!("{TWO} -rounds 0"), "add -sprt", &format!("{SPRT} alpha=0.2")),
        (&format!("{TWO} -variant fischerandom"), "give -openings", "-openings file=book.epd"),
        ("-quick cmd=./bot cmd=./bot", "book=FILE", "book=book.epd -rounds 1 -concurrency 1"),
    ] {
        run(refused).exits(1).says(advice);
        // The advice for a bad value is to replace it, and the rest is to add words.
        let corrected = format!("{} {addition}", refused.replace("st=x", ""));
        run(&corrected).exits(0).says("Finished game 1 ");
    }
}

#[test]
fn more_games_than_cpus_are_played_only_with_force_concurrency() {
    let sandbox = with_bot(Sandbox::new());
    let line = format!("fastchess {BOTS} -rounds 1 -maxmoves 1");
    let refused = sandbox.rungs(&format!("{line} -concurrency 1024")).exits(1);
    let refused = refused.says("add -force-concurrency");

    let cpus = Regex::new(r"than the (\d+) CPUs").unwrap().captures(&refused.stderr).unwrap();
    let too_many = cpus[1].parse::<usize>().unwrap() + 1;
    sandbox.rungs(&format!("{line} -concurrency {too_many}")).exits(1);
    sandbox.rungs(&format!("{line} -concurrency {too_many} -force-concurrency")).exits(0);
}

#[test]
fn every_flag_of_ours_that_the_help_recommends_exists() {
    let sandbox = Sandbox::new();
    let help = |command: &str| sandbox.rungs(&format!("{command} --help")).exits(0).stdout;
    let ours = ["match", "check", "report"].map(help).concat();
    let recommended = ["fastchess", "cutechess-cli"].map(help).concat();

    let long_flag = Regex::new("--[a-z0-9-]+").unwrap();
    let flags: Vec<&str> = long_flag.find_iter(&recommended).map(|flag| flag.as_str()).collect();
    assert!(flags.len() > 30, "{recommended}");
    for flag in flags {
        let is_ours = long_flag.find_iter(&ours).any(|known| known.as_str() == flag);
        assert!(is_ours || flag == "--compliance", "{flag}");
    }
}

#[test]
fn the_equivalents_that_the_help_recommends_play() {
    let sandbox = with_bot(Sandbox::new());
    let shared = "--game chess --each cmd=./bot --engine nodes=9 --engine nodes=20 --threads 1 \
                  --seed 3 --max-moves 2 --openings file=book.epd format=epd order=random \
                  --resign score=600 movecount=3 --draw score=10 movecount=8 movenumber=30 \
                  --log log.txt --start-timeout 60 --markdown report.md --junit report.xml";
    sandbox.rungs(&format!("match {shared} --games 2 --tournament gauntlet --out match")).exits(0);
    sandbox.rungs("report match --moves moves.csv").exits(0);
    sandbox.rungs("rate match/games.pgn").exits(0);

    // Four games cannot decide, so the check is inconclusive.
    let sprt = "--elo0 0 --elo1 5 --model normalized --max-games 4 --max-forfeits 0";
    sandbox.rungs(&format!("check {shared} {sprt} --out check")).exits(3);
}

#[test]
#[ignore = "needs Stockfish 15.1, and Syzygy tables in RUNGS_SYZYGY"]
fn the_games_and_the_output_are_those_of_fastchess() {
    let common = "fastchess -engine cmd=stockfish name=more nodes=600 -engine cmd=stockfish name=less \
        nodes=300 -repeat -pgnout file=games.pgn nodes=true seldepth=true -resign movecount=3 score=600 \
        -draw movenumber=20 movecount=4 score=40 -sprt elo0=0 elo1=5 alpha=0.05 beta=0.05";
    let tables = std::env::var("RUNGS_SYZYGY").unwrap();
    let endings = format!("start=2 -rounds 7 -tb '{tables}'");

    // The stored files lack times, and the names of openings.
    let times =
        Regex::new(r"(?m)^(Total Time|\[Game|\[Date).*\n| (nps|time) \d+| \d\.\d{3}s").unwrap();
    let without_times = |text: &str| times.replace_all(text, "").into_owned();

    for (name, folder, words) in [
        ("openings", "examples", "order=random start=4 -srand 7 -rounds 3"),
        ("endings", "tests/data/fastchess", &endings),
    ] {
        let stored = |extension: &str| {
            fs::read_to_string(source(&format!("tests/data/fastchess/{name}.{extension}"))).unwrap()
        };
        let sandbox = Sandbox::new();
        let book = source(&format!("{folder}/{name}.epd"));
        let line = format!("{common} -openings 'file={}' format=epd {words}", book.display());

        let ran = sandbox.rungs(&line).exits(0);
        let indexing = if words.contains("random") { "Indexing opening suite...\n" } else { "" };
        assert_eq!(without_times(&ran.stdout), indexing.to_owned() + &stored("txt"));
        assert_eq!(without_times(&sandbox.read("games.pgn")), stored("pgn"));
    }
}
