//! The driver protocol, tested with shell scripts that follow it and that violate it.

use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_all_end};

const RUN: &str = "run in/ladder.toml --out out";

const LADDER: &str = r#"game = "driver"
[driver]
cmd = "sh"
args = ["my driver.sh"]
[[rung]]
name = "low"
nodes = 10
[[rung]]
name = "high"
nodes = 20
[bar]
score = 0.6
"#;

/// A sandbox whose driver lets `high` win. It runs `before` ahead of each reply, with `$id` set.
fn scripted(before: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/ladder.toml", LADDER);
    let script = format!(
        r#"echo $$ >> pids
while read -r line; do
  id=${{line#*:}}; id=${{id%%,*}}; moves="m$id"
  case $line in *'"first":{{"name":"high"'*) winner=first;; *) winner=second;; esac
  {before}
  printf '{{"id":%s,"winner":"%s","moves":"%s"}}\r\n\n' "$id" "$winner" "$moves"
done
"#
    );
    sandbox.write("in/my driver.sh", script);
    sandbox
}

#[test]
fn requests_carry_the_seats_and_one_process_serves_a_worker() {
    let sandbox = scripted(r#"printf '%s\n' "$line" >> requests"#);
    let extras = "nodes = 10\ndepth = 2\nrandom_moves = 0.25\noptions = { style = 'a\"b' }";
    sandbox.edit("in/ladder.toml", "nodes = 10", extras);
    sandbox.edit("in/ladder.toml", "[bar]", "[player]\noptions = { style = 'x', size = 3 }\n[bar]");
    sandbox.rungs(&format!("{RUN} --threads 1")).exits(0);
    assert_eq!(sandbox.read("in/pids").lines().count(), 1);
    assert_all_end(&sandbox, "in/pids");

    let requests: Vec<Value> = sandbox
        .read("in/requests")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let seed = requests[0]["opening_seed"].as_u64().unwrap();
    let first = rungs::tiebreak_seed(seed, rungs::Seat::First);
    let second = rungs::tiebreak_seed(seed, rungs::Seat::Second);
    let high = |seed| json!({"name": "high", "nodes": 20, "seed": seed, "options": {"style": "x", "size": 3}});
    let low = |seed| {
        let options = json!({"style": "a\"b", "size": 3});
        json!({"name": "low", "nodes": 10, "depth": 2, "random_moves": 0.25, "seed": seed, "options": options})
    };
    assert_eq!(
        requests[0],
        json!({"id": 0, "opening_seed": seed, "first": high(first), "second": low(second)})
    );
    assert_eq!(
        requests[1],
        json!({"id": 1, "opening_seed": seed, "first": low(first), "second": high(second)})
    );
    assert!(requests[2]["opening_seed"] != seed);
    // Every seed fits in a double, which is all that some JSON readers have.
    assert!(seed.max(first).max(second) < 1 << 53);

    let game = &sandbox.rows("out/games.csv")[1];
    let cells =
        ["winner", "moves", "plies", "first_nodes_used", "seed"].map(|column| &game[column]);
    assert_eq!(cells, ["second", "m1", "", "", &seed.to_string()]);
    sandbox.rungs("replay out").exits(0);
    sandbox.rungs("replay out --game 2").exits(0).says("m1 high wins.");
}

#[test]
fn a_failing_driver_is_named_with_its_last_output_and_the_games_are_kept() {
    let faults = [
        (
            "echo 'out of cheese' >&2; exit 7",
            "exit status: 7). Its last output: stderr: out of cheese",
        ),
        (
            "echo stuck >&2; sleep 600 & echo $! >> pids; wait; exit",
            "no answer in 0.5 s. Its last output: stderr: stuck",
        ),
        ("printf 'hello \\377\\n'", "not a JSON object. Its last output: stdout: hello"),
        ("winner=me", r#"`winner` cannot be "me""#),
        ("id=99", "answered with id 99 to id 20"),
        ("yes | tr -d '\\n'", "a line of over 1 MiB"),
        ("yes ''", "for 0.5 s and gave no answer"),
    ];
    let whole = scripted("");
    whole.rungs(RUN).exits(0);
    for (fault, message) in faults {
        let sandbox = scripted(&format!("if [ $id = 20 ] && [ ! -e mended ]; then {fault}; fi"));
        let ran = sandbox.rungs(&format!("{RUN} --move-timeout 0.5")).exits(4);
        let ran = ran.says("The games so far are kept");
        ran.says("pair 11 of `high` against `low`").says(message).says("The request: {\"id\":20,");
        assert!(!sandbox.path("out/summary.json").exists());
        assert_all_end(&sandbox, "in/pids");
        sandbox.write("in/mended", "");
        sandbox.rungs(RUN).exits(0).says("Resuming after 20 games");
        assert!(sandbox.outputs("out") == whole.outputs("out"));
    }
}

#[test]
fn a_transient_fault_a_flood_of_logs_and_a_fault_after_the_verdict_change_no_result() {
    let whole = scripted("");
    whole.rungs(RUN).exits(0);
    let cases = [
        ("if [ $id = 5 ] && mkdir once; then exit 1; fi", true),
        ("head -c 100000 /dev/zero >&2", false),
        ("if [ $id = 58 ]; then sleep 0.3; elif [ $id -ge 60 ]; then exit 1; fi", false),
        ("if [ $id = 58 ]; then sleep 0.3; elif [ $id -ge 60 ]; then sleep 600; fi", false),
        ("trap 'sleep 600' EXIT", false),
    ];
    for (before, warns) in cases {
        let sandbox = scripted(before);
        let line = format!("{RUN} --threads 2 --move-timeout 900 --max-forfeits 2%");
        let ran = sandbox.rungs(&line).exits(0);
        assert_eq!(ran.mentions("the driver had 1 restart"), warns, "{ran:?}");
        assert!(sandbox.read("out/games.csv") == whole.read("out/games.csv"));
        assert_all_end(&sandbox, "in/pids");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_busy_driver_does_not_outlive_a_run_that_is_interrupted_or_killed() {
    for (signal, status) in [("INT", Some(130)), ("KILL", None)] {
        let sandbox = scripted(": > busy; exec sleep 600");
        let mut child = sandbox.command(RUN).stderr(Stdio::null()).spawn().unwrap();
        while !sandbox.path("in/busy").exists() && child.try_wait().unwrap().is_none() {
            sleep(Duration::from_millis(5));
        }
        crate::support::signal(&child, signal);
        assert_eq!(child.wait().unwrap().code(), status);
        assert_all_end(&sandbox, "in/pids");
    }
}

#[test]
fn a_driver_that_ignores_its_seeds_gets_no_pass() {
    let ran = scripted("moves=same").rungs(&format!("{RUN} --max-games 100"));
    let ran = ran.exits(3).says("`high` and `low` played only 2 distinct games");
    assert_eq!(ran.stderr.matches("so far repeated").count(), 1);
    ran.says("high vs low: most of the 16 games so far repeated");
    scripted("moves=").rungs(RUN).exits(0).says("repeats-unchecked");
}

/// Makes the driver run `action` on a request that it has seen before.
fn on_repeat(action: &str) -> String {
    format!("if [ -e seen$id ]; then {action}; fi; : > seen$id")
}

#[test]
fn a_driver_that_does_not_repeat_a_pair_gets_a_warning_and_the_same_results() {
    let whole = scripted("");
    let expected = whole.rungs(RUN).exits(0);
    assert!(!expected.mentions("warning"));
    for (action, code) in [("moves=other", "driver-varies"), ("exit 1", "driver-unchecked")] {
        let sandbox = scripted(&on_repeat(action));
        let ran = sandbox.rungs(&format!("{RUN} --quiet")).exits(0).says(code);
        assert_eq!(ran.stdout, expected.stdout);
        assert_eq!(sandbox.read("out/games.csv"), whole.read("out/games.csv"));
        assert_all_end(&sandbox, "in/pids");
        sandbox.rungs("report out").exits(0);
        let varies = code == "driver-varies";
        assert_eq!(sandbox.read("out/summary.json").contains(code), varies);
        assert_eq!(sandbox.read("out/report.html").contains("rungs replay ."), !varies);
    }
}

#[test]
fn a_merge_keeps_the_findings_of_a_shard_about_its_driver() {
    let sandbox = scripted(&on_repeat("moves=other"));
    sandbox.edit("in/my driver.sh", "[ -e seen$id ]", "[ -e seen$id ] && [ $((id / 2 % 2)) = 1 ]");
    let shard =
        |number| sandbox.rungs(&format!("{RUN} --max-games 80 --shard {number}/2")).exits(0);
    assert!(!shard(1).mentions("driver-varies"));
    assert!(shard(2).mentions("driver-varies"));
    sandbox.rungs("merge out --out out").exits(0);
    assert!(sandbox.read("out/summary.json").contains("driver-varies"));
}

#[test]
fn a_silent_driver_gets_a_still_waiting_message_before_its_timeout() {
    for command in [RUN, "doctor in/ladder.toml"] {
        let sandbox = scripted("if mkdir once; then sleep 0.7; fi");
        let threads = if command == RUN { "--threads 1" } else { "" };
        let ran = sandbox.rungs(&format!("{command} {threads} --move-timeout 0.6")).says("flushes");
        assert_eq!(ran.stderr.matches("Still waiting").count(), 1);
    }
    assert!(!scripted("").rungs(RUN).mentions("Still waiting"));
    let slow = scripted("[ -e slept ] || { sleep 2; touch slept; }");
    let ran = slow.rungs("doctor in/ladder.toml --move-timeout 3").says("which are slow");
    assert!(!ran.mentions("flush"));
}

#[test]
fn a_key_that_a_driver_does_not_apply_is_found_by_the_run_and_the_doctor() {
    let cases = [
        ("nodes", "nodes = 10", "nodes = 20", r#""nodes":20"#),
        ("depth", "depth = 1", "depth = 2", r#""depth":2"#),
        ("random_moves", "nodes = 9\nrandom_moves = 0.5", "nodes = 9", "random_moves"),
    ];
    for (key, low, high, sign) in cases {
        let with_driver = |before: &str| {
            let sandbox = scripted(before);
            sandbox.write(
                "in/ladder.toml",
                LADDER.replace("nodes = 10", low).replace("nodes = 20", high),
            );
            sandbox
        };
        let deaf = with_driver("moves=$((id / 2)); winner=first");
        let ran = deaf.rungs(RUN).exits(1).says("check that the driver applies");
        assert!(!ran.says("`rungs doctor` tests whether").mentions("Widen"));
        deaf.rungs("doctor in/ladder.toml").exits(1).says(&format!("{key}: PROBLEM"));

        // This driver applies the key, but that shows only in the third pair.
        let sound =
            with_driver(&format!("case $line in '{{\"id\":4,'*'{sign}'*) moves=other;; esac"));
        sound.rungs("doctor in/ladder.toml").exits(0).says(&format!("{key}: ok"));
        assert_eq!(sound.rungs(RUN).exits(0).mentions("Random moves"), key == "random_moves");
    }
}

#[test]
fn a_flat_step_between_distant_budgets_gets_no_advice_to_add_nodes() {
    for (nodes, advice) in [(79, "give `high` a larger budget"), (80, "`rungs calibrate` shows")] {
        let sandbox = scripted("winner=first");
        sandbox.edit("in/ladder.toml", "nodes = 20", &format!("nodes = {nodes}"));
        sandbox.rungs(RUN).exits(1).says(advice).says("some `random_moves`");
        sandbox.edit("in/ladder.toml", "nodes = 10", "nodes = 10\nrandom_moves = 0.1");
        sandbox.rungs(&format!("{RUN} --fresh")).exits(1).says("more `random_moves`");
    }
}

#[test]
fn the_doctor_finds_each_fault_of_a_driver() {
    let cases: [(&str, &[&str]); 7] = [
        ("", &[]),
        ("moves=", &["moves"]),
        ("moves=same", &["seeds"]),
        ("moves=$((id % 4))", &["seeds"]),
        ("moves=$$-$id", &["repeatable"]),
        ("moves=$((n += 1))", &["repeatable"]),
        ("if [ $id = 3 ] && mkdir once; then exit 1; fi", &["answers"]),
    ];
    for (before, expected) in cases {
        let sandbox = scripted(before);
        sandbox.edit("in/ladder.toml", "nodes = 20", "nodes = 10");
        let ran = sandbox.rungs("doctor in/ladder.toml --json").exits(expected.len() as i32);
        let findings = ran.json()[0]["findings"].as_array().unwrap().clone();
        let problems = findings.iter().filter(|finding| finding["ok"] == false);
        let failed_checks: Vec<&str> =
            problems.map(|problem| problem["check"].as_str().unwrap()).collect();
        assert_eq!(failed_checks, expected);
    }
    let flags = r#"doctor --driver cmd=sh dir=in 'args="my driver.sh"'"#;
    scripted("").rungs(flags).exits(0).says("seeds: ok");
    let ran = scripted("exit 1").rungs(flags).exits(4).says(r#""nodes":1000"#);
    assert!(!ran.mentions("are kept"));
}

#[test]
fn a_stored_pass_is_not_reused_after_the_driver_changes() {
    let sandbox = scripted("moves=$moves$(cat unlisted)");
    sandbox.edit("in/ladder.toml", "sh\"]", "sh\", \"--net=flag.bin\"]\ninputs = ['lib']");
    sandbox.edit("in/ladder.toml", "nodes = 20", "nodes = 20\noptions = { nets = ['option.bin'] }");
    let files = ["flag.bin", "lib/deep/module.py", "option.bin"];
    for file in files {
        sandbox.write(&format!("in/{file}"), "one");
    }
    sandbox.write("in/unlisted", "one");
    sandbox.rungs(RUN).exits(0);
    sandbox.write("in/lib/__pycache__/module.pyc", "cache");
    sandbox.rungs(RUN).exits(0).says("Nothing new was played");

    sandbox.write("in/unlisted", "two");
    sandbox.rungs(RUN).exits(2).says("a player has changed");
    sandbox.rungs("replay out").exits(1);
    for file in files.iter().chain(&["my driver.sh"]) {
        sandbox.write(&format!("in/{file}"), "two");
        sandbox.rungs(RUN).exits(2).says(&format!("driver.digests.{file} was"));
    }
}

#[test]
fn a_driver_marked_not_replayable_resumes_unchecked() {
    let sandbox = scripted("moves=$moves-$$");
    sandbox.edit("in/ladder.toml", "[driver]", "[driver]\nreplayable = false");
    assert!(!sandbox.rungs(&format!("{RUN} --max-games 10")).exits(3).mentions("driver-varies"));
    sandbox.rungs("doctor in/ladder.toml").exits(0);
    sandbox.rungs(RUN).exits(0).says("Resuming after 10 games").says("not-replayable");
    sandbox.rungs("replay out").exits(2);
}

#[test]
fn an_invalid_driver_config_is_refused_before_any_game() {
    let cases = [
        ("\"sh\"", "\"no-such-program\"", ":3:7", "is not on PATH"),
        ("\"sh\"", "\"sh x.sh\"", ":3:7", "list the rest in `args`"),
        ("\"sh\"", "\"my driver.sh\"", ":3:7", "write ./my driver.sh"),
        ("\"sh\"", "\"./my driver.sh\"", ":3:7", "is not executable"),
        ("cmd = \"sh\"", "", ":2:1", "no `cmd` names the program"),
        ("[\"my driver.sh\"]", "\"my driver.sh\"", ":4:8", "a list of strings"),
        ("[driver]", "[driver]\ndir = 'none'", ":3:7", "there is no folder"),
        ("[driver]", "inputs = ['none']\n[driver]", ":2:10", "cannot read in/none"),
        ("nodes = 10", "bot = 'mcts'", ":7:7", "options = { bot = \"mcts\" }"),
        ("nodes = 10", "options = 3", ":7:11", "must be a table"),
        ("[bar]", "[rules]\n[bar]", ":11:2", "has its own rules"),
        ("\"driver\"", "\"xiangqi\"", ":2:2", "is for a driver"),
    ];
    for (old, new, place, phrase) in cases {
        let sandbox = scripted("");
        sandbox.edit("in/ladder.toml", old, new);
        sandbox.rungs(RUN).exits(2).says(&format!("ladder.toml{place}")).says(phrase);
        assert!(!sandbox.path("out").exists() && !sandbox.path("in/pids").exists());
    }
}

#[test]
fn the_advice_on_a_bar_works() {
    struct Case {
        wrong: &'static str,
        advice: &'static str,
        fixed: &'static str,
    }
    let cases = [
        Case { wrong: "", advice: "`score = 0.60` under [bar]", fixed: "bar.score = 0.60" },
        Case {
            wrong: "bar = { score = 0.6, max_score = 0.5 }",
            advice: "raise it",
            fixed: "bar = { score = 0.6, max_score = 0.9 }",
        },
        Case {
            wrong: "bar = { score = 0.6, rule = 'observed' }",
            advice: "`games = 60`",
            fixed: "bar = { score = 0.6, rule = 'observed', games = 60 }",
        },
        Case {
            wrong: "bar = { score = 0.6, games = 60 }",
            advice: "use `max_games`",
            fixed: "bar = { score = 0.6, max_games = 60 }",
        },
        Case {
            wrong: "bar = { score = 0.6, max_games = 59 }",
            advice: "use 60",
            fixed: "bar = { score = 0.6, max_games = 60 }",
        },
        Case {
            wrong: "bar = { score = 0.6, min_games = 8, max_games = 6 }",
            advice: "lower it",
            fixed: "bar = { score = 0.6, min_games = 6, max_games = 6 }",
        },
        Case {
            wrong: "bar = { margin = 0.2, points = [0, 26] }",
            advice: "`seats = 2` under [driver]",
            fixed: "driver.seats = 2\nbar = { margin = 0.2, points = [0, 26] }",
        },
        Case {
            wrong: "driver.seats = 2\nbar.points = [0, 26]",
            advice: "add `margin`",
            fixed: "driver.seats = 2\nbar = { margin = 1, points = [0, 26] }",
        },
        Case {
            wrong: "driver.seats = 2\nbar.margin = 1",
            advice: "`points = [0, 26]`",
            fixed: "driver.seats = 2\nbar = { margin = 1, points = [0, 26] }",
        },
    ];
    let start = "game = 'driver'\ndriver.cmd = 'sh'\ndriver.args = ['driver.sh']\n\
                 rung = [{ nodes = 1 }, { nodes = 2 }]\n";
    let first_seat_wins = r#"while read -r line; do
  id=${line#*:}; id=${id%%,*}
  printf '{"id":%s,"winner":"first","scores":[1,0],"moves":"m%s"}\n' "$id" "$id"
done"#;
    let sandbox = Sandbox::new();
    sandbox.write("driver.sh", first_seat_wins);
    let run = |bar: &str| {
        sandbox.write("ladder.toml", format!("{start}{bar}"));
        sandbox.rungs("run ladder.toml --out out --fresh --threads 1")
    };
    for Case { wrong, advice, fixed } in cases {
        run(wrong).exits(2).says(advice);
        // The rungs are level, so a ladder that is played fails or is inconclusive.
        let ran = run(fixed);
        assert!(matches!(ran.status, Some(1 | 3)), "{ran:?}");
    }
}
