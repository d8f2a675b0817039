//! Engines behind a script that fail, and runs that are stopped.

use std::process::{Child, Stdio};

use libtest_mimic::Trial;

use crate::support::{Sandbox, wait_until};
use crate::trials;
use crate::wrapper::{
    ENGINE, assert_all_end, column, process_files, sandbox_with_engine, short_match,
};

pub fn all() -> Vec<Trial> {
    let mut all = trials![
        a_fault_behind_a_script_is_one_forfeit_and_the_run_goes_on,
        an_engine_that_stops_reading_blocks_nothing,
        a_reply_that_comes_twice_is_not_taken_for_the_next,
        an_xboard_engine_that_sends_no_features_is_not_waited_for,
        nothing_outlives_a_finished_run,
        ctrl_c_keeps_the_run_and_leaves_nothing_running,
        a_kill_leaves_nothing_running_and_frees_the_folder,
    ];
    if !cfg!(target_os = "macos") {
        all.extend(trials![a_pinned_engine_has_one_cpu]);
    }
    all
}

fn a_fault_behind_a_script_is_one_forfeit_and_the_run_goes_on() {
    for (fault, termination, evidence) in [
        ("hang", "hang", "no answer in 3 s"),
        ("crash", "crash", "! core dumped"),
        ("flood", "endless-output", "< info depth 1"),
        ("illegal", "illegal-move", "< bestmove e1e8"),
    ] {
        let sandbox = sandbox_with_engine();
        // The crashed engine's children would hold its pipes open, so only the others have an idler.
        let idler = if fault == "crash" { "" } else { "arg=stubborn" };
        let line = short_match(&format!("{ENGINE} arg={fault} {idler}"));
        sandbox.rungs(&format!("{line} --move-timeout 3")).exits(0).says("`e` had 1 forfeit");

        let played_on = "adjudicated-move-cap";
        assert_eq!(column(&sandbox, "termination"), [termination, played_on, played_on, played_on]);
        let transcript = sandbox.read("out/forfeits/pairing-1-pair-1a.log");
        assert!(transcript.contains(evidence), "{transcript:.2000}");
        assert_eq!(assert_all_end(&sandbox), if idler.is_empty() { 2 } else { 4 });
    }
}

fn an_engine_that_stops_reading_blocks_nothing() {
    let sandbox = sandbox_with_engine();
    let line = short_match(&format!("{ENGINE} arg=deaf"));
    sandbox.rungs(&format!("{line} --move-timeout 0.2")).exits(0);
    assert_eq!(column(&sandbox, "termination"), ["hang"; 4]);
    assert!(assert_all_end(&sandbox) >= 4);
}

fn a_reply_that_comes_twice_is_not_taken_for_the_next() {
    let [plain, repeating] = ["", "arg=repeats"].map(|fault| {
        let sandbox = sandbox_with_engine();
        sandbox.rungs(&short_match(&format!("{ENGINE} {fault}"))).exits(0).says("0 forfeits");
        column(&sandbox, "moves")
    });
    assert_eq!(plain, repeating);
}

fn an_xboard_engine_that_sends_no_features_is_not_waited_for() {
    let sandbox = sandbox_with_engine();
    sandbox.write("book", "startpos");
    let line = short_match(&format!("{ENGINE} proto=xboard depth=1 arg=ignores=protover"));
    sandbox
        .rungs(&format!("{} --openings book", line.replace("nodes=20", "")))
        .exits(0)
        .says("0 forfeits");
}

fn nothing_outlives_a_finished_run() {
    let sandbox = sandbox_with_engine();
    sandbox.rungs(&short_match(&format!("{ENGINE} arg=stubborn"))).exits(0);
    assert_eq!(assert_all_end(&sandbox), 2);
}

/// A match whose stubborn engine hangs in the first game, and plays on if the match is run again.
fn hanging_match() -> String {
    short_match(&format!("{ENGINE} arg=stubborn arg=hang"))
}

/// Starts the [`hanging_match`], and waits until its engine hangs.
fn start_hanging_match(sandbox: &Sandbox) -> Child {
    let mut command = sandbox.command(&hanging_match());
    #[cfg(windows)]
    {
        use std::os::windows::process::CommandExt;

        // The run gets a console of its own, so that Ctrl-C there does not reach the tests.
        command.creation_flags(windows_sys::Win32::System::Threading::CREATE_NO_WINDOW);
        crate::windows::enable_ctrl_c();
    }
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| sandbox.path("once").exists());
    child
}

#[cfg(unix)]
fn press_ctrl_c(child: &Child) {
    crate::support::signal(child, "INT");
}

#[cfg(windows)]
fn press_ctrl_c(child: &Child) {
    let mut presser = std::process::Command::new(std::env::current_exe().unwrap());
    assert!(presser.args(["press-ctrl-c", &child.id().to_string()]).status().unwrap().success());
}

fn ctrl_c_keeps_the_run_and_leaves_nothing_running() {
    let sandbox = sandbox_with_engine();
    let mut child = start_hanging_match(&sandbox);
    press_ctrl_c(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(assert_all_end(&sandbox), 2);
    sandbox.rungs(&hanging_match()).exits(0).says("4 games, with 0 forfeits");
}

fn a_kill_leaves_nothing_running_and_frees_the_folder() {
    let sandbox = sandbox_with_engine();
    let mut child = start_hanging_match(&sandbox);
    let second_writer = sandbox.rungs(&short_match(""));
    let live_report = sandbox.rungs("report out");
    child.kill().unwrap();
    child.wait().unwrap();

    second_writer.exits(2).says("out is in use by another run");
    live_report.says("is still playing");
    assert_eq!(assert_all_end(&sandbox), 2);
    sandbox.rungs(&hanging_match()).exits(0).says("4 games, with 0 forfeits");
}

fn a_pinned_engine_has_one_cpu() {
    let sandbox = sandbox_with_engine();
    sandbox.rungs(&format!("{} --affinity", short_match(ENGINE))).exits(0);
    assert!(assert_all_end(&sandbox) > 0);
    for file in process_files(&sandbox) {
        assert_eq!(std::fs::read_to_string(file).unwrap(), "1");
    }
    sandbox.rungs(&format!("{} --affinity 999", short_match(ENGINE))).exits(2).says("CPU 999");
}
