//! `rungs engine`: a bot or a ladder as an engine.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::Stdio;

use super::{RUNGS, column, script};
use crate::support::Sandbox;

/// What `rungs engine FLAGS` answers to `input`.
fn served_in(sandbox: &Sandbox, flags: &str, input: &str) -> String {
    let mut command = sandbox.command(&format!("engine {flags}"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{flags}");
    String::from_utf8(output.stdout).unwrap()
}

fn served(flags: &str, input: &str) -> String {
    served_in(&Sandbox::new(), flags, input)
}

#[test]
fn it_follows_the_specifications() {
    let mate = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";
    let threefold = "uci\nposition startpos moves g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8";
    let two_moves = "ucci\nposition fen 3k5/9/9/9/9/9/9/9/9/5K3 w\nbanmoves f0f1\ngo depth 1\n";
    for (game, input, expected) in [
        ("chess", format!("{threefold}\ngo nodes 9 searchmoves a2a3\n"), "bestmove a2a3\n"),
        ("chess", format!("{threefold} e2e4\ngo searchmoves h7h6 nodes 9\n"), "bestmove h7h6\n"),
        ("chess", format!("uci\nposition fen {mate}\ngo depth 3\n"), " score mate 1 "),
        ("xiangqi", two_moves.to_owned(), "bestmove f0e0\n"),
        ("chess", format!("xboard\nnew\nforce\nsetboard {mate}\ngo\n"), "move a1a8\n1-0 {"),
        ("chess", "xboard\nfoo\n".to_owned(), "Error (unknown command): foo\n"),
        ("gomoku", "START 15\nINFO rule 8\nBEGIN\n".to_owned(), "OK\r\nERROR "),
        // Each of these searches would take hours if it were not stopped.
        ("chess", "uci\ngo depth 60\nstop\n".to_owned(), "\nbestmove "),
        ("chess", "xboard\nsd 60\ngo\n?\n".to_owned(), "\nmove "),
    ] {
        let answer = served(&format!("--game {game}"), &input);
        assert!(answer.contains(expected), "{input}\n{answer}");
    }
}

#[test]
fn it_plays_a_different_game_each_time_unless_it_has_a_seed() {
    let replies = |flags: &str| {
        let flags = format!("--game chess --bot random {flags}");
        BTreeSet::from_iter((0..8).map(|_| served(&flags, "go\n"))).len()
    };
    assert!(replies("") > 1 && replies("--seed 7") == 1);
}

#[test]
fn a_ladders_level_is_an_option_and_plays_the_rungs_own_games() {
    let sandbox = Sandbox::new();
    script(&sandbox, "engine", "exec \"$rungs\" engine --game chess");
    let rungs = "{ name = 'low', nodes = 30, temperature = 200 }, { name = 'very high', cmd = './engine', nodes = 700 }";
    sandbox.write("l.toml", format!("game = 'chess'\nrung = [{rungs}]\nbar = {{ score = 0.6 }}"));
    let uci =
        served_in(&sandbox, "l.toml", "uci\ngo nodes 5\nsetoption name Level value low\ngo\n");
    assert!(uci.contains("option name Level type combo default very high var low var very high\n"));
    assert!(uci.contains(" nodes 700 ") && uci.contains(" nodes 30 "), "{uci}");
    let xboard = served_in(&sandbox, "l.toml --rung 1", "xboard\nprotover 2\n");
    assert!(xboard.contains("Level -combo *low /// very high"), "{xboard}");
    sandbox.rungs("engine l.toml --rung lwo").exits(2).says("`low`");

    let moves = |out: &str, words: &str| {
        let line = format!(
            "match --game chess --games 2 --max-moves 9 --out {out} --engine name=e {words} --engine bot=random"
        );
        sandbox.rungs(&line).says("with 0 forfeits");
        column(&sandbox, out, "moves")
    };
    let through = format!("'cmd={RUNGS}' 'args=engine l.toml' depth=1");
    assert_eq!(moves("a", &through), moves("b", "cmd=./engine nodes=700"));
}

#[test]
fn our_engine_answers_a_gui() {
    let mate = "position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";
    let answer = served(
        "--game chess",
        &format!("uci\n{mate}\ngo infinite\nisready\nstop\n{mate} moves a1a8\ngo\nquit\n"),
    );
    assert!(answer.ends_with("readyok\nbestmove a1a8\nbestmove (none)\n"), "{answer}");
    assert!(served("--game chess --nodes 7", "uci\ngo nodes 500\n").contains(" nodes 7 "));
    assert!(served("--game xiangqi", "ucci\ngo time 1 increment 0\nquit\n").ends_with("bye\n"));
    let answer =
        served("--game xiangqi --nodes 50", "xboard\nnew\nusermove h2h3\nusermove a0a9\nping 4\n");
    assert!(
        answer.contains("\nmove ") && answer.ends_with("Illegal move: a0a9\npong 4\n"),
        "{answer}"
    );
    let board = "BOARD\n0,0,1\n1,0,1\n2,0,1\n3,0,1\n0,5,2\n2,5,2\n4,5,2\n6,5,2\nDONE";
    let answer =
        served("--game gomoku --nodes 500", &format!("START 99\nSTART 9\n{board}\nHELLO\nEND\n"));
    assert!(
        answer.starts_with("ERROR") && answer.ends_with("\r\n4,0\r\nUNKNOWN command\r\n"),
        "{answer}"
    );
    Sandbox::new().rungs("engine --game battleship").exits(2).says("no engine protocol");
}

#[test]
fn no_command_breaks_our_engine() {
    let words = "go position fen startpos moves setoption name value nodes depth wtime time -1 0 9 \
                 99999999999999999999 象 usermove setboard level st sd nps undo remove new e2e4 h2e2 \
                 START BOARD DONE TURN BEGIN INFO rule TAKEBACK 1,1 1,1,1 255,255 , movestogo";
    let (words, mut rng) = (words.split_whitespace().collect::<Vec<_>>(), rungs::Rng::new(1));
    for (game, first, last, answer) in [
        ("chess", "uci", "isready", "readyok"),
        ("xiangqi", "ucci", "isready", "readyok"),
        ("xiangqi", "xboard", "ping 1", "pong 1"),
        ("gomoku", "START 9", "DONE\nRESTART", "OK"),
    ] {
        let mut line = |_| {
            (0..=rng.below(3)).map(|_| *rng.pick(&words).unwrap()).collect::<Vec<_>>().join(" ")
        };
        let lines: Vec<String> = (0..1000).map(&mut line).collect();
        let output = served(
            &format!("--game {game} --nodes 20"),
            &format!("{first}\n{}\n{last}\n", lines.join("\n")),
        );
        assert_eq!(output.lines().last(), Some(answer));
    }
}

#[test]
fn a_served_engine_always_gives_a_move_that_may_be_played() {
    for (reply, go, expected) in [
        ("bestmove a2a3 resign", "go", "bestmove a2a3"),
        ("bestmove a2a3", "go searchmoves h2h4", "bestmove h2h4"),
        ("bestmove 0000 resign", "go searchmoves h2h4", "bestmove h2h4"),
    ] {
        let sandbox = super::quirks::mock(&format!("go) echo {reply};;"));
        let rungs = "[{ nodes = 1 }, { cmd = './engine', depth = 1 }]";
        sandbox.write("l.toml", format!("game = 'chess'\nrung = {rungs}\nbar.score = 0.6"));
        assert_eq!(
            served_in(&sandbox, "l.toml", &format!("{go}\n")).lines().last(),
            Some(expected)
        );
    }
}
