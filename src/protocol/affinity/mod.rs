//! Pins threads to CPUs. A child process gets the CPUs of the thread that starts it.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "unsupported.rs")]
mod system;

use std::cell::RefCell;
use std::io;

#[cfg(windows)]
pub(super) use self::system::pin_child;
use crate::error::{Error, Result};

/// Whether this system can pin a thread.
pub const IS_SUPPORTED: bool = cfg!(any(target_os = "linux", windows));

thread_local! {
    /// The CPUs that this thread is pinned to. Empty if it is not pinned.
    static PINNED_CPUS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// The first of the CPUs that this thread is pinned to, if it is pinned.
pub fn pinned_cpu() -> Option<usize> {
    PINNED_CPUS.with_borrow(|cpus| cpus.first().copied())
}

/// Pins this thread to `cpus`, which must be among the [`usable_cpus`].
pub fn pin(cpus: &[usize]) -> Result<()> {
    system::pin(cpus).map_err(cannot_pin)?;
    PINNED_CPUS.set(cpus.to_vec());
    Ok(())
}

fn cannot_pin(cause: io::Error) -> Error {
    if !IS_SUPPORTED {
        return Error::input("pinning to CPUs works only on Linux and Windows")
            .help("run without it");
    }
    Error::broken(format!("cannot pin a thread to a CPU: {cause}")).help("run without pinning")
}

/// The CPUs that this thread may run on. The first hardware thread of each core comes before the
/// second of any.
pub fn usable_cpus() -> Result<Vec<usize>> {
    let mut cpus = system::allowed().map_err(cannot_pin)?;
    let cores = system::cores();
    let is_later_thread =
        |cpu: &usize| cores.iter().any(|core| core.contains(cpu) && core[0] != *cpu);
    cpus.sort_by_cached_key(is_later_thread);
    Ok(cpus)
}

/// How many CPUs the machine has, whether or not this process may use them all.
pub fn hardware_threads() -> usize {
    match system::cores().concat().len() {
        0 => std::thread::available_parallelism().map_or(1, usize::from),
        count => count,
    }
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
