//! The log of all that is sent to programs and read from them.

use std::collections::HashMap;
use std::fmt;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use crate::cancel::lock;
use crate::error::{Error, Result};
use crate::text::notice;

/// The log of a whole run. Its lines have the form of another runner's, which engine developers'
/// scripts read.
pub struct ProtocolLog {
    out: Mutex<Box<dyn Write + Send>>,
    form: Form,
}

/// How the lines to and from a process are written.
enum Form {
    /// `[Engine] [12:00:00.000000] <ID> NAME <--- uci`
    Fastchess,
    /// `12 >NAME(0): uci`, after the milliseconds since `began`.
    Cutechess {
        began: Instant,
        /// By its id, the number of each process. They count from 0.
        numbers: Mutex<HashMap<u32, usize>>,
    },
}

/// Which of a process's streams a line is of.
#[derive(Clone, Copy)]
enum Stream {
    Stdin,
    Stdout,
    Stderr,
}

impl fmt::Debug for ProtocolLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ProtocolLog")
    }
}

impl ProtocolLog {
    pub fn new(out: impl Write + Send + 'static) -> Self {
        Self { out: Mutex::new(Box::new(out)), form: Form::Fastchess }
    }

    /// A log with the lines of cutechess-cli's `-debug`.
    pub fn as_cutechess(out: impl Write + Send + 'static) -> Self {
        let form = Form::Cutechess { began: Instant::now(), numbers: Mutex::default() };
        Self { form, ..Self::new(out) }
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
        self.write_lines(&format!("[{kind:6}] [{time}] {prefix}"), text);
    }

    /// Writes what has passed through a stream of the process `id`, which plays for `name`.
    fn write_traffic(&self, id: u32, name: &str, stream: Stream, text: &str) {
        let Form::Cutechess { began, numbers } = &self.form else {
            let prefix = match stream {
                Stream::Stdin => format!("<{id}> {name} <--- "),
                Stream::Stdout => format!("<{id}> {name} ---> "),
                Stream::Stderr => format!("<{id}> <stderr> {name} ---> "),
            };
            return self.write("Engine", &prefix, text);
        };
        let arrow = match stream {
            Stream::Stdin => '>',
            Stream::Stdout => '<',
            Stream::Stderr => return,
        };
        let mut numbers = lock(numbers);
        let next_number = numbers.len();
        let number = numbers.entry(id).or_insert(next_number);
        self.write_lines(
            &format!("{} {arrow}{name}({number}): ", began.elapsed().as_millis()),
            text,
        );
    }

    fn write_lines(&self, prefix: &str, text: &str) {
        let mut entries = String::new();
        for line in text.lines() {
            entries.extend([prefix, &line.replace(char::is_control, " "), "\n"]);
        }
        if let Err(cause) = lock(&self.out).write_all(entries.as_bytes()) {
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
        self.write(Stream::Stdin, lines);
    }

    pub(super) fn received(&self, line: &[u8]) {
        self.write(Stream::Stdout, &String::from_utf8_lossy(line));
    }

    pub(super) fn stderr(&self, bytes: &[u8]) {
        self.write(Stream::Stderr, &String::from_utf8_lossy(bytes));
    }

    fn write(&self, stream: Stream, text: &str) {
        self.log.write_traffic(self.process_id, &lock(&self.name), stream, text);
    }
}
