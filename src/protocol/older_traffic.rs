//! The traffic of a child's earlier games, which a crash may depend on.

use std::io::{self, Read, Seek, Write};

use tempfile::SpooledTempFile;

/// Marks a `position` command that is the one before it with these moves added.
pub const EXTENDED: &str = "+ ";

/// The start of a line, with its mark, that gives a whole game over UCI, UCCI or USI.
const POSITION: &[u8] = b"> position ";

/// Up to this many bytes, the lines stay in memory and are written out in full.
const MAX_PLAIN_BYTES: usize = 1 << 20;

/// Past this many bytes the lines are dropped, and keeping starts anew. A game of chess takes 4 kB.
const MAX_BYTES: usize = 32 << 20;

/// Marked lines, in the order in which they passed.
pub struct OlderTraffic {
    file: SpooledTempFile,
    bytes: usize,
    /// The latest `position` command that is in the file, without its line end.
    position: Vec<u8>,
    has_gap: bool,
}

impl Default for OlderTraffic {
    fn default() -> Self {
        let file = SpooledTempFile::new(MAX_PLAIN_BYTES);
        Self { file, bytes: 0, position: Vec::new(), has_gap: false }
    }
}

impl OlderTraffic {
    /// Adds `lines`, which have their marks and no line ends. A full disk must not stop the game, so
    /// it only costs the lines.
    pub fn extend(&mut self, lines: &[&[u8]]) {
        if self.bytes > MAX_BYTES {
            self.drop_all();
        }
        let mut batch = Vec::new();
        for line in lines {
            self.write_line(line, &mut batch);
        }
        self.bytes += batch.len();
        if self.file.write_all(&batch).is_err() {
            self.drop_all();
        }
    }

    fn write_line(&mut self, line: &[u8], batch: &mut Vec<u8>) {
        match self.moves_added_by(line) {
            Some(moves) if self.bytes > MAX_PLAIN_BYTES => {
                batch.extend_from_slice(EXTENDED.as_bytes());
                batch.extend_from_slice(moves);
            }
            _ => batch.extend_from_slice(line),
        }
        batch.push(b'\n');
        if line.starts_with(POSITION) {
            line.clone_into(&mut self.position);
        }
    }

    /// What `line` adds to the latest `position` command, if it repeats that command.
    fn moves_added_by<'a>(&self, line: &'a [u8]) -> Option<&'a [u8]> {
        if self.position.is_empty() {
            return None;
        }
        line.strip_prefix(&self.position[..])?.strip_prefix(b" ")
    }

    fn drop_all(&mut self) {
        *self = Self { has_gap: true, ..Self::default() };
    }

    /// Whether lines before those that are kept have been lost.
    pub fn has_gap(&self) -> bool {
        self.has_gap
    }

    pub fn text(&mut self) -> String {
        let bytes = self.read_all().unwrap_or_else(|_| {
            self.drop_all();
            Vec::new()
        });
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn read_all(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.bytes);
        self.file.rewind()?;
        self.file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
