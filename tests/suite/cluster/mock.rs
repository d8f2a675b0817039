//! A mock Slurm made of shell scripts: see `tests/slurm/mock`.

use std::fs;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::{finish, wait_until};
use crate::support::{Ran, Sandbox, source};

/// A sandbox with the mock's commands, and the files in which they keep their state.
pub struct Mock(pub Sandbox);

impl std::ops::Deref for Mock {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Mock {
    pub fn new(sandbox: Sandbox) -> Self {
        for name in ["calls", "orders", "bin/.keep", "queue/.keep"] {
            sandbox.write(&format!("mock/{name}"), "");
        }
        for name in ["sbatch", "squeue", "scancel", "scontrol"] {
            let link = sandbox.path(&format!("mock/bin/{name}"));
            std::os::unix::fs::symlink(source("tests/slurm/mock"), link).unwrap();
        }
        Self(sandbox)
    }

    /// Has the mock run these `lines` of shell at the point `name`, such as `before-sbatch`.
    pub fn hook(&self, name: &str, lines: &str) {
        self.write(&format!("mock/hooks/{name}"), lines);
    }

    /// Keeps every task queued, without playing, until the file `go` exists.
    pub fn hold_tasks(&self) {
        self.hook("before-task", r#"until [ -e go ] || [ ! -d "$MOCK" ]; do sleep 0.02; done"#);
    }

    /// Makes `command` run in the sandbox, and find the mock in place of Slurm.
    pub fn equip<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let path =
            format!("{}:{}", self.path("mock/bin").display(), std::env::var("PATH").unwrap());
        command.env("PATH", path).env("MOCK", self.path("mock")).env("RUNGS_SLURM_POLL", "0.01");
        command.current_dir(self.path(""))
    }

    /// Runs a command line of `rungs` against the mock, to its end.
    pub fn submit(&self, line: &str) -> Ran {
        finish(self.equip(&mut self.command(line)))
    }

    /// Starts a command line of `rungs` against the mock.
    pub fn start(&self, line: &str) -> Child {
        let mut command = self.command(line);
        self.equip(&mut command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    /// The calls of one program so far.
    pub fn calls(&self, program: &str) -> Vec<String> {
        let calls = self.read("mock/calls");
        calls.lines().filter(|call| call.starts_with(program)).map(String::from).collect()
    }

    /// How many tasks are in the queue. Its folder also has the file `.keep`.
    pub fn queued(&self) -> usize {
        fs::read_dir(self.path("mock/queue")).unwrap().count() - 1
    }

    /// Waits until the submitter has looked at the queue a few more times.
    pub fn wait_for_polls(&self) {
        let enough = self.calls("squeue").len() + 3;
        wait_until(|| self.calls("squeue").len() >= enough);
    }

    /// How many pairs of a pairing each job was asked to play.
    pub fn ordered(&self, pairing: usize) -> Vec<usize> {
        let of_task = |task: &Value| {
            let range = &task["pairs"][pairing];
            let start = range["start"].as_u64().unwrap();
            let end = range["end"].as_u64().unwrap();
            let stride = task["stride"].as_u64().unwrap();
            (start..end).step_by(stride as usize).count()
        };
        let of_job = |line: &str| {
            let order: Value = serde_json::from_str(line).unwrap();
            order["tasks"].as_array().unwrap().iter().map(of_task).sum()
        };
        self.read("mock/orders").lines().map(of_job).collect()
    }
}
