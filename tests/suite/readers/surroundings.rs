//! A full disk, a read-only folder, a closed stdout, and runs that race for one folder.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::shell;
use crate::support::{Ran, Sandbox, ladder};

const RUN: &str = "run ladder.toml --out out";

/// The id of the user and of the group `nobody`.
const NOBODY: u32 = 65534;

/// A sandbox whose ladder fails at once, so that its verdict has a distinctive exit status.
fn failing() -> Sandbox {
    let bar = "score = 0.9\nrule = 'observed'\ngames = 8\n[adjudication]\nmax_moves = 2";
    Sandbox::with_ladder(&ladder(&[10, 20], bar))
}

#[test]
fn a_closed_stdout_or_stderr_leaves_the_verdict_in_the_status() {
    let sandbox = failing();
    for (line, status) in [(RUN, 1), ("report out --json", 1), ("rate out", 0), ("replay out", 0)] {
        shell(&sandbox, &format!("\"$0\" {line} >&- 2>&-")).exits(status);
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.command(line);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{line}");
    }
    sandbox.rungs("run ladder.toml --out whole").exits(1);
    assert!(sandbox.outputs("out") == sandbox.outputs("whole"));
}

#[cfg(target_os = "linux")]
#[test]
fn results_that_cannot_be_written_are_status_4_and_spoil_nothing() {
    let sandbox = failing();
    for line in [RUN, "rate out"] {
        shell(&sandbox, &format!("\"$0\" {line} >/dev/full")).exits(4).says("cannot write stdout");
    }
    let before = sandbox.outputs("out");
    shell(&sandbox, "trap '' XFSZ; ulimit -f 0; \"$0\" report out")
        .exits(4)
        .says("cannot write out/");
    assert!(sandbox.outputs("out") == before);
}

#[test]
fn a_read_only_folder_is_named_and_can_still_be_read() {
    let sandbox = failing();
    sandbox.rungs(RUN).exits(1);
    // Root may write anywhere, so the program runs as the user `nobody`, from a copy that this user
    // can read.
    shell(&sandbox, "cp \"$0\" rungs && chmod -R a+rX,a-w .").exits(0);
    let is_root = fs::metadata(sandbox.path("rungs")).unwrap().uid() == 0;
    let run = |line: &str| -> Ran {
        let mut command = Command::new(sandbox.path("rungs"));
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.args(line.split(' ')).current_dir(sandbox.path("")).output().unwrap().into()
    };
    let writers = ["run ladder.toml", RUN, "report out"].map(run);
    let readers = ["rate out", "replay out"].map(run);

    // The sandbox must be removable before any assertion can fail.
    for folder in ["", "out"] {
        fs::set_permissions(sandbox.path(folder), Permissions::from_mode(0o755)).unwrap();
    }
    let advice = "use a folder that you may write to";
    for writer in writers {
        writer.exits(2).says(advice);
    }
    for reader in readers {
        assert!(!reader.exits(0).mentions(advice));
    }
}

#[test]
fn runs_that_start_together_leave_one_valid_folder() {
    let sandbox = failing();
    let start =
        || sandbox.command(RUN).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let children: Vec<_> = (0..6).map(|_| start()).collect();
    let outputs: Vec<_> =
        children.into_iter().map(|child| child.wait_with_output().unwrap()).collect();
    for output in outputs {
        // Each run either reaches the verdict or is kept out.
        if output.status.code() != Some(1) {
            Ran::from(output).exits(2).says("in use by another run");
        }
    }

    sandbox.rungs("run ladder.toml --out whole").exits(1);
    assert!(sandbox.outputs("out") == sandbox.outputs("whole"));
    let sorted_journal = |folder: &str| {
        let journal = sandbox.read(&format!("{folder}/journal.txt"));
        let mut lines: Vec<String> = journal.lines().map(String::from).collect();
        lines.sort();
        lines
    };
    assert_eq!(sorted_journal("out"), sorted_journal("whole"));
}
