//! A full disk, a read-only folder, a closed stdout, and runs that race for one folder.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::shell;
use crate::support::{Sandbox, ladder};

const RUN: &str = "run ladder.toml --out out";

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
    let outcomes = ["run ladder.toml", RUN, "report out", "rate out", "replay out"].map(|line| {
        let mut command = Command::new(sandbox.path("rungs"));
        if is_root {
            command.uid(65534).gid(65534);
        }
        let output = command.args(line.split(' ')).current_dir(sandbox.path("")).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        (output.status.code().unwrap(), stderr.contains("use a folder that you may write to"))
    });
    for folder in ["", "out"] {
        fs::set_permissions(sandbox.path(folder), Permissions::from_mode(0o755)).unwrap();
    }
    assert_eq!(outcomes, [(2, true), (2, true), (2, true), (0, false), (0, false)]);
}

#[test]
fn runs_that_start_together_leave_one_valid_folder() {
    let sandbox = failing();
    let start =
        || sandbox.command(RUN).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let outputs = [(); 6].map(|()| start()).map(|child| child.wait_with_output().unwrap());
    for output in outputs.iter().filter(|output| output.status.code() != Some(1)) {
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && stderr.contains("in use by another run"),
            "{stderr}"
        );
    }
    sandbox.rungs("run ladder.toml --out whole").exits(1);
    assert!(sandbox.outputs("out") == sandbox.outputs("whole"));
    let lines = |folder: &str| {
        let mut lines = Vec::from_iter(
            sandbox.read(&format!("{folder}/journal.txt")).lines().map(String::from),
        );
        lines.sort();
        lines
    };
    assert_eq!(lines("out"), lines("whole"));
}
