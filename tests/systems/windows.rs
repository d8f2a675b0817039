//! The calls of Windows that the tests make.
#![allow(unsafe_code)]

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;

use windows_sys::Win32::Storage::FileSystem::FILE_SHARE_READ;
use windows_sys::Win32::System::Console::{
    AttachConsole, CTRL_C_EVENT, FreeConsole, GenerateConsoleCtrlEvent, SetConsoleCtrlHandler,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessAffinityMask};

/// Presses Ctrl-C in the console of `process`. This process leaves its own console to do so.
pub fn press_ctrl_c(process: u32) {
    // SAFETY: the calls take no pointer.
    unsafe {
        FreeConsole();
        assert_ne!(AttachConsole(process), 0);
        SetConsoleCtrlHandler(None, 1);
        assert_ne!(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0), 0);
    }
}

/// Lets new children get Ctrl-C, even if this process was started with it switched off.
pub fn enable_ctrl_c() {
    // SAFETY: the call takes no pointer.
    unsafe { SetConsoleCtrlHandler(None, 0) };
}

pub fn usable_cpus() -> u32 {
    let mut mask = 0;
    let mut system_mask = 0;
    // SAFETY: the call only writes to the two masks.
    unsafe { GetProcessAffinityMask(GetCurrentProcess(), &raw mut mask, &raw mut system_mask) };
    mask.count_ones()
}

/// Opens a file as Excel does, so that others may only read it.
pub fn open_as_spreadsheet(path: &Path) -> File {
    File::options().read(true).write(true).share_mode(FILE_SHARE_READ).open(path).unwrap()
}
