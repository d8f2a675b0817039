//! Files that another program holds open. On Windows they cannot be replaced, moved or removed.
//!
//! A spreadsheet holds a file for as long as it shows it, and a virus scanner for a moment.

use std::io;
use std::path::Path;
use std::thread;
use std::time::Duration;

use crate::error::is_held_open;

/// How often a held file is tried again, and how long after each try.
const RETRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(50);

/// Does `change`, which replaces, moves or removes the file at `path`, and waits out a short hold.
pub fn patiently(path: &Path, change: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let mut result = change();
    for _ in 0..RETRIES {
        // A rename onto a held file is denied, with no word of the hold.
        let may_be_held = |cause: &io::Error| {
            is_held_open(cause)
                || (cfg!(windows) && cause.kind() == io::ErrorKind::PermissionDenied)
        };
        if !result.as_ref().is_err_and(may_be_held) {
            return result;
        }
        thread::sleep(PAUSE);
        result = change();
    }
    result.or_else(|cause| probe(path).and(Err(cause)))
}

/// Fails if another program goes on holding the file at `path`.
pub fn check_is_free(path: &Path) -> io::Result<()> {
    patiently(path, || probe(path))
}

/// Fails if a program has the file at `path` open, and does not let others remove it.
#[cfg(windows)]
fn probe(path: &Path) -> io::Result<()> {
    use std::os::windows::fs::OpenOptionsExt;

    use windows_sys::Win32::Storage::FileSystem::DELETE;

    match std::fs::File::options().access_mode(DELETE).open(path) {
        Err(cause) if is_held_open(&cause) => Err(cause),
        _ => Ok(()),
    }
}

#[cfg(not(windows))]
fn probe(_path: &Path) -> io::Result<()> {
    Ok(())
}
