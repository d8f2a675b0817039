//! An outside referee, bots that speak JSON, and Fairy-Stockfish under the referee on pyffish.

use serde_json::json;

use crate::support::{Ran, Sandbox, source};

/// A referee of a game in which players take 1 or 2 from a pile that the seed sets, and the last to take wins.
const REFEREE: &str = r#"while read -r line; do
id=${line#*:}; id=${id%%,*}; seed=${line#*seed\":}; seed=${seed%%,*}; moves=${line##*[}; pile=$((7 + seed % 20)); turn=0
. ./hook.sh
IFS='",]}'; for move in $moves; do [ -z "$move" ] || { pile=$((pile - move)); turn=$((1 - turn)); }; done; unset IFS
if [ $pile -le 0 ]; then echo "{\"id\":$id,\"scores\":[$turn,$((1 - turn))],\"termination\":\"last\"}"
else echo "{\"id\":$id,\"turn\":$turn,\"position\":\"$pile\",\"legal_moves\":[\"1\",\"2\"]}"; fi; done"#;

/// A bot that plays perfectly once the pile is at most its `--sight`.
const BOT: &str = r#"while read -r line; do
id=${line#*:}; id=${id%%,*}; pile=${line#*position\":\"}; pile=${pile%%\"*}; seed=${line#*seed\":}; seed=${seed%%,*}
move=$((pile % 3)); [ $pile -le $2 ] && [ $move != 0 ] || move=$((1 + seed % 2))
. ./bot-hook.sh
echo "{\"id\":$id,\"move\":\"$move\",\"nodes\":1,\"score\":$pile}"; done"#;

const LADDER: &str = r#"game = "referee"
referee = { cmd = "sh", args = ["referee.sh"] }
player.cmd = "sh"
rung = [{ args = ["bot.sh", "--sight", "1"] }, { args = ["bot.sh", "--sight", "30"] }]
bar = { score = 0.6, min_games = 20 }"#;

/// A sandbox with the [`LADDER`] and its programs. The referee runs the shell commands `hook` before
/// each reply, and the bot runs `bot_hook`.
pub fn game(hook: &str, bot_hook: &str) -> Sandbox {
    let sandbox = Sandbox::with_ladder(LADDER);
    for (name, text) in
        [("referee.sh", REFEREE), ("bot.sh", BOT), ("hook.sh", hook), ("bot-hook.sh", bot_hook)]
    {
        sandbox.write(name, text);
    }
    sandbox
}

const RUN: &str = "run ladder.toml --out out";

#[test]
fn a_ladder_passes_replays_shards_and_reports_without_its_programs() {
    let sandbox = game("", "");
    assert_eq!(sandbox.rungs(&format!("{RUN} --json")).exits(0).json()["warnings"], json!([]));
    sandbox.rungs("replay out").exits(0);
    sandbox.rungs("doctor ladder.toml").exits(0);
    for shard in ["1/2", "2/2"] {
        sandbox
            .rungs(&format!("run ladder.toml --out parts --shard {shard} --max-games 80"))
            .exits(0);
    }
    sandbox.rungs("merge parts").exits(0);
    assert_eq!(sandbox.read("parts/games.csv"), sandbox.read("out/games.csv"));
    sandbox.write("hook.sh", "touch started");
    sandbox.rungs("report out --moves moves.csv").exits(0);
    sandbox.rungs("replay out --game 1").exits(0);
    let second = &sandbox.rows("moves.csv")[1];
    assert_eq!(second["seat"], "second");
    assert_eq!(second["player"], "bot.sh --sight 1");
    assert_eq!(second["nodes"], "1");
    assert!(!sandbox.path("started").exists());
}

#[test]
fn a_number_among_the_arguments_is_a_dial() {
    let sandbox = game("", "");
    sandbox.edit("ladder.toml", "score = 0.6", "score = 0.52");
    sandbox
        .rungs(
            "calibrate ladder.toml --rungs 3 --tolerance 60 --write new/levels.toml --dial sight",
        )
        .exits(0);
    let levels = sandbox.read("new/levels.toml");
    assert_eq!(levels.matches("\"--sight\"").count(), 3, "{levels}");
}

#[test]
fn a_referee_that_fails_has_played_no_game() {
    let sandbox = game(r#"[ $id != 40 ] || ! mkdir once 2>/dev/null || exit 1"#, "");
    let ran = sandbox.rungs(&format!("{RUN} --max-forfeits 0.2 --json")).exits(0);
    assert_eq!(ran.json()["pairings"][0]["forfeits"], 0);
    ran.says("the referee had 1 restart");
    for (hook, fault) in [
        ("echo Traceback >&2; exit 1", "Traceback"),
        (r#"echo "{\"id\":$id,\"turn\":2,\"legal_moves\":[\"1\"]}""#, "`turn` must be 0 or 1"),
        (r#"printf '%s\n' "{\"id\":$id,\"legal_moves\":[\"1\\nquit\"]}""#, "is not one word"),
        (r#"echo "{\"id\":$id,\"error\":\"no such deal\"}""#, "the referee refuses: no such deal"),
        ("sleep 60", "raise --move-timeout"),
    ] {
        let sandbox = game(&format!("if [ ${{#moves}} -gt 9 ]; then {hook}; fi"), "");
        let timeout = if hook.starts_with("sleep") { 0.5 } else { 60.0 };
        let ran = sandbox.rungs(&format!("{RUN} --move-timeout {timeout}")).exits(4).says(fault);
        assert!(!ran.mentions("forfeit"));
        assert_eq!(sandbox.read("out/journal.txt").lines().count(), 1);
    }
}

#[test]
fn a_slow_referee_answers_once_the_move_timeout_is_raised() {
    let sandbox = game("[ -e slept ] || { sleep 0.5; touch slept; }", "");
    let line = "match --referee cmd=sh args=referee.sh --games 2 --threads 1 \
                --engine name=a bot=random --engine name=b bot=random";
    sandbox.rungs(&format!("{line} --move-timeout 0.1")).exits(4).says("raise --move-timeout");
    sandbox.rungs(&format!("{line} --move-timeout 60")).exits(0);
}

#[test]
fn a_bot_forfeits_as_an_engine_does() {
    for (hook, termination) in [
        ("move=3", "illegal-move"),
        ("exit", "crash"),
        ("echo hello", "refusal"),
        ("sleep $((id == 1 ? 0 : 9))", "time-forfeit"),
    ] {
        let sandbox = game("", hook);
        let time = if hook.starts_with("sleep") { "tc=0.1 byoyomi=0.1" } else { "" };
        let line = format!(
            "match --referee cmd=sh args=referee.sh --games 2 --out out --engine bot=random \
             --engine cmd=sh 'args=bot.sh --sight 1' {time}"
        );
        sandbox.rungs(&line).says("2 forfeits");
        assert!(sandbox.rows("out/games.csv").iter().all(|row| row["termination"] == termination));
        assert_eq!(std::fs::read_dir(sandbox.path("out/forfeits")).unwrap().count(), 2);
    }
}

/// A match of the bot, with its `words`, against the random bot.
fn bot_match(words: &str) -> String {
    format!(
        "match --referee cmd=sh args=referee.sh --games 2 --threads 1 --out out --engine bot=random \
         --engine cmd=sh 'args=bot.sh --sight 1' {words}"
    )
}

#[test]
fn the_start_of_a_bot_is_on_no_clock() {
    for words in ["movetime=500 timemargin=0", "--move-timeout 0.5"] {
        let sandbox = game("", r#"echo "$line" >> asked; [ $id != 1 ] || sleep 0.7"#);
        sandbox.rungs(&bot_match(words)).exits(0).says("0 forfeits");

        // The request that waits for the start is an ordinary one, and the game then starts anew.
        let asked = sandbox.read("asked");
        let requests: Vec<&str> = asked.lines().collect();
        let is_asked_twice = requests[0].replace(r#""id":1"#, r#""id":2"#) == requests[1];
        assert_eq!(is_asked_twice, words.starts_with("movetime"), "{asked}");
    }
}

#[test]
fn a_bot_that_does_not_start_in_time_breaks_the_run_and_loses_no_game() {
    let sandbox = game("", "sleep 60");
    let ran = sandbox.rungs(&bot_match("movetime=10 --start-timeout 0.2"));
    assert!(!ran.exits(4).says("raise --start-timeout").mentions("forfeit"));
}

#[test]
fn a_referee_obeys_the_move_timeout_while_a_book_is_checked() {
    let sandbox = game(r#"case $line in *'"opening":"deal'*) sleep 60;; esac"#, "");
    sandbox.write("book.txt", "deal 1\n");
    let ran = sandbox.rungs(&bot_match("--openings book.txt --move-timeout 0.2"));
    ran.says("it gave no answer in 0.2 s").says("raise --move-timeout");
}

#[test]
fn a_referee_obeys_the_move_timeout_in_play() {
    let sandbox = game("sleep 60", "");
    let ran = sandbox.rungs("play ladder.toml --no-browser --move-timeout 0.2");
    ran.exits(4).says("it gave no answer in 0.2 s");
}

#[test]
fn a_game_that_never_ends_stops_the_run_at_a_stated_limit() {
    let sandbox = Sandbox::new();
    let reply = r#"{"id":\1,"turn":0,"position":0,"legal_moves":["a"]}"#;
    sandbox.write(
        "referee.sh",
        format!(r#"stdbuf -oL cut -c 1-20 | sed -u 's/^......\([0-9]*\).*/{reply}/'"#),
    );
    let line = "match --referee cmd=sh args=referee.sh --games 2 --threads 1 \
                --engine name=a bot=random --engine name=b bot=random";
    sandbox.rungs(line).exits(4).says("not over after 10,000 plies").says("--max-moves");
}

#[test]
fn init_writes_all_of_its_files_or_none() {
    let sandbox = Sandbox::new();
    let init = "init new/game/ladder.toml --game referee";
    // The ladder fits under this limit on a file's size, and the referee does not.
    let limited = format!(r#"trap '' XFSZ; ulimit -f 3; exec "$0" {init}"#);
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &limited, crate::engines::RUNGS]).current_dir(sandbox.path(""));
    Ran::from(shell.output().unwrap()).says("cannot write").says("referee.py");
    assert!(!sandbox.path("new").exists());
    sandbox.rungs(init).exits(0);
}

#[test]
fn seeds_that_all_give_one_game_give_no_verdict() {
    let sandbox = game("pile=20", "[ $2 = 30 ] || move=1");
    sandbox.edit("bot.sh", "move=$((1 + seed % 2))", "move=1");
    sandbox.rungs(&format!("{RUN} --max-games 60")).exits(3).says("distinct games");
}

#[test]
fn temperature_needs_the_scores_of_moves() {
    let sandbox = game("", "");
    sandbox.edit("ladder.toml", "player.cmd", "player.temperature = 5\nplayer.cmd");
    sandbox.rungs(RUN).says("it gives no `move_scores`").says("use `random_moves`");
    sandbox.edit("ladder.toml", "temperature = 5", "random_moves = 0.01");
    sandbox.rungs("run ladder.toml --out weakened").exits(0);
}

#[test]
#[ignore = "needs python3"]
fn the_sample_passes_and_two_builds_of_its_bot_are_checked() {
    let sandbox = Sandbox::new();
    sandbox.rungs("init --game referee").exits(0);
    assert_eq!(sandbox.rungs("run ladder.toml --json").exits(0).json()["warnings"], json!([]));
    sandbox.write("worse.py", sandbox.read("bot.py").replace("max(moves", "min(moves"));
    sandbox.write("same.py", sandbox.read("bot.py") + "# Another build.\n");
    let check = |new: &str| {
        let referee = "--referee cmd=python3 args=referee.py --each cmd=python3 nodes=20";
        let ran = sandbox.rungs(&format!(
            "check {referee} --engine name=new {new} --engine name=old args=bot.py"
        ));
        assert!(!ran.mentions("warning[forfeits]"), "{ran:?}");
        ran
    };
    check("args=worse.py").exits(1);
    check("args=same.py").exits(0);
    check("args=bot.py temperature=3000").exits(1);
}

/// Plays four games of Fairy-Stockfish under the referee on pyffish, into the folder `out`.
fn variant_match(sandbox: &Sandbox, variant: &str, book: &str, words: &str) -> Ran {
    let python = std::env::var("RUNGS_PYTHON").unwrap();
    sandbox.write("book.txt", book);
    let script = source("python/rungs/variants.py");
    sandbox.rungs(&format!(
        "match --referee 'cmd={python}' 'args=\"{}\"' variant={variant} --openings book.txt --games 4 \
         --each cmd=fairy-stockfish {words} --out out --json",
        script.display()
    ))
}

#[test]
#[ignore = "needs fairy-stockfish and pyffish"]
fn fairy_stockfish_plays_shogi_over_usi_and_variants_over_uci() {
    let shogi = "position startpos moves 7g7f 3c3d\n\
                 sfen lnsgkg1nl/1r5s1/pppppp1pp/6p2/9/2P6/PP1PPPPPP/7R1/LNSGKGSNL w Bb 5\n";
    for (variant, book) in [
        ("shogi", shogi),
        (
            "crazyhouse",
            "startpos moves e2e4 d7d5 e4d5\nrnbqkbnr/ppp1pppp/8/8/8/8/PPPP1PPP/RNBQKBNR[Pp] b KQkq - 0 3",
        ),
        ("makruk", "startpos moves e3e4\nstartpos moves d3d4 c6c5"),
        ("3check", "startpos moves g1f3 g8f6\nstartpos moves e2e3 e7e6"),
    ] {
        let sandbox = Sandbox::new();
        let players = "--engine nodes=3000 --engine nodes=1000 temperature=50";
        let summary = variant_match(&sandbox, variant, book, players).exits(0).json();
        assert_eq!(summary["warnings"], json!([]), "{variant}");
        assert!(summary["pairings"][0]["score"].as_f64() > Some(0.5), "{summary}");
        assert_eq!(sandbox.read("out/games.csv").contains("P*"), variant == "shogi");
    }
    let timed = "timemargin=5000 --engine tc=0.1 byoyomi=0.03 --engine byoyomi=0.03 --max-moves 10";
    let sandbox = Sandbox::new();
    let summary = variant_match(&sandbox, "shogi", shogi, timed).exits(0).json();
    assert_eq!(summary["players"][0]["tc"], "0.1 byoyomi 0.03");
    for game in sandbox.rows("out/games.csv") {
        assert_eq!(game["termination"], "adjudicated-move-cap");
    }

    let play = |variant, book| {
        variant_match(&Sandbox::new(), variant, book, "--engine nodes=1 --engine nodes=2")
    };
    play("shogi", "startpos\nstartpos moves 7g7e").exits(2).says("book.txt:2");
    play("shoggi", "startpos").says("pyffish has no variant `shoggi`");
}

#[test]
#[ignore = "needs fairy-stockfish and pyffish"]
fn a_game_with_drops_does_not_depend_on_fairy_stockfishs_earlier_games() {
    let book = "startpos moves e2e4 d7d5 e4d5\nstartpos moves d2d4 e7e5 d4e5";
    let games = |restart: &str| {
        let words = format!("{restart} --engine nodes=3000 --engine nodes=2000 --threads 1");
        let sandbox = Sandbox::new();
        variant_match(&sandbox, "crazyhouse", book, &words).exits(0);
        sandbox.read("out/games.csv")
    };
    assert_eq!(games(""), games("restart=on"));
}

#[test]
#[ignore = "needs fairy-stockfish and pyffish"]
fn the_referee_and_the_engines_load_a_file_of_variants_which_is_an_input() {
    let sandbox = Sandbox::new();
    let ini = "[leapers:chess]\nqueen = -\namazon = q\npromotionPieceTypes = r\n";
    sandbox.write("variants.ini", ini);
    // Only an amazon can make this move.
    let book = "startpos moves d1c3";
    let play = || {
        let players = "--engine nodes=200 --engine nodes=100 --max-moves 8";
        variant_match(&sandbox, "leapers variants=variants.ini", book, players)
    };
    assert_eq!(play().exits(0).json()["pairings"][0]["forfeits"], 0);
    sandbox.write("variants.ini", format!("{ini}nMoveRule = 9\n"));
    play().exits(2).says("digests.variants.ini was");
}
