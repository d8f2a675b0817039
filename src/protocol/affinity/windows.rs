//! Windows's CPUs. They come in groups of up to 64, and those of group `g` are numbered from `64 * g`.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::process::Child;
use std::ptr::null_mut;

use windows_sys::Win32::System::JobObjects::{
    JobObjectGroupInformationEx, SetInformationJobObject,
};
use windows_sys::Win32::System::SystemInformation::{
    GROUP_AFFINITY, GetLogicalProcessorInformationEx, RelationProcessorCore,
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX,
};
use windows_sys::Win32::System::Threading::{
    GetActiveProcessorGroupCount, GetCurrentProcess, GetCurrentThread, GetProcessAffinityMask,
    SetProcessAffinityMask, SetThreadGroupAffinity,
};

use super::PINNED_CPUS;

const GROUP_SIZE: usize = usize::BITS as usize;

pub fn allowed() -> io::Result<Vec<usize>> {
    let pinned = PINNED_CPUS.with_borrow(Vec::clone);
    if !pinned.is_empty() {
        return Ok(pinned);
    }
    if has_several_groups() {
        return Ok(cores().concat());
    }
    let mut mask = 0;
    let mut system_mask = 0;
    // SAFETY: the call only writes to the two masks.
    check(unsafe {
        GetProcessAffinityMask(GetCurrentProcess(), &raw mut mask, &raw mut system_mask)
    })?;
    Ok(cpus_of(&GROUP_AFFINITY { Mask: mask, ..GROUP_AFFINITY::default() }))
}

/// Pins this thread. A thread belongs to one group, so it gets those of `cpus` that are in the first.
pub fn pin(cpus: &[usize]) -> io::Result<()> {
    let groups = by_group(cpus);
    let first = groups.first().ok_or(io::ErrorKind::InvalidInput)?;
    // SAFETY: the call only reads `first`.
    check(unsafe { SetThreadGroupAffinity(GetCurrentThread(), first, null_mut()) })
}

/// Gives a `child` that has not run yet the CPUs that this thread is pinned to, if it is pinned. On
/// Windows a child inherits the CPUs of the whole process. Only its `job` can move it to another group.
pub fn pin_child(child: &Child, job: &OwnedHandle) -> io::Result<()> {
    let groups = PINNED_CPUS.with_borrow(|cpus| by_group(cpus));
    let Some(first) = groups.first() else { return Ok(()) };
    if !has_several_groups() {
        // SAFETY: the handle is open.
        return check(unsafe { SetProcessAffinityMask(child.as_raw_handle(), first.Mask) });
    }
    let class = JobObjectGroupInformationEx;
    let size = size_of_val(groups.as_slice()) as u32;
    // SAFETY: that class takes an array of `GROUP_AFFINITY`, and the call only reads it.
    check(unsafe {
        SetInformationJobObject(job.as_raw_handle(), class, groups.as_ptr().cast(), size)
    })
}

/// The hardware threads of each core. Empty if the system does not say.
pub fn cores() -> Vec<Vec<usize>> {
    type Record = SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX;

    let mut length = 0;
    // SAFETY: with no buffer, the call only writes the length that it needs.
    unsafe { GetLogicalProcessorInformationEx(RelationProcessorCore, null_mut(), &raw mut length) };
    // A core's record is shorter than `Record`, so one spare `Record` lets the last be read whole.
    let mut buffer = vec![Record::default(); length as usize / size_of::<Record>() + 2];
    // SAFETY: the buffer has more than `length` bytes.
    let is_read = unsafe {
        GetLogicalProcessorInformationEx(
            RelationProcessorCore,
            buffer.as_mut_ptr(),
            &raw mut length,
        )
    };

    let mut cores = Vec::new();
    let mut offset = 0;
    while is_read != 0 && offset < length as usize {
        // SAFETY: a whole `Record` of the buffer follows `offset`, and any bytes are a valid one.
        let record = unsafe { buffer.as_ptr().byte_add(offset).read_unaligned() };
        // SAFETY: only the records of cores were asked for.
        cores.push(cpus_of(unsafe { &record.Anonymous.Processor.GroupMask[0] }));
        offset += record.Size.max(1) as usize;
    }
    cores
}

fn has_several_groups() -> bool {
    // SAFETY: the call has no precondition.
    unsafe { GetActiveProcessorGroupCount() > 1 }
}

fn cpus_of(group: &GROUP_AFFINITY) -> Vec<usize> {
    let bits = (0..GROUP_SIZE).filter(|bit| group.Mask >> bit & 1 == 1);
    bits.map(|bit| GROUP_SIZE * usize::from(group.Group) + bit).collect()
}

/// A mask for each group that has some of `cpus`.
fn by_group(cpus: &[usize]) -> Vec<GROUP_AFFINITY> {
    let mut masks: BTreeMap<u16, usize> = BTreeMap::new();
    for cpu in cpus {
        *masks.entry((cpu / GROUP_SIZE) as u16).or_default() |= 1 << (cpu % GROUP_SIZE);
    }
    let affinity = |(group, mask)| GROUP_AFFINITY { Mask: mask, Group: group, Reserved: [0; 3] };
    masks.into_iter().map(affinity).collect()
}

/// The result of a call that returns 0 when it fails.
fn check(returned: i32) -> io::Result<()> {
    if returned == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cpus_past_the_first_64_are_in_later_groups() {
        let groups = by_group(&[130, 1, 64, 63]);
        let masks: Vec<_> = groups.iter().map(|group| (group.Group, group.Mask)).collect();
        assert_eq!(masks, [(0, 1 << 63 | 2), (1, 1), (2, 4)]);
        assert_eq!(groups.iter().flat_map(cpus_of).collect::<Vec<_>>(), [1, 63, 64, 130]);
    }

    #[test]
    fn every_allowed_cpu_is_in_one_core() {
        let of_cores = cores().concat();
        for cpu in allowed().unwrap() {
            assert_eq!(of_cores.iter().filter(|&&other| other == cpu).count(), 1);
        }
    }
}
