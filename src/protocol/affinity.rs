//! Pins threads to CPUs. A process inherits the CPUs of the thread that starts it.

use std::cell::Cell;

use crate::error::{Error, Result};

thread_local! {
    static FIRST_CPU: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The first of the CPUs that this thread is pinned to, if it is pinned.
pub fn pinned_cpu() -> Option<usize> {
    FIRST_CPU.get()
}

/// Pins this thread to `cpus`, which must be among the [`usable_cpus`].
pub fn pin(cpus: &[usize]) -> Result<()> {
    system::pin(cpus)?;
    FIRST_CPU.set(cpus.first().copied());
    Ok(())
}

/// The CPUs that this thread may run on. The first hardware thread of each core comes before the
/// second of any.
pub fn usable_cpus() -> Result<Vec<usize>> {
    let mut cpus = system::allowed()?;
    cpus.sort_by_cached_key(|&cpu| is_later_thread_of_its_core(cpu));
    Ok(cpus)
}

fn is_later_thread_of_its_core(cpu: usize) -> bool {
    let siblings = read_system_list(&format!("cpu{cpu}/topology/thread_siblings_list"));
    siblings.is_some_and(|siblings| siblings.first() != Some(&cpu))
}

/// How many CPUs the machine has, whether or not this process may use them all.
pub fn hardware_threads() -> usize {
    match read_system_list("online") {
        Some(cpus) => cpus.len(),
        None => std::thread::available_parallelism().map_or(1, usize::from),
    }
}

/// The CPUs listed in one of the files in which Linux describes them.
fn read_system_list(name: &str) -> Option<Vec<usize>> {
    let text = std::fs::read_to_string(format!("/sys/devices/system/cpu/{name}")).ok()?;
    parse_list(text.trim())
}

/// The CPUs of a `list` such as `3,5,7-11`, or all that are usable if it is empty.
pub fn choose_cpus(list: &str) -> Result<Vec<usize>> {
    let usable = usable_cpus()?;
    if list.is_empty() {
        return Ok(usable);
    }
    let cpus = parse_list(list).ok_or_else(|| {
        Error::input(format!("`{list}` is not a list of CPUs"))
            .help("name each CPU once, as in 3,5,7-11")
    })?;
    if let Some(cpu) = cpus.iter().find(|cpu| !usable.contains(cpu)) {
        return Err(Error::input(format!("this process may not run on CPU {cpu}"))
            .help(format!("choose among {usable:?}")));
    }
    Ok(cpus)
}

/// Reads a list such as `3,5,7-11`. `None` if it is malformed or names a CPU twice.
fn parse_list(list: &str) -> Option<Vec<usize>> {
    let number = |text: &str| text.trim().parse::<u16>().ok().map(usize::from);
    let mut cpus = Vec::new();
    for part in list.split(',') {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let range = number(first)?..=number(last)?;
        if range.is_empty() || cpus.iter().any(|cpu| range.contains(cpu)) {
            return None;
        }
        cpus.extend(range);
    }
    Some(cpus)
}

#[cfg(target_os = "linux")]
mod system {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    use super::{Error, Result};

    fn failed(cause: rustix::io::Errno) -> Error {
        Error::broken(format!("cannot pin a thread to a CPU: {cause}")).help("run without pinning")
    }

    pub fn allowed() -> Result<Vec<usize>> {
        let set = sched_getaffinity(None).map_err(failed)?;
        Ok((0..CpuSet::MAX_CPU).filter(|&cpu| set.is_set(cpu)).collect())
    }

    pub fn pin(cpus: &[usize]) -> Result<()> {
        let mut set = CpuSet::new();
        for &cpu in cpus {
            set.set(cpu);
        }
        sched_setaffinity(None, &set).map_err(failed)
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::{Error, Result};

    fn unsupported() -> Error {
        Error::input("pinning to CPUs works only on Linux").help("run without it")
    }

    pub fn allowed() -> Result<Vec<usize>> {
        Err(unsupported())
    }

    pub fn pin(_: &[usize]) -> Result<()> {
        Err(unsupported())
    }
}

#[cfg(test)]
mod tests {
    use super::parse_list;

    #[test]
    fn a_list_has_numbers_and_ranges_and_no_cpu_twice() {
        assert_eq!(parse_list("3,5,7-9, 0"), Some(vec![3, 5, 7, 8, 9, 0]));
        for bad in ["", "1,", "a", "3-1", "1-3,2", "-1", "1-2-3", "0-99999999"] {
            assert_eq!(parse_list(bad), None, "{bad}");
        }
    }
}
