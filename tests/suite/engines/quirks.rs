//! What real engines do that is no fault, each played by a mock.

use super::{column, hooked, script, short_match};
use crate::support::{Ran, Sandbox};

/// A sandbox whose `./engine` runs the arms of `cases` on each command's words, and logs the command
/// in `heard`. It answers the handshakes unless an arm does.
pub fn mock(cases: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let body = format!(
        r#"while read -r line; do
  line=${{line%$(printf '\r')}}; echo "$line" >> heard; set -- $line
  case $1 in
    {cases}
    uci) echo uciok;; ucci) echo ucciok;; isready) echo readyok;;
    protover) echo 'feature ping=1 setboard=1 usermove=1 done=1';; ping) echo "pong $2";;
    START|RESTART) echo OK;; ABOUT) echo 'name="mock"';; quit|END) exit;;
  esac
done"#
    );
    script(&sandbox, "engine", &body);
    sandbox
}

/// Plays one pair from `opening`, of `./engine` with `words` against the random bot.
pub fn pair(sandbox: &Sandbox, game: &str, opening: &str, words: &str) -> Ran {
    sandbox.write("book", opening);
    sandbox.rungs(&format!(
        "match --game {game} --games 2 --threads 1 --openings book --out out --fresh \
         --engine name=e cmd=./engine {words} --engine bot=random"
    ))
}

/// The termination and the winner of the first game in `out`.
pub fn first_ending(sandbox: &Sandbox) -> [String; 2] {
    ["termination", "winner"].map(|name| column(sandbox, "out", name).remove(0))
}

#[test]
fn an_xboard_process_never_plays_under_another_players_limits() {
    let sandbox = Sandbox::new();
    script(&sandbox, "engine", "tee heard.$$ | \"$rungs\" engine --game chess --nodes 50");
    let players =
        "--each cmd=./engine proto=xboard --engine depth=1 --engine depth=2 --engine st=9";
    let line = format!("match --game chess --games 2 --threads 1 --max-moves 2 {players}");
    sandbox.rungs(&line).exits(0).says("with 0 forfeits");
    for pid in sandbox.read("pids").lines() {
        let heard = sandbox.read(&format!("heard.{pid}"));
        let limits = ["sd 1\n", "sd 2\n", "st 9\n"].iter().filter(|limit| heard.contains(*limit));
        assert_eq!(limits.count(), 1, "{heard}");
    }
}

#[test]
fn an_old_xboard_engine_may_resign_in_words_mark_its_plies_and_reject_an_unused_command() {
    let game = "chess --max-moves 1 --resign score=500 movecount=1";
    for (cases, termination) in [
        ("go) echo 'computer resigns';;", "resignation"),
        ("go) echo '5. -900 0 9 e2e4'; echo 'move a3';;", "adjudicated-resign"),
        ("st) echo 'Illegal move: st';; go) echo resign;;", "resignation"),
    ] {
        let sandbox = mock(cases);
        pair(&sandbox, game, "startpos", "proto=xboard depth=5").exits(0);
        assert_eq!(first_ending(&sandbox), [termination, "second"]);
    }
    let sandbox = mock("sd) echo 'Error (unknown command): sd';;");
    pair(&sandbox, game, "startpos", "proto=xboard depth=5").exits(2).says("does not take `depth`");
}

#[test]
fn the_moves_of_an_opening_count_towards_a_time_control() {
    let sandbox = mock("go) echo bestmove a2a3;;");
    pair(&sandbox, "chess --max-moves 1", "startpos moves e4 e5 Nf3 Nc6", "tc=8/60").exits(0);
    assert!(sandbox.read("heard").contains(" movestogo 6\n"), "{}", sandbox.read("heard"));
}

#[test]
fn scores_from_whites_side_need_whitepov_and_are_warned_of_without_it() {
    let sandbox = mock(
        "position) mv=e8d8; [ $# -lt 9 ] || mv=e1f1;; go) echo 'info score cp -900'; echo bestmove $mv;;",
    );
    sandbox.write("book", "q3k3/8/8/8/8/8/8/4K3 b - - 0 1");
    let play = |word| {
        let rules = "--game chess --games 2 --resign score=600 movecount=1 --openings book";
        let players = format!("--each cmd=./engine {word} --engine depth=1 --engine depth=2");
        sandbox.rungs(&format!("match {rules} --out out --fresh {players}")).exits(0)
    };
    assert!(!play("whitepov").mentions("warning["));
    assert_eq!(first_ending(&sandbox), ["adjudicated-resign", "second"]);

    let both = hooked("case $line in info*) line='info score cp -900';; esac");
    let players = "--each cmd=./engine --engine nodes=50 --engine nodes=60";
    both.rungs(&format!("match --game chess --games 2 --resign score=600 movecount=2 {players}"))
        .says("warning[both-lost]")
        .says("`whitepov`");
}

#[test]
fn adjudication_that_never_sees_a_score_is_warned_of() {
    let line = format!("{} --resign score=900 movecount=3", short_match(""));
    hooked("case $line in info*) line=;; esac").rungs(&line).exits(0).says("`e` reported no score");
    assert!(!hooked("").rungs(&line).mentions("no-scores"));
}

#[test]
fn a_pawn_move_restarts_the_count_towards_an_adjudicated_draw() {
    for (moves, termination) in [
        ("a2a3 a7a6 b2b3 b7b6 c2c3 c7c6", "adjudicated-move-cap"),
        ("b1c3 b8c6 g1f3 g8f6 a1b1 a8b8", "adjudicated-draw"),
    ] {
        let sandbox = mock(&format!(
            "position) n=$(($# > 2 ? $# - 3 : 0));; \
             go) set -- {moves}; shift $n; echo 'info score cp 0'; echo bestmove $1;;"
        ));
        sandbox.write("book", "startpos");
        let rules = "--max-moves 3 --draw score=10 movecount=2 movenumber=1 --openings book";
        let players = "--each cmd=./engine --engine depth=1 --engine depth=2";
        sandbox.rungs(&format!("match --game chess --games 2 --out out {rules} {players}"));
        assert_eq!(first_ending(&sandbox)[0], termination);
    }
}

#[test]
fn a_flag_draws_only_against_a_side_that_cannot_mate() {
    for (black, ending) in [
        ("4k3/8", ["timeout-vs-insufficient-material", "draw"]),
        ("4k3/7p", ["time-forfeit", "second"]),
    ] {
        let sandbox = mock("");
        pair(&sandbox, "chess", &format!("{black}/8/8/8/8/8/Q3K3 w - -"), "tc=0.05").exits(0);
        assert_eq!(first_ending(&sandbox), ending);
    }
}

#[test]
fn no_move_is_a_draw_only_where_an_engines_own_rules_may_have_drawn() {
    let position = |plies| format!("2bak1b2/4a4/2n6/9/9/9/9/6N2/4A4/2BAK1B2 w - - {plies} 60");
    let sandbox = mock("go) echo nobestmove;;");
    let ran = pair(&sandbox, "xiangqi", &position(100), "proto=ucci depth=3");
    ran.says("with 0 forfeits").says("`no_capture_plies`");
    assert_eq!(first_ending(&sandbox), ["engine-draw", "draw"]);
    pair(&sandbox, "xiangqi", &position(20), "proto=ucci depth=3").says("with 2 forfeits");
}

#[test]
fn limits_that_a_protocol_cannot_carry_together_are_refused_before_any_game() {
    let nps = "protover) echo feature nps=1 done=1;;";
    for (cases, words, message) in [
        ("", "proto=ucci depth=3 nodes=9", "one limit"),
        ("", "proto=ucci st=0.5", "whole seconds"),
        (nps, "proto=xboard nodes=9 st=1", "both nodes and time"),
    ] {
        let sandbox = mock(cases);
        pair(&sandbox, "xiangqi", "startpos", words).exits(2).says(message);
        assert!(!sandbox.read("heard").contains("\ngo"));
    }
}

#[test]
fn an_engine_is_told_the_moves_that_the_rules_ban() {
    let game = "xiangqi --rules repetition=forbid-cycles";
    let cycles = "startpos moves a0a1 a9a8 a1a0 b9c7 a0a1 a8a7 a1a0 h9g7 a0a1 a7a8";
    let sandbox = mock("go) echo bestmove a1a0;;");
    pair(&sandbox, game, cycles, "proto=ucci depth=1").exits(0);
    assert!(sandbox.read("heard").contains("\nbanmoves a1a0\ngo depth 1\n"));
    assert_eq!(first_ending(&sandbox), ["foul", "second"]);

    script(&sandbox, "engine", "exec \"$rungs\" engine --game xiangqi");
    for protocol in ["uci", "ucci"] {
        let cycle = "startpos moves b0c2 a9a8 c2b0 b9c7 b0c2 a8a7 c2b0 h9g7 b0c2 a7a8";
        let words = format!("proto={protocol} nodes=9");
        pair(&sandbox, &format!("{game} --max-moves 1"), cycle, &words).says("with 0 forfeits");
        assert_eq!(first_ending(&sandbox)[0], "adjudicated-move-cap");
    }
}

#[test]
fn options_that_add_randomness_make_a_run_not_replayable() {
    let cases = "ucci) echo 'option  randomness\ttype combo var none var large default none'; \
                 echo ucciok;; go) echo bestmove a0a1 resign;;";
    for (value, varies) in [("large", true), ("none", false)] {
        let words = format!("proto=ucci depth=1 option.randomness={value}");
        let ran = pair(&mock(cases), "xiangqi", "startpos", &words).exits(0);
        assert_eq!(ran.mentions("not-replayable"), varies);
    }
}

#[test]
fn a_foul_in_renju_is_a_plain_loss() {
    let sandbox = mock("DONE|TURN) echo 7,7;;");
    pair(&sandbox, "gomoku --max-moves 1 --rules rule=renju", "f8a1g8a3h6a5h7o1", "depth=1")
        .exits(0);
    assert_eq!(first_ending(&sandbox), ["foul", "second"]);
    assert!(!sandbox.path("out/forfeits/pairing-1-pair-1a.log").exists());
}

/// Our gomoku bot behind two shell loops, which may change each `$line` that it reads or writes.
fn gomocup(on_command: &str, on_output: &str) -> Sandbox {
    let filter = |hook| format!("while read -r line; do {hook}; echo \"$line\"; done");
    let bot = "\"$rungs\" engine --game gomoku";
    let pipeline = format!("tee -a heard | {} | {bot} | {}", filter(on_command), filter(on_output));
    let sandbox = Sandbox::new();
    script(&sandbox, "engine", &pipeline);
    sandbox
}

#[test]
fn a_gomocup_engine_may_drop_a_command_after_its_move_and_report_errors() {
    let drops = "if [ -n \"$moved\" ]; then moved=; continue; fi; \
                 case $line in DONE*|TURN*) moved=1;; esac";
    let sandbox = gomocup(drops, "case $line in MESSAGE*) echo ERROR Unknown command;; esac");
    pair(&sandbox, "gomoku", "h8", "nodes=200").says("with 0 forfeits");
    assert_eq!(column(&sandbox, "out", "termination"), ["five"; 2]);
}

#[test]
fn a_gomocup_engine_is_cleared_for_each_board_and_takes_any_option() {
    let sandbox = gomocup(":", ":");
    pair(&sandbox, "gomoku", "h8", "nodes=200 random_moves=0.4 option.style=7").says("0 forfeits");
    let heard = sandbox.read("heard");
    let mut before_boards: Vec<&str> = heard.split("BOARD").collect();
    // The last part follows the last board.
    before_boards.pop();
    assert!(before_boards.len() >= 3);
    assert!(before_boards.iter().all(|commands| commands.contains("START")));
    assert!(heard.contains("INFO style 7\r\n") && heard.contains("YXHASHCLEAR\r\nRESTART\r\n"));
}

#[test]
fn a_suggested_move_is_confirmed_and_a_message_gives_the_score() {
    let sandbox = mock(
        "ABOUT) echo '5inarow 1.0, by us';; DONE) echo '5inarow 1.0, by us'; \
         echo 'MESSAGE Depth 7-12 | Eval -900 | Node 2K'; echo SUGGEST 0,0;; PLAY) echo $2;;",
    );
    pair(&sandbox, "gomoku --resign score=500 movecount=1", "h8h9", "depth=7").says("0 forfeits");
    assert_eq!(first_ending(&sandbox), ["adjudicated-resign", "second"]);
    assert_eq!(column(&sandbox, "out", "first_nodes_used")[0], "2000");
}

#[test]
fn a_match_that_the_first_rulings_drew_by_score_reaches_the_move_cap() {
    let sandbox = Sandbox::new();
    let fixture = crate::support::source("tests/data/rulings-1");
    let files = ["engine.sh", "book.epd", "match.toml"].map(|name| fixture.join(name));
    let copied =
        std::process::Command::new("cp").arg("-p").args(files).arg(sandbox.path("")).status();
    assert!(copied.unwrap().success());
    sandbox.edit("match.toml", "games = 2", "games = 4");
    sandbox.rungs("match match.toml --out out").exits(0);
    sandbox.rungs("replay out").exits(0);
    assert_eq!(column(&sandbox, "out", "termination"), ["adjudicated-move-cap"; 4]);
}

#[test]
fn sjaak_gets_its_own_letters_for_the_horse_and_the_elephant() {
    let sandbox =
        mock("ucci) echo id name Sjaak II; echo ucciok;; go) echo bestmove a0a1 resign;;");
    pair(&sandbox, "xiangqi", "1nbk5/9/9/9/9/9/9/9/9/1NB1K4 b - - 0 1", "proto=ucci depth=1");
    assert!(sandbox.read("heard").contains("position fen 1hek5/9/9/9/9/9/9/9/9/1HE1K4 b - - 0 1"));
}
