//! A real Slurm, and GNU parallel.

use std::process::Command;

use super::{RUNGS, assert_is_local, driven, finish, shell};
use crate::support::{Sandbox, source};

/// Runs a script in the sandbox, with a private Slurm cluster.
fn on_slurm(sandbox: &Sandbox, script: &str) -> crate::support::Ran {
    let mut command = Command::new(source("tests/slurm/with-slurm"));
    command.args(["timeout", "300", "sh", "-ec", script]).current_dir(sandbox.path(""));
    finish(command.env("rungs", RUNGS).env("RUNGS_SLURM_POLL", "0.3"))
}

#[test]
#[ignore = "needs Slurm, munge and root"]
fn a_ladder_on_slurm_matches_the_local_run_even_if_a_task_is_cancelled() {
    let sandbox = driven();
    // One task stalls in its seventh pair, and says which it is.
    sandbox.write(
        "before-game",
        "if [ $id = 96 ] && mkdir once; then \
         echo ${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID > id; mv id stalled; sleep 50; fi",
    );
    let script = r#"
        "$rungs" run ladder.toml --slurm 4 --sbatch='--time=5 -p main' --out 'a b %j' & ours=$!
        until [ -e stalled ]; do sleep 0.1; done
        scancel "$(cat stalled)"
        wait $ours"#;
    on_slurm(&sandbox, script).exits(0).says("Resubmitting 1 task").says("CANCELLED");
    assert_is_local(&sandbox, "a b %j");
}

#[test]
#[ignore = "needs Slurm, munge and root"]
fn on_slurm_a_restarted_submitter_adopts_its_jobs_and_cancels_only_those_when_stopped() {
    let sandbox = driven();
    let script = r#"
        set -- "$rungs" run ladder.toml --slurm 5 --out out
        queued() { squeue --noheader --array | wc -l; }
        "$@" --sbatch=--partition=none || echo "refused with $?"
        sbatch --hold --job-name=theirs --wrap=true
        "$@" --sbatch=--hold & ours=$!
        until [ "$(queued)" = 6 ]; do sleep 0.1; done
        kill -9 $ours; wait $ours || true
        "$@" --sbatch=--hold & ours=$!
        sleep 6
        echo "picked up with $(queued) queued"
        kill $ours; wait $ours || echo "ended with $?"
        echo "left: $(squeue --noheader --format=%j)."
        "$@""#;
    let ran = on_slurm(&sandbox, script).exits(0).says("refused with 2").says("ended with 130");
    ran.says("picked up with 6 queued").says("left: theirs.");
    assert_is_local(&sandbox, "out");
}

#[test]
#[ignore = "needs Slurm, munge and root"]
fn an_engine_killed_by_slurm_does_not_forfeit() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "engine.sh",
        r#""$rungs" engine --game chess | while read -r line; do
             case $SLURM_JOB_ID$line in [0-9]*bestmove*) ! mkdir stalled || sleep 50;; esac
             echo "$line"
           done"#,
    );
    let script = r#"
        set -- "$rungs" match --game chess --games 4 --max-moves 3 \
          --engine name=e cmd=sh args=engine.sh nodes=50 --engine name=b nodes=60
        "$@" --out local
        "$@" --out out --slurm 1 & ours=$!
        until [ -e stalled ]; do sleep 0.1; done
        scancel --partition=main
        wait $ours"#;
    on_slurm(&sandbox, script).exits(0).says("Resubmitting 1 task");
    assert_is_local(&sandbox, "out");
}

#[test]
#[ignore = "needs GNU parallel"]
fn gnu_parallel_plays_the_shards() {
    let sandbox = driven();
    let line = r#"export rungs HOME="$PWD"
        seq 8 | parallel '"$rungs"' run ladder.toml --shard {}/8 --threads 1 --out big"#;
    shell(&sandbox, "", line).exits(0);
    sandbox.rungs("merge big").exits(0);
    assert_is_local(&sandbox, "big");
}
