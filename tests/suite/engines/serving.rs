//! `rungs engine`: a bot or a ladder as an engine.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::Stdio;

use rungs::Rng;

use super::quirks::mock;
use super::{RUNGS, column, script};
use crate::support::Sandbox;

/// A chess position in which `a1a8` mates.
const MATE_IN_ONE: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";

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
fn each_protocol_is_answered_as_its_specification_says() {
    let threefold = "uci\nposition startpos moves g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8";
    let two_moves = "ucci\nposition fen 3k5/9/9/9/9/9/9/9/9/5K3 w\nbanmoves f0f1\ngo depth 1\n";
    for (game, input, expected) in [
        ("chess", format!("{threefold}\ngo nodes 9 searchmoves a2a3\n"), "bestmove a2a3\n"),
        ("chess", format!("{threefold} e2e4\ngo searchmoves h7h6 nodes 9\n"), "bestmove h7h6\n"),
        ("chess", format!("uci\nposition fen {MATE_IN_ONE}\ngo depth 3\n"), " score mate 1 "),
        ("xiangqi", two_moves.to_owned(), "bestmove f0e0\n"),
        ("chess", format!("xboard\nnew\nforce\nsetboard {MATE_IN_ONE}\ngo\n"), "move a1a8\n1-0 {"),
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
fn a_served_bot_plays_a_different_game_each_time_unless_it_has_a_seed() {
    let distinct_first_moves = |flags: &str| {
        let flags = format!("--game chess --bot random {flags}");
        let answers: BTreeSet<String> = (0..8).map(|_| served(&flags, "go\n")).collect();
        answers.len()
    };
    assert!(distinct_first_moves("") > 1);
    assert_eq!(distinct_first_moves("--seed 7"), 1);
}

/// A sandbox with the ladder `l.toml`, whose lower rung is a bot and whose upper rung is `./engine`.
fn ladder_with_an_engine() -> Sandbox {
    let sandbox = Sandbox::new();
    script(&sandbox, "engine", "exec \"$rungs\" engine --game chess");
    let rungs = "{ name = 'low', nodes = 30, temperature = 200 }, \
                 { name = 'very high', cmd = './engine', nodes = 700 }";
    sandbox.write("l.toml", format!("game = 'chess'\nrung = [{rungs}]\nbar = {{ score = 0.6 }}"));
    sandbox
}

#[test]
fn a_ladders_level_is_an_option_and_each_rung_keeps_its_own_limits() {
    let sandbox = ladder_with_an_engine();
    let commands = "uci\ngo nodes 5\nsetoption name Level value low\ngo\n";
    let uci = served_in(&sandbox, "l.toml", commands);
    assert!(uci.contains("option name Level type combo default very high var low var very high\n"));
    assert!(uci.contains(" nodes 700 ") && uci.contains(" nodes 30 "), "{uci}");

    let xboard = served_in(&sandbox, "l.toml --rung 1", "xboard\nprotover 2\n");
    assert!(xboard.contains("Level -combo *low /// very high"), "{xboard}");
    sandbox.rungs("engine l.toml --rung lwo").exits(2).says("`low`");
}

#[test]
fn a_served_rung_plays_the_games_that_it_plays_directly() {
    let sandbox = ladder_with_an_engine();
    let moves_of = |out: &str, player: &str| {
        let line = format!(
            "match --game chess --games 2 --max-moves 9 --out {out} \
             --engine name=e {player} --engine bot=random"
        );
        sandbox.rungs(&line).says("with 0 forfeits");
        column(&sandbox, out, "moves")
    };
    let served = moves_of("served", &format!("'cmd={RUNGS}' 'args=engine l.toml' depth=1"));
    let direct = moves_of("direct", "cmd=./engine nodes=700");
    assert_eq!(served, direct);
}

#[test]
fn an_engine_is_served_only_as_a_ladders_rung() {
    let sandbox = ladder_with_an_engine();
    let alone = sandbox.rungs("engine --game chess --set cmd=./engine");
    alone.exits(2).says("make it a ladder's rung");
    assert!(served_in(&sandbox, "l.toml", "go\n").contains("bestmove "));
}

#[test]
fn a_game_without_a_protocol_is_refused() {
    Sandbox::new().rungs("engine --game battleship").exits(2).says("no engine protocol");
}

#[test]
fn uci_holds_an_infinite_search_until_stop_and_has_no_move_after_mate() {
    let position = format!("position fen {MATE_IN_ONE}");
    let commands =
        format!("uci\n{position}\ngo infinite\nisready\nstop\n{position} moves a1a8\ngo\nquit\n");
    let answer = served("--game chess", &commands);
    assert!(answer.ends_with("readyok\nbestmove a1a8\nbestmove (none)\n"), "{answer}");
}

#[test]
fn a_bots_own_limit_caps_the_one_that_the_gui_asks_for() {
    assert!(served("--game chess --nodes 7", "uci\ngo nodes 500\n").contains(" nodes 7 "));
}

#[test]
fn ucci_says_bye_when_it_quits() {
    assert!(served("--game xiangqi", "ucci\ngo time 1 increment 0\nquit\n").ends_with("bye\n"));
}

#[test]
fn xboard_replies_to_a_legal_move_and_refuses_an_illegal_one() {
    let commands = "xboard\nnew\nusermove h2h3\nusermove a0a9\nping 4\n";
    let answer = served("--game xiangqi --nodes 50", commands);
    assert!(answer.contains("\nmove "), "{answer}");
    assert!(answer.ends_with("Illegal move: a0a9\npong 4\n"), "{answer}");
}

#[test]
fn gomocup_refuses_a_bad_size_and_completes_five_on_a_given_board() {
    let board = "BOARD\n0,0,1\n1,0,1\n2,0,1\n3,0,1\n0,5,2\n2,5,2\n4,5,2\n6,5,2\nDONE";
    let commands = format!("START 99\nSTART 9\n{board}\nHELLO\nEND\n");
    let answer = served("--game gomoku --nodes 500", &commands);
    assert!(answer.starts_with("ERROR"), "{answer}");
    assert!(answer.ends_with("\r\n4,0\r\nUNKNOWN command\r\n"), "{answer}");
}

/// A line of one to three of the protocols' words, at random.
fn random_command(rng: &mut Rng) -> String {
    let vocabulary: Vec<&str> = "go position fen startpos moves setoption name value nodes depth \
        wtime time -1 0 9 99999999999999999999 象 usermove setboard level st sd nps undo remove new \
        e2e4 h2e2 START BOARD DONE TURN BEGIN INFO rule TAKEBACK 1,1 1,1,1 255,255 , movestogo"
        .split_whitespace()
        .collect();
    let length = 1 + rng.below(3);
    let words: Vec<&str> = (0..length).map(|_| *rng.pick(&vocabulary).unwrap()).collect();
    words.join(" ")
}

#[test]
fn no_command_breaks_our_engine() {
    let mut rng = Rng::new(1);
    for (game, first_command, last_command, last_answer) in [
        ("chess", "uci", "isready", "readyok"),
        ("xiangqi", "ucci", "isready", "readyok"),
        ("xiangqi", "xboard", "ping 1", "pong 1"),
        ("gomoku", "START 9", "DONE\nRESTART", "OK"),
    ] {
        let noise: Vec<String> = (0..1000).map(|_| random_command(&mut rng)).collect();
        let input = format!("{first_command}\n{}\n{last_command}\n", noise.join("\n"));
        let output = served(&format!("--game {game} --nodes 20"), &input);
        assert_eq!(output.lines().last(), Some(last_answer));
    }
}

#[test]
fn a_served_engine_always_gives_a_move_that_may_be_played() {
    for (reply, go, expected) in [
        ("bestmove a2a3 resign", "go", "bestmove a2a3"),
        ("bestmove a2a3", "go searchmoves h2h4", "bestmove h2h4"),
        ("bestmove 0000 resign", "go searchmoves h2h4", "bestmove h2h4"),
    ] {
        let sandbox = mock(&format!("go) echo {reply};;"));
        let rungs = "[{ nodes = 1 }, { cmd = './engine', depth = 1 }]";
        sandbox.write("l.toml", format!("game = 'chess'\nrung = {rungs}\nbar.score = 0.6"));

        let output = served_in(&sandbox, "l.toml", &format!("{go}\n"));
        assert_eq!(output.lines().last(), Some(expected));
    }
}
