//! A child, with all that it starts, that cannot outlive us.

use std::io;
use std::process::{Child, Command, ExitStatus};

pub struct Group {
    pub child: Child,
    /// A shell in the child's process group that kills the group when its stdin closes. The system
    /// closes that however we end, even by SIGKILL.
    keeper: Option<Child>,
    ended: Option<Option<ExitStatus>>,
}

impl Group {
    #[cfg(unix)]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", "read -r line; kill -9 0"]).process_group(0).stdin(Stdio::piped());
        let mut keeper = match keeper.stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            spawned => Some(spawned?),
        };
        let group = keeper.as_ref().map_or(0, |keeper| keeper.id() as i32);
        match command.process_group(group).spawn() {
            Ok(child) => Ok(Self { child, keeper, ended: None }),
            Err(cause) => {
                // Waiting closes the keeper's stdin, which ends it.
                let _ = keeper.as_mut().map(Child::wait);
                Err(cause)
            }
        }
    }

    #[cfg(not(unix))]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self { child: command.spawn()?, keeper: None, ended: None })
    }

    /// Kills what is left, and returns how the child ended.
    ///
    /// The kill comes before the only wait, so it can never reach a process that took over an id.
    pub fn end(&mut self) -> Option<ExitStatus> {
        *self.ended.get_or_insert_with(|| {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process, kill_process_group};
                for descendant in descendants(self.child.id()).into_iter().filter_map(Pid::from_raw)
                {
                    let _ = kill_process(descendant, Signal::KILL);
                }
                let leader = Pid::from_child(self.keeper.as_ref().unwrap_or(&self.child));
                let _ = kill_process_group(leader, Signal::KILL);
            }
            let _ = self.child.kill();
            let _ = self.keeper.as_mut().map(Child::wait);
            self.child.wait().ok()
        })
    }
}

/// The processes under `pid`, where the system lists them. A wrapper such as `timeout` takes them
/// out of the group.
#[cfg(unix)]
fn descendants(pid: u32) -> Vec<i32> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String = threads
        .flat_map(|thread| std::fs::read_to_string(thread.path().join("children")))
        .collect();
    let children = lists.split_whitespace().flat_map(str::parse::<u32>);
    children.flat_map(|child| [child as i32].into_iter().chain(descendants(child))).collect()
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}
