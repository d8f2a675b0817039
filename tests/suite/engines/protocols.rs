//! Each protocol: what we send to an engine.

use super::{RUNGS, column, hooked, script, short_match};
use crate::support::Sandbox;

/// A sandbox with `./engine`: our bot for `game`, whose input is copied to the file `heard`.
fn overheard(game: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    script(&sandbox, "engine", &format!("tee -a heard | \"$rungs\" engine --game {game}"));
    sandbox
}

#[test]
fn a_served_bot_plays_the_same_games_over_every_protocol_of_its_game() {
    let games: [(&str, &[&str]); 5] = [
        ("chess", &["proto=uci", "proto=xboard"]),
        ("chess --rules variant=960", &["proto=uci"]),
        ("xiangqi", &["proto=uci", "option.FirstRank=1", "proto=ucci", "proto=xboard"]),
        ("gomoku", &["proto=gomocup"]),
        ("gomoku --rules rule=renju size=11", &["proto=gomocup"]),
    ];
    for (game, ways) in games {
        let sandbox = Sandbox::new();
        let name = game.split(' ').next().unwrap();
        let engine =
            format!("name=e 'cmd={RUNGS}' 'args=engine --game {name}' nodes=900 random_moves=0.05");
        let mut all_games = Vec::new();
        for (folder, way) in ways.iter().enumerate() {
            let players = format!("--engine {engine} {way} --engine bot=random");
            let line = format!("match --game {game} --games 8 --out {folder} {players}");
            sandbox.rungs(&line).exits(0).says("8 games, with 0 forfeits");
            let pairing = &sandbox.rows(&format!("{folder}/pairings.csv"))[0];
            assert!(pairing["wins"].parse::<u32>().unwrap() >= 6);
            sandbox.rungs(&format!("replay {folder}")).exits(0);
            all_games.push(sandbox.read(&format!("{folder}/games.csv")));
        }
        assert!(all_games.iter().all(|games| *games == all_games[0]), "{game}");
    }
}

#[test]
fn uci_gets_its_options_in_order_and_every_move_and_no_needless_line() {
    let sandbox = overheard("chess");
    sandbox.write("book.pgn", "1. e4 c5 *");
    let words = "option.uci_chess960=false option.seed=5 depth=2";
    sandbox.rungs(&format!("{} --openings book.pgn --threads 1", short_match(words))).exits(0);
    let heard = sandbox.read("heard");
    let moves = &column(&sandbox, "out", "moves")[0];
    let first_two_moves = &moves[..9];
    let go = "go nodes 50 depth 2";
    let expected = format!(
        "uci\nsetoption name UCI_Chess960 value false\nsetoption name Seed value 5\nisready\n\
         ucinewgame\nisready\nucinewgame\nisready\nposition startpos moves e2e4 c7c5\n{go}\n\
         position startpos moves e2e4 c7c5 {first_two_moves}\n{go}\n",
    );
    assert!(heard.starts_with(&expected) && heard.ends_with("quit\n"), "{heard}");
}

#[test]
fn time_limits_are_translated_for_each_protocol() {
    let cases = [
        ("chess", "tc=40/60+1", "go wtime 60000 btime 60000 winc 1000 binc 1000 movestogo 40\n"),
        ("chess", "st=2", "go movetime 2000\n"),
        ("xiangqi", "proto=ucci tc=5+0.1", "go time 5000 increment 100\n"),
        (
            "xiangqi",
            "proto=xboard tc=40/90+1",
            "level 40 1:30 1\nping 3\nforce\nping 4\ntime 9000\notim 9000\ngo\n",
        ),
        ("xiangqi", "proto=xboard st=2 depth=3", "sd 3\nst 2\nping 3\nforce\nping 4\ngo\n"),
        ("gomoku", "tc=5", "INFO timeout_turn 5000\r\nINFO time_left 5000\r\nBOARD\r\n"),
    ];
    for (game, limit, words) in cases {
        let sandbox = overheard(&format!("{game} --nodes 30"));
        let players = format!("--engine cmd=./engine {limit} --engine bot=random");
        let line = format!("match --game {game} --games 2 --max-moves 3 --out out {players}");
        sandbox.rungs(&line).exits(0).says("with 0 forfeits").says("plays on a clock");
        assert!(sandbox.read("heard").contains(words), "{}", sandbox.read("heard"));
        sandbox.rungs("replay out").exits(2).says("is replayable");
    }
}

#[test]
fn an_old_xboard_engine_gets_edit_bare_moves_and_a_new_process_each_game() {
    let sandbox = Sandbox::new();
    let body = r#"while read -r line; do
  echo "$line" >> heard
  case $line in
    protover*) echo 'feature myname="old one" san=1 option="Style -combo *Calm /// Very Bold" done=1';;
    go) echo '1. ... Kd7'; exec cat >> heard;;
  esac
done"#;
    script(&sandbox, "engine", body);
    sandbox.write("book.epd", "4k3/8/8/8/8/8/P7/4K3 b - -");
    let line = |limit| {
        let engine = format!("cmd=./engine proto=xboard 'option.style=very bold' {limit}");
        let flags = "--games 2 --max-moves 1 --openings book.epd --threads 1 --out out";
        format!("match --game chess {flags} --engine bot=random --engine {engine}")
    };
    sandbox.rungs(&line("nodes=100")).exits(2).says("takes no budget in nodes");
    sandbox.rungs(&line("depth=2")).exits(0);
    assert!(column(&sandbox, "out", "moves")[0].starts_with("e8d7 "));
    let expected = "rejected san\naccepted option\naccepted done\noption Style=Very Bold\nnew\nforce\neasy\npost\n\
                    a2a3\nedit\n#\nKe1\nPa2\nc\nKe8\n.\nsd 2\nst 3600\nforce\ngo\nquit\n";
    assert!(sandbox.read("heard").contains(expected), "{}", sandbox.read("heard"));
}

#[test]
fn a_resignation_is_an_ordinary_loss_and_a_false_claim_is_a_forfeit() {
    for (reply, termination, forfeits) in
        [("resign", "resignation", 0), ("1/2-1/2 {bored}", "refusal", 2)]
    {
        let sandbox = Sandbox::new();
        let cases = format!("protover*) echo feature done=1;; go) echo '{reply}';;");
        script(
            &sandbox,
            "engine",
            &format!("while read -r line; do case $line in {cases} esac; done"),
        );
        let line = "match --game chess --games 2 --out out \
                    --engine cmd=./engine proto=xboard depth=1 --engine bot=random";
        sandbox.rungs(line).exits(0).says(&format!("with {forfeits} forfeits"));
        assert_eq!(column(&sandbox, "out", "termination"), [termination; 2]);
        assert_eq!(column(&sandbox, "out", "winner"), ["second", "first"]);
    }
}

#[test]
fn a_gomocup_engine_may_end_lines_with_a_bare_cr_chatter_and_ignore_restart() {
    let line = "match --game gomoku --games 2 --threads 1 --out out \
                --engine cmd=./engine nodes=200 --engine bot=random";
    let plain = overheard("gomoku");
    plain.rungs(line).exits(0);

    let sandbox = Sandbox::new();
    let body = r#"while read -r line; do case $line in RESTART*|ABOUT*) ;; *) echo "$line";; esac; done |
"$rungs" engine --game gomoku | while read -r line; do printf 'DEBUG 1,1\r%s' "$line"; done"#;
    script(&sandbox, "engine", body);
    sandbox.rungs(line).exits(0).says("with 0 forfeits");
    assert!(sandbox.outputs("out") == plain.outputs("out"));
    assert!(plain.read("heard").contains("\r\nTURN "));
    assert_eq!(plain.read("pids").lines().count(), 1);
}

#[test]
fn a_wrong_first_rank_can_be_forced_and_an_option_with_a_newline_is_refused() {
    let sandbox = overheard("xiangqi");
    let line = short_match("first_rank=1").replace("chess", "xiangqi");
    sandbox.rungs(&line).exits(0).says("with 4 forfeits");
    let sandbox = hooked("");
    sandbox.rungs(&short_match("'option.Seed=1\nquit'")).exits(2).says("on one line");
}
