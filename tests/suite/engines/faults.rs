//! Engine faults, and how a run must handle each.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use super::{RUNGS, column, hooked, script, short_match};
use crate::support::{Sandbox, assert_all_end, signal};

const RUN: &str = "run ladder.toml --out out";

/// A ladder whose weak rung is `./engine`.
fn add_ladder(sandbox: &Sandbox, bar: &str) {
    let rungs = "rung = [{ name = 'e', cmd = './engine', nodes = 1 }, { name = 'b', nodes = 500 }]";
    sandbox.write("ladder.toml", format!("game = 'chess'\n{rungs}\n[bar]\nscore = 0.6\n{bar}"));
}

/// A sandbox whose engine runs the shell code `fault` at its second move, in one game only.
fn failing_once(fault: &str) -> Sandbox {
    hooked(&format!("if [ $move = 2 ] && mkdir once 2>/dev/null; then {fault}; fi"))
}

/// Writes an `./engine` that answers each line by `replies`, which are the arms of a shell `case`.
fn add_replying_engine(sandbox: &Sandbox, replies: &str) {
    script(
        sandbox,
        "engine",
        &format!("while read -r line; do case $line in {replies} esac; done"),
    );
}

#[test]
fn an_engine_that_does_not_start_is_named_and_gives_no_result() {
    let cases = [
        (
            "echo 'no licence file' >&2; exit 3",
            "exit status: 3). Its last output: stderr: no licence file",
        ),
        ("echo 'Hello!'; sleep 600", "no answer in 1 s. Its last output: stdout: Hello!"),
        ("yes 'option name X type check'", "it wrote for 1 s and gave no answer"),
    ];
    for (body, message) in cases {
        let sandbox = Sandbox::new();
        script(&sandbox, "engine", body);
        sandbox
            .rungs(&format!("{} --start-timeout 1", short_match("")))
            .exits(4)
            .says("`e`:")
            .says(message);
        assert_eq!(sandbox.read("pids").lines().count(), 1);
        assert!(!sandbox.path("out").exists());
        assert_all_end(&sandbox, "pids");
    }
    let sandbox = Sandbox::new();
    sandbox.rungs(&short_match("")).exits(2).says("`./engine` was not found");
    sandbox.write("engine", "");
    sandbox.rungs(&short_match("")).exits(2).says("is not executable");
}

#[test]
fn an_engine_that_refuses_the_game_or_an_option_gives_no_result() {
    let sandbox = hooked("");
    let refused = |words| sandbox.rungs(&short_match(words)).exits(2);
    refused("option.Sede=1").says("unknown option `Sede`").says("did you mean `Seed`?");
    refused("option.seed=-2").says("from -1 to 2147483647");
    refused("proto=gomocup").says("unknown protocol");
    refused("tc=fast").says("not a time control");
    sandbox
        .rungs(&short_match("").replace("chess", "xiangqi"))
        .exits(4)
        .says("does not seem to play xiangqi");
    script(&sandbox, "picky", "read -r start; echo 'ERROR only 20x20'");
    let line =
        "match --game gomoku --games 2 --each nodes=9 --engine cmd=./picky --engine bot=random";
    sandbox.rungs(line).exits(4).says("refused a board of 15: ERROR only 20x20");
    assert!(!sandbox.path("out").exists() && !sandbox.path("results").exists());
}

#[test]
fn each_fault_in_a_game_is_one_forfeit_with_its_own_ending_and_transcript() {
    let faults = [
        ("echo 'core dumped' >&2; kill -9 0", "", "crash", "! core dumped"),
        ("sleep 600", "", "hang", "no answer in 1 s"),
        ("yes 'info depth 1'", "", "endless-output", "earlier lines are left out"),
        ("line='bestmove e1e8'", "", "illegal-move", "< bestmove e1e8"),
        ("line='bestmove banana'", "", "illegal-move", "banana"),
        ("line='bestmove 0000'", "", "null-move", "gave none"),
        ("line='bestmove (none)'", "", "null-move", "gave none"),
        ("sleep 600", "st=0.5 timemargin=500", "time-forfeit", "movetime 500"),
        ("sleep 1.2", "tc=1+0.01", "time-forfeit", "winc 10 binc 10"),
    ];
    for (fault, words, termination, evidence) in faults {
        let sandbox = failing_once(fault);
        let line = format!("{} --threads 1 --move-timeout 1 --json", short_match(words));
        let summary = sandbox.rungs(&line).exits(0).says("`e` had 1 forfeit").json();
        assert_eq!(summary["pairings"][0]["forfeits"], 1);
        assert_eq!(summary["pairings"][0]["losses"], 1);
        let played_on = "adjudicated-move-cap";
        assert_eq!(
            column(&sandbox, "out", "termination"),
            [termination, played_on, played_on, played_on]
        );
        assert_eq!(column(&sandbox, "out", "winner")[0], "second");
        let transcript = sandbox.read("out/forfeits/pairing-1-pair-1a.log");
        assert!(transcript.contains(evidence) && transcript.len() < 300_000, "{transcript:.2000}");
        assert_eq!(sandbox.read("pids").lines().count(), 2, "the engine is restarted once");
        assert_all_end(&sandbox, "pids");
    }
}

#[test]
fn a_crashing_weak_rung_cannot_make_a_ladder_pass_and_its_forfeits_can_be_retried() {
    let sandbox = hooked("if [ $move = 2 ] && [ ! -e mended ]; then kill -9 0; fi");
    add_ladder(&sandbox, "max_games = 200");
    let summary =
        sandbox.rungs(&format!("{RUN} --json")).exits(4).says("over the limit of 1%").json();
    assert!(summary["verdict"].is_null() && summary["pairings"][0]["verdict"].is_null());
    assert_eq!(summary["pairings"][0]["forfeits"], 4, "it stops once 1% of the cap is passed");
    sandbox.write("mended", "");
    for line in [&format!("{RUN} --same-players"), "report out"] {
        sandbox.rungs(line).exits(4).says("NO VERDICT");
    }
    sandbox.rungs(&format!("{RUN} --retry-forfeits")).exits(0);
    sandbox.rungs("run ladder.toml --out whole").exits(0);
    assert!(sandbox.outputs("out") == sandbox.outputs("whole"));
}

#[test]
fn the_forfeit_limit_also_applies_at_the_verdict_and_is_configurable() {
    for (bar, status) in [("", 4), ("max_forfeits = '2%'", 0)] {
        let sandbox = failing_once("line='bestmove a1a1'");
        add_ladder(&sandbox, bar);
        sandbox.rungs(&format!("{RUN} --threads 1")).exits(status).says("`e` had 1 forfeit");
    }
}

#[test]
fn in_a_ladder_a_crash_or_a_hang_that_does_not_recur_is_a_restart_and_no_forfeit() {
    let whole = hooked("");
    add_ladder(&whole, "min_games = 2");
    whole.rungs(RUN).exits(0);
    for fault in ["kill -9 0", "sleep 600"] {
        let sandbox = failing_once(fault);
        add_ladder(&sandbox, "min_games = 2\nmax_forfeits = '10%'");
        let ran = sandbox.rungs(&format!("{RUN} --move-timeout 2 --threads 1")).exits(0);
        ran.says("Faults: `e` had 1 restart.");
        assert!(sandbox.read("out/games.csv") == whole.read("out/games.csv"));
    }
}

#[test]
fn unexpected_engine_output_changes_no_game() {
    let whole = hooked("");
    whole.rungs(&short_match("")).exits(0);
    let noises = [
        // A duplicate reply, a duplicate that arrives with the next search, and an unrequested
        // reply.
        r#"[ $move = 0 ] || line=$(printf '%s\n%s' "$line" "$line")"#,
        r#"[ $move -lt 2 ] || echo "$last"; [ $move = 0 ] || last=$line"#,
        r#"[ $move = 0 ] || line=$(printf '%s\nbestmove a1a1' "$line")"#,
        r#"[ "$line" != readyok ] || echo 'bestmove h1h8'"#,
        // Floods of output, bytes that are not text, a huge line, and a reply on stderr.
        "[ $move != 2 ] || yes 'info string chatter' | head -n 50000",
        "[ $move != 2 ] || head -c 3000000 /dev/urandom >&2",
        r"printf '\377\376\000 \r\n\n'",
        r"[ $move != 2 ] || { head -c 5000000 /dev/zero | tr '\0' x; echo ' bestmove a1a1'; }",
        "echo 'bestmove a1a1' >&2",
        r#"line=$(printf '  %s \r' "$line")"#,
        // A slow start.
        r#"[ "$line" != uciok ] || sleep 1"#,
    ];
    for noise in noises {
        let sandbox = hooked(noise);
        sandbox.rungs(&short_match("")).exits(0);
        assert!(sandbox.outputs("out") == whole.outputs("out"), "{noise}");
    }
    // An engine that dies between games plays the same games, and its restarts are reported.
    let sandbox = hooked(r#"[ $move != 6 ] || { echo "$line"; kill -9 0; }"#);
    sandbox.rungs(&format!("{} --threads 1", short_match(""))).exits(0).says("`e` had 3 restarts");
    assert!(sandbox.read("out/games.csv") == whole.read("out/games.csv"));
}

#[test]
fn an_engine_that_stops_reading_forfeits_and_blocks_nothing() {
    let deaf = Sandbox::new();
    let replies = "uci) echo uciok;; isready) echo readyok;; position*) exec sleep 600;;";
    add_replying_engine(&deaf, replies);
    deaf.rungs(&format!("{} --move-timeout 0.2", short_match(""))).exits(0);
    assert_eq!(column(&deaf, "out", "termination"), ["hang"; 4]);
    assert_all_end(&deaf, "pids");
}

#[test]
fn no_process_is_left_behind() {
    // A wrapper whose child ignores `quit`, the end of its input and catchable signals.
    let stubborn =
        "trap '' INT TERM HUP; sleep 600 & echo $! >> pids; \"$rungs\" engine --game chess; wait";
    let cases = [
        (None, Some(0)),
        (Some("INT"), Some(130)),
        (Some("TERM"), Some(130)),
        (Some("KILL"), None),
    ];
    for (signal_name, status) in cases {
        let sandbox = Sandbox::new();
        script(&sandbox, "engine", stubborn);
        // With this budget the engine is still thinking when the signal comes.
        let line = short_match(if signal_name.is_some() { "nodes=1e12" } else { "" });
        let mut child =
            sandbox.command(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !sandbox.path("out/journal.txt").exists() && child.try_wait().unwrap().is_none() {
            sleep(Duration::from_millis(5));
        }
        if let Some(name) = signal_name {
            signal(&child, name);
        }
        assert_eq!(child.wait().unwrap().code(), status);
        assert_all_end(&sandbox, "pids");
    }
}

#[test]
fn exactly_the_program_that_was_named_runs() {
    let sandbox = Sandbox::new();
    for folder in ["one dir", "two dir", "work dir"] {
        let body = format!(
            "echo \"{folder}:$(basename \"$PWD\"):$1:$2\" >> ../ran; exec \"$rungs\" engine --game chess"
        );
        script(&sandbox, &format!("{folder}/engine"), &body);
    }
    let engines =
        r#"--engine 'cmd=one dir/engine' 'args="a b" $c' --engine 'cmd=./two dir/engine'"#;
    let line = format!(
        "match --game chess --games 2 --max-moves 2 --threads 1 {engines} --each nodes=9 'dir=work dir'"
    );
    sandbox.rungs(&line).exits(0).says("engine 9 nodes vs engine 9 nodes (2)");
    assert_eq!(sandbox.read("ran"), "one dir:work dir:a b:$c\ntwo dir:work dir::\n");
}

#[test]
fn running_out_of_file_descriptors_or_disk_is_an_error_and_never_a_loss() {
    let whole = hooked("");
    whole.rungs(&short_match("")).exits(0);
    let limits =
        (5..24).map(|files| format!("ulimit -n {files}")).chain(["ulimit -f 3".to_owned()]);
    let mut failures = 0;
    for limit in limits {
        let sandbox = hooked("");
        let line = format!("trap '' XFSZ; {limit}; exec \"$0\" {}", short_match(""));
        let output = Command::new("sh")
            .args(["-c", &line, RUNGS])
            .current_dir(sandbox.path(""))
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            assert_eq!(output.status.code(), Some(4), "{limit}: {stderr}");
            assert!(stderr.contains("help:"), "{limit}: {stderr}");
            failures += 1;
        }
        sandbox.rungs(&short_match("")).exits(0);
        assert!(sandbox.outputs("out") == whole.outputs("out"), "{limit}");
    }
    assert!(failures >= 5);
}

#[test]
fn an_engine_that_ignores_its_budget_is_pointed_out() {
    let sandbox = Sandbox::new();
    script(
        &sandbox,
        "engine",
        "sed -u 's/^go .*/go nodes 900/' 2>/dev/null | \"$rungs\" engine --game chess",
    );
    let line = "match --game chess --games 6 --max-moves 9 --each cmd=./engine --engine nodes=20 --engine nodes=900";
    let ran = sandbox.rungs(line).exits(0).says("warning[budget-ignored]");
    ran.says("has a budget of 20 nodes and used about 900 a move")
        .says("played identically in every pair");
}

#[test]
fn few_engines_are_alive_at_once_and_each_plays_many_games() {
    let sandbox = Sandbox::new();
    let body = "for pid in $(cat pids); do kill -0 $pid 2>/dev/null && echo; done | wc -l >> alive\nexec \"$rungs\" engine --game chess";
    script(&sandbox, "engine", body);
    let rungs: String = (1..=10).map(|seed| format!("[[rung]]\noptions.Seed = {seed}\n")).collect();
    let top =
        "game = 'chess'\nplayer = { cmd = './engine', nodes = 9 }\nadjudication.max_moves = 2";
    sandbox.write(
        "ladder.toml",
        format!("{top}\nbar = {{ score = 0.5, rule = 'observed', games = 20 }}\n{rungs}"),
    );
    sandbox.rungs(&format!("{RUN} --threads 2")).exits(0);
    let alive: Vec<u32> =
        sandbox.read("alive").lines().map(|count| count.trim().parse().unwrap()).collect();
    assert!(alive.len() < 40 && alive.iter().all(|&count| count <= 7), "{alive:?}");
}

#[test]
fn a_changed_engine_is_refused_and_one_that_varies_by_itself_plays_afresh() {
    let sandbox = Sandbox::new();
    script(
        &sandbox,
        "engine",
        "exec \"$rungs\" engine --game chess --set random_moves=0.5 --seed $(eval \"$(cat seed)\")",
    );
    sandbox.write("seed", "echo 1");
    let line = format!("{} --threads 1", short_match(""));
    sandbox.rungs(&line).exits(0);
    sandbox.rungs("replay out").exits(0);
    sandbox.write("seed", "echo 2");
    sandbox
        .rungs(&line)
        .exits(2)
        .says("a player has changed")
        .says("set `replayable = false` on it and add --same-players");
    let vouched = sandbox.rungs(&short_match("replayable=false --same-players")).exits(0);
    vouched.says("Nothing new was played").says("not-replayable");
    script(&sandbox, "engine", "exit");
    sandbox.rungs(&line).exits(4);

    let drifting = r#"while read -r line; do
  echo "$line"
  [ "$line" != ucinewgame ] || echo "setoption name Seed value $$$((n = n + 1))"
done"#;
    script(
        &sandbox,
        "engine",
        &format!("{drifting} | \"$rungs\" engine --game chess --set random_moves=0.5"),
    );
    sandbox.rungs(&line).exits(2).says("digests../engine was");
    sandbox.rungs(&format!("{line} --fresh")).exits(0);
    sandbox.rungs(&line).exits(0).says("played afresh");
}

#[test]
fn a_bot_from_a_new_build_cannot_reuse_a_verdict_from_games_that_cannot_be_checked() {
    let sandbox = hooked("");
    add_ladder(&sandbox, "min_games = 2");
    sandbox.edit("ladder.toml", "nodes = 1 ", "nodes = 1, replayable = false ");
    sandbox.rungs(RUN).exits(0);
    sandbox.edit("out/manifest.json", "\"build\": \"", "\"build\": \"old-");
    sandbox.rungs(RUN).exits(0).says("played afresh");
    assert!(sandbox.read("out/earlier/1/manifest.json").contains("old-"));
}

#[test]
fn an_engine_that_is_replaced_during_a_run_does_not_play_on() {
    let sandbox = hooked("if [ $move = 2 ]; then echo >> engine; kill -9 0; fi");
    sandbox
        .rungs(&format!("{} --threads 1", short_match("")))
        .exits(4)
        .says("has changed since the run began");
}

#[test]
fn an_engine_log_and_the_run_folder_do_not_count_as_inputs() {
    let sandbox = Sandbox::new();
    script(&sandbox, "in/engine", "date >> \"$1\"; exec \"$rungs\" engine --game chess");
    let line = short_match("cmd=in/engine args=engine.log inputs=in")
        .replace("--out out", "--out in/results/run");
    sandbox.rungs(&line).exits(0);
    sandbox.rungs(&line).exits(0).says("Nothing new was played");
}

#[test]
fn the_same_reply_twice_is_a_move_where_it_is_legal() {
    // In Chess960 the king castles from c1 by taking its rook on b1, and can then step there.
    let sandbox = Sandbox::new();
    let replies = "uci) echo 'option name UCI_Chess960 type check'; echo uciok;; isready) echo readyok;; \
                   go*) echo bestmove c1b1;;";
    add_replying_engine(&sandbox, replies);
    sandbox.write("book.epd", "7k/7p/8/8/8/8/PPP5/1RK5 w B - 0 1");
    let line = short_match("").replace("--games 4 --max-moves 6", "--games 2 --max-moves 2");
    sandbox.rungs(&format!("{line} --rules variant=960 --openings book.epd")).exits(0);
    assert_eq!(column(&sandbox, "out", "moves")[0].matches("c1b1").count(), 2);
    assert_eq!(column(&sandbox, "out", "termination")[0], "adjudicated-move-cap");
}

#[test]
fn an_engine_that_resigns_at_once_repeats_its_pair_like_any_other() {
    let sandbox = Sandbox::new();
    let replies = "uci) echo uciok;; isready) echo readyok;; go*) echo bestmove a1a1 resign;;";
    add_replying_engine(&sandbox, replies);
    sandbox.write("book.epd", "4k3/8/8/8/8/8/3q4/4K2R w - -");
    for bar in ["min_games = 2\nmax_games = 60", "rule = 'observed'\ngames = 60"] {
        add_ladder(&sandbox, &format!("{bar}\n[openings]\nfile = 'book.epd'"));
        sandbox.rungs("run ladder.toml").exits(3).says("few-distinct-games");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_hung_engine_outside_its_process_group_holds_nothing_up() {
    let body = "echo $$ >> pids; while read -r l; do case $l in uci) echo uciok;; isready) echo readyok;; \
                go*) exec sleep 700;; esac; done";
    let sandbox = Sandbox::new();
    sandbox.write("inner", body);
    script(&sandbox, "engine", "timeout 800 sh inner; exit");
    sandbox.rungs(&format!("{} --move-timeout 0.2", short_match(""))).exits(0).says("4 hang");
    assert_all_end(&sandbox, "pids");
    // An orphan cannot be found, but it is not waited for. It ends when its output is closed.
    sandbox.write("inner", body.replace("exec sleep 700", "while sleep 3; do echo; done"));
    script(&sandbox, "engine", "setsid --fork sh inner 2>/dev/null");
    sandbox
        .rungs(&format!("{} --move-timeout 0.2 --fresh", short_match("")))
        .exits(0)
        .says("4 hang");
    assert_all_end(&sandbox, "pids");
}

#[test]
fn an_xboard_engine_that_sends_no_features_in_time_must_make_a_move_to_be_ready() {
    let sandbox = Sandbox::new();
    let line = short_match("proto=xboard --threads 1");
    script(&sandbox, "engine", "exec sleep 600");
    sandbox.rungs(&format!("{line} --start-timeout 2.5")).exits(4).says("did not get ready");
    script(&sandbox, "engine", "sleep 2.3; exec \"$rungs\" engine --game chess");
    sandbox.rungs(&line).exits(0).says("4 games, with 0 forfeits");
}
