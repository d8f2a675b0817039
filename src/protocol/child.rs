//! A child process group, which is killed when this process exits.

use std::io;
use std::process::{Child, Command, ExitStatus};

pub struct Group {
    pub child: Child,
    /// A shell in the child's process group that kills the group when its stdin closes. The
    /// operating system closes that pipe however this process exits, even on SIGKILL.
    reaper: Option<Child>,
    exit_status: Option<Option<ExitStatus>>,
}

impl Group {
    #[cfg(unix)]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut reaper = Command::new("/bin/sh");
        reaper.args(["-c", "read -r line; kill -9 0"]).process_group(0).stdin(Stdio::piped());
        let mut reaper = match reaper.stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            spawned => Some(spawned?),
        };
        let group = reaper.as_ref().map_or(0, |reaper| reaper.id() as i32);
        match command.process_group(group).spawn() {
            Ok(child) => Ok(Self { child, reaper, exit_status: None }),
            Err(cause) => {
                // Waiting closes the reaper's stdin, which makes it exit.
                let _ = reaper.as_mut().map(Child::wait);
                Err(cause)
            }
        }
    }

    #[cfg(not(unix))]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self { child: command.spawn()?, reaper: None, exit_status: None })
    }

    /// Kills the child and its descendants, and returns the child's exit status.
    ///
    /// The child is killed before it is waited for, so its process id cannot have been reused.
    pub fn kill(&mut self) -> Option<ExitStatus> {
        *self.exit_status.get_or_insert_with(|| {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process, kill_process_group};
                for descendant in descendants(self.child.id()).into_iter().filter_map(Pid::from_raw)
                {
                    let _ = kill_process(descendant, Signal::KILL);
                }
                let leader = Pid::from_child(self.reaper.as_ref().unwrap_or(&self.child));
                let _ = kill_process_group(leader, Signal::KILL);
            }
            let _ = self.child.kill();
            let _ = self.reaper.as_mut().map(Child::wait);
            self.child.wait().ok()
        })
    }
}

/// The descendants of `pid`, on systems that list them in `/proc`. Killing the group is not enough,
/// because a wrapper such as `timeout` moves its children to another group.
pub fn descendants(pid: u32) -> Vec<i32> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String = threads
        .flat_map(|thread| std::fs::read_to_string(thread.path().join("children")))
        .collect();
    let children = lists.split_whitespace().flat_map(str::parse::<u32>);
    children.flat_map(|child| [child as i32].into_iter().chain(descendants(child))).collect()
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}
