//! On Unix, a child and its descendants are a process group.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// The process group of a child.
pub struct Family {
    /// A shell in the group that kills it when its stdin closes. The operating system closes that
    /// pipe however this process exits, even on SIGKILL.
    reaper: Option<Child>,
}

impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let reaper = spawn_reaper()?;
        // Without a reaper, the id 0 makes the child the leader of a new group.
        let group_id = reaper.as_ref().map_or(0, |reaper| reaper.id() as i32);
        match command.process_group(group_id).spawn() {
            Ok(child) => Ok((child, Self { reaper })),
            Err(cause) => {
                if let Some(mut reaper) = reaper {
                    // Waiting closes the reaper's stdin, which makes it exit.
                    let _ = reaper.wait();
                }
                Err(cause)
            }
        }
    }

    pub fn descendants(&self, child: &Child) -> Vec<u32> {
        let mut ids = children_of(child.id());
        let mut next = 0;
        while let Some(&parent) = ids.get(next) {
            ids.extend(children_of(parent));
            next += 1;
        }
        ids
    }

    /// Kills each descendant, and then the process group. The group alone is not enough, because a
    /// wrapper such as `timeout` moves its children to another group.
    pub fn kill(&mut self, child: &Child) {
        for id in self.descendants(child) {
            if let Some(descendant) = Pid::from_raw(id as i32) {
                let _ = kill_process(descendant, Signal::KILL);
            }
        }
        let leader = self.reaper.as_ref().unwrap_or(child);
        let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
        if let Some(reaper) = &mut self.reaper {
            let _ = reaper.wait();
        }
    }
}

/// Does nothing: a child is in its group from its first moment.
pub fn guard_starting_children() {}

/// Sends a child the signal of Ctrl-C.
pub fn interrupt(id: u32) {
    if let Some(child) = Pid::from_raw(id as i32) {
        let _ = kill_process(child, Signal::INT);
    }
}

/// Whether a child was ended by one of the signals that ask a job to stop.
pub fn exited_on_stop_signal(status: ExitStatus) -> bool {
    // A shell whose command a signal ended exits with 128 plus the signal's number.
    let reported_by_shell = status.code().map(|code| code.wrapping_sub(128));
    let signal = status.signal().or(reported_by_shell);
    [Signal::HUP, Signal::INT, Signal::TERM].iter().any(|stop| signal == Some(stop.as_raw()))
}

/// Starts a [`Family::reaper`] as the leader of a new process group. `None` if there is no shell.
fn spawn_reaper() -> io::Result<Option<Child>> {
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

/// The ids of the children of the process `parent`, on systems that list them in `/proc`.
#[cfg(not(target_os = "macos"))]
fn children_of(parent: u32) -> Vec<u32> {
    let Ok(threads) = std::fs::read_dir(format!("/proc/{parent}/task")) else { return Vec::new() };
    let mut ids = Vec::new();
    for thread in threads.flatten() {
        let children = std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        ids.extend(children.split_whitespace().flat_map(str::parse::<u32>));
    }
    ids
}

/// The ids of the children of the process `parent`.
#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
fn children_of(parent: u32) -> Vec<u32> {
    const MAX_CHILDREN: usize = 1024;

    let mut ids = [0u32; MAX_CHILDREN];
    let size = size_of_val(&ids) as i32;
    // SAFETY: the call writes at most `size` bytes, as process ids of four bytes each.
    unsafe { libc::proc_listchildpids(parent as i32, ids.as_mut_ptr().cast(), size) };
    ids.into_iter().filter(|&id| id != 0).collect()
}
