//! Windows's execution aliases, such as the `python.exe` of the Store. One can be run, but not read.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::ERROR_CANT_ACCESS_FILE;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_OPEN_REPARSE_POINT, MAXIMUM_REPARSE_DATA_BUFFER_SIZE,
};
use windows_sys::Win32::System::IO::DeviceIoControl;

const FSCTL_GET_REPARSE_POINT: u32 = 0x0009_00a8;

/// Whether `cause` is how the opening of an alias fails.
pub fn is_cause_of(cause: &io::Error) -> bool {
    cause.raw_os_error() == Some(ERROR_CANT_ACCESS_FILE as i32)
}

/// What the alias at `path` points to. That names the package and its version, so it changes when the
/// program does.
pub fn target(path: &Path) -> io::Result<Vec<u8>> {
    let alias =
        File::options().access_mode(0).custom_flags(FILE_FLAG_OPEN_REPARSE_POINT).open(path)?;
    let size = MAXIMUM_REPARSE_DATA_BUFFER_SIZE;
    let mut bytes = vec![0u8; size as usize];
    let mut length = 0;
    // SAFETY: the handle is open and synchronous, and the call writes at most `size` bytes.
    let is_read = unsafe {
        DeviceIoControl(
            alias.as_raw_handle(),
            FSCTL_GET_REPARSE_POINT,
            null(),
            0,
            bytes.as_mut_ptr().cast(),
            size,
            &raw mut length,
            null_mut(),
        )
    };
    if is_read == 0 {
        return Err(io::Error::last_os_error());
    }
    bytes.truncate(length as usize);
    Ok(bytes)
}
