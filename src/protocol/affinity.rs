//! Pins threads to CPUs. A process inherits the CPUs of the thread that starts it.

use std::cell::Cell;

use crate::error::{Error, Result};

thread_local! {
    static FIRST_CPU: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The first of the CPUs that this thread was pinned to, if it was.
pub fn pinned_cpu() -> Option<usize> {
    FIRST_CPU.get()
}

/// Pins this thread to `cpus`, which must be among the [`usable_cpus`].
pub fn pin(cpus: &[usize]) -> Result<()> {
    system::pin(cpus)?;
    FIRST_CPU.set(cpus.first().copied());
    Ok(())
}

/// The CPUs that this thread may run on. One hardware thread of each core comes before any second.
pub fn usable_cpus() -> Result<Vec<usize>> {
    let is_second_thread = |cpu: &usize| {
        let path = format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list");
        let siblings = std::fs::read_to_string(path).ok().and_then(|it| parse_list(it.trim()));
        siblings.is_some_and(|siblings| siblings.first() != Some(cpu))
    };
    let mut cpus = system::allowed()?;
    cpus.sort_by_cached_key(is_second_thread);
    Ok(cpus)
}

/// How many CPUs the machine has, whether or not this process may use them all.
pub fn hardware_threads() -> usize {
    let online = std::fs::read_to_string("/sys/devices/system/cpu/online").ok();
    let count = online.and_then(|list| parse_list(list.trim())).map(|cpus| cpus.len());
    count.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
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
    match cpus.iter().find(|cpu| !usable.contains(cpu)) {
        Some(cpu) => Err(Error::input(format!("this process may not run on CPU {cpu}"))
            .help(format!("choose among {usable:?}"))),
        None => Ok(cpus),
    }
}

fn parse_list(list: &str) -> Option<Vec<usize>> {
    let mut cpus = Vec::new();
    for part in list.split(',') {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let [first, last] = [first, last].map(|it| it.trim().parse::<u16>().ok().map(usize::from));
        let range = first?..=last?;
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
        cpus.iter().for_each(|&cpu| set.set(cpu));
        sched_setaffinity(None, &set).map_err(failed)
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::{Error, Result};

    pub fn allowed() -> Result<Vec<usize>> {
        Err(Error::input("pinning to CPUs works only on Linux").help("run without it"))
    }

    pub fn pin(_: &[usize]) -> Result<()> {
        allowed().map(drop)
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
