//! Crashes that do not recur after a restart, ignored clocks, and ambiguous program names.

use super::{RUN, assert_in_every_report, driver};
use crate::engines::{RUNGS, column, hooked, script, short_match};
use crate::support::Sandbox;

fn check() -> String {
    format!(
        "check --game chess --max-moves 3 --elo0 -100 --each nodes=9 --threads 1 --out out \
         --engine name=new cmd=./engine --engine name=old 'cmd={RUNGS}' 'args=engine --game chess'"
    )
}

#[test]
fn a_candidate_that_crashes_does_not_pass_even_if_restarts_recover_its_games() {
    let die = "! rm unlucky || { echo 'assertion failed' >&2; kill -9 0; }";
    let in_a_game = format!("[ $move = 0 ] || [ $((all += 1)) != 40 ] || {{ {die}; }}");
    let between_games =
        format!("[ \"$line\" != readyok ] || [ $((all += 1)) != 15 ] || {{ {die}; }}");
    for hook in [in_a_game, between_games] {
        let sandbox = hooked(&hook);
        sandbox.write("unlucky", "");
        let summary = sandbox.rungs(&format!("{} --json", check())).exits(4).json();
        let faults = &summary["pairings"][0]["faults"];
        assert_eq!(faults["a"]["restarts"], 1);
        assert_eq!(faults["b"]["restarts"], 0);
        assert_eq!(sandbox.rows("out/pairings.csv")[0]["a_restarts"], "1");
        assert_in_every_report(&sandbox, "had 1 restart");
        let transcript = sandbox.path("out/forfeits").read_dir().unwrap().next().unwrap().unwrap();
        assert!(std::fs::read_to_string(transcript.path()).unwrap().contains("! assertion failed"));

        // Retrying cannot wipe the crashes from the record.
        let retried = sandbox.rungs(&format!("{} --retry-forfeits --markdown out.md", check()));
        retried.says("at least 1 of `new`");
        assert!(sandbox.read("out.md").contains("forfeits-retried"));
        sandbox.write("unlucky", "");
        let tolerant = format!("{} --max-forfeits 10% --fresh", check());
        sandbox.rungs(&tolerant).exits(0).says("Faults: `new` had 1 restart.");
    }
}

#[test]
fn a_rare_crash_that_needs_earlier_games_fails_a_check() {
    // One restart in 204 games is within the default limit.
    let hook = "[ $move = 0 ] || [ $((all += 1)) != 150 ] || kill -9 0";
    let line = check().replace("--max-moves 3 --elo0 -100", "--max-moves 1");
    let sandbox = hooked(hook);
    let summary = sandbox.rungs(&format!("{line} --json")).exits(1).json();
    assert_eq!(summary["pairings"][0]["verdict"], "pass");
    let game = summary["recurring_crash"]["game"].as_u64().unwrap();
    sandbox.rungs(&format!("debug out --game {game}")).exits(1);
    sandbox.rungs("report out").exits(1).says(&format!("crashed in game {game}, and again"));
    sandbox.rungs(&format!("{line} --max-forfeits 1% --fresh")).exits(0);

    // Neither the baseline's crash nor one that the machine caused counts against the candidate.
    let swapped = line.replace("name=new cmd=./engine --engine name=old", "name=a")
        + " --engine name=b cmd=./engine --fresh";
    sandbox.rungs(&swapped).exits(0).says("`b` had 1 restart");
    let unlucky = hooked(&hook.replace("kill", "! mkdir once || kill"));
    unlucky.rungs(&line).exits(0).says("`new` had 1 restart");
    unlucky.rungs("report out").exits(0);
}

#[test]
fn the_limit_also_applies_to_driver_restarts() {
    let sandbox =
        driver("if [ $id = 5 ] && mkdir once; then echo oops >&2; exit 1; fi", "score = 0.6");
    sandbox.rungs(RUN).exits(4).says("the driver had 1 restart");
    assert!(sandbox.read("out/forfeits/pairing-1-pair-3b.log").contains("! oops"));
    sandbox.rungs(&format!("{RUN} --retry-forfeits")).exits(0).says("forfeits-retried");
}

#[test]
fn a_stored_pass_is_not_reused_once_a_program_starts_to_crash() {
    let sandbox = driver("[ ! -e broken ] || [ $((games += 1)) != 5 ] || exit 1", "score = 0.6");
    sandbox.rungs(RUN).exits(0);
    sandbox.write("broken", "");
    sandbox.rungs(RUN).exits(2).says("now a program keeps failing");
}

#[test]
fn the_default_margin_is_for_a_whole_game_and_a_given_one_for_each_move() {
    let sandbox = hooked("[ $move = 0 ] || sleep 0.06");
    let play = |words: &str| {
        let line = short_match(words).replace("--games 4", "--games 2");
        sandbox.rungs(&format!("{line} --fresh --json")).exits(0).json()["pairings"][0].clone()
    };
    for clock in ["tc=0.05", "st=0.01"] {
        let step = play(clock);
        assert_eq!(column(&sandbox, "out", "termination"), ["time-forfeit"; 2], "{clock}");
        assert_eq!(step["faults"]["a"]["forfeits"], 2);
        let step = play(&format!("{clock} timemargin=20000"));
        assert_eq!(step["forfeits"], 0);
        assert_eq!(step["faults"]["a"]["overruns"], 12);
        assert_in_every_report(&sandbox, "had 12 time overruns");
    }
}

#[test]
fn a_name_that_could_mean_two_programs_is_refused_with_both() {
    let sandbox = Sandbox::new();
    for name in ["engine", "new/engine", "new/sh", "in/new/engine"] {
        script(&sandbox, name, "exec \"$rungs\" engine --game chess");
    }
    let refused = |line: &str| sandbox.rungs(line).exits(2).says("two different programs");
    let root = sandbox.path("").canonicalize().unwrap();
    let both = format!("{0}/engine and {0}/new/engine", root.display());
    refused(&short_match("dir=new")).says(&both);
    refused(&short_match("cmd=sh dir=new")).says("new/sh");
    let ladder = "game = 'chess'\nplayer.cmd = 'new/engine'\nrung = [{ nodes = 1 }, { nodes = 2 }]";
    sandbox.write("in/ladder.toml", format!("{ladder}\nbar.score = 0.6"));
    refused("check in/ladder.toml --baseline cmd=./engine dir=new").says(&both);
    sandbox.rungs(&short_match("cmd=new/engine dir=new")).exits(0);
}
