//! A child process and all that it starts, which are killed together, at the latest when this
//! process exits.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io;
use std::process::{Child, Command, ExitStatus};

use self::system::Family;
pub use self::system::{exited_on_stop_signal, guard_starting_children, interrupt};

/// A child and all that it starts. Dropping the group kills them.
pub struct Group {
    pub child: Child,
    family: Family,
    is_killed: bool,
    /// The child's status once it has been killed, if the system gave one.
    exit_status: Option<ExitStatus>,
}

impl Group {
    /// Starts `command`, on the CPUs that this thread is pinned to.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let (child, family) = Family::spawn(command)?;
        Ok(Self { child, family, is_killed: false, exit_status: None })
    }

    /// The ids of the child and of its descendants.
    pub fn process_ids(&self) -> Vec<u32> {
        let mut ids = vec![self.child.id()];
        ids.extend(self.family.descendants(&self.child));
        ids
    }

    /// Kills the child and its descendants, and returns the child's exit status.
    ///
    /// The child is killed before it is waited for, so its process id cannot have been reused.
    pub fn kill(&mut self) -> Option<ExitStatus> {
        if !self.is_killed {
            self.is_killed = true;
            self.family.kill(&self.child);
            let _ = self.child.kill();
            self.exit_status = self.child.wait().ok();
        }
        self.exit_status
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}
