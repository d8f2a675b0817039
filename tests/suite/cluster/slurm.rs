//! `--slurm`, against a mock Slurm with scripted failures.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use super::mock::Mock;
use super::{another_build, assert_is_local, driven, finish, shell, wait_until, with_bots};
use crate::support::{Sandbox, ladder, signal, source};

const RUN: &str = "run ladder.toml --out out --slurm 3";

#[test]
fn waves_double_until_each_step_is_decided_and_respect_the_array_size_limit() {
    let mock = Mock::new(driven());
    mock.write("mock/array-size", "2");
    mock.submit(&format!("{RUN} --threads 2 --sbatch '-p short --comment=\"a b\"'")).exits(0);
    assert_is_local(&mock, "out");
    // An array holds two tasks, so each wave of three is two jobs.
    let waves = |pairing| -> Vec<usize> {
        mock.ordered(pairing).chunks(2).map(|jobs| jobs.iter().sum()).collect()
    };
    let needed: usize = mock.rows("out/pairings.csv")[0]["games"].parse::<usize>().unwrap() / 2;
    let played: usize = waves(0).iter().sum();
    assert_eq!(waves(0)[..3], [30, 30, 60]);
    assert!(played < 2 * needed, "{played} for {needed}");
    assert_eq!(waves(1)[..3], [30, 0, 0]);
    let calls = mock.calls("sbatch");
    assert!(calls.iter().all(|call| call.contains("--cpus-per-task=2 -p short --comment=a b")));
    assert!(!mock.path("out/slurm-work").exists());
    mock.submit(RUN).exits(0).says("Nothing new was played");
    assert_eq!(mock.calls("sbatch"), calls);
}

#[test]
fn bots_and_a_book_need_neither_the_ladder_file_nor_a_plain_path() {
    let mock = Mock::new(with_bots());
    mock.hook("before-sbatch", "rm -f ladder.toml book.epd");
    let out = "100%j \"it's\" $HOME `x`";
    finish(mock.equip(mock.command("run ladder.toml --slurm 4 --out").arg(out))).exits(1);
    assert_is_local(&mock, out);
    assert!(mock.calls("sbatch")[0].contains("/100%%j "));
}

#[test]
fn a_check_is_the_same_locally_in_shards_and_on_slurm() {
    let mock = Mock::new(driven());
    let check = "check --game driver --driver cmd=sh args=driver.sh --engine name=mid nodes=2 \
                 --engine name=low nodes=1 --elo0 0 --elo1 40 --max-games 600";
    mock.rungs(&format!("{check} --out local --fresh")).exits(0);
    mock.submit(&format!("{check} --out out --slurm 2")).exits(0).says("LLR");
    assert_is_local(&mock, "out");
    for number in [1, 2] {
        mock.rungs(&format!("{check} --out shards --shard {number}/2")).exits(0);
    }
    mock.rungs("merge shards").exits(0);
    assert_is_local(&mock, "shards");
}

#[test]
fn a_calibration_on_slurm_matches_the_local_one_and_cannot_be_sharded() {
    let mock = Mock::new(Sandbox::with_ladder(&ladder(&[20, 300], "score = 0.55\nmax_games = 60")));
    let calibrate = |name: &str, more: &str| {
        let line = "calibrate ladder.toml --rungs 3 --tolerance 100 --max-games 400";
        mock.submit(&format!("{line} --write {name}/new.toml --out {name}/run {more}"))
    };
    mock.write("here/.keep", "");
    mock.write("there/.keep", "");
    let here = calibrate("here", "--json");
    let there = calibrate("there", "--json --slurm 2");
    assert_eq!(here.status, there.status);
    assert_eq!(here.stdout.replace("here/run", "there/run"), there.stdout);
    assert!(mock.calls("sbatch").len() >= 2, "{there:?}");
    calibrate("here", "--force --shard 1/2").exits(2).says("cannot be played in shards");
}

#[test]
fn a_task_that_dies_midway_is_resubmitted_for_its_remaining_pairs() {
    let mock = Mock::new(driven());
    // The last task has the 21st pair of the first step, and dies there as if its node had failed.
    mock.write("before-game", "if [ $id = 80 ] && mkdir once; then sleep 1; kill -9 $PPID; fi");
    mock.submit(RUN).exits(0).says("Resubmitting 1 task");
    assert_is_local(&mock, "out");
    assert!((4..10).contains(&mock.ordered(0)[1]), "{:?}", mock.ordered(0));
}

#[test]
fn a_task_that_keeps_failing_aborts_the_run_with_its_reason_and_loses_no_games() {
    let mock = Mock::new(driven());
    // The nodes have a different driver from the submitting machine.
    mock.write("node/driver.sh", mock.read("driver.sh") + "# edited\n");
    let move_home = r#"sed -i.old 's|\("home": *"[^"]*\)"|\1/node"|' "${script%/*}/order.json""#;
    mock.hook("before-sbatch", move_home);
    let broken = mock.submit(RUN).exits(4).says("a task failed 4 times");
    broken.says("`driver.sh` differs from the file that the run started with");
    mock.hook("before-sbatch", "");
    mock.submit(RUN).exits(0);
    assert_is_local(&mock, "out");
}

#[test]
fn a_node_with_another_build_does_not_play() {
    let mock = Mock::new(with_bots());
    another_build(&mock);
    mock.hook(
        "before-sbatch",
        r#"for copy in out/slurm-work/rungs-*; do ln -f other "$copy"; done"#,
    );
    mock.submit("run ladder.toml --out out --slurm 1").exits(4).says("another build of rungs");
}

#[test]
fn a_task_that_runs_twice_and_a_failing_queue_cause_no_duplicates() {
    let mock = Mock::new(driven());
    mock.hook("before-task", r#"sleep 0.3; sh "$script" & sh "$script"; wait; exit"#);
    mock.hook("before-squeue", r#"[ "$(grep -c ^squeue "$MOCK/calls")" -gt 15 ] || exit 1"#);
    // Slurm accepts the job, but sbatch never gets the reply.
    mock.hook("after-sbatch", "echo 'Socket timed out on send/recv operation' >&2; exit 1");
    mock.submit(&format!("{RUN} --max-games 60")).exits(3);
    assert_eq!(mock.ordered(0), [30]);
    mock.rungs("run ladder.toml --out local --max-games 60").exits(3);
    assert_is_local(&mock, "out");
}

#[test]
fn pairs_that_appear_late_and_with_gaps_are_waited_for() {
    let mock = Mock::new(driven());
    mock.hook(
        "before-task",
        r#"job=$(dirname "$script"); mkdir far; cp "$job/order.json" far
           "$job"/../rungs-* work far 0; cd far; late=$(echo 0-*); mkdir "$job/$late"
           { head -n 9 "$late/journal.txt"; printf '\0\0\0\n'; tail -n 1 "$late/journal.txt"; } >holes
           mv holes "$job/$late/journal.txt"; sleep 0.3
           (sleep 0.1; mv "$late/journal.txt" "$job/$late/") & exit"#,
    );
    let mut command = mock.command("run ladder.toml --out out --slurm 1 --max-games 60");
    finish(mock.equip(&mut command).env("RUNGS_SLURM_POLL", "0.2")).exits(3);
    assert_eq!(mock.ordered(0), [30]);
}

#[test]
fn ctrl_c_cancels_only_our_jobs_and_the_same_command_resumes() {
    let mock = Mock::new(driven());
    mock.hold_tasks();
    let mut ours = mock.start(RUN);
    wait_until(|| mock.queued() == 3);
    // A copy of the folder counts as a different run.
    shell(&mock, "", "cp -r out theirs").exits(0);
    let mut theirs = mock.start("run ladder.toml --out theirs --slurm 2 --fresh");
    wait_until(|| mock.queued() == 5);
    signal(&ours, "INT");
    assert_eq!(ours.wait().unwrap().code(), Some(130));
    wait_until(|| mock.queued() == 2);
    mock.write("go", "");
    assert!(theirs.wait().unwrap().success());
    assert_eq!(mock.ordered(1).iter().sum::<usize>(), 60, "theirs was never submitted again");
    mock.submit(RUN).exits(0);
    assert_is_local(&mock, "out");
}

#[test]
fn ctrl_c_waits_for_a_slow_sbatch_and_cancels_its_job() {
    let mock = Mock::new(driven());
    mock.hold_tasks();
    mock.hook("before-sbatch", "kill -INT $PPID; sleep 0.8");
    mock.submit(RUN).exits(130);
    assert_eq!(mock.ordered(0), [30]);
    wait_until(|| mock.queued() == 0);
}

#[test]
fn a_submitter_killed_around_sbatch_resumes_without_duplicate_jobs() {
    for (hook, then) in [("after-sbatch", ""), ("before-sbatch", "exit")] {
        let mock = Mock::new(driven());
        mock.hold_tasks();
        mock.hook(hook, &format!("kill -9 $PPID; {then}"));
        assert_eq!(mock.submit(RUN).status, None);
        mock.hook(hook, "");
        let mut again = mock.start(RUN);
        wait_until(|| mock.queued() == 3);
        for _ in 0..6 {
            mock.wait_for_polls();
        }
        assert_eq!(mock.ordered(0), [30]);
        mock.write("go", "");
        assert!(again.wait().unwrap().success());
        assert_is_local(&mock, "out");
    }
}

#[test]
fn a_second_submitter_takes_over_where_locking_does_not_work() {
    let mock = Mock::new(driven());
    mock.hold_tasks();
    let mut first = mock.start(RUN);
    wait_until(|| mock.queued() == 3);
    fs::remove_file(mock.path("out/.lock")).unwrap();
    let mut second = mock.start(RUN);
    assert_eq!(first.wait().unwrap().code(), Some(4));
    assert!(mock.calls("scancel").is_empty());
    mock.write("go", "");
    assert!(second.wait().unwrap().success());
    assert_eq!(mock.ordered(1).iter().sum::<usize>(), 30);
    assert_is_local(&mock, "out");
}

#[test]
fn a_new_build_does_not_play_a_large_run_again_on_the_login_node() {
    let mock = Mock::new(Sandbox::new());
    let play = "match --game chess --max-moves 1 --engine nodes=1 --engine nodes=2 --out out";
    mock.rungs(&format!("{play} --games 300")).exits(0);
    let mut other = Command::new(another_build(&mock));
    other.args(play.split(' ')).args(["--games", "400", "--slurm", "2"]);
    finish(mock.equip(&mut other)).exits(2).says("played the 300 games").says("--fresh");

    shell(&mock, "", "cp -r out stored").exits(0);
    finish(other.arg("--fresh")).exits(0);
    let without_slurm = format!("rm -r out && mv stored out && ./other {play} --games 400");
    shell(&mock, "", &without_slurm).exits(0);
}

#[test]
fn a_run_that_slurm_cannot_accept_is_bad_input() {
    let mock = Mock::new(driven());
    for option in ["--job-name=x", "-Jx", "--array=1-2", "--arr=1", "--wait", "-p a -M b"] {
        mock.submit(&format!("{RUN} --sbatch '{option}'")).exits(2).says("--sbatch cannot have");
    }
    mock.submit(&format!("{RUN} --sbatch script.sh")).exits(2).says("not a list of options");
    let bots = "match --game chess --games 2 --engine nodes=1 --engine nodes=2 --slurm 2";
    finish(mock.command(bots).env("PATH", "")).exits(2).says("needs `sbatch`");
    mock.hook("before-sbatch", "echo 'sbatch: error: invalid partition' >&2; exit 1");
    mock.submit(RUN).exits(2).says("invalid partition");
    assert_eq!(mock.calls("sbatch").len(), 1);

    mock.hook("before-sbatch", r#"grep -q partition=short "$MOCK/calls" || exit 1"#);
    mock.submit(RUN).exits(2).says("--sbatch='--partition=short'");
    mock.submit(&format!("{RUN} --max-games 60 '--sbatch=--partition=short --time=30'")).exits(3);
}

#[test]
fn jobs_of_format_1_are_adopted() {
    let mock = Mock::new(Sandbox::new());
    let fixture = source("tests/data/cluster-1/.");
    finish(Command::new("cp").arg("-R").arg(fixture).arg(mock.path(""))).exits(0);
    mock.submit("run ladder.toml --out slurm --slurm 2").exits(0).says("Picking up 1 earlier job");
    assert!(mock.calls("sbatch").is_empty());
}

#[test]
fn every_slurm_command_uses_the_cluster_that_is_set_for_sbatch() {
    let mock = Mock::new(driven());
    for program in ["sbatch", "squeue", "scancel"] {
        let note = format!("echo {program} $SLURM_CLUSTERS >> clusters");
        mock.hook(&format!("before-{program}"), &note);
    }
    let mut command = mock.command("run ladder.toml --out out --slurm 2");
    finish(mock.equip(&mut command).env("SBATCH_CLUSTERS", "other")).exits(0);
    let noted = mock.read("clusters");
    let noted: BTreeSet<&str> = noted.lines().collect();
    assert_eq!(noted, BTreeSet::from(["sbatch other", "scancel other", "squeue other"]));
}
