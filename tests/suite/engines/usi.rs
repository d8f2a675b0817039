//! What a USI engine is told, and how its answers are read, under a referee of a four-ply game.

use super::{column, script};
use crate::support::{Ran, Sandbox};

/// The first seat wins after four plies, each of which is `7g7f`.
const REFEREE: &str = r#"while read -r line; do
id=${line#*:}; id=${id%%,*}; moves=${line##*[}; moves=${moves%]*}; plies=$(((${#moves} + 1) / 7))
if [ $plies = 4 ]; then echo "{\"id\":$id,\"scores\":[1,0]}"
else echo "{\"id\":$id,\"turn\":$((plies % 2)),\"position\":0,\"legal_moves\":[\"7g7f\"],\"history\":[$moves]}"; fi
done"#;

/// A sandbox with `./engine`, which writes each command to `heard`. `cases` come before its usual
/// answers.
fn mock(cases: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("referee.sh", REFEREE);
    let body = format!(
        r#"while read -r line; do echo "$line" >> heard; case $line in
{cases}
usi) echo usiok;; isready) echo readyok;; go*) echo bestmove 7g7f;; quit) exit;;
esac; done"#
    );
    script(&sandbox, "engine", &body);
    sandbox
}

/// Plays the engine, with its `words`, first and then second against the random bot.
fn pair(sandbox: &Sandbox, words: &str) -> Ran {
    sandbox.rungs(&format!(
        "match --referee cmd=sh args=referee.sh protocol=usi --games 2 --threads 1 --out out \
         --engine name=e cmd=./engine {words} --engine bot=random"
    ))
}

/// The commands that the engine heard, of those that start with any of `words`.
fn heard(sandbox: &Sandbox, words: &[&str]) -> Vec<String> {
    let is_wanted = |line: &&str| words.iter().any(|word| line.split(' ').next() == Some(word));
    sandbox.read("heard").lines().filter(is_wanted).map(String::from).collect()
}

#[test]
fn each_game_has_isready_then_usinewgame_and_ends_with_its_result() {
    let sandbox = mock("");
    pair(&sandbox, "nodes=1").exits(0);
    let commands = heard(&sandbox, &["isready", "usinewgame", "go", "gameover"]);
    let game = |end| ["isready", "usinewgame", "go nodes 1", "go nodes 1", end];
    let both = [game("gameover win"), game("gameover lose")].concat();
    assert_eq!(commands[commands.len() - both.len()..], both);
}

#[test]
fn usinewgame_waits_for_readyok() {
    let sandbox = mock("isready) timeout 0.1 head -c 1 >> early; echo readyok;;");
    pair(&sandbox, "nodes=1").exits(0);
    assert_eq!(sandbox.read("early"), "");
}

#[test]
fn stopped_pondering_is_not_followed_by_isready() {
    // The engine's options ask for pondering, and its guess misses whenever the bot takes `2g2f`.
    let sandbox = mock(
        "'go ponder'*) ;; go*|ponderhit) echo bestmove 7g7f ponder 2g2f;; stop) echo bestmove resign;;",
    );
    sandbox.edit("referee.sh", r#"[\"7g7f\"]"#, r#"[\"7g7f\",\"2g2f\",\"3g3f\",\"4g4f\"]"#);
    pair(&sandbox, "nodes=1 ponder=true").exits(0).says("0 forfeits");
    let commands = heard(&sandbox, &["isready", "stop", "go", "gameover"]).join(", ");
    assert!(commands.contains("stop, go nodes"), "{commands}");
    assert!(!commands.contains("stop, isready"), "{commands}");
}

#[test]
fn a_move_may_use_its_time_and_its_increment() {
    let sandbox = mock("go*) [ -e slept ] || sleep 0.3; touch slept; echo bestmove 7g7f;;");
    pair(&sandbox, "tc=0.05+60 timemargin=0").exits(0).says("0 forfeits");
    assert_eq!(heard(&sandbox, &["go"])[0], "go btime 50 wtime 50 binc 60000 winc 60000");
}

#[test]
fn byoyomi_and_periods_are_sent_as_they_are() {
    for (words, expected) in [
        ("byoyomi=60", "go btime 0 wtime 0 byoyomi 60000"),
        ("tc=40/60", "go btime 60000 wtime 60000 byoyomi 0 movestogo 40"),
    ] {
        let sandbox = mock("");
        pair(&sandbox, words).exits(0);
        assert_eq!(heard(&sandbox, &["go"])[0], expected);
    }
}

#[test]
fn an_old_fairy_stockfish_gets_the_first_seats_time_as_wtime() {
    for (version, expected) in [
        ("14", "go btime 60000 wtime 90000 binc 1000 winc 2000"),
        ("11.1", "go btime 90000 wtime 60000 binc 2000 winc 1000"),
    ] {
        let sandbox = mock(&format!("usi) echo id name Fairy-Stockfish {version}; echo usiok;;"));
        let line = "match --referee cmd=sh args=referee.sh protocol=usi --games 2 --threads 1 \
                    --each cmd=./engine --engine tc=60+1 --engine tc=90+2";
        sandbox.rungs(line).exits(0);
        assert_eq!(heard(&sandbox, &["go"])[0], expected);
    }
}

#[test]
fn sjaak_reads_and_writes_drops_with_an_at_sign() {
    let sandbox = mock("usi) echo id name Sjaak II; echo usiok;; go*) echo bestmove P@5e;;");
    sandbox.edit("referee.sh", "7g7f", "P*5e");
    pair(&sandbox, "nodes=1").exits(0).says("0 forfeits");
    assert_eq!(heard(&sandbox, &["position"])[1], "position startpos moves P@5e P@5e");
}

#[test]
fn mates_are_counted_in_plies_and_may_have_no_distance() {
    for (plies, moves) in
        [("+", "999"), ("-", "-999"), ("+5", "3"), ("-4", "-2"), ("0", "1"), ("-0", "0")]
    {
        let sandbox = mock(&format!(
            "go*) echo info depth 1 score cp 7; echo info depth 2 score mate {plies} pv 7g7f; \
             echo bestmove 7g7f;;"
        ));
        pair(&sandbox, "nodes=1").exits(0);
        sandbox.rungs("report out --moves moves.csv").exits(0);
        assert_eq!(sandbox.rows("moves.csv")[0]["mate"], moves, "mate {plies}");
    }
}

#[test]
fn options_go_by_the_names_that_the_engine_declares() {
    let sandbox = mock(
        "usi) echo option name USI_MultiPV type spin default 1 min 1 max 3
         echo option name USI_Variant type combo default shogi var shogi var minishogi
         echo option name Hash type spin default 1 min 1 max 99; echo usiok;;
         go*) echo info depth 1 score cp 0 pv 7g7f; echo bestmove 7g7f;;",
    );
    let line = "match --referee cmd=sh args=referee.sh protocol=usi variant=minishogi --games 2 \
                --threads 1 --out out --engine cmd=./engine nodes=1 option.USI_Hash=32 \
                temperature=5 --engine bot=random";
    sandbox.rungs(line).exits(0);
    let options = heard(&sandbox, &["setoption"]);
    for option in ["USI_Variant value minishogi", "Hash value 32", "USI_MultiPV value 3"] {
        assert!(options.contains(&format!("setoption name {option}")), "{options:?}");
    }
    assert_eq!(column(&sandbox, "out", "termination"), ["points"; 2]);
}

#[test]
fn the_referee_of_a_variant_and_its_players_share_one_notation() {
    let sandbox = mock("uci) echo uciok;;");
    sandbox.edit("referee.sh", "id=${line#*:};", "echo \"$line\" >> asked; id=${line#*:};");
    let line = "match --referee cmd=sh args=referee.sh variant=shogi --games 2 --each cmd=./engine";
    sandbox
        .rungs(&format!("{line} --engine nodes=1 proto=uci --engine nodes=2"))
        .exits(2)
        .says("set `protocol` to `uci` for the referee");
    sandbox.rungs(&format!("{line} proto=uci --engine nodes=1 --engine nodes=2")).exits(0);
    assert!(sandbox.read("asked").lines().all(|line| line.contains(r#""protocol":"uci""#)));
}

#[test]
fn a_run_of_the_second_rulings_goes_on_unless_they_told_its_engine_otherwise() {
    let sandbox = mock("uci) echo uciok;;");
    pair(&sandbox, "nodes=1").exits(0);
    sandbox.edit("out/manifest.json", r#""rulings": 3"#, r#""rulings": 2"#);
    pair(&sandbox, "nodes=1").exits(2).says("under other rulings");

    let sandbox = mock("uci) echo uciok;;");
    pair(&sandbox, "nodes=1 proto=uci").exits(0);
    assert!(sandbox.read("out/manifest.json").contains(r#""rulings": 2"#));
    pair(&sandbox, "nodes=1 proto=uci").exits(0);
}
