//! What the messages about engines recommend is followed here, and succeeds.

use super::quirks::{mock, pair};
use crate::support::Sandbox;

/// The cases of a mock that gives up at once over any protocol.
const RESIGNS: &str = "go) echo resign; echo bestmove a0a1 resign;; \
                       DONE|TURN|BEGIN) echo 0,0;; genmove) echo = resign;; \
                       known_command) [ $2 = time_settings ] && echo = true || echo = false;; \
                       name|version|boardsize|clear_board|komi|play|level|time_settings) echo =;;";

/// The case of a UCI mock that declares three options.
const DECLARES: &str = "uci) echo option name Hash type spin default 1 min 1 max 9; \
                        echo option name Log type check default false; \
                        echo option name Style type combo default Calm var Calm var Bold; echo uciok;;";

#[test]
fn a_refused_setting_is_accepted_once_it_is_changed_as_advised() {
    // The game, the refused words, the advice, and the words that follow the advice.
    let cases = [
        ("chess", "depth=1 temperature=9", "with `random_moves`", "depth=1 random_moves=0.1"),
        (
            "chess",
            "proto=xboard depth=1 max_loss=9",
            "with `random_moves`",
            "proto=xboard depth=1 random_moves=0.1",
        ),
        ("chess", "depth=1 option.Hash=10", "from 1 to 9", "depth=1 option.Hash=9"),
        ("chess", "depth=1 option.Log=yes", "use true or false", "depth=1 option.Log=true"),
        ("chess", "depth=1 option.Style=x", "one of Calm, Bold", "depth=1 option.Style=Bold"),
        ("chess", "depth=1 stderr=no/e.txt", "a folder that exists", "depth=1 stderr=e.txt"),
        ("chess", "proto=xboard nodes=9", "give it `depth`", "proto=xboard depth=1"),
        ("chess", "proto=xboard nodes=9", "or a time", "proto=xboard st=9"),
        ("xiangqi", "proto=ucci depth=1 nodes=9", "keep only one", "proto=ucci nodes=9"),
        ("xiangqi", "proto=ucci st=0.5", "a second or more", "proto=ucci st=9"),
        ("gomoku", "depth=1 option.max_node=9", "set `nodes`", "depth=1 nodes=9"),
        ("gomoku", "depth=1 'option.a b=1'", "one word with a value", "depth=1 option.ab=1"),
        ("go", "depth=1", "options = { level = 3 }", "option.level=3"),
        ("go", "st=0.5", "a second or more", "st=9"),
    ];
    let sandbox = mock(&format!("{DECLARES} {RESIGNS}"));
    let play = |game: &str, words: &str| {
        let players = format!("--engine cmd=./engine {words} --engine bot=random");
        sandbox.rungs(&format!("match --game {game} --games 2 --max-moves 1 {players}"))
    };
    for (game, refused, advice, advised) in cases {
        play(game, refused).exits(2).says(advice);
        play(game, advised).exits(0).says("with 0 forfeits");
    }
    play("chess --rules variant=960", "depth=1").exits(2).says("standard chess only");
    play("chess", "depth=1").exits(0);
}

#[test]
fn an_xboard_engine_plays_with_one_limit_that_it_takes() {
    let rejects_depth = "protover) echo feature nps=1 ping=1 done=1;; \
                         sd) echo 'Error (unknown command): sd';; go) echo resign;;";
    let sandbox = mock(rejects_depth);
    let play = |limits| pair(&sandbox, "chess", "startpos", &format!("proto=xboard {limits}"));
    play("depth=1").exits(2).says("another kind of limit");
    play("nodes=9 st=9").exits(2).says("remove one of the two");
    play("nodes=9").exits(0).says("with 0 forfeits");
}

#[test]
fn an_engine_that_is_slow_to_start_plays_with_a_longer_start_timeout() {
    let sandbox = mock(&format!("uci) sleep 0.5; echo uciok;; {RESIGNS}"));
    let play = |seconds| {
        pair(&sandbox, &format!("chess --start-timeout {seconds}"), "startpos", "depth=1")
    };
    play("0.1").exits(4).says("raise --start-timeout");
    play("60").exits(0);
}

#[test]
fn an_adjudication_rule_is_accepted_once_it_has_both_keys() {
    let sandbox = Sandbox::new();
    let line = "match --game chess --games 2 --max-moves 1 --engine nodes=1 --engine nodes=2";
    sandbox.rungs(&format!("{line} --resign score=9")).exits(2).says("and a `movecount`");
    sandbox.rungs(&format!("{line} --resign score=9 movecount=2")).exits(0);
}
