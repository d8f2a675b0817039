//! A system, such as macOS, that cannot pin a thread to a CPU.

use std::io;

pub fn allowed() -> io::Result<Vec<usize>> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn pin(_cpus: &[usize]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn cores() -> Vec<Vec<usize>> {
    Vec::new()
}
