//! A child process in a process group of its own, which is killed when this process exits.

use std::fs;
use std::io;
use std::process::{Child, Command, ExitStatus};

/// A child and all that it starts. Dropping the group kills them.
pub struct Group {
    pub child: Child,
    /// A shell in the child's process group that kills the group when its stdin closes. The
    /// operating system closes that pipe however this process exits, even on SIGKILL.
    reaper: Option<Child>,
    is_killed: bool,
    /// The child's status once it has been killed, if the system gave one.
    exit_status: Option<ExitStatus>,
}

impl Group {
    fn new(child: Child, reaper: Option<Child>) -> Self {
        Self { child, reaper, is_killed: false, exit_status: None }
    }

    #[cfg(unix)]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;

        let reaper = spawn_reaper()?;
        // Without a reaper, the id 0 makes the child the leader of a new group.
        let group_id = reaper.as_ref().map_or(0, |reaper| reaper.id() as i32);
        match command.process_group(group_id).spawn() {
            Ok(child) => Ok(Self::new(child, reaper)),
            Err(cause) => {
                if let Some(mut reaper) = reaper {
                    // Waiting closes the reaper's stdin, which makes it exit.
                    let _ = reaper.wait();
                }
                Err(cause)
            }
        }
    }

    #[cfg(not(unix))]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self::new(command.spawn()?, None))
    }

    /// Kills the child and its descendants, and returns the child's exit status.
    ///
    /// The child is killed before it is waited for, so its process id cannot have been reused.
    pub fn kill(&mut self) -> Option<ExitStatus> {
        if !self.is_killed {
            self.is_killed = true;
            #[cfg(unix)]
            self.kill_descendants_and_group();
            let _ = self.child.kill();
            if let Some(reaper) = &mut self.reaper {
                let _ = reaper.wait();
            }
            self.exit_status = self.child.wait().ok();
        }
        self.exit_status
    }

    /// Kills each descendant, and then the process group. The group alone is not enough, because a
    /// wrapper such as `timeout` moves its children to another group.
    #[cfg(unix)]
    fn kill_descendants_and_group(&self) {
        use rustix::process::{Pid, Signal, kill_process, kill_process_group};

        for descendant in descendants(self.child.id()).into_iter().filter_map(Pid::from_raw) {
            let _ = kill_process(descendant, Signal::KILL);
        }
        let leader = self.reaper.as_ref().unwrap_or(&self.child);
        let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Starts a [`Group::reaper`] as the leader of a new process group. `None` if there is no shell.
#[cfg(unix)]
fn spawn_reaper() -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    let spawned = Command::new("/bin/sh")
        .args(["-c", "read -r line; kill -9 0"])
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
    match spawned {
        Ok(reaper) => Ok(Some(reaper)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(cause),
    }
}

/// The ids of the descendants of the process `pid`, on systems that list them in `/proc`.
pub fn descendants(pid: u32) -> Vec<i32> {
    let Ok(threads) = fs::read_dir(format!("/proc/{pid}/task")) else { return Vec::new() };
    let mut ids = Vec::new();
    for thread in threads.flatten() {
        let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        for child in children.split_whitespace().flat_map(str::parse::<u32>) {
            ids.push(child as i32);
            ids.extend(descendants(child));
        }
    }
    ids
}
