//! The log of all that is sent to programs and read from them.

use std::fmt;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::cancel::lock;
use crate::error::{Error, Result};
use crate::text::notice;

/// The log of a whole run. Its lines have the form of fastchess's, which engine developers' scripts
/// read.
pub struct ProtocolLog(Mutex<Box<dyn Write + Send>>);

impl fmt::Debug for ProtocolLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ProtocolLog")
    }
}

impl ProtocolLog {
    pub fn new(out: impl Write + Send + 'static) -> Self {
        Self(Mutex::new(Box::new(out)))
    }

    /// Opens the file at `path`. The file is emptied unless `append` is set.
    pub fn open(path: &Path, append: bool) -> Result<Self> {
        let file =
            File::options().create(true).write(true).append(append).truncate(!append).open(path);
        file.map(Self::new).map_err(|cause| Error::unusable(path, &cause))
    }

    /// Writes each line of `text` after its `kind`, the local time and `prefix`. The log is not
    /// buffered, so a run that is killed leaves all of it.
    pub fn write(&self, kind: &str, prefix: &str, text: &str) {
        let time = chrono::Local::now().format("%H:%M:%S%.6f").to_string();
        let mut entries = String::new();
        for line in text.lines() {
            let line = line.replace(char::is_control, " ");
            entries += &format!("[{kind:6}] [{time}] {prefix}{line}\n");
        }
        if let Err(cause) = lock(&self.0).write_all(entries.as_bytes()) {
            notice::log_failed(&cause);
        }
    }
}

/// One process's part of the log.
#[derive(Clone)]
pub struct ProcessLog {
    log: Arc<ProtocolLog>,
    pub(super) process_id: u32,
    /// The player that the process is playing for. The thread that logs its stderr shares this.
    name: Arc<Mutex<String>>,
}

impl ProcessLog {
    pub fn new(log: &Arc<ProtocolLog>, name: &str) -> Self {
        Self { log: Arc::clone(log), process_id: 0, name: Arc::new(Mutex::new(name.to_owned())) }
    }

    /// Logs later lines under the name that `other` has.
    pub(super) fn take_name_of(&self, other: &Self) {
        let name = lock(&other.name).clone();
        *lock(&self.name) = name;
    }

    pub(super) fn sent(&self, lines: &str) {
        self.write("", "<---", lines);
    }

    pub(super) fn received(&self, line: &[u8]) {
        self.write("", "--->", &String::from_utf8_lossy(line));
    }

    pub(super) fn stderr(&self, bytes: &[u8]) {
        self.write("<stderr> ", "--->", &String::from_utf8_lossy(bytes));
    }

    fn write(&self, stream: &str, arrow: &str, text: &str) {
        let prefix = format!("<{}> {stream}{} {arrow} ", self.process_id, lock(&self.name));
        self.log.write("Engine", &prefix, text);
    }
}
