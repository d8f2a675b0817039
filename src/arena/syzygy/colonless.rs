//! Spells a folder's path without a colon, at which the probing crate splits its list of folders.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// A path to `folder` that has no colon, and so no drive letter.
pub fn path_without_colon(folder: &Path) -> Result<String> {
    let real = folder.canonicalize().map_err(|cause| Error::unreadable(folder, &cause))?;
    let spellings = [
        from_current_folder(&real),
        #[cfg(windows)]
        windows::through_device(&real),
        #[cfg(windows)]
        windows::through_host_of_wine(dunce::simplified(&real)),
    ];
    for spelling in spellings.into_iter().flatten() {
        if let Some(text) = spelling.to_str()
            && !text.contains(':')
            && spelling.read_dir().is_ok()
        {
            return Ok(text.to_owned());
        }
    }
    Err(Error::input(format!("cannot open tables in {}", folder.display()))
        .help("use a folder with no colon in its name, or one on the current drive"))
}

fn from_current_folder(real: &Path) -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?.canonicalize().ok()?;
    let relative = pathdiff::diff_paths(real, here).filter(|path| path.is_relative())?;
    Some(Path::new(".").join(relative))
}

/// The crate appends `/` and a table's name. So these paths begin with `\\.\`, after which Windows
/// still takes a slash for a backslash.
#[cfg(windows)]
#[allow(unsafe_code)]
mod windows {
    use std::ffi::{CStr, CString};
    use std::fs::File;
    use std::os::windows::fs::OpenOptionsExt;
    use std::os::windows::io::AsRawHandle;
    use std::path::{Path, PathBuf};
    use std::ptr::null_mut;

    use windows_sys::Win32::Storage::FileSystem::{
        FILE_FLAG_BACKUP_SEMANTICS, GetFinalPathNameByHandleW, VOLUME_NAME_NT,
    };
    use windows_sys::Win32::System::Registry::{
        HKEY_LOCAL_MACHINE, RRF_RT_REG_BINARY, RegGetValueA,
    };

    const MAX_PATH_LENGTH: u32 = 1 << 15;

    /// The path through the drive's device, such as `\\.\GLOBALROOT\Device\HarddiskVolume3\tb`.
    pub fn through_device(folder: &Path) -> Option<PathBuf> {
        let opened = File::options()
            .access_mode(0)
            .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
            .open(folder)
            .ok()?;
        let mut name = vec![0; MAX_PATH_LENGTH as usize];
        // SAFETY: the handle is open, and the call writes at most `MAX_PATH_LENGTH` units.
        let length = unsafe {
            GetFinalPathNameByHandleW(
                opened.as_raw_handle(),
                name.as_mut_ptr(),
                MAX_PATH_LENGTH,
                VOLUME_NAME_NT,
            )
        };
        let name = name.get(..length as usize).filter(|name| !name.is_empty())?;
        Some(format!(r"\\.\GLOBALROOT{}", String::from_utf16(name).ok()?).into())
    }

    /// The path through the host's own folders, under Wine, which opens no file through its device.
    pub fn through_host_of_wine(folder: &Path) -> Option<PathBuf> {
        let wine_folder = std::env::var("WINECONFIGDIR").ok()?;
        let (drive, within_drive) = folder.to_str()?.split_once(':')?;
        let mut root = root_on_host(drive)?;
        if !root.starts_with('/') {
            let (_, wine_folder) = wine_folder.split_once(':')?;
            root = format!("{wine_folder}/dosdevices/{root}");
        }
        Some(format!(r"\\.\unix{root}{within_drive}").into())
    }

    /// The host's folder that Wine shows as the drive with this `letter`.
    fn root_on_host(letter: &str) -> Option<String> {
        let key = cr"SYSTEM\MountedDevices";
        let name = CString::new(format!(r"\DosDevices\{letter}:")).ok()?;
        let mut size = MAX_PATH_LENGTH;
        let mut value = vec![0u8; size as usize];
        // SAFETY: both strings end in zero, and the call writes at most `size` bytes to `value`.
        let status = unsafe {
            RegGetValueA(
                HKEY_LOCAL_MACHINE,
                key.as_ptr().cast(),
                name.as_ptr().cast(),
                RRF_RT_REG_BINARY,
                null_mut(),
                value.as_mut_ptr().cast(),
                &raw mut size,
            )
        };
        let root = CStr::from_bytes_until_nul(&value).ok()?.to_str().ok()?;
        (status == 0).then(|| root.to_owned())
    }
}
