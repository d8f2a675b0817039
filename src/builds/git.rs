//! Runs the `git` program. No shell is involved, so a name from git or from the user stays text.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::error::{Error, Result};

/// The variables with which git tells a hook about its repository. A command that inherited them would
/// use the user's index and branches, in whichever folder it ran.
pub const REPOSITORY_VARIABLES: [&str; 13] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// Settings under which git runs no hook and no daemon, and writes no file beside an index.
const SETTINGS: [&str; 4] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.untrackedCache=false",
];

/// The `git` program in one folder.
#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    settings: Vec<String>,
    variables: Vec<(&'static str, OsString)>,
}

impl Git {
    pub fn in_folder(folder: &Path) -> Self {
        let settings = SETTINGS.map(String::from).to_vec();
        Self { folder: folder.to_owned(), settings, variables: Vec::new() }
    }

    pub fn with_variable(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name, value.as_ref().to_owned()));
        self
    }

    pub fn with_setting(mut self, key: &str, value: &str) -> Self {
        self.settings.push(format!("{key}={value}"));
        self
    }

    /// Uses the file `index` in place of the repository's own, and for every file, even if the
    /// user's checkout is sparse.
    pub fn with_index(self, index: &Path) -> Self {
        self.with_variable("GIT_INDEX_FILE", index)
            .with_setting("core.sparseCheckout", "false")
            .with_setting("core.ignoreStat", "false")
            .with_setting("index.sparse", "false")
    }

    /// What a command prints. It is an error if the command fails.
    pub fn bytes(&self, args: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
        let output = self.output(args)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let subcommand = args[0].as_ref().display();
        let complaint = String::from_utf8_lossy(&output.stderr);
        Err(Error::input(format!("`git {subcommand}` failed: {}", complaint.trim())))
    }

    /// What a command prints, as text without its last line feed.
    pub fn text(&self, args: &[&str]) -> Result<String> {
        self.bytes(args).map(|bytes| without_line_feed(&bytes))
    }

    /// As [`Self::text`], for a command that answers "there is none" by failing.
    pub fn text_if_any(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.output(args)?;
        Ok(output.status.success().then(|| without_line_feed(&output.stdout)))
    }

    /// The records of a command that ends each with a zero byte, as `-z` asks.
    pub fn records(&self, args: &[&str]) -> Result<Vec<Vec<u8>>> {
        let bytes = self.bytes(args)?;
        let records = bytes.split(|&byte| byte == 0).filter(|record| !record.is_empty());
        Ok(records.map(<[u8]>::to_vec).collect())
    }

    /// The one path that a command prints, made absolute.
    pub fn path(&self, args: &[&str]) -> Result<PathBuf> {
        let bytes = self.bytes(args)?;
        let path = self.folder.join(path_from(bytes.strip_suffix(b"\n").unwrap_or(&bytes)));
        dunce::canonicalize(&path).map_err(|cause| Error::unreadable(&path, &cause))
    }

    fn output(&self, args: &[impl AsRef<OsStr>]) -> Result<Output> {
        let mut command = Command::new("git");
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command.envs(self.variables.iter().cloned());
        command.args(["--no-optional-locks", "--literal-pathspecs"]);
        for setting in &self.settings {
            command.args(["-c", setting]);
        }
        command.args(args).current_dir(&self.folder).stdin(Stdio::null());
        command.output().map_err(|cause| {
            Error::input(format!("cannot run `git`: {cause}"))
                .help("install git, and put it on PATH")
        })
    }
}

fn without_line_feed(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(bytes)).into_owned()
}

/// A path as git prints it under `-z`.
#[cfg(unix)]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// A file or a submodule in an index.
pub struct IndexEntry {
    pub path: PathBuf,
    /// The commit of a submodule. `None` for a file.
    pub submodule: Option<String>,
    /// Whether a sparse checkout leaves it out.
    pub is_skipped: bool,
}

impl Git {
    pub fn index_entries(&self) -> Result<Vec<IndexEntry>> {
        let records = self.records(&["ls-files", "-z", "-t", "--stage"])?;
        Ok(records.iter().filter_map(|record| IndexEntry::parse(record)).collect())
    }
}

impl IndexEntry {
    /// Reads `TAG MODE OBJECT STAGE`, a tab and a path.
    fn parse(record: &[u8]) -> Option<Self> {
        const SUBMODULE_MODE: &str = "160000";

        let tab = record.iter().position(|&byte| byte == b'\t')?;
        let fields: Vec<&str> = str::from_utf8(&record[..tab]).ok()?.split(' ').collect();
        let [tag, mode, object, _] = fields[..] else { return None };
        Some(Self {
            path: path_from(&record[tab + 1..]),
            submodule: (mode == SUBMODULE_MODE).then(|| object.to_owned()),
            is_skipped: tag == "S",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::mutate::mutants;

    #[test]
    fn an_entrys_path_is_all_that_follows_the_first_tab() {
        let entry = IndexEntry::parse(b"S 160000 abc 0\ta b\tc\n").unwrap();
        assert_eq!(entry.path, Path::new("a b\tc\n"));
        assert_eq!((entry.submodule.as_deref(), entry.is_skipped), (Some("abc"), true));

        for text in mutants(&["H 100644 abc 0\tsrc/象.c"], 2000) {
            let Some(entry) = IndexEntry::parse(text.as_bytes()) else { continue };
            assert_eq!(entry.path, Path::new(text.split_once('\t').unwrap().1));
        }
    }
}
