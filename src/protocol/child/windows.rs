//! On Windows, a child and its descendants are in a Job object.
#![allow(unsafe_code)]

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::ptr;
use std::sync::Mutex;

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS, STATUS_CONTROL_C_EXIT};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, GetCurrentProcess,
};

use crate::cancel::lock;
use crate::protocol::affinity;

#[link(name = "ntdll")]
unsafe extern "system" {
    /// Resumes every thread of a process. The standard library gives no handle to a child's thread.
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// The most processes of one job that are listed.
const MAX_LISTED: usize = 1024;

/// The job of this process itself, once [`guard_starting_children`] has made it.
static OWN_JOB: Mutex<Option<Job>> = Mutex::new(None);

/// The limits of [`OWN_JOB`] while no engine is being started. A browser that is opened then is in no
/// job, and outlives this process.
const RELEASING: u32 = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;

/// The job of a child. The system kills what is in it when its handle closes, which it does however
/// this process exits.
pub struct Family(Job);

impl Family {
    /// Starts the child suspended, so that it can start nothing before it is in its job.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        // A crash must end the child at once, and not wait for someone to close a dialog.
        let limits =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let job = Job::new(limits)?;
        // A new process group does not get the console's Ctrl-C.
        let mut child =
            spawn_guarded(command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP))?;

        // A program that the system has put in a job of its own may be refused. It can still play.
        let _ = job.add(child.as_raw_handle());
        if let Err(cause) = affinity::pin_child(&child, &job.0).and_then(|()| resume(&child)) {
            let _ = child.kill();
            return Err(cause);
        }
        Ok((child, Self(job)))
    }

    pub fn descendants(&self, child: &Child) -> Vec<u32> {
        let mut ids = self.0.process_ids();
        ids.retain(|&id| id != child.id());
        ids
    }

    pub fn kill(&mut self, _child: &Child) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.handle(), 1) };
    }
}

/// Covers the moment between a child's creation and its entry into its job. If this process were
/// killed then, the child would stay suspended for ever. This puts the whole process in a job, so it
/// is for a program to call, and not for a library.
pub fn guard_starting_children() {
    let mut own_job = lock(&OWN_JOB);
    // SAFETY: the call has no precondition.
    let this_process = unsafe { GetCurrentProcess() };
    if own_job.is_none()
        && let Ok(job) = Job::new(RELEASING)
        && job.add(this_process).is_ok()
    {
        *own_job = Some(job);
    }
}

/// Starts `command` inside [`OWN_JOB`], if there is one.
fn spawn_guarded(command: &mut Command) -> io::Result<Child> {
    let own_job = lock(&OWN_JOB);
    let Some(job) = &*own_job else { return command.spawn() };
    let _ = job.set_limits(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
    let child = command.spawn();
    let _ = job.set_limits(RELEASING);
    child
}

fn resume(child: &Child) -> io::Result<()> {
    // SAFETY: the handle is open.
    let status = unsafe { NtResumeProcess(child.as_raw_handle()) };
    if status < 0 {
        return Err(io::Error::other(format!("it could not be resumed (status {status:#x})")));
    }
    Ok(())
}

/// Does nothing: Windows cannot send Ctrl-C to one child alone.
pub fn interrupt(_id: u32) {}

/// Whether a child was ended by Ctrl-Break, or by the closing of its console.
pub fn exited_on_stop_signal(status: ExitStatus) -> bool {
    status.code() == Some(STATUS_CONTROL_C_EXIT)
}

struct Job(OwnedHandle);

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for its ids.
#[repr(C)]
struct ProcessList {
    assigned: u32,
    listed: u32,
    ids: [usize; MAX_LISTED],
}

impl Job {
    fn new(limits: u32) -> io::Result<Self> {
        // SAFETY: null pointers ask for the default rights and no name.
        let handle = unsafe { CreateJobObjectW(ptr::null(), ptr::null()) };
        if handle.is_null() {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the handle is open, and has no other owner.
        let job = Self(unsafe { OwnedHandle::from_raw_handle(handle) });
        job.set_limits(limits)?;
        Ok(job)
    }

    fn handle(&self) -> HANDLE {
        self.0.as_raw_handle()
    }

    fn set_limits(&self, flags: u32) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags;
        let class = JobObjectExtendedLimitInformation;
        let size = size_of_val(&limits) as u32;
        // SAFETY: `limits` is the structure of that class, and the call only reads it.
        let is_set = unsafe {
            SetInformationJobObject(self.handle(), class, (&raw const limits).cast(), size)
        };
        if is_set == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    fn add(&self, process: HANDLE) -> io::Result<()> {
        // SAFETY: the call takes no pointer, and fails on a bad handle.
        let is_added = unsafe { AssignProcessToJobObject(self.handle(), process) };
        if is_added == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    fn process_ids(&self) -> Vec<u32> {
        let mut list = ProcessList { assigned: 0, listed: 0, ids: [0; MAX_LISTED] };
        let class = JobObjectBasicProcessIdList;
        let size = size_of_val(&list) as u32;
        // SAFETY: the call writes at most `size` bytes, in the layout of `list`.
        unsafe {
            QueryInformationJobObject(
                self.handle(),
                class,
                (&raw mut list).cast(),
                size,
                ptr::null_mut(),
            )
        };
        list.ids.iter().take(list.listed as usize).map(|&id| id as u32).collect()
    }
}
