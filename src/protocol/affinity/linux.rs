//! Linux's CPUs. A process inherits those of the thread that starts it.

use std::io;

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use super::parse_list;

pub fn allowed() -> io::Result<Vec<usize>> {
    let set = sched_getaffinity(None)?;
    Ok((0..CpuSet::MAX_CPU).filter(|&cpu| set.is_set(cpu)).collect())
}

pub fn pin(cpus: &[usize]) -> io::Result<()> {
    let mut set = CpuSet::new();
    for &cpu in cpus {
        set.set(cpu);
    }
    Ok(sched_setaffinity(None, &set)?)
}

/// The hardware threads of each core. Empty if the system does not say.
pub fn cores() -> Vec<Vec<usize>> {
    let mut cores = Vec::new();
    for cpu in read_list("online").unwrap_or_default() {
        let siblings = read_list(&format!("cpu{cpu}/topology/thread_siblings_list"));
        let core = siblings.unwrap_or_else(|| vec![cpu]);
        if core.first() == Some(&cpu) {
            cores.push(core);
        }
    }
    cores
}

/// The CPUs listed in one of the files in which Linux describes them.
fn read_list(name: &str) -> Option<Vec<usize>> {
    let text = std::fs::read_to_string(format!("/sys/devices/system/cpu/{name}")).ok()?;
    parse_list(text.trim())
}
