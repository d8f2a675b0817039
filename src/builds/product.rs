//! What a build makes, and where in its checkout that is.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::error::{Error, ErrorKind, Result};
use crate::option::PRODUCT;

/// What stands for the product, in a build command and in a player's keys.
pub const OUT: &str = "{out}";

/// The name of the file that `{out}` stands for.
pub const OUT_NAME: &str = if cfg!(windows) { "rungs-engine.exe" } else { "rungs-engine" };

/// The age that a product is given if it is there before the build, so that `make` makes it anew.
const STALE_AGE: Duration = Duration::from_secs(20 * 365 * 24 * 3600);

pub enum Product {
    /// The file that the command writes to `{out}`, in whichever folder it has gone to by then.
    Out,
    /// A path from the top of the checkout.
    At(PathBuf),
}

/// The command `line` with `{out}` filled in. The path is relative and needs no quotes, since makefiles
/// run `./$(EXE)` and cannot take a space.
pub fn with_out(line: &str) -> String {
    let folder = if cfg!(windows) { "" } else { "./" };
    line.replace(OUT, &format!("{folder}{OUT_NAME}"))
}

impl Product {
    pub fn path(&self) -> Option<&Path> {
        if let Self::At(path) = self { Some(path) } else { None }
    }

    /// Sees to it that a product which came with the sources is not taken for the build's.
    pub fn invalidate(&self, checkout: &Path) -> Result<()> {
        match self {
            Self::Out => {
                for path in shallowest_outs(checkout).into_iter().filter(|path| path.is_file()) {
                    fs::remove_file(&path).map_err(|cause| Error::unwritable(&path, &cause))?;
                }
            }
            // It may be a script, which the command only prepares for.
            Self::At(path) => backdate(&checkout.join(path)),
        }
        Ok(())
    }

    /// The path of the product from the top of a `checkout` that has been built. It can then be run.
    pub fn find(&self, checkout: &Path) -> Result<PathBuf> {
        let (name, found) = match self {
            Self::Out => (OUT.to_owned(), shallowest_outs(checkout)),
            Self::At(path) => {
                let own = Some(checkout.join(path)).filter(|path| path.exists());
                let own = own.or_else(|| with_exe_suffix(&checkout.join(path)));
                (path.display().to_string(), own.into_iter().collect())
            }
        };
        let [path] = &found[..] else {
            let reason =
                format!("made {} {name}", if found.is_empty() { "no" } else { "more than one" });
            let help = format!("have it write its program to {OUT}, or name that with {PRODUCT}");
            return Err(failure(reason, &help));
        };

        let real = dunce::canonicalize(path).unwrap_or_default();
        if !real.starts_with(checkout) {
            let reason = format!("made {name} a link that leads out of its checkout");
            return Err(failure(
                reason,
                "copy the file, since another commit's build may replace it",
            ));
        }
        make_executable(&real).map_err(|cause| Error::unwritable(&real, &cause))?;
        Ok(path.strip_prefix(checkout).unwrap_or(path).to_owned())
    }
}

/// The error of a build that has failed. `reason` can follow "the build of a commit".
pub fn failure(reason: String, help: &str) -> Error {
    Error::broken(reason).help(help).with_kind(ErrorKind::BuildFailed)
}

/// The file that Windows would run for `path`, if there is one.
pub fn with_exe_suffix(path: &Path) -> Option<PathBuf> {
    let mut name = path.as_os_str().to_owned();
    name.push(EXE_SUFFIX);
    Some(PathBuf::from(name)).filter(|path| path.is_file())
}

/// The files that are named as `{out}` is, of those that lie least deep in `checkout`.
fn shallowest_outs(checkout: &Path) -> Vec<PathBuf> {
    let mut folders = vec![checkout.to_owned()];
    while !folders.is_empty() {
        let candidates = folders.iter().map(|folder| folder.join(OUT_NAME));
        let existing =
            |path: PathBuf| if path.exists() { Some(path) } else { with_exe_suffix(&path) };
        let found: Vec<PathBuf> = candidates.filter_map(existing).collect();
        if !found.is_empty() {
            return found;
        }
        let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders = inner.map(|entry| entry.path()).filter(|path| !path.ends_with(".git")).collect();
    }
    Vec::new()
}

/// Makes the file at `path`, if there is one, older than any source.
fn backdate(path: &Path) {
    if path.is_file() && !path.is_symlink() {
        let file = File::options().append(true).open(path);
        let _ = file.and_then(|file| file.set_modified(SystemTime::now() - STALE_AGE));
    }
}

#[cfg(unix)]
fn make_executable(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let mode = path.metadata()?.permissions().mode();
    fs::set_permissions(path, fs::Permissions::from_mode(mode | 0o100))
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}
