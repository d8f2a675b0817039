//! A stored pass is never reused after a player is edited.

use std::fs;

use super::mock::Mock;
use super::{assert_is_local, driven, shell, wait_until};
use crate::support::Sandbox;

/// Makes the stronger rung lose every game, through a file that the run's hash does not cover.
const WEAKENED: &str = r#"case $line in
*'"first":{"name":"low"'*|*'"second":{"name":"top"'*) winner=first;;
*) winner=second;;
esac
"#;

fn weaken(sandbox: &Sandbox) {
    sandbox.write("before-game", WEAKENED);
}

fn play_shards(sandbox: &Sandbox, of: u64, more: &str) {
    for number in 1..=of {
        sandbox.rungs(&format!("run ladder.toml --shard {number}/{of} --out out {more}")).exits(0);
    }
}

/// A passing run in `out`, merged from two shards.
fn merged(replayable: bool) -> Sandbox {
    let sandbox = driven();
    sandbox.edit("ladder.toml", "cmd = ", &format!("replayable = {replayable}, cmd = "));
    play_shards(&sandbox, 2, "");
    sandbox.rungs("merge out").exits(0);
    sandbox
}

#[test]
fn pairs_from_adopted_jobs_are_verified_however_late_they_arrive() {
    let run = "run ladder.toml --out out --slurm 2";
    // The tasks write their pairs either before the second submitter starts, or while it polls.
    for is_late in [false, true] {
        let mock = Mock::new(driven());
        // Only the tasks play as before the edit, as if they had loaded the player by then.
        mock.write("before-game", format!("[ -n \"$IS_TASK\" ] || {WEAKENED}"));
        mock.hook(
            "before-task",
            r#"export IS_TASK=1; until [ -e go ] || [ ! -d "$MOCK" ]; do sleep 0.02; done"#,
        );
        mock.hook("after-sbatch", "kill -9 $PPID");
        assert_eq!(mock.submit(run).status, None);
        mock.hook("after-sbatch", "");
        if is_late {
            mock.hook("before-squeue", r#"[ "$(grep -c ^squeue "$MOCK/calls")" -lt 3 ] || : >go"#);
        } else {
            mock.write("go", "");
            wait_until(|| mock.queued() == 0);
        }
        for _ in 0..2 {
            mock.submit(run).exits(2).says("a player has changed").says("--fresh");
        }
        fs::remove_file(mock.path("before-game")).unwrap();
        mock.submit(run).exits(0);
        assert_is_local(&mock, "out");
    }
}

#[test]
fn a_fresh_run_sets_the_shards_aside_too() {
    let sandbox = merged(true);
    weaken(&sandbox);
    sandbox.rungs("run ladder.toml --out out --fresh").exits(1);
    sandbox.rungs("merge out --fresh").exits(2).says("holds no shard");
    sandbox.rungs("report out").exits(1);
    sandbox.rungs("merge out/earlier/1/shards --out old").exits(2).says("a player has changed");
    sandbox.rungs("report old").exits(3).says("stored-games-unchecked");
    assert!(sandbox.read("old/games.csv") == sandbox.read("local/games.csv"));
}

#[test]
fn older_shards_are_not_used_in_place_of_fresh_ones() {
    let sandbox = merged(false);
    weaken(&sandbox);
    play_shards(&sandbox, 3, "--fresh --until 12");
    // A resume does not forget how the shard began.
    play_shards(&sandbox, 3, "--until 200");
    let refusal = sandbox.rungs("merge out --fresh").exits(2).says("was played with --fresh");
    refusal.says("move out/shards/1-of-2 away").says("move out/shards/2-of-2 away");
    shell(&sandbox, "", "rm -r out/shards/*-of-2").exits(0);
    sandbox.rungs("merge out").exits(1);
}

#[test]
fn a_merged_run_is_not_used_in_place_of_fresh_shards() {
    for replayable in [false, true] {
        let sandbox = merged(replayable);
        play_shards(&sandbox, 2, "--fresh --until 20");
        sandbox.rungs("merge out").exits(0);
        weaken(&sandbox);
        play_shards(&sandbox, 2, "--fresh --until 200");
        sandbox.rungs("merge out").exits(2).says("`rungs merge --fresh` sets the run in out aside");
        sandbox.rungs("merge out --out new").exits(2).says("give out/shards in place of out");
        sandbox.rungs("merge out/shards --out new").exits(1);
        sandbox.rungs("merge out --fresh").exits(1);
    }
}

#[test]
fn a_run_that_disagrees_with_its_shards_can_continue_without_them() {
    let sandbox = driven();
    weaken(&sandbox);
    sandbox.rungs("run ladder.toml --shard 1/1 --until 200 --out local").exits(0);
    sandbox.rungs("merge local").exits(2).says("disagree").says("`rungs merge --fresh`");
    sandbox.rungs("merge local --fresh").exits(1);
}

#[test]
fn a_merge_warns_of_changed_programs_but_not_of_missing_ones() {
    let sandbox = merged(true);
    assert!(!sandbox.rungs("merge out").exits(0).says("again to confirm").mentions("warning"));
    sandbox.edit("driver.sh", "-lt 7", "-lt 1");
    sandbox.rungs("merge out --quiet").exits(0).says("programs-changed").says("`driver.sh`");
    fs::remove_file(sandbox.path("driver.sh")).unwrap();
    assert!(!sandbox.rungs("merge out").exits(0).says("Nothing was played").mentions("warning"));
}

#[test]
fn fresh_shards_and_a_fresh_merge_test_the_changed_program() {
    let sandbox = merged(true);
    sandbox.edit("driver.sh", "-lt 7", "-lt 1");
    sandbox.rungs("merge out").says("give --fresh to every shard and to the merge");
    play_shards(&sandbox, 2, "--fresh --until 200");
    assert!(!sandbox.rungs("merge out --fresh").exits(1).mentions("programs-changed"));
}
